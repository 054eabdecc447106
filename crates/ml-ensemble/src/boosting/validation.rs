//! The validation rows, binned once and scored as the trees grow.

use ml_core::{Dataset, Error, Result};
use rayon::prelude::*;

use super::bins::Codes;
use super::bundles::Binned;
use super::grower::Grown;
use super::loss::Objective;
use super::partition::Partition;
use super::scored::Scored;
use super::targets::TargetReader;

pub(super) struct Validation {
    /// By column, in the bins of the training rows.
    codes: Vec<Codes>,
    scored: Scored,
    partition: Partition,
}

impl Validation {
    pub(super) fn new(
        data: &Dataset,
        reader: &TargetReader,
        binned: &Binned,
        baseline: &[f64],
    ) -> Result<Self> {
        let x = reader.training.features().schema().align(data.features())?;
        let (y, mut weights) = reader.read(data)?;
        x.require_no_infinity()?;
        let total: f64 = weights.iter().sum();
        if total == 0.0 {
            return Err(Error::data(
                "no row has a positive weight and a class that training has; give at least one",
            ));
        }
        weights.iter_mut().for_each(|weight| *weight /= total);
        let bin = |j: usize, column: &[f64]| Codes::new(&binned.columns[j].bins, column);
        let codes = if x.is_sparse() {
            x.map_columns(bin)
        } else {
            (0..x.n_columns()).into_par_iter().map(|j| bin(j, &x.column(j))).collect()
        };
        if data.offsets().is_some() != reader.training.offsets().is_some() {
            return Err(Error::data("only one of it and the training rows has offsets; give them to both"));
        }
        Ok(Self::of_codes(codes, Scored::new(y, weights, baseline).with_offsets(data.offsets())))
    }

    pub(super) fn of_codes(codes: Vec<Codes>, scored: Scored) -> Self {
        let mut partition = Partition::new(scored.y.len());
        partition.reset();
        Self { codes, partition, scored }
    }

    /// Adds a tree to `score`.
    pub(super) fn add(&mut self, score: usize, grown: &Grown) {
        grown.divisions.iter().for_each(|own| self.split(own.leaf, own.column, &own.goes_left));
        self.finish(score, &grown.steps);
    }

    /// Follows one split of a tree.
    pub(super) fn split(&mut self, leaf: usize, column: usize, goes_left: &[bool]) {
        self.partition.split(leaf, &self.codes[column], 0, goes_left);
    }

    /// Adds the step of each leaf to `score`, and is ready for the next tree.
    pub(super) fn finish(&mut self, score: usize, steps: &[f64]) {
        self.partition.add_steps(steps, &mut self.scored.scores[score]);
        self.partition.reset();
    }

    /// The weighted sum of the losses, which is their mean unless these are a part of the rows.
    pub(super) fn loss(&mut self, objective: &Objective) -> f64 {
        objective.derive(&mut self.scored)[0]
    }
}
