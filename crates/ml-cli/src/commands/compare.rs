//! `ml compare`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use ml_catalog::workflow::Ranking;
use ml_catalog::{AnyLearner, Workflow};
use ml_core::{Context, Result};
use ml_report::Report;
use serde_json::{Value, json};

use crate::file_format::FileFormat;
use crate::flags::SetIfGiven;
use crate::output::Format;
use crate::ranking::{Seconds, ranking_json, ranking_text};
use crate::scores::{add_cross_validation, add_positive, leak_json};
use crate::terminal::error_text;
use crate::training::{Folds, Training};
use crate::{files, report};

#[derive(Args)]
#[command(after_help = "\
Examples:
  ml compare penguins.csv --target species --report report.html -o best.model
  ml compare train.csv --target price --model ridge --model forest:trees=300
  ml compare payments.csv --target outcome --time date --metric average_precision

Classifiers are ranked by log_loss and regressors by r2, unless --metric says otherwise.")]
pub(crate) struct Compare {
    #[command(flatten)]
    training: Training,
    /// A learner to try beside the baseline; may be repeated [default: every suitable one]
    #[arg(long, value_name = "SPEC")]
    model: Vec<String>,
    #[command(flatten)]
    folds: Folds,
    /// End within this time, skipping the learners that would not [default: 40, or no limit with --model]
    #[arg(long, value_name = "SECONDS")]
    budget: Option<u32>,
    /// Write a page with the ranking and plots of the best learner
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Fit the best learner on all the rows, and save it
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
}

impl Compare {
    pub(super) fn run(&self, context: &Context, format: Format) -> Result<()> {
        let budget = self.budget.map(|seconds| Duration::from_secs(seconds.into()));
        let mut workflow = self.training.workflow()?.set_if_given(budget, Workflow::budget);
        workflow = workflow.folds(self.folds.count).refit(self.output.is_some());
        for spec in &self.model {
            workflow = workflow.candidate(AnyLearner::parse(spec)?);
        }
        let source = &self.training.source;
        files::check_side_outputs(
            &[(self.output.as_deref(), &[FileFormat::Model]), (self.report.as_deref(), &[FileFormat::Html])],
            &[&source.path],
        )?;
        let ranking = workflow.compare(source.file(), context)?;
        format.print(&ranking_text(&ranking, Seconds::Shown), &as_json(&ranking))?;

        let mut saved_note = None;
        let mut winner = None;
        if let Some(path) = &self.output {
            saved_note =
                Some(files::save_model(&*winner.insert(ranking.fit_best(context)?), ranking.best(), path)?);
        }
        if let Some(path) = &self.report {
            report::write(
                |name| Report::new(&ranking, name).winner(winner.as_ref()),
                ranking.notes(),
                saved_note,
                source,
                path,
                context,
            )?;
        }
        Ok(())
    }
}

fn as_json(ranking: &Ranking) -> Value {
    let mut models = Vec::new();
    let mut failed = Vec::new();
    let mut skipped = Vec::new();
    for trial in ranking.trials().ranking() {
        let name = trial.learner.to_string();
        match (&trial.scores, trial.skipped) {
            (Ok(scores), _) => {
                let mut model = json!({ "name": name });
                add_cross_validation(scores, &mut model);
                model["seconds"] = trial.elapsed.as_secs_f64().into();
                models.push(model);
            }
            (Err(_), Some(needed)) => skipped.push(json!({ "name": name, "seconds": needed.as_secs_f64() })),
            (Err(error), None) => failed.push(json!({ "name": name, "error": error_text(error) })),
        }
    }
    let mut json = ranking_json(ranking);
    json["models"] = models.into();
    json["failed"] = failed.into();
    json["skipped"] = skipped.into();
    json["leaks"] = ranking.leaks().map(leak_json).collect();
    add_positive(ranking.positive(), &mut json);
    json
}
