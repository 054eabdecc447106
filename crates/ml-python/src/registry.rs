//! The registry as JSON, from which the classes are made.

use ml_catalog::{AnyLearner, Registry};
use ml_core::settings::Setting;
use ml_core::{Fit, Task};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::error::exception;
use crate::{Arguments, Returned};

fn setting_json(setting: &Setting) -> Value {
    json!({
        "key": setting.key(),
        "default": setting.value(),
        "meaning": setting.meaning(),
        "form": setting.value_type().form().to_string(),
        "words": setting.value_type().words(),
    })
}

pub(crate) fn entries<'py>(arguments: &Arguments<'py>) -> Returned<'py> {
    let entries = Registry::builtin().entries().map(|entry| {
        let settings: Value = entry.settings().iter().map(setting_json).collect();
        json!({ "name": entry.name(), "summary": entry.summary(), "settings": settings })
    });
    Value::from_iter(entries).to_string().into_bound_py_any(arguments.py())
}

/// What a spec takes and gives, with or without automatic preparation.
pub(crate) fn capabilities<'py>(arguments: &Arguments<'py>) -> Returned<'py> {
    let (spec, prepares): (String, bool) = arguments.extract()?;
    let mut learner = AnyLearner::parse(&spec).map_err(exception)?;
    if prepares {
        learner = learner.with_automatic_preparation();
    }
    let can = learner.capabilities();
    let capabilities = json!({
        "is_step": learner.is_step(),
        "classifies": can.supports(Task::Classify),
        "regresses": can.supports(Task::Regress),
        "multi_output": can.supports(Task::MultiOutput),
        "unsupervised": can.supports(Task::Unsupervised),
        "missing": can.gaps,
        "categories": can.categories,
        "sparse": can.sparse,
        "weights": can.weights,
        "probabilities": can.probabilities,
    });
    capabilities.to_string().into_bound_py_any(arguments.py())
}
