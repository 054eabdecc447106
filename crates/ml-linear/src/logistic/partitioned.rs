//! The passes of the solvers, over rows that are spread over partitions.

use ml_core::internal::linalg::{Design, Standardized};
use ml_core::linalg::Moments;
use ml_core::settings::Value;
use ml_core::{Context, Error, Result};
use ml_partition::{FitPartitions, Local, Partitions, Request, State, require};
use serde::{Deserialize, Serialize};

use super::diagnosis::margin_range;
use super::problem::{Problem, scale_floor};
use super::{LogisticRegression, LogisticRegressionModel, NAME, Penalty, Solver, fit};
use crate::family::{Family, Response};
use crate::glm::{Constant, Question, best_constant_of_partitions};
use crate::inference::StandardErrors;
use crate::linear_map::overflow;

/// What every partition must know of all the rows.
#[derive(Serialize, Deserialize)]
pub(super) struct Whole {
    pub(super) n_rows: usize,
    pub(super) weight: f64,
    moments: Vec<Moments>,
    present: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Pass {
    Entries,
    Gradient,
    Grams,
    Margins,
}

#[derive(Serialize, Deserialize)]
enum Asked<T> {
    /// The whole, a pass and its point.
    Pass(T),
    Constant(Question),
}

/// The rows of a [`Problem`] whose own are only an outline.
pub(super) struct Remote<'a> {
    partitions: &'a (dyn Passes + 'a),
    pub(super) whole: &'a Whole,
    /// The stored entries of the partitions' designs.
    pub(super) n_entries: f64,
    /// The null model, if there are offsets.
    pub(super) with_offsets: Option<Constant>,
}

/// [`Partitions`] without the lifetime of its engine, which would make every problem invariant in its own.
trait Passes: Sync {
    fn sums(&self, request: (&Whole, Pass, &[f64]), length: usize) -> Vec<f64>;
    fn extremes(&self, request: (&Whole, Pass, &[f64])) -> [f64; 2];
}

impl Passes for Partitions<'_> {
    fn sums(&self, request: (&Whole, Pass, &[f64]), length: usize) -> Vec<f64> {
        self.sum_or_nan(&Asked::Pass(request), length)
    }

    fn extremes(&self, request: (&Whole, Pass, &[f64])) -> [f64; 2] {
        self.defer(self.greatest(&Asked::Pass(request))).unwrap_or([f64::NAN; 2])
    }
}

impl Remote<'_> {
    pub(super) fn sums(&self, pass: Pass, point: &[f64], length: usize) -> Vec<f64> {
        self.partitions.sums((self.whole, pass, point), length)
    }

    pub(super) fn margin_range(&self, unknowns: &[f64]) -> (f64, f64) {
        let [negated_least, most] = self.partitions.extremes((self.whole, Pass::Margins, unknowns));
        (-negated_least, most)
    }
}

impl LogisticRegression {
    fn problem_of_part<'a>(&'a self, rows: &'a ml_core::Dataset<'a>, whole: &Whole) -> Result<Problem<'a>> {
        let floor = scale_floor(self, whole.weight)?;
        let design =
            Standardized::of_part(rows.features(), &whole.moments, whole.n_rows, self.intercept, floor)?;
        let mut problem = Problem::new(self, rows, design, whole.present.clone(), whole.weight)?;
        for (i, weight) in problem.weights.iter_mut().enumerate() {
            *weight = rows.weights().map_or(1.0, |all| all[i]) / whole.weight;
        }
        Ok(problem)
    }
}

impl FitPartitions for LogisticRegression {
    fn fit_partitions(
        &self,
        partitions: &Partitions<'_>,
        context: &Context<'_>,
    ) -> Result<LogisticRegressionModel> {
        if self.solver == Solver::Sgd {
            return Err(Error::setting("solver", "sgd", "another on partitions"));
        } else if self.errors != StandardErrors::Classical {
            return Err(Error::setting("errors", self.errors.text(), "`classical` on partitions"));
        }
        self.require_free_intercept("on partitions")?;
        let outline = self.admit(&partitions.outline().clone().without_offsets())?;
        let mean_weight = partitions.summary()?.mean_weight();
        if self.c.is_none() && self.penalty != Penalty::None && mean_weight < 1.0 {
            partitions.reweigh(vec![1.0 / mean_weight]);
        }
        partitions.weigh_classes(&self.class_weight)?;
        let summary = partitions.summary()?;
        if !summary.columns.iter().all(|own| own.is_finite() && own.sd().is_finite()) {
            return Err(overflow(NAME));
        }
        let whole = &Whole {
            n_rows: summary.n_rows,
            weight: summary.weight,
            moments: summary.columns.clone(),
            present: summary.present_codes(),
        };
        let n_entries = partitions.sum(&Asked::Pass((whole, Pass::Entries, Vec::<f64>::new())), 1)?[0];
        let null_model = |_| {
            best_constant_of_partitions(
                partitions,
                Response::new(Family::Binomial, 0.0),
                Asked::<()>::Constant,
            )
        };
        let with_offsets = partitions.outline().offsets().map(null_model).transpose()?;
        let remote = Remote { partitions, whole, n_entries, with_offsets };
        let problem = Problem { remote: Some(&remote), ..self.problem_of_part(&outline, whole)? };
        let means = whole.moments.iter().map(Moments::mean).collect();
        partitions.settle(fit::solve(problem, &summary.class_weights, means, context))
    }

    fn answer(&self, request: Request<'_>, local: &mut Local) -> Result<State> {
        let rows = local.rows()?;
        let (whole, pass, point): (Whole, Pass, Vec<f64>) = match request.read()? {
            Asked::Pass(asked) => asked,
            Asked::Constant(question) => return question.answer_for_constant(rows),
        };
        let is_known =
            rows.labels()?.present_codes().iter().all(|code| whole.present.binary_search(code).is_ok());
        require(is_known && whole.moments.len() == rows.n_columns(), "the rows have changed")?;
        let problem = self.problem_of_part(rows, &whole)?;
        let objective = problem.objective();
        require(
            matches!(pass, Pass::Entries) || point.len() == objective.n_unknowns(),
            "the point has another length",
        )?;
        State::of(&match pass {
            Pass::Entries => vec![problem.design.n_entries() as f64],
            Pass::Gradient => objective.gradient_sums(&point),
            Pass::Grams => objective.gram_sums(&point),
            Pass::Margins => {
                let (least, most) = margin_range(&problem, &point);
                vec![-least, most]
            }
        })
    }
}
