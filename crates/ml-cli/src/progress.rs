//! A progress bar on standard error, when that is a terminal and the work has taken a while.

use std::io::IsTerminal;
use std::ops::ControlFlow;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ml_core::text::printable;
use ml_core::{Observer, Progress};

const DELAY: Duration = Duration::from_millis(500);

static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// Takes the bar off the screen. The next report of progress brings it back.
pub(crate) fn clear() {
    if let Ok(Some(bar)) = BAR.lock().map(|mut bar| bar.take()) {
        bar.finish_and_clear();
    }
}

/// Shows the outermost stage so far: learners before folds, and folds before a fit's own iterations.
pub(crate) struct Watcher {
    start: OnceLock<Instant>,
    /// The stage on show, with its depth.
    shown: Mutex<(usize, String)>,
}

impl Watcher {
    /// None if nobody would see it.
    pub(crate) fn new() -> Option<Self> {
        let shown = Mutex::new((usize::MAX, String::new()));
        std::io::stderr().is_terminal().then(|| Self { start: OnceLock::new(), shown })
    }
}

fn depth(stage: &str) -> usize {
    let outer = ["learner", "candidate", "size", "column", "fold"];
    outer.iter().position(|name| stage.starts_with(name)).unwrap_or(outer.len())
}

impl Observer for Watcher {
    fn observe(&self, progress: &Progress<'_>) -> ControlFlow<()> {
        let (Ok(mut shown), Ok(mut bar)) = (self.shown.lock(), BAR.lock()) else {
            return ControlFlow::Continue(());
        };
        let (elapsed, depth) = (self.start.get_or_init(Instant::now).elapsed(), depth(progress.stage));
        let current = depth <= shown.0;
        if current {
            *shown =
                (if progress.done < progress.total { depth } else { usize::MAX }, printable(progress.stage));
        }
        if current && (elapsed >= DELAY || depth == 0) {
            let bar = bar.get_or_insert_with(|| {
                let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}");
                let bar = ProgressBar::no_length()
                    .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
                bar.enable_steady_tick(DELAY);
                bar.with_elapsed(elapsed).with_finish(ProgressFinish::AndClear)
            });
            bar.update(|state| {
                state.set_len(progress.total as u64);
                state.set_pos(progress.done as u64);
            });
            bar.set_message(shown.1.clone());
        }
        ControlFlow::Continue(())
    }
}
