//! Batches of rows on their way to a file or standard output, in any of [`FileFormat::ROWS`].

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use ml_core::write::{Arrow, Csv, JsonLines, Parquet};
use ml_core::{Result, Table};

use crate::file_format::FileFormat;
use crate::files;
use crate::output::{escape_control_codes, into_io_error};

/// Writes each of `tables` as it comes, under the columns of the first. Text is flushed after each.
///
/// Returns the number of cells that `csv` neutralised, if the format is CSV or TSV.
pub(crate) fn write_tables(
    path: Option<&Path>,
    format: FileFormat,
    csv: Csv,
    tables: impl Iterator<Item = Result<Table>>,
) -> Result<usize> {
    let mut tables = tables.map(|table| table.map_err(into_io_error));
    let mut n_neutralised = 0;
    files::write(path, |out| match format {
        FileFormat::Parquet => {
            let mut writer = Parquet::new(&tables.next().transpose()?.unwrap_or_default(), out)?;
            tables.try_for_each(|table| writer.write(&table?))?;
            writer.finish().map(drop)
        }
        FileFormat::Arrow => {
            let mut writer = Arrow::new(&tables.next().transpose()?.unwrap_or_default(), out)?;
            tables.try_for_each(|table| writer.write(&table?))?;
            writer.finish().map(drop)
        }
        FileFormat::Jsonl => {
            tables.try_for_each(|table| terminal_safe(path, out, |out| JsonLines::new().write(&table?, out)))
        }
        _ => tables.enumerate().try_for_each(|(k, table)| {
            let csv = csv.separator(format.separator()).header(k == 0);
            n_neutralised += terminal_safe(path, out, |out| csv.write(&table?, out))?;
            Ok(())
        }),
    })?;
    Ok(n_neutralised)
}

pub(crate) fn is_terminal(path: Option<&Path>) -> bool {
    path.is_none_or(files::is_stdout) && io::stdout().is_terminal()
}

/// Has `fill` write text to `out`, without the control codes if `path` stands for a terminal.
pub(crate) fn terminal_safe<T>(
    path: Option<&Path>,
    out: &mut dyn Write,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<T>,
) -> io::Result<T> {
    if !is_terminal(path) {
        return fill(out);
    }
    let mut text = Vec::new();
    let outcome = fill(&mut text)?;
    out.write_all(escape_control_codes(&String::from_utf8(text).map_err(io::Error::other)?).as_bytes())?;
    out.flush()?;
    Ok(outcome)
}
