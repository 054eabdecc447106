//! What the leaves of a forest for classes hold.

use ml_trees::engine::Tree;
use serde::{Deserialize, Serialize};

/// The class distributions in the leaves of one tree; a leaf's value is the number of its own.
///
/// Distribution k is `probabilities[ends[k]..ends[k + 1]]`. Pure leaves of one class share theirs. Empty in regression.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Distributions {
    pub(super) ends: Vec<u32>,
    pub(super) probabilities: Vec<(u32, f64)>,
}

#[inline(always)]
pub(super) fn distribution<'a>(ends: &[u32], probabilities: &'a [(u32, f64)], k: f64) -> &'a [(u32, f64)] {
    &probabilities[ends[k as u32 as usize] as usize..ends[k as u32 as usize + 1] as usize]
}

impl Distributions {
    pub(super) fn suit(&self, tree: &Tree, n_classes: usize) -> bool {
        let is_probability = |&(class, probability): &(u32, f64)| {
            (class as usize) < n_classes && (0.0..=1.0).contains(&probability)
        };
        let sums_to_one = |k: usize| {
            (distribution(&self.ends, &self.probabilities, k as f64)
                .iter()
                .map(|probability| probability.1)
                .sum::<f64>()
                - 1.0)
                .abs()
                < 1e-6
        };
        self.ends.is_sorted()
            && self.ends.last().is_some_and(|&end| end as usize == self.probabilities.len())
            && self.probabilities.iter().all(is_probability)
            && (0..self.ends.len() - 1).all(sums_to_one)
            && tree.leaves().all(|leaf| (0.0..(self.ends.len() - 1) as f64).contains(&tree.value(leaf)))
    }
}
