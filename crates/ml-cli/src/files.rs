//! Writing files whole or not at all, and tables to a file or standard output.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, Once};

use clap::Args;
use ml_core::persist::write_atomically_with;
use ml_core::text::counted;
use ml_core::write::Csv;
use ml_core::{Error, Result, Table};

use crate::output::{harmless, say, to_stdout, usage};

/// The temporary file that an interrupt has to remove.
static UNFINISHED: Mutex<Option<PathBuf>> = Mutex::new(None);

fn remove_on_interrupt(temporary: &Path) {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        // Without the handler an interrupt still spares the real file, and only leaves the temporary one.
        let _ = ctrlc::set_handler(|| {
            let _ = UNFINISHED.lock().map(|path| path.as_ref().map(std::fs::remove_file));
            std::process::exit(130);
        });
    });
    let _ = UNFINISHED.lock().map(|mut path| *path = Some(temporary.to_owned()));
}

/// A fault of the data on their way out, carried through code that writes.
pub(crate) fn passed_on(error: Error) -> io::Error {
    io::Error::other(error)
}

/// The error that was [`passed_on`], or else the failure to write to `path`.
pub(crate) fn write_error(cause: io::Error, path: &Path) -> Error {
    cause.downcast().unwrap_or_else(|cause| Error::io("write", path, &cause))
}

/// Has `fill` write the file at `path`, or standard output if there is none.
pub(crate) fn write(path: Option<&Path>, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let Some(path) = path.filter(|&path| path != Path::new("-")) else { return to_stdout(fill) };
    write_atomically_with(path, remove_on_interrupt, |out| {
        fill(out).map_err(|cause| write_error(cause, path))
    })
}

/// Refuses, before any work is done, an `output` that cannot be written or that would replace one of the `inputs`.
pub(crate) fn check_output(output: Option<&Path>, inputs: &[&Path]) -> Result<()> {
    let Some(output) = output else { return Ok(()) };
    if output.is_file() && inputs.iter().any(|input| input.canonicalize().ok() == output.canonicalize().ok())
    {
        return Err(usage(format!(
            "{} is an input, and would be lost; write to another file",
            output.display()
        )));
    }
    if output.is_dir() {
        return Err(Error::io("write", output, &io::Error::other("it is a folder; name a file")));
    }
    let folder = output.parent().filter(|folder| !folder.as_os_str().is_empty());
    folder
        .map_or(Ok(()), |folder| folder.metadata().map(drop))
        .map_err(|cause| Error::io("write", output, &cause))
}

/// Where rows go.
#[derive(Args)]
pub(crate) struct Destination {
    /// Write to a file, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: Option<PathBuf>,
    /// Write text as it is, even if a spreadsheet would run it as a formula
    #[arg(long)]
    raw: bool,
}

impl Destination {
    pub(crate) fn is_terminal(&self) -> bool {
        self.output.as_ref().is_none_or(|path| path == Path::new("-")) && io::stdout().is_terminal()
    }

    /// Writes `tables` one after the other as CSV, under the header of the first.
    pub(crate) fn write_csv(&self, csv: Csv, tables: impl Iterator<Item = Result<Table>>) -> Result<()> {
        let (terminal, mut neutralised) = (self.is_terminal(), 0);
        write(self.output.as_deref(), |out| {
            let mut text = Vec::new();
            tables.enumerate().try_for_each(|(k, table)| {
                let (csv, table) = (csv.raw(self.raw).header(k == 0), table.map_err(passed_on)?);
                if !terminal {
                    return csv.write(&table, out).map(|count| neutralised += count);
                }
                text.clear();
                neutralised += csv.write(&table, &mut text)?;
                out.write_all(harmless(&String::from_utf8_lossy(&text)).as_bytes())
            })
        })?;
        if neutralised > 0 {
            let cells = counted(neutralised, "cell");
            say(
                "note",
                format!(
                    "put ' before {cells} that a spreadsheet would run as a formula; --raw turns that off"
                ),
            );
        }
        Ok(())
    }
}
