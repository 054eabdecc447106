//! Each family's deviance and its derivatives, as functions of the target y and the score f under its usual link.
//!
//! They are for loops inside `vectorize`, where what the caller does not use is compiled away.

use ml_core::internal::linalg::{exp, ln};

/// What one row of weight 1 contributes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Terms {
    /// Half the deviance.
    pub loss: f64,
    /// Its derivative in the score: (μ − y) μ′ / V(μ), for the variance function V.
    pub gradient: f64,
    /// Its second derivative.
    pub curvature: f64,
    /// The expectation of that: μ′² / V(μ).
    pub information: f64,
}

/// μ = f and V = 1.
#[inline(always)]
pub fn gaussian(y: f64, f: f64) -> Terms {
    Terms { loss: 0.5 * (f - y) * (f - y), gradient: f - y, curvature: 1.0, information: 1.0 }
}

/// μ = 1 / (1 + e⁻ᶠ) and V = μ (1 − μ). The loss is the cross-entropy, which for a y between 0 and 1 exceeds half the
/// deviance by the entropy of y.
#[inline(always)]
pub fn binomial(y: f64, f: f64) -> Terms {
    // In terms of the less likely outcome, so that a confident row keeps the digits of its small gradient.
    let small = exp(-f.abs());
    let total = 1.0 + small;
    let likelier = 1.0 / total;
    let other = small * likelier;
    let against = if f < 0.0 { y } else { 1.0 - y };
    let excess = against * likelier - (1.0 - against) * other;
    Terms {
        // The last term is what forming 1 + small rounded away.
        loss: against * f.abs() + ln(total) + (small - (total - 1.0)) * likelier,
        gradient: if f < 0.0 { -excess } else { excess },
        curvature: other * likelier,
        information: other * likelier,
    }
}

/// −y ln y − (1 − y) ln(1 − y).
#[inline(always)]
pub(crate) fn entropy(y: f64) -> f64 {
    if y > 0.0 && y < 1.0 { -y * ln(y) - (1.0 - y) * ln(1.0 - y) } else { 0.0 }
}

/// μ = eᶠ and V = μ.
#[inline(always)]
pub fn poisson(y: f64, f: f64) -> Terms {
    let mean = exp(f);
    let loss = (if y > 0.0 { y * (ln(y) - f) } else { 0.0 }) - y + mean;
    Terms { loss, gradient: mean - y, curvature: mean, information: mean }
}

/// μ = eᶠ and V = μ².
#[inline(always)]
pub fn gamma(y: f64, f: f64) -> Terms {
    let log_ratio = ln(y) - f;
    let ratio = exp(log_ratio);
    Terms { loss: ratio - 1.0 - log_ratio, gradient: 1.0 - ratio, curvature: ratio, information: 1.0 }
}

/// μ = eᶠ and V = μᵖ, for a `power` p other than 1 and 2.
#[inline(always)]
pub fn tweedie(y: f64, f: f64, power: f64) -> Terms {
    let above = power - 1.0;
    let below = 2.0 - power;
    let observed = if y > 0.0 { y * exp(-above * f) } else { 0.0 };
    let expected = exp(below * f);
    let saturated = if y > 0.0 { exp(below * ln(y)) } else { 0.0 };
    Terms {
        loss: (below * observed + above * expected - saturated) * (1.0 / (above * below)),
        gradient: expected - observed,
        curvature: below * expected + above * observed,
        information: expected,
    }
}

/// μ = eᶠ and V = μ + α μ², for a `dispersion` α above 0.
#[inline(always)]
pub fn negative_binomial(y: f64, f: f64, dispersion: f64) -> Terms {
    let mean = exp(f);
    let damping = 1.0 / (1.0 + dispersion * mean);
    // ln(1 + excess), with what the sum rounded away: a small α multiplies it by 1 / α.
    let excess = dispersion * (y - mean) * damping;
    let ratio = (1.0 + dispersion * y) * damping;
    let log_ratio = ln(ratio) + if excess.abs() < 0.5 { (excess - (ratio - 1.0)) / ratio } else { 0.0 };
    Terms {
        loss: (if y > 0.0 { y * (ln(y) - f) } else { 0.0 }) - (y + 1.0 / dispersion) * log_ratio,
        gradient: (mean - y) * damping,
        curvature: mean * damping * ratio,
        information: mean * damping,
    }
}
