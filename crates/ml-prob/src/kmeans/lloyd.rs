//! Lloyd's iteration.
//!
//! Lloyd (1982), "Least squares quantization in PCM".

use ml_core::internal::linalg::vectorize;
use ml_core::linalg::{argmax, axpy};
use ml_core::{Context, FitReport, Matrix, Result, StopReason, parallel};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::nearest::Centers;
use super::partition::Partition;
use crate::points::{Points, TILE, squared_distance};

/// Where a run ended, in the frame of the points.
pub(crate) struct Clustering {
    pub(crate) centers: Matrix,
    pub(crate) labels: Vec<u32>,
    /// The rows that may be as near to another centre.
    pub(crate) tied: Vec<usize>,
    /// Its history is the mean squared distance to the nearest centre.
    pub(crate) report: FitReport,
}

struct Lloyd<'a> {
    points: &'a Points,
    centers: Matrix,
    /// How far each centre has moved since the bounds were last brought up to date.
    moves: Vec<f64>,
    partitions: Vec<Partition>,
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
    let mut lloyd = Lloyd::new(points, centers);
    let mut history = Vec::new();
    let mut stop = StopReason::IterationLimit;
    while history.len() < max_iter && stop != StopReason::Converged {
        let (objective, refilled) = lloyd.step();
        history.push(objective);
        context.progress("iteration", history.len(), max_iter, Some(objective * unit))?;
        let moved: f64 = lloyd.moves.iter().map(|step| step * step).sum();
        if !refilled && moved <= tol * points.variance / points.n_columns as f64 {
            stop = StopReason::Converged;
        }
    }
    lloyd.assign();
    let iterations = history.len();
    history.push(lloyd.distances().iter().enumerate().map(|(i, distance)| points.weight(i) * distance).sum());
    let labels = lloyd.partitions.iter().flat_map(Partition::labels).collect();
    let tied = lloyd.partitions.iter().flat_map(Partition::tied).collect();
    Ok(Clustering { centers: lloyd.centers, labels, tied, report: FitReport::new(stop, iterations, history) })
}

/// One assignment of some rows to centres.
#[derive(Serialize, Deserialize)]
pub(super) struct Assignment {
    /// For each cluster, the weighted sum of its rows, then their weight.
    pub(super) sums: Vec<f64>,
    /// The weighted sum of the squared distances.
    pub(super) objective: f64,
    /// The greatest of those, and its row.
    pub(super) farthest: (f64, Vec<f64>),
}

pub(super) fn assignment(points: &Points, centers: Matrix) -> Assignment {
    let mut lloyd = Lloyd::new(points, centers);
    let sums = lloyd.assign();
    let distances = lloyd.distances();
    let objective = distances.iter().enumerate().map(|(i, distance)| points.weight(i) * distance).sum();
    let farthest = argmax(&distances);
    Assignment { sums, objective, farthest: (distances[farthest], points.row(farthest).to_vec()) }
}

/// From the `sums` of an assignment: the mean of each cluster, those that are empty and keep their `centers`, and the
/// variance between the clusters.
pub(super) fn means(centers: &Matrix, sums: &[f64]) -> (Matrix, Vec<usize>, f64) {
    let d = centers.n_columns();
    let mut means = centers.clone();
    let mut empty = Vec::new();
    let mut overall = vec![0.0; d];
    let mut between = 0.0;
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
    (means, empty, between)
}

impl<'a> Lloyd<'a> {
    fn new(points: &'a Points, centers: Matrix) -> Self {
        let grain = (8 * centers.n_rows()).next_multiple_of(TILE).max(points.tiles_per_partition() * TILE);
        let partitions = parallel::blocks(0..points.n_rows, grain).map(Partition::new).collect();
        Self { points, moves: vec![0.0; centers.n_rows()], centers, partitions }
    }

    /// Moves each centre to the mean of its rows. Returns the objective there, and whether a cluster was empty.
    fn step(&mut self) -> (f64, bool) {
        let sums = self.assign();
        let (mut means, empty, between) = means(&self.centers, &sums);
        if !empty.is_empty() {
            self.refill(&empty, &mut means);
            // Taking a far row out of a sum would leave its rounding error behind.
            self.partitions.iter_mut().for_each(Partition::clear_sums);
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
        let of_partition = |partition: &Partition| -> Vec<f64> {
            let mut distances = Vec::new();
            vectorize(
                #[inline(always)]
                || {
                    for (i, label) in (partition.first..).zip(partition.labels()) {
                        distances
                            .push(squared_distance(self.points.row(i), self.centers.row(label as usize)));
                    }
                },
            );
            distances
        };
        self.partitions.par_iter().flat_map_iter(of_partition).collect()
    }

    /// Assigns every row, and returns for each cluster the weighted sum of its rows, then their weight.
    fn assign(&mut self) -> Vec<f64> {
        let points = self.points;
        let k = self.centers.n_rows();
        let d = self.points.n_columns;
        let centers = Centers::new(&self.centers);
        let moves = &self.moves;
        let fastest = argmax(moves);
        let runner_up = (0..k).filter(|&c| c != fastest).map(|c| moves[c]).fold(0.0, f64::max);
        let others_moved: Vec<f64> =
            (0..k).map(|c| if c == fastest { runner_up } else { moves[fastest] }).collect();
        self.partitions
            .par_iter_mut()
            .for_each(|partition| partition.assign(points, &centers, moves, &others_moved));
        let mut total = vec![0.0; k * (d + 1)];
        self.partitions.iter().for_each(|partition| axpy(1.0, &partition.sums, &mut total));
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
