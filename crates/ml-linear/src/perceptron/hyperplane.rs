//! One two-class perceptron.

use ml_core::persist::Node;
use ml_core::structure::{Link, Structure};
use ml_core::{Classes, Features, FitReport, Labels, Matrix, Output, Persist, Predict, Prediction, Result};
use serde::{Deserialize, Serialize};

use crate::linear_map::LinearMap;

const KIND: &str = "hyperplane";

/// The weights that tell one class (`true`, where b + w·x > 0) from the rest, and how training went.
#[derive(Clone, Debug, PartialEq)]
pub struct Hyperplane {
    map: LinearMap,
    output: Output,
    record: Record,
}

/// Its serde form is part of the model file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Record {
    pub(super) updates: usize,
    pub(super) errors: usize,
    pub(super) radius: f64,
    pub(super) margin: Option<f64>,
    pub(super) report: FitReport,
}

fn sides() -> Classes {
    Classes::new([false, true])
}

impl Hyperplane {
    pub(super) fn new(map: LinearMap, record: Record) -> Self {
        Self { map, output: Output::from_classes(sides()), record }
    }

    /// w.
    pub fn coefficients(&self) -> &[f64] {
        self.map.weights.row(0)
    }

    /// b.
    pub fn intercept(&self) -> f64 {
        self.map.intercepts[0]
    }

    /// The number of updates in all epochs.
    pub fn updates(&self) -> usize {
        self.record.updates
    }

    /// The number of training rows that are not strictly on their own side.
    pub fn training_errors(&self) -> usize {
        self.record.errors
    }

    /// R, the length of the longest training row, with the intercept's 1 appended.
    pub fn radius(&self) -> f64 {
        self.record.radius
    }

    /// γ, the least y(b + w·x) / ‖(w, b)‖ over the training rows, if this hyperplane separates them.
    pub fn margin(&self) -> Option<f64> {
        self.record.margin
    }

    /// (R/γ)². By Novikoff's theorem the margin of any separating hyperplane, this one included, bounds the updates so.
    pub fn update_bound(&self) -> Option<f64> {
        Some((self.radius() / self.margin()?).powi(2))
    }
}

impl Predict for Hyperplane {
    ml_core::accessors!(schema: map.schema, output: output, report: record.report);

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        let codes = self.decision_scores(x)?.as_slice().iter().map(|&score| u32::from(score > 0.0)).collect();
        Ok(Labels::from_codes(sides(), codes)?.into())
    }

    fn decision_scores(&self, x: &Features<'_>) -> Result<Matrix> {
        self.map.apply(x, super::NAME)
    }

    fn structure(&self) -> Structure<'_> {
        self.map.structure(Link::Margin(vec![0, 1]))
    }
}

impl Persist for Hyperplane {
    fn to_node(&self) -> Result<Node> {
        Node::new(KIND, 1, &(&self.map, &self.record))
    }

    fn from_node(node: Node) -> Result<Self> {
        let (map, record): (LinearMap, Record) = node.decode(KIND, 1)?;
        Ok(Self::new(map.validated(1)?, record))
    }
}
