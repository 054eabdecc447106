//! The E step fused with the sums of the M step, block by block, so that no array grows with rows × components.

use std::ops::Range;

use ml_core::internal::linalg::{Block, vectorize};
use ml_core::{Error, Matrix, Result, parallel};

use super::Covariance;
use super::component::{Component, root_responsibilities};
use crate::kmeans::lloyd::Clustering;
use crate::mixture::schedule::Steps;
use crate::numeric::floor_eigenvalues;
use crate::points::{Lane, Points, TILE};

/// The numbers of tiles in a block and in a parallel piece.
const BLOCK: usize = 8;
const GRAIN: usize = 64;

/// The sums of rows that are elsewhere, given the components, whether a row belongs wholly to the nearest, and their length.
pub(super) type RemoteSums<'a> = &'a (dyn Fn(&[Component], bool, usize) -> Vec<f64> + Sync);

pub(super) struct GaussianSteps<'a> {
    pub(super) points: &'a Points,
    pub(super) form: Covariance,
    pub(super) floor: f64,
    /// If there is one, the points only stand for its rows.
    pub(super) remote: Option<RemoteSums<'a>>,
}

impl GaussianSteps<'_> {
    /// The number of sums for each component. With u = (x − mean, 1), they are the rows of Σ r u uᵀ: all (of which
    /// the lower triangle is filled), or else the diagonal and then the last.
    fn n_sums(&self) -> usize {
        let width = self.points.n_columns + 1;
        width * if self.form.is_matrix() { width } else { 2 }
    }

    /// The sums of every component about its present mean, then the mean log density. With `labels`, each row
    /// belongs wholly to one component.
    pub(super) fn summarise(&self, components: &[Component], labels: Option<&[u32]>) -> Vec<f64> {
        let points = self.points;
        let k = components.len();
        let d = self.points.n_columns;
        let n_sums = self.n_sums();
        if let Some(remote) = self.remote {
            return remote(components, labels.is_some(), k * n_sums + 1);
        }
        parallel::sum(points.weights.len(), GRAIN, k * n_sums + 1, |tiles, sums| {
            let mut centred = vec![Lane::default(); d];
            let mut roots = vec![Lane::default(); BLOCK * k];
            let mut block = Block::default();
            for tiles in parallel::blocks(tiles, BLOCK) {
                vectorize(
                    #[inline(always)]
                    || {
                        for (t, roots) in tiles.clone().zip(roots.chunks_exact_mut(k)) {
                            let mut total = Lane([1.0; TILE]);
                            if let Some(labels) = labels {
                                roots.fill(Lane::default());
                                (0..TILE)
                                    .zip(&labels[t * TILE..])
                                    .for_each(|(r, &c)| roots[c as usize].0[r] = 1.0);
                            } else {
                                let log_density;
                                (total, log_density) =
                                    root_responsibilities(components, points.tile(t), &mut centred, roots);
                                sums[k * n_sums] += log_density.dot(&points.weights[t]);
                            }
                            weigh(roots, &points.weights[t], total);
                        }
                        if !self.form.is_matrix() {
                            return self.add_diagonal_sums(tiles, components, &mut roots, sums);
                        }
                        block.reshape(tiles.len() * TILE, d + 1);
                        for (c, sums) in sums.chunks_exact_mut(n_sums).enumerate() {
                            self.fill(&mut block, tiles.start, &components[c].mean, &roots[c..], k);
                            block.add_gram_triangle(sums);
                        }
                    },
                );
            }
        })
    }

    /// Fills `block` with √r · u for the tiles from `first` on, whose `roots` stand `stride` apart.
    #[inline(always)]
    fn fill(&self, block: &mut Block, first: usize, mean: &[f64], roots: &[Lane], stride: usize) {
        for (j, &mean) in mean.iter().enumerate() {
            for (b, out) in block.column_mut(j).as_chunks_mut::<TILE>().0.iter_mut().enumerate() {
                let mut values = self.points.tile(first + b)[j].0;
                let roots = roots[b * stride].0;
                for r in 0..TILE {
                    values[r] = (values[r] - mean) * roots[r];
                }
                *out = values;
            }
        }
        for (b, out) in block.column_mut(mean.len()).as_chunks_mut::<TILE>().0.iter_mut().enumerate() {
            *out = roots[b * stride].0;
        }
    }

    /// Column by column, so that each is read once for all components. Leaves `roots` squared.
    #[inline(always)]
    fn add_diagonal_sums(
        &self,
        tiles: Range<usize>,
        components: &[Component],
        roots: &mut [Lane],
        sums: &mut [f64],
    ) {
        let k = components.len();
        let d = self.points.n_columns;
        let n_sums = self.n_sums();
        for (index, lane) in roots[..tiles.len() * k].iter_mut().enumerate() {
            sums[(index % k + 1) * n_sums - 1] += lane.dot(lane);
            for root in &mut lane.0 {
                *root *= *root;
            }
        }
        let mut column = [Lane::default(); BLOCK];
        for j in 0..d {
            for (lane, t) in column.iter_mut().zip(tiles.clone()) {
                *lane = self.points.tile(t)[j];
            }
            for (c, component) in components.iter().enumerate() {
                let mean = component.mean[j];
                let mut first = Lane::default();
                let mut second = Lane::default();
                for (b, lane) in column[..tiles.len()].iter().enumerate() {
                    let weights = &roots[b * k + c];
                    for r in 0..TILE {
                        let offset = lane.0[r] - mean;
                        let weighted = weights.0[r] * offset;
                        first.0[r] += weighted;
                        second.0[r] = weighted.mul_add(offset, second.0[r]);
                    }
                }
                sums[c * n_sums + j] += second.sum();
                sums[c * n_sums + d + 1 + j] += first.sum();
            }
        }
    }

    /// The weight, mean and covariance that `sums` about the mean of `previous` stand for.
    fn moments(&self, previous: &Component, sums: &[f64]) -> (f64, Vec<f64>, Matrix) {
        let d = self.points.n_columns;
        let last = &sums[sums.len() - d - 1..];
        let weight = last[d];
        if !weight.is_normal() {
            return (0.0, previous.mean.clone(), previous.covariance.clone());
        }
        let step: Vec<f64> = last[..d].iter().map(|sum| sum / weight).collect();
        let covariance = if self.form.is_matrix() {
            Matrix::from_fn(d, d, |i, j| sums[i.max(j) * (d + 1) + i.min(j)] / weight - step[i] * step[j])
        } else {
            Matrix::from_fn(1, d, |_, j| sums[j] / weight - step[j] * step[j])
        };
        (weight, previous.mean.iter().zip(&step).map(|(mean, step)| mean + step).collect(), covariance)
    }

    /// Brings `covariance` into the form and up to the floor, and says whether the floor binds.
    fn constrain(&self, covariance: &mut Matrix) -> Result<bool> {
        if covariance.n_rows() > 1 {
            return floor_eigenvalues(covariance, self.floor);
        }
        let variances = covariance.as_mut_slice();
        if self.form == Covariance::Spherical {
            variances.fill(variances.iter().sum::<f64>() / variances.len() as f64);
        }
        let collapsed = variances.iter().any(|&variance| variance <= self.floor);
        variances.iter_mut().for_each(|variance| *variance = variance.max(self.floor));
        Ok(collapsed)
    }
}

/// Turns `roots` whose squares sum to `total` into roots whose squares sum to the rows' `weights`.
#[inline(always)]
fn weigh(roots: &mut [Lane], weights: &Lane, mut total: Lane) {
    for r in 0..TILE {
        total.0[r] = (weights.0[r] / total.0[r]).sqrt();
    }
    for lane in roots {
        for r in 0..TILE {
            lane.0[r] *= total.0[r];
        }
    }
}

pub(super) fn singular() -> Error {
    Error::numerical("a component's covariance is singular to working precision; raise `variance_floor`")
}

impl Steps for GaussianSteps<'_> {
    type Parameters = Vec<Component>;
    type Summary = Vec<f64>;

    fn begin(&self, clustering: &Clustering) -> Result<Vec<Component>> {
        let d = self.points.n_columns;
        let unit =
            if self.form.is_matrix() { Matrix::identity(d) } else { Matrix::from_fn(1, d, |_, _| 1.0) };
        let around =
            |centre: &[f64]| Component::new(1.0, centre.to_vec(), unit.clone(), false).ok_or_else(singular);
        let components = clustering.centers.rows().map(around).collect::<Result<Vec<_>>>()?;
        self.maximize(&components, self.summarise(&components, Some(&clustering.labels)))
    }

    fn expect(&self, components: &Vec<Component>) -> Result<(f64, Vec<f64>)> {
        let sums = self.summarise(components, None);
        if sums.iter().all(|sum| sum.is_finite()) {
            Ok((sums[sums.len() - 1], sums))
        } else {
            Err(singular())
        }
    }

    fn maximize(&self, previous: &Vec<Component>, sums: Vec<f64>) -> Result<Vec<Component>> {
        let mut estimates: Vec<_> = previous
            .iter()
            .zip(sums.chunks_exact(self.n_sums()))
            .map(|(old, sums)| self.moments(old, sums))
            .collect();
        let total: f64 = estimates.iter().map(|estimate| estimate.0).sum();
        if self.form == Covariance::Tied {
            let d = self.points.n_columns;
            let pooled = Matrix::from_fn(d, d, |i, j| {
                estimates.iter().map(|(weight, _, own)| weight / total * own[(i, j)]).sum()
            });
            estimates.iter_mut().for_each(|estimate| estimate.2 = pooled.clone());
        }
        let finish = |(weight, mean, mut covariance): (f64, Vec<f64>, Matrix)| {
            let collapsed = self.constrain(&mut covariance)?;
            Component::new(weight / total, mean, covariance, collapsed).ok_or_else(singular)
        };
        estimates.into_iter().map(finish).collect()
    }

    fn total(&self, mean: f64) -> f64 {
        (mean - self.points.frame.log_volume()) * self.points.total_weight
    }
}

#[cfg(test)]
mod tests {
    use ml_core::{Dataset, Features};

    use super::*;
    use crate::points::Scaling;

    #[test]
    fn a_component_that_no_row_reaches_stays_with_weight_zero() -> Result<()> {
        let data =
            Dataset::unlabelled(Features::from_rows(&[[0.0, 1.0], [2.0, 0.0], [3.0, 5.0], [1.0, 1.0]]));
        let points = Points::new(&data, Scaling::PerColumn, "a mixture")?;
        let steps = GaussianSteps { points: &points, form: Covariance::Full, floor: 1e-9, remote: None };
        let at = |mean: f64| Component::new(0.5, vec![mean; 2], Matrix::identity(2), false).unwrap();
        let mut components = vec![at(0.0), at(1e3)];
        for _ in 0..3 {
            components = steps.maximize(&components, steps.expect(&components)?.1)?;
        }
        assert_eq!([components[0].weight, components[1].weight, components[1].mean[0]], [1.0, 0.0, 1e3]);
        Ok(())
    }
}
