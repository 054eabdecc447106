//! Generalised linear models.
//!
//! | file | job |
//! |---|---|
//! | `design`, `indices`, `gram` | the columns, with categories as indices that are never expanded |
//! | `problem` | the mean deviance and its derivatives, in one pass over the rows |
//! | `newton`, `quadratic` | iteratively reweighted least squares, and each of its steps |
//! | `wide` | L-BFGS, for more coefficients than a Gram matrix can hold |
//! | `constant`, `dispersion`, `separation` | the null model, the negative binomial's α, and estimates that do not exist |
//! | `fit`, `diagnosis`, `evidence` | from data to the coefficients, to the names of those that mean nothing, and to standard errors |
//! | `model`, `effects`, `describe` | the result |

mod constant;
mod describe;
mod design;
mod diagnosis;
mod dispersion;
mod effects;
mod evidence;
mod fit;
mod gram;
mod indices;
mod model;
mod newton;
mod partitioned;
mod problem;
mod quadratic;
mod separation;
mod wide;

pub use constant::{Constant, best_constant};
pub use effects::LevelEffects;
use ml_core::settings::{InRange, Settings};
use ml_core::{Capabilities, Context, Dataset, Error, Fit, Result, Task};
pub use model::GlmModel;
pub use partitioned::{Question, best_constant_of_partitions};

use crate::family::{Family, Link, Response};
use crate::inference::StandardErrors;

const NAME: &str = "glm";
const USUAL_POWER: f64 = 1.5;

/// A generalised linear model: g(μ) = b + β·x + offset, for the mean μ of a [`Family`] and a [`Link`] g.
///
/// It minimises Σ wᵢ dᵢ / 2Σw + αρ‖γ‖₁ + α(1 − ρ)‖γ‖²/2, where d is the deviance and ρ is `l1_ratio`. For a numeric column
/// γ is β times the column's standard deviation, so predictions do not depend on units. For a category, or without
/// `standardize`, it is β itself.
///
/// Categorical columns are read as they are. Without a penalty each is measured against its first level, and with one every
/// level has a coefficient. A level that training lacked gets the weighted mean of the column's effects.
///
/// ```
/// use ml_linear::{Family, Glm, Offset, prelude::*};
///
/// let policies = Table::new()
///     .with_categorical("area", ["rural", "rural", "urban", "urban"])?
///     .with_numeric("years", [100.0, 300.0, 50.0, 150.0])?
///     .with_numeric("claims", [4.0, 16.0, 7.0, 13.0])?;
/// let data = Roles::new().target("claims").task(Task::Regress).apply(&policies)?;
/// let model = Offset::exposure(Glm::new().family(Family::Poisson), "years").fit(&data)?;
/// let summary = model.inner().summary()?;
/// let urban = &summary.coefficients().estimates()[1];
/// assert!(urban.name == "area=urban" && (urban.ratio() - 2.0).abs() < 1e-9); // 10% a year against 5%
/// assert!((model.predict(data.features())?.values()?[1] - 15.0).abs() < 1e-8);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct Glm {
    /// How the target varies: gaussian, binomial, poisson, gamma, tweedie or negative-binomial.
    #[setting(default = Family::Gaussian)]
    family: Family,
    /// The function of the mean that is linear; `auto` is identity for gaussian, logit for binomial and otherwise log.
    #[setting(none = "auto")]
    link: Option<Link>,
    /// For `tweedie`, the power of the mean that the variance follows; `auto` is 1.5.
    #[setting(none = "auto", range = at_least(1).at_most(5))]
    power: Option<f64>,
    /// For `negative-binomial`, the α of the variance μ + αμ²; `auto` estimates it by maximum likelihood.
    #[setting(none = "auto", range = positive())]
    dispersion: Option<f64>,
    /// The strength of the penalty, against half the mean deviance.
    #[setting(default = 0.0, range = non_negative(), search = log(1e-6, 1.0))]
    alpha: f64,
    /// The fraction of the penalty that is L1: 0 is ridge and 1 the lasso.
    #[setting(default = 0.0, range = at_least(0).at_most(1))]
    l1_ratio: f64,
    /// Whether the penalty is on the coefficients per standard deviation, and not in the columns' own units.
    #[setting(default = true)]
    standardize: bool,
    /// Whether to fit an intercept. It is never penalised.
    #[setting(default = true)]
    intercept: bool,
    /// The standard errors of an unpenalised fit: `classical`, robust (`hc0`, `hc1`, `hc3`), or `cluster` by the groups.
    #[setting(default = StandardErrors::Classical)]
    errors: StandardErrors,
    /// Whether a row of weight w counts as w observations, and not as one with 1 / w of the variance.
    #[setting(default = false)]
    frequency_weights: bool,
    /// The length of a Newton step that counts as converged, relative to the root of the null deviance.
    #[setting(default = 1e-8, range = non_negative())]
    tol: f64,
    /// The most iterations; `auto` is 100, or 5000 of L-BFGS for over 2,000 coefficients.
    #[setting(none = "auto", range = at_least(1))]
    max_iter: Option<usize>,
}

impl Glm {
    /// The Gaussian family without a penalty, which is least squares.
    pub fn new() -> Self {
        Self::default()
    }

    /// Checks the settings, and refuses the first row whose target the family cannot have.
    ///
    /// `fit` does this too. Call it before steps that would number the rows anew.
    pub fn check(&self, data: &Dataset<'_>) -> Result<()> {
        self.check_ranges()?;
        let links = self.family.links();
        if let Some(link) = self.link.filter(|link| !links.contains(link)) {
            let names = Vec::from_iter(links.iter().map(|own| own.name())).join(", ");
            let must_be = format!("one of {names} for the {} family", self.family.title());
            return Err(Error::setting("link", link.name(), must_be));
        }
        if let Some(power) = self.power.filter(|_| self.family != Family::Tweedie) {
            return Err(Error::setting("power", power, "left out unless `family` is `tweedie`"));
        }
        if let Some(dispersion) = self.dispersion.filter(|_| self.family != Family::NegativeBinomial) {
            let must_be = "left out unless `family` is `negative-binomial`";
            return Err(Error::setting("dispersion", dispersion, must_be));
        }
        self.response().check_target(data, "family")
    }

    /// A dispersion that is to be estimated starts at 0, the Poisson.
    fn response(&self) -> Response {
        let parameter = match self.family {
            Family::Tweedie => self.power.unwrap_or(USUAL_POWER),
            _ => self.dispersion.unwrap_or(0.0),
        };
        Response { family: self.family, link: self.link.unwrap_or(self.family.links()[0]), parameter }
    }

    fn estimates_dispersion(&self) -> bool {
        self.family == Family::NegativeBinomial && self.dispersion.is_none()
    }

    fn is_penalized(&self) -> bool {
        self.alpha > 0.0
    }
}

impl Fit for Glm {
    type Model = GlmModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<GlmModel> {
        self.check(data)?;
        let who = format!("{NAME} of the {} `family`", self.family.title());
        let data = data.admit(&who, &self.capabilities())?;
        self.errors.check(&data)?;
        // From inside the pool, handing out the passes does not put this thread to sleep.
        rayon::scope(|_| fit::fit(self, &data, context))
    }

    fn capabilities(&self) -> Capabilities {
        let classifies = self.family == Family::Binomial;
        Capabilities::new(if classifies { &[Task::Classify, Task::Regress] } else { &[Task::Regress] })
            .categories(true)
            .sparse(true)
            .weights(true)
            .offsets(true)
            .probabilities(classifies)
            .wants_independent_columns(!self.is_penalized())
            .wants_few_columns(!self.is_penalized())
            .suits_wide_sparse(self.is_penalized())
    }
}
