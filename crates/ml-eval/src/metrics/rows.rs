//! The rows that a measure is taken over.

use ml_core::linalg::Moments;
use ml_core::{Error, Result};

/// Row weights that were checked: as many as the rows, finite, not negative, and not all 0.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    n_rows: usize,
    weights: Option<&'a [f64]>,
}

impl<'a> Rows<'a> {
    /// Checks the lengths of the `truth` and of what was `predicted`, and the `weights`.
    pub(crate) fn new(truth: usize, predicted: usize, weights: Option<&'a [f64]>) -> Result<Self> {
        for (what, found) in [("prediction", predicted), ("weights", weights.map_or(truth, <[f64]>::len))] {
            if found != truth {
                return Err(Error::data(format!(
                    "the truth has {truth} rows and the {what} {found}; they must match"
                )));
            }
        }
        let given = weights.unwrap_or(&[]);
        if let Some(i) = given.iter().position(|w| !(w.is_finite() && *w >= 0.0)) {
            return Err(Error::data(format!(
                "the weight of row {} is {}; it must be a finite number of 0 or more",
                i + 1,
                given[i]
            )));
        }
        if !given.iter().sum::<f64>().is_finite() {
            return Err(Error::data("the sum of the weights overflows; scale them down"));
        }
        let rows = Self { n_rows: truth, weights };
        match rows.iter().next() {
            Some(_) => Ok(rows),
            None => Err(Error::data("there are no rows to score; give at least one of positive weight")),
        }
    }

    /// The rows of positive weight, with those weights.
    pub(crate) fn iter(self) -> impl Iterator<Item = (usize, f64)> + 'a {
        (0..self.n_rows).map(move |i| (i, self.weights.map_or(1.0, |w| w[i]))).filter(|&(_, w)| w > 0.0)
    }

    /// The weighted moments of `value(row)`.
    pub(crate) fn moments(self, value: impl Fn(usize) -> f64) -> Moments {
        let values: Vec<f64> = self.iter().map(|(i, _)| value(i)).collect();
        let weights: Option<Vec<f64>> = self.weights.map(|_| self.iter().map(|(_, w)| w).collect());
        Moments::of(&values, weights.as_deref())
    }

    /// The weighted mean of `value(row)`.
    pub(crate) fn mean(self, value: impl Fn(usize) -> f64) -> f64 {
        self.moments(value).mean()
    }
}
