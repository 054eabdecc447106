//! `ml describe`.

use std::time::Instant;

use clap::Args;
use ml_core::Result;
use ml_core::text::{aligned, counted};
use serde_json::json;

use crate::input::{Columns, Source};
use crate::output::Format;
use crate::summary::Summary;

#[derive(Args)]
#[command(after_help = "\
Examples:
  ml describe penguins.csv
  ml describe export.csv --decimal , --encoding windows-1252")]
pub(crate) struct Describe {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    columns: Columns,
}

impl Describe {
    pub(super) fn run(&self, format: Format) -> Result<()> {
        let start = Instant::now();
        let table = self.source.read(self.columns.reader())?;
        let (read_seconds, summary) = (start.elapsed().as_secs_f64(), Summary::of(table.features()));
        let mut text =
            format!("{}, {}\n", counted(table.n_rows(), "row"), counted(table.n_columns(), "column"));
        for (lines, text_columns) in summary.tables() {
            text += &format!("\n{}", aligned(&lines, text_columns));
        }
        format.print(
            &text,
            &json!({ "rows": table.n_rows(), "read_seconds": read_seconds, "columns": summary.into_json() }),
        )
    }
}
