//! Probability distributions: densities, moments, tails, quantiles and seeded sampling.
//!
//! Constructors check their parameters. After that nothing fails: a value outside the support has density 0, and
//! NaN, or a probability outside [0, 1], gives NaN. Counts and category indices are whole `f64`s, as they are in
//! [`Features`](ml_core::Features).
//!
//! ```
//! use ml_prob::distribution::{Binomial, Distribution, StudentT, Univariate};
//! use ml_prob::prelude::*;
//!
//! let t = StudentT::new(10.0)?;
//! assert!((t.quantile(0.975) - 2.228138852).abs() < 1e-9);
//! assert!((t.expectation(&|x| x * x)? - 1.25).abs() < 1e-9);
//!
//! let heads = Binomial::new(4, 0.5)?;
//! assert!((heads.density(&2.0) - 0.375).abs() < 1e-14);
//! assert!(heads.samples(100, &mut Context::new().rng(0)).iter().all(|&k| k <= 4.0));
//! # Ok::<(), ml_core::Error>(())
//! ```

mod counts;
mod elementary;
mod expectation;
mod finite;
mod gamma;
mod mixture;
mod multivariate_normal;
mod normal;
mod ratios;
mod traits;
mod vectors;

pub use counts::{Binomial, Geometric, NegativeBinomial, Poisson};
pub use elementary::{Exponential, Laplace, Lomax, Uniform};
pub(crate) use expectation::divergent;
pub use finite::{Bernoulli, BetaBinomial, Categorical};
pub use gamma::{ChiSquared, Gamma, InverseGamma};
pub use mixture::Mixture;
use ml_core::{Error, Result, Rng};
pub(crate) use multivariate_normal::check_indices;
pub use multivariate_normal::{MultivariateNormal, MultivariateT};
pub use normal::{LogNormal, Normal};
use rand::RngExt;
pub use ratios::{Beta, FisherF, StudentT};
pub use traits::{Distribution, Multivariate, Observation, Univariate};
pub use vectors::{BernoulliVector, Dirichlet, Multinomial};

/// How far from 1 the sum of given probabilities may be.
pub(crate) const SUM_TOLERANCE: f64 = 1e-6;

pub(crate) fn require_finite(name: &str, value: f64) -> Result<()> {
    if value.is_finite() { Ok(()) } else { Err(Error::setting(name, value, "a finite number")) }
}

/// `probabilities`, which must sum to 1 up to rounding, divided by their sum.
pub(crate) fn normalized(name: &str, probabilities: &[f64]) -> Result<Vec<f64>> {
    probabilities.iter().try_for_each(|&p| ml_core::validate::non_negative(name, p))?;
    let total: f64 = probabilities.iter().sum();
    if (total - 1.0).abs() > SUM_TOLERANCE {
        return Err(Error::setting(
            name,
            format!("a list that sums to {}", total + 0.0),
            "one that sums to 1",
        ));
    }
    // Leaving a sum that is off by rounding alone makes a second call change nothing.
    let divisor = if (total - 1.0).abs() <= probabilities.len() as f64 * f64::EPSILON { 1.0 } else { total };
    Ok(probabilities.iter().map(|p| (p / divisor).min(1.0)).collect())
}

pub(crate) fn is_count(x: f64) -> bool {
    x >= 0.0 && x.fract() == 0.0
}

/// The log density of `x`: `inside()` if it is in the `support`, NaN for NaN, and otherwise −∞.
fn supported(x: f64, support: bool, inside: impl FnOnce() -> f64) -> f64 {
    if x.is_nan() {
        x
    } else if support && x.is_finite() {
        inside()
    } else {
        f64::NEG_INFINITY
    }
}

/// The log density at 0 of a law that is like x^(`shape` − 1) there, and has the log density `flat` if `shape` is 1.
fn at_edge(shape: f64, flat: f64) -> f64 {
    if shape == 1.0 { flat } else { f64::INFINITY.copysign(1.0 - shape) }
}

/// `inverse(p)` for a probability, and NaN for anything else.
fn if_probability(p: f64, inverse: impl FnOnce(f64) -> f64) -> f64 {
    if (0.0..=1.0).contains(&p) { inverse(p) } else { f64::NAN }
}

/// Uniform on (0, 1).
pub(crate) fn open_uniform(rng: &mut Rng) -> f64 {
    rng.sample(rand_distr::Open01)
}

pub(crate) fn standard_normal(rng: &mut Rng) -> f64 {
    rng.sample(rand_distr::StandardNormal)
}

/// The logarithm of a gamma variate of rate 1, which stays finite where a small `shape` makes the variate underflow.
fn ln_gamma_variate(shape: f64, rng: &mut Rng) -> f64 {
    let boosted = if shape < 1.0 { shape + 1.0 } else { shape };
    let variate = rand_distr::Gamma::new(boosted, 1.0).map_or(boosted, |gamma| rng.sample(gamma));
    variate.ln() + if shape < 1.0 { (open_uniform(rng).ln() / shape).max(f64::MIN) } else { 0.0 }
}
