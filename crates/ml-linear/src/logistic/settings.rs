//! The settings.

use ml_core::internal::weights;
use ml_core::optimize::Schedule;
use ml_core::settings::{Choice, InRange, Settings};
use ml_core::{Capabilities, ClassWeight, Context, Dataset, Error, Fit, Result, Task};

use super::{LogisticRegressionModel, NAME};
use crate::StandardErrors;

/// The penalty on the coefficients.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Choice)]
#[non_exhaustive]
pub enum Penalty {
    /// ½‖β‖².
    L2,
    /// ‖β‖₁, which sets some coefficients exactly to 0.
    L1,
    /// ρ‖β‖₁ + ½(1 − ρ)‖β‖², where ρ is `l1_ratio`.
    ElasticNet,
    /// Plain maximum likelihood.
    None,
}

/// What a row costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Choice)]
#[non_exhaustive]
pub enum Loss {
    /// −ln p(y | x), which is convex.
    LogLoss,
    /// Half the squared distance from the probabilities to the true class; for two classes, ½(p − y)².
    ///
    /// It is **not convex**: the fit finds a local minimum, and a confidently wrong row pulls on it very little.
    SquaredError,
}

/// The method that minimises the objective.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Choice)]
#[non_exhaustive]
pub enum Solver {
    /// L-BFGS, restarted from the exact Hessian as often as that pays: every step or two on narrow data, and never
    /// with more than 2,000 unknowns, an L1 penalty or the squared error.
    Auto,
    /// Newton-Raphson, which here is iteratively reweighted least squares.
    Newton,
    /// L-BFGS alone. Besides `Auto`, it is the only solver for an L1 penalty.
    Lbfgs,
    /// Batch gradient descent, by line search unless `learning_rate` is given.
    GradientDescent,
    /// Mini-batch stochastic gradient descent; an iteration is an epoch.
    Sgd,
}

/// Logistic regression: minimises C · Σ wᵢ loss(yᵢ, xᵢ) + penalty(β).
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
/// assert!((model.coefficient_matrix().row(0)[0] - 9f64.ln()).abs() < 1e-6); // the odds go from 1:3 to 3:1
/// assert!((model.predict_proba(data.features())?.of("yes")?[0] - 0.25).abs() < 1e-7);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct LogisticRegression {
    /// The weight of the data against the penalty; `auto` is 1, or more for weights averaging below 1.
    ///
    /// A smaller C shrinks more. With `auto`, row weights that average below 1 are scaled to average 1.
    #[setting(none = "auto", range = positive(), search = log(1e-3, 1e3))]
    pub(super) c: Option<f64>,
    /// The penalty on the coefficients.
    #[setting(default = Penalty::L2)]
    pub(super) penalty: Penalty,
    /// For `elastic-net`, the fraction of the penalty that is L1; `none` is 0.5.
    ///
    /// It must not contradict another penalty.
    #[setting(range = at_least(0).at_most(1))]
    l1_ratio: Option<f64>,
    /// The loss of one row; `squared-error` is not convex.
    #[setting(default = Loss::LogLoss)]
    pub(super) loss: Loss,
    /// Factors on the row weights by class: `none`, `balanced`, or a list such as `[yes=5,no=1]`.
    #[setting(default = ClassWeight::Uniform)]
    pub(super) class_weight: ClassWeight,
    /// The method that minimises the objective; `auto` is L-BFGS, restarted from the exact Hessian where that pays.
    #[setting(default = Solver::Auto)]
    pub(super) solver: Solver,
    /// The largest gradient component that counts as converged.
    ///
    /// The gradient is that of the mean objective, on standardised columns.
    #[setting(default = 1e-8, range = non_negative())]
    pub(super) tol: f64,
    /// The most iterations; `none` is 5000, or 100 epochs of `sgd`.
    #[setting(range = at_least(1))]
    pub(super) max_iter: Option<usize>,
    /// The rate on standardised columns; `none` is a line search for `gradient-descent` and 1 for `sgd`.
    #[setting(range = positive())]
    pub(super) learning_rate: Option<f64>,
    /// How SGD's rate falls.
    #[setting(default = Schedule::InverseTime(0.005), no_key)]
    pub(super) schedule: Schedule,
    /// The rows per update of `sgd`.
    #[setting(default = 32, range = at_least(1))]
    pub(super) batch: usize,
    /// Whether to fit an intercept. It is not penalised, unless `intercept_scaling` is given.
    #[setting(default = true)]
    pub(super) intercept: bool,
    /// Makes the intercept the penalised weight of a constant column of this value, as in LIBLINEAR.
    #[setting(range = positive())]
    intercept_scaling: Option<f64>,
    /// Whether a row of weight w counts as w observations, and not as one.
    ///
    /// If each row is one, the uncertainty of the fit does not depend on the scale of the weights.
    #[setting(default = false)]
    pub(super) frequency_weights: bool,
    /// The standard errors of an unpenalised fit: `classical`, robust (`hc0`, `hc1`, `hc3`), or `cluster` by the groups.
    #[setting(default = StandardErrors::Classical)]
    pub(super) errors: StandardErrors,
}

impl LogisticRegression {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// The factors on ‖β‖₁ and on ½‖β‖².
    pub(super) fn penalty_fractions(&self) -> (f64, f64) {
        match self.penalty {
            Penalty::L2 => (0.0, 1.0),
            Penalty::L1 => (1.0, 0.0),
            Penalty::ElasticNet => self.l1_ratio.map_or((0.5, 0.5), |ratio| (ratio, 1.0 - ratio)),
            Penalty::None => (0.0, 0.0),
        }
    }

    /// The value of the constant column, if the intercept is penalised.
    fn constant(&self) -> Option<f64> {
        if self.intercept && self.penalty != Penalty::None { self.intercept_scaling } else { None }
    }

    /// For a fit that never has all the rows. `how` says in what way it gets them.
    pub(super) fn require_free_intercept(&self, how: &str) -> Result<()> {
        match self.constant() {
            Some(value) => Err(Error::setting("intercept_scaling", value, format!("left out {how}"))),
            None => Ok(()),
        }
    }

    /// Checks the settings, and returns `data` with the class weights in its row weights.
    pub(super) fn admit<'a>(&self, data: &Dataset<'a>) -> Result<Dataset<'a>> {
        self.check_ranges()?;
        if let Some(ratio) = self.l1_ratio.filter(|&ratio| ratio != self.penalty_fractions().0) {
            return Err(Error::setting("l1_ratio", ratio, "left out unless `penalty` is `elastic-net`"));
        }
        let refuse = |must_be: &str| Err(Error::setting("solver", format!("{:?}", self.solver), must_be));
        if self.penalty_fractions().0 > 0.0 && !matches!(self.solver, Solver::Auto | Solver::Lbfgs) {
            return refuse("`auto` or `lbfgs` for an L1 penalty");
        } else if self.loss == Loss::SquaredError && self.solver == Solver::Newton {
            return refuse("another for the squared error, which is not convex");
        }
        let mut data = data.admit(NAME, &self.capabilities())?;
        self.errors.check(&data)?;
        if data.offsets().is_some() && data.labels()?.present_codes().len() != 2 {
            return Err(Error::unsupported("an offset needs values or two classes; leave it out"));
        }
        if self.errors == StandardErrors::Hc3 && data.labels()?.present_codes().len() > 2 {
            return Err(Error::setting("errors", "hc3", "another for more than two classes"));
        }
        if self.c.is_none() && self.penalty != Penalty::None && weights::default_penalty_scale(&data) < 1.0 {
            data = weights::normalized(&data)?;
        }
        if let [only] = &data.labels()?.classes()[..] {
            let class = ml_core::internal::text::quoted(&only.to_string());
            return Err(Error::data(format!(
                "every row has class {class}; {NAME} needs at least two classes"
            )));
        }
        let Some(factors) = self.class_weight.factors(&data)? else { return Ok(data) };
        let weight = |(i, &code): (usize, &u32)| {
            factors[code as usize] * data.weights().map_or(1.0, |weights| weights[i])
        };
        let weights: Vec<f64> = data.labels()?.codes().iter().enumerate().map(weight).collect();
        data.with_weights(weights)
    }
}

impl Fit for LogisticRegression {
    type Model = LogisticRegressionModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<LogisticRegressionModel> {
        let data = self.admit(data)?;
        match self.constant() {
            Some(value) => super::constant_column::fit(self, value, &data, context),
            None => super::fit::fit(self, &data, context),
        }
    }

    fn capabilities(&self) -> Capabilities {
        let linear = Capabilities::new(&[Task::Classify]).sparse(true).weights(true).probabilities(true);
        let unpenalized = self.penalty == Penalty::None;
        linear
            .offsets(self.solver != Solver::Sgd)
            .wants_scaling(!unpenalized)
            .wants_independent_columns(unpenalized && self.intercept)
            .wants_few_columns(unpenalized)
            .suits_wide_sparse(!unpenalized)
    }
}
