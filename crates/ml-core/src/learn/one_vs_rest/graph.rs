//! One-vs-rest as a graph.

use super::OneVsRestModel;
use crate::graph::{Answers, Values};
use crate::{Error, Predict, Result};

impl<M: Predict> OneVsRestModel<M> {
    pub(super) fn to_graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        let mut scores = Vec::new();
        let mut chances = Vec::new();
        for member in &self.members {
            let answers = x.answered(self.schema(), member)?;
            let chance = match answers.probabilities {
                _ if !self.probabilistic => answers.prediction,
                Some(both) if both.width() == 2 => both.at(1),
                _ => return Err(Error::damaged("a member gives no probabilities of two classes")),
            };
            scores.push(answers.scores.map_or(chance * 2.0 - 1.0, |own| own.at(own.width() - 1)));
            chances.push(chance.at_least(f64::MIN_POSITIVE));
        }
        let n_classes = self.output.width();
        let margins = Answers::of_margins(x.builder().concat(scores), &self.present, n_classes);
        if !self.probabilistic {
            return Ok(margins);
        }
        if let [only] = chances[..] {
            chances.insert(0, 1.0 - only);
        }
        let chances = x.builder().concat(chances);
        let probabilities = (chances / chances.sum()).spread(&self.present, n_classes, 0.0);
        Ok(Answers { scores: margins.scores, ..Answers::of_probabilities(probabilities) })
    }
}
