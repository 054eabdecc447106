//! Saved models must go on loading and giving the same answers.
//!
//! `tests/models/NAME.model` is never written twice. For a new kind, `ML_ADD_MODELS=1` writes it and its answers.

use std::path::{Path, PathBuf};

use ml_catalog::{AnyLearner, AnyModel, prelude::*};
use ml_core::read::Reader;
use ml_core::{LabelSets, OneVsRest};
use ml_eval::{BinaryRelevance, LabelPowerset};
use ml_prob::finite::{BayesianNetwork, ConditionalTable, Variable};
use serde_json::{Value, json};

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/models")
}

/// The one kind that neither predicts nor transforms, and so loads only as its own type.
const NETWORK: &str = "bayesian-network";

fn path_of(name: &str) -> PathBuf {
    folder().join(format!("{name}.model"))
}

fn is_to_be_added(name: &str) -> bool {
    !path_of(name).exists() && std::env::var_os("ML_ADD_MODELS").is_some()
}

fn require_committed<M: Predict + Persist>(name: &str, fit: impl FnOnce() -> M, answers: fn(&M) -> Value) {
    let path = path_of(name);
    if is_to_be_added(name) {
        let model = fit();
        std::fs::write(path.with_extension("json"), format!("{}\n", answers(&model))).unwrap();
        model.save(&path).unwrap();
    }
    assert!(path.exists(), "{name} has no model file; run with ML_ADD_MODELS=1");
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

fn predictions(model: &impl Predict) -> Value {
    let table = penguins(3, 50);
    let x = table.features();
    let scores = || model.predict_proba(x).map(|p| p.into_matrix()).or_else(|_| model.decision_scores(x));
    let (labels, numbers) = match model.predict(x).unwrap() {
        Target::Classes(labels) => {
            (labels.iter().map(Label::to_string).collect(), scores().unwrap_or_default())
        }
        Target::LabelSets(sets) => {
            let set = |i| Value::from_iter(sets.get(i).map(Label::to_string));
            ((0..sets.n_rows()).map(set).collect(), scores().unwrap())
        }
        values => (Value::Null, values.matrix().unwrap().clone()),
    };
    json!({ "labels": labels, "numbers": numbers.as_slice() })
}

fn answers(model: &AnyModel) -> Value {
    if model.output().task() != Task::Unsupervised {
        return predictions(model);
    }
    json!({ "numbers": model.transform(penguins(3, 50).features()).unwrap().to_matrix().as_slice() })
}

#[test]
fn every_entry_has_a_committed_model() {
    for entry in crate::chosen_entries() {
        // These would make large files.
        let spec = match entry.name() {
            "auto" => "auto:members=logistic/[symmetric-boosting:rounds=10,depth=2,learning_rate=0.5]",
            "symmetric-boosting" => "symmetric-boosting:rounds=20",
            name => name,
        };
        let learner = AnyLearner::parse(spec).unwrap().with_automatic_preparation();
        require_committed(entry.name(), || learner.fit(&training_data(&learner)).unwrap(), answers);
    }
}

#[test]
fn settings_that_fill_other_parts_of_a_file_have_committed_models() {
    for (name, spec) in [
        ("auto-balanced", "auto:members=logistic/naive-bayes,metric=balanced_accuracy"),
        ("auto-sets", "auto:members=logistic"),
        ("bins-means", "bins:output=mean"),
        ("calibrated-ensemble", "calibrated:ensemble=true,folds=2"),
        ("calibrated-isotonic", "calibrated:method=isotonic"),
        ("calibrated-log-odds", "calibrated:base=naive-bayes"),
        ("categorical-nb-codes", "bins+ordinal+categorical-nb:min_codes=4"),
        ("forest-leaf-weights", "forest:trees=3"),
        ("forest-out-of-bag", "forest:trees=3,out_of_bag=true"),
        ("forest-tree-importances", "forest:trees=3"),
        (
            "glm-terms",
            "terms:log=[body_mass_g],interactions=[sex:species,sex:body_mass_g],reference=[island=Dream]+glm:family=gamma,errors=hc1",
        ),
        ("gmm-diagonal", "gmm:covariance=diagonal"),
        ("gradient-boosting-leaf-weights", "gradient-boosting:rounds=5,min_samples_leaf=5"),
        ("gradient-boosting-stopped", "gradient-boosting:rounds=5,min_samples_leaf=5,early_stopping=true"),
        ("impute-drop-empty", "impute:drop_empty=true"),
        ("kmeans-sizes", "kmeans:clusters=3"),
        ("gradient-boosting-tweedie", "gradient-boosting:loss=tweedie,rounds=5"),
        ("knn-cosine", "knn:metric=cosine,weights=distance"),
        ("logistic-separated", "logistic:penalty=none"),
        ("mlp-double", "mlp:hidden=4x3,activation=tanh,precision=f64,epochs=5"),
        ("naive-bayes-missing-category", "naive-bayes"),
        ("ols-reference-levels", "ols"),
        ("ols-robust", "ols:errors=hc3"),
        ("ordinal-codes", "ordinal:unseen=9,missing=-2"),
        ("poly-constant", "poly:constant=true"),
        ("svc-linear", "svc:kernel=linear"),
        ("target-encode-by-category", "target-encode:by_category=true"),
        ("tfidf-components", "tfidf:columns=[island],components=2"),
        ("tfidf-terms", "tfidf:columns=[island]+logistic"),
        ("tree-multiway", "tree:splits=multiway"),
    ] {
        let learner = AnyLearner::parse(spec).unwrap().with_automatic_preparation();
        require_committed(name, || learner.fit(&training_data(&learner)).unwrap(), answers);
    }
}

#[test]
fn calibration_of_two_classes_has_a_committed_model() {
    let learner = AnyLearner::parse("calibrated:base=naive-bayes").unwrap().with_automatic_preparation();
    let data = training_data(&learner);
    let is_first = Vec::from_iter(data.labels().unwrap().codes().iter().map(|&code| i32::from(code == 0)));
    let data = data.with_target(is_first).unwrap();
    require_committed("calibrated-margin", || learner.fit(&data).unwrap(), answers);
}

/// Dates, and columns that interact, which the penguins lack.
fn sales() -> Dataset<'static> {
    let mut text = "day,shop,size,price,cost,sold\n".to_owned();
    for i in 0..600 {
        let (shop, size, price, cost) = (i % 3, i / 3 % 4, 1 + i * 7 % 23, 1 + i * 5 % 19);
        let sold = f64::from(price) / f64::from(cost) + f64::from((shop + size) % 2 * 3);
        text += &format!(
            "{}-{:02}-{:02},s{shop},z{size},{price},{cost},{sold}\n",
            2020 + i / 150,
            1 + i % 11,
            1 + i % 25
        );
    }
    Reader::new().read_bytes(text.as_bytes()).unwrap().dataset("sold").unwrap()
}

#[test]
fn the_committed_model_with_dates_and_interactions_answers_as_it_did() {
    let data = sales();
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/sales/derived-columns.model");
    let first_rows = data.features().select_rows(&[0, 1, 2, 3, 4]).unwrap();
    let answers = |model: &AnyModel| model.predict(&first_rows).unwrap().values().unwrap().to_vec();
    if !path.exists() && std::env::var_os("ML_ADD_MODELS").is_some() {
        let learner =
            AnyLearner::parse("date-parts+cross+arithmetic+target-encode+impute+standardize+ridge").unwrap();
        let model = learner.fit(&data).unwrap();
        std::fs::write(path.with_extension("json"), format!("{}\n", json!(answers(&model)))).unwrap();
        model.save(&path).unwrap();
    }
    let model = AnyModel::load(&path).unwrap();
    let names = Vec::from_iter(model.output_schema().names());
    for part in ["day_month", " × size", " / "] {
        assert!(names.iter().any(|name| name.contains(part)), "{part} in {names:?}");
    }
    let saved: Vec<f64> =
        serde_json::from_slice(&std::fs::read(path.with_extension("json")).unwrap()).unwrap();
    assert!(
        saved.len() == 5 && answers(&model).iter().zip(saved).all(|(now, then)| (now - then).abs() < 1e-9)
    );
}

#[test]
fn the_committed_models_with_adaptive_intervals_answer_as_they_did() {
    let data = sales();
    let first_rows = data.features().select_rows(&[0, 1, 2, 3, 4]).unwrap();
    let answers = |model: &AnyModel| model.predict_interval(&first_rows, 0.9).unwrap();
    for (name, spec) in [("conformal", "conformal:base=ridge"), ("auto", "auto:members=ridge")] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/sales/{name}-intervals.model"));
        if !path.exists() && std::env::var_os("ML_ADD_MODELS").is_some() {
            let model = AnyLearner::parse(spec).unwrap().with_automatic_preparation().fit(&data).unwrap();
            std::fs::write(path.with_extension("json"), format!("{}\n", json!(answers(&model)))).unwrap();
            model.save(&path).unwrap();
        }
        let saved: Vec<(f64, f64)> =
            serde_json::from_slice(&std::fs::read(path.with_extension("json")).unwrap()).unwrap();
        assert!(saved.iter().any(|(lower, upper)| (upper - lower - saved[0].1 + saved[0].0).abs() > 0.01));
        for (now, then) in answers(&AnyModel::load(&path).unwrap()).iter().zip(saved) {
            assert!((now.0 - then.0).abs() < 1e-9 && (now.1 - then.1).abs() < 1e-9, "{name}");
        }
    }
}

#[test]
fn every_combinator_without_an_entry_has_a_committed_model() {
    let learner = || AnyLearner::parse("logistic").unwrap().with_automatic_preparation();
    let species = training_data(&learner());
    let tags = species.labels().unwrap().iter().map(|label| match label.to_string().as_str() {
        "Adelie" => vec!["bird", "short-billed", "small"],
        "Chinstrap" => vec!["bird", "small"],
        _ => vec!["bird"],
    });
    let tagged = species.clone().with_target(LabelSets::new(&Vec::from_iter(tags)).unwrap()).unwrap();
    require_committed("one-vs-rest", || OneVsRest::new(learner()).fit(&species).unwrap(), predictions);
    require_committed(
        "binary-relevance",
        || BinaryRelevance::new(learner()).fit(&tagged).unwrap(),
        predictions,
    );
    let rate = AnyLearner::parse("glm:family=gamma").unwrap().with_automatic_preparation();
    let rate = rate.with_offsets(ml_linear::OffsetColumns::new(Some("year"), None));
    require_committed("offset", || rate.fit(&training_data(&rate)).unwrap(), predictions);
    require_committed("label-powerset", || LabelPowerset::new(learner()).fit(&tagged).unwrap(), predictions);
}

#[test]
fn the_committed_bayesian_network_answers_as_it_did() -> ml_core::Result<()> {
    if is_to_be_added(NETWORK) {
        let [rain, hose, wet] =
            ["rain", "hose", "wet"].map(|name| Variable::new(name, ["yes", "no"]).unwrap());
        let tables = vec![
            ConditionalTable::new(&rain, &[], &[0.2, 0.8])?,
            ConditionalTable::new(&hose, &[], &[0.1, 0.9])?,
            ConditionalTable::new(&wet, &[&rain, &hose], &[1.0, 0.0, 0.9, 0.1, 0.8, 0.2, 0.0, 1.0])?,
        ];
        BayesianNetwork::new(tables)?.save(path_of(NETWORK))?;
    }
    let network = BayesianNetwork::load(path_of(NETWORK))?;
    assert_eq!(network.graph().parents("wet")?, ["rain", "hose"]);
    let (with_rain, without) = (0.2 * (0.1 + 0.9 * 0.9), 0.8 * 0.1 * 0.8);
    let found = network.query(&["rain"], &[("wet", "yes")])?.probabilities()[0];
    assert!((found - with_rain / (with_rain + without)).abs() < 1e-14, "{found}");
    Ok(())
}

#[test]
fn committed_models_load_and_answer_as_they_did() {
    let paths = std::fs::read_dir(folder()).unwrap().map(|file| file.unwrap().path());
    for path in
        paths.filter(|path| path.extension().is_some_and(|own| own == "model") && *path != path_of(NETWORK))
    {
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

#[test]
fn every_saved_model_remembers_how_its_file_was_written() {
    let rows = (0..40).map(|i| format!("{}.{}00,5;{}\n", 1 + i % 7, i % 10, ["a", "b"][i % 7 / 4]));
    let table =
        Reader::new().gap("lost").read_bytes(format!("x;y\n{}", String::from_iter(rows)).as_bytes()).unwrap();
    let table = table.with_numeric("z", Vec::from_iter((0..40).map(|i| f64::from(i) + 0.5))).unwrap();
    for entry in crate::chosen_entries() {
        let learner = AnyLearner::parse(entry.name()).unwrap().with_automatic_preparation();
        let target = if learner.capabilities().supports(Task::Classify) { "y" } else { "z" };
        let model = learner.fit(&table.dataset(target).unwrap()).unwrap();
        let model = AnyModel::from_bytes(&model.to_bytes().unwrap()).unwrap();
        let new =
            Reader::new().for_model(model.schema()).read_bytes(b"x;y;z\n2.400;a;1\nlost;a;1\n").unwrap();
        assert_eq!(format!("{:?}", new.features().column(0)), "[2400.0, NaN]", "{}", entry.name());
    }
}
