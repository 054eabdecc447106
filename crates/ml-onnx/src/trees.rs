//! Sums of trees by the operator `TreeEnsemble`.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use ml_core::graph::TreeSum;
use ml_core::structure::{Branching, TreeNode};

use crate::messages::{Attribute, Element, Tensor};
use crate::writer::{ML_DOMAIN, Writer};

/// Trees whose leaves are looked up go in groups, so that a row needs no more than this many values at once.
const MAX_GATHERED: usize = 1024;

const BRANCH_LEQ: u8 = 0;
const BRANCH_MEMBER: u8 = 6;

/// The sums for the rows of `x`.
pub(crate) fn translate(writer: &Writer, x: &str, sum: &TreeSum) -> String {
    let trees: Vec<Range<usize>> = sum.trees().collect();
    if !trees.is_empty() && trees.iter().all(|tree| suits_the_operator(sum, tree.clone())) {
        let term = |_, terms: &[(u32, f64)]| terms.first().map_or((0, 0.0), |&(k, term)| (k as usize, term));
        return Ensemble::new(sum, &trees, term).write(writer, x, sum.n_sums());
    }
    let groups = trees.chunks((MAX_GATHERED / sum.n_sums()).max(1));
    writer.total(groups.map(|group| by_lookup(writer, x, sum, group)), sum.n_sums())
}

/// Whether the leaves of `tree` can be those of the operator.
///
/// Such a leaf has one term. And onnxruntime 1.32 merges successive tests of sets whose leaves have equal weights, even
/// if their targets differ.
fn suits_the_operator(sum: &TreeSum, tree: Range<usize>) -> bool {
    let mut weights = HashSet::new();
    let mut has_equal_weights = false;
    let mut has_sets = false;
    for node in tree.map(|index| sum.node(index)) {
        match node {
            TreeNode::Leaf { terms, .. } if terms.len() > 1 => return false,
            TreeNode::Leaf { terms, .. } => {
                has_equal_weights |= !weights.insert(sum.terms()[terms].first().map(|term| term.1.to_bits()));
            }
            TreeNode::Split { branching, .. } => has_sets |= matches!(branching, Branching::Subset(_)),
        }
    }
    !(has_sets && has_equal_weights)
}

/// Each tree gets a target, for the number of its leaf's row in a table. A fraction, which the cast drops, keeps the
/// weights distinct.
fn by_lookup(writer: &Writer, x: &str, sum: &TreeSum, trees: &[Range<usize>]) -> String {
    let width = sum.n_sums();
    let mut table = Vec::new();
    let mut numbers: HashMap<Vec<(u32, u64)>, usize> = HashMap::new();
    let n_nodes: usize = trees.iter().map(Range::len).sum();
    let mut n_leaves = 0;
    let number = |tree: usize, terms: &[(u32, f64)]| {
        let bits = terms.iter().map(|&(k, term)| (k, term.to_bits())).collect();
        let number = *numbers.entry(bits).or_insert_with(|| {
            let start = table.len();
            table.resize(start + width, 0.0);
            terms.iter().for_each(|&(k, term)| table[start + k as usize] += term);
            start / width
        });
        n_leaves += 1;
        (tree, number as f64 + 0.5 * n_leaves as f64 / n_nodes as f64)
    };
    let leaves = Ensemble::new(sum, trees, number).write(writer, x, trees.len());
    let table = writer.constant(Tensor::doubles(&[table.len() / width, width], &table));
    writer.sum_along(&writer.op("Gather", &[&table, &writer.cast(&leaves, Element::Integer)]), 1)
}

/// Where one side of each split leads.
#[derive(Default)]
struct Side {
    numbers: Vec<i64>,
    are_leaves: Vec<i64>,
}

/// The attributes of the operator, which numbers splits and leaves apart. A test that is true leads left.
#[derive(Default)]
struct Ensemble {
    roots: Vec<i64>,
    columns: Vec<i64>,
    modes: Vec<u8>,
    thresholds: Vec<f64>,
    missing_left: Vec<i64>,
    sides: [Side; 2],
    /// The set of each `BRANCH_MEMBER` in turn, with NaN after it.
    members: Vec<f64>,
    targets: Vec<i64>,
    weights: Vec<f64>,
}

impl Ensemble {
    /// `leaf` gives the target and the weight of a leaf, from the position of its tree and its terms.
    fn new(
        sum: &TreeSum,
        trees: &[Range<usize>],
        mut leaf: impl FnMut(usize, &[(u32, f64)]) -> (usize, f64),
    ) -> Self {
        let mut ensemble = Self::default();
        for (position, tree) in trees.iter().enumerate() {
            let nodes: Vec<TreeNode> = tree.clone().map(|index| sum.node(index)).collect();
            let mut n_splits = ensemble.modes.len();
            ensemble.roots.push(n_splits as i64);
            // The number of each node, and whether it is a leaf.
            let mut places = Vec::with_capacity(nodes.len());
            for node in &nodes {
                if let TreeNode::Leaf { terms, .. } = node {
                    let (target, weight) = leaf(position, &sum.terms()[terms.clone()]);
                    places.push((ensemble.weights.len(), true));
                    ensemble.targets.push(target as i64);
                    ensemble.weights.push(weight);
                } else {
                    places.push((n_splits, false));
                    n_splits += 1;
                }
            }
            if let [only] = places[..] {
                ensemble.add_split(0, &Branching::Threshold(0.0), false, [only; 2]);
            }
            for node in &nodes {
                if let TreeNode::Split { column, branching, missing_right, left } = node {
                    let children = [0, 1].map(|side| places[left - tree.start + side]);
                    ensemble.add_split(*column, branching, *missing_right, children);
                }
            }
        }
        ensemble
    }

    fn add_split(
        &mut self,
        column: usize,
        branching: &Branching,
        missing_right: bool,
        children: [(usize, bool); 2],
    ) {
        let (mode, threshold) = match branching {
            Branching::Threshold(threshold) => (BRANCH_LEQ, *threshold),
            // onnxruntime cannot take an empty set, and no index is below 0.
            Branching::Subset(categories) if categories.is_empty() => (BRANCH_LEQ, -1.0),
            Branching::Subset(categories) => {
                self.members.extend(categories.iter().copied().map(f64::from).chain([f64::NAN]));
                (BRANCH_MEMBER, 0.0)
            }
        };
        self.columns.push(column as i64);
        self.modes.push(mode);
        self.thresholds.push(threshold);
        self.missing_left.push((!missing_right).into());
        for (side, (number, is_leaf)) in self.sides.iter_mut().zip(children) {
            side.numbers.push(number as i64);
            side.are_leaves.push(is_leaf.into());
        }
    }

    fn write(self, writer: &Writer, x: &str, n_targets: usize) -> String {
        let doubles =
            |name, values: &[f64]| Attribute::tensor(name, Tensor::doubles(&[values.len()], values));
        let [left, right] = self.sides;
        let mut attributes = vec![
            Attribute::integer("n_targets", n_targets as i64),
            Attribute::integers("tree_roots", self.roots),
            Attribute::integers("nodes_featureids", self.columns),
            Attribute::tensor("nodes_modes", Tensor::bytes(self.modes)),
            doubles("nodes_splits", &self.thresholds),
            Attribute::integers("nodes_missing_value_tracks_true", self.missing_left),
            Attribute::integers("nodes_truenodeids", left.numbers),
            Attribute::integers("nodes_trueleafs", left.are_leaves),
            Attribute::integers("nodes_falsenodeids", right.numbers),
            Attribute::integers("nodes_falseleafs", right.are_leaves),
            Attribute::integers("leaf_targetids", self.targets),
            doubles("leaf_weights", &self.weights),
        ];
        if !self.members.is_empty() {
            attributes.push(doubles("membership_values", &self.members));
        }
        writer.op_of(ML_DOMAIN, "TreeEnsemble", &[x], attributes)
    }
}
