//! `ml compare`.

use std::path::PathBuf;

use clap::Args;
use ml_catalog::{AnyLearner, Comparison, compare, suitable_learners};
use ml_core::text::aligned;
use ml_core::{Context, Fit, Result};
use ml_eval::CrossValidation;
use serde_json::{Value, json};

use crate::output::{Format, cells, say};
use crate::scores::{shown, summary};
use crate::training::{Folds, Training, save, warn_unless_converged};

#[derive(Args)]
pub(crate) struct Compare {
    #[command(flatten)]
    training: Training,
    /// A learner to try beside the baseline; may be repeated [default: every suitable one]
    #[arg(long, value_name = "SPEC")]
    model: Vec<String>,
    #[command(flatten)]
    folds: Folds,
    /// Fit the best learner on all the rows, and save it
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
}

impl Compare {
    pub(super) fn run(&self, context: &Context, format: Format) -> Result<()> {
        let mut learners =
            self.model.iter().map(|spec| self.training.learner(spec)).collect::<Result<Vec<_>>>()?;
        let data = self.training.read(&learners)?;
        if learners.is_empty() {
            learners = suitable_learners(data.task())
                .into_iter()
                .map(|l| self.training.prepared(l))
                .collect::<Result<_>>()?;
        } else if !self.model.iter().any(|spec| spec == "baseline") {
            learners.insert(0, AnyLearner::parse("baseline")?);
        }
        let comparison = compare(&learners, &data, self.folds.splitter(&data, context), context)?;
        for (learner, error) in comparison.failures() {
            say("warning", format!("{learner} failed: {error}"));
        }
        for candidate in comparison.ranking() {
            warn_unless_converged(&candidate.learner, candidate.scores.reports());
        }
        format.print(&as_text(&comparison), &as_json(&comparison))?;
        let best = comparison.best();
        self.output.as_ref().map_or(Ok(()), |path| save(&best.fit_with(&data, context)?, best, path))
    }
}

fn as_text(comparison: &Comparison) -> String {
    let metric = comparison.metric();
    let mut lines = vec![cells([&"rank", &"model", &metric, &"sd", &"seconds"])];
    for (rank, candidate) in (1..).zip(comparison.ranking()) {
        let (mean, sd) =
            (shown(metric, candidate.scores.mean(metric)), shown(metric, candidate.scores.sd(metric)));
        lines.push(cells([
            &rank,
            &candidate.learner,
            &mean,
            &sd,
            &format!("{:.3}", candidate.elapsed.as_secs_f64()),
        ]));
    }
    aligned(&lines, 2)
}

fn as_json(comparison: &Comparison) -> Value {
    let models = comparison.ranking().iter().map(|candidate| {
        json!({
            "name": candidate.learner.to_string(),
            "mean": summary(&candidate.scores, CrossValidation::mean),
            "sd": summary(&candidate.scores, CrossValidation::sd),
            "seconds": candidate.elapsed.as_secs_f64(),
        })
    });
    let failed = comparison
        .failures()
        .iter()
        .map(|(learner, error)| json!({ "name": learner.to_string(), "error": error.to_string() }));
    json!({ "metric": comparison.metric().name(), "models": models.collect::<Value>(), "failed": failed.collect::<Value>() })
}
