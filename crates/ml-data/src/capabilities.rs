//! What a learner can take and give.

use crate::Task;

const TASKS: [Task; 5] =
    [Task::Classify, Task::Regress, Task::MultiOutput, Task::MultiLabel, Task::Unsupervised];

/// What a learner can take and give. Automatic preparation and the conformance suite rely on it.
///
/// ```
/// use ml_data::{Capabilities, Task};
///
/// let capabilities = Capabilities::new(&[Task::Regress]).weights(true);
/// assert!(capabilities.supports(Task::Regress) && capabilities.weights && !capabilities.gaps);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capabilities {
    tasks: [bool; TASKS.len()],
    /// Takes missing values.
    pub gaps: bool,
    /// Takes categorical columns.
    pub categories: bool,
    /// Takes columns of free text.
    pub text: bool,
    /// Takes sparse features.
    pub sparse: bool,
    /// Honours row weights.
    pub weights: bool,
    /// Honours offsets.
    pub offsets: bool,
    /// Gives class probabilities.
    pub probabilities: bool,
    /// Does better on columns of like scale.
    pub wants_scaling: bool,
    /// Identifies its coefficients only if the columns are linearly independent of each other and of a constant.
    pub wants_independent_columns: bool,
    /// Takes time that grows with the cube of the number of columns, even sparse ones.
    pub wants_few_columns: bool,
    /// Learns well and quickly from tens of thousands of sparse columns, such as the terms of a text.
    pub suits_wide_sparse: bool,
    /// Takes missing values by leaving them out, and so learns nothing from a value's absence.
    pub skips_gaps: bool,
    /// As a step, leaves no missing values.
    pub fills_gaps: bool,
    /// Takes missing values in categorical columns, even without [`gaps`](field@Self::gaps). As a step, it gives them a value.
    pub encodes_missing_categories: bool,
    /// As a step, leaves no categorical columns.
    pub encodes_categories: bool,
    /// As a step, turns free text into numbers.
    pub encodes_text: bool,
    /// As a step, leaves columns of like scale.
    pub scales: bool,
}

macro_rules! flag_setters {
    ($($flag:ident),*) => {$(
        #[doc = concat!("Sets [`", stringify!($flag), "`](field@Self::", stringify!($flag), ").")]
        #[must_use]
        pub fn $flag(self, $flag: bool) -> Self {
            Self { $flag, ..self }
        }
    )*};
}

impl Capabilities {
    /// The given tasks and nothing else. A learner that lists [`Task::Unsupervised`] ignores any target.
    pub fn new(tasks: &[Task]) -> Self {
        Self {
            tasks: TASKS.map(|task| tasks.contains(&task)),
            gaps: false,
            categories: false,
            text: false,
            sparse: false,
            weights: false,
            offsets: false,
            probabilities: false,
            wants_scaling: false,
            wants_independent_columns: false,
            wants_few_columns: false,
            suits_wide_sparse: false,
            skips_gaps: false,
            fills_gaps: false,
            encodes_missing_categories: false,
            encodes_categories: false,
            encodes_text: false,
            scales: false,
        }
    }

    flag_setters!(
        gaps,
        categories,
        text,
        sparse,
        weights,
        offsets,
        probabilities,
        wants_scaling,
        wants_independent_columns,
        wants_few_columns,
        suits_wide_sparse,
        skips_gaps,
        fills_gaps,
        encodes_missing_categories,
        encodes_categories,
        encodes_text,
        scales
    );

    /// The same flags for other tasks.
    #[must_use]
    pub fn with_tasks(self, tasks: &[Task]) -> Self {
        Self { tasks: Self::new(tasks).tasks, ..self }
    }

    /// The tasks that the learner does.
    pub fn tasks(&self) -> impl Iterator<Item = Task> + use<> {
        TASKS.into_iter().zip(self.tasks).filter_map(|(task, does)| does.then_some(task))
    }

    /// Whether the learner does `task`.
    pub fn supports(&self, task: Task) -> bool {
        self.tasks().any(|own| own == task)
    }

    /// The capabilities of this step followed by `next`.
    #[must_use]
    pub fn then(self, next: Self) -> Self {
        let tasks = match (self.supports(Task::Unsupervised), next.supports(Task::Unsupervised)) {
            (true, _) => next.tasks,
            (false, true) => self.tasks,
            (false, false) => TASKS.map(|task| self.supports(task) && next.supports(task)),
        };
        Self {
            tasks,
            gaps: self.gaps && (self.fills_gaps || next.gaps),
            categories: self.categories && (self.encodes_categories || next.categories),
            text: self.text && (self.encodes_text || next.text),
            sparse: self.sparse && next.sparse,
            weights: self.weights && next.weights,
            offsets: next.offsets,
            probabilities: next.probabilities,
            wants_scaling: self.wants_scaling || (next.wants_scaling && !self.scales),
            wants_independent_columns: next.wants_independent_columns,
            wants_few_columns: self.wants_few_columns || next.wants_few_columns,
            suits_wide_sparse: self.sparse && next.suits_wide_sparse,
            skips_gaps: next.skips_gaps && !self.fills_gaps,
            fills_gaps: self.fills_gaps || next.fills_gaps,
            encodes_missing_categories: self.encodes_missing_categories
                || (self.gaps && !self.encodes_categories && next.encodes_missing_categories),
            encodes_categories: self.encodes_categories || next.encodes_categories,
            encodes_text: self.encodes_text || next.encodes_text,
            scales: self.scales || next.scales,
        }
    }
}
