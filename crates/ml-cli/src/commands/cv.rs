//! `ml cv`.

use clap::Args;
use ml_core::text::aligned;
use ml_core::{Context, Fit, Result, Task};
use ml_eval::{CrossValidation, Scoring, cross_validate_with};
use serde_json::{Value, json};

use crate::output::{Format, cells, usage};
use crate::scores::{Positive, about, shown, summary};
use crate::training::{Folds, Training, warn_unless_converged};

#[derive(Args)]
#[command(after_help = "\
Examples:
  ml cv penguins.csv --target species --model tree:max_depth=3 --folds 10")]
pub(crate) struct Cv {
    #[command(flatten)]
    training: Training,
    /// The learner, as NAME[:key=value,...]; `ml models` lists them
    #[arg(long, value_name = "SPEC")]
    model: String,
    #[command(flatten)]
    folds: Folds,
    #[command(flatten)]
    positive: Positive,
}

impl Cv {
    pub(super) fn run(&self, context: &Context, format: Format) -> Result<()> {
        let learner = self.training.learner(&self.model)?;
        if learner.capabilities().supports(Task::Unsupervised) {
            return Err(usage(format!("{learner} has no target to score against; use `ml fit`")));
        }
        let data = self.training.read(std::slice::from_ref(&learner))?;
        let scoring = self.positive.in_scoring(Scoring::usual(data.task()), &data)?;
        let scores =
            cross_validate_with(&learner, &data, self.folds.splitter(&data, context), scoring, context)?;
        warn_unless_converged(&learner, scores.reports());

        let mut lines = vec![cells([&format!("{} folds", scores.n_folds()), &"mean", &"sd"])];
        lines.extend(
            scores.metrics().iter().map(|&m| cells([&m, &shown(m, scores.mean(m)), &shown(m, scores.sd(m))])),
        );
        let folds: Value =
            (0..scores.n_folds()).map(|fold| summary(&scores, |s, metric| s.scores(metric)[fold])).collect();
        let (mean, sd) = (summary(&scores, CrossValidation::mean), summary(&scores, CrossValidation::sd));
        format.print(
            &(aligned(&lines, 1) + &about(scores.positive())),
            &json!({ "model": learner.to_string(), "mean": mean, "sd": sd, "folds": folds }),
        )
    }
}
