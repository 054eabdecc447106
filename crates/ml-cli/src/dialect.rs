//! The flags that say how a file is written, for when it cannot be told from the file.

use clap::{Args, ValueEnum};
use ml_core::read::{DateOrder, Format, Limits, Reader};

use crate::flags::SetIfGiven;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum FormatName {
    Csv,
    Tsv,
    Arff,
    Libsvm,
    Parquet,
    Arrow,
    Jsonl,
    Xlsx,
}

#[derive(Clone, Copy, ValueEnum)]
enum Order {
    Dmy,
    Mdy,
}

#[derive(Clone, Copy, ValueEnum)]
enum Quote {
    Double,
    Single,
    None,
}

const HEADING: &str = "Reading (found from the file or the model unless given)";

#[derive(Args)]
pub(crate) struct Dialect {
    /// The sheet of a workbook, by name or number [default: the first with a table]
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    sheet: Option<String>,
    /// The first line is data; the columns are c1, c2, …
    #[arg(long, help_heading = HEADING)]
    no_header: bool,
    /// The first line holds the names, although it looks like data
    #[arg(long, conflicts_with = "no_header", help_heading = HEADING)]
    header: bool,
    /// The number of lines above the table
    #[arg(long, value_name = "N", help_heading = HEADING)]
    skip_rows: Option<usize>,
    /// The character between cells, or tab or space
    #[arg(long, alias = "delimiter", value_name = "CHAR", value_parser = separator, help_heading = HEADING)]
    separator: Option<char>,
    /// The decimal mark: . or ,
    #[arg(long, value_name = "CHAR", help_heading = HEADING)]
    decimal: Option<char>,
    /// Whether 01/02/2024 has its day or its month first
    #[arg(long, value_name = "ORDER", help_heading = HEADING)]
    date_order: Option<Order>,
    /// The first of the hundred years that two-digit years stand for
    #[arg(long, value_name = "YEAR", hide_short_help = true, help_heading = HEADING)]
    first_year: Option<i16>,
    /// A cell that is a missing value, beside NA, ? and the like; may be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = HEADING)]
    gap: Vec<String>,
    /// Read NA, ? and the like as categories
    #[arg(long, hide_short_help = true, help_heading = HEADING)]
    no_usual_gaps: bool,
    /// The encoding, such as windows-1252 [default: UTF-8, or that of a byte-order mark]
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    encoding: Option<String>,
    /// The quote around cells
    #[arg(long, value_name = "KIND", hide_short_help = true, help_heading = HEADING)]
    quote: Option<Quote>,
    /// The kind of file
    #[arg(long, hide_short_help = true, help_heading = HEADING)]
    format: Option<FormatName>,
    /// Refuse a file with more columns
    #[arg(long, value_name = "N", hide_short_help = true, help_heading = "Limits")]
    max_columns: Option<usize>,
    /// Refuse a file with a longer cell
    #[arg(long, value_name = "N", hide_short_help = true, help_heading = "Limits")]
    max_cell_bytes: Option<usize>,
    /// Refuse a LIBSVM file with a higher index
    #[arg(long, value_name = "N", hide_short_help = true, help_heading = "Limits")]
    max_sparse_width: Option<usize>,
    /// Refuse a compressed file that unpacks to more
    #[arg(long, value_name = "N", hide_short_help = true, help_heading = "Limits")]
    max_decompressed_bytes: Option<u64>,
}

fn separator(text: &str) -> Result<char, &'static str> {
    match text {
        "tab" | "\\t" => Ok('\t'),
        "space" => Ok(' '),
        _ => text.parse().map_err(|_| "give one character, tab or space"),
    }
}

impl Dialect {
    pub(crate) fn configure(&self, mut reader: Reader) -> Reader {
        reader = match self.format {
            Some(FormatName::Csv) => reader.format(Format::Csv),
            Some(FormatName::Tsv) => reader.format(Format::Csv).separator('\t'),
            Some(FormatName::Arff) => reader.format(Format::Arff),
            Some(FormatName::Libsvm) => reader.format(Format::Libsvm),
            Some(FormatName::Parquet) => reader.format(Format::Parquet),
            Some(FormatName::Arrow) => reader.format(Format::Arrow),
            Some(FormatName::Jsonl) => reader.format(Format::JsonLines),
            Some(FormatName::Xlsx) => reader.format(Format::Xlsx),
            None => reader,
        };
        for word in &self.gap {
            reader = reader.gap(word);
        }
        let header = (self.header || self.no_header).then_some(self.header);
        let date_order = self.date_order.map(|order| match order {
            Order::Dmy => DateOrder::DayFirst,
            Order::Mdy => DateOrder::MonthFirst,
        });
        let quote = self.quote.map(|quote| match quote {
            Quote::Double => Some('"'),
            Quote::Single => Some('\''),
            Quote::None => None,
        });
        let limits = Limits::new()
            .set_if_given(self.max_columns, Limits::columns)
            .set_if_given(self.max_cell_bytes, Limits::cell_bytes)
            .set_if_given(self.max_sparse_width, Limits::sparse_width)
            .set_if_given(self.max_decompressed_bytes, Limits::decompressed_bytes);
        reader
            .usual_gaps(!self.no_usual_gaps)
            .limits(limits)
            .set_if_given(self.sheet.as_deref(), Reader::sheet)
            .set_if_given(header, Reader::header)
            .set_if_given(self.skip_rows, Reader::skip_rows)
            .set_if_given(self.separator, Reader::separator)
            .set_if_given(self.decimal, Reader::decimal)
            .set_if_given(date_order, Reader::date_order)
            .set_if_given(self.first_year, Reader::first_year)
            .set_if_given(self.encoding.as_deref(), Reader::encoding)
            .set_if_given(quote, Reader::quote)
    }
}
