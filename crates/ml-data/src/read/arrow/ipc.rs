//! Arrow IPC files and streams. Each message is checked against the limits before arrow-ipc unpacks it.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::{Read, Seek, SeekFrom};
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_buffer::Buffer;
use arrow_ipc::reader::{read_dictionary, read_footer_length, read_record_batch};
use arrow_schema::SchemaRef;

use super::{ArrowColumns, ArrowSource, Rows};
use crate::containment::{self, contained};
use crate::read::source::{Input, ReadSeek, TableSource};
use crate::read::{Limits, Reader, declared};
use crate::{Error, Result};

const FORMAT: &str = "Arrow";
/// The length of the footer and the closing mark.
const TAIL_BYTES: usize = 10;

fn damaged(cause: impl Display) -> Error {
    containment::damaged(FORMAT, cause)
}

pub(in crate::read) fn open<'a>(mut input: Input<'a>, reader: &Reader) -> Result<Box<dyn TableSource + 'a>> {
    declared::refuse_layout_settings(reader, "an Arrow file", &[])?;
    let is_read_whole = input.is_read_whole();
    let (messages, schema) = if input.peek_bytes()?.starts_with(b"ARROW1") {
        let file = input.into_seekable_bytes()?;
        contained(FORMAT, || Messages::of_file(file))?
    } else {
        contained(FORMAT, || Messages::of_stream(Box::new(input.into_bytes())))?
    };
    let columns = ArrowColumns::of_schema(reader, &schema)?;
    let requested = columns.requested();
    let mut projection = requested.clone();
    projection.dedup();
    let mut decoder = Decoder {
        messages,
        schema,
        requested,
        projection,
        dictionaries: HashMap::new(),
        limits: reader.limits,
        is_read_whole,
        n_rows: 0,
        n_unpacked_bytes: 0,
    };
    let rows = std::iter::from_fn(move || contained(FORMAT, || decoder.next_rows()).transpose());
    Ok(Box::new(ArrowSource::new(columns, rows)))
}

/// The flatbuffer that describes a message, and its body.
struct Message {
    header: Vec<u8>,
    body: Buffer,
}

enum Messages<'a> {
    Stream(Box<dyn Read + 'a>),
    /// With the offsets of the dictionaries and then of the record batches.
    File(Box<dyn ReadSeek + 'a>, std::vec::IntoIter<i64>),
}

impl<'a> Messages<'a> {
    fn of_stream(mut stream: Box<dyn Read + 'a>) -> Result<(Self, SchemaRef)> {
        let first = read_message(&mut stream)?.ok_or_else(|| damaged("it is empty"))?;
        let header = arrow_ipc::root_as_message(&first.header).map_err(damaged)?;
        Ok((Self::Stream(stream), schema(header.header_as_schema())?))
    }

    fn of_file(mut file: Box<dyn ReadSeek + 'a>) -> Result<(Self, SchemaRef)> {
        let mut tail = [0; TAIL_BYTES];
        file.seek(SeekFrom::End(-(TAIL_BYTES as i64)))
            .and_then(|_| file.read_exact(&mut tail))
            .map_err(damaged)?;
        let length = read_footer_length(tail).map_err(damaged)? as i64;
        file.seek(SeekFrom::End(-(TAIL_BYTES as i64) - length)).map_err(damaged)?;
        let footer = read_bytes(&mut file, length)?;
        let footer = arrow_ipc::root_as_footer(&footer).map_err(damaged)?;
        let batches = footer.recordBatches().ok_or_else(|| damaged("it has no list of record batches"))?;
        let blocks = footer.dictionaries().into_iter().flatten().chain(batches);
        let offsets: Vec<i64> = blocks.map(|block| block.offset()).collect();
        Ok((Self::File(file, offsets.into_iter()), schema(footer.schema())?))
    }

    fn next(&mut self) -> Result<Option<Message>> {
        match self {
            Self::Stream(stream) => read_message(stream),
            Self::File(file, offsets) => {
                let Some(offset) = offsets.next() else { return Ok(None) };
                file.seek(SeekFrom::Start(offset as u64)).map_err(damaged)?;
                read_message(file)?.ok_or_else(|| damaged("a record batch is absent")).map(Some)
            }
        }
    }
}

fn schema(found: Option<arrow_ipc::Schema>) -> Result<SchemaRef> {
    let found = found.ok_or_else(|| damaged("it has no schema"))?;
    if !found.endianness().equals_to_target_endianness() {
        return Err(Error::unsupported("the Arrow file has another byte order; write it as Parquet"));
    }
    arrow_ipc::convert::try_fb_to_schema(found).map(Arc::new).map_err(damaged)
}

/// Memory grows with the bytes that are there, whatever `length` claims.
fn read_bytes(source: &mut dyn Read, length: i64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(u64::try_from(length).map_err(damaged)?).read_to_end(&mut bytes).map_err(damaged)?;
    if bytes.len() as i64 == length { Ok(bytes) } else { Err(damaged("it ends inside a message")) }
}

/// `None` at the end of a stream, which need not have its closing mark.
fn read_message(source: &mut dyn Read) -> Result<Option<Message>> {
    let mut length = [0; 4];
    if source.read(&mut length[..1]).map_err(damaged)? == 0 {
        return Ok(None);
    }
    source.read_exact(&mut length[1..]).map_err(damaged)?;
    if length == [0xff; 4] {
        source.read_exact(&mut length).map_err(damaged)?;
    }
    if length == [0; 4] {
        return Ok(None);
    }
    let header = read_bytes(source, i32::from_le_bytes(length).into())?;
    let body_length = arrow_ipc::root_as_message(&header).map_err(damaged)?.bodyLength();
    Ok(Some(Message { header, body: Buffer::from_vec(read_bytes(source, body_length)?) }))
}

struct Decoder<'a> {
    messages: Messages<'a>,
    schema: SchemaRef,
    requested: Vec<usize>,
    /// The requested columns, each once.
    projection: Vec<usize>,
    dictionaries: HashMap<i64, ArrayRef>,
    limits: Limits,
    is_read_whole: bool,
    /// These count what is in memory together: the file so far, or one message.
    n_rows: usize,
    n_unpacked_bytes: u64,
}

impl Decoder<'_> {
    fn next_rows(&mut self) -> Result<Option<Rows>> {
        while let Some(Message { header, body }) = self.messages.next()? {
            if !self.is_read_whole {
                self.n_rows = 0;
                self.n_unpacked_bytes = 0;
            }
            let header = arrow_ipc::root_as_message(&header).map_err(damaged)?;
            let version = header.version();
            if let Some(dictionary) = header.header_as_dictionary_batch() {
                self.count_unpacked(
                    dictionary.data().ok_or_else(|| damaged("a dictionary is absent"))?,
                    &body,
                )?;
                read_dictionary(&body, dictionary, &self.schema, &mut self.dictionaries, &version)
                    .map_err(damaged)?;
                continue;
            }
            let batch =
                header.header_as_record_batch().ok_or_else(|| damaged("a message is no record batch"))?;
            self.count_unpacked(batch, &body)?;
            self.n_rows = self.n_rows.saturating_add(usize::try_from(batch.length()).map_err(damaged)?);
            self.limits.check_cells(self.n_rows, self.requested.len())?;
            let projection = Some(&self.projection[..]);
            let batch = read_record_batch(
                &body,
                batch,
                self.schema.clone(),
                &self.dictionaries,
                projection,
                &version,
            )
            .map_err(damaged)?;
            let array = |j: &usize| batch.column(self.projection.partition_point(|own| own < j)).clone();
            return Ok(Some(Rows {
                n_rows: batch.num_rows(),
                arrays: self.requested.iter().map(array).collect(),
            }));
        }
        Ok(None)
    }

    /// A compressed buffer begins with the length that it unpacks to, or with -1 if it was left as it is.
    fn count_unpacked(&mut self, batch: arrow_ipc::RecordBatch, body: &[u8]) -> Result<()> {
        if batch.compression().is_none() {
            return Ok(());
        }
        for buffer in batch.buffers().into_iter().flatten().filter(|buffer| buffer.length() > 0) {
            let start = body.get(buffer.offset() as usize..).and_then(|bytes| bytes.first_chunk());
            let length =
                i64::from_le_bytes(*start.ok_or_else(|| damaged("a buffer lies outside its message"))?);
            self.n_unpacked_bytes = self.n_unpacked_bytes.saturating_add(length.max(0) as u64);
        }
        self.limits.check_unpacked(self.n_unpacked_bytes)
    }
}
