//! Ensembles: Shapley values are linear in the model, so those of a weighted sum are the weighted sum of the members'.

use ml_core::structure::{Ensemble, Finish, Link, Member, SumMap, Summand};
use ml_core::{ErrorKind, Features, Output, Predict, Result, Task};

use crate::attribution::{Attribution, Combination};
use crate::frame::Frame;
use crate::part::{Part, Wanted};
use crate::plan::Planner;
use crate::reading::Reading;
use crate::{Method, Reference, Scores, rescale};

impl Planner {
    /// `None` if every member would be sampled, since it is then better to sample the whole.
    pub(crate) fn ensemble<'m>(
        &self,
        ensemble: Ensemble<'m>,
        output: &Output,
        frame: &Frame,
        weight: f64,
    ) -> Result<Option<Part<'m>>> {
        let Ensemble { members, summand, finish, .. } = ensemble;
        let is_alike = |own: &Output| own.classes() == output.classes() && own.width() == output.width();
        if !members.iter().all(|member| is_alike(member.model.output())) {
            return Ok(None);
        }
        let wanted = match (summand, &members[..]) {
            (Summand::Answers, _) => Wanted::Answers,
            (Summand::Votes, _) => Wanted::Votes,
            (Summand::Evidence, [only]) if has_decision_scores(only.model)? => Wanted::DecisionScores,
            (Summand::Evidence, [_]) => Wanted::Answers,
            _ => return Ok(None),
        };
        let total: f64 = members.iter().map(|member| member.weight.abs()).sum();
        let weight_of = |member: &Member| weight * member.weight.abs() / total;
        let exact = members.iter().map(|member| {
            self.by_structure(member.model, &frame.selected(member.columns)?, wanted, weight_of(member))
        });
        let exact = exact.collect::<Result<Vec<_>>>()?;
        if exact.iter().all(Option::is_none) {
            return Ok(None);
        }
        let complete = |(&member, part): (&Member<'m>, Option<Part<'m>>)| match part {
            Some(part) => Ok((member, part)),
            None => {
                let frame = frame.selected(member.columns)?;
                Ok((member, self.by_sampling(member.model, &frame, wanted, weight_of(&member))?))
            }
        };
        let parts = members.iter().zip(exact).map(complete).collect::<Result<Vec<_>>>()?;
        let sum = weighted_sum(parts, Scores::of_answers(output), frame.n_inputs);
        Ok(match finish {
            Finish::Identity => Some(sum),
            Finish::Link(link) => linked(sum, &link, total, frame.n_inputs),
            Finish::Map(map) => {
                let is_calibration =
                    members.len() == 1 && output.task() == Task::Classify && summand != Summand::Votes;
                let source = is_calibration.then(|| (members[0], wanted));
                Some(mapped(sum, map, source))
            }
            _ => None,
        })
    }
}

fn has_decision_scores(model: &dyn Predict) -> Result<bool> {
    let no_rows = Features::from_columns(0, vec![Vec::new(); model.schema().n_columns()])?;
    let scores = model.decision_scores(&no_rows.with_schema(model.schema().clone())?);
    Ok(!scores.is_err_and(|error| error.kind() == ErrorKind::Unsupported))
}

fn given_to<'a>(member: &Member, x: &Features<'a>) -> Result<Features<'a>> {
    member.columns.map_or_else(|| Ok(x.clone()), |columns| x.select_columns(columns))
}

fn weighted_sum<'m>(parts: Vec<(Member<'m>, Part<'m>)>, scores: Scores, n_inputs: usize) -> Part<'m> {
    let legends = || parts.iter().map(|(_, part)| &part.legend);
    let method = legends().map(|legend| legend.method).max().unwrap_or(Method::Exact);
    let mut references: Vec<Reference> = legends().flat_map(|legend| legend.references.clone()).collect();
    references.sort_unstable();
    references.dedup();
    let n_scores = scores.count();
    Part::new(scores, method, references, move |x| {
        let mut sum = Attribution::zeros(vec![0.0; n_scores], n_inputs, x.n_rows());
        for (member, part) in &parts {
            let own = (part.attribute)(&given_to(member, x)?)?;
            (0..n_scores).for_each(|score| sum.add(score, member.weight, &own, score));
        }
        Ok(sum)
    })
}

/// The `sum` as the scores of `link`. Over all classes it comes to `total`.
fn linked<'m>(sum: Part<'m>, link: &Link, total: f64, n_inputs: usize) -> Option<Part<'m>> {
    let sums = sum.legend.scores.clone();
    let scores = Scores::of_link(link, &sums.output)?;
    let combinations = match (sums.rival, scores.rival, &scores.codes[..]) {
        (_, None, &[only]) if sums.output.classes().is_some() => {
            return Some(Part::certain(&sums.output, only, n_inputs));
        }
        (Some(_), ..) => vec![Combination::of(0, 2.0, -total)],
        (None, Some(first), &[second]) => {
            vec![Combination { terms: vec![(second as usize, 1.0), (first as usize, -1.0)], constant: 0.0 }]
        }
        (None, _, codes) => codes.iter().map(|&code| Combination::of(code as usize, 1.0, 0.0)).collect(),
    };
    Some(sum.combined(scores, combinations))
}

/// A calibration may jump between scores that differ only by rounding, so its `source` is asked for the rows' own.
fn mapped<'m>(sum: Part<'m>, map: SumMap<'m>, source: Option<(Member<'m>, Wanted)>) -> Part<'m> {
    let scores = sum.legend.scores.clone();
    let codes = scores.codes.clone();
    let normalizes = scores.output.task() == Task::Classify && scores.rival.is_none();
    sum.then(scores, Method::Rescaled, move |values, x| {
        let outputs = match &source {
            Some((member, wanted)) if x.n_rows() > 0 => {
                let (_, own) = Reading::first(member.model, &given_to(member, x)?, *wanted)?;
                (0..codes.len()).map(|k| own.rows().map(|row| member.weight * row[k]).collect()).collect()
            }
            _ => values.outputs(),
        };
        rescale::map_each(values, &outputs, |score, sum| map(codes[score] as usize, sum), normalizes);
        Ok(())
    })
}
