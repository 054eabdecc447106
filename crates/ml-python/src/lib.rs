//! `mlrs._native`: the functions that the Python package calls. `python/mlrs/_native.pyi` gives their arguments.
//!
//! They speak in specs, arrays and JSON, and know no learner's parameters. scikit-learn's conventions are in Python.

mod answers;
mod array;
mod arrow;
mod error;
mod explain;
mod fit;
mod job;
mod model;
mod partitions;
mod registry;
mod rows;
mod target;

use std::ffi::CStr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::{null, null_mut};

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyCFunction, PyTuple};

/// The positional arguments of a call.
type Arguments<'py> = Bound<'py, PyTuple>;
/// What a call returns or raises.
type Returned<'py> = PyResult<Bound<'py, PyAny>>;
type Function = for<'py> fn(&Arguments<'py>) -> Returned<'py>;

const FUNCTIONS: &[(&CStr, Function)] = &[
    (c"answer", answers::answer),
    (c"answer_partitions", partitions::answer),
    (c"capabilities", registry::capabilities),
    (c"describe", model::describe),
    (c"entries", registry::entries),
    (c"explain", explain::explain),
    (c"fit", fit::fit),
    (c"fit_partitions", partitions::fit),
    (c"from_bytes", model::from_bytes),
    (c"load", model::load),
    (c"outline", model::outline),
    (c"partition", partitions::new),
    (c"report", explain::report),
    (c"save", model::save),
    (c"to_bytes", model::to_bytes),
    (c"to_onnx", model::to_onnx),
];

fn fill(module: &Bound<'_, PyModule>) -> PyResult<()> {
    job::note_first_process();
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    for &(name, function) in FUNCTIONS {
        let guarded =
            PyCFunction::new_closure(module.py(), Some(name), None, move |arguments, _keywords| {
                let outcome = catch_unwind(AssertUnwindSafe(|| function(arguments)));
                outcome.unwrap_or_else(|panic| Err(error::of_panic(&*panic))).map(Bound::unbind)
            })?;
        module.add(name.to_string_lossy(), guarded)?;
    }
    Ok(())
}

/// The entry point that Python looks up on import.
#[expect(unsafe_code, reason = "Python's interface for modules")]
#[unsafe(no_mangle)]
extern "C" fn PyInit__native() -> *mut ffi::PyObject {
    let definition = Box::leak(Box::new(ffi::PyModuleDef {
        m_base: ffi::PyModuleDef_HEAD_INIT,
        m_name: c"mlrs._native".as_ptr(),
        m_doc: null(),
        m_size: -1,
        m_methods: null_mut(),
        m_slots: null_mut(),
        m_traverse: None,
        m_clear: None,
        m_free: None,
    }));
    Python::attach(|py| {
        // SAFETY: the thread is attached and the definition lives for ever. The result is a new reference, or null with
        // an exception set.
        let module = unsafe { Bound::from_owned_ptr_or_err(py, ffi::PyModule_Create(definition)) };
        let filled = module.and_then(|module| fill(module.cast()?).map(|()| module));
        filled.map(Bound::into_ptr).unwrap_or_else(|error| {
            error.restore(py);
            null_mut()
        })
    })
}
