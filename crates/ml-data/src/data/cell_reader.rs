//! Reading single cells of a model's column, by the rules of the file reader and of [`Schema::align`].

use super::category_index::{CategoryIndex, Match, boolean, normalize_text};
use super::schema::Kind;
use super::{Column, Schema};
use crate::notation::{Notation, SPREADSHEET_ERRORS, USUAL_MISSING_WORDS};
#[cfg(feature = "read")]
use crate::read::one_cell::value_of;
use crate::text::{exact, quoted};
use crate::{Error, Result};

/// Where each column of `model` stands among the `given` ones, matched as in [`Schema::align`].
pub fn column_positions(given: &Schema, model: &Schema) -> Result<Vec<usize>> {
    given.positions_of(model)
}

/// The numbers that stand for a missing value in a column of plain numbers.
pub fn missing_numbers(column: &Column) -> Vec<f64> {
    match (column.kind(), column.notation()) {
        (Kind::Numbers, Some(notation)) if !notation.empty => notation.missing.numbers(),
        _ => Vec::new(),
    }
}

/// Turns cells into the values of one column: a number, the index of a category, or NaN. Any free text is 0.
pub struct CellReader {
    column: Column,
    notation: Notation,
    categories: Option<CategoryIndex<'static>>,
    has_numeric_categories: bool,
    missing_numbers: Vec<f64>,
}

impl CellReader {
    /// For a `column` of a model's schema.
    pub fn new(column: Column) -> Self {
        let categories = column.categories();
        Self {
            notation: column.notation().cloned().unwrap_or_default(),
            categories: categories.map(CategoryIndex::owning),
            has_numeric_categories: categories.into_iter().flatten().any(|text| text.parse::<f64>().is_ok()),
            missing_numbers: missing_numbers(&column),
            column,
        }
    }

    /// The column.
    pub fn column(&self) -> &Column {
        &self.column
    }

    /// The value of a cell that was given as text.
    pub fn text(&self, text: &str) -> Result<f64> {
        if let Some(categories) = &self.categories {
            return Ok(match categories.find(text, &self.notation.missing) {
                Match::Exact(code) | Match::Alike(code) => code as f64,
                Match::Missing => f64::NAN,
                Match::Unseen => self.unseen_code(),
            });
        }
        if self.column.holds_text() {
            return Ok(if self.notation.missing.contains(text.trim()) { f64::NAN } else { 0.0 });
        }
        let text = normalize_text(text);
        if self.notation.empty || self.notation.missing.contains(&text) {
            return Ok(f64::NAN);
        }
        let value = match boolean(&text) {
            Some(truth) if *self.column.kind() == Kind::Numbers => Ok(f64::from(truth)),
            _ => value_of(&text, self.column.kind(), &self.notation),
        };
        self.checked(value.map_err(|fault| self.error(&format!("{}, {fault}", quoted(&text))))?)
    }

    /// The value of a cell that was given as a number, where NaN is missing. `spelling` gives it as text.
    pub fn number(&self, value: f64, spelling: impl FnOnce() -> String) -> Result<f64> {
        if value.is_nan() {
            return Ok(value);
        }
        match self.column.kind() {
            Kind::Categories(known) => self.number_as_category(&spelling(), known),
            Kind::Text(_) => self.text(&spelling()),
            _ if self.notation.empty => Ok(f64::NAN),
            Kind::Numbers => self.checked(value),
            // Nothing says from which day a plain number counts.
            kind => Err(self.error(&format!("the number {}, {}", exact(value), expectation(kind)))),
        }
    }

    /// The index that stands for a category that the model never saw.
    pub fn unseen_code(&self) -> f64 {
        self.column.categories().map_or(0, <[String]>::len) as f64
    }

    /// The categories, and the usual other texts that mean a category, a missing value or a truth value.
    pub fn common_spellings(&self) -> Vec<&str> {
        let truths = ["true", "false", "True", "False", "TRUE", "FALSE"];
        let own = self.column.categories().into_iter().flatten().chain(&self.notation.missing.named);
        let mut all: Vec<&str> = own.map(String::as_str).chain([""]).chain(truths).collect();
        all.extend(USUAL_MISSING_WORDS.into_iter().chain(SPREADSHEET_ERRORS));
        all.sort_unstable();
        all.dedup();
        all
    }

    fn number_as_category(&self, text: &str, known: &[String]) -> Result<f64> {
        let code = self.text(text)?;
        if code == self.unseen_code() && !self.has_numeric_categories && text.parse::<usize>().is_ok() {
            let example = quoted(known.first().map_or("", String::as_str));
            return Err(self.error(&format!(
                "the number {text}, but the model was fitted on categories such as {example}; give them as text"
            )));
        }
        Ok(code)
    }

    fn checked(&self, value: f64) -> Result<f64> {
        if value.is_infinite() {
            return Err(self.error("infinite; give a finite number, or a missing value"));
        }
        Ok(if self.missing_numbers.contains(&value) { f64::NAN } else { value })
    }

    fn error(&self, what: &str) -> Error {
        Error::data(format!("column {} is {what}", quoted(self.column.name())))
    }
}

/// What a column of this `kind` needs, to follow a cell that is something else.
pub(crate) fn expectation(kind: &Kind) -> &'static str {
    match kind {
        Kind::Dates => "but the model was fitted on dates; write it as text, such as 2024-01-31",
        Kind::Times => "but the model was fitted on times of day; write it as text, such as 08:30",
        _ => "but the model needs a number there; correct it, or give a missing value",
    }
}

#[cfg(not(feature = "read"))]
fn value_of(text: &str, kind: &Kind, notation: &Notation) -> Result<f64, String> {
    let is_plain = *kind == Kind::Numbers && notation.decimal == Default::default() && notation.unit != "%";
    let number = if is_plain { text.parse().ok() } else { None };
    number.ok_or_else(|| "but without the feature `read` only plain numbers are understood".to_owned())
}
