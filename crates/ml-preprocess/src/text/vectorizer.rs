//! From texts to their TF-IDF vectors.

use std::ops::RangeInclusive;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::corpus::{BLOCK, Corpus};
use super::terms::Terms;
use super::words::{for_each_fragment, padded};

/// The terms of one column. The phrases come first in its vectors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Vocabulary {
    pub(super) phrases: Terms,
    pub(super) fragments: Terms,
    pub(super) shortest_fragment: usize,
    pub(super) longest_fragment: usize,
}

impl Vocabulary {
    /// The most words in a phrase, and characters in a fragment.
    const MAX_LENGTH: usize = 10;

    pub(super) fn n_terms(&self) -> usize {
        self.phrases.texts.len() + self.fragments.texts.len()
    }

    pub(super) fn fragment_lengths(&self) -> RangeInclusive<usize> {
        self.shortest_fragment..=self.longest_fragment
    }

    pub(super) fn is_sound(&self) -> bool {
        self.phrases.is_sound()
            && self.fragments.is_sound()
            && self.shortest_fragment > 0
            && self.longest_fragment <= Self::MAX_LENGTH
            && self.phrases.texts.iter().all(|phrase| phrase.split(' ').count() <= Self::MAX_LENGTH)
    }
}

/// The terms of a text in ascending order, and their values.
#[derive(Default)]
pub(super) struct Vector {
    pub(super) terms: Vec<u32>,
    pub(super) values: Vec<f64>,
}

/// A vocabulary, arranged for looking terms up.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Vectorizer {
    /// A number for each word of any phrase.
    words: HashMap<String, u32>,
    /// For each such word, its term if it is one by itself.
    singles: Vec<Option<u32>>,
    runs: HashMap<Vec<u32>, u32>,
    longest_run: usize,
    n_phrases: usize,
    fragments: HashMap<String, u32>,
    fragment_lengths: RangeInclusive<usize>,
    idf: Vec<f64>,
}

/// The counts of the terms of one text. A bit for each term that occurs gives them in order without sorting.
struct Counter {
    counts: Vec<u32>,
    occurring: Vec<u64>,
}

impl Counter {
    fn add(&mut self, term: u32) {
        self.counts[term as usize] += 1;
        self.occurring[term as usize / 64] |= 1 << (term % 64);
    }

    /// The terms with (1 + ln count) · idf. Leaves the counter empty.
    fn take(&mut self, idf: &[f64], log_counts: &[f64]) -> Vector {
        let n_terms = self.occurring.iter().map(|bits| bits.count_ones() as usize).sum();
        let mut vector = Vector { terms: Vec::with_capacity(n_terms), values: Vec::with_capacity(n_terms) };
        for (k, bits) in self.occurring.iter_mut().enumerate() {
            while *bits != 0 {
                let term = 64 * k + bits.trailing_zeros() as usize;
                *bits &= *bits - 1;
                let count = std::mem::take(&mut self.counts[term]);
                let log = log_counts.get(count as usize).copied().unwrap_or_else(|| f64::from(count).ln());
                vector.terms.push(term as u32);
                vector.values.push((1.0 + log) * idf[term]);
            }
        }
        vector
    }
}

impl Vectorizer {
    /// Stands for a word that no phrase has.
    const UNKNOWN: u32 = u32::MAX;

    pub(super) fn new(vocabulary: &Vocabulary) -> Self {
        let Vocabulary { phrases, fragments, .. } = vocabulary;
        let mut words: HashMap<String, u32> = HashMap::default();
        let mut singles = Vec::new();
        let mut runs = HashMap::default();
        for (term, phrase) in (0..).zip(&phrases.texts) {
            let number = |word: &str| {
                words.get(word).copied().unwrap_or_else(|| {
                    words.insert(word.to_owned(), singles.len() as u32);
                    singles.push(None);
                    singles.len() as u32 - 1
                })
            };
            let run: Vec<u32> = phrase.split(' ').map(number).collect();
            if let [word] = run[..] {
                singles[word as usize] = Some(term);
            } else {
                runs.insert(run, term);
            }
        }
        Self {
            words,
            singles,
            longest_run: runs.keys().map(Vec::len).max().unwrap_or(0),
            runs,
            n_phrases: phrases.texts.len(),
            fragments: fragments.texts.iter().cloned().zip(phrases.texts.len() as u32..).collect(),
            fragment_lengths: vocabulary.fragment_lengths(),
            idf: [&phrases.idf[..], &fragments.idf].concat(),
        }
    }

    /// The vector of each text of `corpus`, of Euclidean length `norm` unless it has no term.
    pub(super) fn vectors(&self, corpus: &Corpus, norm: f64) -> Vec<Vector> {
        let least = if ml_core::parallel::is_serial() { corpus.words.len() } else { BLOCK };
        let words: Vec<_> =
            corpus.words.par_iter().with_min_len(least).map(|word| self.look_up(word)).collect();
        let log_counts: Vec<f64> = (0..32).map(|count| f64::from(count).ln()).collect();
        let of_block = |texts: &[Vec<u32>]| {
            let n_terms = self.idf.len();
            let mut counter = Counter { counts: vec![0; n_terms], occurring: vec![0; n_terms.div_ceil(64)] };
            let mut numbers = Vec::new();
            let of_text = |text: &Vec<u32>| {
                numbers.clear();
                for (number, terms) in text.iter().map(|&word| &words[word as usize]) {
                    numbers.push(*number);
                    terms.iter().for_each(|&term| counter.add(term));
                }
                for known in numbers.split(|&number| number == Self::UNKNOWN) {
                    let runs = (2..=self.longest_run).flat_map(|length| known.windows(length));
                    runs.filter_map(|run| self.runs.get(run)).for_each(|&term| counter.add(term));
                }
                self.normalized(counter.take(&self.idf, &log_counts), norm)
            };
            texts.iter().map(of_text).collect::<Vec<_>>()
        };
        corpus.texts.par_chunks(BLOCK).flat_map_iter(of_block).collect()
    }

    /// The number of `word`, and the terms that lie within it.
    fn look_up(&self, word: &str) -> (u32, Vec<u32>) {
        let number = self.words.get(word).copied();
        let mut terms = Vec::from_iter(number.and_then(|number| self.singles[number as usize]));
        if !self.fragments.is_empty() {
            let lengths = self.fragment_lengths.clone();
            for_each_fragment(&padded(word), lengths, |fragment| terms.extend(self.fragments.get(fragment)));
        }
        (number.unwrap_or(Self::UNKNOWN), terms)
    }

    /// Phrases and fragments get equal shares of the length, or else the many fragments would drown the phrases.
    fn normalized(&self, mut vector: Vector, norm: f64) -> Vector {
        let n_phrases = vector.terms.partition_point(|&term| (term as usize) < self.n_phrases);
        let (phrases, fragments) = vector.values.split_at_mut(n_phrases);
        let share = if phrases.is_empty() || fragments.is_empty() { norm } else { norm / 2f64.sqrt() };
        for values in [phrases, fragments] {
            let factor = share / ml_core::linalg::dot(values, values).sqrt();
            values.iter_mut().for_each(|value| *value *= factor);
        }
        vector
    }
}
