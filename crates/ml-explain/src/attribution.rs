//! The values of a block of rows, while they are being worked out.

use std::ops::Range;

use ml_core::linalg::axpy;

/// A base for each score, and a value for each score, input column and row, with the rows adjacent.
pub(crate) struct Attribution {
    pub(crate) n_rows: usize,
    pub(crate) n_inputs: usize,
    pub(crate) base: Vec<f64>,
    pub(crate) values: Vec<f64>,
    /// Those of the values, if any were sampled.
    pub(crate) variances: Option<Vec<f64>>,
}

/// A score that is `constant` plus some others, each with a factor.
#[derive(Clone, Default)]
pub(crate) struct Combination {
    pub(crate) terms: Vec<(usize, f64)>,
    pub(crate) constant: f64,
}

impl Combination {
    pub(crate) fn of(score: usize, factor: f64, constant: f64) -> Self {
        Self { terms: vec![(score, factor)], constant }
    }
}

impl Attribution {
    pub(crate) fn zeros(base: Vec<f64>, n_inputs: usize, n_rows: usize) -> Self {
        Self { n_rows, n_inputs, values: vec![0.0; base.len() * n_inputs * n_rows], base, variances: None }
    }

    /// Where the rows of one score and input lie.
    pub(crate) fn span(&self, score: usize, input: usize) -> Range<usize> {
        let start = (score * self.n_inputs + input) * self.n_rows;
        start..start + self.n_rows
    }

    fn score_span(&self, score: usize) -> Range<usize> {
        self.span(score, 0).start..self.span(score + 1, 0).start
    }

    pub(crate) fn column_mut(&mut self, score: usize, input: usize) -> &mut [f64] {
        let span = self.span(score, input);
        &mut self.values[span]
    }

    /// For each row, `start` plus `term` of each of its values for `score`.
    pub(crate) fn row_sums(&self, score: usize, start: f64, term: impl Fn(f64) -> f64) -> Vec<f64> {
        let mut sums = vec![0.0; self.n_rows];
        for input in 0..self.n_inputs {
            sums.iter_mut().zip(&self.values[self.span(score, input)]).for_each(|(sum, &v)| *sum += term(v));
        }
        sums.iter_mut().for_each(|sum| *sum += start);
        sums
    }

    /// For each score, what the base and the values of each row sum to.
    pub(crate) fn outputs(&self) -> Vec<Vec<f64>> {
        self.base.iter().enumerate().map(|(score, &base)| self.row_sums(score, base, |value| value)).collect()
    }

    /// Adds `factor` times the score `from` of `other`, whose errors are independent, to the score `to`.
    pub(crate) fn add(&mut self, to: usize, factor: f64, other: &Self, from: usize) {
        let target = self.score_span(to);
        let source = other.score_span(from);
        self.base[to] += factor * other.base[from];
        axpy(factor, &other.values[source.clone()], &mut self.values[target.clone()]);
        if let Some(theirs) = &other.variances {
            let own = self.variances.get_or_insert_with(|| vec![0.0; self.values.len()]);
            axpy(factor * factor, &theirs[source], &mut own[target]);
        }
    }

    /// A score for each of the `combinations`.
    pub(crate) fn combined(&self, combinations: &[Combination]) -> Self {
        let constants = combinations.iter().map(|own| own.constant).collect();
        let mut combined = Self::zeros(constants, self.n_inputs, self.n_rows);
        for (to, combination) in combinations.iter().enumerate() {
            combination.terms.iter().for_each(|&(from, factor)| combined.add(to, factor, self, from));
        }
        combined
    }
}
