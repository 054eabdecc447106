//! The state of a fit between its rounds.
//!
//! Friedman (2001), "Greedy function approximation: a gradient boosting machine"; for `subsample`, Friedman (2002),
//! "Stochastic gradient boosting".

use std::sync::Arc;

use ml_core::rand::RngExt;
use ml_core::{Context, Dataset, Error, Reservation, Result, matrix_bytes, validate};

use super::bins::bin_columns;
use super::bundles::Binned;
use super::categories::Supports;
use super::grower::Grower;
use super::limits::Limits;
use super::loss::{Loss, Objective};
use super::record::{Record, Rounds, finite};
use super::scored::{OneScore, Scored};
use super::targets::TargetReader;
use super::team::{self, Outline};
use super::validation::Validation;
use super::{GradientBoosting, few_rows, leaf_weights};
use crate::size;

pub(super) struct Booster {
    settings: GradientBoosting,
    binned: Arc<Binned>,
    /// At least one.
    growers: Vec<Grower>,
    scored: Scored,
    objective: Objective,
    supports: Supports,
    validation: Option<Validation>,
    limits: Limits,
    pub(super) record: Record,
    /// Whether the weights of the rows differ.
    is_weighted: bool,
    _memory: [Reservation; 3],
}

/// Refuses what would silently give a constant.
pub(super) fn check_targets(loss: Loss, are_all_zero: bool) -> Result<()> {
    if loss.log_family().is_some() && are_all_zero {
        return Err(Error::data(format!("every target is 0; the {loss} loss needs at least one above that")));
    }
    Ok(())
}

impl Booster {
    pub(super) fn new(
        settings: &GradientBoosting,
        training: &Dataset,
        validation: Option<&Dataset>,
        context: &Context,
    ) -> Result<Self> {
        let x = training.features();
        let reader = TargetReader::new(settings, training)?;
        let (y, mut weights) = reader.read(training)?;
        let objective = Objective::new(reader.loss, settings.quantile, settings.power);
        let n = y.len();
        let mean_weight = ml_core::internal::weights::normalize(&mut weights);
        check_targets(reader.loss, y.iter().all(|&y| y == 0.0))?;
        validate::matrix_size("the scores", n, 3 * reader.present.len(), "use fewer rows or classes")?;
        let mut baseline = objective.baseline(&y, &weights, reader.present.len());
        let limits = Limits::new(settings, &objective, &baseline, n, mean_weight);
        if let Some(offsets) = training.offsets() {
            baseline = objective.baseline_beside(&y, &weights, offsets)?;
        }
        let draws = settings.max_features.of(x.n_columns())?;

        // A cell's bin is kept by column and by row. A row has a target, a weight, and each score with two derivatives.
        let row_bytes = 2.0 * n as f64 * x.n_columns() as f64 + matrix_bytes(n, 2 + 3 * baseline.len());
        let row_memory =
            context.reserve("the binned rows and their scores", row_bytes, "select fewer rows or columns")?;
        let binned = Arc::new(Binned::new(bin_columns(x, &weights, settings.max_bins)?, n));
        let validation = validation.map(|data| Validation::new(data, &reader, &binned, &baseline));
        let validation = validation.transpose().map_err(|error| error.at("in the validation set"))?;
        let n_counted = if few_rows::suit(&binned) { 0 } else { n };
        let (histogram_memory, histogram_bytes) =
            limits.reserve_histograms(settings, &binned, n_counted, context)?;
        let outline = Outline { n_scores: baseline.len(), draws, row_bytes, histogram_bytes };
        let (growers, spare_memory) = team::growers(settings, &binned, &outline, context);

        let is_weighted = weights.iter().any(|&weight| weight != weights[0]);
        let mut booster = Self {
            settings: settings.clone(),
            supports: Supports::new(&binned),
            binned,
            growers,
            scored: Scored::new(y, weights, &baseline).with_offsets(training.offsets()),
            objective,
            validation,
            limits,
            record: Record::new(settings, training, n, reader.loss, reader.present, baseline),
            is_weighted,
            _memory: [row_memory, histogram_memory, spare_memory],
        };
        booster.differentiate()?;
        Ok(booster)
    }

    /// The most that the trees of a round can take.
    pub(super) fn max_round_bytes(&self) -> usize {
        let leaves = self.settings.leaf_limit().min(self.binned.n_rows / self.limits.min_rows + 1);
        self.record.n_scores() * size::tree_bytes(2 * leaves)
    }

    /// Sets the derivatives for the next round, and records the training loss.
    fn differentiate(&mut self) -> Result<()> {
        self.objective.adapt(&self.scored);
        let sums = self.objective.derive(&mut self.scored);
        self.record.note_derivatives(sums)
    }
}

impl Rounds for Booster {
    fn record(&mut self) -> &mut Record {
        &mut self.record
    }

    fn validation_loss(&mut self) -> Result<Option<f64>> {
        let round = self.record.n_rounds();
        self.validation.as_mut().map(|rows| finite(rows.loss(&self.objective), round)).transpose()
    }

    fn run_round(&mut self) -> Result<()> {
        let Self { binned, growers, record, .. } = self;
        let subsample = self.settings.subsample;
        let rng = &mut growers[0].rng;
        let chosen =
            (subsample < 1.0).then(|| Vec::from_iter((0..binned.n_rows).map(|_| rng.random_bool(subsample))));
        let grow = |grower: &mut Grower, rows: OneScore| {
            let supports = self.supports.for_tree(binned, &rows, self.limits.min_rows);
            let rules = self.limits.rules(&self.settings, record.units, supports);
            let weights = self.is_weighted.then_some(rows.weights);
            let grown = grower.grow(rows, &self.objective, &rules, chosen.as_deref());
            (leaf_weights::of_latest_tree(grower, &grown, weights), grown)
        };
        for (score, (weights, grown)) in
            team::grow_each(growers, &mut self.scored, grow).into_iter().enumerate()
        {
            if let Some(validation) = &mut self.validation {
                validation.add(score, &grown);
            }
            record.add(grown, weights);
        }
        self.limits.relax(&self.settings, &record.learned.gains);
        self.differentiate()
    }
}
