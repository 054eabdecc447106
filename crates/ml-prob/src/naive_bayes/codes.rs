//! Numeric columns that hold the codes 0, 1, …, of which training may lack some.

use ml_core::internal::text::{exact, quoted};
use ml_core::{Error, Result, validate};

use super::tally::{ColumnTally, Tally};
use crate::estimate::CategoricalStatistics;

impl Tally {
    /// Gives each numeric column's table every code up to its greatest, and at least `min_codes` of them.
    /// A value's code is its whole part.
    pub(super) fn add_absent_codes(&mut self, min_codes: usize) -> Result<()> {
        for (j, column) in self.columns.iter_mut().enumerate() {
            let (ColumnTally::Categorical(values, classes), None) = (column, self.schema.categories(j))
            else {
                continue;
            };
            let name = quoted(&self.schema.name(j));
            if let Some(&value) = values.iter().find(|&&value| value < 0.0) {
                return Err(Error::data(format!(
                    "column {name} holds {}, but codes are counts of 0 or more; bin or encode the column",
                    exact(value)
                )));
            }
            let n_codes =
                values.last().map_or(0, |&greatest| (greatest.floor() + 1.0) as usize).max(min_codes);
            let remedy = "number its codes from 0 without large jumps";
            validate::matrix_size(
                &format!("the table of column {name}"),
                4 * classes.len(),
                n_codes,
                remedy,
            )?;
            for class in classes {
                let mut counts = vec![0.0; n_codes];
                for (&value, &count) in values.iter().zip(class.counts()) {
                    counts[value as usize] += count;
                }
                *class = CategoricalStatistics::from_counts(counts);
            }
            *values = (0..n_codes).map(|code| code as f64).collect();
        }
        Ok(())
    }

    /// Whether [`add_absent_codes`](Self::add_absent_codes) would leave the tables at their size.
    pub(super) fn has_every_code(&self, min_codes: usize) -> bool {
        self.columns.iter().enumerate().all(|(j, column)| match (column, self.schema.categories(j)) {
            (ColumnTally::Categorical(values, _), None) => {
                values.len() >= min_codes && values.last() == Some(&(values.len() as f64 - 1.0))
            }
            _ => true,
        })
    }
}
