//! The binned rows of one partition, with their scores.

use ml_core::rand::RngExt;
use ml_core::{Context, Result, Rng, matrix_bytes, parallel};
use ml_partition::{Local, State, garbled, require};

use super::{Order, Whole};
use crate::boosting::GradientBoosting;
use crate::boosting::bins::{BinnedColumn, Codes};
use crate::boosting::bundles::Binned;
use crate::boosting::categories::group_sums;
use crate::boosting::leaf_weights::whole_weight;
use crate::boosting::loss::Objective;
use crate::boosting::scored::Scored;
use crate::boosting::shard::Shard;

pub(super) struct Rows {
    binned: Binned,
    scored: Scored,
    shard: Shard,
    objective: Objective,
    /// The answer to [`Order::Sizes`].
    sizes: Vec<f64>,
    subsample: f64,
    rng: Rng,
    /// The rows that take part in this round, unless all do.
    chosen: Option<Vec<bool>>,
    /// Of the latest tree.
    score: usize,
    n_leaves: usize,
}

impl Rows {
    pub(super) fn new(settings: &GradientBoosting, whole: Whole, local: &Local) -> Result<Self> {
        let data = local.rows()?;
        let n = data.n_rows();
        let n_scores = if whole.present.len() > 2 { whole.present.len() } else { 1 };
        require(
            whole.bins.len() == data.n_columns() && whole.baseline.len() == n_scores,
            "the bins do not suit the rows",
        )?;
        let columns = parallel::try_map(data.n_columns(), |j| {
            let bins = whole.bins[j].clone();
            Ok(BinnedColumn { codes: Codes::new(&bins, &data.features().column(j)), bins })
        })?;
        let position =
            |code: &u32| whole.present.binary_search(code).map_err(|_| garbled("the rows have changed"));
        let y = match data.labels() {
            Ok(labels) => {
                labels.codes().iter().map(|code| Ok(position(code)? as f64)).collect::<Result<_>>()?
            }
            Err(_) => data.values()?.to_vec(),
        };
        let weights = match data.weights().zip(whole.mean_weight) {
            Some((weights, mean)) => weights.iter().map(|own| (own / mean).max(f64::MIN_POSITIVE)).collect(),
            None => vec![1.0; n],
        };
        let binned = Binned::new(columns, n);
        let mut rows = Self {
            shard: Shard::new(&binned, 0..n),
            binned,
            scored: Scored::new(y, weights, &whole.baseline),
            objective: Objective::new(whole.loss, settings.quantile, settings.power),
            sizes: Vec::new(),
            subsample: settings.subsample,
            rng: Context::new().with_seed(whole.seed).member(local.number()).rng(0),
            chosen: None,
            score: 0,
            n_leaves: 0,
        };
        rows.begin_round();
        Ok(rows)
    }

    pub(super) fn bytes(&self) -> usize {
        let Binned { n_rows, words_per_row, ref columns, .. } = self.binned;
        let numbers = matrix_bytes(n_rows, words_per_row + 2 + 3 * self.scored.scores.len());
        n_rows * columns.len() + (numbers + Shard::bytes(&self.binned)) as usize
    }

    fn begin_round(&mut self) {
        let chunks = self.objective.derive(&mut self.scored);
        self.sizes = (0..3).map(|k| chunks.iter().map(|sums| sums[k]).sum()).collect();
        let draws = (0..self.binned.n_rows).map(|_| self.rng.random_bool(self.subsample));
        self.chosen = (self.subsample < 1.0).then(|| draws.collect());
    }

    pub(super) fn answer(&mut self, order: Order) -> Result<State> {
        let Self { binned, scored, shard, .. } = self;
        let no_score = || garbled("there is no such score");
        match order {
            Order::Bin(_) => return Err(garbled("the rows are binned already")),
            Order::Start { score, units } => {
                shard.start(
                    &scored.each_score().nth(score).ok_or_else(no_score)?,
                    units,
                    self.chosen.as_deref(),
                );
                self.score = score;
                self.n_leaves = 1;
            }
            Order::Split { leaf, column, goes_left } => {
                let column = binned.columns.get(column).ok_or_else(|| garbled("there is no such column"))?;
                let covers_bins = goes_left.len() >= (column.bins.count() + 1).max(256);
                require(leaf < self.n_leaves && covers_bins, "the split does not suit the tree")?;
                shard.split(leaf, &column.codes, &goes_left);
                self.n_leaves += 1;
            }
            Order::Finish(steps) => {
                require(!steps.is_empty() && steps.len() == self.n_leaves, "a leaf has no step")?;
                shard.finish(&steps, &mut scored.scores[self.score]);
                if self.score + 1 == scored.scores.len() {
                    self.begin_round();
                }
            }
            Order::Sizes => return State::of(&self.sizes),
            Order::Histograms(leaves) => {
                let mut integers = Vec::with_capacity(2 * leaves.len() * binned.n_cells());
                for leaf in leaves {
                    require(leaf < self.n_leaves, "there is no such leaf")?;
                    shard.count(binned, leaf, &[]);
                    integers.extend(shard.histogram.iter().flat_map(|cell| cell.0));
                }
                return Ok(State::integers(integers));
            }
            Order::LeafWeights => {
                let weigh = |leaf: usize| whole_weight(shard, leaf, &scored.weights, &mut Vec::new()) as i64;
                return Ok(State::integers((0..self.n_leaves).map(weigh).collect()));
            }
            Order::GroupSums { score, columns } => {
                let rows = scored.each_score().nth(score).ok_or_else(no_score)?;
                let columns = columns.iter().filter_map(|&j| binned.columns.get(j));
                return State::of(&Vec::from_iter(columns.map(|column| group_sums(column, &rows))));
            }
        }
        Ok(State::NOTHING)
    }
}
