//! A model with its bounds.

use ml_core::describe::{Describe, Description, Units};
use ml_core::graph::{Answers, Values};
use ml_core::internal::text::significant;
use ml_core::persist::Node;
use ml_core::serde_json::json;
use ml_core::structure::Structure;
use ml_core::{Error, Features, LabelSets, Matrix, Persist, Predict, Prediction, Probabilities, Result};

use super::{Bounds, KIND};
use crate::wrapper::described_by_inner;

/// A fitted [`Conformal`](super::Conformal). `D` is the model of the difficulty.
#[derive(Clone, Debug, PartialEq)]
pub struct ConformalModel<M, D = M> {
    pub(super) inner: M,
    pub(super) bounds: Bounds<D>,
}

impl<M, D> ConformalModel<M, D> {
    /// The model whose predictions these are.
    pub fn inner(&self) -> &M {
        &self.inner
    }

    /// The greatest level that the held-out rows suffice for: n / (n + 1) for n of equal weight.
    pub fn max_level(&self) -> f64 {
        self.bounds.max_level()
    }

    /// Whether the widths of the intervals differ from row to row. They do not if that would have made them wider.
    pub fn is_adaptive(&self) -> bool {
        self.bounds.is_adaptive()
    }
}

impl<M: Predict, D: Predict> Predict for ConformalModel<M, D> {
    described_by_inner!();

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        self.inner.predict(x)
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        self.inner.predict_proba(x)
    }

    fn decision_scores(&self, x: &Features<'_>) -> Result<Matrix> {
        self.inner.decision_scores(x)
    }

    fn predict_interval(&self, x: &Features<'_>, level: f64) -> Result<Vec<(f64, f64)>> {
        self.bounds.intervals(&self.inner, x, level)
    }

    fn predict_set(&self, x: &Features<'_>, level: f64) -> Result<LabelSets> {
        self.bounds.sets(&self.inner, x, level)
    }

    fn structure(&self) -> Structure<'_> {
        Structure::Wrapper(&self.inner)
    }

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        self.inner.graph(x)
    }
}

impl<M: Predict + Persist, D: Predict + Persist> Persist for ConformalModel<M, D> {
    fn to_node(&self) -> Result<Node> {
        Ok(Node::new(KIND, 1, &())?.with_children(vec![self.inner.to_node()?, self.bounds.to_node()?]))
    }

    fn from_node(node: Node) -> Result<Self> {
        node.decode::<()>(KIND, 1)?;
        let children = <[Node; 2]>::try_from(node.into_children());
        let [inner, bounds] = children.map_err(|_| Error::damaged("it needs a model and its bounds"))?;
        let inner = M::from_node(inner)?;
        let bounds = Bounds::<D>::from_node(bounds)?;
        bounds.check(inner.schema(), inner.output())?;
        Ok(Self { inner, bounds })
    }
}

impl<M: Describe, D> Describe for ConformalModel<M, D> {
    const KIND: &'static str = KIND;

    fn describe(&self) -> Description {
        self.describe_in(&Units::default())
    }

    fn describe_in(&self, units: &Units) -> Description {
        let inner = self.inner.describe_in(units);
        let level = significant(self.max_level(), 6);
        Description::new(
            format!(
                "{}, up to a level of {level}, from this model:\n\n{}",
                self.bounds.summary(),
                inner.text()
            ),
            json!({ "adaptive": self.is_adaptive(), "max_level": self.max_level(), "base": inner.facts() }),
        )
    }
}
