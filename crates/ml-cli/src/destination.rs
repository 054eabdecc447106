//! Writing tables to a file or standard output.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use ml_core::internal::text::counted;
use ml_core::write::Csv;
use ml_core::{Result, Table};

use crate::file_format::FileFormat;
use crate::output::{Format, Level, say, usage};
use crate::{files, sink};

/// Where rows go.
#[derive(Args)]
pub(crate) struct Destination {
    /// Write to a file, in the format that its name says, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The format to write [default: that of the file's extension, or csv]
    #[arg(long, value_name = "FORMAT")]
    to: Option<FileFormat>,
    /// Write text as it is, even if a spreadsheet would run it as a formula
    #[arg(long)]
    raw: bool,
}

impl Destination {
    pub(crate) fn path(&self) -> Option<&Path> {
        self.output.as_deref()
    }

    /// The one of the `possible` formats to write, once it is sure that none of the `inputs` would be harmed.
    pub(crate) fn check(&self, possible: &[FileFormat], inputs: &[&Path]) -> Result<FileFormat> {
        files::check_output(self.path(), inputs)?;
        let format = match self.to {
            None => FileFormat::of(self.path(), possible)?,
            Some(format) if possible.contains(&format) => FileFormat::of(self.path(), &[format])?,
            Some(format) => {
                return Err(usage(format!("these results cannot be written as {format}; leave out --to")));
            }
        };
        if format.is_binary() && sink::is_terminal(self.path()) {
            return Err(usage(format!("{format} is no text for a terminal; name a file with -o")));
        }
        Ok(format)
    }

    /// As [`check`](Self::check), for rows that come in batches.
    pub(crate) fn check_batches(&self, format: Format, inputs: &[&Path]) -> Result<FileFormat> {
        match format {
            Format::Text => self.check(&[FileFormat::ROWS, &[FileFormat::Json]].concat(), inputs),
            Format::Json => self.check(&[FileFormat::Json], inputs),
        }
    }

    pub(crate) fn write_text(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        files::write(self.path(), |out| sink::terminal_safe(self.path(), out, fill))
    }

    pub(crate) fn csv(&self, format: FileFormat) -> Csv {
        Csv::new().raw(self.raw).separator(format.separator())
    }

    /// Writes `tables` one after the other in one of [`FileFormat::ROWS`].
    pub(crate) fn write_tables(
        &self,
        format: FileFormat,
        tables: impl Iterator<Item = Result<Table>>,
    ) -> Result<()> {
        let n_escaped_formulas = sink::write_tables(self.path(), format, self.csv(format), tables)?;
        if n_escaped_formulas > 0 {
            let cells = counted(n_escaped_formulas, "cell");
            say(
                Level::Note,
                format!(
                    "put ' before {cells} that a spreadsheet would run as a formula; --raw turns that off"
                ),
            );
        }
        Ok(())
    }
}
