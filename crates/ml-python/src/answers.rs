//! Everything that a model computes for new rows.

use std::any::Any;
use std::sync::Arc;

use ml_catalog::AnyModel;
use ml_catalog::ml_kernel::SvcModel;
use ml_catalog::ml_linear::BayesianLinearModel;
use ml_catalog::ml_neighbors::{KnnModel, Neighbor};
use ml_catalog::ml_preprocess::{PcaModel, ScalerModel, StandardizeModel};
use ml_catalog::ml_prob::{GaussianMixtureModel, KMeansModel, NaiveBayesModel};
use ml_catalog::ml_trees::DecisionTreeModel;
use ml_core::internal::text::{counted, quoted};
use ml_core::{Error, Features, OwnedFeatures, Predict, Result, Target, Transform, UnseenCategory, parallel};
use pyo3::prelude::*;

use crate::array::{Array, Values};
use crate::error::{Warning, exception, guarded};
use crate::model::{Fitted, Model};
use crate::rows::Rows;
use crate::{job, members};

type Answered = (Vec<Array>, Vec<Warning>);
/// Each categorical column, with its categories.
type Categories = Vec<(usize, Vec<String>)>;

/// The arrays that a method gives for some rows, and the warnings about those rows.
#[pyfunction]
pub(crate) fn answer(
    py: Python<'_>,
    model: &Model,
    threads: usize,
    method: &str,
    rows: Rows,
    number: f64,
) -> PyResult<Answered> {
    if rows.is_one_dense_row(py) && job::may_run_here() {
        // Waking another thread would take longer.
        return guarded(|| {
            parallel::on_this_thread(|| answer_row(&model.0, method, &rows, number)).map_err(exception)
        });
    }
    let method = method.to_owned();
    model.run(py, threads, move |model| answer_rows(model, &method, &rows, number))
}

/// As `answer` for `transform`, where some outputs are categories; and those of each, with any unseen ones added.
#[pyfunction]
pub(crate) fn transform_categories(
    py: Python<'_>,
    model: &Model,
    threads: usize,
    rows: Rows,
) -> PyResult<(Answered, Categories)> {
    model.run(py, threads, move |model| {
        rows.lend_for(model.input_schema(), |x, mut warnings| {
            let mut unseen = model.input_schema().unseen_categories(&x)?;
            let mut outputs = model.transform(&x)?;
            if !outputs.is_sparse() {
                outputs = outputs.with_unseen_named(&unseen)?;
                let schema = outputs.schema();
                unseen.retain(|own| schema.categorical_columns().all(|j| schema.name(j) != own.column));
            }
            warn_of(&unseen, &mut warnings);
            let schema = outputs.schema();
            let categories =
                (0..schema.n_columns()).filter_map(|j| Some((j, schema.categories(j)?.to_vec())));
            Ok(((Array::of_features(&outputs), warnings), categories.collect()))
        })
    })
}

/// What a method gives that needs no rows. `number` is how many neighbours are wanted.
#[pyfunction]
pub(crate) fn recall(
    py: Python<'_>,
    model: &Model,
    threads: usize,
    method: String,
    number: usize,
) -> PyResult<Vec<Array>> {
    model.run(py, threads, move |model| match method.as_str() {
        "nearest_others" => Ok(neighbors(&part::<KnnModel>(model, &method)?.index().nearest_others(number)?)),
        "nodes" => Ok(vec![members::nodes(part(model, &method)?)?]),
        "pruning_path" => {
            let path = part::<DecisionTreeModel>(model, &method)?.pruning_path();
            let alphas = Array::floats(path.iter().map(|step| step.ccp_alpha));
            Ok(vec![alphas, Array::floats(path.iter().map(|step| step.impurity))])
        }
        _ => Err(lacks(&method)),
    })
}

fn answer_row(fitted: &Fitted, method: &str, row: &Rows, number: f64) -> Result<Answered> {
    if method == "predict"
        && let Some(graph) = fitted.graph_for_one_row()
    {
        let code = row.lend_for(fitted.model.schema(), |x, _| {
            Ok(graph.evaluate(x.to_matrix().as_slice()).and_then(|own| own.prediction.first().copied()))
        })?;
        // A graph does not say why it refuses a row.
        if let Some(code) = code {
            return Ok((vec![Array::indices([code as usize])], Vec::new()));
        }
    }
    answer_rows(&fitted.model, method, row, number)
}

fn answer_rows(model: &AnyModel, method: &str, rows: &Rows, number: f64) -> Result<Answered> {
    let schema = if method == "inverse_transform" { model.output_schema() } else { model.input_schema() };
    rows.lend_for(schema, |x, mut warnings| {
        let arrays = compute(model, method, &x, number)?;
        if schema.categorical_columns().next().is_some() {
            warn_of(&schema.unseen_categories(&x)?, &mut warnings);
        }
        Ok((arrays, warnings))
    })
}

/// Adds a warning for each column, in place of the reader's, which knows neither arrays nor what a step passes on.
fn warn_of(unseen: &[UnseenCategory], warnings: &mut Vec<Warning>) {
    warnings.retain(|(kind, _)| *kind != "unseen");
    for of_column in unseen.chunk_by(|a, b| a.column == b.column) {
        let column = quoted(&of_column[0].column);
        let n_rows = counted(of_column.iter().map(|own| own.rows.len()).sum(), "row");
        let example = quoted(&of_column[0].category);
        let text =
            format!("column {column} has {n_rows} whose category the model never saw, such as {example}");
        warnings.push(("unseen", text));
    }
}

/// `number` is the level of an interval or a set, or how many neighbours are wanted.
fn compute(model: &AnyModel, method: &str, x: &Features, number: f64) -> Result<Vec<Array>> {
    let array = match method {
        "predict" => prediction(model.predict(x)?)?,
        "predict_proba" => model.predict_proba(x)?.into_matrix().into(),
        "decision_scores" => model.decision_scores(x)?.into(),
        "predict_interval" => {
            let ends = model.predict_interval(x, number)?.into_iter().flat_map(<[f64; 2]>::from);
            Array::new(Values::Floats(ends.collect()), vec![x.n_rows(), 2])
        }
        "predict_set" => prediction(model.predict_set(x, number)?.into())?,
        "transform" => return Ok(Array::of_features(&model.transform(x)?)),
        "inverse_transform" => return Ok(Array::of_features(&inverse_transform(model, x)?)),
        "distances" => part::<KMeansModel>(model, method)?.distances(&prepared(model, x)?)?.into(),
        "machine_values" => part::<SvcModel>(model, method)?.machine_values(&prepared(model, x)?)?.into(),
        "leaves" => members::leaves(model, &prepared(model, x)?)?,
        "log_joint" => part::<NaiveBayesModel>(model, method)?.log_joint(&prepared(model, x)?)?.into(),
        "log_densities" => {
            Array::floats(part::<GaussianMixtureModel>(model, method)?.log_densities(&prepared(model, x)?)?)
        }
        "variances" => Array::floats(
            part::<BayesianLinearModel>(model, method)?.predictive_variance(&prepared(model, x)?)?,
        ),
        "nearest" => {
            let index = part::<KnnModel>(model, method)?.index();
            return Ok(neighbors(&index.nearest(&prepared(model, x)?, number as usize)?));
        }
        _ => return Err(lacks(method)),
    };
    Ok(vec![array])
}

pub(crate) fn lacks(method: &str) -> Error {
    Error::unsupported(format!("this model has no `{method}`"))
}

pub(crate) fn part<'m, M: Any>(model: &'m AnyModel, method: &str) -> Result<&'m M> {
    model.downcast().ok_or_else(|| lacks(method))
}

/// `x` as the last part of `model` reads it.
pub(crate) fn prepared<'a>(model: &AnyModel, x: &Features<'a>) -> Result<Features<'a>> {
    if model.kinds()?.len() == 1 { Ok(x.clone()) } else { model.transform(x) }
}

fn inverse_transform(model: &AnyModel, x: &Features) -> Result<OwnedFeatures> {
    let method = "inverse_transform";
    if model.kinds()?.len() > 1 {
        Err(lacks(method))
    } else if let Some(pca) = model.downcast::<PcaModel>() {
        pca.inverse_transform(x)
    } else if let Some(standardize) = model.downcast::<StandardizeModel>() {
        standardize.inverse_transform(x)
    } else {
        part::<ScalerModel>(model, method)?.inverse_transform(x)
    }
}

/// Class codes, a flag for each label, or a column for each output.
pub(crate) fn prediction(predicted: Target) -> Result<Array> {
    Ok(match predicted {
        Target::Classes(labels) => Array::indices(labels.codes().iter().map(|&code| code as usize)),
        Target::LabelSets(sets) => {
            let flags = (0..sets.n_rows()).flat_map(|i| sets.flags(i)).copied().collect();
            Array::new(Values::Flags(flags), vec![sets.n_rows(), sets.classes().len()])
        }
        Target::Values(values) => Arc::unwrap_or_clone(values).into(),
        _ => return Err(lacks("predict")),
    })
}

/// The distances and the rows, query after query.
fn neighbors(found: &[Vec<Neighbor>]) -> Vec<Array> {
    let all = || found.iter().flatten();
    vec![Array::floats(all().map(|own| own.distance)), Array::indices(all().map(|own| own.row))]
}
