//! All that a partition keeps in place of its rows: those for training and those for validation, either of which it may lack.

use ml_core::{Dataset, Result, matrix_bytes, parallel};
use ml_partition::{Local, State, garbled, require};

use super::rows::Rows;
use super::{Order, Whole};
use crate::boosting::GradientBoosting;
use crate::boosting::bins::Codes;
use crate::boosting::loss::Objective;
use crate::boosting::scored::Scored;
use crate::boosting::validation::Validation;

pub(super) struct Kept {
    training: Option<Rows>,
    validation: Option<Validation>,
    validation_weight: f64,
    validation_bytes: usize,
    objective: Objective,
    /// Of each column.
    bin_counts: Vec<usize>,
    n_scores: usize,
    /// Of the latest tree.
    score: usize,
    n_leaves: usize,
}

impl Whole {
    /// The bins of `data`, and its first scores. A row of a class that training lacks gets weight 0.
    fn read(&self, data: &Dataset, is_weighted: bool) -> Result<(Vec<Codes>, Scored)> {
        require(self.bins.len() == data.n_columns(), "the bins do not suit the rows")?;
        let codes = parallel::try_map(data.n_columns(), |j| {
            Ok(Codes::new(&self.bins[j], &data.features().column(j)))
        })?;
        let mut weights = match data.weights().filter(|_| is_weighted) {
            Some(weights) => {
                weights.iter().map(|own| (own / self.mean_weight).max(f64::MIN_POSITIVE)).collect()
            }
            None => vec![1.0; data.n_rows()],
        };
        let position = |(code, weight): (&u32, &mut f64)| {
            self.present.binary_search(code).inspect_err(|_| *weight = 0.0).unwrap_or(0) as f64
        };
        let y = match data.labels() {
            Ok(labels) => labels.codes().iter().zip(&mut weights).map(position).collect(),
            Err(_) => data.values()?.to_vec(),
        };
        Ok((codes, Scored::new(y, weights, &self.baseline).with_offsets(data.offsets())))
    }
}

impl Kept {
    pub(super) fn new(settings: &GradientBoosting, whole: &Whole, local: &Local) -> Result<Self> {
        let n_scores = if whole.present.len() > 2 { whole.present.len() } else { 1 };
        require(whole.baseline.len() == n_scores, "the scores do not suit the classes")?;
        let mut kept = Self {
            training: None,
            validation: None,
            validation_weight: 0.0,
            validation_bytes: 0,
            objective: Objective::new(whole.loss, settings.quantile, settings.power),
            bin_counts: whole.bins.iter().map(|bins| bins.count() + 1).collect(),
            n_scores,
            score: 0,
            n_leaves: 0,
        };
        if let Ok(data) = local.rows() {
            let (codes, scored) = whole.read(data, whole.is_weighted)?;
            require(!scored.weights.contains(&0.0), "the rows have changed")?;
            let mut rows = Rows::new(settings, whole, local.number(), codes, scored);
            rows.begin_round(&kept.objective);
            kept.training = Some(rows);
        }
        if let Some(data) = local.validation() {
            let (codes, scored) = whole.read(data, true)?;
            kept.validation_weight = scored.weights.iter().sum();
            kept.validation_bytes =
                data.n_rows() * codes.len() + matrix_bytes(data.n_rows(), 3 + 3 * n_scores) as usize;
            kept.validation = Some(Validation::of_codes(codes, scored));
        }
        Ok(kept)
    }

    pub(super) fn bytes(&self) -> usize {
        self.training.as_ref().map_or(0, Rows::bytes) + self.validation_bytes
    }

    pub(super) fn answer(&mut self, order: Order) -> Result<State> {
        let Self { training, validation, objective, .. } = self;
        match order {
            Order::Bin(_) | Order::Constant(_) => return Err(garbled("the rows are binned already")),
            Order::Start { score, units } => {
                require(score < self.n_scores, "there is no such score")?;
                training.iter_mut().for_each(|rows| rows.start(score, units));
                self.score = score;
                self.n_leaves = 1;
            }
            Order::Split { leaf, column, goes_left } => {
                let covers_bins =
                    self.bin_counts.get(column).is_some_and(|&count| goes_left.len() >= count.max(256));
                require(leaf < self.n_leaves && covers_bins, "the split does not suit the tree")?;
                training.iter_mut().for_each(|rows| rows.split(leaf, column, &goes_left));
                validation.iter_mut().for_each(|rows| rows.split(leaf, column, &goes_left));
                self.n_leaves += 1;
            }
            Order::Finish(steps) => {
                require(!steps.is_empty() && steps.len() == self.n_leaves, "a leaf has no step")?;
                training.iter_mut().for_each(|rows| rows.finish(self.score, &steps));
                validation.iter_mut().for_each(|rows| rows.finish(self.score, &steps));
                self.n_leaves = 0;
                if self.score + 1 == self.n_scores {
                    training.iter_mut().for_each(|rows| rows.begin_round(objective));
                }
            }
            Order::Sizes => {
                let sizes = training.as_ref().map_or([0.0; 3], |rows| rows.sizes);
                let loss = validation.as_mut().map_or(0.0, |rows| rows.loss(objective));
                return State::of(&[&sizes[..], &[loss, self.validation_weight]].concat());
            }
            Order::Histograms(leaves) => {
                require(leaves.iter().all(|&leaf| leaf < self.n_leaves), "there is no such leaf")?;
                return Ok(training.as_mut().map_or(State::NOTHING, |rows| rows.histograms(&leaves)));
            }
            Order::LeafWeights => {
                return Ok(training.as_ref().map_or(State::NOTHING, |rows| rows.leaf_weights(self.n_leaves)));
            }
            Order::GroupSums { score, columns } => {
                return training.as_mut().map_or(Ok(State::NOTHING), |rows| rows.group_sums(score, &columns));
            }
        }
        Ok(State::NOTHING)
    }
}
