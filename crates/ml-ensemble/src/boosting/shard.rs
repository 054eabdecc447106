//! A run of rows that one thread keeps for a whole tree: their cells and leaves.

use std::ops::Range;

use ml_core::internal::linalg::vectorize;

use super::accumulator::Accumulator;
use super::bins::Codes;
use super::bundles::Binned;
use super::histogram::{HistogramBin, Units};
use super::partition::Partition;
use super::scored::OneScore;
use super::siblings::Listed;

/// Longer rows, in words, are gathered even at the root: read in place, each word would take a cache line.
const LONGEST_IN_ORDER: usize = 4;

pub(super) struct Shard {
    first_row: usize,
    /// The derivatives of the tree being grown; empty for a row outside this round's sample.
    cells: Vec<HistogramBin>,
    /// Its rows count from `first_row`.
    partition: Partition,
    /// Whether some cells are empty.
    is_sampled: bool,
    /// For the rows of one leaf.
    buffer: Vec<u32>,
    accumulator: Accumulator,
    pub(super) histogram: Vec<HistogramBin>,
}

impl Shard {
    pub(super) fn new(binned: &Binned, rows: Range<usize>) -> Self {
        let n = rows.len();
        let accumulator = Accumulator::new(binned);
        let cells = vec![HistogramBin::default(); n];
        Self {
            first_row: rows.start,
            cells,
            partition: Partition::new(n),
            is_sampled: false,
            buffer: Vec::new(),
            accumulator,
            histogram: Vec::new(),
        }
    }

    /// About the memory of a shard of all the rows: for each a cell and its part of the partition, and the tables.
    pub(super) fn bytes(binned: &Binned) -> f64 {
        (binned.n_rows * (size_of::<HistogramBin>() + 12) + Accumulator::bytes(binned)) as f64
    }

    pub(super) fn n_rows(&self) -> usize {
        self.cells.len()
    }

    /// Starts a tree with every row in leaf 0. `chosen` says, for all rows, which take part.
    pub(super) fn start(&mut self, all: &OneScore, units: Units, chosen: Option<&[bool]>) {
        let rows = all.gradients[self.first_row..].iter().zip(&all.hessians[self.first_row..]);
        vectorize(
            #[inline(always)]
            || {
                for (cell, (&g, &h)) in self.cells.iter_mut().zip(rows) {
                    *cell = units.cell(g, h);
                }
            },
        );
        for (cell, &chosen) in
            self.cells.iter_mut().zip(chosen.map_or(&[][..], |chosen| &chosen[self.first_row..]))
        {
            *cell = std::hint::select_unpredictable(chosen, *cell, HistogramBin::default());
        }
        self.is_sampled = chosen.is_some();
        self.partition.reset();
    }

    pub(super) fn n_blocks(&self, leaf: usize) -> usize {
        self.partition.n_blocks(leaf)
    }

    /// See [`Partition::split`].
    pub(super) fn split(&mut self, leaf: usize, codes: &Codes, goes_left: &[bool]) {
        self.partition.split(leaf, codes, self.first_row, goes_left);
    }

    /// Sets `histogram` to that of `leaf` over these rows and those of `others`.
    pub(super) fn count(&mut self, binned: &Binned, leaf: usize, others: &[Self]) {
        self.histogram.resize(binned.n_cells(), HistogramBin::default());
        binned.wide_columns().for_each(|(span, _)| self.histogram[span].fill(HistogramBin::default()));
        let own = (self.first_row, &self.partition, &self.cells);
        let others = others.iter().map(|other| (other.first_row, &other.partition, &other.cells));
        for (first_row, partition, cells) in std::iter::once(own).chain(others) {
            if partition.is_whole()
                && !self.is_sampled
                && binned.wide_columns().next().is_none()
                && binned.words_per_row <= LONGEST_IN_ORDER
            {
                self.accumulator.add_all(binned, first_row, cells);
                continue;
            }
            let rows = partition.rows_of(leaf, &mut self.buffer);
            self.accumulator.add(binned, first_row, rows, cells);
            for (span, codes) in binned.wide_columns() {
                let bins = &mut self.histogram[span];
                let codes = &codes[first_row..];
                rows.iter().for_each(|&row| bins[usize::from(codes[row as usize])] += cells[row as usize]);
            }
        }
        self.accumulator.drain(binned, &mut self.histogram);
    }

    /// Appends the rows of `leaf` that take part.
    pub(super) fn list(&mut self, leaf: usize, rows: &mut Listed) {
        let Listed { numbers, cells } = rows;
        let start = cells.len();
        let own = self.partition.rows_of(leaf, &mut self.buffer);
        let first_row = self.first_row;
        let all_cells = &self.cells[..];
        numbers.extend(own.iter().map(|&row| first_row + row as usize));
        cells.extend(own.iter().map(|&row| all_cells[row as usize]));
        if self.is_sampled {
            let mut end = start;
            for k in start..cells.len() {
                let cell = cells[k];
                (numbers[end], cells[end]) = (numbers[k], cell);
                end += usize::from(!cell.is_empty());
            }
            numbers.truncate(end);
            cells.truncate(end);
        }
    }

    /// The residual and weight of each row of `leaf` that takes part.
    pub(super) fn residuals(&self, leaf: usize, all: &OneScore) -> Vec<[f64; 2]> {
        let mut buffer = Vec::new();
        let rows = self.partition.rows_of(leaf, &mut buffer).iter().map(|&row| row as usize);
        let rows = rows.filter(|&i| !self.cells[i].is_empty()).map(|i| self.first_row + i);
        rows.map(|i| [all.y[i] - all.scores[i], all.weights[i]]).collect()
    }

    /// The rows of `leaf` that take part, counted from the first of all.
    pub(super) fn sampled_rows(&self, leaf: usize, buffer: &mut Vec<u32>) -> impl Iterator<Item = usize> {
        let rows = self.partition.rows_of(leaf, buffer).iter().map(|&row| row as usize);
        rows.filter(|&i| !self.is_sampled || !self.cells[i].is_empty()).map(|i| self.first_row + i)
    }

    /// Adds each leaf's step to the `scores` of these rows.
    pub(super) fn finish(&mut self, steps: &[f64], scores: &mut [f64]) {
        self.partition.add_steps(steps, scores);
    }
}
