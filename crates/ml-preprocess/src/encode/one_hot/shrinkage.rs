//! How far the effects of many categories can be trusted.
//!
//! A ridge penalty of 1 on indicators of height h is a penalty of 1 / h² on their effects. The best penalty is σ² / τ²,
//! the variance of the noise over that of the effects (Henderson's mixed-model equations), so the best height is τ / σ.

use ml_core::internal::group_effects::GroupSums;
use ml_core::linalg::Moments;
use ml_core::{Dataset, Features, Result};

use super::encoding::Encoding;

/// Only the variances are wanted, and they settle long before the effects do.
pub(super) const SWEEPS: usize = 10;
/// A learner may find an effect that a linear model does not.
const MIN_HEIGHT: f64 = 0.1;

/// Sets the height of each encoding that has more than `max_width` columns. There are variance `ratios` only for a real
/// target of one column.
pub(super) fn set_heights(
    encodings: &mut [Encoding],
    max_width: usize,
    ratios: impl FnOnce() -> Result<Vec<f64>>,
) -> Result<()> {
    if encodings.iter().all(|encoding| encoding.width() <= max_width) {
        return Ok(());
    }
    for (encoding, ratio) in encodings.iter_mut().zip(ratios()?) {
        if encoding.width() > max_width {
            encoding.height = ratio.sqrt().recip().clamp(MIN_HEIGHT, 1.0);
        }
    }
    Ok(())
}

/// The group of each row in categorical column `j`, and their number. Unseen categories and missing values are two more.
pub(super) fn groups(x: &Features, j: usize) -> (Vec<usize>, usize) {
    let count = x.schema().categories(j).map_or(0, <[String]>::len);
    let group = |&code: &f64| if code.is_nan() { count + 1 } else { code as usize };
    (x.column(j).iter().map(group).collect(), count + 2)
}

/// Weighted z-scores, with 0 for a missing value; `None` for a constant.
fn z_scores(column: &[f64], weights: &[f64]) -> Option<Vec<f64>> {
    let moments = Moments::of(column, Some(weights));
    let z_score = |value: &f64| if value.is_nan() { 0.0 } else { (value - moments.mean()) / moments.sd() };
    let scores: Vec<f64> = (moments.sd() > 0.0).then(|| column.iter().map(z_score).collect())?;
    scores.iter().all(|score| score.is_finite()).then_some(scores)
}

/// σ² / τ² for each categorical column, by backfitting: each column in turn is fitted to what the others leave.
pub(super) fn variance_ratios(data: &Dataset) -> Option<Vec<f64>> {
    let x = data.features();
    let n = x.n_rows();
    let weights = ml_core::internal::weights::relative(data);
    let mut residuals = z_scores(data.values().ok()?, &weights)?;
    let numbers =
        x.map_columns(|j, column| x.schema().dictionary(j).is_none().then(|| z_scores(column, &weights))?);
    let factor = |j: usize| {
        let (groups, count) = groups(x, j);
        (groups, vec![0.0; count])
    };
    let mut factors: Vec<(Vec<usize>, Vec<f64>)> = x.schema().categorical_columns().map(factor).collect();
    let mut ratios = vec![0.0; factors.len()];
    for _ in 0..SWEEPS {
        for column in numbers.iter().flatten() {
            let slope = (0..n).map(|i| weights[i] * column[i] * residuals[i]).sum::<f64>() / n as f64;
            ml_core::linalg::axpy(-slope, column, &mut residuals);
        }
        for ((groups, effects), ratio) in factors.iter_mut().zip(&mut ratios) {
            let mut sums = GroupSums::new(effects.len());
            for (i, &group) in groups.iter().enumerate() {
                residuals[i] += effects[group];
                sums.add(group, residuals[i], weights[i]);
            }
            *ratio = sums.variance_ratio();
            *effects = sums.effects(*ratio);
            residuals.iter_mut().zip(&*groups).for_each(|(residual, &group)| *residual -= effects[group]);
        }
    }
    Some(ratios)
}
