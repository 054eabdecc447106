//! The maximum-likelihood α of the negative binomial, for given means.
//!
//! Lawless (1987), "Negative binomial and mixed Poisson regression". α and the coefficients are orthogonal, so fitting each
//! in turn converges in a few rounds.

use ml_core::parallel;
use statrs::function::gamma::digamma;

use super::partitioned::Pass;
use super::problem::Problem;

/// Below this α · y for the greatest target y, the family is the Poisson.
const LEAST_EXCESS: f64 = 1e-7;
const MAX_DISPERSION: f64 = 1e9;
/// Whole counts up to this are summed term by term, which is exact and quicker than the digamma function.
const SMALL_COUNT: f64 = 30.0;
const MAX_STEPS: usize = 100;
const TOLERANCE: f64 = 1e-11;

/// The derivative in α of one row's log likelihood.
fn slope(y: f64, mean: f64, alpha: f64) -> f64 {
    // Σ k / (1 + α k) over k below y.
    let rising = if y <= SMALL_COUNT && y.fract() == 0.0 {
        (1..y as u32).map(f64::from).map(|k| k / (1.0 + alpha * k)).sum()
    } else if alpha * y.max(1.0) < 1e-4 {
        let pairs = y * (y - 1.0) / 2.0;
        pairs * (1.0 - alpha * (2.0 * y - 1.0) / 3.0 + alpha * alpha * pairs)
    } else {
        (y - (digamma(y + 1.0 / alpha) - digamma(1.0 / alpha)) / alpha) / alpha
    };
    let u = alpha * mean;
    // (ln(1 + u) − u / (1 + u)) / u², which cancels for small u.
    let curve =
        if u < 1e-4 { 0.5 - u * (2.0 / 3.0 - 0.75 * u) } else { (u.ln_1p() - u / (1.0 + u)) / (u * u) };
    rising - y * mean / (1.0 + u) + mean * mean * curve
}

/// Of the problem's own rows.
pub(super) fn means(problem: &Problem, point: &[f64]) -> Vec<f64> {
    let mut means = problem.scores(point);
    means.iter_mut().for_each(|own| *own = problem.response.link.mean(*own));
    means
}

/// The derivative in α of the log likelihood of the problem's own rows.
pub(super) fn total_slope(problem: &Problem, means: &[f64], alpha: f64) -> f64 {
    let of_row = |i: usize| problem.weight(i) * slope(problem.y[i], means[i], alpha);
    parallel::reduce(means.len(), 1 << 13, |rows| rows.map(of_row).sum::<f64>(), |a, b| a + b)
}

/// The α at which the likelihood of the means at `point` is greatest; 0 if the counts vary no more than the Poisson's.
pub(super) fn estimate(problem: &Problem, point: &[f64]) -> f64 {
    let means = means(problem, point);
    let slope_at = |log_alpha: f64| {
        let alpha = log_alpha.exp();
        let remote = problem.remote_sums(Pass::DispersionSlope(alpha), point, 1);
        remote.map_or_else(|| total_slope(problem, &means, alpha), |sums| sums[0])
    };
    let greatest = problem
        .remote
        .map_or_else(|| ml_core::linalg::max_abs(problem.y), |remote| remote.whole().target.max());
    let least = (LEAST_EXCESS / greatest).ln();
    let last = problem.response.parameter;

    // Walk uphill in ln α by growing strides, until the slope changes sign.
    let mut near = if last > 0.0 { last.ln() } else { 0.0 };
    let mut near_slope = slope_at(near);
    let mut stride = if last > 0.0 { 0.01f64 } else { 1.0 }.copysign(near_slope);
    let mut far = near + stride;
    let mut far_slope = slope_at(far);
    while far_slope * near_slope > 0.0 {
        if far <= least {
            return 0.0;
        } else if far >= MAX_DISPERSION.ln() {
            return MAX_DISPERSION;
        }
        stride *= 2.0;
        (near, near_slope) = (far, far_slope);
        far = (far + stride).max(least);
        far_slope = slope_at(far);
    }
    // The Illinois form of false position.
    for _ in 0..MAX_STEPS {
        let change = far_slope * (near - far) / (far_slope - near_slope);
        if change.is_nan() || change.abs() <= TOLERANCE {
            break;
        }
        let next_slope = slope_at(far + change);
        if next_slope * far_slope < 0.0 {
            (near, near_slope) = (far, far_slope);
        } else {
            near_slope /= 2.0;
        }
        far += change;
        far_slope = next_slope;
    }
    far.exp()
}
