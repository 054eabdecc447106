//! Setting rows aside, for a learner that stops early.

use ml_core::split::{Split, inner_hold_out};
use ml_core::{Context, Dataset, Features, Labels, Result};
use serde::{Deserialize, Serialize};

use crate::wire::Message;
use crate::{Partitions, require};

/// Up to this many rows, the driver shuffles their numbers as one process would.
const MAX_LISTED_ROWS: usize = 1 << 22;

/// Which rows are held out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum HeldOut {
    /// The numbers of partitions, each with its rows in ascending order.
    Listed(Vec<(usize, Vec<u32>)>),
    /// Each partition draws its own.
    Drawn { fraction: f64, seed: u64 },
}

impl HeldOut {
    /// Of the `rows` of partition `number`.
    pub(crate) fn split(&self, number: usize, rows: &Dataset) -> Result<Split> {
        let held = match self {
            Self::Listed(all) => all.iter().find(|own| own.0 == number).map_or(&[][..], |own| &own.1),
            Self::Drawn { .. } if rows.n_rows() == 1 => &[],
            &Self::Drawn { fraction, seed } => {
                return inner_hold_out(rows, fraction, &Context::new().with_seed(seed).member(number));
            }
        };
        let (test, train) = (0..rows.n_rows()).partition(|&i| held.binary_search(&(i as u32)).is_ok());
        Ok(Split::new(train, test))
    }
}

pub(crate) fn strata(rows: &Dataset) -> Vec<u32> {
    rows.labels().map_or_else(|_| vec![0; rows.n_rows()], |labels| labels.codes().to_vec())
}

impl Partitions<'_> {
    /// Moves a stratified `fraction` of the rows to each partition's [`validation`](crate::Local::validation).
    ///
    /// Up to 2²² rows in all, they are those that one process would hold out.
    pub fn hold_out(&self, fraction: f64, context: &Context<'_>) -> Result<()> {
        let n = self.summary()?.n_rows;
        if n > MAX_LISTED_ROWS {
            self.change_rows(Message::HoldOut(HeldOut::Drawn { fraction, seed: context.seed() }));
            return Ok(());
        }
        let parts: Vec<(usize, Vec<u32>)> = self.values(&Message::Strata)?;
        let codes = Vec::from_iter(parts.iter().flat_map(|part| part.1.iter().copied()));
        require(codes.len() == n, "the rows have changed")?;
        let mut rows = Dataset::unlabelled(Features::from_columns(n, Vec::<Vec<f64>>::new())?);
        if let Ok(labels) = self.outline().labels() {
            rows = rows.with_target(Labels::from_codes(labels.classes().clone(), codes)?)?;
        }
        let split = inner_hold_out(&rows, fraction, context)?;
        let mut rest = split.test();
        let mut first = 0;
        let mut listed = Vec::new();
        for (number, own) in parts {
            let held;
            (held, rest) = rest.split_at(rest.partition_point(|&row| row < first + own.len()));
            listed.push((number, held.iter().map(|&row| (row - first) as u32).collect()));
            first += own.len();
        }
        self.change_rows(Message::HoldOut(HeldOut::Listed(listed)));
        Ok(())
    }
}
