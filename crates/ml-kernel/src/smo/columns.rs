//! The kernel between any training rows and the active ones.

use ml_core::linalg::{PANEL_ROWS, Real, vectorize};
use rayon::prelude::*;

use super::cache::RowCache;
use super::table::Table;
use crate::evaluator::{Evaluator, LEFT_ROWS, Left, RIGHT_ROWS, Right};
use crate::training::Training;

/// From this many values a row, computing a kernel row costs so much more than storing it that every one is kept.
const COSTLY_WIDTH: usize = 192;

/// A move of one coefficient.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub(super) row: usize,
    pub(super) step: f64,
    /// Whether its kernel row is worth remembering.
    pub(super) recurs: bool,
}

/// Where the kernel row of a change comes from.
#[derive(Clone, Copy)]
enum Source<'a, T> {
    Cached(&'a [T]),
    Computed { remember: bool },
}

#[derive(Clone, Copy)]
pub(super) struct Kernels<'a> {
    pub(super) training: &'a Training,
    pub(super) evaluator: &'a Evaluator,
    pub(super) parallel: bool,
}

impl<'a> Kernels<'a> {
    pub(super) fn left<T: Real>(&self, rows: &[usize]) -> Left<T> {
        self.evaluator.left(self.training.left_rows(), rows)
    }

    pub(super) fn right<T: Real>(&self, rows: &[usize]) -> Right<'a, T> {
        self.evaluator.right(&self.training.rows, rows)
    }

    pub(super) fn are_costly(&self) -> bool {
        let rows = &self.training.rows;
        rows.values().len() >= COSTLY_WIDTH * rows.n_rows()
    }

    /// The least number of items for one thread to take.
    pub(super) fn grain(&self) -> usize {
        if self.parallel { 1 } else { usize::MAX }
    }
}

pub(super) struct Columns<'a, T> {
    kernels: Kernels<'a>,
    segments: Vec<Right<'a, T>>,
    cache: RowCache<T>,
    /// If there is a table, it answers in place of the segments and the cache, for the columns at these places.
    table: Option<(&'a Table<T>, Vec<usize>)>,
}

impl<'a, T: Real> Columns<'a, T> {
    pub(super) fn new(kernels: Kernels<'a>, table: Option<&'a Table<T>>, cache_bytes: usize) -> Self {
        let table = table.map(|table| (table, Vec::new()));
        Self { kernels, segments: Vec::new(), cache: RowCache::new(cache_bytes), table }
    }

    /// No columns yet, of the same kernel and with no cache.
    pub(super) fn uncached(&self) -> Self {
        Self::new(self.kernels, self.table.as_ref().map(|(table, _)| *table), 0)
    }

    /// Makes these training rows the columns, and forgets the cache.
    pub(super) fn reset(&mut self, rows: &[usize]) {
        self.cache.clear();
        self.pack(rows);
    }

    /// Keeps the columns at `positions`, which are the rising training `rows`.
    pub(super) fn narrow(&mut self, positions: &[usize], rows: &[usize]) {
        self.cache.narrow(|row| rows.binary_search(&row).is_ok(), positions);
        self.pack(rows);
    }

    fn pack(&mut self, rows: &[usize]) {
        if let Some((table, places)) = &mut self.table {
            return *places = rows.iter().map(|&row| table.place(row)).collect();
        }
        let kernels = self.kernels;
        self.segments.clear();
        self.segments.par_extend(
            rows.par_chunks(RIGHT_ROWS).with_min_len(kernels.grain()).map(|rows| kernels.right(rows)),
        );
    }

    /// Fills `block` with the kernel among the columns at `positions`, which are these training `rows`, and
    /// returns the distance between its rows.
    pub(super) fn block(&self, positions: &[usize], rows: &[usize], block: &mut Vec<T>) -> usize {
        let stride = rows.len().next_multiple_of(PANEL_ROWS);
        block.resize(rows.len() * stride, T::default());
        if let Some((table, places)) = &self.table {
            table.block(&Vec::from_iter(positions.iter().map(|&at| places[at])), block, stride);
            return stride;
        }
        let any_missing = rows.iter().any(|&row| self.cache.get(row).is_none());
        let right = self.kernels.right(if any_missing { rows } else { &[] });
        let runs = block.par_chunks_mut(LEFT_ROWS * stride).zip(rows.par_chunks(LEFT_ROWS));
        runs.with_min_len(self.kernels.grain()).for_each(|(out, rows)| {
            let missing: Vec<usize> =
                rows.iter().copied().filter(|&row| self.cache.get(row).is_none()).collect();
            if !missing.is_empty() {
                self.kernels.evaluator.fill(&self.kernels.left(&missing), &right, out);
            }
            // The computed rows stand at the front. Spreading them from the back overwrites none.
            let mut computed = missing.len();
            for (i, &row) in rows.iter().enumerate().rev() {
                if let Some(cached) = self.cache.get(row) {
                    out[i * stride..].iter_mut().zip(positions).for_each(|(out, &at)| *out = cached[at]);
                } else {
                    computed -= 1;
                    out.copy_within(computed * stride..(computed + 1) * stride, i * stride);
                }
            }
        });
        stride
    }

    /// gⱼ −= Σ step · k(row, j) for every column j, in the order of `changes` whatever the cache holds.
    pub(super) fn subtract(&mut self, changes: &[Change], gradient: &mut [f64]) {
        if let Some((table, places)) = &self.table {
            return table.subtract(changes, places, gradient);
        }
        let (n, kernels) = (gradient.len(), self.kernels);
        let costly = kernels.are_costly();
        let new = |change: &&Change| (change.recurs || costly) && self.cache.get(change.row).is_none();
        let mut remembered: Vec<usize> = changes.iter().filter(new).map(|change| change.row).collect();
        remembered.truncate(self.cache.reserve(changes.iter().map(|change| change.row), remembered.len(), n));

        let mut upcoming = remembered.iter().peekable();
        let source = |change: &Change| match self.cache.get(change.row) {
            Some(values) => Source::Cached(values),
            None => Source::Computed { remember: upcoming.next_if_eq(&&change.row).is_some() },
        };
        let sources: Vec<Source<T>> = changes.iter().map(source).collect();
        let missing: Vec<usize> = changes
            .iter()
            .zip(&sources)
            .filter(|(_, source)| matches!(source, Source::Computed { .. }))
            .map(|(change, _)| change.row)
            .collect();
        let lefts: Vec<Left<T>> = missing
            .par_chunks(LEFT_ROWS)
            .with_min_len(if costly { kernels.grain() } else { usize::MAX })
            .map(|rows| kernels.left(rows))
            .collect();

        let mut new_rows: Vec<Vec<T>> = remembered.iter().map(|_| vec![T::default(); n]).collect();
        let mut pieces: Vec<Vec<&mut [T]>> =
            self.segments.iter().map(|_| Vec::with_capacity(new_rows.len())).collect();
        for row in &mut new_rows {
            pieces.iter_mut().zip(row.chunks_mut(RIGHT_ROWS)).for_each(|(pieces, piece)| pieces.push(piece));
        }

        let segments = gradient.par_chunks_mut(RIGHT_ROWS).zip(&self.segments).zip(pieces).enumerate();
        segments.with_min_len(kernels.grain()).for_each_init(
            || vec![T::default(); LEFT_ROWS * RIGHT_ROWS],
            |buffer, (s, ((gradient, segment), pieces))| {
                let (mut pieces, mut computed, stride) = (pieces.into_iter(), 0, segment.stride());
                for (change, source) in changes.iter().zip(&sources) {
                    let values = match *source {
                        Source::Cached(values) => &values[s * RIGHT_ROWS..],
                        Source::Computed { remember } => {
                            if computed % LEFT_ROWS == 0 {
                                kernels.evaluator.fill(&lefts[computed / LEFT_ROWS], segment, buffer);
                            }
                            let values = &buffer[computed % LEFT_ROWS * stride..][..gradient.len()];
                            computed += 1;
                            if let Some(piece) = remember.then(|| pieces.next()).flatten() {
                                piece.copy_from_slice(values);
                            }
                            values
                        }
                    };
                    add_scaled(-change.step, values, gradient);
                }
            },
        );
        remembered.into_iter().zip(new_rows).for_each(|(row, values)| self.cache.insert(row, values));
    }
}

/// `sums` += `factor` · `values`, in double precision.
#[inline]
pub(crate) fn add_scaled<T: Real>(factor: f64, values: &[T], sums: &mut [f64]) {
    vectorize(
        #[inline(always)]
        || {
            for (sum, &value) in sums.iter_mut().zip(values) {
                *sum += factor * value.into();
            }
        },
    );
}
