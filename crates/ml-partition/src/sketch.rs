//! The distribution of a column, as runs of neighbouring values.

use std::borrow::Cow;

use ml_core::internal::distinct::with_distinct;
use ml_core::{Dataset, Result, parallel};
use serde::{Deserialize, Serialize};

use crate::require;

/// Some values from `low` to `high`, which both occur.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Run {
    /// The least.
    pub low: f64,
    /// The greatest.
    pub high: f64,
    /// The weight of all.
    pub weight: f64,
}

/// How finely each partition sketches a column.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Resolution {
    /// So many distinct values are sent as they are.
    most_exact: usize,
    /// More become runs, of at most the weight of the partition over this.
    n_runs: usize,
}

impl Resolution {
    /// For so many sketches in all, which the driver has to hold.
    pub(crate) fn of(n_sketches: usize) -> Self {
        let share = |total: usize| total / n_sketches.max(1);
        Self { most_exact: share(1 << 19).max(4096), n_runs: share(1 << 19).clamp(512, 4096) }
    }
}

/// The values of a column that are in some range. It is exact if no partition has over 4,096 distinct ones, or more for a small table.
///
/// Otherwise a run of several values has at most 1/512 of its partition's weight, which bounds the error in any rank.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sketch {
    /// The weight of the values below the range.
    pub below: f64,
    /// In the order of their `high`. Those of different partitions may overlap.
    pub runs: Vec<Run>,
}

impl Sketch {
    pub(crate) fn of_columns(
        data: &Dataset,
        resolution: Resolution,
        columns: &[(usize, [f64; 2])],
    ) -> Result<Vec<Self>> {
        require(columns.iter().all(|own| own.0 < data.n_columns()), "there is no such column")?;
        parallel::try_map(columns.len(), |k| {
            let (j, range) = columns[k];
            Ok(Self::of(&data.features().column(j), data.weights(), range, resolution))
        })
    }

    fn of(column: &[f64], weights: Option<&[f64]>, [low, high]: [f64; 2], resolution: Resolution) -> Self {
        let mut below = 0.0;
        let mut inside = Cow::Borrowed(column);
        for (i, &value) in column.iter().enumerate().filter(|&(_, &value)| value < low || value > high) {
            inside.to_mut()[i] = f64::NAN;
            if value < low {
                below += weights.map_or(1.0, |all| all[i]);
            }
        }
        let runs = with_distinct(&inside, weights, |values, (count, total)| {
            let most = if count > resolution.most_exact { total / resolution.n_runs as f64 } else { 0.0 };
            let mut runs: Vec<Run> = Vec::new();
            for [value, weight] in values {
                match runs.last_mut().filter(|last| last.weight + weight <= most) {
                    Some(last) => *last = Run { high: value, weight: last.weight + weight, ..*last },
                    None => runs.push(Run { low: value, high: value, weight }),
                }
            }
            runs
        });
        Self { below, runs }
    }

    pub(crate) fn is_sound(&self) -> bool {
        let is_sound = |run: &Run| run.low <= run.high && run.weight > 0.0 && run.weight.is_finite();
        self.below >= 0.0 && self.runs.iter().all(is_sound)
    }

    pub(crate) fn absorb(&mut self, other: Self) {
        self.below += other.below;
        self.runs.extend(other.runs);
    }

    pub(crate) fn sort(&mut self) {
        self.runs.sort_by(|a, b| a.high.total_cmp(&b.high));
    }

    /// Whether each run is one value.
    pub fn is_exact(&self) -> bool {
        self.runs.iter().all(|run| run.low == run.high)
    }

    /// Distinct values in ascending order, each with its weight. A run of several stands at its greatest.
    pub fn pairs(&self) -> Vec<[f64; 2]> {
        let equal = self.runs.chunk_by(|a, b| a.high == b.high);
        equal.map(|runs| [runs[0].high, runs.iter().map(|run| run.weight).sum()]).collect()
    }

    /// A range that has every value whose place in the cumulative weight of the column is from `first` to `last`.
    pub fn bracket(&self, first: f64, last: f64) -> [f64; 2] {
        let reach = |mut ends: Vec<[f64; 2]>, place: f64| {
            ends.sort_by(|a, b| a[0].total_cmp(&b[0]));
            let mut total = self.below;
            let passes = |end: &&[f64; 2]| {
                total += end[1];
                total > place
            };
            ends.iter().find(passes).or(ends.last()).map_or(0.0, |end| end[0])
        };
        let low = reach(self.runs.iter().map(|run| [run.low, run.weight]).collect(), first);
        [low, reach(self.runs.iter().map(|run| [run.high, run.weight]).collect(), last)]
    }
}
