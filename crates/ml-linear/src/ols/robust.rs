//! Robust standard errors of least squares.

use ml_core::linalg::{dot, multiply};
use ml_core::{Dataset, Matrix, Result};
use serde::{Deserialize, Serialize};

use super::{NAME, Ols, OlsModel};
use crate::inference::{Influence, Sandwich, StandardErrors};
use crate::linear_map::overflow;

/// Its serde form is part of the model file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct RobustErrors {
    pub(super) kind: StandardErrors,
    /// A row for each output, with any intercept first.
    pub(super) values: Matrix,
}

impl RobustErrors {
    /// For a `model` of full rank, fitted to `data`.
    pub(super) fn new(settings: &Ols, model: &OlsModel, data: &Dataset) -> Result<Self> {
        let whitener = &model.spread.whitener;
        let first_slope = usize::from(settings.intercept);
        let of_mean = f64::from(settings.intercept) / model.spread.total_weight;
        let p = first_slope + data.n_columns();
        let n_outputs = model.intercepts().len();
        let influence = |rows: &[usize]| {
            let data = data.select_rows(rows)?;
            let residuals = model.residuals(&data)?;
            let whitened = whitener.apply(data.features(), NAME)?;
            let slopes = multiply(whitened.view(), whitener.weights.view());
            let mut values = Matrix::zeros(rows.len(), n_outputs * p);
            let mut leverages = Vec::with_capacity(rows.len());
            for (i, own) in whitened.rows().enumerate() {
                let weight = data.weights().map_or(1.0, |weights| weights[i]);
                // The intercept is the prediction at x = 0.
                let intercept = [of_mean + dot(own, &whitener.intercepts)];
                for (out, residual) in values.row_mut(i).chunks_exact_mut(p).zip(residuals.row(i)) {
                    let factors = intercept[..first_slope].iter().chain(slopes.row(i));
                    out.iter_mut().zip(factors).for_each(|(out, factor)| *out = factor * weight * residual);
                }
                leverages.push(weight * (of_mean + dot(own, own)));
            }
            Ok(Influence { values, leverages })
        };
        let kind = settings.errors;
        let sandwich =
            Sandwich { kind, data, frequency_weights: settings.frequency_weights, n_coefficients: p };
        let values = Matrix::new(n_outputs, p, sandwich.standard_errors(n_outputs * p, influence)?)?;
        if values.is_finite() { Ok(Self { kind, values }) } else { Err(overflow(NAME)) }
    }

    pub(super) fn suit(&self, n_outputs: usize, n_coefficients: usize) -> bool {
        self.values.n_rows() == n_outputs
            && self.values.n_columns() == n_coefficients
            && self.values.is_finite()
    }
}
