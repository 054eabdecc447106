//! `ml report`.

use std::path::PathBuf;

use clap::Args;
use ml_core::{Context, Result};
use serde_json::json;

use crate::file_format::FileFormat;
use crate::output::Format;
use crate::scores::add_test;
use crate::test_rows::TestRows;
use crate::{files, report, terminal};

#[derive(Args)]
#[command(after_help = "\
The page says how good the model is against guessing, where it errs and what drives it. Give it rows that the model was
not fitted on.

Examples:
  ml report price.model test.csv -o report.html
  ml report fraud.model test.csv --positive fraud --cost fraud=20 -o report.html")]
pub(crate) struct Report {
    #[command(flatten)]
    rows: TestRows,
    /// The page to write
    #[arg(short, long, value_name = "FILE.html")]
    output: PathBuf,
}

impl Report {
    pub(super) fn run(&self, context: &Context, format: Format) -> Result<()> {
        let inputs = [&*self.rows.model, &*self.rows.source.path];
        match format {
            Format::Json => files::check_side_outputs(&[(Some(&self.output), &[FileFormat::Html])], &inputs)?,
            Format::Text => {
                FileFormat::of(Some(&self.output), &[FileFormat::Html])?;
                files::check_output(Some(&self.output), &inputs)?;
            }
        }
        let (model, test) = self.rows.score(terminal::workflow())?;
        let page = |name: &str| ml_report::Report::of_model(&model, &test, name);
        report::write(page, &test.notes, None, &self.rows.source, &self.output, context)?;
        let mut json = json!({ "rows": test.n_rows });
        add_test(&test, &mut json);
        format.print("", &json)
    }
}
