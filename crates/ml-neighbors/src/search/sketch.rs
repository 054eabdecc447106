//! Rows in the form that the tiled product pairs.

use ml_core::internal::linalg::{Pairing, Row, RowStore};
use ml_core::linalg::dot;

use super::projection::Projection;
use super::proxy::Proxy;

/// Maps rows to *sketches*: their points, centred, perhaps projected, and rounded to `f32`.
#[derive(Debug)]
pub(super) struct Sketcher {
    pub(super) proxy: Proxy,
    centre: Vec<f64>,
    projection: Option<Projection>,
}

impl Sketcher {
    /// Without a projection. The centre is the mean of a sample of the dense `rows`; only speed depends on it.
    pub(super) fn new(rows: &RowStore, proxy: Proxy) -> Self {
        let mut sketcher = Self { proxy, centre: vec![0.0; rows.n_columns()], projection: None };
        let sample = sample(rows.n_rows(), 256);
        for point in sketcher.centred(sample.iter().map(|&i| rows.row(i))).chunks(rows.n_columns()) {
            ml_core::linalg::axpy(1.0 / sample.len() as f64, point, &mut sketcher.centre);
        }
        sketcher
    }

    /// With a projection, if a few directions hold most of the variance of `rows`.
    pub(super) fn projecting(rows: &RowStore, proxy: Proxy) -> Option<Self> {
        if proxy.pairing != Pairing::SquaredDifference || !Projection::suits(rows.n_rows(), rows.n_columns())
        {
            return None;
        }
        let plain = Self::new(rows, proxy);
        let points = plain.centred(sample(rows.n_rows(), 1536).iter().map(|&i| rows.row(i)));
        Some(Self { projection: Some(Projection::fit(&points, rows.n_columns())?), ..plain })
    }

    pub(super) fn centred<'a>(&self, rows: impl ExactSizeIterator<Item = Row<'a>>) -> Vec<f64> {
        let mut points = vec![0.0; rows.len() * self.centre.len()];
        for (row, point) in rows.zip(points.chunks_mut(self.centre.len())) {
            self.proxy.write_point(row, point);
            point.iter_mut().zip(&self.centre).for_each(|(v, centre)| *v -= centre);
        }
        points
    }

    pub(super) fn projects(&self) -> bool {
        self.projection.is_some()
    }

    pub(super) fn width(&self) -> usize {
        self.projection.as_ref().map_or(self.centre.len(), Projection::width)
    }

    /// The sketches in double precision.
    pub(super) fn sketches<'a>(&self, rows: impl ExactSizeIterator<Item = Row<'a>>) -> Vec<f64> {
        let points = self.centred(rows);
        self.projection.as_ref().map(|projection| projection.apply(&points)).unwrap_or(points)
    }

    /// What a sketch adds to the tile's value to make it a lower bound on the pairing.
    ///
    /// ‖a − b‖² is ‖a‖² + ‖b‖² − 2a·b. Each side is lowered by its part of the worst rounding error.
    pub(super) fn own_term(&self, sketch: &[f64]) -> f64 {
        if self.proxy.pairing == Pairing::SquaredDifference {
            return (1.0 - self.relative_error()) * dot(sketch, sketch);
        }
        -self.relative_error() * sketch.iter().fold(0.0, |total, &v| self.proxy.pairing.extend(total, v, 0.0))
    }

    /// The rounding error of a pairing in `f32`, over the sum of both sketches' pairings with 0.
    pub(super) fn relative_error(&self) -> f64 {
        f64::from(f32::EPSILON) * (2 * self.width() + 16) as f64
    }
}

/// Up to `count` evenly spaced numbers below `n`.
pub(super) fn sample(n: usize, count: usize) -> Vec<usize> {
    let count = count.min(n);
    (0..count).map(|k| k * n / count).collect()
}
