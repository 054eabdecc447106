//! Bootstrap samples, as a count for each row.

use ml_core::rand::RngExt;
use ml_core::{Dataset, Rng};
use rand_distr::{Binomial, Distribution};

pub(crate) struct Bootstrap {
    n_rows: usize,
    /// The running sum of the weights, if there are any.
    cumulative: Option<Vec<f64>>,
    draws: u64,
}

impl Bootstrap {
    pub(crate) fn new(data: &Dataset, share: f64) -> Self {
        // Beyond this many draws, counts would not be exact.
        const MOST: f64 = (1u64 << 53) as f64;
        let running = |sum: &mut f64, weight: &f64| {
            *sum += weight;
            Some(*sum)
        };
        let cumulative = data.weights().map(|weights| weights.iter().scan(0.0, running).collect());
        let draws = (share * data.total_weight().clamp(data.n_rows() as f64, MOST)).round().max(1.0);
        Self { n_rows: data.n_rows(), cumulative, draws: draws as u64 }
    }

    /// Each draw picks a point of the total weight, so a row of weight 2 is hit just when one of two copies would be.
    pub(crate) fn counts(&self, rng: &mut Rng) -> Vec<f64> {
        let (n, mut counts) = (self.n_rows, vec![0.0; self.n_rows]);
        match &self.cumulative {
            None => (0..self.draws).for_each(|_| counts[(rng.random::<f64>() * n as f64) as usize] += 1.0),
            Some(ends) if self.draws <= 8 * n as u64 => (0..self.draws).for_each(|_| {
                let point = rng.random::<f64>() * ends[n - 1];
                counts[ends[..n - 1].partition_point(|&end| end <= point)] += 1.0;
            }),
            // The same multinomial in time that does not grow with the weights: each row takes its part of the rest.
            Some(ends) => {
                let mut left = self.draws;
                for i in (1..n).rev() {
                    let chance = (ends[i] - ends[i - 1]) / ends[i];
                    let count = Binomial::new(left, chance).map_or(0, |binomial| binomial.sample(rng));
                    (counts[i], left) = (count as f64, left - count);
                }
                counts[0] = left as f64;
            }
        }
        counts
    }
}

#[cfg(test)]
mod tests {
    use ml_core::{Context, Features};

    use super::*;

    #[test]
    fn counts_follow_the_weights_however_large() {
        for (unit, draws) in [(1e-3, 3.0), (2.0, 20.0), (1e9, 1e10)] {
            let data = Dataset::unlabelled(Features::from_column(&[0.0; 3]));
            let bootstrap = Bootstrap::new(&data.with_weights([unit, 3.0 * unit, 6.0 * unit]).unwrap(), 1.0);
            let samples: Vec<Vec<f64>> =
                (0..2000).map(|k| bootstrap.counts(&mut Context::new().rng(k))).collect();
            assert!(samples.iter().all(|counts| counts.iter().sum::<f64>() == draws));
            for (row, share) in [0.1, 0.3, 0.6].into_iter().enumerate() {
                let found = samples.iter().map(|counts| counts[row] / draws).sum::<f64>() / 2000.0;
                assert!((found - share).abs() < 2.0 / (2000.0 * draws).sqrt(), "{unit}: {found}");
            }
        }
    }
}
