//! Everything that a model computes for new rows.

use std::any::Any;
use std::sync::Arc;

use ml_catalog::AnyModel;
use ml_catalog::ml_kernel::SvcModel;
use ml_catalog::ml_linear::BayesianLinearModel;
use ml_catalog::ml_neighbors::{KnnModel, Neighbor};
use ml_catalog::ml_preprocess::{PcaModel, ScalerModel, StandardizeModel};
use ml_catalog::ml_prob::{GaussianMixtureModel, KMeansModel};
use ml_catalog::ml_trees::DecisionTreeModel;
use ml_core::internal::text::{counted, quoted};
use ml_core::{Error, Features, OwnedFeatures, Predict, Result, Target, Transform};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::array::Array;
use crate::error::Warning;
use crate::model::Fitted;
use crate::rows::Rows;
use crate::{Arguments, Returned, job};

/// The arrays that a method gives for some rows, and the warnings about those rows.
pub(crate) fn answer<'py>(arguments: &Arguments<'py>) -> Returned<'py> {
    let py = arguments.py();
    let (capsule, threads, method, x, number): (Bound<'_, PyAny>, usize, String, Bound<'_, PyAny>, f64) =
        arguments.extract()?;
    let fitted = Fitted::of_capsule(&capsule)?;
    let rows = Rows::new(&x)?;
    let answered = if rows.is_one_dense_row() && job::may_run_here() {
        job::run_here(py, || match class_by_graph(&fitted, &method, &rows) {
            Some(code) => Ok((vec![Array::vector([code])], Vec::new())),
            None => answer_rows(&fitted.model, &method, &rows, number),
        })
    } else {
        job::run(py, threads, None, move |_| answer_rows(&fitted.model, &method, &rows, number))
    };
    answered?.into_bound_py_any(py)
}

/// The code of one row's class, if it is wanted and a graph gives it. A graph does not say why it refuses a row.
fn class_by_graph(fitted: &Fitted, method: &str, row: &Rows) -> Option<i64> {
    if method != "predict" {
        return None;
    }
    let graph = fitted.graph_for_one_row()?;
    let (x, _) = row.features_for(fitted.model.schema()).ok()?;
    Some(*graph.evaluate(x.to_matrix().as_slice())?.prediction.first()? as i64)
}

fn answer_rows(
    model: &AnyModel,
    method: &str,
    rows: &Rows,
    number: f64,
) -> Result<(Vec<Array>, Vec<Warning>)> {
    let schema = if method == "inverse_transform" { model.output_schema() } else { model.input_schema() };
    let (x, mut warnings) = rows.features_for(schema)?;
    let arrays = compute(model, method, &x, number)?;
    if schema.categorical_columns().next().is_some() {
        for unseen in schema.unseen_categories(&x)?.chunk_by(|a, b| a.column == b.column) {
            let column = quoted(&unseen[0].column);
            let n_rows = counted(unseen.iter().map(|own| own.rows.len()).sum(), "row");
            let example = quoted(&unseen[0].category);
            let text =
                format!("column {column} has {n_rows} whose category the model never saw, such as {example}");
            warnings.push(("unseen", text));
        }
    }
    Ok((arrays, warnings))
}

/// `number` is the level of an interval or a set, or how many neighbours are wanted.
fn compute(model: &AnyModel, method: &str, x: &Features, number: f64) -> Result<Vec<Array>> {
    let array = match method {
        "predict" => prediction(model.predict(x)?)?,
        "predict_proba" => model.predict_proba(x)?.into_matrix().into(),
        "decision_scores" => model.decision_scores(x)?.into(),
        "predict_interval" => {
            let ends = model.predict_interval(x, number)?.into_iter().flat_map(<[f64; 2]>::from);
            Array::new(ends.collect(), vec![x.n_rows(), 2])
        }
        "predict_set" => prediction(model.predict_set(x, number)?.into())?,
        "transform" => return Ok(Array::of_features(&model.transform(x)?)),
        "inverse_transform" => return Ok(Array::of_features(&inverse_transform(model, x)?)),
        "distances" => part::<KMeansModel>(model, method)?.distances(&prepared(model, x)?)?.into(),
        "machine_values" => part::<SvcModel>(model, method)?.machine_values(&prepared(model, x)?)?.into(),
        "leaves" => Array::indices(part::<DecisionTreeModel>(model, method)?.apply(&prepared(model, x)?)?),
        "log_densities" => {
            Array::vector(part::<GaussianMixtureModel>(model, method)?.log_densities(&prepared(model, x)?)?)
        }
        "variances" => Array::vector(
            part::<BayesianLinearModel>(model, method)?.predictive_variance(&prepared(model, x)?)?,
        ),
        "nearest" => {
            let index = part::<KnnModel>(model, method)?.index();
            return Ok(neighbors(&index.nearest(&prepared(model, x)?, number as usize)?));
        }
        "nearest_others" => {
            return Ok(neighbors(&part::<KnnModel>(model, method)?.index().nearest_others(number as usize)?));
        }
        _ => return Err(lacks(method)),
    };
    Ok(vec![array])
}

fn lacks(method: &str) -> Error {
    Error::unsupported(format!("this model has no `{method}`"))
}

fn part<'m, M: Any>(model: &'m AnyModel, method: &str) -> Result<&'m M> {
    model.downcast().ok_or_else(|| lacks(method))
}

/// `x` as the last part of `model` reads it.
fn prepared<'a>(model: &AnyModel, x: &Features<'a>) -> Result<Features<'a>> {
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
fn prediction(predicted: Target) -> Result<Array> {
    Ok(match predicted {
        Target::Classes(labels) => Array::vector(labels.codes().iter().map(|&code| i64::from(code))),
        Target::LabelSets(sets) => {
            let flags = (0..sets.n_rows()).flat_map(|i| sets.flags(i)).copied().collect();
            Array::new(flags, vec![sets.n_rows(), sets.classes().len()])
        }
        Target::Values(values) => Arc::unwrap_or_clone(values).into(),
        _ => return Err(lacks("predict")),
    })
}

/// The distances and the rows, query after query.
fn neighbors(found: &[Vec<Neighbor>]) -> Vec<Array> {
    let all = || found.iter().flatten();
    vec![Array::vector(all().map(|own| own.distance)), Array::indices(all().map(|own| own.row))]
}
