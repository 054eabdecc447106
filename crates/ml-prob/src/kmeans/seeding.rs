//! Choosing the rows that clusters start from.
//!
//! Arthur and Vassilvitskii (2007), "k-means++: the advantages of careful seeding".

use ml_core::internal::linalg::vectorize;
use ml_core::internal::text::counted;
use ml_core::settings::Choice;
use ml_core::{Error, Matrix, Result, Rng};
use rand::RngExt;
use rayon::prelude::*;

use super::long_rows;
use crate::points::{Lane, Points, TILE, squared_distances};

/// How the starting rows of k-means or EM are chosen. They are always distinct.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Choice)]
#[non_exhaustive]
pub enum Start {
    /// Greedy k-means++: each is the best of 2 + ⌊ln k⌋ rows drawn in proportion to their squared distance from
    /// those already chosen.
    #[default]
    #[choice(name = "kmeans++")]
    KMeansPlusPlus,
    /// Rows drawn at random.
    Random,
}

/// `count` distinct rows. `setting` names the count in the error for too few.
pub(crate) fn choose(
    points: &Points,
    count: usize,
    start: Start,
    setting: &str,
    rng: &mut Rng,
) -> Result<Matrix> {
    let too_few = |found: usize, rows: &str| {
        Error::data(format!(
            "the data have only {}, but `{setting}` is {count}; lower it",
            counted(found, rows)
        ))
    };
    if count > points.n_rows {
        return Err(too_few(points.n_rows, "row"));
    }
    let greedy = start == Start::KMeansPlusPlus;
    let trials = if greedy { 2 + (count as f64).ln() as usize } else { 1 };
    let n_tiles = points.weights.len();
    let grain = points.tiles_per_partition();
    // A row's probability is in proportion to its weight times its potential: the squared distance to the nearest
    // chosen row, or its sign. A tile has those of each trial, of which the `best` holds.
    let mut trial_potentials = vec![Lane([1.0; TILE]); n_tiles * trials];
    let mut best = 0;
    let mut masses: Vec<f64> = points.weights.iter().map(Lane::sum).collect();
    let mut trial_masses = vec![0.0; n_tiles * trials];
    let mut chosen = Vec::new();
    for k in 0..count {
        let potentials = |t: usize| trial_potentials[t * trials + best];
        let draws = (0..if k == 0 { 1 } else { trials }).map(|_| draw(points, potentials, &masses, rng));
        let Some(candidates) = draws.collect::<Option<Vec<usize>>>() else {
            return Err(too_few(k, "distinct row"));
        };
        let candidate_rows: Vec<&[f64]> = candidates.iter().map(|&i| points.row(i)).collect();
        let partitions =
            trial_potentials.par_chunks_mut(grain * trials).zip(trial_masses.par_chunks_mut(grain * trials));
        partitions.enumerate().for_each(|(partition, (new_potentials, new_masses))| {
            vectorize(
                #[inline(always)]
                || {
                    let outputs =
                        new_potentials.chunks_exact_mut(trials).zip(new_masses.chunks_exact_mut(trials));
                    for (t, (new_potentials, new_masses)) in (partition * grain..).zip(outputs) {
                        let old = if k == 0 { Lane([f64::INFINITY; TILE]) } else { new_potentials[best] };
                        measure(points, t, &candidate_rows, new_potentials);
                        for (potential, mass) in
                            new_potentials.iter_mut().zip(new_masses).take(candidates.len())
                        {
                            if !greedy {
                                potential.0 = potential.0.map(|square| f64::from(square != 0.0));
                            }
                            for r in 0..TILE {
                                potential.0[r] =
                                    if potential.0[r] < old.0[r] { potential.0[r] } else { old.0[r] };
                            }
                            *mass = potential.dot(&points.weights[t]);
                        }
                    }
                },
            );
        });
        let totals = (0..candidates.len()).map(|c| trial_masses[c..].iter().step_by(trials).sum::<f64>());
        best = super::first_lowest(totals);
        masses = trial_masses[best..].iter().step_by(trials).copied().collect();
        chosen.extend_from_slice(points.row(candidates[best]));
    }
    Matrix::new(count, points.n_columns, chosen)
}

/// The caller's `centers`, which are the setting `key`, in the frame of the `points`.
pub(crate) fn given(points: &Points, centers: &Matrix, key: &str, rng: &mut Rng) -> Result<Matrix> {
    /// In standard deviations. Beyond it, rounding hides the differences between the rows.
    const MAX_DISTANCE: f64 = 1e12;
    let k = centers.n_rows();
    let d = points.n_columns;
    if k == 0 || centers.n_columns() != d {
        let needed =
            format!("a row of {} for each cluster, one for each prepared column", counted(d, "number"));
        return Err(Error::setting(key, format!("{k} × {}", centers.n_columns()), needed));
    }
    let frame = &points.frame;
    let seeds = Matrix::from_fn(k, d, |c, j| (centers[(c, j)] - frame.origin[j]) / frame.scale[j]);
    let is_near = |seed: &[f64]| seed.iter().all(|coordinate| coordinate.abs() <= MAX_DISTANCE);
    if let Some(c) = seeds.rows().position(|seed| !is_near(seed)) {
        let needed = "finite, and in the units of the columns";
        return Err(Error::setting(key, format!("far from the data in row {}", c + 1), needed));
    }
    // Every cluster needs a distinct row.
    choose(points, k, Start::Random, key, rng).map_err(|_| {
        Error::data(format!("the data have fewer distinct rows than the {k} `{key}`; give fewer"))
    })?;
    Ok(seeds)
}

/// Writes to `out` a lane for each of `candidates`: its squared distances from the rows of tile `t`.
#[inline(always)]
fn measure(points: &Points, t: usize, candidates: &[&[f64]], out: &mut [Lane]) {
    if points.is_tiled() {
        for (out, candidate) in out.iter_mut().zip(candidates) {
            *out = squared_distances(points.tile(t), candidate);
        }
    } else {
        let rows: Vec<&[f64]> = (t * TILE..points.n_rows).take(TILE).map(|i| points.row(i)).collect();
        long_rows::squared_distances(&rows, candidates, |r, c, square| out[c].0[r] = square);
    }
}

/// A row drawn with the probabilities above, whose sums by tile are `masses`; `None` if they are all 0.
fn draw(points: &Points, potentials: impl Fn(usize) -> Lane, masses: &[f64], rng: &mut Rng) -> Option<usize> {
    let mut left = rng.random::<f64>() * masses.iter().sum::<f64>();
    let t = locate(masses.iter().copied(), &mut left)?;
    let r = locate(
        potentials(t).0.iter().zip(points.weights[t].0).map(|(potential, weight)| potential * weight),
        &mut left,
    )?;
    Some(t * TILE + r)
}

/// The positive mass that `left` falls in, or the last one; `left` becomes the offset into it.
fn locate(masses: impl Iterator<Item = f64>, left: &mut f64) -> Option<usize> {
    let mut found = None;
    for (k, mass) in masses.enumerate().filter(|&(_, mass)| mass > 0.0) {
        found = Some(k);
        if *left < mass {
            break;
        }
        *left -= mass;
    }
    found
}
