//! Partial dependence: the mean answer when one column is set to each of some values in every row.

use std::collections::BTreeMap;

use ml_core::internal::text::quoted;
use ml_core::linalg::axpy;
use ml_core::{Column, Error, Features, Matrix, Predict, Result, parallel};

use crate::part::Wanted;
use crate::reading::Reading;
use crate::rows::{Batcher, Entries, Texts};
use crate::{Scores, sample_rows};

/// The most rows to average over, and the most numbers or categories to try.
const MAX_ROWS: usize = 500;
const MAX_POINTS: usize = 30;

/// The result of [`partial_dependence`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PartialDependence {
    /// The column that was set.
    pub column: Column,
    /// Its values in ascending order: numbers, or indices of its categories.
    pub grid: Vec<f64>,
    /// A row for each value of the grid, and a column for each score.
    pub means: Matrix,
    /// What was averaged: the values or probabilities, if the model has them.
    pub scores: Scores,
    /// The number of rows that were averaged.
    pub n_rows: usize,
}

/// The mean answer of `model` for the rows of `x`, with `column` set to each of up to 30 of its values there.
///
/// Those are quantiles of numbers, or the most frequent categories. Of more than 500 rows, so many are drawn with `seed`.
///
/// ```
/// use ml_explain::{partial_dependence, prelude::*};
///
/// let data = Dataset::new(Features::from_column(&[1.0, 2.0, 3.0]), &[10.0, 20.0, 60.0])?;
/// let model = ml_trees::DecisionTree::new().fit(&data)?;
/// let dependence = partial_dependence(&model, data.features(), &model.schema().name(0), 0)?;
/// assert_eq!(dependence.grid, [1.0, 2.0, 3.0]);
/// assert!(dependence.means[(0, 0)] <= dependence.means[(2, 0)]);
/// # Ok::<(), ml_core::Error>(())
/// ```
pub fn partial_dependence(
    model: &dyn Predict,
    x: &Features<'_>,
    column: &str,
    seed: u64,
) -> Result<PartialDependence> {
    let schema = model.schema();
    let j = schema.index_of(column)?;
    let name = quoted(&schema.name(j));
    if schema.holds_text(j) {
        return Err(Error::data(format!("column {name} is free text; choose one of numbers or categories")));
    }
    let x = schema.align(x)?;
    let cells = x.column(j);
    let grid = schema.categories(j).map_or_else(|| quantiles(&cells), |all| most_frequent(&cells, all.len()));
    if grid.is_empty() {
        return Err(Error::data(format!("column {name} has no known value in these rows; choose another")));
    }
    let rows = sample_rows(&x, MAX_ROWS, seed)?;
    let (reading, _) = Reading::first(model, &rows, Wanted::Any)?;
    let mut texts = Texts::new(schema);
    let entries: Vec<Entries> = (0..rows.n_rows()).map(|i| texts.adopt(&rows, i)).collect();
    let with_texts = texts.in_schema(schema)?;
    let n_scores = reading.scores.count();
    let means = parallel::try_map(grid.len(), |point| {
        let mut batcher =
            Batcher::new(with_texts.clone(), rows.is_sparse(), |x: &Features| reading.read(model, x));
        for row in &entries {
            let before = row.iter().filter(|entry| (entry.0 as usize) < j);
            let after = row.iter().filter(|entry| entry.0 as usize > j);
            batcher.push(before.chain(&[(j as u32, grid[point])]).chain(after).copied())?;
        }
        let mut mean = vec![0.0; n_scores];
        batcher
            .finish()?
            .chunks(n_scores)
            .for_each(|answer| axpy(1.0 / entries.len() as f64, answer, &mut mean));
        Ok(mean)
    })?;
    let means = Matrix::new(grid.len(), n_scores, means.concat())?;
    Ok(PartialDependence {
        column: schema.column(j),
        grid,
        means,
        scores: reading.scores,
        n_rows: entries.len(),
    })
}

/// Every distinct number if they are few, and otherwise those at the middles of equal fractions of the rows.
fn quantiles(cells: &[f64]) -> Vec<f64> {
    let mut sorted: Vec<f64> = cells.iter().map(|cell| cell + 0.0).filter(|cell| cell.is_finite()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    if sorted.chunk_by(|a, b| a == b).count() > MAX_POINTS {
        sorted = (0..MAX_POINTS).map(|k| sorted[(2 * k + 1) * sorted.len() / (2 * MAX_POINTS)]).collect();
    }
    sorted.dedup();
    sorted
}

fn most_frequent(codes: &[f64], n_categories: usize) -> Vec<f64> {
    let mut counts = BTreeMap::<u32, usize>::new();
    for &code in codes.iter().filter(|&&code| code < n_categories as f64) {
        *counts.entry(code as u32).or_default() += 1;
    }
    let mut kept = Vec::from_iter(counts);
    kept.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    kept.truncate(MAX_POINTS);
    kept.sort_unstable();
    kept.into_iter().map(|(code, _)| f64::from(code)).collect()
}
