//! Recording a workflow's options in its model, and fitting again from that record.

use ml_core::internal::text::quoted;
use ml_core::persist::Provenance;
use ml_core::{Context, Dataset, Error, ErrorKind, Fit, Result, Task};

use super::columns::Columns;
use super::fit::Trained;
use super::options::Workflow;
use super::source::Source;
use crate::full_spec::nested;
use crate::learner::AUTO;
use crate::provenance::{EXPOSURE, OFFSET, PREPARATION, TARGET, record};
use crate::{AnyLearner, AnyModel};

const CLASSIFY: &str = "classify";
const REGRESS: &str = "regress";

impl Columns {
    /// `provenance` with these roles in place of those that the learner knew.
    fn recorded_in(&self, mut provenance: Provenance, data: &Dataset) -> Provenance {
        // The task is recorded even if it was inferred, since that depends on the metrics and the other candidates. Dates
        // and times are always values, and naming the task would read them as plain numbers.
        let target = data.output().column(TARGET);
        let task = match data.task() {
            Task::Classify => Some(CLASSIFY.to_owned()),
            Task::Regress if !target.holds_dates() && !target.holds_times() => Some(REGRESS.to_owned()),
            _ => None,
        };
        let roles: [(&str, &[String]); 11] = [
            (TARGET, self.target.as_slice()),
            ("task", task.as_slice()),
            ("weight", self.weight.as_slice()),
            ("group", self.group.as_slice()),
            ("time", self.time.as_slice()),
            (EXPOSURE, self.offsets.exposure.as_slice()),
            (OFFSET, self.offsets.offset.as_slice()),
            ("drop", &self.dropped),
            ("categorical", &self.categorical),
            ("numeric", &self.numeric),
            ("text", &self.text),
        ];
        provenance.options.retain(|(name, _)| ![TARGET, EXPOSURE, OFFSET].contains(&name.as_str()));
        for (name, values) in roles {
            provenance.options.extend(values.iter().map(|value| (name.to_owned(), value.clone())));
        }
        provenance
    }

    /// Fits `pipeline`, and records these roles in its model.
    pub(super) fn fit(&self, pipeline: &AnyLearner, data: &Dataset, context: &Context) -> Result<AnyModel> {
        let model = pipeline.fit_with(data, context)?;
        let provenance = model.provenance().map(|own| self.recorded_in(own.clone(), data));
        Ok(model.with_provenance(provenance))
    }
}

impl Workflow {
    /// The record of [`auto`](Self::auto): the spec with which [`fit`](Self::fit) would do the same.
    pub(super) fn record_of_auto(
        &self,
        steps: Option<&AnyLearner>,
        budget: Option<f64>,
        data: &Dataset,
        context: &Context,
    ) -> Result<Provenance> {
        let aimed =
            self.clone().preparation(super::Preparation::Automatic).pipeline(&AnyLearner::parse(AUTO)?)?;
        // As text, since the members may be of any registry.
        let mut values = Vec::from_iter(budget.map(|seconds| ("budget", seconds.to_string())));
        values.extend(steps.map(|steps| ("steps", format!("[{}]", steps.full_spec()))));
        if !self.candidates.is_empty() {
            values.push(("members", nested(&self.candidates, AnyLearner::full_spec)));
        }
        Ok(self.columns.recorded_in(record(aimed.full_spec_with(&values), true, data, context), data))
    }

    /// Fits the model that has this `provenance` again, on `source`. The same rows and release give the same bytes.
    ///
    /// The recorded columns, preparation and seed replace those of this workflow and of `context`.
    ///
    /// ```
    /// use ml_catalog::{AnyLearner, Workflow, prelude::*};
    ///
    /// let table = Table::new().with_numeric("x", [1.0, 2.0, 4.0])?.with_numeric("y", [0.5, 1.5, 3.0])?;
    /// let first = Workflow::new().target("y").fit(&AnyLearner::parse("forest")?, &table, &Context::new().with_seed(7))?;
    /// let second = Workflow::new().refit_from(first.model().provenance().unwrap(), &table, &Context::new())?;
    /// assert!(first.model().to_bytes()? == second.model().to_bytes()?);
    /// # Ok::<(), ml_core::Error>(())
    /// ```
    pub fn refit_from(
        &self,
        provenance: &Provenance,
        source: impl Into<Source>,
        context: &Context<'_>,
    ) -> Result<Trained> {
        let mut workflow = self.clone();
        workflow.columns = Columns::default();
        for (name, value) in &provenance.options {
            workflow = match (name.as_str(), value.as_str()) {
                (PREPARATION, _) => workflow.preparation(value.parse()?),
                (TARGET, _) => workflow.target(value),
                ("task", CLASSIFY) => workflow.task(Task::Classify),
                ("task", REGRESS) => workflow.task(Task::Regress),
                ("weight", _) => workflow.weight(value),
                ("group", _) => workflow.group(value),
                ("time", _) => workflow.time(value),
                (EXPOSURE, _) => workflow.exposure(value),
                (OFFSET, _) => workflow.offset(value),
                ("drop", _) => workflow.drop(value),
                ("categorical", _) => workflow.categorical(value),
                ("numeric", _) => workflow.numeric(value),
                ("text", _) => workflow.text(value),
                _ => {
                    let option = quoted(&format!("{name}={value}"));
                    let message = format!(
                        "the model was made with the unknown option {option}; upgrade to fit it again"
                    );
                    return Err(Error::new(ErrorKind::ModelFile, message));
                }
            };
        }
        workflow.fit(
            &self.registry.parse(&provenance.spec)?,
            source,
            &context.clone().with_seed(provenance.seed),
        )
    }
}
