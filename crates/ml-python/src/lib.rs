//! `mlrs._native`: what the Python package calls. `python/mlrs/_native.pyi` has the same signatures.
//!
//! It speaks in specs, arrays and JSON. scikit-learn's conventions are in Python.

mod answers;
mod array;
mod arrow;
mod error;
mod explain;
mod facts;
mod fit;
mod job;
mod members;
mod model;
mod moments;
mod partitions;
mod paths;
mod registry;
mod rows;
mod target;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        answers::{answer, recall, transform_categories},
        arrow::Batches,
        explain::{explain, report},
        facts::{describe, outline},
        fit::{fit, update},
        members::{members, stages},
        model::Model,
        moments::moments,
        partitions::{answer_partitions, fit_partitions, partition},
        paths::{elastic_net_path, ridge_errors},
        registry::{capabilities, entries},
    };

    #[pymodule_init]
    fn start(module: &Bound<'_, PyModule>) -> PyResult<()> {
        crate::job::note_first_process();
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }
}
