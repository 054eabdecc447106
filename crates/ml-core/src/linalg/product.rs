//! Register-tiled products of [`Block`]s, with vectors running along the rows.
//!
//! The layers of cache blocks and register tiles follow Goto and van de Geijn (2008), without the packing.

use pulp::Simd;

use super::arch;

use super::{Block, RowBlock, vectorize};
use crate::parallel::blocks;

/// This many columns of the right factor stay in the L2 cache while the left factor passes by.
const PANEL: usize = 48;

impl Block {
    /// Adds the lower triangle of XᵀX to the row-major square `gram`, and leaves the rest of it alone.
    pub fn add_gram_triangle(&self, gram: &mut [f64]) {
        add_inner_products(self, self, true, gram);
    }
}

impl RowBlock for Block {
    fn multiply(&self, w: &[f64], out: &mut Block) {
        out.reshape(self.n_rows(), w.len() / self.n_columns());
        combine_columns(self, w, out);
        // An infinite weight would have turned the padding into NaN.
        (0..out.n_columns()).for_each(|k| out.padded_mut(k)[self.n_rows()..].fill(0.0));
    }

    fn add_transposed(&self, v: &Block, out: &mut [f64]) {
        add_inner_products(v, self, false, out);
    }

    fn add_gram(&self, weights: &[f64], scratch: &mut Block, gram: &mut [f64]) {
        scratch.reshape(self.n_rows(), self.n_columns());
        vectorize(
            #[inline(always)]
            || {
                for j in 0..self.n_columns() {
                    for ((out, x), w) in scratch.column_mut(j).iter_mut().zip(self.column(j)).zip(weights) {
                        *out = x * w;
                    }
                }
            },
        );
        add_inner_products(scratch, self, true, gram);
    }
}

/// `out[i][j] += a.column(i) · b.column(j)`, for j ≤ i only if `lower`. `out` is row-major.
fn add_inner_products(a: &Block, b: &Block, lower: bool, out: &mut [f64]) {
    assert!(a.n_rows() == b.n_rows() && out.len() == a.n_columns() * b.n_columns(), "shapes differ");
    dispatch_inner_products(a, b, lower, out);
}

#[pulp::with_simd(dispatch_inner_products = arch())]
#[inline(always)]
fn inner_products<'a, S: Simd>(simd: S, a: &'a Block, b: &'a Block, lower: bool, out: &'a mut [f64]) {
    match (a.n_columns(), S::REGISTER_COUNT) {
        (1, _) => inner_product_tiles::<S, 1, 6>(simd, a, b, lower, out),
        (_, 32..) => inner_product_tiles::<S, 4, 4>(simd, a, b, lower, out),
        _ => inner_product_tiles::<S, 3, 4>(simd, a, b, lower, out),
    }
}

/// `COUNT` columns from `first` on as `length` vectors each; past the edge the last column repeats.
#[inline(always)]
fn vector_columns<S: Simd, const COUNT: usize>(
    block: &Block,
    first: usize,
    length: usize,
) -> [&[S::f64s]; COUNT] {
    let mut columns = [&[][..]; COUNT];
    for (k, column) in columns.iter_mut().enumerate() {
        *column = &S::as_simd_f64s(block.padded((first + k).min(block.n_columns() - 1))).0[..length];
    }
    columns
}

#[inline(always)]
fn inner_product_tiles<S: Simd, const M: usize, const N: usize>(
    simd: S,
    a: &Block,
    b: &Block,
    lower: bool,
    out: &mut [f64],
) {
    let m = a.n_columns();
    let n = b.n_columns();
    let length = a.padded_rows() / S::F64_LANES;
    for panel in blocks(0..n, PANEL) {
        for i0 in (if lower { panel.start } else { 0 }..m).step_by(M) {
            let left = vector_columns::<S, M>(a, i0, length);
            for j0 in (panel.start..if lower { panel.end.min(i0 + M) } else { panel.end }).step_by(N) {
                let right = vector_columns::<S, N>(b, j0, length);
                let mut sums = [[simd.splat_f64s(0.0); N]; M];
                for r in 0..length {
                    for j in 0..N {
                        for i in 0..M {
                            sums[i][j] = simd.mul_add_e_f64s(left[i][r], right[j][r], sums[i][j]);
                        }
                    }
                }
                let mut totals = [[0.0; N]; M];
                for i in 0..M {
                    for j in 0..N {
                        totals[i][j] = simd.reduce_sum_f64s(sums[i][j]);
                    }
                }
                for (i, row) in (i0..m).zip(&totals) {
                    for (j, total) in (j0..if lower { i + 1 } else { n }).zip(row) {
                        out[i * n + j] += total;
                    }
                }
            }
        }
    }
}

/// `out.column(k) = Σⱼ w[k][j] · x.column(j)`. `w` is row-major.
fn combine_columns(x: &Block, w: &[f64], out: &mut Block) {
    assert!(x.n_rows() == out.n_rows() && w.len() == out.n_columns() * x.n_columns(), "shapes differ");
    dispatch_combinations(x, w, out);
}

#[pulp::with_simd(dispatch_combinations = arch())]
#[inline(always)]
fn combinations<'a, S: Simd>(simd: S, x: &'a Block, w: &'a [f64], out: &'a mut Block) {
    let mut first = 0;
    while first < out.n_columns() {
        first += match (out.n_columns() - first, S::REGISTER_COUNT) {
            (4.., 32..) => combination_tiles::<S, 4, 4>(simd, x, w, first, out),
            (4.., _) => combination_tiles::<S, 4, 2>(simd, x, w, first, out),
            _ => combination_tiles::<S, 1, 4>(simd, x, w, first, out),
        };
    }
}

/// Fills `K` columns of `out` from `first` on, `V` vectors of rows at a time, and returns `K`.
#[inline(always)]
fn combination_tiles<S: Simd, const K: usize, const V: usize>(
    simd: S,
    x: &Block,
    w: &[f64],
    first: usize,
    out: &mut Block,
) -> usize {
    let d = x.n_columns();
    let mut weights = [&[][..]; K];
    for (k, row) in weights.iter_mut().enumerate() {
        *row = &w[(first + k) * d..][..d];
    }
    for r in (0..x.padded_rows() / S::F64_LANES).step_by(V) {
        let mut sums = [[simd.splat_f64s(0.0); V]; K];
        for j in 0..d {
            let values = &S::as_simd_f64s(x.padded(j)).0[r..r + V];
            for (sums, weights) in sums.iter_mut().zip(&weights) {
                let weight = simd.splat_f64s(weights[j]);
                for v in 0..V {
                    sums[v] = simd.mul_add_e_f64s(weight, values[v], sums[v]);
                }
            }
        }
        for (k, sums) in sums.iter().enumerate() {
            S::as_mut_simd_f64s(out.padded_mut(first + k)).0[r..r + V].copy_from_slice(sums);
        }
    }
    K
}
