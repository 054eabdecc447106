//! Adding up the tallies of partitions.

use ml_core::{Features, Persist, Result};
use ml_partition::{Local, Partitions, Request, State, garbled, require};
use serde::{Deserialize, Serialize};

use super::settings::LearnerSettings;
use super::tally::Tally;
use super::{ColumnModel, NaiveBayesModel};

const MODELS: [ColumnModel; 4] =
    [ColumnModel::Gaussian, ColumnModel::Categorical, ColumnModel::Bernoulli, ColumnModel::Multinomial];

#[derive(Serialize, Deserialize)]
enum Pass {
    /// For each column, whether it has a value other than 0 and 1.
    NotBinary,
    /// With the place in [`MODELS`] of each column's model.
    Tally(Vec<usize>),
}

/// Two rows that have the range of each column, and so are indicators where all the rows are.
pub(super) fn stand_in(partitions: &Partitions) -> Result<Features<'static>> {
    let summary = partitions.summary()?;
    let others = partitions.sum(&Pass::NotBinary, summary.columns.len())?;
    let columns = summary.columns.iter().zip(others).map(|(own, others)| {
        if others == 0.0 && own.weight() > 0.0 { vec![own.min(), own.max()] } else { vec![0.0; 2] }
    });
    Features::from_columns(2, Vec::from_iter(columns))?
        .with_schema(partitions.outline().features().schema().clone())
}

pub(super) fn fit(
    given: &LearnerSettings,
    models: &[ColumnModel],
    partitions: &Partitions,
) -> Result<NaiveBayesModel> {
    let outline = partitions.outline();
    let places = models.iter().filter_map(|model| MODELS.iter().position(|own| own == model)).collect();
    let read = |bytes: Vec<u8>| {
        let tally = NaiveBayesModel::from_bytes(&bytes).map_err(|_| garbled("a tally cannot be read"))?.tally;
        let suits = tally.schema == *outline.features().schema() && tally.output == outline.output();
        require(suits, "a tally has other columns or classes").map(|()| tally)
    };
    let mut tallies = partitions.ask(&Pass::Tally(places))?.into_iter().map(read);
    let first = tallies.next().ok_or_else(|| garbled("no partition has a tally"))??;
    let mut tally = tallies.try_fold(first, |all, part| all.merged(&part?))?;
    tally.n_rows = given.smoothing.alpha.is_none().then_some(partitions.summary()?.n_rows);
    NaiveBayesModel::new(given.for_model(), tally)
}

pub(super) fn answer(given: &LearnerSettings, request: Request, local: &Local) -> Result<State> {
    let rows = local.rows()?;
    match request.read()? {
        Pass::NotBinary => {
            let is_other = |&value: &f64| value != 0.0 && value != 1.0 && !value.is_nan();
            State::of(&rows.features().map_columns(|_, column| f64::from(column.iter().any(is_other))))
        }
        Pass::Tally(places) => {
            let models = Vec::from_iter(places.iter().filter_map(|&place| MODELS.get(place).copied()));
            require(models.len() == rows.n_columns(), "a column has no model")?;
            let tally = Tally::of(rows, &models, given.binarization.threshold)?;
            // The model only carries the tally. Its settings are the defaults, which suit any part of the rows.
            State::of(&NaiveBayesModel::new(LearnerSettings::default().for_model(), tally)?.to_bytes()?)
        }
    }
}
