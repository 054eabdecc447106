//! The graph that follows from a model's structure.

use super::{Answers, TreeSum, Values, refusal_of};
use crate::structure::{Linear, Structure};
use crate::{Predict, Result};

pub(crate) fn of_structure<'g, M: Predict + ?Sized>(model: &M, x: Values<'g>) -> Result<Answers<'g>> {
    match model.structure() {
        Structure::Linear(linear) => Answers::of_link(x.linear_scores(&linear), &linear.link, model.output()),
        Structure::Trees(trees) => {
            let sum = TreeSum::new(trees.baseline.len(), (0..trees.count).map(&trees.tree));
            Answers::of_link(x.through_trees(sum) + &trees.baseline, &trees.link, model.output())
        }
        Structure::Chain(steps, last) => {
            let mut values = x;
            let mut schema = model.schema();
            for step in steps {
                values = values.transformed(schema, step)?;
                schema = step.output_schema();
            }
            values.answered(schema, last)
        }
        _ => Err(refusal_of::<M>()),
    }
}

impl Values<'_> {
    /// The scores of `linear`. A row with a missing value is refused.
    pub fn linear_scores(self, linear: &Linear) -> Self {
        let scores = (self - &linear.centre).product(linear.weights.clone()) + &linear.at_centre;
        // NaN reaches a score even through a weight of 0.
        if scores.width() > 0 { scores } else { self }.require_finite();
        scores
    }
}
