//! What a model says about a row, and the usual ways from scores to that.

use super::{Values, refusal};
use crate::structure::Link;
use crate::{Output, Result};

/// The values of a graph that stand for the methods of [`Predict`](crate::Predict).
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Answers<'g> {
    /// The real outputs, or the code of the class.
    pub prediction: Values<'g>,
    /// The probability of each class, if the model gives them.
    pub probabilities: Option<Values<'g>>,
    /// The [decision scores](crate::Predict::decision_scores), if the model gives them. A regression with a link has
    /// those before it.
    pub scores: Option<Values<'g>>,
}

impl<'g> Answers<'g> {
    /// Real outputs or a class code, and nothing else.
    pub fn of_values(prediction: Values<'g>) -> Self {
        Self { prediction, probabilities: None, scores: None }
    }

    /// The first of the most probable classes.
    pub fn of_probabilities(probabilities: Values<'g>) -> Self {
        Self { prediction: probabilities.argmax(), probabilities: Some(probabilities), scores: None }
    }

    /// `numbers` as probabilities if `output` has classes, and otherwise as values.
    pub fn of_numbers(numbers: Values<'g>, output: &Output) -> Self {
        if output.classes().is_some() { Self::of_probabilities(numbers) } else { Self::of_values(numbers) }
    }

    /// The softmax of a score for every class. Two classes have their log-odds as the decision score.
    pub fn of_log_odds(scores: Values<'g>) -> Self {
        let decisive = if scores.width() == 2 { scores.at(1) - scores.at(0) } else { scores };
        Self::of_probabilities(scores.softmax()).with_scores(Some(decisive))
    }

    /// As [`Link::Logit`] of the `present` classes among `n_classes`.
    pub fn of_logits(scores: Values<'g>, present: &[u32], n_classes: usize) -> Self {
        let zero = scores.builder().constant(0.0);
        let own = match present.len() {
            1 => zero,
            count if scores.width() < count => zero.append(scores),
            _ => scores,
        };
        Self::of_log_odds(own.spread(present, n_classes, f64::NEG_INFINITY))
    }

    /// As [`Link::Margin`] of the `present` classes among `n_classes`.
    pub fn of_margins(scores: Values<'g>, present: &[u32], n_classes: usize) -> Self {
        let own = match present.len() {
            1 => scores.builder().constant(0.0),
            count if scores.width() < count => (-scores).append(scores),
            _ => scores,
        };
        let all = own.spread(present, n_classes, f64::NEG_INFINITY);
        Self::of_values(all.argmax()).with_scores(Some(if n_classes == 2 { all.at(1) } else { all }))
    }

    /// What `link` makes of `scores`. If the mean under a named link is of two classes, it is the second's probability.
    pub fn of_link(scores: Values<'g>, link: &Link, output: &Output) -> Result<Self> {
        let mean = match link {
            Link::Identity if output.classes().is_some() => return Ok(Self::of_probabilities(scores)),
            Link::Logit(present) => return Ok(Self::of_logits(scores, present, output.width())),
            Link::Margin(present) => return Ok(Self::of_margins(scores, present, output.width())),
            Link::Log | Link::Named("log") => scores.exp().at_most(f64::MAX),
            Link::Identity | Link::Named("identity") => scores,
            Link::Named("logit") => scores.sigmoid(),
            Link::Named("probit") => scores.normal_cdf(),
            Link::Named("cloglog") => {
                // 1 − e⁻ᵘ = 2t / (1 + t) for t = tanh(u/2), which keeps the digits of a small u.
                let t = (scores.exp() * 0.5).tanh();
                t * 2.0 / (t + 1.0)
            }
            Link::Named("inverse") => 1.0 / scores,
            Link::Named("sqrt") => scores * scores,
            Link::Named(name) => return Err(refusal(&format!("the link `{name}`"))),
        };
        let answers = if output.classes().is_some() {
            let second = mean.clamp(0.0, 1.0);
            Self::of_probabilities((1.0 - second).append(second))
        } else {
            Self::of_values(mean)
        };
        Ok(answers.with_scores(Some(scores)))
    }

    /// The same with another prediction.
    #[must_use]
    pub fn with_prediction(self, prediction: Values<'g>) -> Self {
        Self { prediction, ..self }
    }

    /// The same with other decision scores, or none.
    #[must_use]
    pub fn with_scores(self, scores: Option<Values<'g>>) -> Self {
        Self { scores, ..self }
    }
}
