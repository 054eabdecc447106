//! The ways of combining members, as graphs. Sums are taken in the order of `predict`, so that ties fall alike.

use ml_core::graph::{Answers, Reduction, Values};
use ml_core::{Predict, Result, Schema};

use super::panel::Panel;

impl<M: Predict> Panel<M> {
    /// `panel::answers` of member `m`, for `x` with the panel's columns.
    pub(super) fn ask_in<'g>(&self, x: Values<'g>, m: usize, soft: bool) -> Result<Values<'g>> {
        self.ask_with(x, &self.schema, m, soft)
    }

    /// The same for `x` with the columns of `schema`.
    pub(super) fn ask_with<'g>(
        &self,
        x: Values<'g>,
        schema: &Schema,
        m: usize,
        soft: bool,
    ) -> Result<Values<'g>> {
        let member = &self.members[m];
        let answers = x.answered(schema, member)?;
        let (Some(own), Some(all)) = (member.output().classes(), self.output.classes()) else {
            return Ok(answers.prediction);
        };
        let codes = own.iter().map(|class| all.require(class)).collect::<Result<Vec<u32>>>()?;
        let numbers = match answers.probabilities {
            Some(probabilities) if soft => probabilities,
            _ => answers.prediction.one_hot(own.len()),
        };
        Ok(numbers.spread(&codes, all.len(), 0.0))
    }

    /// [`mean`](Self::mean), and what it decides.
    pub(super) fn mean_in<'g>(
        &self,
        x: Values<'g>,
        weights: &[f64],
        ask: impl Fn(usize) -> Result<Values<'g>>,
    ) -> Result<Answers<'g>> {
        let classifies = self.output.classes().is_some();
        let mut cells = x.builder().constant(0.0);
        let mut total = 0.0;
        for (m, &weight) in weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0) {
            total += weight;
            let fraction = weight / total;
            let change = if classifies { ask(m)? * weight } else { ask(m)? * fraction - cells * fraction };
            cells = change + cells;
        }
        Ok(Answers::of_numbers(if classifies { cells / total } else { cells }, &self.output))
    }
}

/// The least of `values` that has half of the `weights` at or below it.
pub(super) fn weighted_median<'g>(values: Values<'g>, weights: &[f64]) -> Values<'g> {
    let count = weights.len();
    let pairs = || 0..count * count;
    let is_below =
        values.pick(pairs().map(|k| k % count)).less_or_equal(values.pick(pairs().map(|k| k / count)));
    let below = (is_below * weights.repeat(count)).reduce(Reduction::Sum, count);
    let reaches_half = below.greater_or_equal(weights.iter().sum::<f64>() / 2.0);
    -reaches_half.select(-values, f64::NEG_INFINITY).max()
}
