//! From bytes to text: gzip, then the encoding.

use std::io::{self, BufRead, BufReader, Read};
use std::time::Instant;

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};
use flate2::bufread::GzDecoder;

use super::Limits;
use super::arrivals::Arrivals;
use super::notes::malformed;
use super::source::{BUFFER_BYTES, ByteStream};
use crate::{Error, ErrorKind, Message, Remedy, Result};

/// How files begin that people take for tables, and what they are.
const OTHER_FILES: [(&[u8], &str); 12] = [
    (b"PK\x03\x04", "an Excel workbook or a zip archive, and no text"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook of the old .xls kind, or one with a password"),
    (b"PAR1\x15", "a Parquet file, and no text"),
    (b"ARROW1\0\0", "an Arrow file, and no text"),
    (b"%PDF-", "a PDF document"),
    (b"\x89MLMODEL", "a model file"),
    (b"\xfd7zXZ", "compressed with xz"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd"),
    (b"<!DOCTYPE", "a web page"),
    (b"<?xml", "XML"),
    (b"[\n", "a JSON list"),
    (b"[{", "a JSON list"),
];

/// What stopped [`Text::read`].
pub(super) enum Stop {
    Enough,
    /// A line has come from a pipe, which has no more for now.
    Paused,
    End,
    /// The next bytes are not text in the encoding.
    Malformed,
}

pub(super) struct Text<'a> {
    bytes: BufReader<Box<dyn Read + 'a>>,
    arrivals: Option<Arrivals>,
    decoder: Decoder,
    limits: Limits,
    bytes_left: u64,
}

impl<'a> Text<'a> {
    /// Batches hold little at a time, so the limit on decompressed size applies only to a file that is read `whole`.
    pub(super) fn open(
        source: ByteStream<'a>,
        label: Option<&str>,
        limits: Limits,
        whole: bool,
    ) -> Result<Self> {
        let encoding = match label {
            None => UTF_8,
            Some(label) => Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
                Error::setting("encoding", label, "a label such as windows-1252 or utf-16le")
            })?,
        };
        let ByteStream { mut bytes, mut arrivals } = source;
        let mut bytes_left = u64::MAX;
        if bytes.fill_buf().map_err(unreadable)?.starts_with(b"\x1f") {
            bytes = BufReader::with_capacity(BUFFER_BYTES, Box::new(Gzip(Some(GzDecoder::new(bytes)))));
            // Bytes that have arrived need not unpack to anything yet.
            arrivals = None;
            if whole {
                bytes_left = limits.decompressed_bytes;
            }
        }
        let start = bytes.fill_buf().map_err(unreadable)?;
        let start = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start);
        if let Some((_, what)) = OTHER_FILES.iter().find(|(magic, _)| start.starts_with(magic)) {
            return Err(malformed(format!(
                "this is {what}; give the table as CSV, ARFF, LIBSVM or JSON Lines, or as a Parquet, Arrow or .xlsx file that is not packed again"
            )));
        }
        Ok(Self { bytes, arrivals, decoder: encoding.new_decoder(), limits, bytes_left })
    }

    /// Appends at least `wanted` bytes of text to `out`, unless something stops it first.
    pub(super) fn read(&mut self, wanted: usize, out: &mut String) -> Result<Stop> {
        let start = out.len();
        let enough = start + wanted;
        let mut first_line_time = None;
        // A byte becomes at most three.
        let headroom = 3 * BUFFER_BYTES + 16;
        out.reserve(wanted + headroom);
        while out.len() < enough {
            let bytes = self.bytes.fill_buf().map_err(unreadable)?;
            let at_end = bytes.is_empty();
            let (outcome, n_read) = self.decoder.decode_to_string_without_replacement(bytes, out, at_end);
            self.bytes.consume(n_read);
            self.bytes_left =
                self.bytes_left.checked_sub(n_read as u64).ok_or_else(|| self.limits.large_file())?;
            match outcome {
                DecoderResult::Malformed(..) => return Ok(Stop::Malformed),
                DecoderResult::InputEmpty if at_end => return Ok(Stop::End),
                DecoderResult::InputEmpty | DecoderResult::OutputFull => {}
            }
            if let Some(arrivals) = &self.arrivals
                && self.bytes.buffer().is_empty()
                && out[start..].contains(['\n', '\r'])
                && arrivals.has_paused(*first_line_time.get_or_insert_with(Instant::now))
            {
                return Ok(Stop::Paused);
            }
        }
        Ok(Stop::Enough)
    }

    /// The error for bytes that are not text in the encoding.
    pub(super) fn wrong_encoding(&self) -> Error {
        let encoding = self.decoder.encoding().name();
        let message = Message::from(format!("the text is not {encoding}; name its encoding, such as "))
            .and(Remedy::Encoding("windows-1252"))
            .and(" for Excel's CSV or ")
            .and(Remedy::Encoding("utf-16le"));
        malformed(message)
    }
}

/// The members of a gzip file one after the other. Tapes and archives pad it with zeros, which gzip accepts.
struct Gzip<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for Gzip<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while let Some(mut member) = self.0.take() {
            let n_read = member.read(out)?;
            if n_read > 0 || out.is_empty() {
                self.0 = Some(member);
                return Ok(n_read);
            }
            let mut rest = member.into_inner();
            while let n_zeros @ 1.. = rest.fill_buf()?.iter().take_while(|&&byte| byte == 0).count() {
                rest.consume(n_zeros);
            }
            if !rest.fill_buf()?.is_empty() {
                self.0 = Some(GzDecoder::new(rest));
            }
        }
        Ok(0)
    }
}

pub(super) fn unreadable(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::UnexpectedEof | io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
            malformed(format!("the gzip data are damaged or cut short ({cause}); copy the file again"))
        }
        _ => Error::new(ErrorKind::Io, format!("reading failed: {cause}")),
    }
}
