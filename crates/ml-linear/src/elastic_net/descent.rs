//! Coordinate descent on a working set, certified by the duality gap over all columns.
//!
//! Friedman, Hastie and Tibshirani (2010), "Regularization paths for generalized linear models via coordinate descent".

use ml_core::linalg::axpy;
use ml_core::{Context, FitReport, Result, StopReason};

use super::correlations::Correlations;
use super::extrapolation::{Iterate, extrapolate};
use super::problem::{Penalty, Standard};

/// Passes between extrapolations.
const CYCLE: usize = 5;
/// Correlations of vectors of length 1 are known only to about this.
const ROUNDING: f64 = 16.0 * f64::EPSILON;
/// The least number of columns that a round may add to the working set.
const FIRST_COLUMNS: usize = 64;

/// Moves `coefficients` to the minimum. The report counts passes, and has the objective after each round.
pub(super) fn minimize(
    problem: &Standard,
    penalty: &Penalty,
    coefficients: &mut [f64],
    correlations: &mut Correlations,
    tol: f64,
    max_passes: usize,
    context: &Context,
) -> Result<FitReport> {
    let columns = &*problem.columns;
    let all = (0..coefficients.len()).collect::<Vec<usize>>();
    let mut passes = 0;
    let mut history = Vec::new();
    loop {
        // Built afresh, so that the certificate owes nothing to the updates' rounding.
        let mut residual = problem.target.clone();
        all.iter()
            .filter(|&&j| coefficients[j] != 0.0)
            .for_each(|&j| columns.subtract_exactly(j, coefficients[j], &mut residual));
        correlations.follow(&residual, coefficients, &penalty.l1);
        let whole = Subproblem { problem, penalty, set: &all, corrections: &[] };
        let at = Iterate { coefficients: coefficients.to_vec(), residual };
        let gap = whole.gap(&at, correlations.values());
        let objective = whole.objective(&at) * problem.target_scale.powi(2);
        history.push(objective);
        if gap <= tol || passes >= max_passes {
            return Ok(FitReport::new(
                if gap <= tol { StopReason::Converged } else { StopReason::IterationLimit },
                passes,
                history,
            ));
        }
        context.progress("pass", passes, max_passes, Some(objective))?;

        let (set, outside) = working_set(penalty, coefficients, correlations.values());
        correlations.settle(&set);
        let rounded = columns.correlations_of(&set, &at.residual);
        let corrections: &Vec<f64> =
            &set.iter().zip(rounded).map(|(&j, rounded)| correlations.values()[j] - rounded).collect();
        let part = Subproblem { problem, penalty, set: &set, corrections };
        let mut at = Iterate { coefficients: set.iter().map(|&j| coefficients[j]).collect(), ..at };
        // While columns are left waiting, precision within the set is wasted.
        let goal = if outside > 0 { 0.3 * gap } else { (0.01 * gap).max(0.5 * tol) };
        passes += part.descend(&mut at, goal, max_passes - passes, context)?;
        if set.iter().zip(&at.coefficients).all(|(&j, &value)| coefficients[j] == value) {
            return Ok(FitReport::new(StopReason::Stalled, passes, history));
        }
        set.iter().zip(at.coefficients).for_each(|(&j, value)| coefficients[j] = value);
    }
}

/// The columns in use and those that most want to enter, in order; and how many more want to enter.
fn working_set(penalty: &Penalty, coefficients: &[f64], correlations: &[f64]) -> (Vec<usize>, usize) {
    let (mut set, mut others): (Vec<usize>, Vec<usize>) =
        (0..coefficients.len()).partition(|&j| coefficients[j] != 0.0);
    let slack = |j: usize| penalty.l1[j] - correlations[j].abs();
    let wanting = others.iter().filter(|&&j| slack(j) < 0.0).count();
    // A few that are close to entering come along, which saves rounds near the end.
    let added = (wanting + set.len() / 8).min(set.len().max(FIRST_COLUMNS)).min(others.len());
    if added < others.len() {
        others.select_nth_unstable_by(added, |&a, &b| slack(a).total_cmp(&slack(b)).then(a.cmp(&b)));
    }
    set.extend(&others[..added]);
    set.sort_unstable();
    (set, wanting.saturating_sub(added))
}

/// The problem with every column outside `set` held at 0.
struct Subproblem<'a> {
    problem: &'a Standard<'a>,
    penalty: &'a Penalty,
    set: &'a [usize],
    /// What rounding took from each column's correlation at the start of the round. Adding it back makes the rounds
    /// an iterative refinement, whose limit is that of the exact columns.
    corrections: &'a [f64],
}

impl Subproblem<'_> {
    /// Each column's L1 and L2 penalty with its coefficient.
    fn terms<'s>(&'s self, at: &'s Iterate) -> impl Iterator<Item = (f64, f64, f64)> + 's {
        self.set
            .iter()
            .zip(&at.coefficients)
            .map(|(&j, &value)| (self.penalty.l1[j], self.penalty.l2[j], value))
    }

    fn residual_square(&self, at: &Iterate) -> f64 {
        self.problem.columns.square(&at.residual) + self.problem.unexplained
    }

    fn objective(&self, at: &Iterate) -> f64 {
        let corrected: f64 =
            self.corrections.iter().zip(&at.coefficients).map(|(correction, value)| correction * value).sum();
        self.residual_square(at) / 2.0 - corrected
            + self.terms(at).map(|(l1, l2, value)| l1 * value.abs() + l2 * value * value / 2.0).sum::<f64>()
    }

    /// A bound on the duality gap: the lesser of two, each written as a sum of terms that vanish at the optimum.
    fn gap(&self, at: &Iterate, correlations: &[f64]) -> f64 {
        // First: the L2 penalty as extra rows, and the residual shrunk until it is feasible for the lasso's dual.
        let mut shrink = 1.0f64;
        let mut square = self.residual_square(at);
        let mut paid = 0.0;
        let mut earned = 0.0;
        // Second: the residual as it is, which the L2 penalty makes feasible at a price.
        let mut unpaid = 0.0;
        let mut price = 0.0f64;
        for ((l1, l2, value), &correlation) in self.terms(at).zip(correlations) {
            let net = correlation - l2 * value;
            if net.abs() > l1 + ROUNDING {
                shrink = shrink.min(l1 / net.abs());
            }
            (square, paid, earned) =
                (square + l2 * value * value, paid + l1 * value.abs(), earned + value * net);
            let bounded = correlation.clamp(-l1, l1);
            let excess = (net - bounded).abs();
            unpaid += l1 * value.abs() - value * bounded;
            price += if excess > 0.0 { excess * excess / (2.0 * l2) } else { 0.0 };
        }
        let shrunk = (1.0 - shrink).powi(2) * square / 2.0 + paid - shrink * earned;
        // The price is quadratic in the error. Its root keeps a tolerance worth as many digits in either gap.
        shrunk.abs().min(unpaid + price.max(price.sqrt()))
    }

    /// Minimises over each coefficient in turn, and says whether any moved.
    fn pass(&self, at: &mut Iterate) -> bool {
        let columns = &*self.problem.columns;
        let mut moved = false;
        // A column and its step, which the residual has yet to follow.
        let mut pending = None;
        for ((&j, correction), value) in self.set.iter().zip(self.corrections).zip(&mut at.coefficients) {
            let correlation = match pending.take() {
                Some((last, step)) => columns.subtract_and_correlate(last, step, j, &mut at.residual),
                None => columns.correlation(j, &at.residual),
            };
            let pull = *value + (correlation + correction);
            let l1 = self.penalty.l1[j];
            let best = (pull - pull.clamp(-l1, l1)) / (1.0 + self.penalty.l2[j]);
            if best != *value {
                pending = Some((j, best - *value));
                (*value, moved) = (best, true);
            }
        }
        if let Some((last, step)) = pending {
            columns.subtract(last, step, &mut at.residual);
        }
        moved
    }

    /// Descends until the gap within the set is at most `goal`, and returns the number of passes.
    fn descend(&self, at: &mut Iterate, goal: f64, max_passes: usize, context: &Context) -> Result<usize> {
        let mut recent = vec![at.clone()];
        for passes in 1..=max_passes {
            if !self.pass(at) {
                return Ok(passes);
            }
            recent.push(at.clone());
            if recent.len() <= CYCLE {
                continue;
            }
            // The gap is taken after a pass, never after an extrapolation, which leaves no exact zeros.
            let mut correlations = self.problem.columns.correlations_of(self.set, &at.residual);
            axpy(1.0, self.corrections, &mut correlations);
            if self.gap(at, &correlations) <= goal || passes == max_passes {
                return Ok(passes);
            }
            context.progress("pass", passes, max_passes, None)?;
            if let Some(better) =
                extrapolate(&recent).filter(|mixed| self.objective(mixed) < self.objective(at))
            {
                *at = better;
            }
            recent = vec![at.clone()];
        }
        Ok(max_passes)
    }
}
