//! A file's text, a slab at a time.

use memchr::{memchr_iter, memrchr};

use super::decode::{Stop, Text};
use super::source::ByteStream;
use super::{Limits, Reader};
use crate::Result;

const SLAB_BYTES: usize = 2 << 20;

/// The text that has been read and not yet parsed. It starts at a record.
pub(super) struct Slab<'a> {
    source: Text<'a>,
    pub(super) limits: Limits,
    pub(super) text: String,
    pub(super) exhausted: bool,
    /// Whether the text ends where it does because a pipe had no more for now.
    pub(super) is_paused: bool,
    pub(super) first_line: usize,
    pub(super) newline: u8,
    /// The slab after this one, once it has been read ahead, and what ended that reading.
    next_text: String,
    next_stop: Option<Result<Stop>>,
}

impl<'a> Slab<'a> {
    /// Passes the lines to be skipped.
    pub(super) fn open(source: ByteStream<'a>, reader: &Reader, whole: bool) -> Result<Self> {
        let limits = reader.limits;
        let mut source = Text::open(source, reader.encoding.as_deref(), limits, whole)?;
        let mut text = String::new();
        let stop = source.read(SLAB_BYTES, &mut text)?;
        let newline = line_end(text.as_bytes());
        let mut slab = Self {
            source,
            limits,
            text,
            exhausted: false,
            is_paused: false,
            first_line: 1,
            newline,
            next_text: String::new(),
            next_stop: None,
        };
        // NUL decodes, but no table begins with it.
        if slab.bytes().iter().take_while(|&&byte| byte != newline).any(|&byte| byte == 0) {
            return Err(slab.source.wrong_encoding().at("line 1"));
        }
        slab.stopped(stop)?;
        let skipped = reader.skip_rows.unwrap_or(0);
        while slab.first_line <= skipped && slab.whole_lines()? > 0 {
            let end = memchr_iter(newline, slab.bytes()).nth(skipped - slab.first_line).map(|k| k + 1);
            let end = end.map_or_else(|| slab.whole_lines(), Ok)?;
            slab.consume(end);
        }
        Ok(slab)
    }

    pub(super) fn bytes(&self) -> &[u8] {
        self.text.as_bytes()
    }

    /// Reads on. A record longer than the slab doubles it.
    pub(super) fn fill(&mut self) -> Result<()> {
        if self.text.len() > self.limits.record_bytes() {
            let what = "the row does not end (is a quote never closed?)";
            return Err(self.limits.long_cell(what).at(format!("line {}", self.first_line)));
        }
        let stop = self.source.read(SLAB_BYTES.max(self.text.len()), &mut self.text)?;
        self.stopped(stop)
    }

    fn stopped(&mut self, stop: Stop) -> Result<()> {
        self.exhausted = matches!(stop, Stop::End);
        self.is_paused = matches!(stop, Stop::Paused);
        match stop {
            Stop::Malformed => {
                Err(self.source.wrong_encoding().at(format!("line {}", self.line_at(self.text.len()))))
            }
            Stop::Enough | Stop::Paused | Stop::End => Ok(()),
        }
    }

    /// The length of the whole lines at hand, after reading on if there are none; 0 at the end of the file.
    pub(super) fn whole_lines(&mut self) -> Result<usize> {
        loop {
            match memrchr(self.newline, self.bytes()) {
                _ if self.exhausted => return Ok(self.text.len()),
                Some(last) => return Ok(last + 1),
                None => self.fill()?,
            }
        }
    }

    /// Passes the lines at hand to `visit`, trimmed and numbered, until it returns false. False at the end of the file.
    pub(super) fn take_lines(&mut self, mut visit: impl FnMut(&str, usize) -> Result<bool>) -> Result<bool> {
        let length = self.whole_lines()?;
        let mut taken = 0;
        for (line, number) in
            self.text[..length].split_inclusive(char::from(self.newline)).zip(self.first_line..)
        {
            taken += line.len();
            if !visit(line.trim(), number).map_err(|error| error.at(format!("line {number}")))? {
                break;
            }
        }
        self.consume(taken);
        Ok(length > 0)
    }

    pub(super) fn consume(&mut self, length: usize) {
        self.first_line = self.line_at(length);
        self.text.drain(..length);
    }

    /// Runs `work` on the text, while this thread reads the slab that starts `length` bytes into it.
    pub(super) fn read_ahead_during<T: Send>(
        &mut self,
        length: usize,
        work: impl FnOnce(&[u8]) -> T + Send,
    ) -> T {
        let mut outcome = None;
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| outcome = Some(work(self.text.as_bytes())));
            self.next_text.clear();
            self.next_text.push_str(&self.text[length..]);
            let stop = if self.exhausted {
                Ok(Stop::End)
            } else {
                self.source.read(SLAB_BYTES, &mut self.next_text)
            };
            self.next_stop = Some(stop);
        });
        outcome.expect("a scope waits for its work")
    }

    /// Moves on to the slab that was read ahead, which starts on `first_line`.
    pub(super) fn advance(&mut self, first_line: usize) -> Result<()> {
        let stop = self.next_stop.take().expect("the next slab was read ahead");
        std::mem::swap(&mut self.text, &mut self.next_text);
        self.first_line = first_line;
        self.stopped(stop?)
    }

    pub(super) fn line_at(&self, offset: usize) -> usize {
        self.first_line + memchr_iter(self.newline, &self.bytes()[..offset]).count()
    }
}

/// A carriage return if that is what ends most lines, and otherwise a line feed.
fn line_end(text: &[u8]) -> u8 {
    let start = &text[..text.len().min(1 << 16)];
    let n_returns = memchr_iter(b'\r', start).count();
    let n_feeds = memchr_iter(b'\n', start).count();
    if n_returns > 2 * n_feeds + 1 || (n_feeds == 0 && n_returns > 0) { b'\r' } else { b'\n' }
}
