//! What is settled about a column before its cells are read: by the caller, by a model, or by the first rows.

use super::Reader;
use super::notes::RowLines;
use crate::formula::unguarded;
use crate::notation::{MissingWords, Notation};
use crate::text::quoted;
use crate::{Column, Result, Schema};

/// How the cells of a column are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Inferred,
    Number,
    Text,
    /// Numbers if all are whole, so that `1` and `1.0` are one class, and otherwise text.
    Classes,
    Skipped,
}

impl Kind {
    pub(super) fn of(column: &Column) -> Self {
        if column.dictionary().is_some() { Self::Text } else { Self::Number }
    }
}

/// One of two ways to write a cell, as an index into [`Readings`](super::number::Readings).
#[derive(Clone, Copy, Default)]
pub(super) struct Convention {
    /// Holds whatever the cells are: the caller named it, or earlier batches were read by it.
    pub(super) fixed: Option<usize>,
    /// Holds unless the column's own cells prove the other.
    pub(super) likely: Option<usize>,
}

#[derive(Clone)]
pub(super) struct Plan {
    pub(super) kind: Kind,
    /// The column as a model knows it.
    pub(super) known: Option<Column>,
    /// Whether it is the target, whose numbers may be classes that keep their spelling.
    pub(super) is_target: bool,
    /// Its place among the columns whose text is kept.
    pub(super) kept: Option<usize>,
    pub(super) missing: MissingWords,
    pub(super) decimal: Convention,
    /// Whether the mark that is not the likely decimal one is known to group thousands.
    pub(super) grouped: bool,
    pub(super) date_order: Convention,
    pub(super) first_year: Option<i16>,
}

impl Plan {
    fn new(reader: &Reader, kind: Kind, known: Option<Column>) -> Self {
        let saved = known.as_ref().and_then(Column::notation);
        let mut missing = reader.missing.clone();
        if let Some(saved) = saved {
            missing.usual &= saved.missing.usual;
            missing.named.retain(|word| !saved.missing.named.contains(word));
            missing.named.splice(..0, saved.missing.named.iter().cloned());
        }
        Self {
            kind,
            is_target: false,
            kept: None,
            missing,
            decimal: Convention {
                fixed: reader.decimal.map(|mark| usize::from(mark == ',')),
                likely: saved.map(|saved| saved.decimal as usize),
            },
            grouped: reader.decimal.is_some() || saved.is_some_and(|saved| saved.grouped),
            date_order: Convention {
                fixed: reader.date_order.map(|order| order as usize),
                likely: saved.and_then(|saved| saved.date_order).map(|order| order as usize),
            },
            first_year: reader.first_year.or(saved.and_then(|saved| saved.first_year)),
            known,
        }
    }

    /// A plan for each of the `file`'s columns.
    pub(super) fn for_columns(reader: &Reader, file: &Schema) -> Result<Vec<Self>> {
        let unclaimed = match &reader.model {
            None => Kind::Inferred,
            Some(model) if model.is_anonymous() => Kind::Number,
            Some(_) => Kind::Skipped,
        };
        let mut plans = vec![Self::new(reader, unclaimed, None); file.n_columns()];
        if let Some(model) = reader.named_model() {
            for (own, j) in file.positions_of(model)?.into_iter().enumerate() {
                let column = model.column(own);
                plans[j] = Self::new(reader, Kind::of(&column), Some(column));
            }
        }
        for (name, (kind, known)) in &reader.named {
            match file.index_of(name) {
                Ok(j) => plans[j] = Self::new(reader, *kind, known.clone()),
                Err(_) if reader.optional.contains(name) => {}
                Err(error) => return Err(error),
            }
        }
        if let Some((name, kind)) = &reader.target {
            let plan = &mut plans[file.index_of(name)?];
            plan.is_target = true;
            if plan.kind == Kind::Inferred {
                plan.kind = *kind;
            }
        }
        for (place, name) in reader.kept.iter().enumerate() {
            let plan = &mut plans[file.index_of(name)?];
            plan.kept.get_or_insert(place);
            // A model of anonymous columns takes them by position, so an identifier cannot be one.
            if plan.known.is_none() && reader.model.is_some() && !reader.named.contains_key(name) {
                plan.kind = Kind::Skipped;
            }
        }
        Ok(plans)
    }

    /// How the model's training file wrote the column.
    pub(super) fn saved(&self) -> Option<&Notation> {
        self.known.as_ref().and_then(Column::notation)
    }

    /// Whether the column was empty in the training file, so that its cells mean nothing to the model.
    pub(super) fn is_ignored(&self) -> bool {
        self.saved().is_some_and(|saved| saved.empty)
    }

    /// Whether the column is free text, to the caller or to a model.
    pub(super) fn is_free_text(&self) -> bool {
        self.known.as_ref().is_some_and(Column::holds_text)
    }

    /// Whether numbers and dates are looked for in it.
    pub(super) fn takes_values(&self) -> bool {
        !matches!(self.kind, Kind::Text | Kind::Skipped) && !self.is_ignored()
    }
}

/// A column's plan with what messages need.
pub(super) struct ColumnContext<'a> {
    pub(super) name: &'a str,
    pub(super) plan: &'a Plan,
    /// The decimal mark that its plain numbers were parsed with.
    pub(super) parsed_with: usize,
    /// Whether the file puts quotes around a missing word to make it text.
    pub(super) quotes_mark_text: bool,
    /// Whether the file says that these cells are text, which is then taken as it is.
    pub(super) is_typed: bool,
    pub(super) lines: &'a RowLines,
}

impl ColumnContext<'_> {
    pub(super) fn cite(&self, word: &super::cells::Word) -> String {
        format!("{} ({})", quoted(word.trimmed()), self.lines.place(word.row))
    }

    /// `text` without the `'` that keeps a spreadsheet from running it. Typed formats have no such guard.
    pub(super) fn unguarded<'t>(&self, text: &'t str) -> &'t str {
        if self.is_typed { text } else { unguarded(text) }
    }
}
