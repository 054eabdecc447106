//! Arrow's arrays as a table: from IPC files, from Parquet's decoder, and from a program's record batches.

mod cells;
mod columns;
mod ipc;
mod types;

use arrow_array::{RecordBatch, RecordBatchIterator, RecordBatchReader};
pub(super) use columns::{ArrowColumns, ArrowSource, Rows};
pub(super) use ipc::open;
#[cfg(feature = "parquet")]
pub(super) use types::{Declared, declared_type};

use super::Reader;
use super::source::TableSource;
use crate::{Error, Result, Table};

impl Reader {
    /// Reads Arrow record batches as one table, as if they came from a file. It needs the feature `arrow`.
    pub fn read_record_batches(&self, batches: impl RecordBatchReader) -> Result<Table> {
        let schema = batches.schema();
        let columns = ArrowColumns::of_schema(self, &schema)?;
        let used = columns.requested();
        let rows = batches.map(move |batch| {
            let batch = batch.map_err(|cause| Error::data(format!("a record batch failed: {cause}")))?;
            let types = batch.columns().iter().map(|array| array.data_type());
            if !types.eq(schema.fields().iter().map(|field| field.data_type())) {
                return Err(Error::data("a record batch has other columns than its reader's schema"));
            }
            Ok(Rows {
                n_rows: batch.num_rows(),
                arrays: used.iter().map(|&j| batch.column(j).clone()).collect(),
            })
        });
        Box::new(ArrowSource::new(columns, rows)).read_all()
    }
}

impl Table {
    /// The columns of an Arrow record batch. It needs the feature `arrow`; [`Reader::read_record_batches`] has the settings.
    ///
    /// ```
    /// use ml_data::Table;
    ///
    /// let table = Table::new().with_numeric("mass", [Some(3.2), None])?.with_categorical("zip", ["02134", "NA"])?;
    /// let batch = table.to_record_batch()?;
    /// assert_eq!(batch.column(0).null_count(), 1);
    /// assert_eq!(Table::from_record_batch(&batch)?.schema(), table.schema());
    /// # Ok::<(), ml_data::Error>(())
    /// ```
    pub fn from_record_batch(batch: &RecordBatch) -> Result<Self> {
        Reader::new().read_record_batches(RecordBatchIterator::new([Ok(batch.clone())], batch.schema()))
    }
}
