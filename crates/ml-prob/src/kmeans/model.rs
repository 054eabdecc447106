//! Fitted centres.

use ml_core::describe::Describe;
use ml_core::graph::{Answers, Distance, Values};
use ml_core::internal::linalg::vectorize;
use ml_core::persist::{Node, require};
use ml_core::{
    Classes, Features, FitReport, Labels, Matrix, Output, Persist, Predict, Prediction, Result, Schema,
};
use serde::{Deserialize, Serialize};

use super::nearest::Centers;
use super::{NAME, final_objective};
use crate::points::{Frame, squared_distances};

/// The centres found by [`KMeans`](super::KMeans). It predicts the number of the nearest, from 0.
#[derive(Clone, Debug, PartialEq)]
pub struct KMeansModel {
    schema: Schema,
    output: Output,
    frame: Frame,
    /// In the frame.
    centers: Matrix,
    report: FitReport,
    sizes: Option<Vec<f64>>,
}

impl KMeansModel {
    pub(super) fn new(schema: Schema, frame: Frame, centers: Matrix, report: FitReport) -> Result<Self> {
        let shaped = centers.n_rows() > 0 && centers.n_columns() == schema.n_columns();
        require(shaped && centers.is_finite(), "the centres do not fit the columns")?;
        require(final_objective(&report).is_finite(), "the inertia is not finite")?;
        Ok(Self {
            output: Output::from_classes(Classes::new(0..centers.n_rows())),
            schema,
            frame,
            centers,
            report,
            sizes: None,
        })
    }

    pub(super) fn with_sizes(self, sizes: Vec<f64>) -> Self {
        Self { sizes: Some(sizes), ..self }
    }

    /// The number of training rows in each cluster, or their weight. A model that was saved in version 1 has none.
    pub fn sizes(&self) -> Option<&[f64]> {
        self.sizes.as_deref()
    }

    /// The centres, one per row.
    pub fn centers(&self) -> Matrix {
        Matrix::from_fn(self.centers.n_rows(), self.centers.n_columns(), |k, j| {
            self.frame.restore(j, self.centers[(k, j)])
        })
    }

    /// The weighted sum of squared distances from the training rows to their nearest centres.
    pub fn inertia(&self) -> f64 {
        final_objective(&self.report)
    }

    /// The distance from each row of `x` to each centre.
    pub fn distances(&self, x: &Features<'_>) -> Result<Matrix> {
        let x = self.schema.align(x)?;
        let k = self.centers.n_rows();
        let values = self.frame.map_tiles(&x, k, |tile, out| {
            vectorize(
                #[inline(always)]
                || {
                    for c in 0..k {
                        let squares = squared_distances(tile, self.centers.row(c));
                        for (row, square) in out.chunks_exact_mut(k).zip(squares.0) {
                            row[c] = square.sqrt() * self.frame.scale[0];
                        }
                    }
                },
            );
        })?;
        let distances = Matrix::new(x.n_rows(), k, values)?;
        if distances.is_finite() { Ok(distances) } else { Err(x.non_finite_cause(NAME)) }
    }
}

impl Predict for KMeansModel {
    ml_core::accessors!(schema: schema, output: output, report: report);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        let squares =
            ((x - &self.frame.origin) / &self.frame.scale).distances(Distance::Squared, self.centers.clone());
        squares.require_finite();
        Ok(Answers::of_values((-squares).argmax()))
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        let x = self.schema.align(x)?;
        let centers = Centers::new(&self.centers);
        let indices = self.frame.map_tiles(&x, 1, |tile, out| {
            let found = vectorize(
                #[inline(always)]
                || centers.nearest(tile),
            );
            for (out, nearest) in out.iter_mut().zip(found) {
                *out = if nearest.upper.is_finite() { f64::from(nearest.index) } else { f64::NAN };
            }
        })?;
        if indices.iter().any(|index| index.is_nan()) {
            return Err(x.non_finite_cause(NAME));
        }
        let codes = indices.iter().map(|&index| index as u32).collect();
        Ok(Labels::from_codes(Classes::new(0..self.centers.n_rows()), codes)?.into())
    }

    fn predict_proba(&self, _x: &Features<'_>) -> Result<ml_core::Probabilities> {
        Err(ml_core::Error::unsupported("k-means gives no probabilities; use a Gaussian mixture (`gmm`)"))
    }
}

/// Version 1. Version 2 is this and then the sizes.
#[derive(Serialize, Deserialize)]
struct Wire {
    schema: Schema,
    origin: Vec<f64>,
    scale: Vec<f64>,
    centers: Matrix,
    report: FitReport,
}

impl Persist for KMeansModel {
    fn to_node(&self) -> Result<Node> {
        let Self { schema, frame: Frame { origin, scale }, centers, report, .. } = self.clone();
        Node::new(Self::KIND, 2, &(Wire { schema, origin, scale, centers, report }, &self.sizes))
    }

    fn from_node(node: Node) -> Result<Self> {
        let (Wire { schema, origin, scale, centers, report }, sizes): (Wire, Option<Vec<f64>>) =
            match node.version() {
                1 => (node.decode(Self::KIND, 1)?, None),
                _ => node.decode(Self::KIND, 2)?,
            };
        let are_sizes =
            |sizes: &Vec<f64>| sizes.len() == centers.n_rows() && sizes.iter().all(|&size| size >= 0.0);
        require(sizes.as_ref().is_none_or(are_sizes), "the sizes do not fit the clusters")?;
        let frame = Frame::checked(origin, scale, schema.n_columns())?;
        Ok(Self { sizes, ..Self::new(schema, frame, centers, report)? })
    }
}
