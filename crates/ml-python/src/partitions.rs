//! Fits on partitions: the side of a worker, and a driver whose engine is a Python object.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ml_catalog::AnyLearner;
use ml_catalog::partitioned::{Columns, Engine, Partition};
use ml_core::read::Reader;
use ml_core::{Error, ErrorKind, Result, Table};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;

use crate::error::Warning;
use crate::fit::{Request, doubts};
use crate::job;
use crate::model::Model;
use crate::rows::Rows;

/// The rows of one partition, and what a fit has made of them.
#[pyclass(frozen, from_py_object, name = "Partition", module = "mlrs._native")]
#[derive(Clone)]
pub(crate) struct Shared(Arc<Mutex<Partition>>);

fn locked(partition: &Shared) -> MutexGuard<'_, Partition> {
    partition.0.lock().unwrap_or_else(PoisonError::into_inner)
}

#[pyfunction]
pub(crate) fn partition(
    py: Python<'_>,
    number: usize,
    rows: Option<Rows>,
    categorical: Vec<String>,
    threads: usize,
) -> PyResult<Shared> {
    let partition = job::run(py, threads, None, move |_| {
        let reader = categorical.iter().fold(Reader::new(), |reader, column| reader.categorical(column));
        let table = rows.map_or_else(|| Ok(Table::new()), |rows| rows.table(reader));
        Ok(Partition::new(number, table.map_err(|error| error.at(format!("partition {number}")))?))
    })?;
    Ok(Shared(Arc::new(Mutex::new(partition))))
}

/// For each partition its reply; and for each its bytes, and whether it is costly to make again.
type Replies = (Vec<Vec<u8>>, Vec<(usize, bool)>);

#[pyfunction]
pub(crate) fn answer_partitions(
    py: Python<'_>,
    partitions: Vec<Shared>,
    request: PyBackedBytes,
    threads: usize,
) -> PyResult<Replies> {
    job::run(py, threads, None, move |_| {
        if (1..partitions.len())
            .any(|k| partitions[..k].iter().any(|own| Arc::ptr_eq(&own.0, &partitions[k].0)))
        {
            return Err(Error::data("a partition is listed twice; list it once"));
        }
        let mut guards = Vec::from_iter(partitions.iter().map(locked));
        let replies = Partition::answer_all(guards.iter_mut().map(|guard| &mut **guard), &request)?;
        Ok((replies, Vec::from_iter(guards.iter().map(|own| (own.bytes(), own.is_costly())))))
    })
}

/// An `mlrs.partitions.Engine`.
pub(crate) struct PythonEngine {
    engine: Py<PyAny>,
    n_partitions: usize,
}

fn bytes(reply: &Bound<'_, PyBytes>) -> Vec<u8> {
    reply.as_bytes().to_vec()
}

impl<'py> FromPyObject<'_, 'py> for PythonEngine {
    type Error = PyErr;

    fn extract(engine: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self {
            n_partitions: engine.getattr("n_partitions")?.extract()?,
            engine: engine.to_owned().unbind(),
        })
    }
}

impl PythonEngine {
    /// The engine keeps its own exception, and raises it in place of this error.
    fn call<T>(&self, call: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<T>) -> Result<T> {
        let failed = |cause: PyErr| Error::new(ErrorKind::Io, format!("the engine failed: {cause}"));
        Python::attach(|py| call(self.engine.bind(py)).map_err(failed))
    }
}

impl Engine for PythonEngine {
    fn n_partitions(&self) -> usize {
        self.n_partitions
    }

    fn ask_afresh(&mut self, request: &[u8], numbers: &[usize]) -> Result<Vec<Vec<u8>>> {
        self.call(|engine| {
            let replies =
                engine.call_method1("ask_afresh", (PyBytes::new(engine.py(), request), numbers.to_vec()))?;
            Ok(replies.extract::<Vec<Bound<'_, PyBytes>>>()?.iter().map(bytes).collect())
        })
    }

    fn ask_held(&mut self, request: &[u8]) -> Result<Vec<Option<Vec<u8>>>> {
        self.call(|engine| {
            let replies = engine.call_method1("ask_held", (PyBytes::new(engine.py(), request),))?;
            let replies: Vec<Option<Bound<'_, PyBytes>>> = replies.extract()?;
            Ok(replies.iter().map(|reply| reply.as_ref().map(bytes)).collect())
        })
    }

    fn shuffle(&mut self, n_partitions: usize) -> Result<bool> {
        let is_shuffled = self.call(|engine| engine.call_method1("shuffle", (n_partitions,))?.is_truthy())?;
        if is_shuffled {
            self.n_partitions = n_partitions;
        }
        Ok(is_shuffled)
    }
}

#[pyfunction]
pub(crate) fn fit_partitions(
    py: Python<'_>,
    request: Request,
    mut engine: PythonEngine,
    target: Option<String>,
    has_classes: bool,
    weight: Option<String>,
) -> PyResult<(Model, Vec<Warning>)> {
    let mut columns = match &target {
        Some(name) if has_classes => Columns::new().classes(name),
        Some(name) => Columns::new().values(name),
        None => Columns::new(),
    };
    if let Some(name) = &weight {
        columns = columns.weight(name);
    }
    for (role, name) in &request.options {
        columns = match role.as_str() {
            "exposure" => columns.exposure(name),
            "offset" => columns.offset(name),
            "categorical" => columns.categorical(name),
            _ => columns,
        };
    }
    // Workers in this process name their number of threads, so they never wait for this pool.
    job::run(py, 0, None, move |watch| {
        let learner = AnyLearner::parse(&request.spec)?;
        let learner = if request.prepares { learner.with_automatic_preparation() } else { learner };
        let model = learner.fit_partitions(&mut engine, &columns, &request.context(watch))?;
        let warnings = doubts(learner, &model);
        Ok((model.into(), warnings))
    })
}
