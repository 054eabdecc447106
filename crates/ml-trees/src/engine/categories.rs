//! Splits of a categorical column: the best subset, a random one, or a branch for each category.
//!
//! For squared error the best subset is a cut of the categories sorted by their mean: Fisher (1958), "On grouping for
//! maximum homogeneity".

use ml_core::Rng;
use ml_core::linalg::argmax;
use ml_core::rand::RngExt;

use super::Test;
use super::arrange::Entry;
use super::ranks::RankedColumn;
use super::search::{Candidate, Plan};
use super::side::{Deviation, Side};
use super::view::{Measure, View};
use crate::Splits;

/// Up to this many groups, every subset is tried where no order is known to hold the best.
const EXHAUSTIVE: usize = 8;

/// The entries of a node by category. Missing values, if any, are the last group.
pub(super) struct Categories<'a> {
    view: &'a View,
    column: &'a RankedColumn,
    groups: Vec<&'a [Entry]>,
}

fn weight_of(group: &[Entry]) -> f64 {
    group.iter().map(|entry| entry.weight).sum()
}

impl<'a> Categories<'a> {
    pub(super) fn new(view: &'a View, column: &'a RankedColumn, entries: &'a [Entry]) -> Self {
        Self { view, column, groups: entries.chunk_by(|a, b| a.rank == b.rank).collect() }
    }

    pub(super) fn best(
        &self,
        side: &mut impl Side,
        splits: Splits,
        random: Option<&mut Rng>,
    ) -> Option<Candidate> {
        let view = self.view;
        let count = self.groups.len();
        if splits == Splits::Multiway && self.n_categories() > 1 {
            return self.branch_for_each(side);
        }
        let two_sided = view.measure == Measure::Variance
            || (view.measure == Measure::Entropy && view.present.len() == 2);
        let is_unlimited = view.min_leaf.admits(0.0, 0);
        let (gain, flags) = if let Some(rng) = random {
            let mut flags: Vec<bool> = (0..count).map(|_| rng.random()).collect();
            if !flags.contains(&!flags[0]) {
                flags[rng.random_range(0..count)] ^= true;
            }
            (self.gain_of(side, |group| flags[group])?, flags)
        } else if count <= EXHAUSTIVE && !(two_sided && is_unlimited) {
            let gains = (1..1usize << (count - 1))
                .filter_map(|set| Some((self.gain_of(side, |g| set >> g & 1 == 1)?, set)));
            self.first_best(gains)
                .map(|(gain, set)| (gain, (0..count).map(|g| set >> g & 1 == 1).collect()))?
        } else {
            let orders =
                if two_sided || view.measure == Measure::Deviation { 1 } else { view.present.len() as u32 };
            self.first_best((0..orders).filter_map(|class| self.best_in_order(side, class)))?
        };
        Some(self.subset(gain, &flags))
    }

    fn n_categories(&self) -> usize {
        self.groups.partition_point(|group| group[0].rank != self.column.missing_rank())
    }

    fn category(&self, group: usize) -> u32 {
        self.column.values[self.groups[group][0].rank as usize] as u32
    }

    fn first_best<T>(&self, options: impl Iterator<Item = (f64, T)>) -> Option<(f64, T)> {
        options.reduce(|best, next| if next.0 > best.0 + self.view.tolerance { next } else { best })
    }

    fn gain_of(&self, side: &mut impl Side, is_left: impl Fn(usize) -> bool) -> Option<f64> {
        [true, false].into_iter().try_fold(-self.view.baseline, |gain, left| {
            let groups = (0..self.groups.len()).filter(|&g| is_left(g) == left);
            let n_entries = groups.clone().map(|g| self.groups[g].len()).sum();
            let (score, weight) = side.measure(self.view, groups.flat_map(|g| self.groups[g]));
            self.view.min_leaf.admits(weight, n_entries).then_some(gain + score)
        })
    }

    /// The best cut of the groups sorted by their mean, their median or their fraction of `class`.
    fn best_in_order(&self, side: &mut impl Side, class: u32) -> Option<(f64, Vec<bool>)> {
        let mut deviation = Deviation::default();
        let key = |group: &&[Entry]| match self.view.measure {
            Measure::Variance => group.iter().map(|entry| entry.value).sum::<f64>() / weight_of(group),
            Measure::Gini | Measure::Entropy => {
                group.iter().filter(|e| e.class == class).fold(0.0, |sum, e| sum + e.weight)
                    / weight_of(group)
            }
            Measure::Deviation => {
                deviation.measure(self.view, *group);
                deviation.median()
            }
        };
        let mut order: Vec<(f64, usize)> = self.groups.iter().map(key).zip(0..).collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        let renumbered =
            |&(_, g): &(f64, usize)| self.groups[g].iter().map(move |e| Entry { rank: g as u32, ..*e });
        let entries: Vec<Entry> = order.iter().flat_map(renumbered).collect();
        let cut = side.best_cut(self.view, &entries, &mut Vec::new())?;
        let mut flags = vec![false; order.len()];
        order.iter().take_while(|&&(_, g)| g as u32 != cut.high).for_each(|&(_, g)| flags[g] = true);
        Some((cut.gain, flags))
    }

    /// Lists the lighter side, so that whatever the node did not see follows the heavier.
    fn subset(&self, gain: f64, flags: &[bool]) -> Candidate {
        let mut weights = [0.0; 2];
        self.groups
            .iter()
            .zip(flags)
            .for_each(|(group, &flag)| weights[usize::from(flag)] += weight_of(group));
        let listed = if weights[0] == weights[1] { flags[0] } else { weights[1] < weights[0] };
        let n = self.n_categories();
        let categories = (0..n).filter(|&g| flags[g] == listed).map(|g| self.category(g)).collect();
        let test = Test::Subset { categories, gaps_right: flags.get(n) != Some(&listed) };
        Candidate::new(self.view, gain, &weights, Plan::Categories(test))
    }

    /// The missing values join the branch where they do least harm.
    fn branch_for_each(&self, side: &mut impl Side) -> Option<Candidate> {
        let view = self.view;
        let (groups, gaps) = self.groups.split_at(self.n_categories());
        let (scores, mut weights): (Vec<f64>, Vec<f64>) =
            groups.iter().map(|&g| side.measure(view, g)).unzip();
        let is_small = |g: usize| !view.min_leaf.admits(weights[g], groups[g].len());
        let n_small = (0..groups.len()).filter(|&g| is_small(g)).count();
        let mut gain = scores.iter().sum::<f64>() - view.baseline;
        let mut missing_branch = None;
        if let [gaps] = gaps {
            let options = (0..groups.len()).filter(|&g| n_small == usize::from(is_small(g)));
            let (change, (branch, weight)) = self.first_best(options.filter_map(|g| {
                let (score, weight) = side.measure(view, groups[g].iter().chain(*gaps));
                view.min_leaf
                    .admits(weight, groups[g].len() + gaps.len())
                    .then_some((score - scores[g], (g, weight)))
            }))?;
            (gain, missing_branch, weights[branch]) = (gain + change, Some(branch as u32), weight);
        } else if n_small > 0 {
            return None;
        }
        let categories = (0..groups.len()).map(|g| self.category(g)).collect();
        let others = argmax(&weights) as u32;
        let test = Test::Each { categories, gaps: missing_branch.unwrap_or(others), others };
        Some(Candidate::new(view, gain, &weights, Plan::Categories(test)))
    }
}
