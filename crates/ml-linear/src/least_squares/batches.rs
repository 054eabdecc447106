//! Least squares in batches.

use ml_core::{Dataset, Error, Matrix, Output, Result, Schema};

use super::frame::Frame;
use super::reduction::stacked;
use super::{Problem, Reduction};
use crate::inference::Observations;
use crate::linear_map::overflow;

/// All that least squares and ridge need to know of some rows, in memory that does not grow with their number.
///
/// They are kept as a triangular factor and merged by QR, so merging loses no more digits than one fit would.
///
/// ```
/// use ml_linear::{Ols, prelude::*};
///
/// let ols = Ols::new();
/// let first = ols.sums(&Dataset::new(Features::from_column(&[0.0, 1.0]), &[1.0, 3.0])?)?;
/// let second = ols.sums(&Dataset::new(Features::from_column(&[5.0]), &[11.0])?)?;
/// let model = ols.fit_sums(&first.merge(&second)?)?;
/// assert!((model.coefficients()[0] - 2.0).abs() < 1e-14);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct LeastSquaresSums {
    pub(crate) schema: Schema,
    pub(crate) output: Output,
    pub(crate) observations: Observations,
    pub(super) reduction: Reduction,
}

impl LeastSquaresSums {
    pub(crate) fn new(data: &Dataset, intercept: bool, who: &str) -> Result<Self> {
        let reduction = super::orthogonal::reduce(Problem::new(who, data, intercept, 0.0)?)?;
        let observations = Observations::rows_of(data);
        Ok(Self { schema: data.features().schema().clone(), output: data.output(), observations, reduction })
    }

    pub(crate) fn reduction(&self, intercept: bool) -> Result<&Reduction> {
        let made_with = self.reduction.frame.intercept;
        if intercept == made_with {
            Ok(&self.reduction)
        } else {
            Err(Error::setting("intercept", intercept, format!("{made_with}, as when the sums were made")))
        }
    }

    /// The total weight of the rows.
    pub fn total_weight(&self) -> f64 {
        self.reduction.total_weight()
    }

    /// The sums of the rows of both, which must have the same columns and targets.
    pub fn merge(&self, other: &Self) -> Result<Self> {
        if self.schema != other.schema || self.output.width() != other.output.width() {
            return Err(Error::data(
                "the batches have different columns or targets; give each the same ones, in the same order",
            ));
        }
        let a = &self.reduction;
        let b = other.reduction(self.reduction.frame.intercept)?;
        let m = a.frame.width();
        let weight_unit = a.frame.weight_unit.max(b.frame.weight_unit);
        let weight_a = a.total_weight() / weight_unit;
        let weight_b = b.total_weight() / weight_unit;
        let weight = weight_a + weight_b;
        // The two means, measured from the first batch's origin.
        let mean_a: Vec<f64> = (0..m).map(|j| a.mean[j] * a.frame.unit[j]).collect();
        let mean_b: Vec<f64> =
            (0..m).map(|j| (b.frame.shift[j] - a.frame.shift[j]) + b.mean[j] * b.frame.unit[j]).collect();
        let unit: Vec<f64> = a.frame.unit.iter().zip(&b.frame.unit).map(|(a, b)| a.max(*b)).collect();
        let converted = |part: &Reduction| {
            let rows = part.rows();
            let root = (part.frame.weight_unit / weight_unit).sqrt();
            Matrix::from_fn(rows.n_rows(), m, |i, j| rows[(i, j)] * root * (part.frame.unit[j] / unit[j]))
        };
        // The scatter of a union is that within its parts plus that between their means.
        let between = Matrix::from_fn(1, m, |_, j| {
            (weight_a * weight_b / weight).sqrt() * (mean_b[j] - mean_a[j]) / unit[j]
        });
        let rows = stacked(&[&converted(a), &converted(b), &between]);
        if !(rows.is_finite() && (weight * weight_unit).is_finite()) {
            return Err(overflow("merging"));
        }
        let mean =
            (0..m).map(|j| (mean_a[j] + (mean_b[j] - mean_a[j]) * (weight_b / weight)) / unit[j]).collect();
        let frame = Frame { unit, weight_unit, ..a.frame.clone() };
        Ok(Self {
            reduction: Reduction::from_rows(frame, weight, mean, a.order.len(), &rows),
            observations: self.observations.merge(other.observations),
            ..self.clone()
        })
    }
}
