//! The filled cells of a worksheet, and their text.

use std::collections::BTreeSet;
use std::ops::Range;

use calamine::{DataRef, ExcelDateTime};

use super::{Workbook, damaged};
use crate::Result;
use crate::calendar::{self, SECONDS_PER_DAY};
use crate::notation::{DecimalMark, is_usual_missing_word};
use crate::read::number::parse_quantity;
use crate::read::{Limits, Reader};
use crate::text::exact;

/// No number holds it, whatever its decimal mark.
pub(super) const SEPARATOR: char = '|';
const MAX_ROWS: u32 = 1 << 20;
const MAX_COLUMNS: u32 = 1 << 14;

enum Value {
    Number(f64),
    /// Where it stands in the sheet's text. Dates, truth values and errors are text too.
    Text(Range<usize>),
}

struct Cell {
    row: u32,
    column: u32,
    value: Value,
}

pub(super) struct Sheet {
    pub(super) name: String,
    /// Row by row.
    cells: Vec<Cell>,
    text: String,
    /// Those that have a cell.
    columns: Vec<u32>,
}

impl Sheet {
    /// Only filled cells take memory, however far apart they are. A formula is the value that was saved with it.
    pub(super) fn read(workbook: &mut Workbook, name: &str, limits: Limits) -> Result<Self> {
        let mut source = workbook.worksheet_cells_reader(name).map_err(damaged)?;
        let mut cells = Vec::new();
        let mut all_text = String::new();
        while let Some(cell) = source.next_cell().map_err(damaged)? {
            let (row, column) = cell.get_position();
            if row >= MAX_ROWS || column >= MAX_COLUMNS {
                return Err(damaged("a cell lies outside its sheet"));
            }
            let mut text = |text: &str| {
                all_text.push_str(text);
                Value::Text(all_text.len() - text.len()..all_text.len())
            };
            let value = match cell.get_value() {
                DataRef::Empty | DataRef::SharedString("") => continue,
                DataRef::String(own) if own.is_empty() => continue,
                &DataRef::Int(number) => Value::Number(number as f64),
                &DataRef::Float(number) => Value::Number(number),
                DataRef::SharedString(own) => text(own),
                DataRef::String(own) | DataRef::DateTimeIso(own) | DataRef::DurationIso(own) => text(own),
                DataRef::Bool(truth) => text(if *truth { "true" } else { "false" }),
                DataRef::DateTime(moment) => text(&moment_text(moment)),
                DataRef::Error(error) => {
                    let own = error.to_string();
                    // Newer kinds, such as `#BUSY!`, are missing values too.
                    text(if is_usual_missing_word(&own) { &own } else { "#VALUE!" })
                }
            };
            // Any number of cells may share one long string.
            limits.check_unpacked(all_text.len() as u64)?;
            cells.push(Cell { row, column, value });
        }
        cells.sort_by_key(|cell| (cell.row, cell.column));
        cells.dedup_by_key(|cell| (cell.row, cell.column));
        let mut columns = BTreeSet::new();
        columns.extend(cells.iter().map(|cell| cell.column));
        Ok(Self { name: name.to_owned(), cells, text: all_text, columns: columns.into_iter().collect() })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// Whether two rows have several cells, as a table has and a page of remarks has not.
    pub(super) fn is_grid(&self) -> bool {
        self.cells.chunk_by(|a, b| a.row == b.row).filter(|row| row.len() > 1).nth(1).is_some()
    }

    /// The mark to write the true numbers with and to read all by, unless the point needs no saying.
    ///
    /// Were it left to the inference, `1,5` stored as text could make thousands of a true 1.234.
    pub(super) fn decimal_mark(&self, reader: &Reader) -> Option<char> {
        let mut proofs = [0usize; 2];
        for cell in &self.cells {
            let Value::Text(range) = &cell.value else { continue };
            match parse_quantity(self.text[range.clone()].trim()).0 {
                [Some(_), None] => proofs[0] += 1,
                [None, Some(_)] => proofs[1] += 1,
                _ => {}
            }
        }
        let proven = (proofs != [0; 2]).then_some(if proofs[1] > proofs[0] { ',' } else { '.' });
        let columns =
            reader.model.iter().filter_map(|model| model.named_columns()).flat_map(|all| all.iter());
        let mut saved = columns.filter_map(|column| column.notation());
        let was_comma = saved.any(|notation| notation.decimal == DecimalMark::Comma);
        reader.decimal.or(proven).or(was_comma.then_some(','))
    }

    /// A line for each row from the first of the sheet, so that messages count as Excel does. Empty columns are left out.
    pub(super) fn to_csv(&self, decimal: char, limits: Limits) -> Result<String> {
        let n_rows = self.cells.last().map_or(0, |cell| cell.row + 1);
        limits.check_unpacked(u64::from(n_rows) * (self.columns.len() * size_of::<f64>()) as u64)?;
        let mut csv = String::new();
        let mut cells = self.cells.iter().peekable();
        for row in 0..n_rows {
            for (k, &column) in self.columns.iter().enumerate() {
                if k > 0 {
                    csv.push(SEPARATOR);
                }
                match cells.next_if(|cell| (cell.row, cell.column) == (row, column)).map(|cell| &cell.value) {
                    Some(Value::Number(number)) => {
                        csv.extend(
                            exact(*number).to_string().chars().map(|c| if c == '.' { decimal } else { c }),
                        );
                    }
                    Some(Value::Text(range)) => push_text(&self.text[range.clone()], &mut csv),
                    None => {}
                }
            }
            csv.push('\n');
        }
        Ok(csv)
    }
}

/// In quotes if it could be taken for several cells, a comment, a rule or the start of another kind of file.
fn push_text(text: &str, csv: &mut String) {
    let is_plain = text.starts_with(char::is_alphanumeric) && !text.contains([SEPARATOR, '"', '\n', '\r']);
    if (is_plain && !text.ends_with(' ')) || is_usual_missing_word(text.trim()) {
        csv.push_str(text);
    } else {
        csv.extend(["\"", &text.replace('"', "\"\""), "\""]);
    }
}

/// ISO 8601 to the millisecond, which is Excel's precision. A moment on the day of the epoch is a time of day.
fn moment_text(moment: &ExcelDateTime) -> String {
    let days = moment.as_f64();
    if moment.is_duration() || days < 1.0 {
        let milliseconds = (days * SECONDS_PER_DAY * 1000.0).round();
        return calendar::time_text(milliseconds / 1000.0 / SECONDS_PER_DAY).to_string();
    }
    let (year, month, day, hour, minute, second, millisecond) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    match (hour, minute, second, millisecond) {
        (0, 0, 0, 0) => date,
        (.., 0) => format!("{date}T{hour:02}:{minute:02}:{second:02}"),
        _ => format!("{date}T{hour:02}:{minute:02}:{second:02}.{millisecond:03}"),
    }
}
