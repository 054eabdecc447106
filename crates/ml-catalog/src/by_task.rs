//! Ensembles whose default members depend on whether the target has classes. A spec calls those defaults `auto`.

use std::sync::Arc;

use ml_core::describe::Describe;
use ml_core::settings::{IntoLearner, Setting, Settings, parse_optional};
use ml_core::{Context, Dataset, Fit, Persist, Predict, Result, Task};
use ml_ensemble::{AdaBoost, Stacking, Voting};

use crate::entry::{Given, Role, assigned};
use crate::erased::{Learner, Loader};
use crate::{AnyLearner, Entry, Registry};

const AUTO: &str = "auto";

impl Entry {
    /// A learner whose `defaults` for [`Task::Classify`] differ from those for the other tasks.
    pub(crate) fn by_task<S, M>(
        name: &'static str,
        summary: &'static str,
        defaults: fn(&Registry, Task) -> Result<S>,
    ) -> Self
    where
        S: Settings + IntoLearner<Learner: Fit<Model = M> + 'static> + 'static,
        M: Predict + Persist + Describe + Send + Sync + 'static,
    {
        let list = move |registry: &Registry| {
            let for_classes = defaults(registry, Task::Classify)?.settings();
            let for_values = defaults(registry, Task::Regress)?.settings();
            let merged = |(setting, other): (Setting, Setting)| {
                if setting.value() == other.value() { setting } else { setting.left_open(AUTO) }
            };
            Ok(Vec::from_iter(for_classes.into_iter().zip(for_values).map(merged)))
        };
        let build = move |registry: &Registry, given: &Given| {
            let listed = registry.entry(name)?.settings();
            let is_open =
                |key: &str| listed.iter().any(|setting| setting.key() == key && setting.value() == AUTO);
            let mut given = given.to_vec();
            given.retain(|(key, text)| text != AUTO || !is_open(key));
            let learner =
                |task| assigned(defaults(registry, task)?, &given)?.into_learner().map(Learner::predictor);
            Ok(either(learner(Task::Classify)?, learner(Task::Regress)?))
        };
        Self::new(name, summary, Role::Contender, list, build).loading(Loader::predictor::<M>())
    }
}

/// `for_classes` if the target has classes, and otherwise `for_others`.
fn either(for_classes: Learner, for_others: Learner) -> Learner {
    let mut tasks = Vec::from_iter(for_others.capabilities.tasks().filter(|&task| task != Task::Classify));
    let mut capabilities = for_others.capabilities;
    if for_classes.capabilities.supports(Task::Classify) {
        tasks.push(Task::Classify);
        capabilities = for_classes.capabilities;
    }
    let fit_step = move |data: &Dataset, context: &Context| {
        let learner = if data.task() == Task::Classify { &for_classes } else { &for_others };
        (learner.fit_step)(data, context)
    };
    Learner {
        fit_in_stages: Arc::new(|_, _| Ok(None)),
        capabilities: capabilities.with_tasks(&tasks),
        fit_step: Arc::new(fit_step),
        stage: None,
    }
}

/// A linear model and a tree.
fn members(registry: &Registry, task: Task) -> Result<Vec<AnyLearner>> {
    let linear = if task == Task::Classify { "logistic" } else { "ridge" };
    Ok(vec![registry.parse(linear)?, registry.parse("tree:min_samples_leaf=5")?])
}

pub(crate) fn voting(registry: &Registry, task: Task) -> Result<Voting<AnyLearner>> {
    Ok(Voting::new(members(registry, task)?))
}

pub(crate) fn stacking(registry: &Registry, task: Task) -> Result<Stacking<AnyLearner, AnyLearner>> {
    let combiner = if task == Task::Classify { "logistic" } else { "ols" };
    Ok(Stacking::new(members(registry, task)?, registry.parse(combiner)?))
}

/// AdaBoost with the key `max_leaves`, which it passes to its base learner.
pub(crate) struct AdaBoostSpec {
    boosting: AdaBoost<AnyLearner>,
    /// What takes `max_leaves`: the given base learner, or else a tree of any depth.
    sized_base: AnyLearner,
    max_leaves: Option<usize>,
}

pub(crate) fn adaboost(registry: &Registry, task: Task) -> Result<AdaBoostSpec> {
    let base = if task == Task::Classify { "tree:max_depth=1" } else { "tree:max_depth=3" };
    Ok(AdaBoostSpec {
        boosting: AdaBoost::new(registry.parse(base)?),
        sized_base: registry.parse("tree")?,
        max_leaves: None,
    })
}

impl Settings for AdaBoostSpec {
    fn settings(&self) -> Vec<Setting> {
        let meaning = "The size of the trees, in place of the base learner's default.";
        let mut settings = self.boosting.settings();
        settings.push(Setting::optional("max_leaves", meaning, self.max_leaves.as_ref(), "none"));
        settings
    }

    fn assign(&mut self, key: &str, text: &str) -> Result<bool> {
        if key == "max_leaves" {
            self.max_leaves = parse_optional(key, text, "none")?;
            return Ok(true);
        }
        if key == "base" {
            self.sized_base = ml_core::settings::Value::reparse(&self.sized_base, key, text)?;
        }
        self.boosting.assign(key, text)
    }
}

impl IntoLearner for AdaBoostSpec {
    type Learner = AdaBoost<AnyLearner>;

    fn into_learner(mut self) -> Result<Self::Learner> {
        if let Some(leaves) = self.max_leaves {
            let base = self.sized_base.set("max_leaves", &leaves.to_string())?;
            self.boosting.assign("base", &format!("[{base}]"))?;
        }
        Ok(self.boosting)
    }
}
