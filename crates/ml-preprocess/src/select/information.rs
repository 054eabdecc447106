//! Keeping the columns that say most about the target.

use std::collections::BTreeMap;

use ml_core::{Capabilities, Context, Dataset, Fit, Result, Target, Task, information, parallel, validate};

use super::SelectionModel;
use crate::bins::check_bins;
use crate::order::{Tally, observation};
use crate::step::{admit, any_table};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Keep {
    Top(usize),
    Above(f64),
}

/// Keeps the columns that have the most mutual information with the target, I = H(X) + H(Y) − H(X, Y) in bits.
///
/// It is computed from weighted counts. A numeric column or target with more distinct values than `bins` is first cut
/// into bins of equal frequency, and a gap is a value of its own. Counting overrates a column with very many
/// categories. Each column is judged alone, so redundant columns are all kept, and those that only help together are not.
///
/// ```
/// use ml_preprocess::{SelectByInformation, prelude::*};
///
/// let x = Features::from_rows(&[[0.0, 5.0], [1.0, 5.0], [0.0, 7.0], [1.0, 7.0]]);
/// let model = SelectByInformation::top(1).fit(&Dataset::new(x, &["a", "a", "b", "b"])?)?;
/// assert_eq!((model.scores(), model.kept()), (&[0.0, 1.0][..], &[1][..]));
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct SelectByInformation {
    keep: Keep,
    bins: usize,
}

impl SelectByInformation {
    /// Keeps the best `k` columns, or all if there are fewer. A tie goes to the earlier column.
    pub fn top(k: usize) -> Self {
        Self { keep: Keep::Top(k), bins: 10 }
    }

    /// Keeps the columns with more than `threshold` bits.
    pub fn above(threshold: f64) -> Self {
        Self { keep: Keep::Above(threshold), bins: 10 }
    }

    ml_core::setters! {
        /// Sets the number of bins for numeric columns (default 10).
        bins: usize;
    }
}

/// A value of the column, the level of the target, and the weight of the rows that have both.
type Cell = (f64, usize, f64);

/// The level of each of `cells`' values: 0 for a gap, and then one for each of at most `bins` bins.
fn levels(cells: &[Cell], bins: usize, observation: f64) -> Vec<usize> {
    let edges = match Tally::of_pairs(cells.iter().map(|&(value, _, weight)| (value, weight)), observation) {
        Some(tally) if tally.values.len() > bins => tally.equal_frequency_edges(bins),
        Some(tally) => tally.values[1..].to_vec(),
        None => Vec::new(),
    };
    let level = |&(v, ..): &Cell| if v.is_nan() { 0 } else { 1 + edges.partition_point(|&edge| edge <= v) };
    cells.iter().map(level).collect()
}

/// H(Y) − H(Y | X). The table of counts is kept sparse, since both may have many levels.
fn mutual_information(cells: &[Cell], levels: &[usize], target_totals: &[f64]) -> Result<f64> {
    let mut joint: BTreeMap<(usize, usize), f64> = BTreeMap::new();
    for (&(_, y, weight), &x) in cells.iter().zip(levels).filter(|(cell, _)| cell.2 > 0.0) {
        *joint.entry((x, y)).or_default() += weight;
    }
    let (joint, total): (Vec<_>, f64) = (joint.into_iter().collect(), target_totals.iter().sum());
    let mut remaining = 0.0;
    for row in joint.chunk_by(|a, b| a.0.0 == b.0.0) {
        let counts: Vec<f64> = row.iter().map(|cell| cell.1).collect();
        remaining += counts.iter().sum::<f64>() / total * information::entropy(&counts)?;
    }
    // What rounding leaves of an independent column is not information.
    Ok(Some(information::entropy(target_totals)? - remaining).filter(|&bits| bits > 1e-13).unwrap_or(0.0))
}

impl SelectByInformation {
    fn scores(&self, data: &Dataset) -> Result<Vec<f64>> {
        let (x, one) = (data.features(), observation(data.weights()));
        let weight = |i: usize| data.weights().map_or(1.0, |weights| weights[i]);
        let y: Vec<usize> = match data.target() {
            Target::Classes(labels) => labels.codes().iter().map(|&code| code as usize).collect(),
            other => {
                let cells: Vec<Cell> =
                    other.values()?.iter().enumerate().map(|(i, &v)| (v, 0, weight(i))).collect();
                levels(&cells, self.bins, one)
            }
        };
        let mut totals = vec![0.0; y.iter().max().map_or(0, |most| most + 1)];
        y.iter().enumerate().for_each(|(i, &level)| totals[level] += weight(i));
        let score = |j: usize, cells: Vec<Cell>| {
            let bins = if x.schema().categories(j).is_some() { usize::MAX } else { self.bins };
            mutual_information(&cells, &levels(&cells, bins, one), &totals)
        };
        let Some(sparse) = x.sparse_columns() else {
            let cells =
                |column: &[f64]| column.iter().enumerate().map(|(i, &v)| (v, y[i], weight(i))).collect();
            return x.map_columns(|j, column| score(j, cells(column))).into_iter().collect();
        };
        parallel::try_map(x.n_columns(), |j| {
            let ((rows, values), mut zeros) = (sparse.column(j), totals.clone());
            let mut cells: Vec<Cell> =
                rows.iter().zip(values).map(|(&i, &v)| (v, y[i as usize], weight(i as usize))).collect();
            cells.iter().for_each(|&(_, level, weight)| zeros[level] -= weight);
            cells.extend(zeros.into_iter().enumerate().map(|(level, weight)| (0.0, level, weight)));
            score(j, cells)
        })
    }
}

impl Fit for SelectByInformation {
    type Model = SelectionModel;

    fn fit_with(&self, data: &Dataset<'_>, _context: &Context<'_>) -> Result<SelectionModel> {
        check_bins(self.bins)?;
        match self.keep {
            Keep::Top(k) => validate::at_least("k", k, 1)?,
            Keep::Above(threshold) => validate::non_negative("threshold", threshold)?,
        }
        let data = admit("select-information", self, data)?;
        let (schema, scores) = (data.features().schema(), self.scores(&data)?);
        match self.keep {
            Keep::Above(least) => {
                SelectionModel::passing(schema, scores.clone(), "information", |j| scores[j] > least)
            }
            Keep::Top(k) => {
                let mut kept: Vec<usize> = (0..scores.len()).collect();
                kept.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
                kept.truncate(k);
                kept.sort_unstable();
                SelectionModel::new(schema.clone(), scores, kept)
            }
        }
    }

    fn capabilities(&self) -> Capabilities {
        any_table().with_tasks(&[Task::Classify, Task::Regress]).sparse(true)
    }
}
