//! Agreeing the columns, and fitting each part of a pipeline in turn.

use std::sync::Arc;

use ml_core::persist::Provenance;
use ml_core::{Context, Dataset, Error, Fit, Labels, Matrix, Persist, Result, Schema, Transform};
use ml_linear::{Offset, OffsetColumns};
use ml_partition::Partitions;

use super::agreement::{Survey, common_schema};
use super::{Columns, Engine, Order, screening};
use crate::entry::Placement;
use crate::erased::{Fitted, Learner};
use crate::pipeline::Pipeline;
use crate::provenance::{EXPOSURE, OFFSET};
use crate::{AnyLearner, AnyModel, Registry, preparation};

fn refusal(name: &str) -> Error {
    let names = Registry::builtin().partitioned_names().join(", ");
    Error::unsupported(format!("`{name}` cannot be fitted on partitions; use one of {names}"))
}

/// Has the partitions read their rows under one schema and one list of classes. Also returns the columns that a model reads.
fn agree(partitions: &mut Partitions, columns: &Columns, spec: String) -> Result<(Survey, Schema)> {
    let schema = common_schema(&partitions.ask_hosts(&Order::Describe)?)?;
    let roles = columns.target.iter().chain(&columns.weight).map(|name| schema.index_of(name));
    let roles = roles.collect::<Result<Vec<usize>>>()?;
    let target = columns.target.as_ref().map(|_| schema.name(roles[0]).into_owned());
    let input = schema.select(&Vec::from_iter((0..schema.n_columns()).filter(|j| !roles.contains(j))))?;
    partitions.tell_hosts(&Order::Read { schema, columns: columns.clone(), spec })?;
    let mut surveys = partitions.ask_hosts::<Survey>(&Order::Survey)?.into_iter().map(|(_, survey)| survey);
    let no_rows =
        || Error::data("no partition has a row with a target and a weight above 0; give at least one");
    let first = surveys.next().ok_or_else(no_rows)?;
    let survey = surveys.try_fold(first, Survey::merge)?;

    let mut outline = Dataset::unlabelled(Matrix::zeros(1, 1));
    if let Some(name) = target {
        outline = match &survey.classes {
            Some(classes) => {
                partitions.tell_hosts(&Order::Classes(classes.clone()))?;
                outline.with_target(Labels::from_codes(classes.clone(), vec![0])?)?
            }
            // Every family can have this target.
            None => outline.with_target(vec![1.0])?,
        }
        .with_target_name(&name);
    }
    if !columns.offsets().is_empty() {
        outline = outline.with_offsets([0.0])?;
    }
    partitions.set_outline(&outline, &survey.schema)?;
    Ok((survey, input))
}

/// Adds to a `record` the roles with which a [`Workflow`](crate::Workflow) would fit the same rows.
fn record_roles(record: &mut Provenance, columns: &Columns, dropped: &[String]) {
    let task =
        columns.target.as_ref().map(|_| if columns.has_classes { "classify" } else { "regress" }.to_owned());
    let roles = [
        ("task", task.as_slice()),
        ("weight", columns.weight.as_slice()),
        (EXPOSURE, columns.exposure.as_slice()),
        (OFFSET, columns.offset.as_slice()),
        ("drop", dropped),
        ("categorical", &columns.categorical),
    ];
    for (role, names) in roles {
        record.options.extend(names.iter().map(|name| (role.to_owned(), name.clone())));
    }
}

impl AnyLearner {
    /// The model of the rows of all the partitions of `engine`. See [`partitioned`](crate::partitioned).
    ///
    /// Every part must be among the [`partitioned_names`](Registry::partitioned_names). Automatic preparation has the steps
    /// that one process would choose, and leaves out what [`screen`](crate::screen) would. The model's
    /// [`provenance`](AnyModel::provenance) names those columns as `drop`.
    pub fn fit_partitions(
        &self,
        engine: &mut dyn Engine,
        columns: &Columns,
        context: &Context<'_>,
    ) -> Result<AnyModel> {
        if let Some(part) = self.parts().iter().find(|part| part.learner.stage.is_none()) {
            return Err(refusal(part.entry.name));
        }
        let columns = &Columns {
            exposure: columns.exposure.clone().or(self.offsets.exposure.clone()),
            offset: columns.offset.clone().or(self.offsets.offset.clone()),
            ..columns.clone()
        };
        let base = self.clone().with_offsets(OffsetColumns::default());
        let mut partitions = Partitions::new(engine);
        let dropped =
            if self.is_automatic() { screening::unwanted(&partitions, self, columns)? } else { Vec::new() };
        if !dropped.is_empty() {
            partitions.tell_hosts(&Order::Drop(dropped.clone()))?;
        }
        let (survey, input) = agree(&mut partitions, columns, self.last_spec())?;
        let mut record = base.record(partitions.outline(), context);
        record.rows = survey.n_rows as _;
        record_roles(&mut record, columns, &dropped);

        let mut fit = || base.fit_parts(&mut partitions, &survey, context);
        let model = if columns.offsets().is_empty() {
            fit()?
        } else {
            let model = Offset::new(base.clone(), columns.offsets()).fit_by(&input, fit)?;
            AnyModel::new(vec![Fitted::Predictor(Arc::new(model))])?
        };
        Ok(model.with_provenance(Some(record)))
    }

    fn last_spec(&self) -> String {
        self.parts()[self.parts().len() - 1].to_string()
    }

    fn fit_parts(&self, partitions: &mut Partitions, survey: &Survey, context: &Context) -> Result<AnyModel> {
        let learners = self.prepared_for_partitions(partitions.outline(), survey);
        let mut parts = Vec::new();
        for learner in &learners {
            let stage = learner.stage.as_ref().ok_or_else(|| refusal(&self.last_spec()))?;
            partitions
                .tell_hosts(&Order::Begin(stage.step_name().map_or(self.last_spec(), str::to_owned)))?;
            let fitted = stage.fit(partitions, context)?;
            parts.push(fitted.clone());
            if parts.len() < learners.len() {
                let step = AnyModel::new(vec![fitted])?;
                partitions.tell_hosts(&Order::Apply(step.to_bytes()?))?;
                partitions.set_outline(&partitions.outline().clone(), step.output_schema())?;
            }
        }
        AnyModel::new(parts)
    }

    fn prepared_for_partitions(&self, outline: &Dataset, survey: &Survey) -> Vec<Learner> {
        let mut learners = self.learners();
        if self.is_automatic() {
            let needs = Pipeline(&learners).capabilities();
            let x = outline.features();
            let first =
                usize::from(learners.len() > 1 && self.parts()[0].entry.placement == Placement::AfterDates);
            let dates = preparation::date_step(&needs, x, survey.n_rows).filter(|_| first == 0);
            learners
                .splice(first..first, dates.into_iter().chain(preparation::steps_given(&needs, x, survey)));
        }
        learners
    }
}
