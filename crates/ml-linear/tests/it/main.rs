//! Tests of the linear models through their public API.

mod basis;
mod bayesian;
mod defaults;
mod elastic_net;
mod glm;
mod glm_faults;
mod glm_reference;
mod inference;
mod least_squares;
mod logistic;
mod perceptron;
mod weights;

use ml_core::rand::RngExt;
use ml_core::{OwnedFeatures, datasets};
use ml_linear::prelude::*;
use serde_json::Value;

fn fixture(name: &str) -> Value {
    serde_json::from_slice(
        &std::fs::read(format!("{}/tests/fixtures/{name}.json", env!("CARGO_MANIFEST_DIR"))).unwrap(),
    )
    .unwrap()
}

fn numbers(list: &Value) -> Vec<f64> {
    serde_json::from_value(list.clone()).unwrap()
}

/// Within `tolerance` relative to the larger of `floor` and each expected value.
#[track_caller]
fn assert_within(found: &[f64], expected: &[f64], tolerance: f64, floor: f64) {
    assert_eq!(found.len(), expected.len());
    for (k, (a, b)) in found.iter().zip(expected).enumerate() {
        assert!((a - b).abs() <= tolerance * b.abs().max(floor), "entry {k} is {a:e}, not {b:e}");
    }
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_within(found, expected, tolerance, 1.0);
}

/// The bundled set, leading rows and columns, and weights that a fixture's `case` names.
fn case_data(case: &Value) -> Dataset<'static> {
    let data = match case["data"].as_str().unwrap_or("diabetes") {
        "diabetes" => datasets::diabetes(),
        "breast_cancer" => datasets::breast_cancer(),
        "iris" => datasets::iris(),
        _ => datasets::wine(),
    };
    let leading = |key: &str, all: usize| {
        (0..case[key].as_u64().map_or(all, |count| count as usize)).collect::<Vec<_>>()
    };
    let data = data
        .select_rows(&leading("rows", data.n_rows()))
        .unwrap()
        .select_columns(&leading("columns", data.n_columns()))
        .unwrap();
    if case["weighted"] == true { weighted(data) } else { data }
}

/// With weights 0.5, 1.5, 2.5, 0.5, …
fn weighted(data: Dataset) -> Dataset {
    let weights: Vec<f64> = (0..data.n_rows()).map(|i| 0.5 + (i % 3) as f64).collect();
    data.with_weights(weights).unwrap()
}

/// Values in [−1, 1] of which the fraction `density` is not 0.
fn random_matrix(n_rows: usize, n_columns: usize, density: f64, seed: u64) -> Matrix {
    let mut rng = Context::new().with_seed(seed).rng(0);
    Matrix::from_fn(n_rows, n_columns, |_, _| {
        if rng.random_bool(density) { rng.random_range(-1.0..1.0) } else { 0.0 }
    })
}

/// The sum of the first five columns, with noise.
fn response(x: &Matrix) -> Vec<f64> {
    let noise = random_matrix(x.n_rows(), 1, 1.0, 99);
    x.rows().zip(noise.as_slice()).map(|(row, noise)| row.iter().take(5).sum::<f64>() + 0.3 * noise).collect()
}

fn sparse(matrix: &Matrix) -> OwnedFeatures {
    let entries = || matrix.as_slice().iter().enumerate().filter(|(_, v)| **v != 0.0);
    let mut offsets = vec![0];
    matrix
        .rows()
        .for_each(|row| offsets.push(offsets[offsets.len() - 1] + row.iter().filter(|v| **v != 0.0).count()));
    let (columns, values) = entries().map(|(at, &v)| ((at % matrix.n_columns()) as u32, v)).unzip();
    Features::from_owned_csr(offsets, columns, values, matrix.n_columns()).unwrap()
}

fn predictions(model: &impl Predict, x: &Features) -> Vec<f64> {
    model.predict(x).unwrap().matrix().unwrap().as_slice().to_vec()
}

/// Xᵀ W `residuals` / Σw by plain loops, followed by the same for a column of ones.
fn mean_products(data: &Dataset, residuals: &[f64]) -> Vec<f64> {
    let weight = |i: usize| data.weights().map_or(1.0, |weights| weights[i]) / data.total_weight();
    let with = |column: &[f64]| (0..data.n_rows()).map(|i| weight(i) * column[i] * residuals[i]).sum();
    (0..data.n_columns())
        .map(|j| with(&data.features().column(j)))
        .chain([with(&vec![1.0; data.n_rows()])])
        .collect()
}

/// Checks the optimality conditions of a loss whose negative gradient is `pull`, under l1·‖β‖₁ + l2·‖β‖²/2.
#[track_caller]
fn assert_kkt(pull: &[f64], coefficients: &[f64], l1: f64, l2: f64, tolerance: f64) {
    assert!(
        pull[coefficients.len()].abs() <= tolerance,
        "the intercept is off by {}",
        pull[coefficients.len()]
    );
    for (j, (pull, &value)) in pull.iter().zip(coefficients).enumerate() {
        let violation =
            if value == 0.0 { pull.abs() - l1 } else { (pull - l2 * value - l1 * value.signum()).abs() };
        assert!(violation <= tolerance, "column {j} is off by {violation}");
    }
}
