//! Parallel loops whose results do not depend on the number of threads.
//!
//! Work is cut by its size alone and combined in a fixed order, so floating-point sums keep their bits.

use std::cell::Cell;
use std::ops::Range;

use rayon::prelude::*;

use crate::{ErrorKind, Result};

thread_local! {
    static IS_SERIAL: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` with the loops of this module on the calling thread, so that a small job does not queue in a busy pool.
///
/// The results are the same. Direct calls of rayon still go to the pool if they have more than one item.
pub fn on_this_thread<T>(work: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            IS_SERIAL.set(self.0);
        }
    }
    let _restore = Restore(IS_SERIAL.replace(true));
    work()
}

/// Whether this thread is inside [`on_this_thread`].
pub fn is_serial() -> bool {
    IS_SERIAL.get()
}

/// Consecutive ranges of at most `length` (at least 1) that cover `range`.
pub fn blocks(range: Range<usize>, length: usize) -> impl Iterator<Item = Range<usize>> {
    let end = range.end;
    let length = length.max(1);
    range.step_by(length).map(move |start| start..end.min(start.saturating_add(length)))
}

/// Applies `leaf` to pieces of `0..n` and merges the results pairwise, left before right.
///
/// Pieces start at multiples of `grain` and are at most that long. At most one result per thread and
/// level of the tree is alive at a time.
///
/// ```
/// let sum = ml_data::parallel::reduce(100, 8, |rows| rows.sum::<usize>(), |a, b| a + b);
/// assert_eq!(sum, 4950);
/// ```
pub fn reduce<T: Send>(
    n: usize,
    grain: usize,
    leaf: impl Fn(Range<usize>) -> T + Sync,
    merge: impl Fn(T, T) -> T + Sync,
) -> T {
    fn descend<T: Send>(
        range: Range<usize>,
        grain: usize,
        leaf: &(dyn Fn(Range<usize>) -> T + Sync),
        merge: &(dyn Fn(T, T) -> T + Sync),
    ) -> T {
        if range.len() <= grain {
            return leaf(range);
        }
        let middle = range.start + range.len().div_ceil(grain) / 2 * grain;
        if is_serial() {
            let left = descend(range.start..middle, grain, leaf, merge);
            return merge(left, descend(middle..range.end, grain, leaf, merge));
        }
        let (left, right) = rayon::join(
            || descend(range.start..middle, grain, leaf, merge),
            || descend(middle..range.end, grain, leaf, merge),
        );
        merge(left, right)
    }
    descend(0..n, grain.max(1), &leaf, &merge)
}

/// The sum, over pieces of `0..n` as in [`reduce`], of the `length` values that `leaf` adds to a zeroed vector.
pub fn sum(
    n: usize,
    grain: usize,
    length: usize,
    leaf: impl Fn(Range<usize>, &mut [f64]) + Sync,
) -> Vec<f64> {
    let part = |range| {
        let mut part = vec![0.0; length];
        leaf(range, &mut part);
        part
    };
    reduce(n, grain, part, |mut left, right| {
        left.iter_mut().zip(right).for_each(|(l, r)| *l += r);
        left
    })
}

/// Runs `task` for `0..n` in parallel. If any fail, the error is that of the lowest index.
///
/// Runs that failed with [`ErrorKind::Limit`] are repeated one at a time, since the others may have held the memory
/// that they needed. So whether work fits does not depend on the threads. Waiting for memory instead could deadlock:
/// a waiting thread may have stolen part of the work that holds it.
pub fn try_map<T: Send>(n: usize, task: impl Fn(usize) -> Result<T> + Sync + Send) -> Result<Vec<T>> {
    if is_serial() {
        return (0..n).map(task).collect();
    }
    let outcomes: Vec<Result<T>> = (0..n).into_par_iter().map(&task).collect();
    let settle = |(index, outcome): (usize, Result<T>)| match outcome {
        Err(error) if error.kind() == ErrorKind::Limit => task(index),
        other => other,
    };
    outcomes.into_iter().enumerate().map(settle).collect()
}
