//! Growing one tree, depth first or best first, on a stack or a heap of its own.
//!
//! Breiman, Friedman, Olshen and Stone (1984), "Classification and Regression Trees". The gain ratio is from Quinlan
//! (1993), "C4.5: Programs for Machine Learning".

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use ml_core::rand::{Rng as _, RngExt, SeedableRng};

use ml_core::{Result, Rng};
use rayon::prelude::*;

use super::grown::Summary;
use super::indicators::{Indicators, RareRows};
use super::limits::Limits;
use super::orders::Orders;
use super::partition::{p_value, partition};
use super::search::{Candidate, Finding, Searcher};
use super::view::{Measure, Response, View};
use super::{Grower, Grown, Test};
use crate::Criterion;

/// From this many columns on, they seldom stay in the caches from one node to the next.
const MANY_COLUMNS: usize = 256;

/// The number of cells from which the columns of a node are searched in parallel.
const WORTH_THREADS: usize = 1 << 15;

/// What the builders of one tree share. Weights and limits are in units of `weight_unit`.
pub(super) struct Job<'a> {
    grower: &'a Grower<'a>,
    weights: Vec<f64>,
    weight_unit: f64,
    /// The weight that counts as one row.
    row_weight: f64,
    /// Whether the tree is for reading, so that its thresholds should be short.
    pub(super) readable: bool,
    impurity_unit: f64,
    limits: Limits,
    min_gain: f64,
    searchers: Mutex<Vec<Searcher>>,
}

impl<'a> Job<'a> {
    pub(super) fn new(
        grower: &'a Grower,
        weights: Vec<f64>,
        weight_unit: f64,
        row_weight: f64,
        limits: Limits,
        rows: &[u32],
    ) -> Self {
        let settings = &grower.settings;
        let impurity_unit = match grower.response {
            Response::Classes { .. } => 1.0,
            Response::Values { unit, .. } if grower.criterion == Criterion::AbsoluteError => unit,
            Response::Values { unit, .. } => unit * unit,
        };
        let decrease = settings.min_impurity_decrease;
        let total = || rows.iter().map(|&row| weights[row as usize]).sum::<f64>();
        let min_gain = if decrease > 0.0 { decrease / impurity_unit * total() } else { f64::NEG_INFINITY };
        Self {
            grower,
            weights,
            weight_unit,
            row_weight,
            readable: false,
            impurity_unit,
            limits,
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

struct Division {
    column: usize,
    test: Test,
    gain: f64,
}

pub(super) struct Builder<'a> {
    job: &'a Job<'a>,
    /// Each node owns a range, in which the rows are sorted.
    rows: Vec<u32>,
    columns: Vec<u32>,
    orders: Orders,
    rare_rows: Vec<RareRows>,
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
    pub(super) fn new(job: &'a Job<'a>, rows: Vec<u32>, rng: Rng, parallel: bool) -> Self {
        let ranked = &job.grower.columns;
        let varying = (0..).zip(ranked).filter(|(_, column)| column.n_ranks > 1).map(|(j, _)| j).collect();
        let orders = Orders::new(if job.grower.keeps_orders { ranked } else { &[] }, &rows, parallel);
        Self { parallel, ..Self::of(job, rows, varying, orders, rng) }
    }

    fn of(job: &'a Job<'a>, rows: Vec<u32>, columns: Vec<u32>, orders: Orders, rng: Rng) -> Self {
        let (mut view, searcher, candidates, sizes, spare, rare_rows): (View, _, _, _, _, _) =
            Default::default();
        view.min_leaf = job.limits.leaf;
        let parallel = false;
        let grown = Grown::new();
        Self {
            job,
            rows,
            columns,
            orders,
            rare_rows,
            rng,
            parallel,
            grown,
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

    /// Searches the columns of the large nodes in parallel, and then grows the subtrees below them in parallel.
    ///
    /// `report` is called with the number of rows that have left the large nodes.
    pub(super) fn grow_in_parallel(mut self, report: &dyn Fn(usize) -> Result<()>) -> Result<Grown> {
        const WORTH_A_TASK: usize = 32;

        let large = (self.rows.len() / 8).clamp(1024, 1 << 15);
        if self.rows.len() <= large || self.job.grower.settings.max_leaves.is_some() {
            return Ok(self.grow(0));
        }
        let mut stack = vec![self.root(0)];
        let mut subtrees = Vec::new();
        while let Some(pending) = stack.pop() {
            if pending.rows.len() > large {
                report(pending.rows.start)?;
            } else if pending.rows.len() >= WORTH_A_TASK {
                subtrees.push((self.columns[..pending.live].to_vec(), self.rng.next_u64(), pending));
                continue;
            }
            self.expand(pending, &mut stack);
        }
        let grow = |(columns, seed, root): (Vec<u32>, u64, Pending)| {
            let orders = self.orders.of_node(&root.rows);
            let rows = self.rows[root.rows].to_vec();
            (root.node, Self::of(self.job, rows, columns, orders, Rng::seed_from_u64(seed)).grow(root.depth))
        };
        let parts: Vec<(usize, Grown)> = subtrees.into_par_iter().with_max_len(1).map(grow).collect();
        parts.into_iter().for_each(|(node, part)| self.grown.graft(node, part));
        Ok(self.grown)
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
        let mut fresh = vec![self.root(0)];
        let mut ready = Vec::new();
        let mut queue = BinaryHeap::new();
        let mut leaves = 1;
        loop {
            for mut pending in fresh.drain(..) {
                // Out of depth-first order, one node's constant columns say nothing of the next's.
                pending.live = if leaves < max_leaves { self.columns.len() } else { 0 };
                if let Some(division) = self.examine(&mut pending) {
                    // The low bits of a gain are rounding error.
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
        let job = self.job;
        let view = &mut self.view;
        let grower = job.grower;
        let settings = &job.grower.settings;
        view.load(&grower.response, grower.criterion, &job.weights, &self.rows[pending.rows.clone()]);
        self.grown.tree.set_value(pending.node, view.value);
        self.grown.summaries[pending.node] = Summary {
            weight: view.weight * job.weight_unit,
            impurity: view.risk / view.weight * job.impurity_unit,
            value: view.value,
            probabilities: (self.grown.probabilities.len(), view.present.len() as u32),
        };
        self.grown
            .probabilities
            .extend(view.present.iter().map(|&(class, total)| (class, total / view.weight)));
        if view.is_pure
            || !job.limits.split.admits(view.weight, pending.rows.len())
            || settings.max_depth.is_some_and(|most| pending.depth >= most)
        {
            return None;
        }
        self.candidates.clear();
        if let Some(indicators) = self.indicators() {
            let rows = &self.rows[pending.rows.clone()];
            let live = &self.columns[..pending.live];
            indicators.tally(&self.view, rows, live, &mut self.rare_rows);
        }
        match grower.draws {
            Some(draws) if draws >= grower.columns.len() && pending.live >= MANY_COLUMNS => {
                self.search_shuffled(pending)
            }
            Some(draws) => self.search_drawn(pending, draws),
            None => self.search_all(pending),
        }
        let (column, Candidate { gain, plan, .. }) = self.choose()?;
        if gain + self.view.tolerance < job.min_gain {
            return None;
        }
        let column = column as usize;
        let rows = &mut self.rows[pending.rows.clone()];
        partition(rows, &grower.columns[column], &plan, &mut self.spare, &mut self.sizes);
        if let (Some(level), Response::Classes { codes, .. }) = (settings.significance, &grower.response)
            && p_value(&self.view, rows, &self.sizes, codes, &job.weights, job.row_weight) > level
        {
            return None;
        }
        if rows.len() > 2 && settings.max_depth != Some(pending.depth + 1) {
            self.orders.part(pending.rows.clone(), rows, self.sizes[0], self.parallel);
        }
        let test = plan.into_test(&grower.columns[column], |low, high| {
            grower.threshold(column, [low, high], rows, job.readable)
        });
        Some(Division { column, test, gain })
    }

    /// The indicators, if they serve the current node.
    fn indicators(&self) -> Option<&'a Indicators> {
        if self.view.measure == Measure::Variance { self.job.grower.indicators.as_ref() } else { None }
    }

    #[inline]
    fn search(&mut self, pending: &Pending, column: u32) -> Finding {
        if let Some(finding) =
            self.indicators().and_then(|all| all.finding(&self.view, column, &self.rare_rows))
        {
            return finding;
        }
        let Grower { settings, columns, .. } = self.job.grower;
        let rows = &self.rows[pending.rows.clone()];
        let ranked = &columns[column as usize];
        let random = settings.random_splits.then_some(&mut self.rng);
        self.searcher.search(
            &self.view,
            rows,
            ranked,
            self.orders.get(column, &pending.rows),
            settings.splits,
            random,
        )
    }

    /// What each live column offers, unless it is an indicator; nothing if the node is not worth the threads.
    fn search_in_parallel(&self, pending: &Pending) -> Vec<Option<Finding>> {
        let Grower { settings, columns, .. } = self.job.grower;
        let live = &self.columns[..pending.live];
        let rows = &self.rows[pending.rows.clone()];
        if !self.parallel
            || settings.random_splits
            || live.len() < 2
            || rows.len() * live.len() < WORTH_THREADS
        {
            return Vec::new();
        }
        let search = |&j: &u32| {
            let column = &columns[j as usize];
            let order = self.orders.get(j, &pending.rows);
            let search = |searcher: &mut Searcher| {
                searcher.search(&self.view, rows, column, order, settings.splits, None)
            };
            self.indicators()
                .is_none_or(|indicators| !indicators.covers(j))
                .then(|| self.job.with_searcher(search))
        };
        live.par_iter().with_max_len(2).map(search).collect()
    }

    /// Leaves the candidates in the order of the columns.
    fn search_all(&mut self, pending: &mut Pending) {
        self.columns[..pending.live].sort_unstable();
        let mut ahead = self.search_in_parallel(pending).into_iter();
        let mut varying = 0;
        for k in 0..pending.live {
            let column = self.columns[k];
            match ahead.next().flatten().unwrap_or_else(|| self.search(pending, column)) {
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
        let n_columns = self.job.grower.columns.len();
        let mut varying = 0;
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
            if self.keep_and_stop(column, finding) {
                return;
            }
        }
    }

    /// As `search_drawn` of every column. The draws run ahead, since a small node would wait for each column's memory.
    fn search_shuffled(&mut self, pending: &mut Pending) {
        const AHEAD: usize = 8;
        let grower = self.job.grower;
        let live = pending.live;
        let mut varying = 0;
        for next in 0..live + AHEAD {
            let rows = &self.rows[pending.rows.clone()];
            if next < live {
                self.columns.swap(next, self.rng.random_range(next as u32..live as u32) as usize);
                grower.columns[self.columns[next] as usize].prefetch_ranks(rows);
            }
            if grower.settings.random_splits && (AHEAD / 2..live + AHEAD / 2).contains(&next) {
                grower.columns[self.columns[next - AHEAD / 2] as usize].prefetch_values(rows);
            }
            let Some(k) = next.checked_sub(AHEAD) else { continue };
            let column = self.columns[k];
            let finding = self.search(pending, self.columns[k]);
            if !matches!(finding, Finding::Constant) {
                self.columns.swap(varying, k);
                varying += 1;
            }
            if self.keep_and_stop(column, finding) {
                return;
            }
        }
        pending.live = varying;
    }

    /// Keeps the split that was found, if any, and says whether no other column can beat it.
    #[inline]
    fn keep_and_stop(&mut self, column: u32, finding: Finding) -> bool {
        let Finding::Split(candidate) = finding else { return false };
        let unbeatable = candidate.gain >= self.view.risk - self.view.tolerance;
        self.candidates.push((column, candidate));
        unbeatable && self.job.grower.criterion != Criterion::GainRatio
    }

    /// The first of the best candidates. The gain ratio picks among those of at least average gain.
    fn choose(&mut self) -> Option<(u32, Candidate)> {
        let tolerance = self.view.tolerance;
        let by_ratio = self.job.grower.criterion == Criterion::GainRatio;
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
}
