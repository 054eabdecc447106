//! Vector arithmetic along the rows of a block, and the curves made of it. All of it runs inside a dispatch.

use std::ops::{Add, Mul, Sub};

use pulp::Simd;

/// The gate of an activation goes from 0 to 1 within this distance of 0.
pub(super) const BEND_REACH: f32 = 2.5;
/// cos 2πr for |r| ≤ ½, as a polynomial in r².
pub(super) const WAVE_TERMS: [f32; 5] = [0.999_959, -19.730_942, 64.671_44, -82.390_81, 45.646_507];

/// The rows that pass through the network together. A *line* holds one input or unit for each of them.
pub(super) const BLOCK: usize = 32;

/// A register of values.
#[derive(Clone, Copy)]
pub(super) struct Lanes<S: Simd> {
    simd: S,
    values: S::f32s,
}

macro_rules! operator {
    ($operator:ident, $method:ident, $instruction:ident) => {
        impl<S: Simd> $operator for Lanes<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.with(self.simd.$instruction(self.values, other.values))
            }
        }

        impl<S: Simd> $operator<f32> for Lanes<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f32) -> Self {
                self.$method(Self::splat(self.simd, other))
            }
        }
    };
}
operator!(Add, add, add_f32s);
operator!(Sub, sub, sub_f32s);
operator!(Mul, mul, mul_f32s);

impl<S: Simd> Lanes<S> {
    const WIDTH: usize = size_of::<S::f32s>() / size_of::<f32>();
    /// The registers in a line.
    pub(super) const PARTS: usize = BLOCK / Self::WIDTH;

    #[inline(always)]
    fn with(self, values: S::f32s) -> Self {
        Self { values, ..self }
    }

    #[inline(always)]
    pub(super) fn splat(simd: S, value: f32) -> Self {
        Self { simd, values: simd.splat_f32s(value) }
    }

    /// Register number `part` of `values`.
    #[inline(always)]
    pub(super) fn load(simd: S, values: &[f32], part: usize) -> Self {
        Self { simd, values: S::as_simd_f32s(values).0[part] }
    }

    #[inline(always)]
    pub(super) fn store(self, values: &mut [f32], part: usize) {
        S::as_mut_simd_f32s(values).0[part] = self.values;
    }

    #[inline(always)]
    pub(super) fn sum(self) -> f32 {
        self.simd.reduce_sum_f32s(self.values)
    }

    #[inline(always)]
    fn clamp(self, low: f32, high: f32) -> Self {
        let simd = self.simd;
        self.with(simd.min_f32s(simd.splat_f32s(high), simd.max_f32s(simd.splat_f32s(low), self.values)))
    }

    /// What an activation of bend 1 adds to z, and the slope of that.
    ///
    /// It is −z·(1 − g), where the gate g is a cubic step from 0 to 1. So the activation is close to GELU.
    #[inline(always)]
    pub(super) fn bend(self) -> (Self, Self) {
        let t = (self * (1.0 / BEND_REACH)).clamp(-1.0, 1.0);
        let square = t * t;
        let gate_less_one = t * (square * -0.25 + 0.75) - 0.5;
        (self * gate_less_one, gate_less_one + t * (square * -0.75 + 0.75))
    }

    /// cos 2πt within 2·10⁻⁴, and the slope of that polynomial.
    #[inline(always)]
    pub(super) fn wave(self) -> (Self, Self) {
        /// Adding 1.5 · 2²³ rounds to an integer.
        const ROUNDER: f32 = 12_582_912.0;
        let r = self - (self + ROUNDER - ROUNDER);
        let s = r * r;
        let value = (((s * WAVE_TERMS[4] + WAVE_TERMS[3]) * s + WAVE_TERMS[2]) * s + WAVE_TERMS[1]) * s
            + WAVE_TERMS[0];
        let slope = ((s * (8.0 * WAVE_TERMS[4]) + 6.0 * WAVE_TERMS[3]) * s + 4.0 * WAVE_TERMS[2]) * s
            + 2.0 * WAVE_TERMS[1];
        (value, slope * r)
    }
}

#[inline(always)]
pub(super) fn line(values: &[f32], index: usize) -> &[f32] {
    &values[index * BLOCK..][..BLOCK]
}

#[inline(always)]
pub(super) fn line_mut(values: &mut [f32], index: usize) -> &mut [f32] {
    &mut values[index * BLOCK..][..BLOCK]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wave_is_a_cosine() {
        for step in -3000..3000 {
            let turns = step as f32 / 701.0;
            let found = Lanes::splat(pulp::Scalar, turns).wave().0.sum();
            assert!((found - (std::f32::consts::TAU * turns).cos()).abs() < 2e-4, "{found} at {turns}");
        }
    }
}
