//! XᵀWX, in which two categorical columns give a table of their weights and no indicator is ever formed.
//!
//! The sums hold the lower triangle: first the square of the numeric columns and the intercept, then a whole row for each level.

use ml_core::Matrix;
use ml_core::internal::linalg::Block;

use super::design::{Design, Rows};

#[derive(Default)]
pub(super) struct Scratch {
    block: Block,
    row: Vec<f64>,
}

impl Design<'_> {
    /// The number of sums.
    pub(super) fn gram_length(&self) -> usize {
        let n_numeric = self.intercept() + 1;
        n_numeric * n_numeric + (self.width() - n_numeric) * self.width()
    }

    /// Adds what `rows` with these `weights` contribute.
    pub(super) fn add_gram(&self, rows: &Rows, weights: &[f64], scratch: &mut Scratch, sums: &mut [f64]) {
        let n_numeric = self.intercept() + 1;
        let width = self.width();
        let (square, by_level) = sums.split_at_mut(n_numeric * n_numeric);
        rows.numeric.add_gram(weights, &mut scratch.block, square);
        if self.factors.is_empty() {
            return;
        }
        let each_row = || rows.levels.chunks_exact(self.factors.len()).zip(weights);
        // One factor at a time, so that its rows of the matrix stay in the L1 cache.
        for factor in 0..self.factors.len() {
            for (levels, weight) in each_row() {
                let sums = &mut by_level[(levels[factor] as usize - n_numeric) * width..][..width];
                levels[..=factor].iter().for_each(|&other| sums[other as usize] += weight);
            }
        }
        if self.numbers.is_empty() {
            return;
        }
        self.load(rows.range.clone(), &mut scratch.block);
        for (i, (levels, weight)) in each_row().enumerate() {
            scratch.row.clear();
            scratch.row.extend((0..self.numbers.len()).map(|j| weight * scratch.block.column(j)[i]));
            for &level in levels {
                let sums = &mut by_level[(level as usize - n_numeric) * width..];
                sums.iter_mut().zip(&scratch.row).for_each(|(sum, value)| *sum += value);
            }
        }
    }

    /// The symmetric matrix of the `chosen` unknowns.
    pub(super) fn gram(&self, sums: &[f64], chosen: &[usize]) -> Matrix {
        let n_numeric = self.intercept() + 1;
        let (square, by_level) = sums.split_at(n_numeric * n_numeric);
        Matrix::from_fn(chosen.len(), chosen.len(), |a, b| {
            let row = chosen[a].max(chosen[b]);
            let column = chosen[a].min(chosen[b]);
            match row.checked_sub(n_numeric) {
                None => square[row * n_numeric + column],
                // An indicator's product with the ones is that with itself.
                Some(level) if column == self.intercept() => by_level[level * self.width() + row],
                Some(level) => by_level[level * self.width() + column],
            }
        })
    }
}
