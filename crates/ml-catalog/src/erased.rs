//! Typed learners and models behind one type each.

use std::any::Any;
use std::sync::Arc;

use ml_core::persist::Node;
use ml_core::{Capabilities, Context, Dataset, Fit, Persist, Predict, Result, Transform};

use crate::description::Describe;
use crate::values::Configured;

/// What every model in the catalogue can do.
pub(crate) trait Model: Any + Describe + Send + Sync {
    fn node(&self) -> Result<Node>;
}

impl<M: Any + Describe + Persist + Send + Sync> Model for M {
    fn node(&self) -> Result<Node> {
        self.to_node()
    }
}

pub(crate) trait Predictor: Model + Predict {}
impl<M: Model + Predict> Predictor for M {}

pub(crate) trait Transformer: Model + Transform {}
impl<M: Model + Transform> Transformer for M {}

/// One fitted part of a pipeline.
#[derive(Clone)]
pub(crate) enum Fitted {
    Predictor(Arc<dyn Predictor>),
    Step(Arc<dyn Transformer>),
}

impl Fitted {
    pub(crate) fn model(&self) -> &dyn Model {
        match self {
            Self::Predictor(model) => &**model,
            Self::Step(model) => &**model,
        }
    }
}

pub(crate) fn load_predictor<M: Predictor + Persist>(node: Node) -> Result<Fitted> {
    Ok(Fitted::Predictor(Arc::new(M::from_node(node)?)))
}

pub(crate) fn load_step<M: Transformer + Persist>(node: Node) -> Result<Fitted> {
    Ok(Fitted::Step(Arc::new(M::from_node(node)?)))
}

type FitStep = dyn Fn(&Dataset, &Context) -> Result<(Fitted, Option<Vec<usize>>)> + Send + Sync;

/// One part of a pipeline, before fitting.
#[derive(Clone)]
pub(crate) struct Learner {
    pub(crate) capabilities: Capabilities,
    pub(crate) fit_step: Arc<FitStep>,
}

impl Learner {
    pub(crate) fn predictor<L: Fit<Model: Predictor> + 'static>(learner: L) -> Self {
        Self::new(learner, |model| Fitted::Predictor(Arc::new(model)))
    }

    pub(crate) fn step<L: Fit<Model: Transformer> + 'static>(step: L) -> Self {
        Self::new(step, |model| Fitted::Step(Arc::new(model)))
    }

    fn new<L: Fit + 'static>(learner: L, erase: fn(L::Model) -> Fitted) -> Self {
        Self {
            capabilities: learner.capabilities(),
            fit_step: Arc::new(move |data, context| {
                learner.fit_step(data, context).map(|(model, rows)| (erase(model), rows))
            }),
        }
    }
}

impl<L: Fit<Model: Predictor> + 'static> Configured<'_, L> {
    pub(crate) fn predictor(self) -> Result<Learner> {
        Ok(Learner::predictor(self.settings))
    }
}

impl<L: Fit<Model: Transformer> + 'static> Configured<'_, L> {
    pub(crate) fn step(self) -> Result<Learner> {
        Ok(Learner::step(self.settings))
    }
}
