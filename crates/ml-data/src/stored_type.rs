//! The types of columns in the formats that declare them.

/// A table holds every column as numbers or as indices into strings. This is what a typed file makes of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "arrow"), allow(dead_code, reason = "only Arrow has them all"))]
pub(crate) enum StoredType {
    Integer,
    Unsigned,
    Float,
    Decimal {
        precision: u8,
        scale: i8,
    },
    Boolean,
    Text,
    Date,
    Timestamp {
        nanoseconds: bool,
        utc: bool,
    },
    Time,
    Duration,
    /// The file does not say, so the cells are judged as those of delimited text are.
    Undeclared,
}
