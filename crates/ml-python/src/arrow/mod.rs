//! Python's tables as Arrow record batches, which `ml-data` reads as it reads a file.

mod c_stream;
mod format;

use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchIterator, RecordBatchOptions, StringArray, make_array};
use arrow_buffer::Buffer;
use arrow_data::ArrayData;
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef};
use ml_core::read::Reader;
use ml_core::{Result, Table};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::array::Borrowed;

pub(crate) struct Batches {
    schema: SchemaRef,
    batches: Vec<RecordBatch>,
}

/// A name, Arrow's format string, the bytes of the values, those of the validity bitmap, and any words that the values index.
type Column<'py> = (String, String, Bound<'py, PyAny>, Option<Bound<'py, PyAny>>, Option<Vec<String>>);

impl Batches {
    /// From the capsule of `__arrow_c_stream__`.
    pub(crate) fn of_stream(capsule: &Bound<'_, PyAny>) -> PyResult<Self> {
        c_stream::read(capsule.cast()?)
    }

    /// From NumPy's arrays, for pandas, which has no stream without pyarrow.
    pub(crate) fn of_columns(n_rows: usize, columns: Vec<Column<'_>>) -> PyResult<Self> {
        let copy =
            |bytes: &Bound<'_, PyAny>| Ok::<_, PyErr>(Buffer::from(Borrowed::<u8>::new(bytes)?.values()));
        let mut fields = Vec::new();
        let mut arrays = Vec::new();
        for (name, format, values, validity, words) in columns {
            let mut data_type = format::data_type(&format);
            if words.is_some() {
                data_type = DataType::Dictionary(Box::new(data_type), Box::new(DataType::Utf8));
            }
            if format::flat_type(&format).is_none() {
                fields.push(Field::new(name, data_type.clone(), true));
                arrays.push(ArrayData::new_null(&data_type, n_rows));
                continue;
            }
            let validity = validity.as_ref().map(copy).transpose()?;
            let words = Vec::from_iter(words.map(|words| StringArray::from(words).into()));
            fields.push(Field::new(name, data_type.clone(), true));
            let data = ArrayData::try_new(data_type, n_rows, validity, 0, vec![copy(&values)?], words);
            arrays.push(data.map_err(unreadable)?);
        }
        let schema = Arc::new(Schema::new(fields));
        Ok(Self { batches: vec![batch(&schema, n_rows, arrays)?], schema })
    }

    pub(crate) fn read(&self, reader: &Reader) -> Result<Table> {
        let batches = self.batches.iter().cloned().map(Ok);
        reader.read_record_batches(RecordBatchIterator::new(batches, Arc::clone(&self.schema)))
    }
}

fn batch(schema: &SchemaRef, n_rows: usize, columns: Vec<ArrayData>) -> PyResult<RecordBatch> {
    let options = RecordBatchOptions::new().with_row_count(Some(n_rows));
    let columns = columns.into_iter().map(make_array).collect();
    RecordBatch::try_new_with_options(Arc::clone(schema), columns, &options).map_err(unreadable)
}

fn unreadable(cause: ArrowError) -> PyErr {
    PyValueError::new_err(format!("the table cannot be read: {cause}"))
}
