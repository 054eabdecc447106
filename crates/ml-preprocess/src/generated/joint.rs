//! A categorical column whose categories are combinations of the levels of others.

use std::collections::HashSet;
use std::sync::Arc;

use ml_core::graph::{Values, refusal};
use ml_core::{Column, Features, Schema};
use serde::{Deserialize, Serialize};

use super::appended::Recipe;
use super::cells::Numbering;
use crate::levels::Levels;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Joint {
    /// The index and levels of each source.
    parts: Vec<(usize, Levels)>,
    /// The combinations that have a category, in ascending order. Each is a number whose digits are the parts' levels.
    kept: Vec<u64>,
}

impl Joint {
    /// Keeps the heaviest combinations of at least `min_count` rows, to make at most `max_categories` with the pool of
    /// the others. `None` if there are none.
    pub(super) fn fit(
        parts: Vec<(usize, Levels)>,
        x: &Features,
        weights: &[f64],
        min_count: usize,
        max_categories: usize,
    ) -> Option<Self> {
        let mut joint = Self { parts, kept: Vec::new() };
        let mut numbering = Numbering::new(joint.n_combinations()?.min(x.n_rows() as u64) as usize);
        let mut totals: Vec<(usize, f64)> = Vec::new();
        for (key, weight) in
            joint.keys(x.n_rows(), |j, levels| levels.codes(&x.column(j))).into_iter().zip(weights)
        {
            let number = numbering.insert(key) as usize;
            if number == totals.len() {
                totals.push((0, 0.0));
            }
            totals[number].0 += 1;
            totals[number].1 += weight;
        }
        let mut frequent: Vec<_> =
            numbering.keys().iter().zip(totals).filter(|(_, own)| own.0 >= min_count).collect();
        frequent.sort_unstable_by(|(a, (_, a_weight)), (b, (_, b_weight))| {
            b_weight.total_cmp(a_weight).then(a.cmp(b))
        });
        joint.kept = frequent.into_iter().take(max_categories - 1).map(|(&key, _)| key).collect();
        joint.kept.sort_unstable();
        (!joint.kept.is_empty()).then_some(joint)
    }

    fn n_combinations(&self) -> Option<u64> {
        self.parts.iter().try_fold(1u64, |product, (_, levels)| product.checked_mul(levels.count() as u64))
    }

    fn keys(&self, n_rows: usize, codes: impl Fn(usize, &Levels) -> Vec<u32>) -> Vec<u64> {
        let mut keys = vec![0; n_rows];
        for (j, levels) in &self.parts {
            let base = levels.count() as u64;
            keys.iter_mut()
                .zip(codes(*j, levels))
                .for_each(|(key, code)| *key = *key * base + u64::from(code));
        }
        keys
    }

    fn category(&self, mut key: u64, input: &Schema) -> String {
        let mut texts = Vec::new();
        for (j, levels) in self.parts.iter().rev() {
            let base = levels.count() as u64;
            texts.insert(0, levels.text((key % base) as usize, input, *j));
            key /= base;
        }
        texts.join(" × ")
    }
}

impl Recipe for Joint {
    fn sources(&self) -> Vec<usize> {
        self.parts.iter().map(|&(j, _)| j).collect()
    }

    fn column(&self, input: &Schema) -> Option<Column> {
        let is_sound = (2..=3).contains(&self.parts.len())
            && self.parts.iter().all(|(j, levels)| levels.suit(input, *j))
            && self.kept.is_sorted_by(|a, b| a < b)
            && *self.kept.last()? < self.n_combinations()?;
        if !is_sound {
            return None;
        }
        let mut taken = HashSet::new();
        // Categories that hold the sign themselves can spell another combination.
        let distinct = |&key: &u64| {
            let mut text = self.category(key, input);
            while !taken.insert(text.clone()) {
                text = format!("{text}_{key}");
            }
            text
        };
        let name = Vec::from_iter(self.parts.iter().map(|&(j, _)| input.name(j))).join(" × ");
        Some(Column::categorical(name, self.kept.iter().map(distinct).chain(["(other)".to_owned()])))
    }

    fn graph<'g>(&self, x: Values<'g>) -> ml_core::Result<Values<'g>> {
        if self.n_combinations().is_none_or(|count| count > 1 << f64::MANTISSA_DIGITS) {
            return Err(refusal("a `cross` of so many categories"));
        }
        let (first, levels) = &self.parts[0];
        let mut key = levels.graph(x.at(*first));
        for (j, levels) in &self.parts[1..] {
            key = key * levels.count() as f64 + levels.graph(x.at(*j));
        }
        Ok(key.position(&Vec::from_iter(self.kept.iter().map(|&key| key as f64))))
    }

    fn values(&self, columns: &[Arc<Vec<f64>>]) -> Vec<f64> {
        let mut numbering = Numbering::new(self.kept.len());
        self.kept.iter().for_each(|&key| _ = numbering.insert(key));
        let pool = self.kept.len() as u32;
        let keys = self.keys(columns[0].len(), |j, levels| levels.codes(&columns[j]));
        keys.into_iter().map(|key| f64::from(numbering.get(key).unwrap_or(pool))).collect()
    }
}
