//! Finding out that the likelihood has no maximum.
//!
//! Albert and Anderson (1984), "On the existence of maximum likelihood estimates in logistic regression models"; for
//! counts, Santos Silva and Tenreyro (2010), "On the existence of the maximum likelihood estimates in Poisson regression".

use ml_core::linalg::max_abs;

use super::problem::Problem;
use crate::family::{Family, Link};

/// The rows that are not separated may move by this fraction of the most that any does.
const SETTLED: f64 = 1e-5;
/// A mean this near its bound, relative to the mean target, is taken to be on its way there.
const VANISHING: f64 = 1e-6;

/// Whether the deviance falls without end along `direction`: it moves only rows whose target is at a bound, and only towards it.
pub(super) fn recedes(problem: &Problem, direction: &[f64]) -> bool {
    let response = problem.response;
    if !response.is_bounded_by_zero() {
        return false;
    }
    let is_bounded_by_one = response.family == Family::Binomial && response.link != Link::Log;
    let changes = problem.design.multiply(direction);
    let slack = SETTLED * max_abs(&changes);
    let gains = |(&change, &y): (&f64, &f64)| {
        (y == 0.0 || change >= -slack) && ((y == 1.0 && is_bounded_by_one) || change <= slack)
    };
    slack > 0.0 && changes.iter().zip(problem.y).all(gains)
}

/// The sign of separation that is left without a Hessian: some row's mean at `point` has all but reached its bound.
pub(super) fn has_vanishing_mean(problem: &Problem, point: &[f64]) -> bool {
    let response = problem.response;
    let least = VANISHING * problem.y.iter().sum::<f64>() / problem.y.len() as f64;
    let vanishes = |&score: &f64| {
        let mean = response.link.mean(score);
        mean < least || (response.family == Family::Binomial && mean > 1.0 - VANISHING)
    };
    response.is_bounded_by_zero() && problem.scores(point).iter().any(vanishes)
}

/// The unknowns of the levels that have rows, by their `fractions` of the weight, and whose every target is `bound`.
pub(super) fn levels_at(problem: &Problem, bound: f64, fractions: &[f64]) -> Vec<usize> {
    let others = problem.design.level_sums(|i| f64::from(problem.y[i] != bound));
    (0..others.len()).filter(|&j| fractions[j] > 0.0 && others[j] == 0.0).collect()
}
