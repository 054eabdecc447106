//! What a model reads, gives and learned, as JSON.

use ml_catalog::AnyModel;
use ml_catalog::ml_ensemble::{BaggingModel, GradientBoostingModel, RandomForestModel};
use ml_catalog::ml_prob::{GaussianMixtureModel, NaiveBayesModel};
use ml_core::{Label, Matrix, Predict, Schema, Transform};
use pyo3::prelude::*;
use serde_json::{Map, Value, json};

use crate::error::guarded;
use crate::model::{Fitted, Model};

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
#[pyfunction]
pub(crate) fn outline(model: &Model) -> PyResult<String> {
    guarded(|| Ok(outline_json(&model.0).to_string()))
}

fn outline_json(fitted: &Fitted) -> Value {
    let model = &fitted.model;
    let output = model.output();
    let origin = model.provenance();
    json!({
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
    })
}

/// The text of `ml show`, its JSON with the figures of the fit, and any Graphviz drawing.
#[pyfunction]
pub(crate) fn describe(
    py: Python<'_>,
    model: &Model,
    threads: usize,
) -> PyResult<(String, String, Option<String>)> {
    model.run(py, threads, |model| {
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
    })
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
        let counts: Option<Vec<_>> = (0..bayes.schema().n_columns()).map(|j| bayes.counts(j)).collect();
        facts.extend(counts.map(|counts| ("counts".to_owned(), json!(counts))));
    }
    facts
}
