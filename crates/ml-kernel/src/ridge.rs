//! Kernel ridge regression.
//!
//! Saunders, Gammerman and Vovk (1998), "Ridge regression learning algorithm in dual variables".

use ml_core::graph::{Answers, Values};
use ml_core::internal::weights;
use ml_core::linalg::{Cholesky, dot, sum};
use ml_core::persist::{Node, Persist, require};
use ml_core::settings::{InRange, Settings};
use ml_core::{
    Capabilities, Context, Dataset, Error, Features, Fit, Matrix, Output, Predict, Prediction, Result, Task,
    matrix_bytes, validate,
};

use crate::evaluator::Shortcuts;
use crate::expansion::{Expansion, ExpansionWire, Function};
use crate::kernel::{Gamma, Kernel, KernelSettings, kernel_settings_setters};
use crate::training::Training;

pub(crate) const NAME: &str = "kernel-ridge";

/// Least squares in a kernel's feature space, for one output or several.
///
/// ```text
/// minimise  Σ weightᵢ (yᵢ − w·φ(xᵢ) − b)² + alpha ‖w‖²
/// ```
///
/// The fit solves (K + alpha / weights) β = y − b
/// directly, in time n³/3 and memory 16 n² bytes; for many rows use [`Svr`](crate::Svr).
///
/// ```
/// use ml_kernel::{KernelRidge, prelude::*};
///
/// let x: Vec<f64> = (0..30).map(|i| f64::from(i) / 5.0).collect();
/// let data = Dataset::new(Features::from_column(&x), x.iter().map(|x| x.sin()).collect::<Vec<_>>())?;
/// let model = KernelRidge::new().gamma(0.5).alpha(1e-6).fit(&data)?;
/// assert!((model.predict(&Features::from_column(&[2.5]))?.values()?[0] - 2.5f64.sin()).abs() < 1e-3);
/// # Ok::<(), ml_kernel::ml_core::Error>(())
/// ```
#[derive(Clone, Debug, Settings)]
pub struct KernelRidge {
    #[setting(flatten)]
    kernel: KernelSettings,
    /// The strength of the penalty, where 0 interpolates; `auto` is 1, or the mean row weight if that is less.
    #[setting(none = "auto", range = non_negative(), search = log(1e-4, 1e2))]
    alpha: Option<f64>,
    /// Whether to fit an intercept. It is never penalised.
    ///
    /// Without it, RBF predictions tend to 0 away from the data.
    #[setting(default = true)]
    intercept: bool,
}

impl KernelRidge {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    kernel_settings_setters!(kernel);
}

impl Fit for KernelRidge {
    type Model = KernelRidgeModel;

    fn capabilities(&self) -> Capabilities {
        let capabilities = Capabilities::new(&[Task::Regress, Task::MultiOutput]);
        capabilities.sparse(true).weights(true).wants_scaling(self.kernel.wants_scaling())
    }

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<KernelRidgeModel> {
        self.check_ranges()?;
        let alpha = self.alpha.unwrap_or_else(|| weights::default_penalty_scale(data));
        let training = Training::new(NAME, data, &self.capabilities(), &self.kernel, context)?;
        let n = training.n_rows();
        let y = training.target.matrix()?;
        let what = "the kernel matrix and its factor";
        let remedy = "use fewer rows, or `svr`";
        let _memory = context.reserve(what, matrix_bytes(n, 2 * n), remedy)?;
        validate::matrix_size(what, n, 2 * n, remedy)?;
        let shortcuts = Shortcuts { centre_linear: self.intercept, single_precision: false };
        let evaluator = training.evaluator(&self.kernel, shortcuts)?;
        context.progress("step", 0, 2, None)?;
        let mut system = evaluator.matrix(training.left_rows(), &training.rows)?;
        training.weights.iter().enumerate().for_each(|(i, weight)| system[(i, i)] += alpha / weight);
        context.progress("step", 1, 2, None)?;
        let factor = Cholesky::new(&system).ok_or_else(|| {
            Error::numerical("the penalised kernel matrix is not positive definite; raise `alpha` or choose another kernel")
        })?;

        // With A the system and u = A⁻¹1, the best intercept is u·y / Σu.
        let mut u = vec![1.0; n];
        factor.solve_in_place(&mut u);
        let function = |output: usize| {
            let mut coefficients = y.column(output);
            let bias = if self.intercept { dot(&u, &coefficients) / sum(&u) } else { 0.0 };
            coefficients.iter_mut().for_each(|y| *y -= bias);
            factor.solve_in_place(&mut coefficients);
            let is_finite = coefficients.iter().all(|beta| beta.is_finite());
            is_finite.then(|| Function { positions: (0..n).collect(), coefficients, bias })
        };
        let functions: Option<Vec<Function>> = (0..y.n_columns()).map(function).collect();
        let functions = functions.ok_or_else(|| data.features().non_finite_cause(NAME))?;
        let schema = data.features().schema().clone();
        let rows = training.left_rows().clone();
        Ok(KernelRidgeModel {
            expansion: Expansion::new(schema, evaluator, rows, functions),
            output: data.output(),
        })
    }
}

/// A fitted [`KernelRidge`]: f(x) = Σ βᵢ k(xᵢ, x) + b for each output.
#[derive(Clone, Debug)]
pub struct KernelRidgeModel {
    expansion: Expansion,
    output: Output,
}

impl KernelRidgeModel {
    /// The rows xᵢ: the training rows in order, without repeats.
    pub fn rows(&self) -> Result<Features<'_>> {
        self.expansion.rows.features()
    }

    /// The coefficients β, with a row for each of the [`rows`](Self::rows) and a column for each output.
    pub fn dual_coefficients(&self) -> Matrix {
        let functions = &self.expansion.functions;
        Matrix::from_fn(self.expansion.rows.n_rows(), functions.len(), |i, k| functions[k].coefficients[i])
    }

    /// The intercept b of each output.
    pub fn intercepts(&self) -> Vec<f64> {
        (0..self.expansion.functions.len()).map(|output| self.expansion.bias(output)).collect()
    }

    /// The kernel.
    pub fn kernel(&self) -> &Kernel {
        self.expansion.evaluator.kernel()
    }

    /// The γ that was used, if the kernel has one.
    pub fn gamma(&self) -> Option<f64> {
        self.expansion.evaluator.gamma()
    }
}

impl Predict for KernelRidgeModel {
    ml_core::accessors!(schema: expansion.schema, output: output);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        Ok(Answers::of_values(self.expansion.graph(x)?))
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        Ok(self.expansion.values(NAME, x)?.into())
    }
}

impl Persist for KernelRidgeModel {
    fn to_node(&self) -> Result<Node> {
        Node::new(NAME, 1, &(&self.output, self.expansion.to_wire()?))
    }

    fn from_node(node: Node) -> Result<Self> {
        let (output, expansion): (Output, ExpansionWire) = node.decode(NAME, 1)?;
        let expansion = Expansion::from_wire(expansion)?;
        let functions = &expansion.functions;
        let n = expansion.rows.n_rows();
        let is_real = output.classes().is_none() && output.width() > 0;
        require(is_real && functions.len() == output.width(), "the functions do not match the outputs")?;
        require(functions.iter().all(|function| function.positions.len() == n), "a row has no coefficient")?;
        Ok(Self { expansion, output })
    }
}
