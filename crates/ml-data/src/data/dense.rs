//! Dense storage: copying blocks out of any element type and memory order.

use std::ops::Range;
use std::sync::Arc;

use faer::MatRef;

use crate::parallel::blocks;
use crate::prefetch::prefetch;

const CACHE_LINE: usize = 64;
const SHORT_RUN: usize = 64;
const LINES_AHEAD: usize = 12;
const GROUP: usize = 16;
const TILE: usize = 8;
/// A group of longer runs would push its predecessor out of the L2 cache.
const MAX_PREFETCHED_RUN: usize = 2048;

/// A stored element type, which is also a type that blocks can be read as.
pub(super) trait Element: Copy + Default + Send + Sync + 'static {
    fn widen(self) -> f64;
    fn narrow(value: f64) -> Self;
}

impl Element for f64 {
    #[inline(always)]
    fn widen(self) -> f64 {
        self
    }

    #[inline(always)]
    fn narrow(value: f64) -> Self {
        value
    }
}

impl Element for f32 {
    #[inline(always)]
    fn widen(self) -> f64 {
        f64::from(self)
    }

    #[inline(always)]
    fn narrow(value: f64) -> Self {
        value as f32
    }
}

/// Stored positions along one axis.
#[derive(Clone)]
pub(super) enum Positions<'a> {
    Run(Range<usize>),
    Listed(&'a [usize]),
}

impl<'a> Positions<'a> {
    /// The stored positions of `range` under an optional `selection`.
    pub(super) fn new(selection: Option<&'a [usize]>, range: Range<usize>) -> Self {
        match selection {
            Some(listed) => Self::Listed(&listed[range]),
            None => Self::Run(range),
        }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Run(range) => range.len(),
            Self::Listed(listed) => listed.len(),
        }
    }

    #[inline]
    pub(super) fn get(&self, k: usize) -> usize {
        match self {
            Self::Run(range) => range.start + k,
            Self::Listed(listed) => listed[k],
        }
    }
}

/// Equally long contiguous lines, which are the rows or the columns of a matrix.
#[derive(Clone)]
pub(super) enum Lines<'a, T> {
    /// The columns of a view with unit row stride.
    Borrowed(MatRef<'a, T>),
    Packed {
        values: Arc<Vec<T>>,
        length: usize,
    },
    Separate(Arc<[Arc<Vec<T>>]>),
}

#[derive(Clone)]
pub(super) struct Dense<'a, T> {
    pub(super) lines: Lines<'a, T>,
    pub(super) lines_are_rows: bool,
}

impl<'a, T: Element> Dense<'a, T> {
    pub(super) fn from_view(view: MatRef<'a, T>) -> Self {
        // A single column is contiguous both ways, and is best read as one long line.
        if view.row_stride() == 1 {
            Self { lines: Lines::Borrowed(view), lines_are_rows: false }
        } else if view.col_stride() == 1 {
            Self { lines: Lines::Borrowed(view.transpose()), lines_are_rows: true }
        } else {
            let values = view.col_iter().flat_map(|column| column.iter().copied()).collect();
            Self {
                lines: Lines::Packed { values: Arc::new(values), length: view.nrows() },
                lines_are_rows: false,
            }
        }
    }

    #[inline]
    pub(super) fn line(&self, k: usize) -> &[T] {
        match &self.lines {
            Lines::Borrowed(view) => {
                view.col(k).try_as_col_major().expect("unit stride by construction").as_slice()
            }
            Lines::Packed { values, length } => &values[k * length..][..*length],
            Lines::Separate(lines) => &lines[k],
        }
    }

    /// The same storage if it borrows nothing.
    pub(super) fn shared(&self) -> Option<Dense<'static, T>> {
        let lines = match &self.lines {
            Lines::Borrowed(_) => return None,
            Lines::Packed { values, length } => Lines::Packed { values: values.clone(), length: *length },
            Lines::Separate(lines) => Lines::Separate(lines.clone()),
        };
        Some(Dense { lines, lines_are_rows: self.lines_are_rows })
    }

    /// Copies a block to `out`, whose rows (if `as_rows`) or columns start `stride` apart.
    pub(super) fn read<U: Element>(
        &self,
        rows: Positions,
        columns: Positions,
        as_rows: bool,
        out: &mut [U],
        stride: usize,
    ) {
        let (lines, within) = if self.lines_are_rows { (rows, columns) } else { (columns, rows) };
        if within.len() == 0 {
            return;
        }
        if as_rows == self.lines_are_rows {
            // Rows lie one after another, but columns far apart.
            let ahead = if self.lines_are_rows { 0 } else { LINES_AHEAD };
            (0..ahead).for_each(|k| self.prefetch_run(&lines, k, &within));
            for k in 0..lines.len() {
                if ahead > 0 {
                    self.prefetch_run(&lines, k + ahead, &within);
                }
                gather(self.line(lines.get(k)), &within, &mut out[k * stride..][..within.len()]);
            }
        } else {
            self.read_transposed(&lines, &within, out, stride);
        }
    }

    /// Prefetches a run of line `k` that is too short for the processor to notice it in time.
    #[inline]
    fn prefetch_run(&self, lines: &Positions, k: usize, within: &Positions) {
        if let Positions::Run(run) = within
            && run.len() <= SHORT_RUN
            && k < lines.len()
        {
            let values = &self.line(lines.get(k))[run.clone()];
            values.iter().step_by(CACHE_LINE / size_of::<T>()).chain(values.last()).for_each(prefetch);
        }
    }

    /// Sixteen lines at a time, so that each write fills a cache line.
    fn read_transposed<U: Element>(
        &self,
        lines: &Positions,
        within: &Positions,
        out: &mut [U],
        stride: usize,
    ) {
        // A last, short group repeats its last line.
        let group_at = |first: usize| -> [&[T]; GROUP] {
            std::array::from_fn(|g| {
                let line = self.line(lines.get((first + g).min(lines.len() - 1)));
                if let Positions::Run(run) = within { &line[run.clone()] } else { line }
            })
        };
        let mut next = None;
        for group in blocks(0..lines.len(), GROUP) {
            let sources = next.unwrap_or_else(|| group_at(group.start));
            next = (group.end < lines.len()).then(|| group_at(group.end));
            let out = &mut out[group.start..];
            let done = match within {
                Positions::Run(_) if group.len() == GROUP => {
                    write_tiles(&sources, next.as_ref(), out, stride)
                }
                _ => 0,
            };
            for k in done..within.len() {
                let position = if let Positions::Listed(listed) = within { listed[k] } else { k };
                write_across(&sources, position, &mut out[k * stride..][..group.len()]);
            }
        }
    }
}

/// Transposes as many whole tiles as the equally long `sources` have, and returns the positions that they cover.
///
/// The processor does not foresee sixteen short streams, so the same tile of the `next` lines is asked for meanwhile.
/// On rows of 100 columns that takes a third of the time.
#[inline(always)]
fn write_tiles<T: Element, U: Element>(
    sources: &[&[T]; GROUP],
    next: Option<&[&[T]; GROUP]>,
    out: &mut [U],
    stride: usize,
) -> usize {
    let length = sources[0].len();
    let ahead = next.filter(|_| length <= MAX_PREFETCHED_RUN);
    let whole = length / TILE * TILE;
    for start in (0..whole).step_by(TILE) {
        if let Some(lines) = ahead {
            lines.iter().for_each(|line| prefetch(&line[start]));
        }
        let tile: [&[T]; GROUP] = std::array::from_fn(|g| &sources[g][start..][..TILE]);
        for k in 0..TILE {
            let across: [U; GROUP] = std::array::from_fn(|g| U::narrow(tile[g][k].widen()));
            out[(start + k) * stride..][..GROUP].copy_from_slice(&across);
        }
    }
    if let Some(lines) = ahead {
        lines.iter().for_each(|line| prefetch(&line[length - 1]));
    }
    whole
}

/// Fills `out` with the values at `position` of as many `sources`.
#[inline(always)]
fn write_across<T: Element, U: Element>(sources: &[&[T]; GROUP], position: usize, out: &mut [U]) {
    let value = |g: usize| U::narrow(sources[g][position].widen());
    match <&mut [U; GROUP]>::try_from(&mut *out) {
        Ok(whole) => *whole = std::array::from_fn(value),
        Err(_) => out.iter_mut().enumerate().for_each(|(g, out)| *out = value(g)),
    }
}

fn gather<T: Element, U: Element>(line: &[T], positions: &Positions, out: &mut [U]) {
    match positions {
        Positions::Run(range) => {
            out.iter_mut().zip(&line[range.clone()]).for_each(|(o, v)| *o = U::narrow(v.widen()))
        }
        Positions::Listed(listed) => {
            out.iter_mut().zip(*listed).for_each(|(o, &k)| *o = U::narrow(line[k].widen()))
        }
    }
}
