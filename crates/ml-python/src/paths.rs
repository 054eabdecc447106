//! Linear models at many penalties, for the classes that choose one.

use ml_catalog::ml_linear::{ElasticNet, Ridge};
use ml_core::Matrix;
use pyo3::prelude::*;

use crate::array::Array;
use crate::job;
use crate::rows::Rows;
use crate::target::Answers;

/// `mlrs._twins.choosing.Descent`.
#[derive(FromPyObject)]
pub(crate) struct Descent {
    l1_ratio: f64,
    intercept: bool,
    tol: f64,
    max_iter: usize,
}

/// The leave-one-out mean squared error of ridge regression at each of `alphas`.
#[pyfunction]
pub(crate) fn ridge_errors(
    py: Python<'_>,
    threads: usize,
    rows: Rows,
    answers: Answers,
    alphas: Vec<f64>,
    intercept: bool,
) -> PyResult<Array> {
    job::run(py, threads, None, move |_| {
        rows.lend_as_numbers(|x| {
            let search = Ridge::new().intercept(intercept).leave_one_out().alphas(alphas);
            Ok(Array::floats(search.errors(&answers.beside(x)?)?.into_iter().map(|(_, error)| error)))
        })
    })
}

/// A row for each of `alphas`: the intercept of the elastic net, and then its coefficients.
#[pyfunction]
pub(crate) fn elastic_net_path(
    py: Python<'_>,
    threads: usize,
    rows: Rows,
    answers: Answers,
    alphas: Vec<f64>,
    descent: Descent,
) -> PyResult<Array> {
    let Descent { l1_ratio, intercept, tol, max_iter } = descent;
    job::run(py, threads, None, move |_| {
        rows.lend_as_numbers(|x| {
            let width = x.n_columns() + 1;
            let learner =
                ElasticNet::new().l1_ratio(l1_ratio).intercept(intercept).tol(tol).max_iter(max_iter);
            let models = learner.path(&answers.beside(x)?, &alphas)?;
            let entry = |k: usize, j: usize| {
                if j == 0 { models[k].intercept() } else { models[k].coefficients()[j - 1] }
            };
            Ok(Matrix::from_fn(models.len(), width, entry).into())
        })
    })
}
