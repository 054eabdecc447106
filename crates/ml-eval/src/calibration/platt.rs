//! Platt's sigmoid.
//!
//! Platt (1999), "Probabilistic outputs for support vector machines and comparisons to regularized likelihood methods".

use ml_core::graph::Values;
use ml_core::internal::linalg::exp;
use ml_core::linalg::{Moments, sigmoid};
use ml_core::optimize::Newton;
use ml_core::{Matrix, Result};
use serde::{Deserialize, Serialize};

use super::map::Example;

/// σ(slope · z + intercept), where z is the standardised score, so that the fit does not depend on its units.
///
/// A fitted slope is never negative, so the classifier's ranking is never reversed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Sigmoid {
    centre: f64,
    unit: f64,
    slope: f64,
    intercept: f64,
}

impl Sigmoid {
    /// Both kinds of example must occur, with finite scores.
    pub(super) fn fit(examples: &[Example]) -> Result<Self> {
        let (scores, weights): (Vec<f64>, Vec<f64>) = examples.iter().map(|e| (e.score, e.weight)).unzip();
        let moments = Moments::of(&scores, Some(&weights));
        let centre = moments.mean();
        let unit = if moments.sd() > 0.0 { moments.sd() } else { 1.0 };
        let count = |kind: bool| examples.iter().filter(|e| e.positive == kind).count() as f64;
        let positives = count(true);
        let negatives = count(false);
        // Targets short of 0 and 1 keep the optimum finite when the scores separate the classes.
        let targets = [1.0 / (negatives + 2.0), (positives + 1.0) / (positives + 2.0)];
        let row = |e: &Example| {
            [(e.score - centre) / unit, targets[usize::from(e.positive)], e.weight / moments.weight()]
        };
        let rows: Vec<[f64; 3]> = examples.iter().map(row).collect();

        let cross_entropy = |at: &[f64], gradient: &mut [f64]| {
            gradient.fill(0.0);
            rows.iter().fold(0.0, |loss, &[z, target, weight]| {
                let margin = at[0] * z + at[1];
                let residual = weight * (sigmoid(margin) - target);
                gradient[0] += residual * z;
                gradient[1] += residual;
                loss + weight * (margin.max(0.0) - target * margin + exp(-margin.abs()).ln_1p())
            })
        };
        let hessian = |at: &[f64]| {
            let mut sums = [0.0; 3];
            for &[z, _, weight] in &rows {
                let margin = at[0] * z + at[1];
                let curvature = weight * sigmoid(margin) * sigmoid(-margin);
                sums = [sums[0] + curvature * z * z, sums[1] + curvature * z, sums[2] + curvature];
            }
            Matrix::from_rows(&[[sums[0], sums[1]], [sums[1], sums[2]]])
        };
        let start = [0.0, ((positives + 1.0) / (negatives + 1.0)).ln()];
        let minimum = Newton::new().tol(1e-12).minimize(&(cross_entropy, hessian), &start)?;
        if minimum.point()[0] < 0.0 {
            // Folds of few rows can score a class backwards. The loss is convex, so the best slope of 0 or more is 0.
            let mean_target: f64 = rows.iter().map(|&[_, target, weight]| weight * target).sum();
            return Ok(Self {
                centre,
                unit,
                slope: 0.0,
                intercept: (mean_target / (1.0 - mean_target)).ln(),
            });
        }
        Ok(Self { centre, unit, slope: minimum.point()[0], intercept: minimum.point()[1] })
    }

    pub(super) fn apply(&self, score: f64) -> f64 {
        // Kept finite, since a slope of 0 times infinity is NaN.
        let z = ((score - self.centre) / self.unit).clamp(f64::MIN, f64::MAX);
        sigmoid((self.slope * z + self.intercept).clamp(-700.0, 700.0))
    }

    pub(super) fn graph<'g>(&self, score: Values<'g>) -> Values<'g> {
        let z = ((score - self.centre) / self.unit).clamp(f64::MIN, f64::MAX);
        (z * self.slope + self.intercept).clamp(-700.0, 700.0).sigmoid()
    }

    pub(super) fn is_sound(&self) -> bool {
        self.unit > 0.0 && [self.centre, self.unit, self.slope, self.intercept].iter().all(|v| v.is_finite())
    }
}
