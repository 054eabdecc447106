//! From a table's columns to Arrow arrays.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::types::*;
use arrow_array::{
    Array, ArrayRef, ArrowPrimitiveType, BooleanArray, PrimitiveArray, RecordBatch, RecordBatchOptions,
    StringArray, new_null_array,
};
use arrow_schema::{DataType, Field, SchemaRef, TimeUnit};
use jiff::civil::DateTime;

use super::rows::columns;
use super::types::{spelled_integer, stored_type};
use crate::calendar::SECONDS_PER_DAY;
use crate::notation::is_whole;
use crate::stored_type::StoredType;
use crate::text::quoted;
use crate::{Column, Error, Result, Table, parallel};

const BATCH_CELLS: usize = 1 << 20;
const MAX_BATCH_ROWS: usize = 1 << 16;
const MICROSECONDS_PER_DAY: i64 = SECONDS_PER_DAY as i64 * 1_000_000;

impl Table {
    /// The [`kept`](Self::kept) columns and then the table's own, with nulls for missing values. It needs the feature `arrow`.
    ///
    /// Numbers are `Float64`, categories and text `Utf8`, dates `Date32` or `Timestamp`, and times `Duration`, unless the column
    /// came from a file with a closer type.
    pub fn to_record_batch(&self) -> Result<RecordBatch> {
        record_batch(self, 0..self.n_rows(), &schema_for(self)?)
    }
}

/// Visits the kept columns and then the table's own, each with its values in `rows`.
fn each_column(
    table: &Table,
    rows: Range<usize>,
    mut visit: impl FnMut(&Column, &[f64]) -> Result<()>,
) -> Result<()> {
    let stride = rows.len();
    for x in table.kept().into_iter().chain([table.features()]) {
        let mut block = Vec::new();
        if stride > 0 && x.is_sparse() {
            block.resize(stride * x.n_columns(), 0.0);
            x.read_columns(rows.clone(), 0..x.n_columns(), &mut block, stride);
        }
        for (j, column) in columns(x).iter().enumerate() {
            if x.is_sparse() || stride == 0 {
                visit(column, &block[j * stride..][..stride])?;
            } else if let Some(values) = x.borrowed_column(j) {
                visit(column, &values[rows.clone()])?;
            } else {
                block.resize(stride, 0.0);
                x.read_columns(rows.clone(), j..j + 1, &mut block, stride);
                visit(column, &block)?;
            }
        }
    }
    Ok(())
}

/// The types for `table` and for the batches after it.
pub(super) fn schema_for(table: &Table) -> Result<SchemaRef> {
    let mut fields = Vec::new();
    // A sparse table may be far too large to look at as a dense one.
    let n_checked = if table.features().is_sparse() { 0 } else { table.n_rows() };
    each_column(table, 0..n_checked, |column, values| {
        let fits = |data_type: &DataType| array(column, values, data_type).is_some();
        let usual = usual_type(column);
        let data_type =
            closer_type(column).filter(|closer| *closer != usual && fits(closer)).unwrap_or(usual);
        fields.push(Field::new(column.name(), data_type, true));
        Ok(())
    })?;
    Ok(Arc::new(arrow_schema::Schema::new(fields)))
}

/// The type that holds any column of this kind.
fn usual_type(column: &Column) -> DataType {
    match column.dictionary() {
        Some(_) => DataType::Utf8,
        None if column.holds_dates() => DataType::Timestamp(TimeUnit::Microsecond, None),
        None if column.holds_times() => DataType::Duration(TimeUnit::Microsecond),
        None => DataType::Float64,
    }
}

/// The type that the column had in its file. Only a column of words has every digit of decimals and nanoseconds.
fn closer_type(column: &Column) -> Option<DataType> {
    let is_exact = column.dictionary().is_some();
    let Some(stored) = stored_type(column) else {
        return (column.holds_dates() && !column.notation()?.timed).then_some(DataType::Date32);
    };
    Some(match stored {
        StoredType::Integer => DataType::Int64,
        StoredType::Unsigned => DataType::UInt64,
        StoredType::Float => DataType::Float64,
        StoredType::Decimal { precision, scale } if is_exact => DataType::Decimal128(precision, scale),
        StoredType::Boolean => DataType::Boolean,
        StoredType::Date => DataType::Date32,
        StoredType::Timestamp { nanoseconds, utc } => {
            let unit = if nanoseconds && is_exact { TimeUnit::Nanosecond } else { TimeUnit::Microsecond };
            DataType::Timestamp(unit, utc.then(|| "UTC".into()))
        }
        StoredType::Time => DataType::Time64(TimeUnit::Microsecond),
        StoredType::Decimal { .. } | StoredType::Text | StoredType::Duration | StoredType::Undeclared => {
            return None;
        }
    })
}

fn record_batch(table: &Table, rows: Range<usize>, schema: &SchemaRef) -> Result<RecordBatch> {
    let other_columns = || Error::data("a batch has other columns than the first; give all the same");
    let options = RecordBatchOptions::new().with_row_count(Some(rows.len()));
    let mut arrays = Vec::new();
    each_column(table, rows, |column, values| {
        let field = schema.fields().get(arrays.len()).filter(|field| field.name() == column.name());
        let data_type = field.ok_or_else(other_columns)?.data_type();
        arrays.push(array(column, values, data_type).ok_or_else(|| {
            let name = quoted(column.name());
            Error::data(format!(
                "column {name} has values that its type {data_type} cannot hold; write CSV instead"
            ))
        })?);
        Ok(())
    })?;
    RecordBatch::try_new_with_options(schema.clone(), arrays, &options).map_err(|_| other_columns())
}

/// `table` in pieces of bounded size.
pub(super) fn record_batches(
    table: &Table,
    schema: &SchemaRef,
) -> impl Iterator<Item = io::Result<RecordBatch>> {
    let n_rows = (BATCH_CELLS / schema.fields().len().max(1)).min(MAX_BATCH_ROWS);
    parallel::blocks(0..table.n_rows(), n_rows)
        .map(|rows| record_batch(table, rows, schema).map_err(io::Error::other))
}

/// `None` if `data_type` cannot hold the values.
fn array(column: &Column, values: &[f64], data_type: &DataType) -> Option<ArrayRef> {
    if values.iter().all(|value| value.is_nan()) {
        return Some(new_null_array(data_type, values.len()));
    }
    if let Some(texts) = column.dictionary() {
        let text =
            |&code: &f64| if code.is_nan() { None } else { texts.get(code as usize).map(String::as_str) };
        return array_of_words(values.iter().map(text), data_type);
    }
    let cells = values.iter().map(|&value| (!value.is_nan()).then_some(value));
    let whole = |value: f64| is_whole(value).then_some(value as i64);
    let is_number = !column.holds_dates() && !column.holds_times();
    match data_type {
        DataType::Float64 if is_number => primitive::<Float64Type, _>(cells, data_type, Some),
        DataType::Int64 if is_number => primitive::<Int64Type, _>(cells, data_type, whole),
        DataType::UInt64 if is_number => {
            primitive::<UInt64Type, _>(cells, data_type, |v| whole(v)?.try_into().ok())
        }
        DataType::Date32 if column.holds_dates() => {
            primitive::<Date32Type, _>(cells, data_type, |days| whole(days)?.try_into().ok())
        }
        DataType::Timestamp(TimeUnit::Microsecond, _) if column.holds_dates() => {
            primitive::<TimestampMicrosecondType, _>(cells, data_type, microseconds)
        }
        DataType::Time64(_) if column.holds_times() => {
            primitive::<Time64MicrosecondType, _>(cells, data_type, |days| {
                microseconds(days).filter(|ticks| (0..MICROSECONDS_PER_DAY).contains(ticks))
            })
        }
        DataType::Duration(_) if column.holds_times() => {
            primitive::<DurationMicrosecondType, _>(cells, data_type, microseconds)
        }
        _ => None,
    }
}

/// Classes and kept cells are text in a table, and get their type back here.
fn array_of_words<'t>(
    cells: impl Iterator<Item = Option<&'t str>> + Clone,
    data_type: &DataType,
) -> Option<ArrayRef> {
    match *data_type {
        DataType::Utf8 => {
            let n_bytes: usize = cells.clone().flatten().map(str::len).sum();
            i32::try_from(n_bytes).ok()?;
            Some(Arc::new(StringArray::from_iter(cells)))
        }
        DataType::Boolean => {
            let truths = cells.map(|cell| cell.map(str::parse::<bool>).transpose().ok());
            Some(Arc::new(BooleanArray::from(truths.collect::<Option<Vec<_>>>()?)))
        }
        DataType::Int64 => primitive::<Int64Type, _>(cells, data_type, spelled_integer),
        DataType::UInt64 => primitive::<UInt64Type, _>(cells, data_type, |text| text.parse().ok()),
        DataType::Float64 => primitive::<Float64Type, _>(cells, data_type, |text| text.parse().ok()),
        DataType::Decimal128(precision, scale) if precision <= Decimal128Type::MAX_PRECISION => {
            primitive::<Decimal128Type, _>(cells, data_type, |text| {
                let (whole, decimals) = text.split_once('.').unwrap_or((text, ""));
                [whole, decimals]
                    .concat()
                    .parse()
                    .ok()
                    .filter(|_| usize::try_from(scale) == Ok(decimals.len()))
            })
        }
        DataType::Date32 => primitive::<Date32Type, _>(cells, data_type, |text| {
            let per_day = i128::from(MICROSECONDS_PER_DAY) * 1000;
            (nanoseconds(text).filter(|ticks| ticks % per_day == 0)? / per_day).try_into().ok()
        }),
        DataType::Timestamp(TimeUnit::Nanosecond, _) => {
            primitive::<TimestampNanosecondType, _>(cells, data_type, |text| {
                nanoseconds(text)?.try_into().ok()
            })
        }
        DataType::Timestamp(TimeUnit::Microsecond, _) => {
            primitive::<TimestampMicrosecondType, _>(cells, data_type, |text| {
                (nanoseconds(text)? / 1000).try_into().ok()
            })
        }
        _ => None,
    }
}

/// `None` if some cell does not `convert`.
fn primitive<T: ArrowPrimitiveType, C>(
    cells: impl Iterator<Item = Option<C>>,
    data_type: &DataType,
    convert: impl Fn(C) -> Option<T::Native>,
) -> Option<ArrayRef> {
    let mut n_present = 0;
    let converted = cells.inspect(|cell| n_present += usize::from(cell.is_some())).map(|cell| convert(cell?));
    let array = PrimitiveArray::<T>::from_iter(converted).with_data_type(data_type.clone());
    (array.len() - array.null_count() == n_present).then(|| Arc::new(array) as ArrayRef)
}

/// The whole days and the rest are scaled apart, since their sum in microseconds has more digits than `f64`.
fn microseconds(days: f64) -> Option<i64> {
    let whole = days.floor();
    let rest = ((days - whole) * MICROSECONDS_PER_DAY as f64).round();
    (whole as i64).checked_mul(MICROSECONDS_PER_DAY)?.checked_add(rest as i64)
}

/// Since 1970, of a moment as the readers spell it.
fn nanoseconds(text: &str) -> Option<i128> {
    let moment: DateTime = text.strip_suffix('Z').unwrap_or(text).parse().ok()?;
    Some(moment.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0)).as_nanos())
}
