//! A step length that meets the Wolfe conditions.

use super::Objective;
use super::descent::Iterate;
use crate::linalg::{axpy, dot};

pub(super) const DECREASE: f64 = 1e-4;
const CURVATURE: f64 = 0.9;
/// Values this close, relatively, differ by rounding alone.
pub(super) const NOISE: f64 = 1e-13;
pub(super) const TRIALS: usize = 80;

/// A point along `direction`, trying the length `first` first; `None` if none is better than `from`.
pub(super) fn search(
    objective: &dyn Objective,
    from: &Iterate,
    direction: &[f64],
    first: f64,
) -> Option<Iterate> {
    let slope = dot(&from.gradient, direction);
    if !(slope < 0.0 && slope.is_finite()) {
        return None;
    }
    let (mut low, mut high, mut length, mut best) = (0.0, f64::INFINITY, first, None);
    for _ in 0..TRIALS {
        let mut point = from.point.clone();
        axpy(length, direction, &mut point);
        if point == from.point {
            break;
        }
        let trial = Iterate::at(objective, point);
        let (rise, new_slope) = (trial.value - from.value, dot(&trial.gradient, direction));
        // Near the minimum the value drowns in rounding, but the slope still shows whether the step overshot.
        let level = rise.abs() <= NOISE * from.value.abs() && new_slope <= -0.8 * slope;
        if !(trial.is_finite() && (rise <= DECREASE * length * slope || level)) {
            high = length;
            // The minimum of the parabola through the two values and the first slope, kept inside the bracket.
            let parabola = -slope * length * length / (2.0 * (rise - slope * length));
            length = parabola.max(low + 0.1 * (high - low)).min(low + 0.5 * (high - low));
        } else if new_slope < CURVATURE * slope {
            (low, best) = (length, Some(trial));
            length = (4.0 * length).min(low.midpoint(high));
        } else {
            return Some(trial);
        }
    }
    best.filter(|trial| trial.value < from.value)
}
