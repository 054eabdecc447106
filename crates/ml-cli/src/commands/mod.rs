//! A file per command.

mod compare;
mod cv;
mod describe;
mod fit;
mod models;
mod predict;
mod score;
mod show;
mod tune;

use clap::Subcommand;
use ml_core::{Context, Result};

use crate::output::Format;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Show each column's kind, gaps and statistics
    Describe(describe::Describe),
    /// Fit a model, score it on a test file, and save it
    Fit(fit::Fit),
    /// Predict each row of a table with a saved model
    Predict(predict::Predict),
    /// Measure a saved model on rows with known answers
    Score(score::Score),
    /// Cross-validate one learner
    Cv(cv::Cv),
    /// Cross-validate every suitable learner on the same folds, and rank them
    Compare(compare::Compare),
    /// Search for the best settings of one learner
    Tune(tune::Tune),
    /// Show what a saved model learned
    Show(show::Show),
    /// List the learners and steps, or one's settings
    Models(models::Models),
}

impl Command {
    pub(crate) fn run(&self, context: &Context, format: Format) -> Result<()> {
        match self {
            Self::Describe(command) => command.run(format),
            Self::Fit(command) => command.run(context, format),
            Self::Predict(command) => command.run(format),
            Self::Score(command) => command.run(format),
            Self::Cv(command) => command.run(context, format),
            Self::Compare(command) => command.run(context, format),
            Self::Tune(command) => command.run(context, format),
            Self::Show(command) => command.run(format),
            Self::Models(command) => command.run(format),
        }
    }
}
