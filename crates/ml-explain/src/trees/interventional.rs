//! Interventional TreeSHAP: the exact values against each background row, for many of those at once.
//!
//! A mixture of the row and a background row reaches a leaf if p certain players come from the row and q from the
//! background. That gives each of the p the leaf's value times (p − 1)! q! / (p + q)!, and takes p! (q − 1)! / (p + q)!
//! times it from each of the q. Background rows that have agreed so far are walked together, as a set of bits.

use super::columns::Columns;
use super::local::{LocalTree, Node};
use super::{Kernel, LANES, Lanes};

type Rows = u128;
const SET_ROWS: usize = Rows::BITS as usize;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Row,
    Background,
}

struct Visit {
    node: usize,
    rows: Rows,
    /// The number of players that had a source at the parent, and the one that gets one on the way here.
    n_settled: usize,
    settles: Option<(usize, Source)>,
    /// p, and p! q! / (p + q)!, at the parent.
    n_from_row: usize,
    weight: f64,
}

pub(super) struct Interventional<'a> {
    background: &'a Columns<'a>,
    n_rows: usize,
    /// For each test, and each set of background rows, those that go right.
    right: Vec<Rows>,
    /// The same for the tile.
    tile_right: Vec<[bool; LANES]>,
    sources: Vec<Option<Source>>,
    settled: Vec<(usize, Source)>,
    pending: Vec<Visit>,
}

impl<'a> Interventional<'a> {
    pub(super) fn new(background: &'a Columns<'a>, n_rows: usize) -> Self {
        Self {
            background,
            n_rows,
            right: vec![],
            tile_right: vec![],
            sources: vec![],
            settled: vec![],
            pending: vec![],
        }
    }

    fn n_sets(&self) -> usize {
        self.n_rows.div_ceil(SET_ROWS)
    }

    fn all_of(&self, set: usize) -> Rows {
        Rows::MAX >> (SET_ROWS - (self.n_rows - set * SET_ROWS).min(SET_ROWS))
    }

    fn unsettle(&mut self, kept: usize) {
        self.settled.drain(kept..).for_each(|(player, _)| self.sources[player] = None);
    }

    fn walk(&mut self, tree: &LocalTree, lane: usize, set: usize, out: &mut [Lanes]) {
        let n_players = tree.players.members.len();
        let n_sets = self.n_sets();
        self.pending.push(Visit {
            node: 0,
            rows: self.all_of(set),
            n_settled: 0,
            settles: None,
            n_from_row: 0,
            weight: 1.0,
        });
        while let Some(Visit { node, rows, n_settled, settles, mut n_from_row, mut weight }) =
            self.pending.pop()
        {
            self.unsettle(n_settled);
            if let Some((player, source)) = settles {
                let alike = if source == Source::Row { n_from_row } else { n_settled - n_from_row };
                weight *= (alike + 1) as f64 / (n_settled + 1) as f64;
                n_from_row += usize::from(source == Source::Row);
                self.sources[player] = Some(source);
                self.settled.push((player, source));
            }
            let n_settled = self.settled.len();
            match tree.nodes[node] {
                Node::Leaf(ref terms) => {
                    let share = weight * f64::from(rows.count_ones()) / self.n_rows as f64;
                    let gain = share / n_from_row as f64;
                    let loss = -share / (n_settled - n_from_row) as f64;
                    for &(score, value) in &tree.terms[terms.clone()] {
                        for &(player, source) in &self.settled {
                            out[score * n_players + player].0[lane] +=
                                value * if source == Source::Row { gain } else { loss };
                        }
                    }
                }
                Node::Split { test, player, left } => {
                    let side = usize::from(self.tile_right[test][lane]);
                    let right = self.right[test * n_sets + set];
                    let agreeing = rows & if side == 1 { right } else { !right };
                    let differing = rows ^ agreeing;
                    let mut visit = |side: usize, rows: Rows, source: Option<Source>| {
                        if rows != 0 {
                            let settles = source.map(|source| (player, source));
                            self.pending.push(Visit {
                                node: left + side,
                                rows,
                                n_settled,
                                settles,
                                n_from_row,
                                weight,
                            });
                        }
                    };
                    match self.sources[player] {
                        Some(Source::Row) => visit(side, rows, None),
                        Some(Source::Background) => {
                            visit(side, agreeing, None);
                            visit(1 - side, differing, None);
                        }
                        None => {
                            visit(side, agreeing, None);
                            visit(side, differing, Some(Source::Row));
                            visit(1 - side, differing, Some(Source::Background));
                        }
                    }
                }
            }
        }
        self.unsettle(0);
    }
}

impl Kernel for Interventional<'_> {
    fn load(&mut self, tree: &LocalTree, base: &mut [f64]) {
        let columns = self.background.select(&tree.columns.members);
        self.sources.resize(tree.players.members.len(), None);
        self.right.clear();
        for test in &tree.tests {
            for cells in columns[test.column].chunks(SET_ROWS) {
                let mut sides = [false; SET_ROWS];
                test.apply(cells, &mut sides, |side, right| *side = right);
                self.right.push(sides.iter().rev().fold(0, |later, &right| later << 1 | Rows::from(right)));
            }
        }
        let mut reaching = vec![0; tree.nodes.len()];
        for set in 0..self.n_sets() {
            reaching[0] = self.all_of(set);
            for (at, node) in tree.nodes.iter().enumerate() {
                match *node {
                    Node::Split { test, left, .. } => {
                        let right = self.right[test * self.n_sets() + set];
                        reaching[left] = reaching[at] & !right;
                        reaching[left + 1] = reaching[at] & right;
                    }
                    Node::Leaf(ref terms) => {
                        let share = f64::from(Rows::count_ones(reaching[at])) / self.n_rows as f64;
                        tree.terms[terms.clone()]
                            .iter()
                            .for_each(|&(score, value)| base[score] += share * value);
                    }
                }
            }
        }
    }

    fn explain(&mut self, tree: &LocalTree, cells: &[Lanes], n_rows: usize, out: &mut [Lanes]) {
        self.tile_right.resize(tree.tests.len(), [false; LANES]);
        for (test, sides) in tree.tests.iter().zip(&mut self.tile_right) {
            test.apply(&cells[test.column].0, sides, |side, right| *side = right);
        }
        for lane in 0..n_rows {
            (0..self.n_sets()).for_each(|set| self.walk(tree, lane, set, out));
        }
    }
}
