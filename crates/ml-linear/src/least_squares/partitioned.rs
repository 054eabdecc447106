//! Least squares and ridge on partitions: one pass, whose triangular factors merge by QR. Choosing alpha takes a second.

use ml_core::{Context, Dataset, Fit, Matrix, Result};
use ml_partition::{FitPartitions, Local, Partitions, Request, State, garbled, require};
use serde::{Deserialize, Serialize};

use super::frame::Frame;
use super::{LeastSquaresSums, Reduction, Spectrum};
use crate::inference::Observations;
use crate::linear_map::require_weighable_errors;
use crate::{Ols, OlsModel, Ridge, RidgeModel};

/// [`LeastSquaresSums`] between a partition and the driver.
#[derive(Serialize, Deserialize)]
struct Wire {
    intercept: bool,
    shift: Vec<f64>,
    unit: Vec<f64>,
    weight_unit: f64,
    weight: f64,
    mean: Vec<f64>,
    rows: Matrix,
    observations: Observations,
}

impl Wire {
    fn state(sums: LeastSquaresSums) -> Result<State> {
        let rows = sums.reduction.rows();
        let Reduction { frame: Frame { intercept, shift, unit, weight_unit, .. }, weight, mean, .. } =
            sums.reduction;
        State::of(&Self {
            intercept,
            shift,
            unit,
            weight_unit,
            weight,
            mean,
            rows,
            observations: sums.observations,
        })
    }

    fn into_sums(self, outline: &Dataset) -> Result<LeastSquaresSums> {
        let Self { intercept, shift, unit, weight_unit, weight, mean, rows, observations } = self;
        let output = outline.output();
        let width = outline.n_columns() + output.width();
        let has_shape =
            rows.n_rows() > 0 && [shift.len(), unit.len(), mean.len(), rows.n_columns()] == [width; 4];
        let is_positive = unit.iter().chain([&weight_unit, &weight]).all(|&own| own > 0.0 && own.is_finite());
        require(has_shape && is_positive && rows.is_finite(), "the sums do not suit the columns")?;
        let frame = Frame { intercept, shift, unit, weight_unit, constant: Vec::new() };
        let reduction = Reduction::from_rows(frame, weight, mean, outline.n_columns(), &rows);
        Ok(LeastSquaresSums { schema: outline.features().schema().clone(), output, observations, reduction })
    }
}

fn merged_sums(partitions: &Partitions, who: &str, learner: &impl Fit) -> Result<LeastSquaresSums> {
    let outline = partitions.outline().admit(who, &learner.capabilities())?;
    let mut parts = partitions.ask::<Wire>(&None::<()>)?.into_iter().map(|wire| wire.into_sums(&outline));
    let first = parts.next().ok_or_else(|| garbled("no partition has sums"))??;
    parts.try_fold(first, |all, part| all.merge(&part?))
}

impl FitPartitions for Ols {
    fn fit_partitions(&self, partitions: &Partitions<'_>, _context: &Context<'_>) -> Result<OlsModel> {
        self.fit_sums(&merged_sums(partitions, "ols", self)?)
    }

    fn answer(&self, _request: Request<'_>, local: &mut Local) -> Result<State> {
        Wire::state(self.sums(local.rows()?)?)
    }
}

impl FitPartitions for Ridge {
    fn fit_partitions(&self, partitions: &Partitions<'_>, _context: &Context<'_>) -> Result<RidgeModel> {
        let sums = merged_sums(partitions, "ridge", self)?;
        let Some(chooser) = self.chooser() else { return self.fit_sums(&sums) };
        let spectrum = Spectrum::of(&sums.reduction, &sums.schema, "ridge")?;
        let errors = |alphas: &[f64]| partitions.sum(&Some((&spectrum, alphas)), alphas.len());
        chooser.fit_spectrum(&spectrum, sums.observations.count as usize, sums.output, errors)
    }

    fn check_partition(&self, rows: &Dataset<'_>) -> Result<()> {
        self.chooser()
            .filter(|_| rows.values().is_ok())
            .map_or(Ok(()), |_| require_weighable_errors("ridge", rows))
    }

    fn answer(&self, request: Request<'_>, local: &mut Local) -> Result<State> {
        let rows = local.rows()?;
        let Some((spectrum, alphas)): Option<(Spectrum, Vec<f64>)> = request.read()? else {
            return Wire::state(self.sums(rows)?);
        };
        State::of(&self.clone().leave_one_out().errors_of(rows, &spectrum, &alphas)?)
    }
}
