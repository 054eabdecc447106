//! `ml predict`.

use std::path::PathBuf;

use clap::Args;
use ml_catalog::AnyModel;
use ml_core::{Persist, Predict as _, Result};

use crate::bounds::{Bounds, level};
use crate::destination::Destination;
use crate::file_format::FileFormat;
use crate::files;
use crate::input::Source;
use crate::output::{Format, usage};
use crate::predictions::{Predictions, write_json};
use crate::terminal::Terminal;

#[derive(Args)]
#[command(after_help = "\
Examples:
  ml predict best.model new.csv --keep id --proba -o answers.csv
  ml predict price.model new.csv --interval 0.9
  zcat huge.csv.gz | ml predict best.model -")]
pub(crate) struct Predict {
    /// A saved model
    model: PathBuf,
    #[command(flatten)]
    source: Source,
    /// Copy a column's text in front of the answers; may be repeated
    #[arg(long, value_name = "COL")]
    keep: Vec<String>,
    /// Add a column p_CLASS with the probability of each class
    #[arg(long)]
    proba: bool,
    /// Add `lower` and `upper`, or for classes `set`, which hold the truth with this probability
    #[arg(long, value_name = "LEVEL", value_parser = level)]
    interval: Option<f64>,
    #[command(flatten)]
    destination: Destination,
}

impl Predict {
    pub(super) fn run(&self, format: Format) -> Result<()> {
        let format = self.destination.check_batches(format, &[&self.model, &self.source.path])?;
        let model = AnyModel::load(&self.model)?;
        if model.is_step() {
            return Err(usage("the model only prepares features; use `ml transform`"));
        }
        let mut file = self.source.file().configure(|reader| reader.for_model(model.schema()));
        for name in &self.keep {
            file = file.configure(|reader| reader.keep(name));
        }
        let mut rows_before = 0;
        let batches = file.batches(&Terminal)?.map(|batch| {
            let batch = batch?;
            let predicted = model.predict(batch.features()).map_err(|error| match rows_before {
                0 => error.at(self.source.name()),
                _ => error.at(format!("after the first {rows_before} rows")).at(self.source.name()),
            })?;
            rows_before += batch.n_rows();
            let probabilities = self.proba.then(|| model.predict_proba(batch.features())).transpose()?;
            let bounds =
                self.interval.map(|level| Bounds::of(&model, batch.features(), level)).transpose()?;
            Ok(Predictions::new(model.output(), predicted, probabilities, &batch).with_bounds(bounds))
        });
        match format {
            FileFormat::Json => files::write(self.destination.path(), |out| write_json(out, batches)),
            _ => self.destination.write_tables(format, batches.map(|batch| batch?.into_table())),
        }
    }
}
