//! Operations on slices.

/// The number of independent accumulators in a sum. Fixed, so that the bits do not depend on the instruction set.
pub const LANES: usize = 16;

/// Runs `kernel` compiled for the best instruction set of this processor.
///
/// The closure and all that it calls must be `#[inline(always)]`; otherwise they are compiled for the baseline.
#[inline(always)]
pub fn vectorize<T>(kernel: impl FnOnce() -> T) -> T {
    super::arch().dispatch(kernel)
}

/// Σ `term(a[i], b[i])` with [`LANES`] accumulators, for use inside [`vectorize`].
#[inline(always)]
pub fn sum_by(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    assert_eq!(a.len(), b.len(), "lengths differ");
    let (a_chunks, a_rest) = a.as_chunks::<LANES>();
    let (b_chunks, b_rest) = b.as_chunks::<LANES>();
    let mut total = 0.0;
    if !a_chunks.is_empty() {
        let mut lanes = [0.0; LANES];
        for (a, b) in a_chunks.iter().zip(b_chunks) {
            for l in 0..LANES {
                lanes[l] += term(a[l], b[l]);
            }
        }
        total = lanes.iter().sum();
    }
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        total += term(a, b);
    }
    total
}

/// Σ aᵢbᵢ.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    vectorize(
        #[inline(always)]
        || sum_by(a, b, |a, b| a * b),
    )
}

/// Σ aᵢ.
pub fn sum(a: &[f64]) -> f64 {
    vectorize(
        #[inline(always)]
        || sum_by(a, a, |a, _| a),
    )
}

/// y += factor · x.
pub fn axpy(factor: f64, x: &[f64], y: &mut [f64]) {
    assert_eq!(x.len(), y.len(), "lengths differ");
    vectorize(
        #[inline(always)]
        || {
            for (y, x) in y.iter_mut().zip(x) {
                *y += factor * x;
            }
        },
    );
}

/// The largest magnitude, or NaN if any value is NaN.
pub fn max_abs(values: &[f64]) -> f64 {
    // Without the sign, the order of the bits is the order of the magnitudes, with NaN on top.
    f64::from_bits(vectorize(
        #[inline(always)]
        || values.iter().fold(0, |largest, v| v.abs().to_bits().max(largest)),
    ))
}

/// The Euclidean length, free of overflow and underflow in the squares.
pub fn norm(values: &[f64]) -> f64 {
    let unit = power_of_two_near(max_abs(values));
    let inverse = 1.0 / unit;
    unit * vectorize(
        #[inline(always)]
        || sum_by(values, values, |v, _| (v * inverse) * (v * inverse)),
    )
    .sqrt()
}

/// The power of two at or below |`value`|, kept within 2^±1000, or 1 for 0. Scaling by it is exact.
#[inline]
pub fn power_of_two_near(value: f64) -> f64 {
    const BIAS: u64 = 1023;
    if value == 0.0 {
        1.0
    } else {
        f64::from_bits((value.abs().to_bits() >> 52).clamp(BIAS - 1000, BIAS + 1000) << 52)
    }
}
