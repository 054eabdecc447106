//! The held-out scores, and the threshold for a level.

use ml_core::internal::text::{exact, significant};
use ml_core::internal::weights::relative;
use ml_core::{Dataset, Error, Result, validate};
use serde::{Deserialize, Serialize};

/// Scores are thinned so that rounding a level up takes at most this fraction of its errors away.
const THINNING: f64 = 0.01;
/// Levels such as 0.9 are not exact in binary.
const ROUNDING: f64 = 1e-12;

/// Sorted scores, each with the greatest level that it serves. Its serde form is part of the model file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Quantiles {
    scores: Vec<f64>,
    levels: Vec<f64>,
}

impl Quantiles {
    /// From a score for each row of `held`.
    ///
    /// The k-th of n scores serves the level k / (n + 1), where the 1 is the new row. With weights it serves the weight up
    /// to it over the total with the new row, which is taken to weigh Σw² / Σw, as a row drawn by weight does on average.
    pub(super) fn new(scores: &[f64], held: &Dataset) -> Result<Self> {
        if !scores.iter().all(|score| score.is_finite()) {
            return Err(Error::numerical("the errors on held-out rows overflowed; rescale the target"));
        }
        let mut pairs =
            Vec::from_iter(scores.iter().copied().zip(relative(held)).filter(|pair| pair.1 > 0.0));
        if pairs.is_empty() {
            return Err(Error::data("no held-out row has a positive weight; give more rows"));
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let total: f64 = pairs.iter().map(|pair| pair.1).sum();
        let new_row = pairs.iter().map(|pair| pair.1 * pair.1).sum::<f64>() / total;
        let mut running = 0.0;
        for (_, weight) in &mut pairs {
            running += *weight;
            *weight = running / (total + new_row);
        }
        let (scores, levels) = thinned(&pairs).into_iter().unzip();
        Ok(Self { scores, levels })
    }

    /// The greatest level that there are scores for.
    pub(super) fn max_level(&self) -> f64 {
        self.levels[self.levels.len() - 1]
    }

    /// The least score that a new row stays within with probability `level`.
    pub(super) fn threshold(&self, level: f64) -> Result<f64> {
        validate::open_unit_interval("level", level)?;
        let k = self.levels.partition_point(|&served| served < level - ROUNDING);
        self.scores.get(k).copied().ok_or_else(|| self.too_few_rows(level))
    }

    fn too_few_rows(&self, level: f64) -> Error {
        let rows_for = |level: f64| level / (1.0 - level);
        let needed = rows_for(level - ROUNDING).ceil();
        let present = rows_for(self.max_level() + ROUNDING).floor();
        let possible = significant(((self.max_level() + ROUNDING) * 1e5).floor() / 1e5, 5);
        Error::data(format!(
            "a level of {} needs {needed} held-out rows of equal weight, but the model had the worth of {present}; \
             fit it on more rows, or ask for at most {possible}",
            exact(level)
        ))
    }

    pub(super) fn is_sound(&self) -> bool {
        !self.scores.is_empty()
            && self.scores.len() == self.levels.len()
            && self.scores.iter().all(|score| score.is_finite())
            && self.levels.iter().all(|level| (0.0..1.0).contains(level))
            && self.scores.is_sorted()
            && self.levels.is_sorted()
    }
}

/// Fewer (score, level) `pairs`. The levels of one that is left out pass to the next above it, so no bound gets narrower.
fn thinned(pairs: &[(f64, f64)]) -> Vec<(f64, f64)> {
    let mut kept: Vec<(f64, f64)> = Vec::new();
    for (k, &pair) in pairs.iter().enumerate().rev() {
        let below = k.checked_sub(1).map_or(0.0, |k| pairs[k].1);
        let is_served =
            |&(score, level): &(f64, f64)| score == pair.0 || level - below <= THINNING * (1.0 - level);
        if !kept.last().is_some_and(is_served) {
            kept.push(pair);
        }
    }
    kept.reverse();
    kept
}
