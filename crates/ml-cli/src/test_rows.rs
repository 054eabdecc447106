//! The arguments that measure a saved model on rows with known answers.

use std::path::PathBuf;

use clap::Args;
use ml_catalog::workflow::TestScores;
use ml_catalog::{AnyModel, Workflow};
use ml_core::{Persist, Result};

use crate::flags::SetIfGiven;
use crate::input::Source;
use crate::measures::Measures;

#[derive(Args)]
pub(crate) struct TestRows {
    /// A saved model
    pub(crate) model: PathBuf,
    #[command(flatten)]
    pub(crate) source: Source,
    /// The column of true answers [default: the one the model was fitted on]
    #[arg(long, value_name = "COL")]
    target: Option<String>,
    /// A column of row weights
    #[arg(long, value_name = "COL")]
    weight: Option<String>,
    #[command(flatten)]
    measures: Measures,
}

impl TestRows {
    /// The model, and its scores by `workflow` with these arguments.
    pub(crate) fn score(&self, workflow: Workflow) -> Result<(AnyModel, TestScores)> {
        let model = AnyModel::load(&self.model)?;
        let workflow = workflow
            .set_if_given(self.target.as_deref(), Workflow::target)
            .set_if_given(self.weight.as_deref(), Workflow::weight);
        let scores = self.measures.configure(workflow)?.score(&model, self.source.file())?;
        Ok((model, scores))
    }
}
