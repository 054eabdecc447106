//! Reading the files named on the command line.

use std::io::Read;
use std::path::{Path, PathBuf};

use clap::Args;
use ml_core::read::Reader;
use ml_core::text::counted;
use ml_core::{Dataset, Error, Predict, Result, Roles, Table, Task};

use crate::output::{say, usage};

/// A table, and how its file is laid out.
#[derive(Args, Clone)]
pub(crate) struct Source {
    /// A CSV or TSV file, or - for standard input
    #[arg(value_name = "DATA")]
    pub(crate) path: PathBuf,
    /// The first line is data; the columns are c1, c2, …
    #[arg(long)]
    no_header: bool,
}

impl Source {
    /// Another file with the same layout.
    pub(crate) fn beside(&self, path: &Path) -> Self {
        Self { path: path.to_owned(), ..self.clone() }
    }

    pub(crate) fn read(&self, reader: Reader) -> Result<Table> {
        let reader = reader.header(!self.no_header);
        if self.path != Path::new("-") {
            return reader.read(&self.path);
        }
        let mut bytes = Vec::new();
        std::io::stdin()
            .read_to_end(&mut bytes)
            .map_err(|cause| Error::io("read", "standard input".as_ref(), &cause))?;
        reader.read_bytes(&bytes).map_err(|error| self.blame(error))
    }

    /// `error` with this file's name in front.
    pub(crate) fn blame(&self, error: Error) -> Error {
        if self.path == Path::new("-") { error.at("standard input") } else { error.at(self.path.display()) }
    }

    /// The dataset that `roles` make of `table`, which came from this file.
    pub(crate) fn dataset(&self, table: &Table, roles: &Roles) -> Result<Dataset<'static>> {
        let data = roles.apply(table).map_err(|error| self.blame(error))?;
        if data.n_rows() < table.n_rows() {
            say(
                "note",
                format!(
                    "left out {} of {} with no target",
                    counted(table.n_rows() - data.n_rows(), "row"),
                    self.path.display()
                ),
            );
        }
        Ok(data)
    }

    /// Rows with their true answers, to score `model` on. The model decides the columns' kinds.
    pub(crate) fn read_test(
        &self,
        model: &dyn Predict,
        target: Option<&str>,
        weight: Option<&str>,
    ) -> Result<Dataset<'static>> {
        let output = model.output();
        let target = target
            .or(output.name())
            .ok_or_else(|| usage("the model does not know its target column; name it with --target"))?;
        let prints_as_number =
            |text: String| text.parse::<f64>().is_ok_and(|number| number.to_string() == text);
        let numeric = output
            .classes()
            .is_none_or(|classes| classes.iter().map(ToString::to_string).all(prints_as_number));
        let reader = Reader::new().for_model(model.schema());
        let mut reader = if numeric { reader.numeric(target) } else { reader.categorical(target) };
        let mut roles = Roles::new().target(target).task(if output.classes().is_some() {
            Task::Classify
        } else {
            Task::Regress
        });
        if let Some(weight) = weight {
            (reader, roles) = (reader.numeric(weight), roles.weight(weight));
        }
        self.dataset(&self.read(reader)?, &roles)
    }
}

/// Which columns to leave out or to read as categories.
#[derive(Args)]
pub(crate) struct Columns {
    /// Leave a column out; may be repeated
    #[arg(long, value_name = "COL")]
    pub(crate) drop: Vec<String>,
    /// Read a column as categories although it looks numeric; may be repeated
    #[arg(long, value_name = "COL")]
    categorical: Vec<String>,
}

impl Columns {
    pub(crate) fn reader(&self) -> Reader {
        let reader = self.categorical.iter().fold(Reader::new(), |reader, name| reader.categorical(name));
        self.drop.iter().fold(reader, |reader, name| reader.skip(name))
    }
}
