//! Lloyd's iteration.

use ml_core::linalg::{argmax, axpy, vectorize};
use ml_core::{Context, FitReport, Matrix, Result, StopReason, parallel};
use rayon::prelude::*;

use super::nearest::Centers;
use super::piece::Piece;
use crate::points::{Points, TILE, squared_distance};

/// Where a run ended, in the frame of the points.
pub(crate) struct Clustering {
    pub(crate) centers: Matrix,
    pub(crate) labels: Vec<u32>,
    /// Its history is the mean squared distance to the nearest centre.
    pub(crate) report: FitReport,
}

struct Lloyd<'a> {
    points: &'a Points,
    centers: Matrix,
    /// How far each centre has moved since the bounds were last brought up to date.
    moves: Vec<f64>,
    pieces: Vec<Piece>,
}

/// Iterates from `centers` until their squared moves sum to at most `tol` times the mean variance of the columns.
/// The observer sees the objective times `unit`.
pub(crate) fn run(
    points: &Points,
    centers: Matrix,
    max_iter: usize,
    tol: f64,
    unit: f64,
    context: &Context<'_>,
) -> Result<Clustering> {
    let grain = (8 * centers.n_rows()).next_multiple_of(TILE).max(points.tiles_per_piece() * TILE);
    let pieces = parallel::blocks(0..points.n_rows, grain).map(Piece::new).collect();
    let mut lloyd = Lloyd { points, moves: vec![0.0; centers.n_rows()], centers, pieces };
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
    let labels = lloyd.pieces.iter().flat_map(Piece::labels).collect();
    Ok(Clustering { centers: lloyd.centers, labels, report: FitReport::new(stop, iterations, history) })
}

impl Lloyd<'_> {
    /// Moves each centre to the mean of its rows. Returns the objective there, and whether a cluster was empty.
    fn step(&mut self) -> (f64, bool) {
        let (sums, d) = (self.assign(), self.points.n_columns);
        let mut means = self.centers.clone();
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
            // Taking a far row out of a sum would leave its rounding error behind.
            self.pieces.iter_mut().for_each(Piece::forget_sums);
        }
        self.moves = means
            .rows()
            .zip(self.centers.rows())
            .map(|(new, old)| squared_distance(new, old).sqrt())
            .collect();
        self.centers = means;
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
        let of_piece = |piece: &Piece| -> Vec<f64> {
            let mut distances = Vec::new();
            vectorize(
                #[inline(always)]
                || {
                    for (i, label) in (piece.first..).zip(piece.labels()) {
                        distances
                            .push(squared_distance(self.points.row(i), self.centers.row(label as usize)));
                    }
                },
            );
            distances
        };
        self.pieces.par_iter().flat_map_iter(of_piece).collect()
    }

    /// Assigns every row, and returns for each cluster the weighted sum of its rows, then their weight.
    fn assign(&mut self) -> Vec<f64> {
        let (points, k, d) = (self.points, self.centers.n_rows(), self.points.n_columns);
        let (centers, moves) = (Centers::new(&self.centers), &self.moves);
        let fastest = argmax(moves);
        let runner_up = (0..k).filter(|&c| c != fastest).map(|c| moves[c]).fold(0.0, f64::max);
        let others_moved: Vec<f64> =
            (0..k).map(|c| if c == fastest { runner_up } else { moves[fastest] }).collect();
        self.pieces.par_iter_mut().for_each(|piece| piece.assign(points, &centers, moves, &others_moved));
        let mut total = vec![0.0; k * (d + 1)];
        self.pieces.iter().for_each(|piece| axpy(1.0, &piece.sums, &mut total));
        total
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
