//! Reading delimited text into a [`Table`].
//!
//! The separator (comma, tab, semicolon or pipe) is found from the first line. Cells may be quoted and padded.
//! Empty cells, `NA`, `N/A`, `?`, `null` and `NaN` are gaps. A column is numeric if all its other cells, in the whole
//! file, are numbers. One with a few stray words among its numbers is an error; any other is categorical.
//!
//! ```
//! use ml_core::read::Reader;
//!
//! let table = Reader::new().categorical("zip").read_bytes(b"zip, income\n02134, 51.5\n10001, ?\n")?;
//! assert_eq!(table.schema().categories(0).unwrap(), ["02134", "10001"]);
//! assert!(table.features().column(1)[1].is_nan());
//! # Ok::<(), ml_core::Error>(())
//! ```

mod chunk;
mod column;
mod delimited;
mod dialect;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::{Error, Result, Schema, Table};

/// How the cells of a column are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Inferred,
    Number,
    Text,
    Skipped,
}

/// Settings for reading a table.
#[derive(Clone, Debug, Default)]
pub struct Reader {
    no_header: bool,
    /// Columns that the caller named, which must exist.
    named: BTreeMap<String, Kind>,
    model: Option<Schema>,
}

impl Reader {
    /// A header line, and every column's kind inferred.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether the first line holds the names (default true). Without one, the columns are `c1`, `c2`, ….
    #[must_use]
    pub fn header(self, header: bool) -> Self {
        Self { no_header: !header, ..self }
    }

    /// Reads `column` as categories, even if it looks numeric.
    #[must_use]
    pub fn categorical(self, column: &str) -> Self {
        self.with_kind(column, Kind::Text)
    }

    /// Reads `column` as numbers; any other cell is an error.
    #[must_use]
    pub fn numeric(self, column: &str) -> Self {
        self.with_kind(column, Kind::Number)
    }

    /// Leaves `column` out, whatever it holds.
    #[must_use]
    pub fn skip(self, column: &str) -> Self {
        self.with_kind(column, Kind::Skipped)
    }

    fn with_kind(mut self, column: &str, kind: Kind) -> Self {
        self.named.insert(column.to_owned(), kind);
        self
    }

    /// Reads new data for a model: its `schema` decides the kinds, and columns that neither it nor another setting
    /// names are left out.
    #[must_use]
    pub fn for_model(self, schema: &Schema) -> Self {
        Self { model: Some(schema.clone()), ..self }
    }

    /// Reads the file at `path`.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Table> {
        let path = path.as_ref();
        let failed = |cause| Error::io("read", path, &cause);
        let mut file = File::open(path).map_err(failed)?;
        let table = if file.metadata().map_err(failed)?.is_file() {
            delimited::read(self, &mut file)
        } else {
            // A pipe cannot be read twice, which a column of both numbers and words needs.
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes).map_err(failed)?;
            self.read_bytes(&bytes)
        };
        table.map_err(|e| e.at(path.display()))
    }

    /// Reads the contents of a file.
    pub fn read_bytes(&self, bytes: &[u8]) -> Result<Table> {
        delimited::read(self, &mut std::io::Cursor::new(bytes))
    }

    /// How each of the file's columns is to be read.
    fn kinds(&self, file: &Schema) -> Result<Vec<Kind>> {
        let mut kinds = match &self.model {
            None => vec![Kind::Inferred; file.n_columns()],
            Some(model) if model.is_anonymous() => vec![Kind::Number; file.n_columns()],
            Some(model) => {
                let kind = |j| if model.categories(j).is_some() { Kind::Text } else { Kind::Number };
                let wanted: BTreeMap<_, Kind> =
                    model.names().enumerate().map(|(j, name)| (name, kind(j))).collect();
                file.positions_of(model)?;
                file.names().map(|name| wanted.get(&name).copied().unwrap_or(Kind::Skipped)).collect()
            }
        };
        for (name, &kind) in &self.named {
            kinds[file.index_of(name)?] = kind;
        }
        Ok(kinds)
    }
}

impl Table {
    /// Reads a delimited text file with a header line. [`Reader`] has the settings.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Reader::new().read(path)
    }
}
