//! Fitting a spec.

use std::time::Duration;

use ml_catalog::partitioned::Workers;
use ml_catalog::workflow::Note;
use ml_catalog::{AnyLearner, AnyModel, Workflow};
use ml_core::read::Reader;
use ml_core::{Context, Error, Fit, Persist, Predict, Result, Table, Transform};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::array::Array;
use crate::error::{Warning, warning};
use crate::model::Fitted;
use crate::partitions::PythonEngine;
use crate::rows::Rows;
use crate::target::{Answers, given};
use crate::{Arguments, Returned, job};

/// `mlrs._model.Request`, without what only the caller's thread needs.
struct Request {
    spec: String,
    /// Whether the columns are screened and prepared, as by `ml fit`.
    prepares: bool,
    /// Whether a table goes to `Workflow::auto`.
    searches: bool,
    /// Whether the transformed training rows are wanted too.
    transforms: bool,
    /// The names of methods of `Workflow`, each with its argument.
    options: Vec<(String, String)>,
    /// Where a search fits its folds.
    workers: Option<Workers>,
}

struct Outcome {
    fitted: Fitted,
    warnings: Vec<Warning>,
    transformed: Vec<Array>,
}

pub(crate) fn fit<'py>(arguments: &Arguments<'py>) -> Returned<'py> {
    let py = arguments.py();
    let (asked, x, answers): (Bound<'_, PyAny>, Bound<'_, PyAny>, Bound<'_, PyAny>) = arguments.extract()?;
    let request = Request {
        spec: asked.getattr("spec")?.extract()?,
        prepares: asked.getattr("prepares")?.extract()?,
        searches: asked.getattr("searches")?.extract()?,
        transforms: asked.getattr("transforms")?.extract()?,
        options: asked.getattr("options")?.extract()?,
        workers: given(&asked, "workers")?.as_ref().map(PythonEngine::new).transpose()?.map(Workers::new),
    };
    let seed = asked.getattr("seed")?.extract()?;
    let memory_limit: Option<usize> = asked.getattr("memory_limit")?.extract()?;
    let threads = asked.getattr("threads")?.extract()?;
    let rows = Rows::new(&x)?;
    let answers = Answers::new(&answers)?;
    let outcome = job::run(py, threads, given(&asked, "progress")?.as_ref(), move |watch| {
        let context = Context::new().with_seed(seed).with_memory_limit(memory_limit).with_observer(watch);
        if request.prepares && matches!(rows, Rows::Table(_)) && answers.suit_a_table() {
            request.through_workflow(rows.table(request.reader())?, answers, &context)
        } else {
            request.in_place(&rows, answers, &context)
        }
    })?;
    (outcome.fitted.into_capsule(py)?, outcome.warnings, outcome.transformed).into_bound_py_any(py)
}

impl Request {
    fn reader(&self) -> Reader {
        self.options.iter().fold(Reader::new(), |reader, (name, column)| match name.as_str() {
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
    fn through_workflow(&self, table: Table, answers: Answers, context: &Context) -> Result<Outcome> {
        let (table, workflow) = answers.appended(table, self.workflow()?)?;
        if self.searches {
            let workflow = self.workers.iter().cloned().fold(workflow, Workflow::workers);
            let found = workflow.auto(table, context)?;
            let model = AnyModel::from_node(found.model().to_node()?)?;
            let warnings = found.notes().iter().map(warning).collect();
            return Ok(Outcome {
                fitted: Fitted::new(model, Some(found)),
                warnings,
                transformed: Vec::new(),
            });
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
        let (x, mut warnings) = rows.features(|| self.reader())?;
        let data = answers.beside(x)?;
        let model = learner.fit_with(&data, context)?;
        warnings.extend(doubts(learner, &model));
        self.outcome(model, warnings, &data, context)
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
        Ok(Outcome { fitted: model.into(), warnings, transformed })
    }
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
