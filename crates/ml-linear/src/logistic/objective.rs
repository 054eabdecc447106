//! The penalised mean loss over a standardised design.

use ml_core::Matrix;
use ml_core::internal::linalg::{Block, Design};
use ml_core::linalg::axpy;
use ml_core::optimize::{Curvature, Objective};

use super::Loss;
use super::loss::{self, Rows};
use super::partitioned::{Pass, Remote};

/// The unknowns are the coefficients of each score in turn.
#[derive(Clone, Copy)]
pub(super) struct MeanLoss<'a> {
    pub(super) design: &'a dyn Design,
    /// Among the classes that are present.
    pub(super) codes: &'a [u32],
    /// Over all the rows they sum to 1.
    pub(super) weights: &'a [f64],
    /// Added to the one score of two classes.
    pub(super) offsets: Option<&'a [f64]>,
    pub(super) loss: Loss,
    pub(super) n_scores: usize,
    /// The curvature of the L2 penalty in each column's coefficient.
    pub(super) ridge: &'a [f64],
    /// If there is one, it has the rows.
    pub(super) remote: Option<&'a Remote<'a>>,
}

impl MeanLoss<'_> {
    pub(super) fn n_unknowns(&self) -> usize {
        self.n_scores * self.design.n_columns()
    }

    fn rows(&self, index: usize) -> Rows<'_> {
        let rows = self.design.block_rows(index);
        Rows { codes: &self.codes[rows.clone()], weights: &self.weights[rows] }
    }

    fn score(&self, index: usize, x: &[f64], scores: &mut Block) {
        self.design.block(index).multiply(x, scores);
        if let Some(offsets) = self.offsets {
            axpy(1.0, &offsets[self.design.block_rows(index)], scores.column_mut(0));
        }
    }

    /// The gradient of the loss alone, and then its value.
    pub(super) fn gradient_sums(&self, x: &[f64]) -> Vec<f64> {
        if let Some(remote) = self.remote {
            return remote.sums(Pass::Gradient, x, x.len() + 1);
        }
        self.design.sum_over_blocks(x.len() + 1, &|indices, sums| {
            let mut scores = Block::default();
            let (gradient, value) = sums.split_at_mut(x.len());
            for index in indices {
                let block = self.design.block(index);
                self.score(index, x, &mut scores);
                value[0] += loss::to_derivatives(self.loss, &mut scores, self.rows(index));
                block.add_transposed(&scores, gradient);
            }
        })
    }

    /// A weighted Gram matrix for each pair of scores.
    pub(super) fn gram_sums(&self, x: &[f64]) -> Vec<f64> {
        let d = self.design.n_columns();
        let length = self.n_scores * (self.n_scores + 1) / 2 * d * d;
        if let Some(remote) = self.remote {
            return remote.sums(Pass::Grams, x, length);
        }
        self.design.sum_over_blocks(length, &|indices, sums| {
            let mut scores = Block::default();
            let mut scratch = Block::default();
            for index in indices {
                let block = self.design.block(index);
                let mut grams = sums.chunks_exact_mut(d * d);
                self.score(index, x, &mut scores);
                loss::curvatures(&mut scores, self.rows(index).weights, |weights| {
                    grams.next().into_iter().for_each(|gram| block.add_gram(weights, &mut scratch, gram));
                });
            }
        })
    }

    /// About how many gradients cost as much as one Hessian with its factorisation.
    pub(super) fn hessian_cost(&self) -> f64 {
        // The exponential and its passes cost about as much as this many products per score.
        const LINK: f64 = 40.0;
        let n = self.remote.map_or(self.design.n_rows(), |remote| remote.whole.n_rows) as f64;
        let k = self.n_scores as f64;
        let per_row = self.remote.map_or(self.design.n_entries() as f64, |remote| remote.n_entries) / n;
        let hessian = n * k * (k + 1.0) * per_row * per_row / 4.0 + (self.n_unknowns() as f64).powi(3) / 3.0;
        1.0 + hessian / (n * k * (2.0 * per_row + LINK))
    }
}

impl Objective for MeanLoss<'_> {
    fn evaluate(&self, x: &[f64], gradient: &mut [f64]) -> f64 {
        let sums = self.gradient_sums(x);
        let mut penalty = 0.0;
        for ((gradient, sum), (x, ridge)) in
            gradient.iter_mut().zip(&sums).zip(x.iter().zip(self.ridge.iter().cycle()))
        {
            *gradient = sum + ridge * x;
            penalty += ridge * x * x;
        }
        sums[x.len()] + penalty / 2.0
    }
}

/// Of the log loss only.
impl Curvature for MeanLoss<'_> {
    fn hessian(&self, x: &[f64]) -> Matrix {
        let d = self.design.n_columns();
        let k = self.n_scores;
        let grams = self.gram_sums(x);
        Matrix::from_fn(k * d, k * d, |row, column| {
            let first = (row / d).max(column / d);
            let second = (row / d).min(column / d);
            let i = (row % d).max(column % d);
            let j = (row % d).min(column % d);
            grams[(first * (first + 1) / 2 + second) * d * d + i * d + j]
                + if row == column { self.ridge[i] } else { 0.0 }
        })
    }
}
