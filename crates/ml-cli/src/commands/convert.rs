//! `ml convert`.

use std::path::Path;

use clap::Args;
use ml_core::text::quoted;
use ml_core::write::{self, Csv, Libsvm};
use ml_core::{Result, Table};

use crate::dialect::FormatName;
use crate::files::{self, Destination};
use crate::input::{Columns, Source};
use crate::output::{Format, harmless, say, usage};

#[derive(Args)]
#[command(after_help = "\
Examples:
  ml convert export.csv --encoding windows-1252 -o clean.csv
  ml convert iris.arff --target class -o iris.libsvm")]
pub(crate) struct Convert {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    columns: Columns,
    /// The format to write [default: that of the file's extension, or csv]
    #[arg(long, value_name = "FORMAT")]
    to: Option<FormatName>,
    /// The column that LIBSVM takes as the label [default: the last]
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
        let output = self.destination.output.as_deref();
        files::check_output(output, &[&self.source.path])?;
        let extension =
            output.and_then(Path::extension).map(|extension| extension.to_string_lossy().to_lowercase());
        let to = self.to.unwrap_or(match extension.as_deref() {
            Some("tsv") => FormatName::Tsv,
            Some("arff") => FormatName::Arff,
            Some("libsvm" | "svm") => FormatName::Libsvm,
            _ => FormatName::Csv,
        });
        let table = self.source.read_as_stored(self.columns.reader())?;
        match to {
            FormatName::Csv => self.destination.write_csv(Csv::new(), [Ok(table)].into_iter()),
            FormatName::Tsv => {
                self.destination.write_csv(Csv::new().separator('\t'), [Ok(table)].into_iter())
            }
            FormatName::Arff => files::write(output, |out| {
                let relation = self.source.path.file_stem().unwrap_or_default().to_string_lossy();
                if !self.destination.is_terminal() {
                    return write::arff(&table, &relation, out);
                }
                let mut text = Vec::new();
                write::arff(&table, &relation, &mut text)?;
                out.write_all(harmless(&String::from_utf8_lossy(&text)).as_bytes())
            }),
            FormatName::Libsvm => self.libsvm(&table),
        }
    }

    fn libsvm(&self, table: &Table) -> Result<()> {
        let label =
            self.target.clone().or_else(|| table.schema().names().last().map(Into::into)).unwrap_or_default();
        let rows = Libsvm::new(table, &label).map_err(|error| self.source.blame(error))?;
        let classes = table.schema().categories(table.schema().index_of(&label)?).unwrap_or_default();
        if classes.iter().any(|class| class.parse::<f64>().is_err()) {
            let codes: Vec<String> =
                classes.iter().enumerate().map(|(k, class)| format!("{k} is {}", quoted(class))).collect();
            say("note", format!("label {}", codes.join(", ")));
        }
        files::write(self.destination.output.as_deref(), |out| rows.write(out))
    }
}
