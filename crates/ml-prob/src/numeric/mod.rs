//! Special functions, root finding and quadrature.

pub(crate) mod incomplete;
pub(crate) mod quadrature;
pub(crate) mod special;

/// The smallest `x` in `low..=high` where `holds`, which must be false and then true; `high` if there is none.
///
/// The search halves the floating-point numbers between the ends, not the distance, so it takes at most 64 steps
/// and is exact at every magnitude.
pub(crate) fn first_where(low: f64, high: f64, holds: impl Fn(f64) -> bool) -> f64 {
    let rank = |x: f64| if x < 0.0 { -i128::from(x.abs().to_bits()) } else { i128::from(x.abs().to_bits()) };
    let value = |rank: i128| f64::from_bits(rank.unsigned_abs() as u64).copysign(rank as f64);
    let (mut low, mut high) = (rank(low), rank(high));
    while low < high {
        let middle = (low + high) >> 1;
        if holds(value(middle)) { high = middle } else { low = middle + 1 }
    }
    value(high)
}
