//! Half the mean deviance, with its derivatives and penalty.

use ml_core::internal::linalg::{Block, vectorize};
use ml_core::linalg::{axpy, sum};
use serde::{Deserialize, Serialize};

use super::design::{Design, RowBuffers};
use super::gram::Scratch;
use super::partitioned::{Pass, Remote};
use crate::family::{BlockTerms, Response};

/// The rows of a fit.
#[derive(Clone, Copy)]
pub(super) struct Problem<'a> {
    pub(super) design: &'a Design<'a>,
    pub(super) response: Response,
    pub(super) y: &'a [f64],
    pub(super) weights: Option<&'a [f64]>,
    pub(super) total_weight: f64,
    pub(super) offsets: Option<&'a [f64]>,
    /// If there is one, it has the rows.
    pub(super) remote: Option<&'a dyn Remote>,
}

/// Which second derivatives weigh the rows in XᵀWX.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Hessian {
    Observed,
    Expected,
}

/// Weighted means over the rows, without the penalty.
pub(super) struct Evaluation {
    /// Half the deviance.
    pub(super) loss: f64,
    /// The expected curvature in the intercept.
    pub(super) information: f64,
    pub(super) gradient: Vec<f64>,
    /// For [`Design::gram`]; empty unless it was asked for.
    pub(super) gram: Vec<f64>,
}

/// The unknowns that may move, and what each costs.
pub(super) struct Unknowns {
    /// Their indices, any intercept first. The others stay at 0.
    pub(super) free: Vec<usize>,
    /// For each of those, the factors on |θ| and on θ²/2.
    pub(super) lasso: Vec<f64>,
    pub(super) ridge: Vec<f64>,
}

impl Unknowns {
    pub(super) fn unpenalized(free: Vec<usize>) -> Self {
        Self { lasso: vec![0.0; free.len()], ridge: vec![0.0; free.len()], free }
    }

    pub(super) fn is_penalized(&self) -> bool {
        self.lasso.iter().chain(&self.ridge).any(|&factor| factor > 0.0)
    }

    pub(super) fn penalty(&self, point: &[f64]) -> f64 {
        let each = self.free.iter().map(|&j| point[j]).zip(self.lasso.iter().zip(&self.ridge));
        each.map(|(value, (l1, l2))| l1 * value.abs() + l2 * value * value / 2.0).sum()
    }

    /// `point` after `length` times a `step` in the free unknowns.
    pub(super) fn moved(&self, point: &[f64], step: &[f64], length: f64) -> Vec<f64> {
        let mut moved = point.to_vec();
        self.free.iter().zip(step).for_each(|(&j, change)| moved[j] += length * change);
        moved
    }
}

impl Evaluation {
    pub(super) fn is_finite(&self) -> bool {
        self.loss.is_finite()
            && self.information.is_finite()
            && self.gradient.iter().all(|own| own.is_finite())
    }
}

impl Problem<'_> {
    pub(super) fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// Newton's method where it is safe, and otherwise Fisher's scoring.
    pub(super) fn solver_hessian(&self) -> Hessian {
        if self.response.is_convex() { Hessian::Observed } else { Hessian::Expected }
    }

    /// The score of each row, with its offset.
    pub(super) fn scores(&self, point: &[f64]) -> Vec<f64> {
        let mut scores = self.design.multiply(point);
        if let Some(offsets) = self.offsets {
            axpy(1.0, offsets, &mut scores);
        }
        scores
    }

    /// The square of the scores' size in units of the loss, to which their rounding errors are in proportion.
    pub(super) fn magnitude(&self, point: &[f64], at: &Evaluation) -> f64 {
        at.information
            * (point[self.design.intercept()].powi(2) + f64::from(self.response.link.is_unitless()))
    }

    /// The sums of a `pass` at `point` if the rows are remote.
    pub(super) fn remote_sums(&self, pass: Pass, point: &[f64], length: usize) -> Option<Vec<f64>> {
        self.remote.map(|remote| remote.sums(self.response, pass, point, length))
    }

    /// For the unknown of each level, its fraction of the weight.
    pub(super) fn level_fractions(&self) -> Vec<f64> {
        let inverse = 1.0 / self.total_weight;
        self.remote_sums(Pass::LevelFractions, &[], self.design.width())
            .unwrap_or_else(|| self.design.level_sums(|i| (self.weight(i) * inverse).max(f64::MIN_POSITIVE)))
    }

    pub(super) fn evaluate(&self, point: &[f64], hessian: Option<Hessian>) -> Evaluation {
        let mut gram = self.sums(point, hessian);
        let totals = gram.split_off(gram.len() - 2);
        let gradient = gram.split_off(gram.len() - self.design.width());
        Evaluation { loss: totals[0], information: totals[1], gradient, gram }
    }

    /// One pass, which takes each block's scores, loss, gradient and any `hessian` while its rows are in cache.
    pub(super) fn sums(&self, point: &[f64], hessian: Option<Hessian>) -> Vec<f64> {
        let design = self.design;
        let gram_length = if hessian.is_some() { design.gram_length() } else { 0 };
        let length = gram_length + design.width() + 2;
        if let Some(sums) = self.remote_sums(Pass::Evaluate(hessian), point, length) {
            return sums;
        }
        design.sum(length, |blocks, sums| {
            let (gram, sums) = sums.split_at_mut(gram_length);
            let (gradient, totals) = sums.split_at_mut(design.width());
            let mut buffers = RowBuffers::default();
            let mut column = Block::default();
            let mut terms = BlockTerms::default();
            let mut scratch = Scratch::default();
            for index in blocks {
                let rows = design.rows(index, &mut buffers);
                let n = rows.range.len();
                rows.multiply(point, &mut column);
                if let Some(offsets) = self.offsets {
                    axpy(1.0, &offsets[rows.range.clone()], column.column_mut(0));
                }
                self.response.evaluate(&self.y[rows.range.clone()], column.column(0), &mut terms);
                self.weigh(rows.range.clone(), &mut terms);
                totals[0] += sum(&terms.losses[..n]);
                totals[1] += sum(&terms.informations[..n]);
                column.column_mut(0).copy_from_slice(&terms.gradients[..n]);
                rows.add_transposed(&column, gradient);
                match hessian {
                    Some(Hessian::Observed) => {
                        design.add_gram(&rows, &terms.curvatures[..n], &mut scratch, gram)
                    }
                    Some(Hessian::Expected) => {
                        design.add_gram(&rows, &terms.informations[..n], &mut scratch, gram)
                    }
                    None => {}
                }
            }
        })
    }

    /// Multiplies the `terms` of `rows` by their fractions of the total weight.
    pub(super) fn weigh(&self, rows: impl Iterator<Item = usize>, terms: &mut BlockTerms) {
        let mut fractions = [1.0 / self.total_weight; Block::ROWS];
        if let Some(weights) = self.weights {
            fractions.iter_mut().zip(rows).for_each(|(own, row)| *own = weights[row] / self.total_weight);
        }
        let BlockTerms { losses, gradients, curvatures, informations } = terms;
        vectorize(
            #[inline(always)]
            || {
                for values in [losses, gradients, curvatures, informations] {
                    for (value, fraction) in values.iter_mut().zip(&fractions) {
                        *value *= fraction;
                    }
                }
            },
        );
    }
}
