//! The statistics of columns that a model does not keep.

use ml_core::Matrix;
use ml_core::linalg::Moments;
use pyo3::prelude::*;

use crate::array::Array;
use crate::job;
use crate::rows::Rows;
use crate::target::Answers;

/// A row of the columns' means, and one of their population variances, under the weights in `answers`.
#[pyfunction]
pub(crate) fn moments(py: Python<'_>, threads: usize, rows: Rows, answers: Answers) -> PyResult<Array> {
    job::run(py, threads, None, move |_| {
        rows.lend_as_numbers(|x| {
            let data = answers.beside(x)?;
            let columns = Moments::of_columns(data.features(), data.weights());
            let entry = |k: usize, j: usize| if k == 0 { columns[j].mean() } else { columns[j].sd().powi(2) };
            Ok(Matrix::from_fn(2, columns.len(), entry).into())
        })
    })
}
