//! Tests of the crate through its public API.

mod basic_steps;
mod cleaning;
mod dates;
mod encoding;
mod generated;
mod reduction;
mod reference;
mod samples;
mod target_encoding;
mod terms;
mod text;

use ml_preprocess::prelude::*;

/// One column through a step that was fitted on it.
fn transformed<S: Fit<Model: Transform>>(step: S, values: &[f64]) -> Vec<f64> {
    let x = Features::from_column(values);
    step.fit(&Dataset::unlabelled(x.clone())).unwrap().transform(&x).unwrap().column(0).into_owned()
}

fn unlabelled(table: &Table) -> Dataset<'static> {
    Dataset::unlabelled(table.features().to_owned_features())
}

/// Within 1e-10, relative to the expected value if that is above 1.
#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], what: &str) {
    assert_eq!(found.len(), expected.len(), "{what}");
    for (a, b) in found.iter().zip(expected) {
        assert!((a - b).abs() <= 1e-10 * b.abs().max(1.0), "{what}: {a} in place of {b}");
    }
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: ml_core::Result<T>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}
