//! Shapley values and the HTML report.

use ml_catalog::Workflow;
use ml_catalog::ml_explain::{Explainer, Reference};
use ml_core::read::Reader;
use ml_core::{Context, Error, Predict, Result, parallel};
use ml_report::Report;
use pyo3::prelude::*;

use crate::array::{Array, Values};
use crate::error::{Warning, worded};
use crate::job;
use crate::model::Model;
use crate::rows::Rows;
use crate::target::Answers;

/// The names of the scores, their bases, the values by row, score and column, the legend, and the warnings.
type Explained = (Vec<String>, Vec<f64>, Array, String, Vec<Warning>);

#[pyfunction]
pub(crate) fn explain(
    py: Python<'_>,
    model: Model,
    threads: usize,
    rows: Rows,
    background: Option<Rows>,
    permutations: Option<usize>,
    on_answers: bool,
) -> PyResult<Explained> {
    job::run(py, threads, None, move |watch| {
        let schema = model.0.model.schema();
        let mut explainer = Explainer::new(&model.0.model)
            .permutations(permutations.unwrap_or(Explainer::PERMUTATIONS))
            .on_answers(on_answers);
        if let Some(background) = &background {
            explainer = background.lend_for(schema, |x, _| Ok(explainer.background(&x)))?;
        }
        rows.lend_for(schema, |x, mut warnings| {
            let prepared = explainer.prepare(&x)?;
            let legend = prepared.legend();
            if legend.references.iter().any(|reference| matches!(reference, Reference::OwnRows(_))) {
                let text =
                    "the values depend on which rows are explained; give the training rows as `background=`";
                warnings.push(("doubt", text.to_owned()));
            }
            let n_scores = legend.scores.count();
            let mut bases = Vec::new();
            let mut values = Vec::new();
            let context = Context::new().with_observer(watch);
            for batch in parallel::blocks(0..x.n_rows(), prepared.batch_rows()) {
                context.progress("row", batch.start, x.n_rows(), None)?;
                let explanation = prepared.explain(&x.select_rows(&Vec::from_iter(batch.clone()))?)?;
                bases = (0..n_scores).map(|score| explanation.base(score)).collect();
                for i in 0..batch.len() {
                    (0..n_scores)
                        .for_each(|score| values.extend_from_slice(explanation.values(score).row(i)));
                }
            }
            let names = Vec::from_iter((0..n_scores).map(|score| legend.scores.name(score)));
            let values = Array::new(Values::Floats(values), vec![x.n_rows(), n_scores, schema.n_columns()]);
            Ok((names, bases, values, legend.to_string(), warnings))
        })
    })
}

/// The page of a model on some rows or, without rows, of the search that found it; and the warnings.
#[pyfunction]
pub(crate) fn report(
    py: Python<'_>,
    model: Model,
    threads: usize,
    test: Option<(Rows, Answers)>,
    name: String,
) -> PyResult<(String, Vec<Warning>)> {
    job::run(py, threads, None, move |watch| {
        let fitted = &model.0;
        let context = Context::new().with_observer(watch);
        match (test, &fitted.search) {
            (Some((rows, answers)), _) => {
                let table = rows.table(Reader::new().for_model(fitted.model.schema()))?;
                let (table, workflow) = answers.appended(table, Workflow::new())?;
                let scores = workflow.score(&fitted.model, table)?;
                rendered(Report::of_model(&fitted.model, &scores, &name), &context)
            }
            (None, Some(search)) => rendered(Report::of_automatic(search, &name), &context),
            (None, None) => Err(Error::data("the report needs rows with their answers; give `X` and `y`")),
        }
    })
}

fn rendered(report: Report<'_>, context: &Context) -> Result<(String, Vec<Warning>)> {
    let page = report.error_text(|error| worded(error.message())).render(context);
    let missing = page.missing_panels.iter();
    let warnings = missing
        .map(|(name, error)| ("doubt", format!("the report has no {name}: {}", worded(error.message()))));
    Ok((page.html, warnings.collect()))
}
