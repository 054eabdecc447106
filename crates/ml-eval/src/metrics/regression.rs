//! Measures of real-valued predictions.

use ml_core::linalg::Moments;
use ml_core::{Error, Result};

use super::rows::Rows;

fn finite_rows<'a>(truth: &[f64], predicted: &[f64], weights: Option<&'a [f64]>) -> Result<Rows<'a>> {
    let rows = Rows::new(truth.len(), predicted.len(), weights)?;
    match rows.iter().find(|&(i, _)| !(truth[i] - predicted[i]).is_finite()) {
        Some((i, _)) => Err(Error::data(format!(
            "row {} has truth {:?} and prediction {:?}; both and their difference must be finite",
            i + 1,
            truth[i],
            predicted[i]
        ))),
        None => Ok(rows),
    }
}

fn errors(truth: &[f64], predicted: &[f64], weights: Option<&[f64]>) -> Result<Moments> {
    Ok(finite_rows(truth, predicted, weights)?.moments(|i| truth[i] - predicted[i]))
}

/// The root of the mean squared error.
pub fn rmse(truth: &[f64], predicted: &[f64], weights: Option<&[f64]>) -> Result<f64> {
    errors(truth, predicted, weights).map(|errors| errors.mean().hypot(errors.sd()))
}

/// The mean squared error.
pub fn mse(truth: &[f64], predicted: &[f64], weights: Option<&[f64]>) -> Result<f64> {
    errors(truth, predicted, weights).map(|errors| errors.mean().powi(2) + errors.sd().powi(2))
}

/// The mean absolute error.
pub fn mae(truth: &[f64], predicted: &[f64], weights: Option<&[f64]>) -> Result<f64> {
    Ok(finite_rows(truth, predicted, weights)?.mean(|i| (truth[i] - predicted[i]).abs()))
}

/// 1 − MSE / variance of the truth; undefined if the truth is constant.
pub fn r2(truth: &[f64], predicted: &[f64], weights: Option<&[f64]>) -> Result<Option<f64>> {
    let spread = finite_rows(truth, predicted, weights)?.moments(|i| truth[i]).sd();
    let error = rmse(truth, predicted, weights)?;
    Ok((spread > 0.0).then(|| 1.0 - (error / spread).powi(2)))
}
