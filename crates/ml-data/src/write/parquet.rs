//! Writing Parquet files.

use std::io::{self, Write};

use arrow_schema::SchemaRef;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use super::arrays::{record_batches, schema_for};
use crate::Table;

const ROW_GROUP_ROWS: usize = 1 << 17;
const ROW_GROUP_BYTES: usize = 32 << 20;

/// Writes tables one after the other as a Parquet file, compressed with Snappy. It holds one row group in memory.
///
/// The first table settles the columns and their [types](Table::to_record_batch). The file is whole only after
/// [`finish`](Self::finish).
///
/// ```
/// use ml_data::{Table, read::Reader, write};
///
/// let table = Table::new().with_numeric("mass", [Some(3.2), None])?;
/// let mut parquet = write::Parquet::new(&table, Vec::new())?;
/// parquet.write(&table)?;
/// assert_eq!(Reader::new().read_bytes(&parquet.finish()?)?.n_rows(), 4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Parquet<W: Write> {
    /// The crate wants a writer that can move between threads, so its bytes pass through a buffer.
    encoder: ArrowWriter<Vec<u8>>,
    schema: SchemaRef,
    out: W,
}

impl<W: Write> Parquet<W> {
    /// Begins the file with the rows of `first`.
    pub fn new(first: &Table, out: W) -> io::Result<Self> {
        let schema = schema_for(first).map_err(io::Error::other)?;
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_max_row_group_row_count(Some(ROW_GROUP_ROWS))
            .set_max_row_group_bytes(Some(ROW_GROUP_BYTES))
            .build();
        let encoder = ArrowWriter::try_new(Vec::new(), schema.clone(), Some(properties))?;
        let mut writer = Self { encoder, schema, out };
        writer.write(first)?;
        Ok(writer)
    }

    /// Adds the rows of `table`.
    pub fn write(&mut self, table: &Table) -> io::Result<()> {
        for batch in record_batches(table, &self.schema) {
            self.encoder.write(&batch?)?;
            self.out.write_all(&std::mem::take(self.encoder.inner_mut()))?;
        }
        Ok(())
    }

    /// Ends the file, and gives back where it went.
    pub fn finish(mut self) -> io::Result<W> {
        self.out.write_all(&self.encoder.into_inner()?)?;
        self.out.flush()?;
        Ok(self.out)
    }
}
