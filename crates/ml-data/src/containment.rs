//! Turning a panic in another crate's decoder into an error.

use std::cell::Cell;

thread_local! {
    static IS_CONTAINED: Cell<bool> = const { Cell::new(false) };
}

/// Whether a panic on this thread would become an error, so that a program's panic hook need not report it.
pub fn is_panic_contained() -> bool {
    IS_CONTAINED.get()
}

/// The outcome of `decode`, or the error that a file of this `format` is damaged if it panics.
///
/// The decoders index by offsets from the file, and check only some of them. Whatever `decode` was changing must not be used
/// after an error.
#[cfg(any(feature = "arrow", feature = "xlsx"))]
pub(crate) fn contained<T>(format: &str, decode: impl FnOnce() -> crate::Result<T>) -> crate::Result<T> {
    let was_contained = IS_CONTAINED.replace(true);
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(decode));
    IS_CONTAINED.set(was_contained);
    outcome.unwrap_or_else(|_| Err(damaged(format, "its parts do not fit together")))
}

/// The error for a file of this `format` that a decoder refused for `cause`.
#[cfg(any(feature = "arrow", feature = "xlsx"))]
pub(crate) fn damaged(format: &str, cause: impl std::fmt::Display) -> crate::Error {
    use crate::{Error, ErrorKind};

    const MAX_CAUSE_BYTES: usize = 200;
    let cause = cause.to_string();
    if !cfg!(feature = "zstd") && cause.contains("zstd") {
        return Error::unsupported(format!(
            "the {format} file is compressed with zstd; turn on the Cargo feature `zstd` to read it"
        ));
    }
    let cause = cause.lines().next().unwrap_or_default();
    let cause = crate::text::printable(&cause[..cause.floor_char_boundary(MAX_CAUSE_BYTES)]);
    let message = format!("the {format} file is damaged or cut short ({cause}); copy it again");
    Error::new(ErrorKind::Parse, message)
}
