//! The model of ridge, lasso and elastic net.

use ml_core::persist::{Node, require};
use ml_core::structure::{Link, Structure};
use ml_core::{Features, FitReport, Output, Persist, Predict, Prediction, Result};
use serde::{Deserialize, Serialize};

use crate::linear_map::{LinearMap, coefficient_getters};

pub(crate) const KIND: &str = "penalized-linear";

/// A fitted penalised regression. It has no standard errors: the penalty biases the coefficients.
#[derive(Clone, Debug, PartialEq)]
pub struct PenalizedModel {
    pub(crate) map: LinearMap,
    pub(crate) output: Output,
    pub(crate) alpha: f64,
    pub(crate) report: Option<FitReport>,
}

impl PenalizedModel {
    coefficient_getters!();

    /// The strength of the penalty, as given, or as chosen by default or by cross-validation.
    pub fn alpha(&self) -> f64 {
        self.alpha
    }
}

impl Predict for PenalizedModel {
    ml_core::accessors!(schema: map.schema, output: output);

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        Ok(self.map.apply(x, "a linear model")?.into())
    }

    fn report(&self) -> Option<&FitReport> {
        self.report.as_ref()
    }

    fn structure(&self) -> Structure<'_> {
        self.map.structure(Link::Identity)
    }
}

#[derive(Serialize, Deserialize)]
struct Wire {
    map: LinearMap,
    output: Output,
    alpha: f64,
    report: Option<FitReport>,
}

impl Persist for PenalizedModel {
    fn to_node(&self) -> Result<Node> {
        let Self { map, output, alpha, report } = self.clone();
        Node::new(KIND, 1, &Wire { map, output, alpha, report })
    }

    fn from_node(node: Node) -> Result<Self> {
        let Wire { map, output, alpha, report } = node.decode(KIND, 1)?;
        require(alpha >= 0.0 && alpha.is_finite(), "alpha is out of range")?;
        Ok(Self { map: map.validated(output.width())?, output, alpha, report })
    }
}
