//! The flags that name a data file and its columns.

use std::path::{Path, PathBuf};

use clap::Args;
use ml_catalog::Workflow;
use ml_catalog::workflow::DataFile;
use ml_core::read::Reader;

use crate::dialect::Dialect;

/// A table, and how its file is laid out.
#[derive(Args)]
pub(crate) struct Source {
    /// A CSV, TSV, Parquet, Arrow, JSON Lines, xlsx, ARFF or LIBSVM file, or - for standard input
    #[arg(value_name = "DATA")]
    pub(crate) path: PathBuf,
    #[command(flatten)]
    dialect: Dialect,
}

impl Source {
    pub(crate) fn file(&self) -> DataFile {
        self.file_at(&self.path)
    }

    /// Another file with the same layout.
    pub(crate) fn file_at(&self, path: &Path) -> DataFile {
        let file = if path == Path::new("-") {
            DataFile::pipe("standard input", std::io::stdin())
        } else {
            DataFile::new(path)
        };
        file.configure(|reader| self.dialect.configure(reader))
    }

    /// What notes and errors call the file.
    pub(crate) fn name(&self) -> String {
        self.file().name().to_owned()
    }
}

/// Which columns to leave out or to read as another kind than they look.
#[derive(Args)]
pub(crate) struct Columns {
    /// Leave a column out; may be repeated
    #[arg(long, value_name = "COL")]
    drop: Vec<String>,
    /// Read a column as categories although it looks numeric; may be repeated
    #[arg(long, value_name = "COL")]
    categorical: Vec<String>,
    /// Read a column as numbers although it looks like codes, such as 007; may be repeated
    #[arg(long, value_name = "COL", hide_short_help = true)]
    numeric: Vec<String>,
    /// Read a column as free text although it looks like categories; may be repeated
    #[arg(long, value_name = "COL", hide_short_help = true)]
    text: Vec<String>,
}

impl Columns {
    pub(crate) fn configure_reader(&self, mut reader: Reader) -> Reader {
        for name in &self.categorical {
            reader = reader.categorical(name);
        }
        for name in &self.numeric {
            reader = reader.numeric(name);
        }
        for name in &self.text {
            reader = reader.text(name);
        }
        for name in &self.drop {
            reader = reader.skip(name);
        }
        reader
    }

    pub(crate) fn configure(&self, mut workflow: Workflow) -> Workflow {
        for name in &self.categorical {
            workflow = workflow.categorical(name);
        }
        for name in &self.numeric {
            workflow = workflow.numeric(name);
        }
        for name in &self.text {
            workflow = workflow.text(name);
        }
        for name in &self.drop {
            workflow = workflow.drop(name);
        }
        workflow
    }
}
