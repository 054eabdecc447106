//! The trees laid out for batches: every value becomes a byte, and every test is applied to a tile of rows at once.
//!
//! Each row carries the number of its leaf so far. A step moves the rows of one leaf whose byte is in a range to a new
//! leaf: a few vector instructions for 32 or 64 rows, with no load that depends on the data and no jump.

use std::ops::Range;

use ml_core::internal::linalg::vectorize;
use ml_core::{Features, Result};
use ml_trees::engine::{Test, Tree, has_missing};

use super::bins::{Bins, MAX_BINS};

pub(super) const TILE: usize = 256;
const MISSING: u8 = u8::MAX;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Step {
    /// The position of the column among those in use.
    plane: u32,
    /// The bytes from `low` to `low + span` move.
    low: u8,
    span: u8,
    from: u8,
    to: u8,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Layout {
    /// The columns in use, each binned by just the thresholds or categories that some test names. A column of
    /// more categories than a byte holds has several.
    planes: Vec<(usize, Bins)>,
    steps: Vec<Step>,
    /// For each tree, its steps and the place of its first leaf in `values`.
    trees: Vec<(Range<usize>, usize)>,
    /// Padded, so that any byte can index the leaves of any tree.
    values: Vec<f64>,
}

fn planes_of(trees: &[Tree]) -> Option<Vec<(usize, Bins)>> {
    let mut planes = std::collections::BTreeMap::new();
    for (column, test) in trees.iter().flat_map(|tree| (0..tree.n_nodes()).filter_map(|node| tree.test(node)))
    {
        let is_numeric = matches!(*test, Test::Threshold { .. });
        let empty = || if is_numeric { Bins::Edges(Vec::new()) } else { Bins::Categories(Vec::new()) };
        match (planes.entry(column).or_insert_with(empty), &*test) {
            (Bins::Edges(edges), &Test::Threshold { threshold, .. }) => {
                edges.extend((threshold < f64::MAX).then_some(threshold))
            }
            (Bins::Categories(all), Test::Subset { categories, .. }) => all.extend(categories),
            _ => return None,
        }
    }
    for bins in planes.values_mut() {
        match bins {
            Bins::Edges(edges) => {
                edges.sort_unstable_by(f64::total_cmp);
                edges.dedup();
            }
            Bins::Categories(all) => {
                all.sort_unstable();
                all.dedup();
            }
        }
    }
    let mut narrow = Vec::new();
    for (column, bins) in planes {
        match bins {
            _ if bins.count() <= MAX_BINS => narrow.push((column, bins)),
            Bins::Categories(all) => {
                narrow.extend(all.chunks(MAX_BINS - 1).map(|some| (column, Bins::Categories(some.to_vec()))));
            }
            Bins::Edges(_) => return None,
        }
    }
    Some(narrow)
}

/// The branch of `test` whose rows are moved, and the ranges of their bytes.
fn moved(test: &Test, bins: &Bins) -> Option<(usize, Vec<(u8, u8)>)> {
    match (test, bins) {
        (&Test::Threshold { threshold, gaps_right }, Bins::Edges(edges)) => {
            let low = if threshold < f64::MAX {
                edges.partition_point(|&edge| edge <= threshold) as u8
            } else {
                MISSING
            };
            let high = if gaps_right { MISSING } else { MISSING - 1 };
            Some((1, Vec::from_iter((low <= high).then_some((low, high)))))
        }
        (Test::Subset { categories, gaps_right }, Bins::Categories(all)) => {
            let bytes =
                categories.iter().filter_map(|category| Some(all.binary_search(category).ok()? as u8));
            let bytes: Vec<u8> = bytes.chain((!gaps_right).then_some(MISSING)).collect();
            Some((0, bytes.chunk_by(|a, b| a + 1 == *b).map(|run| (run[0], run[run.len() - 1])).collect()))
        }
        _ => None,
    }
}

impl Layout {
    /// `None` if a column has too many thresholds, or a tree too many leaves, for a byte.
    pub(super) fn new(trees: &[Tree]) -> Option<Self> {
        let planes = planes_of(trees)?;
        let mut steps = Vec::new();
        let mut values = Vec::new();
        let mut places = Vec::new();
        for tree in trees {
            let first_step = steps.len();
            let first_value = values.len();
            let mut numbers = vec![0u8; tree.n_nodes()];
            let mut last = 0u8;
            values.resize(first_value + tree.n_nodes().div_ceil(2), 0.0);
            for node in 0..tree.n_nodes() {
                let from = numbers[node];
                let Some((column, test)) = tree.test(node) else {
                    values[first_value + usize::from(from)] = tree.value(node);
                    continue;
                };
                last = last.checked_add(1)?;
                numbers[tree.children(node)].fill(from);
                let first_plane = planes.partition_point(|plane| plane.0 < column);
                let own = planes[first_plane..].iter().take_while(|plane| plane.0 == column);
                for (plane, (_, bins)) in (first_plane..).zip(own) {
                    let (branch, ranges) = moved(&test, bins)?;
                    numbers[tree.children(node).start + branch] = last;
                    let step = |(low, high): (u8, u8)| Step {
                        plane: plane as u32,
                        low,
                        span: high - low,
                        from,
                        to: last,
                    };
                    steps.extend(ranges.into_iter().map(step));
                }
            }
            places.push((first_step..steps.len(), first_value));
        }
        values.resize(values.len() + 256, 0.0);
        Some(Self { planes, steps, trees: places, values })
    }

    /// The bytes of `rows`, by plane.
    fn bytes_of(&self, x: &Features, rows: Range<usize>) -> Result<Vec<[u8; TILE]>> {
        let mut planes = vec![[0u8; TILE]; self.planes.len()];
        let mut waiting = planes.iter_mut().zip(&self.planes).peekable();
        x.try_for_each_column(rows, |j, values| -> Result<()> {
            has_missing(values, x)?;
            while let Some((bytes, (_, bins))) = waiting.next_if(|(_, plane)| plane.0 == j) {
                bins.assign(values, MISSING, bytes);
            }
            Ok(())
        })?;
        Ok(planes)
    }

    /// Adds tree t to `sums[t % sums.len()]`, for at most [`TILE`] `rows`. An infinite value is an error.
    pub(super) fn add(&self, x: &Features, rows: Range<usize>, sums: &mut [[f64; TILE]]) -> Result<()> {
        let n = rows.len();
        let planes = self.bytes_of(x, rows)?;
        for (t, (steps, first_value)) in self.trees.iter().enumerate() {
            let leaves = leaves_of(&self.steps[steps.clone()], &planes);
            let values = &self.values[*first_value..][..256];
            let sums = &mut sums[t % sums.len()][..n];
            sums.iter_mut().zip(&leaves).for_each(|(sum, &leaf)| *sum += values[usize::from(leaf)]);
        }
        Ok(())
    }
}

fn leaves_of(steps: &[Step], planes: &[[u8; TILE]]) -> [u8; TILE] {
    vectorize(
        #[inline(always)]
        || {
            let mut leaves = [0; TILE];
            for &Step { plane, low, span, from, to } in steps {
                for (leaf, byte) in leaves.iter_mut().zip(&planes[plane as usize]) {
                    let moves = (*leaf == from) & (byte.wrapping_sub(low) <= span);
                    *leaf ^= (from ^ to) & u8::from(moves).wrapping_neg();
                }
            }
            leaves
        },
    )
}
