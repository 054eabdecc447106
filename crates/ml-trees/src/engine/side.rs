//! The criteria, each as a running score of one side of a split, and the sweep that finds the best cut.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::arrange::Entry;
use super::view::View;

/// A place to cut entries in two.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub(super) gain: f64,
    /// The ranks on either side of it.
    pub(super) low: u32,
    pub(super) high: u32,
    pub(super) left_weight: f64,
}

/// Rows collected on one side. The scores of the sides, less the node's baseline, are the fall in weighted impurity.
pub(super) trait Side {
    fn clear(&mut self, view: &View);
    fn add(&mut self, entry: &Entry);
    fn weight(&self) -> f64;
    fn score(&self) -> f64;

    /// The score and the weight of `entries`.
    fn measure<'a>(&mut self, view: &View, entries: impl IntoIterator<Item = &'a Entry>) -> (f64, f64) {
        self.clear(view);
        entries.into_iter().for_each(|entry| self.add(entry));
        (self.score(), self.weight())
    }

    /// The best cut between two ranks; of tied ones, the first.
    #[inline]
    fn best_cut(&mut self, view: &View, entries: &[Entry], right_scores: &mut Vec<f64>) -> Option<Cut> {
        self.sweep_from_both_ends(view, entries, right_scores)
    }

    /// As `best_cut`, with each side summed from its own end.
    fn sweep_from_both_ends(
        &mut self,
        view: &View,
        entries: &[Entry],
        right_scores: &mut Vec<f64>,
    ) -> Option<Cut> {
        let allowed = |side: &Self, n_entries: usize| {
            if view.min_leaf.admits(side.weight(), n_entries) { side.score() } else { f64::NEG_INFINITY }
        };
        self.clear(view);
        right_scores.clear();
        for (pair, n_right) in entries.windows(2).rev().zip(1..) {
            self.add(&pair[1]);
            if pair[0].rank != pair[1].rank {
                right_scores.push(allowed(self, n_right));
            }
        }
        self.clear(view);
        let mut best = None;
        let mut bar = f64::NEG_INFINITY;
        for (pair, n_left) in entries.windows(2).zip(1..) {
            self.add(&pair[0]);
            if pair[0].rank != pair[1].rank {
                let gain = allowed(self, n_left) + right_scores.pop()? - view.baseline;
                if gain > bar {
                    let cut = Cut { gain, low: pair[0].rank, high: pair[1].rank, left_weight: self.weight() };
                    (best, bar) = (Some(cut), gain + view.tolerance);
                }
            }
        }
        best
    }
}

/// (Σ w y)² / Σ w, for centred y.
#[derive(Default)]
pub(super) struct Variance {
    weight: f64,
    sum: f64,
}

impl Side for Variance {
    fn clear(&mut self, _view: &View) {
        *self = Self::default();
    }

    fn add(&mut self, entry: &Entry) {
        self.weight += entry.weight;
        self.sum += entry.value;
    }

    fn weight(&self) -> f64 {
        self.weight
    }

    fn score(&self) -> f64 {
        self.sum * self.sum / self.weight
    }

    #[inline]
    fn best_cut(&mut self, view: &View, entries: &[Entry], right_scores: &mut Vec<f64>) -> Option<Cut> {
        if view.min_leaf.counts_rows() {
            return self.sweep_from_both_ends(view, entries, right_scores);
        }
        Self::sweep(view, entries.iter().copied())
    }
}

impl Variance {
    /// The two sums cancel, so the gain is s² W / (wₗ wᵣ): one pass, and a division only for a new best.
    #[inline(always)]
    pub(super) fn sweep(view: &View, mut entries: impl Iterator<Item = Entry>) -> Option<Cut> {
        let total = view.weight;
        let least = view.weight * f64::EPSILON;
        let tolerance = view.tolerance / view.weight;
        let Entry { rank: mut low, weight: mut left, value: mut sum, .. } = entries.next()?;
        let mut best = None;
        let mut bar = -1.0;
        for entry in entries {
            let right = if total - left > least { total - left } else { least };
            if sum * sum > bar * (left * right)
                && low != entry.rank
                && left.min(right) >= view.min_leaf.weight
            {
                let gain = sum * sum / (left * right);
                (best, bar) = (
                    Some(Cut { gain: gain * total, low, high: entry.rank, left_weight: left }),
                    gain + tolerance,
                );
            }
            (low, left, sum) = (entry.rank, left + entry.weight, sum + entry.value);
        }
        best
    }
}

/// Σ c² / Σ c over the class weights c.
#[derive(Default)]
pub(super) struct Gini {
    totals: Vec<f64>,
    weight: f64,
    squares: f64,
}

impl Side for Gini {
    #[inline]
    fn clear(&mut self, view: &View) {
        self.totals.clear();
        self.totals.resize(view.present.len(), 0.0);
        (self.weight, self.squares) = (0.0, 0.0);
    }

    #[inline]
    fn add(&mut self, entry: &Entry) {
        let total = &mut self.totals[entry.class as usize];
        self.squares += entry.weight * (2.0 * *total + entry.weight);
        *total += entry.weight;
        self.weight += entry.weight;
    }

    fn weight(&self) -> f64 {
        self.weight
    }

    fn score(&self) -> f64 {
        self.squares / self.weight
    }
}

/// Σ c log₂ c − W log₂ W.
#[derive(Default)]
pub(super) struct Entropy {
    /// c and c log₂ c.
    totals: Vec<[f64; 2]>,
    weight: f64,
    terms: f64,
}

impl Side for Entropy {
    fn clear(&mut self, view: &View) {
        self.totals.clear();
        self.totals.resize(view.present.len(), [0.0; 2]);
        (self.weight, self.terms) = (0.0, 0.0);
    }

    #[inline]
    fn add(&mut self, entry: &Entry) {
        let [total, term] = &mut self.totals[entry.class as usize];
        *total += entry.weight;
        let new_term = *total * total.log2();
        self.terms += new_term - std::mem::replace(term, new_term);
        self.weight += entry.weight;
    }

    fn weight(&self) -> f64 {
        self.weight
    }

    fn score(&self) -> f64 {
        self.terms - self.weight * self.weight.log2()
    }
}

/// A value and its weight, ordered by the value.
#[derive(Clone, Copy, PartialEq)]
struct Point(f64, f64);

impl Eq for Point {}

impl Ord for Point {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for Point {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

/// −Σ w |y − median|, with the median on top of the lower of two heaps.
#[derive(Default)]
pub(super) struct Deviation {
    lower: BinaryHeap<Point>,
    upper: BinaryHeap<Reverse<Point>>,
    weight: f64,
    /// Σ w and Σ w y over the lower heap, less those over the upper.
    lead: f64,
    moment: f64,
}

impl Deviation {
    pub(super) fn median(&self) -> f64 {
        self.lower.peek().map_or(0.0, |top| top.0)
    }

    fn count(&mut self, Point(value, weight): Point, times: f64) {
        self.lead += times * weight;
        self.moment += times * weight * value;
    }
}

impl Side for Deviation {
    fn clear(&mut self, _view: &View) {
        self.lower.clear();
        self.upper.clear();
        (self.weight, self.lead, self.moment) = (0.0, 0.0, 0.0);
    }

    fn add(&mut self, entry: &Entry) {
        let point = Point(entry.value, entry.weight);
        self.weight += entry.weight;
        if self.lower.peek().is_none_or(|top| point <= *top) {
            self.lower.push(point);
            self.count(point, 1.0);
        } else {
            self.upper.push(Reverse(point));
            self.count(point, -1.0);
        }
        while self.lead < 0.0
            && let Some(Reverse(point)) = self.upper.pop()
        {
            self.lower.push(point);
            self.count(point, 2.0);
        }
        while let Some(&top) =
            self.lower.peek().filter(|top| self.lower.len() > 1 && self.lead >= 2.0 * top.1)
        {
            self.lower.pop();
            self.upper.push(Reverse(top));
            self.count(top, -2.0);
        }
    }

    fn weight(&self) -> f64 {
        self.weight
    }

    fn score(&self) -> f64 {
        self.moment - self.median() * self.lead
    }
}
