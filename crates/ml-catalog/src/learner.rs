//! A learner chosen at run time.

use std::fmt;
use std::str::FromStr;

use ml_core::describe::Describe;
use ml_core::internal::text::{quoted, suggestion};
use ml_core::settings::syntax::unbracketed;
use ml_core::settings::{Form, Value, ValueType};
use ml_core::{
    BoxedFit, Capabilities, Context, Dataset, Error, Fit, Persist, Predict, Result, Task, Transform,
};
use ml_eval::Scoring;
use ml_linear::OffsetColumns;

use crate::entry::Role;
use crate::erased::Learner;
use crate::pipeline::{Pipeline, Started};
use crate::spec::{Part, bad_spec, split_parts};
use crate::{AnyModel, Registry, preparation};

/// The name of the automatic ensemble.
pub(crate) const AUTO: &str = "auto";
/// The name of the learner that ignores the features.
pub(crate) const BASELINE: &str = "baseline";

/// Any learner, step or pipeline of the catalogue.
///
/// A spec is `NAME[:key=value,...]`, with steps in front joined by `+`. It prints as its spec.
///
/// ```
/// use ml_catalog::AnyLearner;
///
/// let learner = AnyLearner::parse("impute + ridge")?.set("alpha", "0.5")?.set("impute.strategy", "mean")?;
/// assert_eq!(learner.to_string(), "impute:strategy=mean+ridge:alpha=0.5");
/// assert!(AnyLearner::parse("rigde").unwrap_err().to_string().ends_with("did you mean `ridge`?"));
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone)]
pub struct AnyLearner {
    /// Never empty, and all but the last are steps.
    parts: Vec<Part>,
    automatic: bool,
    /// Taken out in front of all the parts and their preparation.
    pub(crate) offsets: OffsetColumns,
}

impl AnyLearner {
    /// Reads a spec. Names, keys and the form of values are checked here, and ranges in `fit`.
    pub fn parse(spec: &str) -> Result<Self> {
        Registry::builtin().parse(spec)
    }

    pub(crate) fn parse_in(registry: &Registry, spec: &str) -> Result<Self> {
        let parts = split_parts(spec)?.into_iter().map(|text| Part::parse(registry, &text));
        Self::new(parts.collect::<Result<_>>()?, false)
    }

    /// A typed `learner` as it is set, to compare with others or put after steps. It prints as `name`, and has no keys.
    ///
    /// ```
    /// use ml_catalog::{AnyLearner, ml_linear::Ridge, prelude::*};
    ///
    /// let learner = AnyLearner::predictor("firm-ridge", Ridge::new().alpha(100.0)).after(&AnyLearner::parse("pca")?)?;
    /// assert_eq!(learner.to_string(), "pca+firm-ridge");
    /// assert_eq!(learner.fit(&ml_core::datasets::diabetes())?.kinds()?, ["pca", "penalized-linear"]);
    /// # Ok::<(), ml_core::Error>(())
    /// ```
    pub fn predictor<L>(name: &'static str, learner: L) -> Self
    where
        L: Fit<Model: Predict + Persist + Describe + Send + Sync + 'static> + 'static,
    {
        Self::from_part(Part::typed(name, Role::OnRequest, Learner::predictor(learner)))
    }

    /// As [`predictor`](Self::predictor), for a preprocessing `step`.
    pub fn step<L>(name: &'static str, step: L) -> Self
    where
        L: Fit<Model: Transform + Persist + Describe + Send + Sync + 'static> + 'static,
    {
        Self::from_part(Part::typed(name, Role::Step, Learner::step(step)))
    }

    fn from_part(part: Part) -> Self {
        Self { parts: vec![part], automatic: false, offsets: OffsetColumns::default() }
    }

    fn new(parts: Vec<Part>, automatic: bool) -> Result<Self> {
        match parts.iter().rev().skip(1).find(|part| !part.entry.is_step()) {
            Some(part) => Err(bad_spec(format!(
                "`{}` predicts, so it can only stand last; put steps before it",
                part.entry.name
            ))),
            None => Ok(Self { parts, automatic, offsets: OffsetColumns::default() }),
        }
    }

    /// Sets `key` of the last part, or `NAME.key` of the part of that name. `base.key` reaches into the spec that the
    /// setting `base` holds, at any depth, and `members.NAME.key` into a list of specs.
    ///
    /// ```
    /// let learner = ml_catalog::AnyLearner::parse("calibrated:base=svc")?.set("base.c", "10")?;
    /// assert_eq!(learner.to_string(), "calibrated:base=[svc:c=10]");
    /// # Ok::<(), ml_core::Error>(())
    /// ```
    pub fn set(mut self, key: &str, value: &str) -> Result<Self> {
        let last = self.parts.len() - 1;
        let (index, key) = match key.split_once('.') {
            Some((name, rest)) if self.has_part(name) || !self.parts[last].has_key(name) => {
                (self.position(name)?, rest)
            }
            _ => (last, key),
        };
        self.parts[index] = match key.split_once('.') {
            Some((key, inner_key)) => self.parts[index].with_nested(key, inner_key, value)?,
            None => self.parts[index].with(key, value)?,
        };
        Ok(self)
    }

    /// This learner, calibrated if it is a classifier that lacks the probabilities which `scoring` requires.
    pub fn for_scoring(mut self, scoring: &Scoring) -> Result<Self> {
        let can = self.capabilities();
        if can.probabilities || !can.supports(Task::Classify) || !scoring.requires_probabilities() {
            return Ok(self);
        }
        let last = self.parts.len() - 1;
        let part = &self.parts[last];
        self.parts[last] = if part.has_key("probability") {
            part.with("probability", "true")?
        } else {
            part.calibrated(Self::from_part(part.clone()))?
        };
        Ok(self)
    }

    /// This learner with `class` as its setting `positive`, if it has that setting and its spec leaves it open.
    pub fn with_positive_class(self, class: &str) -> Result<Self> {
        let last = &self.parts[self.parts.len() - 1];
        if !last.has_key("positive") || last.given().iter().any(|(key, _)| *key == "positive") {
            return Ok(self);
        }
        self.set("positive", &format!("[{class}]"))
    }

    /// This learner with `value` for `key`, if it is `auto` and its spec leaves that open.
    pub(crate) fn aiming_at(self, key: &str, value: &str) -> Result<Self> {
        let last = &self.parts[self.parts.len() - 1];
        if last.entry.name != AUTO || last.given().iter().any(|(given, _)| *given == key) {
            return Ok(self);
        }
        self.set(key, value)
    }

    /// Whether the value of any setting, at any depth, is or lists the name `column`.
    pub fn names_column(&self, column: &str) -> bool {
        self.parts.iter().any(|part| part.names_column(column))
    }

    /// Whether it learns from free text in columns that it does not name.
    pub(crate) fn uses_text(&self) -> bool {
        let own = Pipeline(&self.learners()).capabilities();
        if !own.text {
            return self.automatic && preparation::encodes_text_for(&own);
        }
        if !own.encodes_text {
            return !self.is_step() && !self.has_part(BASELINE);
        }
        let mut encoders = self.parts.iter().filter(|part| part.learner.capabilities.encodes_text);
        encoders.any(|part| !part.encodes_named_text())
    }

    pub(crate) fn has_settings(&self) -> bool {
        self.parts.iter().any(|part| !part.given().is_empty())
    }

    pub(crate) fn has_steps(&self) -> bool {
        self.parts.iter().any(|part| part.entry.is_step())
    }

    pub(crate) fn has_part(&self, name: &str) -> bool {
        self.parts.iter().any(|part| part.entry.name == name)
    }

    fn position(&self, name: &str) -> Result<usize> {
        let names = || self.parts.iter().map(|part| part.entry.name);
        names().position(|own| own == name).ok_or_else(|| {
            bad_spec(format!("the pipeline has no part {}; {}", quoted(name), suggestion(name, names())))
        })
    }

    /// This learner after the preprocessing `steps`.
    pub fn after(self, steps: &Self) -> Result<Self> {
        let joined =
            Self::new([steps.parts.clone(), self.parts].concat(), self.automatic || steps.automatic)?;
        Ok(Self { offsets: self.offsets, ..joined })
    }

    /// Has `fit` take an exposure or offset out of the columns, in front of every step, as [`Offset`](ml_linear::Offset) does.
    /// The model reads the same `columns` from new rows.
    #[must_use]
    pub fn with_offsets(self, columns: OffsetColumns) -> Self {
        Self { offsets: columns, ..self }
    }

    /// Has `fit` put in front whatever this learner needs: median imputation, z-scores, one-hot encoding, the parts of
    /// dates and the TF-IDF of free text.
    #[must_use]
    pub fn with_automatic_preparation(self) -> Self {
        Self { automatic: true, ..self }
    }

    /// Whether the model will transform features, and not predict.
    pub fn is_step(&self) -> bool {
        self.parts.iter().all(|part| part.entry.is_step())
    }

    pub(crate) fn parts(&self) -> &[Part] {
        &self.parts
    }

    pub(crate) fn is_automatic(&self) -> bool {
        self.automatic
    }

    pub(crate) fn learners(&self) -> Vec<Learner> {
        self.parts.iter().map(|part| part.learner.clone()).collect()
    }

    /// See [`Pipeline::start`].
    pub(crate) fn start(&self, data: &Dataset, context: &Context) -> Result<Started> {
        let (learners, data) = self.prepared_for(data)?;
        Pipeline(&learners).start(&data, context)
    }
}

impl Fit for AnyLearner {
    type Model = AnyModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<AnyModel> {
        Ok(self.fit_step(data, context)?.0.with_provenance(Some(self.record(data, context))))
    }

    fn fit_step(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<(AnyModel, Option<Vec<usize>>)> {
        let (learners, data) = self.prepared_for(data)?;
        Pipeline(&learners).fit_step(&data, context)
    }

    fn fit_in_stages(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<Option<BoxedFit<AnyModel>>> {
        let (learners, data) = self.prepared_for(data)?;
        Pipeline(&learners).fit_in_stages(&data, context)
    }

    fn capabilities(&self) -> Capabilities {
        let own = Pipeline(&self.learners()).capabilities();
        let own = own.offsets(own.offsets && self.offsets.is_empty());
        if self.automatic { own.gaps(true).categories(true).text(true).wants_scaling(false) } else { own }
    }
}

/// As the setting of another learner.
impl Value for AnyLearner {
    fn value_type() -> ValueType {
        Form::Spec.into()
    }

    fn parse(key: &str, text: &str) -> Result<Self> {
        Registry::builtin().parse(unbracketed(text)).map_err(|error| error.at(format!("setting `{key}`")))
    }

    fn text(&self) -> String {
        let spec = self.to_string();
        if spec.contains([',', '+', '/']) { format!("[{spec}]") } else { spec }
    }

    /// The new learner has this one's registry and preparation, and is a step only if this one is.
    fn reparse(&self, key: &str, text: &str) -> Result<Self> {
        let parsed = self.parts[0].registry.parse(unbracketed(text));
        let learner = parsed.map_err(|error| error.at(format!("setting `{key}`")))?;
        if learner.is_step() != self.is_step() {
            let must_be = if self.is_step() { "a step" } else { "a learner that predicts" };
            return Err(Error::setting(key, quoted(text), must_be));
        }
        Ok(Self { automatic: self.automatic, ..learner })
    }
}

impl FromStr for AnyLearner {
    type Err = Error;

    fn from_str(spec: &str) -> Result<Self> {
        Self::parse(spec)
    }
}

impl fmt::Display for AnyLearner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.parts.iter().map(Part::to_string).collect::<Vec<_>>().join("+"))
    }
}

impl fmt::Debug for AnyLearner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AnyLearner")
            .field("spec", &self.to_string())
            .field("automatic", &self.automatic)
            .finish()
    }
}
