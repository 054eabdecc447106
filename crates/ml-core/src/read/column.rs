//! Gathering one column from the chunks, and deciding its kind.

use std::collections::HashMap;

use super::chunk::Chunk;
use crate::text::{counted, quoted};
use crate::{Column, Error, ErrorKind, Result};

#[derive(Default)]
pub(super) struct ColumnBuilder {
    pub(super) values: Vec<f64>,
    codes: HashMap<Box<[u8]>, u32>,
    n_words: usize,
    /// The line and text of the first word.
    first_word: Option<(usize, String)>,
}

impl ColumnBuilder {
    /// Appends column `j` of `chunk`. `line_at` turns an offset in the chunk's text into a line number.
    pub(super) fn append(&mut self, chunk: &Chunk, j: usize, line_at: &dyn Fn(usize) -> usize) {
        let cells = chunk.values.chunks_exact(chunk.words.len()).map(|row| row[j]);
        let Some(words) = &chunk.words[j] else { return self.values.extend(cells) };
        // Codes follow the map's order here, and `finish` replaces them by sorted ones.
        let mut own_codes = vec![0.0; words.codes.len()];
        for (word, &code) in &words.codes {
            let next = self.codes.len() as u32;
            let own = self
                .codes
                .get(&**word)
                .copied()
                .unwrap_or_else(|| *self.codes.entry((**word).into()).or_insert(next));
            own_codes[code as usize] = f64::from(own);
            if code == 0 && self.first_word.is_none() {
                self.first_word =
                    Some((line_at(words.first_offset), String::from_utf8_lossy(word).into_owned()));
            }
        }
        self.n_words += words.count;
        self.values.extend(cells.map(|code| recoded(code, &own_codes)));
    }

    /// Whether numbers stand among the words, so that the column has to be read again as text.
    ///
    /// So few words that they look like slips are an error.
    pub(super) fn is_mixed(&self, name: &str) -> Result<bool> {
        let Some((line, word)) = &self.first_word else { return Ok(false) };
        let n_numbers = self.values.iter().filter(|v| !v.is_nan()).count() - self.n_words;
        if n_numbers >= 9 * self.n_words || (self.n_words == 1 && n_numbers >= 3) {
            let (name, word, words) = (quoted(name), quoted(word), counted(self.n_words, "word"));
            let message = format!(
                "line {line}: column {name} holds {word}, and has {words} among {n_numbers} numbers; \
                 correct them, or declare the column categorical"
            );
            return Err(Error::new(ErrorKind::Parse, message));
        }
        Ok(n_numbers > 0)
    }

    pub(super) fn finish(mut self, name: &str, is_text: bool) -> (Column, Vec<f64>) {
        self.values.shrink_to_fit();
        if self.n_words == 0 && !is_text {
            return (Column::numeric(name), self.values);
        }
        let mut words: Vec<(Box<[u8]>, u32)> = self.codes.into_iter().collect();
        words.sort_unstable();
        let mut ranks = vec![0.0; words.len()];
        words.iter().enumerate().for_each(|(rank, (_, code))| ranks[*code as usize] = rank as f64);
        self.values.iter_mut().for_each(|code| *code = recoded(*code, &ranks));
        (Column::categorical(name, words.iter().map(|(word, _)| String::from_utf8_lossy(word))), self.values)
    }
}

/// A gap stays one. The numbers of a mixed column come out as some code, and are only counted.
fn recoded(code: f64, new_codes: &[f64]) -> f64 {
    if code.is_nan() { code } else { new_codes.get(code as usize).copied().unwrap_or(0.0) }
}
