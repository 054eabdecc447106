//! Arrays that cross in either direction without a copy.

use std::any::Any;

use ml_core::{Features, Matrix};
use pyo3::buffer::{Element, PyBuffer};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::Returned;

/// A contiguous array of Python's, which cannot be freed or resized while this lives.
pub(crate) struct Borrowed<T>(PyBuffer<T>);

impl<T: Element> Borrowed<T> {
    pub(crate) fn new(array: &Bound<'_, PyAny>) -> PyResult<Self> {
        let buffer = PyBuffer::get(array)?;
        if !buffer.is_c_contiguous() && !buffer.is_fortran_contiguous() {
            return Err(PyValueError::new_err("the array is not contiguous; copy it"));
        }
        Ok(Self(buffer))
    }

    pub(crate) fn shape(&self) -> &[usize] {
        self.0.shape()
    }

    pub(crate) fn is_row_major(&self) -> bool {
        self.0.is_c_contiguous()
    }

    /// The values in the order of memory.
    #[expect(unsafe_code, reason = "Python's buffer protocol")]
    pub(crate) fn values(&self) -> &[T] {
        if self.0.item_count() == 0 {
            return &[];
        }
        // SAFETY: `PyBuffer::get` checked the type and the alignment, `new` that the items are contiguous, and the export
        // keeps them in place. As with NumPy's own functions, the caller must not write to an array that a call is reading.
        unsafe { std::slice::from_raw_parts(self.0.buf_ptr().cast(), self.0.item_count()) }
    }
}

/// A type with a name in NumPy's array interface.
pub(crate) trait Item: Send + 'static {
    const NAME: &'static str;
}

impl Item for f64 {
    const NAME: &'static str = "=f8";
}

impl Item for i64 {
    const NAME: &'static str = "=i8";
}

impl Item for bool {
    const NAME: &'static str = "|b1";
}

/// Values in row-major order, which NumPy takes over.
pub(crate) struct Array {
    owner: Box<dyn Any + Send>,
    address: usize,
    item: &'static str,
    shape: Vec<usize>,
}

impl Array {
    pub(crate) fn new<T: Item>(mut values: Vec<T>, shape: Vec<usize>) -> Self {
        assert_eq!(values.len(), shape.iter().product::<usize>(), "NumPy will read all of the shape");
        let address = values.as_mut_ptr().expose_provenance();
        Self { owner: Box::new(values), address, item: T::NAME, shape }
    }

    pub(crate) fn vector<T: Item>(values: impl IntoIterator<Item = T>) -> Self {
        let values = Vec::from_iter(values);
        let shape = vec![values.len()];
        Self::new(values, shape)
    }

    pub(crate) fn indices(values: impl IntoIterator<Item = usize>) -> Self {
        Self::vector(values.into_iter().map(|index| index as i64))
    }

    /// One array if `x` is dense, and otherwise the values, columns and row offsets of compressed sparse rows.
    pub(crate) fn of_features(x: &Features<'_>) -> Vec<Self> {
        let Some(sparse) = x.sparse_rows() else { return vec![x.to_matrix().into()] };
        let mut values = Vec::with_capacity(sparse.n_entries());
        let mut columns = Vec::with_capacity(sparse.n_entries());
        let mut offsets = vec![0];
        for i in 0..sparse.n_rows() {
            let (row_columns, row_values) = sparse.row(i);
            values.extend_from_slice(row_values);
            columns.extend(row_columns.iter().map(|&j| i64::from(j)));
            offsets.push(values.len());
        }
        vec![Self::vector(values), Self::vector(columns), Self::indices(offsets)]
    }
}

impl From<Matrix> for Array {
    fn from(matrix: Matrix) -> Self {
        let shape = vec![matrix.n_rows(), matrix.n_columns()];
        Self::new(matrix.into_vec(), shape)
    }
}

/// As the tuple that `mlrs._arrays.adopt` takes.
impl<'py> IntoPyObject<'py> for Array {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> Returned<'py> {
        let owner = PyCapsule::new_with_value(py, self.owner, c"mlrs.array")?;
        Ok((owner, self.address, self.item, self.shape).into_pyobject(py)?.into_any())
    }
}
