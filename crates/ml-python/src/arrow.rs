//! Python's tables as Arrow record batches, which `ml-data` reads as it reads a file.

use std::sync::Arc;

use arrow_array::ffi_stream::RecordBatchStreamReader;
use arrow_array::{
    Array, ArrayRef, RecordBatch, RecordBatchIterator, RecordBatchOptions, RecordBatchReader, StringArray,
    make_array,
};
use arrow_buffer::Buffer;
use arrow_data::ArrayData;
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef};
use ml_core::read::Reader;
use ml_core::{Error, Result, Table};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::error::{exception, guarded};

/// A stream can be read only once, so Python keeps these in its place.
#[pyclass(frozen, module = "mlrs._native")]
#[derive(Clone)]
pub(crate) struct Batches {
    schema: SchemaRef,
    /// Not yet validated.
    batches: Vec<RecordBatch>,
}

/// `mlrs._tables.Column`.
#[derive(FromPyObject)]
pub(crate) struct Column<'py> {
    name: String,
    data_type: String,
    values: Option<PyReadonlyArray1<'py, u8>>,
    validity: Option<PyReadonlyArray1<'py, u8>>,
    words: Option<Vec<String>>,
}

impl Column<'_> {
    fn into_array(self, n_rows: usize) -> Result<(Field, ArrayRef), ArrowError> {
        let copy = |bytes: PyReadonlyArray1<'_, u8>| {
            bytes.as_slice().map(Buffer::from).map_err(|cause| ArrowError::ExternalError(cause.into()))
        };
        let data_type: DataType = self.data_type.parse()?;
        let data = match self.values {
            None => ArrayData::new_null(&data_type, n_rows),
            Some(values) => {
                let validity = self.validity.map(copy).transpose()?;
                let words = Vec::from_iter(self.words.map(|words| StringArray::from(words).into()));
                ArrayData::try_new(data_type.clone(), n_rows, validity, 0, vec![copy(values)?], words)?
            }
        };
        Ok((Field::new(self.name, data_type, true), make_array(data)))
    }
}

#[pymethods]
impl Batches {
    /// From the capsule of `__arrow_c_stream__`. The batches share the producer's memory.
    #[expect(unsafe_code, reason = "Arrow's capsule holds an untyped pointer")]
    #[new]
    fn of_stream(capsule: &Bound<'_, PyCapsule>) -> PyResult<Self> {
        let pointer = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
        guarded(|| {
            // SAFETY: by Arrow's PyCapsule interface, a capsule of that name holds a stream. It is moved out, and a
            // released one is left for the capsule's destructor.
            let stream = unsafe { RecordBatchStreamReader::from_raw(pointer.cast().as_ptr()) };
            let read = stream.and_then(|stream| {
                Ok(Self { schema: stream.schema(), batches: stream.collect::<Result<_, _>>()? })
            });
            read.map_err(|cause| exception(unreadable(cause)))
        })
    }
}

impl Batches {
    /// From NumPy's arrays, for pandas, which has no stream without pyarrow.
    pub(crate) fn of_columns(n_rows: usize, columns: Vec<Column<'_>>) -> Result<Self> {
        let columns = columns.into_iter().map(|column| column.into_array(n_rows));
        let (fields, arrays): (Vec<Field>, Vec<ArrayRef>) =
            columns.collect::<Result<_, _>>().map_err(unreadable)?;
        let schema = Arc::new(Schema::new(fields));
        let options = RecordBatchOptions::new().with_row_count(Some(n_rows));
        let batch =
            RecordBatch::try_new_with_options(Arc::clone(&schema), arrays, &options).map_err(unreadable)?;
        Ok(Self { schema, batches: vec![batch] })
    }

    /// The columns that NumPy takes for numbers, and that a reader may take for categories.
    pub(crate) fn flags_and_integers(&self) -> impl Iterator<Item = &str> {
        let fields = self.schema.fields().iter();
        let chosen = fields.filter(|field| {
            matches!(field.data_type(), DataType::Boolean | DataType::Int64 | DataType::UInt64)
        });
        chosen.map(|field| field.name().as_str())
    }

    pub(crate) fn read(&self, reader: &Reader) -> Result<Table> {
        // An import checks neither offsets nor text, and the arrays trust both.
        for batch in &self.batches {
            for (column, field) in batch.columns().iter().zip(self.schema.fields()) {
                let checked = column.to_data().validate_full();
                checked.map_err(|cause| unreadable(cause).at(format!("column `{}`", field.name())))?;
            }
        }
        let batches = self.batches.iter().cloned().map(Ok);
        reader.read_record_batches(RecordBatchIterator::new(batches, Arc::clone(&self.schema)))
    }
}

fn unreadable(cause: ArrowError) -> Error {
    Error::data(format!(
        "the table cannot be read: {cause}; cast the column to numbers or strings, or drop it"
    ))
}
