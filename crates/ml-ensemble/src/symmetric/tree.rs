//! A symmetric tree, and the leaves of many rows at once.

use ml_core::structure::{PlainTree, TreeNode};
use serde::{Deserialize, Serialize};

use super::codes::{Codes, Coding};

pub(super) const MAX_DEPTH: usize = 10;

/// Passed by the rows whose byte is from `low` to `low + span`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Split {
    /// The position of the column among the codings.
    pub(super) coding: usize,
    low: u8,
    span: u8,
}

impl Split {
    /// The test for the numbers above `bin`, or for its category.
    pub(super) fn new(codings: &[Coding], coding: usize, bin: u8) -> Self {
        if codings[coding].is_ordered() {
            Self { coding, low: bin + 1, span: u8::MAX - (bin + 1) }
        } else {
            Self { coding, low: bin, span: 0 }
        }
    }

    #[inline(always)]
    pub(super) fn passes(self, byte: u8) -> bool {
        byte.wrapping_sub(self.low) <= self.span
    }
}

/// The number of a row's leaf has a bit for each split that it passes, with the first split's highest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Tree {
    pub(super) splits: Vec<Split>,
    /// Leaf after leaf, what is added to each score.
    pub(super) values: Vec<f32>,
    /// Each leaf's share of the training weight, out of `u16::MAX`. It is 0 only if the leaf had no row.
    pub(super) shares: Vec<u16>,
}

impl Tree {
    /// The most that the tree can change a score; NaN or infinite if a value is.
    pub(super) fn reach(&self) -> f32 {
        f32::from_bits(self.values.iter().map(|value| value.abs().to_bits()).max().unwrap_or(0))
    }

    pub(super) fn suits(&self, n_codings: usize, n_scores: usize) -> bool {
        self.splits.len() <= MAX_DEPTH
            && self.splits.iter().all(|split| split.coding < n_codings)
            && self.shares.len() == 1 << self.splits.len()
            && self.values.len() == self.shares.len() * n_scores
    }

    /// The complete binary tree, with every value times `scale`.
    pub(super) fn to_plain(&self, codings: &[Coding], scale: f64) -> PlainTree {
        let mut plain = PlainTree::default();
        // The levels at which the rows that pass go left, and not right.
        let mut flipped = 0;
        for (level, split) in self.splits.iter().enumerate() {
            let coding = &codings[split.coding];
            let flips = !coding.is_ordered();
            let branching = coding.branching(split.low);
            let missing_right = split.passes(coding.missing_bin) != flips;
            flipped = flipped << 1 | usize::from(flips);
            for _ in 0..1 << level {
                let left = 2 * plain.nodes.len() + 1;
                let branching = branching.clone();
                plain.nodes.push(TreeNode::Split { column: coding.column, branching, missing_right, left });
            }
        }
        let n_scores = self.values.len() >> self.splits.len();
        for leaf in (0..self.shares.len()).map(|position| position ^ flipped) {
            let values = self.values[leaf * n_scores..][..n_scores].iter();
            let terms = (0..).zip(values.map(|&value| scale * f64::from(value)));
            let node = plain.new_leaf(terms, self.shares[leaf].into());
            plain.nodes.push(node);
        }
        plain
    }

    /// Adds the values of `leaves` to `scores`, which has all the rows of one score and then of the next.
    #[inline(always)]
    pub(super) fn add_by_score(&self, leaves: &[u16], scores: &mut [f32]) {
        let n_scores = self.values.len() >> self.splits.len();
        if n_scores == 1 {
            return add_entries(scores, leaves, |leaf| self.values[leaf]);
        }
        let mut table = [0.0; 1 << MAX_DEPTH];
        for (k, scores) in scores.chunks_exact_mut(leaves.len()).enumerate() {
            for (entry, values) in table.iter_mut().zip(self.values.chunks_exact(n_scores)) {
                *entry = values[k];
            }
            add_entries(scores, leaves, |leaf| table[leaf % table.len()]);
        }
    }

    /// As [`add_by_score`](Self::add_by_score), for all the scores of one row and then of the next.
    #[inline(always)]
    pub(super) fn add_by_row(&self, leaves: &[u16], scores: &mut [f32]) {
        let n_scores = self.values.len() >> self.splits.len();
        for (scores, &leaf) in scores.chunks_exact_mut(n_scores).zip(leaves) {
            for (score, value) in scores.iter_mut().zip(&self.values[usize::from(leaf) * n_scores..]) {
                *score += value;
            }
        }
    }
}

/// Entries are fetched singly, but added a vector at a time.
#[inline(always)]
fn add_entries(scores: &mut [f32], leaves: &[u16], entry: impl Fn(usize) -> f32) {
    const RUN: usize = 8;
    let (score_runs, last_scores) = scores.as_chunks_mut::<RUN>();
    let (leaf_runs, last_leaves) = leaves.as_chunks::<RUN>();
    for (scores, leaves) in score_runs.iter_mut().zip(leaf_runs) {
        let mut entries = [0.0; RUN];
        for i in 0..RUN {
            entries[i] = entry(leaves[i].into());
        }
        for i in 0..RUN {
            scores[i] += entries[i];
        }
    }
    for (score, &leaf) in last_scores.iter_mut().zip(last_leaves) {
        *score += entry(leaf.into());
    }
}

/// Writes the leaves of the rows from `first_row` on.
#[inline(always)]
pub(super) fn find_leaves(splits: &[Split], codes: &Codes, first_row: usize, leaves: &mut [u16]) {
    const STRETCH: usize = 512;
    for (stretch, leaves) in leaves.chunks_mut(STRETCH).enumerate() {
        leaves.fill(0);
        // Eight answers at a time fit in a byte, of which a vector holds most.
        for splits in splits.chunks(8) {
            let mut answers = [0u8; STRETCH];
            let answers = &mut answers[..leaves.len()];
            for &split in splits {
                let bytes = &codes.column(split.coding)[first_row + stretch * STRETCH..];
                for (bits, &byte) in answers.iter_mut().zip(bytes) {
                    *bits = bits.wrapping_add(*bits).wrapping_add(u8::from(split.passes(byte)));
                }
            }
            for (leaf, &bits) in leaves.iter_mut().zip(&*answers) {
                *leaf = *leaf << splits.len() | u16::from(bits);
            }
        }
    }
}
