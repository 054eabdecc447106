//! The fills of rows that are spread over partitions.

use ml_core::settings::InRange;
use ml_core::{Context, Error, Fit, Result};
use ml_partition::{FitPartitions, Local, Partitions, Request, State, Summary};

use super::{Finding, Impute, ImputeModel, Strategy};
use crate::order::Tally;
use crate::spec::CheckKeys;

/// Each round narrows the values around a median some hundredfold. Only wildly uneven weights need more, and then the last
/// sketch stands for the values.
const MAX_ROUNDS: usize = 8;

/// The exact median of each of the `wanted` columns, and 0 for the others.
fn medians(
    partitions: &Partitions,
    summary: &Summary,
    wanted: impl Iterator<Item = usize>,
) -> Result<Vec<f64>> {
    let observation = summary.least_weight;
    let mut medians = vec![0.0; summary.columns.len()];
    let mut open = Vec::from_iter(wanted.map(|j| (j, [f64::MIN, f64::MAX])));
    for round in 1..=MAX_ROUNDS {
        if open.is_empty() {
            break;
        }
        let sketches = partitions.sketches(&open)?;
        for ((j, _), sketch) in std::mem::take(&mut open).into_iter().zip(sketches) {
            let middle = (summary.columns[j].weight() - observation) / 2.0;
            if sketch.is_exact() || round == MAX_ROUNDS {
                let pairs = sketch.pairs().into_iter().map(|[value, weight]| (value, weight));
                medians[j] =
                    Tally::of_pairs(pairs, observation).map_or(0.0, |own| own.at(middle - sketch.below));
            } else {
                open.push((j, sketch.bracket(middle - observation, middle + 2.0 * observation)));
            }
        }
    }
    Ok(medians)
}

impl FitPartitions for Impute {
    fn fit_partitions(&self, partitions: &Partitions<'_>, _context: &Context<'_>) -> Result<ImputeModel> {
        self.check_ranges()?;
        self.check_keys()?;
        let strategy = self.effective_strategy();
        if strategy == Strategy::Mode {
            return Err(Error::setting("strategy", "mode", "mean, median or constant on partitions"));
        }
        let input = partitions.outline().admit("impute", &self.capabilities())?.features().schema().clone();
        let summary = partitions.summary()?;
        let needs_medians = strategy == Strategy::Median && !self.keeps_missing;
        let numeric = (0..input.n_columns()).filter(|&j| needs_medians && input.categories(j).is_none());
        let medians = medians(partitions, &summary, numeric)?;
        let of_column = |j: usize| {
            let moments = &summary.columns[j];
            let has_missing = moments.n_gaps() > 0;
            let fill = if let Some(known) = input.categories(j) {
                // A row for each category, and one for the missing values, stand for the column.
                let codes = (0..known.len()).map(|code| code as f64).chain(has_missing.then_some(f64::NAN));
                let weights = &summary.categories[j].weights;
                self.categorical_fill(&Vec::from_iter(codes), Some(weights), known, summary.least_weight)
            } else {
                let typical = if needs_medians { medians[j] } else { moments.mean() };
                self.numeric_fill(&[typical], None, 0.0, 1.0)
            };
            Finding { fill, has_missing, is_empty: moments.weight() == 0.0 }
        };
        self.model(input.clone(), &Vec::from_iter((0..input.n_columns()).map(of_column)))
    }

    fn answer(&self, _request: Request<'_>, _local: &mut Local) -> Result<State> {
        Ok(State::NOTHING)
    }
}
