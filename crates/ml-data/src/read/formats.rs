//! The list of formats.

use std::path::Path;

use super::source::{Input, TableSource, is_remark};
use super::{Reader, arff, delimited, libsvm};
use crate::{Error, ErrorKind, Message, Remedy, Result};

/// A kind of data file. One whose Cargo feature is off is still recognised, and refused with the name of the feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Delimited text, with any separator.
    Csv,
    /// Weka's format, dense or sparse.
    Arff,
    /// Sparse rows. The column of index `k` is called `ck`, and the last one `label`.
    Libsvm,
    /// A Parquet file, or a folder of them. It needs the feature `parquet`.
    Parquet,
    /// An Arrow IPC file or stream, also called Feather. It needs the feature `arrow`.
    Arrow,
    /// A JSON object on each line. It needs the feature `jsonl`.
    JsonLines,
    /// An Excel workbook. It needs the feature `xlsx`.
    Xlsx,
}

type Recognises = fn(&mut Input, &Reader) -> Result<bool>;
type Open = for<'a> fn(Input<'a>, &Reader) -> Result<Box<dyn TableSource + 'a>>;

/// The function `open` if the `feature` is on, and otherwise one that refuses `what` the file is.
macro_rules! optional {
    ($feature:literal, $open:path, $what:literal) => {{
        #[cfg(feature = $feature)]
        let open = $open;
        #[cfg(not(feature = $feature))]
        let open: Open = |_, _| Err(lacks_feature($what, $feature));
        open
    }};
}

/// In the order in which they are tried. Binary formats are first, so that their bytes are never decoded as text. Delimited
/// text is last, since it takes any file.
const FORMATS: &[(Format, Recognises, Open)] = &[
    (Format::Parquet, is_parquet, optional!("parquet", super::parquet::open, "a Parquet file")),
    (Format::Arrow, is_arrow, optional!("arrow", super::arrow::open, "an Arrow file")),
    (Format::Xlsx, is_zip, optional!("xlsx", super::xlsx::open, "an Excel workbook or a zip archive")),
    (Format::JsonLines, is_json_object, optional!("jsonl", super::jsonl::open, "JSON Lines")),
    (Format::Arff, arff::recognises, arff::open),
    (Format::Libsvm, libsvm::recognises, libsvm::open),
    (Format::Csv, |_, _| Ok(true), delimited::open),
];

/// `input` in the format that `reader` names, or else in the first that recognises it.
pub(super) fn open<'a>(mut input: Input<'a>, reader: &Reader) -> Result<Box<dyn TableSource + 'a>> {
    reader.check()?;
    for &(format, recognises, open) in FORMATS {
        let is_chosen = match reader.format {
            Some(named) => named == format,
            None => recognises(&mut input, reader)?,
        };
        if is_chosen {
            require_sheets(format, reader)?;
            return open(input, reader);
        }
    }
    unreachable!("every format is listed, and the last recognises any file")
}

/// The Parquet files below `folder` as one table.
pub(super) fn open_folder(folder: &Path, reader: &Reader) -> Result<Box<dyn TableSource>> {
    reader.check()?;
    require_sheets(Format::Parquet, reader)?;
    if reader.format.is_some_and(|format| format != Format::Parquet) {
        return Err(Error::new(
            ErrorKind::Io,
            "this is a folder, which is read only as Parquet; name a file",
        ));
    }
    #[cfg(feature = "parquet")]
    let open = super::parquet::open_folder;
    #[cfg(not(feature = "parquet"))]
    let open = |_, _| Err(lacks_feature("a folder, which can only be one of Parquet files", "parquet"));
    open(folder, reader)
}

fn require_sheets(format: Format, reader: &Reader) -> Result<()> {
    if reader.sheet.is_none() || format == Format::Xlsx {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Setting, Message::from("this is no workbook; leave out ").and(Remedy::Sheet)))
}

#[cfg(not(all(feature = "parquet", feature = "jsonl", feature = "xlsx")))]
fn lacks_feature(what: &str, feature: &str) -> Error {
    Error::unsupported(format!("this is {what}; turn on the Cargo feature `{feature}` to read it"))
}

/// `PARE` is an encrypted one. A header of text may begin so too, but has no control codes.
fn is_parquet(input: &mut Input, _: &Reader) -> Result<bool> {
    let start = input.peek_bytes()?;
    let is_binary = start.iter().take(16).any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    Ok(is_binary && (start.starts_with(b"PAR1") || start.starts_with(b"PARE")))
}

/// A stream has no mark of its own, and begins with that of a message.
fn is_arrow(input: &mut Input, _: &Reader) -> Result<bool> {
    let start = input.peek_bytes()?;
    Ok(start.starts_with(b"ARROW1\0\0") || start.starts_with(b"\xff\xff\xff\xff"))
}

fn is_zip(input: &mut Input, _: &Reader) -> Result<bool> {
    Ok(input.peek_bytes()?.starts_with(b"PK\x03\x04"))
}

fn is_json_object(input: &mut Input, reader: &Reader) -> Result<bool> {
    let text = input.peek_text(reader)?;
    let n_before: usize = text.split_inclusive('\n').take_while(|line| is_remark(line)).map(str::len).sum();
    let members = text[n_before..].trim_start().strip_prefix('{');
    Ok(members.is_some_and(|members| members.trim_start().starts_with(['"', '}'])))
}
