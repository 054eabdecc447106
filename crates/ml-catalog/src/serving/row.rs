//! Matching the fields of a row to a model's columns, and reading them.

use std::collections::HashMap;

use ml_core::internal::text::{counted, exact, quoted};
use ml_core::internal::{CellReader, column_positions};
use ml_core::{Column, Error, Features, Matrix, OwnedFeatures, Result, Schema, validate};
use serde::Serialize;

use super::cell::{Cell, WithCell};
use super::fields::{NO_ROW, Visitor, visit};

/// A row in the order of the model's columns.
pub(super) struct Row {
    pub(super) values: Vec<f64>,
    /// Each column of free text that is not missing, with its text.
    texts: Vec<(usize, String)>,
}

pub(super) struct RowReader {
    schema: Schema,
    cells: Vec<CellReader>,
    positions: HashMap<String, usize>,
}

impl RowReader {
    pub(super) fn new(schema: &Schema) -> Result<Self> {
        validate::matrix_size("the model's columns", 64, schema.n_columns(), "predict from a sparse table")?;
        Ok(Self {
            cells: (0..schema.n_columns()).map(|j| CellReader::new(schema.column(j))).collect(),
            positions: schema.names().map(String::from).zip(0..).collect(),
            schema: schema.clone(),
        })
    }

    /// Exact names take one pass. If they leave a column out, the names are matched as in `Schema::align`.
    pub(super) fn read<R: Serialize + ?Sized>(&self, row: &R) -> Result<Row> {
        let mut filler = Filler::new(self, None);
        visit(row, &mut filler)?;
        if filler.is_given.contains(&false) {
            filler = Filler::new(self, Some(self.columns_of_fields(row)?));
            visit(row, &mut filler)?;
        }
        Ok(filler.row)
    }

    fn columns_of_fields<R: Serialize + ?Sized>(&self, row: &R) -> Result<HashMap<usize, usize>> {
        let mut names = Names(Vec::new());
        visit(row, &mut names)?;
        let count = names.0.len();
        let names: Vec<String> =
            names.0.into_iter().collect::<Option<_>>().ok_or_else(|| self.wrong_length(count))?;
        Ok(column_positions(&Schema::numeric(names)?, &self.schema)?.into_iter().zip(0..).collect())
    }

    fn wrong_length(&self, found: impl std::fmt::Display) -> Error {
        Error::data(format!(
            "the model needs {}, but the row has {found}",
            counted(self.cells.len(), "number")
        ))
    }

    /// The names of the columns whose category the model never saw.
    pub(super) fn unseen_columns(&self, row: &Row) -> Vec<String> {
        let is_unseen = |(cell, value): &(&CellReader, &f64)| {
            cell.column().categories().is_some_and(|known| **value == known.len() as f64)
        };
        self.cells
            .iter()
            .zip(&row.values)
            .filter(is_unseen)
            .map(|(cell, _)| cell.column().name().into())
            .collect()
    }

    /// `row` as a table.
    pub(super) fn table(&self, Row { values, mut texts }: Row) -> Result<OwnedFeatures> {
        let mut schema = self.schema.clone();
        if !texts.is_empty() {
            let own = |j: usize| {
                let text = texts.iter().position(|text| text.0 == j).map(|at| texts.swap_remove(at).1);
                Column::text(self.schema.name(j), text)
            };
            schema = schema.with_texts_of(&Schema::new(self.schema.text_columns().map(own).collect())?);
        }
        Features::from(Matrix::new(1, values.len(), values)?).with_schema(schema)
    }
}

struct Names(Vec<Option<String>>);

impl Visitor for Names {
    fn name(&mut self, name: Option<&str>) -> Result<()> {
        self.0.push(name.map(String::from));
        Ok(())
    }

    fn value<V: Serialize + ?Sized>(&mut self, _: &V) -> Result<()> {
        Ok(())
    }
}

struct Filler<'r> {
    reader: &'r RowReader,
    /// The column of each field that has one, by its position, if names are not to be compared.
    columns: Option<HashMap<usize, usize>>,
    n_fields: usize,
    /// The column of the field at hand.
    column: Option<usize>,
    /// The column after the last one that was given, which is the likeliest next.
    expected: usize,
    is_given: Vec<bool>,
    row: Row,
}

impl<'r> Filler<'r> {
    fn new(reader: &'r RowReader, columns: Option<HashMap<usize, usize>>) -> Self {
        let width = reader.cells.len();
        let row = Row { values: vec![f64::NAN; width], texts: Vec::new() };
        Self { reader, columns, n_fields: 0, column: None, expected: 0, is_given: vec![false; width], row }
    }

    fn read(&mut self, j: usize, cell: Cell) -> Result<()> {
        let reader = &self.reader.cells[j];
        let spelling = || match cell {
            Cell::Missing => String::new(),
            Cell::Integer(number) => number.to_string(),
            Cell::Number(number) => exact(number + 0.0).to_string(),
            Cell::Text(text) => text.to_owned(),
        };
        self.row.values[j] = match cell {
            Cell::Missing => f64::NAN,
            Cell::Integer(number) => reader.number(number as f64, spelling)?,
            Cell::Number(number) => reader.number(number, spelling)?,
            Cell::Text(text) => reader.text(text)?,
        };
        if reader.column().holds_text() && !self.row.values[j].is_nan() {
            self.row.texts.push((j, spelling()));
        }
        Ok(())
    }
}

impl Visitor for Filler<'_> {
    fn name(&mut self, name: Option<&str>) -> Result<()> {
        let RowReader { schema, cells, positions } = self.reader;
        self.column = match (&self.columns, name) {
            (Some(columns), _) => columns.get(&self.n_fields).copied(),
            (None, Some(name))
                if cells.get(self.expected).is_some_and(|cell| cell.column().name() == name) =>
            {
                Some(self.expected)
            }
            (None, Some(name)) => positions.get(name).copied(),
            (None, None) if !schema.is_anonymous() => return Err(Error::data(NO_ROW)),
            (None, None) if self.n_fields == cells.len() => return Err(self.reader.wrong_length("more")),
            (None, None) => Some(self.n_fields),
        };
        self.n_fields += 1;
        Ok(())
    }

    fn value<V: Serialize + ?Sized>(&mut self, value: &V) -> Result<()> {
        let Some(j) = self.column else { return Ok(()) };
        let schema = &self.reader.schema;
        let name = || quoted(&schema.name(j));
        if std::mem::replace(&mut self.is_given[j], true) {
            return Err(Error::data(format!("the row has field {} twice; give it once", name())));
        }
        self.expected = j + 1;
        value.serialize(WithCell(|cell: Cell| self.read(j, cell))).map_err(|failure| {
            failure
                .or_shape(|| format!("column {} holds a list or an object; give one number or text", name()))
        })
    }
}
