//! Growing one tree, depth first or best first, on a stack or a heap of its own.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use ml_core::rand::RngExt;
use ml_core::special::chi_squared_tail;
use ml_core::{Result, Rng};
use rayon::prelude::*;

use super::grown::Summary;
use super::ranks::{RankedColumn, with_ranks};
use super::search::{Candidate, Finding, Plan, Searcher};
use super::view::{Response, View};
use super::{Grower, Grown, Test, room};
use crate::Criterion;

/// The number of cells from which the columns of a node are searched in parallel.
const WORTH_THREADS: usize = 1 << 15;

/// What the builders of one tree share. Weights and limits are in units of `weight_unit`.
pub(super) struct Job<'a> {
    grower: &'a Grower,
    weights: Vec<f64>,
    weight_unit: f64,
    impurity_unit: f64,
    min_leaf: f64,
    min_split: f64,
    min_gain: f64,
    searchers: Mutex<Vec<Searcher>>,
}

impl<'a> Job<'a> {
    pub(super) fn new(grower: &'a Grower, weights: Vec<f64>, weight_unit: f64, rows: &[u32]) -> Self {
        let settings = &grower.settings;
        let impurity_unit = match grower.response {
            Response::Classes { .. } => 1.0,
            Response::Values { unit, .. } if grower.criterion == Criterion::AbsoluteError => unit,
            Response::Values { unit, .. } => unit * unit,
        };
        // The least setting is no limit, so that rows of weight below 1 can still be parted.
        let limit = |count: usize, least: usize| {
            if count > least { count as f64 / weight_unit * (1.0 - 1e-12) } else { 0.0 }
        };
        let (min_leaf, decrease) = (limit(settings.min_samples_leaf, 1), settings.min_impurity_decrease);
        let min_split = limit(settings.min_samples_split, 2).max(2.0 * min_leaf);
        let total = || rows.iter().map(|&row| weights[row as usize]).sum::<f64>();
        let min_gain = if decrease > 0.0 { decrease / impurity_unit * total() } else { f64::NEG_INFINITY };
        Self {
            grower,
            weights,
            weight_unit,
            impurity_unit,
            min_leaf,
            min_split,
            min_gain,
            searchers: Mutex::default(),
        }
    }

    /// Lends a searcher, so that the large buffers outlive the node.
    fn with_searcher<T>(&self, search: impl FnOnce(&mut Searcher) -> T) -> T {
        let idle = || self.searchers.lock().unwrap_or_else(PoisonError::into_inner);
        let mut searcher = idle().pop().unwrap_or_default();
        let found = search(&mut searcher);
        idle().push(searcher);
        found
    }
}

/// A node that has yet to be examined.
struct Pending {
    node: usize,
    rows: Range<usize>,
    depth: usize,
    /// The columns that may still vary are the first `live` of the builder's. Its descendants only permute those.
    live: usize,
}

/// A node that is left to another builder.
pub(super) struct Subtree {
    pub(super) node: usize,
    pub(super) rows: Vec<u32>,
    pub(super) columns: Vec<u32>,
    pub(super) depth: usize,
}

struct Division {
    column: usize,
    test: Test,
    gain: f64,
}

pub(super) struct Builder<'a> {
    job: &'a Job<'a>,
    /// Each node owns a range, in which the rows rise.
    rows: Vec<u32>,
    columns: Vec<u32>,
    rng: Rng,
    parallel: bool,
    grown: Grown,
    view: View,
    searcher: Searcher,
    candidates: Vec<(u32, Candidate)>,
    /// The number of rows in each branch of the last partition.
    sizes: Vec<usize>,
    spare: Vec<u32>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(job: &'a Job<'a>, rows: Vec<u32>, columns: Vec<u32>, rng: Rng) -> Self {
        let (mut view, searcher, candidates, sizes, spare): (View, _, _, _, _) = Default::default();
        view.min_leaf = job.min_leaf;
        Self {
            job,
            rows,
            columns,
            rng,
            parallel: false,
            grown: Grown::new(),
            view,
            searcher,
            candidates,
            sizes,
            spare,
        }
    }

    fn root(&self, depth: usize) -> Pending {
        Pending { node: 0, rows: 0..self.rows.len(), depth, live: self.columns.len() }
    }

    /// Grows the whole tree from a root at `depth`.
    pub(super) fn grow(mut self, depth: usize) -> Grown {
        if let Some(max_leaves) = self.job.grower.settings.max_leaves {
            return self.grow_best_first(max_leaves);
        }
        let mut stack = vec![self.root(depth)];
        while let Some(pending) = stack.pop() {
            self.expand(pending, &mut stack);
        }
        self.grown
    }

    /// Grows the large nodes and hands back the others. `report` hears how many rows have left the large ones.
    pub(super) fn grow_top(mut self, report: &dyn Fn(usize) -> Result<()>) -> Result<(Grown, Vec<Subtree>)> {
        const WORTH_A_TASK: usize = 32;
        self.parallel = true;
        let large = (self.rows.len() / 32).max(1024);
        if self.rows.len() <= large || self.job.grower.settings.max_leaves.is_some() {
            return Ok((self.grow(0), Vec::new()));
        }
        let (mut stack, mut subtrees) = (vec![self.root(0)], Vec::new());
        while let Some(pending) = stack.pop() {
            if pending.rows.len() > large {
                report(pending.rows.start)?;
            } else if pending.rows.len() >= WORTH_A_TASK {
                let (rows, columns) =
                    (self.rows[pending.rows].to_vec(), self.columns[..pending.live].to_vec());
                subtrees.push(Subtree { node: pending.node, rows, columns, depth: pending.depth });
                continue;
            }
            self.expand(pending, &mut stack);
        }
        Ok((self.grown, subtrees))
    }

    fn expand(&mut self, mut pending: Pending, stack: &mut Vec<Pending>) {
        if let Some(division) = self.examine(&mut pending) {
            let siblings = stack.len();
            self.divide(&pending, division, stack);
            stack[siblings..].reverse();
        }
    }

    /// Children are numbered in the order of the splits. Of equal gains, the older node goes first.
    fn grow_best_first(mut self, max_leaves: usize) -> Grown {
        let (mut fresh, mut ready, mut queue, mut leaves) =
            (vec![self.root(0)], Vec::new(), BinaryHeap::new(), 1);
        loop {
            for mut pending in fresh.drain(..) {
                // Out of depth-first order, one node's constant columns say nothing of the next's.
                pending.live = if leaves < max_leaves { self.columns.len() } else { 0 };
                if let Some(division) = self.examine(&mut pending) {
                    // The low bits are rounding.
                    queue.push((
                        ((division.gain.max(0.0) + 0.0).to_bits() + 0x800) >> 12,
                        Reverse(ready.len()),
                    ));
                    ready.push(Some((pending, division, self.sizes.clone())));
                }
            }
            let Some((_, Reverse(best))) = queue.pop() else { return self.grown };
            if let Some((pending, division, sizes)) = ready[best].take()
                && leaves + sizes.len() - 1 <= max_leaves
            {
                (leaves, self.sizes) = (leaves + sizes.len() - 1, sizes);
                self.divide(&pending, division, &mut fresh);
            }
        }
    }

    fn divide(&mut self, parent: &Pending, division: Division, children: &mut Vec<Pending>) {
        let mut start = parent.rows.start;
        for (node, size) in
            self.grown.tree.split(parent.node, division.column, division.test).zip(&self.sizes)
        {
            children.push(Pending {
                node,
                rows: start..start + size,
                depth: parent.depth + 1,
                live: parent.live,
            });
            self.grown.summaries.push(Summary::default());
            start += size;
        }
    }

    /// Summarises the node as a leaf. If it is to be split, also sorts its rows by branch.
    fn examine(&mut self, pending: &mut Pending) -> Option<Division> {
        let (job, view) = (self.job, &mut self.view);
        let (grower, settings) = (job.grower, &job.grower.settings);
        view.load(&grower.response, grower.criterion, &job.weights, &self.rows[pending.rows.clone()]);
        self.grown.tree.set_value(pending.node, view.value);
        self.grown.summaries[pending.node] = Summary {
            weight: view.weight * job.weight_unit,
            impurity: view.risk / view.weight * job.impurity_unit,
            value: view.value,
            shares: (self.grown.shares.len(), view.present.len() as u32),
        };
        self.grown.shares.extend(view.present.iter().map(|&(class, total)| (class, total / view.weight)));
        if view.is_pure
            || view.weight < job.min_split
            || settings.max_depth.is_some_and(|most| pending.depth >= most)
        {
            return None;
        }
        self.candidates.clear();
        match grower.draws {
            Some(draws) => self.search_drawn(pending, draws),
            None => self.search_all(pending),
        }
        let (column, Candidate { gain, plan, .. }) = self.choose()?;
        if gain + self.view.tolerance < job.min_gain {
            return None;
        }
        let ranked = &grower.columns[column as usize];
        self.partition(pending.rows.clone(), ranked, &plan);
        if settings.significance.is_some_and(|level| self.p_value(pending.rows.start) > level) {
            return None;
        }
        Some(Division { column: column as usize, test: plan.into_test(ranked), gain })
    }

    fn search(&mut self, pending: &Pending, column: u32) -> Finding {
        let Grower { settings, columns, .. } = self.job.grower;
        let (rows, random) =
            (&self.rows[pending.rows.clone()], settings.random_splits.then_some(&mut self.rng));
        self.searcher.search(&self.view, rows, &columns[column as usize], settings.splits, random)
    }

    /// Leaves the candidates in the order of the columns.
    fn search_all(&mut self, pending: &mut Pending) {
        let (job, Grower { settings, columns, .. }) = (self.job, self.job.grower);
        let live = &mut self.columns[..pending.live];
        live.sort_unstable();
        let mut ahead = Vec::new();
        if self.parallel
            && !settings.random_splits
            && live.len() > 1
            && pending.rows.len() * live.len() >= WORTH_THREADS
        {
            let (view, rows) = (&self.view, &self.rows[pending.rows.clone()]);
            let search = |&j: &u32| {
                job.with_searcher(|s| s.search(view, rows, &columns[j as usize], settings.splits, None))
            };
            live.par_iter().with_max_len(4).map(search).collect_into_vec(&mut ahead);
        }
        let (mut ahead, mut varying) = (ahead.into_iter(), 0);
        for k in 0..pending.live {
            let column = self.columns[k];
            match ahead.next().unwrap_or_else(|| self.search(pending, column)) {
                Finding::Constant => continue,
                Finding::Nothing => {}
                Finding::Split(candidate) => self.candidates.push((column, candidate)),
            }
            self.columns.swap(varying, k);
            varying += 1;
        }
        pending.live = varying;
    }

    /// Draws `draws` columns without replacement, and more until one varies. Leaves the candidates in that order.
    fn search_drawn(&mut self, pending: &mut Pending, draws: usize) {
        let (n_columns, mut varying) = (self.job.grower.columns.len(), 0);
        for drawn in 0..n_columns {
            if varying == pending.live || (drawn >= draws && varying > 0) {
                return;
            }
            // A pick past the live columns is a known constant: it counts, and costs nothing.
            let pool = if drawn < draws { n_columns - drawn } else { pending.live };
            let pick = varying + self.rng.random_range(0..pool as u32) as usize;
            let Some(&column) = self.columns[..pending.live].get(pick) else { continue };
            let finding = self.search(pending, column);
            if let Finding::Constant = finding {
                pending.live -= 1;
                self.columns.swap(pick, pending.live);
                continue;
            }
            self.columns.swap(pick, varying);
            varying += 1;
            if let Finding::Split(candidate) = finding {
                let unbeatable = candidate.gain >= self.view.risk - self.view.tolerance;
                self.candidates.push((column, candidate));
                if unbeatable && self.job.grower.criterion != Criterion::GainRatio {
                    return;
                }
            }
        }
    }

    /// The first of the best candidates. The gain ratio picks among those of at least average gain.
    fn choose(&mut self) -> Option<(u32, Candidate)> {
        let (tolerance, by_ratio) = (self.view.tolerance, self.job.grower.criterion == Criterion::GainRatio);
        if by_ratio {
            let mean =
                self.candidates.iter().map(|(_, c)| c.gain).sum::<f64>() / self.candidates.len() as f64;
            self.candidates.retain(|(_, candidate)| candidate.gain >= mean - tolerance);
        }
        let merit = |k: usize| match &self.candidates[k].1 {
            candidate if by_ratio => candidate.gain / candidate.split_information.max(f64::EPSILON),
            candidate => candidate.gain,
        };
        let best = (0..self.candidates.len())
            .reduce(|best, k| if merit(k) > merit(best) + tolerance { k } else { best })?;
        Some(self.candidates.swap_remove(best))
    }

    /// Sorts `rows` stably by branch, and records the sizes of the branches.
    fn partition(&mut self, rows: Range<usize>, column: &RankedColumn, plan: &Plan) {
        fn rank_of<T: Copy + Into<u32>>(ranks: &[T]) -> impl Fn(u32) -> u32 {
            |row| ranks[row as usize].into()
        }
        let (rows, sizes) = (&mut self.rows[rows], &mut self.sizes);
        let spare = room(&mut self.spare, rows.len());
        sizes.clear();
        with_ranks!(column, |ranks| match plan {
            &Plan::Cut { low, gaps_right, .. } => {
                let (rank_of, also_left) = (rank_of(ranks), if gaps_right { 0 } else { column.gap_rank() });
                sizes.extend(part_in_two(rows, spare, |row| {
                    (rank_of(row) <= low) | (rank_of(row) == also_left)
                }));
            }
            Plan::Categories(test) => {
                let branch = |row: u32| test.branch(column.values[rank_of(ranks)(row) as usize]);
                if test.n_branches() == 2 {
                    sizes.extend(part_in_two(rows, spare, |row| branch(row) == 0));
                } else {
                    rows.sort_by_cached_key(|&row| branch(row));
                    sizes.extend(rows.chunk_by(|&a, &b| branch(a) == branch(b)).map(<[u32]>::len));
                }
            }
        })
    }

    /// Pearson's test of branch against class, for the partition that begins at `start`.
    fn p_value(&self, mut start: usize) -> f64 {
        let (Job { grower, weights, weight_unit, .. }, present) = (self.job, &self.view.present);
        let Response::Classes { codes, .. } = &grower.response else { return 0.0 };
        let mut statistic = 0.0;
        for &size in &self.sizes {
            let mut observed = vec![0.0; present.len()];
            for &row in &self.rows[start..start + size] {
                observed[present.partition_point(|&(class, _)| class < codes[row as usize])] +=
                    weights[row as usize];
            }
            let share = observed.iter().sum::<f64>() / self.view.weight;
            statistic += observed
                .iter()
                .zip(present)
                .map(|(o, (_, t))| (o - share * t).powi(2) / (share * t))
                .sum::<f64>();
            start += size;
        }
        chi_squared_tail(statistic * weight_unit, ((self.sizes.len() - 1) * (present.len() - 1)) as f64)
    }
}

/// Writes each row to both sides and advances one of them, so that no jump depends on the data.
#[inline]
fn part_in_two(rows: &mut [u32], spare: &mut [u32], goes_left: impl Fn(u32) -> bool) -> [usize; 2] {
    let mut left = 0;
    for i in 0..rows.len() {
        let row = rows[i];
        (rows[left], spare[i - left]) = (row, row);
        left += usize::from(goes_left(row));
    }
    let right = rows.len() - left;
    rows[left..].copy_from_slice(&spare[..right]);
    [left, right]
}
