//! Names, kinds and category dictionaries of columns.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::text::{quoted, suggestion};
use crate::{Error, Result};

/// The name and kind of one column.
///
/// A categorical column stores each cell as the index of its category. NaN is a gap. The index one past the
/// last category stands for a category that the model never saw.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Column {
    name: String,
    kind: Kind,
}

// Model files store the position of a variant: add new ones at the end.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Kind {
    Numbers,
    Categories(Arc<[String]>),
    Dates,
}

impl Column {
    /// A column of numbers.
    pub fn numeric(name: impl Into<String>) -> Self {
        Self { name: name.into(), kind: Kind::Numbers }
    }

    /// A numeric column of days since 1970-01-01 UTC.
    ///
    /// Spreadsheets count days from another origin, so a model that was fitted on dates refuses plain numbers in their
    /// place, and the reverse.
    pub fn dates(name: impl Into<String>) -> Self {
        Self { name: name.into(), kind: Kind::Dates }
    }

    /// A column of indices into `categories`.
    pub fn categorical<S: Into<String>>(
        name: impl Into<String>,
        categories: impl IntoIterator<Item = S>,
    ) -> Self {
        Self { name: name.into(), kind: Kind::Categories(categories.into_iter().map(Into::into).collect()) }
    }

    /// The column's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The categories, or `None` for a numeric column.
    pub fn categories(&self) -> Option<&[String]> {
        if let Kind::Categories(categories) = &self.kind { Some(categories) } else { None }
    }

    /// Whether this is a column of [`dates`](Self::dates).
    pub fn holds_dates(&self) -> bool {
        self.kind == Kind::Dates
    }
}

/// The columns of some data, as a model remembers them. Cheap to clone.
///
/// Columns from a plain matrix are *anonymous*: numeric, matched by position, and shown as `c1`, `c2`, ….
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Layout", into = "Layout")]
pub struct Schema(Layout);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Layout {
    Anonymous(usize),
    Named(Arc<[Column]>),
}

impl Schema {
    /// Named columns. Names must differ, and so must the categories of each column.
    pub fn new(columns: Vec<Column>) -> Result<Self> {
        Self::try_from(Layout::Named(columns.into()))
    }

    /// Named numeric columns.
    pub fn numeric<S: Into<String>>(names: impl IntoIterator<Item = S>) -> Result<Self> {
        Self::new(names.into_iter().map(Column::numeric).collect())
    }

    /// Columns that a step derived, where a name that is already taken gets `_2`, `_3`, … appended.
    pub fn derived(mut columns: Vec<Column>) -> Result<Self> {
        let mut taken = HashSet::with_capacity(columns.len());
        for column in &mut columns {
            let (stem, mut copy) = (column.name.clone(), 1);
            while !taken.insert(column.name.clone()) {
                copy += 1;
                column.name = format!("{stem}_{copy}");
            }
        }
        Self::new(columns)
    }

    /// `n_columns` anonymous numeric columns.
    pub fn anonymous(n_columns: usize) -> Self {
        Self(Layout::Anonymous(n_columns))
    }

    /// The number of columns.
    #[inline]
    pub fn n_columns(&self) -> usize {
        match &self.0 {
            Layout::Anonymous(n_columns) => *n_columns,
            Layout::Named(columns) => columns.len(),
        }
    }

    /// Whether columns are matched by position.
    pub fn is_anonymous(&self) -> bool {
        matches!(self.0, Layout::Anonymous(_))
    }

    /// The name of column `j`.
    pub fn name(&self, j: usize) -> Cow<'_, str> {
        match &self.0 {
            Layout::Anonymous(_) => format!("c{}", j + 1).into(),
            Layout::Named(columns) => columns[j].name().into(),
        }
    }

    /// The names in order.
    pub fn names(&self) -> impl ExactSizeIterator<Item = Cow<'_, str>> {
        (0..self.n_columns()).map(|j| self.name(j))
    }

    /// The categories of column `j`, or `None` if it is numeric.
    pub fn categories(&self, j: usize) -> Option<&[String]> {
        match &self.0 {
            Layout::Anonymous(_) => None,
            Layout::Named(columns) => columns[j].categories(),
        }
    }

    /// Whether column `j` is one of [`dates`](Column::dates).
    pub fn holds_dates(&self, j: usize) -> bool {
        matches!(&self.0, Layout::Named(columns) if columns[j].holds_dates())
    }

    /// The same columns with dates as plain numbers, for the output of a step that changes their units.
    #[must_use]
    pub fn without_dates(&self) -> Self {
        let plain = |own: &Column| if own.holds_dates() { Column::numeric(own.name()) } else { own.clone() };
        match &self.0 {
            Layout::Named(all) if all.iter().any(Column::holds_dates) => {
                Self(Layout::Named(all.iter().map(plain).collect()))
            }
            _ => self.clone(),
        }
    }

    /// The name and kind of column `j`.
    pub fn column(&self, j: usize) -> Column {
        match &self.0 {
            Layout::Anonymous(_) => Column::numeric(self.name(j)),
            Layout::Named(columns) => columns[j].clone(),
        }
    }

    /// The indices of the categorical columns.
    pub fn categorical_columns(&self) -> impl Iterator<Item = usize> {
        let named = if self.is_anonymous() { 0 } else { self.n_columns() };
        (0..named).filter(|&j| self.categories(j).is_some())
    }

    /// The index of the column called `name`, or else of the only one that differs just in letter case or in what
    /// stands between words (`Body Mass` for `body_mass`). The error suggests the nearest name.
    pub fn index_of(&self, name: &str) -> Result<usize> {
        let loosely = || {
            let wanted = loose_name(name);
            let mut alike = self.names().enumerate().filter(|(_, known)| loose_name(known) == wanted);
            alike.next().filter(|_| alike.next().is_none()).map(|(j, _)| j)
        };
        self.names().position(|known| known == name).or_else(loosely).ok_or_else(|| {
            Error::data(format!("there is no column {}; {}", quoted(name), suggestion(name, self.names())))
        })
    }

    /// The given columns, in that order. Anonymous columns stay anonymous.
    pub fn select(&self, columns: &[usize]) -> Result<Self> {
        super::check_indices(columns, self.n_columns(), "column")?;
        let mut seen = HashSet::with_capacity(columns.len());
        if let Some(&j) = columns.iter().find(|&&j| !seen.insert(j)) {
            return Err(Error::data(format!(
                "column {} is selected twice; list it once",
                quoted(&self.name(j))
            )));
        }
        Ok(Self(match &self.0 {
            Layout::Anonymous(_) => Layout::Anonymous(columns.len()),
            Layout::Named(all) => Layout::Named(columns.iter().map(|&j| all[j].clone()).collect()),
        }))
    }
}

/// `name` in lower case, with one space between words.
pub(super) fn loose_name(name: &str) -> String {
    let words = name.split(|c: char| c.is_whitespace() || c == '_').filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").to_lowercase()
}

fn first_repeat<'a>(mut names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let mut seen = HashSet::new();
    names.find(|&name| !seen.insert(name))
}

impl TryFrom<Layout> for Schema {
    type Error = Error;

    fn try_from(layout: Layout) -> Result<Self> {
        if let Layout::Named(columns) = &layout {
            if let Some(name) = first_repeat(columns.iter().map(Column::name)) {
                return Err(Error::data(format!("two columns are called {}; rename one", quoted(name))));
            }
            for column in columns.iter() {
                if let Some(category) =
                    first_repeat(column.categories().unwrap_or(&[]).iter().map(String::as_str))
                {
                    let (name, category) = (quoted(column.name()), quoted(category));
                    return Err(Error::data(format!(
                        "column {name} lists category {category} twice; list it once"
                    )));
                }
            }
        }
        Ok(Self(layout))
    }
}

impl From<Schema> for Layout {
    fn from(schema: Schema) -> Self {
        schema.0
    }
}
