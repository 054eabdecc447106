//! What Arrow's types are to a table.

use arrow_schema::{DataType, TimeUnit};

use crate::stored_type::StoredType;

pub(super) const UUID_BYTES: i32 = 16;

/// What a file says of a column.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::read) enum Declared {
    /// Every cell is null.
    Null,
    Values(StoredType),
    /// A dictionary of integers, as pandas writes a categorical column of codes.
    Codes(StoredType),
    /// What it holds, in the plural.
    Unusable(String),
}

pub(in crate::read) fn declared_type(data_type: &DataType) -> Declared {
    Declared::Values(match data_type {
        DataType::Null => return Declared::Null,
        DataType::Dictionary(_, values) => {
            return match declared_type(values) {
                Declared::Values(stored) if values.is_integer() => Declared::Codes(stored),
                other => other,
            };
        }
        DataType::UInt64 => StoredType::Unsigned,
        integer if integer.is_integer() => StoredType::Integer,
        float if float.is_floating() => StoredType::Float,
        &(DataType::Decimal32(precision, scale)
        | DataType::Decimal64(precision, scale)
        | DataType::Decimal128(precision, scale)
        | DataType::Decimal256(precision, scale)) => StoredType::Decimal { precision, scale },
        DataType::Boolean => StoredType::Boolean,
        DataType::Utf8
        | DataType::LargeUtf8
        | DataType::Utf8View
        | DataType::Binary
        | DataType::LargeBinary
        | DataType::BinaryView
        | DataType::FixedSizeBinary(UUID_BYTES) => StoredType::Text,
        DataType::Date32 | DataType::Date64 => StoredType::Date,
        DataType::Timestamp(unit, zone) => {
            StoredType::Timestamp { nanoseconds: *unit == TimeUnit::Nanosecond, utc: zone.is_some() }
        }
        DataType::Time32(_) | DataType::Time64(_) => StoredType::Time,
        DataType::Duration(_) => StoredType::Duration,
        other => return Declared::Unusable(plural(other).to_owned()),
    })
}

fn plural(data_type: &DataType) -> &'static str {
    match data_type {
        DataType::Struct(_) => "nested records",
        DataType::Map(..) => "nested maps",
        DataType::Union(..) => "nested values of several types",
        DataType::Interval(_) => "calendar intervals",
        DataType::FixedSizeBinary(_) => "raw bytes",
        DataType::RunEndEncoded(..) => "runs of values",
        _ => "nested lists",
    }
}

#[cfg(feature = "parquet")]
impl Declared {
    /// The type of a column that is `self` in one file and `other` in the next, if they are the same kind of thing.
    pub(in crate::read) fn merged(&self, other: &Self) -> Option<Self> {
        use StoredType::{Date, Decimal, Duration, Float, Integer, Time, Timestamp, Undeclared, Unsigned};

        let is_number = |stored| matches!(stored, Integer | Unsigned | Float | Decimal { .. } | Undeclared);
        let (own, other) = match (self, other) {
            (Self::Null, only) | (only, Self::Null) => return Some(only.clone()),
            (unusable @ Self::Unusable(_), _) | (_, unusable @ Self::Unusable(_)) => {
                return Some(unusable.clone());
            }
            _ if self == other => return Some(self.clone()),
            (&(Self::Values(own) | Self::Codes(own)), &(Self::Values(other) | Self::Codes(other))) => {
                (own, other)
            }
        };
        Some(Self::Values(match (own, other) {
            _ if is_number(own) && is_number(other) => Undeclared,
            (Date | Timestamp { .. }, Date | Timestamp { .. }) => {
                Timestamp { nanoseconds: false, utc: false }
            }
            (Time | Duration, Time | Duration) => Duration,
            _ => return None,
        }))
    }
}
