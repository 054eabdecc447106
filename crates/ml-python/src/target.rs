//! What a call gives for each row beside `X`: the target, weights and groups.

use ml_catalog::Workflow;
use ml_core::{Classes, Dataset, Features, Label, Labels, Matrix, Result, Table, Target, Task};
use numpy::{Element, PyReadonlyArray1, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::error::{exception, guarded};

pub(crate) struct Answers {
    target: Target,
    name: Option<String>,
    weights: Option<Vec<f64>>,
    groups: Option<Vec<i64>>,
}

/// `mlrs._target.Answers`.
#[derive(FromPyObject)]
struct Given<'py> {
    values: Option<Values<'py>>,
    classes: Option<Vec<Class>>,
    name: Option<String>,
    weights: Option<PyReadonlyArray1<'py, f64>>,
    groups: Option<PyReadonlyArray1<'py, i64>>,
}

#[derive(FromPyObject)]
enum Values<'py> {
    Floats(PyReadonlyArrayDyn<'py, f64>),
    Codes(PyReadonlyArray1<'py, u32>),
}

#[derive(FromPyObject)]
enum Class {
    Boolean(bool),
    Integer(i64),
    Text(String),
}

impl From<Class> for Label {
    fn from(class: Class) -> Self {
        match class {
            Class::Boolean(truth) => Self::Boolean(truth),
            Class::Integer(value) => Self::Integer(value),
            Class::Text(text) => Self::Text(text),
        }
    }
}

fn copied<T: Element + Copy>(array: PyReadonlyArray1<'_, T>) -> Vec<T> {
    array.as_array().to_vec()
}

fn target(values: Option<Values<'_>>, classes: Option<Vec<Class>>) -> Result<Target> {
    match values {
        None => Ok(Target::None),
        Some(Values::Floats(values)) => {
            let [n_rows, n_outputs] = [0, 1].map(|axis| values.shape().get(axis).copied().unwrap_or(1));
            let by_row = match values.as_slice() {
                Ok(all) if values.is_c_contiguous() => all.to_vec(),
                _ => values.as_array().iter().copied().collect(),
            };
            Matrix::new(n_rows, n_outputs, by_row).map(Target::from)
        }
        Some(Values::Codes(codes)) => {
            let labels = Vec::from_iter(classes.into_iter().flatten().map(Label::from));
            let classes = Classes::new(labels.iter().cloned());
            let sorted =
                Vec::from_iter(labels.iter().map(|label| classes.partition_point(|own| own < label) as u32));
            let mut codes = copied(codes);
            codes.iter_mut().for_each(|code| *code = sorted.get(*code as usize).copied().unwrap_or(u32::MAX));
            Labels::from_codes(classes, codes).map(Target::from)
        }
    }
}

impl<'py> FromPyObject<'_, 'py> for Answers {
    type Error = PyErr;

    fn extract(answers: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        guarded(|| {
            let Given { values, classes, name, weights, groups } = answers.extract()?;
            let target = target(values, classes).map_err(exception)?;
            Ok(Self { target, name, weights: weights.map(copied), groups: groups.map(copied) })
        })
    }
}

impl Answers {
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
