//! Support vector classification.
//!
//! Cortes and Vapnik (1995), "Support-vector networks".

use std::sync::atomic::{AtomicUsize, Ordering};

use ml_core::graph::{Answers, Values};
use ml_core::internal::text::quoted;
use ml_core::linalg::argmax;
use ml_core::persist::{Node, Persist};
use ml_core::settings::{InRange, Settings};
use ml_core::{
    Capabilities, Classes, Context, Dataset, ErrorKind, Features, Fit, Label, Labels, Matrix, Output,
    Predict, Prediction, Result, Task, matrix_bytes, parallel, validate,
};
use serde::{Deserialize, Serialize};

use crate::costs::{ClassCosts, loaded_classes};
use crate::evaluator::Shortcuts;
use crate::kernel::{Gamma, Kernel, KernelSettings, kernel_settings_setters};
use crate::machine::{Machines, MachinesWire, support_getters};
use crate::smo::{Problem, SmoSettings, Solution, Variable, allows_single_precision, solver_setters};
use crate::training::Training;
use crate::{ClassWeight, Machine};

pub(crate) const NAME: &str = "svc";
/// A support vector of one machine, in the solution and in the model.
const TERM_BYTES: f64 = 64.0;

/// A support vector classifier.
///
/// For each pair of classes, with y = −1 for the first and +1 for the second, it solves
///
/// ```text
/// minimise    ½‖w‖² + Σ cᵢ ξᵢ        cᵢ = c × row weight × class weight
/// subject to  yᵢ (w·φ(xᵢ) + b) ≥ 1 − ξᵢ,  ξᵢ ≥ 0
/// ```
///
/// Each machine votes, for its first class if its value is exactly 0. A tied vote goes to the first class in the
/// class list, unless [`break_ties`](Self::break_ties) is set. For probabilities wrap it in `ml_eval::Calibrated`.
///
/// ```
/// use ml_kernel::{Kernel, Svc, prelude::*};
///
/// let data = Dataset::new(Features::from_column(&[0.0, 1.0, 5.0, 9.0]), &["low", "low", "high", "high"])?;
/// let model = Svc::new().kernel(Kernel::Linear).hard_margin().fit(&data)?;
/// let (_, machine) = model.machines().next().unwrap();
/// assert_eq!(machine.support_rows(), [1, 2]);
/// assert!((machine.margin().unwrap() - 2.0).abs() < 1e-9);
/// # Ok::<(), ml_kernel::ml_core::Error>(())
/// ```
#[derive(Clone, Debug, Settings)]
pub struct Svc {
    #[setting(flatten)]
    kernel: KernelSettings,
    /// The cost of slack, where larger fits more closely and `inf` is a hard margin; `auto` is 1, or more for weights
    /// averaging below 1.
    ///
    /// With `auto`, row weights that average below 1 are scaled to average 1.
    #[setting(none = "auto", range = positive().at_most(f64::INFINITY), search = log(1e-2, 1e3))]
    c: Option<f64>,
    /// Factors on `c` by class: `none`, `balanced`, or a list such as `[yes=5,no=1]`.
    #[setting(default = ClassWeight::Uniform)]
    class_weight: ClassWeight,
    /// Whether a tied vote goes to the class with the highest decision score, and not to the first.
    #[setting(default = false)]
    break_ties: bool,
    /// The largest violation of the KKT conditions that counts as converged.
    #[setting(default = 1e-3, range = positive())]
    tol: f64,
    #[setting(flatten)]
    solver: SmoSettings,
}

impl Svc {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Allows no slack. The fit fails if the margin would be under 10⁻⁶ of the rows' radius in feature space.
    #[must_use]
    pub fn hard_margin(self) -> Self {
        self.c(f64::INFINITY)
    }

    kernel_settings_setters!(kernel);
    solver_setters!(solver);
}

/// Every two of `codes`, in order.
fn pairs(codes: &[u32]) -> Vec<[usize; 2]> {
    let later = |(k, &first): (usize, &u32)| {
        codes[k + 1..].iter().map(move |&second| [first as usize, second as usize])
    };
    codes.iter().enumerate().flat_map(later).collect()
}

impl Fit for Svc {
    type Model = SvcModel;

    fn capabilities(&self) -> Capabilities {
        Capabilities::new(&[Task::Classify])
            .sparse(true)
            .weights(true)
            .wants_scaling(self.kernel.wants_scaling())
    }

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<SvcModel> {
        self.check_ranges()?;
        let training = Training::new(NAME, data, &self.capabilities(), &self.kernel, context)?;
        let ClassCosts { present, one_sided, costs } =
            ClassCosts::new(NAME, data, &training, self.c, &self.class_weight)?;
        let remedy = "check that the target holds classes, or use `linear-svc`";
        let what = "the machines of all class pairs";
        // A row can support a machine against every other class.
        let terms = training.n_rows() as f64 * (present.len() - 1) as f64;
        let _memory =
            context.reserve(what, TERM_BYTES * terms + matrix_bytes(present.len().pow(2), 32), remedy)?;
        validate::matrix_size(what, present.len().pow(2), 32, remedy)?;
        let shortcuts =
            Shortcuts { centre_linear: true, single_precision: allows_single_precision(&costs, self.tol) };
        let evaluator = training.evaluator(&self.kernel, shortcuts)?;

        let labels = training.target.labels()?;
        let mut members = vec![Vec::new(); labels.classes().len()];
        labels.codes().iter().enumerate().for_each(|(row, &code)| members[code as usize].push(row));
        let pairs = pairs(&present);
        let finished = AtomicUsize::new(0);
        // With many pairs each takes one thread, so that no more caches are alive than there are threads.
        let threads = rayon::current_num_threads();
        let parallel = pairs.len() < 2 * threads;
        let cache = self.solver.reserve_cache(training.n_rows().saturating_mul(threads), context);
        let cache_bytes = cache.bytes() / if parallel { pairs.len() } else { threads };
        let solutions = parallel::try_map(pairs.len(), |p| {
            if let Some(bias) = one_sided {
                return Ok(Solution::constant(bias));
            }
            let [first, second] = pairs[p];
            let progress = |steps, limit, objective| match pairs.len() {
                1 => context.progress("iteration", steps, limit, Some(objective)),
                total => context.progress("class pair", finished.load(Ordering::Relaxed), total, None),
            };
            let variable = |&row: &usize| {
                let target = if labels.codes()[row] as usize == second { 1.0 } else { -1.0 };
                let bound: f64 = target * costs[row];
                Variable { row, target, lower: bound.min(0.0), upper: bound.max(0.0), beta: 0.0 }
            };
            let mut rows = [members[first].as_slice(), &members[second]].concat();
            rows.sort();
            let problem = Problem {
                training: &training,
                evaluator: &evaluator,
                settings: self.solver,
                tol: self.tol,
                cache_bytes,
                variables: rows.iter().map(variable).collect(),
                epsilon: 0.0,
                parallel,
            };
            let name = |code: usize| quoted(&labels.classes()[code].to_string());
            let solution = problem.solve(&progress).map_err(|error| match error.kind() {
                ErrorKind::Data => error.at(format!("classes {} and {}", name(first), name(second))),
                _ => error,
            })?;
            finished.fetch_add(1, Ordering::Relaxed);
            Ok(solution)
        })?;
        let machines = Machines::new(data, &training, evaluator, solutions);
        Ok(SvcModel {
            machines,
            output: data.output(),
            classes: labels.classes().clone(),
            present,
            break_ties: self.break_ties,
        })
    }
}

/// A fitted [`Svc`].
///
/// With more than two classes, a decision score is the class's votes plus less than ⅓ for the size of its
/// machines' values, and −1 for a class that had no training row.
#[derive(Clone, Debug)]
pub struct SvcModel {
    machines: Machines,
    output: Output,
    classes: Classes,
    present: Vec<u32>,
    break_ties: bool,
}

impl SvcModel {
    support_getters!();

    /// The machine of each pair of classes, which is positive for the second. Two classes have one machine.
    pub fn machines(&self) -> impl ExactSizeIterator<Item = ([&Label; 2], Machine<'_>)> {
        let named =
            |(m, pair): (usize, [usize; 2])| (pair.map(|code| &self.classes[code]), self.machines.get(m));
        pairs(&self.present).into_iter().enumerate().map(named)
    }

    /// The value of each of the [`machines`](Self::machines) (a column) at each row of `x`.
    pub fn machine_values(&self, x: &Features<'_>) -> Result<Matrix> {
        self.machines.expansion.values(NAME, x)
    }

    fn votes(&self, x: &Features<'_>, with_confidence: bool) -> Result<Matrix> {
        let pairs = pairs(&self.present);
        let k = self.classes.len();
        let mut start = vec![-1.0; k];
        self.present.iter().for_each(|&code| start[code as usize] = 0.0);
        self.machines.expansion.reduced(NAME, x, k, |values, scores| {
            if with_confidence {
                for (&[first, second], value) in pairs.iter().zip(values) {
                    let value = value.clamp(-1e100, 1e100);
                    scores[first] -= value;
                    scores[second] += value;
                }
            }
            scores
                .iter_mut()
                .zip(&start)
                .for_each(|(sum, start)| *sum = start + *sum / (3.0 * (sum.abs() + 1.0)));
            pairs.iter().zip(values).for_each(|(pair, &value)| scores[pair[usize::from(value > 0.0)]] += 1.0);
        })
    }
}

impl Predict for SvcModel {
    ml_core::accessors!(schema: machines.expansion.schema, output: output, report: machines.report);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        let values = self.machines.expansion.graph(x)?;
        let pairs = pairs(&self.present);
        // Each machine's vote starts with its first class, and moves to the second if the value is positive.
        let mut start = vec![-1.0; self.classes.len()];
        self.present.iter().for_each(|&code| start[code as usize] = 0.0);
        pairs.iter().for_each(|&[first, _]| start[first] += 1.0);
        let sign = |class: usize, m: usize| f64::from(class == pairs[m][1]) - f64::from(class == pairs[m][0]);
        let signs = Matrix::from_fn(start.len(), pairs.len(), sign);
        let votes = values.greater(0.0).product(signs.clone()) + start;
        let sums = values.clamp(-1e100, 1e100).product(signs);
        let scores = votes + sums / ((sums.abs() + 1.0) * 3.0);
        let winner = if self.break_ties { scores } else { votes }.argmax();
        Ok(Answers::of_values(winner).with_scores(Some(if self.classes.len() == 2 {
            values
        } else {
            scores
        })))
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        let codes = self.votes(x, self.break_ties)?.rows().map(|votes| argmax(votes) as u32).collect();
        Ok(Labels::from_codes(self.classes.clone(), codes)?.into())
    }

    fn decision_scores(&self, x: &Features<'_>) -> Result<Matrix> {
        if self.classes.len() == 2 { self.machine_values(x) } else { self.votes(x, true) }
    }
}

#[derive(Serialize, Deserialize)]
struct Wire {
    present: Vec<u32>,
    break_ties: bool,
    output: Output,
    machines: MachinesWire,
}

impl Persist for SvcModel {
    fn to_node(&self) -> Result<Node> {
        let present = self.present.clone();
        let output = self.output.clone();
        Node::new(
            NAME,
            1,
            &Wire { present, break_ties: self.break_ties, output, machines: self.machines.to_wire()? },
        )
    }

    fn from_node(node: Node) -> Result<Self> {
        let Wire { present, break_ties, output, machines } = node.decode(NAME, 1)?;
        let classes = loaded_classes(&output, &present)?;
        let machines = Machines::from_wire(machines, present.len() * (present.len() - 1) / 2)?;
        Ok(Self { machines, output, classes, present, break_ties })
    }
}
