//! Errors and notes in Python's words.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ml_catalog::ml_eval::LeakKind;
use ml_catalog::workflow::Note;
use ml_core::{Error, ErrorKind, Message, Remedy};
use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyOSError, PyRuntimeError, PyValueError};
use pyo3::{PyErr, PyResult};

/// The name of a warning's kind, and its text.
pub(crate) type Warning = (&'static str, String);

pub(crate) fn exception(error: Error) -> PyErr {
    let text = worded(error.message());
    match error.kind() {
        ErrorKind::Io => PyOSError::new_err(text),
        ErrorKind::Cancelled => PyKeyboardInterrupt::new_err(text),
        ErrorKind::Limit if text.contains("memory limit") => PyMemoryError::new_err(text),
        _ => PyValueError::new_err(text),
    }
}

/// PyO3's own exception for a panic is no `Exception`, and would end a search or a server that catches those.
pub(crate) fn of_panic(panic: &(dyn Any + Send)) -> PyErr {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    PyRuntimeError::new_err(format!("a bug in mlrs: {}; please report it", text.unwrap_or("a panic")))
}

/// For work on the calling thread. [`job::run`](crate::job::run) guards its own.
pub(crate) fn guarded<T>(work: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(of_panic(&*panic)))
}

pub(crate) fn worded(message: &Message) -> String {
    message.worded(|remedy| match remedy {
        Remedy::Categorical => "`astype(\"category\")`".into(),
        Remedy::Numeric => "`astype(float)`".into(),
        Remedy::Skip => "`X.drop`".into(),
        Remedy::MissingWord => "`X.replace`".into(),
        Remedy::DateOrder | Remedy::DayFirst | Remedy::MonthFirst | Remedy::FirstYear(_) => {
            "`pandas.to_datetime`".into()
        }
        Remedy::Decimal(_) => "`pandas.to_numeric`".into(),
        Remedy::Weight => "`sample_weight=`".into(),
        Remedy::Group => "`groups=`".into(),
        Remedy::Background => "`background=`".into(),
        Remedy::Task => "a classifier or a regressor".into(),
        Remedy::TargetAsClasses => "a classifier".into(),
        Remedy::TargetAsValues => "a regressor".into(),
        Remedy::Save => "`save`".into(),
        other => other.to_string(),
    })
}

pub(crate) fn warning(note: &Note) -> Warning {
    let text = note.text(worded);
    let remedy = match note {
        Note::Skipped(_) | Note::Sampled { .. } => "; raise `budget`".to_owned(),
        Note::Leak(check) => match &check.kind {
            LeakKind::Identifier(column) => {
                format!("; if new rows will have new values there, set `group={column:?}`")
            }
            LeakKind::Drift(column) => {
                format!("; if the model is to predict the future, set `time={column:?}`")
            }
            _ => String::new(),
        },
        _ => String::new(),
    };
    let kind = match note {
        Note::NotConverged { .. } => "convergence",
        _ if note.is_warning() => "doubt",
        _ => "note",
    };
    (kind, text + &remedy)
}
