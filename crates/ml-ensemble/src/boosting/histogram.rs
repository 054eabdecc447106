//! Sums of derivatives by bin, in fixed point.
//!
//! Integer sums are exact. So they do not depend on the order of the rows or the number of threads, and a node's
//! histogram less that of one child is exactly that of the other.

use std::ops::{Add, AddAssign, Deref, DerefMut, Sub};

use ml_core::internal::linalg::power_of_two_near;
use serde::{Deserialize, Serialize};

/// `[gradient, hessian << count_bits | rows]`. Sums wrap, so a difference is right even if its terms overflowed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(16))]
pub(super) struct HistogramBin(pub(super) [i64; 2]);

impl Add for HistogramBin {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self([self.0[0].wrapping_add(other.0[0]), self.0[1].wrapping_add(other.0[1])])
    }
}

impl AddAssign for HistogramBin {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for HistogramBin {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self([self.0[0].wrapping_sub(other.0[0]), self.0[1].wrapping_sub(other.0[1])])
    }
}

impl HistogramBin {
    #[inline(always)]
    pub(super) fn is_empty(self) -> bool {
        self.0[1] == 0
    }
}

/// The powers of two that a round's gradients and hessians are multiplied by.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Units {
    pub(super) gradient: f64,
    pub(super) hessian: f64,
    count_bits: u32,
}

/// Adding 1.5 · 2⁵² leaves the nearest integer in the low bits, which every instruction set can do to a vector.
const ROUNDER: f64 = (3u64 << 51) as f64;

/// The power of two that brings `sum` just below 2^`bits`.
fn scale_for(sum: f64, bits: u32) -> f64 {
    (f64::from(bits - 1).exp2() / power_of_two_near(sum)).min(power_of_two_near(f64::MAX))
}

impl Units {
    pub(super) fn new(n_rows: usize) -> Self {
        Self { gradient: 1.0, hessian: 1.0, count_bits: n_rows.ilog2() + 1 }
    }

    /// The units for derivatives whose magnitudes have these sums.
    pub(super) fn for_sums(self, gradients: f64, hessians: f64) -> Self {
        Self {
            gradient: scale_for(gradients, 50),
            hessian: scale_for(hessians, (62 - self.count_bits).min(50)),
            ..self
        }
    }

    /// One row, whose hessian is at least one unit.
    #[inline(always)]
    pub(super) fn cell(&self, gradient: f64, hessian: f64) -> HistogramBin {
        let round = |value: f64| (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i64;
        let positive = |value: f64| round(if value > 1.0 { value } else { 1.0 });
        HistogramBin([
            round(gradient * self.gradient),
            positive(hessian * self.hessian) << self.count_bits | 1,
        ])
    }

    /// The gradient and hessian of `cell` in these units, and its number of rows.
    #[inline(always)]
    pub(super) fn read(&self, HistogramBin([gradient, packed]): HistogramBin) -> (f64, f64, i64) {
        (gradient as f64, (packed >> self.count_bits) as f64, packed & ((1 << self.count_bits) - 1))
    }

    /// The same gradient and hessian, which are below 2⁵¹, by operations that vectors have.
    #[inline(always)]
    pub(super) fn read_in_lanes(&self, HistogramBin([gradient, packed]): HistogramBin) -> (f64, f64) {
        let real = |integer: u64| f64::from_bits(integer.wrapping_add(ROUNDER.to_bits())) - ROUNDER;
        (real(gradient as u64), real(packed as u64 >> self.count_bits))
    }
}

/// A cell for each byte, and a few more so that the tables do not all start in the same cache set.
#[derive(Clone)]
#[repr(align(64))]
pub(super) struct Table([HistogramBin; 260]);

impl Default for Table {
    fn default() -> Self {
        Self([HistogramBin::default(); 260])
    }
}

impl Deref for Table {
    type Target = [HistogramBin; 260];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Table {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl Table {
    /// Sets at least the first `used` cells to 0, a cache line at a time.
    #[inline(always)]
    pub(super) fn clear(&mut self, used: usize) {
        // A known 0 would become `memset`, whose string instruction is slow to start.
        let zero = std::hint::black_box(0);
        for line in &mut self.0.as_chunks_mut::<4>().0[..used.div_ceil(4)] {
            line.fill(HistogramBin([zero; 2]));
        }
    }
}
