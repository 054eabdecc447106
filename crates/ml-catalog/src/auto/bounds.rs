//! Intervals and sets from the held-out answers, with no member fitted again.

use ml_core::rand::seq::index;
use ml_core::{Context, Dataset, Matrix, Result, Task};
use ml_eval::SetScore;
use ml_eval::internal::Bounds;

use crate::{AnyModel, Registry, builtin};

/// The difficulty is learned on this many rows for each second of the search's work, within limits, and on the most
/// important columns. That keeps it to about a hundredth of the search.
const ROWS_PER_SECOND: f64 = 500.0;
const MIN_ROWS: usize = 2000;
const MAX_ROWS: usize = 12_000;
const MAX_COLUMNS: usize = 12;

/// From the ensemble's `answers` for the `held` rows, after a search of this much `work`.
pub(super) fn fit_bounds(
    held: &Dataset,
    answers: Matrix,
    importances: &[f64],
    work: f64,
    context: &Context,
) -> Result<Bounds<AnyModel>> {
    if held.task() == Task::Classify {
        return Bounds::of_probabilities(held, answers, SetScore::Lac);
    }
    let n_rows = ((ROWS_PER_SECOND * work) as usize).clamp(MIN_ROWS, MAX_ROWS).min(held.n_rows());
    let mut rows = index::sample(&mut context.rng(5), held.n_rows(), n_rows).into_vec();
    rows.sort_unstable();
    let predicted = Vec::from_iter(rows.iter().map(|&i| answers.as_slice()[i]));
    let mut columns = Vec::from_iter((0..importances.len()).filter(|&j| importances[j] > 0.0));
    columns.sort_by(|&a, &b| importances[b].total_cmp(&importances[a]));
    columns.truncate(MAX_COLUMNS);

    let learner = builtin::difficulty(Registry::builtin())?;
    // The observer has been told that the search is over, and these few rows need no share of the memory.
    let context = Context::new().with_seed(context.seed());
    // Intervals of one width are better than losing the search to a column that the learner refuses.
    Bounds::of_values(&held.select_rows(&rows)?, &predicted, &learner, &columns, &context)
        .or_else(|_| Bounds::of_one_width(held, answers.as_slice()))
}
