//! What becomes of one categorical column.

use ml_core::Matrix;
use ml_core::graph::Values;
use serde::{Deserialize, Serialize};

// Part of the model file: a change here is a new version of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Encoding {
    /// The sorted indices of the categories that get a column.
    pub(super) kept: Vec<usize>,
    /// The categories that are 0 throughout.
    pub(super) omitted: Vec<usize>,
    /// Whether a last column stands for every other category.
    pub(super) pooled: bool,
    /// The value of an indicator that is set.
    pub(super) height: f64,
    /// What any other category is in each column if there is no pool; empty for zeros.
    pub(super) unseen: Vec<f64>,
}

/// As version 1 saved it.
#[derive(Deserialize)]
pub(super) struct EncodingV1 {
    kept: Vec<usize>,
    reference: Option<usize>,
    pooled: bool,
}

impl From<EncodingV1> for Encoding {
    fn from(EncodingV1 { kept, reference, pooled }: EncodingV1) -> Self {
        Self { kept, omitted: reference.into_iter().collect(), pooled, height: 1.0, unseen: Vec::new() }
    }
}

/// Which of a column's indicators a category sets.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    One(usize),
    None,
    Unseen,
}

impl Encoding {
    pub(super) fn width(&self) -> usize {
        self.kept.len() + usize::from(self.pooled)
    }

    /// The slot of each of `count` categories, and then that of one that the schema lacks.
    pub(super) fn slots(&self, count: usize) -> Vec<Slot> {
        let other = if self.pooled { Slot::One(self.kept.len()) } else { Slot::Unseen };
        let mut slots = vec![other; count + 1];
        self.kept.iter().enumerate().for_each(|(position, &k)| slots[k] = Slot::One(position));
        self.omitted.iter().for_each(|&k| slots[k] = Slot::None);
        slots
    }

    /// The indicators of a `code` among `count` categories.
    pub(super) fn graph<'g>(&self, code: Values<'g>, count: usize) -> Values<'g> {
        // The position that is set, its height, and whether the category is unseen.
        let row = |slot| match slot {
            Slot::One(position) => [position as f64, self.height, 0.0],
            Slot::None => [-1.0, 0.0, 0.0],
            Slot::Unseen => [-1.0, 0.0, 1.0],
        };
        let missing = [-1.0, f64::NAN, 0.0];
        let rows: Vec<[f64; 3]> = self.slots(count).into_iter().map(row).chain([missing]).collect();
        let found = code.lookup(Matrix::from_rows(&rows));
        let indicators = found.at(0).one_hot(self.width()) * found.at(1);
        if self.unseen.is_empty() { indicators } else { indicators + found.at(2) * &self.unseen }
    }

    /// Omits the kept categories whose positions are `unwanted`.
    pub(super) fn omit(&mut self, unwanted: impl Fn(usize) -> bool) {
        for (position, category) in std::mem::take(&mut self.kept).into_iter().enumerate() {
            if unwanted(position) { self.omitted.push(category) } else { self.kept.push(category) }
        }
    }

    /// Gives an unseen category the mean of each indicator, given the `weights` of the categories.
    pub(super) fn average_unseen(&mut self, weights: &[f64]) {
        if !self.pooled {
            let total: f64 = weights.iter().sum();
            self.unseen = self.kept.iter().map(|&k| self.height * (weights[k] / total)).collect();
        }
    }

    /// Whether this could be the encoding of `count` categories.
    pub(super) fn suits(&self, count: usize) -> bool {
        self.kept.is_sorted_by(|a, b| a < b)
            && self.kept.iter().chain(&self.omitted).all(|&k| k < count)
            && (self.unseen.is_empty() || self.unseen.len() == self.width())
            && self.unseen.iter().chain([&self.height]).all(|value| (0.0..=1.0).contains(value))
    }
}
