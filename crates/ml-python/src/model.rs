//! A fitted model as a capsule: its file, its outline and what it learned.

use std::ffi::CStr;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use ml_catalog::AnyModel;
use ml_catalog::ml_ensemble::{BaggingModel, GradientBoostingModel, RandomForestModel};
use ml_catalog::ml_kernel::{OneClassSvmModel, SvcModel};
use ml_catalog::ml_prob::{GaussianMixtureModel, NaiveBayesModel};
use ml_catalog::workflow::Automatic;
use ml_core::graph::Graph;
use ml_core::{Label, Matrix, Persist, Predict, Result, Schema, Transform};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyCapsule};
use serde_json::{Map, Value, json};

use crate::{Arguments, Returned, job};

const CAPSULE: &CStr = c"mlrs.model";

pub(crate) struct Fitted {
    pub(crate) model: AnyModel,
    /// The search that found the model, for its report.
    pub(crate) search: Option<Automatic>,
    graph: OnceLock<Option<Graph>>,
}

impl From<AnyModel> for Fitted {
    fn from(model: AnyModel) -> Self {
        Self::new(model, None)
    }
}

impl Fitted {
    pub(crate) fn new(model: AnyModel, search: Option<Automatic>) -> Self {
        Self { model, search, graph: OnceLock::new() }
    }

    /// The graph of a kernel classifier, whose `predict` lays out all its support vectors even for one row.
    ///
    /// Other models do without, since a graph agrees with `predict` only up to rounding, which values would show.
    pub(crate) fn graph_for_one_row(&self) -> Option<&Graph> {
        let model = &self.model;
        let make = || {
            let is_machine =
                model.downcast::<SvcModel>().is_some() || model.downcast::<OneClassSvmModel>().is_some();
            let is_numeric = (0..model.schema().n_columns()).all(|j| model.schema().dictionary(j).is_none());
            if is_machine && is_numeric { Graph::of(model).ok() } else { None }
        };
        self.graph.get_or_init(make).as_ref()
    }

    pub(crate) fn into_capsule(self, py: Python<'_>) -> Returned<'_> {
        Ok(PyCapsule::new_with_value(py, Arc::new(self), CAPSULE)?.into_any())
    }

    #[expect(unsafe_code, reason = "a capsule holds an untyped pointer")]
    pub(crate) fn of_capsule(capsule: &Bound<'_, PyAny>) -> PyResult<Arc<Self>> {
        let pointer = capsule.cast::<PyCapsule>()?.pointer_checked(Some(CAPSULE))?;
        // SAFETY: only `into_capsule` uses this name, and the capsule owns its value for as long as it is borrowed here.
        Ok(Arc::clone(unsafe { pointer.cast::<Arc<Self>>().as_ref() }))
    }
}

/// Runs `work` on the model that is the first argument, with the threads that are the second.
fn with_model<T: Send + 'static>(
    arguments: &Arguments<'_>,
    work: impl FnOnce(&AnyModel) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let fitted = Fitted::of_capsule(&arguments.get_item(0)?)?;
    job::run(arguments.py(), arguments.get_item(1)?.extract()?, None, move |_| work(&fitted.model))
}

pub(crate) fn to_bytes<'py>(arguments: &Arguments<'py>) -> Returned<'py> {
    Ok(PyBytes::new(arguments.py(), &with_model(arguments, AnyModel::to_bytes)?).into_any())
}

pub(crate) fn to_onnx<'py>(arguments: &Arguments<'py>) -> Returned<'py> {
    Ok(PyBytes::new(arguments.py(), &with_model(arguments, |model| ml_onnx::to_bytes(model))?).into_any())
}

pub(crate) fn save<'py>(arguments: &Arguments<'py>) -> Returned<'py> {
    let path: PathBuf = arguments.get_item(2)?.extract()?;
    with_model(arguments, |model| model.save(path))?;
    Ok(arguments.py().None().into_bound(arguments.py()))
}

pub(crate) fn from_bytes<'py>(arguments: &Arguments<'py>) -> Returned<'py> {
    let (bytes, threads): (Bound<'_, PyBytes>, usize) = arguments.extract()?;
    let bytes = bytes.as_bytes().to_vec();
    let model = job::run(arguments.py(), threads, None, move |_| AnyModel::from_bytes(&bytes))?;
    Fitted::from(model).into_capsule(arguments.py())
}

pub(crate) fn load<'py>(arguments: &Arguments<'py>) -> Returned<'py> {
    let (path, threads): (PathBuf, usize) = arguments.extract()?;
    let model = job::run(arguments.py(), threads, None, |_| AnyModel::load(path))?;
    Fitted::from(model).into_capsule(arguments.py())
}

fn label_json(label: &Label) -> Value {
    match label {
        Label::Boolean(truth) => (*truth).into(),
        Label::Integer(value) | Label::Spelled { value, .. } => (*value).into(),
        _ => label.to_string().into(),
    }
}

fn schema_json(schema: &Schema) -> Value {
    let names = (!schema.is_anonymous()).then(|| Vec::from_iter(schema.names()));
    let categories = Vec::from_iter(schema.categorical_columns().map(|j| json!([j, schema.categories(j)])));
    json!({ "width": schema.n_columns(), "names": names, "categories": categories })
}

/// JSON of what the model reads and gives, and of how it was made. It is cheap, unlike [`describe`].
pub(crate) fn outline<'py>(arguments: &Arguments<'py>) -> Returned<'py> {
    let fitted = Fitted::of_capsule(&arguments.get_item(0)?)?;
    let model = &fitted.model;
    let output = model.output();
    let origin = model.provenance();
    let outline = json!({
        "input": schema_json(model.input_schema()),
        "output": model.is_step().then(|| schema_json(model.output_schema())),
        "classes": output.classes().map(|classes| Vec::from_iter(classes.iter().map(label_json))),
        "target": output.name(),
        "width": output.width(),
        "rows": origin.map(|origin| origin.rows),
        "spec": origin.map(|origin| &origin.spec),
        "seed": origin.map(|origin| origin.seed),
        "options": origin.map(|origin| &origin.options),
        "has_search": fitted.search.is_some(),
    });
    outline.to_string().into_bound_py_any(arguments.py())
}

/// The text of `ml show`, its JSON with the figures of the fit, and any Graphviz drawing.
pub(crate) fn describe<'py>(arguments: &Arguments<'py>) -> Returned<'py> {
    let described = with_model(arguments, |model| {
        let description = model.describe();
        let mut facts = model.fit_figures();
        facts.extend(further_facts(model));
        facts.extend(description.facts().clone());
        facts.insert("has_clusters".into(), description.has_clusters().into());
        Ok((
            description.text().to_owned(),
            Value::from(facts).to_string(),
            description.dot().map(str::to_owned),
        ))
    })?;
    described.into_bound_py_any(arguments.py())
}

/// What scikit-learn's attributes need, and `ml show` leaves out.
fn further_facts(model: &AnyModel) -> Map<String, Value> {
    let rows = |matrix: &Matrix| json!(Vec::from_iter(matrix.rows()));
    let mut facts = Map::new();
    let of_forest = model.downcast::<RandomForestModel>().and_then(RandomForestModel::out_of_bag);
    let of_bagging = model.downcast::<BaggingModel<AnyModel>>().and_then(BaggingModel::out_of_bag);
    if let Some(out_of_bag) = of_forest.or(of_bagging) {
        facts.insert("out_of_bag_rows".into(), json!(out_of_bag.rows()));
        facts.insert("out_of_bag_predictions".into(), rows(out_of_bag.predictions()));
    }
    if let Some(boosting) = model.downcast::<GradientBoostingModel>() {
        facts.insert("loss_curve".into(), json!(boosting.loss_curve()));
    }
    if let Some(mixture) = model.downcast::<GaussianMixtureModel>() {
        facts.insert("parameters".into(), json!(mixture.n_parameters()));
    }
    if let Some(bayes) = model.downcast::<NaiveBayesModel>() {
        facts.insert("class_totals".into(), json!(bayes.class_totals()));
    }
    facts
}
