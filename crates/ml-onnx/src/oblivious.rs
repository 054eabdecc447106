//! Trees with one test for a whole level, as comparisons and a table.
//!
//! `TreeEnsemble` would spell out every node, in a file several times as large that is slow to load.

use std::collections::HashMap;
use std::ops::Range;

use ml_core::graph::TreeSum;
use ml_core::structure::{Branching, TreeNode};

use crate::messages::{Element, Tensor};
use crate::writer::Writer;

/// Trees go in groups, so that a row needs no more than this many values at once.
const MAX_GATHERED: usize = 256;

#[derive(PartialEq)]
struct Test {
    column: usize,
    branching: Branching,
    missing_right: bool,
}

struct Oblivious {
    /// From the root down.
    tests: Vec<Test>,
    /// From left to right.
    leaves: Range<usize>,
}

impl Oblivious {
    /// `None` unless `tree` is complete, is stored level by level, and tests thresholds or single categories.
    fn new(sum: &TreeSum, tree: Range<usize>) -> Option<Self> {
        let mut tests = Vec::new();
        let mut level = tree.start..tree.start + 1;
        while level.end < tree.end {
            let test_of = |index: usize| match sum.node(index) {
                TreeNode::Split { column, branching, missing_right, left } => (left
                    == level.end + 2 * (index - level.start))
                    .then_some(Test { column, branching, missing_right }),
                TreeNode::Leaf { .. } => None,
            };
            let test = test_of(level.start)?;
            let is_simple = !matches!(&test.branching, Branching::Subset(categories) if categories.len() > 1);
            if !is_simple || level.clone().any(|index| test_of(index).as_ref() != Some(&test)) {
                return None;
            }
            tests.push(test);
            level = level.end..level.end + 2 * level.len();
        }
        Some(Self { tests, leaves: level })
    }
}

/// Columns in which every test is "above a threshold": the inputs with missing values below all, the same with them
/// above all, and then a flag for each test of a category.
struct Features {
    width: usize,
    /// The column, its category or −1, and whether a missing value goes right.
    flags: Vec<(usize, i64, bool)>,
    positions: HashMap<(usize, i64, bool), usize>,
}

impl Features {
    fn comparison(&mut self, test: &Test) -> (usize, f64) {
        match &test.branching {
            Branching::Threshold(threshold) => {
                (test.column + self.width * usize::from(test.missing_right), threshold.min(f64::MAX))
            }
            Branching::Subset(categories) => {
                let flag =
                    (test.column, categories.first().map_or(-1, |&own| own.into()), test.missing_right);
                let position = *self.positions.entry(flag).or_insert_with(|| {
                    self.flags.push(flag);
                    self.flags.len() - 1
                });
                (2 * self.width + position, 0.5)
            }
        }
    }

    fn write(&self, writer: &Writer, x: &str) -> String {
        let filled =
            |x: &str, fills: &[f64]| writer.op("Where", &[&writer.op("IsNaN", &[x]), &writer.row(fills), x]);
        let mut parts = vec![filled(x, &[f64::NEG_INFINITY]), filled(x, &[f64::INFINITY])];
        if !self.flags.is_empty() {
            let codes = writer.columns(x, &Vec::from_iter(self.flags.iter().map(|flag| flag.0)));
            let categories = Vec::from_iter(self.flags.iter().map(|flag| flag.1 as f64));
            let fills = Vec::from_iter(
                self.flags.iter().map(|&(_, own, right)| if right { -2.0 } else { own as f64 }),
            );
            let goes_left = writer.op("Equal", &[&filled(&codes, &fills), &writer.row(&categories)]);
            parts.push(writer.cast(&writer.op("Not", &[&goes_left]), Element::Double));
        }
        writer.concat(&parts)
    }
}

/// The sums for the rows of `x`, which has `width` columns; `None` unless there are several trees, all oblivious.
pub(crate) fn translate(writer: &Writer, x: &str, width: usize, sum: &TreeSum) -> Option<String> {
    let trees: Vec<Oblivious> = sum.trees().map(|tree| Oblivious::new(sum, tree)).collect::<Option<_>>()?;
    let depth =
        trees.iter().map(|tree| tree.tests.len()).max().filter(|&depth| depth > 0 && trees.len() > 1)?;
    let mut features = Features { width, flags: Vec::new(), positions: HashMap::new() };
    let mut comparisons = Vec::new();
    for tree in &trees {
        // A shallower tree starts with tests that nothing passes.
        comparisons.extend(std::iter::repeat_n((0, f64::INFINITY), depth - tree.tests.len()));
        comparisons.extend(tree.tests.iter().map(|test| features.comparison(test)));
    }
    // With the input rows along the last axis, picking a feature copies one run of memory.
    let features = writer.op("Transpose", &[&features.write(writer, x)]);
    let powers = Vec::from_iter((0..depth).rev().map(|level| (1u64 << level) as f64));
    let length = (MAX_GATHERED / depth.max(sum.n_sums())).max(1);
    let group_sum = |(trees, comparisons): (&[Oblivious], &[(usize, f64)])| {
        let by_level = (0..depth).flat_map(|level| comparisons[level..].iter().step_by(depth).copied());
        let (columns, thresholds): (Vec<usize>, Vec<f64>) = by_level.unzip();
        let values = writer.op("Gather", &[&features, &writer.indices(&columns)]);
        let thresholds = writer.constant(Tensor::doubles(&[thresholds.len(), 1], &thresholds));
        let bits = writer.cast(&writer.op("Greater", &[&values, &thresholds]), Element::Double);
        let leaves = writer.op("MatMul", &[&writer.row(&powers), &in_runs(writer, &bits, depth)]);
        let leaves = writer.cast(&in_runs(writer, &leaves, trees.len()), Element::Integer);
        let (table, starts) = leaf_table(sum, trees);
        let rows =
            writer.op("Add", &[&leaves, &writer.constant(Tensor::integers(&[starts.len(), 1], &starts))]);
        writer.sum_along(&writer.op("Gather", &[&writer.constant(table), &rows]), 0)
    };
    Some(
        writer
            .total(trees.chunks(length).zip(comparisons.chunks(length * depth)).map(group_sum), sum.n_sums()),
    )
}

/// `tensor` as a matrix of `count` rows.
fn in_runs(writer: &Writer, tensor: &str, count: usize) -> String {
    writer.op("Reshape", &[tensor, &writer.constant(Tensor::shape_with_rows(count))])
}

/// A row for each leaf, and the first row of each tree.
fn leaf_table(sum: &TreeSum, trees: &[Oblivious]) -> (Tensor, Vec<usize>) {
    let width = sum.n_sums();
    let mut table = Vec::new();
    let mut starts = Vec::new();
    for tree in trees {
        starts.push(table.len() / width);
        for leaf in tree.leaves.clone() {
            let start = table.len();
            table.resize(start + width, 0.0);
            if let TreeNode::Leaf { terms, .. } = sum.node(leaf) {
                sum.terms()[terms].iter().for_each(|&(k, term)| table[start + k as usize] += term);
            }
        }
    }
    (Tensor::doubles(&[table.len() / width, width], &table), starts)
}
