//! Running work without the GIL, on threads that survive a fork, while the caller listens for Ctrl-C.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use ml_core::{Observer, Progress, Result};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{exception, of_panic};

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
/// Cancelled work that takes longer than this to notice is left to end by itself.
const CANCEL_WAIT: Duration = Duration::from_millis(400);
/// That of a main thread, which the command works on.
const STACK_BYTES: usize = 8 << 20;
/// How `auto` begins the stage that counts its whole search.
const SEARCH_STAGE: &str = "best so far";

static FIRST_PROCESS: OnceLock<u32> = OnceLock::new();

pub(crate) fn note_first_process() {
    FIRST_PROCESS.get_or_init(std::process::id);
}

/// What the work and its caller tell each other.
#[derive(Default)]
pub(crate) struct Watch {
    is_cancelled: AtomicBool,
    /// The stage, and how many of how many are done.
    search: Mutex<Option<(String, usize, usize)>>,
}

impl Observer for Watch {
    fn observe(&self, progress: &Progress<'_>) -> ControlFlow<()> {
        if progress.stage.starts_with(SEARCH_STAGE) {
            let latest = (progress.stage.to_owned(), progress.done, progress.total);
            *self.search.lock().unwrap_or_else(PoisonError::into_inner) = Some(latest);
        }
        if self.is_cancelled.load(Ordering::Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}

impl Watch {
    fn show(&self, progress: Option<&Bound<'_, PyAny>>) -> PyResult<()> {
        let latest = self.search.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let (Some(progress), Some(latest)) = (progress, latest) {
            progress.call1(latest)?;
        }
        Ok(())
    }
}

/// This process's pool of `threads`, where 0 is one for each core.
///
/// A forked child has its parent's pools without their threads, so it makes its own. The list is locked only with the GIL,
/// which `os.fork` holds too, so no child finds it locked.
fn pool(_gil: Python<'_>, threads: usize) -> PyResult<&'static ThreadPool> {
    static POOLS: Mutex<Vec<((u32, usize), &ThreadPool)>> = Mutex::new(Vec::new());
    let process = std::process::id();
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    pools.retain(|((owner, _), _)| *owner == process);
    if let Some((_, pool)) = pools.iter().find(|(key, _)| *key == (process, threads)) {
        return Ok(pool);
    }
    let builder = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
    let pool = builder.build().map_err(|cause| {
        PyRuntimeError::new_err(format!(
            "cannot start threads: {cause}; set `n_jobs` or MLRS_NUM_THREADS lower"
        ))
    })?;
    let pool = Box::leak(Box::new(pool));
    pools.push(((process, threads), pool));
    Ok(pool)
}

/// Runs `work` on a pool of `threads`, and calls `progress` as a search advances.
///
/// Python handles signals only on its main thread, so the caller waits and looks for them. The work owns all that it reads,
/// so an exception need not wait for it.
pub(crate) fn run<T: Send + 'static>(
    py: Python<'_>,
    threads: usize,
    progress: Option<&Bound<'_, PyAny>>,
    work: impl FnOnce(&Watch) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let watch = Arc::new(Watch::default());
    let (sender, mut receiver) = mpsc::channel();
    let workers_watch = Arc::clone(&watch);
    pool(py, threads)?.spawn(move || {
        // Nobody listens after an exception.
        let _ = sender.send(catch_unwind(AssertUnwindSafe(|| work(&workers_watch))));
    });
    let mut wait = |time| {
        let receiver = &mut receiver;
        py.detach(move || receiver.recv_timeout(time))
    };
    loop {
        match wait(SIGNAL_INTERVAL) {
            Ok(outcome) => {
                watch.show(progress)?;
                return outcome.map_err(|panic| of_panic(&*panic))?.map_err(exception);
            }
            Err(RecvTimeoutError::Disconnected) => return Err(of_panic(&"the work ended without a result")),
            Err(RecvTimeoutError::Timeout) => {}
        }
        if let Err(interruption) = py.check_signals().and_then(|()| watch.show(progress)) {
            watch.is_cancelled.store(true, Ordering::Relaxed);
            let _ = wait(CANCEL_WAIT);
            return Err(interruption);
        }
    }
}

/// Whether brief work may run on the calling thread. It may touch rayon's global pool, which has no threads after a fork.
pub(crate) fn may_run_here() -> bool {
    FIRST_PROCESS.get() == Some(&std::process::id())
}
