//! From a dataset to the standardised problem, and from its minimum back to a model.

use ml_core::linalg::{Design, Moments, Standardized};
use ml_core::optimize::{Lbfgs, Minimum, Newton};
use ml_core::text::quoted;
use ml_core::{Context, Dataset, Error, FitReport, Matrix, Predict, Result, StopReason, validate};

use super::objective::MeanLoss;
use super::{LogisticRegression, LogisticRegressionModel, NAME, Penalty, Solver};
use crate::linear_map::{LinearMap, overflow};

const MAX_HESSIAN_UNKNOWNS: usize = 2000;

pub(super) fn fit(
    settings: &LogisticRegression,
    data: &Dataset,
    context: &Context,
) -> Result<LogisticRegressionModel> {
    let (x, labels, total) = (data.features(), data.labels()?, data.total_weight());
    if let [only] = &labels.classes()[..] {
        return Err(Error::data(format!(
            "every row has class {}; {NAME} needs at least two classes",
            quoted(&only.to_string())
        )));
    }
    let moments = Moments::of_columns(x, data.weights());
    if !moments.iter().all(|m| m.is_finite() && m.sd().is_finite()) {
        return Err(x.non_finite_cause(NAME));
    }
    let class_totals = labels.class_totals(data.weights());
    let present: Vec<u32> =
        (0..).zip(&class_totals).filter(|(_, weight)| **weight > 0.0).map(|(code, _)| code).collect();
    let n_scores = super::model::score_count(present.len());
    validate::matrix_size("the coefficients", n_scores, x.n_columns() + 1, "use fewer classes or columns")?;

    // Dividing the objective by C · total leaves this factor on the penalty. The loss's curvature is at most ¼.
    let strength = if settings.penalty == Penalty::None { 0.0 } else { 1.0 / settings.c / total };
    if !strength.is_finite() {
        return Err(overflow(NAME));
    }
    let design = Standardized::new(x, &moments, settings.intercept, 2.0 * strength.sqrt())?;
    let mut ridge: Vec<f64> = design.scale().iter().map(|scale| strength / scale / scale).collect();
    ridge.resize(design.n_columns(), 0.0);
    let codes: Vec<u32> =
        labels.codes().iter().map(|code| present.partition_point(|other| other < code) as u32).collect();
    let weights = data
        .weights()
        .map_or_else(|| vec![1.0 / total; x.n_rows()], |w| w.iter().map(|w| w / total).collect());
    let objective = MeanLoss { design: &design, codes: &codes, weights: &weights, n_scores, ridge: &ridge };

    // The best model without features: the logarithms of the class frequencies.
    let mut unknowns = Matrix::zeros(n_scores, design.n_columns());
    let log_total = |position: usize| class_totals[present[position] as usize].ln();
    for k in (0..n_scores).filter(|_| settings.intercept) {
        unknowns[(k, x.n_columns())] = log_total(k + present.len() - n_scores) - log_total(0);
    }
    let mut report = FitReport::new(StopReason::Converged, 0, Vec::new());
    if n_scores > 0 {
        let minimum = minimize(settings, &objective, unknowns.as_slice(), context)?;
        unknowns.as_mut_slice().copy_from_slice(minimum.point());
        report = minimum.report().clone();
    }
    let map = in_own_units(&design, unknowns, data).finite(NAME)?;
    let mut model = LogisticRegressionModel { map, output: data.output(), present, report };
    if strength == 0.0 && n_scores > 0 && model.predict(x)?.labels()? == labels {
        model.report =
            FitReport::new(StopReason::Separable, model.report.iterations(), model.report.history().to_vec());
    }
    Ok(model)
}

fn minimize(
    settings: &LogisticRegression,
    objective: &MeanLoss,
    start: &[f64],
    context: &Context,
) -> Result<Minimum> {
    let n = objective.n_unknowns();
    let lbfgs = Lbfgs::new().tol(settings.tol).max_iter(settings.max_iter).memory(20);
    match settings.solver {
        Solver::Newton => {
            validate::matrix_size("Newton's working matrices", 4 * n, n, "use the solver `lbfgs`")?;
            Newton::new()
                .tol(settings.tol)
                .max_iter(settings.max_iter)
                .minimize_with(objective, start, context)
        }
        Solver::Auto if n <= MAX_HESSIAN_UNKNOWNS => {
            let period = (objective.hessian_cost().ceil() as usize).min(100);
            lbfgs.minimize_with_hessians(objective, period, start, context)
        }
        _ => lbfgs.minimize_with(objective, start, context),
    }
}

fn in_own_units(design: &Standardized, mut unknowns: Matrix, data: &Dataset) -> LinearMap {
    let (k, d) = (unknowns.n_rows(), data.n_columns());
    // Adding the same to every class's score changes nothing: choose the scores that sum to 0.
    for j in (0..unknowns.n_columns()).filter(|_| k > 1) {
        let mean = unknowns.column(j).iter().sum::<f64>() / k as f64;
        (0..k).for_each(|class| unknowns[(class, j)] -= mean);
    }
    let weights = Matrix::from_fn(k, d, |class, j| unknowns[(class, j)] / design.scale()[j]);
    let at_centre = if design.has_intercept() { unknowns.column(d) } else { vec![0.0; k] };
    LinearMap::new(data.features().schema(), design.shift().to_vec(), weights, at_centre)
}
