//! The votes of three experts, as a graph.

use std::ops::Range;

use ml_core::graph::{Answers, Values};
use ml_core::{Predict, Result};

use crate::ensemble::panel::Panel;

pub(super) fn of_panel<'g>(panel: &Panel<impl Predict>, x: Values<'g>) -> Result<Answers<'g>> {
    let all = 0..panel.members.len();
    if panel.output.classes().is_none() {
        return verdict(panel, all, x).map(Answers::of_values);
    }
    let [a, b, c] = ballots(panel, all, x)?;
    let votes = a + b + c;
    let all_differ = votes.max().equal(1.0);
    Ok(Answers::of_probabilities((votes + c * all_differ) / (all_differ + 3.0)))
}

/// The answer of the expert that consists of these `members`: a value, or a 1 in the column of a class.
fn verdict<'g>(panel: &Panel<impl Predict>, members: Range<usize>, x: Values<'g>) -> Result<Values<'g>> {
    if members.len() == 1 {
        return panel.ask_in(x, members.start, false);
    }
    let [a, b, c] = ballots(panel, members, x)?;
    Ok(match panel.output.classes() {
        Some(_) => (a * b).sum().select(a, c),
        None => a.at_most(b).at_least(a.at_least(b).at_most(c)),
    })
}

fn ballots<'g>(panel: &Panel<impl Predict>, members: Range<usize>, x: Values<'g>) -> Result<[Values<'g>; 3]> {
    let boundary = |k: usize| members.start + k * members.len() / 3;
    let [a, b, c] = [0, 1, 2].map(|k| verdict(panel, boundary(k)..boundary(k + 1), x));
    Ok([a?, b?, c?])
}
