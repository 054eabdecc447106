//! Results on standard output; everything else on standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use ml_core::text::printable;
use ml_core::{Error, ErrorKind, Result};
use serde_json::Value;

/// How a result is printed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Text,
    Json,
}

impl Format {
    pub(crate) fn new(json: bool) -> Self {
        if json { Self::Json } else { Self::Text }
    }

    pub(crate) fn print(self, text: &str, json: &Value) -> Result<()> {
        to_stdout(|out| match self {
            Self::Text => out.write_all(text.as_bytes()),
            Self::Json => writeln!(out, "{json}"),
        })
    }
}

/// Runs `write` on standard output. A closed pipe is no error: the reader has what it wanted.
pub(crate) fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::io("write", "standard output".as_ref(), &cause))
        }
        _ => Ok(()),
    }
}

/// One line on standard error; `level` is "note", "warning" or "error".
pub(crate) fn say(level: &str, message: impl Display) {
    // If standard error is closed there is nowhere left to report that.
    let _ = writeln!(io::stderr(), "{level}: {}", printable(&message.to_string()));
}

/// A wrong use of the command, which exits with status 2.
pub(crate) fn usage(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Setting, message)
}

/// The cells of one line of a table.
pub(crate) fn cells<const N: usize>(cells: [&dyn Display; N]) -> Vec<String> {
    cells.iter().map(ToString::to_string).collect()
}
