//! What a registry knows about one learner or step.

use std::fmt;
use std::sync::Arc;

use ml_core::describe::Describe;
use ml_core::settings::{IntoLearner, Setting, Settings};
use ml_core::{Dataset, Fit, Persist, Predict, Result, Transform};

use crate::Registry;
use crate::erased::{Learner, Loader};

/// The `key=value` pairs that a spec gives, each key once.
pub(crate) type Given = [(&'static str, String)];

type List = dyn Fn(&Registry) -> Result<Vec<Setting>> + Send + Sync;
type Build = dyn Fn(&Registry, &Given) -> Result<Learner> + Send + Sync;

/// What an entry is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A preprocessing step.
    Step,
    /// A learner that `compare` tries wherever it suits the task.
    Contender,
    /// A learner that runs only when it is asked for.
    OnRequest,
}

/// Where the automatic preparation goes when an entry stands first in a spec.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Placement {
    Before,
    /// After it, since it needs dates, and scaled dates are plain numbers.
    AfterDates,
    /// After it, since it names the columns as the user knows them. What it makes is prepared too.
    AfterOutput,
    /// It prepares the columns for each of its members, and takes the settings `exposure` and `offset` for them.
    Inside,
}

type CheckRows = fn(&Given, &Dataset) -> Result<()>;

/// A learner or preprocessing step that a spec can name. See [`Registry`] for an example.
#[derive(Clone)]
pub struct Entry {
    pub(crate) name: &'static str,
    summary: &'static str,
    pub(crate) role: Role,
    /// Filled by the registry, since a default may be the spec of another entry.
    pub(crate) settings: Vec<Setting>,
    pub(crate) list: Arc<List>,
    pub(crate) build: Arc<Build>,
    pub(crate) loader: Option<Loader>,
    pub(crate) placement: Placement,
    /// It runs in front of all steps, since after one the rows of a fold have lost their numbers in the table.
    pub(crate) check_rows: Option<CheckRows>,
}

/// `settings` with the values that a spec has `given`, whose keys are known to be theirs.
pub(crate) fn assigned<S: Settings>(mut settings: S, given: &Given) -> Result<S> {
    for (key, text) in given {
        settings.assign(key, text)?;
    }
    Ok(settings)
}

impl Entry {
    /// A learner whose spec starts from the settings `defaults`. It competes wherever it suits the task.
    pub fn learner<S, M>(name: &'static str, summary: &'static str, defaults: S) -> Self
    where
        S: Settings + IntoLearner<Learner: Fit<Model = M> + 'static> + Clone + Send + Sync + 'static,
        M: Predict + Persist + Describe + Send + Sync + 'static,
    {
        Self::learner_over(name, summary, move |_| Ok(defaults.clone()))
    }

    /// A preprocessing step whose spec starts from the settings `defaults`.
    pub fn step<S, M>(name: &'static str, summary: &'static str, defaults: S) -> Self
    where
        S: Settings + IntoLearner<Learner: Fit<Model = M> + 'static> + Clone + Send + Sync + 'static,
        M: Transform + Persist + Describe + Send + Sync + 'static,
    {
        Self::step_over(name, summary, move |_| Ok(defaults.clone()))
    }

    /// A learner over other learners, which `defaults` parses with the registry that it is given.
    pub fn learner_over<S, M>(
        name: &'static str,
        summary: &'static str,
        defaults: impl Fn(&Registry) -> Result<S> + Send + Sync + 'static,
    ) -> Self
    where
        S: Settings + IntoLearner<Learner: Fit<Model = M> + 'static> + 'static,
        M: Predict + Persist + Describe + Send + Sync + 'static,
    {
        let erase = |settings: S| Ok(Learner::predictor(settings.into_learner()?));
        Self::from_settings(name, summary, Role::Contender, defaults, erase).loading(Loader::predictor::<M>())
    }

    /// A step over other learners or steps, as in [`learner_over`](Self::learner_over).
    pub fn step_over<S, M>(
        name: &'static str,
        summary: &'static str,
        defaults: impl Fn(&Registry) -> Result<S> + Send + Sync + 'static,
    ) -> Self
    where
        S: Settings + IntoLearner<Learner: Fit<Model = M> + 'static> + 'static,
        M: Transform + Persist + Describe + Send + Sync + 'static,
    {
        let erase = |settings: S| Ok(Learner::step(settings.into_learner()?));
        Self::from_settings(name, summary, Role::Step, defaults, erase).loading(Loader::step::<M>())
    }

    pub(crate) fn from_settings<S: Settings + 'static>(
        name: &'static str,
        summary: &'static str,
        role: Role,
        defaults: impl Fn(&Registry) -> Result<S> + Send + Sync + 'static,
        erase: fn(S) -> Result<Learner>,
    ) -> Self {
        let defaults = Arc::new(defaults);
        let listed = Arc::clone(&defaults);
        Self::new(
            name,
            summary,
            role,
            move |registry| Ok(listed(registry)?.settings()),
            move |registry, given| erase(assigned(defaults(registry)?, given)?),
        )
    }

    pub(crate) fn new(
        name: &'static str,
        summary: &'static str,
        role: Role,
        list: impl Fn(&Registry) -> Result<Vec<Setting>> + Send + Sync + 'static,
        build: impl Fn(&Registry, &Given) -> Result<Learner> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name,
            summary,
            role,
            settings: Vec::new(),
            list: Arc::new(list),
            build: Arc::new(build),
            loader: None,
            placement: Placement::Before,
            check_rows: None,
        }
    }

    pub(crate) fn loading(self, loader: Loader) -> Self {
        Self { loader: Some(loader), ..self }
    }

    pub(crate) fn prepared(self, placement: Placement) -> Self {
        Self { placement, ..self }
    }

    pub(crate) fn checking_rows(self, check: CheckRows) -> Self {
        Self { check_rows: Some(check), ..self }
    }

    /// The same learner, left out of a comparison unless it is named.
    #[must_use]
    pub fn on_request(self) -> Self {
        if self.is_step() { self } else { Self { role: Role::OnRequest, ..self } }
    }

    /// The name in a spec.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it does, in one line.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// Whether it transforms features, and does not predict.
    pub fn is_step(&self) -> bool {
        self.role == Role::Step
    }

    /// Its settings, with their defaults as values, once it is in a registry.
    pub fn settings(&self) -> &[Setting] {
        &self.settings
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Entry").field(&self.name).finish()
    }
}
