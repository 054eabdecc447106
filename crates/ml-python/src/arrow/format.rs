//! The format strings of Arrow's C data interface.

use arrow_schema::{DataType, Fields, IntervalUnit, TimeUnit};

/// The type of `format`. One that a table cannot hold gets a stand-in, which the reader refuses if the column is used.
pub(super) fn data_type(format: &str) -> DataType {
    flat_type(format).unwrap_or_else(|| match format {
        "+s" => DataType::Struct(Fields::empty()),
        _ if format.starts_with("ti") => DataType::Interval(IntervalUnit::YearMonth),
        _ => DataType::new_list(DataType::Null, true),
    })
}

pub(super) fn flat_type(format: &str) -> Option<DataType> {
    let (head, detail) = format.split_once(':').unwrap_or((format, ""));
    Some(match head {
        "n" => DataType::Null,
        "b" => DataType::Boolean,
        "c" => DataType::Int8,
        "C" => DataType::UInt8,
        "s" => DataType::Int16,
        "S" => DataType::UInt16,
        "i" => DataType::Int32,
        "I" => DataType::UInt32,
        "l" => DataType::Int64,
        "L" => DataType::UInt64,
        "e" => DataType::Float16,
        "f" => DataType::Float32,
        "g" => DataType::Float64,
        "u" => DataType::Utf8,
        "U" => DataType::LargeUtf8,
        "vu" => DataType::Utf8View,
        "z" => DataType::Binary,
        "Z" => DataType::LargeBinary,
        "vz" => DataType::BinaryView,
        "w" => DataType::FixedSizeBinary(detail.parse().ok().filter(|&size| size >= 0)?),
        "d" => decimal(detail)?,
        "tdD" => DataType::Date32,
        "tdm" => DataType::Date64,
        _ => temporal(head, detail)?,
    })
}

fn decimal(detail: &str) -> Option<DataType> {
    let mut parts = detail.split(',');
    let precision = parts.next()?.parse().ok()?;
    let scale = parts.next()?.parse().ok()?;
    match parts.next() {
        Some("32") => Some(DataType::Decimal32(precision, scale)),
        Some("64") => Some(DataType::Decimal64(precision, scale)),
        Some("128") | None => Some(DataType::Decimal128(precision, scale)),
        Some("256") => Some(DataType::Decimal256(precision, scale)),
        Some(_) => None,
    }
}

fn temporal(head: &str, zone: &str) -> Option<DataType> {
    let (kind, unit) = head.split_at_checked(2)?;
    let unit = match unit {
        "s" => TimeUnit::Second,
        "m" => TimeUnit::Millisecond,
        "u" => TimeUnit::Microsecond,
        "n" => TimeUnit::Nanosecond,
        _ => return None,
    };
    match (kind, unit) {
        ("ts", _) => Some(DataType::Timestamp(unit, (!zone.is_empty()).then(|| zone.into()))),
        ("tD", _) => Some(DataType::Duration(unit)),
        ("tt", TimeUnit::Second | TimeUnit::Millisecond) => Some(DataType::Time32(unit)),
        ("tt", _) => Some(DataType::Time64(unit)),
        _ => None,
    }
}
