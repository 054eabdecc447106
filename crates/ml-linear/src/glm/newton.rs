//! Iteratively reweighted least squares, with a line search. A Gram matrix is used again for as long as it works.

use ml_core::linalg::max_abs;
use ml_core::{Context, Result, StopReason};

use super::problem::{Evaluation, Problem, Unknowns};
use super::quadratic::{Quadratic, Step};
use super::separation::recedes;
use crate::family::{Family, Link};

/// The fraction of the foreseen fall that a step must achieve, and how often it may be halved for that.
const SUFFICIENT_FALL: f64 = 1e-4;
const MAX_HALVINGS: i32 = 100;
/// After a step this long in some standardised coefficient, the weights of the rows have changed too much.
const LONG_STEP: f64 = 0.1;
/// An old Gram matrix has served if the descent that is left is at most this fraction of the last.
const CONTRACTION: f64 = 0.02;
/// Under a unitless link, a fit that is still moving a coefficient by this much has not converged, however little it gains.
const MOVING: f64 = 1e-4;
/// Separation is looked for once the descent is this fraction of the first deviance.
const FLAT: f64 = 1e-8;

/// Where a solver ended.
pub(super) struct Solution {
    pub(super) point: Vec<f64>,
    /// Half the mean deviance there.
    pub(super) loss: f64,
    pub(super) stop: StopReason,
    /// The objective at the start and after each step.
    pub(super) history: Vec<f64>,
    /// A direction in which the deviance falls without end, if one was found.
    pub(super) escape: Option<Vec<f64>>,
}

pub(super) struct Newton<'a> {
    pub(super) problem: Problem<'a>,
    pub(super) unknowns: &'a Unknowns,
    pub(super) tol: f64,
    pub(super) max_iter: usize,
}

impl Newton<'_> {
    /// From `point`, whose finite evaluation `at` has the solver's Hessian.
    pub(super) fn minimize(
        &self,
        mut point: Vec<f64>,
        mut at: Evaluation,
        context: &Context,
    ) -> Result<Solution> {
        let Self { problem, unknowns, .. } = self;
        let link = problem.response.link;
        let is_quadratic = problem.response.family == Family::Gaussian && link == Link::Identity;
        let is_exact = !unknowns.is_penalized();
        let scale = at.loss.max(0.0);
        let magnitude = problem.magnitude(&point, &at);
        let negligible = self.tol * self.tol * scale + 1e-27 * magnitude;
        let rounding = 1e-14 * (scale + magnitude);

        let mut history = vec![at.loss + unknowns.penalty(&point)];
        let mut quadratic = None;
        let mut last_descent = f64::INFINITY;
        let mut escape = None;
        let stop = loop {
            let is_fresh = is_quadratic || !at.gram.is_empty();
            if !at.gram.is_empty() {
                let gram = problem.design.gram(&std::mem::take(&mut at.gram), &unknowns.free);
                quadratic = Quadratic::new(gram, unknowns);
            }
            let Some(quadratic) = &quadratic else { break StopReason::Stalled };
            let step = quadratic.step(&point, &at.gradient, 1e-4 * negligible);
            let is_small = step.descent <= negligible && step.is_optimal;
            // Only the true Hessian shows that every coefficient, however rare its level, has all its digits.
            if !is_fresh && (if is_small { is_exact } else { step.descent > CONTRACTION * last_descent }) {
                at = problem.evaluate(&point, Some(problem.solver_hessian()));
                continue;
            }
            let size = max_abs(&step.changes);
            let is_moving = is_exact && link.is_unitless() && size > MOVING;
            if is_moving && step.descent <= FLAT * scale {
                let direction = unknowns.moved(&vec![0.0; point.len()], &step.changes, 1.0);
                escape = [direction, point.clone()].into_iter().find(|own| recedes(problem, own));
                if escape.is_some() {
                    break StopReason::Separable;
                }
            }
            if is_small && !is_moving {
                point = unknowns.moved(&point, &step.changes, 1.0);
                break StopReason::Converged;
            }
            if history.len() > self.max_iter {
                break StopReason::IterationLimit;
            }
            let renews = !is_quadratic && (size > LONG_STEP || !link.is_unitless());
            let ceiling = history[history.len() - 1] + rounding;
            let Some(next) = self.search_line(&point, &step, ceiling, renews) else {
                break StopReason::Stalled;
            };
            (point, at) = next;
            last_descent = step.descent;
            history.push(at.loss + unknowns.penalty(&point));
            context.progress("iteration", history.len() - 1, self.max_iter, history.last().copied())?;
        };
        Ok(Solution { point, loss: at.loss.max(0.0), stop, history, escape })
    }

    /// The first of 1, ½, ¼, … of `step` that brings the objective far enough below `ceiling`. The whole step nearly always
    /// does, so its pass also `renews` the Hessian if that is wanted.
    fn search_line(
        &self,
        point: &[f64],
        step: &Step,
        ceiling: f64,
        renews: bool,
    ) -> Option<(Vec<f64>, Evaluation)> {
        (0..=MAX_HALVINGS).find_map(|halvings| {
            let length = 0.5f64.powi(halvings);
            let trial = self.unknowns.moved(point, &step.changes, length);
            let hessian = (renews && halvings == 0).then(|| self.problem.solver_hessian());
            let at = self.problem.evaluate(&trial, hessian);
            let value = at.loss + self.unknowns.penalty(&trial);
            let falls = at.is_finite() && value <= ceiling - SUFFICIENT_FALL * length * step.descent;
            (falls && trial != point).then_some((trial, at))
        })
    }
}
