//! Gathering arrays into a table, whole or in batches.

use arrow_array::{Array, ArrayRef};
use rayon::prelude::*;

use super::cells::Converter;
use super::types::{Declared, declared_type};
use crate::containment::contained;
use crate::read::cells::CellsBuilder;
use crate::read::notes::RowLines;
use crate::read::source::TableSource;
use crate::read::typed::TypedFile;
use crate::read::{Limits, Reader};
use crate::stored_type::StoredType;
use crate::{Result, Table};

const BATCH_CELLS: usize = 1 << 18;
/// A wide table gets this many rows even so, since each batch has a cost for every column.
const MIN_BATCH_ROWS: usize = 256;

/// Some rows, with an array for each request.
pub(in crate::read) struct Rows {
    pub(in crate::read) n_rows: usize,
    pub(in crate::read) arrays: Vec<ArrayRef>,
}

impl Rows {
    fn slice(&self, start: usize, n_rows: usize) -> Self {
        Self { n_rows, arrays: self.arrays.iter().map(|array| array.slice(start, n_rows)).collect() }
    }
}

/// The columns of a file of Arrow's types.
pub(in crate::read) struct ArrowColumns {
    pub(in crate::read) file: TypedFile,
    /// That of each request.
    types: Vec<StoredType>,
    pub(in crate::read) limits: Limits,
    n_rows_before: usize,
}

impl ArrowColumns {
    pub(super) fn of_schema(reader: &Reader, schema: &arrow_schema::Schema) -> Result<Self> {
        let file = TypedFile::new(reader, schema.fields().iter().map(|field| field.name().as_str()))?;
        Self::new(file, reader.limits, |_, j| Ok(declared_type(schema.field(j).data_type())))
    }

    /// `declared` is asked only about the columns in use.
    pub(in crate::read) fn new(
        mut file: TypedFile,
        limits: Limits,
        declared: impl Fn(&TypedFile, usize) -> Result<Declared>,
    ) -> Result<Self> {
        let mut types = Vec::new();
        for request in file.requests.clone() {
            types.push(match declared(&file, request.column)? {
                Declared::Null => StoredType::Undeclared,
                Declared::Values(stored) => stored,
                Declared::Codes(stored) => {
                    file.declare_categorical(request.column);
                    stored
                }
                Declared::Unusable(what) => return Err(file.unusable(request.column, &what)),
            });
        }
        Ok(Self { file, types, limits, n_rows_before: 0 })
    }

    /// The file's column for each request, in order. One may come twice.
    pub(in crate::read) fn requested(&self) -> Vec<usize> {
        self.file.requests.iter().map(|request| request.column).collect()
    }

    pub(in crate::read) fn batch_rows(&self) -> usize {
        (BATCH_CELLS / self.types.len().max(1)).max(MIN_BATCH_ROWS)
    }

    /// Writes the cells of `array` for request `k` to `out`, and adds their words to `words`.
    pub(in crate::read) fn convert(
        &self,
        k: usize,
        array: &dyn Array,
        words: &mut CellsBuilder,
        out: &mut [f64],
    ) -> Result<()> {
        let request = self.file.requests[k];
        let as_text = self.file.wants_text(request);
        let mut converter = Converter { words, as_text, limits: self.limits, buffer: String::new() };
        contained("Arrow", || converter.convert(array, out))
            .map_err(|error| error.at(format!("column {}", self.file.quoted_name(request.column))))
    }

    fn no_cells(&self) -> Vec<CellsBuilder> {
        self.types.iter().map(|_| CellsBuilder::default()).collect()
    }

    fn append(&self, cells: &mut [CellsBuilder], rows: &Rows) -> Result<()> {
        let append = |(k, cells): (usize, &mut CellsBuilder)| {
            let mut values = std::mem::take(&mut cells.values);
            let start = values.len();
            values.resize(start + rows.n_rows, 0.0);
            self.convert(k, &rows.arrays[k], cells, &mut values[start..])?;
            cells.values = values;
            Ok(())
        };
        let tasks = cells.par_iter_mut().enumerate().with_min_len(TypedFile::requests_per_task(rows.n_rows));
        tasks.map(append).collect::<Vec<Result<()>>>().into_iter().collect()
    }

    /// The next `n_rows` of the file, from the cells of each request.
    pub(in crate::read) fn table(&mut self, n_rows: usize, cells: Vec<CellsBuilder>) -> Result<Table> {
        let lines = RowLines::of_rows(self.n_rows_before);
        self.n_rows_before += n_rows;
        self.file.table(n_rows, cells.into_iter().zip(self.types.iter().copied()).collect(), &lines)
    }
}

/// A table from a series of arrays.
pub(in crate::read) struct ArrowSource<'a> {
    pub(in crate::read) columns: ArrowColumns,
    rows: Box<dyn Iterator<Item = Result<Rows>> + 'a>,
    /// What the last batch left of its arrays.
    rest: Option<Rows>,
}

impl<'a> ArrowSource<'a> {
    pub(in crate::read) fn new(columns: ArrowColumns, rows: impl Iterator<Item = Result<Rows>> + 'a) -> Self {
        Self { columns, rows: Box::new(rows), rest: None }
    }
}

impl TableSource for ArrowSource<'_> {
    fn next_batch(&mut self) -> Result<(Table, bool)> {
        let mut cells = self.columns.no_cells();
        let Some(rows) = self.rest.take().map(Ok).or_else(|| self.rows.next()).transpose()? else {
            return Ok((self.columns.table(0, cells)?, false));
        };
        let n_rows = rows.n_rows.min(self.columns.batch_rows());
        if n_rows < rows.n_rows {
            self.rest = Some(rows.slice(n_rows, rows.n_rows - n_rows));
        }
        self.columns.append(&mut cells, &rows.slice(0, n_rows))?;
        Ok((self.columns.table(n_rows, cells)?, true))
    }

    fn read_all(mut self: Box<Self>) -> Result<Table> {
        let mut cells = self.columns.no_cells();
        let mut n_rows = 0;
        for rows in &mut self.rows {
            let rows = rows?;
            self.columns.append(&mut cells, &rows)?;
            n_rows += rows.n_rows;
        }
        self.columns.table(n_rows, cells)
    }
}
