//! Calibration as a graph.

use ml_core::graph::{Answers, Values};

use super::map::Map;

fn mapped<'g>(map: &Map, score: Values<'g>) -> Values<'g> {
    match map {
        Map::Certain(positive) => score.builder().constant(f64::from(*positive)),
        Map::Sigmoid(sigmoid) => sigmoid.graph(score),
        Map::Steps(steps) => steps.graph(score),
    }
}

pub(super) fn calibrated<'g>(evidence: Values<'g>, maps: &[Map]) -> Answers<'g> {
    if evidence.width() == 2 {
        let second = mapped(&maps[0], evidence.at(1));
        return Answers::of_probabilities((1.0 - second).append(second));
    }
    let chances = evidence.map_columns(|k, score| mapped(&maps[k], score));
    let possible = Vec::from_iter(maps.iter().map(|map| f64::from(*map != Map::Certain(false))));
    let chances = chances.sum().equal(0.0).select(possible, chances);
    Answers::of_probabilities(chances / chances.sum())
}
