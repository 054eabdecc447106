//! Writing a [`Table`] as CSV, ARFF or LIBSVM. Numbers and dates read back exactly.
//!
//! ```
//! use ml_core::{Table, write};
//!
//! let table = Table::new().with_numeric("x", [0.0, -2.5])?.with_categorical("note", ["a, b", "=1+1"])?;
//! let mut text = Vec::new();
//! let neutralised = write::Csv::new().write(&table, &mut text).unwrap();
//! assert_eq!((&text[..], neutralised), (&b"x,note\n0,\"a, b\"\n-2.5,'=1+1\n"[..], 1));
//! # Ok::<(), ml_core::Error>(())
//! ```

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Write};

use crate::text::{exact, quoted};
use crate::{Error, Features, Result, Table, calendar, parallel};

/// Days since 1970 as an ISO date, with a time unless it is midnight and `timed` is false.
struct Date {
    days: f64,
    timed: bool,
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some([year, month, day]) = calendar::date_of(self.days) else { return exact(self.days).fmt(f) };
        write!(f, "{year:04}-{month:02}-{day:02}")?;
        let (midnight, seconds) = (self.days.floor(), (self.days - self.days.floor()) * 86_400.0);
        if seconds == 0.0 && !self.timed {
            return Ok(());
        }
        // The fewest decimals that give the same number back.
        let rounded = |decimals: i32| (seconds * 10f64.powi(decimals)).round() / 10f64.powi(decimals);
        let decimals = (0..9).find(|&k| midnight + rounded(k) / 86_400.0 == self.days).unwrap_or(9);
        let (minutes, second) = ((rounded(decimals) / 60.0) as u32, rounded(decimals) % 60.0);
        let (decimals, width) = (decimals as usize, if decimals == 0 { 2 } else { 3 + decimals as usize });
        write!(f, "T{:02}:{:02}:{second:0width$.decimals$}", minutes / 60, minutes % 60)
    }
}

/// Calls `visit` with the entries of each row: all of a dense one, and the stored ones of a sparse one unless `all`.
fn each_row(
    x: &Features,
    all: bool,
    mut visit: impl FnMut(&[(usize, f64)]) -> io::Result<()>,
) -> io::Result<()> {
    let (width, mut entries) = (x.n_columns(), Vec::new());
    if let Some(rows) = x.sparse_rows().filter(|_| !all) {
        return (0..x.n_rows()).try_for_each(|i| {
            entries.clear();
            entries.extend(rows.row(i).0.iter().map(|&j| j as usize).zip(rows.row(i).1.iter().copied()));
            visit(&entries)
        });
    }
    let mut block = Vec::new();
    for rows in parallel::blocks(0..x.n_rows(), (1 << 16) / width.max(1)) {
        block.resize(rows.len() * width, 0.0);
        x.read_rows(rows, &mut block);
        for row in block.chunks_exact(width.max(1)) {
            entries.clear();
            entries.extend(row.iter().copied().enumerate());
            visit(&entries)?;
        }
    }
    Ok(())
}

/// Settings for writing CSV. A gap is an empty cell, or `NA` if the row has no other.
#[derive(Clone, Copy, Debug)]
pub struct Csv {
    separator: char,
    header: bool,
    raw: bool,
}

impl Default for Csv {
    fn default() -> Self {
        Self { separator: ',', header: true, raw: false }
    }
}

impl Csv {
    /// Commas, a header, and formulas neutralised.
    pub fn new() -> Self {
        Self::default()
    }

    crate::setters! {
        /// The character between cells.
        separator: char;
        /// Whether to begin with the names; turn it off for every batch but the first.
        header: bool;
        /// Whether to write all text as it is. Otherwise text that a spreadsheet would run as a formula gets a `'` in
        /// front: any that begins with `=`, `+`, `-`, `@`, a tab or a carriage return, and is no number or lone sign.
        raw: bool;
    }

    /// Writes `table`, and returns the number of cells that were neutralised.
    pub fn write(&self, table: &Table, out: &mut dyn Write) -> io::Result<usize> {
        let (schema, mut neutralised) = (table.schema(), 0);
        let last = table.n_columns().saturating_sub(1);
        let after = |j: usize| if j == last { '\n' } else { self.separator };
        for (j, name) in schema.names().enumerate().filter(|_| self.header) {
            let (cell, changed) = self.cell(&name);
            neutralised += usize::from(changed);
            write!(out, "{cell}{}", after(j))?;
        }
        let cells = |j| schema.categories(j).map(|texts| texts.iter().map(|text| self.cell(text)).collect());
        let cells: Vec<Option<Vec<(String, bool)>>> = (0..table.n_columns()).map(cells).collect();
        each_row(table.features(), true, |row| {
            // A row of bare separators would be skipped on reading.
            let gap = if row.iter().all(|(_, value)| value.is_nan()) { "NA" } else { "" };
            row.iter().try_for_each(|&(j, value)| {
                match cells[j].as_ref().map(|cells| cells.get(value as usize)) {
                    None if !value.is_nan() && schema.holds_dates(j) => {
                        write!(out, "{}{}", Date { days: value, timed: false }, after(j))
                    }
                    None if !value.is_nan() => write!(out, "{}{}", exact(value), after(j)),
                    Some(Some((cell, changed))) if !value.is_nan() => {
                        neutralised += usize::from(*changed);
                        write!(out, "{cell}{}", after(j))
                    }
                    _ => write!(out, "{gap}{}", after(j)),
                }
            })
        })?;
        Ok(neutralised)
    }

    fn cell(&self, text: &str) -> (String, bool) {
        let start = text.trim_start_matches(' ');
        let formula = !self.raw
            && start.starts_with(['=', '+', '-', '@', '\t', '\r'])
            && start.len() > 1
            && !start.parse::<f64>().is_ok_and(f64::is_finite);
        let text: Cow<str> = if formula { format!("'{text}").into() } else { text.into() };
        let plain = !text.is_empty()
            && !text.contains([self.separator, ',', ';', '|', '\t', '"', '\n', '\r'])
            && !text.starts_with(['#', '%', '`', ' '])
            && !text.ends_with([' ', '\'']);
        (if plain { text.into_owned() } else { format!("\"{}\"", text.replace('"', "\"\"")) }, formula)
    }
}

fn arff_text(text: &str) -> Cow<'_, str> {
    if !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_-.<>=".contains(c)) {
        return text.into();
    }
    let escapes = [("\\", "\\\\"), ("'", "\\'"), ("\n", "\\n"), ("\r", "\\r"), ("\t", "\\t")];
    format!("'{}'", escapes.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to))).into()
}

/// Writes `table` as the ARFF `relation`, with sparse rows if the table is sparse.
pub fn arff(table: &Table, relation: &str, out: &mut dyn Write) -> io::Result<()> {
    let (schema, sparse) = (table.schema(), table.features().is_sparse());
    let texts = |j| schema.categories(j).map(|texts| texts.iter().map(|text| arff_text(text)).collect());
    let texts: Vec<Option<Vec<Cow<str>>>> = (0..table.n_columns()).map(texts).collect();
    writeln!(out, "@relation {}\n", arff_text(relation))?;
    for (j, (name, texts)) in schema.names().zip(&texts).enumerate() {
        let plain = if schema.holds_dates(j) { "date" } else { "numeric" };
        let domain = texts.as_ref().map_or(plain.to_owned(), |texts| format!("{{{}}}", texts.join(",")));
        writeln!(out, "@attribute {} {domain}", arff_text(&name))?;
    }
    writeln!(out, "\n@data")?;
    each_row(table.features(), false, |row| {
        out.write_all(if sparse { b"{" } else { b"" })?;
        for (k, &(j, value)) in row.iter().filter(|(_, value)| !sparse || *value != 0.0).enumerate() {
            out.write_all(if k > 0 { b"," } else { b"" })?;
            if sparse {
                write!(out, "{j} ")?;
            }
            match texts[j].as_ref().map(|texts| texts.get(value as usize)) {
                None if !value.is_nan() && schema.holds_dates(j) => {
                    write!(out, "{}", Date { days: value, timed: true })
                }
                None if !value.is_nan() => write!(out, "{}", exact(value)),
                Some(Some(text)) if !value.is_nan() => write!(out, "{text}"),
                _ => write!(out, "?"),
            }?;
        }
        out.write_all(if sparse { b"}\n" } else { b"\n" })
    })
}

/// A table that the LIBSVM format can hold: no gaps, and no categories but the label's.
#[derive(Debug)]
pub struct Libsvm<'a> {
    table: &'a Table,
    label: usize,
}

impl<'a> Libsvm<'a> {
    /// Takes column `label` as the label, and numbers the others from 1. Categories of the label that are all
    /// numbers are written as those, and others as their indices.
    pub fn new(table: &'a Table, label: &str) -> Result<Self> {
        let label = table.schema().index_of(label)?;
        if let Some(j) = table.schema().categorical_columns().find(|&j| j != label) {
            let name = quoted(&table.schema().name(j));
            return Err(Error::data(format!(
                "column {name} is categorical, which LIBSVM cannot hold; drop or encode it"
            )));
        }
        match table.features().find(f64::is_nan) {
            Some((i, j, _)) => {
                let place = table.features().place(i, j);
                Err(Error::data(format!(
                    "{place} is a gap, which LIBSVM cannot hold; fill it or leave the row out"
                )))
            }
            None => Ok(Self { table, label }),
        }
    }

    /// Writes the rows, without their zeros.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let numbers: Option<Vec<f64>> = self
            .table
            .schema()
            .categories(self.label)
            .and_then(|texts| texts.iter().map(|t| t.parse().ok()).collect());
        each_row(self.table.features(), false, |row| {
            let label = row.iter().find(|&&(j, _)| j == self.label).map_or(0.0, |&(_, value)| value);
            write!(
                out,
                "{}",
                exact(*numbers.as_ref().and_then(|n| n.get(label as usize)).unwrap_or(&label))
            )?;
            for &(j, value) in row.iter().filter(|&&(j, value)| j != self.label && value != 0.0) {
                write!(out, " {}:{}", j + usize::from(j < self.label), exact(value))?;
            }
            writeln!(out)
        })
    }
}
