//! Basis functions: steps that let a linear model fit a curve.

pub(crate) mod bumps;
mod monomial_graph;
pub(crate) mod polynomial;
pub(crate) mod radial;

use ml_core::{Capabilities, Context, Result, Task, matrix_bytes};

pub use bumps::{BumpModel, GaussianBasis, SigmoidBasis};
pub use polynomial::{Interactions, Polynomial, PolynomialModel};
pub use radial::{Centers, RadialBasis, RadialBasisModel};

/// The most columns that an expansion may have. Each costs a name and a vector, whatever the number of rows.
const MAX_COLUMNS: usize = 1_000_000;

fn capabilities() -> Capabilities {
    Capabilities::new(&[Task::Unsupervised]).weights(true)
}

/// Refuses an expansion of `n_rows` rows to `count` columns that could not fit in memory, before it is allocated.
fn check_size(who: &str, n_rows: usize, count: f64, remedy: &str) -> Result<usize> {
    if count > MAX_COLUMNS as f64 {
        let count = ml_core::internal::text::significant(count, 3);
        let message = format!("{who} would make {count} columns, above the limit of {MAX_COLUMNS}; {remedy}");
        return Err(ml_core::Error::new(ml_core::ErrorKind::Limit, message));
    }
    let count = count.round() as usize;
    ml_core::validate::matrix_size(&format!("the columns of {who}"), n_rows, count, remedy).map(|_| count)
}

/// As [`check_size`], in a fit: the expansion must also keep within the memory limit.
fn reserve_output(who: &str, n_rows: usize, count: f64, remedy: &str, context: &Context) -> Result<usize> {
    let count = check_size(who, 0, count, remedy)?;
    let bytes = matrix_bytes(n_rows, count);
    // An expansion is usually scaled, which copies it, and then copied by the learner, which reserves its own.
    let what = format!("the {n_rows} × {count} values of {who}, with the two copies that later steps make,");
    drop(context.reserve(&what, 3.0 * bytes, remedy)?);
    context.reserve_step_output(&what, 2.0 * bytes, remedy)?;
    check_size(who, n_rows, count as f64, remedy)
}

/// `count` points evenly spaced over a column's range, and their spacing. One point is the middle, spaced by the range.
fn grid(moments: &ml_core::linalg::Moments, count: usize) -> (Vec<f64>, f64) {
    let (low, high) =
        if moments.is_constant() { (moments.mean(), moments.mean()) } else { (moments.min(), moments.max()) };
    let spacing = (high - low) / (count - 1).max(1) as f64;
    let point = |k: usize| if count == 1 { low.midpoint(high) } else { low + k as f64 * spacing };
    ((0..count).map(point).collect(), spacing)
}

/// A width of 0 comes from data with no spread, where any width gives the same columns.
fn usable_width(width: f64) -> f64 {
    if width >= f64::MIN_POSITIVE { width } else { 1.0 }
}
