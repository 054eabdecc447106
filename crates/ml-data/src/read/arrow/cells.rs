//! From an Arrow array to cells: numbers, NaN for a null, or words.

use std::fmt::{Display, Write};

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{AnyDictionaryArray, Array, ArrowPrimitiveType};
use arrow_schema::{DataType, TimeUnit};
use jiff::SignedDuration;
use jiff::civil::{DateTime, Time};

use super::types::UUID_BYTES;
use crate::calendar::{self, SECONDS_PER_DAY};
use crate::read::Limits;
use crate::read::cells::CellsBuilder;
use crate::text::exact;
use crate::{Error, Message, Remedy, Result};

const MAX_EXACT_INTEGER: u64 = 1 << 53;
/// Powers of ten up to this one are exact in `f64`.
const MAX_EXACT_POWER: i8 = 22;

/// Converts the arrays of one column.
pub(super) struct Converter<'a> {
    /// Takes the words. Its values are not used.
    pub(super) words: &'a mut CellsBuilder,
    /// Whether numbers and dates become words too.
    pub(super) as_text: bool,
    pub(super) limits: Limits,
    pub(super) buffer: String,
}

impl Converter<'_> {
    /// Writes a cell to `out` for each element of `array`, whose type is not unusable.
    pub(super) fn convert(&mut self, array: &dyn Array, out: &mut [f64]) -> Result<()> {
        if let Some(dictionary) = array.as_any_dictionary_opt() {
            return self.dictionary(dictionary, out);
        }
        match array.data_type() {
            DataType::Null => out.fill(f64::NAN),
            DataType::Boolean => {
                let words = [self.word(false), self.word(true)];
                out.iter_mut()
                    .zip(array.as_boolean().values())
                    .for_each(|(cell, truth)| *cell = words[usize::from(truth)]);
            }
            DataType::Utf8 => self.strings(array.as_string::<i32>(), out)?,
            DataType::LargeUtf8 => self.strings(array.as_string::<i64>(), out)?,
            DataType::Utf8View => self.strings(array.as_string_view(), out)?,
            DataType::Binary => self.bytes(array.as_binary::<i32>(), out)?,
            DataType::LargeBinary => self.bytes(array.as_binary::<i64>(), out)?,
            DataType::BinaryView => self.bytes(array.as_binary_view(), out)?,
            DataType::FixedSizeBinary(UUID_BYTES) => {
                let array = array.as_fixed_size_binary();
                out.iter_mut().enumerate().for_each(|(i, cell)| *cell = self.word(uuid_text(array.value(i))));
            }
            temporal if temporal.is_temporal() => self.temporal(array, out),
            _ => self.numbers(array, out),
        }
        if let Some(nulls) = array.nulls().filter(|nulls| nulls.null_count() > 0) {
            (!nulls.inner()).set_indices().for_each(|i| out[i] = f64::NAN);
        }
        Ok(())
    }

    fn word(&mut self, text: impl Display) -> f64 {
        self.buffer.clear();
        write!(self.buffer, "{text}").expect("a string takes any text");
        self.words.word(self.buffer.as_bytes())
    }

    /// The cost is that of the rows, however long the dictionary is.
    fn dictionary(&mut self, array: &dyn AnyDictionaryArray, out: &mut [f64]) -> Result<()> {
        let values = array.values();
        if values.is_empty() {
            out.fill(f64::NAN);
            return Ok(());
        }
        if values.len() > out.len() {
            let plain = arrow_select::take::take(values, array.keys(), None);
            return self.convert(&plain.map_err(|cause| Error::data(cause.to_string()))?, out);
        }
        let mut cells = vec![0.0; values.len()];
        self.convert(values, &mut cells)?;
        match array.keys().as_primitive_opt::<Int32Type>() {
            // The key beneath a null may be anything.
            Some(keys) => out.iter_mut().zip(keys.values()).for_each(|(cell, &key)| {
                *cell = cells.get(key as usize).copied().unwrap_or(f64::NAN);
            }),
            None => out.iter_mut().zip(array.normalized_keys()).for_each(|(cell, key)| *cell = cells[key]),
        }
        if let Some(nulls) = array.keys().nulls() {
            (!nulls.inner()).set_indices().for_each(|i| out[i] = f64::NAN);
        }
        Ok(())
    }

    fn strings<'t>(
        &mut self,
        texts: impl IntoIterator<Item = Option<&'t str>>,
        out: &mut [f64],
    ) -> Result<()> {
        for (cell, text) in out.iter_mut().zip(texts) {
            let Some(text) = text else { continue };
            self.limits.check_cell(text.len())?;
            *cell = self.words.word(text.as_bytes());
        }
        Ok(())
    }

    /// Older writers do not mark their strings as such.
    fn bytes<'t>(
        &mut self,
        cells: impl IntoIterator<Item = Option<&'t [u8]>>,
        out: &mut [f64],
    ) -> Result<()> {
        let texts: Result<Vec<_>, _> =
            cells.into_iter().map(|cell| cell.map(str::from_utf8).transpose()).collect();
        let refusal = || Message::from("its bytes are no text; leave it out with ").and(Remedy::Skip);
        self.strings(texts.map_err(|_| Error::unsupported(refusal()))?, out)
    }

    fn each<T: ArrowPrimitiveType>(
        &mut self,
        array: &dyn Array,
        out: &mut [f64],
        cell_of: impl Fn(&mut Self, T::Native) -> f64,
    ) {
        for (cell, &value) in out.iter_mut().zip(array.as_primitive::<T>().values()) {
            *cell = cell_of(self, value);
        }
    }

    fn numbers(&mut self, array: &dyn Array, out: &mut [f64]) {
        match *array.data_type() {
            DataType::Int8 => self.integers::<Int8Type>(array, out),
            DataType::Int16 => self.integers::<Int16Type>(array, out),
            DataType::Int32 => self.integers::<Int32Type>(array, out),
            DataType::Int64 => self.integers::<Int64Type>(array, out),
            DataType::UInt8 => self.integers::<UInt8Type>(array, out),
            DataType::UInt16 => self.integers::<UInt16Type>(array, out),
            DataType::UInt32 => self.integers::<UInt32Type>(array, out),
            DataType::UInt64 => {
                self.each::<UInt64Type>(array, out, |own, value| match i64::try_from(value) {
                    Ok(value) => own.integer(value),
                    Err(_) => own.word(value),
                })
            }
            DataType::Float16 => self.floats::<Float16Type>(array, out, |value| value.to_string()),
            DataType::Float32 => self.floats::<Float32Type>(array, out, |value| value.to_string()),
            DataType::Float64 => self.floats::<Float64Type>(array, out, |value| exact(value).to_string()),
            DataType::Decimal32(_, scale) => {
                self.decimals::<Decimal32Type>(array, scale, out, |v| Some(v.into()))
            }
            DataType::Decimal64(_, scale) => {
                self.decimals::<Decimal64Type>(array, scale, out, |v| Some(v.into()))
            }
            DataType::Decimal128(_, scale) => self.decimals::<Decimal128Type>(array, scale, out, Some),
            DataType::Decimal256(_, scale) => {
                self.decimals::<Decimal256Type>(array, scale, out, |v| v.to_i128())
            }
            _ => unreachable!("other types are refused when the file is opened"),
        }
    }

    /// One that `f64` cannot hold stays a word, as in delimited text.
    #[inline]
    fn integer(&mut self, value: i64) -> f64 {
        if self.as_text || value.unsigned_abs() > MAX_EXACT_INTEGER { self.word(value) } else { value as f64 }
    }

    fn integers<T: ArrowPrimitiveType<Native: Into<i64>>>(&mut self, array: &dyn Array, out: &mut [f64]) {
        self.each::<T>(array, out, |own, value| own.integer(value.into()));
    }

    /// Every NaN becomes the usual one, since others stand for words.
    fn floats<T: ArrowPrimitiveType<Native: Into<f64>>>(
        &mut self,
        array: &dyn Array,
        out: &mut [f64],
        text: impl Fn(T::Native) -> String,
    ) {
        let number = |value: T::Native| Some(value.into()).filter(|value: &f64| !value.is_nan());
        if self.as_text {
            self.each::<T>(array, out, |own, value| {
                match number(value) {
                    None => f64::NAN,
                    // The pattern matches −0 too, which is no category of its own.
                    Some(0.0) => own.word(0),
                    Some(_) => own.word(text(value)),
                }
            });
        } else {
            self.each::<T>(array, out, |_, value| number(value).unwrap_or(f64::NAN));
        }
    }

    /// Each becomes the number that its text would be read as.
    fn decimals<T: DecimalType>(
        &mut self,
        array: &dyn Array,
        scale: i8,
        out: &mut [f64],
        widen: impl Fn(T::Native) -> Option<i128>,
    ) {
        let power = 10i128.pow(scale.clamp(0, MAX_EXACT_POWER) as u32) as f64;
        let is_power_exact = (0..=MAX_EXACT_POWER).contains(&scale);
        self.each::<T>(array, out, |own, value| {
            let digits = widen(value).filter(|digits| digits.unsigned_abs() <= MAX_EXACT_INTEGER.into());
            let text = || T::format_decimal(value, T::MAX_PRECISION, scale);
            match digits {
                // Both are exact, so the quotient is correctly rounded.
                Some(digits) if is_power_exact && !own.as_text => digits as i64 as f64 / power,
                _ if own.as_text || scale == 0 => own.word(text()),
                _ => text().parse().unwrap_or(f64::NAN),
            }
        });
    }

    fn temporal(&mut self, array: &dyn Array, out: &mut [f64]) {
        use TimeUnit::{Microsecond, Millisecond, Nanosecond, Second};

        match array.data_type() {
            DataType::Date32 => self.each::<Date32Type>(array, out, |own, days| {
                if own.as_text { own.word(calendar::date_text(days.into(), false)) } else { days.into() }
            }),
            DataType::Date64 => self.ticks::<Date64Type, 1_000>(array, out),
            DataType::Timestamp(Second, _) => self.ticks::<TimestampSecondType, 1>(array, out),
            DataType::Timestamp(Millisecond, _) => self.ticks::<TimestampMillisecondType, 1_000>(array, out),
            DataType::Timestamp(Microsecond, _) => {
                self.ticks::<TimestampMicrosecondType, 1_000_000>(array, out)
            }
            DataType::Timestamp(Nanosecond, _) => {
                self.ticks::<TimestampNanosecondType, 1_000_000_000>(array, out)
            }
            DataType::Time32(Second) => self.ticks::<Time32SecondType, 1>(array, out),
            DataType::Time32(_) => self.ticks::<Time32MillisecondType, 1_000>(array, out),
            DataType::Time64(Microsecond) => self.ticks::<Time64MicrosecondType, 1_000_000>(array, out),
            DataType::Time64(_) => self.ticks::<Time64NanosecondType, 1_000_000_000>(array, out),
            DataType::Duration(Second) => self.ticks::<DurationSecondType, 1>(array, out),
            DataType::Duration(Millisecond) => self.ticks::<DurationMillisecondType, 1_000>(array, out),
            DataType::Duration(Microsecond) => self.ticks::<DurationMicrosecondType, 1_000_000>(array, out),
            DataType::Duration(Nanosecond) => self.ticks::<DurationNanosecondType, 1_000_000_000>(array, out),
            _ => unreachable!("intervals are refused when the file is opened"),
        }
    }

    /// Moments and lengths of time in days, rounded as their ISO text would be. Arrow counts in UTC whatever the zone.
    fn ticks<T: ArrowPrimitiveType<Native: Into<i64>>, const PER_SECOND: i64>(
        &mut self,
        array: &dyn Array,
        out: &mut [f64],
    ) {
        let duration = |ticks: i64| {
            SignedDuration::new(
                ticks / PER_SECOND,
                (ticks % PER_SECOND * (1_000_000_000 / PER_SECOND)) as i32,
            )
        };
        let days = |ticks: i64| duration(ticks).as_secs_f64() / SECONDS_PER_DAY;
        let per_day = PER_SECOND * SECONDS_PER_DAY as i64;
        let is_moment = matches!(array.data_type(), DataType::Date64 | DataType::Timestamp(..));
        let is_utc = matches!(array.data_type(), DataType::Timestamp(_, Some(_)));
        self.each::<T>(array, out, |own, ticks| {
            let ticks: i64 = ticks.into();
            match (is_moment, own.as_text) {
                (true, false) => ticks.div_euclid(per_day) as f64 + days(ticks.rem_euclid(per_day)),
                (true, true) => own.word(moment_text(duration(ticks), is_utc)),
                (false, false) => days(ticks),
                (false, true) => own.word(calendar::time_text(days(ticks))),
            }
        });
    }
}

/// ISO 8601 with every digit. A midnight without a zone is written as its date.
fn moment_text(since_epoch: SignedDuration, is_utc: bool) -> String {
    match DateTime::constant(1970, 1, 1, 0, 0, 0, 0).checked_add(since_epoch) {
        Ok(moment) if is_utc => format!("{moment}Z"),
        Ok(moment) if moment.time() == Time::midnight() => moment.date().to_string(),
        Ok(moment) => moment.to_string(),
        Err(_) => exact(since_epoch.as_secs_f64() / SECONDS_PER_DAY).to_string(),
    }
}

fn uuid_text(bytes: &[u8]) -> String {
    let number = bytes.iter().fold(0u128, |number, &byte| number << 8 | u128::from(byte));
    let hex = format!("{number:032x}");
    [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
}
