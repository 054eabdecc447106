//! Agreeing the columns, and fitting each part of a pipeline in turn.

use ml_core::internal::text::quoted;
use ml_core::{Context, Dataset, Error, Fit, Labels, Matrix, Persist, Result, Transform};
use ml_partition::Partitions;

use super::agreement::{Survey, common_schema};
use super::{Columns, Engine, Order};
use crate::erased::Learner;
use crate::pipeline::Pipeline;
use crate::{AnyLearner, AnyModel, Registry, preparation};

fn refusal(name: &str) -> Error {
    let names = Registry::builtin().partitioned_names().join(", ");
    Error::unsupported(format!("`{name}` cannot be fitted on partitions; use one of {names}"))
}

/// Has the partitions read their rows under one schema and one list of classes.
fn agree(partitions: &mut Partitions, columns: &Columns, spec: String) -> Result<Survey> {
    let schema = common_schema(&partitions.ask_hosts(&Order::Describe)?)?;
    let target = columns.target.as_ref().map(|name| schema.index_of(name)).transpose()?;
    let target = target.map(|j| schema.name(j).into_owned());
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
    partitions.set_outline(&outline, &survey.schema)?;
    Ok(survey)
}

impl AnyLearner {
    /// The model of the rows of all the partitions of `engine`, with the automatic preparation that one process would choose.
    ///
    /// Every part must be among the [`partitioned_names`](Registry::partitioned_names). See [`partitioned`](crate::partitioned).
    pub fn fit_partitions(
        &self,
        engine: &mut dyn Engine,
        columns: &Columns,
        context: &Context<'_>,
    ) -> Result<AnyModel> {
        if let Some(part) = self.parts().iter().find(|part| part.learner.stage.is_none()) {
            return Err(refusal(part.entry.name));
        } else if !self.offsets.is_empty() {
            return Err(Error::unsupported(
                "a fit on partitions cannot take an offset or exposure; leave it out",
            ));
        }
        let spec = self.parts()[self.parts().len() - 1].to_string();
        let mut partitions = Partitions::new(engine);
        let survey = agree(&mut partitions, columns, spec.clone())?;
        let mut record = self.record(partitions.outline(), context);
        record.rows = survey.n_rows as _;

        let learners = self.prepared_for_partitions(partitions.outline(), &survey)?;
        let mut parts = Vec::new();
        for learner in &learners {
            let stage = learner.stage.as_ref().ok_or_else(|| refusal(&spec))?;
            partitions.tell_hosts(&Order::Begin(stage.step_name().map_or(spec.clone(), str::to_owned)))?;
            let fitted = stage.fit(&partitions, context)?;
            parts.push(fitted.clone());
            if parts.len() < learners.len() {
                let step = AnyModel::new(vec![fitted])?;
                partitions.tell_hosts(&Order::Apply(step.to_bytes()?))?;
                partitions.set_outline(&partitions.outline().clone(), step.output_schema())?;
            }
        }
        Ok(AnyModel::new(parts)?.with_provenance(Some(record)))
    }

    fn prepared_for_partitions(&self, outline: &Dataset, survey: &Survey) -> Result<Vec<Learner>> {
        let learners = Vec::from_iter(self.parts().iter().map(|part| part.learner.clone()));
        if !self.is_automatic() {
            return Ok(learners);
        }
        let needs = Pipeline(&learners).capabilities();
        let x = outline.features();
        let dates = (0..x.n_columns()).find(|&j| x.schema().holds_dates(j));
        if let Some(j) = dates.filter(|_| preparation::gains_from_derived_columns(&needs)) {
            return Err(Error::unsupported(format!(
                "column {} holds dates, which a fit on partitions cannot take apart; give their parts as numbers",
                quoted(&x.schema().name(j))
            )));
        }
        Ok([preparation::steps_given(&needs, x, survey), learners].concat())
    }
}
