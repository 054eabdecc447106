//! Measures as functions of truth and prediction, each with optional row weights.
//!
//! ```
//! use ml_eval::metrics::{mse, r2};
//!
//! assert_eq!(mse(&[1.0, 3.0], &[1.0, 2.0], None)?, 0.5);
//! assert_eq!(r2(&[0.1, 0.1, 0.1], &[0.1, 0.1, 0.2], None)?, None); // a constant truth has no variance to explain
//! # Ok::<(), ml_core::Error>(())
//! ```

use ml_core::linalg::Moments;
use ml_core::{Error, Labels, Probabilities, Result};

/// The rows of positive weight with those weights, once the lengths and weights have been checked.
pub(crate) fn weighted_rows(
    truth: usize,
    predicted: usize,
    weights: Option<&[f64]>,
) -> Result<Vec<(usize, f64)>> {
    if truth != predicted {
        return Err(Error::data(format!(
            "the truth has {truth} rows and the prediction {predicted}; they must match"
        )));
    }
    let weights = weights.map_or_else(|| vec![1.0; truth], <[f64]>::to_vec);
    if weights.len() != truth {
        return Err(Error::data(format!(
            "the truth has {truth} rows and the weights {}; they must match",
            weights.len()
        )));
    }
    if let Some(i) = weights.iter().position(|w| !(w.is_finite() && *w >= 0.0)) {
        return Err(Error::data(format!(
            "the weight of row {} is {}; it must be a finite number of 0 or more",
            i + 1,
            weights[i]
        )));
    }
    let rows: Vec<(usize, f64)> = weights.into_iter().enumerate().filter(|&(_, w)| w > 0.0).collect();
    if rows.is_empty() {
        Err(Error::data("there are no rows to score; give at least one of positive weight"))
    } else {
        Ok(rows)
    }
}

fn moments(rows: &[(usize, f64)], value: impl Fn(usize) -> f64) -> Moments {
    let (values, weights): (Vec<f64>, Vec<f64>) = rows.iter().map(|&(i, w)| (value(i), w)).unzip();
    Moments::of(&values, Some(&weights))
}

fn finite_rows(truth: &[f64], predicted: &[f64], weights: Option<&[f64]>) -> Result<Vec<(usize, f64)>> {
    let rows = weighted_rows(truth.len(), predicted.len(), weights)?;
    match rows.iter().find(|&&(i, _)| !(truth[i] - predicted[i]).is_finite()) {
        Some(&(i, _)) => Err(Error::data(format!(
            "row {} has truth {} and prediction {}; both must be finite",
            i + 1,
            truth[i],
            predicted[i]
        ))),
        None => Ok(rows),
    }
}

/// The share of rows that are right.
pub fn accuracy(truth: &Labels, predicted: &Labels, weights: Option<&[f64]>) -> Result<f64> {
    let rows = weighted_rows(truth.n_rows(), predicted.n_rows(), weights)?;
    let as_predicted: Vec<Option<u32>> =
        truth.classes().iter().map(|class| predicted.classes().code(class)).collect();
    Ok(moments(&rows, |i| f64::from(as_predicted[truth.codes()[i] as usize] == Some(predicted.codes()[i])))
        .mean())
}

/// The mean of −ln p(true class). As in scikit-learn, p counts as at least 2⁻⁵².
pub fn log_loss(truth: &Labels, probabilities: &Probabilities, weights: Option<&[f64]>) -> Result<f64> {
    let p = probabilities.matrix();
    let rows = weighted_rows(truth.n_rows(), p.n_rows(), weights)?;
    let columns: Vec<Option<u32>> =
        truth.classes().iter().map(|class| probabilities.classes().code(class)).collect();
    let of_truth = |i: usize| columns[truth.codes()[i] as usize].map_or(0.0, |k| p[(i, k as usize)]);
    Ok(moments(&rows, |i| 0.0 - of_truth(i).max(f64::EPSILON).ln()).mean())
}

/// The root of the mean squared error.
pub fn rmse(truth: &[f64], predicted: &[f64], weights: Option<&[f64]>) -> Result<f64> {
    let errors = moments(&finite_rows(truth, predicted, weights)?, |i| truth[i] - predicted[i]);
    Ok(errors.mean().hypot(errors.sd()))
}

/// The mean squared error.
pub fn mse(truth: &[f64], predicted: &[f64], weights: Option<&[f64]>) -> Result<f64> {
    let errors = moments(&finite_rows(truth, predicted, weights)?, |i| truth[i] - predicted[i]);
    Ok(errors.mean().powi(2) + errors.sd().powi(2))
}

/// The mean absolute error.
pub fn mae(truth: &[f64], predicted: &[f64], weights: Option<&[f64]>) -> Result<f64> {
    Ok(moments(&finite_rows(truth, predicted, weights)?, |i| (truth[i] - predicted[i]).abs()).mean())
}

/// 1 − MSE / variance of the truth; undefined if the truth is constant.
pub fn r2(truth: &[f64], predicted: &[f64], weights: Option<&[f64]>) -> Result<Option<f64>> {
    let spread = moments(&finite_rows(truth, predicted, weights)?, |i| truth[i]).sd();
    let error = rmse(truth, predicted, weights)?;
    Ok((spread > 0.0).then(|| 1.0 - (error / spread).powi(2)))
}
