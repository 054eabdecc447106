//! Choosing the parts of dates that are spread over partitions.

use ml_core::linalg::Moments;
use ml_core::settings::InRange;
use ml_core::{Context, Fit, Result};
use ml_partition::{FitPartitions, Local, Partitions, Request, State, require};
use serde::{Deserialize, Serialize};

use super::evidence::{self, DatedRow, Pass, Variable};
use super::parts::{Cycle, Part};
use super::{DateParts, DatePartsModel, all_parts, first_change};

/// What is asked of one column.
#[derive(Serialize, Deserialize)]
enum Question<P> {
    /// The number of its dates, and their [`witnesses`].
    Extent,
    Moments(Vec<Variable>),
    Sums(P),
}

/// A few dates that span all the `rows`, and in which every part varies that does so in those.
fn witnesses(rows: &[DatedRow]) -> Vec<f64> {
    let by_date = |a: &&DatedRow, b: &&DatedRow| a.days.total_cmp(&b.days);
    let ends = [rows.first(), rows.iter().min_by(by_date), rows.iter().max_by(by_date)];
    let parts = Cycle::ALL.into_iter().flat_map(|cycle| [cycle.parts(false), cycle.parts(true)].concat());
    let changes = parts.chain([Part::Year]).map(|part| first_change(rows, part));
    ends.into_iter().chain(changes).flatten().map(|own| own.days).collect()
}

fn followed(partitions: &Partitions, j: usize) -> Result<Vec<Cycle>> {
    let outline = partitions.outline();
    let present = if outline.labels().is_ok() { partitions.summary()?.present_codes() } else { Vec::new() };
    let Some(variables) = Variable::all(outline, &present) else { return Ok(Cycle::ALL.to_vec()) };
    let mut moments = vec![Moments::of(&[], None); variables.len()];
    for own in partitions.ask::<Vec<Moments>>(&(j, Question::<()>::Moments(variables.clone())))? {
        require(own.len() == moments.len(), "the moments have another length")?;
        moments.iter_mut().zip(own).for_each(|(all, own)| *all = all.merge(own));
    }
    evidence::followed(variables, moments, |pass| partitions.sum(&(j, Question::Sums(pass)), pass.length()))
}

impl FitPartitions for DateParts {
    fn fit_partitions(&self, partitions: &Partitions<'_>, _context: &Context<'_>) -> Result<DatePartsModel> {
        self.check_ranges()?;
        let input =
            partitions.outline().admit("date-parts", &self.capabilities())?.features().schema().clone();
        let parts = all_parts(&input, |j| {
            let extents: Vec<(usize, Vec<f64>)> = partitions.ask(&(j, Question::<()>::Extent))?;
            let count = extents.iter().map(|own| own.0).fold(0, usize::saturating_add);
            let dates = Vec::from_iter(extents.into_iter().flat_map(|own| own.1));
            self.choose(&DatedRow::all(&dates), count, || followed(partitions, j))
        })?;
        DatePartsModel::new(input, parts)
    }

    fn answer(&self, request: Request<'_>, local: &mut Local) -> Result<State> {
        let (j, question): (usize, Question<Pass>) = request.read()?;
        let data = local.rows()?;
        require(j < data.n_columns(), "there is no such column")?;
        let rows = DatedRow::all(&data.features().column(j));
        match question {
            Question::Extent => State::of(&(rows.len(), witnesses(&rows))),
            Question::Moments(variables) => State::of(&evidence::moments(&variables, data, &rows)),
            Question::Sums(pass) => State::of(&pass.sums(data, &rows)),
        }
    }
}
