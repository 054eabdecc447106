//! A penalised intercept: the weight of one more column, which is constant.

use ml_core::internal::with_constant_column;
use ml_core::{Context, Dataset, Matrix, Result};

use super::{LogisticRegression, LogisticRegressionModel, NAME, fit};
use crate::linear_map::LinearMap;

/// `data` has been admitted.
pub(super) fn fit(
    settings: &LogisticRegression,
    value: f64,
    data: &Dataset,
    context: &Context,
) -> Result<LogisticRegressionModel> {
    let (wider, _memory) = with_constant_column(data, value, NAME, context)?;
    let model = fit::fit(&settings.clone().intercept(false), &wider, context)?;
    // The map is centred at the columns' means, so the constant's term is already part of `at_centre`.
    let LinearMap { centre, weights, at_centre, .. } = &model.map;
    let d = data.n_columns();
    let weights = Matrix::from_fn(weights.n_rows(), d, |k, j| weights[(k, j)]);
    let map = LinearMap::new(data.features().schema(), centre[..d].to_vec(), weights, at_centre.clone());
    Ok(LogisticRegressionModel { map, ..model })
}
