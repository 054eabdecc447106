//! Named, typed columns before any is chosen as the target.

use std::collections::BTreeSet;

use super::{Column, Features, OwnedFeatures, Schema, TextCell};
use crate::notation::Notation;
use crate::{Error, Message, Result};

/// Numeric, categorical and text columns with names and missing values.
///
/// ```
/// use ml_data::{Table, Task};
///
/// let table = Table::new()
///     .with_numeric("mass", [3.2, f64::NAN, 5.1])?
///     .with_categorical("kind", [Some("small"), Some("small"), Some("large")])?;
/// let data = table.dataset("kind")?;
/// assert_eq!((data.task(), data.n_columns()), (Task::Classify, 1));
/// # Ok::<(), ml_data::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Table {
    columns: OwnedFeatures,
    note_messages: Vec<Message>,
    /// The same, as they display.
    notes: Vec<String>,
    /// Columns of verbatim text beside the table's own.
    kept: Option<OwnedFeatures>,
}

impl Table {
    /// A table with no columns.
    pub fn new() -> Self {
        OwnedFeatures::from(super::Matrix::default()).into()
    }

    /// Appends a column of numbers, each an `f64` or an `Option<f64>`. NaN and `None` are missing values.
    pub fn with_numeric<N: Into<Option<f64>>>(self, name: &str, values: impl Into<Vec<N>>) -> Result<Self> {
        let values: Vec<f64> =
            values.into().into_iter().map(|value| value.into().unwrap_or(f64::NAN)).collect();
        let mut column = Column::numeric(name);
        if values.iter().all(|value| value.is_nan()) {
            column = column.with_notation(Notation { empty: true, ..Notation::default() });
        }
        self.with_column(column, values)
    }

    /// Appends a column of categories, which are sorted. `None` is a missing value.
    pub fn with_categorical<C: TextCell>(
        self,
        name: &str,
        cells: impl IntoIterator<Item = C>,
    ) -> Result<Self> {
        let given: Vec<C> = cells.into_iter().collect();
        let cells: Vec<Option<&str>> = given.iter().map(TextCell::text).collect();
        let categories = Vec::from_iter(cells.iter().flatten().copied().collect::<BTreeSet<&str>>());
        let index = |text: &str| categories.partition_point(|&category| category < text) as f64;
        let values = cells.iter().map(|cell| cell.map_or(f64::NAN, index)).collect();
        self.with_column(Column::categorical(name, categories), values)
    }

    /// Appends a column of [free text](Column::text), where `None` is a missing value.
    pub fn with_text<C: TextCell>(self, name: &str, cells: impl IntoIterator<Item = C>) -> Result<Self> {
        let table = self.with_categorical(name, cells)?;
        Ok(Self { columns: table.columns.with_text_columns(&[table.n_columns() - 1])?, ..table })
    }

    fn with_column(self, column: Column, values: Vec<f64>) -> Result<Self> {
        let old = 0..self.n_columns();
        let n_rows = if old.is_empty() { values.len() } else { self.n_rows() };
        let schema = Schema::new(old.clone().map(|j| self.schema().column(j)).chain([column]).collect())?;
        let columns = old.map(|j| self.columns.shared_column(j)).chain([values.into()]);
        Ok(Self { columns: Features::from_columns(n_rows, columns)?.renamed(&schema), ..self.clone() })
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.columns.n_rows()
    }

    /// The number of columns.
    pub fn n_columns(&self) -> usize {
        self.columns.n_columns()
    }

    /// The names and kinds of the columns.
    pub fn schema(&self) -> &Schema {
        self.columns.schema()
    }

    /// What the reader decided or left out on the way, in sentences to show to whoever owns the file.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The [`notes`](Self::notes) with their remedies as data, for a front end to [word](Message::worded).
    pub fn note_messages(&self) -> &[Message] {
        &self.note_messages
    }

    #[cfg(feature = "read")]
    pub(crate) fn with_notes(self, note_messages: Vec<Message>) -> Self {
        let notes = note_messages.iter().map(Message::to_string).collect();
        Self { note_messages, notes, ..self }
    }

    /// The columns that `Reader::keep` named, in that order, as categories that are the file's own text.
    pub fn kept(&self) -> Option<&OwnedFeatures> {
        self.kept.as_ref()
    }

    /// The same table with the [`kept`](Self::kept) columns of another of as many rows, such as the one that it answers.
    pub fn with_kept(self, kept: Option<OwnedFeatures>) -> Result<Self> {
        let fits = |kept: &OwnedFeatures| {
            kept.n_rows() == self.n_rows() && kept.schema().categorical_columns().count() == kept.n_columns()
        };
        if !kept.as_ref().is_none_or(fits) {
            return Err(Error::data(format!(
                "kept columns must be text, with {} rows as the table has",
                self.n_rows()
            )));
        }
        Ok(Self { kept, ..self })
    }

    /// Every column, for prediction: a model picks its own by name.
    pub fn features(&self) -> &OwnedFeatures {
        &self.columns
    }
}

impl Default for Table {
    fn default() -> Self {
        Self::new()
    }
}

impl From<OwnedFeatures> for Table {
    fn from(columns: OwnedFeatures) -> Self {
        Self { columns, note_messages: Vec::new(), notes: Vec::new(), kept: None }
    }
}
