//! Saved models must go on loading and giving the same answers.
//!
//! `tests/models/NAME.model` is never written twice. For a new entry, `ML_ADD_MODELS=1` writes it and its answers.

use std::path::{Path, PathBuf};

use ml_catalog::{AnyLearner, AnyModel, prelude::*};
use serde_json::{Value, json};

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/models")
}

/// Every `step`-th penguin from `first` on, with gaps and categories.
fn penguins(first: usize, step: usize) -> Table {
    let all = Table::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/penguins.csv")).unwrap();
    all.features().select_rows(&(first..all.n_rows()).step_by(step).collect::<Vec<_>>()).unwrap().into()
}

pub(crate) fn training_data(learner: &AnyLearner) -> Dataset<'static> {
    let regress =
        learner.capabilities().supports(Task::Regress) && !learner.capabilities().supports(Task::Classify);
    penguins(3, 6).dataset(if regress { "bill_length_mm" } else { "species" }).unwrap()
}

fn answers(model: &AnyModel) -> Value {
    let table = penguins(3, 50);
    let x = table.features();
    match model.predict(x) {
        Ok(Target::Classes(labels)) => json!({
            "labels": labels.iter().map(Label::to_string).collect::<Vec<_>>(),
            "numbers": model.predict_proba(x).map(|p| p.into_matrix()).or_else(|_| model.decision_scores(x)).unwrap_or_default().as_slice(),
        }),
        Ok(values) => json!({ "numbers": values.matrix().unwrap().as_slice() }),
        Err(_) => json!({ "numbers": model.transform(x).unwrap().to_matrix().as_slice() }),
    }
}

#[test]
fn every_entry_has_a_committed_model() {
    for entry in crate::chosen_entries() {
        let path = folder().join(format!("{}.model", entry.name()));
        if !path.exists() && std::env::var_os("ML_ADD_MODELS").is_some() {
            let learner = AnyLearner::parse(entry.name()).unwrap().with_automatic_preparation();
            let model = learner.fit(&training_data(&learner)).unwrap();
            std::fs::write(path.with_extension("json"), format!("{}\n", answers(&model))).unwrap();
            model.save(&path).unwrap();
        }
        assert!(path.exists(), "{} has no model file; run with ML_ADD_MODELS=1", entry.name());
    }
}

#[test]
fn committed_models_load_and_answer_as_they_did() {
    let paths = std::fs::read_dir(folder()).unwrap().map(|file| file.unwrap().path());
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "model")) {
        let model = AnyModel::load(&path).unwrap();
        let expected: Value =
            serde_json::from_slice(&std::fs::read(path.with_extension("json")).unwrap()).unwrap();
        let found = answers(&model);
        assert_eq!(found["labels"], expected["labels"], "{path:?}");
        let (found, expected) =
            (found["numbers"].as_array().unwrap(), expected["numbers"].as_array().unwrap());
        assert_eq!(found.len(), expected.len(), "{path:?}");
        for (a, b) in found.iter().zip(expected) {
            // Processors with other vector instructions round differently. JSON writes a gap as null.
            let close =
                a.as_f64().zip(b.as_f64()).map_or(a == b, |(a, b)| (a - b).abs() <= 1e-9 * b.abs().max(1.0));
            assert!(close, "{path:?}: {a} in place of {b}");
        }
        assert!(!model.describe().text().is_empty(), "{path:?}");
    }
}
