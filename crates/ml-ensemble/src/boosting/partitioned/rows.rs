//! The binned training rows of one partition, with their scores.

use ml_core::rand::RngExt;
use ml_core::{Context, Result, Rng, matrix_bytes};
use ml_partition::{State, garbled};

use super::Whole;
use crate::boosting::GradientBoosting;
use crate::boosting::bins::{BinnedColumn, Codes};
use crate::boosting::bundles::Binned;
use crate::boosting::categories::group_sums;
use crate::boosting::histogram::Units;
use crate::boosting::leaf_weights::whole_weight;
use crate::boosting::loss::Objective;
use crate::boosting::scored::Scored;
use crate::boosting::shard::Shard;

pub(super) struct Rows {
    binned: Binned,
    scored: Scored,
    shard: Shard,
    /// The loss, Σ |gradient| and Σ hessian.
    pub(super) sizes: [f64; 3],
    subsample: f64,
    rng: Rng,
    /// The rows that take part in this round, unless all do.
    chosen: Option<Vec<bool>>,
}

impl Rows {
    /// Those of partition `number`.
    pub(super) fn new(
        settings: &GradientBoosting,
        whole: &Whole,
        number: usize,
        codes: Vec<Codes>,
        scored: Scored,
    ) -> Self {
        let n = scored.y.len();
        let columns = whole.bins.iter().cloned().zip(codes).map(|(bins, codes)| BinnedColumn { bins, codes });
        let binned = Binned::new(columns.collect(), n);
        Self {
            shard: Shard::new(&binned, 0..n),
            binned,
            scored,
            sizes: [0.0; 3],
            subsample: settings.subsample,
            rng: Context::new().with_seed(whole.seed).member(number).rng(0),
            chosen: None,
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let Binned { n_rows, words_per_row, ref columns, .. } = self.binned;
        let numbers = matrix_bytes(n_rows, words_per_row + 2 + 3 * self.scored.scores.len());
        n_rows * columns.len() + (numbers + Shard::bytes(&self.binned)) as usize
    }

    pub(super) fn begin_round(&mut self, objective: &Objective) {
        self.sizes = objective.derive(&mut self.scored);
        let draws = (0..self.binned.n_rows).map(|_| self.rng.random_bool(self.subsample));
        self.chosen = (self.subsample < 1.0).then(|| draws.collect());
    }

    pub(super) fn start(&mut self, score: usize, units: Units) {
        if let Some(rows) = self.scored.each_score().nth(score) {
            self.shard.start(&rows, units, self.chosen.as_deref());
        }
    }

    pub(super) fn split(&mut self, leaf: usize, column: usize, goes_left: &[bool]) {
        self.shard.split(leaf, &self.binned.columns[column].codes, goes_left);
    }

    pub(super) fn finish(&mut self, score: usize, steps: &[f64]) {
        self.shard.finish(steps, &mut self.scored.scores[score]);
    }

    pub(super) fn histograms(&mut self, leaves: &[usize]) -> State {
        // With room for the byte that ends a reply.
        let mut cells = Vec::with_capacity(leaves.len() * self.binned.n_cells() + 1);
        for &leaf in leaves {
            self.shard.count(&self.binned, leaf, &[]);
            cells.extend(self.shard.histogram.iter().map(|cell| cell.0.map(i64::to_le_bytes)));
        }
        State::integers(cells.into_flattened())
    }

    pub(super) fn leaf_weights(&self, n_leaves: usize) -> State {
        let weigh =
            |leaf: usize| whole_weight(&self.shard, leaf, &self.scored.weights, &mut Vec::new()) as i64;
        State::integers((0..n_leaves).map(weigh).map(i64::to_le_bytes).collect())
    }

    pub(super) fn group_sums(&mut self, score: usize, columns: &[usize]) -> Result<State> {
        let rows = self.scored.each_score().nth(score).ok_or_else(|| garbled("there is no such score"))?;
        let columns = columns.iter().filter_map(|&j| self.binned.columns.get(j));
        State::of(&Vec::from_iter(columns.map(|column| group_sums(column, &rows))))
    }
}
