//! Putting the rows of a node in the order of one column: by counting where the ranks are few, else by sorting.

use super::ranks::{RankedColumn, with_ranks};
use super::scratch;
use super::view::{Measure, View};

/// A row, or the sum of rows that share a rank and a class.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    pub(super) rank: u32,
    pub(super) class: u32,
    pub(super) weight: f64,
    pub(super) value: f64,
}

/// Counting beats sorting up to this many cells for each row.
const CELLS_PER_ROW: usize = 6;

#[derive(Default)]
pub(super) struct Arranger {
    /// The rank of each row of the node, from `gather`.
    pub(super) ranks: Vec<u32>,
    words: Vec<u64>,
    spare: Vec<u64>,
    counts: Vec<u32>,
    /// All 0 between calls.
    cells: Vec<f64>,
    entries: Vec<Entry>,
}

impl Arranger {
    /// Reads the ranks of `rows`, and returns the least and the greatest.
    #[inline]
    pub(super) fn gather(&mut self, column: &RankedColumn, rows: &[u32]) -> (u32, u32) {
        let out = scratch(&mut self.ranks, rows.len());
        with_ranks!(column, |ranks| {
            out.iter_mut().zip(rows.iter().copied().map(rank_in(ranks))).fold(
                (u32::MAX, 0),
                |(low, high), (out, rank)| {
                    *out = rank;
                    (low.min(rank), high.max(rank))
                },
            )
        })
    }

    /// Stores `count` entries that are already in order.
    pub(super) fn keep(&mut self, count: usize, entries: impl Iterator<Item = Entry>) -> &mut [Entry] {
        let kept = scratch(&mut self.entries, count);
        kept.iter_mut().zip(entries).for_each(|(kept, entry)| *kept = entry);
        kept
    }

    /// The gathered rows by increasing rank, given that their ranks lie in `low..=high`.
    #[inline]
    pub(super) fn arrange(&mut self, view: &View, low: u32, high: u32) -> &mut [Entry] {
        let span = (high - low) as usize + 1;
        let n = view.items.len();
        let length = if span == 2 && view.measure == Measure::Variance && !view.min_leaf.counts_rows() {
            self.sum_two_ranks(view, low)
        } else if cells_for(view, span) <= CELLS_PER_ROW * n {
            count(view, (&self.ranks[..n], |rank| rank - low), low, span, &mut self.cells, &mut self.entries)
        } else {
            self.sort(view, low, high)
        };
        &mut self.entries[..length]
    }

    /// Whether the node is so large that narrowing the span of the ranks first would not pay.
    #[inline]
    pub(super) fn counts_at_once(view: &View, column: &RankedColumn) -> bool {
        cells_for(view, column.n_ranks) <= view.items.len()
    }

    /// As `gather` and then `arrange`, in one pass.
    pub(super) fn count_at_once(&mut self, view: &View, column: &RankedColumn, rows: &[u32]) -> &mut [Entry] {
        let Self { cells, entries, .. } = self;
        let length = with_ranks!(column, |ranks| count(
            view,
            (rows, rank_in(ranks)),
            0,
            column.n_ranks,
            cells,
            entries
        ));
        &mut entries[..length]
    }

    /// Sums in registers, since with two cells each addition to memory would wait for the last.
    fn sum_two_ranks(&mut self, view: &View, low: u32) -> usize {
        const MASKS: [[f64; 4]; 2] = [[1.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 1.0]];
        let add = |sums: &mut [f64; 4], rank: u32, item: &[f64; 2]| {
            let mask = &MASKS[(rank - low) as usize & 1];
            (0..4).for_each(|k| sums[k] += mask[k] * item[k % 2]);
        };
        let (ranks, last_rank) = self.ranks[..view.items.len()].as_chunks::<2>();
        let (items, last_item) = view.items.as_chunks::<2>();
        let mut even = [0.0; 4];
        let mut odd = [0.0; 4];
        for (ranks, items) in ranks.iter().zip(items) {
            add(&mut even, ranks[0], &items[0]);
            add(&mut odd, ranks[1], &items[1]);
        }
        last_rank.iter().zip(last_item).for_each(|(&rank, item)| add(&mut even, rank, item));
        for (k, entry) in scratch(&mut self.entries, 2).iter_mut().enumerate() {
            let [weight, value] = [2 * k, 2 * k + 1].map(|at| even[at] + odd[at]);
            *entry = Entry { rank: low + k as u32, class: 0, weight, value };
        }
        2
    }

    fn sort(&mut self, view: &View, low: u32, high: u32) -> usize {
        const WORTH_RADIX: usize = 96;
        let n = view.items.len();
        let mut words = scratch(&mut self.words, n);
        for ((word, &rank), position) in words.iter_mut().zip(&self.ranks).zip(0..) {
            *word = u64::from(rank - low) << 32 | position;
        }
        if n < WORTH_RADIX {
            words.sort_unstable();
        } else {
            words =
                radix_sort(words, scratch(&mut self.spare, n), &mut self.counts, (high - low).ilog2() + 1);
        }
        let has_classes = matches!(view.measure, Measure::Gini | Measure::Entropy);
        for (entry, &mut word) in scratch(&mut self.entries, n).iter_mut().zip(words) {
            let position = word as u32 as usize;
            let [weight, value] = view.items[position];
            let class = if has_classes { view.classes[position] } else { 0 };
            *entry = Entry { rank: low + (word >> 32) as u32, class, weight, value };
        }
        n
    }
}

#[inline(always)]
pub(super) fn rank_in<T: Copy + Into<u32>>(ranks: &[T]) -> impl Fn(u32) -> u32 {
    |row| ranks[row as usize].into()
}

/// Calls `add(cell(k), k)` for each k below `n` in order. It finds four cells before adding to any, since a load that
/// follows a store to a place not yet known has to wait, which halves the speed.
#[inline(always)]
fn scatter(n: usize, cell: impl Fn(usize) -> usize, mut add: impl FnMut(usize, usize)) {
    for first in (0..n / 4).map(|group| 4 * group) {
        let cells = [cell(first), cell(first + 1), cell(first + 2), cell(first + 3)];
        (0..4).for_each(|k| add(cells[k], first + k));
    }
    (n / 4 * 4..n).for_each(|k| add(cell(k), k));
}

/// How many cells it takes to count `span` ranks. Medians, and limits on rows, need an entry for each row.
#[inline]
fn cells_for(view: &View, span: usize) -> usize {
    match view.measure {
        _ if view.min_leaf.counts_rows() => usize::MAX,
        Measure::Variance => span,
        Measure::Gini | Measure::Entropy => span.saturating_mul(view.present.len()),
        Measure::Deviation => usize::MAX,
    }
}

/// Sums the rows by rank and class, and returns the number of entries. A rank lies `offset_of` its key above `low`.
fn count(
    view: &View,
    (keys, offset_of): (&[u32], impl Fn(u32) -> u32),
    low: u32,
    span: usize,
    cells: &mut Vec<f64>,
    entries: &mut Vec<Entry>,
) -> usize {
    let entries = scratch(entries, view.items.len().min(cells_for(view, span)) + 1);
    let mut length = 0;
    let mut emit = |entry: Entry| {
        entries[length] = entry;
        length += usize::from(entry.weight > 0.0);
    };
    let n = keys.len();
    let items = &view.items[..keys.len()];
    if view.measure == Measure::Variance {
        let cells = scratch(cells, 2 * span).as_chunks_mut::<2>().0;
        let add = |at: usize, k: usize| cells[at] = [cells[at][0] + items[k][0], cells[at][1] + items[k][1]];
        scatter(n, |k| offset_of(keys[k]) as usize, add);
        for (&[weight, value], rank) in cells.iter().zip(low..) {
            emit(Entry { rank, class: 0, weight, value });
        }
        cells.fill([0.0; 2]);
    } else {
        let width = view.present.len();
        let cells = scratch(cells, cells_for(view, span));
        let classes = &view.classes[..n];
        scatter(
            n,
            |k| offset_of(keys[k]) as usize * width + classes[k] as usize,
            |at, k| cells[at] += items[k][0],
        );
        for (cells, rank) in cells.chunks_exact(width).zip(low..) {
            cells
                .iter()
                .zip(0..)
                .for_each(|(&weight, class)| emit(Entry { rank, class, weight, value: 0.0 }));
        }
        cells.fill(0.0);
    }
    length
}

/// Sorts stably by the `bits` bits from bit 32 on, and returns whichever of the two buffers holds the result.
fn radix_sort<'a>(
    mut words: &'a mut [u64],
    mut spare: &'a mut [u64],
    counts: &mut Vec<u32>,
    bits: u32,
) -> &'a mut [u64] {
    let passes = bits.div_ceil((words.len().ilog2() + 1).min(11));
    let width = bits.div_ceil(passes);
    let counts = scratch(counts, 1 << width);
    for pass in 0..passes {
        let digit = |word: u64| (word >> (32 + pass * width)) as usize & ((1 << width) - 1);
        counts.fill(0);
        words.iter().for_each(|&word| counts[digit(word)] += 1);
        counts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for &word in &*words {
            let place = &mut counts[digit(word)];
            spare[*place as usize] = word;
            *place += 1;
        }
        std::mem::swap(&mut words, &mut spare);
    }
    words
}
