//! Sequential minimal optimisation, for every kind of support vector machine.
//!
//! ```text
//! maximise    Σ pᵢβᵢ − ε Σ |βᵢ| − ½ Σ βᵢβⱼ k(xᵢ, xⱼ)
//! subject to  lowerᵢ ≤ βᵢ ≤ upperᵢ,  Σ βᵢ as at the start
//! ```
//!
//! With g = p − Kβ, raising βᵢ gains at the rate gᵢ ∓ ε (its *up slope*) and lowering βⱼ loses at the rate gⱼ ± ε (its
//! *down slope*). The KKT conditions say that no up slope exceeds any down slope.
//!
//! Each round picks a few hundred of the worst violators, runs pair steps among them on their own small kernel
//! block, and then updates all of g at once. That makes the kernel rows one tiled product, bound by arithmetic
//! instead of memory.
//!
//! Platt (1998), "Sequential minimal optimization: a fast algorithm for training support vector machines". Shrinking is
//! from Joachims (1999), "Making large-scale SVM learning practical".

mod cache;
mod columns;
mod gram;
mod pairs;
mod rows;
pub(crate) mod settings;
mod solver;

use ml_core::{Result, StopReason};

pub(crate) use self::settings::{SmoSettings, solver_setters};
use crate::evaluator::Evaluator;
use crate::training::Training;

/// Whether `f32` kernel values, times coefficients up to the largest of `bounds`, err well within `tol`.
pub(crate) fn allows_single_precision(bounds: &[f64], tol: f64) -> bool {
    8.0 * f64::from(f32::EPSILON) * ml_core::linalg::max_abs(bounds) <= tol
}

/// One coefficient of the problem.
#[derive(Clone, Copy)]
pub(crate) struct Variable {
    /// The training row.
    pub(crate) row: usize,
    /// pᵢ.
    pub(crate) target: f64,
    pub(crate) lower: f64,
    pub(crate) upper: f64,
    pub(crate) beta: f64,
}

impl Variable {
    /// The up slope minus g: −∞ if β cannot grow.
    #[inline(always)]
    fn up_offset(&self, epsilon: f64) -> f64 {
        if self.beta >= self.upper {
            f64::NEG_INFINITY
        } else if self.beta >= 0.0 {
            -epsilon
        } else {
            epsilon
        }
    }

    /// The down slope minus g: +∞ if β cannot shrink.
    #[inline(always)]
    fn down_offset(&self, epsilon: f64) -> f64 {
        if self.beta <= self.lower {
            f64::INFINITY
        } else if self.beta > 0.0 {
            -epsilon
        } else {
            epsilon
        }
    }

    /// Whether the row lies on the margin, where its coefficient is likely to move again.
    fn is_free(&self) -> bool {
        self.lower < self.beta && self.beta < self.upper && self.beta != 0.0
    }
}

pub(crate) struct Problem<'a> {
    pub(crate) training: &'a Training,
    pub(crate) evaluator: &'a Evaluator,
    pub(crate) settings: SmoSettings,
    /// The largest violation of the KKT conditions that counts as converged.
    pub(crate) tol: f64,
    /// This problem's part of the memory that was reserved for caches.
    pub(crate) cache_bytes: usize,
    pub(crate) variables: Vec<Variable>,
    pub(crate) epsilon: f64,
    /// Whether to use several threads; the result is the same.
    pub(crate) parallel: bool,
}

/// Receives the steps so far, their limit and the dual objective, and may cancel.
pub(crate) type ProgressFn<'a> = &'a (dyn Fn(usize, usize, f64) -> Result<()> + Sync);

impl Problem<'_> {
    pub(crate) fn solve(self, progress: ProgressFn<'_>) -> Result<Solution> {
        if self.evaluator.is_single() {
            solver::solve::<f32>(self, progress)
        } else {
            solver::solve::<f64>(self, progress)
        }
    }
}

/// A row with a non-zero coefficient.
pub(crate) struct Term {
    pub(crate) row: usize,
    pub(crate) beta: f64,
    pub(crate) slack: f64,
}

pub(crate) struct Solution {
    pub(crate) terms: Vec<Term>,
    pub(crate) bias: f64,
    /// ‖w‖² = βᵀKβ.
    pub(crate) squared_norm: f64,
    pub(crate) primal: f64,
    pub(crate) dual: f64,
    pub(crate) stop: StopReason,
    pub(crate) steps: usize,
    /// The dual objective along the way.
    pub(crate) history: Vec<f64>,
}

impl Solution {
    /// The constant function `bias`, where that leaves no slack.
    pub(crate) fn constant(bias: f64) -> Self {
        let stop = StopReason::Converged;
        Self {
            terms: Vec::new(),
            bias,
            squared_norm: 0.0,
            primal: 0.0,
            dual: 0.0,
            stop,
            steps: 0,
            history: vec![0.0],
        }
    }
}
