//! The normal distribution and its exponential.

use ml_core::{Result, Rng, validate};

use super::{Distribution, Univariate, require_finite, standard_normal, supported};
use crate::numeric::special::{LN_2PI, normal_quantile, normal_tails};

/// The normal distribution, with density exp(−(x − μ)² / 2σ²) / (σ √2π).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Normal {
    mean: f64,
    sd: f64,
}

impl Normal {
    /// The distribution with this `mean` and standard deviation `sd`.
    pub fn new(mean: f64, sd: f64) -> Result<Self> {
        require_finite("mean", mean)?;
        validate::positive("sd", sd)?;
        Ok(Self { mean, sd })
    }

    /// Mean 0 and standard deviation 1.
    pub fn standard() -> Self {
        Self { mean: 0.0, sd: 1.0 }
    }
}

impl Distribution for Normal {
    type Value = f64;

    fn log_density(&self, &x: &f64) -> f64 {
        -0.5 * (((x - self.mean) / self.sd).powi(2) + LN_2PI) - self.sd.ln()
    }

    fn sample(&self, rng: &mut Rng) -> f64 {
        self.mean + self.sd * standard_normal(rng)
    }
}

impl Univariate for Normal {
    fn tails(&self, x: f64) -> (f64, f64) {
        normal_tails((x - self.mean) / self.sd)
    }

    fn support(&self) -> (f64, f64) {
        (f64::NEG_INFINITY, f64::INFINITY)
    }

    fn mean(&self) -> f64 {
        self.mean
    }

    fn variance(&self) -> f64 {
        self.sd * self.sd
    }

    fn sd(&self) -> f64 {
        self.sd
    }

    fn quantile(&self, p: f64) -> f64 {
        self.mean + self.sd * normal_quantile(p)
    }

    fn upper_quantile(&self, p: f64) -> f64 {
        self.mean - self.sd * normal_quantile(p)
    }
}

/// The distribution of eˣ for a normal X.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LogNormal {
    logarithm: Normal,
}

impl LogNormal {
    /// The distribution whose logarithm has this `mean` and standard deviation `sd`.
    pub fn new(mean: f64, sd: f64) -> Result<Self> {
        Ok(Self { logarithm: Normal::new(mean, sd)? })
    }

    getters! {
        /// The distribution of the logarithm.
        logarithm: Normal,
    }
}

impl Distribution for LogNormal {
    type Value = f64;

    fn log_density(&self, &x: &f64) -> f64 {
        supported(x, x > 0.0, || self.logarithm.log_density(&x.ln()) - x.ln())
    }

    fn sample(&self, rng: &mut Rng) -> f64 {
        self.logarithm.sample(rng).exp()
    }
}

impl Univariate for LogNormal {
    fn tails(&self, x: f64) -> (f64, f64) {
        self.logarithm.tails(x.clamp(0.0, f64::INFINITY).ln())
    }

    fn support(&self) -> (f64, f64) {
        (0.0, f64::INFINITY)
    }

    fn mean(&self) -> f64 {
        (self.logarithm.mean + self.logarithm.variance() / 2.0).exp()
    }

    fn variance(&self) -> f64 {
        self.logarithm.variance().exp_m1() * self.mean().powi(2)
    }

    fn quantile(&self, p: f64) -> f64 {
        self.logarithm.quantile(p).exp()
    }

    fn upper_quantile(&self, p: f64) -> f64 {
        self.logarithm.upper_quantile(p).exp()
    }
}
