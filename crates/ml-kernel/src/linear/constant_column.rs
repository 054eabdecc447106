//! A penalised intercept: the weight of one more column, which is constant.

use ml_core::internal::with_constant_column;
use ml_core::{Context, Dataset, Fit, Matrix, Result};

use super::model::Wire;
use super::{LinearSvc, LinearSvcModel, NAME};

pub(super) fn fit(
    settings: &LinearSvc,
    value: f64,
    data: &Dataset,
    context: &Context,
) -> Result<LinearSvcModel> {
    // Only for its errors, which name the caller's columns.
    data.admit(NAME, &settings.capabilities())?;
    let x = data.features();
    let d = x.n_columns();
    let (wider, _memory) = with_constant_column(data, value, NAME, context)?;
    let wire = settings.clone().intercept(false).fit_with(&wider, context)?.wire;
    let intercepts =
        wire.weights.rows().zip(&wire.intercepts).map(|(weights, bias)| bias + weights[d] * value);
    LinearSvcModel::new(Wire {
        schema: x.schema().clone(),
        intercepts: intercepts.collect(),
        weights: Matrix::from_fn(wire.weights.n_rows(), d, |m, j| wire.weights[(m, j)]),
        ..wire
    })
}
