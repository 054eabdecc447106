//! JSON Lines: an object on each line, whose keys are the columns. A key that a line lacks is a missing value.

mod column;
mod object;

use foldhash::HashMap;
use rayon::prelude::*;

use self::column::JsonColumn;
pub(crate) use self::column::is_iso_text;
use self::object::Object;
use super::notes::{RowLines, malformed};
use super::slab::Slab;
use super::source::{Input, TableSource, is_remark};
use super::typed::TypedFile;
use super::{Reader, declared};
use crate::text::quoted;
use crate::{Remedy, Result, Table};

const LINES_PER_TASK: usize = 256;

pub(super) fn open<'a>(input: Input<'a>, reader: &Reader) -> Result<Box<dyn TableSource + 'a>> {
    declared::refuse_layout_settings(reader, "JSON Lines", &[Remedy::SkipRows])?;
    let again = input.seekable().filter(|_| input.is_read_whole());
    let mut slab = input.into_text(reader)?;
    let mut keys = Keys::default();
    // A whole file has the keys of all its lines, and batches have those of the first.
    while keys.add_those_at_hand(&mut slab)? && (again.is_some() || keys.names.is_empty()) {
        let length = slab.whole_lines()?;
        slab.consume(length);
    }
    if let Some(seekable) = again {
        slab = Input::open(seekable)?.into_text(reader)?;
    }
    if keys.names.is_empty() {
        return Err(malformed("there is no table; give a file with an object on each line"));
    }
    let file = TypedFile::new(reader, keys.names.iter().map(String::as_str))?;
    Ok(Box::new(JsonLines { slab, keys, file, ignores_new_keys: reader.named_model().is_some() }))
}

/// The objects in the first `length` bytes, each with its line.
fn objects<'t>(slab: &'t Slab, length: usize) -> Result<Vec<(usize, Object<'t>)>> {
    let lines = (slab.first_line..).zip(slab.text[..length].split(char::from(slab.newline)));
    // Files that were joined end to end each have their byte-order mark.
    let lines = lines.map(|(number, line)| (number, line.trim_start_matches('\u{feff}')));
    let lines: Vec<(usize, &str)> = lines.filter(|(_, line)| !is_remark(line)).collect();
    let parse = |(number, line)| match Object::parse(line) {
        Ok(object) => Ok((number, object)),
        Err(error) => Err(error.at(format!("line {number}"))),
    };
    lines.into_par_iter().with_min_len(LINES_PER_TASK).map(parse).collect::<Vec<_>>().into_iter().collect()
}

/// The keys in the order in which they first appear.
#[derive(Default)]
struct Keys {
    names: Vec<String>,
    columns: HashMap<String, usize>,
}

impl Keys {
    /// Lines nearly always have their keys in the same order, so the `position` in the line is tried first.
    fn column(&self, key: &str, position: usize) -> Option<usize> {
        if self.names.get(position).is_some_and(|name| name == key) {
            return Some(position);
        }
        self.columns.get(key).copied()
    }

    /// False at the end of the file.
    fn add_those_at_hand(&mut self, slab: &mut Slab) -> Result<bool> {
        let length = slab.whole_lines()?;
        for (_, object) in objects(slab, length)? {
            for (position, (key, _)) in object.members.iter().enumerate() {
                if self.column(key, position).is_none() {
                    self.columns.insert(key.to_string(), self.names.len());
                    self.names.push(key.to_string());
                    slab.limits.check_columns(self.names.len())?;
                }
            }
        }
        Ok(length > 0)
    }
}

struct JsonLines<'a> {
    slab: Slab<'a>,
    keys: Keys,
    file: TypedFile,
    /// Whether a key that the first batch lacked is of no use anyway.
    ignores_new_keys: bool,
}

impl TableSource for JsonLines<'_> {
    fn next_batch(&mut self) -> Result<(Table, bool)> {
        self.read(false)
    }

    fn read_all(mut self: Box<Self>) -> Result<Table> {
        Ok(self.read(true)?.0)
    }
}

impl JsonLines<'_> {
    /// The rest of the file or its next slab, and whether there may be more.
    fn read(&mut self, all: bool) -> Result<(Table, bool)> {
        let requests = &self.file.requests;
        let mut columns: Vec<JsonColumn> =
            requests.iter().map(|&request| JsonColumn::new(self.file.wants_text(request))).collect();
        let mut lines = RowLines::default();
        let mut n_rows = 0;
        let more = loop {
            let length = self.slab.whole_lines()?;
            let objects = objects(&self.slab, length)?;
            self.slab.limits.check_cells(n_rows + objects.len(), columns.len())?;
            for (line, object) in objects {
                lines.set(n_rows, line);
                self.push(&object, n_rows, &mut columns).map_err(|error| error.at(format!("line {line}")))?;
                n_rows += 1;
            }
            self.slab.consume(length);
            if length == 0 || !all {
                break length > 0;
            }
        };
        let cells = columns.into_iter().map(|column| column.finish(n_rows)).collect();
        Ok((self.file.table(n_rows, cells, &lines)?, more))
    }

    fn push(&self, object: &Object, row: usize, columns: &mut [JsonColumn]) -> Result<()> {
        let requests = &self.file.requests;
        for (position, (key, value)) in object.members.iter().enumerate() {
            let Some(j) = self.keys.column(key, position) else {
                if self.ignores_new_keys {
                    continue;
                }
                let key = quoted(key);
                return Err(malformed(format!(
                    "the first lines had no key {key}; give it there too, as null"
                )));
            };
            let first = requests.partition_point(|request| request.column < j);
            for k in (first..requests.len()).take_while(|&k| requests[k].column == j) {
                if value.starts_with(['[', '{']) {
                    return Err(self.file.unusable(j, "nested lists or objects"));
                }
                if columns[k].has(row) {
                    return Err(malformed(format!("key {} comes twice; give it once", quoted(key))));
                }
                self.slab.limits.check_cell(value.len())?;
                columns[k].set(row, value)?;
            }
        }
        Ok(())
    }
}
