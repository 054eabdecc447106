//! The columns of a block of rows, read only when a tree tests them.

use std::borrow::Cow;
use std::sync::OnceLock;

use ml_core::{Features, SparseColumns};

pub(super) enum Columns<'a> {
    Dense(Features<'a>, Vec<OnceLock<Vec<f64>>>),
    /// These are too many to keep dense. The number is that of the rows.
    Sparse(SparseColumns, usize),
}

impl<'a> Columns<'a> {
    pub(super) fn new(x: &Features<'a>) -> Self {
        match x.sparse_columns() {
            Some(columns) => Self::Sparse(columns, x.n_rows()),
            None => Self::Dense(x.clone(), vec![OnceLock::new(); x.n_columns()]),
        }
    }

    pub(super) fn select(&self, columns: &[usize]) -> Vec<Cow<'_, [f64]>> {
        let column = |&j: &usize| match self {
            Self::Dense(x, kept) => Cow::from(kept[j].get_or_init(|| x.column(j).into_owned())),
            Self::Sparse(stored, n_rows) => {
                let mut cells = vec![0.0; *n_rows];
                let (rows, values) = stored.column(j);
                rows.iter().zip(values).for_each(|(&i, &value)| cells[i as usize] = value);
                Cow::from(cells)
            }
        };
        columns.iter().map(column).collect()
    }
}
