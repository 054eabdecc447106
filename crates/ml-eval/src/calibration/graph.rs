//! Calibration as a graph.

use ml_core::Result;
use ml_core::graph::{Answers, Values};

use super::Map;
use crate::wrapper::margins_in;

fn mapped<'g>(map: &Map, score: Values<'g>) -> Values<'g> {
    match map {
        Map::Certain(positive) => score.builder().constant(f64::from(*positive)),
        Map::Sigmoid(sigmoid) => sigmoid.graph(score),
        Map::Steps(steps) => steps.graph(score),
    }
}

pub(super) fn calibrated<'g>(inner: &Answers<'g>, maps: &[Map], n_classes: usize) -> Result<Answers<'g>> {
    let evidence = margins_in(inner, n_classes).or_else(|error| inner.probabilities.ok_or(error))?;
    evidence.is_missing().select(f64::NAN, 0.0).require_finite();
    if n_classes == 2 {
        let second = mapped(&maps[0], evidence.at(1));
        return Ok(Answers::of_probabilities((1.0 - second).append(second)));
    }
    let chances = evidence.map_columns(|k, score| mapped(&maps[k], score));
    let possible = Vec::from_iter(maps.iter().map(|map| f64::from(*map != Map::Certain(false))));
    let chances = chances.sum().equal(0.0).select(possible, chances);
    Ok(Answers::of_probabilities(chances / chances.sum()))
}
