//! The settings.

use ml_core::{Capabilities, Context, Dataset, Fit, Result, Task, validate};

use super::{LogisticRegressionModel, NAME};
use crate::linear_map::intercept_setter;

/// The penalty on the coefficients.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Penalty {
    /// ½‖β‖².
    L2,
    /// Plain maximum likelihood.
    None,
}

/// The method that minimises the objective.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Solver {
    /// L-BFGS, restarted from the exact Hessian as often as that pays: every step or two on narrow data, and never
    /// with more than 2,000 unknowns.
    Auto,
    /// Newton-Raphson, which here is iteratively reweighted least squares.
    Newton,
    /// L-BFGS alone.
    Lbfgs,
}

/// Logistic regression: minimises C · Σ wᵢ (−ln p(yᵢ | xᵢ)) + penalty(β).
///
/// Two classes share one score, p(second) = σ(b + β·x). More have one each, joined by the softmax. The solver works on
/// standardised columns, so it converges whatever their units, although a penalty itself depends on them.
///
/// ```
/// use ml_linear::{LogisticRegression, Penalty, prelude::*};
///
/// let x = Features::from_column(&[0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0]);
/// let data = Dataset::new(x, &["no", "no", "no", "yes", "no", "yes", "yes", "yes"])?;
/// let model = LogisticRegression::new().penalty(Penalty::None).fit(&data)?;
/// assert!((model.coefficients()[0] - 9f64.ln()).abs() < 1e-6); // the odds go from 1:3 to 3:1
/// assert!((model.predict_proba(data.features())?.of("yes")?[0] - 0.25).abs() < 1e-7);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct LogisticRegression {
    pub(super) c: f64,
    pub(super) penalty: Penalty,
    pub(super) solver: Solver,
    pub(super) tol: f64,
    pub(super) max_iter: usize,
    pub(super) intercept: bool,
}

impl Default for LogisticRegression {
    fn default() -> Self {
        Self {
            c: 1.0,
            penalty: Penalty::L2,
            solver: Solver::Auto,
            tol: 1e-8,
            max_iter: 1000,
            intercept: true,
        }
    }
}

impl LogisticRegression {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// The weight C of the data against the penalty (default 1); smaller shrinks more.
    #[must_use]
    pub fn c(self, c: f64) -> Self {
        Self { c, ..self }
    }

    /// The penalty (default L2).
    #[must_use]
    pub fn penalty(self, penalty: Penalty) -> Self {
        Self { penalty, ..self }
    }

    /// The solver (default automatic).
    #[must_use]
    pub fn solver(self, solver: Solver) -> Self {
        Self { solver, ..self }
    }

    /// Converged when no component of the gradient of the mean loss, on standardised columns, exceeds this (default 1e-8).
    #[must_use]
    pub fn tol(self, tol: f64) -> Self {
        Self { tol, ..self }
    }

    /// The most iterations (default 1000).
    #[must_use]
    pub fn max_iter(self, max_iter: usize) -> Self {
        Self { max_iter, ..self }
    }

    intercept_setter!();
}

impl Fit for LogisticRegression {
    type Model = LogisticRegressionModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<LogisticRegressionModel> {
        validate::positive("c", self.c)?;
        validate::non_negative("tol", self.tol)?;
        validate::at_least("max_iter", self.max_iter, 1)?;
        super::fit::fit(self, &data.admit(NAME, &self.capabilities())?, context)
    }

    fn capabilities(&self) -> Capabilities {
        let linear = Capabilities::new(&[Task::Classify]).sparse(true).weights(true).probabilities(true);
        linear.wants_scaling(self.penalty != Penalty::None)
    }
}
