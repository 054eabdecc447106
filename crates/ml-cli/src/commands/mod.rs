//! The command line, with a file per command.

mod auto;
mod compare;
mod convert;
mod cv;
mod describe;
mod explain;
mod export;
mod fit;
mod models;
mod plot;
mod predict;
mod report;
mod sample;
mod score;
mod show;
mod transform;
mod tune;

use clap::{CommandFactory, Parser, Subcommand};
use ml_core::{Context, Result};

use crate::output::{Format, to_stdout};

/// Fit, compare and apply machine-learning models on a table
#[derive(Parser)]
#[command(name = "ml", version, after_help = EXAMPLES)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// Print one JSON object, with numbers at full precision
    #[arg(long, global = true, help_heading = "General")]
    pub(crate) json: bool,
    /// The number of threads [default: one per core]; results do not depend on it
    #[arg(long, global = true, help_heading = "General", value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub(crate) threads: Option<u16>,
    /// The seed of every random choice
    #[arg(long, global = true, help_heading = "General", value_name = "N", default_value_t = 0)]
    pub(crate) seed: u64,
}

const EXAMPLES: &str = "\
Examples:
  ml auto penguins.csv --target species --report report.html -o best.model
  ml describe penguins.csv
  ml compare penguins.csv --target species
  ml fit train.csv --target price --model ridge:alpha=10 --test test.csv
  ml predict best.model new.csv --proba";

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Find the best model for a table, and save it
    Auto(auto::Auto),
    /// Show each column's kind, missing values and statistics
    Describe(describe::Describe),
    /// Fit a model, score it on a test file, and save it
    Fit(fit::Fit),
    /// Predict each row of a table with a saved model
    Predict(predict::Predict),
    /// Write the columns that a saved model's steps make of each row
    Transform(transform::Transform),
    /// Say how much each column added to each answer of a saved model
    Explain(explain::Explain),
    /// Measure a saved model on rows with known answers
    Score(score::Score),
    /// Write a page on how good a saved model is, where it errs and what drives it
    Report(report::Report),
    /// Cross-validate one learner
    Cv(cv::Cv),
    /// Cross-validate every suitable learner on the same folds, and rank them
    Compare(compare::Compare),
    /// Search for the best settings of one learner
    Tune(tune::Tune),
    /// Show what a saved model learned
    Show(show::Show),
    /// Draw a saved model's decision regions, curve or components as SVG
    Plot(plot::Plot),
    /// Write a saved model as ONNX, from raw columns to the answer
    Export(export::Export),
    /// Draw new rows from a saved generative model
    Sample(sample::Sample),
    /// Write a table as plain CSV, ARFF or LIBSVM
    Convert(convert::Convert),
    /// List the learners and steps, or one's settings
    Models(models::Models),
    /// Print a shell's completion script
    #[command(after_help = "Examples:\n  source <(ml completions bash)\n  ml completions zsh > ~/.zfunc/_ml")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub(crate) fn run(&self, context: &Context, format: Format) -> Result<()> {
        match self {
            Self::Auto(command) => command.run(context, format),
            Self::Describe(command) => command.run(format),
            Self::Fit(command) => command.run(context, format),
            Self::Predict(command) => command.run(format),
            Self::Transform(command) => command.run(format),
            Self::Explain(command) => command.run(context, format),
            Self::Score(command) => command.run(format),
            Self::Report(command) => command.run(context, format),
            Self::Cv(command) => command.run(context, format),
            Self::Compare(command) => command.run(context, format),
            Self::Tune(command) => command.run(context, format),
            Self::Show(command) => command.run(format),
            Self::Plot(command) => command.run(format),
            Self::Export(command) => command.run(format),
            Self::Sample(command) => command.run(context, format),
            Self::Convert(command) => command.run(format),
            Self::Models(command) => command.run(format),
            Self::Completions { shell } => {
                // `generate` panics if it cannot write, so it does not get the pipe itself.
                let mut script = Vec::new();
                clap_complete::generate(*shell, &mut Arguments::command(), "ml", &mut script);
                to_stdout(|out| out.write_all(&script))
            }
        }
    }
}
