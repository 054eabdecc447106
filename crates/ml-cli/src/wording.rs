//! The libraries' errors and notes, with their remedies as this command's flags.

use ml_core::{Message, Remedy};

/// `message` for the user of the command. Its `Display` would name Rust calls.
pub(crate) fn worded(message: &Message) -> String {
    message.worded(flag)
}

fn flag(remedy: Remedy) -> String {
    match remedy {
        Remedy::CsvFormat => "`--format csv`".into(),
        Remedy::Encoding(label) => format!("`--encoding {label}`"),
        Remedy::Separator => "`--separator`".into(),
        Remedy::Quote => "`--quote`".into(),
        Remedy::NoQuote => "`--quote none`".into(),
        Remedy::SkipRows => "`--skip-rows`".into(),
        Remedy::Header(true) => "`--header`".into(),
        Remedy::Header(false) => "`--no-header`".into(),
        Remedy::Decimal(None) => "`--decimal`".into(),
        Remedy::Decimal(Some(mark)) => format!("`--decimal {mark}`"),
        Remedy::DateOrder => "`--date-order`".into(),
        Remedy::DayFirst => "`--date-order dmy`".into(),
        Remedy::MonthFirst => "`--date-order mdy`".into(),
        Remedy::FirstYear(None) => "`--first-year`".into(),
        Remedy::FirstYear(Some(year)) => format!("`--first-year {year}`"),
        Remedy::MissingWord => "`--gap`".into(),
        Remedy::NoUsualMissingWords => "`--no-usual-gaps`".into(),
        Remedy::Categorical => "`--categorical`".into(),
        Remedy::Numeric => "`--numeric`".into(),
        Remedy::Skip => "`--drop`".into(),
        Remedy::Sheet => "`--sheet`".into(),
        Remedy::MaxColumns => "`--max-columns`".into(),
        Remedy::MaxCellBytes => "`--max-cell-bytes`".into(),
        Remedy::MaxSparseWidth => "`--max-sparse-width`".into(),
        Remedy::MaxDecompressedBytes => "`--max-decompressed-bytes`".into(),
        Remedy::Weight => "`--weight`".into(),
        Remedy::Group => "`--group`".into(),
        Remedy::Background => "`--background`".into(),
        Remedy::Task => "`--task classify` or `--task regress` (in Rust, `Roles::task`)".into(),
        Remedy::TargetAsClasses => "integers, `Roles::task` or `--task`".into(),
        Remedy::TargetAsValues => "floats, `Roles::task` or `--task`".into(),
        Remedy::Save => "`save` or `ml fit -o`".into(),
        other => other.to_string(),
    }
}
