//! From a column's words to its categories.

use std::collections::HashMap;

use super::cells::{Cells, Word};
use super::inference::is_weak_missing_word;
use super::notes::ColumnNotes;
use super::plan::{ColumnContext, Kind};
use super::sample::is_value;
use crate::Column;
use crate::data::category_index::{CategoryIndex, Match, boolean, fuzzy_key, normalize_text};
use crate::notation::Notation;
use crate::text::{HAS_UNSEEN, quoted};

/// Among more categories than this, some are bound to look alike.
const MAX_COMPARED: usize = 1000;

/// The column of the distinct `texts`, sorted, and the index of each text in it; NaN for `None`.
pub(super) fn sorted_categories(name: &str, texts: &[Option<String>]) -> (Column, Vec<f64>) {
    let mut order: Vec<usize> = (0..texts.len()).filter(|&k| texts[k].is_some()).collect();
    order.sort_unstable_by_key(|&k| &texts[k]);
    let mut distinct = Vec::new();
    let mut ranks = vec![f64::NAN; texts.len()];
    for equal in order.chunk_by(|&a, &b| texts[a] == texts[b]) {
        equal.iter().for_each(|&k| ranks[k] = distinct.len() as f64);
        distinct.extend(&texts[equal[0]]);
    }
    (Column::categorical(name, distinct), ranks)
}

/// The column that has each cell's own text, and its values.
pub(super) fn verbatim(name: &str, cells: &Cells) -> (Column, Vec<f64>) {
    let (column, ranks) =
        sorted_categories(name, &Vec::from_iter(cells.words.iter().map(|word| Some(word.text.clone()))));
    (
        column,
        cells.values.iter().map(|&value| super::cells::code_of(value).map_or(value, |k| ranks[k])).collect(),
    )
}

/// If all `texts` are `true` or `false` in some letter case, gives each truth value the spelling that comes first.
pub(super) fn unify_booleans(texts: &mut [Option<String>]) {
    if texts.iter().flatten().all(|text| boolean(text).is_some()) {
        let mut firsts = HashMap::new();
        for text in texts.iter_mut().flatten() {
            *text = firsts.entry(boolean(text)).or_insert_with(|| text.clone()).clone();
        }
    }
}

/// The categorical column of `words`, its notation, and each word's index in it.
pub(super) fn of(
    words: &[Word],
    context: &ColumnContext,
    notes: &mut ColumnNotes,
) -> (Column, Notation, Vec<f64>) {
    let mut notation = Notation::default();
    let texts = match context.plan.known.as_ref().and_then(Column::categories) {
        Some(known) => as_known(words, known, context, notes),
        None => {
            let texts = as_written(words, context);
            notation.missing_unless_quoted = missing_unless_quoted(words, &texts);
            if !context.plan.is_free_text() {
                notes.extend(lookalikes(words, &texts, context).map(|note| ("alike", note.into())));
            }
            texts
        }
    };
    let (column, ranks) = sorted_categories(context.name, &texts);
    (if context.plan.is_free_text() { column.with_texts_of(&column) } else { column }, notation, ranks)
}

fn as_written(words: &[Word], context: &ColumnContext) -> Vec<Option<String>> {
    let missing = &context.plan.missing;
    let among_values = context.plan.kind == Kind::Classes
        && words.iter().any(|word| is_value(word.trimmed()))
        && words
            .iter()
            .map(Word::trimmed)
            .all(|text| is_value(text) || is_weak_missing_word(text) || missing.contains(text));
    let text = |word: &Word| {
        let text = normalize_text(context.unguarded(word.trimmed()));
        let in_quotes = word.quoted && context.quotes_mark_text && !missing.is_named(&text);
        let is_missing = missing.contains(&text) || (among_values && is_weak_missing_word(&text));
        (in_quotes || !is_missing).then_some(text)
    };
    let mut texts: Vec<_> = words.iter().map(text).collect();
    unify_booleans(&mut texts);
    texts
}

/// The words that are a category in some cells and missing in others.
fn missing_unless_quoted(words: &[Word], texts: &[Option<String>]) -> Vec<String> {
    let in_quotes: Vec<&String> =
        words.iter().zip(texts).filter(|(word, _)| word.quoted).flat_map(|(_, text)| text).collect();
    let is_also_bare = |text: &&String| words.iter().any(|word| !word.quoted && word.trimmed() == *text);
    in_quotes.into_iter().filter(is_also_bare).cloned().collect()
}

fn lookalikes(words: &[Word], texts: &[Option<String>], context: &ColumnContext) -> Option<String> {
    if words.len() > MAX_COMPARED {
        return None;
    }
    let mut firsts = HashMap::new();
    let mut pairs =
        (0..words.len()).filter_map(|k| Some((*firsts.entry(fuzzy_key(texts[k].as_ref()?)).or_insert(k), k)));
    let (a, b) = pairs.find(|&(a, b)| texts[a] != texts[b])?;
    let name = quoted(context.name);
    let a = context.cite(&words[a]);
    let b = context.cite(&words[b]);
    Some(format!(
        "column {name} has both {a} and {b}, which count as different; spell them alike if they are the same"
    ))
}

/// Each word as the one of a model's `known` categories that it stands for, if there is one.
fn as_known(
    words: &[Word],
    known: &[String],
    context: &ColumnContext,
    notes: &mut ColumnNotes,
) -> Vec<Option<String>> {
    let plan = context.plan;
    let name = quoted(context.name);
    let index = CategoryIndex::new(known);
    let bare_missing = plan.saved().map_or(&[][..], |saved| &saved.missing_unless_quoted);
    let mut texts = Vec::with_capacity(words.len());
    let mut respelled = None;
    let mut unseen = None;
    for word in words {
        let text = word.trimmed();
        if plan.missing.is_named(text) || (!word.quoted && bare_missing.iter().any(|missing| missing == text))
        {
            texts.push(None);
            continue;
        }
        let found = [context.unguarded(text), text].map(|text| index.find(text, &plan.missing));
        let exact = found.into_iter().find(|found| matches!(found, Match::Exact(_)));
        texts.push(match exact.unwrap_or(found[0]) {
            Match::Exact(code) => Some(known[code].clone()),
            Match::Alike(code) => {
                if boolean(text).is_none() {
                    respelled.get_or_insert((word, &known[code]));
                }
                Some(known[code].clone())
            }
            Match::Missing => None,
            Match::Unseen => {
                unseen.get_or_insert(word);
                Some(normalize_text(context.unguarded(text)))
            }
        });
    }
    if let Some((word, own)) = respelled {
        notes.push((
            "alike",
            format!("column {name}: {} is taken as the model's {}", context.cite(word), quoted(own)).into(),
        ));
    }
    if let Some(word) = unseen {
        notes.push(("unseen", format!("column {name} {HAS_UNSEEN}, such as {}", context.cite(word)).into()));
    }
    texts
}
