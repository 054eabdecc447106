//! How large a model's error is likely to be at a row.
//!
//! A regressor learns t = ln(1 + |error| / c), where c is half the mean error, and the row's scale is σ = exp(β t). The
//! logarithm keeps a few huge errors from deciding, c keeps tiny ones from it, and the power β says how far to trust t.

use ml_core::internal::weighted_quantile;
use ml_core::internal::weights::{normalized, relative};
use ml_core::linalg::max_abs;
use ml_core::{
    Column, Context, Dataset, Features, Fit, OwnedFeatures, Predict, Result, Schema, matrix_bytes,
};
use serde::{Deserialize, Serialize};

use crate::out_of_fold::{InnerScores, inner_scores};

/// With fewer held-out rows, all intervals have one width.
const MIN_ROWS: usize = 100;
const FOLDS: usize = 3;
/// c, as a fraction of the mean error.
const OFFSET: f64 = 0.5;
/// β is the greatest of these whose intervals at `TUNING_LEVEL` are on average within `SLACK` of the narrowest. A greater
/// power covers easy and hard rows more evenly.
const POWERS: [f64; 6] = [0.0, 0.5, 0.75, 1.0, 1.25, 1.5];
const TUNING_LEVEL: f64 = 0.9;
const SLACK: f64 = 0.01;
/// Above any t of real data, and small enough that σ is finite.
const MAX_LOGARITHM: f64 = 100.0;

/// From the regressor's input and answer to σ. Its serde form is part of the model file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Scaling {
    /// The columns that the regressor reads, after the prediction.
    pub(super) columns: Vec<usize>,
    power: f64,
    /// The greatest t of a training row, since a linear regressor could extrapolate to any.
    ceiling: f64,
}

impl Scaling {
    fn scale(&self, logarithm: f64) -> f64 {
        (self.power * logarithm.clamp(0.0, self.ceiling)).exp()
    }

    pub(super) fn is_sound(&self) -> bool {
        POWERS.contains(&self.power) && (0.0..=MAX_LOGARITHM).contains(&self.ceiling)
    }

    /// The mean half-width of the intervals that cover `TUNING_LEVEL` of these `errors`.
    fn mean_width(&self, errors: &[f64], logarithms: &[f64], weights: &[f64]) -> f64 {
        let scales = Vec::from_iter(logarithms.iter().map(|&t| self.scale(t)));
        let mut scores = Vec::from_iter((0..errors.len()).map(|i| [errors[i] / scales[i], weights[i]]));
        let total: f64 = scales.iter().zip(weights).map(|(scale, weight)| scale * weight).sum();
        weighted_quantile(&mut scores, TUNING_LEVEL) * (total / weights.len() as f64)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Difficulty<D> {
    pub(super) model: D,
    pub(super) scaling: Scaling,
}

/// The `predicted` values, and these `columns` of `x`.
fn inputs(x: &Features, predicted: &[f64], columns: &[usize]) -> Result<OwnedFeatures> {
    let mut described = vec![Column::numeric("prediction")];
    described.extend(columns.iter().map(|&j| x.schema().column(j)));
    let mut values = vec![predicted.to_vec().into()];
    values.extend(columns.iter().map(|&j| x.shared_column(j)));
    Features::from_columns(x.n_rows(), values)?.with_schema(Schema::derived(described)?)
}

impl<D: Predict> Difficulty<D> {
    pub(super) fn is_learnable(n_rows: usize) -> bool {
        n_rows >= MIN_ROWS
    }

    /// Learns the `errors` of the `predicted` values of `held`, and returns also each row's σ from a regressor that has not
    /// seen it. `None` if there are too few rows, or if one width for all is narrower.
    pub(super) fn fit(
        learner: &impl Fit<Model = D>,
        held: &Dataset,
        predicted: &[f64],
        errors: &[f64],
        columns: &[usize],
        context: &Context,
    ) -> Result<Option<(Self, Vec<f64>)>> {
        let n = held.n_rows();
        let weights = relative(held);
        let offset =
            OFFSET * errors.iter().zip(&weights).map(|(error, w)| error * (w / n as f64)).sum::<f64>();
        if !Self::is_learnable(n) || !offset.is_normal() {
            return Ok(None);
        }
        let x = held.features();
        let columns = Vec::from_iter(columns.iter().copied().filter(|&j| !x.schema().holds_text(j)));
        let bytes = matrix_bytes(n, columns.len() + 1);
        let _memory = context.reserve("the columns of the difficulty", bytes, "set `adaptive=false`")?;
        let logarithms =
            Vec::from_iter(errors.iter().map(|error| (error / offset).ln_1p().min(MAX_LOGARITHM)));
        let ceiling = max_abs(&logarithms);
        // Without times, so that every row gets a σ. The errors themselves are from models of earlier rows.
        let data = normalized(held)?.without_times().with_features(inputs(x, predicted, &columns)?)?;
        let data = data.with_target(logarithms)?;

        let ask = |model: &D, x: &Features| model.predict(x)?.matrix().cloned();
        let InnerScores { whole, scores, .. } =
            inner_scores(learner, &data, FOLDS, &context.clone().with_validation(None), ask)
                .map_err(|error| error.at("the difficulty"))?;
        let scaling = |power| Scaling { columns: columns.clone(), power, ceiling };
        let widths = POWERS.map(|power| scaling(power).mean_width(errors, scores.as_slice(), &weights));
        let narrowest = widths.iter().copied().fold(f64::INFINITY, f64::min);
        let chosen = widths.iter().rposition(|&width| width <= (1.0 + SLACK) * narrowest);
        let Some(k) = chosen.filter(|&k| POWERS[k] > 0.0) else { return Ok(None) };
        let scaling = scaling(POWERS[k]);
        let scales = scores.as_slice().iter().map(|&t| scaling.scale(t)).collect();
        Ok(Some((Self { model: whole, scaling }, scales)))
    }

    /// σ for each row of `x`, which has the columns of the held-out rows.
    pub(super) fn scales(&self, x: &Features, predicted: &[f64]) -> Result<Vec<f64>> {
        let logarithms = self.model.predict(&inputs(x, predicted, &self.scaling.columns)?)?;
        Ok(logarithms.values()?.iter().map(|&t| self.scaling.scale(t)).collect())
    }
}
