//! `ml convert`.

use clap::Args;
use ml_core::write::{self, JsonLines, Libsvm};
use ml_core::{Message, Result, Table};

use crate::destination::Destination;
use crate::file_format::FileFormat;
use crate::input::{Columns, Source};
use crate::output::{Format, Level, say_some, usage};
use crate::terminal::Terminal;
use crate::wording::worded;

#[derive(Args)]
#[command(after_help = "\
Examples:
  ml convert export.csv --encoding windows-1252 -o clean.csv
  ml convert sales.xlsx --sheet 2024 -o sales.parquet
  ml convert iris.arff --target class -o iris.libsvm")]
pub(crate) struct Convert {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    columns: Columns,
    /// The column of classes, which keep their spelling; LIBSVM takes it as the label [default: the last]
    #[arg(long, value_name = "COL")]
    target: Option<String>,
    #[command(flatten)]
    destination: Destination,
}

impl Convert {
    pub(super) fn run(&self, format: Format) -> Result<()> {
        if format == Format::Json {
            return Err(usage("convert writes data files; leave out --json"));
        }
        let possible = [FileFormat::ROWS, &[FileFormat::Arff, FileFormat::Libsvm]].concat();
        let format = self.destination.check(&possible, &[&self.source.path])?;
        let mut file = self.source.file().configure(|reader| self.columns.configure_reader(reader));
        if let Some(target) = &self.target {
            file = file.configure(|reader| reader.target(target));
        }
        let table = file.read_as_stored(&Terminal)?;
        match format {
            FileFormat::Arff => {
                let relation = self.source.path.file_stem().unwrap_or_default().to_string_lossy();
                self.destination.write_text(|out| write::arff(&table, &relation, out))
            }
            FileFormat::Libsvm => self.libsvm(&table),
            FileFormat::Csv | FileFormat::Tsv => {
                self.rows(format, self.destination.csv(format).losses(&table), table)
            }
            FileFormat::Jsonl => {
                self.rows(format, JsonLines::new().losses(&table), write::with_narrowest_types(table)?)
            }
            _ => self.rows(format, write::typed_losses(&table), write::with_narrowest_types(table)?),
        }
    }

    fn rows(&self, format: FileFormat, losses: Vec<Message>, table: Table) -> Result<()> {
        say_some(Level::Note, losses.iter().map(worded));
        self.destination.write_tables(format, [Ok(table)].into_iter())
    }

    fn libsvm(&self, table: &Table) -> Result<()> {
        let label =
            self.target.clone().or_else(|| table.schema().names().last().map(Into::into)).unwrap_or_default();
        let rows = Libsvm::new(table, &label).map_err(|error| error.at(self.source.name()))?;
        say_some(Level::Note, rows.losses().iter().map(worded));
        self.destination.write_text(|out| rows.write(out))
    }
}
