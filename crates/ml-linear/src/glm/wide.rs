//! L-BFGS, whose memory and time for a step grow only with the stored entries.

use ml_core::optimize::Lbfgs;
use ml_core::{Context, Result, StopReason, matrix_bytes};

use super::newton::{Newton, Solution};
use super::problem::Evaluation;
use super::separation::has_vanishing_mean;

const PAIRS: usize = 10;

/// Solves the problem of `solver` from `start`, where it has the evaluation `at`. `fractions` has each level's of the weight.
pub(super) fn minimize(
    solver: &Newton,
    start: &[f64],
    at: &Evaluation,
    fractions: &[f64],
    context: &Context,
) -> Result<Solution> {
    let Newton { problem, unknowns, .. } = solver;
    let bytes = matrix_bytes(2 * PAIRS + 12, start.len());
    let _memory = context.reserve("the solver's vectors", bytes, "use fewer columns or categories")?;
    // In these units the objective starts near 1, and so does the diagonal of its Hessian.
    let scale = at.loss.max(1e-12 * problem.magnitude(start, at)).max(f64::MIN_POSITIVE);
    let unit = |(&j, ridge): (&usize, &f64)| {
        let mean_square = if j > problem.design.intercept() { fractions[j] } else { 1.0 };
        (scale / (at.information * mean_square + ridge)).sqrt()
    };
    let units = Vec::from_iter(unknowns.free.iter().zip(&unknowns.ridge).map(unit));
    let expanded = |scaled: &[f64]| {
        let mut point = vec![0.0; start.len()];
        unknowns.free.iter().zip(scaled).zip(&units).for_each(|((&j, own), unit)| point[j] = own * unit);
        point
    };
    let objective = |scaled: &[f64], gradient: &mut [f64]| {
        let point = expanded(scaled);
        let at = problem.evaluate(&point, None);
        let mut value = at.loss;
        for (k, &j) in unknowns.free.iter().enumerate() {
            let pull = unknowns.ridge[k] * point[j];
            value += pull * point[j] / 2.0;
            gradient[k] = (at.gradient[j] + pull) * units[k] / scale;
        }
        value / scale
    };
    let scaled = Vec::from_iter(unknowns.free.iter().zip(&units).map(|(&j, unit)| start[j] / unit));
    let lasso = Vec::from_iter(unknowns.lasso.iter().zip(&units).map(|(factor, unit)| factor * unit / scale));
    let lbfgs = Lbfgs::new().tol(solver.tol).max_iter(solver.max_iter).memory(PAIRS);
    let minimum = if lasso.iter().any(|&factor| factor > 0.0) {
        lbfgs.minimize_with_l1(&objective, &lasso, &scaled, context)?
    } else {
        lbfgs.minimize_with(&objective, &scaled, context)?
    };
    let point = expanded(minimum.point());
    let separates = !unknowns.is_penalized() && has_vanishing_mean(problem, &point);
    Ok(Solution {
        loss: (minimum.value() * scale - unknowns.penalty(&point)).max(0.0),
        stop: if separates { StopReason::Separable } else { minimum.report().stop_reason() },
        history: minimum.report().history().iter().map(|value| value * scale).collect(),
        escape: None,
        point,
    })
}
