//! One row at a time.

use std::collections::BTreeMap;
use std::sync::{Barrier, mpsc};
use std::time::Duration;

use ml_catalog::{Answer, AnyLearner, AnyModel, RowPredictor, prelude::*};
use ml_core::LabelSets;
use serde::Serialize;
use serde_json::{Value, json};

use crate::graphs::{WITHOUT_GRAPH, are_close, datasets, models, rows, spec_of, tolerance_of};

fn fit(spec: &str, data: &Dataset) -> AnyModel {
    AnyLearner::parse(spec).unwrap().with_automatic_preparation().fit(data).unwrap()
}

/// Row `i` of `x` as a client would send it.
fn as_json(x: &Features, i: usize) -> Value {
    let schema = x.schema();
    let cell = |j: usize| match (x.column(j)[i], schema.dictionary(j)) {
        (value, _) if value.is_nan() => Value::Null,
        (code, Some(texts)) => texts.get(code as usize).map_or("something new", String::as_str).into(),
        (days, None) if schema.holds_dates(j) => ml_core::internal::text::date_text(days).into(),
        (value, None) => value.into(),
    };
    (0..x.n_columns()).map(|j| (schema.name(j), cell(j))).collect()
}

fn assert_predicted(answer: &Answer, model: &dyn Predict, row: &Features, tolerance: f64) {
    match model.predict(row).unwrap() {
        Target::Classes(labels) => assert_eq!(answer.class(), Some(labels.get(0))),
        values => assert!(are_close(answer.values(), values.matrix().unwrap().row(0), tolerance)),
    }
    let expected = model.predict_proba(row).map_or(Vec::new(), |own| own.into_matrix().into_vec());
    assert!(are_close(&Vec::from_iter(answer.probabilities().map(|own| own.1)), &expected, tolerance));
}

/// Runs `work` on a thread of its own, while every thread of rayon's pool is held.
fn with_the_pool_blocked<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let barrier = std::sync::Arc::new(Barrier::new(rayon::current_num_threads() + 1));
    let inside = std::sync::Arc::clone(&barrier);
    rayon::spawn_broadcast(move |_| (0..2).for_each(|_| _ = inside.wait()));
    barrier.wait();
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(work()).is_ok());
    // The limit only turns a deadlock into a failure.
    let outcome = receiver.recv_timeout(Duration::from_secs(60));
    barrier.wait();
    outcome.expect("a row failed, or waits for the pool")
}

/// Hides a model's graph.
struct Opaque(AnyModel);

impl Predict for Opaque {
    fn schema(&self) -> &ml_core::Schema {
        self.0.schema()
    }

    fn output(&self) -> &ml_core::Output {
        self.0.output()
    }

    fn predict(&self, x: &Features<'_>) -> ml_core::Result<ml_core::Prediction> {
        self.0.predict(x)
    }

    fn predict_proba(&self, x: &Features<'_>) -> ml_core::Result<ml_core::Probabilities> {
        self.0.predict_proba(x)
    }
}

/// Any entry can end up beside one without a graph, so each is tried on both paths.
#[test]
fn every_entry_answers_a_row_while_the_pool_is_blocked() {
    let x = rows(12, true);
    let mut cases = Vec::new();
    for entry in crate::chosen_entries() {
        let spec = spec_of(entry);
        let model = models(&spec).next().unwrap();
        let predictor = RowPredictor::new(model.clone()).unwrap();
        assert_eq!(predictor.has_graph(), !WITHOUT_GRAPH.contains(&entry.name()), "{spec}");
        cases.push((predictor, x.clone(), tolerance_of(&spec)));
        cases.push((RowPredictor::new(Opaque(model)).unwrap(), x.clone(), 0.0));
    }
    let data = &datasets()[1];
    let with_text = data.with_features(data.features().with_text_columns(&[4]).unwrap()).unwrap();
    for spec in ["logistic", "gradient-boosting:rounds=5", "knn"] {
        let seen = with_text.features().select_rows(&[0, 1, 2]).unwrap().to_owned_features();
        cases.push((RowPredictor::new(fit(spec, &with_text)).unwrap(), seen, 0.0));
    }
    let wordy = cases[cases.len() - 3].0.clone();
    let mut essay = as_json(&x, 0);
    essay["shop"] = (0..20_000).map(|k| format!("word{k} ")).collect::<String>().into();
    let asked = cases.clone();
    let answers: Vec<Vec<Answer>> = with_the_pool_blocked(move || {
        wordy.predict(&essay).unwrap();
        let ask = |(predictor, x, _): &(RowPredictor, Features, f64)| {
            (0..x.n_rows()).map(|i| predictor.predict(&as_json(x, i)).unwrap()).collect()
        };
        asked.iter().map(ask).collect()
    });
    for ((predictor, x, tolerance), answers) in cases.iter().zip(answers) {
        for (i, answer) in answers.iter().enumerate() {
            assert_predicted(answer, predictor.model(), &x.select_rows(&[i]).unwrap(), *tolerance);
        }
    }
}

fn fruit() -> RowPredictor {
    let table = Table::new()
        .with_numeric("body mass", [0.1, 0.3, 0.7, 0.9])
        .and_then(|table| table.with_categorical("colour", ["Red", "Red", "Yellow", "Green"]))
        .and_then(|table| table.with_categorical("ripe", ["yes", "no", "yes", "no"]))
        .and_then(|table| table.with_categorical("kind", ["apple", "apple", "pear", "pear"]));
    RowPredictor::new(fit("logistic", &table.unwrap().dataset("kind").unwrap())).unwrap()
}

#[test]
fn structs_maps_and_json_give_one_answer() {
    #[derive(Serialize)]
    enum Colour {
        Yellow,
    }
    #[derive(Serialize)]
    struct Looks {
        colour: Colour,
    }
    #[derive(Serialize)]
    struct Fruit {
        tags: Vec<u8>,
        ripe: bool,
        #[serde(flatten)]
        looks: Looks,
        body_mass: Option<f32>,
    }
    #[derive(Serialize)]
    struct Sparing {
        #[serde(rename = "body mass", skip_serializing_if = "Option::is_none")]
        mass: Option<f64>,
        colour: &'static str,
        ripe: char,
    }
    let predictor = fruit();
    let expected =
        predictor.predict(&json!({ "body mass": 0.7, "colour": "Yellow", "ripe": "yes" })).unwrap();
    let own =
        Fruit { tags: vec![1], ripe: true, looks: Looks { colour: Colour::Yellow }, body_mass: Some(0.7) };
    assert_eq!(predictor.predict(&own).unwrap(), expected);
    let map = BTreeMap::from([("Body Mass", " 0.7"), ("colour", "yellow "), ("ripe", "Y")]);
    assert_eq!(predictor.predict(&map).unwrap(), expected);
    let text = r#"{"id": {"a": [1]}, "r\u0069pe": 1, "colour": "Yellow", "body mass": 7e-1}"#;
    assert_eq!(predictor.predict_json(text).unwrap(), expected);
    let missing = predictor.predict_json(r#"{"body mass": null, "colour": "", "ripe": "y"}"#).unwrap();
    assert_eq!(predictor.predict(&Sparing { mass: None, colour: "N/A", ripe: 'y' }).unwrap(), missing);
    assert!(missing.unseen_columns().is_empty());
}

#[test]
fn an_answer_serialises_with_its_unseen_categories() {
    let answer = fruit().predict_json(r#"{"body mass": 0.9, "colour": "Blue", "ripe": "no"}"#).unwrap();
    let probabilities = json!({ "apple": answer.probability("apple"), "pear": answer.probability("pear") });
    let expected = json!({ "prediction": "pear", "probabilities": probabilities, "unseen": ["colour"] });
    assert_eq!(serde_json::to_value(&answer).unwrap(), expected);
    assert_eq!((answer.value(), answer.probability("plum")), (None, None));
}

#[test]
fn a_bad_row_is_a_clear_error() {
    let predictor = fruit();
    let cases = [
        (
            r#"{"body mass": 1, "color": "Red", "ripe": "no"}"#,
            "needs column `colour`, which the data lack; rename `color`",
        ),
        (r#"{"body mass": 1, "ripe": "no"}"#, "needs column `colour`"),
        ("{}", "needs column `body mass`"),
        (
            r#"{"body mass": "heavy", "colour": "Red", "ripe": "no"}"#,
            "`body mass` is `heavy`, but the model needs a number",
        ),
        (r#"{"body mass": "inf", "colour": "Red", "ripe": "no"}"#, "`body mass` is infinite"),
        (r#"{"body mass": 1e308, "colour": "Red", "ripe": "no"}"#, "too far from the training values"),
        (r#"{"body mass": [1], "colour": "Red", "ripe": "no"}"#, "`body mass` holds a list"),
        (r#"{"body mass": 1, "colour": 2, "ripe": "no"}"#, "`colour` is the number 2, but"),
        (r#"{"body mass": 1, "colour": "Red", "ripe": "no", "ripe": "yes"}"#, "field `ripe` twice"),
        (r#"[1, "Red", "no"]"#, "not one JSON object"),
        (r#"{"body mass": 1"#, "not one JSON object"),
    ];
    for (text, expected) in cases {
        let message = predictor.predict_json(text).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    for error in [predictor.predict(&[1.0, 0.0, 0.0]), predictor.predict("{}")] {
        assert!(error.unwrap_err().to_string().starts_with("a row must be a struct"));
    }
    let steps = AnyLearner::parse("impute").unwrap().fit(&datasets()[0]).unwrap();
    assert!(RowPredictor::new(steps).unwrap_err().to_string().contains("only prepares"));
}

#[test]
fn a_model_of_a_matrix_takes_a_sequence() {
    let x = Features::from_rows(&[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]]);
    let targets = Matrix::from_rows(&[[1.0, 0.0], [3.0, 1.0], [4.0, 0.0], [6.0, 1.0]]);
    let model = AnyLearner::parse("ols").unwrap().fit(&Dataset::new(x.clone(), targets).unwrap()).unwrap();
    let predictor = RowPredictor::new(model).unwrap();
    assert!(are_close(predictor.predict(&[2, 3]).unwrap().values(), &[14.0, 2.0], 1e-12));
    assert_eq!(predictor.predict_json("[2, 3]"), predictor.predict_json(r#"{"c2": 3, "c1": 2}"#));
    for (text, expected) in
        [("[2]", "the row has 1"), ("[1, 2, 3]", "the row has more"), ("[1, null]", "`c2`")]
    {
        let message = predictor.predict_json(text).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    let sets = LabelSets::new(&[vec![], vec!["x"], vec!["y"], vec!["x", "y"]]).unwrap();
    let learner = ml_eval::BinaryRelevance::new(AnyLearner::parse("tree").unwrap());
    let predictor = RowPredictor::new(learner.fit(&Dataset::new(x, sets).unwrap()).unwrap()).unwrap();
    assert_eq!(json!(predictor.predict(&[1, 1]).unwrap())["prediction"], json!(["x", "y"]));
}

#[cfg(feature = "read")]
#[test]
fn cells_are_read_as_those_of_a_file() {
    use ml_core::read::Reader;

    let header = "price;share;day;hour;code;y";
    let line = |k: u32| format!("{k}.234,5 €;{k}%;{}/0{}/2021;0{k}:30;0{};{}", 12 + k, k, k % 3, k * k);
    let text = format!("{header}\n{}\n-999;NA;;;;3\n", Vec::from_iter((1..10).map(line)).join("\n"));
    let table = Reader::new().gap("-999").read_bytes(text.as_bytes()).unwrap();
    let predictor = RowPredictor::new(fit("ridge", &table.dataset("y").unwrap())).unwrap();
    let read = |line: &str| {
        let text = format!("{header}\n{line};0\n");
        Reader::new().for_model(predictor.model().schema()).read_bytes(text.as_bytes())
    };
    let ask = |line: &str| predictor.predict(&BTreeMap::from_iter(header.split(';').zip(line.split(';'))));
    for line in [
        "2.000,5 €;12%;03/04/2021;07:15;01",
        "2.000; 7,5 %;2021-04-03 10:00;1:05 PM;1",
        "-999;none;?;NA;-999",
        "15;0;3 Apr 2021;23:59:59;09",
        "(15,5);3%;03/04/21;00:00;02",
    ] {
        assert_predicted(&ask(line).unwrap(), predictor.model(), read(line).unwrap().features(), 1e-12);
    }
    for line in ["15 kg;1%;03/04/2021;07:15;01", "15;12;03/04/2021;07:15;01", "15;1%;soon;07:15;01"] {
        assert!(ask(line).is_err() && read(line).is_err(), "{line}");
    }
    let numbers = json!({ "price": -999, "share": 0.12, "day": "03/04/2021", "hour": null, "code": 1 });
    assert_eq!(predictor.predict(&numbers), ask(";12%;2021-04-03;;01"));
    let serial = json!({ "price": 1, "share": 0.12, "day": 44_000, "hour": null, "code": 1 });
    assert!(predictor.predict(&serial).unwrap_err().to_string().contains("fitted on dates"));
}
