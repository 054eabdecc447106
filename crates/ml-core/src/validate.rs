//! Checks of settings and sizes, so that every learner words its errors alike.

use crate::{Error, ErrorKind, Result};

/// The most values that one working matrix may hold: 2³¹, which is 16 GiB of `f64`.
const MAX_MATRIX_VALUES: usize = 1 << 31;

/// Requires a finite `value` above 0.
pub fn positive(name: &str, value: f64) -> Result<()> {
    require(value > 0.0 && value.is_finite(), name, value, "a finite number above 0")
}

/// Requires a finite `value` of 0 or more.
pub fn non_negative(name: &str, value: f64) -> Result<()> {
    require(value >= 0.0 && value.is_finite(), name, value, "a finite number of 0 or more")
}

/// Requires `value` in [0, 1].
pub fn unit_interval(name: &str, value: f64) -> Result<()> {
    require((0.0..=1.0).contains(&value), name, value, "between 0 and 1")
}

/// Requires `value` in (0, 1).
pub fn open_unit_interval(name: &str, value: f64) -> Result<()> {
    require(value > 0.0 && value < 1.0, name, value, "above 0 and below 1")
}

/// Requires a count of at least `least`.
pub fn at_least(name: &str, value: usize, least: usize) -> Result<()> {
    if value >= least { Ok(()) } else { Err(Error::setting(name, value, format!("at least {least}"))) }
}

/// The number of values in a `rows` × `columns` matrix, refused above 2³¹ before anything is allocated.
pub fn matrix_size(what: &str, rows: usize, columns: usize, remedy: &str) -> Result<usize> {
    rows.checked_mul(columns).filter(|&size| size <= MAX_MATRIX_VALUES).ok_or_else(|| {
        let gib = rows as f64 * columns as f64 / f64::from(1 << 27);
        let message =
            format!("{what} would be {rows} × {columns} ({gib:.0} GiB), above the limit of 16 GiB; {remedy}");
        Error::new(ErrorKind::Limit, message)
    })
}

fn require(holds: bool, name: &str, value: f64, must_be: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::setting(name, value, must_be)) }
}
