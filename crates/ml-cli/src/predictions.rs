//! A model's predictions as a table and as JSON.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};

use ml_core::internal::text::quoted;
use ml_core::write::{cell_text, class_column, nearest_cell};
use ml_core::{Column, Features, Label, Output, OwnedFeatures, Probabilities, Result, Schema, Table, Target};
use serde_json::{Value, json};

use crate::bounds::Bounds;
use crate::output::{into_io_error, json_text, usage};

const PREDICTION: &str = "prediction";

/// A class as the JSON value that spells it, if there is one, and otherwise as text.
pub(crate) fn label_json(label: &Label) -> Value {
    match label {
        Label::Integer(value) => json!(value),
        Label::Boolean(value) => json!(value),
        Label::Spelled { text, .. } if text.contains('.') => {
            text.parse().map_or_else(|_| json!(text), Value::Number)
        }
        other => json!(other.to_string()),
    }
}

/// The column of predicted `values`, which are dates or times if those of the `target` were.
pub(crate) fn predicted_values(target: &Column, values: &[f64]) -> (Column, Vec<f64>) {
    let is_plain = !target.holds_dates() && !target.holds_times();
    let column = if is_plain { Column::numeric(target.name()) } else { target.clone() };
    (column, values.iter().map(|&value| nearest_cell(target, value)).collect())
}

/// A predicted `value` as a number, or as the text of a date or time if the `target` held those.
pub(crate) fn value_json(target: &Column, value: f64) -> Value {
    if target.holds_dates() || target.holds_times() {
        json!(cell_text(target, nearest_cell(target, value)))
    } else {
        json!(value)
    }
}

/// The predictions for one batch of rows.
pub(crate) struct Predictions {
    predicted: Target,
    probabilities: Option<Probabilities>,
    /// The target, for the dates or times that its values may be.
    target: Column,
    kept: Option<OwnedFeatures>,
    bounds: Option<Bounds>,
}

impl Predictions {
    pub(crate) fn new(
        output: &Output,
        predicted: Target,
        probabilities: Option<Probabilities>,
        rows: &Table,
    ) -> Self {
        Self {
            predicted,
            probabilities,
            target: output.column(PREDICTION),
            kept: rows.kept().cloned(),
            bounds: None,
        }
    }

    pub(crate) fn with_bounds(self, bounds: Option<Bounds>) -> Self {
        Self { bounds, ..self }
    }

    fn n_rows(&self) -> usize {
        self.predicted.n_rows().unwrap_or(0)
    }

    /// A class, a number, a date, or a list where there are several outputs or labels.
    fn prediction(&self, i: usize) -> Value {
        let target = &self.target;
        match &self.predicted {
            Target::Classes(labels) => label_json(labels.get(i)),
            Target::LabelSets(sets) => sets.get(i).map(label_json).collect(),
            Target::Values(values) if values.n_columns() > 1 => json!(values.row(i)),
            Target::Values(values) => value_json(target, values[(i, 0)]),
            _ => Value::Null,
        }
    }

    fn kept_columns(&self) -> Vec<(Column, Vec<f64>)> {
        let Some(kept) = &self.kept else { return Vec::new() };
        (0..kept.n_columns()).map(|j| (kept.schema().column(j), kept.column(j).into_owned())).collect()
    }

    fn predicted_columns(&self) -> Result<Vec<(Column, Vec<f64>)>> {
        Ok(match &self.predicted {
            Target::Values(values) if values.n_columns() == 1 => {
                vec![predicted_values(&self.target, values.as_slice())]
            }
            Target::Values(values) => (0..values.n_columns())
                .map(|k| (Column::numeric(format!("{PREDICTION}_{}", k + 1)), values.column(k)))
                .collect(),
            Target::Classes(labels) => {
                let column = class_column(PREDICTION, labels.classes());
                vec![(column, labels.codes().iter().map(|&code| f64::from(code)).collect())]
            }
            _ => {
                let lists: Vec<String> = (0..self.n_rows()).map(|i| self.prediction(i).to_string()).collect();
                let table = Table::new().with_categorical(PREDICTION, lists.iter().map(String::as_str))?;
                vec![(table.schema().column(0), table.features().column(0).into_owned())]
            }
        })
    }

    pub(crate) fn into_table(self) -> Result<Table> {
        let mut columns = self.predicted_columns()?;
        if let Some(bounds) = &self.bounds {
            columns.extend(bounds.columns()?);
        }
        if let Some(probabilities) = &self.probabilities {
            let column =
                |(k, class)| (Column::numeric(format!("p_{class}")), probabilities.matrix().column(k));
            columns.extend(probabilities.classes().iter().enumerate().map(column));
        }
        let (columns, values): (Vec<Column>, Vec<_>) = columns.into_iter().unzip();
        if let Some(kept) = &self.kept
            && let Some(name) =
                kept.schema().names().find(|name| columns.iter().any(|column| column.name() == name))
        {
            return Err(usage(format!(
                "column {} has the name of an answer; rename it to keep it",
                quoted(&name)
            )));
        }
        let table =
            Table::from(Features::from_columns(self.n_rows(), values)?.with_schema(Schema::new(columns)?)?);
        table.with_kept(self.kept)
    }
}

/// A JSON list that comes after the predictions, and so waits in a temporary file.
pub(crate) struct SpooledList(pub(crate) BufWriter<File>);

impl SpooledList {
    pub(crate) fn new() -> io::Result<Self> {
        Ok(Self(BufWriter::new(tempfile::tempfile()?)))
    }

    pub(crate) fn copy_to(self, out: &mut dyn Write) -> io::Result<()> {
        let mut file = self.0.into_inner()?;
        file.rewind()?;
        write!(out, "[")?;
        io::copy(&mut file, out)?;
        write!(out, "]")
    }
}

/// `predictions`, then any `lower` and `upper` or `set`, then any `classes` and `probabilities`, then `kept` with a list for each kept column.
pub(crate) fn write_json(
    out: &mut dyn Write,
    batches: impl Iterator<Item = Result<Predictions>>,
) -> io::Result<()> {
    let mut probability_list = None;
    let mut bound_lists = Vec::new();
    let mut kept_lists = Vec::new();
    let mut comma = "";
    for (k, batch) in batches.enumerate() {
        let batch = batch.map_err(into_io_error)?;
        let kept_columns = batch.kept_columns();
        if k == 0 {
            write!(out, "{{\"predictions\":[")?;
            if let Some(probabilities) = &batch.probabilities {
                let classes: Value = probabilities.classes().iter().map(label_json).collect();
                probability_list = Some((classes, SpooledList::new()?));
            }
            for key in batch.bounds.iter().flat_map(Bounds::keys) {
                bound_lists.push((key, SpooledList::new()?));
            }
            for (column, _) in &kept_columns {
                kept_lists.push((json!(column.name()), SpooledList::new()?));
            }
        }
        for i in 0..batch.n_rows() {
            write!(out, "{comma}{}", json_text(&batch.prediction(i)))?;
            if let (Some((_, list)), Some(probabilities)) = (&mut probability_list, &batch.probabilities) {
                write!(list.0, "{comma}{}", json!(probabilities.matrix().row(i)))?;
            }
            for ((_, list), item) in
                bound_lists.iter_mut().zip(batch.bounds.iter().flat_map(|own| own.row_json(i)))
            {
                write!(list.0, "{comma}{}", json_text(&item))?;
            }
            for ((_, list), (column, codes)) in kept_lists.iter_mut().zip(&kept_columns) {
                let cell = json!(cell_text(column, codes[i]).unwrap_or_default());
                write!(list.0, "{comma}{}", json_text(&cell))?;
            }
            comma = ",";
        }
    }
    write!(out, "]")?;
    for (key, list) in bound_lists {
        write!(out, ",\"{key}\":")?;
        list.copy_to(out)?;
    }
    if let Some((classes, list)) = probability_list {
        write!(out, ",\"classes\":{},\"probabilities\":", json_text(&classes))?;
        list.copy_to(out)?;
    }
    if !kept_lists.is_empty() {
        write!(out, ",\"kept\":{{")?;
        for (k, (name, list)) in kept_lists.into_iter().enumerate() {
            write!(out, "{}{}:", if k == 0 { "" } else { "," }, json_text(&name))?;
            list.copy_to(out)?;
        }
        write!(out, "}}")?;
    }
    writeln!(out, "}}")
}
