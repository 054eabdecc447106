//! The cells of a categorical or few-valued column as small whole numbers.

use ml_core::graph::Values;
use ml_core::internal::rounding::is_constant;
use ml_core::internal::text::exact;
use ml_core::{Features, Result, Schema};
use serde::{Deserialize, Serialize};

/// The levels of one column: its categories or values, then one for any other, then one for a missing value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Levels {
    /// The number of categories.
    Categories(usize),
    /// In ascending order.
    Values(Vec<f64>),
}

impl Levels {
    /// The levels of each categorical column of `x`, and of each numeric one with 2 to `max_distinct` values.
    pub(crate) fn of_columns(x: &Features, max_distinct: usize) -> Result<Vec<Option<Self>>> {
        let categorical = |j: usize| x.schema().categories(j).map(|all| Self::Categories(all.len()));
        let mut levels: Vec<Option<Self>> = (0..x.n_columns()).map(categorical).collect();
        if max_distinct < 2 {
            return Ok(levels);
        }
        // The first rows rule out most columns, which are then never read whole.
        let head = x.select_rows(&Vec::from_iter(0..x.n_rows().min(max_distinct.saturating_mul(4))))?;
        let may_be_few = head
            .map_columns(|j, column| levels[j].is_none() && distinct_values(column, max_distinct).is_some());
        let open: Vec<usize> = (0..x.n_columns()).filter(|&j| may_be_few[j]).collect();
        let found = x.select_columns(&open)?.map_columns(|_, column| Self::of_values(column, max_distinct));
        open.into_iter().zip(found).for_each(|(j, own)| levels[j] = own);
        Ok(levels)
    }

    /// The levels of a numeric `column`, if it varies and has at most `max_distinct` values.
    pub(crate) fn of_values(column: &[f64], max_distinct: usize) -> Option<Self> {
        let values = distinct_values(column, max_distinct)?;
        (!is_constant(*values.first()?, *values.last()?)).then_some(Self::Values(values))
    }

    /// The number of categories or values, which is also the level of any other.
    pub(crate) fn n_known(&self) -> usize {
        match self {
            Self::Categories(count) => *count,
            Self::Values(values) => values.len(),
        }
    }

    pub(crate) fn count(&self) -> usize {
        self.n_known() + 2
    }

    /// The level of each cell of an aligned `column`.
    pub(crate) fn codes(&self, column: &[f64]) -> Vec<u32> {
        let other = self.n_known() as u32;
        let missing = other + 1;
        match self {
            Self::Categories(_) => {
                column.iter().map(|&v| if v.is_nan() { missing } else { (v as u32).min(other) }).collect()
            }
            Self::Values(values) => {
                let code = |&v: &f64| {
                    let at = values.partition_point(|&known| known < v);
                    if values.get(at) == Some(&v) { at as u32 } else { other + u32::from(v.is_nan()) }
                };
                column.iter().map(code).collect()
            }
        }
    }

    /// [`codes`](Self::codes) of one value of a graph.
    pub(crate) fn graph<'g>(&self, value: Values<'g>) -> Values<'g> {
        let present = match self {
            Self::Categories(_) => value,
            Self::Values(values) => value.position(values),
        };
        value.is_missing().select(self.n_known() as f64 + 1.0, present)
    }

    /// How to write `level`, for column `j` of `schema`.
    pub(crate) fn text(&self, level: usize, schema: &Schema, j: usize) -> String {
        let known = match self {
            Self::Categories(_) => schema.categories(j).and_then(|all| all.get(level)).cloned(),
            Self::Values(values) => values.get(level).map(|&value| exact(value).to_string()),
        };
        known.unwrap_or_else(|| if level == self.n_known() { "(other)" } else { "(missing)" }.to_owned())
    }

    /// Whether these can be the levels of column `j` of `schema`.
    pub(crate) fn suit(&self, schema: &Schema, j: usize) -> bool {
        j < schema.n_columns()
            && match (self, schema.categories(j)) {
                (Self::Categories(count), Some(all)) => *count == all.len(),
                (Self::Values(values), None) => values.is_sorted_by(|a, b| a < b),
                _ => false,
            }
    }
}

/// The sorted values that are not missing, unless they are more than `limit`.
fn distinct_values(column: &[f64], limit: usize) -> Option<Vec<f64>> {
    let mut values: Vec<f64> = Vec::new();
    for &value in column.iter().filter(|value| !value.is_nan()) {
        let at = values.partition_point(|&known| known < value);
        if values.get(at) != Some(&value) {
            if values.len() == limit {
                return None;
            }
            values.insert(at, value + 0.0);
        }
    }
    Some(values)
}
