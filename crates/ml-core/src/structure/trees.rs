//! Sums of trees, in one form for every learner.

use std::ops::Range;

use super::Link;

/// The scores are `baseline` plus the terms of the leaf that a row reaches in each tree.
#[expect(clippy::exhaustive_structs, reason = "models in other crates build it")]
pub struct Trees<'a> {
    /// A value for each score.
    pub baseline: Vec<f64>,
    /// How the scores become answers.
    pub link: Link,
    /// The number of trees.
    pub count: usize,
    /// Makes the tree of an index below `count`. A forest is too large to copy whole.
    pub tree: Box<dyn Fn(usize) -> PlainTree + Send + Sync + 'a>,
    /// Whether the leaves know their training weights.
    pub has_weights: bool,
}

/// A binary tree. Node 0 is the root; siblings are adjacent and come after their parent.
#[derive(Clone, Debug, Default, PartialEq)]
#[expect(clippy::exhaustive_structs, reason = "models in other crates build it")]
pub struct PlainTree {
    /// The splits and leaves.
    pub nodes: Vec<TreeNode>,
    /// The terms of all the leaves: the index of a score, and what is added to it.
    pub terms: Vec<(u32, f64)>,
}

/// A node of a [`PlainTree`].
#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::exhaustive_enums, reason = "a binary tree has nothing else")]
pub enum TreeNode {
    /// An end of the tree.
    Leaf {
        /// Its place in [`PlainTree::terms`].
        terms: Range<usize>,
        /// The weight of its training rows, in a unit of the tree's own. It may be 0.
        weight: f64,
    },
    /// A test of one column.
    Split {
        /// The column.
        column: usize,
        /// Where present values go.
        branching: Branching,
        /// Whether missing values go right.
        missing_right: bool,
        /// The left child. The right one follows it.
        left: usize,
    },
}

/// The test of a [`TreeNode::Split`].
#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::exhaustive_enums, reason = "a column holds numbers or categories")]
pub enum Branching {
    /// Numbers above this one, which may be −∞, go right.
    Threshold(f64),
    /// These sorted categories, which may be none, go left.
    Subset(Vec<u32>),
}

impl Branching {
    /// Whether `value`, which is not missing, goes right.
    pub fn goes_right(&self, value: f64) -> bool {
        match self {
            Self::Threshold(threshold) => value > *threshold,
            Self::Subset(categories) => categories.binary_search(&(value as u32)).is_err(),
        }
    }
}

impl PlainTree {
    /// A leaf with these `terms`, which are appended to the tree's.
    pub fn new_leaf(&mut self, terms: impl IntoIterator<Item = (u32, f64)>, weight: f64) -> TreeNode {
        let start = self.terms.len();
        self.terms.extend(terms);
        TreeNode::Leaf { terms: start..self.terms.len(), weight }
    }

    /// The terms of the leaf that `row` reaches.
    pub fn terms_for(&self, row: &[f64]) -> &[(u32, f64)] {
        let mut at = 0;
        loop {
            match &self.nodes[at] {
                TreeNode::Leaf { terms, .. } => return &self.terms[terms.clone()],
                TreeNode::Split { column, branching, missing_right, left } => {
                    let value = row[*column];
                    let right = if value.is_nan() { *missing_right } else { branching.goes_right(value) };
                    at = left + usize::from(right);
                }
            }
        }
    }
}
