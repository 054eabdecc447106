//! An automatic ensemble as a graph.

use ml_core::graph::{Answers, Values};
use ml_core::{Error, Result};

use super::AutoModel;
use super::combination::Finish;
use super::decision::Decision;
use super::fold_model::FoldModel;

impl AutoModel {
    pub(super) fn to_graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        let mut mean = x.builder().constant(0.0);
        for member in &self.members {
            for model in &member.models {
                mean = self.ask(model, x)? * (member.weight / member.models.len() as f64) + mean;
            }
        }
        let Finish { power, slope, shift, floor, ref decision } = self.finish;
        if self.output.classes().is_none() {
            return Ok(Answers::of_values((mean * slope + shift).at_least(floor)));
        }
        let powers = mean.pow(power);
        let probabilities = powers / powers.sum();
        let class = match decision {
            Decision::MostProbable => probabilities.argmax(),
            Decision::Weighted(factors) => (probabilities * factors).argmax(),
            Decision::LeastCost(costs) => probabilities.least_expected_cost(costs),
        };
        Ok(Answers::of_probabilities(probabilities).with_prediction(class))
    }

    /// [`FoldModel::answers`] for one row.
    fn ask<'g>(&self, FoldModel { model, columns }: &FoldModel, x: Values<'g>) -> Result<Values<'g>> {
        let answers = match columns {
            Some(own) => x.pick(own.iter().copied()).answered(&self.schema.select(own)?, model)?,
            None => x.answered(&self.schema, model)?,
        };
        match self.output.classes() {
            Some(_) => answers.probabilities.ok_or_else(|| Error::damaged("a member gives no probabilities")),
            None => Ok(answers.prediction),
        }
    }
}
