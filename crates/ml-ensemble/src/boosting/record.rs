//! What the rounds of a fit have learned, wherever its rows are.

use ml_core::{Dataset, Error, FitReport, Result};
use ml_trees::engine::LeafWeights;

use super::grower::Grown;
use super::histogram::Units;
use super::model::{GradientBoostingModel, Learned};
use super::{GradientBoosting, Loss};
use crate::size;

/// A fit between its rounds.
pub(super) trait Rounds {
    fn record(&mut self) -> &mut Record;

    /// The weighted mean loss of any validation rows.
    fn validation_loss(&mut self) -> Result<Option<f64>>;

    /// Grows a tree for each score.
    fn run_round(&mut self) -> Result<()>;
}

pub(super) struct Record {
    /// With every round so far.
    pub(super) learned: Learned,
    /// The most rounds. One class leaves nothing to learn.
    pub(super) round_limit: usize,
    /// For the latest derivatives.
    pub(super) units: Units,
    n_rows: usize,
    leaf_weights: Vec<LeafWeights>,
    kept_rounds: usize,
    kept_gains: Vec<f64>,
}

pub(super) fn finite(sum: f64, round: usize) -> Result<f64> {
    let remedy = if round == 0 { "rescale the target" } else { "lower `learning_rate`" };
    if sum.is_finite() {
        Ok(sum)
    } else {
        Err(Error::numerical(format!("the loss overflowed in round {round}; {remedy}")))
    }
}

impl Record {
    /// For `n_rows` rows like those of `outline`, of the classes that are `present`.
    pub(super) fn new(
        settings: &GradientBoosting,
        outline: &Dataset,
        n_rows: usize,
        loss: Loss,
        present: Vec<u32>,
        baseline: Vec<f64>,
    ) -> Self {
        Self {
            round_limit: if present.len() == 1 { 0 } else { settings.rounds },
            learned: Learned {
                schema: outline.features().schema().clone(),
                output: outline.output(),
                loss,
                present,
                baseline,
                trees: Vec::new(),
                gains: vec![0.0; outline.n_columns()],
                training_loss: Vec::new(),
                report: None,
            },
            units: Units::new(n_rows),
            n_rows,
            leaf_weights: Vec::new(),
            kept_rounds: 0,
            kept_gains: vec![0.0; outline.n_columns()],
        }
    }

    pub(super) fn n_scores(&self) -> usize {
        self.learned.baseline.len()
    }

    pub(super) fn n_rounds(&self) -> usize {
        self.learned.trees.len() / self.n_scores()
    }

    /// The memory that the trees of the latest round take.
    pub(super) fn round_bytes(&self) -> usize {
        let newest = self.learned.trees.iter().rev().take(self.n_scores());
        newest.map(|tree| size::tree_bytes(tree.n_nodes())).sum()
    }

    /// Records the training loss and chooses the units, from the `sums` of the loss, of |gradient| and of the hessian.
    pub(super) fn note_derivatives(&mut self, sums: [f64; 3]) -> Result<()> {
        let round = self.n_rounds();
        let sum = |k: usize| finite(sums[k], round);
        let loss = if self.round_limit == 0 { 0.0 } else { sum(0)? / self.n_rows as f64 };
        self.learned.training_loss.push(loss);
        if round < self.round_limit {
            self.units = self.units.for_sums(sum(1)?, sum(2)?);
        }
        Ok(())
    }

    pub(super) fn add(&mut self, grown: Grown, weights: LeafWeights) {
        grown.divisions.iter().for_each(|division| self.learned.gains[division.column] += division.gain);
        self.learned.trees.push(grown.tree);
        self.leaf_weights.push(weights);
    }

    /// Marks the rounds so far as those of the model.
    pub(super) fn keep(&mut self) {
        self.kept_rounds = self.n_rounds();
        self.kept_gains.clone_from(&self.learned.gains);
    }

    pub(super) fn into_model(self, report: Option<FitReport>) -> Result<GradientBoostingModel> {
        let mut learned = Learned { gains: self.kept_gains, report, ..self.learned };
        learned.trees.truncate(self.kept_rounds * learned.baseline.len());
        learned.training_loss.truncate(self.kept_rounds + 1);
        if learned.trees.iter().any(|tree| tree.leaves().any(|leaf| !tree.value(leaf).is_finite())) {
            finite(f64::INFINITY, self.kept_rounds)?;
        }
        let mut leaf_weights = self.leaf_weights;
        leaf_weights.truncate(learned.trees.len());
        Ok(GradientBoostingModel::new(learned, leaf_weights))
    }
}
