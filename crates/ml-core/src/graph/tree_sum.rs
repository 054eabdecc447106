//! Many trees in one array, laid out for walking one row through them.

use std::collections::HashMap;
use std::hint::select_unpredictable;
use std::ops::Range;

use crate::structure::{Branching, PlainTree, TreeNode};

/// The trees that are walked in step, so that their loads overlap.
const LANES: usize = 8;

/// Each column is prepared in four forms, so that every test but the last is one comparison of integers.
///
/// The first two are the [`key`] of a number, with a missing value below all and above all. The third has one bit set,
/// for the category. The last is the index of the category.
const FORMS: u32 = 4;
const MISSING_LEFT: u32 = 0;
const MISSING_RIGHT: u32 = 1;
const CATEGORY_BIT: u32 = 2;
const CATEGORY_INDEX: u32 = 3;

/// The bit that all the categories from this index on share, and that of a missing value.
const SHARED_BIT: u32 = 62;
const MISSING_BIT: u32 = 63;
const MISSING_INDEX: u64 = u64::MAX;

/// A leaf is its own left child, and has a test that nothing passes.
#[derive(Clone, Copy, Debug)]
struct Packed {
    /// The key of the threshold, the bits that go right, or the number of a large subset.
    test: u64,
    /// `FORMS` × the position of the column + the form.
    feature: u32,
    left: u32,
}

/// The categories that go left.
#[derive(Clone, Debug)]
struct LargeSubset {
    categories: Vec<u32>,
    missing_right: bool,
}

/// Trees whose leaves add terms to some sums.
#[derive(Clone, Debug, Default)]
pub struct TreeSum {
    n_sums: usize,
    columns: Vec<usize>,
    roots: Vec<u32>,
    nodes: Vec<Packed>,
    large_subsets: Vec<LargeSubset>,
    /// The terms of node i are `terms[ends[i]..ends[i + 1]]`.
    ends: Vec<u32>,
    terms: Vec<(u32, f64)>,
}

/// An integer that is ordered as `number` is, with −0 equal to 0.
fn key(number: f64) -> u64 {
    let bits = (number + 0.0).to_bits();
    bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)
}

fn number_of(key: u64) -> f64 {
    f64::from_bits(if key >> 63 == 1 { key ^ 1 << 63 } else { !key })
}

fn forms(value: f64) -> [u64; FORMS as usize] {
    if value.is_nan() {
        return [0, u64::MAX, 1 << MISSING_BIT, MISSING_INDEX];
    }
    [key(value), key(value), 1 << (value as u32).min(SHARED_BIT), u64::from(value as u32)]
}

impl TreeSum {
    /// The `trees`, whose terms are for sums below `n_sums`.
    pub fn new(n_sums: usize, trees: impl IntoIterator<Item = PlainTree>) -> Self {
        let mut sum = Self { n_sums, ends: vec![0], ..Self::default() };
        let mut positions = HashMap::new();
        for PlainTree { nodes, terms } in trees {
            let root = sum.nodes.len() as u32;
            sum.roots.push(root);
            for node in nodes {
                let packed = match node {
                    TreeNode::Leaf { terms: own, .. } => {
                        sum.terms.extend(terms[own].iter().filter(|term| term.1 != 0.0));
                        Packed { test: u64::MAX, feature: MISSING_LEFT, left: sum.nodes.len() as u32 }
                    }
                    TreeNode::Split { column, branching, missing_right, left } => {
                        let position = *positions.entry(column).or_insert_with(|| {
                            sum.columns.push(column);
                            sum.columns.len() as u32 - 1
                        });
                        let (test, form) = sum.packed_test(branching, missing_right);
                        Packed { test, feature: FORMS * position + form, left: root + left as u32 }
                    }
                };
                sum.nodes.push(packed);
                sum.ends.push(sum.terms.len() as u32);
            }
        }
        sum
    }

    fn packed_test(&mut self, branching: Branching, missing_right: bool) -> (u64, u32) {
        match branching {
            Branching::Threshold(threshold) => {
                (key(threshold), if missing_right { MISSING_RIGHT } else { MISSING_LEFT })
            }
            Branching::Subset(categories) if categories.iter().all(|&category| category < SHARED_BIT) => {
                let missing = u64::from(!missing_right) << MISSING_BIT;
                (!categories.iter().fold(missing, |left, category| left | 1 << category), CATEGORY_BIT)
            }
            Branching::Subset(categories) => {
                self.large_subsets.push(LargeSubset { categories, missing_right });
                (self.large_subsets.len() as u64 - 1, CATEGORY_INDEX)
            }
        }
    }

    /// The number of sums.
    pub fn n_sums(&self) -> usize {
        self.n_sums
    }

    /// The columns that are tested, in the order of the operand.
    pub(super) fn columns(&self) -> &[usize] {
        &self.columns
    }

    /// The nodes of each tree, of which the first is its root.
    pub fn trees(&self) -> impl ExactSizeIterator<Item = Range<usize>> {
        let start = |t: usize| self.roots.get(t).map_or(self.nodes.len(), |&root| root as usize);
        (0..self.roots.len()).map(move |t| start(t)..start(t + 1))
    }

    /// The node at `index`. A split's column is a position in the operand, and a leaf has no weight.
    pub fn node(&self, index: usize) -> TreeNode {
        let Packed { test, feature, left } = self.nodes[index];
        if left as usize == index {
            return TreeNode::Leaf { terms: self.terms_of(index), weight: 0.0 };
        }
        let (branching, missing_right) = match feature % FORMS {
            CATEGORY_BIT => {
                let categories = (0..SHARED_BIT).filter(|category| test >> category & 1 == 0).collect();
                (Branching::Subset(categories), test >> MISSING_BIT == 1)
            }
            CATEGORY_INDEX => {
                let subset = &self.large_subsets[test as usize];
                (Branching::Subset(subset.categories.clone()), subset.missing_right)
            }
            form => (Branching::Threshold(number_of(test)), form == MISSING_RIGHT),
        };
        TreeNode::Split { column: (feature / FORMS) as usize, branching, missing_right, left: left as usize }
    }

    /// The terms of all the leaves: the index of a sum, and what is added to it. None is 0.
    pub fn terms(&self) -> &[(u32, f64)] {
        &self.terms
    }

    fn terms_of(&self, leaf: usize) -> Range<usize> {
        self.ends[leaf] as usize..self.ends[leaf + 1] as usize
    }

    /// Adds the terms for `row` to `sums`, tree after tree.
    pub(super) fn add(&self, row: &[f64], sums: &mut [f64]) {
        let features: Vec<[u64; FORMS as usize]> = row.iter().map(|&value| forms(value)).collect();
        for roots in self.roots.chunks(LANES) {
            let leaves = if self.large_subsets.is_empty() {
                self.leaves::<false>(roots, features.as_flattened())
            } else {
                self.leaves::<true>(roots, features.as_flattened())
            };
            for &leaf in &leaves[..roots.len()] {
                for &(k, term) in &self.terms[self.terms_of(leaf as usize)] {
                    sums[k as usize] += term;
                }
            }
        }
    }

    #[inline(always)]
    fn leaves<const HAS_LARGE: bool>(&self, roots: &[u32], features: &[u64]) -> [u32; LANES] {
        let nodes = self.nodes.as_slice();
        let mut places = [roots[0]; LANES];
        places[..roots.len()].copy_from_slice(roots);
        loop {
            let mut moved = 0;
            for place in &mut places {
                let Packed { test, feature, left } = nodes[*place as usize];
                let value = features[feature as usize];
                let goes_right = if HAS_LARGE && feature % FORMS == CATEGORY_INDEX {
                    self.large_subsets[test as usize].sends_right(value)
                } else {
                    // value & test ≠ 0 just if value > value & !test, since the value has one bit.
                    value > select_unpredictable(feature & CATEGORY_BIT == 0, test, value & !test)
                };
                moved |= *place ^ left;
                *place = left + u32::from(goes_right);
            }
            if moved == 0 {
                return places;
            }
        }
    }
}

impl LargeSubset {
    fn sends_right(&self, index: u64) -> bool {
        if index == MISSING_INDEX {
            self.missing_right
        } else {
            self.categories.binary_search(&(index as u32)).is_err()
        }
    }
}
