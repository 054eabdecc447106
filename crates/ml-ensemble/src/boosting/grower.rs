//! Growing one tree, best leaf first, over all the shards.
//!
//! Leaf-wise growth on histograms, as in Ke et al. (2017), "LightGBM: a highly efficient gradient boosting decision
//! tree".

mod remote;
mod steps;

use std::sync::Arc;

use ml_core::Rng;
use ml_core::rand::RngExt;
use ml_core::rand::seq::index;
use ml_trees::engine::Tree;
use rayon::prelude::*;

use super::bundles::Binned;
use super::histogram::HistogramBin;
use super::loss::Objective;
use super::scored::OneScore;
use super::shard::Shard;
use super::siblings::{Listed, Siblings, TablePool};
use super::split::{Candidates, Rules, Split};
use super::{GradientBoosting, few_rows};

/// Below this many additions to histograms, one thread is quicker than several.
const WORTH_THREADS: usize = 1 << 13;
/// Splitting a block of rows takes about as long as this many of those.
const ADDITIONS_PER_BLOCK: usize = 8;

struct Leaf {
    node: usize,
    depth: usize,
    total: HistogramBin,
    /// Kept only while the leaf has a split to offer.
    histogram: Vec<HistogramBin>,
    split: Option<Split>,
}

/// A split by bins. The right side became the next leaf.
pub(super) struct Division {
    pub(super) leaf: usize,
    pub(super) column: usize,
    pub(super) goes_left: Vec<bool>,
    pub(super) gain: f64,
}

/// A tree, and the same for binned rows.
pub(super) struct Grown {
    pub(super) tree: Tree,
    pub(super) divisions: Vec<Division>,
    /// By leaf.
    pub(super) steps: Vec<f64>,
    /// By leaf, its node and its number of rows.
    pub(super) sizes: Vec<(usize, f64)>,
}

pub(super) struct Grower {
    pub(super) settings: GradientBoosting,
    pub(super) binned: Arc<Binned>,
    pub(super) shards: Vec<Shard>,
    /// How many columns each node draws.
    pub(super) draws: usize,
    pub(super) rng: Rng,
    /// If not, every histogram is empty, and leaves are searched from their rows.
    pub(super) keeps_histograms: bool,
    /// If not, other growers keep the threads busy.
    pub(super) uses_threads: bool,
    pub(super) idle_histograms: Vec<Vec<HistogramBin>>,
    /// A leaf of at most this many rows is counted from a list of them, and a larger one by the shards.
    pub(super) most_listed: usize,
    pub(super) listed: Listed,
    pub(super) tables: TablePool,
}

impl Grower {
    /// Grows a tree on the `chosen` ones of the `rows`, and adds it to the scores of all.
    pub(super) fn grow(
        &mut self,
        rows: OneScore,
        objective: &Objective,
        rules: &Rules,
        chosen: Option<&[bool]>,
    ) -> Grown {
        let is_listed = !self.keeps_histograms || self.binned.n_rows <= self.most_listed;
        let start = |shard: &mut Shard| shard.start(&rows, rules.units, chosen);
        let histogram = self.histogram_after(true, (!is_listed).then_some(0), start);
        let parts = if is_listed {
            self.list(0);
            &self.listed.cells
        } else {
            &histogram[self.binned.spans[0].clone()]
        };
        let total = parts.iter().fold(HistogramBin::default(), |sum, &cell| sum + cell);
        let mut tree = Tree::new(0.0);
        let mut divisions = Vec::new();
        let mut leaves = vec![self.root(total, histogram, rules)];
        while let Some((best, split)) = self.take_best(&mut leaves) {
            divisions.push(self.divide(&mut tree, &mut leaves, best, &split, rules, None));
        }
        let steps = self.steps(&leaves, &rows, objective, rules);
        let scores = rows.scores.par_chunks_mut(self.shards[0].n_rows());
        self.shards.par_iter_mut().zip(scores).for_each(|(shard, scores)| shard.finish(&steps, scores));
        self.finish(tree, divisions, leaves, steps, rules)
    }

    fn root(&mut self, total: HistogramBin, mut histogram: Vec<HistogramBin>, rules: &Rules) -> Leaf {
        let candidates = self.draw_candidates();
        let [split, _] = self.search(rules, [Some((0, total, &candidates)), None], &mut histogram, &mut []);
        let split = split.filter(|_| self.has_rows_to_split(total, rules));
        Leaf { node: 0, depth: 0, total, histogram, split }
    }

    /// The leaf to split next, and its split, unless the tree is complete.
    fn take_best(&self, leaves: &mut [Leaf]) -> Option<(usize, Split)> {
        if leaves.len() >= self.settings.leaf_limit() {
            return None;
        }
        let offers = leaves.iter().enumerate().filter_map(|(k, leaf)| Some((k, leaf.split.as_ref()?.gain)));
        let (best, _) =
            offers.reduce(|best, next| if next.1 > best.1 * (1.0 + 1e-9) { next } else { best })?;
        Some((best, leaves[best].split.take()?))
    }

    /// Whether each side of a `split` of `leaf`, which is one of `n_leaves`, could be split again.
    fn open_sides(&self, leaf: &Leaf, split: &Split, n_leaves: usize, rules: &Rules) -> [bool; 2] {
        let may_grow =
            n_leaves + 1 < self.settings.leaf_limit() && self.settings.max_depth != Some(leaf.depth + 1);
        [split.left_total, leaf.total - split.left_total]
            .map(|total| may_grow && self.has_rows_to_split(total, rules))
    }

    fn has_rows_to_split(&self, total: HistogramBin, rules: &Rules) -> bool {
        let n_rows = rules.units.read(total).2;
        n_rows / 2 >= rules.min_rows && n_rows as usize >= self.settings.min_samples_split
    }

    fn finish(
        &mut self,
        mut tree: Tree,
        divisions: Vec<Division>,
        leaves: Vec<Leaf>,
        steps: Vec<f64>,
        rules: &Rules,
    ) -> Grown {
        let sizes = leaves.iter().map(|leaf| (leaf.node, rules.units.read(leaf.total).2 as f64)).collect();
        for (leaf, &step) in leaves.into_iter().zip(&steps) {
            tree.set_value(leaf.node, step);
            self.release(leaf.histogram);
        }
        Grown { tree, divisions, steps, sizes }
    }

    /// The left child takes the place of leaf `k` and the right one comes last. Only the lighter one is counted,
    /// unless its histogram is `given`.
    fn divide(
        &mut self,
        tree: &mut Tree,
        leaves: &mut Vec<Leaf>,
        k: usize,
        split: &Split,
        rules: &Rules,
        given: Option<Vec<HistogramBin>>,
    ) -> Division {
        let open = self.open_sides(&leaves[k], split, leaves.len(), rules);
        let binned = Arc::clone(&self.binned);
        let parent = &mut leaves[k];
        let (test, goes_left) = split.test(&binned.columns[split.column].bins);
        let nodes = tree.split(parent.node, split.column, test);
        let depth = parent.depth + 1;
        let totals = [split.left_total, parent.total - split.left_total];
        let mut rest = std::mem::take(&mut parent.histogram);
        let counts = totals.map(|total| rules.units.read(total).2);
        let lighter = usize::from(counts[1] < counts[0]);
        let numbers = [k, leaves.len()];
        let blocks: usize = self.shards.iter().map(|shard| shard.n_blocks(k)).sum();
        let is_counted = open.contains(&true) && counts[lighter] as usize > self.most_listed;
        let additions = if is_counted { counts[lighter] as usize * (2 + binned.bundles.len()) } else { 0 };
        let mut counted = given.unwrap_or_else(|| {
            self.histogram_after(
                additions + ADDITIONS_PER_BLOCK * blocks >= WORTH_THREADS,
                is_counted.then_some(numbers[lighter]),
                |shard| shard.split(k, &binned.columns[split.column].codes, &goes_left),
            )
        });
        let candidates = [self.draw_candidates(), self.draw_candidates()];
        let searched = [lighter, 1 - lighter]
            .map(|side| open[side].then(|| (numbers[side], totals[side], &candidates[side])));
        let mut splits = [None, None];
        if open.contains(&true) {
            if self.keeps_histograms && !is_counted {
                self.list(numbers[lighter]);
            }
            splits = self.search(rules, searched, &mut counted, &mut rest);
        }
        let mut histograms = [counted, rest];
        histograms.swap(0, lighter);
        splits.swap(0, lighter);
        for (side, (mut histogram, split)) in histograms.into_iter().zip(splits).enumerate() {
            if split.is_none() {
                self.release(std::mem::take(&mut histogram));
            }
            let child = Leaf { node: nodes.start + side, depth, total: totals[side], histogram, split };
            if side == 0 { leaves[k] = child } else { leaves.push(child) }
        }
        let gain = split.gain / rules.units.gradient * (rules.units.hessian / rules.units.gradient);
        Division { leaf: k, column: split.column, goes_left, gain }
    }

    /// The best splits of two siblings, each given by its number, total and candidates if it may be split.
    ///
    /// The `first` histogram is empty if that leaf's rows are listed. The `parent` becomes that of the second.
    fn search(
        &mut self,
        rules: &Rules,
        leaves: [Option<(usize, HistogramBin, &Candidates)>; 2],
        first: &mut Vec<HistogramBin>,
        parent: &mut [HistogramBin],
    ) -> [Option<Split>; 2] {
        if !self.keeps_histograms {
            return leaves.map(|leaf| {
                let (number, total, candidates) = leaf?;
                self.list(number);
                few_rows::best_split(rules, &self.binned, candidates, &self.listed, total, &self.tables)
            });
        }
        let rows = first.is_empty().then_some(&self.listed);
        if rows.is_some() {
            *first = self.idle_histograms.pop().unwrap_or_default();
            first.resize(self.binned.n_cells(), HistogramBin::default());
        }
        let leaves = leaves.map(|leaf| leaf.map(|(_, total, candidates)| (total, candidates)));
        let Self { tables, binned, uses_threads, .. } = self;
        Siblings { tables, rules, binned, rows, leaves, uses_threads: *uses_threads }.split(first, parent)
    }

    fn list(&mut self, leaf: usize) {
        self.listed.numbers.clear();
        self.listed.cells.clear();
        self.shards.iter_mut().for_each(|shard| shard.list(leaf, &mut self.listed));
    }

    /// Applies `change` to every shard, and then takes the histogram of `leaf`; an empty one for no leaf.
    fn histogram_after(
        &mut self,
        parallel: bool,
        leaf: Option<usize>,
        change: impl Fn(&mut Shard) + Sync,
    ) -> Vec<HistogramBin> {
        let binned = &*self.binned;
        let leaf = if self.keeps_histograms { leaf } else { None };
        if parallel {
            self.shards.par_iter_mut().for_each(|shard| {
                change(shard);
                leaf.into_iter().for_each(|leaf| shard.count(binned, leaf, &[]));
            });
        } else {
            self.shards.iter_mut().for_each(change);
        }
        let (Some(leaf), [first, others @ ..]) = (leaf, &mut self.shards[..]) else { return Vec::new() };
        if parallel {
            for other in others {
                first.histogram.iter_mut().zip(&other.histogram).for_each(|(sum, &cell)| *sum += cell);
            }
        } else {
            first.count(binned, leaf, others);
        }
        std::mem::replace(&mut first.histogram, self.idle_histograms.pop().unwrap_or_default())
    }

    fn release(&mut self, histogram: Vec<HistogramBin>) {
        if !histogram.is_empty() {
            self.idle_histograms.push(histogram);
        }
    }

    fn draw_candidates(&mut self) -> Candidates {
        let columns = self.draw_columns();
        Candidates { columns, threshold_seed: self.settings.random_thresholds.then(|| self.rng.random()) }
    }

    fn draw_columns(&mut self) -> Vec<usize> {
        let all = self.binned.columns.len();
        if self.draws == all {
            return (0..all).collect();
        }
        let mut drawn = index::sample(&mut self.rng, all, self.draws).into_vec();
        drawn.sort_unstable();
        drawn
    }
}
