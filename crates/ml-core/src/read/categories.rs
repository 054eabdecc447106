//! From a column's words to its categories.

use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use super::column::{Remarks, Rules, Word};
use crate::Column;
use crate::text::quoted;

/// Among more categories than this, some are bound to look alike.
const MOST_COMPARED: usize = 1000;

/// `text` without the differences that nobody sees: padding, line ends, no-break spaces, and how accents are composed.
pub(super) fn tidy(text: &str) -> String {
    let text = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{feff}' | '\u{200b}'));
    let text: String =
        if text.is_ascii() { text.to_owned() } else { text.replace('\u{a0}', " ").nfc().collect() };
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

pub(super) fn boolean(text: &str) -> Option<bool> {
    [false, true].into_iter().find(|&truth| text.eq_ignore_ascii_case(if truth { "true" } else { "false" }))
}

/// The tidy `texts`, with `true` and `false` in lower case if there is nothing else.
pub(super) fn spellings<'t>(texts: impl Iterator<Item = &'t str> + Clone) -> Vec<String> {
    let booleans = texts.clone().all(|text| boolean(text).is_some());
    texts.map(|text| if booleans { text.to_ascii_lowercase() } else { tidy(text) }).collect()
}

/// The column of the distinct `texts`, sorted, and the index of each text in it.
pub(super) fn ranked(name: &str, texts: &[String]) -> (Column, Vec<f64>) {
    let mut order: Vec<usize> = (0..texts.len()).collect();
    order.sort_unstable_by_key(|&k| &texts[k]);
    let (mut distinct, mut ranks) = (Vec::new(), vec![0.0; texts.len()]);
    for equal in order.chunk_by(|&a, &b| texts[a] == texts[b]) {
        equal.iter().for_each(|&k| ranks[k] = distinct.len() as f64);
        distinct.push(&texts[equal[0]]);
    }
    (Column::categorical(name, distinct), ranks)
}

/// What is left of a category when slips of typing are ignored.
fn likeness(text: &str) -> String {
    let folded = text.nfkc().collect::<String>().to_lowercase();
    let core =
        folded.trim_end_matches('.').trim_start_matches('#').split_whitespace().collect::<Vec<_>>().join(" ");
    // Long codes differ in digits that a float does not hold.
    core.parse::<f64>().ok().filter(|_| core.len() < 16).map_or(core, |number| number.to_string())
}

/// The categorical column of `words`, and each word's index in it.
pub(super) fn of(words: &[Word], rules: &Rules, notes: &mut Remarks) -> (Column, Vec<f64>) {
    let (mut texts, name) = (spellings(words.iter().map(|word| word.text.as_str())), quoted(rules.name));
    if let Some(known) = rules.known {
        let exact: HashSet<&String> = known.iter().collect();
        let alike = std::cell::LazyCell::new(|| {
            let mut alike = HashMap::new();
            known.iter().for_each(|own| {
                _ = alike.entry(likeness(own)).and_modify(|one| *one = None).or_insert(Some(own))
            });
            alike
        });
        let (mut matched, mut unseen) = (None, None);
        for (text, word) in texts.iter_mut().zip(words).filter(|(text, _)| !exact.contains(&**text)) {
            match alike.get(&likeness(text)).copied().flatten() {
                Some(own) => (matched, *text) = (matched.or(Some((word, own))), own.clone()),
                None => unseen = unseen.or(Some(word)),
            }
        }
        notes.extend(matched.map(|(word, own)| {
            ("alike", format!("column {name}: {} is taken as the model's {}", rules.cited(word), quoted(own)))
        }));
        notes.extend(unseen.map(|word| {
            (
                "unseen",
                format!("column {name} has values that the model never saw, such as {}", rules.cited(word)),
            )
        }));
    } else if words.len() <= MOST_COMPARED {
        let mut firsts = HashMap::new();
        let twins = (0..words.len()).map(|k| (*firsts.entry(likeness(&texts[k])).or_insert(k), k));
        notes.extend(twins.into_iter().find(|&(a, b)| texts[a] != texts[b]).map(|(a, b)| {
            let (a, b) = (rules.cited(&words[a]), rules.cited(&words[b]));
            ("alike", format!("column {name} has both {a} and {b}, which count as different; spell them alike if they are the same"))
        }));
    }
    ranked(rules.name, &texts)
}
