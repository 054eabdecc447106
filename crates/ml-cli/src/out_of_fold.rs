//! The file that `ml cv --predictions` writes.

use std::path::Path;

use ml_core::write::{Csv, class_column, integer_column};
use ml_core::{Column, Dataset, Features, Result, Schema, Table, Target};
use ml_eval::OutOfFold;

use crate::file_format::FileFormat;
use crate::predictions::predicted_values;
use crate::sink;

pub(crate) const FORMATS: &[FileFormat] = FileFormat::ROWS;

/// A line for each of the `n_input_rows`. That of a row without a target, or that no fold tested, has missing values.
pub(crate) fn write(path: &Path, out_of_fold: &OutOfFold, data: &Dataset, n_input_rows: usize) -> Result<()> {
    let in_input_order = |values: &[f64]| {
        let mut column = vec![f64::NAN; n_input_rows];
        for (&row, &value) in out_of_fold.rows().iter().zip(values) {
            column[data.features().source_row(row)] = value;
        }
        column
    };
    let mut columns = Vec::new();
    match out_of_fold.evaluation().predicted() {
        Target::Classes(labels) => {
            let codes: Vec<f64> = labels.codes().iter().map(|&code| f64::from(code)).collect();
            columns.push((class_column("prediction", labels.classes()), in_input_order(&codes)));
        }
        other => {
            let (column, values) = predicted_values(&data.output().column("prediction"), other.values()?);
            columns.push((column, in_input_order(&values)));
        }
    }
    if let Some(probabilities) = out_of_fold.evaluation().probabilities() {
        for (k, class) in probabilities.classes().iter().enumerate() {
            columns.push((
                Column::numeric(format!("p_{class}")),
                in_input_order(&probabilities.matrix().column(k)),
            ));
        }
    }
    let folds: Vec<f64> = out_of_fold.folds().iter().map(|&fold| (fold + 1) as f64).collect();
    columns.push((integer_column("fold"), in_input_order(&folds)));

    let (columns, values): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
    let table =
        Table::from(Features::from_columns(n_input_rows, values)?.with_schema(Schema::new(columns)?)?);
    let format = FileFormat::of(Some(path), FORMATS)?;
    sink::write_tables(Some(path), format, Csv::new(), [Ok(table)].into_iter()).map(drop)
}
