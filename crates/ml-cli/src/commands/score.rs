//! `ml score`.

use clap::Args;
use ml_catalog::Workflow;
use ml_core::{Result, Task};
use serde_json::{Value, json};

use crate::bounds::level;
use crate::flags::SetIfGiven;
use crate::output::Format;
use crate::predictions::label_json;
use crate::scores::{add_test, test_text};
use crate::terminal;
use crate::test_rows::TestRows;

#[derive(Args)]
#[command(after_help = "\
Examples:
  ml score price.model test.csv")]
pub(crate) struct Score {
    #[command(flatten)]
    rows: TestRows,
    /// Measure the coverage and size of the intervals or sets at this level
    #[arg(long, value_name = "LEVEL", value_parser = level)]
    interval: Option<f64>,
}

impl Score {
    pub(super) fn run(&self, format: Format) -> Result<()> {
        let (_, test) =
            self.rows.score(terminal::workflow().set_if_given(self.interval, Workflow::interval))?;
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
