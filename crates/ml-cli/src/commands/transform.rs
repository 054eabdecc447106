//! `ml transform`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use ml_catalog::AnyModel;
use ml_core::internal::text::quoted;
use ml_core::write::cell_text;
use ml_core::{Column, Persist, Result, Table, Transform as _, parallel};
use serde_json::{Value, json};

use crate::destination::Destination;
use crate::file_format::FileFormat;
use crate::files;
use crate::input::Source;
use crate::output::{Format, into_io_error, json_text, usage};
use crate::terminal::Terminal;

/// Steps can make thousands of columns out of one, so a batch is transformed in pieces of about this many cells.
const PIECE_CELLS: usize = 1 << 22;

#[derive(Args)]
#[command(after_help = "\
Examples:
  ml fit train.csv --drop id --model pca:components=5 -o pca.model
  ml transform pca.model new.csv --keep id -o components.csv

For a model that ends in a learner, the columns are those that the learner sees.")]
pub(crate) struct Transform {
    /// A saved model
    model: PathBuf,
    #[command(flatten)]
    source: Source,
    /// Copy a column's text in front of the prepared ones; may be repeated
    #[arg(long, value_name = "COL")]
    keep: Vec<String>,
    #[command(flatten)]
    destination: Destination,
}

impl Transform {
    pub(super) fn run(&self, format: Format) -> Result<()> {
        let format = self.destination.check_batches(format, &[&self.model, &self.source.path])?;
        let model = AnyModel::load(&self.model)?;
        let mut file = self.source.file().configure(|reader| reader.for_model(model.input_schema()));
        for name in &self.keep {
            file = file.configure(|reader| reader.keep(name));
        }
        let piece_rows = (PIECE_CELLS / model.output_schema().n_columns().max(1)).max(1);
        let writes_categories = model.output_schema().categorical_columns().next().is_some();
        let mut rows_before = 0;
        let tables = file.batches(&Terminal)?.flat_map(|batch| pieces(batch, piece_rows)).map(|piece| {
            let piece = piece?;
            let mut prepared = model.transform(piece.features()).map_err(|error| match rows_before {
                0 => error.at(self.source.name()),
                _ => error.at(format!("after the first {rows_before} rows")).at(self.source.name()),
            })?;
            rows_before += piece.n_rows();
            if writes_categories {
                prepared =
                    prepared.with_unseen_named(&model.input_schema().unseen_categories(piece.features())?)?;
            }
            with_kept(prepared.into(), &piece)
        });
        match format {
            FileFormat::Json => files::write(self.destination.path(), |out| write_json(out, tables)),
            _ => self.destination.write_tables(format, tables),
        }
    }
}

/// `batch` as tables of at most `max_rows`.
fn pieces(batch: Result<Table>, max_rows: usize) -> Vec<Result<Table>> {
    let batch = match batch {
        Ok(batch) if batch.n_rows() > max_rows => batch,
        whole => return vec![whole],
    };
    let piece = |rows: Vec<usize>| {
        let kept = batch.kept().map(|kept| kept.select_rows(&rows)).transpose()?;
        Table::from(batch.features().select_rows(&rows)?).with_kept(kept)
    };
    parallel::blocks(0..batch.n_rows(), max_rows).map(|rows| piece(rows.collect())).collect()
}

/// `prepared` with the kept columns of the `rows` that it was made from.
fn with_kept(prepared: Table, rows: &Table) -> Result<Table> {
    let mut kept_names = rows.kept().into_iter().flat_map(|kept| kept.schema().names());
    if let Some(name) = kept_names.find(|name| prepared.schema().names().any(|own| own == *name)) {
        let name = quoted(&name);
        return Err(usage(format!(
            "column {name} is among the prepared columns already; leave out its --keep"
        )));
    }
    prepared.with_kept(rows.kept().cloned())
}

/// A number, or the text of a category, date or time. A missing value is `null`.
fn cell_json(column: &Column, value: f64) -> Value {
    let is_text =
        column.categories().is_some() || column.holds_text() || column.holds_dates() || column.holds_times();
    if is_text { json!(cell_text(column, value)) } else { json!(value) }
}

/// `columns`, the kept ones first, then `rows`.
fn write_json(out: &mut dyn Write, tables: impl Iterator<Item = Result<Table>>) -> io::Result<()> {
    let mut comma = "";
    for (k, table) in tables.enumerate() {
        let table = table.map_err(into_io_error)?;
        let parts = Vec::from_iter(table.kept().into_iter().chain([table.features()]));
        let columns =
            Vec::from_iter(parts.iter().flat_map(|x| (0..x.n_columns()).map(|j| x.schema().column(j))));
        if k == 0 {
            write!(
                out,
                "{{\"columns\":{},\"rows\":[",
                json_text(&columns.iter().map(Column::name).collect())
            )?;
        }
        let matrices = Vec::from_iter(parts.iter().map(|x| x.to_matrix()));
        for i in 0..table.n_rows() {
            let values = matrices.iter().flat_map(|matrix| matrix.row(i));
            let row = columns.iter().zip(values).map(|(column, &value)| cell_json(column, value)).collect();
            write!(out, "{comma}{}", json_text(&row))?;
            comma = ",";
        }
    }
    writeln!(out, "]}}")
}
