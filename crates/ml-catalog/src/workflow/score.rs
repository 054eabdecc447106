//! Measuring a model on rows with known answers.

use std::time::{Duration, Instant};

use ml_core::{Dataset, Error, Predict, Result, Roles, Schema, Task};
use ml_eval::{Coverage, Evaluation, Metric, Scoring};

use super::misuse::Misuse;
use super::note::Note;
use super::options::Workflow;
use super::source::Source;
use crate::AnyModel;

/// How a model did on test rows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TestScores {
    /// The task that the rows pose.
    pub task: Task,
    /// The number of rows that have a target.
    pub n_rows: usize,
    /// Those rows, as they were read.
    pub data: Dataset<'static>,
    /// What was measured.
    pub scoring: Scoring,
    /// Each metric's value, if it is defined.
    pub scores: Vec<(Metric, Option<f64>)>,
    /// The predictions beside the truth, for the confusion matrix, curves and the positive class.
    pub evaluation: Evaluation,
    /// How the intervals or sets did, if a [level](Workflow::interval) was given.
    pub interval: Option<Coverage>,
    /// The wall-clock time of predicting.
    pub predict_time: Duration,
    /// The notes on reading the rows.
    pub notes: Vec<Note>,
}

/// Whether test rows must have the workflow's column of weights.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Weights {
    Required,
    /// The column was named for the training rows.
    Optional,
}

/// Rows with their true answers, read as a model's training rows were.
pub(super) struct TestSet {
    name: String,
    data: Dataset<'static>,
    level: Option<f64>,
    notes: Vec<Note>,
}

impl TestSet {
    pub(super) fn load(
        workflow: &Workflow,
        model: &AnyModel,
        target: Option<&str>,
        weights: Weights,
        source: Source,
    ) -> Result<Self> {
        let output = model.output();
        let target = target.or(output.name()).ok_or_else(|| workflow.error(Misuse::UnnamedTarget))?;
        let weight = workflow.columns.weight.as_deref();
        #[cfg(feature = "read")]
        let source = source.configure(|reader| {
            let reader = reader.for_model(model.schema()).expect(output.column(target));
            match (weight, weights) {
                (None, _) => reader,
                (Some(name), Weights::Required) => reader.numeric(name),
                (Some(name), Weights::Optional) => reader.numeric(name).optional(name),
            }
        });
        let mut log = workflow.new_log();
        let loaded = source.load(&mut log)?;

        let task = if output.classes().is_some() { Task::Classify } else { Task::Regress };
        let mut roles = Roles::new().target(target).task(task);
        if let Some(column) = weight {
            if weights == Weights::Required || loaded.table.schema().index_of(column).is_ok() {
                roles = roles.weight(column);
            } else {
                log.add(Note::Unweighted { source: loaded.name.clone(), column: column.to_owned() });
            }
        }
        // A model of format 1 does not know that its target held dates, so only numbers in place of dates are refused.
        if output.column(target).holds_dates() {
            let expected = Schema::new(vec![output.column(target)])?;
            expected.align(loaded.table.features()).map_err(|error| error.at(&loaded.name))?;
        }
        let data = loaded.dataset(&roles, &mut log)?;
        Ok(Self { name: loaded.name, data, level: workflow.interval, notes: log.into_notes() })
    }

    pub(super) fn score(self, model: &AnyModel, scoring: &Scoring) -> Result<TestScores> {
        let Self { name, data, level, notes } = self;
        let measure = || -> Result<TestScores> {
            let start = Instant::now();
            let predicted = model.predict(data.features())?;
            let predict_time = start.elapsed();
            let evaluation = Evaluation::of_predictions(predicted, &data);
            let evaluation = evaluation.with_probabilities_of(model, &data)?.with_scoring(scoring)?;
            let scores = evaluation.scores(scoring)?;
            Ok(TestScores {
                task: data.task(),
                n_rows: data.n_rows(),
                data: data.clone(),
                scoring: scoring.clone(),
                scores,
                evaluation,
                interval: level.map(|level| Coverage::of(model, &data, level)).transpose()?,
                predict_time,
                notes,
            })
        };
        measure().map_err(|error| error.at(name))
    }
}

impl Workflow {
    /// Measures `model` on `source`. The target is the one that it was fitted on, unless this workflow names another.
    pub fn score(&self, model: &AnyModel, source: impl Into<Source>) -> Result<TestScores> {
        if model.is_step() {
            return Err(Error::unsupported(
                "this model only prepares features, so it has no score; transform with it",
            ));
        }
        if model.output().name().is_none() && model.describe().has_clusters() {
            return Err(self.error(Misuse::UnsupervisedModel));
        }
        let test = self.test_set(model, source.into())?;
        let mut classes = None;
        if let (Some(trained), Ok(truth)) = (model.output().classes(), test.data.labels()) {
            classes = Some(trained.union(truth.classes()));
        }
        let scoring = self.measures.scoring(test.data.task(), classes.as_ref());
        test.score(model, &scoring.map_err(|misuse| self.error(misuse))?)
    }

    /// The rows that [`score`](Self::score) would measure `model` on, read as its training rows were.
    pub fn test_rows(&self, model: &AnyModel, source: impl Into<Source>) -> Result<Dataset<'static>> {
        Ok(self.test_set(model, source.into())?.data)
    }

    fn test_set(&self, model: &AnyModel, source: Source) -> Result<TestSet> {
        TestSet::load(self, model, self.columns.target.as_deref(), Weights::Required, source)
    }
}
