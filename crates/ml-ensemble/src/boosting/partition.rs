//! Which leaf of the growing tree each row is in.
//!
//! A leaf is a sparse bit set, so a split costs a few vector instructions for each block of 64 rows that it touches.
//! Only the leaves that are counted have their rows listed.

use std::ops::Range;

use ml_core::internal::linalg::vectorize;

use super::bins::Codes;
use super::leaf_numbers::{self, Planes};

const BLOCK: usize = 64;
/// With more rows than this in the average block, they are listed a byte at a time.
const DENSE: usize = 8;

/// For each byte, the positions of its set bits.
static SET_BITS: [[u8; 8]; 256] = {
    let mut positions = [[0; 8]; 256];
    let mut byte = 0usize;
    while byte < 256 {
        let mut rest = byte;
        let mut place = 0;
        while rest != 0 {
            positions[byte][place] = rest.trailing_zeros() as u8;
            (rest, place) = (rest & (rest - 1), place + 1);
        }
        byte += 1;
    }
    positions
};

/// The rows from `first` on that a leaf has, a bit each; at least one.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct Block {
    first: u32,
    members: u64,
}

pub(super) struct Partition {
    n_rows: usize,
    /// Each leaf has a range, in which they are sorted. Those from `used` on are spare.
    blocks: Vec<Block>,
    used: usize,
    leaves: Vec<Range<usize>>,
    /// By block; all 0 between trees.
    planes: Vec<Planes>,
}

impl Partition {
    pub(super) fn new(n_rows: usize) -> Self {
        let n_blocks = n_rows.div_ceil(BLOCK);
        let blocks = vec![Block::default(); n_blocks];
        Self { n_rows, blocks, used: 0, leaves: Vec::new(), planes: vec![Planes::default(); n_blocks] }
    }

    /// Puts every row in leaf 0.
    pub(super) fn reset(&mut self) {
        for (block, first) in self.blocks.iter_mut().zip((0..self.n_rows).step_by(BLOCK)) {
            *block = Block {
                first: first as u32,
                members: u64::MAX >> (first + BLOCK).saturating_sub(self.n_rows),
            };
        }
        self.used = self.n_rows.div_ceil(BLOCK);
        self.leaves.clear();
        self.leaves.push(0..self.used);
    }

    pub(super) fn is_whole(&self) -> bool {
        self.leaves.len() == 1
    }

    pub(super) fn n_blocks(&self, leaf: usize) -> usize {
        self.leaves[leaf].len()
    }

    /// The sorted rows of `leaf`, written to `buffer`.
    pub(super) fn rows_of<'a>(&self, leaf: usize, buffer: &'a mut Vec<u32>) -> &'a [u32] {
        list(&self.blocks[self.leaves[leaf].clone()], buffer)
    }

    /// The rows of `leaf` whose bins go left stay in it, and the others form the next leaf.
    ///
    /// Row 0 is `first_row` of `codes`, and `goes_left` has at least 256 entries.
    pub(super) fn split(&mut self, leaf: usize, codes: &Codes, first_row: usize, goes_left: &[bool]) {
        let range = self.leaves[leaf].clone();
        self.blocks.resize(self.blocks.len().max(self.used + range.len()), Block::default());
        let (used, spare) = self.blocks.split_at_mut(self.used);
        let own = &mut used[range.clone()];
        let [left, right] = match codes {
            Codes::Narrow(codes) => divide_by_bytes(own, spare, &codes[first_row..], goes_left),
            Codes::Wide(codes) => {
                divide(own, spare, |block| one_by_one(block, &codes[first_row..], goes_left))
            }
        };
        self.leaves[leaf].end = range.start + left;
        self.leaves.push(self.used..self.used + right);
        self.used += right;
    }

    /// Adds each leaf's step to the `scores` of its rows.
    pub(super) fn add_steps(&mut self, steps: &[f64], scores: &mut [f64]) {
        if steps.len() > 256 {
            let mut buffer = Vec::new();
            for (leaf, step) in steps.iter().enumerate() {
                self.rows_of(leaf, &mut buffer).iter().for_each(|&row| scores[row as usize] += step);
            }
            return;
        }
        let planes = &mut self.planes[..];
        for (leaf, range) in self.leaves.iter().enumerate().skip(1) {
            let pattern = leaf_numbers::pattern(leaf);
            let blocks = &self.blocks[range.clone()];
            vectorize(
                #[inline(always)]
                || {
                    for &Block { first, members } in blocks {
                        leaf_numbers::mark(&mut planes[first as usize / BLOCK], members, &pattern);
                    }
                },
            );
        }
        leaf_numbers::add_steps(planes, steps, scores);
    }
}

/// Writes a fixed number of rows at a time, whose surplus the next write covers, so that few jumps depend on the data.
fn list<'a>(blocks: &[Block], buffer: &'a mut Vec<u32>) -> &'a [u32] {
    vectorize(
        #[inline(always)]
        move || {
            let mut count = 0;
            for block in blocks {
                count += block.members.count_ones() as usize;
            }
            buffer.resize(buffer.len().max(count + BLOCK + 8), 0);
            let mut end = 0;
            for &Block { first, mut members } in blocks {
                let rows = &mut buffer[end..end + BLOCK + 8];
                let size = members.count_ones() as usize;
                if count > DENSE * blocks.len() {
                    let mut place = 0;
                    for (k, byte) in members.to_le_bytes().into_iter().enumerate() {
                        let positions = SET_BITS[usize::from(byte)];
                        for (row, position) in rows[place % BLOCK..][..8].iter_mut().zip(positions) {
                            *row = first + 8 * k as u32 + u32::from(position);
                        }
                        place += byte.count_ones() as usize;
                    }
                } else {
                    for group in rows.as_chunks_mut::<6>().0 {
                        for row in group {
                            *row = first.wrapping_add(members.trailing_zeros());
                            members &= members.wrapping_sub(1);
                        }
                        if members == 0 {
                            break;
                        }
                    }
                }
                end += size;
            }
            &buffer[..count]
        },
    )
}

/// Keeps in `blocks` the rows that `lefts` names, moves the others to `spare`, and returns how many blocks each has.
#[inline(always)]
fn divide(blocks: &mut [Block], spare: &mut [Block], lefts: impl Fn(Block) -> u64) -> [usize; 2] {
    let mut left = 0;
    let mut right = 0;
    for k in 0..blocks.len() {
        let block = blocks[k];
        let staying = block.members & lefts(block);
        blocks[left] = Block { members: staying, ..block };
        spare[right] = Block { members: block.members ^ staying, ..block };
        left += usize::from(staying != 0);
        right += usize::from(staying != { block.members });
    }
    [left, right]
}

/// The rows of `block` that go left.
fn one_by_one(block: Block, codes: &[impl Copy + Into<usize>], goes_left: &[bool]) -> u64 {
    let mut rest = block.members;
    let mut lefts = 0;
    while rest != 0 {
        let bit = rest.trailing_zeros();
        lefts |= u64::from(goes_left[codes[(block.first + bit) as usize].into()]) << bit;
        rest &= rest - 1;
    }
    lefts
}

fn divide_by_bytes(
    blocks: &mut [Block],
    spare: &mut [Block],
    codes: &[u8],
    goes_left: &[bool],
) -> [usize; 2] {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = ml_core::internal::linalg::avx2() {
        return simd.vectorize(
            #[inline(always)]
            || {
                let set = super::byte_set::ByteSet::new(simd, goes_left);
                divide(
                    blocks,
                    spare,
                    #[inline(always)]
                    |block| match codes[block.first as usize..].first_chunk() {
                        Some(codes) => set.members_among(codes),
                        None => one_by_one(block, codes, goes_left),
                    },
                )
            },
        );
    }
    divide(blocks, spare, |block| one_by_one(block, codes, goes_left))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaves_have_the_rows_that_a_plain_filter_gives() {
        for n in [1, 63, 64, 65, 1000, 5003] {
            let codes = Vec::from_iter((0..n + 7).map(|i: usize| (i * i / 3 + i) as u8));
            let wide = Codes::Wide(codes.iter().map(|&code| code.into()).collect());
            for column in [Codes::Narrow(codes.clone()), wide] {
                let mut partition = Partition::new(n);
                partition.reset();
                let mut expected = vec![Vec::from_iter(0..n as u32)];
                for (leaf, every) in [(0, 2), (1, 29), (0, 3), (2, 1), (3, 300), (4, 5)] {
                    let goes_left =
                        Vec::from_iter((0..256usize).map(|code| (code + code / 16 + 1) % every == 0));
                    partition.split(leaf, &column, 7, &goes_left);
                    let (left, right) =
                        expected[leaf].iter().partition(|&&row| goes_left[column.get(7 + row as usize)]);
                    expected[leaf] = left;
                    expected.push(right);
                }
                for (leaf, rows) in expected.iter().enumerate() {
                    assert_eq!(partition.rows_of(leaf, &mut Vec::new()), rows);
                }
                let mut scores = vec![1.0; n];
                partition.add_steps(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0], &mut scores);
                for (rows, score) in expected.iter().zip(1..) {
                    assert!(rows.iter().all(|&row| scores[row as usize] == f64::from(score)));
                }
            }
        }
    }
}
