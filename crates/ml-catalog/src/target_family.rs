//! The family that a target's values suggest, and the learners that follow from it.

use ml_core::linalg::Moments;
use ml_core::settings::Value;
use ml_core::{Dataset, Result, Task};
use ml_linear::internal::family::{Response, best_constant};
use ml_linear::{Family, OffsetColumns};

/// The least skewness of a count, and of an amount, at which a log link is worth a try.
const COUNT_SKEWNESS: f64 = 0.25;
const AMOUNT_SKEWNESS: f64 = 1.0;
/// Whole numbers are counts if some are this small but above 0. Otherwise they are amounts that were rounded.
const SMALL_COUNT: f64 = 2.0;

/// The family of values `y`, if none is negative and some are above 0.
fn by_support(y: &[f64]) -> Option<Family> {
    if y.iter().any(|&y| y < 0.0) || y.iter().all(|&y| y == 0.0) {
        None
    } else if y.iter().all(|y| y.fract() == 0.0) && y.iter().any(|&y| y > 0.0 && y <= SMALL_COUNT) {
        Some(Family::Poisson)
    } else if y.contains(&0.0) {
        Some(Family::Tweedie)
    } else {
        Some(Family::Gamma)
    }
}

/// Poisson for a count, and gamma or, with zeros, Tweedie for an amount. `None` unless the target has a long right tail.
pub(crate) fn skewed_family(data: &Dataset) -> Option<Family> {
    let y = data.values().ok()?;
    let family = by_support(y)?;
    let moments = Moments::of(y, None);
    let skewness =
        y.iter().map(|y| ((y - moments.mean()) / moments.sd()).powi(3)).sum::<f64>() / y.len() as f64;
    (skewness > if family == Family::Poisson { COUNT_SKEWNESS } else { AMOUNT_SKEWNESS }).then_some(family)
}

/// The family on whose link's scale the offsets of `data` are. They came from these `columns`.
///
/// An exposure always has a log link. An offset has it if the offsets alone predict better on that scale than by adding.
pub(crate) fn family_with_offsets(data: &Dataset, columns: &OffsetColumns) -> Result<Family> {
    if data.task() == Task::Classify {
        return Ok(Family::Binomial);
    }
    let y = data.values()?;
    if columns.exposure.is_some() {
        return Ok(by_support(y).unwrap_or(Family::Poisson));
    }
    let Some((family, offsets)) = by_support(y).zip(data.offsets()) else { return Ok(Family::Gaussian) };
    let squared_error = |family: Family| {
        let constant = best_constant(Response::new(family, 0.0), y, data.weights(), Some(offsets)).ok()?;
        let error = |(y, offset): (&f64, &f64)| (y - family.links()[0].mean(constant.score + offset)).powi(2);
        Some(y.iter().zip(offsets).map(error).sum::<f64>())
    };
    let logarithmic = squared_error(Family::Poisson).unwrap_or(f64::INFINITY);
    Ok(if Some(logarithmic) < squared_error(Family::Gaussian) { family } else { Family::Gaussian })
}

/// The `loss` of `gradient-boosting` that is the family's deviance.
pub(crate) fn boosting_loss(family: Family) -> String {
    match family {
        Family::Gaussian => "squared-error".to_owned(),
        Family::Binomial => "log-loss".to_owned(),
        _ => family.text(),
    }
}

/// A `glm` whose ridge penalty weighs about as much as `strength` of its `n_rows` rows. That keeps rare levels finite.
pub(crate) fn glm_spec(family: Family, strength: f64, n_rows: usize) -> String {
    format!("glm:family={},alpha={:.0e}", family.text(), strength / n_rows.max(1) as f64)
}

/// The specs that a comparison tries for `family` on `data`.
pub(crate) fn specs_for(family: Family, data: &Dataset) -> [String; 2] {
    [glm_spec(family, 1.0, data.n_rows()), format!("gradient-boosting:loss={}", boosting_loss(family))]
}
