//! The `X` of a call: a matrix, sparse rows or a table.

use ml_core::internal::text::HAS_UNSEEN;
use ml_core::read::Reader;
use ml_core::{Error, Features, Result, Schema, Table};
use numpy::ndarray::Dimension;
use numpy::{
    Element, PyArray, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray, PyUntypedArray,
    PyUntypedArrayMethods,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrow::{Batches, Column};
use crate::error::{Warning, exception, guarded, worded};

/// It keeps Python's arrays alive, so work that owns it may outlast the call.
pub(crate) enum Rows {
    Double(Py<PyArray2<f64>>),
    Single(Py<PyArray2<f32>>),
    Sparse(Sparse),
    Table(Batches),
}

/// `mlrs._data.Sparse`.
#[derive(FromPyObject)]
pub(crate) struct Sparse {
    #[pyo3(from_py_with = vector)]
    offsets: Py<PyArray1<usize>>,
    #[pyo3(from_py_with = vector)]
    columns: Py<PyArray1<u32>>,
    #[pyo3(from_py_with = vector)]
    values: Py<PyArray1<f64>>,
    n_columns: usize,
}

/// `mlrs._tables.Columns`.
#[derive(FromPyObject)]
struct Columns<'py> {
    n_rows: usize,
    columns: Vec<Column<'py>>,
}

fn vector<T: Element>(array: &Bound<'_, PyAny>) -> PyResult<Py<PyArray1<T>>> {
    Ok(array.cast()?.clone().unbind())
}

impl<'py> FromPyObject<'_, 'py> for Rows {
    type Error = PyErr;

    fn extract(x: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        guarded(|| {
            if let Ok(matrix) = x.cast::<PyArray2<f64>>() {
                Ok(Self::Double(matrix.to_owned().unbind()))
            } else if let Ok(matrix) = x.cast::<PyArray2<f32>>() {
                Ok(Self::Single(matrix.to_owned().unbind()))
            } else if x.is_instance_of::<PyUntypedArray>() {
                Err(PyValueError::new_err("X must be floats in rows and columns. Reshape your data"))
            } else if let Ok(batches) = x.cast::<Batches>() {
                Ok(Self::Table(batches.get().clone()))
            } else if x.hasattr("offsets")? {
                x.extract().map(Self::Sparse)
            } else {
                let Columns { n_rows, columns } = x.extract()?;
                Batches::of_columns(n_rows, columns).map(Self::Table).map_err(exception)
            }
        })
    }
}

fn borrowed<'py, T: Element, D: Dimension>(
    py: Python<'py>,
    array: &Py<PyArray<T, D>>,
) -> Result<PyReadonlyArray<'py, T, D>> {
    array
        .bind(py)
        .try_readonly()
        .map_err(|_| Error::data("X is being written to by another thread; wait for it"))
}

fn values<'a, T: Element, D: Dimension>(array: &'a PyReadonlyArray<'_, T, D>) -> Result<&'a [T]> {
    array.as_slice().map_err(|_| Error::data("the array is not contiguous; copy it"))
}

type Layout<'a, T> = fn(&'a [T], usize) -> Result<Features<'a>>;

/// `work` on `x`, as the first of the `layouts` reads it if it is in C order, and otherwise as the second does.
fn on_matrix<'a, E: Element, T: Send>(
    x: &'a PyReadonlyArray<'_, E, numpy::Ix2>,
    layouts: [Layout<'a, E>; 2],
    work: impl FnOnce(Features<'_>) -> Result<T> + Send,
) -> Result<T> {
    let features = layouts[usize::from(!x.is_c_contiguous())](values(x)?, x.shape()[1])?;
    x.py().detach(|| work(features))
}

impl Rows {
    pub(crate) fn is_one_dense_row(&self, py: Python<'_>) -> bool {
        match self {
            Self::Double(matrix) => matrix.bind(py).shape()[0] == 1,
            Self::Single(matrix) => matrix.bind(py).shape()[0] == 1,
            _ => false,
        }
    }

    /// A reader that, as NumPy does, takes flags and long integers for numbers, unless a column `has_role`.
    pub(crate) fn reader_of_numbers(&self, has_role: impl Fn(&str) -> bool) -> Reader {
        let Self::Table(batches) = self else { return Reader::new() };
        batches.flags_and_integers().filter(|column| !has_role(column)).fold(Reader::new(), Reader::numeric)
    }

    /// Runs `work` on the features as a twin reads them.
    pub(crate) fn lend_as_numbers<T: Send>(
        &self,
        work: impl FnOnce(Features<'_>) -> Result<T> + Send,
    ) -> Result<T> {
        self.lend(|| self.reader_of_numbers(|_| false), |x, _| work(x))
    }

    /// Runs `work` on the features, with the notes on reading them. Only a table is copied, by the `reader` that is then
    /// made. An array is borrowed under the GIL, which is released for the work.
    pub(crate) fn lend<T: Send>(
        &self,
        reader: impl FnOnce() -> Reader,
        work: impl FnOnce(Features<'_>, Vec<Warning>) -> Result<T> + Send,
    ) -> Result<T> {
        match self {
            Self::Double(x) => Python::attach(|py| {
                let layouts = [Features::from_row_major, Features::from_column_major];
                on_matrix(&borrowed(py, x)?, layouts, |x| work(x, Vec::new()))
            }),
            Self::Single(x) => Python::attach(|py| {
                let layouts = [Features::from_row_major_f32, Features::from_column_major_f32];
                on_matrix(&borrowed(py, x)?, layouts, |x| work(x, Vec::new()))
            }),
            Self::Sparse(x) => Python::attach(|py| {
                let arrays = (borrowed(py, &x.offsets)?, borrowed(py, &x.columns)?, borrowed(py, &x.values)?);
                let (offsets, columns, entries) =
                    (values(&arrays.0)?, values(&arrays.1)?, values(&arrays.2)?);
                py.detach(|| work(Features::from_csr(offsets, columns, entries, x.n_columns)?, Vec::new()))
            }),
            Self::Table(batches) => {
                let table = batches.read(&reader())?;
                let notes = table.note_messages().iter().map(worded);
                let warnings =
                    notes.map(|text| (if text.contains(HAS_UNSEEN) { "unseen" } else { "note" }, text));
                work(table.features().clone(), warnings.collect())
            }
        }
    }

    /// As [`lend`](Self::lend), in the way that the model of this `schema` reads new rows.
    pub(crate) fn lend_for<T: Send>(
        &self,
        schema: &Schema,
        work: impl FnOnce(Features<'_>, Vec<Warning>) -> Result<T> + Send,
    ) -> Result<T> {
        self.lend(|| Reader::new().for_model(schema), work)
    }

    /// A copy that a workflow can own.
    pub(crate) fn table(&self, reader: Reader) -> Result<Table> {
        match self {
            Self::Table(batches) => batches.read(&reader),
            _ => self.lend(|| reader, |x, _| Ok(x.to_owned_features().into())),
        }
    }
}
