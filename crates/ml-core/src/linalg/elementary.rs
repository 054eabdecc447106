//! `exp`, `ln` and their relatives, written without branches or tables so that loops over them vectorise.
//!
//! The scalar forms are meant for loops inside [`vectorize`]: elsewhere their `mul_add` is a slow library call.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

use super::vectorize;

/// ln 2 split so that a product of the first part with an exponent is exact.
const LN2_HIGH: f64 = f64::from_bits(std::f64::consts::LN_2.to_bits() & !0xffff_ffff);
const LN2_LOW: f64 = (std::f64::consts::LN_2 - LN2_HIGH) + 2.319_046_813_846_299_6e-17;
/// Adding 1.5 · 2⁵² rounds to an integer and leaves it in the low bits.
const ROUNDER: f64 = 6_755_399_441_055_744.0;

/// 1/0!, 1/1!, …
const INVERSE_FACTORIALS: [f64; 14] = {
    let mut terms = [1.0; 14];
    let mut factorial = 1.0;
    let mut k = 1;
    while k < terms.len() {
        factorial *= k as f64;
        terms[k] = 1.0 / factorial;
        k += 1;
    }
    terms
};

/// eˣ within 2 units in the last place, for loops inside [`vectorize`]. Results below 2⁻¹⁰²⁰ may be 0.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    // x = k ln 2 + r with |r| ≤ ½ ln 2, where 13 Taylor terms leave an error below 2⁻⁵⁷.
    let bounded = x.clamp(-707.5, 710.0);
    let rounded = bounded.mul_add(LOG2_E, ROUNDER);
    let k = rounded - ROUNDER;
    let r = k.mul_add(-LN2_LOW, k.mul_add(-LN2_HIGH, bounded));
    let mut series = INVERSE_FACTORIALS[13];
    for term in (0..13).rev() {
        series = series.mul_add(r, INVERSE_FACTORIALS[term]);
    }
    // 2ᵏ⁻¹ · 2, since 2¹⁰²⁴ itself is not representable.
    let half_power = f64::from_bits(rounded.to_bits().wrapping_add(1022) << 52);
    if x < -707.5 { 0.0 } else { series * 2.0 * half_power }
}

/// eˣ = eʳ · 2ᵏ, as eʳ and a word whose low bits are k.
#[inline(always)]
fn reduced_exp_f32(x: f32) -> (f32, u32) {
    const ROUNDER: f32 = 12_582_912.0;
    const HIGH: f32 = 355.0 / 512.0;
    const LOW: f32 = (std::f64::consts::LN_2 - HIGH as f64) as f32;
    let rounded = x.mul_add(std::f32::consts::LOG2_E, ROUNDER);
    let k = rounded - ROUNDER;
    let r = k.mul_add(-LOW, k.mul_add(-HIGH, x));
    let mut series = INVERSE_FACTORIALS[7] as f32;
    for term in (0..7).rev() {
        series = series.mul_add(r, INVERSE_FACTORIALS[term] as f32);
    }
    (series, rounded.to_bits())
}

/// eˣ in single precision within 2 units in the last place, for loops inside [`vectorize`]. Results below 2⁻¹²⁴ may be 0.
#[inline(always)]
pub fn exp_f32(x: f32) -> f32 {
    let (series, k) = reduced_exp_f32(x.clamp(-86.0, 89.0));
    let half_power = f32::from_bits(k.wrapping_add(126) << 23);
    if x < -86.0 { 0.0 } else { series * 2.0 * half_power }
}

#[inline(always)]
pub(super) fn exp_of_negative(x: f64) -> f64 {
    exp(-x)
}

/// The bits of [`exp_f32`] at −`x`, for `x` above −1. That cannot overflow, so it takes fewer operations.
#[inline(always)]
pub(super) fn exp_of_negative_f32(x: f32) -> f32 {
    let (series, k) = reduced_exp_f32(-x);
    let finite = series * f32::from_bits(k.wrapping_add(127) << 23);
    if x > 86.0 { 0.0 } else { finite }
}

/// The natural logarithm within 2 units in the last place, for loops inside [`vectorize`].
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    const TWO_TO_54: f64 = (1u64 << 54) as f64;
    let subnormal = x < f64::MIN_POSITIVE;
    let normal = if subnormal { x * TWO_TO_54 } else { x };
    // x = 2ᵏ m with √½ ≤ m < √2.
    let moved = normal.to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let k = f64::from_bits(ROUNDER.to_bits() + (moved >> 52))
        - (ROUNDER + 1023.0)
        - if subnormal { 54.0 } else { 0.0 };
    let f = f64::from_bits((moved & ((1 << 52) - 1)) + FRAC_1_SQRT_2.to_bits()) - 1.0;
    // ln m = 2 artanh s = 2s + s·tail with s = f / (2 + f), and 2s = f − s·f keeps the leading term exact.
    let s = f / (2.0 + f);
    let mut series: f64 = 0.0;
    for term in (1..11).rev() {
        series = series.mul_add(s * s, 2.0 / f64::from(2 * term + 1));
    }
    let finite = k.mul_add(LN2_HIGH, f + s.mul_add(series.mul_add(s * s, -f), k * LN2_LOW));
    let special = if x == 0.0 {
        f64::NEG_INFINITY
    } else if x < 0.0 {
        f64::NAN
    } else {
        x
    };
    if x > 0.0 && x < f64::INFINITY { finite } else { special }
}

/// 1 / (1 + e⁻ˣ), accurate in both tails.
#[inline(always)]
pub fn sigmoid(x: f64) -> f64 {
    let small = exp(-x.abs());
    (if x >= 0.0 { 1.0 } else { small }) / (1.0 + small)
}

macro_rules! in_place {
    ($($name:ident => $function:ident),*) => {$(
        #[doc = concat!("Applies [`", stringify!($function), "`] to every value.")]
        pub fn $name(values: &mut [f64]) {
            vectorize(#[inline(always)] || {
                for value in values {
                    *value = $function(*value);
                }
            });
        }
    )*};
}
in_place!(exp_in_place => exp, ln_in_place => ln, sigmoid_in_place => sigmoid);

/// ln Σ exp(vᵢ) without overflow; −∞ for no values.
pub fn log_sum_exp(values: &[f64]) -> f64 {
    let top = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    if top.is_infinite() { top } else { top + values.iter().map(|v| (v - top).exp()).sum::<f64>().ln() }
}

/// Turns scores, of which the largest is finite, into probabilities, and returns their [`log_sum_exp`].
pub fn softmax_in_place(scores: &mut [f64]) -> f64 {
    let top = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    scores.iter_mut().for_each(|score| *score -= top);
    exp_in_place(scores);
    let total: f64 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
    top + total.ln()
}
