//! The standard errors and likelihood of an unpenalised fit.

use ml_core::internal::linalg::Block;
use ml_core::linalg::{Cholesky, axpy, dot, multiply};
use ml_core::{Error, Matrix, Result, StopReason, parallel};
use serde::{Deserialize, Serialize};

use super::fit::Fitting;
use super::newton::Solution;
use super::partitioned::Pass;
use super::problem::{Hessian, Problem};
use crate::family::{BlockTerms, Family, Link};
use crate::inference::{Deviance, Influence, Likelihood, Sandwich, StandardErrors};

/// What inference needs beside the coefficients, or why there is none.
// Model files store the position of a variant: add new ones at the end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Evidence {
    Weighed(Weighed),
    Penalized,
    NotConverged,
    Separable,
    TooLarge,
    TooFewRows,
    Singular,
}

/// Its serde form is part of the model file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Weighed {
    pub(super) kind: StandardErrors,
    /// For each term that has an estimate, with any intercept first.
    pub(super) errors: Vec<Option<f64>>,
    pub(super) likelihood: Likelihood,
}

impl Evidence {
    pub(super) fn weighed(&self) -> Result<&Weighed> {
        Err(Error::unsupported(match self {
            Self::Weighed(weighed) => return Ok(weighed),
            Self::Penalized => {
                "a penalty biases the coefficients, so they have no standard errors; fit with `alpha` 0"
            }
            Self::NotConverged => {
                "the fit did not converge; raise `max_iter`, or choose the family's usual `link`"
            }
            Self::Separable => "the likelihood has no maximum; drop or merge what gives the target away",
            Self::TooLarge => {
                "standard errors are computed for at most 2,000 coefficients; use fewer columns"
            }
            Self::TooFewRows => "the coefficients leave nothing to estimate the noise from; give more rows",
            Self::Singular => "the information matrix is singular; drop columns that are nearly collinear",
        }))
    }
}

pub(super) fn weigh(
    fitting: &Fitting,
    solution: &Solution,
    deviance: &Deviance,
    is_estimated: &[bool],
) -> Result<Evidence> {
    let Fitting { settings, data, problem, .. } = fitting;
    let design = problem.design;
    let n_coefficients = fitting.unknowns.free.len();
    let freedom = deviance.rows - n_coefficients as f64;
    let is_classical = settings.errors == StandardErrors::Classical;
    // Where only some rows separate, the other coefficients are those of a fit without these rows.
    let separates_in_part = solution.escape.is_some() && deviance.residual > 1e-6 * deviance.null;
    match solution.stop {
        _ if fitting.is_wide() => return Ok(Evidence::TooLarge),
        StopReason::Separable if !separates_in_part => return Ok(Evidence::Separable),
        StopReason::Converged | StopReason::Separable => {}
        _ => return Ok(Evidence::NotConverged),
    }
    if freedom <= 0.0 && (problem.response.has_dispersion() || !is_classical) {
        return Ok(Evidence::TooFewRows);
    }
    let hessian = if is_classical { Hessian::Expected } else { Hessian::Observed };
    let Some(inverse) = inverse_hessian(fitting, &solution.point, hessian) else {
        return Ok(Evidence::Singular);
    };
    let scores = problem.scores(&solution.point);
    let likelihood = likelihood(fitting, &solution.point, &scores, deviance, freedom);

    // The intercept is the score at x = 0.
    let origin = Vec::from_iter(design.numbers.iter().map(|own| -own.shift / own.scale).chain([1.0]));
    let intercept = design.intercept();
    let errors = if is_classical {
        let at_origin =
            origin.iter().enumerate().map(|(j, own)| own * dot(&inverse.row(j)[..=intercept], &origin));
        let mut variances = Vec::from_iter((0..design.width()).map(|j| inverse[(j, j)]));
        variances[intercept] = at_origin.sum();
        variances
            .iter()
            .map(|variance| (likelihood.dispersion / problem.total_weight * variance).sqrt())
            .collect()
    } else {
        let frequency_weights = settings.frequency_weights;
        let sandwich = Sandwich { kind: settings.errors, data, frequency_weights, n_coefficients };
        sandwich
            .standard_errors(design.width(), |rows| influence(problem, &scores, &inverse, &origin, rows))?
    };
    let of_term =
        |&j: &usize| is_estimated[j].then(|| errors[j] / design.numbers.get(j).map_or(1.0, |own| own.scale));
    let errors = Vec::from_iter(fitting.terms.iter().map(of_term));
    if likelihood.log_likelihood.is_nan() || !errors.iter().flatten().all(|error| error.is_finite()) {
        return Ok(Evidence::Singular);
    }
    Ok(Evidence::Weighed(Weighed { kind: settings.errors, errors, likelihood }))
}

/// Over all the unknowns, with zeros for those that are held.
fn inverse_hessian(fitting: &Fitting, point: &[f64], hessian: Hessian) -> Option<Matrix> {
    let design = fitting.problem.design;
    let free = &fitting.unknowns.free;
    let gram = design.gram(&fitting.problem.evaluate(point, Some(hessian)).gram, free);
    let of_free = Cholesky::new(&gram)?.inverse();
    let mut inverse = Matrix::zeros(design.width(), design.width());
    for (&j, row) in free.iter().zip(of_free.rows()) {
        free.iter().zip(row).for_each(|(&k, &value)| inverse[(j, k)] = value);
    }
    Some(inverse)
}

fn over_rows(problem: &Problem, add: impl Fn(std::ops::Range<usize>) -> f64 + Sync) -> f64 {
    parallel::reduce(problem.y.len(), Block::ROWS, add, |left, right| left + right)
}

/// Σ w (y − μ)² / V(μ), which is the squared gradient over the information.
pub(super) fn pearson_sum(problem: &Problem, scores: &[f64]) -> f64 {
    over_rows(problem, |rows| {
        let mut terms = BlockTerms::default();
        problem.response.evaluate(&problem.y[rows.clone()], &scores[rows.clone()], &mut terms);
        let each =
            rows.zip(terms.gradients).zip(terms.informations).filter(|&(_, information)| information > 0.0);
        each.map(|((i, gradient), information)| problem.weight(i) * gradient * (gradient / information)).sum()
    })
}

/// The log likelihood of a model that meets every target.
pub(super) fn saturated_sum(problem: &Problem, variance: f64, frequency_weights: bool) -> f64 {
    let saturated = |i: usize| {
        if frequency_weights {
            problem.weight(i) * problem.response.saturated_log_density(problem.y[i], 1.0, variance)
        } else {
            problem.response.saturated_log_density(problem.y[i], problem.weight(i), variance)
        }
    };
    over_rows(problem, |rows| rows.map(saturated).sum())
}

fn likelihood(
    fitting: &Fitting,
    point: &[f64],
    scores: &[f64],
    deviance: &Deviance,
    freedom: f64,
) -> Likelihood {
    let Fitting { settings, data, problem, .. } = fitting;
    let response = problem.response;
    let remote_sum = |pass: Pass| problem.remote_sums(pass, point, 1).map(|sums| sums[0]);
    let pearson = remote_sum(Pass::Pearson).unwrap_or_else(|| pearson_sum(problem, scores)) / freedom;
    let dispersion = if response.has_dispersion() { pearson } else { 1.0 };
    // Least squares takes its likelihood at the maximum in the variance too.
    let is_least_squares = response.family == Family::Gaussian && response.link == Link::Identity;
    let variance = if is_least_squares { deviance.residual / deviance.rows } else { dispersion };
    let frequency_weights = settings.frequency_weights;
    let log_likelihood = if variance > 0.0 {
        let saturated = remote_sum(Pass::Saturated { variance, frequency_weights });
        saturated.unwrap_or_else(|| saturated_sum(problem, variance, frequency_weights))
            - deviance.residual / (2.0 * variance)
    } else {
        f64::INFINITY
    };
    Likelihood {
        log_likelihood,
        parameters: (fitting.unknowns.free.len() + usize::from(settings.estimates_dispersion())) as f64,
        dispersion,
        overdispersion: (!response.has_dispersion() && data.labels().is_err() && freedom > 0.0)
            .then_some(pearson),
    }
}

/// On the standardised coefficients, but on the intercept at the `origin`.
fn influence(
    problem: &Problem,
    scores: &[f64],
    inverse: &Matrix,
    origin: &[f64],
    rows: &[usize],
) -> Result<Influence> {
    let design = problem.design;
    let picked = |all: &[f64]| Vec::from_iter(rows.iter().map(|&i| all[i]));
    let mut terms = BlockTerms::default();
    problem.response.evaluate(&picked(problem.y), &picked(scores), &mut terms);
    problem.weigh(rows.iter().copied(), &mut terms);
    let numeric = design.numeric_rows(rows)?;
    let mut values = multiply(numeric.view(), inverse.view().subrows(0, origin.len()));
    let mut scratch = Vec::new();
    let mut leverages = Vec::with_capacity(rows.len());
    for (k, &i) in rows.iter().enumerate() {
        let own = values.row_mut(k);
        let levels = design.levels_of(i..i + 1, &mut scratch);
        levels.iter().for_each(|&level| axpy(1.0, inverse.row(level as usize), own));
        let of_levels: f64 = levels.iter().map(|&level| own[level as usize]).sum();
        leverages.push(terms.curvatures[k] * (dot(&own[..origin.len()], numeric.row(k)) + of_levels));
        own[design.intercept()] = dot(&own[..origin.len()], origin);
        own.iter_mut().for_each(|value| *value *= terms.gradients[k]);
    }
    Ok(Influence { values, leverages })
}
