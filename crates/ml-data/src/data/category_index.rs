//! Finding a cell's category among those that a model knows. Files and tables built in code share these rules.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::OnceLock;

use unicode_normalization::UnicodeNormalization;

use crate::notation::MissingWords;

/// `text` without the differences that nobody sees: padding, line ends, no-break spaces, and how accents are composed.
pub(crate) fn normalize_text(text: &str) -> String {
    let text = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{feff}' | '\u{200b}'));
    let text: String =
        if text.is_ascii() { text.to_owned() } else { text.replace('\u{a0}', " ").nfc().collect() };
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

/// `true` or `false` in any letter case.
pub(crate) fn boolean(text: &str) -> Option<bool> {
    [false, true].into_iter().find(|&truth| text.eq_ignore_ascii_case(if truth { "true" } else { "false" }))
}

/// What is left of a category when case, spacing, a final point and the spelling of a number are ignored.
pub(crate) fn fuzzy_key(text: &str) -> String {
    let folded = normalize_text(text).nfkc().collect::<String>().to_lowercase();
    let bare = folded.trim_matches('\'').trim_end_matches('.').trim_start_matches('#');
    let core = bare.split_whitespace().collect::<Vec<_>>().join(" ");
    // Long codes differ in digits that a float does not hold.
    match core.parse::<f64>() {
        Ok(number) if core.len() < 16 => (number + 0.0).to_string(),
        _ => core,
    }
}

/// The ways to write the two sides of a yes-or-no column, as their [`fuzzy_key`].
const TRUTH_WORDS: [[&str; 2]; 5] = [["false", "true"], ["no", "yes"], ["0", "1"], ["f", "t"], ["n", "y"]];

/// What a cell is to a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Match {
    Exact(usize),
    /// The only category that the cell is another spelling of.
    Alike(usize),
    Missing,
    Unseen,
}

pub(crate) struct CategoryIndex<'a> {
    categories: Cow<'a, [String]>,
    exact: HashMap<Cow<'a, str>, usize>,
    /// By [`fuzzy_key`]; `None` where several categories share one.
    alike: OnceLock<HashMap<String, Option<usize>>>,
}

impl<'a> CategoryIndex<'a> {
    pub(crate) fn new(categories: &'a [String]) -> Self {
        let exact = categories.iter().map(Cow::from).zip(0..).collect();
        Self { categories: categories.into(), exact, alike: OnceLock::new() }
    }

    /// An index with its own copy of the `categories`.
    pub(crate) fn owning(categories: &[String]) -> Self {
        let exact = categories.iter().cloned().map(Cow::from).zip(0..).collect();
        Self { categories: categories.to_vec().into(), exact, alike: OnceLock::new() }
    }

    pub(crate) fn find(&self, cell: &str, missing: &MissingWords) -> Match {
        if let Some(&code) = self.exact.get(cell) {
            return Match::Exact(code);
        }
        let cell = normalize_text(cell);
        if let Some(&code) = self.exact.get(cell.as_str()) {
            return Match::Exact(code);
        }
        if missing.contains(&cell) {
            return Match::Missing;
        }
        match self.alike.get_or_init(|| self.by_fuzzy_key()).get(&fuzzy_key(&cell)) {
            Some(&Some(code)) => Match::Alike(code),
            _ => Match::Unseen,
        }
    }

    fn by_fuzzy_key(&self) -> HashMap<String, Option<usize>> {
        let mut alike = HashMap::new();
        for (code, category) in self.categories.iter().enumerate() {
            alike.entry(fuzzy_key(category)).and_modify(|only| *only = None).or_insert(Some(code));
        }
        let codes_of = |pair: &[&str; 2]| pair.map(|word| alike.get(word).copied().flatten());
        let is_whole_column =
            |codes: &[Option<usize>; 2]| codes.iter().flatten().count() == self.categories.len();
        // A lone `F` or `N` need not be the side of anything.
        let pairs = if self.categories.len() == 2 { &TRUTH_WORDS[..] } else { &TRUTH_WORDS[..2] };
        if let Some(codes) = pairs.iter().map(codes_of).find(is_whole_column) {
            for pair in TRUTH_WORDS {
                alike.extend(pair.map(str::to_owned).into_iter().zip(codes));
            }
        }
        alike
    }
}
