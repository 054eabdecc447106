//! The pages of a row group, checked before the parquet crate allocates by the sizes that they claim.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use parquet::arrow::arrow_reader::RowGroups;
use parquet::basic::Encoding;
use parquet::column::page::{Page, PageIterator, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;

use crate::read::Limits;
use crate::read::source::open_file;

pub(super) const NO_HEADER: &str = "a page has no header";
/// A page of this size is taken even if its column claims less, which some writers get wrong.
const ALWAYS_PLAUSIBLE_BYTES: u64 = 16 << 20;
/// In Thrift's compact form, the start of the next field if that is a 32-bit integer.
const NEXT_INTEGER_FIELD: u8 = 0x15;
/// Two such fields take at most this.
const HEADER_START_BYTES: u64 = 12;

/// Where a file's bytes are.
pub(super) enum Storage {
    File(Arc<Path>),
    Memory(Bytes),
}

impl Storage {
    /// A file is opened anew, since one handle has one position for all threads.
    pub(super) fn open(&self) -> crate::Result<Opened> {
        Ok(match self {
            Self::File(path) => Opened::File(open_file(path)?),
            Self::Memory(bytes) => Opened::Memory(bytes.clone()),
        })
    }
}

pub(super) enum Opened {
    File(File),
    Memory(Bytes),
}

impl Length for Opened {
    fn len(&self) -> u64 {
        match self {
            Self::File(file) => Length::len(file),
            Self::Memory(bytes) => Length::len(bytes),
        }
    }
}

impl ChunkReader for Opened {
    type T = Box<dyn Read>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        Ok(match self {
            Self::File(file) => Box::new(file.get_read(start)?),
            Self::Memory(bytes) => Box::new(bytes.get_read(start)?),
        })
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        match self {
            Self::File(file) => file.get_bytes(start, length),
            Self::Memory(bytes) => bytes.get_bytes(start, length),
        }
    }
}

/// The bytes of one column. The crate asks for a `Read` only to parse the header of a page.
struct CheckedHeaders {
    bytes: Arc<Opened>,
    max_page_bytes: u64,
}

impl Length for CheckedHeaders {
    fn len(&self) -> u64 {
        self.bytes.len()
    }
}

impl ChunkReader for CheckedHeaders {
    type T = Box<dyn Read>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        let mut rest = self.bytes.get_read(start)?;
        let mut header = Vec::new();
        rest.by_ref().take(HEADER_START_BYTES).read_to_end(&mut header)?;
        match unpacked_size(&header) {
            Some(size) if size <= self.max_page_bytes => Ok(Box::new(Cursor::new(header).chain(rest))),
            Some(size) => {
                Err(fault(format!("a page claims {size} bytes, more than its column or the limit")))
            }
            None => Err(fault(NO_HEADER)),
        }
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        self.bytes.get_bytes(start, length)
    }
}

fn fault(what: impl Into<String>) -> ParquetError {
    ParquetError::General(what.into())
}

/// Takes an unsigned LEB128 number off the front of `bytes`.
fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let length = bytes.iter().take(10).position(|byte| byte & 0x80 == 0)? + 1;
    let digits = bytes.split_off(..length)?;
    Some(digits.iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & 0x7f)))
}

/// The second field of a page's header, after its type. Thrift keeps the sign in the lowest bit.
fn unpacked_size(mut header: &[u8]) -> Option<u64> {
    let mut field = || {
        header = header.strip_prefix(&[NEXT_INTEGER_FIELD])?;
        varint(&mut header)
    };
    field()?;
    Some(field()? >> 1)
}

/// The pages of one column, whose counts of values are possible.
struct CheckedPages {
    pages: SerializedPageReader<CheckedHeaders>,
    is_optional: bool,
    n_rows: u64,
}

impl CheckedPages {
    fn is_possible(&self, page: &Page) -> bool {
        let n_values = u64::from(page.num_values());
        let levels_bytes = match page {
            // Each entry takes at least a bit.
            Page::DictionaryPage { buf, .. } => return n_values <= 8 * buf.len() as u64,
            Page::DataPage { buf, .. } if self.is_optional => {
                buf.first_chunk().map_or(0, |length| 4 + u64::from(u32::from_le_bytes(*length)))
            }
            Page::DataPage { .. } => 0,
            Page::DataPageV2 { def_levels_byte_len, rep_levels_byte_len, .. } => {
                u64::from(*def_levels_byte_len) + u64::from(*rep_levels_byte_len)
            }
        };
        // These begin with the sizes of their blocks, and then count their strings again.
        let counts_again =
            matches!(page.encoding(), Encoding::DELTA_LENGTH_BYTE_ARRAY | Encoding::DELTA_BYTE_ARRAY);
        let mut values = page.buffer().get(levels_bytes as usize..).unwrap_or_default();
        let n_strings = std::iter::from_fn(|| varint(&mut values)).nth(2).filter(|_| counts_again);
        n_values <= self.n_rows && n_strings.is_none_or(|n_strings| n_strings <= n_values)
    }
}

impl PageReader for CheckedPages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        match self.pages.get_next_page()? {
            Some(page) if !self.is_possible(&page) => {
                Err(fault("a page claims more values than it can hold"))
            }
            page => Ok(page),
        }
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.pages.skip_next_page()
    }
}

impl Iterator for CheckedPages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Result<Page>> {
        self.get_next_page().transpose()
    }
}

/// The crate takes a series of row groups for each column. This has one.
struct OneChunk(Option<Box<dyn PageReader>>);

impl Iterator for OneChunk {
    type Item = Result<Box<dyn PageReader>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.take().map(Ok)
    }
}

impl PageIterator for OneChunk {}

pub(super) struct CheckedRowGroup<'a> {
    bytes: Arc<Opened>,
    metadata: &'a ParquetMetaData,
    row_group: &'a RowGroupMetaData,
    limits: Limits,
}

impl<'a> CheckedRowGroup<'a> {
    pub(super) fn new(bytes: Opened, metadata: &'a ParquetMetaData, index: usize, limits: Limits) -> Self {
        Self { bytes: Arc::new(bytes), metadata, row_group: metadata.row_group(index), limits }
    }
}

impl RowGroups for CheckedRowGroup<'_> {
    fn num_rows(&self) -> usize {
        self.row_group.num_rows() as usize
    }

    fn column_chunks(&self, leaf: usize) -> Result<Box<dyn PageIterator>> {
        let chunk = self.row_group.columns().get(leaf).ok_or_else(|| fault("a row group lacks a column"))?;
        let plausible_bytes = (chunk.uncompressed_size().max(0) as u64).max(ALWAYS_PLAUSIBLE_BYTES);
        let max_page_bytes = plausible_bytes.min(self.limits.decompressed_bytes);
        let headers = Arc::new(CheckedHeaders { bytes: self.bytes.clone(), max_page_bytes });
        let pages = CheckedPages {
            pages: SerializedPageReader::new(headers, chunk, self.num_rows(), None)?,
            is_optional: chunk.column_descr().max_def_level() > 0,
            n_rows: self.num_rows() as u64,
        };
        Ok(Box::new(OneChunk(Some(Box::new(pages)))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(std::iter::once(self.row_group))
    }

    fn metadata(&self) -> &ParquetMetaData {
        self.metadata
    }
}
