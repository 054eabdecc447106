//! What a split must satisfy, from the settings and the size of the data.

use ml_core::{Context, Reservation, Result, matrix_bytes, validate};

use super::bundles::Binned;
use super::histogram::Units;
use super::loss::Objective;
use super::split::Rules;
use super::{GradientBoosting, Loss};

/// The least sum of hessians in a leaf, relative to the hessian of a typical row.
const MIN_HESSIAN: f64 = 1e-3;
/// The default of `min_samples_leaf`, on a table large enough for `MIN_LEAVES` leaves of that size.
const USUAL_LEAF_ROWS: usize = 20;
const MIN_LEAVES: usize = 8;

pub(super) struct Limits {
    pub(super) min_rows: usize,
    mean_weight: f64,
    /// The second derivative of a row near the mean target; 0 where that is constant.
    typical_hessian: f64,
}

impl Limits {
    /// For `n` rows whose best constant scores, without any offsets, are `baseline`.
    pub(super) fn new(
        settings: &GradientBoosting,
        objective: &Objective,
        baseline: &[f64],
        n: usize,
        mean_weight: f64,
    ) -> Self {
        let min_rows = settings.min_samples_leaf.unwrap_or((n / MIN_LEAVES).clamp(1, USUAL_LEAF_ROWS)).min(n);
        let typical_hessian = match objective.loss.log_family() {
            Some(_) => ((2.0 - objective.power) * baseline[0]).exp(),
            None => f64::from(objective.loss == Loss::LogLoss),
        };
        Self { min_rows, mean_weight, typical_hessian }
    }

    /// Reserves the histograms of one tree, of whose rows `n` are counted in histograms, and returns their bytes too.
    pub(super) fn reserve_histograms(
        &self,
        settings: &GradientBoosting,
        binned: &Binned,
        n: usize,
        context: &Context,
    ) -> Result<(Reservation, f64)> {
        let open_leaves = if n == 0 { 0 } else { settings.leaf_limit().min(n / self.min_rows + 1) };
        let remedy = "lower `max_leaves` or `max_bins`";
        validate::matrix_size("the histograms", open_leaves, 2 * binned.n_cells(), remedy)?;
        let bytes = matrix_bytes(open_leaves, 2 * binned.n_cells());
        Ok((context.reserve("the histograms", bytes, remedy)?, bytes))
    }

    pub(super) fn rules(&self, settings: &GradientBoosting, units: Units, supports: Vec<f64>) -> Rules {
        Rules {
            units,
            l1: settings.l1 / self.mean_weight * units.gradient,
            l2: settings.l2 / self.mean_weight * units.hessian,
            min_rows: self.min_rows as i64,
            min_hessian: MIN_HESSIAN * self.typical_hessian * units.hessian,
            supports,
        }
    }

    /// After a round, halves the default size of a leaf if no column has any `gains` yet.
    pub(super) fn relax(&mut self, settings: &GradientBoosting, gains: &[f64]) {
        if settings.min_samples_leaf.is_none() && gains.iter().all(|&gain| gain == 0.0) {
            self.min_rows = (self.min_rows / 2).max(1);
        }
    }
}
