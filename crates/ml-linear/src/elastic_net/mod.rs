//! Lasso and elastic net.

mod columns;
mod correlations;
mod cross_validation;
mod descent;
mod extrapolation;
mod problem;

use ml_core::{Capabilities, Context, Dataset, Fit, FitReport, Matrix, Result, Task, validate};

use crate::PenalizedModel;
use crate::linear_map::{LinearMap, intercept_setter};
pub use cross_validation::ElasticNetCv;
use problem::Standard;

/// A fitted [`Lasso`].
pub type LassoModel = PenalizedModel;
/// A fitted [`ElasticNet`].
pub type ElasticNetModel = PenalizedModel;

/// Elastic net: minimises Σ wᵢ (yᵢ − b − β·xᵢ)² / (2 Σw) + α·ρ‖β‖₁ + α(1 − ρ)‖β‖²/2, where ρ is `l1_ratio`.
///
/// The L2 part lets correlated columns share their weight, where the lasso would pick one.
///
/// ```
/// use ml_linear::{ElasticNet, prelude::*};
///
/// let data = Dataset::new(Features::from_rows(&[[-1.0, -1.0], [1.0, 1.0]]), &[-3.0, 3.0])?;
/// let model = ElasticNet::new().alpha(1.0).l1_ratio(0.5).fit(&data)?;
/// assert!(model.coefficients().iter().all(|b| (b - 1.0).abs() < 1e-6)); // (3 − ½) / (2 + ½)
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ElasticNet {
    alpha: f64,
    l1_ratio: f64,
    tol: f64,
    max_iter: usize,
    intercept: bool,
}

impl Default for ElasticNet {
    fn default() -> Self {
        Self { alpha: 1.0, l1_ratio: 0.5, tol: 1e-10, max_iter: 10_000, intercept: true }
    }
}

impl ElasticNet {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    ml_core::setters! {
        /// The strength of the penalty, above 0 (default 1).
        alpha: f64;
        /// The share of the penalty that is L1, from 0 to 1 (default 0.5).
        l1_ratio: f64;
        /// Converged when the duality gap is at most this times the variance of the target (default 1e-10).
        tol: f64;
        /// The most passes of coordinate descent over the working set (default 10,000).
        max_iter: usize;
    }

    intercept_setter!();

    /// The same learner, but choosing alpha by cross-validation along the path.
    pub fn cross_validated(self) -> ElasticNetCv {
        ElasticNetCv::new(self)
    }

    /// `count` alphas, evenly spaced in the logarithm, from the least that makes every coefficient 0 down to 10⁻³ of it.
    pub fn alphas(&self, data: &Dataset<'_>, count: usize) -> Result<Vec<f64>> {
        validate::at_least("n_alphas", count, 1)?;
        validate::matrix_size("the path", count, data.n_columns(), "ask for fewer alphas")?;
        let data = self.admit(data)?;
        // As the L1 share goes to 0 no alpha zeroes the coefficients, so the start is capped.
        let top = Some(
            Standard::new(&data, self.intercept, self.name())?.critical_penalty() / self.l1_ratio.max(1e-3),
        );
        let top = top.filter(|top| top.is_normal()).unwrap_or(1.0);
        Ok((0..count).map(|k| top * 1e-3f64.powf(k as f64 / (count - 1).max(1) as f64)).collect())
    }

    /// The model for each of `alphas`, each started from the one before. Falling alphas are fastest.
    pub fn path(&self, data: &Dataset<'_>, alphas: &[f64]) -> Result<Vec<ElasticNetModel>> {
        alphas.iter().try_for_each(|&alpha| validate::positive("alphas", alpha))?;
        let mut models = Vec::new();
        self.follow_path(data, alphas, &Context::new(), &mut |model| {
            models.push(model);
            Ok(())
        })?;
        Ok(models)
    }

    fn follow_path(
        &self,
        data: &Dataset,
        alphas: &[f64],
        context: &Context,
        visit: &mut dyn FnMut(PenalizedModel) -> Result<()>,
    ) -> Result<()> {
        let data = self.admit(data)?;
        let problem = Standard::new(&data, self.intercept, self.name())?;
        let mut coefficients = vec![0.0; data.n_columns()];
        let mut known = problem.correlations();
        alphas.iter().try_for_each(|&alpha| {
            let penalty = problem.penalty(alpha * self.l1_ratio, alpha * (1.0 - self.l1_ratio));
            let report = descent::minimize(
                &problem,
                &penalty,
                &mut coefficients,
                &mut known,
                self.tol,
                self.max_iter,
                context,
            )?;
            let map = problem.linear_map(&coefficients, data.features().schema()).finite(self.name())?;
            visit(PenalizedModel { map, output: data.output(), alpha, report: Some(report) })
        })
    }

    fn name(&self) -> &'static str {
        if self.l1_ratio == 1.0 { "lasso" } else { "elastic-net" }
    }

    fn admit<'a>(&self, data: &Dataset<'a>) -> Result<Dataset<'a>> {
        validate::unit_interval("l1_ratio", self.l1_ratio)?;
        validate::non_negative("tol", self.tol)?;
        validate::at_least("max_iter", self.max_iter, 1)?;
        data.admit(self.name(), &self.capabilities())
    }

    /// The last model of a path.
    fn end_of_path(&self, data: &Dataset, alphas: &[f64], context: &Context) -> Result<PenalizedModel> {
        let mut last = None;
        self.follow_path(data, alphas, context, &mut |model| {
            last = Some(model);
            Ok(())
        })?;
        last.ok_or_else(|| ml_core::Error::setting("alphas", "empty", "at least one value"))
    }
}

impl Fit for ElasticNet {
    type Model = ElasticNetModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<ElasticNetModel> {
        validate::positive("alpha", self.alpha)?;
        self.end_of_path(data, &[self.alpha], context)
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::new(&[Task::Regress]).sparse(true).weights(true).wants_scaling(true)
    }
}

/// The lasso: minimises Σ wᵢ (yᵢ − b − β·xᵢ)² / (2 Σw) + α‖β‖₁, which sets some coefficients exactly to 0.
///
/// ```
/// use ml_linear::{Lasso, prelude::*};
///
/// let data = Dataset::new(Features::from_rows(&[[-1.0, 0.1], [1.0, -0.1]]), &[-3.0, 3.0])?;
/// let model = Lasso::new().alpha(0.5).fit(&data)?;
/// assert!((model.coefficients()[0] - 2.5).abs() < 1e-9 && model.coefficients()[1] == 0.0);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Lasso(ElasticNet);

impl Default for Lasso {
    fn default() -> Self {
        Self(ElasticNet::new().l1_ratio(1.0))
    }
}

macro_rules! as_elastic_net {
    ($($setting:ident: $type:ty),*) => {$(
        #[doc = concat!("As [`ElasticNet::", stringify!($setting), "`].")]
        #[must_use]
        pub fn $setting(self, $setting: $type) -> Self {
            Self(self.0.$setting($setting))
        }
    )*};
}

impl Lasso {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    as_elastic_net!(alpha: f64, tol: f64, max_iter: usize, intercept: bool);

    /// As [`ElasticNet::cross_validated`].
    pub fn cross_validated(self) -> ElasticNetCv {
        self.0.cross_validated()
    }

    /// As [`ElasticNet::alphas`].
    pub fn alphas(&self, data: &Dataset<'_>, count: usize) -> Result<Vec<f64>> {
        self.0.alphas(data, count)
    }

    /// As [`ElasticNet::path`].
    pub fn path(&self, data: &Dataset<'_>, alphas: &[f64]) -> Result<Vec<LassoModel>> {
        self.0.path(data, alphas)
    }
}

impl Fit for Lasso {
    type Model = LassoModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<LassoModel> {
        self.0.fit_with(data, context)
    }

    fn capabilities(&self) -> Capabilities {
        self.0.capabilities()
    }
}

/// Ridge as an elastic net with no L1 part, one output at a time.
pub(crate) fn sparse_ridge(
    data: &Dataset,
    alpha: f64,
    intercept: bool,
    context: &Context,
) -> Result<PenalizedModel> {
    let net = ElasticNet::new().alpha(alpha / data.total_weight()).l1_ratio(0.0).intercept(intercept);
    let y = data.target().matrix()?;
    let fit = |c: usize| net.fit_with(&data.clone().with_target(y.column(c))?, context);
    let parts = ml_core::parallel::try_map(y.n_columns(), fit)?;
    let weights = Matrix::from_fn(parts.len(), data.n_columns(), |c, j| parts[c].coefficients()[j]);
    let at_centre = parts.iter().map(|part| part.map.at_centre[0]).collect();
    let map = LinearMap::new(data.features().schema(), parts[0].map.centre.clone(), weights, at_centre);
    let worst = parts
        .iter()
        .filter_map(|part| part.report.clone())
        .max_by_key(|r: &FitReport| (!r.converged(), r.iterations()));
    Ok(PenalizedModel { map, output: data.output(), alpha, report: worst })
}
