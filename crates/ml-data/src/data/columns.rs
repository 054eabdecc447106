//! Visiting features column by column, whatever their storage.

use std::ops::Range;

use rayon::prelude::*;

use super::{Features, SparseColumns};
use crate::parallel::{blocks, is_serial};
use crate::prefetch::prefetch;
use crate::rounding::is_constant;

impl Features<'_> {
    /// A copy of the stored entries by column, if the storage is sparse.
    pub fn sparse_columns(&self) -> Option<SparseColumns> {
        self.sparse_rows().map(|rows| SparseColumns::new(rows, self.n_columns()))
    }

    /// `visit(j, those rows of column j)` for every column in turn, until one fails.
    ///
    /// A few columns are read at a time, so that wide rows stay in the cache.
    pub fn try_for_each_column<E>(
        &self,
        rows: Range<usize>,
        mut visit: impl FnMut(usize, &[f64]) -> Result<(), E>,
    ) -> Result<(), E> {
        const COLUMNS_AHEAD: usize = 2;
        const VALUES_PER_LINE: usize = 8;
        let d = self.n_columns();
        if d > 0 && self.borrowed_column(0).is_some() {
            let runs = Vec::from_iter((0..d).filter_map(|j| Some(&self.borrowed_column(j)?[rows.clone()])));
            return runs.iter().enumerate().try_for_each(|(j, values)| {
                if let Some(coming) = runs.get(j + COLUMNS_AHEAD) {
                    coming.iter().step_by(VALUES_PER_LINE).for_each(prefetch);
                }
                visit(j, values)
            });
        }
        let n = rows.len();
        // A row gives its values best in runs of several cache lines.
        let width = if self.is_column_major() { 8 } else { 64 };
        let mut buffer = vec![0.0; n * width.min(d)];
        for columns in blocks(0..d, width) {
            self.read_columns(rows.clone(), columns.clone(), &mut buffer, n);
            columns.enumerate().try_for_each(|(k, j)| visit(j, &buffer[k * n..][..n]))?;
        }
        Ok(())
    }

    /// `visit(j, column j)` for every column, in parallel.
    pub fn map_columns<T: Send>(&self, visit: impl Fn(usize, &[f64]) -> T + Sync) -> Vec<T> {
        let n = self.n_rows();
        let width = if self.is_column_major() { 1 } else { columns_per_pass(n, self.n_columns()) };
        let groups = blocks(0..self.n_columns(), width).collect::<Vec<_>>();
        let visit_group = |buffer: &mut Vec<f64>, group: Range<usize>| -> Vec<T> {
            if let Some(column) = self.borrowed_column(group.start) {
                return vec![visit(group.start, column)];
            }
            buffer.resize(n * group.len(), 0.0);
            self.read_columns(0..n, group.clone(), buffer, n);
            group.enumerate().map(|(k, j)| visit(j, &buffer[k * n..][..n])).collect()
        };
        let least = if is_serial() { groups.len() } else { 1 };
        groups.into_par_iter().with_min_len(least).map_init(Vec::new, visit_group).flatten_iter().collect()
    }
}

/// How many columns to read together out of row-major storage: those that share a cache line, and more while the copy
/// stays small and the threads have enough tasks.
fn columns_per_pass(n_rows: usize, n_columns: usize) -> usize {
    const LINE: usize = 8;
    const MAX_LINES: usize = 8;
    const MAX_VALUES: usize = 1 << 20;
    const MIN_PASSES: usize = 8;
    let width = (MAX_VALUES / n_rows.max(1)).min(n_columns / MIN_PASSES);
    LINE * (width / LINE).clamp(1, MAX_LINES)
}

/// Whether some column varies by more than rounding, or is missing in only some rows.
///
/// If none does, the last digits are all that there is to learn from.
pub fn some_column_varies(x: &Features<'_>) -> bool {
    let n = x.n_rows();
    if n < 2 || x.n_columns() == 0 {
        return false;
    }
    // The first and the last row nearly always settle it.
    let mut first = vec![0.0; x.n_columns()];
    let mut last = first.clone();
    x.read_rows(0..1, &mut first);
    x.read_rows(n - 1..n, &mut last);
    first.iter().zip(&last).any(|(&a, &b)| varies(&[a, b]))
        || x.map_columns(|_, column| varies(column)).contains(&true)
}

fn varies(values: &[f64]) -> bool {
    let missing = values.iter().filter(|value| value.is_nan()).count();
    if missing > 0 {
        return missing < values.len();
    }
    let low = values.iter().copied().fold(f64::INFINITY, f64::min);
    let high = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    !is_constant(low, high)
}
