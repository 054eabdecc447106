//! Writing Arrow IPC files.

use std::io::{self, Write};

use arrow_ipc::writer::FileWriter;
use arrow_schema::ArrowError;

use super::arrays::{record_batches, schema_for};
use crate::Table;

/// Writes tables one after the other as an Arrow IPC file, also called Feather, without compression.
///
/// The first table settles the columns and their [types](Table::to_record_batch). The file is whole only after
/// [`finish`](Self::finish).
///
/// ```
/// use ml_data::{Table, read::Reader, write};
///
/// let table = Table::new().with_categorical("zip", ["02134", "=1+1"])?;
/// let bytes = write::Arrow::new(&table, Vec::new())?.finish()?;
/// assert_eq!(Reader::new().read_bytes(&bytes)?.schema(), table.schema());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Arrow<W: Write>(FileWriter<W>);

impl<W: Write> Arrow<W> {
    /// Begins the file with the rows of `first`.
    pub fn new(first: &Table, out: W) -> io::Result<Self> {
        let schema = schema_for(first).map_err(io::Error::other)?;
        let mut writer = Self(FileWriter::try_new(out, &schema).map_err(io_cause)?);
        writer.write(first)?;
        Ok(writer)
    }

    /// Adds the rows of `table`.
    pub fn write(&mut self, table: &Table) -> io::Result<()> {
        let schema = self.0.schema().clone();
        record_batches(table, &schema).try_for_each(|batch| self.0.write(&batch?).map_err(io_cause))
    }

    /// Ends the file, and gives back where it went.
    pub fn finish(self) -> io::Result<W> {
        self.0.into_inner().map_err(io_cause)
    }
}

impl<W: Write> std::fmt::Debug for Arrow<W> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Arrow").finish_non_exhaustive()
    }
}

/// Keeps the kind of the cause, such as a broken pipe.
fn io_cause(error: ArrowError) -> io::Error {
    match error {
        ArrowError::IoError(_, cause) => cause,
        other => io::Error::other(other),
    }
}
