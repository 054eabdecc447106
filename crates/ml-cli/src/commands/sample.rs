//! `ml sample`.

use std::path::PathBuf;

use clap::Args;
use ml_catalog::AnyModel;
use ml_core::{Context, Persist, Predict, Result, Table, parallel};
use serde_json::{Value, json};

use crate::destination::Destination;
use crate::file_format::FileFormat;
use crate::files;
use crate::output::{Format, json_text};

const BATCH_CELLS: usize = 1 << 20;

#[derive(Args)]
#[command(after_help = "\
Examples:
  ml fit penguins.csv --target species --model naive-bayes -o bayes.model
  ml sample bayes.model --rows 1000 --seed 7 -o invented.csv")]
pub(crate) struct Sample {
    /// A saved naive Bayes model or Gaussian mixture
    model: PathBuf,
    /// The number of rows to draw
    #[arg(short = 'n', long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    rows: u32,
    #[command(flatten)]
    destination: Destination,
}

impl Sample {
    pub(super) fn run(&self, context: &Context, format: Format) -> Result<()> {
        let format = self.destination.check_batches(format, &[&self.model])?;
        let model = AnyModel::load(&self.model)?;
        let mut rng = context.rng(0);
        let batches =
            parallel::blocks(0..self.rows as usize, BATCH_CELLS / model.schema().n_columns().max(1));
        let tables = batches.map(|rows| model.sample(rows.len(), &mut rng));
        if format != FileFormat::Json {
            return self.destination.write_tables(format, tables);
        }
        let tables = tables.collect::<Result<Vec<Table>>>()?;
        let columns: Value = tables[0].schema().names().collect();
        let json =
            json!({ "columns": columns, "rows": tables.iter().flat_map(rows_json).collect::<Value>() });
        files::write(self.destination.path(), |out| writeln!(out, "{}", json_text(&json)))
    }
}

fn rows_json(table: &Table) -> Vec<Value> {
    let cell = |(j, &value): (usize, &f64)| match table.schema().categories(j) {
        Some(categories) if !value.is_nan() => json!(categories.get(value as usize)),
        _ => json!(value),
    };
    table.features().to_matrix().rows().map(|row| row.iter().enumerate().map(cell).collect()).collect()
}
