//! Novelty detection by a one-class support vector machine.
//!
//! Schölkopf et al. (2001), "Estimating the support of a high-dimensional distribution".

use ml_core::graph::{Answers, Values};
use ml_core::persist::{Node, Persist};
use ml_core::settings::{InRange, Settings};
use ml_core::{
    Capabilities, Classes, Context, Dataset, Features, Fit, Labels, Matrix, Output, Predict, Prediction,
    Result, Task,
};

use crate::Machine;
use crate::evaluator::Shortcuts;
use crate::kernel::{Gamma, Kernel, KernelSettings, kernel_settings_setters};
use crate::machine::{Machines, support_getters};
use crate::smo::{Problem, SmoSettings, Variable, allows_single_precision, solver_setters};
use crate::training::Training;

pub(crate) const NAME: &str = "one-class-svm";

/// Learns the region where the training rows lie, and predicts 1 inside it and −1 outside.
///
/// With W the total weight, it solves
///
/// ```text
/// minimise  ½‖w‖² + Σ weightᵢ · max(0, −w·φ(xᵢ) − b) + ν W b
/// ```
///
/// The decision score is w·φ(x) + b, and a row on the boundary is inside. Any target is ignored.
///
/// ```
/// use ml_kernel::{OneClassSvm, prelude::*};
///
/// let usual = Dataset::unlabelled(Features::from_column(&[4.0, 4.5, 5.0, 5.5, 6.0]));
/// let model = OneClassSvm::new().nu(0.2).gamma(0.1).fit(&usual)?;
/// assert_eq!(model.predict(&Features::from_column(&[5.1, 20.0]))?, Target::from(&[1, -1]));
/// # Ok::<(), ml_kernel::ml_core::Error>(())
/// ```
#[derive(Clone, Debug, Settings)]
pub struct OneClassSvm {
    #[setting(flatten)]
    kernel: KernelSettings,
    /// The largest fraction ν of the training rows left outside. At least this fraction are support vectors.
    #[setting(default = 0.5, range = positive().at_most(1), search = log(0.01, 0.5))]
    nu: f64,
    /// The largest violation of the KKT conditions that counts as converged.
    ///
    /// It is relative to νW if that is below 1.
    #[setting(default = 1e-3, range = positive())]
    tol: f64,
    #[setting(flatten)]
    solver: SmoSettings,
}

impl OneClassSvm {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    kernel_settings_setters!(kernel);
    solver_setters!(solver);
}

impl Fit for OneClassSvm {
    type Model = OneClassSvmModel;

    fn capabilities(&self) -> Capabilities {
        Capabilities::new(&[Task::Unsupervised])
            .sparse(true)
            .weights(true)
            .wants_scaling(self.kernel.wants_scaling())
    }

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<OneClassSvmModel> {
        self.check_ranges()?;
        let training = Training::new(NAME, data, &self.capabilities(), &self.kernel, context)?;
        let cache = self.solver.reserve_cache(training.n_rows(), context);
        // The coefficients sum to νW, and the scores are in proportion to that.
        let mut remaining = self.nu * training.weights.iter().sum::<f64>();
        let tol = (self.tol * remaining.min(1.0)).max(1e-12 * remaining);
        let single_precision = allows_single_precision(&training.weights, tol);
        let evaluator =
            training.evaluator(&self.kernel, Shortcuts { centre_linear: false, single_precision })?;
        let variable = |(row, &upper): (usize, &f64)| {
            let beta = upper.min(remaining);
            remaining -= beta;
            Variable { row, target: 0.0, lower: 0.0, upper, beta }
        };
        let variables = training.weights.iter().enumerate().map(variable).collect();
        let problem = Problem {
            training: &training,
            evaluator: &evaluator,
            settings: self.solver,
            tol,
            cache_bytes: cache.bytes(),
            variables,
            epsilon: 0.0,
            parallel: true,
        };
        let solution =
            problem.solve(&|steps, limit, dual| context.progress("iteration", steps, limit, Some(dual)))?;
        Ok(OneClassSvmModel::new(Machines::new(data, &training, evaluator, vec![solution])))
    }
}

/// A fitted [`OneClassSvm`].
#[derive(Clone, Debug)]
pub struct OneClassSvmModel {
    machines: Machines,
    output: Output,
}

fn sides() -> Classes {
    Classes::new([-1, 1])
}

impl OneClassSvmModel {
    fn new(machines: Machines) -> Self {
        Self { machines, output: Output::from_classes(sides()) }
    }

    support_getters!();

    /// The fitted function, with its multipliers, slacks and objectives.
    pub fn machine(&self) -> Machine<'_> {
        self.machines.get(0)
    }
}

impl Predict for OneClassSvmModel {
    ml_core::accessors!(schema: machines.expansion.schema, output: output, report: machines.report);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        let score = self.machines.expansion.graph(x)?;
        Ok(Answers::of_values(score.greater_or_equal(0.0)).with_scores(Some(score)))
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        let codes =
            self.decision_scores(x)?.as_slice().iter().map(|&score| u32::from(score >= 0.0)).collect();
        Ok(Labels::from_codes(sides(), codes)?.into())
    }

    fn decision_scores(&self, x: &Features<'_>) -> Result<Matrix> {
        self.machines.expansion.values(NAME, x)
    }
}

impl Persist for OneClassSvmModel {
    fn to_node(&self) -> Result<Node> {
        Node::new(NAME, 1, &self.machines.to_wire()?)
    }

    fn from_node(node: Node) -> Result<Self> {
        Ok(Self::new(Machines::from_wire(node.decode(NAME, 1)?, 1)?))
    }
}
