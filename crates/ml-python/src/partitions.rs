//! Fits on partitions: the side of a worker, and a driver whose engine is a Python object.

use std::ffi::CStr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ml_catalog::AnyLearner;
use ml_catalog::partitioned::{Columns, Engine, Partition};
use ml_core::read::Reader;
use ml_core::{Context, Error, ErrorKind, Result, Table};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyCapsule};

use crate::fit::doubts;
use crate::model::Fitted;
use crate::rows::Rows;
use crate::{Arguments, Returned, job};

const CAPSULE: &CStr = c"mlrs.partition";

type Shared = Arc<Mutex<Partition>>;

#[expect(unsafe_code, reason = "a capsule holds an untyped pointer")]
fn of_capsule(capsule: &Bound<'_, PyAny>) -> PyResult<Shared> {
    let pointer = capsule.cast::<PyCapsule>()?.pointer_checked(Some(CAPSULE))?;
    // SAFETY: only `new` uses this name, and the capsule owns its value for as long as it is borrowed here.
    Ok(Arc::clone(unsafe { pointer.cast::<Shared>().as_ref() }))
}

fn locked(partition: &Shared) -> MutexGuard<'_, Partition> {
    partition.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn new<'py>(arguments: &Arguments<'py>) -> Returned<'py> {
    let (number, rows, categorical, threads): (usize, Option<Bound<'_, PyAny>>, Vec<String>, usize) =
        arguments.extract()?;
    let rows = rows.as_ref().map(Rows::new).transpose()?;
    let partition = job::run(arguments.py(), threads, None, move |_| {
        let reader = categorical.iter().fold(Reader::new(), |reader, column| reader.categorical(column));
        let table = rows.map_or_else(|| Ok(Table::new()), |rows| rows.table(reader));
        Ok(Partition::new(number, table.map_err(|error| error.at(format!("partition {number}")))?))
    })?;
    Ok(PyCapsule::new_with_value(arguments.py(), Shared::new(Mutex::new(partition)), CAPSULE)?.into_any())
}

pub(crate) fn answer<'py>(arguments: &Arguments<'py>) -> Returned<'py> {
    let py = arguments.py();
    let (capsules, request, threads): (Vec<Bound<'_, PyAny>>, Bound<'_, PyBytes>, usize) =
        arguments.extract()?;
    let partitions = capsules.iter().map(of_capsule).collect::<PyResult<Vec<Shared>>>()?;
    let request = request.as_bytes().to_vec();
    let (replies, sizes) = job::run(py, threads, None, move |_| {
        if (1..partitions.len()).any(|k| partitions[..k].iter().any(|own| Arc::ptr_eq(own, &partitions[k]))) {
            return Err(Error::data("a partition is listed twice; list it once"));
        }
        let mut guards = Vec::from_iter(partitions.iter().map(locked));
        let replies = Partition::answer_all(guards.iter_mut().map(|guard| &mut **guard), &request)?;
        Ok((replies, Vec::from_iter(guards.iter().map(|own| (own.bytes(), own.is_costly())))))
    })?;
    (Vec::from_iter(replies.iter().map(|reply| PyBytes::new(py, reply))), sizes).into_bound_py_any(py)
}

/// An `mlrs.partitions.Engine`.
pub(crate) struct PythonEngine {
    engine: Py<PyAny>,
    n_partitions: usize,
}

fn bytes(reply: &Bound<'_, PyBytes>) -> Vec<u8> {
    reply.as_bytes().to_vec()
}

impl PythonEngine {
    pub(crate) fn new(engine: &Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(Self { n_partitions: engine.getattr("n_partitions")?.extract()?, engine: engine.clone().unbind() })
    }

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

pub(crate) fn fit<'py>(arguments: &Arguments<'py>) -> Returned<'py> {
    let py = arguments.py();
    let (asked, engine, target, has_classes, weight): (
        Bound<'_, PyAny>,
        Bound<'_, PyAny>,
        Option<String>,
        bool,
        Option<String>,
    ) = arguments.extract()?;
    let spec: String = asked.getattr("spec")?.extract()?;
    let prepares: bool = asked.getattr("prepares")?.extract()?;
    let seed = asked.getattr("seed")?.extract()?;
    let memory_limit: Option<usize> = asked.getattr("memory_limit")?.extract()?;
    let mut columns = match &target {
        Some(name) if has_classes => Columns::new().classes(name),
        Some(name) => Columns::new().values(name),
        None => Columns::new(),
    };
    if let Some(name) = &weight {
        columns = columns.weight(name);
    }
    let mut engine = PythonEngine::new(&engine)?;
    // Workers in this process name their number of threads, so they never wait for this pool.
    let (model, warnings) = job::run(py, 0, None, move |watch| {
        let context = Context::new().with_seed(seed).with_memory_limit(memory_limit).with_observer(watch);
        let learner = AnyLearner::parse(&spec)?;
        let learner = if prepares { learner.with_automatic_preparation() } else { learner };
        let model = learner.fit_partitions(&mut engine, &columns, &context)?;
        let warnings = doubts(learner, &model);
        Ok((model, warnings))
    })?;
    (Fitted::from(model).into_capsule(py)?, warnings).into_bound_py_any(py)
}
