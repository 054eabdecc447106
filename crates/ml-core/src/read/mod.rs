//! Reading delimited text, ARFF and LIBSVM, plain or gzipped, into a [`Table`].
//!
//! The format, separator, quote, header and decimal mark are found from the text. A column is numeric if all its
//! cells, in the whole file, are numbers, dates or gaps. One with a few stray words among them is an error; any other is
//! categorical. What the reader chose or left out is in [`Table::notes`], and what it cannot know is an error.
//!
//! Messages name the `ml` command's flag that settles the matter, such as `--decimal`. [`Reader`] has a method of
//! the same name for each, and [`Limits`] one for each `--max-…`.
//!
//! ```
//! use ml_core::read::Reader;
//!
//! let text = "Survey of 2024\n\nzip;income\n02134;1.251,5 €\n10001;?\n";
//! let table = Reader::new().categorical("zip").read_bytes(text.as_bytes())?;
//! assert_eq!(table.schema().categories(0).unwrap(), ["02134", "10001"]);
//! assert_eq!(table.features().column(1)[0], 1251.5);
//! assert!(table.notes()[0].starts_with("skipped 2 lines above the table"));
//! # Ok::<(), ml_core::Error>(())
//! ```

mod arff;
mod batches;
mod categories;
mod chunk;
mod column;
mod date;
mod delimited;
mod dialect;
mod layout;
mod libsvm;
mod limits;
mod notes;
mod number;
mod sample;
mod short_decimal;
mod source;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

pub use batches::Batches;
pub use limits::Limits;

use crate::{Column, Error, Features, OwnedFeatures, Result, Schema, Table};

/// A kind of data file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Delimited text, with any separator.
    Csv,
    /// Weka's format, dense or sparse.
    Arff,
    /// Sparse rows. The column of index `k` is called `ck`, and the last one `label`.
    Libsvm,
}

/// How `01/02/2024` is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DateOrder {
    /// The first of February.
    DayFirst,
    /// The second of January.
    MonthFirst,
}

/// How the cells of a column are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Inferred,
    Number,
    Text,
    Skipped,
}

/// Settings for reading a table. Whatever is not set is found from the file.
#[derive(Clone, Debug, Default)]
pub struct Reader {
    format: Option<Format>,
    encoding: Option<String>,
    separator: Option<char>,
    quote: Option<Option<char>>,
    skip_rows: Option<usize>,
    header: Option<bool>,
    decimal: Option<char>,
    date_order: Option<DateOrder>,
    gaps: Vec<String>,
    no_usual_gaps: bool,
    limits: Limits,
    /// Columns that the caller named, which must exist.
    named: BTreeMap<String, (Kind, Option<Column>)>,
    model: Option<Schema>,
}

impl Reader {
    /// Nothing set.
    pub fn new() -> Self {
        Self::default()
    }

    /// The kind of file.
    #[must_use]
    pub fn format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// The encoding of a file without a byte-order mark, by a label such as `windows-1252` (default UTF-8).
    #[must_use]
    pub fn encoding(self, label: &str) -> Self {
        Self { encoding: Some(label.to_owned()), ..self }
    }

    /// The ASCII character between cells. A space stands for any run of spaces and tabs.
    #[must_use]
    pub fn separator(self, separator: char) -> Self {
        Self { separator: Some(separator), ..self }
    }

    /// The character around quoted cells, `"` or `'`; with `None`, quotes are text.
    #[must_use]
    pub fn quote(self, quote: Option<char>) -> Self {
        Self { quote: Some(quote), ..self }
    }

    /// The number of lines above the table.
    #[must_use]
    pub fn skip_rows(self, lines: usize) -> Self {
        Self { skip_rows: Some(lines), ..self }
    }

    /// Whether the table's first line holds the names. Without one, the columns are `c1`, `c2`, ….
    #[must_use]
    pub fn header(self, header: bool) -> Self {
        Self { header: Some(header), ..self }
    }

    /// The decimal mark, `.` or `,`. The other may group thousands.
    #[must_use]
    pub fn decimal(self, mark: char) -> Self {
        Self { decimal: Some(mark), ..self }
    }

    /// The order in dates such as `01/02/2024`.
    #[must_use]
    pub fn date_order(self, order: DateOrder) -> Self {
        Self { date_order: Some(order), ..self }
    }

    /// Makes `text` a gap too; may be repeated.
    #[must_use]
    pub fn gap(mut self, text: &str) -> Self {
        self.gaps.push(text.to_owned());
        self
    }

    /// Whether `NA`, `?` and the other usual marks are gaps (default true). An empty cell always is one.
    #[must_use]
    pub fn usual_gaps(self, usual: bool) -> Self {
        Self { no_usual_gaps: !usual, ..self }
    }

    /// The sizes beyond which a file is refused.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Reads `column` as categories, even if it looks numeric.
    #[must_use]
    pub fn categorical(self, column: &str) -> Self {
        self.with_kind(column, Kind::Text, None)
    }

    /// Reads `column` as numbers; any other cell of a delimited file is an error.
    #[must_use]
    pub fn numeric(self, column: &str) -> Self {
        self.with_kind(column, Kind::Number, None)
    }

    /// Leaves `column` out, whatever it holds.
    #[must_use]
    pub fn skip(self, column: &str) -> Self {
        self.with_kind(column, Kind::Skipped, None)
    }

    /// Reads one more column as [`for_model`](Self::for_model) reads those of the model, such as its target.
    #[must_use]
    pub fn expect(self, column: Column) -> Self {
        self.with_kind(column.clone().name(), kind_of(&column), Some(column))
    }

    fn with_kind(mut self, name: &str, kind: Kind, known: Option<Column>) -> Self {
        self.named.insert(name.to_owned(), (kind, known));
        self
    }

    /// Reads new data for a model: its `schema` decides the kinds, and columns that neither it nor another setting
    /// names are left out. A new category that differs from just one of the model's only in letter case, a final
    /// point or the spelling of a number is taken as that one, with a note.
    #[must_use]
    pub fn for_model(self, schema: &Schema) -> Self {
        Self { model: Some(schema.clone()), ..self }
    }

    /// Reads the file at `path`.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Table> {
        let path = path.as_ref();
        let failed = |cause| Error::io("read", path, &cause);
        let table = if std::fs::metadata(path).map_err(failed)?.is_file() {
            batches::read_all(self, &|| Ok(Box::new(File::open(path).map_err(failed)?)))
        } else {
            // A pipe cannot be read twice, which a column of both numbers and words needs.
            self.read_bytes(&std::fs::read(path).map_err(failed)?)
        };
        table.map_err(|e| e.at(path.display()))
    }

    /// Reads the contents of a file.
    pub fn read_bytes(&self, bytes: &[u8]) -> Result<Table> {
        batches::read_all(self, &|| Ok(Box::new(bytes)))
    }

    /// Reads `source` a piece at a time, so that memory does not grow with its length.
    ///
    /// Each batch has its own list of categories, which a model matches by text. Without
    /// [`for_model`](Self::for_model), the first batch decides the kinds, and each LIBSVM batch has its own width.
    ///
    /// ```
    /// let text = format!("x,y\n{}", "1.5,2.5\n".repeat(500_000));
    /// let batches = ml_core::read::Reader::new().batches(text.as_bytes())?;
    /// let sizes = batches.map(|batch| Ok(batch?.n_rows())).collect::<ml_core::Result<Vec<_>>>()?;
    /// assert_eq!((sizes.len(), sizes.iter().sum()), (2, 500_000));
    /// # Ok::<(), ml_core::Error>(())
    /// ```
    pub fn batches<'a>(&self, source: impl Read + 'a) -> Result<Batches<'a>> {
        Batches::open(Box::new(source), self)
    }

    fn check(&self) -> Result<()> {
        let require = |name, given: Option<char>, holds: fn(char) -> bool, must_be| match given {
            Some(c) if !holds(c) => Err(Error::setting(name, format!("{c:?}"), must_be)),
            _ => Ok(()),
        };
        let separates = |c: char| c.is_ascii() && !c.is_alphanumeric() && !"\r\n\"'.+-".contains(c);
        require(
            "separator",
            self.separator,
            separates,
            "an ASCII character that is no quote, line end or part of a number",
        )?;
        require("quote", self.quote.flatten(), |c| matches!(c, '"' | '\''), "\" or '")?;
        require("decimal", self.decimal, |c| matches!(c, '.' | ','), "a point or a comma")
    }

    /// How each of the file's columns is to be read, and how a model knows it.
    fn kinds(&self, file: &Schema) -> Result<Vec<(Kind, Option<Column>)>> {
        let unclaimed = match &self.model {
            None => Kind::Inferred,
            Some(model) if model.is_anonymous() => Kind::Number,
            Some(_) => Kind::Skipped,
        };
        let mut kinds = vec![(unclaimed, None); file.n_columns()];
        if let Some(model) = self.model.as_ref().filter(|model| !model.is_anonymous()) {
            for (own, j) in file.positions_of(model)?.into_iter().enumerate() {
                kinds[j] = (kind_of(&model.column(own)), Some(model.column(own)));
            }
        }
        for (name, kind) in &self.named {
            kinds[file.index_of(name)?] = kind.clone();
        }
        Ok(kinds)
    }

    /// For formats that state their own kinds: drops the skipped columns, and makes categories where they are asked for.
    fn apply(&self, all: OwnedFeatures) -> Result<Table> {
        let kinds = self.kinds(all.schema())?;
        let kept: Vec<usize> = (0..kinds.len()).filter(|&j| kinds[j].0 != Kind::Skipped).collect();
        let converts = |j: usize| kinds[j] == (Kind::Text, None) && all.schema().categories(j).is_none();
        if !kept.iter().any(|&j| converts(j)) {
            return Ok(if kept.len() < kinds.len() { all.select_columns(&kept)? } else { all }.into());
        }
        let column = |&j: &usize| {
            let mut values = all.column(j).into_owned();
            if !converts(j) {
                return (all.schema().column(j), values);
            }
            let texts: Vec<String> =
                values.iter().filter(|v| !v.is_nan()).map(|v| (v + 0.0).to_string()).collect();
            let (column, ranks) = categories::ranked(&all.schema().name(j), &texts);
            values.iter_mut().filter(|v| !v.is_nan()).zip(ranks).for_each(|(value, rank)| *value = rank);
            (column, values)
        };
        let (columns, values): (Vec<_>, Vec<_>) = kept.iter().map(column).unzip();
        Ok(Features::from_columns(all.n_rows(), values)?.with_schema(Schema::new(columns)?)?.into())
    }
}

fn kind_of(column: &Column) -> Kind {
    if column.categories().is_some() { Kind::Text } else { Kind::Number }
}

impl Table {
    /// Reads a CSV, ARFF or LIBSVM file, plain or gzipped. [`Reader`] has the settings.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Reader::new().read(path)
    }
}
