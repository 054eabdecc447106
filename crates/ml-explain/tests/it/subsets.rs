//! Shapley's formula, and models that are given by their structure.

use ml_core::structure::{Link, PlainTree, Structure, Trees};
use ml_core::{Features, Matrix, Output, Predict, Prediction, Result, Schema, Target};

/// The Shapley values of `m` players, where `worth` takes a coalition as bits.
pub(crate) fn shapley(m: usize, worth: impl Fn(usize) -> f64) -> Vec<f64> {
    let worths: Vec<f64> = (0..1 << m).map(worth).collect();
    let factorial = |n: usize| (1..=n).map(|k| k as f64).product::<f64>();
    let value = |player: usize| {
        let gain = |others: usize| {
            let size = others.count_ones() as usize;
            factorial(size) * factorial(m - 1 - size) / factorial(m)
                * (worths[others | 1 << player] - worths[others])
        };
        (0..1 << m).filter(|others| others >> player & 1 == 0).map(gain).sum()
    };
    (0..m).map(value).collect()
}

/// The values of `row` when the columns that are left out come from each row of `background`.
pub(crate) fn interventional(row: &[f64], background: &Matrix, answer: impl Fn(&[f64]) -> f64) -> Vec<f64> {
    shapley(row.len(), |joined| {
        let mixed = |other: &[f64]| {
            answer(&Vec::from_iter(
                (0..row.len()).map(|j| if joined >> j & 1 == 1 { row[j] } else { other[j] }),
            ))
        };
        background.rows().map(mixed).sum::<f64>() / background.n_rows() as f64
    })
}

#[track_caller]
pub(crate) fn assert_close(found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    assert!(
        found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-11),
        "{found:?} in place of {expected:?}"
    );
}

/// A regression that is `answer` of each row, and shows `trees` if it has any.
pub(crate) struct Given {
    pub(crate) schema: Schema,
    pub(crate) output: Output,
    pub(crate) answer: Box<Answer>,
    pub(crate) trees: Vec<PlainTree>,
}

pub(crate) type Answer = dyn Fn(&[f64]) -> f64 + Send + Sync;

impl Given {
    pub(crate) fn new(schema: Schema, answer: impl Fn(&[f64]) -> f64 + Send + Sync + 'static) -> Self {
        let output = Output::new(&Target::from(vec![0.0]), None);
        Self { schema, output, answer: Box::new(answer), trees: Vec::new() }
    }
}

impl Predict for Given {
    ml_core::accessors!(schema: schema, output: output);

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        Ok(Vec::from_iter(self.schema.align(x)?.to_matrix().rows().map(&self.answer)).into())
    }

    fn structure(&self) -> Structure<'_> {
        if self.trees.is_empty() {
            return Structure::Opaque;
        }
        let tree = Box::new(|t: usize| self.trees[t].clone());
        Structure::Trees(Trees {
            baseline: vec![0.0],
            link: Link::Identity,
            count: self.trees.len(),
            tree,
            has_weights: true,
        })
    }
}
