//! The log likelihood of the saturated model, whose means are the targets. That of any other is less by its deviance
//! over twice the dispersion.

use std::f64::consts::TAU;

use libm::lgamma;

use super::terms::entropy;
use super::{Family, Response};

/// With a mode beyond this the series cancels, and the saddlepoint approximation errs by less.
const MAX_SERIES_MODE: f64 = 1e7;
/// Terms this far below the greatest, in logarithms, are lost in rounding.
const NEGLIGIBLE: f64 = 37.0;

fn x_ln(x: f64, y: f64) -> f64 {
    if x > 0.0 { x * y.ln() } else { 0.0 }
}

impl Response {
    /// For one observation `y` with this prior `weight`, as statsmodels' `var_weights` are.
    pub(crate) fn saturated_log_density(&self, y: f64, weight: f64, dispersion: f64) -> f64 {
        let precision = weight / dispersion;
        match self.simplest_family() {
            Family::Gaussian => -0.5 * (TAU / precision).ln(),
            Family::Binomial if y == 0.0 || y == 1.0 => 0.0,
            Family::Binomial => {
                lgamma(weight + 1.0)
                    - lgamma(weight * y + 1.0)
                    - lgamma(weight * (1.0 - y) + 1.0)
                    - weight * entropy(y)
            }
            Family::Poisson => precision * (x_ln(y, y) - y - lgamma(y + 1.0)),
            Family::Gamma => precision * (precision.ln() - 1.0) - lgamma(precision) - y.ln(),
            Family::Tweedie => tweedie(y, self.parameter, 1.0 / precision),
            Family::NegativeBinomial => {
                let shape = 1.0 / self.parameter;
                let ways = lgamma(y + shape) - lgamma(shape) - lgamma(y + 1.0);
                precision * (ways + x_ln(y, y / shape) - (y + shape) * (y / shape).ln_1p())
            }
        }
    }
}

/// For a `power` below 2, the series of Dunn and Smyth (2005), "Series evaluation of Tweedie exponential dispersion model
/// densities". Above 2 it is the saddlepoint approximation, which is exact at 3.
fn tweedie(y: f64, power: f64, dispersion: f64) -> f64 {
    if y == 0.0 {
        return 0.0;
    }
    let mode = y.powf(2.0 - power) / ((2.0 - power) * dispersion);
    if !(mode > 0.0 && mode < MAX_SERIES_MODE) {
        return -0.5 * ((TAU * dispersion).ln() + power * y.ln());
    }
    let shape = (2.0 - power) / (power - 1.0);
    let log_ratio = shape * (y / ((power - 1.0) * dispersion)).ln() - ((2.0 - power) * dispersion).ln();
    let log_term = |j: f64| j * log_ratio - lgamma(j + 1.0) - lgamma(j * shape);
    // The terms form a bell. Sampled at half its deviation, it still sums to every digit.
    let stride = (0.5 * (mode * (power - 1.0)).sqrt()).floor().max(1.0);
    let below = mode.floor().max(1.0);
    let middle = if log_term(below + 1.0) > log_term(below) { below + 1.0 } else { below };
    let top = log_term(middle);
    let side = |step: f64| -> f64 {
        let places = (1..1000).map(|k| middle + f64::from(k) * step).take_while(|&j| j >= 1.0);
        places.map(|j| log_term(j) - top).take_while(|&log| log > -NEGLIGIBLE).map(f64::exp).sum()
    };
    top + (stride * (1.0 + side(stride) + side(-stride))).ln() - y.ln() - mode / (power - 1.0)
}
