//! Support vector regression.
//!
//! Smola and Schölkopf (2004), "A tutorial on support vector regression".

use ml_core::graph::{Answers, Values};
use ml_core::internal::weights;
use ml_core::linalg::Moments;
use ml_core::persist::{Node, Persist, require};
use ml_core::settings::{InRange, Settings};
use ml_core::{Capabilities, Context, Dataset, Features, Fit, Output, Predict, Prediction, Result, Task};

use crate::Machine;
use crate::costs::costs;
use crate::evaluator::Shortcuts;
use crate::kernel::{Gamma, Kernel, KernelSettings, kernel_settings_setters};
use crate::machine::{Machines, MachinesWire, support_getters};
use crate::smo::{Problem, SmoSettings, Variable, allows_single_precision, solver_setters};
use crate::training::Training;

pub(crate) const NAME: &str = "svr";

/// Support vector regression, which ignores errors within a tube.
///
/// ```text
/// minimise  ½‖w‖² + c Σ weightᵢ · max(0, |yᵢ − w·φ(xᵢ) − b| − ε)
/// ```
///
/// The defaults of `c`, ε and `tol` are in proportion to the target's standard deviation, so that the fit is the same
/// in any units of the target.
///
/// ```
/// use ml_kernel::{Kernel, Svr, prelude::*};
///
/// let data = Dataset::new(Features::from_column(&[0.0, 1.0, 2.0]), &[0.0, 2.0, 4.0])?;
/// let model = Svr::new().kernel(Kernel::Linear).c(100.0).epsilon(0.5).fit(&data)?;
/// // The flattest line that stays within 0.5 of every point.
/// assert_eq!((model.machine().coefficients(), model.machine().intercept()), (Some(vec![1.5]), 0.5));
/// # Ok::<(), ml_kernel::ml_core::Error>(())
/// ```
#[derive(Clone, Debug, Settings)]
pub struct Svr {
    #[setting(flatten)]
    kernel: KernelSettings,
    /// The cost of an error outside the tube, where larger fits more closely; `auto` is the target's standard deviation.
    ///
    /// With `auto`, row weights that average below 1 are scaled to average 1.
    #[setting(none = "auto", range = positive(), search = log(1e-2, 1e4))]
    c: Option<f64>,
    /// The half-width ε of the tube of free errors, in the target's units; `auto` is 0.1 of its standard deviation.
    #[setting(none = "auto", range = non_negative())]
    epsilon: Option<f64>,
    /// The largest violation of the KKT conditions that counts as converged; `auto` is 0.001, of the target's standard
    /// deviation if `c` is `auto`.
    ///
    /// It is otherwise in the target's units, or relative to its half-range if that is below 1.
    #[setting(none = "auto", range = positive())]
    tol: Option<f64>,
    #[setting(flatten)]
    solver: SmoSettings,
}

impl Svr {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    kernel_settings_setters!(kernel);
    solver_setters!(solver);
}

impl Fit for Svr {
    type Model = SvrModel;

    fn capabilities(&self) -> Capabilities {
        Capabilities::new(&[Task::Regress])
            .sparse(true)
            .weights(true)
            .wants_scaling(self.kernel.wants_scaling())
    }

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<SvrModel> {
        self.check_ranges()?;
        let training = Training::new(NAME, data, &self.capabilities(), &self.kernel, context)?;
        let y = training.target.values()?;
        let moments = Moments::of(y, Some(&training.weights));
        let unit = if moments.sd() > 0.0 { moments.sd() } else { 1.0 };
        let c = self.c.unwrap_or_else(|| unit / weights::default_penalty_scale(data));
        let costs = costs(c, training.weights.iter().copied())?;
        let half_range = moments.max() / 2.0 - moments.min() / 2.0;
        let middle = moments.min() + half_range;
        let tol_unit = if self.tol.is_none() && self.c.is_none() { unit } else { half_range.min(1.0) };
        // Below 10⁻¹² of the range, the gradient is rounding error.
        let tol = (self.tol.unwrap_or(1e-3) * tol_unit).max(1e-12 * half_range);
        let cache = self.solver.reserve_cache(training.n_rows(), context);
        let shortcuts =
            Shortcuts { centre_linear: true, single_precision: allows_single_precision(&costs, tol) };
        let evaluator = training.evaluator(&self.kernel, shortcuts)?;
        let variable = |row: usize| Variable {
            row,
            target: y[row] - middle,
            lower: -costs[row],
            upper: costs[row],
            beta: 0.0,
        };
        let variables = (0..y.len()).map(variable).collect();
        let problem = Problem {
            training: &training,
            evaluator: &evaluator,
            settings: self.solver,
            tol,
            cache_bytes: cache.bytes(),
            variables,
            epsilon: self.epsilon.unwrap_or(0.1 * unit),
            parallel: true,
        };
        let mut solution =
            problem.solve(&|steps, limit, dual| context.progress("iteration", steps, limit, Some(dual)))?;
        solution.bias += middle;
        Ok(SvrModel {
            machines: Machines::new(data, &training, evaluator, vec![solution]),
            output: data.output(),
        })
    }
}

/// A fitted [`Svr`].
#[derive(Clone, Debug)]
pub struct SvrModel {
    machines: Machines,
    output: Output,
}

impl SvrModel {
    support_getters!();

    /// The fitted function, with its multipliers, slacks and objectives.
    pub fn machine(&self) -> Machine<'_> {
        self.machines.get(0)
    }
}

impl Predict for SvrModel {
    ml_core::accessors!(schema: machines.expansion.schema, output: output, report: machines.report);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        Ok(Answers::of_values(self.machines.expansion.graph(x)?))
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        Ok(self.machines.expansion.values(NAME, x)?.into())
    }
}

impl Persist for SvrModel {
    fn to_node(&self) -> Result<Node> {
        Node::new(NAME, 1, &(&self.output, self.machines.to_wire()?))
    }

    fn from_node(node: Node) -> Result<Self> {
        let (output, machines): (Output, MachinesWire) = node.decode(NAME, 1)?;
        require(output.task() == Task::Regress, "the target is not one real value")?;
        Ok(Self { machines: Machines::from_wire(machines, 1)?, output })
    }
}
