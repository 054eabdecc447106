//! The training weights of a tree's leaves, in about a byte each.

use serde::{Deserialize, Serialize};

use super::Tree;

/// Weights that are not counts are scaled to this total and rounded.
const TOTAL: f64 = (1u64 << 32) as f64;
/// The bit of a byte that says that the number goes on.
const CONTINUES: u8 = 0x80;

/// A whole number for each leaf, in the order of the nodes, as LEB128. Its serde form is part of the model file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeafWeights(Vec<u8>);

impl LeafWeights {
    /// From the weight of every leaf of `tree`, given with its node in any order.
    pub fn new(tree: &Tree, leaves: impl IntoIterator<Item = (usize, f64)>) -> Self {
        let mut by_node = vec![0.0; tree.n_nodes()];
        let mut total = 0.0;
        let mut are_counts = true;
        for (node, weight) in leaves {
            by_node[node] = weight;
            total += weight;
            are_counts &= weight == f64::from(weight as u32);
        }
        let mut bytes = Vec::with_capacity(tree.n_nodes().div_ceil(2));
        for leaf in tree.leaves() {
            let weight = if are_counts { by_node[leaf] } else { by_node[leaf] / total * TOTAL + 0.5 };
            let mut rest = weight as u64;
            while rest >= u64::from(CONTINUES) {
                bytes.push(rest as u8 | CONTINUES);
                rest >>= 7;
            }
            bytes.push(rest as u8);
        }
        bytes.shrink_to_fit();
        Self(bytes)
    }

    fn numbers(&self) -> impl Iterator<Item = &[u8]> {
        self.0.split_inclusive(|byte| byte & CONTINUES == 0)
    }

    /// Whether there is a number of at most 56 bits for each leaf of `tree`.
    pub fn suit(&self, tree: &Tree) -> bool {
        self.numbers().count() == tree.leaves().count() && self.numbers().all(|bytes| bytes.len() <= 8)
    }

    /// The weight of each node of `tree` that is a leaf, in a unit of the tree's own, and 0 for the others.
    pub fn by_node(&self, tree: &Tree) -> Vec<f64> {
        let mut weights = vec![0.0; tree.n_nodes()];
        for (leaf, bytes) in tree.leaves().zip(self.numbers()) {
            let number = bytes.iter().rev().fold(0, |high, byte| high << 7 | u64::from(byte & !CONTINUES));
            weights[leaf] = number as f64;
        }
        weights
    }

    /// Whether `weights` are those of `trees`, or none at all, as in a model that was saved without them.
    pub fn all_suit(weights: &[Self], trees: &[Tree]) -> bool {
        weights.is_empty()
            || (weights.len() == trees.len() && weights.iter().zip(trees).all(|(own, tree)| own.suit(tree)))
    }
}
