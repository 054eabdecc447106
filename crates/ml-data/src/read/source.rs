//! What a format takes and what it gives.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use super::Reader;
use super::arrivals::Arrivals;
use super::decode::unreadable;
use super::dialect::Dialect;
use super::slab::Slab;
use crate::{Error, Result, Table};

pub(super) const BUFFER_BYTES: usize = 64 << 10;
/// A format is recognised by at most this much text.
const START_BYTES: usize = 1 << 18;

/// An open file of some format.
pub(super) trait TableSource {
    /// The next rows, which may be none, and whether there may be more.
    fn next_batch(&mut self) -> Result<(Table, bool)>;

    /// Every row. It is called in place of `next_batch`, and only if the input is [`Seekable`].
    fn read_all(self: Box<Self>) -> Result<Table>;
}

/// Bytes that can be read again and in any order.
#[derive(Clone)]
pub(super) enum Seekable<'a> {
    File(Arc<Path>),
    Memory(&'a [u8]),
}

#[cfg(any(feature = "arrow", feature = "xlsx"))]
pub(super) trait ReadSeek: Read + io::Seek {}

#[cfg(any(feature = "arrow", feature = "xlsx"))]
impl<T: Read + io::Seek> ReadSeek for T {}

/// Bytes in their order.
pub(super) struct ByteStream<'a> {
    pub(super) bytes: BufReader<Box<dyn Read + 'a>>,
    /// The pipe that they come from, if its rows are wanted as they arrive.
    pub(super) arrivals: Option<Arrivals>,
}

impl<'a> ByteStream<'a> {
    fn new(bytes: impl Read + 'a) -> Self {
        Self { bytes: BufReader::with_capacity(BUFFER_BYTES, Box::new(bytes)), arrivals: None }
    }
}

/// The bytes of a file. They are decoded as text only once a format asks for that.
pub(super) struct Input<'a> {
    stream: ByteStream<'a>,
    seekable: Option<Seekable<'a>>,
    is_read_whole: bool,
    /// Once this is open, it has taken over `stream`.
    text: Option<Slab<'a>>,
}

impl<'a> Input<'a> {
    /// To be read whole.
    pub(super) fn open(seekable: Seekable<'a>) -> Result<Self> {
        let stream = match &seekable {
            Seekable::File(path) => ByteStream::new(open_file(path)?),
            Seekable::Memory(bytes) => ByteStream::new(*bytes),
        };
        Ok(Self { stream, seekable: Some(seekable), is_read_whole: true, text: None })
    }

    pub(super) fn in_batches(self) -> Self {
        Self { is_read_whole: false, ..self }
    }

    pub(super) fn stream(bytes: impl Read + 'a) -> Self {
        Self { stream: ByteStream::new(bytes), seekable: None, is_read_whole: false, text: None }
    }

    pub(super) fn arriving(bytes: impl Read + Send + 'static) -> Result<Self> {
        let arrivals = Arrivals::new(bytes).map_err(unreadable)?;
        let mut input = Self::stream(arrivals.clone());
        input.stream.arrivals = Some(arrivals);
        Ok(input)
    }

    /// `None` for a stream.
    pub(super) fn seekable(&self) -> Option<Seekable<'a>> {
        self.seekable.clone()
    }

    #[cfg(any(feature = "arrow", feature = "jsonl"))]
    pub(super) fn is_read_whole(&self) -> bool {
        self.is_read_whole
    }

    /// The first bytes, which stay unread. There are none once the text was asked for.
    pub(super) fn peek_bytes(&mut self) -> Result<&[u8]> {
        self.stream.bytes.fill_buf().map_err(unreadable)
    }

    #[cfg(feature = "arrow")]
    pub(super) fn into_bytes(self) -> impl Read + 'a {
        self.stream.bytes
    }

    /// Those of a stream are read into memory first.
    #[cfg(any(feature = "arrow", feature = "xlsx"))]
    pub(super) fn into_seekable_bytes(mut self) -> Result<Box<dyn ReadSeek + 'a>> {
        Ok(match self.seekable {
            Some(Seekable::File(path)) => Box::new(BufReader::new(open_file(&path)?)),
            Some(Seekable::Memory(bytes)) => Box::new(io::Cursor::new(bytes)),
            None => {
                let mut bytes = Vec::new();
                self.stream.bytes.read_to_end(&mut bytes).map_err(unreadable)?;
                Box::new(io::Cursor::new(bytes))
            }
        })
    }

    /// The start of the text, which stays unread.
    pub(super) fn peek_text(&mut self, reader: &Reader) -> Result<&str> {
        let mut slab = self.take_text(reader)?;
        // What a pipe has given so far may say nothing yet.
        while slab.is_paused && slab.text.lines().all(is_remark) {
            slab.fill()?;
        }
        let text = &self.text.insert(slab).text;
        Ok(&text[..text.floor_char_boundary(START_BYTES)])
    }

    /// The text: decompressed, decoded, and past the lines to be skipped.
    pub(super) fn into_text(mut self, reader: &Reader) -> Result<Slab<'a>> {
        self.take_text(reader)
    }

    fn take_text(&mut self, reader: &Reader) -> Result<Slab<'a>> {
        if let Some(slab) = self.text.take() {
            return Ok(slab);
        }
        let stream = std::mem::replace(&mut self.stream, ByteStream::new(io::empty()));
        Slab::open(stream, reader, self.is_read_whole)
    }
}

/// Whether `line` is blank, or begins as a comment or a code fence does.
pub(super) fn is_remark(line: &str) -> bool {
    line.trim().is_empty() || Dialect::starts_like_comment(line.as_bytes(), 0)
}

pub(super) fn open_file(path: &Path) -> Result<File> {
    File::open(path).map_err(|cause| Error::io("read", path, &cause))
}
