//! Gauss-Legendre quadrature on [0, 1].

use std::f64::consts::PI;

const NEWTON_STEPS: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Point {
    pub(super) t: f64,
    pub(super) weight: f64,
    /// 1 / (1 − t).
    pub(super) inverse_rest: f64,
}

/// The rule of `count` points, which is exact for polynomials of degree below twice that.
pub(super) fn rule(count: usize) -> Vec<Point> {
    let n = count as f64;
    // The Legendre polynomial and its derivative, by Bonnet's recurrence.
    let legendre = |x: f64| {
        let mut lower = 1.0;
        let mut value = x;
        for degree in (2..=count).map(|degree| degree as f64) {
            (lower, value) = (value, ((2.0 * degree - 1.0) * x * value - (degree - 1.0) * lower) / degree);
        }
        (value, n * (x * value - lower) / (x * x - 1.0))
    };
    let point = |k: usize| {
        let mut x = (PI * (k as f64 + 0.75) / (n + 0.5)).cos();
        for _ in 0..NEWTON_STEPS {
            let (value, slope) = legendre(x);
            x -= value / slope;
        }
        let weight = 1.0 / ((1.0 - x * x) * legendre(x).1.powi(2));
        Point { t: (1.0 + x) / 2.0, weight, inverse_rest: 2.0 / (1.0 - x) }
    };
    (0..count).map(point).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_power_below_twice_the_points_is_integrated() {
        for count in 1..=64 {
            let rule = super::rule(count);
            for power in 0..2 * count as i32 {
                let integral: f64 = rule.iter().map(|point| point.weight * point.t.powi(power)).sum();
                assert!(
                    (integral * f64::from(power + 1) - 1.0).abs() < 1e-12,
                    "{count} points, power {power}"
                );
            }
        }
    }
}
