//! Ridge regression.
//!
//! Hoerl and Kennard (1970), "Ridge regression: biased estimation for nonorthogonal problems".

mod dual;
mod leave_one_out;

use ml_core::internal::weights;
use ml_core::settings::{InRange, Settings, Value};
use ml_core::{Capabilities, Context, Dataset, Error, Fit, Result, Task, validate};

use crate::alpha::Alpha;
use crate::least_squares::{Problem, Spectrum};
use crate::linear_map::LinearMap;
use crate::{LeastSquaresSums, PenalizedModel, elastic_net};
pub use leave_one_out::RidgeCv;

/// Sparse data with more columns than this are solved iteratively, and never made dense.
const MAX_DIRECT_SPARSE_COLUMNS: usize = 1000;
const NAME: &str = "ridge";

/// A fitted [`Ridge`].
pub type RidgeModel = PenalizedModel;

/// Ridge regression: minimises Σ wᵢ (yᵢ − b − β·xᵢ)² + α‖β‖², for one target or several.
///
/// With more than twice as many columns as rows it solves the dual system, which has an unknown per row. Sparse data
/// with over 1,000 columns go by coordinate descent.
///
/// ```
/// use ml_linear::{Ridge, prelude::*};
///
/// let data = Dataset::new(Features::from_column(&[-1.0, 1.0]), &[-3.0, 3.0])?;
/// assert_eq!(Ridge::new().alpha(1.0).fit(&data)?.coefficients(), [2.0]); // 6 / (2 + α)
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct Ridge {
    /// The strength of the penalty, or `cv` to choose it; `auto` is 1, or the mean row weight if less.
    #[setting(default = Alpha::Auto, range = non_negative(), search = log(1e-3, 1e3), no_setter)]
    alpha: Alpha,
    /// Whether to fit an intercept. It is never penalised.
    #[setting(default = true)]
    intercept: bool,
}

impl Ridge {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// The strength of the penalty, 0 or more. Default: 1, or the mean row weight if that is less.
    #[must_use]
    pub fn alpha(self, alpha: f64) -> Self {
        Self { alpha: Alpha::Given(alpha), ..self }
    }

    /// The same learner, but choosing alpha by leave-one-out cross-validation.
    pub fn leave_one_out(self) -> RidgeCv {
        RidgeCv::new(Self { alpha: Alpha::Auto, ..self })
    }

    /// The learner that chooses alpha, if that is to be done.
    pub(crate) fn chooser(&self) -> Option<RidgeCv> {
        (self.alpha == Alpha::CrossValidated).then(|| self.clone().leave_one_out())
    }

    /// The model for each of `alphas`, from one decomposition of the data.
    pub fn path(&self, data: &Dataset<'_>, alphas: &[f64]) -> Result<Vec<RidgeModel>> {
        alphas.iter().try_for_each(|&alpha| validate::non_negative("alphas", alpha))?;
        let data = data.admit(NAME, &self.capabilities())?;
        let spectrum = Spectrum::new(Problem::new(NAME, &data, self.intercept, 0.0)?)?;
        alphas.iter().map(|&alpha| model(spectrum.ridge(alpha), data.output(), alpha)).collect()
    }

    /// Reduces one batch of rows to sums that can be merged, for data that do not fit in memory.
    pub fn sums(&self, batch: &Dataset<'_>) -> Result<LeastSquaresSums> {
        LeastSquaresSums::new(&batch.admit(NAME, &self.capabilities())?, self.intercept, NAME)
    }

    /// The model of all the rows in `sums`.
    pub fn fit_sums(&self, sums: &LeastSquaresSums) -> Result<RidgeModel> {
        self.check_ranges()?;
        let alpha = match self.alpha {
            Alpha::Given(alpha) => alpha,
            Alpha::Auto => (sums.total_weight() / sums.observations.count).min(1.0),
            Alpha::CrossValidated => {
                return Err(Error::setting(
                    "alpha",
                    self.alpha.text(),
                    "a number or `auto` to fit from sums",
                ));
            }
        };
        let reduction = sums.reduction(self.intercept)?.penalised(alpha)?;
        model(reduction.linear_map(&reduction.basic_solution(), &sums.schema), sums.output.clone(), alpha)
    }
}

impl Fit for Ridge {
    type Model = RidgeModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<RidgeModel> {
        self.check_ranges()?;
        let alpha = match self.alpha {
            Alpha::Given(alpha) => alpha,
            Alpha::Auto => weights::default_penalty_scale(data),
            Alpha::CrossValidated => return self.clone().leave_one_out().fit_with(data, context),
        };
        let data = data.admit(NAME, &self.capabilities())?;
        let x = data.features();
        let problem = Problem::new(NAME, &data, self.intercept, alpha)?;
        if alpha > 0.0 && x.is_sparse() && x.n_columns() > MAX_DIRECT_SPARSE_COLUMNS {
            return elastic_net::sparse_ridge(&data, alpha, self.intercept, context);
        }
        let map = if alpha > 0.0 && x.n_columns() > 2 * x.n_rows() {
            dual::solve(problem, &data, context)?
        } else {
            let (reduction, solution) = problem.solve(context)?;
            reduction.linear_map(&solution, x.schema())
        };
        model(map, data.output(), alpha)
    }

    fn capabilities(&self) -> Capabilities {
        if self.alpha == Alpha::CrossValidated {
            return self.clone().leave_one_out().capabilities();
        }
        Capabilities::new(&[Task::Regress, Task::MultiOutput])
            .sparse(true)
            .weights(true)
            .wants_scaling(true)
            .suits_wide_sparse(true)
    }
}

fn model(map: LinearMap, output: ml_core::Output, alpha: f64) -> Result<RidgeModel> {
    Ok(PenalizedModel { map: map.finite(NAME)?, output, alpha, report: None })
}
