//! `ml predict`.

use std::io::{self, BufWriter, Seek, Write};
use std::path::PathBuf;

use clap::Args;
use ml_catalog::AnyModel;
use ml_core::read::Reader;
use ml_core::write::Csv;
use ml_core::{Column, Features, Label, Persist, Predict as _, Probabilities, Result, Schema, Table, Target};
use serde_json::{Value, json};

use crate::files::{self, Destination, passed_on};
use crate::input::Source;
use crate::output::{Format, json_text};

#[derive(Args)]
#[command(after_help = "\
Examples:
  ml predict best.model new.csv --proba -o answers.csv
  zcat huge.csv.gz | ml predict best.model -")]
pub(crate) struct Predict {
    /// A saved model
    model: PathBuf,
    #[command(flatten)]
    source: Source,
    /// Add a column p_CLASS with the probability of each class
    #[arg(long)]
    proba: bool,
    #[command(flatten)]
    destination: Destination,
}

/// The answers for one batch of rows.
type Answers = (Target, Option<Probabilities>);

impl Predict {
    pub(super) fn run(&self, format: Format) -> Result<()> {
        let output = self.destination.output.as_deref();
        files::check_output(output, &[&self.model, &self.source.path])?;
        let (model, mut rows_before) = (AnyModel::load(&self.model)?, 0);
        let answers = self.source.batches(Reader::new().for_model(model.schema()))?.map(|batch| {
            let batch = batch?;
            let predicted = model.predict(batch.features()).map_err(|error| match rows_before {
                0 => self.source.blame(error),
                _ => self.source.blame(error.at(format!("after the first {rows_before} rows"))),
            })?;
            rows_before += batch.n_rows();
            Ok((predicted, self.proba.then(|| model.predict_proba(batch.features())).transpose()?))
        });
        match format {
            Format::Text => {
                self.destination.write_csv(Csv::new(), answers.map(|answers| as_table(&answers?)))
            }
            Format::Json => files::write(output, |out| write_json(out, answers)),
        }
    }
}

pub(super) fn label_as_json(label: &Label) -> Value {
    match label {
        Label::Integer(value) => json!(value),
        Label::Boolean(value) => json!(value),
        other => json!(other.to_string()),
    }
}

/// A class, a number, or a list where there are several outputs or labels.
fn prediction(predicted: &Target, i: usize) -> Value {
    match predicted {
        Target::Classes(labels) => label_as_json(labels.get(i)),
        Target::LabelSets(sets) => sets.get(i).map(label_as_json).collect(),
        Target::Values(values) if values.n_columns() == 1 => json!(values[(i, 0)]),
        Target::Values(values) => json!(values.row(i)),
        _ => Value::Null,
    }
}

/// The probabilities come after all the predictions, so they wait in a file that has no name.
fn write_json(out: &mut dyn Write, answers: impl Iterator<Item = Result<Answers>>) -> io::Result<()> {
    let (mut waiting, mut comma) = (None, "");
    for (k, answers) in answers.enumerate() {
        let (predicted, probabilities) = answers.map_err(passed_on)?;
        if k == 0 {
            write!(out, "{{\"predictions\":[")?;
            if let Some(probabilities) = &probabilities {
                let classes: Value = probabilities.classes().iter().map(label_as_json).collect();
                waiting = Some((classes, BufWriter::new(tempfile::tempfile()?)));
            }
        }
        for i in 0..predicted.n_rows().unwrap_or(0) {
            write!(out, "{comma}{}", json_text(&prediction(&predicted, i)))?;
            if let Some(((_, file), probabilities)) = waiting.as_mut().zip(probabilities.as_ref()) {
                write!(file, "{comma}{}", json!(probabilities.matrix().row(i)))?;
            }
            comma = ",";
        }
    }
    if let Some((classes, file)) = waiting {
        write!(out, "],\"classes\":{},\"probabilities\":[", json_text(&classes))?;
        let mut file = file.into_inner()?;
        file.rewind()?;
        io::copy(&mut file, out)?;
    }
    writeln!(out, "]}}")
}

fn as_table((predicted, probabilities): &Answers) -> Result<Table> {
    let n_rows = predicted.n_rows().unwrap_or(0);
    let mut columns: Vec<(Column, Vec<f64>)> = match predicted {
        Target::Values(values) => {
            let name = |k| {
                if values.n_columns() == 1 {
                    "prediction".to_owned()
                } else {
                    format!("prediction_{}", k + 1)
                }
            };
            (0..values.n_columns()).map(|k| (Column::numeric(name(k)), values.column(k))).collect()
        }
        Target::Classes(labels) => {
            let column = Column::categorical("prediction", labels.classes().iter().map(Label::to_string));
            vec![(column, labels.codes().iter().map(|&code| f64::from(code)).collect())]
        }
        other => {
            let lists: Vec<String> = (0..n_rows).map(|i| prediction(other, i).to_string()).collect();
            let table = Table::new().with_categorical("prediction", lists.iter().map(String::as_str))?;
            vec![(table.schema().column(0), table.features().column(0).into_owned())]
        }
    };
    if let Some(probabilities) = probabilities {
        let column = |(k, class)| (Column::numeric(format!("p_{class}")), probabilities.matrix().column(k));
        columns.extend(probabilities.classes().iter().enumerate().map(column));
    }
    let (columns, values): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
    Ok(Features::from_columns(n_rows, values)?.with_schema(Schema::new(columns)?)?.into())
}
