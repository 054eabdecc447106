//! Moving the rows of a node to its children.

use std::hint::select_unpredictable;

use super::search::Split;
use super::table::{Sample, Table};
use crate::engine::scratch;

const GROUP: usize = u64::BITS as usize;

/// The start of a row, and its code or rank in a column.
pub(super) type Neighbour = [u32; 2];

/// Copies `samples` to `out`, sorted stably by side. Returns how many go left, and the rows nearest to the cut.
///
/// All sides are found before any row moves, since a load that follows a store to a place not yet known has to wait.
#[inline(always)]
pub(super) fn partition<T: Copy>(
    table: &Table,
    split: &Split,
    samples: &[Sample<T>],
    out: &mut [Sample<T>],
    sides: &mut Vec<u64>,
) -> (usize, [Neighbour; 2]) {
    if let [first, second] = samples {
        let neighbour = |sample: &Sample<T>| [sample.start, table.code(sample.start, &split.field)];
        let neighbours = [neighbour(first), neighbour(second)];
        let left = usize::from(neighbours[0][1] > split.last_left);
        (out[0], out[1]) = (samples[left], samples[1 - left]);
        return (1, [neighbours[left], neighbours[1 - left]]);
    }
    let sides = scratch(sides, samples.len().div_ceil(GROUP));
    let neighbours = find_sides(table, split, samples, sides);
    let n_left = sides.iter().map(|bits| bits.count_ones() as usize).sum();
    move_rows(samples, sides, n_left, out);
    (n_left, neighbours)
}

/// Sets a bit for each row that goes left.
#[inline(always)]
fn find_sides<T>(table: &Table, split: &Split, samples: &[Sample<T>], sides: &mut [u64]) -> [Neighbour; 2] {
    let field = split.field;
    let words = &table.words[field.word as usize..];
    // A key has the code in its top bits, where a rotation wraps by itself, and the row in its low half.
    let bits = field.mask.count_ones();
    let raise = u64::BITS - bits - field.shift;
    let code_mask = u64::MAX << (u64::BITS - bits);
    let step = 1 << (u64::BITS - bits);
    // Measured from the first code on the right, and wrapping, the nearest keys are the greatest and the least.
    let origin = u64::from(split.last_left + 1 - field.rotation).wrapping_mul(step);
    let first_left = (u64::from(split.last_left + 1) * step).wrapping_neg();
    let mut greatest = 0;
    let mut least = u64::MAX;
    for (group, sides) in samples.chunks(GROUP).zip(sides) {
        let mut lefts = 0;
        for sample in group.iter().rev() {
            let code = u64::from(words[sample.start as usize]) << raise & code_mask;
            let key = (code | u64::from(sample.start)).wrapping_sub(origin);
            greatest = select_unpredictable(key > greatest, key, greatest);
            least = select_unpredictable(key < least, key, least);
            lefts = 2 * lefts + u64::from(key >= first_left);
        }
        *sides = lefts;
    }
    let neighbour = |key: u64| [key as u32, (key.wrapping_sub(first_left) >> (u64::BITS - bits)) as u32];
    [neighbour(greatest), neighbour(least)]
}

#[inline(always)]
fn move_rows<T: Copy>(samples: &[Sample<T>], sides: &[u64], n_left: usize, out: &mut [Sample<T>]) {
    let mut left = 0;
    let mut next = n_left;
    for (group, &sides) in samples.chunks(GROUP).zip(sides) {
        let mut lefts = sides;
        for sample in group {
            let goes_left = lefts & 1;
            out[select_unpredictable(goes_left == 1, left, next - left)] = *sample;
            (left, next, lefts) = (left + goes_left as usize, next + 1, lefts >> 1);
        }
    }
}
