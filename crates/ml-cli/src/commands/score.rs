//! `ml score`.

use std::path::PathBuf;

use clap::Args;
use ml_catalog::{AnyModel, Workflow};
use ml_core::{Persist, Result, Task};
use serde_json::{Value, json};

use crate::bounds::level;
use crate::flags::SetIfGiven;
use crate::input::Source;
use crate::measures::Measures;
use crate::output::Format;
use crate::predictions::label_json;
use crate::scores::{add_test, test_text};
use crate::terminal;

#[derive(Args)]
#[command(after_help = "\
Examples:
  ml score price.model test.csv")]
pub(crate) struct Score {
    /// A saved model
    model: PathBuf,
    #[command(flatten)]
    source: Source,
    /// The column of true answers [default: the one the model was fitted on]
    #[arg(long, value_name = "COL")]
    target: Option<String>,
    /// A column of row weights
    #[arg(long, value_name = "COL")]
    weight: Option<String>,
    /// Measure the coverage and size of the intervals or sets at this level
    #[arg(long, value_name = "LEVEL", value_parser = level)]
    interval: Option<f64>,
    #[command(flatten)]
    measures: Measures,
}

impl Score {
    pub(super) fn run(&self, format: Format) -> Result<()> {
        let model = AnyModel::load(&self.model)?;
        let workflow = terminal::workflow()
            .set_if_given(self.interval, Workflow::interval)
            .set_if_given(self.target.as_deref(), Workflow::target)
            .set_if_given(self.weight.as_deref(), Workflow::weight);
        let test = self.measures.configure(workflow)?.score(&model, self.source.file())?;
        let mut text = test_text(&test);
        let mut json = json!({ "rows": test.n_rows });
        add_test(&test, &mut json);
        if test.task == Task::Classify {
            let confusion = test.evaluation.confusion()?;
            text += &format!("\n{confusion}\n{}", confusion.report());
            let classes: Value = confusion.classes().iter().map(label_json).collect();
            let counts: Value = confusion.counts().rows().collect();
            json["confusion"] = json!({ "classes": classes, "counts": counts });
        }
        format.print(&text, &json)
    }
}
