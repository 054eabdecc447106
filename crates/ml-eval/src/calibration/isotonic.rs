//! Isotonic regression by pooling adjacent violators.
//!
//! Ayer, Brunk, Ewing, Reid and Silverman (1955); for calibration, Zadrozny and Elkan (2002).

use ml_core::Matrix;
use ml_core::graph::Values;
use serde::{Deserialize, Serialize};

use super::map::Example;

/// A non-decreasing, piecewise linear function through (score, probability) knots, constant beyond the outermost.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Steps {
    knots: Vec<(f64, f64)>,
}

/// Neighbouring scores that share one probability.
struct Pool {
    low: f64,
    high: f64,
    positives: f64,
    weight: f64,
}

impl Pool {
    fn frequency(&self) -> f64 {
        self.positives / self.weight
    }
}

impl Steps {
    pub(super) fn fit(mut examples: Vec<Example>) -> Self {
        examples.sort_by(|a, b| a.score.total_cmp(&b.score));
        let mut pools: Vec<Pool> = Vec::new();
        for tied in examples.chunk_by(|a, b| a.score == b.score) {
            let mut pool = Pool {
                low: tied[0].score,
                high: tied[0].score,
                positives: tied.iter().map(|e| e.weight * f64::from(e.positive)).sum(),
                weight: tied.iter().map(|e| e.weight).sum(),
            };
            while let Some(before) = pools.pop_if(|before| before.frequency() >= pool.frequency()) {
                pool.low = before.low;
                pool.positives += before.positives;
                pool.weight += before.weight;
            }
            pools.push(pool);
        }
        let ends = |pool: &Pool| [(pool.low, pool.frequency()), (pool.high, pool.frequency())];
        let mut knots: Vec<(f64, f64)> = pools.iter().flat_map(ends).collect();
        knots.dedup();
        Self { knots }
    }

    pub(super) fn apply(&self, score: f64) -> f64 {
        let above = self.knots.partition_point(|knot| knot.0 <= score);
        let (x0, y0) = self.knots[above.saturating_sub(1)];
        let (x1, y1) = self.knots[above.min(self.knots.len() - 1)];
        if y0 == y1 {
            return y0;
        }
        let scale = if (x1 - x0).is_finite() { 1.0 } else { 0.5 };
        (y0 + (y1 - y0) * ((score * scale - x0 * scale) / (x1 * scale - x0 * scale))).clamp(y0, y1)
    }

    pub(super) fn graph<'g>(&self, score: Values<'g>) -> Values<'g> {
        let segment = |above: usize| {
            let (x0, y0) = self.knots[above.saturating_sub(1)];
            let (x1, y1) = self.knots[above.min(self.knots.len() - 1)];
            [0.5 * x0, 0.5 * x1 - 0.5 * x0, y0, y1]
        };
        let segments = Matrix::from_rows(&Vec::from_iter((0..=self.knots.len()).map(segment)));
        let own = score.rank(&Vec::from_iter(self.knots.iter().map(|knot| knot.0))).lookup(segments);
        let [half_start, half_length, y0, y1] = [0, 1, 2, 3].map(|k| own.at(k));
        let between = y0 + (y1 - y0) * ((score * 0.5 - half_start) / half_length);
        y0.equal(y1).select(y0, between.clamp(y0, y1))
    }

    pub(super) fn is_sound(&self) -> bool {
        !self.knots.is_empty()
            && self.knots.iter().all(|(x, y)| x.is_finite() && (0.0..=1.0).contains(y))
            && self.knots.is_sorted_by(|a, b| a.0 < b.0 && a.1 <= b.1)
    }
}
