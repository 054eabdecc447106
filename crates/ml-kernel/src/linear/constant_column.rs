//! A penalised intercept: the weight of one more column, which is constant.

use ml_core::{Context, Dataset, Features, Fit, Matrix, OwnedFeatures, Result, matrix_bytes};

use super::model::Wire;
use super::{LinearSvc, LinearSvcModel, NAME};

fn with_constant(x: &Features, value: f64) -> Result<OwnedFeatures> {
    let d = x.n_columns();
    let Some(sparse) = x.sparse_rows() else {
        let columns = (0..d).map(|j| x.shared_column(j)).chain([vec![value; x.n_rows()].into()]);
        return Features::from_columns(x.n_rows(), Vec::from_iter(columns));
    };
    let mut offsets = vec![0];
    let mut columns = Vec::new();
    let mut values = Vec::new();
    for i in 0..sparse.n_rows() {
        let (row_columns, row_values) = sparse.row(i);
        columns.extend(row_columns.iter().copied().chain([d as u32]));
        values.extend(row_values.iter().copied().chain([value]));
        offsets.push(values.len());
    }
    Features::from_owned_csr(offsets, columns, values, d + 1)
}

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
    let n_values = x.sparse_rows().map_or(x.n_rows() * d, |sparse| 2 * sparse.n_entries());
    let _memory =
        context.reserve("a copy of the rows", matrix_bytes(n_values, 1), "leave out `intercept_scaling`")?;
    let wider = data.with_features(with_constant(x, value)?)?;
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
