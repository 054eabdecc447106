//! Ridge regression.

use ml_core::{Capabilities, Context, Dataset, Fit, Result, Task, validate};

use crate::PenalizedModel;
use crate::least_squares::Problem;
use crate::linear_map::intercept_setter;

const NAME: &str = "ridge";

/// A fitted [`Ridge`].
pub type RidgeModel = PenalizedModel;

/// Ridge regression: minimises Σ wᵢ (yᵢ − b − β·xᵢ)² + α‖β‖², for one target or several.
///
/// ```
/// use ml_linear::{Ridge, prelude::*};
///
/// let data = Dataset::new(Features::from_column(&[-1.0, 1.0]), &[-3.0, 3.0])?;
/// assert_eq!(Ridge::new().alpha(1.0).fit(&data)?.coefficients(), [2.0]); // 6 / (2 + α)
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Ridge {
    alpha: f64,
    intercept: bool,
}

impl Default for Ridge {
    fn default() -> Self {
        Self { alpha: 1.0, intercept: true }
    }
}

impl Ridge {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// The strength of the penalty, 0 or more (default 1).
    #[must_use]
    pub fn alpha(self, alpha: f64) -> Self {
        Self { alpha, ..self }
    }

    intercept_setter!();
}

impl Fit for Ridge {
    type Model = RidgeModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<RidgeModel> {
        validate::non_negative("alpha", self.alpha)?;
        let data = data.admit(NAME, &self.capabilities())?;
        let (reduction, solution) = Problem::new(NAME, &data, self.intercept, self.alpha)?.solve(context)?;
        let map = reduction.linear_map(&solution, data.features().schema()).finite(NAME)?;
        Ok(PenalizedModel { map, output: data.output(), alpha: self.alpha, report: None })
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::new(&[Task::Regress, Task::MultiOutput]).sparse(true).weights(true).wants_scaling(true)
    }
}
