//! The targets of one node, gathered once for the search of all its columns.

use std::f64::consts::SQRT_2;

use super::limits::MinSize;
use super::{scratch, weighted_quantile};
use crate::Criterion;

/// Gains closer than this fraction of their scale are tied, so that rounding never decides a split.
const TIE: f64 = 1e-12;

pub(super) enum Response {
    Classes {
        codes: Vec<u32>,
        count: usize,
    },
    /// Differences of `values` are divided by `unit`, a power of two, before they are squared.
    Values {
        values: Vec<f64>,
        unit: f64,
    },
}

/// How the sides of a split are scored.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Measure {
    /// Squared error, and the Gini impurity of two classes, which is twice the variance of their indicator.
    #[default]
    Variance,
    Gini,
    Entropy,
    Deviation,
}

#[derive(Default)]
pub(super) struct View {
    pub(super) measure: Measure,
    /// For each row, its weight and its centred target. Under `Variance` the target is multiplied by the weight.
    pub(super) items: Vec<[f64; 2]>,
    /// For each row, the position of its class in `present`, unless the node is pure.
    pub(super) classes: Vec<u32>,
    /// The classes in the node, sorted, with their weights.
    pub(super) present: Vec<(u32, f64)>,
    pub(super) weight: f64,
    /// The impurity times the weight.
    pub(super) risk: f64,
    /// The mean, the median, or the code of the heaviest class.
    pub(super) value: f64,
    pub(super) is_pure: bool,
    /// The score of the undivided node.
    pub(super) baseline: f64,
    pub(super) tolerance: f64,
    pub(super) min_leaf: MinSize,
    /// By class code; all 0 between nodes.
    totals: Vec<[f64; 2]>,
    positions: Vec<u32>,
    spare: Vec<[f64; 2]>,
}

impl View {
    pub(super) fn load(&mut self, response: &Response, criterion: Criterion, weights: &[f64], rows: &[u32]) {
        self.items.clear();
        match response {
            Response::Classes { codes, count } => {
                self.count_classes(codes, *count, weights, rows);
                self.measure_classes(criterion);
            }
            Response::Values { values, unit } => {
                self.items.extend(rows.iter().map(|&row| [weights[row as usize], values[row as usize]]));
                self.measure_values(criterion, unit.recip());
            }
        }
    }

    fn count_classes(&mut self, codes: &[u32], count: usize, weights: &[f64], rows: &[u32]) {
        // Alternate rows add to two totals, so that a run of one class does not wait on a single sum.
        let totals = scratch(&mut self.totals, count);
        let positions = scratch(&mut self.positions, count);
        self.classes.resize(rows.len(), 0);
        self.items.extend(rows.iter().zip(&mut self.classes).enumerate().map(|(i, (&row, class))| {
            *class = codes[row as usize];
            totals[*class as usize][i % 2] += weights[row as usize];
            [weights[row as usize], 0.0]
        }));
        let present = &mut self.present;
        let mut found = 0;
        present.resize(count.min(rows.len()) + 1, (0, 0.0));
        let mut collect = |class: u32| {
            let [even, odd] = std::mem::take(&mut totals[class as usize]);
            present[found] = (class, even + odd);
            found += usize::from(even + odd > 0.0);
        };
        if count <= 2 * rows.len() {
            (0..count as u32).for_each(collect);
        } else {
            self.classes.iter().for_each(|&class| collect(class));
            present[..found].sort_unstable_by_key(|&(class, _)| class);
        }
        present.truncate(found);
        if (2..count).contains(&found) {
            present.iter().zip(0..).for_each(|(&(class, _), position)| positions[class as usize] = position);
            self.classes.iter_mut().for_each(|class| *class = positions[*class as usize]);
        }
    }

    fn measure_classes(&mut self, criterion: Criterion) {
        let weight: f64 = self.present.iter().map(|&(_, total)| total).sum();
        let heaviest =
            self.present.iter().fold((0, 0.0), |best, &next| if next.1 > best.1 { next } else { best });
        let totals = self.present.iter().map(|&(_, total)| total);
        (self.weight, self.value, self.is_pure) = (weight, f64::from(heaviest.0), self.present.len() == 1);
        self.tolerance = TIE * weight;
        if criterion != Criterion::Gini {
            self.risk = totals.map(|total| total * (weight / total).log2()).sum();
            (self.measure, self.baseline) = (Measure::Entropy, -self.risk);
        } else if let [(_, first), (_, second)] = self.present[..] {
            let centred = [-SQRT_2 * second / weight, SQRT_2 * first / weight];
            self.items
                .iter_mut()
                .zip(&self.classes)
                .for_each(|(item, &c)| item[1] = item[0] * centred[c as usize & 1]);
            self.risk = 2.0 * first * second / weight;
            (self.measure, self.baseline, self.tolerance) = (Measure::Variance, 0.0, TIE * self.risk);
        } else {
            self.risk = totals.map(|total| total * (weight - total)).sum::<f64>() / weight;
            (self.measure, self.baseline) = (Measure::Gini, weight - self.risk);
        }
    }

    fn measure_values(&mut self, criterion: Criterion, scale: f64) {
        // Summing differences from one of the values keeps a constant target exact.
        let pivot = self.items[0][1];
        let mut weight = 0.0;
        let mut sum = 0.0;
        let mut is_pure = true;
        for &[w, y] in &self.items {
            (weight, sum, is_pure) = (weight + w, sum + w * ((y - pivot) * scale), is_pure & (y == pivot));
        }
        let mut risk = 0.0;
        if criterion == Criterion::AbsoluteError {
            self.spare.clear();
            self.spare.extend(self.items.iter().map(|&[w, y]| [y, w]));
            self.value = weighted_quantile(&mut self.spare, 0.5);
            for [w, y] in &mut self.items {
                *y = (*y - self.value) * scale;
                risk += *w * y.abs();
            }
            (self.measure, self.baseline) = (Measure::Deviation, -risk);
        } else {
            let offset = sum / weight;
            for [w, y] in &mut self.items {
                let centred = (*y - pivot) * scale - offset;
                *y = *w * centred;
                risk += *y * centred;
            }
            (self.measure, self.baseline, self.value) = (Measure::Variance, 0.0, pivot + offset / scale);
        }
        (self.weight, self.risk, self.is_pure, self.tolerance) = (weight, risk, is_pure, TIE * risk);
    }
}
