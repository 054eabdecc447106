//! One schema and one list of classes for partitions that each have their own.

use std::collections::BTreeSet;

use ml_core::internal::text::quoted;
use ml_core::{Classes, Column, Dataset, Error, Labels, Result, Schema, Table};
use ml_partition::require;
use serde::{Deserialize, Serialize};

use crate::preparation::{Evidence, has_missing_category, is_mostly_zero, nonzeros_of_normalized_rows};

/// The columns of one partition that has rows.
#[derive(Serialize, Deserialize)]
pub(super) struct Description {
    schema: Schema,
    /// A column without any value says nothing of its kind.
    has_values: Vec<bool>,
}

impl Description {
    pub(super) fn of(table: &Table) -> Result<Self> {
        let schema = table.schema();
        if let Some(j) = schema.text_columns().next() {
            return Err(Error::unsupported(format!(
                "column {} is free text, which a fit on partitions cannot take; drop it, or make it categorical",
                quoted(&schema.name(j))
            )));
        }
        let has_values = table.features().map_columns(|_, column| column.iter().any(|value| !value.is_nan()));
        Ok(Self { schema: schema.clone(), has_values })
    }
}

fn kind(column: &Column) -> &'static str {
    match column.categories() {
        Some(_) => "categories",
        None if column.holds_dates() => "dates",
        None if column.holds_times() => "times of day",
        None => "numbers",
    }
}

/// The columns of the first partition, each with the categories of all. Those are sorted unless every partition has the same.
pub(super) fn common_schema(parts: &[(usize, Description)]) -> Result<Schema> {
    let Some((first_number, first)) = parts.first() else {
        return Err(Error::data("no partition has any rows; give at least one"));
    };
    for (number, part) in parts {
        require(part.has_values.len() == part.schema.n_columns(), "a description does not suit its columns")?;
        if !part.schema.names().eq(first.schema.names()) {
            return Err(Error::data(format!(
                "partitions {first_number} and {number} have different columns; give all the same ones, in the same order"
            )));
        }
    }
    let agreed = |j: usize| {
        let filled = parts.iter().filter(|(_, part)| part.has_values[j]);
        let columns = Vec::from_iter(filled.map(|(number, part)| (number, part.schema.column(j))));
        let Some((number, column)) = columns.first() else { return Ok(first.schema.column(j)) };
        if let Some((other_number, other)) = columns.iter().find(|(_, other)| kind(other) != kind(column)) {
            return Err(Error::data(format!(
                "column {} has {} in partition {number}, but {} in partition {other_number}; give it one type",
                quoted(column.name()),
                kind(column),
                kind(other)
            )));
        }
        if columns.iter().all(|(_, other)| other == column) {
            return Ok(column.clone());
        }
        let all: BTreeSet<&String> =
            columns.iter().flat_map(|(_, own)| own.categories().unwrap_or_default()).collect();
        Ok(column.clone().with_categories(all))
    };
    Schema::new((0..first.schema.n_columns()).map(agreed).collect::<Result<_>>()?)
}

/// What the target and the automatic preparation depend on.
#[derive(Serialize, Deserialize)]
pub(super) struct Survey {
    pub(super) n_rows: usize,
    /// Of the features.
    pub(super) schema: Schema,
    pub(super) classes: Option<Classes>,
    has_missing_category: bool,
    /// If every row has length 1 or 0.
    n_nonzero: Option<usize>,
}

impl Survey {
    pub(super) fn of(data: &Dataset) -> Self {
        let x = data.features();
        Self {
            n_rows: x.n_rows(),
            schema: x.schema().clone(),
            classes: data.labels().ok().map(Labels::classes).cloned(),
            has_missing_category: has_missing_category(x),
            n_nonzero: nonzeros_of_normalized_rows(x),
        }
    }

    pub(super) fn merge(self, other: Self) -> Result<Self> {
        require(self.schema == other.schema, "a partition has other columns")?;
        Ok(Self {
            n_rows: self.n_rows.saturating_add(other.n_rows),
            schema: self.schema,
            classes: self.classes.zip(other.classes).map(|(own, others)| own.union(&others)),
            has_missing_category: self.has_missing_category || other.has_missing_category,
            n_nonzero: self.n_nonzero.zip(other.n_nonzero).map(|(own, others)| own.saturating_add(others)),
        })
    }
}

impl Evidence for Survey {
    fn has_missing_category(&self) -> bool {
        self.has_missing_category
    }

    fn has_normalized_sparse_rows(&self) -> bool {
        self.n_nonzero.is_some_and(|count| is_mostly_zero(&self.schema, self.n_rows, count))
    }
}
