//! What a run decided, and what it doubts.

use std::fmt;

use ml_core::internal::text::{counted, quoted};
use ml_core::{Error, Message, StopReason, Table, Task};

use super::leak_check::LeakCheck;
use crate::{AnyLearner, ColumnNote};

const MAX_LISTED_LEARNERS: usize = 20;

/// Something that the owner of the data should know. It prints as one line, which a front end may end with its own remedy.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Note {
    /// One of the reader's [notes](ml_core::Table::notes).
    Reading {
        /// The name of the file.
        source: String,
        /// What the reader decided.
        message: Message,
    },
    /// Rows were left out because their target is missing.
    RowsWithoutTarget {
        /// The name of the file.
        source: String,
        /// How many.
        rows: usize,
    },
    /// Test rows lack the column that weighted the training rows.
    Unweighted {
        /// The name of the file.
        source: String,
        /// The column of weights.
        column: String,
    },
    /// The task was inferred. [`Workflow::task`](crate::Workflow::task) overrules that.
    InferredTask {
        /// The target column.
        target: String,
        /// The task.
        task: Task,
        /// The number of classes, in a classification.
        n_classes: Option<usize>,
    },
    /// What [screening](crate::screen) found in a column.
    Column(ColumnNote),
    /// Some classes have fewer rows than there are folds.
    RareClasses {
        /// How many classes.
        n_classes: usize,
        /// The number of folds.
        n_folds: usize,
    },
    /// These learners did not fit into the [budget](crate::Workflow::budget).
    Skipped(Vec<AnyLearner>),
    /// The time or the memory was enough for only a sample of the rows.
    Sampled {
        /// The rows of the sample.
        rows: usize,
        /// All the rows.
        of: usize,
    },
    /// The search was [interrupted](crate::Workflow::interrupt), and its model is the best so far.
    Interrupted {
        /// The number of members that had been fitted.
        members: usize,
    },
    /// A candidate failed, and the others went on.
    Failed {
        /// The candidate.
        learner: AnyLearner,
        /// Why.
        error: Error,
    },
    /// At least one of a learner's fits ended short of its optimum.
    NotConverged {
        /// The learner.
        learner: AnyLearner,
        /// Why the first such fit stopped.
        reason: StopReason,
    },
    /// Some coefficients of an unpenalised fit mean nothing.
    Caveat(ml_linear::Caveat),
    /// Shuffled folds may flatter. [`group`](crate::Workflow::group) or [`time`](crate::Workflow::time) closes the leak.
    Leak(Box<LeakCheck>),
}

impl Note {
    /// Whether it casts doubt on the result. Other notes only state what was done.
    pub fn is_warning(&self) -> bool {
        match self {
            Self::Column(note) => note.is_warning(),
            Self::Failed { .. } | Self::NotConverged { .. } | Self::Caveat(_) | Self::Leak(_) => true,
            _ => false,
        }
    }

    pub(super) fn of_reading(source: &str, table: &Table) -> Vec<Self> {
        table
            .note_messages()
            .iter()
            .map(|message| Self::Reading { source: source.to_owned(), message: message.clone() })
            .collect()
    }

    pub(super) fn as_leak(&self) -> Option<&LeakCheck> {
        if let Self::Leak(check) = self { Some(check) } else { None }
    }

    /// As it displays, with any message that it quotes put into words by `worded`.
    pub fn text(&self, worded: fn(&Message) -> String) -> String {
        match self {
            Self::Reading { source, message } => format!("{source}: {}", worded(message)),
            Self::RowsWithoutTarget { source, rows } => {
                format!("left out {} of {source} with no target", counted(*rows, "row"))
            }
            Self::Unweighted { source, column } => {
                format!("{source} has no column {}, so its scores are unweighted", quoted(column))
            }
            Self::InferredTask { target, task, n_classes: None } => {
                format!("taking {} as {task}", quoted(target))
            }
            Self::InferredTask { target, task, n_classes: Some(count) } => {
                format!("taking {} as {task} with {}", quoted(target), counted(*count, "class"))
            }
            Self::Column(note) => note.to_string(),
            Self::RareClasses { n_classes, n_folds } => {
                format!(
                    "{} with fewer than {n_folds} rows cannot be in every fold",
                    counted(*n_classes, "class")
                )
            }
            Self::Skipped(learners) => {
                let listed = learners.iter().take(MAX_LISTED_LEARNERS);
                let mut names: Vec<String> = listed.map(AnyLearner::to_string).collect();
                if learners.len() > MAX_LISTED_LEARNERS {
                    names.push(format!("{} more", learners.len() - MAX_LISTED_LEARNERS));
                }
                format!("skipped for lack of time: {}", names.join(", "))
            }
            Self::Sampled { rows, of } => format!("there was time and memory for {rows} of the {of} rows"),
            Self::Interrupted { members } => {
                format!("interrupted after {}; keeping the best model so far", counted(*members, "member"))
            }
            Self::Failed { learner, error } => format!("{learner} failed: {}", worded(error.message())),
            Self::Caveat(caveat) => caveat.to_string(),
            Self::NotConverged { learner, reason: StopReason::Separable } if learner.has_part("glm") => {
                format!(
                    "{learner} found separation, so some coefficients have no finite optimum; set `alpha`"
                )
            }
            Self::NotConverged { learner, reason } => format!("{learner} {reason}"),
            Self::Leak(check) => check.text(worded),
        }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text(Message::to_string))
    }
}
