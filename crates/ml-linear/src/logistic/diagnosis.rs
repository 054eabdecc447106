//! Diagnostics of an unpenalised fit: separation of the classes, or the uncertainty of the coefficients.

use ml_core::internal::linalg::{Block, Design};
use ml_core::linalg::{Cholesky, dot, max_abs};
use ml_core::optimize::{Curvature, Minimum};
use ml_core::{Error, Matrix, Result, parallel};
use serde::{Deserialize, Serialize};

use super::fit::MAX_HESSIAN_UNKNOWNS;
use super::problem::Problem;
use super::{Loss, robust};
use crate::inference::{Caveat, StandardErrors, dependent_columns};

/// With a smaller squared pivot in the Hessian, scaled to a unit diagonal, a column is taken for dependent.
const LEAST_PIVOT: f64 = 1e-11;

/// The standard errors, or why there are none.
// Model files store the position of a variant: add new ones at the end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Uncertainty {
    /// A row per class after the first; a column per feature, then one for any intercept.
    StandardErrors(Matrix),
    Penalised,
    NotLikelihood,
    Separable,
    Dependent,
    NotConverged,
    TooLarge,
    TooFewRows,
}

impl Uncertainty {
    pub(super) fn standard_errors(&self) -> Result<&Matrix> {
        Err(Error::unsupported(match self {
            Self::StandardErrors(errors) => return Ok(errors),
            Self::Penalised => {
                "a penalty biases the coefficients, so they have no standard errors; fit with no penalty"
            }
            Self::NotLikelihood => "standard errors need the likelihood; fit with the log loss",
            Self::Separable => {
                "the classes separate, so the likelihood has no maximum; drop the columns that give them away"
            }
            Self::Dependent => {
                "the columns are dependent, so their coefficients are not identified; drop the dependent ones"
            }
            Self::NotConverged => {
                "the fit did not converge, so it has no standard errors; use the default solver"
            }
            Self::TooLarge => {
                "standard errors are computed for at most 2,000 coefficients; use fewer columns"
            }
            Self::TooFewRows => "robust standard errors need more rows than coefficients; give more rows",
        }))
    }

    pub(super) fn suits(&self, n_classes: usize, d: usize) -> bool {
        let Self::StandardErrors(errors) = self else { return true };
        errors.n_rows() + 1 == n_classes
            && errors.n_columns().checked_sub(d).is_some_and(|extra| extra <= 1)
            && errors.is_finite()
    }
}

/// The columns on which `direction` has at least `fraction` of its greatest coefficient.
fn separated(problem: &Problem, direction: &[f64], fraction: f64) -> (Uncertainty, Option<Caveat>) {
    let schema = problem.data.features().schema();
    let size = |j: usize| direction[j..].iter().step_by(problem.design.n_columns()).map(|v| v.abs()).sum();
    let sizes: Vec<f64> = (0..schema.n_columns()).map(size).collect();
    let least = fraction * max_abs(&sizes);
    let names =
        schema.names().zip(sizes).filter(|(_, size)| *size >= least).map(|(name, _)| name.into_owned());
    (Uncertainty::Separable, Some(Caveat::Separated(names.collect())))
}

/// The columns that the intercept and earlier columns determine, from the first class's part of the `hessian`.
fn collinear(problem: &Problem, hessian: &Matrix) -> Option<Caveat> {
    let schema = problem.data.features().schema();
    let d = schema.n_columns();
    let order = Vec::from_iter((d..problem.design.n_columns()).chain(0..d));
    let gram = Matrix::from_fn(order.len(), order.len(), |a, b| hessian[(order[a], order[b])]);
    let dependent = order.iter().zip(dependent_columns(&gram, LEAST_PIVOT)).filter(|&(&j, is)| is && j < d);
    let names = Vec::from_iter(dependent.map(|(&j, _)| schema.name(j).into_owned()));
    (!names.is_empty()).then_some(Caveat::Collinear(names))
}

/// The standard errors, or else the columns that are at fault if any are.
pub(super) fn diagnose(problem: &Problem, minimum: &Minimum) -> Result<(Uncertainty, Option<Caveat>)> {
    let point = minimum.point();
    let p = problem.design.n_columns();
    if problem.settings.penalty_fractions() != (0.0, 0.0) {
        return Ok((Uncertainty::Penalised, None));
    } else if margin_range(problem, point).0 > 0.0 {
        return Ok(separated(problem, point, 0.25));
    } else if problem.settings.loss != Loss::LogLoss {
        return Ok((Uncertainty::NotLikelihood, None));
    } else if point.len() > MAX_HESSIAN_UNKNOWNS {
        return Ok((Uncertainty::TooLarge, None));
    }
    // With a score for every class, the first is held fixed; the others are then contrasts against it.
    let hessian = problem.objective().hessian(point);
    let first = if problem.n_scores() > 1 { p } else { 0 };
    let n = point.len() - first;
    let scale: Vec<f64> =
        (first..point.len()).map(|i| 1.0 / hessian[(i, i)].max(f64::MIN_POSITIVE).sqrt()).collect();
    let scaled = Matrix::from_fn(n, n, |i, j| hessian[(first + i, first + j)] * scale[i] * scale[j]);

    // Where only some rows separate, the rest have settled, and Newton's step moves those few further to their side.
    if let Some(factor) = Cholesky::shifted(&scaled, 32.0 * n as f64 * f64::EPSILON) {
        let mut step: Vec<f64> =
            minimum.gradient()[first..].iter().zip(&scale).map(|(g, scale)| -g * scale).collect();
        factor.solve_in_place(&mut step);
        let step: Vec<f64> = std::iter::repeat_n(0.0, first)
            .chain(step.iter().zip(&scale).map(|(s, scale)| s * scale))
            .collect();
        let (least, most) = margin_range(problem, &step);
        if most > 0.1 && least >= -1e-5 * most {
            return Ok(separated(problem, &step, 1e-3));
        }
    }
    let independent =
        |factor: &Cholesky| factor.lower().rows().enumerate().all(|(i, row)| row[i] * row[i] >= LEAST_PIVOT);
    let uncertainty = match Cholesky::new(&scaled).filter(independent) {
        None => return Ok((Uncertainty::Dependent, collinear(problem, &scaled))),
        Some(_) if !minimum.report().converged() => Uncertainty::NotConverged,
        Some(factor) if problem.settings.errors == StandardErrors::Classical => {
            standard_errors(problem, &factor.inverse(), &scale)
        }
        Some(_) if problem.observations() <= n as f64 => Uncertainty::TooFewRows,
        Some(factor) => {
            let inverse = factor.inverse();
            let inverse = Matrix::from_fn(n, n, |i, j| inverse[(i, j)] * scale[i] * scale[j]);
            Uncertainty::StandardErrors(robust::standard_errors(problem, point, &inverse)?)
        }
    };
    Ok((uncertainty, None))
}

/// The covariance of the unknowns is `scale` · `inverse` · `scale` over the number of observations.
fn standard_errors(problem: &Problem, inverse: &Matrix, scale: &[f64]) -> Uncertainty {
    let design = &problem.design;
    let p = problem.design.n_columns();
    let d = problem.data.n_columns();
    let root_weight = problem.observations().sqrt();
    let errors = Matrix::from_fn(scale.len() / p, p, |class, j| {
        let at = class * p;
        if j < d {
            return inverse[(at + j, at + j)].sqrt() * scale[at + j] / design.scale()[j] / root_weight;
        }
        // The intercept is the score at x = 0.
        let origin: Vec<f64> = (0..p)
            .map(|j| scale[at + j] * if j < d { -design.shift()[j] / design.scale()[j] } else { 1.0 })
            .collect();
        (0..p).map(|i| origin[i] * dot(&inverse.row(at + i)[at..at + p], &origin)).sum::<f64>().sqrt()
            / root_weight
    });
    if errors.is_finite() { Uncertainty::StandardErrors(errors) } else { Uncertainty::Dependent }
}

/// The least and greatest amount by which `unknowns` score a row's own class above another.
pub(super) fn margin_range(problem: &Problem, unknowns: &[f64]) -> (f64, f64) {
    if let Some(remote) = problem.remote {
        return remote.margin_range(unknowns);
    }
    let widen = |(least, most): (f64, f64), (low, high): (f64, f64)| (least.min(low), most.max(high));
    let of_blocks = |indices: std::ops::Range<usize>| {
        let mut scores = Block::default();
        let mut range = (f64::INFINITY, f64::NEG_INFINITY);
        for index in indices {
            problem.design.block(index).multiply(unknowns, &mut scores);
            let fixed = problem.present.len() - scores.n_columns();
            for (i, &code) in problem.codes[problem.design.block_rows(index)].iter().enumerate() {
                let score = |class: usize| class.checked_sub(fixed).map_or(0.0, |k| scores.column(k)[i]);
                let margins = (0..problem.present.len())
                    .filter(|&class| class != code as usize)
                    .map(|class| score(code as usize) - score(class));
                range = margins.fold(range, |range, margin| widen(range, (margin, margin)));
            }
        }
        range
    };
    parallel::reduce(problem.design.n_blocks(), 8, of_blocks, widen)
}
