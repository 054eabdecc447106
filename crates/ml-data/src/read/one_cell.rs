//! One cell as a number, date or time, in the notation of a model's training file.

use super::date::{first_year, month, parse_date, time_of_day};
use super::inference::is_weak_missing_word;
use super::number::{Readings, parse_quantity};
use crate::calendar::in_century;
use crate::data::cell_reader::expectation;
use crate::data::schema::Kind;
use crate::notation::{DateOrder, DecimalMark, Notation};

/// The value of the trimmed `text`, or else what is wrong with it, in words to follow it.
pub(crate) fn value_of(text: &str, kind: &Kind, notation: &Notation) -> Result<f64, String> {
    if is_weak_missing_word(text) {
        return Ok(f64::NAN);
    }
    let value = match kind {
        Kind::Dates => date(text, notation)?,
        Kind::Times => time_of_day(text),
        _ => number(text, notation)?,
    };
    value.ok_or_else(|| expectation(kind).to_owned())
}

/// The `likely` convention holds unless the cell can be read only by the other.
fn choose(readings: Readings, likely: usize) -> Option<f64> {
    readings[likely].or(readings[1 - likely])
}

fn is_ambiguous(readings: Readings) -> bool {
    matches!(readings, [Some(a), Some(b)] if a != b)
}

fn number(text: &str, notation: &Notation) -> Result<Option<f64>, String> {
    let (readings, unit) = parse_quantity(text);
    let Some(value) = choose(readings, notation.decimal as usize) else { return Ok(None) };
    let has_point = notation.decimal == DecimalMark::Point;
    let is_grouped = notation.grouped || (has_point && matches!(unit, "$" | "£"));
    if is_ambiguous(readings) && text.contains(if has_point { ',' } else { '.' }) && !is_grouped {
        return Err("which may have a decimal mark or a thousands separator; give it as a number".to_owned());
    }
    match notation.unit_conflict(unit) {
        Some(training) if value != 0.0 => Err(format!("but {training}")),
        _ => Ok(Some(value)),
    }
}

fn date(text: &str, notation: &Notation) -> Result<Option<f64>, String> {
    let parsed = parse_date(text);
    let order = notation.date_order.or(parsed.dotted.then_some(DateOrder::DayFirst));
    if order.is_none() && is_ambiguous(parsed.days) {
        return Err("which may have its day or its month first; write it like 2024-01-31".to_owned());
    }
    let Some(days) = choose(parsed.days, order.map_or(0, |order| order as usize)) else {
        return Ok(month(text));
    };
    if !parsed.short_year {
        return Ok(Some(days));
    }
    match notation.first_year.or_else(|| first_year([days].into_iter())) {
        Some(first) => Ok(Some(in_century(days, first).unwrap_or(days))),
        None => Err("which may be in this century or the last; write the year with four digits".to_owned()),
    }
}
