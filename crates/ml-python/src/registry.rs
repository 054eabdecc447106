//! The registry as JSON, from which the classes are made.

use ml_catalog::{AnyLearner, Registry};
use ml_core::settings::Setting;
use ml_core::{Fit, Task};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::error::{exception, guarded};

fn setting_json(setting: &Setting) -> Value {
    json!({
        "key": setting.key(),
        "default": setting.value(),
        "meaning": setting.meaning(),
        "form": setting.value_type().form().to_string(),
        "words": setting.value_type().words(),
    })
}

#[pyfunction]
pub(crate) fn entries() -> PyResult<String> {
    guarded(|| {
        let entries = Registry::builtin().entries().map(|entry| {
            let settings: Value = entry.settings().iter().map(setting_json).collect();
            json!({ "name": entry.name(), "summary": entry.summary(), "settings": settings })
        });
        Ok(Value::from_iter(entries).to_string())
    })
}

/// What a spec takes and gives, with or without automatic preparation.
#[pyfunction]
pub(crate) fn capabilities(spec: &str, prepares: bool) -> PyResult<String> {
    guarded(|| {
        let mut learner = AnyLearner::parse(spec).map_err(exception)?;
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
        Ok(capabilities.to_string())
    })
}
