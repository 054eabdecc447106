//! Excel workbooks. A sheet is written as delimited text and read as that, so titles, totals, error cells and numbers that
//! are stored as text are treated alike in both.

mod sheet;

use std::fmt::Display;
use std::io::{self, Read, Seek, SeekFrom};

use calamine::{Reader as _, SheetType, SheetVisible, Xlsx};
use zip::ZipArchive;

use self::sheet::Sheet;
use super::notes::{malformed, reversible};
use super::source::{Input, ReadSeek, TableSource};
use super::{Format, Limits, Reader, declared};
use crate::containment::{self, contained};
use crate::text::{counted, quoted, suggestion};
use crate::{Error, ErrorKind, Message, Remedy, Result, Table};

const FORMAT: &str = "Excel";
/// Where the header in front of a zip archive's member repeats the name that its directory has.
const LOCAL_NAME_OFFSET: u64 = 30;

type Workbook<'a> = Xlsx<Box<dyn ReadSeek + 'a>>;

fn damaged(cause: impl Display) -> Error {
    containment::damaged(FORMAT, cause)
}

pub(super) fn open<'a>(input: Input<'a>, reader: &Reader) -> Result<Box<dyn TableSource + 'a>> {
    let takes = [Remedy::Header(true), Remedy::Header(false), Remedy::SkipRows];
    declared::refuse_layout_settings(reader, "an Excel workbook", &takes)?;
    let mut bytes = input.into_seekable_bytes()?;
    let (sheet, note) = contained(FORMAT, || {
        check_archive(&mut bytes, reader.limits)?;
        chosen_sheet(&mut Xlsx::new(bytes).map_err(damaged)?, reader)
    })?;
    let table = table(&sheet, reader).map_err(|error| error.at(format!("sheet {}", quoted(&sheet.name))))?;
    let notes = note.into_iter().chain(table.note_messages().iter().cloned()).collect();
    Ok(Box::new(OneBatch(table.with_notes(notes))))
}

fn table(sheet: &Sheet, reader: &Reader) -> Result<Table> {
    let decimal = sheet.decimal_mark(reader);
    let text = sheet.to_csv(decimal.unwrap_or('.'), reader.limits)?;
    let as_csv = Reader { sheet: None, encoding: None, decimal, ..reader.clone() };
    as_csv.format(Format::Csv).separator(sheet::SEPARATOR).quote(Some('"')).read_bytes(text.as_bytes())
}

/// Unpacks every member to nowhere. calamine takes whatever they unpack to, and may stop before their checksums.
fn check_archive(bytes: &mut (impl Read + Seek), limits: Limits) -> Result<()> {
    let mut archive = ZipArchive::new(&mut *bytes).map_err(damaged)?;
    let mut names = Vec::new();
    let mut size: u64 = 0;
    for k in 0..archive.len() {
        let member = archive.by_index_raw(k).map_err(damaged)?;
        names.push((member.header_start(), member.name_raw().to_vec()));
        size = size.saturating_add(member.size());
    }
    if !names.iter().any(|(_, name)| name.to_ascii_lowercase().ends_with(b"workbook.xml")) {
        return Err(malformed(
            "this zip archive is no Excel workbook; unpack it, or save the table as .xlsx",
        ));
    }
    limits.check_unpacked(size)?;
    for k in 0..archive.len() {
        let member = archive.by_index(k).map_err(damaged)?;
        let size = member.size();
        if io::copy(&mut member.take(size.saturating_add(1)), &mut io::sink()).map_err(damaged)? != size {
            return Err(damaged("a member has another size than it claims"));
        }
    }
    // No checksum covers the names, and without its styles a workbook's dates would be plain numbers.
    for (header_start, name) in names {
        let mut repeated = vec![0; name.len()];
        bytes.seek(SeekFrom::Start(header_start.saturating_add(LOCAL_NAME_OFFSET))).map_err(damaged)?;
        bytes.read_exact(&mut repeated).map_err(damaged)?;
        if repeated != name {
            return Err(damaged("a member has two names"));
        }
    }
    bytes.rewind().map_err(damaged)
}

/// The sheet that `reader` names, or else the first that is visible and holds a table, with a note if there was a choice.
fn chosen_sheet(workbook: &mut Workbook, reader: &Reader) -> Result<(Sheet, Option<Message>)> {
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    let visible = sheets.iter().filter(|sheet| sheet.visible == SheetVisible::Visible);
    let visible: Vec<&str> = visible.map(|sheet| sheet.name.as_str()).collect();
    if let Some(wanted) = &reader.sheet {
        let names = || sheets.iter().map(|sheet| sheet.name.as_str());
        let by_name = names().find(|name| name.trim().to_lowercase() == wanted.trim().to_lowercase());
        let by_number = || visible.get(wanted.parse::<usize>().ok()?.checked_sub(1)?).copied();
        let name = by_name.or_else(by_number).ok_or_else(|| {
            let message = format!("there is no sheet {}; {}", quoted(wanted), suggestion(wanted, names()));
            Error::new(ErrorKind::Setting, message)
        })?;
        return Ok((Sheet::read(workbook, name, reader.limits)?, None));
    }
    let mut chosen = None;
    for name in &visible {
        let sheet = Sheet::read(workbook, name, reader.limits)?;
        if sheet.is_grid() {
            chosen = Some(sheet);
            break;
        }
        if chosen.is_none() && !sheet.is_empty() {
            chosen = Some(sheet);
        }
    }
    let sheet = chosen.ok_or_else(|| malformed("there is no table; every visible sheet is empty"))?;
    let note = (visible.len() > 1).then(|| {
        let names = visible.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", ");
        let choice =
            format!("read sheet {} of {} ({names})", quoted(&sheet.name), counted(visible.len(), "sheet"));
        reversible(choice, Remedy::Sheet)
    });
    Ok((sheet, note))
}

/// A sheet has at most a million rows, and its strings come before them, so it is read at once.
struct OneBatch(Table);

impl TableSource for OneBatch {
    fn next_batch(&mut self) -> Result<(Table, bool)> {
        Ok((std::mem::take(&mut self.0), false))
    }

    fn read_all(self: Box<Self>) -> Result<Table> {
        Ok(self.0)
    }
}
