//! The distribution of a column, as runs of neighbouring values.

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

/// The values of a column that are in some range. It is exact if no partition has more distinct ones than the size asked for.
///
/// Otherwise a run of several values has at most 1 / size of its partition's weight, which bounds the error in any rank.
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
        size: usize,
        columns: &[(usize, [f64; 2])],
    ) -> Result<Vec<Self>> {
        require(columns.iter().all(|own| own.0 < data.n_columns()), "there is no such column")?;
        parallel::try_map(columns.len(), |k| {
            let (j, range) = columns[k];
            Ok(Self::of(&data.features().column(j), data.weights(), range, size))
        })
    }

    fn of(column: &[f64], weights: Option<&[f64]>, [low, high]: [f64; 2], size: usize) -> Self {
        let weight = |i: usize| weights.map_or(1.0, |all| all[i]);
        let below = (0..column.len()).filter(|&i| column[i] < low).map(weight).sum();
        let inside = (0..column.len()).filter(|&i| (low..=high).contains(&column[i]));
        let single = |value: f64, weight: f64| Run { low: value, high: value, weight };
        // Adding 0 turns -0 into 0.
        let distinct: Vec<Run> = if weights.is_some() {
            let mut pairs = Vec::from_iter(inside.map(|i| [column[i] + 0.0, weight(i)]));
            pairs.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]));
            let equal = pairs.chunk_by(|a, b| a[0] == b[0]);
            equal.map(|pairs| single(pairs[0][0], pairs.iter().map(|pair| pair[1]).sum())).collect()
        } else {
            let mut values = Vec::from_iter(inside.map(|i| column[i] + 0.0));
            values.sort_unstable_by(f64::total_cmp);
            values.chunk_by(|a, b| a == b).map(|equal| single(equal[0], equal.len() as f64)).collect()
        };
        if distinct.len() <= size {
            return Self { below, runs: distinct };
        }
        let most = distinct.iter().map(|run| run.weight).sum::<f64>() / size as f64;
        let mut runs: Vec<Run> = Vec::new();
        for next in distinct {
            match runs.last_mut().filter(|last| last.weight + next.weight <= most) {
                Some(last) => *last = Run { high: next.high, weight: last.weight + next.weight, ..*last },
                None => runs.push(next),
            }
        }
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
