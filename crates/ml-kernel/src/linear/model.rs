//! The fitted linear classifier.

use ml_core::linalg::{argmax, dot};
use ml_core::parallel::blocks;
use ml_core::persist::{Node, Persist, require};
use ml_core::structure::{Linear, Link, Structure};
use ml_core::{
    Classes, Features, FitReport, Label, Labels, Matrix, Output, Predict, Prediction, Result, Schema,
    validate,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::NAME;
use crate::costs::loaded_classes;

/// The model file's contents, which need no other layout to predict.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Wire {
    pub(super) present: Vec<u32>,
    pub(super) schema: Schema,
    pub(super) output: Output,
    pub(super) weights: Matrix,
    pub(super) intercepts: Vec<f64>,
    pub(super) multipliers: Vec<Vec<(usize, f64)>>,
    pub(super) report: FitReport,
}

/// A fitted [`LinearSvc`](super::LinearSvc). Two classes have one machine, and more have one each.
///
/// A class that had no training row has a decision score 1 below the row's lowest.
#[derive(Clone, Debug)]
pub struct LinearSvcModel {
    pub(super) wire: Wire,
    classes: Classes,
}

impl LinearSvcModel {
    pub(super) fn new(wire: Wire) -> Result<Self> {
        let model = Self { classes: loaded_classes(&wire.output, &wire.present)?, wire };
        let Wire { weights, intercepts, multipliers, schema, .. } = &model.wire;
        let counts = [weights.n_rows(), intercepts.len(), multipliers.len()];
        let shaped = counts == [model.scored_classes().len(); 3] && weights.n_columns() == schema.n_columns();
        require(shaped && weights.n_columns() > 0, "the weights have the wrong shape")?;
        require(weights.is_finite() && intercepts.iter().all(|b| b.is_finite()), "a weight is not finite")?;
        Ok(model)
    }

    /// The class for which each machine is positive.
    pub fn scored_classes(&self) -> Vec<&Label> {
        let present = &self.wire.present;
        present[usize::from(present.len() == 2)..].iter().map(|&code| &self.classes[code as usize]).collect()
    }

    /// The coefficients w, a row for each machine.
    pub fn coefficient_matrix(&self) -> &Matrix {
        &self.wire.weights
    }

    /// The intercept b of each machine.
    pub fn intercepts(&self) -> &[f64] {
        &self.wire.intercepts
    }

    /// For each machine, the sorted row numbers of its support vectors with their multipliers.
    pub fn multipliers(&self) -> &[Vec<(usize, f64)>] {
        &self.wire.multipliers
    }

    /// The value of each machine (a column) at each row.
    fn values(&self, x: &Features<'_>) -> Result<Matrix> {
        const ROWS: usize = 1024;
        let Wire { schema, weights, intercepts, .. } = &self.wire;
        let x = schema.align(x)?;
        let width = intercepts.len();
        validate::matrix_size("the scores", x.n_rows(), self.classes.len(), "predict fewer rows at a time")?;
        let mut values = Matrix::zeros(x.n_rows(), width);
        values.as_mut_slice().par_chunks_mut(ROWS * width).enumerate().for_each(|(run, out)| {
            let rows = run * ROWS..run * ROWS + out.len() / width;
            let mut out = out.chunks_mut(width);
            let mut write = |product: &dyn Fn(&[f64]) -> f64| {
                for ((out, w), b) in out.next().into_iter().flatten().zip(weights.rows()).zip(intercepts) {
                    *out = product(w) + b;
                }
            };
            if let Some(sparse) = x.sparse_rows() {
                for (columns, row) in rows.map(|i| sparse.row(i)) {
                    write(&|w| columns.iter().zip(row).map(|(&j, v)| v * w[j as usize]).sum());
                }
                return;
            }
            let mut buffer = vec![0.0; rows.len().min(64) * x.n_columns()];
            for rows in blocks(rows, 64) {
                x.read_rows(rows.clone(), &mut buffer);
                buffer.chunks(x.n_columns()).take(rows.len()).for_each(|row| write(&|w| dot(row, w)));
            }
        });
        if values.is_finite() { Ok(values) } else { Err(x.non_finite_cause(NAME)) }
    }
}

impl Predict for LinearSvcModel {
    ml_core::accessors!(schema: wire.schema, output: wire.output, report: wire.report);

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        let winner =
            |values: &[f64]| if let [value] = values { usize::from(*value > 0.0) } else { argmax(values) };
        let codes = self.values(x)?.rows().map(|values| self.wire.present[winner(values)]).collect();
        Ok(Labels::from_codes(self.classes.clone(), codes)?.into())
    }

    fn decision_scores(&self, x: &Features<'_>) -> Result<Matrix> {
        let values = self.values(x)?;
        let present = &self.wire.present;
        if present.len() == self.classes.len() {
            return Ok(values);
        }
        let mut scores = Matrix::zeros(values.n_rows(), self.classes.len());
        for (i, values) in values.rows().enumerate() {
            let both_sides = [-values[0], values[0]];
            let values = if values.len() == 1 { &both_sides } else { values };
            scores.row_mut(i).fill(values.iter().copied().fold(f64::INFINITY, f64::min) - 1.0);
            present.iter().zip(values).for_each(|(&code, &value)| scores[(i, code as usize)] = value);
        }
        Ok(scores)
    }

    fn structure(&self) -> Structure<'_> {
        let Wire { present, weights, intercepts, .. } = &self.wire;
        Structure::Linear(Linear {
            centre: vec![0.0; weights.n_columns()],
            weights: weights.clone(),
            at_centre: intercepts.clone(),
            link: Link::Margin(present.clone()),
        })
    }
}

impl Persist for LinearSvcModel {
    fn to_node(&self) -> Result<Node> {
        Node::new(NAME, 1, &self.wire)
    }

    fn from_node(node: Node) -> Result<Self> {
        Self::new(node.decode(NAME, 1)?)
    }
}
