//! The values of one key, and the type that they share.

use std::borrow::Cow;

use crate::Result;
use crate::notation::is_code;
use crate::read::cells::CellsBuilder;
use crate::read::date::{parse_date, time_of_day};
use crate::read::notes::malformed;
use crate::stored_type::StoredType;

/// Whether `text` is a date or a time as programs write them to JSON, which has no type for either.
pub(crate) fn is_iso_text(text: &str) -> bool {
    match text.as_bytes() {
        [_, _, _, _, b'-', _, _, b'-', ..] => parse_date(text).days[0].is_some(),
        [_, _, b':', _, _, b':', ..] | [_, _, _, b':', _, _, b':', ..] => time_of_day(text).is_some(),
        _ => false,
    }
}

pub(super) struct JsonColumn {
    cells: CellsBuilder,
    /// Whether numbers become words too.
    as_text: bool,
    /// That of the values so far; `None` if all were null.
    stored: Option<StoredType>,
    /// Whether some string was neither empty nor a date or time.
    has_other_text: bool,
}

impl JsonColumn {
    pub(super) fn new(as_text: bool) -> Self {
        Self { cells: CellsBuilder::default(), as_text, stored: None, has_other_text: false }
    }

    pub(super) fn has(&self, row: usize) -> bool {
        self.cells.values.len() > row
    }

    /// Sets `row`, which comes after those so far, from the `json` of a value that is not nested.
    pub(super) fn set(&mut self, row: usize, json: &str) -> Result<()> {
        let (cell, stored) = match json {
            "null" => (f64::NAN, None),
            "true" | "false" => (self.cells.word(json.as_bytes()), Some(StoredType::Boolean)),
            _ if json.starts_with('"') => {
                let text = unquoted(json)?;
                self.has_other_text = self.has_other_text || !(text.is_empty() || is_iso_text(&text));
                (self.cells.word(text.as_bytes()), Some(StoredType::Text))
            }
            _ => {
                let stored =
                    if json.contains(['.', 'e', 'E']) { StoredType::Float } else { StoredType::Integer };
                (self.number(json), Some(stored))
            }
        };
        self.stored = match (self.stored, stored) {
            (None, only) | (only, None) => only,
            _ if self.stored == stored => stored,
            (
                Some(StoredType::Integer | StoredType::Float),
                Some(StoredType::Integer | StoredType::Float),
            ) => Some(StoredType::Float),
            _ => Some(StoredType::Undeclared),
        };
        self.cells.values.resize(row, f64::NAN);
        self.cells.values.push(cell);
        Ok(())
    }

    /// A whole number that `f64` cannot hold stays a word, as in delimited text.
    fn number(&mut self, json: &str) -> f64 {
        match fast_float2::parse(json) {
            Ok(number) if !self.as_text && !is_code(json) => number,
            _ => self.cells.word(json.as_bytes()),
        }
    }

    pub(super) fn finish(mut self, n_rows: usize) -> (CellsBuilder, StoredType) {
        self.cells.values.resize(n_rows, f64::NAN);
        let is_temporal = self.stored == Some(StoredType::Text) && !self.has_other_text;
        (self.cells, self.stored.filter(|_| !is_temporal).unwrap_or(StoredType::Undeclared))
    }
}

fn unquoted(json: &str) -> Result<Cow<'_, str>> {
    if !json.contains('\\') {
        return Ok(json[1..json.len() - 1].into());
    }
    let text = serde_json::from_str(json).map(Cow::Owned);
    text.map_err(|_| malformed("a string has half of a surrogate pair; correct its \\u escape"))
}
