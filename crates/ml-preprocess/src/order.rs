//! Weighted order statistics. Missing values are skipped, and the least weight counts as one row.

use ml_core::internal::rounding::is_constant;

/// The weight of one observation: the least, so that the scale of the weights does not matter.
pub(crate) fn observation(weights: Option<&[f64]>) -> f64 {
    weights.unwrap_or(&[]).iter().copied().filter(|&weight| weight > 0.0).reduce(f64::min).unwrap_or(1.0)
}

/// The point a `fraction` of the way from `low` to `high`, without overflow.
pub(crate) fn between(low: f64, high: f64, fraction: f64) -> f64 {
    let span = high - low;
    let point =
        if span.is_finite() { low + fraction * span } else { (1.0 - fraction) * low + fraction * high };
    if fraction >= 1.0 { high } else { point.min(high) }
}

/// The distinct values in ascending order, each with its total weight. Values that all differ by rounding alone are one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tally {
    /// Never empty.
    pub(crate) values: Vec<f64>,
    pub(crate) weights: Vec<f64>,
    cumulative: Vec<f64>,
    observation: f64,
}

impl Tally {
    /// `None` if no value is present.
    pub(crate) fn new(values: &[f64], weights: Option<&[f64]>) -> Option<Self> {
        let Some(own) = weights else {
            // Adding 0 turns -0 into 0.
            let mut present: Vec<f64> = values.iter().filter(|v| !v.is_nan()).map(|v| v + 0.0).collect();
            present.sort_unstable_by(f64::total_cmp);
            return Self::of_runs(present.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as f64)), 1.0);
        };
        Self::of_pairs(values.iter().copied().zip(own.iter().copied()), observation(weights))
    }

    /// From (value, weight) pairs, and the weight of one [`observation`].
    pub(crate) fn of_pairs(pairs: impl Iterator<Item = (f64, f64)>, observation: f64) -> Option<Self> {
        let mut present: Vec<(f64, f64)> =
            pairs.filter(|&(v, w)| !v.is_nan() && w > 0.0).map(|(v, w)| (v + 0.0, w)).collect();
        present.sort_by(|a, b| a.0.total_cmp(&b.0));
        let runs = present.chunk_by(|a, b| a.0 == b.0);
        Self::of_runs(runs.map(|run| (run[0].0, run.iter().map(|(_, w)| w).sum())), observation)
    }

    fn of_runs(runs: impl Iterator<Item = (f64, f64)>, observation: f64) -> Option<Self> {
        let (mut values, mut weights): (Vec<f64>, Vec<f64>) = runs.unzip();
        if let [least, .., greatest] = values[..]
            && is_constant(least, greatest)
        {
            values = vec![least];
            weights = vec![weights.iter().sum()];
        }
        let running = weights.iter().scan(0.0, |sum, weight| {
            *sum += weight;
            Some(*sum)
        });
        let cumulative = running.collect();
        (!values.is_empty()).then_some(Self { values, weights, cumulative, observation })
    }

    pub(crate) fn min(&self) -> f64 {
        self.values[0]
    }

    pub(crate) fn max(&self) -> f64 {
        self.values[self.values.len() - 1]
    }

    /// The total weight less one observation: n − 1.
    pub(crate) fn freedom(&self) -> f64 {
        self.cumulative[self.cumulative.len() - 1] - self.observation
    }

    /// The value at position `q` · (n − 1) of the sorted rows, interpolating linearly between neighbours.
    pub(crate) fn quantile(&self, q: f64) -> f64 {
        self.at(q * self.freedom())
    }

    /// The value at `position` in the cumulative weight.
    pub(crate) fn at(&self, position: f64) -> f64 {
        let last = self.values.len() - 1;
        let k = self.cumulative.partition_point(|&end| end <= position).min(last);
        let beyond = (position - (self.cumulative[k] - self.observation)) / self.observation;
        between(self.values[k], self.values[last.min(k + 1)], beyond.max(0.0))
    }

    /// The value of greatest weight; a tie goes to the smallest.
    pub(crate) fn mode(&self) -> f64 {
        self.values[ml_core::linalg::argmax(&self.weights)]
    }

    /// The sorted edges between at most `bins` bins of about equal weight. A value on an edge is in the upper bin.
    pub(crate) fn equal_frequency_edges(&self, bins: usize) -> Vec<f64> {
        let Some(&second) = self.values.get(1) else { return Vec::new() };
        let edge = |k: usize| {
            let edge = self.at(k as f64 * self.freedom() / bins as f64);
            // An edge on the smallest value would have nothing below it.
            if edge > self.min() { edge } else { between(edge, second, 0.5).max(edge.next_up()) }
        };
        let mut edges: Vec<f64> = (1..bins).map(edge).collect();
        edges.sort_by(f64::total_cmp);
        edges.dedup_by_key(|edge| self.values.partition_point(|value| *value < *edge));
        edges
    }
}

/// The 0.5 quantile. Without weights it is found by selection, in linear time.
pub(crate) fn median(values: &[f64], weights: Option<&[f64]>) -> Option<f64> {
    if weights.is_some() {
        return Tally::new(values, weights).map(|tally| tally.quantile(0.5));
    }
    let mut present: Vec<f64> = values.iter().copied().filter(|v| !v.is_nan()).collect();
    let n = present.len();
    let (below, &mut middle, _) = (n > 0).then(|| present.select_nth_unstable_by(n / 2, f64::total_cmp))?;
    let lower =
        if n.is_multiple_of(2) { below.iter().copied().fold(f64::NEG_INFINITY, f64::max) } else { middle };
    Some(lower.midpoint(middle))
}
