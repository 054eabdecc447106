//! The histograms of one tree, fetched ahead so that it takes few round trips.
//!
//! The best leaf is split first, so the leaves that will be split are not known in advance. When a histogram is lacking,
//! the partitions split the likeliest other leaves too. That takes about a round for each level, and not one for each leaf.

use ml_core::Result;
use ml_partition::{Partitions, garbled, require};

use super::Order;
use crate::boosting::bundles::Binned;
use crate::boosting::histogram::{HistogramBin, Units};
use crate::boosting::split::Split;

/// The most cells that one round fetches beyond its first histogram.
const MAX_CELLS: usize = 1 << 20;

/// A split that the partitions have made.
struct Made {
    /// Their number for its right side.
    right: usize,
    /// Of the lighter side; empty if neither can be split.
    histogram: Vec<HistogramBin>,
}

pub(in crate::boosting) struct Counter<'a, 'e> {
    partitions: &'a Partitions<'e>,
    binned: &'a Binned,
    units: Units,
    /// For each leaf of the tree, the partitions' number for it, and any split of it that they have made ahead.
    leaves: Vec<(usize, Option<Made>)>,
    n_numbers: usize,
}

impl<'a, 'e> Counter<'a, 'e> {
    /// Starts a tree, and returns the histogram of its root.
    pub(super) fn start(
        partitions: &'a Partitions<'e>,
        binned: &'a Binned,
        score: usize,
        units: Units,
    ) -> Result<(Self, Vec<HistogramBin>)> {
        partitions.tell(&Order::Start { score, units })?;
        let counter = Self { partitions, binned, units, leaves: vec![(0, None)], n_numbers: 1 };
        let root = counter.fetch(&[(0, None)])?.concat();
        Ok((counter, root))
    }

    /// The histogram of each of the partitions' `leaves`, given with its total if that is known.
    fn fetch(&self, leaves: &[(usize, Option<HistogramBin>)]) -> Result<Vec<Vec<HistogramBin>>> {
        let length = 2 * self.binned.n_cells();
        let order = Order::Histograms(leaves.iter().map(|leaf| leaf.0).collect());
        let integers = self.partitions.count(&order, leaves.len() * length)?;
        let checked = |(integers, &(_, total)): (&[i64], &(usize, Option<HistogramBin>))| {
            let cells = Vec::from_iter(integers.as_chunks().0.iter().map(|&pair| HistogramBin(pair)));
            let sum = |j: usize| {
                cells[self.binned.spans[j].clone()]
                    .iter()
                    .fold(HistogramBin::default(), |sum, &cell| sum + cell)
            };
            let total = total.unwrap_or_else(|| sum(0));
            let adds_up = (0..self.binned.spans.len()).all(|j| sum(j) == total);
            let is_positive = cells.iter().all(|cell| (0..=total.0[1]).contains(&cell.0[1]));
            require(
                adds_up && is_positive,
                "a histogram does not add up, as when the rows change during the fit",
            )?;
            Ok(cells)
        };
        integers.chunks_exact(length).zip(leaves).map(checked).collect()
    }

    /// Has the partitions make the `split` of `leaf`, and returns their numbers for its sides.
    fn make(&mut self, leaf: usize, split: &Split) -> Result<[usize; 2]> {
        let (_, goes_left) = split.test(&self.binned.columns[split.column].bins);
        let sides = [self.leaves[leaf].0, self.n_numbers];
        self.partitions.tell(&Order::Split { leaf: sides[0], column: split.column, goes_left })?;
        self.leaves[leaf].1 = Some(Made { right: sides[1], histogram: Vec::new() });
        self.n_numbers += 1;
        Ok(sides)
    }

    /// Splits `leaf`, and returns the histogram of its lighter side if it is among the `offers`.
    ///
    /// Those are the leaves whose sides could be split again, each with its split and total. The tree has `room` for so
    /// many more splits.
    pub(in crate::boosting) fn divide(
        &mut self,
        leaf: usize,
        split: &Split,
        mut offers: Vec<(usize, &Split, HistogramBin)>,
        room: usize,
    ) -> Result<Vec<HistogramBin>> {
        if self.leaves[leaf].1.is_none() && offers.iter().any(|offer| offer.0 == leaf) {
            offers.sort_by(|a, b| (b.0 == leaf).cmp(&(a.0 == leaf)).then(b.1.gain.total_cmp(&a.1.gain)));
            // The children of these leaves will take about half of the room.
            offers.truncate(room.div_ceil(2).min(1 + MAX_CELLS / self.binned.n_cells()));
            offers.retain(|offer| self.leaves[offer.0].1.is_none());
            let mut wanted = Vec::new();
            for &(k, split, total) in &offers {
                let totals = [split.left_total, total - split.left_total];
                let lighter = usize::from(self.units.read(totals[1]).2 < self.units.read(totals[0]).2);
                wanted.push((self.make(k, split)?[lighter], Some(totals[lighter])));
            }
            for (offer, histogram) in offers.iter().zip(self.fetch(&wanted)?) {
                self.leaves[offer.0]
                    .1
                    .iter_mut()
                    .zip([histogram])
                    .for_each(|(made, own)| made.histogram = own);
            }
        } else if self.leaves[leaf].1.is_none() {
            self.make(leaf, split)?;
        }
        let made = self.leaves[leaf].1.take().ok_or_else(|| garbled("a split was not made"))?;
        self.leaves.push((made.right, None));
        Ok(made.histogram)
    }

    /// For each of the partitions' leaves, the leaf of the tree that it is part of.
    fn owners(&self) -> Vec<usize> {
        let mut owners = vec![0; self.n_numbers];
        for (leaf, (number, made)) in self.leaves.iter().enumerate() {
            owners[*number] = leaf;
            made.iter().for_each(|made| owners[made.right] = leaf);
        }
        owners
    }

    /// The weight of each leaf, in whole units.
    pub(super) fn leaf_weights(&self) -> Result<Vec<u128>> {
        let mut weights = vec![0; self.leaves.len()];
        for (leaf, own) in
            self.owners().into_iter().zip(self.partitions.count(&Order::LeafWeights, self.n_numbers)?)
        {
            weights[leaf] += u128::from(own as u64);
        }
        Ok(weights)
    }

    /// Has the partitions add each leaf's step to its rows.
    pub(super) fn finish(self, steps: &[f64]) -> Result<()> {
        self.partitions.tell(&Order::Finish(self.owners().into_iter().map(|leaf| steps[leaf]).collect()))
    }
}
