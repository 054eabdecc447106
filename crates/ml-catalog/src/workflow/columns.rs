//! What each column of a table is for.

use ml_core::internal::text::quoted;
#[cfg(feature = "read")]
use ml_core::read::Reader;
use ml_core::{Error, Result, Roles, Schema, Task};
use ml_linear::OffsetColumns;

/// The columns that the user named, by role.
#[derive(Clone, Debug, Default)]
pub(super) struct Columns {
    pub(super) target: Option<String>,
    pub(super) task: Option<Task>,
    pub(super) weight: Option<String>,
    pub(super) group: Option<String>,
    pub(super) time: Option<String>,
    pub(super) offsets: OffsetColumns,
    pub(super) dropped: Vec<String>,
    pub(super) categorical: Vec<String>,
    pub(super) numeric: Vec<String>,
    pub(super) text: Vec<String>,
}

impl Columns {
    /// The target, weights, exposure or offset, if one is also dropped.
    pub(super) fn needed_but_dropped(&self) -> Option<&String> {
        self.target
            .iter()
            .chain(&self.weight)
            .chain(self.offsets.names())
            .find(|name| self.dropped.contains(name))
    }

    /// Whether `column` holds the groups or times, which must be read even if it is dropped as a feature.
    fn splits_by(&self, column: &str) -> bool {
        self.group.iter().chain(&self.time).any(|name| name == column)
    }

    /// `reader`, told the kinds of the columns and which to skip.
    #[cfg(feature = "read")]
    pub(super) fn configure(&self, mut reader: Reader) -> Reader {
        for name in &self.categorical {
            reader = reader.categorical(name);
        }
        for name in &self.numeric {
            reader = reader.numeric(name);
        }
        for name in &self.text {
            reader = reader.text(name);
        }
        for name in self.dropped.iter().filter(|name| !self.splits_by(name)) {
            reader = reader.skip(name);
        }
        for name in self.weight.iter().chain(self.offsets.names()) {
            reader = reader.numeric(name);
        }
        match (&self.target, self.task) {
            (Some(target), Some(Task::Classify)) => reader.classes(target),
            (Some(target), Some(Task::Regress)) => reader.numeric(target),
            (Some(target), _) => reader.target(target),
            (None, _) => reader,
        }
    }

    /// The columns of a table in memory have their kinds already, so naming another is an error.
    pub(super) fn check_kinds(&self, schema: &Schema) -> Result<()> {
        let kind_of = |j: usize| match schema.categories(j) {
            Some(_) => "categorical",
            None if schema.holds_text(j) => "text",
            None => "numeric",
        };
        for (names, kind) in
            [(&self.categorical, "categorical"), (&self.numeric, "numeric"), (&self.text, "text")]
        {
            for name in names {
                if kind_of(schema.index_of(name)?) != kind {
                    let name = quoted(name);
                    return Err(Error::data(format!(
                        "column {name} is not {kind}; build or read it as such"
                    )));
                }
            }
        }
        Ok(())
    }

    /// The roles for a table. If it `was_read` by a [configured](Self::configure) reader, it lacks the skipped columns.
    pub(super) fn roles(&self, was_read: bool) -> Roles {
        let mut roles = Roles::new();
        if let Some(target) = &self.target {
            roles = roles.target(target);
        }
        if let Some(task) = self.task {
            roles = roles.task(task);
        }
        if let Some(weight) = &self.weight {
            roles = roles.weight(weight);
        }
        if let Some(group) = &self.group {
            roles = roles.group(group);
        }
        if let Some(time) = &self.time {
            roles = roles.time(time);
        }
        for name in self.dropped.iter().filter(|name| !was_read || self.splits_by(name)) {
            roles = roles.drop(name);
        }
        roles
    }

    /// The columns that screening must keep, as `schema` spells them.
    pub(super) fn exempt_from_screening(&self, schema: &Schema) -> Vec<String> {
        let named = self.categorical.iter().chain(&self.text).chain(&self.time).chain(self.offsets.names());
        named.filter_map(|name| schema.index_of(name).ok()).map(|j| schema.name(j).into_owned()).collect()
    }
}
