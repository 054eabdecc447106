//! Support vector regression.

use ml_core::linalg::Moments;
use ml_core::persist::{Node, Persist, require};
use ml_core::{
    Capabilities, Context, Dataset, Features, Fit, Output, Predict, Prediction, Result, Task, validate,
};

use crate::Machine;
use crate::costs::costs;
use crate::evaluator::Liberties;
use crate::kernel::{KernelSettings, kernel_setters};
use crate::machine::{Machines, MachinesWire, support_getters};
use crate::smo::{Problem, SolverSettings, Variable, solver_setters};
use crate::training::Training;

const NAME: &str = "svr";

/// Support vector regression, which ignores errors within a tube.
///
/// ```text
/// minimise  ½‖w‖² + c Σ weightᵢ · max(0, |yᵢ − w·φ(xᵢ) − b| − ε)
/// ```
///
/// `tol` is in the units of the target; if the target's half-range is below 1, it is relative to that.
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
#[derive(Clone, Debug)]
pub struct Svr {
    kernel: KernelSettings,
    solver: SolverSettings,
    c: f64,
    epsilon: f64,
}

impl Default for Svr {
    fn default() -> Self {
        Self { kernel: KernelSettings::default(), solver: SolverSettings::default(), c: 1.0, epsilon: 0.1 }
    }
}

impl Svr {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    ml_core::setters! {
        /// The cost of a unit of error outside the tube; larger fits the training rows more closely. Default: 1.
        c: f64;
        /// The tube's half-width ε, in the units of the target. Default: 0.1.
        epsilon: f64;
    }

    kernel_setters!();
    solver_setters!();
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
        validate::positive("c", self.c)?;
        validate::non_negative("epsilon", self.epsilon)?;
        self.solver.check()?;
        let training = Training::new(NAME, data, &self.capabilities(), &self.kernel)?;
        let (y, costs) = (training.target.values()?, costs(self.c, training.weights.iter().copied())?);
        let range = Moments::of(y, None);
        let half_range = range.max() / 2.0 - range.min() / 2.0;
        let middle = range.min() + half_range;
        // Below 10⁻¹² of the range, the gradient is rounding error.
        let tol = (self.solver.tol * half_range.min(1.0)).max(1e-12 * half_range);
        let settings = SolverSettings { tol, ..self.solver };
        let liberties =
            Liberties { centre_linear: true, single_precision: settings.allows_single_precision(&costs) };
        let evaluator = training.evaluator(&self.kernel, liberties)?;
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
            settings,
            variables,
            epsilon: self.epsilon,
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
