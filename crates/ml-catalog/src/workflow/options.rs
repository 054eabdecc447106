//! The options of a workflow, and the pipelines that they make of learners.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use ml_core::{Context, Dataset, Error, Fit, Result, Task};
use ml_eval::{Metric, StratifiedKFold};

use super::columns::Columns;
use super::front_end::{FrontEnd, Log, Silent};
use super::measures::Measures;
use super::misuse::Misuse;
use crate::partitioned::Workers;
use crate::{AnyLearner, Registry};

/// The steps in front of each learner. It parses from `auto`, `none` or a spec such as `impute+one-hot`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Preparation {
    /// [Whatever the learner needs](AnyLearner::with_automatic_preparation).
    #[default]
    Automatic,
    /// No steps.
    None,
    /// These steps.
    Steps(AnyLearner),
}

impl Preparation {
    fn apply(&self, learner: AnyLearner) -> Result<AnyLearner> {
        match self {
            Self::Automatic => Ok(learner.with_automatic_preparation()),
            Self::None => Ok(learner),
            Self::Steps(steps) => learner.after(steps),
        }
    }

    /// Whether free text is of use to these `pipelines`, or to the default ones if there are none, and stops none of them.
    pub(super) fn uses_text(&self, pipelines: &[AnyLearner]) -> bool {
        match (self, pipelines) {
            (Self::Automatic, []) => true,
            (Self::Steps(steps), []) => steps.uses_text(),
            _ => {
                pipelines.iter().any(AnyLearner::uses_text)
                    && pipelines.iter().all(|pipeline| pipeline.capabilities().text)
            }
        }
    }

    pub(super) fn names_column(&self, column: &str) -> bool {
        matches!(self, Self::Steps(steps) if steps.names_column(column))
    }
}

impl FromStr for Preparation {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "auto" => Ok(Self::Automatic),
            "none" => Ok(Self::None),
            steps => AnyLearner::parse(steps).map(Self::Steps),
        }
    }
}

/// What to predict and how to judge it. The [module](crate::workflow) lists what it can run.
#[derive(Clone)]
pub struct Workflow {
    pub(super) columns: Columns,
    pub(super) measures: Measures,
    pub(super) preparation: Preparation,
    pub(super) candidates: Vec<AnyLearner>,
    pub(super) registry: Registry,
    pub(super) folds: usize,
    pub(super) budget: Option<Duration>,
    pub(super) refit: bool,
    pub(super) nested: bool,
    pub(super) interval: Option<f64>,
    pub(super) keep_predictions: bool,
    pub(super) interrupt: Option<Arc<AtomicBool>>,
    pub(super) workers: Option<Workers>,
    front_end: Arc<dyn FrontEnd>,
}

impl Default for Workflow {
    fn default() -> Self {
        Self {
            columns: Columns::default(),
            measures: Measures::default(),
            preparation: Preparation::Automatic,
            candidates: Vec::new(),
            registry: Registry::builtin().clone(),
            folds: 5,
            budget: None,
            refit: true,
            nested: false,
            interval: None,
            keep_predictions: false,
            interrupt: None,
            workers: None,
            front_end: Arc::new(Silent),
        }
    }
}

impl Workflow {
    /// The defaults of the `ml` command, and no target yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The column to predict. Rows that lack it are left out.
    #[must_use]
    pub fn target(mut self, column: &str) -> Self {
        self.columns.target = Some(column.to_owned());
        self
    }

    /// Whether the target holds classes or values (default: what the learners and metrics allow, else
    /// [inferred](ml_core::Roles)).
    #[must_use]
    pub fn task(mut self, task: Task) -> Self {
        self.columns.task = Some(task);
        self
    }

    /// The column of row weights.
    #[must_use]
    pub fn weight(mut self, column: &str) -> Self {
        self.columns.weight = Some(column.to_owned());
        self
    }

    /// A column whose rows every split keeps together. It is then no feature.
    #[must_use]
    pub fn group(mut self, column: &str) -> Self {
        self.columns.group = Some(column.to_owned());
        self
    }

    /// A column of dates or numbers: every split tests on later rows than it trains on. It stays a feature unless it is
    /// dropped.
    #[must_use]
    pub fn time(mut self, column: &str) -> Self {
        self.columns.time = Some(column.to_owned());
        self
    }

    /// Leaves a column out. May be repeated.
    #[must_use]
    pub fn drop(mut self, column: &str) -> Self {
        self.columns.dropped.push(column.to_owned());
        self
    }

    /// Reads a column as categories, and keeps it even if it looks like an identifier. May be repeated.
    #[must_use]
    pub fn categorical(mut self, column: &str) -> Self {
        self.columns.categorical.push(column.to_owned());
        self
    }

    /// Reads a column as free text, even if it looks like categories or an identifier. May be repeated.
    #[must_use]
    pub fn text(mut self, column: &str) -> Self {
        self.columns.text.push(column.to_owned());
        self
    }

    /// Reads a column as numbers although it looks like codes. May be repeated.
    #[must_use]
    pub fn numeric(mut self, column: &str) -> Self {
        self.columns.numeric.push(column.to_owned());
        self
    }

    /// Measures `metric` beside the usual ones. May be repeated; the first decides a ranking.
    #[must_use]
    pub fn metric(mut self, metric: Metric) -> Self {
        self.measures.metrics.push(metric);
        self
    }

    /// The class that precision, recall, F1 and AUC are about (default: [`positive_class`](ml_eval::positive_class)).
    #[must_use]
    pub fn positive(mut self, class: &str) -> Self {
        self.measures.positive = Some(class.to_owned());
        self
    }

    /// Measures the pinball loss at this quantile.
    #[must_use]
    pub fn quantile(mut self, quantile: f64) -> Self {
        self.measures.quantile = Some(quantile);
        self
    }

    /// Measures cost, and charges this for a `mistake`: `CLASS` for missing that class, or `TRUE:PREDICTED` for one
    /// confusion. Other mistakes cost 1. May be repeated.
    #[must_use]
    pub fn cost(mut self, mistake: &str, cost: f64) -> Self {
        self.measures.costs.push((mistake.to_owned(), cost));
        self
    }

    /// Has [`compare`](Self::compare) try this learner beside the baseline (default: every suitable one). May be repeated.
    #[must_use]
    pub fn candidate(mut self, learner: AnyLearner) -> Self {
        self.candidates.push(learner);
        self
    }

    ml_core::setters! {
        /// The steps in front of each learner (default: automatic). They are fitted inside each fold.
        preparation: Preparation;
        /// The learners to compare if no [candidate](Self::candidate) is given (default: the built-in ones).
        registry: Registry;
        /// The number of folds (default 5): shuffled, and stratified for classes, unless there are groups or times.
        folds: usize;
        /// Ends a comparison or search in about this time, skipping the candidates that would not fit (default: no limit,
        /// but 40 seconds for a comparison without [candidates](Self::candidate)).
        budget: Duration;
        /// Whether the budget leaves time for [`Ranking::fit_best`](super::Ranking::fit_best) (default true).
        refit: bool;
        /// Whether [`tune`](Self::tune) also cross-validates the whole search (default false).
        nested: bool;
        /// The level at which [`score`](Self::score) and [`Trained::test`](super::Trained::test) also measure the model's
        /// intervals or sets (default: none).
        interval: f64;
        /// Whether [`cross_validate`](Self::cross_validate) keeps its out-of-fold predictions however large they are
        /// (default false).
        keep_predictions: bool;
        /// A flag that, once it is set, ends [`auto`](Self::auto) with the best model so far (default: none).
        interrupt: Arc<AtomicBool>;
        /// Where [`auto`](Self::auto) fits the folds of its members (default: in this process).
        workers: Workers;
    }

    /// Who is told the notes as they arise, and words the faults in these options (default: nobody).
    #[must_use]
    pub fn front_end(self, front_end: Arc<dyn FrontEnd>) -> Self {
        Self { front_end, ..self }
    }

    /// `learner` as this workflow fits it: behind its preparation, and told the positive class and metric if it has a use for them.
    pub fn pipeline(&self, learner: &AnyLearner) -> Result<AnyLearner> {
        if learner.is_step() {
            return Err(self.error(Misuse::StepAsLearner(learner.clone())));
        }
        let mut learner = learner.clone();
        if let Some(class) = &self.measures.positive {
            learner = learner.with_positive_class(class)?;
        }
        for (key, value) in self.measures.as_aim() {
            learner = learner.aiming_at(key, &value)?;
        }
        if !self.columns.offsets.is_empty() {
            learner = learner.with_offsets(self.columns.offsets.clone());
        }
        self.preparation.apply(learner)
    }

    /// As [`pipeline`](Self::pipeline), but as [`fit`](Self::fit) does it takes steps alone too.
    pub fn pipeline_or_steps(&self, learner: &AnyLearner) -> Result<AnyLearner> {
        if learner.is_step() { self.preparation.apply(learner.clone()) } else { self.pipeline(learner) }
    }

    /// As [`pipeline`](Self::pipeline), for a learner that is to be scored.
    pub(super) fn supervised_pipeline(&self, learner: &AnyLearner) -> Result<AnyLearner> {
        let pipeline = self.pipeline(learner)?;
        if pipeline.capabilities().supports(Task::Unsupervised) {
            return Err(self.error(Misuse::UnsupervisedLearner(pipeline)));
        }
        Ok(pipeline)
    }

    /// The pipelines to compare if no candidate is given. Nothing else in the workflow picks learners from the catalogue.
    pub(super) fn default_pipelines(&self, data: &Dataset) -> Result<Vec<AnyLearner>> {
        if !self.columns.offsets.is_empty() {
            return self.pipelines_with_offsets(data);
        }
        self.registry.learners_for(data).into_iter().map(|learner| self.preparation.apply(learner)).collect()
    }

    pub(super) fn splitter(&self, context: &Context) -> StratifiedKFold {
        StratifiedKFold::new(self.folds).seed(context.seed()).allow_rare_classes()
    }

    pub(super) fn new_log(&self) -> Log<'_> {
        Log::new(&*self.front_end)
    }

    pub(super) fn error(&self, misuse: Misuse) -> Error {
        self.front_end.error(misuse)
    }
}

impl fmt::Debug for Workflow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Workflow")
            .field("columns", &self.columns)
            .field("measures", &self.measures)
            .field("preparation", &self.preparation)
            .field("candidates", &self.candidates)
            .field("folds", &self.folds)
            .field("budget", &self.budget)
            .finish_non_exhaustive()
    }
}
