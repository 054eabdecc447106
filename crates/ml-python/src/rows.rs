//! The `X` of a call: a matrix, sparse rows or a table.

use ml_core::read::Reader;
use ml_core::{Features, Result, Schema, Table};
use pyo3::buffer::PyUntypedBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::array::Borrowed;
use crate::arrow::Batches;
use crate::error::{Warning, worded};

pub(crate) enum Rows {
    Double(Borrowed<f64>),
    Single(Borrowed<f32>),
    Sparse { offsets: Borrowed<usize>, columns: Borrowed<u32>, values: Borrowed<f64>, n_columns: usize },
    Table(Batches),
}

impl Rows {
    /// From what `mlrs._data` makes: an array of floats, or a tuple that begins with the name of its kind.
    pub(crate) fn new(x: &Bound<'_, PyAny>) -> PyResult<Self> {
        let Ok(parts) = x.cast::<PyTuple>() else {
            let buffer = PyUntypedBuffer::get(x)?;
            return match (buffer.dimensions(), buffer.item_size()) {
                (2, 4) => Ok(Self::Single(Borrowed::new(x)?)),
                (2, _) => Ok(Self::Double(Borrowed::new(x)?)),
                _ => Err(PyValueError::new_err("X must have rows and columns. Reshape your data")),
            };
        };
        let part = |index| parts.get_item(index);
        match part(0)?.extract::<String>()?.as_str() {
            "sparse" => Ok(Self::Sparse {
                offsets: Borrowed::new(&part(1)?)?,
                columns: Borrowed::new(&part(2)?)?,
                values: Borrowed::new(&part(3)?)?,
                n_columns: part(4)?.extract()?,
            }),
            "columns" => Ok(Self::Table(Batches::of_columns(part(1)?.extract()?, part(2)?.extract()?)?)),
            "stream" => Ok(Self::Table(Batches::of_stream(&part(1)?)?)),
            other => Err(PyValueError::new_err(format!("there is no kind of data `{other}`"))),
        }
    }

    pub(crate) fn is_one_dense_row(&self) -> bool {
        match self {
            Self::Double(matrix) => matrix.shape()[0] == 1,
            Self::Single(matrix) => matrix.shape()[0] == 1,
            _ => false,
        }
    }

    /// The features, with the notes on reading them. Only a table is copied, by the `reader` that is then made.
    pub(crate) fn features(&self, reader: impl FnOnce() -> Reader) -> Result<(Features<'_>, Vec<Warning>)> {
        let features = match self {
            Self::Double(x) if x.is_row_major() => Features::from_row_major(x.values(), x.shape()[1]),
            Self::Double(x) => Features::from_column_major(x.values(), x.shape()[1]),
            Self::Single(x) if x.is_row_major() => Features::from_row_major_f32(x.values(), x.shape()[1]),
            Self::Single(x) => Features::from_column_major_f32(x.values(), x.shape()[1]),
            Self::Sparse { offsets, columns, values, n_columns } => {
                Features::from_csr(offsets.values(), columns.values(), values.values(), *n_columns)
            }
            Self::Table(batches) => {
                let table = batches.read(&reader())?;
                let notes = table.note_messages().iter().map(|message| ("note", worded(message))).collect();
                return Ok((table.features().clone(), notes));
            }
        };
        Ok((features?, Vec::new()))
    }

    /// As the model of this `schema` reads new rows.
    pub(crate) fn features_for(&self, schema: &Schema) -> Result<(Features<'_>, Vec<Warning>)> {
        self.features(|| Reader::new().for_model(schema))
    }

    /// A copy that a workflow can own.
    pub(crate) fn table(&self, reader: Reader) -> Result<Table> {
        match self {
            Self::Table(batches) => batches.read(&reader),
            _ => Ok(self.features(|| reader)?.0.to_owned_features().into()),
        }
    }
}
