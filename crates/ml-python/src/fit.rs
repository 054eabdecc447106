//! Fitting a spec.

use std::time::Duration;

use ml_catalog::ml_prob::NaiveBayesModel;
use ml_catalog::partitioned::Workers;
use ml_catalog::workflow::Note;
use ml_catalog::{AnyLearner, AnyModel, Workflow};
use ml_core::read::Reader;
use ml_core::{Context, Error, Features, Fit, Persist, Predict, Result, Schema, Table, Transform};
use pyo3::prelude::*;

use crate::answers::part;
use crate::array::Array;
use crate::error::{Warning, warning};
use crate::job::{self, Watch};
use crate::model::Model;
use crate::partitions::PythonEngine;
use crate::rows::Rows;
use crate::target::Answers;

/// `mlrs._model.Request`, which says what each field means.
#[derive(FromPyObject)]
pub(crate) struct Request {
    pub(crate) spec: String,
    pub(crate) prepares: bool,
    searches: bool,
    transforms: bool,
    sorts_by_value: bool,
    as_numbers: bool,
    names: Option<Vec<String>>,
    pub(crate) options: Vec<(String, String)>,
    seed: u64,
    threads: usize,
    memory_limit: Option<usize>,
    progress: Option<Py<PyAny>>,
    workers: Option<PythonEngine>,
}

/// The model, the warnings, and any transformed training rows.
type Outcome = (Model, Vec<Warning>, Vec<Array>);

#[pyfunction]
pub(crate) fn fit(py: Python<'_>, mut request: Request, rows: Rows, answers: Answers) -> PyResult<Outcome> {
    let progress = request.progress.take().map(|progress| progress.into_bound(py));
    job::run(py, request.threads, progress.as_ref(), move |watch| {
        let context = request.context(watch);
        if request.prepares && matches!(rows, Rows::Table(_)) && answers.suit_a_table() {
            let table = rows.table(request.reader(&rows))?;
            request.through_workflow(table, answers, &context)
        } else {
            request.in_place(&rows, answers, &context)
        }
    })
}

/// The naive Bayes model that one fit to the rows of `model` and these would give.
#[pyfunction]
pub(crate) fn update(
    py: Python<'_>,
    model: &Model,
    threads: usize,
    rows: Rows,
    answers: Answers,
) -> PyResult<Model> {
    model.run(py, threads, move |model| {
        let bayes = part::<NaiveBayesModel>(model, "partial_fit")?;
        rows.lend_for(model.schema(), |x, _| Model::erased(&bayes.update(&answers.beside(x)?)?))
    })
}

impl Request {
    pub(crate) fn context<'w>(&self, watch: &'w Watch) -> Context<'w> {
        Context::new().with_seed(self.seed).with_memory_limit(self.memory_limit).with_observer(watch)
    }

    fn reader(&self, rows: &Rows) -> Reader {
        let has_role = |column: &str| self.options.iter().any(|(_, named)| named == column);
        let reader = if self.as_numbers { rows.reader_of_numbers(has_role) } else { Reader::new() };
        self.options.iter().fold(reader, |reader, (name, column)| match name.as_str() {
            "categorical" => reader.categorical(column),
            "text" => reader.text(column),
            _ => reader,
        })
    }

    fn workflow(&self) -> Result<Workflow> {
        self.options.iter().try_fold(Workflow::new(), |workflow, (name, value)| {
            Ok(match name.as_str() {
                "categorical" => workflow.categorical(value),
                "text" => workflow.text(value),
                "group" => workflow.group(value),
                "time" => workflow.time(value),
                "exposure" => workflow.exposure(value),
                "offset" => workflow.offset(value),
                "metric" => workflow.metric(value.parse()?),
                "positive" => workflow.positive(value),
                "candidate" => workflow.candidate(AnyLearner::parse(value)?),
                "budget" => workflow.budget(seconds(value)?),
                _ => return Err(Error::setting(name, value, "an option of the workflow")),
            })
        })
    }

    /// As the command fits a file.
    fn through_workflow(mut self, table: Table, answers: Answers, context: &Context) -> Result<Outcome> {
        let (table, workflow) = answers.appended(table, self.workflow()?)?;
        if self.searches {
            let workflow =
                self.workers.take().into_iter().map(Workers::new).fold(workflow, Workflow::workers);
            let found = workflow.auto(table, context)?;
            let model = AnyModel::from_node(found.model().to_node()?)?;
            let warnings = found.notes().iter().map(warning).collect();
            return Ok((Model::new(model, Some(found)), warnings, Vec::new()));
        }
        let trained = workflow.fit(&AnyLearner::parse(&self.spec)?, table, context)?;
        let warnings = trained.notes().iter().map(warning).collect();
        self.outcome(trained.model().clone(), warnings, trained.data(), context)
    }

    /// On the caller's own memory, and with all of its columns.
    fn in_place(&self, rows: &Rows, answers: Answers, context: &Context) -> Result<Outcome> {
        let mut learner = AnyLearner::parse(&self.spec)?;
        if self.prepares {
            learner = self.workflow()?.pipeline_or_steps(&learner)?;
        }
        rows.lend(
            || self.reader(rows),
            |mut x, mut warnings| {
                if let Some(names) = self.names.as_ref().filter(|_| x.schema().is_anonymous()) {
                    x = x.with_schema(Schema::numeric(names)?)?;
                }
                let data = answers.beside(if self.sorts_by_value { sorted_by_value(&x)? } else { x })?;
                let model = learner.fit_with(&data, context)?;
                warnings.extend(doubts(learner, &model));
                self.outcome(model, warnings, &data, context)
            },
        )
    }

    fn outcome(
        &self,
        model: AnyModel,
        warnings: Vec<Warning>,
        data: &ml_core::Dataset,
        context: &Context,
    ) -> Result<Outcome> {
        let mut transformed = Vec::new();
        if self.transforms {
            transformed = Array::of_features(&model.transform_training(data, context)?);
        }
        Ok((model.into(), warnings, transformed))
    }
}

/// `x` with 2 before 10, in each column whose categories are all numbers.
fn sorted_by_value<'a>(x: &Features<'a>) -> Result<Features<'a>> {
    let sorted = |j: usize| {
        let column = x.schema().column(j);
        let valued = |text: &String| Some((text.parse::<f64>().ok()?, text.clone()));
        let numbers = column.categories().and_then(|all| all.iter().map(valued).collect::<Option<Vec<_>>>());
        let Some(mut numbers) = numbers else { return column };
        numbers.sort_by(|a, b| a.0.total_cmp(&b.0));
        column.with_categories(numbers.into_iter().map(|(_, text)| text))
    };
    Schema::new((0..x.n_columns()).map(sorted).collect())?.align(x)
}

/// What is amiss with the `model` of `learner`.
pub(crate) fn doubts(learner: AnyLearner, model: &AnyModel) -> Vec<Warning> {
    let mut warnings = Vec::new();
    if let Some(report) = model.report().filter(|report| report.fell_short()) {
        warnings.push(warning(&Note::NotConverged { learner, reason: report.stop_reason() }));
    }
    warnings.extend(model.caveats().into_iter().map(|caveat| warning(&Note::Caveat(caveat))));
    warnings
}

fn seconds(text: &str) -> Result<Duration> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let duration = duration.filter(|duration| !duration.is_zero());
    duration.ok_or_else(|| Error::setting("budget", text, "a number of seconds above 0"))
}
