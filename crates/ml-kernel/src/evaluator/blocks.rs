//! Kernel values between blocks of rows.

use ml_core::internal::linalg::{
    PANEL_ROWS, Pairing, Panels, RowStore, SimdFloat, SparsePanel, sum_by, vectorize,
};
use ml_core::linalg::dot;
use ml_core::parallel::blocks;
use ml_core::{Matrix, Result, validate};
use rayon::prelude::*;

use super::{Evaluator, overflow};
use crate::Kernel;

/// Kernel values are computed for this many left rows by [`RIGHT_ROWS`] right rows, which stay in cache until used.
pub(crate) const LEFT_ROWS: usize = 48;
pub(crate) const RIGHT_ROWS: usize = 256;

/// Rows prepared as the first argument of the kernel.
#[derive(Debug)]
pub(crate) struct Left<T> {
    n_rows: usize,
    dense: Vec<T>,
    /// The squared length of each dense row, if distances come from products.
    squares: Vec<f64>,
    /// In place of `dense` if zeros are skipped: where each row's entries start, and the entries.
    offsets: Vec<usize>,
    entries: Vec<(u32, T)>,
    /// The rows, if they are sparse or the kernel is no pairwise product.
    other: RowStore,
}

/// Rows prepared as the second argument of the kernel.
pub(crate) enum Right<'a, T> {
    Dense(Panels<T>),
    /// With the squared length of each row and of the padding.
    Measured(Panels<T>, Vec<f64>),
    Sparse(Box<SparsePanel>),
    Listed(&'a RowStore, Vec<usize>),
}

impl<T> Left<T> {
    pub(crate) fn n_rows(&self) -> usize {
        self.n_rows
    }
}

impl<T: SimdFloat> Right<'_, T> {
    /// The length of a row of results: the number of right rows, rounded up to whole panels.
    pub(crate) fn stride(&self) -> usize {
        let n_rows = match self {
            Self::Dense(panels) | Self::Measured(panels, _) => panels.n_rows(),
            Self::Sparse(panel) => panel.n_rows(),
            Self::Listed(_, picks) => picks.len(),
        };
        n_rows.next_multiple_of(PANEL_ROWS)
    }
}

impl Evaluator {
    /// The picked rows. For a precomputed kernel, a left row has one value: its column in the right rows.
    pub(crate) fn left<T: SimdFloat>(&self, rows: &RowStore, picks: &[usize]) -> Left<T> {
        let dense = Vec::new();
        let offsets = vec![0];
        let entries = Vec::new();
        let mut left =
            Left { n_rows: picks.len(), dense, squares: Vec::new(), offsets, entries, other: rows.blank() };
        if rows.is_sparse() || self.pairing().is_none() {
            left.other = self.placed(rows, picks);
        } else if self.skips_zeros {
            let d = rows.n_columns();
            let factor = if self.expands_distance() { -2.0 } else { 1.0 };
            for row in self.placed(rows, picks).rows() {
                let sizes = self.expands_distance().then(|| [(d, 1.0), (d + 1, squared_norm(row.values()))]);
                let own = row.entries().filter(|&(_, v)| v != 0.0).map(|(j, v)| (j, factor * v));
                left.entries
                    .extend(own.chain(sizes.into_iter().flatten()).map(|(j, v)| (j as u32, T::from_f64(v))));
                left.offsets.push(left.entries.len());
            }
        } else {
            left.dense = self.placed_as(rows, picks);
            if self.by_products {
                left.squares = squared_norms(&left.dense, rows.n_columns());
            }
        }
        left
    }

    /// The order in which to take `rows` as left rows. If zeros are skipped, those with as many entries follow each other,
    /// so that the processor predicts the end of each.
    pub(crate) fn quickest_order(&self, rows: &RowStore) -> Vec<usize> {
        let mut order = Vec::from_iter(0..rows.n_rows());
        if self.skips_zeros {
            order.sort_by_cached_key(|&i| self.n_entries(rows.row(i).values()));
        }
        order
    }

    /// The values of the dense [`placed`](Self::placed) rows in the working precision, with no copy between.
    fn placed_as<T: SimdFloat>(&self, rows: &RowStore, picks: &[usize]) -> Vec<T> {
        let origin = self.origin.values();
        let factor = self.unit_factor();
        let mut values = vec![T::default(); picks.len() * origin.len()];
        vectorize(
            #[inline(always)]
            || {
                for (out, &i) in values.chunks_exact_mut(origin.len()).zip(picks) {
                    for ((out, value), origin) in out.iter_mut().zip(rows.row(i).values()).zip(origin) {
                        *out = T::from_f64((value - origin) * factor);
                    }
                }
            },
        );
        values
    }

    /// Whether k(a, b) and k(b, a) have the same bits.
    pub(crate) fn is_exactly_symmetric(&self) -> bool {
        self.pairing().is_some() && !self.skips_zeros && !self.origin.is_sparse()
    }

    /// Whether ‖a − b‖² is taken as the dot product of (−2a, 1, ‖a‖²) and (b, ‖b‖², 1).
    fn expands_distance(&self) -> bool {
        self.skips_zeros && matches!(self.kernel, Kernel::Rbf)
    }

    /// (b, ‖b‖², 1) for each of the dense [`placed`](Self::placed) rows b.
    fn expanded<T: SimdFloat>(&self, rows: &RowStore, picks: &[usize]) -> Vec<T> {
        let origin = self.origin.values();
        let d = origin.len();
        let factor = self.unit_factor();
        let mut values = vec![T::from_f64(1.0); picks.len() * (d + 2)];
        let mut placed = vec![0.0; d];
        vectorize(
            #[inline(always)]
            || {
                for (out, &i) in values.chunks_exact_mut(d + 2).zip(picks) {
                    let row = &rows.row(i).values()[..d];
                    for j in 0..d {
                        placed[j] = (row[j] - origin[j]) * factor;
                        // The kernel is 0 long before this, and beyond it ∞ − ∞ could arise.
                        out[j] = T::from_f64(placed[j].clamp(-1e15, 1e15));
                    }
                    out[d] = T::from_f64(squared_norm(&placed).min(1e37));
                }
            },
        );
        values
    }

    pub(crate) fn right<'a, T: SimdFloat>(&self, rows: &'a RowStore, picks: &[usize]) -> Right<'a, T> {
        match self.pairing() {
            None => Right::Listed(rows, picks.to_vec()),
            Some(pairing) if rows.is_sparse() => {
                Right::Sparse(Box::new(SparsePanel::new(self.placed(rows, picks), pairing)))
            }
            Some(_) if self.expands_distance() => {
                Right::Dense(Panels::new(&self.expanded(rows, picks), rows.n_columns() + 2))
            }
            Some(_) if self.by_products => {
                let values = self.placed_as(rows, picks);
                let mut squares = squared_norms(&values, rows.n_columns());
                squares.resize(picks.len().next_multiple_of(PANEL_ROWS), 0.0);
                Right::Measured(Panels::new(&values, rows.n_columns()), squares)
            }
            Some(_) => Right::Dense(Panels::new(&self.placed_as(rows, picks), rows.n_columns())),
        }
    }

    /// Writes the kernel values of each left row to `out`, [`Right::stride`] apart. The padding is arbitrary.
    pub(crate) fn fill<T: SimdFloat>(&self, left: &Left<T>, right: &Right<'_, T>, out: &mut [T]) {
        let stride = right.stride();
        let pairing = self.pairing().unwrap_or(Pairing::Dot);
        let out = &mut out[..left.n_rows * stride];
        match right {
            Right::Dense(panels) if self.expands_distance() => {
                return panels.dot_entries(
                    &left.offsets,
                    &left.entries,
                    #[inline(always)]
                    |square| square.exp_of_negative(),
                    out,
                );
            }
            Right::Dense(panels) if self.skips_zeros => {
                panels.dot_entries(&left.offsets, &left.entries, |product| product, out);
            }
            Right::Dense(panels) => panels.pair(
                &left.dense,
                pairing,
                #[inline(always)]
                |i, first, values| out[i * stride + first..][..PANEL_ROWS].copy_from_slice(values),
            ),
            Right::Measured(panels, squares) => panels.pair(
                &left.dense,
                Pairing::Dot,
                #[inline(always)]
                |i, first, products| {
                    let places = out[i * stride + first..][..PANEL_ROWS].iter_mut().zip(&squares[first..]);
                    for ((out, &square), &product) in places.zip(products) {
                        // The product with a row this far may have overflowed, and the kernel is 0 anyway.
                        let product = if square < 1e30 { product.into() } else { 0.0 };
                        *out = T::from_f64((left.squares[i] + square - 2.0 * product).clamp(0.0, 1e30));
                    }
                },
            ),
            Right::Sparse(panel) => {
                let mut values = vec![0.0; stride];
                for (row, out) in left.other.rows().zip(out.chunks_mut(stride)) {
                    panel.pair(row, &mut values);
                    out.iter_mut().zip(&values).for_each(|(out, &value)| *out = T::from_f64(value));
                }
            }
            Right::Listed(rows, picks) => {
                for (a, out) in left.other.rows().zip(out.chunks_mut(stride)) {
                    for (out, b) in out.iter_mut().zip(picks.iter().map(|&j| rows.row(j).values())) {
                        *out = T::from_f64(match &self.kernel {
                            Kernel::Custom(function) => function.evaluate(a.values(), b),
                            _ => b[a.values()[0] as usize],
                        });
                    }
                }
            }
        }
        self.finish(out);
    }

    /// Turns pairwise products into kernel values.
    fn finish<T: SimdFloat>(&self, values: &mut [T]) {
        let affine = |value: &T| self.gamma * (*value).into() + self.coef0;
        match self.kernel {
            Kernel::Rbf | Kernel::Laplacian => vectorize(
                #[inline(always)]
                || {
                    for value in values {
                        *value = value.exp_of_negative();
                    }
                },
            ),
            Kernel::Polynomial => vectorize(
                #[inline(always)]
                || {
                    for run in values.as_chunks_mut::<PANEL_ROWS>().0 {
                        let base = run.each_ref().map(affine);
                        let mut power = [1.0; PANEL_ROWS];
                        for _ in 0..self.degree {
                            power.iter_mut().zip(&base).for_each(|(power, base)| *power *= base);
                        }
                        *run = power.map(T::from_f64);
                    }
                },
            ),
            Kernel::Sigmoid => values.iter_mut().for_each(|value| *value = T::from_f64(affine(value).tanh())),
            Kernel::Linear | Kernel::Precomputed | Kernel::Custom(_) => {}
        }
    }

    /// The whole kernel matrix, with a row for each of `left` and a column for each of `right`.
    pub(crate) fn matrix(&self, left: &RowStore, right: &RowStore) -> Result<Matrix> {
        let m = left.n_rows();
        let n = right.n_rows();
        validate::matrix_size("the kernel matrix", m, n, "use fewer rows, or a support vector machine")?;
        let all: Vec<usize> = (0..m.max(n)).collect();
        let segments: Vec<Right<f64>> =
            all[..n].par_chunks(RIGHT_ROWS).map(|picks| self.right(right, picks)).collect();
        let mut matrix = Matrix::zeros(m, n);
        matrix.as_mut_slice().par_chunks_mut(LEFT_ROWS * n).zip(all[..m].par_chunks(LEFT_ROWS)).for_each(
            |(out, picks)| {
                let left = self.left(left, picks);
                let mut values = vec![0.0; picks.len() * RIGHT_ROWS];
                for (segment, columns) in segments.iter().zip(blocks(0..n, RIGHT_ROWS)) {
                    self.fill(&left, segment, &mut values);
                    for (out, values) in out.chunks_mut(n).zip(values.chunks(segment.stride())) {
                        out[columns.clone()].copy_from_slice(&values[..columns.len()]);
                    }
                }
            },
        );
        if matrix.is_finite() { Ok(matrix) } else { Err(overflow()) }
    }
}

fn squared_norm(row: &[f64]) -> f64 {
    dot(row, row)
}

/// Of each row of `d` `values`, as they were rounded.
fn squared_norms<T: SimdFloat>(values: &[T], d: usize) -> Vec<f64> {
    let mut wide = vec![0.0; d];
    let mut squares = Vec::new();
    vectorize(
        #[inline(always)]
        || {
            for row in values.chunks_exact(d) {
                wide.iter_mut().zip(row).for_each(|(wide, &value)| *wide = value.into());
                squares.push(sum_by(&wide, &wide, |a, b| a * b));
            }
        },
    );
    squares
}
