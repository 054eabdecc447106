//! `ml fit`.

use std::path::PathBuf;

use clap::Args;
use ml_catalog::{AnyLearner, Workflow};
use ml_core::internal::text::{counted, significant};
use ml_core::{Context, Fit as _, Result, Task};
use serde_json::json;

use crate::bounds::level;
use crate::file_format::FileFormat;
use crate::files;
use crate::flags::SetIfGiven;
use crate::output::{Format, usage};
use crate::scores::{add_test, test_text};
use crate::training::Training;

#[derive(Args)]
#[command(after_help = "\
Examples:
  ml fit train.csv --target price --model ridge:alpha=10 --test test.csv -o price.model
  ml fit faithful.csv --model gmm:components=2
  ml fit train.csv --drop id --model pca:components=5 -o pca.model")]
pub(crate) struct Fit {
    #[command(flatten)]
    training: Training,
    /// The learner, as NAME[:key=value,...]; `ml models` lists them
    #[arg(long, value_name = "SPEC")]
    model: String,
    /// A table with known answers to score the model on
    #[arg(long, value_name = "DATA")]
    test: Option<PathBuf>,
    /// Measure the intervals or sets at this level on the test file
    #[arg(long, value_name = "LEVEL", value_parser = level, requires = "test")]
    interval: Option<f64>,
    /// Save the model, with its preparation
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
}

impl Fit {
    pub(super) fn run(&self, context: &Context, format: Format) -> Result<()> {
        let learner = AnyLearner::parse(&self.model)?;
        let workflow = self.training.workflow()?.set_if_given(self.interval, Workflow::interval);
        let pipeline = workflow.pipeline_or_steps(&learner)?;
        if self.test.is_some() && (pipeline.is_step() || pipeline.capabilities().supports(Task::Unsupervised))
        {
            return Err(usage(format!("{pipeline} has no target to score against; leave out --test")));
        }
        let source = &self.training.source;
        files::check_side_outputs(
            &[(self.output.as_deref(), &[FileFormat::Model])],
            &[&source.path, self.test.as_ref().unwrap_or(&source.path)],
        )?;
        let trained = workflow.fit(&learner, source.file(), context)?;
        // Saved before it is tested, so that a fault in the test file does not lose the fit.
        if let Some(path) = &self.output {
            files::save_model(trained.model(), &pipeline, path)?;
        }

        let n_rows = trained.data().n_rows();
        let seconds = trained.elapsed().as_secs_f64();
        let mut text = format!("fitted {pipeline} on {} in {seconds:.3} s\n", counted(n_rows, "row"));
        let mut json = json!({ "model": pipeline.to_string(), "rows": n_rows, "fit_seconds": seconds });
        let mut figures = trained.model().fit_figures();
        figures.extend(trained.silhouette(context)?.map(|value| ("silhouette".to_owned(), value.into())));
        for (key, value) in figures {
            let value_text =
                value.as_f64().map_or_else(|| value.to_string(), |number| significant(number, 7));
            text += &format!("{key}: {value_text}\n");
            json[key] = value;
        }
        if let Some(path) = &self.test {
            let test = trained.test(source.file_at(path))?;
            text += &format!("\non {}:\n{}", counted(test.n_rows, "test row"), test_text(&test));
            json["predict_seconds"] = test.predict_time.as_secs_f64().into();
            add_test(&test, &mut json);
        }
        format.print(&text, &json)
    }
}
