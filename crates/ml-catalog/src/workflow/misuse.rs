//! Options of a workflow that cannot be obeyed.

use std::fmt;

use ml_core::internal::text::quoted;
use ml_core::{Error, ErrorKind, Task};
use ml_eval::Metric;

use crate::AnyLearner;

/// A fault whose remedy is an option of the [`Workflow`](crate::Workflow), which each [`FrontEnd`](super::FrontEnd) names
/// in its own way. It reaches the caller as an [`Error`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Misuse {
    /// No target is named, and a learner needs one.
    NoTarget,
    /// No target is named, and the model was fitted on one without a name.
    UnnamedTarget,
    /// This column is dropped, and is also the target, the weights, the exposure or the offset.
    NeededColumnDropped(String),
    /// Preprocessing steps stand where a learner should.
    StepAsLearner(AnyLearner),
    /// This learner has no target, so it cannot be cross-validated.
    UnsupervisedLearner(AnyLearner),
    /// The model finds clusters, so it cannot be scored.
    UnsupervisedModel,
    /// The metric is one for another task.
    UnsuitableMetric(Metric, Task),
    /// A positive class is named, but this task has no classes.
    PositiveWithoutClasses(Task),
    /// The positive class is none of the target's. The error suggests one.
    UnknownPositive(Error),
    /// The grid has this key twice.
    RepeatedKey(String),
    /// The grid sets a nested spec after a setting inside it, which would be lost.
    ReplacedKey {
        /// The key of the nested spec, such as `base`.
        outer: String,
        /// The key inside it, such as `base.c`.
        inner: String,
    },
    /// This key has a range, which only a random search can take.
    RangeInFullGrid(String),
    /// A full grid has more combinations than this limit.
    GridTooLarge(usize),
    /// A random search is to draw no combination, or too many.
    RandomCount {
        /// The number asked for.
        count: usize,
        /// The limit.
        max: usize,
    },
    /// A search is both nested and given a budget.
    NestedWithBudget,
    /// [`Workflow::auto`](crate::Workflow::auto) is asked to run without preparation.
    AutoWithoutPreparation,
}

impl fmt::Display for Misuse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoTarget => f.write_str("name the column to predict as the target"),
            Self::UnnamedTarget => f.write_str("the model does not know its target column; name it"),
            Self::NeededColumnDropped(column) => {
                write!(f, "column {} is needed, so it cannot be dropped", quoted(column))
            }
            Self::StepAsLearner(steps) => {
                let spec = quoted(&steps.to_string());
                write!(f, "{spec} only prepares features; make it the preparation, and name a learner")
            }
            Self::UnsupervisedLearner(learner) => {
                write!(f, "{learner} has no target to score against; only fit it")
            }
            Self::UnsupervisedModel => f.write_str(
                "the model finds clusters, and has no target to score against; only predict with it",
            ),
            Self::UnsuitableMetric(metric, task) => {
                write!(f, "`{metric}` does not measure {task}; choose another metric")
            }
            Self::PositiveWithoutClasses(task) => write!(f, "{task} has no classes; name no positive class"),
            Self::UnknownPositive(error) => write!(f, "the positive class: {error}"),
            Self::RepeatedKey(key) => {
                write!(f, "the grid gives {} twice; list all its values at once", quoted(key))
            }
            Self::ReplacedKey { outer, inner } => {
                write!(f, "in the grid {} would replace {}; give it first", quoted(outer), quoted(inner))
            }
            Self::RangeInFullGrid(key) => {
                write!(f, "{} is given a range; search at random, or list its values", quoted(key))
            }
            Self::GridTooLarge(max) => write!(f, "the grid has over {max} combinations; search it at random"),
            Self::RandomCount { count, max } => {
                write!(f, "setting `random` is {count}, but must be between 1 and {max}")
            }
            Self::AutoWithoutPreparation => {
                f.write_str("`auto` prepares the columns for each member; leave `preparation` automatic")
            }
            Self::NestedWithBudget => {
                f.write_str("a nested search cannot keep a budget; leave out one of them")
            }
        }
    }
}

impl From<Misuse> for Error {
    fn from(misuse: Misuse) -> Self {
        match misuse {
            Misuse::UnknownPositive(ref error) => Self::new(error.kind(), misuse.to_string()),
            _ => Self::new(ErrorKind::Setting, misuse.to_string()),
        }
    }
}
