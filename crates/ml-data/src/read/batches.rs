//! Reading a file a piece at a time.

use super::source::TableSource;
use crate::{Result, Table};

/// A file as a series of tables, each from about 2 MiB of text or cells, made by [`Reader::batches`](super::Reader::batches).
///
/// There is at least one, which is empty only if the file has no rows. An error ends the series.
pub struct Batches<'a> {
    source: Option<Box<dyn TableSource + 'a>>,
    started: bool,
}

impl<'a> Batches<'a> {
    pub(super) fn new(source: Box<dyn TableSource + 'a>) -> Self {
        Self { source: Some(source), started: false }
    }
}

impl Iterator for Batches<'_> {
    type Item = Result<Table>;

    fn next(&mut self) -> Option<Result<Table>> {
        let mut notes = Vec::new();
        loop {
            let batch = self.source.as_mut()?.next_batch();
            if !matches!(batch, Ok((_, true))) {
                self.source = None;
            }
            let (table, more) = match batch {
                Ok(batch) => batch,
                Err(error) => return Some(Err(error)),
            };
            notes.extend_from_slice(table.note_messages());
            if table.n_rows() > 0 || !(more || self.started) {
                self.started = true;
                return Some(Ok(table.with_notes(notes)));
            }
        }
    }
}

impl std::fmt::Debug for Batches<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Batches").finish_non_exhaustive()
    }
}
