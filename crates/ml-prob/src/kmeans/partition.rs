//! The assignment of a run of rows. Hamerly's bounds skip those that cannot have changed cluster.
//!
//! Hamerly (2010), "Making k-means even faster".

use std::ops::Range;

use ml_core::internal::linalg::vectorize;

use super::nearest::{Centers, Nearest};
use crate::points::{Lane, Points, TILE};

/// Consecutive rows, from the start of a tile on.
pub(super) struct Partition {
    pub(super) first: usize,
    nearest: Vec<Nearest>,
    /// For each cluster, the weighted sum of its rows here, then their weight. Empty when they must be added afresh.
    pub(super) sums: Vec<f64>,
}

impl Partition {
    pub(super) fn new(rows: Range<usize>) -> Self {
        let unknown = Nearest { index: 0, upper: f64::INFINITY, lower: 0.0 };
        Self { first: rows.start, nearest: vec![unknown; rows.len()], sums: Vec::new() }
    }

    pub(super) fn labels(&self) -> impl Iterator<Item = u32> {
        self.nearest.iter().map(|nearest| nearest.index)
    }

    pub(super) fn tied(&self) -> impl Iterator<Item = usize> {
        (self.first..).zip(&self.nearest).filter(|(_, row)| row.upper >= row.lower).map(|(i, _)| i)
    }

    pub(super) fn clear_sums(&mut self) {
        self.sums.clear();
    }

    /// Updates the labels and sums. Centre c has moved by `moves[c]`, and every other by at most `others_moved[c]`.
    ///
    /// By the triangle inequality, a row of cluster c stays there if `upper + moves[c] < lower − others_moved[c]`.
    pub(super) fn assign(
        &mut self,
        points: &Points,
        centers: &Centers<'_>,
        moves: &[f64],
        others_moved: &[f64],
    ) {
        vectorize(
            #[inline(always)]
            || {
                let mut candidates = Vec::with_capacity(self.nearest.len());
                for (t, rows) in self.nearest.chunks_mut(TILE).enumerate() {
                    // Bits first, since a load that follows a store to a place not yet known has to wait.
                    let mut bits = 0u32;
                    for row in rows.iter_mut().rev() {
                        row.upper += moves[row.index as usize];
                        row.lower -= others_moved[row.index as usize];
                        bits = 2 * bits + u32::from(row.upper >= row.lower);
                    }
                    candidates.extend((0..bits.count_ones()).map(|_| {
                        let r = t * TILE + bits.trailing_zeros() as usize;
                        bits &= bits - 1;
                        r
                    }));
                }
                self.reassign(points, centers, &candidates);
                if self.sums.is_empty() {
                    self.sums.resize(moves.len() * (points.n_columns + 1), 0.0);
                    for r in 0..self.nearest.len() {
                        self.add(points, r, 1.0);
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn reassign(&mut self, points: &Points, centers: &Centers<'_>, candidates: &[usize]) {
        if !points.is_tiled() {
            for batch in candidates.chunks(TILE) {
                let numbers: Vec<usize> = batch.iter().map(|r| self.first + r).collect();
                for (&r, &found) in batch.iter().zip(&centers.nearest_of_rows(points, &numbers)) {
                    self.set_nearest(points, r, found);
                }
            }
            return;
        }
        // Gathering a row costs about as much as scoring eight centres, so a large fraction is not worth picking out.
        if candidates.len() * (centers.count() + 8) > self.nearest.len() * centers.count() {
            for start in (0..self.nearest.len()).step_by(TILE) {
                let found = centers.nearest(points.tile((self.first + start) / TILE));
                for (r, &found) in (start..self.nearest.len()).zip(&found) {
                    self.set_nearest(points, r, found);
                }
            }
            return;
        }
        let mut tile = vec![Lane::default(); points.n_columns];
        for batch in candidates.chunks(TILE) {
            for (slot, &r) in (0..TILE).zip(batch) {
                for (lane, &value) in tile.iter_mut().zip(points.row(self.first + r)) {
                    lane.0[slot] = value;
                }
            }
            for (&r, &found) in batch.iter().zip(&centers.nearest(&tile)) {
                self.set_nearest(points, r, found);
            }
        }
    }

    /// Records what was `found` for row `r`, and moves the row between the sums if its cluster changed.
    #[inline(always)]
    fn set_nearest(&mut self, points: &Points, r: usize, found: Nearest) {
        if found.index != self.nearest[r].index && !self.sums.is_empty() {
            let remaining = self.add(points, r, -1.0);
            self.nearest[r] = found;
            self.add(points, r, 1.0);
            // If the row was nearly all of its cluster, what is left of the sum may be only rounding.
            if remaining < 1e-3 * points.weight(self.first + r) {
                self.clear_sums();
            }
        }
        self.nearest[r] = found;
    }

    /// Adds `sign` times row `r` to the sums of its cluster, and returns the cluster's weight.
    #[inline(always)]
    fn add(&mut self, points: &Points, r: usize, sign: f64) -> f64 {
        let i = self.first + r;
        let d = points.n_columns;
        let weight = sign * points.weight(i);
        let sums = &mut self.sums[self.nearest[r].index as usize * (d + 1)..][..=d];
        for (sum, value) in sums.iter_mut().zip(points.row(i)) {
            *sum += weight * value;
        }
        sums[d] += weight;
        sums[d]
    }
}
