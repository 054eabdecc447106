//! The gamma distribution and its relatives.

use ml_core::{Result, Rng, validate};

use super::{Distribution, Univariate, at_edge, ln_gamma_variate, supported};
use crate::numeric::incomplete::{flipped, gamma_tails};
use crate::numeric::special::ln_gamma_kernel;

/// The gamma distribution, with density βᵅ xᵅ⁻¹ exp(−βx) / Γ(α) for x ≥ 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gamma {
    shape: f64,
    rate: f64,
}

impl Gamma {
    /// The distribution with α = `shape` and β = `rate`.
    pub fn new(shape: f64, rate: f64) -> Result<Self> {
        validate::positive("shape", shape)?;
        validate::positive("rate", rate)?;
        Ok(Self { shape, rate })
    }

    getters! {
        /// α.
        shape: f64,
        /// β, the reciprocal of the scale.
        rate: f64,
    }

    /// The point of highest density.
    pub fn mode(&self) -> f64 {
        (self.shape - 1.0).max(0.0) / self.rate
    }
}

impl Distribution for Gamma {
    type Value = f64;

    fn log_density(&self, &x: &f64) -> f64 {
        if x == 0.0 {
            return at_edge(self.shape, self.rate.ln());
        }
        supported(x, x > 0.0, || ln_gamma_kernel(self.shape, self.rate * x) - x.ln())
    }

    fn sample(&self, rng: &mut Rng) -> f64 {
        ln_gamma_variate(self.shape, rng).exp() / self.rate
    }
}

impl Univariate for Gamma {
    fn tails(&self, x: f64) -> (f64, f64) {
        gamma_tails(self.shape, self.rate * x)
    }

    fn support(&self) -> (f64, f64) {
        (0.0, f64::INFINITY)
    }

    fn mean(&self) -> f64 {
        self.shape / self.rate
    }

    fn variance(&self) -> f64 {
        self.mean() / self.rate
    }
}

/// The chi-squared distribution: that of a sum of squared standard normals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChiSquared {
    freedom: f64,
}

impl ChiSquared {
    /// The distribution with `freedom` degrees of freedom, which need not be whole.
    pub fn new(freedom: f64) -> Result<Self> {
        validate::positive("freedom", freedom)?;
        Ok(Self { freedom })
    }

    getters! {
        /// The degrees of freedom.
        freedom: f64,
    }

    fn gamma(&self) -> Gamma {
        Gamma { shape: self.freedom / 2.0, rate: 0.5 }
    }
}

impl Distribution for ChiSquared {
    type Value = f64;

    fn log_density(&self, &x: &f64) -> f64 {
        self.gamma().log_density(&x)
    }

    fn sample(&self, rng: &mut Rng) -> f64 {
        self.gamma().sample(rng)
    }
}

impl Univariate for ChiSquared {
    fn tails(&self, x: f64) -> (f64, f64) {
        self.gamma().tails(x)
    }

    fn support(&self) -> (f64, f64) {
        (0.0, f64::INFINITY)
    }

    fn mean(&self) -> f64 {
        self.freedom
    }

    fn variance(&self) -> f64 {
        2.0 * self.freedom
    }
}

/// The distribution of 1 / X for a gamma X, with density βᵅ x⁻ᵅ⁻¹ exp(−β / x) / Γ(α).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InverseGamma {
    shape: f64,
    scale: f64,
}

impl InverseGamma {
    /// The distribution with α = `shape` and β = `scale`.
    pub fn new(shape: f64, scale: f64) -> Result<Self> {
        validate::positive("shape", shape)?;
        validate::positive("scale", scale)?;
        Ok(Self { shape, scale })
    }

    getters! {
        /// α.
        shape: f64,
        /// β.
        scale: f64,
    }
}

impl Distribution for InverseGamma {
    type Value = f64;

    fn log_density(&self, &x: &f64) -> f64 {
        supported(x, x > 0.0, || ln_gamma_kernel(self.shape, self.scale / x) - x.ln())
    }

    fn sample(&self, rng: &mut Rng) -> f64 {
        self.scale * (-ln_gamma_variate(self.shape, rng)).exp()
    }
}

impl Univariate for InverseGamma {
    fn tails(&self, x: f64) -> (f64, f64) {
        if x <= 0.0 { (0.0, 1.0) } else { flipped(gamma_tails(self.shape, self.scale / x)) }
    }

    fn support(&self) -> (f64, f64) {
        (0.0, f64::INFINITY)
    }

    fn mean(&self) -> f64 {
        self.scale / (self.shape - 1.0).max(0.0)
    }

    fn variance(&self) -> f64 {
        self.mean().powi(2) / (self.shape - 2.0).max(0.0)
    }
}
