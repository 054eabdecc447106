//! Robust standard errors of logistic regression.

use ml_core::internal::linalg::Design;
use ml_core::linalg::{axpy, dot, multiply, softmax_in_place};
use ml_core::{Matrix, Result};

use super::NAME;
use super::problem::Problem;
use crate::inference::{Influence, Sandwich};
use crate::linear_map::overflow;

/// A row per class after the first, as `Uncertainty::StandardErrors` has them. `inverse` is that of the Hessian at `point`,
/// with the first class held fixed.
pub(super) fn standard_errors(problem: &Problem, point: &[f64], inverse: &Matrix) -> Result<Matrix> {
    let design = &problem.design;
    let p = design.n_columns();
    let d = problem.data.n_columns();
    let n = inverse.n_rows();
    let origin =
        Vec::from_iter(design.shift().iter().zip(design.scale()).map(|(shift, scale)| -shift / scale));
    let influence = |rows: &[usize]| {
        let x = problem.data.features().select_rows(rows)?.to_matrix();
        let standardized = |i: usize, j: usize| (x[(i, j)] - design.shift()[j]) / design.scale()[j];
        let z = Matrix::from_fn(rows.len(), p, |i, j| if j < d { standardized(i, j) } else { 1.0 });
        let by_class =
            Vec::from_iter((0..n / p).map(|k| multiply(z.view(), inverse.view().subrows(k * p, p))));
        let mut values = Matrix::zeros(rows.len(), n);
        let mut leverages = Vec::with_capacity(rows.len());
        for (i, &row) in rows.iter().enumerate() {
            let fixed = std::iter::repeat_n(0.0, problem.present.len() - problem.n_scores());
            let mut chances =
                Vec::from_iter(fixed.chain(point.chunks_exact(p).map(|own| dot(own, z.row(i)))));
            chances[1] += problem.data.offsets().map_or(0.0, |offsets| offsets[row]);
            softmax_in_place(&mut chances);
            let weight = problem.weights[row];
            for (k, pulls) in by_class.iter().enumerate() {
                let residual = chances[k + 1] - f64::from(problem.codes[row] as usize == k + 1);
                axpy(weight * residual, pulls.row(i), values.row_mut(i));
            }
            // The intercept is the score at x = 0.
            for own in values.row_mut(i).chunks_exact_mut(p).filter(|_| p > d) {
                own[d] += dot(&own[..d], &origin);
            }
            // Only `hc3` reads it, and that takes two classes.
            leverages.push(weight * chances[0] * chances[1] * dot(&by_class[0].row(i)[..p], z.row(i)));
        }
        Ok(Influence { values, leverages })
    };
    let sandwich = Sandwich {
        kind: problem.settings.errors,
        data: problem.data,
        frequency_weights: problem.settings.frequency_weights,
        n_coefficients: n,
    };
    let errors = sandwich.standard_errors(n, influence)?;
    let errors = Matrix::from_fn(n / p, p, |k, j| errors[k * p + j] / design.scale().get(j).unwrap_or(&1.0));
    if errors.is_finite() { Ok(errors) } else { Err(overflow(NAME)) }
}
