//! Continuous distributions whose quantiles have closed forms.

use ml_core::{Error, Result, Rng, validate};

use super::{Distribution, Univariate, if_probability, open_uniform, require_finite, supported};
use crate::numeric::special::ln_1p_quotient;

/// The tails where the upper one is exp(`ln_survival`).
pub(super) fn decay_tails(ln_survival: f64) -> (f64, f64) {
    (0.0 - ln_survival.exp_m1(), ln_survival.exp())
}

/// The continuous uniform distribution.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Uniform {
    low: f64,
    high: f64,
}

impl Uniform {
    /// The distribution on [`low`, `high`].
    pub fn new(low: f64, high: f64) -> Result<Self> {
        require_finite("low", low)?;
        if high > low && (high - low).is_finite() {
            return Ok(Self { low, high });
        }
        Err(Error::setting("high", high, format!("a finite distance above `low`, which is {low}")))
    }

    fn width(&self) -> f64 {
        self.high - self.low
    }
}

impl Distribution for Uniform {
    type Value = f64;

    fn log_density(&self, &x: &f64) -> f64 {
        supported(x, (self.low..=self.high).contains(&x), || -self.width().ln())
    }

    fn sample(&self, rng: &mut Rng) -> f64 {
        self.quantile(open_uniform(rng))
    }
}

impl Univariate for Uniform {
    fn tails(&self, x: f64) -> (f64, f64) {
        let x = x.clamp(self.low, self.high);
        ((x - self.low) / self.width(), (self.high - x) / self.width())
    }

    fn support(&self) -> (f64, f64) {
        (self.low, self.high)
    }

    fn mean(&self) -> f64 {
        self.low.midpoint(self.high)
    }

    fn variance(&self) -> f64 {
        self.width().powi(2) / 12.0
    }

    fn quantile(&self, p: f64) -> f64 {
        if_probability(p, |p| self.low * (1.0 - p) + self.high * p).clamp(self.low, self.high)
    }

    fn upper_quantile(&self, p: f64) -> f64 {
        if_probability(p, |p| self.high * (1.0 - p) + self.low * p).clamp(self.low, self.high)
    }
}

/// The exponential distribution, with density λ exp(−λx) for x ≥ 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exponential {
    rate: f64,
}

impl Exponential {
    /// The distribution with mean 1 / `rate`.
    pub fn new(rate: f64) -> Result<Self> {
        validate::positive("rate", rate)?;
        Ok(Self { rate })
    }

    getters! {
        /// λ.
        rate: f64,
    }
}

impl Distribution for Exponential {
    type Value = f64;

    fn log_density(&self, &x: &f64) -> f64 {
        supported(x, x >= 0.0, || self.rate.ln() - self.rate * x)
    }

    fn sample(&self, rng: &mut Rng) -> f64 {
        self.quantile(open_uniform(rng))
    }
}

impl Univariate for Exponential {
    fn tails(&self, x: f64) -> (f64, f64) {
        decay_tails(-self.rate * x.clamp(0.0, f64::INFINITY))
    }

    fn support(&self) -> (f64, f64) {
        (0.0, f64::INFINITY)
    }

    fn mean(&self) -> f64 {
        1.0 / self.rate
    }

    fn variance(&self) -> f64 {
        self.rate.powi(-2)
    }

    fn quantile(&self, p: f64) -> f64 {
        if_probability(p, |p| -(-p).ln_1p() / self.rate)
    }

    fn upper_quantile(&self, p: f64) -> f64 {
        if_probability(p, |p| p.ln().abs() / self.rate)
    }
}

/// The Laplace distribution, with density exp(−|x − μ| / b) / 2b.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Laplace {
    location: f64,
    scale: f64,
}

impl Laplace {
    /// The distribution with μ = `location` and b = `scale`.
    pub fn new(location: f64, scale: f64) -> Result<Self> {
        require_finite("location", location)?;
        validate::positive("scale", scale)?;
        Ok(Self { location, scale })
    }

    getters! {
        /// μ.
        location: f64,
        /// b.
        scale: f64,
    }

    /// The quantile less the location.
    fn offset(&self, p: f64) -> f64 {
        self.scale * if p < 0.5 { (2.0 * p).ln() } else { -(2.0 * (1.0 - p)).ln() }
    }
}

impl Distribution for Laplace {
    type Value = f64;

    fn log_density(&self, &x: &f64) -> f64 {
        -(x - self.location).abs() / self.scale - self.scale.ln() - std::f64::consts::LN_2
    }

    fn sample(&self, rng: &mut Rng) -> f64 {
        self.quantile(open_uniform(rng))
    }
}

impl Univariate for Laplace {
    fn tails(&self, x: f64) -> (f64, f64) {
        let far = 0.5 * (-(x - self.location).abs() / self.scale).exp();
        if x < self.location { (far, 1.0 - far) } else { (1.0 - far, far) }
    }

    fn support(&self) -> (f64, f64) {
        (f64::NEG_INFINITY, f64::INFINITY)
    }

    fn mean(&self) -> f64 {
        self.location
    }

    fn variance(&self) -> f64 {
        2.0 * self.scale * self.scale
    }

    fn quantile(&self, p: f64) -> f64 {
        self.location + self.offset(p)
    }

    fn upper_quantile(&self, p: f64) -> f64 {
        self.location - self.offset(p)
    }
}

/// The Lomax distribution, with P(X > x) = (1 + x / s)^−a: an exponential whose rate has a gamma distribution.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lomax {
    shape: f64,
    scale: f64,
}

impl Lomax {
    /// The distribution with a = `shape` and s = `scale`.
    pub fn new(shape: f64, scale: f64) -> Result<Self> {
        validate::positive("shape", shape)?;
        validate::positive("scale", scale)?;
        Ok(Self { shape, scale })
    }

    getters! {
        /// a.
        shape: f64,
        /// s.
        scale: f64,
    }
}

impl Distribution for Lomax {
    type Value = f64;

    fn log_density(&self, &x: &f64) -> f64 {
        supported(x, x >= 0.0, || {
            self.shape.ln() - self.scale.ln() - (self.shape + 1.0) * ln_1p_quotient(x, self.scale)
        })
    }

    fn sample(&self, rng: &mut Rng) -> f64 {
        self.quantile(open_uniform(rng))
    }
}

impl Univariate for Lomax {
    fn tails(&self, x: f64) -> (f64, f64) {
        decay_tails(-self.shape * ln_1p_quotient(x.clamp(0.0, f64::INFINITY), self.scale))
    }

    fn support(&self) -> (f64, f64) {
        (0.0, f64::INFINITY)
    }

    fn mean(&self) -> f64 {
        self.scale / (self.shape - 1.0).max(0.0)
    }

    fn variance(&self) -> f64 {
        self.mean().powi(2) * self.shape / (self.shape - 2.0).max(0.0)
    }

    fn quantile(&self, p: f64) -> f64 {
        if_probability(p, |p| self.scale * (-(-p).ln_1p() / self.shape).exp_m1())
    }

    fn upper_quantile(&self, p: f64) -> f64 {
        if_probability(p, |p| self.scale * (p.ln().abs() / self.shape).exp_m1())
    }
}
