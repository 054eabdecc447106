//! What a linear solver needs from a matrix, dense or sparse.

use std::ops::Range;

use rayon::prelude::*;

use super::Block;
use crate::{Matrix, parallel};

/// A few hundred consecutive rows X of a [`Design`], with d columns.
///
/// A solver that takes several products of one block in turn reads the data from memory only once.
pub trait RowBlock: Sync {
    /// Sets column k of `out` to X·wₖ, where `w` holds the vectors wₖ of length d one after another.
    fn multiply(&self, w: &[f64], out: &mut Block);

    /// Adds Xᵀ·(column k of `v`) to the k-th run of d values in `out`.
    fn add_transposed(&self, v: &Block, out: &mut [f64]);

    /// Adds the lower triangle of Xᵀ·diag(`weights`)·X to the row-major d × d `gram`.
    fn add_gram(&self, weights: &[f64], scratch: &mut Block, gram: &mut [f64]);
}

/// A tall matrix X, in blocks of [`Block::ROWS`] rows.
pub trait Design: Sync {
    /// The number of rows.
    fn n_rows(&self) -> usize;

    /// The number of columns.
    fn n_columns(&self) -> usize;

    /// The number of stored entries, which is what one product costs.
    fn n_entries(&self) -> usize;

    /// Block number `index`.
    fn block(&self, index: usize) -> &dyn RowBlock;

    /// The number of blocks.
    fn n_blocks(&self) -> usize {
        self.n_rows().div_ceil(Block::ROWS)
    }

    /// The rows of block number `index`.
    fn block_rows(&self, index: usize) -> Range<usize> {
        index * Block::ROWS..self.n_rows().min((index + 1) * Block::ROWS)
    }

    /// The sum of the `length` values that `add` contributes for runs of block numbers, taken in parallel.
    fn sum_over_blocks(&self, length: usize, add: &(dyn Fn(Range<usize>, &mut [f64]) + Sync)) -> Vec<f64> {
        // Enough runs to keep threads busy, but each with work worth its own vector of sums.
        let worthwhile = self.n_entries() / (4 * length).max(1 << 13);
        parallel::sum(self.n_blocks(), self.n_blocks().div_ceil(worthwhile.clamp(2, 64)), length, add)
    }

    /// X·w.
    fn multiply(&self, w: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; self.n_rows()];
        product.par_chunks_mut(Block::ROWS).enumerate().for_each_init(
            Block::default,
            |out, (index, part)| {
                self.block(index).multiply(w, out);
                part.copy_from_slice(out.column(0));
            },
        );
        product
    }

    /// Xᵀ·v.
    fn transpose_multiply(&self, v: &[f64]) -> Vec<f64> {
        self.sum_over_blocks(self.n_columns(), &|indices, sums| {
            let mut part = Block::default();
            for index in indices {
                let rows = self.block_rows(index);
                part.reshape(rows.len(), 1);
                part.column_mut(0).copy_from_slice(&v[rows]);
                self.block(index).add_transposed(&part, sums);
            }
        })
    }

    /// Xᵀ·diag(`weights`)·X.
    fn gram(&self, weights: &[f64]) -> Matrix {
        let d = self.n_columns();
        let lower = self.sum_over_blocks(d * d, &|indices, sums| {
            let mut scratch = Block::default();
            indices.for_each(|index| {
                self.block(index).add_gram(&weights[self.block_rows(index)], &mut scratch, sums)
            });
        });
        Matrix::from_fn(d, d, |i, j| lower[i.max(j) * d + i.min(j)])
    }
}
