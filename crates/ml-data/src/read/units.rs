//! Holding a column to one unit, which for a model is that of its training rows.

use super::cells::{Cells, code_of};
use super::notes::malformed;
use super::plan::ColumnContext;
use super::readings::Reading;
use crate::notation::is_same_unit;
use crate::text::{exact, quoted};
use crate::{Message, Remedy, Result};

/// The unit of the column's numbers, or that of the model if they are bare. Zero is the same in any unit.
///
/// Dollars beside euros, or 5% beside 5, cannot go on one scale. A bare number beside any other unit is taken to be in it.
pub(super) fn of_column(
    cells: &Cells,
    readings: &[Reading],
    word_values: &[f64],
    context: &ColumnContext,
) -> Result<String> {
    let counts = |value: f64| value.abs() > 0.0;
    let unit_of = |value: f64| match code_of(value) {
        Some(k) => counts(word_values[k]).then_some(readings[k].unit),
        None => counts(value).then_some(""),
    };
    let first_row = |wanted: &dyn Fn(&str) -> bool| {
        cells.values.iter().position(|&value| unit_of(value).is_some_and(wanted))
    };
    let text_at = |row: usize| match code_of(cells.values[row]) {
        Some(k) => quoted(cells.words[k].trimmed()),
        None => quoted(&exact(cells.values[row]).to_string()),
    };
    let refuse = |row: usize, why: Message| {
        let place = context.lines.place(row);
        let name = quoted(context.name);
        Err(malformed(Message::from(format!("{place}: column {name} holds {}", text_at(row))).and(why)))
    };

    let marked = (0..readings.len()).find(|&k| counts(word_values[k]) && !readings[k].unit.is_empty());
    let unit = marked.map_or("", |k| readings[k].unit);
    if let Some(k) = marked
        && let Some(row) =
            first_row(&|own| if own.is_empty() { unit == "%" } else { !is_same_unit(own, unit) })
    {
        let first = context.cite(&cells.words[k]);
        let why = format!(" beside {first}; write all in one unit, or declare the column ");
        return refuse(row, Message::from(why).and(Remedy::Categorical));
    }
    let Some(saved) = context.plan.saved() else { return Ok(unit.to_owned()) };
    if let Some(training) = saved.unit_conflict(unit)
        && let Some(row) = first_row(&|own| own == unit)
    {
        return refuse(row, format!(", but {training}").into());
    }
    Ok(saved.unit.clone())
}
