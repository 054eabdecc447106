//! A numeric column that is computed from two others.

use std::sync::Arc;

use ml_core::graph::Values;
use ml_core::linalg::Moments;
use ml_core::{Column, Schema};
use serde::{Deserialize, Serialize};

use super::appended::Recipe;
use crate::levels::Levels;

// Model files store the position of a variant: add new ones at the end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Operation {
    Difference,
    Sum,
    Product,
    Ratio,
    /// The left column less its mean at each level of the right one.
    Deviation {
        levels: Levels,
        means: Vec<f64>,
    },
}

impl Operation {
    /// The deviation of `values` from their means by the `categories`, of which there are `count`.
    ///
    /// A category of one row gets the mean of all, as an unseen one does.
    pub(super) fn deviation(values: &[f64], categories: &[f64], count: usize, weights: &[f64]) -> Self {
        let levels = Levels::Categories(count);
        let overall =
            Some(Moments::of(values, Some(weights)).mean()).filter(|mean| mean.is_finite()).unwrap_or(0.0);
        let mut sums = vec![[0.0; 3]; levels.count()];
        for ((code, value), w) in levels.codes(categories).into_iter().zip(values).zip(weights) {
            if !value.is_nan() {
                let [rows, weight, sum] = &mut sums[code as usize];
                *rows += 1.0;
                *weight += w;
                *sum += w * (value - overall);
            }
        }
        let mean = |[rows, weight, sum]: [f64; 3]| {
            let own = overall + sum / weight;
            if rows > 1.0 && own.is_finite() { own } else { overall }
        };
        Self::Deviation { levels, means: sums.into_iter().map(mean).collect() }
    }

    /// A result that is not finite is missing.
    pub(super) fn apply(&self, left: &[f64], right: &[f64]) -> Vec<f64> {
        fn finite(values: impl Iterator<Item = f64>) -> Vec<f64> {
            values.map(|value| if value.is_finite() { value } else { f64::NAN }).collect()
        }
        let both = left.iter().zip(right);
        match self {
            Self::Difference => finite(both.map(|(a, b)| a - b)),
            Self::Sum => finite(both.map(|(a, b)| a + b)),
            Self::Product => finite(both.map(|(a, b)| a * b)),
            Self::Ratio => finite(both.map(|(a, b)| a / b)),
            Self::Deviation { levels, means } => {
                finite(left.iter().zip(levels.codes(right)).map(|(a, code)| a - means[code as usize]))
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Formula {
    pub(super) left: usize,
    pub(super) right: usize,
    pub(super) operation: Operation,
}

impl Recipe for Formula {
    fn sources(&self) -> Vec<usize> {
        vec![self.left, self.right]
    }

    fn column(&self, input: &Schema) -> Option<Column> {
        let left = input.name(self.left);
        let right = input.name(self.right);
        let between =
            |sign: char| input.categories(self.right).is_none().then(|| format!("{left} {sign} {right}"));
        let name = match &self.operation {
            Operation::Difference => between('-'),
            Operation::Sum => between('+'),
            Operation::Product => between('×'),
            Operation::Ratio => between('/'),
            Operation::Deviation { levels, means } => {
                let suits = levels.suit(input, self.right) && means.len() == levels.count();
                suits.then(|| format!("{left} - mean({left} | {right})"))
            }
        };
        name.filter(|_| input.categories(self.left).is_none()).map(Column::numeric)
    }

    fn graph<'g>(&self, x: Values<'g>) -> ml_core::Result<Values<'g>> {
        let left = x.at(self.left);
        let right = x.at(self.right);
        let value = match &self.operation {
            Operation::Difference => left - right,
            Operation::Sum => left + right,
            Operation::Product => left * right,
            Operation::Ratio => left / right,
            Operation::Deviation { levels, means } => left - levels.graph(right).entry(means.iter().copied()),
        };
        Ok(value.abs().less(f64::INFINITY).select(value, f64::NAN))
    }

    fn values(&self, columns: &[Arc<Vec<f64>>]) -> Vec<f64> {
        self.operation.apply(&columns[self.left], &columns[self.right])
    }
}
