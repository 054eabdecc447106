//! Running the chosen solver.

use ml_core::internal::linalg::{Block, Design};
use ml_core::optimize::{GradientDescent, Lbfgs, Minimum, Newton};
use ml_core::{
    Context, Dataset, FitReport, Matrix, Reservation, Result, StopReason, feature_bytes, matrix_bytes,
    validate,
};

use super::diagnosis::{self, Uncertainty};
use super::model::score_count;
use super::problem::{Problem, standardized};
use super::{LogisticRegression, LogisticRegressionModel, Loss, Solver, incremental, l1};
use crate::family::{Family, Response};
use crate::glm::{Constant, best_constant};
use crate::inference::Deviance;

pub(super) const MAX_HESSIAN_UNKNOWNS: usize = 2000;

pub(super) fn fit(
    settings: &LogisticRegression,
    data: &Dataset,
    context: &Context,
) -> Result<LogisticRegressionModel> {
    let totals = data.labels()?.class_totals(data.weights());
    let present: Vec<u32> =
        (0..).zip(&totals).filter(|(_, weight)| **weight > 0.0).map(|(code, _)| code).collect();
    let _memory = reserve(data, score_count(present.len()), context)?;
    let (design, means) = standardized(settings, data)?;
    let problem = Problem::new(settings, data, design, present, data.total_weight())?;
    solve(problem, &totals, means, context)
}

/// The model of rows whose classes have these `totals` of weight, and whose columns have these `means`.
pub(super) fn solve(
    problem: Problem,
    totals: &[f64],
    means: Vec<f64>,
    context: &Context,
) -> Result<LogisticRegressionModel> {
    let Problem { settings, data, .. } = problem;
    // Start from the best model without features: the logarithms of the class frequencies.
    let n_scores = problem.n_scores();
    let present = &problem.present;
    let mut start = Matrix::zeros(n_scores, problem.design.n_columns());
    let log_total = |position: usize| totals[present[position] as usize].ln();
    let with_offsets = null_model_with_offsets(&problem)?;
    if settings.intercept {
        for k in 0..n_scores {
            start[(k, data.n_columns())] = with_offsets
                .map_or_else(|| log_total(k + present.len() - n_scores) - log_total(0), |null| null.score);
        }
    }
    let mut caveat = None;
    let mut deviance = None;
    let (point, report, uncertainty) = if n_scores == 0 {
        (Vec::new(), FitReport::new(StopReason::Converged, 0, Vec::new()), Uncertainty::Separable)
    } else {
        let (minimum, report) = minimize(&problem, start.as_slice(), context)?;
        let uncertainty;
        (uncertainty, caveat) = diagnosis::diagnose(&problem, &minimum)?;
        let null_loss = with_offsets.map_or_else(|| entropy(totals), |null| null.loss);
        deviance = (settings.loss == Loss::LogLoss).then(|| deviance_at(&problem, &minimum, null_loss));
        let stop =
            if uncertainty == Uncertainty::Separable { StopReason::Separable } else { report.stop_reason() };
        (
            minimum.point().to_vec(),
            FitReport::new(stop, report.iterations(), report.history().to_vec()),
            uncertainty,
        )
    };
    // The design leaves mostly-zero columns unshifted, but explanations start from the means.
    let map = problem.linear_map(&point)?.centred_at(means).finite(super::NAME)?;
    Ok(LogisticRegressionModel {
        map,
        output: data.output(),
        present: problem.present,
        report,
        uncertainty,
        stream: None,
        errors: settings.errors,
        deviance,
        caveat,
    })
}

fn null_model_with_offsets(problem: &Problem) -> Result<Option<Constant>> {
    let Some(offsets) = problem.data.offsets() else {
        return Ok(problem.remote.and_then(|remote| remote.with_offsets));
    };
    let y = Vec::from_iter(problem.codes.iter().map(|&code| f64::from(code)));
    best_constant(Response::new(Family::Binomial, 0.0), &y, problem.data.weights(), Some(offsets)).map(Some)
}

/// The mean log loss of the class frequencies, from the `totals` of their weights.
fn entropy(totals: &[f64]) -> f64 {
    let total: f64 = totals.iter().sum();
    let fractions = totals.iter().map(|own| own / total).filter(|&fraction| fraction > 0.0);
    fractions.map(|fraction| -fraction * fraction.ln()).sum()
}

/// Of the log loss, whose mean is `null_loss` without features.
fn deviance_at(problem: &Problem, minimum: &Minimum, null_loss: f64) -> Deviance {
    let factors = problem.lasso.iter().zip(&problem.ridge).cycle();
    let penalty = |(value, (l1, l2)): (&f64, (&f64, &f64))| l1 * value.abs() + l2 * value * value / 2.0;
    let loss = minimum.value() - minimum.point().iter().zip(factors).map(penalty).sum::<f64>();
    let rows = problem.observations();
    Deviance { rows, residual: 2.0 * rows * loss.max(0.0), null: 2.0 * rows * null_loss }
}

/// Reserves the standardised features, the solver's vectors and each thread's scores.
fn reserve(data: &Dataset, n_scores: usize, context: &Context) -> Result<Reservation> {
    /// The iterates and gradients beside the pairs that L-BFGS remembers.
    const VECTORS: usize = 12;
    let unknowns = n_scores.saturating_mul(data.n_columns() + 1);
    let bytes = feature_bytes(data.features())
        + matrix_bytes(2 * lbfgs_pairs(unknowns) + VECTORS, unknowns)
        + matrix_bytes(
            2 * Block::ROWS * rayon::current_num_threads().min(data.n_rows().div_ceil(Block::ROWS)),
            n_scores,
        );
    context.reserve("the features and the solver's vectors", bytes, "use fewer rows, columns or classes")
}

fn lbfgs_pairs(unknowns: usize) -> usize {
    if unknowns <= 100_000 { 20 } else { 10 }
}

fn minimize(problem: &Problem, start: &[f64], context: &Context) -> Result<(Minimum, FitReport)> {
    let settings = problem.settings;
    let objective = &problem.objective();
    let n = start.len();
    let tol = settings.tol;
    let max_iter = settings.max_iter.unwrap_or(5000);
    let lbfgs = Lbfgs::new().tol(tol).max_iter(max_iter).memory(lbfgs_pairs(n));
    let minimum = match settings.solver {
        _ if settings.penalty_fractions().0 > 0.0 => {
            return l1::minimize(problem, lbfgs, max_iter, start, context);
        }
        Solver::Newton => {
            let what = "Newton's working matrices";
            let remedy = "use the solver `lbfgs`";
            let _memory =
                context.reserve(what, matrix_bytes((4 + rayon::current_num_threads()) * n, n), remedy)?;
            validate::matrix_size(what, 4 * n, n, remedy)?;
            Newton::new().tol(tol).max_iter(max_iter).minimize_with(objective, start, context)
        }
        Solver::GradientDescent => GradientDescent::new()
            .tol(tol)
            .max_iter(max_iter)
            .learning_rate(settings.learning_rate)
            .minimize_with(objective, start, context),
        Solver::Sgd => incremental::sgd(settings)
            .epochs(settings.max_iter.unwrap_or(100))
            .minimize_with(problem, start, context),
        Solver::Auto if n <= MAX_HESSIAN_UNKNOWNS && settings.loss == Loss::LogLoss => lbfgs
            .minimize_with_hessians(
                objective,
                (objective.hessian_cost().ceil() as usize).min(100),
                start,
                context,
            ),
        Solver::Auto | Solver::Lbfgs => lbfgs.minimize_with(objective, start, context),
    }?;
    let report = minimum.report().clone();
    Ok((minimum, report))
}
