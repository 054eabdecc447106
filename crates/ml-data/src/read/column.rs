//! From a column's cells to its values, its kind and its notation.

use super::categories;
use super::cells::Cells;
use super::inference::{self, InferredType};
use super::notes::ColumnNotes;
use super::plan::{ColumnContext, Kind, Plan};
use crate::notation::{Notation, has_fractions, is_spreadsheet_error};
use crate::text::{counted, quoted};
use crate::{Column, Result};

/// A column whose cells are understood.
pub(super) struct TypedColumn {
    pub(super) column: Column,
    pub(super) notation: Notation,
    pub(super) values: Vec<f64>,
    pub(super) notes: ColumnNotes,
}

impl TypedColumn {
    /// `None` if the spelling of its plain numbers matters, so that the column must be read again as words.
    pub(super) fn of(mut cells: Cells, context: &ColumnContext) -> Result<Option<Self>> {
        let plan = context.plan;
        if plan.is_ignored() {
            return Ok(Some(Self::ignored(cells, context)));
        }
        let missing = plan.missing.numbers();
        if !missing.is_empty() {
            cells
                .values
                .iter_mut()
                .filter(|value| missing.contains(value))
                .for_each(|value| *value = f64::NAN);
        }
        let mut notes =
            ColumnNotes::from_iter(spreadsheet_errors(&cells, context).map(|note| ("errors", note.into())));
        let inferred = match plan.kind {
            Kind::Text => InferredType::Categories,
            _ => inference::infer_type(&cells, context, &mut notes)?,
        };
        let (column, mut notation, word_values) = match inferred {
            InferredType::Values { kind, notation, word_values } => {
                (Column::new(context.name, kind), notation, word_values)
            }
            InferredType::Categories if !cells.has_plain_numbers() => {
                categories::of(&cells.words, context, &mut notes)
            }
            InferredType::Categories | InferredType::ReadAgain => return Ok(None),
        };
        let values = cells.into_values(&word_values);
        notation.missing = plan.missing.clone();
        super::declared::describe_values(&mut notation, &column, &values);
        Ok(Some(Self { column, notation, values, notes }))
    }

    fn ignored(mut cells: Cells, context: &ColumnContext) -> Self {
        let filled = cells.has_plain_numbers()
            || cells.words.iter().any(|word| !context.plan.missing.contains(word.trimmed()));
        let note =
            format!("column {} is ignored, since it was empty in the training rows", quoted(context.name));
        cells.values.fill(f64::NAN);
        Self {
            column: Column::numeric(context.name),
            notation: Notation { empty: true, ..Notation::default() },
            values: cells.values,
            notes: if filled { vec![("ignored", note.into())] } else { Vec::new() },
        }
    }

    /// Makes `plan` read later batches as this one was read.
    pub(super) fn update_plan(&self, plan: &mut Plan) {
        if self.notation.empty {
            return;
        }
        plan.kind = Kind::of(&self.column);
        if plan.kind == Kind::Text {
            return;
        }
        if self.column.holds_dates() {
            plan.date_order.fixed =
                plan.date_order.fixed.or(self.notation.date_order.map(|order| order as usize));
            plan.first_year = plan.first_year.or(self.notation.first_year);
        } else if self.notation.grouped || has_fractions(&self.values) {
            plan.decimal.fixed = Some(self.notation.decimal as usize);
        }
        if plan.known.is_none() {
            plan.known = Some(self.column.clone().with_notation(self.notation.clone()));
        }
    }
}

fn spreadsheet_errors(cells: &Cells, context: &ColumnContext) -> Option<String> {
    if !context.plan.missing.usual || context.is_typed {
        return None;
    }
    let errors = || cells.words.iter().filter(|word| is_spreadsheet_error(word.trimmed()));
    let first = errors().next()?;
    let count = counted(errors().map(|word| word.count).sum(), "spreadsheet error");
    Some(format!(
        "column {}: read {count} as missing, the first {}",
        quoted(context.name),
        context.cite(first)
    ))
}
