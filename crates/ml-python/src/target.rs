//! What a call gives for each row beside `X`: the target, weights and groups.

use ml_catalog::Workflow;
use ml_core::{Classes, Dataset, Features, Label, Labels, Matrix, Result, Table, Target, Task};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyInt};

use crate::array::Borrowed;

pub(crate) struct Answers {
    target: Target,
    name: Option<String>,
    weights: Option<Vec<f64>>,
    groups: Option<Vec<i64>>,
}

fn label(class: &Bound<'_, PyAny>) -> PyResult<Label> {
    if class.is_instance_of::<PyBool>() {
        Ok(Label::Boolean(class.extract()?))
    } else if class.is_instance_of::<PyInt>() {
        Ok(Label::Integer(class.extract()?))
    } else {
        Ok(Label::Text(class.extract()?))
    }
}

/// The attribute `name` of `object`, unless it is `None`.
pub(crate) fn given<'py>(object: &Bound<'py, PyAny>, name: &str) -> PyResult<Option<Bound<'py, PyAny>>> {
    Ok(Some(object.getattr(name)?).filter(|value| !value.is_none()))
}

fn target(answers: &Bound<'_, PyAny>) -> PyResult<Result<Target>> {
    let Some(values) = given(answers, "values")? else { return Ok(Ok(Target::None)) };
    let Some(classes) = given(answers, "classes")? else {
        let values = Borrowed::<f64>::new(&values)?;
        let n_rows = values.shape().first().copied().unwrap_or(1);
        let n_outputs = values.shape().get(1).copied().unwrap_or(1);
        return Ok(Matrix::new(n_rows, n_outputs, values.values().to_vec()).map(Target::from));
    };
    let labels = classes.try_iter()?.map(|class| label(&class?)).collect::<PyResult<Vec<_>>>()?;
    let classes = Classes::new(labels.iter().cloned());
    let sorted: Vec<u32> =
        labels.iter().map(|label| classes.partition_point(|own| own < label) as u32).collect();
    let recoded = |&code: &u32| sorted.get(code as usize).copied().unwrap_or(u32::MAX);
    let codes = Borrowed::<u32>::new(&values)?.values().iter().map(recoded).collect();
    Ok(Labels::from_codes(classes, codes).map(Target::from))
}

impl Answers {
    /// From `mlrs._target.Answers`.
    pub(crate) fn new(answers: &Bound<'_, PyAny>) -> PyResult<Self> {
        let weights = given(answers, "weights")?.map(|array| Borrowed::<f64>::new(&array)).transpose()?;
        let groups = given(answers, "groups")?.map(|array| Borrowed::<i64>::new(&array)).transpose()?;
        Ok(Self {
            target: target(answers)?.map_err(crate::error::exception)?,
            name: answers.getattr("name")?.extract()?,
            weights: weights.map(|weights| weights.values().to_vec()),
            groups: groups.map(|groups| groups.values().to_vec()),
        })
    }

    /// Whether columns of a table can hold them.
    pub(crate) fn suit_a_table(&self) -> bool {
        self.target.task() != Task::MultiOutput
    }

    pub(crate) fn beside(self, x: Features<'_>) -> Result<Dataset<'_>> {
        let mut data = Dataset::new(x, self.target)?;
        if let Some(name) = &self.name {
            data = data.with_target_name(name);
        }
        if let Some(weights) = self.weights {
            data = data.with_weights(weights)?;
        }
        if let Some(groups) = &self.groups {
            data = data.with_groups(groups)?;
        }
        Ok(data)
    }

    /// `table` with these as further columns, and `workflow` told their names.
    pub(crate) fn appended(self, mut table: Table, mut workflow: Workflow) -> Result<(Table, Workflow)> {
        let name = unused_name(&table, self.name.as_deref().unwrap_or("target"));
        if let Target::Classes(labels) = &self.target {
            let texts: Vec<String> = labels.classes().iter().map(Label::to_string).collect();
            let cells = labels.codes().iter().map(|&code| texts[code as usize].as_str());
            table = table.with_categorical(&name, cells)?;
            workflow = workflow.target(&name).task(Task::Classify);
        } else if self.target.task() != Task::Unsupervised {
            table = table.with_numeric(&name, self.target.values()?)?;
            workflow = workflow.target(&name).task(Task::Regress);
        }
        if let Some(weights) = self.weights {
            let name = unused_name(&table, "sample_weight");
            table = table.with_numeric(&name, weights)?;
            workflow = workflow.weight(&name);
        }
        if let Some(groups) = self.groups {
            let name = unused_name(&table, "groups");
            table = table.with_numeric(&name, Vec::from_iter(groups.into_iter().map(|code| code as f64)))?;
            workflow = workflow.group(&name);
        }
        Ok((table, workflow))
    }
}

fn unused_name(table: &Table, wanted: &str) -> String {
    let mut name = wanted.to_owned();
    while table.schema().names().any(|taken| taken == name) {
        name.push('_');
    }
    name
}
