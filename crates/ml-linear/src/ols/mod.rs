//! Ordinary least squares.

mod model;
mod pseudo_inverse;
mod robust;
mod summary;

use ml_core::settings::{Settings, Value};
use ml_core::{Capabilities, Context, Dataset, Error, Fit, Matrix, Result, Task};

use crate::LeastSquaresSums;
use crate::inference::{Observations, StandardErrors};
use crate::least_squares::Problem;
pub use model::{IntervalKind, OlsModel};
pub use pseudo_inverse::pseudo_inverse;
pub use summary::OlsSummary;
pub(crate) use summary::deviance;

pub(crate) const NAME: &str = "ols";

/// Least squares: minimises Σ wᵢ (yᵢ − b − β·xᵢ)², for one target or several.
///
/// Where columns are linearly dependent, β is the shortest of the solutions and [`OlsModel::rank`] says so. The
/// fitted values do not depend on the columns' units or offsets.
///
/// ```
/// use ml_linear::{Ols, prelude::*};
///
/// let x = Features::from_rows(&[[1.0, 11.0], [2.0, 12.0], [3.0, 13.0], [4.0, 14.0]]);
/// let model = Ols::new().fit(&Dataset::new(x, &[2.0, 4.0, 6.0, 8.0])?)?;
/// assert_eq!(model.rank(), 1);
/// assert!(model.coefficients().iter().all(|b| (b - 1.0).abs() < 1e-12));
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct Ols {
    /// Whether to fit an intercept.
    #[setting(default = true)]
    intercept: bool,
    /// Whether a row of weight w counts as w observations, and not as one.
    ///
    /// If each row is one, the uncertainty of the fit does not depend on the scale of the weights.
    #[setting(default = false)]
    frequency_weights: bool,
    /// The standard errors: `classical`, robust to unequal variances (`hc0`, `hc1`, `hc3`), or `cluster` by the groups.
    #[setting(default = StandardErrors::Classical)]
    errors: StandardErrors,
}

impl Ols {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reduces one batch of rows to sums that can be merged, for data that do not fit in memory.
    pub fn sums(&self, batch: &Dataset<'_>) -> Result<LeastSquaresSums> {
        LeastSquaresSums::new(&less_offsets(&batch.admit(NAME, &self.capabilities())?)?, self.intercept, NAME)
    }

    /// The model of all the rows in `sums`. It is not refined, since the rows are gone.
    pub fn fit_sums(&self, sums: &LeastSquaresSums) -> Result<OlsModel> {
        if self.errors != StandardErrors::Classical {
            return Err(Error::setting(
                "errors",
                self.errors.text(),
                "`classical`, since sums have no residuals",
            ));
        }
        let reduction = sums.reduction(self.intercept)?;
        let observations = if self.frequency_weights {
            Observations::counted(sums.total_weight())
        } else {
            sums.observations
        };
        OlsModel::new(reduction, &reduction.basic_solution(), &sums.schema, sums.output.clone(), observations)
    }
}

/// `data` with any offsets subtracted from its targets.
fn less_offsets<'a>(data: &Dataset<'a>) -> Result<Dataset<'a>> {
    let Some(offsets) = data.offsets() else { return Ok(data.clone()) };
    let y = data.target().matrix()?;
    let rest = Matrix::from_fn(y.n_rows(), y.n_columns(), |i, k| y[(i, k)] - offsets[i]);
    data.clone().without_offsets().with_target(rest)
}

impl Fit for Ols {
    type Model = OlsModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<OlsModel> {
        let data = less_offsets(&data.admit(NAME, &self.capabilities())?)?;
        self.errors.check(&data)?;
        let (reduction, solution) = Problem::new(NAME, &data, self.intercept, 0.0)?.solve(context)?;
        let observations = if self.frequency_weights {
            Observations::counted(data.total_weight())
        } else {
            Observations::rows_of(&data)
        };
        let mut model =
            OlsModel::new(&reduction, &solution, data.features().schema(), data.output(), observations)?;
        if self.errors != StandardErrors::Classical && model.summary().is_ok() {
            model.robust = Some(robust::RobustErrors::new(self, &model, &data)?);
        }
        Ok(model)
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::new(&[Task::Regress, Task::MultiOutput])
            .sparse(true)
            .weights(true)
            .offsets(true)
            .wants_independent_columns(self.intercept)
            .wants_few_columns(true)
    }
}
