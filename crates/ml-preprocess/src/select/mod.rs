//! Keeping the columns that score best, in their own order and under their own names.

mod information;
mod variance;

pub use information::SelectByInformation;
use ml_core::describe::{Describe, Description};
use ml_core::graph::Values;
use ml_core::internal::text::{self, significant};
use ml_core::persist::{Node, require};
use ml_core::serde_json::json;
use ml_core::{Error, Features, Origin, OwnedFeatures, Persist, Result, Schema, Transform};
pub use variance::SelectByVariance;

use crate::step::aligned;

/// A fitted [`SelectByVariance`] or [`SelectByInformation`].
#[derive(Clone, Debug, PartialEq)]
pub struct SelectionModel {
    input: Schema,
    output: Schema,
    scores: Vec<f64>,
    kept: Vec<usize>,
}

impl SelectionModel {
    fn new(input: Schema, scores: Vec<f64>, kept: Vec<usize>) -> Result<Self> {
        let output = Schema::new(kept.iter().map(|&j| input.column(j)).collect())?;
        Ok(Self { input, output, scores, kept })
    }

    /// Keeps the columns that `pass`. It is an error if none does; `measure` names the scores.
    fn passing(
        input: &Schema,
        scores: Vec<f64>,
        measure: &str,
        pass: impl Fn(usize) -> bool,
    ) -> Result<Self> {
        let kept: Vec<usize> = (0..scores.len()).filter(|&j| pass(j)).collect();
        if kept.is_empty() {
            let best = significant(scores.iter().copied().fold(0.0, f64::max), 4);
            return Err(Error::data(format!(
                "no column has {measure} above the `threshold`, the greatest being {best}; lower it or add columns"
            )));
        }
        Self::new(input.clone(), scores, kept)
    }

    /// The score of every input column: its variance, or its mutual information with the target in bits.
    pub fn scores(&self) -> &[f64] {
        &self.scores
    }

    /// The sorted indices of the columns that are kept.
    pub fn kept(&self) -> &[usize] {
        &self.kept
    }
}

impl Transform for SelectionModel {
    ml_core::accessors!(input_schema: input, output_schema: output);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Values<'g>> {
        Ok(x.pick(self.kept.iter().copied()))
    }

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        aligned(&self.input, x)?
            .select_columns(&self.kept)?
            .to_owned_features()
            .with_schema(self.output.clone())
    }

    fn lineage(&self) -> Option<Vec<Origin>> {
        Some(self.kept.iter().copied().map(Origin::column).collect())
    }
}

impl Persist for SelectionModel {
    fn to_node(&self) -> Result<Node> {
        Node::new(Self::KIND, 1, &(&self.input, &self.scores, &self.kept))
    }

    fn from_node(node: Node) -> Result<Self> {
        let (input, scores, kept): (Schema, Vec<f64>, Vec<usize>) = node.decode(Self::KIND, 1)?;
        require(
            scores.len() == input.n_columns()
                && kept.is_sorted_by(|a, b| a < b)
                && kept.last().is_some_and(|&j| j < scores.len()),
            "the selection does not suit the columns",
        )?;
        Self::new(input, scores, kept)
    }
}

impl Describe for SelectionModel {
    const KIND: &'static str = "selection";

    fn describe(&self) -> Description {
        let mut lines = vec![vec!["kept".to_owned(), "score".to_owned()]];
        let line = |&j: &usize| vec![self.input.name(j).into_owned(), significant(self.scores[j], 4)];
        lines.extend(self.kept.iter().map(line));
        Description::new(text::aligned(&lines, 1), json!({ "scores": self.scores, "kept": self.kept }))
    }
}
