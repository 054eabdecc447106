//! What is to be predicted, and what a model predicts.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Classes, Label, Labels, Matrix, check_indices};
use crate::{Error, Result};

/// A kind of learning problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Task {
    /// One class per row.
    Classify,
    /// One real value per row.
    Regress,
    /// Several real values per row.
    MultiOutput,
    /// A set of labels per row.
    MultiLabel,
    /// No target.
    Unsupervised,
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Classify => "classification",
            Self::Regress => "regression",
            Self::MultiOutput => "multi-output regression",
            Self::MultiLabel => "multi-label classification",
            Self::Unsupervised => "unsupervised learning",
        })
    }
}

/// Any number of labels per row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LabelSets {
    classes: Classes,
    flags: Arc<Vec<bool>>,
}

impl LabelSets {
    /// Codes each row's labels by the sorted list of all that occur. At least one must.
    pub fn new<L: Into<Label> + Clone>(rows: &[impl AsRef<[L]>]) -> Result<Self> {
        let classes = Classes::new(rows.iter().flat_map(|row| row.as_ref().iter().cloned()));
        let mut flags = vec![false; rows.len() * classes.len()];
        for (i, row) in rows.iter().enumerate() {
            for label in row.as_ref() {
                flags[i * classes.len() + classes.require(&label.clone().into())? as usize] = true;
            }
        }
        Self::from_flags(classes, flags)
    }

    /// Label sets from one flag per class, row after row.
    pub fn from_flags(classes: Classes, flags: Vec<bool>) -> Result<Self> {
        if classes.is_empty() || !flags.len().is_multiple_of(classes.len()) {
            let (found, k) = (flags.len(), classes.len());
            return Err(Error::data(format!(
                "{found} flags do not fill rows of {k} labels; give one per row and label"
            )));
        }
        Ok(Self { classes, flags: Arc::new(flags) })
    }

    /// Every label.
    pub fn classes(&self) -> &Classes {
        &self.classes
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.flags.len() / self.classes.len()
    }

    /// For each label, whether row `i` has it.
    pub fn flags(&self, i: usize) -> &[bool] {
        &self.flags[i * self.classes.len()..][..self.classes.len()]
    }

    /// The labels of row `i`.
    pub fn get(&self, i: usize) -> impl Iterator<Item = &Label> {
        self.classes.iter().zip(self.flags(i)).filter_map(|(label, &present)| present.then_some(label))
    }
}

/// The true or predicted answer for each row.
///
/// Slices, arrays and vectors convert to it: `f64` and `f32` to values; text, integers and booleans to classes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Target {
    /// No target.
    None,
    /// Real values, a column per output.
    Values(Arc<Matrix>),
    /// One class per row.
    Classes(Labels),
    /// A set of labels per row.
    LabelSets(LabelSets),
}

/// What [`Predict::predict`](crate::Predict::predict) returns: the same shapes as the truth, in the caller's labels.
pub type Prediction = Target;

impl Target {
    /// The task that this target poses.
    pub fn task(&self) -> Task {
        match self {
            Self::None => Task::Unsupervised,
            Self::Values(matrix) if matrix.n_columns() == 1 => Task::Regress,
            Self::Values(_) => Task::MultiOutput,
            Self::Classes(_) => Task::Classify,
            Self::LabelSets(_) => Task::MultiLabel,
        }
    }

    /// The number of rows, if there is a target.
    pub fn n_rows(&self) -> Option<usize> {
        match self {
            Self::None => None,
            Self::Values(matrix) => Some(matrix.n_rows()),
            Self::Classes(labels) => Some(labels.n_rows()),
            Self::LabelSets(sets) => Some(sets.n_rows()),
        }
    }

    /// The values of a single real output.
    pub fn values(&self) -> Result<&[f64]> {
        match self {
            Self::Values(matrix) if matrix.n_columns() == 1 => Ok(matrix.as_slice()),
            _ => Err(self.is_not("one real value per row")),
        }
    }

    /// The values of one or more real outputs.
    pub fn matrix(&self) -> Result<&Matrix> {
        if let Self::Values(matrix) = self { Ok(matrix) } else { Err(self.is_not("real values")) }
    }

    /// The class of each row.
    pub fn labels(&self) -> Result<&Labels> {
        if let Self::Classes(labels) = self { Ok(labels) } else { Err(self.is_not("one class per row")) }
    }

    /// The label set of each row.
    pub fn label_sets(&self) -> Result<&LabelSets> {
        if let Self::LabelSets(sets) = self { Ok(sets) } else { Err(self.is_not("label sets")) }
    }

    fn is_not(&self, needed: &str) -> Error {
        Error::unsupported(format!("this needs {needed}, but the task is {}", self.task()))
    }

    /// The given rows, which may repeat. The class list stays whole.
    pub fn select_rows(&self, rows: &[usize]) -> Result<Self> {
        check_indices(rows, self.n_rows().unwrap_or(usize::MAX), "row")?;
        Ok(match self {
            Self::None => Self::None,
            Self::Values(matrix) => matrix.take_rows(rows).into(),
            Self::Classes(labels) => labels.take_rows(rows).into(),
            Self::LabelSets(sets) => {
                let flags = rows.iter().flat_map(|&i| sets.flags(i)).copied().collect();
                LabelSets { classes: sets.classes.clone(), flags: Arc::new(flags) }.into()
            }
        })
    }
}

impl From<Matrix> for Target {
    fn from(matrix: Matrix) -> Self {
        Self::Values(Arc::new(matrix))
    }
}

impl From<Labels> for Target {
    fn from(labels: Labels) -> Self {
        Self::Classes(labels)
    }
}

impl From<LabelSets> for Target {
    fn from(sets: LabelSets) -> Self {
        Self::LabelSets(sets)
    }
}

macro_rules! target_from {
    ($convert:expr; $($element:ty),*) => {$(
        impl From<&[$element]> for Target {
            fn from(elements: &[$element]) -> Self {
                $convert(elements).into()
            }
        }

        impl<const N: usize> From<&[$element; N]> for Target {
            fn from(elements: &[$element; N]) -> Self {
                elements.as_slice().into()
            }
        }

        impl From<&Vec<$element>> for Target {
            fn from(elements: &Vec<$element>) -> Self {
                elements.as_slice().into()
            }
        }

        impl From<Vec<$element>> for Target {
            fn from(elements: Vec<$element>) -> Self {
                elements.as_slice().into()
            }
        }
    )*};
}
target_from!(Labels::new; bool, u8, u32, i32, i64, usize, &str, String, Label);
target_from!(real_column; f32, f64);

fn real_column<T: Into<f64> + Copy>(values: &[T]) -> Matrix {
    Matrix::from_column(values.iter().map(|&v| v.into()).collect())
}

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
