//! One row at a time, on a generated table with the columns and category counts of the adult census data.

use std::cell::LazyCell;
use std::hint::black_box;

use criterion::Criterion;
use ml_catalog::{AnyLearner, RowPredictor, serde_json};
use ml_core::prelude::*;
use ml_core::rand::RngExt;
use ml_core::{Column, Schema};
use serde::Serialize;

const N_ROWS: usize = 32_561;
/// Rows differ from call to call, so that the processor cannot learn one row's way through the trees.
const N_QUERIES: usize = 1000;

const NUMBERS: [(&str, u32); 6] = [
    ("age", 73),
    ("fnlwgt", 1_000_000),
    ("education_num", 16),
    ("capital_gain", 119),
    ("capital_loss", 92),
    ("hours_per_week", 94),
];
const CATEGORIES: [(&str, u32); 8] = [
    ("workclass", 8),
    ("education", 16),
    ("marital_status", 7),
    ("occupation", 14),
    ("relationship", 6),
    ("race", 5),
    ("sex", 2),
    ("native_country", 41),
];

#[derive(Serialize, serde::Deserialize)]
struct Person {
    age: u32,
    workclass: String,
    fnlwgt: u32,
    education: String,
    education_num: u32,
    marital_status: String,
    occupation: String,
    relationship: String,
    race: String,
    sex: String,
    capital_gain: u32,
    capital_loss: u32,
    hours_per_week: u32,
    native_country: String,
}

fn census() -> Dataset<'static> {
    let mut rng = Context::new().rng(0);
    let counts: Vec<u32> = NUMBERS.iter().chain(&CATEGORIES).map(|column| column.1).collect();
    let x = Matrix::from_fn(N_ROWS, counts.len(), |_, j| rng.random_range(0..counts[j]).into());
    let is_rich = |row: &[f64]| {
        let score: f64 =
            row.iter().zip(&counts).map(|(value, &count)| (5.0 * value / f64::from(count)).sin()).sum();
        score + rng.random_range(-3.0..3.0) > 4.0
    };
    let labels: Vec<bool> = x.rows().map(is_rich).collect();
    let numbers = NUMBERS.iter().map(|column| Column::numeric(column.0));
    let categories = CATEGORIES
        .map(|(name, count)| Column::categorical(name, (0..count).map(|k| format!("Category-{k}"))));
    let schema = Schema::new(numbers.chain(categories).collect()).unwrap();
    Dataset::new(Features::from(x).with_schema(schema).unwrap(), labels).unwrap()
}

fn person(schema: &Schema, row: &[f64]) -> Person {
    let cell = |j: usize| match schema.categories(j) {
        Some(all) => serde_json::Value::from(all[row[j] as usize].as_str()),
        None => (row[j] as u32).into(),
    };
    serde_json::from_value((0..row.len()).map(|j| (schema.name(j), cell(j))).collect()).unwrap()
}

pub(crate) fn run(criterion: &mut Criterion) {
    let data = census();
    let rows = data.features().to_matrix();
    let people: Vec<Person> =
        rows.rows().take(N_QUERIES).map(|row| person(data.features().schema(), row)).collect();
    let texts: Vec<String> = people.iter().map(|person| serde_json::to_string(person).unwrap()).collect();
    for spec in ["logistic", "gradient-boosting", "knn"] {
        let learner = AnyLearner::parse(spec).unwrap().with_automatic_preparation();
        let predictor = LazyCell::new(|| RowPredictor::new(learner.fit(&data).unwrap()).unwrap());
        criterion.bench_function(&format!("serving/{spec}/struct"), |b| {
            let predictor = &*predictor;
            let mut people = people.iter().cycle();
            b.iter(|| predictor.predict(black_box(people.next().unwrap())).unwrap());
        });
        criterion.bench_function(&format!("serving/{spec}/json"), |b| {
            let predictor = &*predictor;
            let mut texts = texts.iter().cycle();
            b.iter(|| predictor.predict_json(black_box(texts.next().unwrap())).unwrap());
        });
    }
}
