//! How well clusters are set apart.

use ml_core::internal::linalg::{Pairing, Panels, power_of_two_near};
use ml_core::internal::weights::relative;
use ml_core::linalg::max_abs;
use ml_core::rand::seq::index;
use ml_core::{Capabilities, Context, Dataset, Matrix, Result, Task, matrix_bytes, parallel, validate};

use crate::folds::counted_rows;

const NAME: &str = "the silhouette";
const BLOCK_ROWS: usize = 96;

/// The mean silhouette of the rows of `clustered`, whose classes are their clusters: from −1 to 1, and higher is better.
///
/// A row's silhouette is (b − a) / max(a, b), where a is its mean Euclidean distance to the other rows of its cluster, and
/// b the least mean distance to the rows of another. It is 0 for a row that is alone in its cluster. All means are
/// weighted. The time is quadratic in the rows, so of more than `max_rows` a sample is drawn with the seed of `context`.
/// `None` unless those rows have two clusters.
///
/// ```
/// use ml_eval::{prelude::*, silhouette};
///
/// let clustered = Dataset::new(Features::from_column(&[0.0, 1.0, 4.0]), &[0, 0, 1])?;
/// let expected = ((4.0 - 1.0) / 4.0 + (3.0 - 1.0) / 3.0 + 0.0) / 3.0;
/// assert!((silhouette(&clustered, 5000, &Context::new())?.unwrap() - expected).abs() < 1e-15);
/// # Ok::<(), ml_core::Error>(())
/// ```
pub fn silhouette(clustered: &Dataset<'_>, max_rows: usize, context: &Context<'_>) -> Result<Option<f64>> {
    validate::at_least("max_rows", max_rows, 2)?;
    let needs = Capabilities::new(&[Task::Classify]).sparse(true).weights(true);
    let mut rows = counted_rows(clustered);
    if rows.len() > max_rows {
        rows =
            index::sample(&mut context.rng(0), rows.len(), max_rows).into_iter().map(|k| rows[k]).collect();
        rows.sort_unstable();
    }
    let data = clustered.select_rows(&rows)?;
    let present = data.labels()?.present_codes();
    if present.len() < 2 {
        return Ok(None);
    }
    let data = data.admit(NAME, &needs)?;
    let bytes = matrix_bytes(2 * data.n_rows(), data.n_columns());
    let _memory = context.reserve("the rows of the silhouette", bytes, "use fewer rows or columns")?;
    let mut points = data.features().to_matrix();
    if !points.is_finite() {
        return Err(data.features().non_finite_cause(NAME));
    }
    // The result has no unit, and in this one no square overflows.
    let unit = power_of_two_near(max_abs(points.as_slice()));
    points.as_mut_slice().iter_mut().for_each(|value| *value /= unit);

    let codes = data.labels()?.codes().iter();
    let clusters = Vec::from_iter(codes.map(|code| present.partition_point(|other| other < code)));
    let weights = relative(&data);
    let values = row_silhouettes(&points, &clusters, present.len(), &weights, context)?;
    Ok(Some(
        values.iter().zip(&weights).map(|(value, w)| value * w).sum::<f64>() / weights.iter().sum::<f64>(),
    ))
}

fn row_silhouettes(
    points: &Matrix,
    clusters: &[usize],
    n_clusters: usize,
    weights: &[f64],
    context: &Context,
) -> Result<Vec<f64>> {
    let mut totals = vec![0.0; n_clusters];
    clusters.iter().zip(weights).for_each(|(&cluster, weight)| totals[cluster] += weight);
    let width = points.n_columns();
    let panels = Panels::new(points.as_slice(), width);
    let blocks = Vec::from_iter(parallel::blocks(0..points.n_rows(), BLOCK_ROWS));
    let by_block = parallel::try_map(blocks.len(), |b| {
        context.progress("silhouette", b, blocks.len(), None)?;
        let block = blocks[b].clone();
        // For each row and cluster, the weighted sum of the distances.
        let mut sums = Matrix::zeros(block.len(), n_clusters);
        panels.pair(
            &points.as_slice()[block.start * width..block.end * width],
            Pairing::SquaredDifference,
            #[inline(always)]
            |i, first, squares| {
                let own = sums.row_mut(i);
                for ((square, &cluster), weight) in
                    squares.iter().zip(&clusters[first..]).zip(&weights[first..])
                {
                    own[cluster] += weight * square.sqrt();
                }
            },
        );
        Ok(Vec::from_iter(
            block.zip(sums.rows()).map(|(i, own)| of_row(own, &totals, clusters[i], weights[i])),
        ))
    })?;
    Ok(by_block.concat())
}

fn of_row(sums: &[f64], totals: &[f64], cluster: usize, weight: f64) -> f64 {
    let companions = totals[cluster] - weight;
    let within = sums[cluster] / companions;
    let others = (0..totals.len()).filter(|&k| k != cluster);
    let between = others.map(|k| sums[k] / totals[k]).fold(f64::INFINITY, f64::min);
    if companions > 0.0 && within.max(between) > 0.0 { (between - within) / within.max(between) } else { 0.0 }
}
