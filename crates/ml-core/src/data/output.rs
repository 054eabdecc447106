//! The target as a model remembers it.

use serde::{Deserialize, Serialize};

use super::{Classes, Target, Task};

/// What a model predicts: the counterpart of the [`Schema`](crate::Schema) for the target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Output {
    name: Option<String>,
    shape: Shape,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Shape {
    None,
    Values(usize),
    Classes(Classes),
    LabelSets(Classes),
}

impl Output {
    /// The description of `target`, which came from the column `name` if from any.
    pub fn new(target: &Target, name: Option<&str>) -> Self {
        let shape = match target {
            Target::None => Shape::None,
            Target::Values(matrix) => Shape::Values(matrix.n_columns()),
            Target::Classes(labels) => Shape::Classes(labels.classes().clone()),
            Target::LabelSets(sets) => Shape::LabelSets(sets.classes().clone()),
        };
        Self { name: name.map(str::to_owned), shape }
    }

    /// The output of a model that assigns `classes` of its own, such as cluster numbers.
    pub fn from_classes(classes: Classes) -> Self {
        Self { name: None, shape: Shape::Classes(classes) }
    }

    /// The name of the target column.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The task.
    pub fn task(&self) -> Task {
        match self.shape {
            Shape::None => Task::Unsupervised,
            Shape::Values(1) => Task::Regress,
            Shape::Values(_) => Task::MultiOutput,
            Shape::Classes(_) => Task::Classify,
            Shape::LabelSets(_) => Task::MultiLabel,
        }
    }

    /// The classes or labels, if the target has them.
    pub fn classes(&self) -> Option<&Classes> {
        match &self.shape {
            Shape::Classes(classes) | Shape::LabelSets(classes) => Some(classes),
            _ => None,
        }
    }

    /// The number of real outputs, classes or labels.
    pub fn width(&self) -> usize {
        match &self.shape {
            Shape::None => 0,
            Shape::Values(width) => *width,
            Shape::Classes(classes) | Shape::LabelSets(classes) => classes.len(),
        }
    }
}
