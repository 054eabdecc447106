//! Taking many rows down one tree in step, so that no load waits for the one before it.

use super::room;

/// The working space of a descent.
#[derive(Debug, Default)]
pub(super) struct Descent {
    /// The rows that have not reached a leaf, each with its node.
    moving: Vec<[u32; 2]>,
    leaves: Vec<u32>,
}

impl Descent {
    /// The leaf of each of `count` rows. `step(row, node)` is the next node, and a leaf itself.
    ///
    /// Each pass takes every unfinished row a few levels down, several abreast, and drops those that are in a leaf.
    #[inline(always)]
    pub(super) fn run(
        &mut self,
        mut count: usize,
        step: impl Fn(usize, u32) -> u32,
        is_leaf: impl Fn(u32) -> bool,
    ) -> &[u32] {
        const LEVELS: usize = 4;
        const ABREAST: usize = 32;
        // So many rows are read before any is written back, or each load would wait for the store before it.
        const HELD: usize = 8;
        let (leaves, moving) = (room(&mut self.leaves, count), room(&mut self.moving, count + HELD));
        moving.iter_mut().zip(0..).for_each(|(slot, row)| *slot = [row, 0]);
        while count > 0 {
            // The last group is filled up with copies of the first row.
            let (first, padded) = (moving[0], count.next_multiple_of(HELD));
            moving[count..padded].fill(first);
            for group in moving[..padded].as_chunks_mut::<HELD>().0.chunks_mut(ABREAST / HELD) {
                for _ in 0..LEVELS {
                    for held in &mut *group {
                        for [row, at] in held {
                            *at = step(*row as usize, *at);
                        }
                    }
                }
            }
            let mut kept = 0;
            for group in ml_core::parallel::blocks(0..count, HELD) {
                let held: [[u32; 2]; HELD] = std::array::from_fn(|k| moving[group.start + k]);
                let goes_on = held.map(|[_, at]| !is_leaf(at));
                for (&[row, at], goes_on) in held[..group.len()].iter().zip(goes_on) {
                    (leaves[row as usize], moving[kept]) = (at, [row, at]);
                    kept += usize::from(goes_on);
                }
            }
            count = kept;
        }
        leaves
    }
}
