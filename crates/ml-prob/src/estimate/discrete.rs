//! Families of counts and categories.

use ml_core::Result;

use super::Statistics;
use super::statistics::{Sums, check, estimated, require_no_overflow, require_same};
use crate::distribution::{Bernoulli, Binomial, Categorical, Geometric, Poisson, is_count};
use crate::numeric::special::ln_choose;

empty_by_default!(BernoulliStatistics, PoissonStatistics, GeometricStatistics);

/// (`count` + α) / (`total` + α · `n_values`): the posterior mean under a symmetric Dirichlet prior. With nothing to
/// go on, it is the limit 1 / `n_values`.
pub(crate) fn smoothed(count: f64, total: f64, alpha: f64, n_values: f64) -> f64 {
    let unit = total.max(alpha);
    if unit == 0.0 {
        1.0 / n_values
    } else {
        (count / unit + alpha / unit) / (total / unit + alpha / unit * n_values)
    }
}

/// The [`Bernoulli`] family: the weights of the ones and of the zeros.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BernoulliStatistics(pub(super) Sums<2>);

impl BernoulliStatistics {
    pub(crate) fn from_counts([zeros, ones]: [f64; 2]) -> Result<Self> {
        let mut statistics = Self::new();
        statistics.add(&0.0, zeros).and_then(|()| statistics.add(&1.0, ones)).map(|()| statistics)
    }

    /// The weights of the zeros and of the ones.
    pub fn counts(&self) -> [f64; 2] {
        [self.0.totals[1], self.0.totals[0]]
    }

    pub(crate) fn smoothed(&self, alpha: f64) -> [f64; 2] {
        let counts = self.counts();
        counts.map(|count| smoothed(count, counts[0] + counts[1], alpha, 2.0))
    }
}

impl Statistics for BernoulliStatistics {
    type Distribution = Bernoulli;

    summarised_by!(0, 1);

    fn add(&mut self, &x: &f64, weight: f64) -> Result<()> {
        check(&x, weight, x == 0.0 || x == 1.0, "0 or 1")?;
        self.0.add([x, 1.0 - x], weight)
    }

    fn maximum_likelihood(&self) -> Result<Bernoulli> {
        estimated(self.weight(), || Bernoulli::new(self.0.mean()))
    }
}

/// The [`Binomial`] family with a known number of trials.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BinomialStatistics {
    pub(super) trials: u64,
    /// Successes, failures and ln C(trials, x).
    pub(super) sums: Sums<3>,
}

impl BinomialStatistics {
    /// The statistics of no observations, each of which will count the successes in `trials` trials.
    pub fn new(trials: u64) -> Self {
        Self { trials, sums: Sums::default() }
    }
}

impl Statistics for BinomialStatistics {
    type Distribution = Binomial;

    fn add(&mut self, &x: &f64, weight: f64) -> Result<()> {
        let n = self.trials as f64;
        check(&x, weight, is_count(x) && x <= n, "a whole number from 0 to the number of trials")?;
        self.sums.add([x, n - x, ln_choose(n, x)], weight)
    }

    fn merge(&mut self, other: &Self) -> Result<()> {
        require_same("number of trials", self.trials, other.trials)?;
        self.sums.merge(&other.sums)
    }

    fn weight(&self) -> f64 {
        self.sums.weight()
    }

    fn n_parameters(&self) -> usize {
        1
    }

    fn maximum_likelihood(&self) -> Result<Binomial> {
        let [successes, failures, _] = self.sums.totals;
        estimated(self.weight(), || Binomial::new(self.trials, successes / (successes + failures)))
    }
}

/// The [`Poisson`] family: the sums of x and ln x!.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PoissonStatistics(pub(super) Sums<2>);

impl Statistics for PoissonStatistics {
    type Distribution = Poisson;

    summarised_by!(0, 1);

    fn add(&mut self, &x: &f64, weight: f64) -> Result<()> {
        check(&x, weight, is_count(x), "a whole number of 0 or more")?;
        self.0.add([x, libm::lgamma(x + 1.0)], weight)
    }

    fn maximum_likelihood(&self) -> Result<Poisson> {
        estimated(self.weight(), || Poisson::new(self.0.mean()))
    }
}

/// The [`Geometric`] family: the sum of x.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GeometricStatistics(Sums<1>);

impl Statistics for GeometricStatistics {
    type Distribution = Geometric;

    summarised_by!(0, 1);

    fn add(&mut self, &x: &f64, weight: f64) -> Result<()> {
        check(&x, weight, is_count(x - 1.0), "a whole number of 1 or more")?;
        self.0.add([x], weight)
    }

    fn maximum_likelihood(&self) -> Result<Geometric> {
        estimated(self.weight(), || Geometric::new(1.0 / self.0.mean()))
    }
}

/// The [`Categorical`] family: the weight of each index.
#[derive(Clone, Debug, PartialEq)]
pub struct CategoricalStatistics {
    counts: Vec<f64>,
}

impl CategoricalStatistics {
    /// The statistics of no observations of `n_categories` categories.
    pub fn new(n_categories: usize) -> Self {
        Self { counts: vec![0.0; n_categories] }
    }

    /// The weight of each index.
    pub fn counts(&self) -> &[f64] {
        &self.counts
    }

    pub(crate) fn from_counts(counts: Vec<f64>) -> Self {
        Self { counts }
    }

    pub(crate) fn smoothed(&self, alpha: f64) -> Vec<f64> {
        let total = self.weight();
        self.counts.iter().map(|&count| smoothed(count, total, alpha, self.counts.len() as f64)).collect()
    }
}

impl Statistics for CategoricalStatistics {
    type Distribution = Categorical;

    fn add(&mut self, &x: &f64, weight: f64) -> Result<()> {
        check(&x, weight, is_count(x) && x < self.counts.len() as f64, "the index of a category")?;
        require_no_overflow([&(self.counts[x as usize] + weight)])?;
        self.counts[x as usize] += weight;
        Ok(())
    }

    fn merge(&mut self, other: &Self) -> Result<()> {
        require_same("number of categories", self.counts.len(), other.counts.len())?;
        require_no_overflow([&(self.weight() + other.weight())])?;
        self.counts.iter_mut().zip(&other.counts).for_each(|(own, other)| *own += other);
        Ok(())
    }

    fn weight(&self) -> f64 {
        self.counts.iter().sum()
    }

    fn n_parameters(&self) -> usize {
        self.counts.len().saturating_sub(1)
    }

    fn maximum_likelihood(&self) -> Result<Categorical> {
        estimated(self.weight(), || Categorical::from_weights(&self.counts))
    }
}
