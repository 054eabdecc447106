//! From data to a model.

use std::borrow::Cow;

use ml_core::internal::text::counted;
use ml_core::linalg::dot;
use ml_core::{Context, Dataset, Error, FitReport, Matrix, Result, StopReason, matrix_bytes};

use super::constant::{Constant, best_constant};
use super::design::{Design, Factor};
use super::effects::Levels;
use super::evidence::{self, Evidence};
use super::model::Wire;
use super::newton::{Newton, Solution};
use super::problem::{Evaluation, Problem, Unknowns};
use super::{Glm, GlmModel, NAME, dispersion, wide};
use crate::inference::{Deviance, dependent_columns};
use crate::linear_map::overflow;

/// The most coefficients for which a Gram matrix is formed.
const MAX_GRAM_WIDTH: usize = 2000;
/// A column is collinear if the others leave less than this fraction of its squared length.
const COLLINEAR: f64 = 1e-10;
const MAX_DISPERSION_ROUNDS: usize = 50;
const DISPERSION_TOLERANCE: f64 = 1e-8;

/// A fit in progress.
pub(super) struct Fitting<'a> {
    pub(super) settings: &'a Glm,
    pub(super) data: &'a Dataset<'a>,
    pub(super) problem: Problem<'a>,
    /// For the unknown of each level, its fraction of the weight.
    pub(super) fractions: Vec<f64>,
    /// For each factor, the unknown of the level that is held at 0.
    references: Vec<Option<usize>>,
    /// The unknowns that the model lists, in the order of the columns, with any intercept first.
    pub(super) terms: Vec<usize>,
    pub(super) unknowns: Unknowns,
}

pub(super) fn targets<'d>(data: &'d Dataset) -> Result<Cow<'d, [f64]>> {
    let Ok(labels) = data.labels() else { return data.values().map(Cow::Borrowed) };
    if labels.classes().len() != 2 {
        let found = counted(labels.classes().len(), "class");
        return Err(Error::data(format!(
            "the target has {found}, and the binomial family needs two; for more, use `logistic`"
        )));
    }
    Ok(labels.codes().iter().map(|&code| f64::from(code)).collect())
}

pub(super) fn fit(settings: &Glm, data: &Dataset, context: &Context) -> Result<GlmModel> {
    let y = targets(data)?;
    let design = Design::new(data.features(), data.weights(), settings.intercept, context)?;
    let problem = Problem {
        design: &design,
        response: settings.response(),
        y: &y,
        weights: data.weights(),
        total_weight: data.total_weight(),
        offsets: data.offsets(),
        remote: None,
    };
    solve(settings, data, problem, context)
}

pub(super) fn solve(settings: &Glm, data: &Dataset, problem: Problem, context: &Context) -> Result<GlmModel> {
    let design = problem.design;
    let mut fitting = Fitting::new(settings, data, problem);
    let mut null = fitting.null_model()?;
    // Beside the solver's own matrices, each level of the tree of sums holds one.
    let n_matrices =
        || 5 + design.n_pieces(design.gram_length()).ilog2() as usize * rayon::current_num_threads();
    let bytes =
        if fitting.is_wide() { 0.0 } else { matrix_bytes(n_matrices() * design.width(), design.width()) };
    let _memory = context.reserve("the Gram matrices", bytes, "use fewer columns or categories")?;

    let start = fitting.start(null.score);
    let at = fitting.evaluate(&start)?;
    if !settings.is_penalized() && !fitting.is_wide() {
        fitting.hold_collinear(&at);
    }
    let mut solution = fitting.minimize(start, at, context)?;
    if settings.estimates_dispersion() {
        solution = fitting.estimate_dispersion(solution, context)?;
        null = fitting.null_model()?;
    }
    fitting.into_model(solution, null.loss)
}

impl<'a> Fitting<'a> {
    fn new(settings: &'a Glm, data: &'a Dataset<'a>, problem: Problem<'a>) -> Self {
        let design = problem.design;
        let fractions = problem.level_fractions();
        let mut references = Vec::new();
        let mut by_column = Vec::from_iter(design.numbers.iter().map(|own| own.column).zip(0..));
        for (k, factor) in design.factors.iter().enumerate() {
            let mut present = factor.levels.clone().filter(|&j| fractions[j] > 0.0);
            // Without an intercept, the levels of the first factor stand in for it.
            let has_reference = !settings.is_penalized() && (settings.intercept || k > 0);
            references.push(if has_reference { present.next() } else { None });
            by_column.extend(present.map(|j| (factor.column, j)));
        }
        by_column.sort_unstable();
        let intercept = settings.intercept.then(|| design.intercept());
        let terms = Vec::from_iter(intercept.into_iter().chain(by_column.into_iter().map(|(_, j)| j)));

        let spread =
            |j: usize| design.numbers.get(j).map_or(f64::from(j != design.intercept()), |own| own.spread);
        let free = Vec::from_iter(terms.iter().copied().filter(|&j| Some(j) == intercept || spread(j) > 0.0));
        let Glm { alpha, l1_ratio, .. } = *settings;
        let unit = |j: usize| match design.numbers.get(j) {
            // The bound keeps its square finite, and already holds a coefficient at 0.
            Some(own) if !settings.standardize => own.scale.recip().min(1e100),
            _ => spread(j),
        };
        let unknowns = Unknowns {
            lasso: free.iter().map(|&j| alpha * l1_ratio * unit(j)).collect(),
            ridge: free.iter().map(|&j| alpha * (1.0 - l1_ratio) * unit(j).powi(2)).collect(),
            free,
        };
        Self { settings, data, problem, fractions, references, terms, unknowns }
    }

    pub(super) fn is_wide(&self) -> bool {
        let design = self.problem.design;
        // Levels without rows take room in the matrix too.
        self.terms.len() > MAX_GRAM_WIDTH || design.width() > 2 * MAX_GRAM_WIDTH
    }

    fn null_model(&self) -> Result<Constant> {
        let Problem { response, y, weights, offsets, remote, .. } = self.problem;
        match remote {
            Some(remote) => remote.best_constant(response),
            None => best_constant(response, y, weights, offsets),
        }
    }

    /// The null model's `score`, as far as these unknowns can give it.
    fn start(&self, score: f64) -> Vec<f64> {
        let design = self.problem.design;
        let mut start = vec![0.0; design.width()];
        if self.settings.intercept {
            start[design.intercept()] = score;
        } else if let Some(first) = design.factors.first() {
            first.levels.clone().filter(|&j| self.fractions[j] > 0.0).for_each(|j| start[j] = score);
        }
        start
    }

    fn evaluate(&self, start: &[f64]) -> Result<Evaluation> {
        let at = self.problem.evaluate(start, (!self.is_wide()).then(|| self.problem.solver_hessian()));
        match (at.is_finite(), self.settings.intercept) {
            (true, _) => Ok(at),
            (false, true) => Err(overflow(NAME)),
            (false, false) => {
                Err(Error::data("a score of 0 has no mean under this `link`; fit an `intercept`"))
            }
        }
    }

    /// Holds at 0 each unknown whose column the earlier ones determine.
    fn hold_collinear(&mut self, at: &Evaluation) {
        let design = self.problem.design;
        let mut free = self.unknowns.free.clone();
        // What the start has set must stay free.
        let carries_start = |j: &usize| design.factors.first().is_some_and(|first| first.levels.contains(j));
        if !self.settings.intercept {
            free.sort_by_key(|j| !carries_start(j));
        }
        let mut dependent = dependent_columns(&design.gram(&at.gram, &free), COLLINEAR).into_iter();
        free.retain(|_| dependent.next() == Some(false));
        self.unknowns = Unknowns::unpenalized(free);
    }

    fn minimize(&self, start: Vec<f64>, at: Evaluation, context: &Context) -> Result<Solution> {
        let Glm { tol, max_iter, .. } = *self.settings;
        let max_iter = max_iter.unwrap_or(if self.is_wide() { 5000 } else { 100 });
        let newton = Newton { problem: self.problem, unknowns: &self.unknowns, tol, max_iter };
        if self.is_wide() {
            wide::minimize(&newton, &start, &at, &self.fractions, context)
        } else {
            newton.minimize(start, at, context)
        }
    }

    /// Estimates the negative binomial's α and the coefficients in turn, from the Poisson's `solution`.
    fn estimate_dispersion(&mut self, mut solution: Solution, context: &Context) -> Result<Solution> {
        for _ in 0..MAX_DISPERSION_ROUNDS {
            let alpha = dispersion::estimate(&self.problem, &solution.point);
            if (alpha - self.problem.response.parameter).abs()
                <= DISPERSION_TOLERANCE.max(self.settings.tol) * alpha
            {
                return Ok(solution);
            }
            self.problem.response.parameter = alpha;
            // Separated coefficients would go further out in every round.
            let start = match &solution.escape {
                Some(_) => self.start(self.null_model()?.score),
                None => solution.point,
            };
            let at = self.evaluate(&start)?;
            let mut next = self.minimize(start, at, context)?;
            next.history.splice(..1, solution.history);
            solution = next;
        }
        let stop =
            if solution.stop == StopReason::Converged { StopReason::IterationLimit } else { solution.stop };
        Ok(Solution { stop, ..solution })
    }

    fn levels(&self, point: &[f64]) -> Vec<Levels> {
        let of_factor = |(factor, reference): (&Factor, &Option<usize>)| {
            let first = factor.levels.start;
            let mean = dot(&point[factor.levels.clone()], &self.fractions[factor.levels.clone()]);
            let is_present = |j: usize| self.fractions[j] > 0.0;
            Levels {
                effects: factor.levels.clone().map(|j| if is_present(j) { point[j] } else { mean }).collect(),
                is_term: factor.levels.clone().map(|j| is_present(j) && Some(j) != *reference).collect(),
                reference: reference.map(|j| j - first),
            }
        };
        self.problem.design.factors.iter().zip(&self.references).map(of_factor).collect()
    }

    fn into_model(self, mut solution: Solution, null_loss: f64) -> Result<GlmModel> {
        let Self { settings, data, problem, .. } = &self;
        let total = 2.0 * problem.total_weight;
        let n_rows = problem.remote.map_or(data.n_rows(), |remote| remote.whole().n_rows);
        let rows = if settings.frequency_weights { problem.total_weight } else { n_rows as f64 };
        let deviance = Deviance { rows, residual: total * solution.loss, null: total * null_loss };
        let (caveats, evidence) = if settings.is_penalized() {
            (Vec::new(), Evidence::Penalized)
        } else {
            let (caveats, is_estimated) = self.diagnose(&mut solution);
            (caveats, evidence::weigh(&self, &solution, &deviance, &is_estimated)?)
        };
        let Solution { point, stop, history, .. } = solution;
        // The effect of a categorical column is looked up, and then has a slope of 1.
        let mut centre = vec![0.0; data.n_columns()];
        let mut slopes = Matrix::from_fn(1, data.n_columns(), |_, _| 1.0);
        let mut at_centre = point[problem.design.intercept()];
        let levels = self.levels(&point);
        // With an intercept the centre is the training means, which explanations start from.
        for (own, value) in problem.design.numbers.iter().zip(&point) {
            centre[own.column] = if settings.intercept { own.mean } else { 0.0 };
            slopes[(0, own.column)] = value / own.scale;
            at_centre += value * ((centre[own.column] - own.shift) / own.scale);
        }
        if settings.intercept {
            for (column, own) in data.features().schema().categorical_columns().zip(&levels) {
                centre[column] = own.effects[own.effects.len() - 1];
                at_centre += centre[column];
            }
        }
        let model = GlmModel::new(Wire {
            schema: data.features().schema().clone(),
            output: data.output(),
            response: problem.response,
            has_intercept: settings.intercept,
            centre,
            slopes,
            at_centre,
            levels,
            report: FitReport::new(stop, history.len() - 1, history),
            deviance,
            evidence,
            caveats,
        })?;
        if model.is_finite() { Ok(model) } else { Err(overflow(NAME)) }
    }
}
