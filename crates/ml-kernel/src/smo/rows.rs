//! Kernel rows of the training data, and the gradient updates that use them.

use ml_core::internal::linalg::{SimdFloat, vectorize};

use crate::evaluator::{Evaluator, Left, Right};
use crate::training::Training;

/// From this many values a row, computing a kernel row costs so much more than storing it that every one is kept.
const COSTLY_WIDTH: usize = 192;

/// A move of one coefficient.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub(super) row: usize,
    pub(super) step: f64,
    /// Whether its kernel row is worth caching.
    pub(super) recurs: bool,
}

/// Prepares training rows as the arguments of the kernel.
#[derive(Clone, Copy)]
pub(super) struct Kernels<'a> {
    pub(super) training: &'a Training,
    pub(super) evaluator: &'a Evaluator,
    pub(super) parallel: bool,
}

impl<'a> Kernels<'a> {
    pub(super) fn left<T: SimdFloat>(&self, rows: &[usize]) -> Left<T> {
        self.evaluator.left(self.training.left_rows(), rows)
    }

    pub(super) fn right<T: SimdFloat>(&self, rows: &[usize]) -> Right<'a, T> {
        self.evaluator.right(&self.training.rows, rows)
    }

    pub(super) fn are_costly(&self) -> bool {
        let rows = &self.training.rows;
        rows.values().len() >= COSTLY_WIDTH * rows.n_rows()
    }

    /// The least number of items for one thread to take.
    pub(super) fn grain(&self) -> usize {
        if self.parallel { 1 } else { usize::MAX }
    }
}

/// `sums` += `factor` · `values`, in double precision.
#[inline]
pub(super) fn add_scaled<T: SimdFloat>(factor: f64, values: &[T], sums: &mut [f64]) {
    vectorize(
        #[inline(always)]
        || {
            for (sum, &value) in sums.iter_mut().zip(values) {
                *sum += factor * value.into();
            }
        },
    );
}
