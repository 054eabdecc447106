//! Linear support vector classification.

mod constant_column;
mod dual;
mod model;
mod newton;
mod primal;

use ml_core::settings::{Choice, InRange, Settings};
use ml_core::{
    Capabilities, Context, Dataset, Error, Fit, FitReport, Matrix, Result, StopReason, Task, matrix_bytes,
    parallel, validate,
};

pub use self::model::LinearSvcModel;
use crate::ClassWeight;
use crate::centring::{centre, column_moments};
use crate::costs::ClassCosts;
use crate::kernel::KernelSettings;
use crate::machine::joint_report;
use crate::training::Training;

pub(crate) const NAME: &str = "linear-svc";

/// What a row pays for its slack ξ = max(0, 1 − y f(x)).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Choice)]
#[non_exhaustive]
pub enum Loss {
    /// ξ.
    Hinge,
    /// ξ².
    SquaredHinge,
}

/// What the weights pay for their size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Choice)]
#[non_exhaustive]
pub enum Penalty {
    /// ½‖w‖².
    #[default]
    L2,
    /// ‖w‖₁, which sets weights to exactly 0. It needs [`Loss::SquaredHinge`].
    L1,
}

/// A linear support vector classifier whose cost grows with the number of non-zero values, not of pairs of rows.
///
/// ```text
/// minimise  penalty(w) + Σ cᵢ loss(max(0, 1 − yᵢ (w·xᵢ + b)))      cᵢ = c × row weight × class weight
/// ```
///
/// Unlike in LIBLINEAR, b is by default not penalised: on two classes the defaults give the solution of [`Svc`](crate::Svc) with the linear
/// kernel, and shifting a column changes no prediction. With more than two classes each is set against the rest,
/// and a tie goes to the first. The seed orders the coordinates.
///
/// ```
/// use ml_kernel::{LinearSvc, prelude::*};
///
/// let data = Dataset::new(Features::from_column(&[-1.0, 1.0]), &[0, 1])?;
/// let model = LinearSvc::new().c(0.1).fit(&data)?;
/// assert!((model.coefficient_matrix().row(0)[0] - 0.2).abs() < 1e-9);
/// # Ok::<(), ml_kernel::ml_core::Error>(())
/// ```
#[derive(Clone, Debug, Settings)]
pub struct LinearSvc {
    /// The cost of slack, where larger fits more closely; `auto` is 1, or more for weights averaging below 1.
    ///
    /// With `auto`, row weights that average below 1 are scaled to average 1.
    #[setting(none = "auto", range = positive(), search = log(1e-3, 1e2))]
    c: Option<f64>,
    /// The loss of one row; `auto` is the hinge for two classes and the `l2` penalty, and otherwise the squared hinge.
    #[setting(none = "auto")]
    loss: Option<Loss>,
    /// The penalty on the coefficients; `l1` needs the squared hinge.
    #[setting(default = Penalty::L2)]
    penalty: Penalty,
    /// Factors on `c` by class: `none`, `balanced`, or a list such as `[yes=5,no=1]`.
    #[setting(default = ClassWeight::Uniform)]
    class_weight: ClassWeight,
    /// With over two classes, whether `class_weight` also applies to the rest that a class is set against.
    #[setting(default = true)]
    weigh_rest: bool,
    /// Whether to fit an intercept. It is not penalised, unless `intercept_scaling` is given.
    #[setting(default = true)]
    intercept: bool,
    /// Makes the intercept the penalised weight of a constant column of this value, as in LIBLINEAR.
    #[setting(none = "none", range = positive())]
    intercept_scaling: Option<f64>,
    /// The largest violation of the KKT conditions that counts as converged.
    ///
    /// It is in units of the margin, or with the L1 penalty a weight's slope over the root of its curvature.
    #[setting(default = 1e-3, range = positive())]
    tol: f64,
    /// The most work for one machine, in passes over the data.
    #[setting(default = 1000, range = at_least(1))]
    max_iter: usize,
}

impl LinearSvc {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    fn checked_loss(&self, n_classes: usize) -> Result<Loss> {
        match (self.penalty, self.loss) {
            (Penalty::L1, Some(Loss::Hinge)) => {
                Err(Error::setting("loss", "hinge", "the squared hinge when `penalty` is L1"))
            }
            (Penalty::L1, _) => Ok(Loss::SquaredHinge),
            (Penalty::L2, Some(loss)) => Ok(loss),
            // Under the hinge, a class amid the rest often gets w = 0, whose score says nothing.
            (Penalty::L2, None) if n_classes > 2 => Ok(Loss::SquaredHinge),
            (Penalty::L2, None) => Ok(Loss::Hinge),
        }
    }
}

/// One class against the rest.
struct Problem<'a> {
    settings: &'a LinearSvc,
    loss: Loss,
    /// ±1 for each row.
    signs: Vec<f64>,
    costs: &'a [f64],
    context: Context<'a>,
}

/// The solution of one [`Problem`].
struct Hyperplane {
    weights: Vec<f64>,
    bias: f64,
    /// The multiplier of each row.
    alphas: Vec<f64>,
    report: FitReport,
}

impl Problem<'_> {
    /// The primal objective, given the decision values of the rows.
    fn objective(&self, weights: &[f64], values: impl Iterator<Item = f64>) -> f64 {
        let loss = |((value, sign), cost): ((f64, &f64), &f64)| {
            let slack = (1.0 - sign * value).max(0.0);
            cost * if self.loss == Loss::Hinge { slack } else { slack * slack }
        };
        let penalty = |w: &f64| if self.settings.penalty == Penalty::L1 { w.abs() } else { 0.5 * w * w };
        weights.iter().map(penalty).sum::<f64>()
            + values.zip(&self.signs).zip(self.costs).map(loss).sum::<f64>()
    }
}

impl Fit for LinearSvc {
    type Model = LinearSvcModel;

    fn capabilities(&self) -> Capabilities {
        Capabilities::new(&[Task::Classify])
            .sparse(true)
            .weights(true)
            .wants_scaling(true)
            .suits_wide_sparse(true)
    }

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<LinearSvcModel> {
        self.check_ranges()?;
        if let Some(value) = self.intercept_scaling.filter(|_| self.intercept) {
            return constant_column::fit(self, value, data, context);
        }
        let loss = self.checked_loss(data.output().width())?;
        let mut training =
            Training::new(NAME, data, &self.capabilities(), &KernelSettings::default(), context)?;
        let ClassCosts { present, one_sided, costs } =
            ClassCosts::new(NAME, data, &training, self.c, &self.class_weight)?;
        let positives = if present.len() == 2 { &present[1..] } else { &present };
        let rest_costs = if self.weigh_rest || present.len() == 2 {
            costs.clone()
        } else {
            ClassCosts::new(NAME, data, &training, self.c, &ClassWeight::Uniform)?.costs
        };
        let remedy = "use fewer classes or columns";
        let bytes = 2.0 * matrix_bytes(positives.len(), data.n_columns() + training.n_rows());
        let _memory = context.reserve("the weights and multipliers", bytes, remedy)?;
        validate::matrix_size("the weights", positives.len(), data.n_columns(), remedy)?;

        let moments = if self.intercept {
            column_moments(&training.rows, Some(&training.weights))?
        } else {
            Vec::new()
        };
        let origin = centre(&training.rows, &moments);
        let mut rows = std::mem::replace(&mut training.rows, origin.blank()).moved(origin.row(0), 1.0);
        if !ml_core::linalg::dot(rows.values(), rows.values()).is_finite() {
            return Err(data.features().non_finite_cause(NAME));
        }
        if 4 * rows.values().iter().filter(|&&value| value != 0.0).count() < rows.values().len() {
            rows = rows.to_sparse();
        }
        let columns = (self.penalty == Penalty::L1).then(|| primal::Columns::new(&rows)).transpose()?;
        let codes = training.target.labels()?.codes();
        let planes = parallel::try_map(positives.len(), |m| {
            if let Some(bias) = one_sided {
                let report = FitReport::new(StopReason::Converged, 0, vec![0.0]);
                return Ok(Hyperplane {
                    weights: vec![0.0; data.n_columns()],
                    bias,
                    alphas: Vec::new(),
                    report,
                });
            }
            let signs = codes.iter().map(|&code| if code == positives[m] { 1.0 } else { -1.0 }).collect();
            let cost = |i: usize| if codes[i] == positives[m] { costs[i] } else { rest_costs[i] };
            let costs = Vec::from_iter((0..codes.len()).map(cost));
            let problem = Problem { settings: self, loss, signs, costs: &costs, context: context.member(m) };
            if let Some(columns) = &columns {
                return primal::solve(&problem, columns);
            }
            if loss == Loss::SquaredHinge
                && newton::suits(&rows)
                && let Some(plane) = newton::solve(&problem, &rows)?
            {
                return Ok(plane);
            }
            dual::solve(&problem, &rows)
        })?;

        let weights = Matrix::from_fn(planes.len(), data.n_columns(), |m, j| planes[m].weights[j]);
        let intercepts: Vec<f64> =
            planes.iter().map(|plane| plane.bias - origin.row(0).dot(&plane.weights)).collect();
        let multipliers = planes.iter().map(|plane| {
            let support = plane.alphas.iter().enumerate().filter(|(_, alpha)| **alpha > 0.0);
            let by_row = support.flat_map(|(i, alpha)| {
                training.copies(i).map(move |(number, fraction)| (number, alpha * fraction))
            });
            let mut by_row: Vec<(usize, f64)> = by_row.collect();
            by_row.sort_unstable_by_key(|&(number, _)| number);
            by_row
        });
        let multipliers = multipliers.collect();
        let report = joint_report(planes.into_iter().map(|plane| plane.report).collect());
        if !weights.is_finite() || !intercepts.iter().chain(report.history()).all(|v| v.is_finite()) {
            return Err(data.features().non_finite_cause(NAME));
        }
        let schema = data.features().schema().clone();
        let output = data.output();
        LinearSvcModel::new(model::Wire { present, schema, output, weights, intercepts, multipliers, report })
    }
}
