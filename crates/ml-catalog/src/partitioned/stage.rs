//! Learners and steps that can be fitted on partitions, behind one type.

use std::sync::Arc;

use ml_core::describe::Describe;
use ml_core::settings::{IntoLearner, Settings};
use ml_core::{Context, Dataset, Persist, Result};
use ml_partition::{FitPartitions, Local, Partitions, Request, State};

use crate::entry::Role;
use crate::erased::{Fitted, Learner, Loader, Predictor, Transformer};
use crate::{Entry, Registry};

/// [`FitPartitions`], with the type of the model erased.
pub(crate) trait Stage: Send + Sync {
    /// For a step, the name under which the partitions know it.
    fn step_name(&self) -> Option<&'static str>;
    fn fit(&self, partitions: &Partitions, context: &Context) -> Result<Fitted>;
    fn answer(&self, request: Request, local: &mut Local) -> Result<State>;
    fn check(&self, rows: &Dataset) -> Result<()>;
}

struct Erased<L: FitPartitions> {
    learner: L,
    step_name: Option<&'static str>,
    erase: fn(L::Model) -> Fitted,
}

impl<L: FitPartitions> Stage for Erased<L> {
    fn step_name(&self) -> Option<&'static str> {
        self.step_name
    }

    fn fit(&self, partitions: &Partitions, context: &Context) -> Result<Fitted> {
        self.learner.fit_partitions(partitions, context).map(self.erase)
    }

    fn answer(&self, request: Request, local: &mut Local) -> Result<State> {
        self.learner.answer(request, local)
    }

    fn check(&self, rows: &Dataset) -> Result<()> {
        self.learner.check_partition(rows)
    }
}

impl Learner {
    fn partitioned_predictor<L: FitPartitions<Model: Predictor> + Clone + 'static>(learner: L) -> Self {
        let stage = Erased {
            learner: learner.clone(),
            step_name: None,
            erase: |model| Fitted::Predictor(Arc::new(model)),
        };
        Self { stage: Some(Arc::new(stage)), ..Self::predictor(learner) }
    }

    /// The kind of its model must be the name of its entry.
    pub(crate) fn partitioned_step<L: FitPartitions<Model: Transformer + Describe> + Clone + 'static>(
        step: L,
    ) -> Self {
        let step_name = Some(<L::Model as Describe>::KIND);
        let stage = Erased { learner: step.clone(), step_name, erase: |model| Fitted::Step(Arc::new(model)) };
        Self { stage: Some(Arc::new(stage)), ..Self::step(step) }
    }
}

impl Entry {
    /// As [`learner`](Self::learner), for one that can also be fitted on partitions.
    pub(crate) fn partitioned<L>(name: &'static str, summary: &'static str, defaults: L) -> Self
    where
        L: Settings + FitPartitions<Model: Predictor + Describe + Persist> + Clone + 'static,
    {
        let erase = |learner: L| Ok(Learner::partitioned_predictor(learner));
        Self::from_settings(name, summary, Role::Contender, move |_| Ok(defaults.clone()), erase)
            .loading(Loader::predictor::<L::Model>())
    }

    /// As [`step`](Self::step), for one that can also be fitted on partitions.
    pub(crate) fn partitioned_step<S, L>(name: &'static str, summary: &'static str, defaults: S) -> Self
    where
        S: Settings + IntoLearner<Learner = L> + Clone + Send + Sync + 'static,
        L: FitPartitions<Model: Transformer + Describe + Persist> + Clone + 'static,
    {
        let erase = |settings: S| Ok(Learner::partitioned_step(settings.into_learner()?));
        Self::from_settings(name, summary, Role::Step, move |_| Ok(defaults.clone()), erase)
            .loading(Loader::step::<L::Model>())
    }
}

impl Registry {
    /// The names of the learners and steps that can be fitted on partitions.
    pub fn partitioned_names(&self) -> Vec<&'static str> {
        let has_stage =
            |entry: &&Entry| (entry.build)(self, &[]).is_ok_and(|learner| learner.stage.is_some());
        self.entries().filter(has_stage).map(|entry| entry.name).collect()
    }
}
