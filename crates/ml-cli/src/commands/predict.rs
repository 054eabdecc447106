//! `ml predict`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use ml_catalog::AnyModel;
use ml_core::persist::write_atomically;
use ml_core::read::Reader;
use ml_core::{Error, Label, Persist, Predict as _, Probabilities, Result, Target};
use serde_json::{Value, json};

use crate::input::Source;
use crate::output::{Format, to_stdout};

#[derive(Args)]
pub(crate) struct Predict {
    /// A saved model
    model: PathBuf,
    #[command(flatten)]
    source: Source,
    /// Add a column p_CLASS with the probability of each class
    #[arg(long)]
    proba: bool,
    /// Write to a file, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Predict {
    pub(super) fn run(&self, format: Format) -> Result<()> {
        let model = AnyModel::load(&self.model)?;
        let table = self.source.read(Reader::new().for_model(model.schema()))?;
        let predicted = model.predict(table.features()).map_err(|error| self.source.blame(error))?;
        let probabilities = self.proba.then(|| model.predict_proba(table.features())).transpose()?;
        let write = |out: &mut dyn Write| match format {
            Format::Text => write_csv(out, &predicted, probabilities.as_ref()),
            Format::Json => writeln!(out, "{}", as_json(&predicted, probabilities.as_ref())),
        };
        match &self.output {
            Some(path) => {
                write_atomically(path, |file| write(file).map_err(|cause| Error::io("write", path, &cause)))
            }
            None => to_stdout(write),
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

fn as_json(predicted: &Target, probabilities: Option<&Probabilities>) -> Value {
    let predictions: Value = (0..predicted.n_rows().unwrap_or(0)).map(|i| prediction(predicted, i)).collect();
    let mut json = json!({ "predictions": predictions });
    if let Some(probabilities) = probabilities {
        json["classes"] = probabilities.classes().iter().map(label_as_json).collect();
        json["probabilities"] = probabilities.matrix().rows().collect();
    }
    json
}

fn write_csv(
    out: &mut dyn Write,
    predicted: &Target,
    probabilities: Option<&Probabilities>,
) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    let mut write = |record: Vec<String>| {
        csv.write_record(record).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(cause) => cause,
            other => io::Error::other(format!("{other:?}")),
        })
    };
    let mut header = match predicted.matrix().map_or(1, |values| values.n_columns()) {
        1 => vec!["prediction".to_owned()],
        outputs => (1..=outputs).map(|k| format!("prediction_{k}")).collect(),
    };
    header.extend(probabilities.iter().flat_map(|p| p.classes().iter()).map(|class| format!("p_{class}")));
    write(header)?;
    // JSON's numbers are the shortest that read back exactly, with an exponent where that helps.
    let numbers = |row: &[f64]| row.iter().map(|value| json!(value).to_string()).collect::<Vec<_>>();
    for i in 0..predicted.n_rows().unwrap_or(0) {
        let mut record = match predicted {
            Target::Values(values) => numbers(values.row(i)),
            Target::Classes(labels) => vec![labels.get(i).to_string()],
            other => vec![prediction(other, i).to_string()],
        };
        record.extend(probabilities.iter().flat_map(|p| numbers(p.matrix().row(i))));
        write(record)?;
    }
    csv.flush()
}
