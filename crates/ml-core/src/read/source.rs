//! From bytes to text, a slab at a time.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use memchr::{memchr_iter, memrchr};

use super::{Limits, Reader};
use crate::{Error, ErrorKind, Result};

const SLAB_BYTES: usize = 2 << 20;

/// How files begin that people take for tables, and what they are.
const OTHER_FILES: [(&[u8], &str); 11] = [
    (b"PK\x03\x04", "an Excel workbook or a zip archive"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook"),
    (b"PAR1\x15", "a Parquet file"),
    (b"%PDF-", "a PDF document"),
    (b"\x89MLMODEL", "a model file"),
    (b"\xfd7zXZ", "compressed with xz"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd"),
    (b"<!DOCTYPE", "a web page"),
    (b"<?xml", "XML"),
    (b"{\"", "JSON"),
    (b"[{", "JSON"),
];

pub(super) type Source<'a> = Box<dyn Read + 'a>;

/// The text that has been read and not yet parsed. It starts at a record.
pub(super) struct Slab<'a> {
    source: io::Take<Source<'a>>,
    pub(super) limits: Limits,
    pub(super) text: Vec<u8>,
    pub(super) exhausted: bool,
    pub(super) first_line: usize,
    pub(super) newline: u8,
}

impl<'a> Slab<'a> {
    /// Undoes gzip and the encoding, and passes the lines to be skipped. Batches hold little at a time, so the limit on
    /// decompressed size applies only to a file that is read `whole`.
    pub(super) fn open(source: Source<'a>, reader: &Reader, whole: bool) -> Result<Self> {
        let encoding = reader.encoding.as_ref().map(|label| {
            Encoding::for_label_no_replacement(label.as_bytes())
                .ok_or_else(|| Error::setting("encoding", label, "a label such as windows-1252 or utf-16le"))
        });
        let mut source = BufReader::new(source);
        let gzipped = source.fill_buf().map_err(unreadable)?.starts_with(b"\x1f");
        let bytes: Source = if gzipped { Box::new(MultiGzDecoder::new(source)) } else { Box::new(source) };
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(encoding.transpose()?).bom_override(true).utf8_passthru(true).strip_bom(true);
        let most = if gzipped && whole { reader.limits.decompressed_bytes } else { u64::MAX };
        let source = (Box::new(decoder.build(bytes)) as Source).take(most.saturating_add(1));

        let limits = reader.limits;
        let mut slab =
            Self { source, limits, text: Vec::new(), exhausted: false, first_line: 1, newline: b'\n' };
        slab.fill()?;
        let start = &slab.text[..slab.text.len().min(1 << 16)];
        require_text(start)?;
        if memchr_iter(b'\r', start).count() > 2 * memchr_iter(b'\n', start).count() + 1
            || !start.contains(&b'\n') && start.contains(&b'\r')
        {
            slab.newline = b'\r';
        }
        while slab.first_line <= reader.skip_rows.unwrap_or(0) && slab.whole_lines()? > 0 {
            let last = reader.skip_rows.unwrap_or(0) - slab.first_line;
            let end = memchr_iter(slab.newline, &slab.text).nth(last).map(|k| k + 1);
            let end = end.map_or_else(|| slab.whole_lines(), Ok)?;
            slab.consume(end);
        }
        Ok(slab)
    }

    /// Reads on. A record longer than the slab doubles it.
    pub(super) fn fill(&mut self) -> Result<()> {
        if self.text.len() > self.limits.record_bytes() {
            let what = "the row does not end (is a quote never closed?)";
            return Err(self.limits.long_cell(what).at(format!("line {}", self.first_line)));
        }
        let wanted = SLAB_BYTES.max(self.text.len());
        self.text.reserve(wanted);
        let mut next = self.source.by_ref().take(wanted as u64);
        self.exhausted = next.read_to_end(&mut self.text).map_err(unreadable)? < wanted;
        if self.source.limit() == 0 {
            return Err(self.limits.large_file());
        }
        Ok(())
    }

    /// The length of the whole lines at hand, after reading on if there are none; 0 at the end of the file.
    pub(super) fn whole_lines(&mut self) -> Result<usize> {
        loop {
            match memrchr(self.newline, &self.text) {
                _ if self.exhausted => return Ok(self.text.len()),
                Some(last) => return Ok(last + 1),
                None => self.fill()?,
            }
        }
    }

    /// Passes the lines at hand to `visit`, trimmed and numbered, until it returns false. False at the end of the file.
    pub(super) fn take_lines(&mut self, mut visit: impl FnMut(&str, usize) -> Result<bool>) -> Result<bool> {
        let (length, mut taken) = (self.whole_lines()?, 0);
        for (line, number) in
            self.text[..length].split_inclusive(|&b| b == self.newline).zip(self.first_line..)
        {
            taken += line.len();
            let more = utf8(line).and_then(|line| visit(line.trim(), number));
            if !more.map_err(|error| error.at(format!("line {number}")))? {
                break;
            }
        }
        self.consume(taken);
        Ok(length > 0)
    }

    pub(super) fn consume(&mut self, length: usize) {
        self.consume_up_to(length, self.line_at(length));
    }

    /// For a caller that has counted the lines.
    pub(super) fn consume_up_to(&mut self, length: usize, next_line: usize) {
        self.first_line = next_line;
        self.text.drain(..length);
    }

    pub(super) fn line_at(&self, offset: usize) -> usize {
        self.first_line + memchr_iter(self.newline, &self.text[..offset]).count()
    }
}

fn require_text(start: &[u8]) -> Result<()> {
    if let Some((_, what)) = OTHER_FILES.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Err(malformed(format!("this is {what}; give the table as CSV, ARFF or LIBSVM text")));
    }
    if 5 * memchr_iter(0, start).count() > start.len() {
        return Err(malformed("this is not UTF-8 text; if it is UTF-16, pass `--encoding utf-16le`"));
    }
    Ok(())
}

fn unreadable(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::UnexpectedEof | io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
            malformed(format!("the gzip data are damaged or cut short ({cause}); copy the file again"))
        }
        _ => Error::new(ErrorKind::Io, format!("reading failed: {cause}")),
    }
}

pub(super) fn malformed(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Parse, message)
}

pub(super) fn utf8(bytes: &[u8]) -> Result<&str> {
    std::str::from_utf8(bytes).map_err(|_| {
        malformed(
            "the text is not UTF-8; name its encoding, such as `--encoding windows-1252` for Excel's CSV",
        )
    })
}
