//! The explanation of one part of a model, and its changes of scale.

use ml_core::linalg::sigmoid;
use ml_core::{Features, Output, Result, Transform};

use crate::attribution::{Attribution, Combination};
use crate::{Legend, Method, Reference, Scale, Scores, rescale};

/// The scores that are wanted of a model.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    /// Those on which it is explained best.
    Any,
    /// Its values or probabilities, or else its votes.
    Answers,
    Votes,
    /// Its decision scores, for every class.
    DecisionScores,
}

type Attribute<'m> = dyn Fn(&Features) -> Result<Attribution> + Send + Sync + 'm;

pub(crate) struct Part<'m> {
    pub(crate) legend: Legend,
    pub(crate) attribute: Box<Attribute<'m>>,
}

impl<'m> Part<'m> {
    pub(crate) fn new(
        scores: Scores,
        method: Method,
        references: Vec<Reference>,
        attribute: impl Fn(&Features) -> Result<Attribution> + Send + Sync + 'm,
    ) -> Self {
        Self { legend: Legend { scores, method, references }, attribute: Box::new(attribute) }
    }

    /// The probabilities of a model whose training had only the class `code`.
    pub(crate) fn certain(output: &Output, code: u32, n_inputs: usize) -> Self {
        let scores = Scores::of_answers(output);
        let base: Vec<f64> = scores.codes.iter().map(|&own| f64::from(own == code)).collect();
        Self::new(scores, Method::Exact, Vec::new(), move |x| {
            Ok(Attribution::zeros(base.clone(), n_inputs, x.n_rows()))
        })
    }

    /// This part, reading what `steps` make of the rows.
    pub(crate) fn after(self, steps: Vec<&'m dyn Transform>) -> Self {
        let Self { legend, attribute } = self;
        Self { legend, attribute: Box::new(move |x| attribute(&transformed(&steps, x)?)) }
    }

    /// This part followed by a `change`, which is also given the rows, to other `scores`.
    pub(crate) fn then(
        self,
        scores: Scores,
        method: Method,
        change: impl Fn(&mut Attribution, &Features) -> Result<()> + Send + Sync + 'm,
    ) -> Self {
        let Self { legend, attribute } = self;
        Self::new(scores, method.max(legend.method), legend.references, move |x| {
            let mut values = attribute(x)?;
            change(&mut values, x)?;
            Ok(values)
        })
    }

    pub(crate) fn combined(self, scores: Scores, combinations: Vec<Combination>) -> Self {
        self.then(scores, Method::Exact, move |values, _| {
            *values = values.combined(&combinations);
            Ok(())
        })
    }

    fn mapped(self, scores: Scores, map: fn(f64) -> f64) -> Self {
        self.then(scores, Method::Rescaled, move |values, _| {
            let outputs = values.outputs();
            rescale::map_each(values, &outputs, |_, score| map(score), false);
            Ok(())
        })
    }

    /// This part with the scores that are `wanted`, if they follow from its own.
    pub(crate) fn converted(self, wanted: Wanted) -> Option<Self> {
        let own = &self.legend.scores;
        let answers = Scores::of_answers(&own.output);
        match (wanted, own.scale) {
            (Wanted::Any, _) | (Wanted::Answers, Scale::Value | Scale::Probability) => Some(self),
            (Wanted::Answers, Scale::Log) => Some(self.mapped(answers, |score| score.exp().min(f64::MAX))),
            (Wanted::Answers, Scale::LogOdds) => Some(self.into_probabilities(answers)),
            (Wanted::DecisionScores, Scale::LogOdds | Scale::Margin) if own.codes == answers.codes => {
                Some(self)
            }
            _ => None,
        }
    }

    fn into_probabilities(self, answers: Scores) -> Self {
        let present = self.legend.scores.clone().on(Scale::Probability);
        let part = match present.rival {
            Some(_) => self.mapped(present.clone(), sigmoid),
            None => self.then(present.clone(), Method::Rescaled, |values, _| {
                rescale::softmax(values);
                Ok(())
            }),
        };
        if present == answers {
            return part;
        }
        let place = |code: &u32| match present.codes.binary_search(code) {
            Ok(score) => Combination::of(score, 1.0, 0.0),
            Err(_) if present.rival == Some(*code) => Combination::of(0, -1.0, 1.0),
            Err(_) => Combination::default(),
        };
        let combinations = answers.codes.iter().map(place).collect();
        part.combined(answers, combinations)
    }
}

pub(crate) fn transformed<'a>(steps: &[&dyn Transform], x: &Features<'a>) -> Result<Features<'a>> {
    steps.iter().try_fold(x.clone(), |x, step| step.transform(&x))
}
