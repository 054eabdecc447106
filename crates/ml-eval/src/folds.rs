//! Running something on every split.

use std::sync::atomic::{AtomicUsize, Ordering};

use ml_core::split::{Split, StratifiedKFold};
use ml_core::{Context, Dataset, Error, ErrorKind, Result};
use rayon::prelude::*;

/// Runs `task` for `0..n` in parallel, reporting each as a `stage`. If any fail, the error is that of the first.
pub(crate) fn each<T: Send>(
    stage: &str,
    n: usize,
    context: &Context,
    task: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let (finished, first_failure) = (AtomicUsize::new(0), AtomicUsize::new(usize::MAX));
    let run = |index: usize| {
        // Only later tasks are skipped, so which error is returned does not depend on timing.
        (index < first_failure.load(Ordering::Relaxed)).then(|| {
            let reported = task(index).and_then(|value| {
                context.progress(stage, finished.fetch_add(1, Ordering::Relaxed) + 1, n, None).map(|()| value)
            });
            reported.map_err(|error| {
                first_failure.fetch_min(index, Ordering::Relaxed);
                // A bad setting or an unsupported task is no fault of one fold.
                let local = matches!(error.kind(), ErrorKind::Data | ErrorKind::Numerical);
                if local { error.at(format!("{stage} {}", index + 1)) } else { error }
            })
        })
    };
    // Fits are few and long, so each is a job of its own for idle threads to take.
    let outcomes: Vec<_> = (0..n).into_par_iter().with_max_len(1).map(run).collect();
    outcomes.into_iter().flatten().collect()
}

/// Runs `task` on every split, with a seed of its own.
pub(crate) fn each_fold<T: Send>(
    splits: &[Split],
    context: &Context,
    task: impl Fn(&Split, &Context) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    if splits.is_empty() {
        return Err(Error::data("there are no splits; give at least one"));
    }
    each("fold", splits.len(), context, |index| task(&splits[index], &context.member(index)))
}

/// The rows of positive weight.
pub(crate) fn counted_rows(data: &Dataset) -> Vec<usize> {
    (0..data.n_rows()).filter(|&i| data.weights().is_none_or(|weights| weights[i] > 0.0)).collect()
}

/// The folds that a learner makes for itself.
pub(crate) fn inner_folds(folds: usize, context: &Context) -> StratifiedKFold {
    StratifiedKFold::new(folds).seed(context.seed()).allow_rare_classes()
}
