//! Finding out that the likelihood has no maximum.
//!
//! Albert and Anderson (1984), "On the existence of maximum likelihood estimates in logistic regression models"; for
//! counts, Santos Silva and Tenreyro (2010), "On the existence of the maximum likelihood estimates in Poisson regression".

use ml_core::linalg::max_abs;

use super::partitioned::Pass;
use super::problem::Problem;
use crate::family::{Family, Link};

/// The rows that are not separated may move by this fraction of the most that any does.
const SETTLED: f64 = 1e-5;
/// A mean this near its bound, relative to the mean target, is taken to be on its way there.
const VANISHING: f64 = 1e-6;

/// Whether the deviance falls without end along `direction`: it moves only rows whose target is at a bound, and only towards it.
pub(super) fn recedes(problem: &Problem, direction: &[f64]) -> bool {
    if !problem.response.is_bounded_by_zero() {
        return false;
    }
    let [most, most_harmful] = movements(problem, direction);
    let slack = SETTLED * most;
    slack > 0.0 && most_harmful <= slack
}

/// The most that `direction` moves any row, and the most that it moves one other than towards the bound at its target.
pub(super) fn movements(problem: &Problem, direction: &[f64]) -> [f64; 2] {
    let response = problem.response;
    if let Some(remote) = problem.remote {
        return remote.greatest(response, Pass::Movements, direction);
    }
    let is_bounded_by_one = response.family == Family::Binomial && response.link != Link::Log;
    let changes = problem.design.multiply(direction);
    let harm = |(&change, &y): (&f64, &f64)| {
        let gains = if change < 0.0 { y == 0.0 } else { y == 1.0 && is_bounded_by_one };
        if gains { 0.0 } else { change.abs() }
    };
    [max_abs(&changes), changes.iter().zip(problem.y).map(harm).fold(0.0, f64::max)]
}

/// The sign of separation that is left without a Hessian: some row's mean at `point` has all but reached its bound.
pub(super) fn has_vanishing_mean(problem: &Problem, point: &[f64]) -> bool {
    match problem.remote_sums(Pass::VanishingMeans, point, 1) {
        Some(n_partitions) => n_partitions[0] > 0.0,
        None => reaches_bound(problem, point, problem.y.iter().sum::<f64>() / problem.y.len() as f64),
    }
}

/// The same for the problem's own rows, given the `mean_target` of all.
pub(super) fn reaches_bound(problem: &Problem, point: &[f64], mean_target: f64) -> bool {
    let response = problem.response;
    let least = VANISHING * mean_target;
    let vanishes = |&score: &f64| {
        let mean = response.link.mean(score);
        mean < least || (response.family == Family::Binomial && mean > 1.0 - VANISHING)
    };
    response.is_bounded_by_zero() && problem.scores(point).iter().any(vanishes)
}

/// The unknowns of the levels that have rows, by their `fractions` of the weight, and whose every target is `bound`.
pub(super) fn levels_at(problem: &Problem, bound: f64, fractions: &[f64]) -> Vec<usize> {
    let others = rows_off_bound(problem, bound);
    (0..others.len()).filter(|&j| fractions[j] > 0.0 && others[j] == 0.0).collect()
}

/// For the unknown of each level, the number of its rows whose target is not `bound`.
pub(super) fn rows_off_bound(problem: &Problem, bound: f64) -> Vec<f64> {
    problem
        .remote_sums(Pass::RowsOffBound(bound), &[], problem.design.width())
        .unwrap_or_else(|| problem.design.level_sums(|i| f64::from(problem.y[i] != bound)))
}
