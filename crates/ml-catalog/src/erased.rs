//! Typed learners and models behind one type each.

use std::any::{Any, TypeId};
use std::sync::Arc;

use ml_core::describe::{Describe, Description, Units};
use ml_core::persist::Node;
use ml_core::{BoxedFit, Capabilities, Context, Dataset, Fit, Persist, Predict, Result, Transform};
use serde_json::Value;

use crate::partitioned::Stage;

/// What every model in the catalogue can do.
pub(crate) trait Model: Any + Send + Sync {
    fn kind(&self) -> &'static str;
    fn description(&self, units: &Units) -> Description;
    fn figures(&self) -> Value;
    fn node(&self) -> Result<Node>;
}

impl<M: Any + Describe + Persist + Send + Sync> Model for M {
    fn kind(&self) -> &'static str {
        M::KIND
    }

    fn description(&self, units: &Units) -> Description {
        self.describe_in(units)
    }

    fn figures(&self) -> Value {
        self.fit_figures()
    }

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

/// A kind in the model file, and the function that loads it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Loader {
    pub(crate) kind: &'static str,
    pub(crate) model_type: TypeId,
    pub(crate) load: fn(Node) -> Result<Fitted>,
}

impl Loader {
    pub(crate) fn predictor<M: Predictor + Describe + Persist>() -> Self {
        let load = |node| Ok(Fitted::Predictor(Arc::new(M::from_node(node)?)));
        Self { kind: M::KIND, model_type: TypeId::of::<M>(), load }
    }

    pub(crate) fn step<M: Transformer + Describe + Persist>() -> Self {
        let load = |node| Ok(Fitted::Step(Arc::new(M::from_node(node)?)));
        Self { kind: M::KIND, model_type: TypeId::of::<M>(), load }
    }
}

type FitStep = dyn Fn(&Dataset, &Context) -> Result<(Fitted, Option<Vec<usize>>)> + Send + Sync;
type FitInStages = dyn Fn(&Dataset, &Context) -> Result<Option<BoxedFit<Fitted>>> + Send + Sync;

/// One part of a pipeline, before fitting.
#[derive(Clone)]
pub(crate) struct Learner {
    pub(crate) capabilities: Capabilities,
    pub(crate) fit_step: Arc<FitStep>,
    pub(crate) fit_in_stages: Arc<FitInStages>,
    /// If it can be fitted on partitions.
    pub(crate) stage: Option<Arc<dyn Stage>>,
}

impl Learner {
    pub(crate) fn predictor<L: Fit<Model: Predictor> + 'static>(learner: L) -> Self {
        Self::new(learner, |model| Fitted::Predictor(Arc::new(model)))
    }

    pub(crate) fn step<L: Fit<Model: Transformer> + 'static>(step: L) -> Self {
        Self::new(step, |model| Fitted::Step(Arc::new(model)))
    }

    fn new<L: Fit + 'static>(learner: L, erase: fn(L::Model) -> Fitted) -> Self {
        let learner = Arc::new(learner);
        let staged = Arc::clone(&learner);
        Self {
            capabilities: learner.capabilities(),
            stage: None,
            fit_in_stages: Arc::new(move |data, context| {
                Ok(staged.fit_in_stages(data, context)?.map(|fit| fit.map(move |model| Ok(erase(model)))))
            }),
            fit_step: Arc::new(move |data, context| {
                learner.fit_step(data, context).map(|(model, rows)| (erase(model), rows))
            }),
        }
    }
}
