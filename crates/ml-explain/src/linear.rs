//! Linear scores: a column's value is its coefficient times its distance from its mean.

use ml_core::linalg::{Moments, dot};
use ml_core::structure::{Linear, Link};
use ml_core::{Error, Features, Result};

use crate::attribution::Attribution;
use crate::frame::Frame;
use crate::part::Part;
use crate::{Reference, Scores};

/// The model's score that is the first to be explained: of two probabilities, only the second is.
pub(crate) fn first_score(link: &Link, scores: &Scores) -> usize {
    usize::from(*link == Link::Identity && scores.rival.is_some())
}

pub(crate) fn part<'m>(linear: Linear, scores: Scores, frame: &Frame) -> Result<Part<'m>> {
    let Linear { centre, weights, at_centre, link } = linear;
    let first = first_score(&link, &scores);
    let n_columns = frame.schema.n_columns();
    if [weights.n_rows(), at_centre.len()] != [first + scores.count(); 2]
        || [weights.n_columns(), centre.len()] != [n_columns; 2]
    {
        return Err(Error::data("the model's coefficients do not suit its columns; correct its `structure`"));
    }
    // A model that keeps no means has its centre at the origin.
    let (reference, means) = if frame.background().is_none() && centre.iter().any(|&mean| mean != 0.0) {
        (Reference::Training, centre.clone())
    } else {
        let rows = frame.rows()?;
        rows.require_finite("a linear model").map_err(|error| frame.refusal(error))?;
        (frame.reference, Moments::of_columns(rows, None).iter().map(Moments::mean).collect())
    };
    let shift: Vec<f64> = means.iter().zip(&centre).map(|(mean, centre)| mean - centre).collect();
    let base: Vec<f64> =
        weights.rows().zip(at_centre).skip(first).map(|(row, at)| at + dot(row, &shift)).collect();
    let players = frame.players();
    let schema = frame.schema.clone();
    Ok(Part::new(scores, players.method(), vec![reference], move |x: &Features| {
        let x = schema.align(x)?;
        let mut values = Attribution::zeros(base.clone(), players.n_inputs, x.n_rows());
        let slopes = |j: usize| {
            let shares = players.shares(players.of_column[j]);
            let weights = &weights;
            shares.flat_map(move |(input, share)| {
                (first..weights.n_rows()).map(move |k| (k - first, input, share * weights[(k, j)]))
            })
        };
        let Some(entries) = x.sparse_rows() else {
            for (j, mean) in means.iter().enumerate() {
                let column = x.column(j);
                for (score, input, slope) in slopes(j) {
                    let cells = values.column_mut(score, input).iter_mut().zip(column.iter());
                    cells.for_each(|(value, cell)| *value += slope * (cell - mean));
                }
            }
            return Ok(values);
        };
        let mut at_zero = vec![0.0; base.len() * players.n_inputs];
        for (j, mean) in means.iter().enumerate() {
            slopes(j)
                .for_each(|(score, input, slope)| at_zero[score * players.n_inputs + input] -= slope * mean);
        }
        values.values.chunks_mut(x.n_rows().max(1)).zip(at_zero).for_each(|(rows, value)| rows.fill(value));
        for i in 0..x.n_rows() {
            let (columns, cells) = entries.row(i);
            for (&j, cell) in columns.iter().zip(cells) {
                slopes(j as usize)
                    .for_each(|(score, input, slope)| values.column_mut(score, input)[i] += slope * cell);
            }
        }
        Ok(values)
    }))
}
