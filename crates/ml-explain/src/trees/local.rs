//! A tree that numbers its own columns, players and scores, and lists its tests once.

use std::ops::Range;

use ml_core::structure::{Branching, PlainTree, TreeNode};

/// A tree with at most this many distinct tests is explained once for each pattern of their outcomes.
pub(super) const FEW_TESTS: usize = 12;

/// Consecutive numbers for the few of many things that a tree uses.
pub(super) struct Numbering {
    numbers: Vec<Option<u32>>,
    /// What has each number.
    pub(super) members: Vec<usize>,
}

impl Numbering {
    fn new(count: usize) -> Self {
        Self { numbers: vec![None; count], members: Vec::new() }
    }

    fn clear(&mut self) {
        self.members.drain(..).for_each(|member| self.numbers[member] = None);
    }

    fn number(&mut self, member: usize) -> usize {
        *self.numbers[member].get_or_insert_with(|| {
            self.members.push(member);
            self.members.len() as u32 - 1
        }) as usize
    }
}

enum Rule {
    Above(f64),
    /// A bit for each category that goes left.
    Outside(Vec<u64>),
}

pub(super) struct Test {
    pub(super) column: usize,
    rule: Rule,
    missing_right: bool,
}

impl Test {
    fn new(column: usize, branching: &Branching, missing_right: bool) -> Self {
        let rule = match branching {
            Branching::Threshold(threshold) => Rule::Above(*threshold),
            Branching::Subset(categories) => {
                let mut words = vec![0; categories.iter().max().map_or(0, |&last| last as usize / 64 + 1)];
                categories.iter().for_each(|&code| words[code as usize / 64] |= 1 << (code % 64));
                Rule::Outside(words)
            }
        };
        Self { column, rule, missing_right }
    }

    /// Calls `record` with each of `slots` and whether its one of `cells` goes right. Each rule has a loop of its own.
    #[inline(always)]
    pub(super) fn apply<T>(&self, cells: &[f64], slots: &mut [T], record: impl Fn(&mut T, bool)) {
        let pairs = slots.iter_mut().zip(cells);
        match &self.rule {
            Rule::Above(threshold) => {
                for (slot, &cell) in pairs {
                    record(slot, (cell > *threshold) | (cell.is_nan() & self.missing_right));
                }
            }
            Rule::Outside(words) => {
                for (slot, &cell) in pairs {
                    let code = cell as u32 as usize;
                    let is_outside = words.get(code / 64).copied().unwrap_or(0) >> (code % 64) & 1 == 0;
                    record(slot, if cell.is_nan() { self.missing_right } else { is_outside });
                }
            }
        }
    }
}

pub(super) enum Node {
    /// Its place in [`LocalTree::terms`].
    Leaf(Range<usize>),
    Split {
        test: usize,
        player: usize,
        left: usize,
    },
}

pub(super) struct LocalTree {
    pub(super) nodes: Vec<Node>,
    /// The training weight of each node.
    pub(super) weights: Vec<f64>,
    pub(super) tests: Vec<Test>,
    /// A score, and what a leaf adds to it.
    pub(super) terms: Vec<(usize, f64)>,
    pub(super) columns: Numbering,
    pub(super) players: Numbering,
    pub(super) scores: Numbering,
}

impl LocalTree {
    pub(super) fn new(n_columns: usize, n_players: usize, n_scores: usize) -> Self {
        Self {
            nodes: Vec::new(),
            weights: Vec::new(),
            tests: Vec::new(),
            terms: Vec::new(),
            columns: Numbering::new(n_columns),
            players: Numbering::new(n_players),
            scores: Numbering::new(n_scores),
        }
    }

    /// Becomes `plain`, without the scores before `first_score`.
    pub(super) fn load(&mut self, plain: &PlainTree, player_of: &[usize], first_score: usize) {
        let Self { nodes, weights, tests, terms, columns, players, scores } = self;
        nodes.clear();
        tests.clear();
        terms.clear();
        [&mut *columns, &mut *players, &mut *scores].into_iter().for_each(Numbering::clear);
        let mut seen = Vec::new();
        for node in &plain.nodes {
            nodes.push(match node {
                TreeNode::Leaf { terms: own, .. } => {
                    let start = terms.len();
                    for &(score, value) in &plain.terms[own.clone()] {
                        if score as usize >= first_score && value != 0.0 {
                            terms.push((scores.number(score as usize - first_score), value));
                        }
                    }
                    Node::Leaf(start..terms.len())
                }
                TreeNode::Split { column, branching, missing_right, left } => {
                    let key = (column, missing_right, branching);
                    let are_few = tests.len() <= FEW_TESTS;
                    let known = if are_few { seen.iter().rposition(|own| *own == key) } else { None };
                    let test = known.unwrap_or_else(|| {
                        seen.extend(are_few.then_some(key));
                        tests.push(Test::new(columns.number(*column), branching, *missing_right));
                        tests.len() - 1
                    });
                    Node::Split { test, player: players.number(player_of[*column]), left: *left }
                }
            });
        }
        weights.clear();
        weights.resize(nodes.len(), 0.0);
        for (at, node) in plain.nodes.iter().enumerate().rev() {
            weights[at] = match node {
                TreeNode::Leaf { weight, .. } => *weight,
                TreeNode::Split { left, .. } => weights[*left] + weights[left + 1],
            };
        }
    }
}
