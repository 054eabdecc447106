//! The assignment of a run of rows. Hamerly's bounds skip those that cannot have changed cluster.

use std::ops::Range;

use ml_core::linalg::vectorize;

use super::nearest::{Centers, Nearest};
use crate::points::{Lane, Points, TILE};

/// Consecutive rows, from the start of a tile on.
pub(super) struct Piece {
    pub(super) first: usize,
    nearest: Vec<Nearest>,
    /// For each cluster, the weighted sum of its rows here, then their weight. Empty when they must be added afresh.
    pub(super) sums: Vec<f64>,
}

impl Piece {
    pub(super) fn new(rows: Range<usize>) -> Self {
        let unknown = Nearest { index: 0, upper: f64::INFINITY, lower: 0.0 };
        Self { first: rows.start, nearest: vec![unknown; rows.len()], sums: Vec::new() }
    }

    pub(super) fn labels(&self) -> impl Iterator<Item = u32> {
        self.nearest.iter().map(|nearest| nearest.index)
    }

    pub(super) fn forget_sums(&mut self) {
        self.sums.clear();
    }

    /// Brings the labels and sums up to date, after each centre made its move and the others at most theirs.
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
                let (mut doubtful, mut count) = (vec![0; self.nearest.len()], 0);
                for (r, row) in self.nearest.iter_mut().enumerate() {
                    row.upper += moves[row.index as usize];
                    row.lower -= others_moved[row.index as usize];
                    doubtful[count] = r;
                    count += usize::from(row.upper >= row.lower);
                }
                self.reassign(points, centers, &doubtful[..count]);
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
    fn reassign(&mut self, points: &Points, centers: &Centers<'_>, doubtful: &[usize]) {
        if !points.is_tiled() {
            for batch in doubtful.chunks(TILE) {
                let numbers: Vec<usize> = batch.iter().map(|r| self.first + r).collect();
                for (&r, &found) in batch.iter().zip(&centers.nearest_of_rows(points, &numbers)) {
                    self.place(points, r, found);
                }
            }
            return;
        }
        // Gathering a row costs about as much as scoring eight centres, so a large share is not worth picking out.
        if doubtful.len() * (centers.count() + 8) > self.nearest.len() * centers.count() {
            for start in (0..self.nearest.len()).step_by(TILE) {
                let found = centers.nearest(points.tile((self.first + start) / TILE));
                for (r, &found) in (start..self.nearest.len()).zip(&found) {
                    self.place(points, r, found);
                }
            }
            return;
        }
        let mut tile = vec![Lane::default(); points.n_columns];
        for batch in doubtful.chunks(TILE) {
            for (slot, &r) in (0..TILE).zip(batch) {
                for (lane, &value) in tile.iter_mut().zip(points.row(self.first + r)) {
                    lane.0[slot] = value;
                }
            }
            for (&r, &found) in batch.iter().zip(&centers.nearest(&tile)) {
                self.place(points, r, found);
            }
        }
    }

    /// Records what was `found` for row `r`, and moves the row between the sums if its cluster changed.
    #[inline(always)]
    fn place(&mut self, points: &Points, r: usize, found: Nearest) {
        if found.index != self.nearest[r].index && !self.sums.is_empty() {
            let left = self.add(points, r, -1.0);
            self.nearest[r] = found;
            self.add(points, r, 1.0);
            // If the row was nearly all of its cluster, what is left of the sum may be only rounding.
            if left < 1e-3 * points.share(self.first + r) {
                self.forget_sums();
            }
        }
        self.nearest[r] = found;
    }

    /// Adds `sign` times row `r` to the sums of its cluster, and returns the cluster's weight.
    #[inline(always)]
    fn add(&mut self, points: &Points, r: usize, sign: f64) -> f64 {
        let (i, d) = (self.first + r, points.n_columns);
        let (share, sums) =
            (sign * points.share(i), &mut self.sums[self.nearest[r].index as usize * (d + 1)..][..=d]);
        for (sum, value) in sums.iter_mut().zip(points.row(i)) {
            *sum += share * value;
        }
        sums[d] += share;
        sums[d]
    }
}
