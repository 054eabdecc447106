//! The linear part of a regression, which carries a trend on where the network's inputs are clipped.
//!
//! Each number enters twice: clipped, and as the excess over that. Equal coefficients make a straight line, and a
//! relation that levels off gets none on the excess.

use ml_core::faer::{MatMut, MatRef};
use ml_core::graph::Values;
use ml_core::linalg::{Cholesky, dot, multiply_into};
use ml_core::{Matrix, parallel};
use serde::{Deserialize, Serialize};

use super::encoding::{Rows, smooth_clip};

/// The most numbers in a trend, since its cost grows with their square.
pub(super) const MAX_NUMBERS: usize = 48;
const FOLDS: usize = 4;
/// Ridge penalties, as fractions of each term's own sum of squares.
const PENALTIES: [f64; 6] = [1.0, 0.2, 0.04, 4e-3, 1e-4, 1e-9];
/// A trend carries outliers into the predictions, so it has to earn its place. It must leave less than this share of
/// the target's variance, or less than [`TAILS_MATTER`] of what a fit to the clipped numbers alone leaves.
const NEARLY_EXACT: f64 = 0.03;
const TAILS_MATTER: f64 = 0.5;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Trend {
    /// A number, and the coefficients of its clipped value and its excess.
    terms: Vec<(usize, [f64; 2])>,
}

fn parts(z: f32) -> [f64; 2] {
    let clipped = f64::from(smooth_clip(z));
    [clipped, f64::from(z) - clipped]
}

impl Trend {
    /// A ridge regression on `numbers`. Cross-validation chooses the penalty, and whether to have a trend at all.
    /// The intercept is left to the caller.
    pub(super) fn fit(numbers: &[usize], rows: &Rows, targets: &[f64], weights: &[f64]) -> Self {
        let d = numbers.len();
        if d == 0 || rows.count < 5 * FOLDS {
            return Self::default();
        }
        let folds: Vec<Matrix> = (0..FOLDS).map(|fold| gram(numbers, rows, targets, weights, fold)).collect();
        let size = 2 * d + 2;
        let without = |left_out: Option<usize>| {
            let kept = || folds.iter().enumerate().filter(|(fold, _)| Some(*fold) != left_out);
            Matrix::from_fn(size, size, |i, j| kept().map(|(_, gram)| gram[(i, j)]).sum())
        };
        let trainings: Vec<Matrix> = (0..FOLDS).map(|fold| without(Some(fold))).collect();
        let error = |terms: usize, penalty: f64| -> Option<f64> {
            let fold_error = |(training, held_out): (&Matrix, &Matrix)| {
                let mut residual = ridge(training, terms, penalty)?;
                residual[size - 1] = -1.0;
                Some(held_out.rows().zip(&residual).map(|(row, c)| c * dot(row, &residual)).sum::<f64>())
            };
            trainings.iter().zip(&folds).map(fold_error).sum()
        };
        let best = |terms: usize| {
            let errors = PENALTIES.iter().filter_map(|&penalty| Some((error(terms, penalty)?, penalty)));
            errors.min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let (Some(of_mean), Some((of_clipped, _)), Some((of_all, penalty))) =
            (error(0, 0.0), best(d), best(2 * d))
        else {
            return Self::default();
        };
        let pays = of_all < NEARLY_EXACT * of_mean || of_all < TAILS_MATTER * of_clipped.min(of_mean);
        let Some(solution) = ridge(&without(None), 2 * d, penalty).filter(|_| pays) else {
            return Self::default();
        };
        let term = |(k, &number): (usize, &usize)| (number, [solution[1 + k], solution[1 + d + k]]);
        Self { terms: numbers.iter().enumerate().map(term).collect() }
    }

    pub(super) fn at(&self, reals: &[f32]) -> f64 {
        let term = |&(number, [body, tail]): &(usize, [f64; 2])| {
            let [clipped, excess] = parts(reals[number]);
            body * clipped + tail * excess
        };
        self.terms.iter().map(term).sum()
    }

    /// [`at`](Self::at) in a graph, given the numbers before and after clipping.
    pub(super) fn graph<'g>(&self, scaled: Values<'g>, clipped: Values<'g>) -> Values<'g> {
        let numbers = || self.terms.iter().map(|term| term.0);
        let coefficients = |part: usize| Vec::from_iter(self.terms.iter().map(|term| term.1[part]));
        let body = clipped.pick(numbers());
        (body * coefficients(0) + (scaled.pick(numbers()) - body) * coefficients(1)).sum()
    }

    pub(super) fn n_numbers(&self) -> usize {
        self.terms.len()
    }

    pub(super) fn suits(&self, n_numbers: usize) -> bool {
        self.terms.iter().all(|(number, pair)| *number < n_numbers && pair.iter().all(|c| c.is_finite()))
    }
}

/// The weighted sums of products of 1, the clipped numbers, the excesses and the target, over one fold.
fn gram(numbers: &[usize], rows: &Rows, targets: &[f64], weights: &[f64], fold: usize) -> Matrix {
    const ROWS_AT_ONCE: usize = 128;
    let d = numbers.len();
    let size = 2 * d + 2;
    let mut gram = Matrix::zeros(size, size);
    let mut design = vec![0.0; ROWS_AT_ONCE * size];
    for piece in parallel::blocks(0..(rows.count - fold).div_ceil(FOLDS), ROWS_AT_ONCE) {
        for (terms, row) in design.chunks_exact_mut(size).zip(piece.clone().map(|i| i * FOLDS + fold)) {
            let root = weights[row].sqrt();
            terms[0] = root;
            for (k, &number) in numbers.iter().enumerate() {
                [terms[1 + k], terms[1 + d + k]] = parts(rows.reals(row)[number]).map(|part| root * part);
            }
            terms[size - 1] = root * targets[row];
        }
        let block = MatRef::from_column_major_slice(&design[..piece.len() * size], size, piece.len());
        let out = MatMut::from_column_major_slice_mut(gram.as_mut_slice(), size, size);
        multiply_into(out, true, block, block.transpose());
    }
    gram
}

/// The intercept and the coefficients of the first `terms` terms, with 0 for the rest of the Gram matrix.
fn ridge(gram: &Matrix, terms: usize, penalty: f64) -> Option<Vec<f64>> {
    // An excess that hardly occurs in training must not get a large coefficient.
    let floor = 0.1 * gram[(0, 0)];
    let system = Matrix::from_fn(terms + 1, terms + 1, |i, j| {
        gram[(i, j)] + if i == j && i > 0 { penalty * (gram[(i, i)] + floor) } else { 0.0 }
    });
    let mut solution = gram.row(gram.n_rows() - 1)[..=terms].to_vec();
    Cholesky::new(&system)?.solve_in_place(&mut solution);
    solution.resize(gram.n_rows(), 0.0);
    Some(solution)
}
