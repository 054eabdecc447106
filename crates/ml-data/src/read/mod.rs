//! Reading delimited text, ARFF and LIBSVM, plain or gzipped, into a [`Table`]. The features `parquet`, `arrow`, `jsonl`
//! and `xlsx` add those [formats](Format).
//!
//! The format, separator, quote, header and decimal mark are found from the text. A column is numeric if all its
//! cells, in the whole file, are numbers, dates or missing. One with a few stray words among them is an error; any other is
//! categorical. What the reader chose or left out is in [`Table::notes`], and what it cannot know is an error.
//!
//! Errors and notes name the method of [`Reader`] or [`Limits`] that settles the matter, as a [`Remedy`](crate::Remedy).
//!
//! ```
//! use ml_data::read::Reader;
//!
//! let text = "Survey of 2024\n\nzip;income\n02134;1.251,5 €\n10001;?\n";
//! let table = Reader::new().categorical("zip").read_bytes(text.as_bytes())?;
//! assert_eq!(table.schema().categories(0).unwrap(), ["02134", "10001"]);
//! assert_eq!(table.features().column(1)[0], 1251.5);
//! assert!(table.notes()[0].starts_with("skipped 2 lines above the table"));
//! # Ok::<(), ml_data::Error>(())
//! ```

mod arff;
mod arff_attribute;
mod arff_syntax;
mod arrivals;
#[cfg(feature = "arrow")]
mod arrow;
mod batches;
mod categories;
mod cells;
mod chunk;
mod column;
mod conventions;
mod date;
mod date_pattern;
mod declared;
mod decode;
mod delimited;
mod dialect;
mod formats;
mod inference;
#[cfg(feature = "jsonl")]
pub(crate) mod jsonl;
mod layout;
mod libsvm;
mod limits;
mod line_filter;
mod notes;
mod number;
pub(crate) mod one_cell;
mod opening;
#[cfg(feature = "parquet")]
mod parquet;
mod plan;
mod raw_columns;
mod readings;
mod sample;
mod short_decimal;
mod slab;
mod source;
mod totals;
#[cfg(any(feature = "arrow", feature = "jsonl"))]
mod typed;
mod units;
#[cfg(feature = "xlsx")]
mod xlsx;

use std::collections::BTreeMap;

pub use batches::Batches;
pub use formats::Format;
pub use limits::Limits;
use plan::Kind;

#[cfg(doc)]
use crate::Table;
pub use crate::notation::DateOrder;
use crate::notation::MissingWords;
use crate::{Column, Error, Result, Schema};

/// Settings for reading a table. Whatever is not set is found from the file.
#[derive(Clone, Debug, Default)]
pub struct Reader {
    format: Option<Format>,
    encoding: Option<String>,
    sheet: Option<String>,
    separator: Option<char>,
    quote: Option<Option<char>>,
    skip_rows: Option<usize>,
    header: Option<bool>,
    decimal: Option<char>,
    date_order: Option<DateOrder>,
    first_year: Option<i16>,
    missing: MissingWords,
    limits: Limits,
    /// Columns that the caller named, which must exist unless they are `optional`.
    named: BTreeMap<String, (Kind, Option<Column>)>,
    optional: Vec<String>,
    target: Option<(String, Kind)>,
    kept: Vec<String>,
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

    /// The sheet of a workbook, by its name or its number from 1 (default: the first that is visible and holds a table).
    #[must_use]
    pub fn sheet(self, sheet: &str) -> Self {
        Self { sheet: Some(sheet.to_owned()), ..self }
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

    /// The first of the hundred years that two-digit years stand for: with 1930, `55` is 1955 and `24` is 2024.
    #[must_use]
    pub fn first_year(self, year: i16) -> Self {
        Self { first_year: Some(year), ..self }
    }

    /// Makes `text` a missing value too; may be repeated. A number is missing in any spelling.
    #[must_use]
    pub fn gap(mut self, text: &str) -> Self {
        self.missing.named.push(text.trim().to_owned());
        self
    }

    /// Whether `NA`, `?` and the other usual words are missing values (default true). An empty cell always is one.
    #[must_use]
    pub fn usual_gaps(mut self, usual: bool) -> Self {
        self.missing.usual = usual;
        self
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

    /// Reads `column` as [free text](Column::text), whatever it holds.
    #[must_use]
    pub fn text(self, column: &str) -> Self {
        self.expect(Column::text(column, [""; 0]))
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

    /// Lets the file lack `column`, which another setting names.
    #[must_use]
    pub fn optional(mut self, column: &str) -> Self {
        self.optional.push(column.to_owned());
        self
    }

    /// Says that `column` is to be predicted. If its numbers are then taken as classes, they keep their spelling.
    #[must_use]
    pub fn target(self, column: &str) -> Self {
        Self { target: Some((column.to_owned(), Kind::Inferred)), ..self }
    }

    /// As [`target`](Self::target), for one that is known to hold classes: `1.1` and `1.10` are then two. Only where all
    /// are whole numbers do `1` and `1.0` count as one.
    #[must_use]
    pub fn classes(self, column: &str) -> Self {
        Self { target: Some((column.to_owned(), Kind::Classes)), ..self }
    }

    /// Also keeps the text of `column` as it is, in [`Table::kept`]; may be repeated.
    #[must_use]
    pub fn keep(mut self, column: &str) -> Self {
        self.kept.push(column.to_owned());
        self
    }

    /// Reads one more column as [`for_model`](Self::for_model) reads those of the model, such as its target.
    #[must_use]
    pub fn expect(self, column: Column) -> Self {
        self.with_kind(column.clone().name(), Kind::of(&column), Some(column))
    }

    fn with_kind(mut self, name: &str, kind: Kind, known: Option<Column>) -> Self {
        self.named.insert(name.to_owned(), (kind, known));
        self
    }

    /// Reads new data for a model. Each column of its `schema` is read as it was in the training file, unless a setting or
    /// the file's own cells say otherwise, and columns that neither it nor another setting names are left out.
    ///
    /// Every line that fits the table is a row, even if all its cells are empty.
    ///
    /// ```
    /// use ml_data::read::Reader;
    ///
    /// let training = Reader::new().gap("-999").read_bytes(b"area;age\n900,5;12\n1.200,5;-999\n")?;
    /// let new = Reader::new().for_model(training.schema()).read_bytes(b"area;age\n2.400;-999\n")?;
    /// assert_eq!(new.features().column(0)[0], 2400.0);
    /// assert!(new.features().column(1)[0].is_nan());
    /// # Ok::<(), ml_data::Error>(())
    /// ```
    #[must_use]
    pub fn for_model(self, schema: &Schema) -> Self {
        Self { model: Some(schema.clone()), ..self }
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
        require("decimal", self.decimal, |c| matches!(c, '.' | ','), "a point or a comma")?;
        match self.first_year {
            Some(year) if !(1000..=9900).contains(&year) => {
                Err(Error::setting("first_year", year, "from 1000 to 9900"))
            }
            _ => Ok(()),
        }
    }

    fn named_model(&self) -> Option<&Schema> {
        self.model.as_ref().filter(|model| !model.is_anonymous())
    }

    /// Whether a setting names `column`.
    fn names(&self, column: &str) -> bool {
        self.named.contains_key(column)
            || self.kept.iter().chain(self.target.iter().map(|(name, _)| name)).any(|name| name == column)
    }

    /// Whether the rows are read to be answered one by one, so that none may be left out.
    fn is_for_prediction(&self) -> bool {
        self.model.is_some()
            && self.named.values().all(|(_, expected)| expected.as_ref().is_none_or(Column::holds_text))
    }
}
