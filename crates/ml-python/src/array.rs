//! Results that NumPy takes over without a copy.

use ml_core::{Features, Matrix};
use numpy::{Element, PyArray1, PyArrayMethods};
use pyo3::prelude::*;

pub(crate) enum Values {
    Floats(Vec<f64>),
    Integers(Vec<i64>),
    Flags(Vec<bool>),
}

/// Values in row-major order. It is made without the GIL.
pub(crate) struct Array {
    values: Values,
    shape: Vec<usize>,
}

impl Array {
    pub(crate) fn new(values: Values, shape: Vec<usize>) -> Self {
        Self { values, shape }
    }

    pub(crate) fn floats(values: impl IntoIterator<Item = f64>) -> Self {
        let values = Vec::from_iter(values);
        Self { shape: vec![values.len()], values: Values::Floats(values) }
    }

    pub(crate) fn indices(values: impl IntoIterator<Item = usize>) -> Self {
        let values = Vec::from_iter(values.into_iter().map(|index| index as i64));
        Self { shape: vec![values.len()], values: Values::Integers(values) }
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
            columns.extend(row_columns.iter().map(|&j| j as usize));
            offsets.push(values.len());
        }
        vec![Self::floats(values), Self::indices(columns), Self::indices(offsets)]
    }
}

impl From<Matrix> for Array {
    fn from(matrix: Matrix) -> Self {
        let shape = vec![matrix.n_rows(), matrix.n_columns()];
        Self::new(Values::Floats(matrix.into_vec()), shape)
    }
}

fn shaped<T: Element>(py: Python<'_>, values: Vec<T>, shape: Vec<usize>) -> PyResult<Bound<'_, PyAny>> {
    let flat = PyArray1::from_vec(py, values);
    Ok(if shape.len() == 1 { flat.into_any() } else { flat.reshape(shape)?.into_any() })
}

impl<'py> IntoPyObject<'py> for Array {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        match self.values {
            Values::Floats(values) => shaped(py, values, self.shape),
            Values::Integers(values) => shaped(py, values, self.shape),
            Values::Flags(values) => shaped(py, values, self.shape),
        }
    }
}
