//! Weighted means and spreads that survive any offset or unit.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{LANES, power_of_two_near, sum_by, vectorize};
use crate::{Features, SparseColumns};

/// The weighted mean, standard deviation and range of one column. Missing values are skipped.
///
/// A constant column has exactly that constant as its mean, and exactly 0 as its deviation. So has one that is
/// [constant up to rounding](Self::is_constant), with the middle of its range as that constant. A column with no
/// values has weight, mean and deviation 0.
///
/// ```
/// let moments = ml_core::linalg::Moments::of(&[1e9 + 1.0, f64::NAN, 1e9 + 3.0], None);
/// assert_eq!((moments.mean(), moments.sd(), moments.n_gaps()), (1e9 + 2.0, 1.0, 1));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moments {
    weight: f64,
    mean: f64,
    sd: f64,
    min: f64,
    max: f64,
    n_missing: usize,
    n_nonzero: usize,
}

impl Moments {
    /// The moments of `values`, with one positive weight each or none.
    pub fn of(values: &[f64], weights: Option<&[f64]>) -> Self {
        Self::with_zeros(values, weights, 0.0)
    }

    /// The moments of every column of `x`, with one positive weight per row or none.
    pub fn of_columns(x: &Features<'_>, weights: Option<&[f64]>) -> Vec<Self> {
        match x.sparse_columns() {
            Some(by_column) => Self::of_sparse(&by_column, x.n_rows(), x.n_columns(), weights),
            None => x.map_columns(|_, column| Self::of(column, weights)),
        }
    }

    fn of_sparse(
        by_column: &SparseColumns,
        n_rows: usize,
        n_columns: usize,
        weights: Option<&[f64]>,
    ) -> Vec<Self> {
        let total: f64 = weights.map_or(n_rows as f64, |weights| weights.iter().sum());
        let of_column = |j| {
            let (indices, values) = by_column.column(j);
            let own: Option<Vec<f64>> =
                weights.map(|weights| indices.iter().map(|&i| weights[i as usize]).collect());
            let stored = own.as_ref().map_or(values.len() as f64, |own| own.iter().sum());
            let zeros = if values.len() == n_rows { 0.0 } else { (total - stored).max(f64::MIN_POSITIVE) };
            Self::with_zeros(values, own.as_deref(), zeros)
        };
        (0..n_columns).into_par_iter().map(of_column).collect()
    }

    /// As if `values` had zeros of total weight `zeros` among them.
    fn with_zeros(values: &[f64], weights: Option<&[f64]>, zeros: f64) -> Self {
        vectorize(
            #[inline(always)]
            || {
                let mut moments = Self::range_and_counts(values);
                if zeros > 0.0 {
                    moments.min = moments.min.min(0.0);
                    moments.max = moments.max.max(0.0);
                }
                let Self { min, max, .. } = moments;
                moments.weight = zeros
                    + weights.map_or((values.len() - moments.n_missing) as f64, |_| {
                        weighted(values, weights, |_| 1.0)
                    });
                if min >= max {
                    moments.mean = if min == max { min } else { 0.0 };
                    return moments;
                }
                if moments.is_constant() {
                    moments.mean = min.midpoint(max);
                    return moments;
                }
                // Halves, and deviations in units of the range, cannot overflow or underflow when squared.
                let unit = power_of_two_near(max / 2.0 - min / 2.0);
                let inverse = 1.0 / unit;
                let weight = moments.weight;
                let origin = if min > 0.0 { min } else { max.min(0.0) };
                let offset = (weighted(values, weights, |v| (v - origin) * inverse)
                    - zeros * origin * inverse)
                    / weight;
                let square = |v: f64| ((v - origin) * inverse - offset).powi(2);
                moments.mean = (origin + offset * unit).clamp(min, max);
                moments.sd =
                    ((weighted(values, weights, square) + zeros * square(0.0)) / weight).sqrt() * unit;
                moments
            },
        )
    }

    #[inline(always)]
    fn range_and_counts(values: &[f64]) -> Self {
        let mut low = [f64::INFINITY; LANES];
        let mut high = [f64::NEG_INFINITY; LANES];
        let (chunks, rest) = values.as_chunks::<LANES>();
        let mut last = [f64::NAN; LANES];
        last[..rest.len()].copy_from_slice(rest);
        for part in [chunks, &[last]] {
            for chunk in part {
                for l in 0..LANES {
                    low[l] = if chunk[l] < low[l] { chunk[l] } else { low[l] };
                    high[l] = if chunk[l] > high[l] { chunk[l] } else { high[l] };
                }
            }
        }
        let mut n_missing = 0;
        let mut n_nonzero = 0;
        for v in values {
            n_missing += usize::from(v.is_nan());
            n_nonzero += usize::from(v.abs() > 0.0);
        }
        let min = low.into_iter().fold(f64::INFINITY, f64::min);
        let max = high.into_iter().fold(f64::NEG_INFINITY, f64::max);
        Self { weight: 0.0, mean: 0.0, sd: 0.0, min, max, n_missing, n_nonzero }
    }

    /// The moments of the values of both (Chan, Golub and LeVeque, 1979).
    #[must_use]
    pub fn merge(self, other: Self) -> Self {
        let mut merged = Self {
            weight: self.weight + other.weight,
            mean: 0.0,
            sd: 0.0,
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            n_missing: self.n_missing.saturating_add(other.n_missing),
            n_nonzero: self.n_nonzero.saturating_add(other.n_nonzero),
        };
        if self.weight == 0.0 || other.weight == 0.0 {
            let only = if self.weight == 0.0 { other } else { self };
            return Self { mean: only.mean, sd: only.sd, ..merged };
        }
        if merged.is_constant() {
            return Self { mean: merged.min.midpoint(merged.max), ..merged };
        }
        let own = self.weight / merged.weight;
        let others = other.weight / merged.weight;
        let half_step = other.mean / 2.0 - self.mean / 2.0;
        let within = (self.sd * own.sqrt()).hypot(other.sd * others.sqrt());
        merged.mean = self.mean + half_step * others + half_step * others;
        merged.sd = within.hypot(half_step * (2.0 * (own * others).sqrt()));
        merged
    }

    /// The total weight of the values that are present.
    pub fn weight(&self) -> f64 {
        self.weight
    }

    /// The weighted mean.
    pub fn mean(&self) -> f64 {
        self.mean
    }

    /// The population standard deviation: the root of the weighted mean square about the mean.
    pub fn sd(&self) -> f64 {
        self.sd
    }

    /// Whether the values are one number up to rounding, as for 0.3 and 0.1 + 0.2.
    #[inline(always)]
    pub fn is_constant(&self) -> bool {
        crate::rounding::is_constant(self.min, self.max)
    }

    /// The smallest value; +∞ if there is none.
    pub fn min(&self) -> f64 {
        self.min
    }

    /// The largest value; −∞ if there is none.
    pub fn max(&self) -> f64 {
        self.max
    }

    /// The number of missing values.
    pub fn n_gaps(&self) -> usize {
        self.n_missing
    }

    /// The number of values that are present and not 0.
    pub fn n_nonzero(&self) -> usize {
        self.n_nonzero
    }

    /// Whether any value is infinite, which makes the mean and deviation meaningless.
    pub fn has_infinity(&self) -> bool {
        self.min == f64::NEG_INFINITY || self.max == f64::INFINITY
    }

    /// Whether there are neither missing values nor infinities.
    pub fn is_finite(&self) -> bool {
        self.n_missing == 0 && !self.has_infinity()
    }
}

/// Σ weight · `term(value)` over the values that are present.
#[inline(always)]
fn weighted(values: &[f64], weights: Option<&[f64]>, term: impl Fn(f64) -> f64) -> f64 {
    match weights {
        Some(weights) => sum_by(values, weights, |v, w| if v.is_nan() { 0.0 } else { w * term(v) }),
        None => sum_by(values, values, |v, _| if v.is_nan() { 0.0 } else { term(v) }),
    }
}
