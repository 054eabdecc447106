//! Which type a column gets in a format that declares them.

use crate::notation::{Notation, is_whole};
use crate::stored_type::StoredType;
use crate::text::quoted;
use crate::{Classes, Column, Label, Message, Result, Schema, Table};

pub(super) fn stored_type(column: &Column) -> Option<StoredType> {
    column.notation()?.stored
}

fn with_stored_type(column: Column, stored: StoredType) -> Column {
    let notation = Notation { stored: Some(stored), ..column.notation().cloned().unwrap_or_default() };
    column.with_notation(notation)
}

/// A numeric column that typed formats store as integers. Any other is stored as floats, whatever its values.
pub fn integer_column(name: &str) -> Column {
    with_stored_type(Column::numeric(name), StoredType::Integer)
}

/// A column of indices into `classes`, which typed formats store as integers or booleans if the classes are.
pub fn class_column(name: &str, classes: &Classes) -> Column {
    let stored = if classes.iter().all(|label| matches!(label, Label::Integer(_) | Label::Spelled { .. })) {
        StoredType::Integer
    } else if classes.iter().all(|label| matches!(label, Label::Boolean(_))) {
        StoredType::Boolean
    } else {
        StoredType::Text
    };
    with_stored_type(Column::categorical(name, classes.iter().map(Label::to_string)), stored)
}

/// `table`, to be stored with the narrowest types that hold all of it: whole numbers as integers, `true` and `false` as
/// booleans, times within a day as times of day. Types that came from a typed file stay.
///
/// It is for a table that is written whole. One batch says nothing about the next.
pub fn with_narrowest_types(table: Table) -> Result<Table> {
    let x = table.features();
    if x.is_sparse() {
        return Ok(table);
    }
    let narrowed = |j: usize| {
        let column = x.schema().column(j);
        let is_open = stored_type(&column).is_none_or(|stored| stored == StoredType::Undeclared);
        match narrowest_type(&column, &x.column(j)) {
            Some(stored) if is_open => with_stored_type(column, stored),
            _ => column,
        }
    };
    let schema = Schema::new((0..x.n_columns()).map(narrowed).collect())?;
    Table::from(x.clone().with_schema(schema)?).with_kept(table.kept().cloned())
}

fn narrowest_type(column: &Column, values: &[f64]) -> Option<StoredType> {
    if let Some(texts) = column.dictionary() {
        let are_booleans = !texts.is_empty() && texts.iter().all(|text| text == "true" || text == "false");
        return are_booleans.then_some(StoredType::Boolean);
    }
    let mut present = values.iter().copied().filter(|value| !value.is_nan()).peekable();
    present.peek()?;
    if column.holds_times() {
        return present.all(|value| (0.0..1.0).contains(&value)).then_some(StoredType::Time);
    }
    let stored = if column.holds_dates() { StoredType::Date } else { StoredType::Integer };
    present.all(is_whole).then_some(stored)
}

/// What Parquet and Arrow files do not keep of `table`, in sentences.
pub fn typed_losses(table: &Table) -> Vec<Message> {
    let schema = table.schema();
    let unsorted =
        schema.categorical_columns().filter(|&j| !schema.categories(j).is_some_and(<[_]>::is_sorted));
    let loss =
        |j| format!("the order of the categories of column {} is not recorded", quoted(&schema.name(j)));
    unsorted.map(|j| loss(j).into()).collect()
}

/// The whole number that a class or a kept cell spells, as `7`, `+7` and `7.0` do.
pub(super) fn spelled_integer(text: &str) -> Option<i64> {
    text.parse()
        .ok()
        .or_else(|| text.parse().ok().filter(|&number| is_whole(number)).map(|number: f64| number as i64))
}
