//! The strings that a table is built from.

use std::borrow::Cow;

/// A cell of categories or text: a `&str`, a `String` or a `Cow`, or an `Option` of one, where `None` is a missing value.
pub trait TextCell {
    /// The text, unless it is missing.
    fn text(&self) -> Option<&str>;
}

impl TextCell for str {
    fn text(&self) -> Option<&str> {
        Some(self)
    }
}

impl TextCell for String {
    fn text(&self) -> Option<&str> {
        Some(self)
    }
}

impl TextCell for Cow<'_, str> {
    fn text(&self) -> Option<&str> {
        Some(self)
    }
}

impl<T: TextCell> TextCell for Option<T> {
    fn text(&self) -> Option<&str> {
        self.as_ref()?.text()
    }
}

impl<T: TextCell + ?Sized> TextCell for &T {
    fn text(&self) -> Option<&str> {
        (**self).text()
    }
}
