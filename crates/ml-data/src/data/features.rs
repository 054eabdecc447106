//! The one concrete type of input data.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use faer::MatRef;
use rayon::prelude::*;

use super::dense::{Dense, Element, Lines, Positions};
use super::sparse::{Csr, SparseRows};
use super::{Matrix, Schema, check_indices};
use crate::{Error, Result};

/// Rows of input values with their [`Schema`]: a cheaply cloned view of dense or sparse storage.
///
/// NaN is a missing value. Selecting rows, or columns of dense data, copies no values. Algorithms read blocks
/// of rows or whole columns and need not know the element type or memory order. The reading methods panic on a
/// range or buffer that does not fit, as slices do.
///
/// ```
/// use ml_data::Features;
///
/// let by_rows = Features::from_row_major(&[1.0, 2.0, 3.0, 4.0], 2)?;
/// let sparse = Features::from_csr(&[0, 2, 4], &[0, 1, 0, 1], &[1.0, 2.0, 3.0, 4.0], 2)?;
/// assert_eq!(by_rows.to_matrix(), sparse.to_matrix());
/// assert_eq!(*by_rows.select_rows(&[1, 1, 0])?.column(0), [3.0, 3.0, 1.0]);
/// # Ok::<(), ml_data::Error>(())
/// ```
#[derive(Clone)]
pub struct Features<'a> {
    storage: Storage<'a>,
    schema: Schema,
    n_rows: usize,
    rows: Option<Arc<[usize]>>,
    /// Always `None` for sparse storage.
    columns: Option<Arc<[usize]>>,
}

/// [`Features`] that borrow nothing, as transforms return them.
pub type OwnedFeatures = Features<'static>;

#[derive(Clone)]
enum Storage<'a> {
    F64(Dense<'a, f64>),
    F32(Dense<'a, f32>),
    Sparse(Arc<Csr<'a>>),
}

fn row_count(n_values: usize, n_columns: usize) -> Result<usize> {
    if n_columns == 0 || !n_values.is_multiple_of(n_columns) {
        return Err(Error::data(format!(
            "{n_values} values do not fill rows of {n_columns} columns; check the shape"
        )));
    }
    Ok(n_values / n_columns)
}

impl<'a> Features<'a> {
    fn whole(storage: Storage<'a>, n_rows: usize, schema: Schema) -> Self {
        Self { storage, schema, n_rows, rows: None, columns: None }
    }

    /// Borrows `values`, row after row.
    pub fn from_row_major(values: &'a [f64], n_columns: usize) -> Result<Self> {
        Ok(MatRef::from_row_major_slice(values, row_count(values.len(), n_columns)?, n_columns).into())
    }

    /// Borrows `values`, column after column.
    pub fn from_column_major(values: &'a [f64], n_columns: usize) -> Result<Self> {
        Ok(MatRef::from_column_major_slice(values, row_count(values.len(), n_columns)?, n_columns).into())
    }

    /// Borrows single-precision `values`, row after row.
    pub fn from_row_major_f32(values: &'a [f32], n_columns: usize) -> Result<Self> {
        Ok(MatRef::from_row_major_slice(values, row_count(values.len(), n_columns)?, n_columns).into())
    }

    /// Borrows single-precision `values`, column after column.
    pub fn from_column_major_f32(values: &'a [f32], n_columns: usize) -> Result<Self> {
        Ok(MatRef::from_column_major_slice(values, row_count(values.len(), n_columns)?, n_columns).into())
    }

    /// Borrows an array of rows.
    pub fn from_rows<const COLUMNS: usize>(rows: &'a [[f64; COLUMNS]]) -> Self {
        MatRef::from_row_major_slice(rows.as_flattened(), rows.len(), COLUMNS).into()
    }

    /// Borrows one column.
    pub fn from_column(values: &'a [f64]) -> Self {
        MatRef::from_column_major_slice(values, values.len(), 1).into()
    }

    /// Borrows compressed sparse rows: row `i` has the entries `offsets[i]..offsets[i + 1]` of `columns` and
    /// `values`, with sorted column indices. Entries that are not stored are 0, not missing values.
    pub fn from_csr(
        offsets: &'a [usize],
        columns: &'a [u32],
        values: &'a [f64],
        n_columns: usize,
    ) -> Result<Self> {
        let csr = Csr::new(offsets.into(), columns.into(), values.into(), n_columns)?;
        Ok(Self::sparse(csr, Schema::anonymous(n_columns)))
    }

    /// As [`from_csr`](Self::from_csr), taking ownership.
    pub fn from_owned_csr(
        offsets: Vec<usize>,
        columns: Vec<u32>,
        values: Vec<f64>,
        n_columns: usize,
    ) -> Result<Self> {
        let csr = Csr::new(offsets.into(), columns.into(), values.into(), n_columns)?;
        Ok(Self::sparse(csr, Schema::anonymous(n_columns)))
    }

    fn sparse(csr: Csr<'a>, schema: Schema) -> Self {
        let n_rows = csr.n_rows();
        Self::whole(Storage::Sparse(Arc::new(csr)), n_rows, schema)
    }

    /// Takes ownership of `columns`, each `n_rows` long. Columns given as `Arc`s are shared, not copied.
    pub fn from_columns<C: Into<Arc<Vec<f64>>>>(
        n_rows: usize,
        columns: impl IntoIterator<Item = C>,
    ) -> Result<Self> {
        let columns: Arc<[Arc<Vec<f64>>]> = columns.into_iter().map(Into::into).collect();
        if let Some(j) = columns.iter().position(|column| column.len() != n_rows) {
            let place = j + 1;
            let found = columns[j].len();
            return Err(Error::data(format!(
                "column {place} has {found} values; every column needs {n_rows}"
            )));
        }
        let schema = Schema::anonymous(columns.len());
        Ok(Self::whole(
            Storage::F64(Dense { lines: Lines::Separate(columns), lines_are_rows: false }),
            n_rows,
            schema,
        ))
    }

    /// The same values under `schema`, whose categorical columns must hold category indices or missing values.
    pub fn with_schema(mut self, schema: Schema) -> Result<Self> {
        if schema.n_columns() != self.n_columns() {
            let described = schema.n_columns();
            let found = self.n_columns();
            return Err(Error::data(format!(
                "the schema describes {described} columns, but the data have {found}"
            )));
        }
        self.schema = schema;
        self.check_category_indices()?;
        Ok(self)
    }

    /// For callers that know the kinds to agree.
    pub(crate) fn renamed(&self, schema: &Schema) -> Self {
        Self { schema: schema.clone(), ..self.clone() }
    }

    /// The number of rows.
    #[inline]
    pub fn n_rows(&self) -> usize {
        self.n_rows
    }

    /// The number of columns.
    #[inline]
    pub fn n_columns(&self) -> usize {
        self.schema.n_columns()
    }

    /// The names and kinds of the columns.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The index that row `i` had before any selection.
    #[inline]
    pub fn source_row(&self, i: usize) -> usize {
        self.rows.as_ref().map_or(i, |rows| rows[i])
    }

    /// A view of the given rows, which may repeat.
    pub fn select_rows(&self, rows: &[usize]) -> Result<Self> {
        check_indices(rows, self.n_rows, "row")?;
        let composed = rows.iter().map(|&i| self.source_row(i)).collect();
        Ok(Self { n_rows: rows.len(), rows: Some(composed), ..self.clone() })
    }

    /// A view of the given distinct columns. Sparse entries are copied.
    pub fn select_columns(&self, columns: &[usize]) -> Result<Self> {
        let schema = self.schema.select(columns)?;
        if let Some(sparse) = self.sparse_rows() {
            return Ok(Self::sparse(sparse.copy(Some(columns)), schema));
        }
        let composed = columns.iter().map(|&j| self.source_column(j)).collect();
        Ok(Self { schema, columns: Some(composed), ..self.clone() })
    }

    fn source_column(&self, j: usize) -> usize {
        self.columns.as_ref().map_or(j, |columns| columns[j])
    }

    /// The stored entries, if the storage is sparse.
    pub fn sparse_rows(&self) -> Option<SparseRows<'_>> {
        match &self.storage {
            Storage::Sparse(csr) => Some(SparseRows { csr, selection: self.rows.as_deref() }),
            _ => None,
        }
    }

    /// Whether the storage is sparse.
    pub fn is_sparse(&self) -> bool {
        matches!(self.storage, Storage::Sparse(_))
    }

    /// Whether reading a whole column is cheap; otherwise prefer blocks of rows.
    pub fn is_column_major(&self) -> bool {
        match &self.storage {
            Storage::F64(dense) => !dense.lines_are_rows,
            Storage::F32(dense) => !dense.lines_are_rows,
            Storage::Sparse(_) => false,
        }
    }

    fn read<U: Element>(
        &self,
        rows: Range<usize>,
        columns: Range<usize>,
        as_rows: bool,
        out: &mut [U],
        stride: usize,
    ) {
        assert!(rows.end <= self.n_rows && columns.end <= self.n_columns(), "block out of range");
        let rows = Positions::new(self.rows.as_deref(), rows);
        let picked = Positions::new(self.columns.as_deref(), columns.clone());
        match &self.storage {
            Storage::F64(dense) => dense.read(rows, picked, as_rows, out, stride),
            Storage::F32(dense) => dense.read(rows, picked, as_rows, out, stride),
            Storage::Sparse(csr) => {
                SparseRows { csr, selection: None }.read(rows, columns, as_rows, out, stride)
            }
        }
    }

    /// Copies `rows` to the start of `out`, row after row.
    pub fn read_rows(&self, rows: Range<usize>, out: &mut [f64]) {
        self.read(rows, 0..self.n_columns(), true, out, self.n_columns());
    }

    /// As [`read_rows`](Self::read_rows), rounding to single precision.
    pub fn read_rows_f32(&self, rows: Range<usize>, out: &mut [f32]) {
        self.read(rows, 0..self.n_columns(), true, out, self.n_columns());
    }

    /// Copies the block of `rows` and `columns` to `out`, column after column, the columns starting `stride` apart.
    pub fn read_columns(&self, rows: Range<usize>, columns: Range<usize>, out: &mut [f64], stride: usize) {
        self.read(rows, columns, false, out, stride);
    }

    /// Column `j` where it is stored contiguously as `f64`.
    pub fn borrowed_column(&self, j: usize) -> Option<&[f64]> {
        match &self.storage {
            Storage::F64(dense) if !dense.lines_are_rows && self.rows.is_none() => {
                Some(dense.line(self.source_column(j)))
            }
            _ => None,
        }
    }

    /// Column `j`, borrowed where the storage allows.
    pub fn column(&self, j: usize) -> Cow<'_, [f64]> {
        self.borrowed_column(j).map(Cow::Borrowed).unwrap_or_else(|| {
            let mut column = vec![0.0; self.n_rows];
            self.read_columns(0..self.n_rows, j..j + 1, &mut column, self.n_rows);
            Cow::Owned(column)
        })
    }

    /// Column `j` for [`from_columns`](Self::from_columns), shared where the storage allows.
    pub fn shared_column(&self, j: usize) -> Arc<Vec<f64>> {
        match &self.storage {
            Storage::F64(Dense { lines: Lines::Separate(columns), .. }) if self.rows.is_none() => {
                columns[self.source_column(j)].clone()
            }
            _ => Arc::new(self.column(j).into_owned()),
        }
    }

    /// A dense copy.
    pub fn to_matrix(&self) -> Matrix {
        const BLOCK: usize = 256;
        let width = self.n_columns().max(1);
        let mut matrix = Matrix::zeros(self.n_rows, self.n_columns());
        matrix.as_mut_slice().par_chunks_mut(BLOCK * width).enumerate().for_each(|(b, out)| {
            self.read_rows(b * BLOCK..b * BLOCK + out.len() / width, out);
        });
        matrix
    }

    /// The same features without a borrow. Dense storage that is already owned is shared.
    pub fn to_owned_features(&self) -> OwnedFeatures {
        let shared = match &self.storage {
            Storage::F64(dense) => dense.shared().map(Storage::F64),
            Storage::F32(dense) => dense.shared().map(Storage::F32),
            Storage::Sparse(_) => None,
        };
        let schema = self.schema.clone();
        match (shared, self.sparse_rows()) {
            (Some(storage), _) => Features {
                storage,
                schema,
                n_rows: self.n_rows,
                rows: self.rows.clone(),
                columns: self.columns.clone(),
            },
            (None, Some(sparse)) => Features::sparse(sparse.copy(None), schema),
            (None, None) => Features::from(self.to_matrix()).renamed(&schema),
        }
    }
}

/// Borrows the view, unless neither its rows nor its columns are contiguous.
impl<'a> From<MatRef<'a, f64>> for Features<'a> {
    fn from(view: MatRef<'a, f64>) -> Self {
        Self::whole(Storage::F64(Dense::from_view(view)), view.nrows(), Schema::anonymous(view.ncols()))
    }
}

/// Borrows the view, unless neither its rows nor its columns are contiguous.
impl<'a> From<MatRef<'a, f32>> for Features<'a> {
    fn from(view: MatRef<'a, f32>) -> Self {
        Self::whole(Storage::F32(Dense::from_view(view)), view.nrows(), Schema::anonymous(view.ncols()))
    }
}

impl<'a> From<&'a Matrix> for Features<'a> {
    fn from(matrix: &'a Matrix) -> Self {
        matrix.view().into()
    }
}

impl From<Matrix> for Features<'_> {
    fn from(matrix: Matrix) -> Self {
        let n_rows = matrix.n_rows();
        let length = matrix.n_columns();
        let lines = Lines::Packed { values: Arc::new(matrix.into_vec()), length };
        Self::whole(Storage::F64(Dense { lines, lines_are_rows: true }), n_rows, Schema::anonymous(length))
    }
}

impl fmt::Debug for Features<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Features({} × {}{})",
            self.n_rows,
            self.n_columns(),
            if self.is_sparse() { ", sparse" } else { "" }
        )
    }
}
