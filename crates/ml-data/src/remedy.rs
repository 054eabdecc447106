//! The options that errors and notes point to.

use std::fmt;

/// An option that a [`Message`](crate::Message) names as the way out.
///
/// It displays as the Rust call. A front end has its own names: see [`Message::worded`](crate::Message::worded).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remedy {
    /// Reading the file as delimited text.
    CsvFormat,
    /// Reading it in the encoding with this label.
    Encoding(&'static str),
    /// Naming the separator.
    Separator,
    /// Naming the quote.
    Quote,
    /// Reading quotes as text.
    NoQuote,
    /// Giving the number of lines above the table.
    SkipRows,
    /// Saying that the first line is the header, or that it is not.
    Header(bool),
    /// Naming the decimal mark; this one, if there is one.
    Decimal(Option<char>),
    /// Naming the order of day and month.
    DateOrder,
    /// Reading dates with the day first.
    DayFirst,
    /// Reading dates with the month first.
    MonthFirst,
    /// Giving the first year that two digits stand for, with an example if there is one.
    FirstYear(Option<i16>),
    /// Making a word a missing value.
    MissingWord,
    /// Reading `NA` and the other usual missing words as categories.
    NoUsualMissingWords,
    /// Declaring a column categorical.
    Categorical,
    /// Declaring a column numeric.
    Numeric,
    /// Leaving a column out.
    Skip,
    /// Naming the sheet of a workbook.
    Sheet,
    /// The limit on the number of columns.
    MaxColumns,
    /// The limit on the length of a cell.
    MaxCellBytes,
    /// The limit on a LIBSVM index.
    MaxSparseWidth,
    /// The limit on what a compressed file unpacks to.
    MaxDecompressedBytes,
    /// Naming the column of row weights.
    Weight,
    /// Naming the column of groups.
    Group,
    /// Giving the rows that explanations are set against.
    Background,
    /// Choosing between classification and regression.
    Task,
    /// Having a numeric target read as classes.
    TargetAsClasses,
    /// Having a numeric target read as values.
    TargetAsValues,
    /// Writing a model file.
    Save,
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CsvFormat => write!(f, "`Reader::format(Format::Csv)`"),
            Self::Encoding(label) => write!(f, "`Reader::encoding({label:?})`"),
            Self::Separator => write!(f, "`Reader::separator`"),
            Self::Quote => write!(f, "`Reader::quote`"),
            Self::NoQuote => write!(f, "`Reader::quote(None)`"),
            Self::SkipRows => write!(f, "`Reader::skip_rows`"),
            Self::Header(header) => write!(f, "`Reader::header({header})`"),
            Self::Decimal(None) => write!(f, "`Reader::decimal`"),
            Self::Decimal(Some(mark)) => write!(f, "`Reader::decimal({mark:?})`"),
            Self::DateOrder => write!(f, "`Reader::date_order`"),
            Self::DayFirst => write!(f, "`Reader::date_order(DateOrder::DayFirst)`"),
            Self::MonthFirst => write!(f, "`Reader::date_order(DateOrder::MonthFirst)`"),
            Self::FirstYear(None) => write!(f, "`Reader::first_year`"),
            Self::FirstYear(Some(year)) => write!(f, "`Reader::first_year({year})`"),
            Self::MissingWord => write!(f, "`Reader::gap`"),
            Self::NoUsualMissingWords => write!(f, "`Reader::usual_gaps(false)`"),
            Self::Categorical => write!(f, "`Reader::categorical`"),
            Self::Numeric => write!(f, "`Reader::numeric`"),
            Self::Skip => write!(f, "`Reader::skip`"),
            Self::Sheet => write!(f, "`Reader::sheet`"),
            Self::MaxColumns => write!(f, "`Limits::columns`"),
            Self::MaxCellBytes => write!(f, "`Limits::cell_bytes`"),
            Self::MaxSparseWidth => write!(f, "`Limits::sparse_width`"),
            Self::MaxDecompressedBytes => write!(f, "`Limits::decompressed_bytes`"),
            Self::Weight => write!(f, "`Roles::weight`"),
            Self::Group => write!(f, "`Roles::group`"),
            Self::Background => write!(f, "`Explainer::background`"),
            Self::Task => write!(f, "`Roles::task`"),
            Self::TargetAsClasses => write!(f, "integers or `Roles::task`"),
            Self::TargetAsValues => write!(f, "floats or `Roles::task`"),
            Self::Save => write!(f, "`Persist::save`"),
        }
    }
}
