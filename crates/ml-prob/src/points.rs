//! Rows in centred and scaled coordinates, laid out for kernels whose vectors run across rows.

use std::ops::Range;

use ml_core::internal::linalg::{power_of_two_near, vectorize};
use ml_core::linalg::{Moments, dot, norm};
use ml_core::persist::require;
use ml_core::{Context, Dataset, Features, Reservation, Result, feature_bytes};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// The number of rows in a tile.
pub(crate) const TILE: usize = 32;
/// From this many columns on, vectors that run along a row beat tiles, which are a second copy.
const LONG_ROW: usize = 512;

/// One value for each row of a tile. A tile is one lane per column.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(crate) struct Lane(pub(crate) [f64; TILE]);

impl Lane {
    /// The sum, in an order that does not depend on the instruction set.
    #[inline(always)]
    pub(crate) fn sum(&self) -> f64 {
        let mut sums = [0.0; 8];
        for run in self.0.as_chunks::<8>().0 {
            for l in 0..8 {
                sums[l] += run[l];
            }
        }
        ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]))
    }

    /// Σ self · other.
    #[inline(always)]
    pub(crate) fn dot(&self, other: &Self) -> f64 {
        let mut products = *self;
        for r in 0..TILE {
            products.0[r] *= other.0[r];
        }
        products.sum()
    }
}

/// How columns are scaled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Scaling {
    /// Each by its own standard deviation.
    PerColumn,
    /// All by the root of their mean variance, which keeps the ratios of distances.
    Common,
    /// All by the power of two below that, which also keeps exact ties.
    Exact,
}

/// The coordinates (x − origin) / scale, in which squares neither cancel nor overflow.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Frame {
    pub(crate) origin: Vec<f64>,
    pub(crate) scale: Vec<f64>,
}

impl Frame {
    fn new(moments: &[Moments], scaling: Scaling) -> Self {
        let sds: Vec<f64> = moments.iter().map(Moments::sd).collect();
        let common = norm(&sds) / (sds.len() as f64).sqrt();
        let scale = |&sd: &f64| match scaling {
            Scaling::PerColumn => sd,
            Scaling::Common => common,
            Scaling::Exact => power_of_two_near(common),
        };
        // A round number near the mean, whose subtraction from round data is exact.
        let origin = |column: &Moments| match column.sd() {
            0.0 => column.mean(),
            sd => column.mean() - column.mean() % power_of_two_near(sd),
        };
        Self {
            origin: moments.iter().map(origin).collect(),
            scale: sds.iter().map(scale).map(|scale| if scale > 0.0 { scale } else { 1.0 }).collect(),
        }
    }

    /// A frame from a model file, for `n_columns` columns.
    pub(crate) fn checked(origin: Vec<f64>, scale: Vec<f64>, n_columns: usize) -> Result<Self> {
        require(
            n_columns > 0 && origin.len() == n_columns && scale.len() == n_columns,
            "the shapes disagree",
        )?;
        let usable = origin.iter().chain(&scale).all(|v| v.is_finite()) && scale.iter().all(|&s| s > 0.0);
        require(usable, "a column's origin or scale is out of range")?;
        Ok(Self { origin, scale })
    }

    /// What a log density in the frame exceeds that in the units of the data by.
    pub(crate) fn log_volume(&self) -> f64 {
        self.scale.iter().map(|scale| scale.ln()).sum()
    }

    /// Coordinate `j` in the units of the data.
    pub(crate) fn restore(&self, j: usize, value: f64) -> f64 {
        self.origin[j] + self.scale[j] * value
    }

    /// Fills `tile` with at most [`TILE`] `rows` of `x`. Places past the last row keep their values.
    pub(crate) fn load(
        &self,
        x: &Features<'_>,
        rows: Range<usize>,
        scratch: &mut Vec<f64>,
        tile: &mut [Lane],
    ) {
        let n = rows.len();
        scratch.resize(n * tile.len(), 0.0);
        x.read_columns(rows, 0..tile.len(), scratch, n);
        for (j, (lane, column)) in tile.iter_mut().zip(scratch.chunks_exact(n)).enumerate() {
            let origin = self.origin[j];
            let scale = self.scale[j];
            lane.0.iter_mut().zip(column).for_each(|(out, v)| *out = (v - origin) / scale);
        }
    }

    /// Fills `rows` with all of `x`, and returns its tiles.
    fn read_with_tiles(&self, x: &Features<'_>, rows: &mut [f64]) -> Vec<Lane> {
        let d = x.n_columns();
        let mut tiles = vec![Lane::default(); x.n_rows().div_ceil(TILE) * d];
        let partitions =
            tiles.par_chunks_mut(d).zip(rows.par_chunks_mut(TILE * d)).enumerate().with_min_len(16);
        partitions.for_each_init(Vec::new, |scratch, (t, (tile, rows))| {
            self.load(x, t * TILE..t * TILE + rows.len() / d, scratch, tile);
            for (r, row) in rows.chunks_exact_mut(d).enumerate() {
                row.iter_mut().zip(&*tile).for_each(|(out, lane)| *out = lane.0[r]);
            }
        });
        tiles
    }

    /// Fills `rows` with all of `x`, and returns their squared lengths.
    fn read_with_squares(&self, x: &Features<'_>, rows: &mut [f64]) -> Vec<f64> {
        const RUN: usize = 64;
        let d = x.n_columns();
        // Exact, since such rows are scaled by a power of two.
        let factor = 1.0 / self.scale[0];
        let runs = rows.par_chunks_mut(RUN * d).enumerate().flat_map_iter(|(b, rows)| {
            x.read_rows(b * RUN..b * RUN + rows.len() / d, rows);
            rows.chunks_exact_mut(d).map(|row| {
                vectorize(
                    #[inline(always)]
                    || {
                        for (value, origin) in row.iter_mut().zip(&self.origin) {
                            *value = (*value - origin) * factor;
                        }
                    },
                );
                dot(row, row)
            })
        });
        runs.collect()
    }

    /// `width` values for each row of `x`, which `visit(tile, out)` writes tile by tile, in parallel.
    pub(crate) fn map_tiles(
        &self,
        x: &Features<'_>,
        width: usize,
        visit: impl Fn(&[Lane], &mut [f64]) + Sync,
    ) -> Result<Vec<f64>> {
        let size =
            ml_core::validate::matrix_size("the answer", x.n_rows(), width, "ask for fewer rows at a time")?;
        let mut out = vec![0.0; size];
        let buffers = || (Vec::new(), vec![Lane::default(); self.origin.len()]);
        out.par_chunks_mut(TILE * width).enumerate().with_min_len(16).for_each_init(
            buffers,
            |(scratch, tile), (t, out)| {
                self.load(x, t * TILE..t * TILE + out.len() / width, scratch, tile);
                visit(tile, out);
            },
        );
        Ok(out)
    }
}

/// Finite, weighted rows in a [`Frame`], stored both row by row and in tiles.
pub(crate) struct Points {
    pub(crate) frame: Frame,
    pub(crate) n_rows: usize,
    pub(crate) n_columns: usize,
    pub(crate) total_weight: f64,
    /// The sum of the columns' variances in the frame.
    pub(crate) variance: f64,
    /// One lane per tile: each row's fraction of the total weight, and 0 past the last row.
    pub(crate) weights: Vec<Lane>,
    rows: Vec<f64>,
    /// Either the rows again, a lane per tile and column, or else the squared length of each.
    tiles: Vec<Lane>,
    squares: Vec<f64>,
}

impl Points {
    /// Reserves the memory of both layouts of `data`.
    pub(crate) fn reserve(data: &Dataset<'_>, context: &Context<'_>) -> Result<Reservation> {
        let bytes = 2.0 * feature_bytes(data.features());
        context.reserve("the working copies of the rows", bytes, "use fewer rows or columns")
    }

    /// The rows of `data`, which the learner `who` has admitted.
    pub(crate) fn new(data: &Dataset<'_>, scaling: Scaling, who: &str) -> Result<Self> {
        Self::laid_out(data, scaling, who, true)
    }

    /// For k-means alone, which needs no tiles of long rows.
    pub(crate) fn for_clustering(data: &Dataset<'_>, who: &str) -> Result<Self> {
        Self::laid_out(data, Scaling::Exact, who, data.n_columns() < LONG_ROW)
    }

    fn laid_out(data: &Dataset<'_>, scaling: Scaling, who: &str, tiled: bool) -> Result<Self> {
        let moments = Moments::of_columns(data.features(), data.weights());
        Self::of_part(data, &moments, data.total_weight(), scaling, who, tiled)
    }

    /// Some of the rows that have these `moments` and `total_weight`, in the frame of all.
    pub(crate) fn of_part(
        data: &Dataset<'_>,
        moments: &[Moments],
        total_weight: f64,
        scaling: Scaling,
        who: &str,
        tiled: bool,
    ) -> Result<Self> {
        let x = data.features();
        let n = data.n_rows();
        let d = data.n_columns();
        if !moments
            .iter()
            .all(|column| column.is_finite() && (column.max() - column.min() + column.sd()).is_finite())
        {
            return Err(x.non_finite_cause(who));
        }
        let frame = Frame::new(moments, scaling);
        let mut rows = vec![0.0; n * d];
        let mut tiles = Vec::new();
        let mut squares = Vec::new();
        if tiled {
            tiles = frame.read_with_tiles(x, &mut rows);
        } else {
            squares = frame.read_with_squares(x, &mut rows);
        }
        let mut weights = vec![Lane::default(); n.div_ceil(TILE)];
        for i in 0..n {
            weights[i / TILE].0[i % TILE] =
                (data.weights().map_or(1.0, |w| w[i]) / total_weight).max(f64::MIN_POSITIVE);
        }
        let variance =
            moments.iter().zip(&frame.scale).map(|(column, scale)| (column.sd() / scale).powi(2)).sum();
        Ok(Self { frame, n_rows: n, n_columns: d, total_weight, variance, weights, rows, tiles, squares })
    }

    /// Enough work for one parallel task: fewer tiles if they are wide.
    pub(crate) fn tiles_per_partition(&self) -> usize {
        (4096 / self.n_columns).clamp(4, 64)
    }

    #[inline(always)]
    pub(crate) fn row(&self, i: usize) -> &[f64] {
        &self.rows[i * self.n_columns..][..self.n_columns]
    }

    #[inline(always)]
    pub(crate) fn weight(&self, i: usize) -> f64 {
        self.weights[i / TILE].0[i % TILE]
    }

    #[inline(always)]
    pub(crate) fn is_tiled(&self) -> bool {
        self.squares.is_empty()
    }

    /// The squared length of row `i`, if there are no tiles.
    #[inline(always)]
    pub(crate) fn square(&self, i: usize) -> f64 {
        self.squares[i]
    }

    #[inline(always)]
    pub(crate) fn tile(&self, t: usize) -> &[Lane] {
        &self.tiles[t * self.n_columns..][..self.n_columns]
    }
}

#[inline(always)]
pub(crate) fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    ml_core::internal::linalg::sum_by(a, b, |a, b| (a - b) * (a - b))
}

/// The squared distance from each row of `tile` to `point`.
#[inline(always)]
pub(crate) fn squared_distances(tile: &[Lane], point: &[f64]) -> Lane {
    let mut sums = Lane::default();
    for (lane, &coordinate) in tile.iter().zip(point) {
        for r in 0..TILE {
            let difference = lane.0[r] - coordinate;
            sums.0[r] = difference.mul_add(difference, sums.0[r]);
        }
    }
    sums
}
