//! Cutting delimited text into records and cells.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memrchr};

const QUOTE: u8 = b'"';

/// The text of a cell, copied only if it held a doubled quote.
pub(super) type Cell<'t> = Cow<'t, [u8]>;

/// A fault at a byte `offset`, which the caller turns into a line number.
pub(super) struct Fault {
    pub(super) offset: usize,
    pub(super) message: String,
}

/// A quote opens a quoted cell only as its first character after padding; elsewhere it is text.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dialect {
    pub(super) separator: u8,
    pub(super) newline: u8,
}

impl Dialect {
    /// The separator that is most frequent outside quotes on the first line; a tie goes to the comma.
    pub(super) fn detect(text: &[u8]) -> Self {
        let newline =
            if memchr(b'\n', text).is_none() && memchr(b'\r', text).is_some() { b'\r' } else { b'\n' };
        let (mut counts, mut quoted) = ([0usize; 256], false);
        for &byte in text.iter().skip_while(|byte| matches!(byte, b'\n' | b'\r')) {
            match byte {
                QUOTE => quoted = !quoted,
                _ if quoted => {}
                _ if byte == newline => break,
                _ => counts[usize::from(byte)] += 1,
            }
        }
        let separator = [b'|', b';', b'\t', b','].into_iter().max_by_key(|&byte| counts[usize::from(byte)]);
        Self { separator: separator.unwrap_or(b','), newline }
    }

    #[inline]
    fn is_padding(self, byte: u8) -> bool {
        matches!(byte, b' ' | b'\t' | b'\r') && !self.ends_cell(byte)
    }

    #[inline]
    pub(super) fn ends_cell(self, byte: u8) -> bool {
        byte == self.separator || byte == self.newline
    }

    /// The first position from `at` on that is not padding.
    #[inline]
    pub(super) fn skip_padding(self, text: &[u8], mut at: usize) -> usize {
        while text.get(at).is_some_and(|&byte| self.is_padding(byte)) {
            at += 1;
        }
        at
    }

    /// The position after the line at `at`, if that line is blank.
    #[inline]
    pub(super) fn blank_line(self, text: &[u8], at: usize) -> Option<usize> {
        let end = self.skip_padding(text, at);
        text.get(end).is_none_or(|&byte| byte == self.newline).then_some(end + 1)
    }

    pub(super) fn count_lines(self, text: &[u8]) -> usize {
        memchr_iter(self.newline, text).count()
    }

    /// The cell at `at` without quotes or padding, and the position of the separator, newline or end after it.
    #[inline]
    pub(super) fn cell(self, text: &[u8], at: usize) -> Result<(Cell<'_>, usize), Fault> {
        let start = self.skip_padding(text, at);
        if text.get(start) != Some(&QUOTE) {
            let end =
                text[start..].iter().position(|&byte| self.ends_cell(byte)).map_or(text.len(), |k| start + k);
            return Ok((text[start..end].trim_ascii_end().into(), end));
        }
        let fault = |message: &str| Fault { offset: start, message: message.to_owned() };
        let close = closing_quote(text, start)
            .ok_or_else(|| fault("a quote is never closed; close it or remove it"))?;
        let end = self.skip_padding(text, close + 1);
        if text.get(end).is_some_and(|&byte| !self.ends_cell(byte)) {
            return Err(fault("text follows a closing quote; write a quote inside a quoted cell twice"));
        }
        let inner = text[start + 1..close].trim_ascii();
        if !inner.contains(&QUOTE) {
            return Ok((inner.into(), end));
        }
        let mut second = true;
        let unescaped = inner.iter().copied().filter(|&byte| {
            second ^= byte == QUOTE;
            byte != QUOTE || second
        });
        Ok((unescaped.collect(), end))
    }

    /// The cells of the record at `at`, and the position after it.
    pub(super) fn record(self, text: &[u8], mut at: usize) -> Result<(Vec<Cell<'_>>, usize), Fault> {
        let mut cells = Vec::new();
        loop {
            let (cell, end) = self.cell(text, at)?;
            cells.push(cell);
            at = end + 1;
            if text.get(end) != Some(&self.separator) {
                return Ok((cells, at.min(text.len())));
            }
        }
    }

    /// Ends of records about `spacing` bytes apart, the last being that of the last whole record in `text`.
    pub(super) fn record_ends(self, text: &[u8], spacing: usize) -> Vec<usize> {
        let (mut ends, mut last, mut from) = (Vec::new(), 0, 0);
        loop {
            // Between `from` and the next quoted cell, every newline ends a record.
            let open =
                memchr_iter(QUOTE, &text[from..]).map(|k| from + k).find(|&k| self.starts_cell(text, k));
            let plain = &text[..open.unwrap_or(text.len())];
            loop {
                let earliest = from.max(ends.last().unwrap_or(&0) + spacing);
                let Some(k) = plain.get(earliest..).and_then(|rest| memchr(self.newline, rest)) else {
                    break;
                };
                ends.push(earliest + k + 1);
            }
            last = memrchr(self.newline, &plain[from..]).map_or(last, |k| from + k + 1);
            let Some(close) = open.and_then(|open| closing_quote(text, open)) else { break };
            from = close + 1;
        }
        if last > *ends.last().unwrap_or(&0) {
            ends.push(last);
        }
        ends
    }

    fn starts_cell(self, text: &[u8], at: usize) -> bool {
        text[..at].iter().rfind(|&&byte| !self.is_padding(byte)).is_none_or(|&byte| self.ends_cell(byte))
    }
}

/// The first quote after `open` that is not doubled.
fn closing_quote(text: &[u8], open: usize) -> Option<usize> {
    let mut from = open + 1;
    loop {
        let quote = from + memchr(QUOTE, &text[from..])?;
        if text.get(quote + 1) != Some(&QUOTE) {
            return Some(quote);
        }
        from = quote + 2;
    }
}

/// The cell as text.
pub(super) fn utf8(cell: &[u8], offset: usize) -> Result<&str, Fault> {
    let fault = |_| Fault { offset, message: "the text is not UTF-8; save the file as UTF-8".to_owned() };
    std::str::from_utf8(cell).map_err(fault)
}
