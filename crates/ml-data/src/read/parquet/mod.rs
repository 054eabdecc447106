//! Parquet files, and folders of them. Only the columns in use are read.

mod folder;
mod pages;
mod part;

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use self::pages::Storage;
use self::part::{Part, RowGroupRows};
use super::arrow::{ArrowColumns, ArrowSource, Declared, Rows};
use super::cells::CellsBuilder;
use super::decode::unreadable;
use super::source::{Input, Seekable, TableSource};
use super::typed::TypedFile;
use super::{Reader, declared};
use crate::{Error, Result, Table};

/// Decoded values go to the table this many at a time, while they are in the cache.
const DECODED_ROWS: usize = 8192;
/// Each batch of strings hashes its dictionary anew, so it is longer.
const DECODED_STRING_ROWS: usize = 1 << 16;
/// But not if a row group has more bytes of them than this.
const MAX_STRING_BYTES: u64 = 16 << 20;
/// Opening a row group takes time in proportion to all its columns, so a wide one is not opened for each.
const MAX_TASKS_PER_ROW_GROUP: usize = 64;

pub(super) fn open<'a>(input: Input<'a>, reader: &Reader) -> Result<Box<dyn TableSource + 'a>> {
    let storage = match input.seekable() {
        Some(Seekable::File(path)) => Storage::File(path),
        _ => {
            let mut bytes = Vec::new();
            input.into_bytes().read_to_end(&mut bytes).map_err(unreadable)?;
            Storage::Memory(bytes.into())
        }
    };
    Ok(Box::new(Parquet::new(vec![Part::open(storage, None, Vec::new())?], reader)?))
}

pub(super) fn open_folder(path: &Path, reader: &Reader) -> Result<Box<dyn TableSource>> {
    let (parts, note) = folder::parts(path)?;
    let mut parquet = Parquet::new(parts, reader)?;
    if let Some(note) = note {
        parquet.batches.columns.file.notes.add("other files", 0, note);
    }
    Ok(Box::new(parquet))
}

/// A row group, and where it has the column of each request.
#[derive(Clone)]
struct RowGroup {
    part: Arc<Part>,
    index: usize,
    columns: Arc<[usize]>,
}

struct Parquet {
    row_groups: Vec<RowGroup>,
    batches: ArrowSource<'static>,
}

impl Parquet {
    fn new(parts: Vec<Part>, reader: &Reader) -> Result<Self> {
        declared::refuse_layout_settings(reader, "Parquet", &[])?;
        let (names, positions) = match_columns(&parts);
        let file = TypedFile::new(reader, names.into_iter())?;
        let columns =
            ArrowColumns::new(file, reader.limits, |file, j| common_type(&parts, &positions, file, j))?;
        let requested = columns.requested();
        let mut row_groups = Vec::new();
        for (part, positions) in parts.into_iter().map(Arc::new).zip(positions) {
            let columns: Arc<[usize]> = requested.iter().map(|j| positions[j]).collect();
            let row_group = |index| RowGroup { part: part.clone(), index, columns: columns.clone() };
            row_groups
                .extend((0..part.n_row_groups()).filter(|&index| part.n_rows(index) > 0).map(row_group));
        }
        let batch_rows = columns.batch_rows();
        let limits = reader.limits;
        let rows = row_groups.clone().into_iter().flat_map(move |RowGroup { part, index, columns }| {
            let rows: Box<dyn Iterator<Item = Result<Rows>>> =
                match RowGroupRows::open(part, index, &columns, batch_rows, limits) {
                    Ok(rows) => Box::new(rows),
                    Err(error) => Box::new(std::iter::once(Err(error))),
                };
            rows
        });
        Ok(Self { row_groups, batches: ArrowSource::new(columns, rows) })
    }

    /// The number of rows, if the table and its pages are within the limit.
    fn checked_size(&self) -> Result<usize> {
        let columns = &self.batches.columns;
        let mut n_rows: usize = 0;
        let mut n_bytes: u64 = 0;
        for RowGroup { part, index, columns } in &self.row_groups {
            n_rows = n_rows.saturating_add(part.n_rows(*index));
            n_bytes =
                columns.iter().fold(n_bytes, |sum, &j| sum.saturating_add(part.unpacked_bytes(*index, j)));
        }
        columns.limits.check_cells(n_rows, columns.file.requests.len())?;
        columns.limits.check_unpacked(n_bytes)?;
        Ok(n_rows)
    }
}

/// The names of all the parts' columns, and for each part where it has them. A repeated name is matched in order.
fn match_columns(parts: &[Part]) -> (Vec<&str>, Vec<HashMap<usize, usize>>) {
    let mut names = Vec::new();
    let mut columns = HashMap::new();
    let mut positions = Vec::new();
    for part in parts {
        let mut repeats = HashMap::new();
        let mut own = HashMap::new();
        for (position, name) in part.names().enumerate() {
            let repeat = *repeats.entry(name).and_modify(|count| *count += 1).or_insert(0);
            let column = *columns.entry((name, repeat)).or_insert_with(|| {
                names.push(name);
                names.len() - 1
            });
            own.insert(column, position);
        }
        positions.push(own);
    }
    (names, positions)
}

/// The type of column `j`, which every part must have.
fn common_type(
    parts: &[Part],
    positions: &[HashMap<usize, usize>],
    file: &TypedFile,
    j: usize,
) -> Result<Declared> {
    let mut common = Declared::Null;
    for (part, positions) in parts.iter().zip(positions) {
        let refusal = |fault: &str| {
            let name = file.quoted_name(j);
            part.locate(Error::data(format!("column {name} {fault}; write all parts with the same columns")))
        };
        let position = positions.get(&j).ok_or_else(|| refusal("is in other parts, but not here"))?;
        common = common
            .merged(&part.declared(*position))
            .ok_or_else(|| refusal("has another type than before"))?;
    }
    Ok(common)
}

/// The decoder allocates and frees about a megabyte for each page. glibc would hand that back to the system between columns
/// and fault it in again, unless a larger block was freed before: see `M_MMAP_THRESHOLD` in mallopt(3). This one is never touched.
fn keep_page_buffers_mapped() {
    const BLOCK_BYTES: usize = 8 << 20;
    drop(std::hint::black_box(Vec::<u8>::with_capacity(BLOCK_BYTES)));
}

/// Some neighbouring requests in one row group, each with its place in the table and the words that it found.
struct Task<'t> {
    row_group: &'t RowGroup,
    first_request: usize,
    outputs: Vec<(&'t mut [f64], CellsBuilder)>,
}

impl Task<'_> {
    fn run(&mut self, columns: &ArrowColumns) -> Result<()> {
        let RowGroup { part, index, columns: positions } = self.row_group;
        let positions = &positions[self.first_request..][..self.outputs.len()];
        let has_short_strings =
            |&j: &usize| part.holds_strings(j) && part.unpacked_bytes(*index, j) <= MAX_STRING_BYTES;
        let batch_rows =
            if positions.iter().all(has_short_strings) { DECODED_STRING_ROWS } else { DECODED_ROWS };
        let mut start = 0;
        for rows in RowGroupRows::open(part.clone(), *index, positions, batch_rows, columns.limits)? {
            let rows = rows?;
            for (k, ((out, words), array)) in self.outputs.iter_mut().zip(&rows.arrays).enumerate() {
                columns.convert(self.first_request + k, array, words, &mut out[start..][..rows.n_rows])?;
            }
            start += rows.n_rows;
        }
        Ok(())
    }
}

impl TableSource for Parquet {
    fn next_batch(&mut self) -> Result<(Table, bool)> {
        self.batches.next_batch()
    }

    /// Row groups and columns are decoded in parallel, straight into the table's storage.
    fn read_all(mut self: Box<Self>) -> Result<Table> {
        let n_rows = self.checked_size()?;
        let columns = &self.batches.columns;
        let n_requests = columns.file.requests.len();
        let width = n_requests.div_ceil(MAX_TASKS_PER_ROW_GROUP).max(1);
        let mut values: Vec<Vec<f64>> = (0..n_requests).map(|_| vec![0.0; n_rows]).collect();
        keep_page_buffers_mapped();

        let mut tasks = Vec::new();
        for (group, first_request) in values.chunks_mut(width).zip((0..).step_by(width)) {
            let mut rests: Vec<&mut [f64]> = group.iter_mut().map(Vec::as_mut_slice).collect();
            for row_group in &self.row_groups {
                let length = row_group.part.n_rows(row_group.index);
                let outputs = rests.iter_mut().map(|rest| {
                    (
                        rest.split_off_mut(..length).expect("the row groups were counted"),
                        CellsBuilder::default(),
                    )
                });
                tasks.push(Task { row_group, first_request, outputs: outputs.collect() });
            }
        }
        let outcomes: Vec<Result<()>> =
            tasks.par_iter_mut().with_max_len(1).map(|task| task.run(columns)).collect();
        outcomes.into_iter().collect::<Result<()>>()?;

        let mut pieces: Vec<Vec<_>> = (0..n_requests).map(|_| Vec::new()).collect();
        for task in tasks {
            pieces[task.first_request..]
                .iter_mut()
                .zip(task.outputs)
                .for_each(|(own, piece)| own.push(piece));
        }
        let merge_words = |pieces: Vec<(&mut [f64], CellsBuilder)>| {
            let mut cells = CellsBuilder::default();
            pieces.into_iter().for_each(|(values, words)| cells.absorb(words, values));
            cells
        };
        let mut cells: Vec<CellsBuilder> = pieces.into_par_iter().map(merge_words).collect();
        cells.iter_mut().zip(values).for_each(|(cells, values)| cells.values = values);
        self.batches.columns.table(n_rows, cells)
    }
}
