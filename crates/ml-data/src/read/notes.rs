//! What the reader tells its caller, and the line numbers for it.

use std::collections::BTreeSet;

use crate::{Error, ErrorKind, Message, Remedy};

pub(super) fn malformed(message: impl Into<Message>) -> Error {
    Error::new(ErrorKind::Parse, message)
}

/// The note on a `choice` of the reader's that `remedy` overrules.
pub(super) fn reversible(choice: impl Into<Message>, remedy: Remedy) -> Message {
    choice.into().and("; ").and(remedy).and(" changes that")
}

/// The notes on one column, with their topics.
pub(super) type ColumnNotes = Vec<(&'static str, Message)>;

/// Each topic is noted once per column, however many batches raise it.
#[derive(Clone, Default)]
pub(super) struct Notes {
    raised: BTreeSet<(&'static str, usize)>,
    pub(super) unreported: Vec<Message>,
}

impl Notes {
    pub(super) fn has(&self, topic: &'static str, column: usize) -> bool {
        self.raised.contains(&(topic, column))
    }

    pub(super) fn add(&mut self, topic: &'static str, column: usize, note: impl Into<Message>) {
        if self.raised.insert((topic, column)) {
            self.unreported.push(note.into());
        }
    }
}

/// The line on which each row starts, stored only where it is not the line after that of the row before.
#[derive(Default)]
pub(super) struct RowLines {
    starts: Vec<(usize, usize)>,
    /// Whether the file has no lines, so that messages count its rows.
    counts_rows: bool,
}

impl RowLines {
    /// For a batch of a binary file, after `n_before` rows.
    #[cfg(feature = "arrow")]
    pub(super) fn of_rows(n_before: usize) -> Self {
        Self { starts: vec![(0, n_before + 1)], counts_rows: true }
    }

    /// `line 7` or `row 7`.
    pub(super) fn place(&self, row: usize) -> String {
        format!("{} {}", if self.counts_rows { "row" } else { "line" }, self.of(row))
    }

    /// Rows must come in order.
    pub(super) fn set(&mut self, row: usize, line: usize) {
        if self.starts.last().is_none_or(|&(r, l)| l + (row - r) != line) {
            self.starts.push((row, line));
        }
    }

    pub(super) fn of(&self, row: usize) -> usize {
        let before = &self.starts[..self.starts.partition_point(|&(r, _)| r <= row)];
        before.last().map_or(row + 1, |&(r, line)| line + (row - r))
    }
}
