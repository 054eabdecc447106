//! A fitted model, and its files.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use ml_catalog::AnyModel;
use ml_catalog::ml_kernel::{OneClassSvmModel, SvcModel};
use ml_catalog::workflow::Automatic;
use ml_core::graph::Graph;
use ml_core::{Persist, Predict, Result};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::job;

pub(crate) struct Fitted {
    pub(crate) model: AnyModel,
    /// The search that found the model, for its report.
    pub(crate) search: Option<Automatic>,
    graph: OnceLock<Option<Graph>>,
}

/// A fitted model or pipeline. It is immutable.
#[pyclass(frozen, from_py_object, module = "mlrs._native")]
#[derive(Clone)]
pub(crate) struct Model(pub(crate) Arc<Fitted>);

impl From<AnyModel> for Model {
    fn from(model: AnyModel) -> Self {
        Self::new(model, None)
    }
}

impl Model {
    pub(crate) fn new(model: AnyModel, search: Option<Automatic>) -> Self {
        Self(Arc::new(Fitted { model, search, graph: OnceLock::new() }))
    }

    /// Of a model whose type is known.
    pub(crate) fn erased(model: &impl Persist) -> Result<Self> {
        AnyModel::from_node(model.to_node()?).map(Self::from)
    }

    /// As [`job::run`].
    pub(crate) fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        threads: usize,
        work: impl FnOnce(&AnyModel) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let fitted = Arc::clone(&self.0);
        job::run(py, threads, None, move |_| work(&fitted.model))
    }
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn from_bytes(py: Python<'_>, contents: PyBackedBytes, threads: usize) -> PyResult<Self> {
        job::run(py, threads, None, move |_| AnyModel::from_bytes(&contents).map(Self::from))
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf, threads: usize) -> PyResult<Self> {
        job::run(py, threads, None, |_| AnyModel::load(path).map(Self::from))
    }

    fn to_bytes(&self, py: Python<'_>, threads: usize) -> PyResult<Vec<u8>> {
        self.run(py, threads, AnyModel::to_bytes)
    }

    fn to_onnx(&self, py: Python<'_>, threads: usize) -> PyResult<Vec<u8>> {
        self.run(py, threads, |model| ml_onnx::to_bytes(model))
    }

    fn save(&self, py: Python<'_>, threads: usize, path: PathBuf) -> PyResult<()> {
        self.run(py, threads, |model| model.save(path))
    }
}

impl Fitted {
    /// The graph of a kernel classifier, whose `predict` lays out all its support vectors even for one row.
    ///
    /// Other models do without, since a graph agrees with `predict` only up to rounding, which values would show.
    pub(crate) fn graph_for_one_row(&self) -> Option<&Graph> {
        let model = &self.model;
        let make = || {
            let is_machine =
                model.downcast::<SvcModel>().is_some() || model.downcast::<OneClassSvmModel>().is_some();
            let is_numeric = (0..model.schema().n_columns()).all(|j| model.schema().dictionary(j).is_none());
            if is_machine && is_numeric { Graph::of(model).ok() } else { None }
        };
        self.graph.get_or_init(make).as_ref()
    }
}
