//! Lloyd's iteration, with Hamerly's bounds to skip the rows that cannot change cluster.

use ml_core::linalg::{argmax, vectorize};
use ml_core::{Context, FitReport, Matrix, Result, StopReason};
use rayon::prelude::*;

use super::nearest::{Centres, Nearest};
use crate::points::{Lane, Points, TILE, squared_distance};

/// Where a run ended, in the frame of the points.
pub(crate) struct Clustering {
    pub(crate) centres: Matrix,
    pub(crate) labels: Vec<u32>,
    /// Its history is the mean squared distance to the nearest centre.
    pub(crate) report: FitReport,
}

struct Lloyd<'a> {
    points: &'a Points,
    centres: Matrix,
    /// How far each centre has moved since the bounds were last brought up to date.
    moves: Vec<f64>,
    nearest: Vec<Nearest>,
}

/// Iterates from `centres` until their squared moves sum to at most `tol` times the mean variance of the columns.
/// The observer sees the objective times `unit`.
pub(crate) fn run(
    points: &Points,
    centres: Matrix,
    max_iter: usize,
    tol: f64,
    unit: f64,
    context: &Context<'_>,
) -> Result<Clustering> {
    let unknown = Nearest { index: 0, upper: f64::INFINITY, lower: 0.0 };
    let mut lloyd =
        Lloyd { points, moves: vec![0.0; centres.n_rows()], centres, nearest: vec![unknown; points.n_rows] };
    let (mut history, mut stop) = (Vec::new(), StopReason::IterationLimit);
    while history.len() < max_iter && stop != StopReason::Converged {
        let (spread, refilled) = lloyd.step();
        history.push(spread);
        context.progress("iteration", history.len(), max_iter, Some(spread * unit))?;
        let moved: f64 = lloyd.moves.iter().map(|step| step * step).sum();
        if !refilled && moved <= tol * points.variance / points.n_columns as f64 {
            stop = StopReason::Converged;
        }
    }
    lloyd.assign();
    let iterations = history.len();
    history.push(lloyd.distances().iter().enumerate().map(|(i, distance)| points.share(i) * distance).sum());
    let labels = lloyd.nearest.iter().map(|nearest| nearest.index).collect();
    Ok(Clustering { centres: lloyd.centres, labels, report: FitReport::new(stop, iterations, history) })
}

impl Lloyd<'_> {
    /// Moves each centre to the mean of its rows. Returns the objective there, and whether a cluster was empty.
    fn step(&mut self) -> (f64, bool) {
        let (sums, d) = (self.assign(), self.points.n_columns);
        let mut means = self.centres.clone();
        let (mut empty, mut overall, mut between) = (Vec::new(), vec![0.0; d], 0.0);
        for (k, sums) in sums.chunks_exact(d + 1).enumerate() {
            if sums[d] == 0.0 {
                empty.push(k);
                continue;
            }
            for j in 0..d {
                means[(k, j)] = sums[j] / sums[d];
                overall[j] += sums[j];
                between += sums[j] * means[(k, j)];
            }
        }
        between -= overall.iter().map(|mean| mean * mean).sum::<f64>();
        if !empty.is_empty() {
            self.refill(&empty, &mut means);
        }
        self.moves = means
            .rows()
            .zip(self.centres.rows())
            .map(|(new, old)| squared_distance(new, old).sqrt())
            .collect();
        self.centres = means;
        ((self.points.variance - between).max(0.0), !empty.is_empty())
    }

    /// Puts each `empty` cluster on the row that is farthest from its centre.
    fn refill(&self, empty: &[usize], means: &mut Matrix) {
        let mut distances = self.distances();
        for &k in empty {
            let farthest = self.points.row(argmax(&distances));
            means.row_mut(k).copy_from_slice(farthest);
            for (i, distance) in distances.iter_mut().enumerate() {
                *distance = distance.min(squared_distance(self.points.row(i), farthest));
            }
        }
    }

    /// The squared distance from each row to its centre.
    fn distances(&self) -> Vec<f64> {
        let distance = |(i, nearest): (usize, &Nearest)| {
            squared_distance(self.points.row(i), self.centres.row(nearest.index as usize))
        };
        self.nearest.par_iter().enumerate().with_min_len(4096).map(distance).collect()
    }

    /// Assigns every row, and returns for each cluster the weighted sum of its rows, then their weight.
    fn assign(&mut self) -> Vec<f64> {
        let (points, k, d) = (self.points, self.centres.n_rows(), self.points.n_columns);
        let (centres, moves) = (Centres::new(&self.centres), &self.moves);
        let fastest = argmax(moves);
        let runner_up = (0..k).filter(|&c| c != fastest).map(|c| moves[c]).fold(0.0, f64::max);
        let others_moved: Vec<f64> =
            (0..k).map(|c| if c == fastest { runner_up } else { moves[fastest] }).collect();
        let grain = (8 * k).max(2048).next_multiple_of(TILE);
        let piece = |(piece, nearest): (usize, &mut [Nearest])| {
            vectorize(
                #[inline(always)]
                || {
                    let first = piece * grain;
                    let (mut doubtful, mut count) = (vec![0; nearest.len()], 0);
                    for (r, row) in nearest.iter_mut().enumerate() {
                        row.upper += moves[row.index as usize];
                        row.lower -= others_moved[row.index as usize];
                        doubtful[count] = r;
                        count += usize::from(row.upper >= row.lower);
                    }
                    reassign(points, &centres, first, &doubtful[..count], nearest);
                    let mut sums = vec![0.0; k * (d + 1)];
                    for (i, row) in (first..).zip(&*nearest) {
                        let (share, sums) =
                            (points.share(i), &mut sums[row.index as usize * (d + 1)..][..=d]);
                        add_scaled(share, points.row(i), &mut sums[..d]);
                        sums[d] += share;
                    }
                    sums
                },
            )
        };
        let parts: Vec<Vec<f64>> = self.nearest.par_chunks_mut(grain).enumerate().map(piece).collect();
        let mut total = vec![0.0; k * (d + 1)];
        parts.iter().for_each(|part| ml_core::linalg::axpy(1.0, part, &mut total));
        total
    }
}

/// Finds the nearest centre of the `doubtful` ones among the rows from `first` on.
#[inline(always)]
fn reassign(
    points: &Points,
    centres: &Centres<'_>,
    first: usize,
    doubtful: &[usize],
    nearest: &mut [Nearest],
) {
    // Gathering rows costs about as much as scoring a few centres, so most of a piece is not worth picking out.
    if 4 * doubtful.len() > 3 * nearest.len() {
        for (t, rows) in (first / TILE..).zip(nearest.chunks_mut(TILE)) {
            let count = rows.len();
            rows.copy_from_slice(&centres.nearest(points.tile(t))[..count]);
        }
        return;
    }
    let mut tile = vec![Lane::default(); points.n_columns];
    for batch in doubtful.chunks(TILE) {
        for (slot, &r) in (0..TILE).zip(batch) {
            for (lane, &value) in tile.iter_mut().zip(points.row(first + r)) {
                lane.0[slot] = value;
            }
        }
        for (&r, found) in batch.iter().zip(&centres.nearest(&tile)) {
            nearest[r] = *found;
        }
    }
}

/// `sums` += `factor` · `row`, in runs of eight so that short rows use vectors too.
#[inline(always)]
fn add_scaled(factor: f64, row: &[f64], sums: &mut [f64]) {
    let ((row_runs, row_rest), (sum_runs, sum_rest)) = (row.as_chunks::<8>(), sums.as_chunks_mut::<8>());
    for (sums, row) in sum_runs.iter_mut().zip(row_runs) {
        *sums = std::array::from_fn(|l| factor.mul_add(row[l], sums[l]));
    }
    for (sum, value) in sum_rest.iter_mut().zip(row_rest) {
        *sum = factor.mul_add(*value, *sum);
    }
}

#[cfg(test)]
mod tests {
    use ml_core::{Dataset, Features};

    use super::*;
    use crate::points::Scaling;

    #[test]
    fn empty_clusters_move_to_the_farthest_rows() -> Result<()> {
        let data = Dataset::unlabelled(Features::from_column(&[-9.0, -1.0, 0.0, 1.0, 9.0]));
        let points = Points::new(&data, Scaling::Exact, "k-means")?;
        let found =
            run(&points, Matrix::from_column(vec![0.0, 100.0, 200.0]), 10, 0.0, 1.0, &Context::new())?;
        assert_eq!(found.labels, [1, 0, 0, 0, 2]);
        Ok(())
    }
}
