//! The columns that coordinate descent works on: centred, weighted and of length 1 (or 0).

use std::borrow::Cow;
use std::sync::OnceLock;

use ml_core::internal::linalg::{LANES, sum_by, vectorize};
use ml_core::linalg::{axpy, dot};
use ml_core::{Features, SparseColumns};
use rayon::prelude::*;

/// A residual is any vector that these methods keep; a linear combination of residuals is again one.
pub(super) trait Columns: Sync {
    /// zⱼ · r. Here and in `subtract`, zⱼ may be rounded to single precision.
    fn correlation(&self, j: usize, residual: &[f64]) -> f64;

    /// r ← r − step · zⱼ.
    fn subtract(&self, j: usize, step: f64, residual: &mut [f64]);

    /// `subtract`, and then the `correlation` of column `next`.
    fn subtract_and_correlate(&self, j: usize, step: f64, next: usize, residual: &mut [f64]) -> f64 {
        self.subtract(j, step, residual);
        self.correlation(next, residual)
    }

    /// As `subtract`, with zⱼ in full precision.
    fn subtract_exactly(&self, j: usize, step: f64, residual: &mut [f64]) {
        self.subtract(j, step, residual);
    }

    /// ‖r‖².
    fn square(&self, residual: &[f64]) -> f64 {
        dot(residual, residual)
    }

    /// zⱼ · r for each column in `set`.
    fn correlations_of(&self, set: &[usize], residual: &[f64]) -> Vec<f64> {
        set.par_iter().with_min_len(256).map(|&j| self.correlation(j, residual)).collect()
    }

    /// The same in full precision.
    fn exact_correlations_of(&self, set: &[usize], residual: &[f64]) -> Vec<f64> {
        self.correlations_of(set, residual)
    }
}

/// Columns that are given ready.
impl Columns for Vec<Vec<f64>> {
    fn correlation(&self, j: usize, residual: &[f64]) -> f64 {
        dot(&self[j], residual)
    }

    fn subtract(&self, j: usize, step: f64, residual: &mut [f64]) {
        axpy(-step, &self[j], residual);
    }
}

/// zⱼ = `roots` ∘ (xⱼ − `centre[j]`) · `inverse[j]`.
#[derive(Clone)]
pub(super) struct Scaling {
    pub(super) roots: Vec<f64>,
    pub(super) centre: Vec<f64>,
    pub(super) inverse: Vec<f64>,
}

impl Scaling {
    fn column(&self, j: usize, values: &[f64]) -> impl Iterator<Item = f64> {
        let centre = self.centre[j];
        let inverse = self.inverse[j];
        values.iter().zip(&self.roots).map(move |(v, root)| (v - centre) * inverse * root)
    }
}

/// Only columns that enter the working set are ever scaled; the others are read where they lie.
///
/// A pass is bound by memory, so the scaled copies are single precision.
pub(super) struct Dense<'a> {
    scaling: Scaling,
    raw: Vec<Cow<'a, [f64]>>,
    scaled: Vec<OnceLock<Vec<f32>>>,
}

impl<'a> Dense<'a> {
    pub(super) fn new(x: &'a Features, scaling: Scaling) -> Self {
        let borrowed: Option<Vec<_>> =
            (0..x.n_columns()).map(|j| x.borrowed_column(j).map(Cow::Borrowed)).collect();
        let raw = borrowed.unwrap_or_else(|| x.map_columns(|_, column| Cow::Owned(column.to_vec())));
        Self { scaling, scaled: vec![OnceLock::new(); raw.len()], raw }
    }

    fn column(&self, j: usize) -> &[f32] {
        self.scaled[j].get_or_init(|| self.scaling.column(j, &self.raw[j]).map(|z| z as f32).collect())
    }
}

impl Columns for Dense<'_> {
    fn correlation(&self, j: usize, residual: &[f64]) -> f64 {
        let (chunks, rest) = self.column(j).as_chunks::<LANES>();
        let (residuals, residual_rest) = residual.as_chunks::<LANES>();
        vectorize(
            #[inline(always)]
            || {
                let mut lanes = [0.0; LANES];
                for (z, r) in chunks.iter().zip(residuals) {
                    for l in 0..LANES {
                        lanes[l] += f64::from(z[l]) * r[l];
                    }
                }
                lanes.iter().sum::<f64>()
                    + rest.iter().zip(residual_rest).map(|(&z, r)| f64::from(z) * r).sum::<f64>()
            },
        )
    }

    fn subtract(&self, j: usize, step: f64, residual: &mut [f64]) {
        let column = self.column(j);
        vectorize(
            #[inline(always)]
            || {
                for (r, &z) in residual.iter_mut().zip(column) {
                    *r -= step * f64::from(z);
                }
            },
        );
    }

    /// In one pass, so that the next column arrives from memory during the subtraction.
    fn subtract_and_correlate(&self, j: usize, step: f64, next: usize, residual: &mut [f64]) -> f64 {
        let (chunks, rest) = self.column(j).as_chunks::<LANES>();
        let (next_chunks, next_rest) = self.column(next).as_chunks::<LANES>();
        let (residuals, residual_rest) = residual.as_chunks_mut::<LANES>();
        vectorize(
            #[inline(always)]
            || {
                let mut lanes = [0.0; LANES];
                for ((r, z), next) in residuals.iter_mut().zip(chunks).zip(next_chunks) {
                    let mut updated = *r;
                    for l in 0..LANES {
                        updated[l] -= step * f64::from(z[l]);
                        lanes[l] += f64::from(next[l]) * updated[l];
                    }
                    *r = updated;
                }
                let mut last = 0.0;
                for ((r, &z), &next) in residual_rest.iter_mut().zip(rest).zip(next_rest) {
                    *r -= step * f64::from(z);
                    last += f64::from(next) * *r;
                }
                lanes.iter().sum::<f64>() + last
            },
        )
    }

    fn subtract_exactly(&self, j: usize, step: f64, residual: &mut [f64]) {
        residual.iter_mut().zip(self.scaling.column(j, &self.raw[j])).for_each(|(r, z)| *r -= step * z);
    }

    fn exact_correlations_of(&self, set: &[usize], residual: &[f64]) -> Vec<f64> {
        let Scaling { roots, centre, inverse } = &self.scaling;
        let weighted: Vec<f64> = residual.iter().zip(roots).map(|(r, root)| r * root).collect();
        let of_column = |&j: &usize| {
            let centre = centre[j];
            inverse[j]
                * vectorize(
                    #[inline(always)]
                    || sum_by(&self.raw[j], &weighted, |v, r| (v - centre) * r),
                )
        };
        set.par_iter().with_min_len(1 + (1 << 15) / residual.len()).map(of_column).collect()
    }
}

/// Centring would fill the zeros in, so a residual is kept as stored values plus a last entry times `roots`.
///
/// The true residual is orthogonal to `roots` whenever columns are centred, so a column's mean adds nothing to its
/// correlation. A column that is mostly filled may lie far from 0, and is centred outright.
pub(super) struct Sparse {
    scaling: Scaling,
    entries: SparseColumns,
    filled: Vec<Option<Vec<f64>>>,
}

impl Sparse {
    pub(super) fn new(entries: SparseColumns, scaling: Scaling) -> Self {
        let n = scaling.roots.len();
        let fill = |j: usize| {
            let (rows, values) = entries.column(j);
            (2 * rows.len() > n).then(|| {
                let mut column = vec![0.0; n];
                rows.iter().zip(values).for_each(|(&i, &v)| column[i as usize] = v);
                scaling.column(j, &column).collect()
            })
        };
        Self { filled: (0..scaling.centre.len()).map(fill).collect(), scaling, entries }
    }
}

impl Columns for Sparse {
    fn correlation(&self, j: usize, residual: &[f64]) -> f64 {
        let roots = &self.scaling.roots;
        let n = self.scaling.roots.len();
        if let Some(column) = &self.filled[j] {
            return dot(column, &residual[..n]);
        }
        let (rows, values) = self.entries.column(j);
        let term = |(&i, v): (&u32, &f64)| {
            v * roots[i as usize] * (residual[i as usize] + residual[n] * roots[i as usize])
        };
        self.scaling.inverse[j] * rows.iter().zip(values).map(term).sum::<f64>()
    }

    fn subtract(&self, j: usize, step: f64, residual: &mut [f64]) {
        let roots = &self.scaling.roots;
        let n = self.scaling.roots.len();
        if let Some(column) = &self.filled[j] {
            return axpy(-step, column, &mut residual[..n]);
        }
        let (rows, values) = self.entries.column(j);
        let step = step * self.scaling.inverse[j];
        rows.iter().zip(values).for_each(|(&i, v)| residual[i as usize] -= step * v * roots[i as usize]);
        residual[n] += step * self.scaling.centre[j];
    }

    fn square(&self, residual: &[f64]) -> f64 {
        let n = self.scaling.roots.len();
        sum_by(&residual[..n], &self.scaling.roots, |r, root| (r + residual[n] * root).powi(2))
    }
}
