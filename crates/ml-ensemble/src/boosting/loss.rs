//! The losses: their best constants, derivatives and line searches.

use std::fmt;

use ml_core::internal::linalg::{exp, ln, sum_by, vectorize};
use ml_core::internal::weighted_quantile;
use ml_core::settings::{Choice, Value};
use ml_core::{Result, Task, parallel};
use ml_linear::Family;
use ml_linear::internal::family::{self, Response, Terms, best_constant};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::scored::{CHUNK, Part, Scored};

/// What gradient boosting minimises, as a function of the target y and the score f.
// Model files store the position of a variant: add new ones at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Choice)]
#[non_exhaustive]
pub enum Loss {
    /// ½ (y − f)², for the mean.
    SquaredError,
    /// |y − f|, for the median.
    AbsoluteError,
    /// ½ (y − f)² up to a distance δ and linear beyond. Each round sets δ to the `quantile` of |y − f|; the losses
    /// that are recorded keep the first δ, so that they can be compared.
    Huber,
    /// τ (y − f) for y above f and (1 − τ)(f − y) below, for the `quantile` τ.
    Quantile,
    /// Half the deviance, y ln(y / μ) − y + μ with μ = eᶠ, for counts and other targets of 0 or more.
    Poisson,
    /// −ln p(y), with p the sigmoid of one score for two classes, and the softmax of a score each for more.
    LogLoss,
    /// Half the gamma deviance, y / μ − 1 − ln(y / μ) with μ = eᶠ, for amounts above 0.
    Gamma,
    /// Half the Tweedie deviance for the `power`, with μ = eᶠ, for amounts that are often exactly 0.
    Tweedie,
}

impl Loss {
    pub(super) fn task(self) -> Task {
        if self == Self::LogLoss { Task::Classify } else { Task::Regress }
    }

    /// The family whose deviance it is, if it predicts eᶠ.
    pub(super) fn log_family(self) -> Option<Family> {
        match self {
            Self::Poisson => Some(Family::Poisson),
            Self::Gamma => Some(Family::Gamma),
            Self::Tweedie => Some(Family::Tweedie),
            _ => None,
        }
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text())
    }
}

/// The fewest scores that are worth a thread of their own.
const PART_SCORES: usize = 8 * CHUNK;

#[derive(Clone, Copy)]
pub(super) struct Objective {
    pub(super) loss: Loss,
    /// The quantile that a line search or the Huber loss looks for.
    level: f64,
    /// Of the mean, in the variance of a loss with a log link.
    pub(super) power: f64,
    /// Huber's δ in this round, and in the first.
    delta: f64,
    first_delta: f64,
}

impl Objective {
    pub(super) fn new(loss: Loss, quantile: f64, power: f64) -> Self {
        Self {
            loss,
            level: if loss == Loss::AbsoluteError { 0.5 } else { quantile },
            power: match loss {
                Loss::Poisson => 1.0,
                Loss::Gamma => 2.0,
                _ => power,
            },
            delta: 0.0,
            first_delta: 0.0,
        }
    }

    pub(super) fn searches_line(&self) -> bool {
        matches!(self.loss, Loss::AbsoluteError | Loss::Huber | Loss::Quantile)
    }

    /// The best constant scores.
    pub(super) fn baseline(&self, y: &[f64], weights: &[f64], n_classes: usize) -> Vec<f64> {
        let total = weights.iter().sum::<f64>();
        let pairs = || y.iter().zip(weights).map(|(&y, &w)| [y, w]);
        let mean = || y[0] + pairs().map(|[value, w]| (value - y[0]) * (w / total)).sum::<f64>();
        vec![match self.loss {
            Loss::SquaredError => mean(),
            Loss::Poisson | Loss::Gamma | Loss::Tweedie => mean().ln(),
            Loss::Huber => weighted_quantile(&mut Vec::from_iter(pairs()), 0.5),
            Loss::AbsoluteError | Loss::Quantile => {
                weighted_quantile(&mut Vec::from_iter(pairs()), self.level)
            }
            Loss::LogLoss => {
                let mut totals = vec![0.0; n_classes];
                pairs().for_each(|[class, w]| totals[class as usize] += w);
                match totals[..] {
                    [_] => 0.0,
                    [first, second] => second.ln() - first.ln(),
                    _ => return totals.iter().map(|class| class.ln() - total.ln()).collect(),
                }
            }
        }]
    }

    /// The best constant to add to the `offsets` of a single score.
    pub(super) fn baseline_beside(&self, y: &[f64], weights: &[f64], offsets: &[f64]) -> Result<Vec<f64>> {
        if self.loss.log_family().is_none() && self.loss != Loss::LogLoss {
            let rest = Vec::from_iter(y.iter().zip(offsets).map(|(y, offset)| y - offset));
            return Ok(self.baseline(&rest, weights, 0));
        }
        Ok(vec![best_constant(self.response(), y, Some(weights), Some(offsets))?.score])
    }

    /// The family with the link of this loss.
    pub(super) fn response(&self) -> Response {
        let other = if self.loss == Loss::LogLoss { Family::Binomial } else { Family::Gaussian };
        Response::new(self.loss.log_family().unwrap_or(other), self.power)
    }

    /// Sets Huber's δ for the coming round.
    pub(super) fn adapt(&mut self, rows: &Scored) {
        if self.loss != Loss::Huber {
            return;
        }
        let rows = rows.y.iter().zip(&rows.scores[0]).zip(&rows.weights);
        // Rows that are met exactly are left out, or δ could be 0 and every gradient with it.
        let mut distances: Vec<[f64; 2]> =
            rows.map(|((y, f), &w)| [(y - f).abs(), w]).filter(|pair| pair[0] > 0.0).collect();
        self.delta = weighted_quantile(&mut distances, self.level);
        if self.first_delta == 0.0 {
            self.first_delta = self.delta;
        }
    }

    /// The step for a leaf with these `[residual, weight]` pairs. Huber's is Friedman's one step from the median.
    pub(super) fn line_search(&self, residuals: &mut [[f64; 2]]) -> f64 {
        if self.loss != Loss::Huber || residuals.is_empty() {
            return weighted_quantile(residuals, self.level);
        }
        let median = weighted_quantile(residuals, 0.5);
        let total = residuals.iter().map(|pair| pair[1]).sum::<f64>();
        median
            + residuals
                .iter()
                .map(|[r, w]| (r - median).min(self.delta).max(-self.delta) * (w / total))
                .sum::<f64>()
    }

    /// Sets the weighted derivatives, and returns the weighted loss, Σ |gradient| and Σ hessian.
    pub(super) fn derive(&self, rows: &mut Scored) -> [f64; 3] {
        let n = rows.y.len();
        let n_parts = (n * rows.scores.len() / PART_SCORES).clamp(1, rayon::current_num_threads());
        let parts = rows.parts(n.div_ceil(n_parts).next_multiple_of(CHUNK));
        let chunks: Vec<_> =
            parts.into_par_iter().flat_map_iter(|mut part| self.derive_part(&mut part)).collect();
        std::array::from_fn(|k| chunks.iter().map(|sums| sums[k]).sum())
    }

    fn derive_part(&self, rows: &mut Part) -> Vec<[f64; 3]> {
        let mut sums = Vec::new();
        vectorize(
            #[inline(always)]
            || {
                let mut losses = [0.0; CHUNK];
                for chunk in parallel::blocks(0..rows.y.len(), CHUNK) {
                    let losses = &mut losses[..chunk.len()];
                    let [gradients, hessians] = if rows.scores.len() > 1 {
                        derive_softmax(rows, chunk.clone(), losses)
                    } else {
                        self.derive_one(rows, chunk.clone(), losses);
                        add_sizes(
                            [0.0; 2],
                            &rows.gradients[0][chunk.clone()],
                            &rows.hessians[0][chunk.clone()],
                        )
                    };
                    sums.push([
                        sum_by(losses, &rows.weights[chunk], |loss, w| loss * w),
                        gradients,
                        hessians,
                    ]);
                }
            },
        );
        sums
    }

    #[inline(always)]
    fn derive_one(&self, rows: &mut Part, chunk: std::ops::Range<usize>, losses: &mut [f64]) {
        let inputs = rows.y[chunk.clone()]
            .iter()
            .zip(&rows.scores[0][chunk.clone()])
            .zip(&rows.weights[chunk.clone()]);
        let outputs =
            rows.gradients[0][chunk.clone()].iter_mut().zip(&mut rows.hessians[0][chunk]).zip(losses);
        // Each body gives the loss, the gradient and the hessian.
        macro_rules! each {
            (|$y:ident, $f:ident| $body:expr) => {
                for (((&$y, &$f), w), ((gradient, hessian), loss)) in inputs.zip(outputs) {
                    let (value, g, h): (f64, f64, f64) = $body;
                    (*loss, *gradient, *hessian) = (value, w * g, w * h);
                }
            };
        }
        let Self { level, power, delta, first_delta, .. } = *self;
        match self.loss {
            Loss::SquaredError => each!(|y, f| (0.5 * (f - y) * (f - y), f - y, 1.0)),
            Loss::AbsoluteError => each!(|y, f| ((f - y).abs(), f64::from(f > y) - f64::from(f < y), 1.0)),
            Loss::Quantile => each!(|y, f| {
                let slope = (1.0 - level) * f64::from(f > y) - level * f64::from(f < y);
                (slope * (f - y), slope, 1.0)
            }),
            Loss::Huber => each!(|y, f| {
                let within = (f - y).abs().min(first_delta);
                (within * ((f - y).abs() - 0.5 * within), (f - y).min(delta).max(-delta), 1.0)
            }),
            Loss::Poisson => each!(|y, f| derivatives(family::poisson(y, f))),
            Loss::Gamma => each!(|y, f| derivatives(family::gamma(y, f))),
            Loss::Tweedie => each!(|y, f| derivatives(family::tweedie(y, f, power))),
            Loss::LogLoss => each!(|y, f| derivatives(family::binomial(y, f))),
        }
    }
}

#[inline(always)]
fn derivatives(terms: Terms) -> (f64, f64, f64) {
    (terms.loss, terms.gradient, terms.curvature)
}

/// Adds Σ |gradient| and Σ hessian to `sums`.
#[inline(always)]
fn add_sizes(sums: [f64; 2], gradients: &[f64], hessians: &[f64]) -> [f64; 2] {
    [sums[0] + sum_by(gradients, gradients, |g, _| g.abs()), sums[1] + sum_by(hessians, hessians, |h, _| h)]
}

/// Returns Σ |gradient| and Σ hessian.
#[inline(always)]
fn derive_softmax(rows: &mut Part, chunk: std::ops::Range<usize>, losses: &mut [f64]) -> [f64; 2] {
    let n = chunk.len();
    let y = &rows.y[chunk.clone()];
    let weights = &rows.weights[chunk.clone()];
    let mut tops = [f64::NEG_INFINITY; CHUNK];
    let mut totals = [0.0; CHUNK];
    let tops = &mut tops[..n];
    let totals = &mut totals[..n];
    let losses = &mut losses[..n];
    for scores in &rows.scores {
        for (top, &score) in tops.iter_mut().zip(&scores[chunk.clone()]) {
            *top = top.max(score);
        }
    }
    for (scores, powers) in rows.scores.iter().zip(&mut rows.gradients) {
        let scores = &scores[chunk.clone()];
        let powers = &mut powers[chunk.clone()];
        for i in 0..n {
            powers[i] = exp(scores[i] - tops[i]);
            totals[i] += powers[i];
        }
    }
    for i in 0..n {
        (losses[i], totals[i]) = (ln(totals[i]) + tops[i], 1.0 / totals[i]);
    }
    for i in 0..n {
        losses[i] -= rows.scores[y[i] as usize][chunk.start + i];
    }
    let mut sums = [0.0; 2];
    for (class, (gradients, hessians)) in rows.gradients.iter_mut().zip(&mut rows.hessians).enumerate() {
        let gradients = &mut gradients[chunk.clone()];
        let hessians = &mut hessians[chunk.clone()];
        for i in 0..n {
            let p = gradients[i] * totals[i];
            (gradients[i], hessians[i]) =
                (weights[i] * (p - f64::from(y[i] == class as f64)), weights[i] * p * (1.0 - p));
        }
        sums = add_sizes(sums, gradients, hessians);
    }
    sums
}
