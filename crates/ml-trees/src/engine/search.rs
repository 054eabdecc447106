//! The best split of one node on one column.

use ml_core::Rng;
use ml_core::rand::RngExt;

use super::Test;
use super::arrange::{Arranger, Entry};
use super::categories::Categories;
use super::indicators::RareRows;
use super::orders;
use super::ranks::RankedColumn;
use super::side::{Cut, Deviation, Entropy, Gini, Side, Variance};
use super::view::{Measure, View};
use crate::Splits;

/// How a candidate partitions the rows.
pub(super) enum Plan {
    /// Ranks up to `low` go left. `high` is the next rank in the node, unless the threshold was drawn.
    Cut {
        low: u32,
        high: u32,
        drawn: Option<f64>,
        gaps_right: bool,
    },
    Categories(Test),
}

impl Plan {
    /// `between` gives a threshold that lies between two ranks.
    pub(super) fn into_test(self, column: &RankedColumn, between: impl Fn(u32, u32) -> f64) -> Test {
        match self {
            Self::Cut { high, gaps_right, .. } if high == column.missing_rank() => {
                Test::Threshold { threshold: f64::MAX, gaps_right }
            }
            Self::Cut { low, high, drawn, gaps_right } => {
                Test::Threshold { threshold: drawn.unwrap_or_else(|| between(low, high)), gaps_right }
            }
            Self::Categories(test) => test,
        }
    }
}

pub(super) struct Candidate {
    /// The fall in impurity times weight.
    pub(super) gain: f64,
    /// The entropy of the branches' weights, where the criterion is an entropy.
    pub(super) split_information: f64,
    pub(super) plan: Plan,
}

impl Candidate {
    pub(super) fn new(view: &View, gain: f64, branch_weights: &[f64], plan: Plan) -> Self {
        let counted = if view.measure == Measure::Entropy { branch_weights } else { &[] };
        let fractions = counted.iter().map(|weight| weight / view.weight).filter(|&fraction| fraction > 0.0);
        Self { gain, split_information: fractions.map(|fraction| -fraction * fraction.log2()).sum(), plan }
    }
}

impl Cut {
    /// If the node has no missing values, later ones follow the heavier side.
    #[inline]
    fn candidate(self, view: &View, gaps_right: Option<bool>) -> Candidate {
        let weights = [self.left_weight, view.weight - self.left_weight];
        let Self { low, high, .. } = self;
        let gaps_right = gaps_right.unwrap_or(weights[0] <= weights[1]);
        Candidate::new(view, self.gain, &weights, Plan::Cut { low, high, drawn: None, gaps_right })
    }
}

pub(super) enum Finding {
    /// The column has one value in this node, and so in all below it.
    Constant,
    /// Every split would leave a branch too light.
    Nothing,
    Split(Candidate),
}

/// The working space of one thread.
#[derive(Default)]
pub(super) struct Searcher {
    arranger: Arranger,
    scores: Vec<f64>,
    gini: Gini,
    entropy: Entropy,
    deviation: Deviation,
}

/// Evaluates `$body` with `$side` bound to the searcher's side for the measure of `$view`.
macro_rules! with_side {
    ($searcher:expr, $view:expr, |$side:ident| $body:expr) => {
        with_side!($view, $side, $body, Variance: Variance::default(), Gini: $searcher.gini,
            Entropy: $searcher.entropy, Deviation: $searcher.deviation)
    };
    ($view:expr, $side:ident, $body:expr, $($measure:ident: $state:expr),*) => {
        match $view.measure {
            $(Measure::$measure => {
                let $side = &mut $state;
                $body
            })*
        }
    };
}

impl Searcher {
    /// Searches a column whose `order` in this node is known.
    fn search_in_order(
        &mut self,
        view: &View,
        rows: &[u32],
        column: &RankedColumn,
        order: &[u32],
    ) -> Finding {
        let rank_at = |place: u32| column.rank(rows[orders::position(order[place as usize])]);
        let last = rank_at(order.len() as u32 - 1);
        if rank_at(0) == last {
            return Finding::Constant;
        }
        let is_one_sweep = view.measure == Measure::Variance && !view.min_leaf.counts_rows();
        let mut found = if is_one_sweep && last != column.missing_rank() {
            Variance::sweep(view, orders::entries(view, order)).map(|cut| cut.candidate(view, None))
        } else {
            let entries = self.arranger.keep(order.len(), orders::entries(view, order));
            let missing_rank =
                if last == column.missing_rank() { entries[order.len() - 1].rank } else { u32::MAX };
            with_side!(self, view, |side| best_threshold(side, view, entries, missing_rank, &mut self.scores))
        };
        if let Some(Candidate { plan: Plan::Cut { low, high, .. }, .. }) = &mut found {
            (*low, *high) = (rank_at(*low), rank_at(*high));
        }
        found.map_or(Finding::Nothing, Finding::Split)
    }

    /// With `random`, one split is drawn in place of the search.
    pub(super) fn search(
        &mut self,
        view: &View,
        rows: &[u32],
        column: &RankedColumn,
        order: Option<&[u32]>,
        splits: Splits,
        mut random: Option<&mut Rng>,
    ) -> Finding {
        if let Some(order) = order {
            return self.search_in_order(view, rows, column, order);
        }
        if let (Some(ranks), Measure::Variance, None) = (column.as_indicator(), view.measure, &random) {
            return RareRows::of_rank_one(view, ranks, rows).finding(view, 1);
        }
        let at_once = random.is_none() && Arranger::counts_at_once(view, column);
        let (mut low, mut high) = if at_once { (0, u32::MAX) } else { self.arranger.gather(column, rows) };
        if low == high {
            return Finding::Constant;
        }
        let mut missing_rank = column.missing_rank();
        let mut drawn = None;
        if !column.categorical
            && let Some(rng) = random.as_mut()
        {
            let ranks = &mut self.arranger.ranks[..rows.len()];
            let present = ranks.iter().copied().filter(|&rank| rank != missing_rank);
            let top = if high == missing_rank { present.max().unwrap_or(low) } else { high };
            if top > low {
                let (last_left, threshold) = draw_threshold(column, ranks, low, top, rng);
                ranks
                    .iter_mut()
                    .for_each(|rank| *rank = u32::from(*rank > last_left) + u32::from(*rank == missing_rank));
                (low, high, missing_rank, drawn) =
                    (0, 1 + u32::from(high == missing_rank), 2, Some((last_left, threshold)));
            }
        }
        let entries = if at_once {
            self.arranger.count_at_once(view, column, rows)
        } else {
            self.arranger.arrange(view, low, high)
        };
        if entries[0].rank == entries[entries.len() - 1].rank {
            return Finding::Constant;
        }
        let mut found = with_side!(self, view, |side| if column.categorical {
            Categories::new(view, column, entries).best(side, splits, random)
        } else {
            best_threshold(side, view, entries, missing_rank, &mut self.scores)
        });
        if let (
            Some((last_left, threshold)),
            Some(Candidate { plan: Plan::Cut { low, high, drawn, .. }, .. }),
        ) = (drawn, &mut found)
        {
            let only_missing_right = *high == missing_rank;
            *low = if only_missing_right { column.missing_rank() - 1 } else { last_left };
            (*high, *drawn) = (*low + 1, Some(threshold));
        }
        found.map_or(Finding::Nothing, Finding::Split)
    }
}

/// A threshold uniform between the values of the ranks `low` and `high`, after a rank that partitions the node's
/// `ranks` in the same way.
fn draw_threshold(column: &RankedColumn, ranks: &[u32], low: u32, high: u32, rng: &mut Rng) -> (u32, f64) {
    const FEW_ROWS: usize = 48;
    let values = &column.values[low as usize..=high as usize];
    let least = values[0];
    let most = values[values.len() - 1];
    let fraction = rng.random::<f64>();
    let threshold = Some(least * (1.0 - fraction) + most * fraction)
        .filter(|t| (least..most).contains(t))
        .unwrap_or(least);
    if ranks.len() <= FEW_ROWS {
        // These loads overlap, where each step of a search through a long column would wait for a cache miss.
        let goes_left = |rank: u32| column.values[rank.min(high) as usize] <= threshold;
        let lefts = ranks.iter().map(|&rank| std::hint::select_unpredictable(goes_left(rank), rank, low));
        return (lefts.fold(low, u32::max), threshold);
    }
    (low + values.partition_point(|&value| value <= threshold) as u32 - 1, threshold)
}

/// Tries the missing values on the right and then on the left.
#[inline]
fn best_threshold(
    side: &mut impl Side,
    view: &View,
    entries: &mut [Entry],
    missing_rank: u32,
    scores: &mut Vec<f64>,
) -> Option<Candidate> {
    let n_missing = entries.iter().rev().take_while(|entry| entry.rank == missing_rank).count();
    let right =
        side.best_cut(view, entries, scores).map(|cut| cut.candidate(view, (n_missing > 0).then_some(true)));
    if n_missing == 0 {
        return right;
    }
    // Under the least rank the missing values cannot be cut off on their own, which was tried above.
    let least = entries[0].rank;
    entries.rotate_right(n_missing);
    entries[..n_missing].iter_mut().for_each(|entry| entry.rank = least);
    let bar = right.as_ref().map_or(f64::NEG_INFINITY, |right| right.gain + view.tolerance);
    side.best_cut(view, entries, scores)
        .filter(|cut| cut.gain > bar)
        .map(|cut| cut.candidate(view, Some(false)))
        .or(right)
}
