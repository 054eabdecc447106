//! `ml cv`.

use std::path::PathBuf;

use clap::Args;
use ml_catalog::AnyLearner;
use ml_catalog::workflow::Validation;
use ml_core::internal::text::{aligned, counted};
use ml_core::{Context, Result};
use ml_eval::CrossValidation;
use serde_json::{Value, json};

use crate::output::{Format, cells};
use crate::scores::{
    add_cross_validation, add_positive, leak_json, mean_and_sd, positive_line, statistic_json,
};
use crate::training::{Folds, Training};
use crate::{files, out_of_fold};

#[derive(Args)]
#[command(after_help = "\
Examples:
  ml cv penguins.csv --target species --model tree:max_depth=3 --folds 10
  ml cv visits.csv --target sick --model logistic --group patient --predictions answers.csv")]
pub(crate) struct Cv {
    #[command(flatten)]
    training: Training,
    /// The learner, as NAME[:key=value,...]; `ml models` lists them
    #[arg(long, value_name = "SPEC")]
    model: String,
    #[command(flatten)]
    folds: Folds,
    /// Write each row's out-of-fold answer and its fold, in the format that the name says
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
}

impl Cv {
    pub(super) fn run(&self, context: &Context, format: Format) -> Result<()> {
        let learner = AnyLearner::parse(&self.model)?;
        let workflow =
            self.training.workflow()?.folds(self.folds.count).keep_predictions(self.predictions.is_some());
        let source = &self.training.source;
        files::check_side_outputs(&[(self.predictions.as_deref(), out_of_fold::FORMATS)], &[&source.path])?;
        let validation = workflow.cross_validate(&learner, source.file(), context)?;
        if let (Some(path), Some(predictions)) = (&self.predictions, validation.scores().out_of_fold()) {
            out_of_fold::write(path, predictions, validation.data(), validation.n_source_rows())?;
        }
        format.print(&as_text(validation.scores()), &as_json(&validation))
    }
}

fn as_text(scores: &CrossValidation) -> String {
    let mut rows = vec![cells([&counted(scores.n_folds(), "fold"), &"mean", &"sd"])];
    for &metric in scores.metrics() {
        let [mean, sd] = mean_and_sd(scores, metric);
        rows.push(cells([&metric, &mean, &sd]));
    }
    aligned(&rows, 1) + &positive_line(scores.positive())
}

fn as_json(validation: &Validation) -> Value {
    let scores = validation.scores();
    let mut json = json!({ "model": validation.learner().to_string() });
    add_cross_validation(scores, &mut json);
    let fold_json = |fold: usize| statistic_json(scores, |metric| scores.scores(metric)[fold]);
    json["folds"] = (0..scores.n_folds()).map(fold_json).collect();
    add_positive(scores.positive(), &mut json);
    json["leaks"] = validation.leaks().map(leak_json).collect();
    json
}
