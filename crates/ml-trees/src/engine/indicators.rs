//! Columns of two values, such as one-hot codes, searched all at once: a row visits only those where it is the rare one.

use rayon::prelude::*;

use super::ranks::RankedColumn;
use super::search::{Candidate, Finding, Plan};
use super::view::View;

pub(super) struct Indicators {
    /// By column: the rarer of its two ranks, if it is an indicator.
    rare_ranks: Vec<Option<u8>>,
    /// Row i has the rarer rank in `columns[starts[i]..starts[i + 1]]`.
    starts: Vec<usize>,
    columns: Vec<u32>,
}

/// The rows of a node that have a column's rarer rank.
#[derive(Clone, Copy, Default)]
pub(super) struct RareRows {
    /// The sum of their items.
    sums: [f64; 2],
    count: usize,
}

impl Indicators {
    /// `None` if no column is an indicator.
    pub(super) fn new(ranked: &[RankedColumn], n_rows: usize) -> Option<Self> {
        let rare_rows = |column: &RankedColumn| {
            let ranks = column.as_indicator()?;
            let rare = u8::from(2 * ranks.iter().map(|&rank| usize::from(rank)).sum::<usize>() < n_rows);
            Some((rare, (0..).zip(ranks).filter(|(_, rank)| **rank == rare).map(|(row, _)| row).collect()))
        };
        let lists: Vec<Option<(u8, Vec<u32>)>> = ranked.par_iter().map(rare_rows).collect();
        let indicators = || (0u32..).zip(&lists).filter_map(|(j, list)| Some((j, &list.as_ref()?.1)));
        indicators().next()?;
        let mut starts = vec![0; n_rows + 1];
        indicators().flat_map(|(_, rows)| rows).for_each(|&row| starts[row as usize] += 1);
        (0..n_rows).for_each(|row| starts[row + 1] += starts[row]);
        let mut columns = vec![0; starts[n_rows]];
        for (j, &row) in indicators().flat_map(|(j, rows)| rows.iter().map(move |row| (j, row))) {
            starts[row as usize] -= 1;
            columns[starts[row as usize]] = j;
        }
        Some(Self { rare_ranks: lists.iter().map(|list| Some(list.as_ref()?.0)).collect(), starts, columns })
    }

    /// Sums the node's rows into `found`, by column. Only the places of the `live` columns mean anything after.
    pub(super) fn tally(&self, view: &View, rows: &[u32], live: &[u32], found: &mut Vec<RareRows>) {
        let found = super::scratch(found, self.rare_ranks.len());
        live.iter().for_each(|&j| found[j as usize] = RareRows::default());
        for (&row, item) in rows.iter().zip(&view.items) {
            for &j in &self.columns[self.starts[row as usize]..self.starts[row as usize + 1]] {
                let RareRows { sums, count } = &mut found[j as usize];
                (*sums, *count) = ([sums[0] + item[0], sums[1] + item[1]], *count + 1);
            }
        }
    }

    pub(super) fn covers(&self, column: u32) -> bool {
        self.rare_ranks[column as usize].is_some()
    }

    /// The one split of `column` under `Measure::Variance`, if it is an indicator.
    #[inline]
    pub(super) fn finding(&self, view: &View, column: u32, found: &[RareRows]) -> Option<Finding> {
        Some(found[column as usize].finding(view, self.rare_ranks[column as usize]?))
    }
}

impl RareRows {
    /// The `rows` of rank 1 in one indicator column, which serve as well as the rare ones.
    pub(super) fn of_rank_one(view: &View, ranks: &[u8], rows: &[u32]) -> Self {
        let add = |sum: &mut Self, row: u32, item: &[f64; 2]| {
            let rank = usize::from(ranks[row as usize] & 1);
            let mask = &[[0.0; 2], [1.0; 2]][rank];
            *sum = Self { sums: [0, 1].map(|k| sum.sums[k] + mask[k] * item[k]), count: sum.count + rank };
        };
        let (rows, last_row) = rows.as_chunks::<2>();
        let (items, last_item) = view.items.as_chunks::<2>();
        let mut even = Self::default();
        let mut odd = Self::default();
        for (rows, items) in rows.iter().zip(items) {
            add(&mut even, rows[0], &items[0]);
            add(&mut odd, rows[1], &items[1]);
        }
        last_row.iter().zip(last_item).for_each(|(&row, item)| add(&mut even, row, item));
        Self { sums: [0, 1].map(|k| even.sums[k] + odd.sums[k]), count: even.count + odd.count }
    }

    /// The split of these rows, which have `rank`, from the rest.
    #[inline]
    pub(super) fn finding(self, view: &View, rank: u8) -> Finding {
        let Self { sums: [rare, sum], count } = self;
        let common = (view.weight - rare).max(view.weight * f64::EPSILON);
        if count == 0 || count == view.items.len() {
            Finding::Constant
        } else if !view.min_leaf.admits(rare.min(common), count.min(view.items.len() - count)) {
            Finding::Nothing
        } else {
            let gaps_right = if rank == 0 { rare <= common } else { common <= rare };
            let plan = Plan::Cut { low: 0, high: 1, drawn: None, gaps_right };
            Finding::Split(Candidate::new(view, sum * sum * view.weight / (rare * common), &[], plan))
        }
    }
}
