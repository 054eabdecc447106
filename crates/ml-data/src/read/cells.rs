//! The cells of one column before their meaning is known: plain numbers, and codes for the distinct words.

use foldhash::HashMap;

/// Words are stored among the numbers as NaNs with these upper bits, and their code in the lower 32.
const WORD: u64 = 0x7ff8_0001 << 32;

/// In front of a word's text, this says that it stood in quotes. No UTF-8 text holds this byte.
pub(super) const QUOTED: u8 = 0xff;

#[inline]
pub(super) fn word(code: u32) -> f64 {
    f64::from_bits(WORD | u64::from(code))
}

#[inline]
pub(super) fn code_of(value: f64) -> Option<usize> {
    (value.to_bits() >> 32 == WORD >> 32).then_some(value.to_bits() as u32 as usize)
}

#[derive(Default)]
pub(super) struct CellsBuilder {
    /// A number, NaN for an empty cell, or a [`word`].
    pub(super) values: Vec<f64>,
    codes: HashMap<Box<[u8]>, u32>,
}

impl CellsBuilder {
    /// The value that stands for `text`. Codes follow the order in which words first appear.
    pub(super) fn word(&mut self, text: &[u8]) -> f64 {
        let next = self.codes.len() as u32;
        word(self.codes.get(text).copied().unwrap_or_else(|| *self.codes.entry(text.into()).or_insert(next)))
    }

    /// Takes over the words of `other`, and recodes the `values` that refer to them.
    #[cfg(feature = "parquet")]
    pub(super) fn absorb(&mut self, other: Self, values: &mut [f64]) {
        if other.codes.is_empty() {
            return;
        }
        let mut in_order = Vec::from_iter(other.codes);
        in_order.sort_unstable_by_key(|&(_, code)| code);
        let recode = |(text, _)| {
            let next = self.codes.len() as u32;
            word(*self.codes.entry(text).or_insert(next))
        };
        let recoded: Vec<f64> = in_order.into_iter().map(recode).collect();
        if (0..).zip(&recoded).any(|(code, &new)| code_of(new) != Some(code)) {
            values.iter_mut().for_each(|value| *value = code_of(*value).map_or(*value, |code| recoded[code]));
        }
    }

    pub(super) fn build(self) -> Cells {
        let Self { mut values, codes } = self;
        values.shrink_to_fit();
        let mut words = vec![Word::default(); codes.len()];
        for (text, code) in codes {
            let quoted = text.first() == Some(&QUOTED);
            let text = String::from_utf8(text[usize::from(quoted)..].to_vec()).unwrap_or_default();
            words[code as usize] = Word { text, quoted, count: 0, row: 0 };
        }
        if !words.is_empty() {
            count_words(&values, &mut words);
        }
        Cells { values, words }
    }
}

/// Sets each word's count and first row.
fn count_words(values: &[f64], words: &mut [Word]) {
    /// Neighbouring rows take turns among counters, since adding to the same one has to wait.
    const COUNTERS: usize = 4;
    let mut counts = vec![[0; COUNTERS]; words.len()];
    for (row, &value) in values.iter().enumerate().rev() {
        if let Some(code) = code_of(value) {
            counts[code][row % COUNTERS] += 1;
            words[code].row = row;
        }
    }
    words.iter_mut().zip(counts).for_each(|(word, counts)| word.count = counts.iter().sum());
}

/// A distinct cell that was not parsed as a plain number.
#[derive(Clone, Default)]
pub(super) struct Word {
    /// With any padding that its quotes held.
    pub(super) text: String,
    /// Whether it is a missing word in quotes, which may be meant as text.
    pub(super) quoted: bool,
    pub(super) count: usize,
    /// Where it first appears.
    pub(super) row: usize,
}

impl Word {
    pub(super) fn trimmed(&self) -> &str {
        self.text.trim()
    }
}

pub(super) struct Cells {
    pub(super) values: Vec<f64>,
    pub(super) words: Vec<Word>,
}

impl Cells {
    pub(super) fn plain_numbers(&self) -> impl Iterator<Item = f64> {
        self.values.iter().copied().filter(|value| !value.is_nan())
    }

    /// Whole runs are tested without a branch, so that the loop vectorises.
    pub(super) fn has_plain_numbers(&self) -> bool {
        self.values.chunks(256).any(|run| run.iter().fold(false, |found, value| found | !value.is_nan()))
    }

    pub(super) fn remove_last_row(&mut self) {
        if let Some(code) = self.values.pop().and_then(code_of) {
            self.words[code].count -= 1;
            // A word that is in the last row alone has the last code.
            self.words.pop_if(|word| word.count == 0);
        }
    }

    /// The values, with each word replaced by its entry in `word_values`.
    pub(super) fn into_values(mut self, word_values: &[f64]) -> Vec<f64> {
        if !self.words.is_empty() {
            self.values
                .iter_mut()
                .for_each(|value| *value = code_of(*value).map_or(*value, |code| word_values[code]));
        }
        self.values
    }
}
