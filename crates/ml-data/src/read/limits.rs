//! Sizes beyond which a file is refused.

use crate::{Error, ErrorKind, Message, Remedy, Result};

/// Sizes beyond which a file is refused, so that a wrong or hostile one cannot fill the memory.
///
/// ```
/// use ml_data::read::{Limits, Reader};
///
/// let refusal = Reader::new().limits(Limits::new().columns(2)).read_bytes(b"a,b,c\n1,2,3\n").unwrap_err();
/// assert_eq!(refusal.kind(), ml_data::ErrorKind::Limit);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    columns: Option<usize>,
    cell_bytes: usize,
    sparse_width: usize,
    pub(super) decompressed_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { columns: None, cell_bytes: 16 << 20, sparse_width: 1 << 22, decompressed_bytes: 4 << 30 }
    }
}

impl Limits {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The most columns (default 1,000,000, or for LIBSVM as many as [`sparse_width`](Self::sparse_width) allows).
    #[must_use]
    pub fn columns(self, columns: usize) -> Self {
        Self { columns: Some(columns), ..self }
    }

    /// The longest cell (default 16 MiB). A row may take this and 32 bytes for each allowed column.
    #[must_use]
    pub fn cell_bytes(self, cell_bytes: usize) -> Self {
        Self { cell_bytes, ..self }
    }

    /// The highest index in a LIBSVM file (default 4,194,304).
    #[must_use]
    pub fn sparse_width(self, sparse_width: usize) -> Self {
        Self { sparse_width: sparse_width.min(u32::MAX as usize - 2), ..self }
    }

    /// The most that a compressed file unpacks to if it is read whole (default 4 GiB): its text or pages, or the table at 8
    /// bytes a cell. In batches this limits only one page or record batch, and a workbook.
    #[must_use]
    pub fn decompressed_bytes(self, decompressed_bytes: u64) -> Self {
        Self { decompressed_bytes, ..self }
    }

    pub(super) fn record_bytes(self) -> usize {
        self.cell_bytes.saturating_add(self.max_columns().saturating_mul(32))
    }

    pub(super) fn max_columns(self) -> usize {
        self.columns.unwrap_or(1_000_000)
    }

    pub(super) fn check_columns(self, count: usize) -> Result<()> {
        if count <= self.max_columns() {
            return Ok(());
        }
        Err(exceeded(format!("the number of columns is above {}", self.max_columns()), Remedy::MaxColumns))
    }

    pub(super) fn check_sparse_columns(self, count: usize) -> Result<()> {
        if self.columns.is_some() { self.check_columns(count) } else { Ok(()) }
    }

    #[inline]
    pub(super) fn check_cell(self, length: usize) -> Result<()> {
        if length <= self.cell_bytes { Ok(()) } else { Err(self.long_cell("a cell is too long")) }
    }

    #[cfg(any(feature = "arrow", feature = "jsonl", feature = "xlsx"))]
    pub(super) fn check_unpacked(self, bytes: u64) -> Result<()> {
        if bytes <= self.decompressed_bytes { Ok(()) } else { Err(self.large_file()) }
    }

    /// A few bytes of a typed file can stand for any number of cells.
    #[cfg(any(feature = "arrow", feature = "jsonl"))]
    pub(super) fn check_cells(self, n_rows: usize, n_columns: usize) -> Result<()> {
        let row_bytes = (n_columns.max(1) * size_of::<f64>()) as u64;
        self.check_unpacked((n_rows as u64).saturating_mul(row_bytes))
    }

    pub(super) fn check_index(self, index: u64) -> Result<u32> {
        if index <= self.sparse_width as u64 {
            return Ok(index as u32);
        }
        Err(exceeded(format!("index {index} is above {}", self.sparse_width), Remedy::MaxSparseWidth))
    }

    pub(super) fn long_cell(self, what: &str) -> Error {
        exceeded(format!("{what}: the limit for a cell is {} bytes", self.cell_bytes), Remedy::MaxCellBytes)
    }

    pub(super) fn large_file(self) -> Error {
        exceeded(
            format!("the file unpacks to more than {} bytes", self.decompressed_bytes),
            Remedy::MaxDecompressedBytes,
        )
    }
}

fn exceeded(what: String, limit: Remedy) -> Error {
    Error::new(ErrorKind::Limit, Message::from(what).and("; if that is right, raise ").and(limit))
}
