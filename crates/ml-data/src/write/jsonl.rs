//! Writing JSON Lines.

use std::io::{self, BufWriter, Write};

use serde_json::value::RawValue;

use super::rows::{columns, each_row};
use super::types::{spelled_integer, stored_type, typed_losses};
use crate::cell_text::number_text;
use crate::notation::is_whole;
use crate::read::jsonl::is_iso_text;
use crate::stored_type::StoredType;
use crate::text::quoted;
use crate::{Column, Message, Remedy, Table};

/// Writes an object for each row. A missing value is `null`, a date or time is ISO 8601 text, and infinity is `1e999`.
///
/// ```
/// use ml_data::{Table, write};
///
/// let table = Table::new().with_numeric("mass", [None::<f64>])?.with_categorical("zip", ["02134"])?;
/// let mut text = Vec::new();
/// write::JsonLines::new().write(&table, &mut text).unwrap();
/// assert_eq!(text, b"{\"mass\":null,\"zip\":\"02134\"}\n");
/// # Ok::<(), ml_data::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct JsonLines;

impl JsonLines {
    /// There are no settings.
    pub fn new() -> Self {
        Self
    }

    /// Writes `table` with its [`kept`](Table::kept) columns first, and flushes `out`. Batches simply follow each other.
    pub fn write(&self, table: &Table, out: &mut dyn Write) -> io::Result<()> {
        let kept = table.kept().map(columns).unwrap_or_default();
        let kept_codes: Vec<_> =
            table.kept().iter().flat_map(|&x| (0..kept.len()).map(move |j| x.column(j))).collect();
        let own = columns(table.features());
        let members: Vec<Member> = kept.iter().chain(&own).map(Member::new).collect();
        let mut out = BufWriter::new(out);
        let mut i = 0;
        each_row(table.features(), true, |row| {
            let values = kept_codes.iter().map(|codes| codes[i]).chain(row.iter().map(|&(_, value)| value));
            for (k, (member, value)) in members.iter().zip(values).enumerate() {
                out.write_all(if k == 0 { b"{" } else { b"," })?;
                member.write(value, &mut out)?;
            }
            i += 1;
            out.write_all(b"}\n")
        })?;
        out.flush()
    }

    /// What JSON Lines cannot hold of `table`, in sentences: the order of categories, and that text like a date is none.
    pub fn losses(&self, table: &Table) -> Vec<Message> {
        let schema = table.schema();
        let looks_like_dates =
            |texts: &[String]| !texts.is_empty() && texts.iter().all(|text| is_iso_text(text));
        let loss = |j: usize| {
            let name = quoted(&schema.name(j));
            let loss =
                format!("JSON does not record that column {name} holds no dates or times; read it with ");
            Message::from(loss).and(Remedy::Categorical)
        };
        let ambiguous =
            (0..schema.n_columns()).filter(|&j| schema.dictionary(j).is_some_and(looks_like_dates));
        ambiguous.map(loss).chain(typed_losses(table)).collect()
    }
}

/// A column, with its name and its words as JSON.
struct Member<'a> {
    column: &'a Column,
    key: String,
    words: Option<Vec<String>>,
}

impl<'a> Member<'a> {
    fn new(column: &'a Column) -> Self {
        let words = column
            .dictionary()
            .map(|texts| texts.iter().map(|text| word(text, stored_type(column))).collect());
        Self { column, key: string(column.name()) + ":", words }
    }

    fn write(&self, value: f64, out: &mut impl Write) -> io::Result<()> {
        out.write_all(self.key.as_bytes())?;
        let is_integer = matches!(stored_type(self.column), Some(StoredType::Integer | StoredType::Unsigned));
        match &self.words {
            _ if value.is_nan() => out.write_all(b"null"),
            Some(words) => out.write_all(words.get(value as usize).map_or("null", String::as_str).as_bytes()),
            None if value.is_infinite() => out.write_all(if value < 0.0 { b"-1e999" } else { b"1e999" }),
            None if self.column.holds_dates() || self.column.holds_times() => {
                write!(out, "\"{}\"", number_text(self.column, value))
            }
            None if is_integer && is_whole(value) => write!(out, "{}", value as i64),
            None => Ok(serde_json::to_writer(out, &value)?),
        }
    }
}

fn string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// A class or a kept cell that was a number or a truth value is one again, with every digit.
fn word(text: &str, stored: Option<StoredType>) -> String {
    let is_number = || text.parse::<f64>().is_ok() && serde_json::from_str::<&RawValue>(text).is_ok();
    match stored {
        Some(StoredType::Boolean) if text == "true" || text == "false" => text.to_owned(),
        Some(StoredType::Integer) if let Some(number) = spelled_integer(text) => number.to_string(),
        Some(StoredType::Integer | StoredType::Unsigned | StoredType::Float | StoredType::Decimal { .. })
            if is_number() =>
        {
            text.to_owned()
        }
        _ => string(text),
    }
}
