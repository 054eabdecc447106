//! What a forest keeps of a grown tree.

use super::{Grown, LeafWeights, Tree};

/// A tree of a forest. In classification a leaf's value is the number of its class distribution.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Member {
    /// The tests and leaves.
    pub tree: Tree,
    /// Distribution k is `probabilities[ends[k]..ends[k + 1]]`. Empty in regression.
    pub ends: Vec<u32>,
    /// Class codes with their probabilities. Pure leaves of one class share theirs.
    pub probabilities: Vec<(u32, f64)>,
    /// Each column's fraction of the fall in impurity.
    pub importances: Vec<f64>,
    /// The weight of the sample in each leaf.
    pub leaf_weights: LeafWeights,
}

impl Member {
    /// `n_classes` is `None` in regression.
    pub fn new(grown: Grown, n_classes: Option<usize>, n_columns: usize) -> Self {
        let importances = grown.importances(n_columns);
        let leaves = grown.tree().leaves().map(|leaf| (leaf, grown.weight(leaf)));
        let leaf_weights = LeafWeights::new(grown.tree(), leaves);
        let mut probabilities = Vec::new();
        let Some(n_classes) = n_classes else {
            return Self {
                tree: grown.into_tree(),
                ends: Vec::new(),
                probabilities,
                importances,
                leaf_weights,
            };
        };
        let mut tree = grown.tree().clone();
        let mut pure = vec![None; n_classes];
        let mut ends = vec![0];
        for leaf in grown.tree().leaves() {
            let mut add = || {
                probabilities.extend_from_slice(grown.probabilities(leaf));
                ends.push(probabilities.len() as u32);
                ends.len() - 2
            };
            let number = if let &[(class, _)] = grown.probabilities(leaf) {
                *pure[class as usize].get_or_insert_with(add)
            } else {
                add()
            };
            tree.set_value(leaf, number as f64);
        }
        Self { tree, ends, probabilities, importances, leaf_weights }
    }
}
