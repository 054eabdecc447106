//! The mixture of experts.

mod describe;
mod em;
mod graph;
mod mixture;
mod model;

use ml_core::settings::{InRange, Settings};
use ml_core::{Capabilities, Context, Dataset, Fit, Result};

pub use self::model::MixtureOfExpertsModel;
use super::panel;

const NAME: &str = "experts";
const DEFAULT_ALPHA: f64 = 0.1;

/// Linear or logistic experts, among which a softmax gate divides the rows: p(y | x) = Σₖ gₖ(x) · pₖ(y | x).
///
/// On standardised columns and targets it minimises −Σᵢ wᵢ ln p(yᵢ | xᵢ) + ½ `alpha` · Σ β², where β runs over all
/// coefficients and intercepts, and those of a linear expert are divided by its noise's standard deviation. Each round of
/// EM finds the experts' responsibilities for the rows, solves for linear experts exactly, and improves the gate and
/// logistic experts by a few steps of L-BFGS. The objective never rises.
///
/// ```
/// use ml_ensemble::{MixtureOfExperts, prelude::*};
///
/// let x: Vec<f64> = (-100..=100).map(|i| f64::from(i) / 10.0).collect();
/// let data = Dataset::new(Features::from_column(&x), x.iter().map(|x| x.abs()).collect::<Vec<_>>())?;
/// let model = MixtureOfExperts::new().experts(2).fit(&data)?;
/// assert!(model.experts().iter().all(|line| (line[(0, 1)].abs() - 1.0).abs() < 0.01)); // the slopes are ±1
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct MixtureOfExperts {
    /// The number of experts.
    #[setting(default = 3, range = at_least(1), search = linear(2, 8))]
    experts: usize,
    /// The L2 penalty on standardised columns; `auto` is 0.1 times the mean weight.
    #[setting(none = "auto", range = positive(), search = log(0.001, 10))]
    alpha: Option<f64>,
    /// The random starts, of which the best after eight rounds goes on.
    #[setting(default = 4, range = at_least(1))]
    restarts: usize,
    /// The most rounds of EM.
    #[setting(default = 200, range = at_least(1))]
    max_iter: usize,
    /// The fit has converged when a round lowers the objective by less than this for each unit of weight.
    #[setting(default = 1e-4, range = non_negative())]
    tol: f64,
}

impl MixtureOfExperts {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Fit for MixtureOfExperts {
    type Model = MixtureOfExpertsModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<MixtureOfExpertsModel> {
        self.check_ranges()?;
        em::fit(self, &panel::admit(data, NAME, &self.capabilities())?, context)
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::new(&panel::TASKS).weights(true).probabilities(true)
    }
}
