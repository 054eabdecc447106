//! The one-way random-effects model: a value is its group's effect, of variance τ², plus noise of variance σ² / w.

use serde::{Deserialize, Serialize};

/// Weighted sums of values by group. The weights should average 1, and the values be near 0.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GroupSums {
    /// Σ w and Σ w y for each group.
    groups: Vec<[f64; 2]>,
    /// Σ w y².
    squares: f64,
    n_rows: usize,
}

impl GroupSums {
    /// No rows yet.
    pub fn new(n_groups: usize) -> Self {
        Self { groups: vec![[0.0; 2]; n_groups], squares: 0.0, n_rows: 0 }
    }

    /// Adds one row of positive weight.
    #[inline]
    pub fn add(&mut self, group: usize, value: f64, weight: f64) {
        let [total, sum] = &mut self.groups[group];
        *total += weight;
        *sum += weight * value;
        self.squares += weight * value * value;
        self.n_rows += 1;
    }

    /// Adds the rows of `other`; `None` if it has another number of groups.
    pub fn merge(mut self, other: &Self) -> Option<Self> {
        for (own, added) in self.groups.iter_mut().zip(&other.groups) {
            *own = [own[0] + added[0], own[1] + added[1]];
        }
        self.squares += other.squares;
        self.n_rows = self.n_rows.checked_add(other.n_rows)?;
        let n_filled = self.groups.iter().filter(|[weight, _]| *weight > 0.0).count();
        (self.groups.len() == other.groups.len() && n_filled <= self.n_rows).then_some(self)
    }

    /// σ² / τ², by the analysis of variance: the number of rows at which a group's mean is half noise.
    ///
    /// It is infinite if the groups differ no more than noise would make them, or no group has two rows.
    pub fn variance_ratio(&self) -> f64 {
        let filled = || self.groups.iter().filter(|[weight, _]| *weight > 0.0);
        let n_groups = filled().count();
        if n_groups < 2 || n_groups == self.n_rows {
            return f64::INFINITY;
        }
        let total: f64 = filled().map(|[weight, _]| weight).sum();
        let sum: f64 = filled().map(|[_, sum]| sum).sum();
        let explained: f64 = filled().map(|[weight, sum]| sum * sum / weight).sum();
        let noise = (self.squares - explained).max(0.0) / (self.n_rows - n_groups) as f64;
        // E[explained − sum² / total] = (groups − 1) σ² + (total − Σ weight² / total) τ².
        let excess = explained - sum * sum / total - (n_groups - 1) as f64 * noise;
        let span = total - filled().map(|[weight, _]| weight * weight).sum::<f64>() / total;
        if excess > 0.0 && span > 0.0 { noise * span / excess } else { f64::INFINITY }
    }

    /// The posterior mean of each group's effect, given the variance `ratio`.
    pub fn effects(&self, ratio: f64) -> Vec<f64> {
        let effect = |&[weight, sum]: &[f64; 2]| if weight > 0.0 { sum / (weight + ratio) } else { 0.0 };
        self.groups.iter().map(effect).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ratio_is_that_of_the_mean_squares() {
        let mut sums = GroupSums::new(3);
        for (group, value) in [(0, -4.0), (0, -2.0), (2, 2.0), (2, 4.0)] {
            sums.add(group, value, 1.0);
        }
        // The mean squares are 2 within and 36 between, so τ² = (36 − 2) / 2.
        assert_eq!(sums.variance_ratio(), 2.0 / 17.0);
        assert_eq!(sums.effects(1.0), [-2.0, 0.0, 2.0]);
    }
}
