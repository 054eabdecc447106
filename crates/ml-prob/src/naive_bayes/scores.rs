//! ln p(class) + Σ ln p(xⱼ | class) for many rows.

mod graph;

use std::f64::consts::FRAC_1_SQRT_2;

use ml_core::internal::linalg::vectorize;
use ml_core::{Features, Matrix, Result, SparseRows, parallel, validate};
use rayon::prelude::*;

use super::Likelihood;
use super::likelihood::Estimates;
use super::tally::{ColumnTally, unusable};
use crate::numeric::position;
use crate::numeric::special::LN_2PI;

/// The rows that are scored at a time.
const ROWS: usize = 512;

/// The log likelihood of one column, with an entry per class.
#[derive(Clone, Debug, PartialEq)]
enum Term {
    Ignored,
    Gaussian(Vec<Bell>),
    /// The values, and a row of logarithms per class.
    Categorical(Vec<f64>, Matrix),
    /// A row of logarithms per class, indexed by the whole part of the value.
    Codes(Matrix),
    /// At or below the threshold, and above it.
    Bernoulli(Vec<[f64; 2]>),
    Multinomial(Vec<f64>),
}

/// `peak` − ((x − `origin` − `offset`) · `factor`)². Expanding the square would cancel where the variance is small.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Bell {
    origin: f64,
    offset: f64,
    factor: f64,
    peak: f64,
}

impl Term {
    fn new(estimates: &Estimates<'_>, j: usize) -> Result<Self> {
        Ok(match &estimates.tally.columns[j] {
            ColumnTally::Gaussian(classes) => estimates.normals(classes)?.map_or(Self::Ignored, |classes| {
                let bells = classes.iter().map(|c| Bell {
                    origin: c.origin,
                    offset: c.offset,
                    factor: FRAC_1_SQRT_2 / c.sd,
                    peak: -c.sd.ln() - 0.5 * LN_2PI,
                });
                Self::Gaussian(bells.collect())
            }),
            ColumnTally::Bernoulli(classes) => Self::Bernoulli(
                classes.iter().map(|class| class.smoothed(estimates.alpha).map(f64::ln)).collect(),
            ),
            _ => match estimates.likelihood(j)? {
                Likelihood::Categorical { values, mut probabilities } => {
                    probabilities.as_mut_slice().iter_mut().for_each(|p| *p = p.ln());
                    let is_numeric = estimates.tally.schema.categories(j).is_none();
                    if is_numeric && estimates.settings.min_codes.is_some() {
                        Self::Codes(probabilities)
                    } else {
                        Self::Categorical(values, probabilities)
                    }
                }
                Likelihood::Multinomial(fractions) => {
                    Self::Multinomial(fractions.into_iter().map(f64::ln).collect())
                }
                _ => Self::Ignored,
            },
        })
    }

    /// The least value that the column may hold.
    #[inline(always)]
    fn least(&self) -> f64 {
        if matches!(self, Self::Multinomial(_)) { 0.0 } else { f64::MIN }
    }

    /// Adds the terms of `values` to `scores`, which holds as many for each class in turn.
    #[inline(always)]
    fn add(&self, values: &[f64], threshold: f64, scores: &mut [f64]) {
        #[inline(always)]
        fn add_each<P: Copy>(
            classes: &[P],
            values: &[f64],
            scores: &mut [f64],
            term: impl Fn(P, f64) -> f64,
        ) {
            for (&class, scores) in classes.iter().zip(scores.chunks_exact_mut(values.len())) {
                for (score, &value) in scores.iter_mut().zip(values) {
                    let term = term(class, value);
                    *score += if value.is_nan() { 0.0 } else { term };
                }
            }
        }
        match self {
            Self::Ignored => {}
            Self::Gaussian(classes) => add_each(classes, values, scores, |bell, value| {
                let z = (value - bell.origin - bell.offset) * bell.factor;
                bell.peak - z * z
            }),
            Self::Bernoulli(classes) => {
                add_each(
                    classes,
                    values,
                    scores,
                    |[below, above], value| if value > threshold { above } else { below },
                )
            }
            Self::Multinomial(classes) => {
                add_each(classes, values, scores, |log, value| if value > 0.0 { value * log } else { 0.0 })
            }
            Self::Categorical(known, logs) => {
                add_from_table(logs, values, scores, |value| position(known, value))
            }
            Self::Codes(logs) => add_from_table(logs, values, scores, |value| {
                (0.0..logs.n_columns() as f64).contains(&value).then_some(value as usize)
            }),
        }
    }
}

/// As [`Term::add`], for the values that have an `index` in the rows of `logs`.
#[inline(always)]
fn add_from_table(logs: &Matrix, values: &[f64], scores: &mut [f64], index: impl Fn(f64) -> Option<usize>) {
    for (r, &value) in values.iter().enumerate() {
        let Some(index) = index(value) else { continue };
        for (class, logs) in logs.rows().enumerate() {
            scores[class * values.len() + r] += logs[index];
        }
    }
}

/// A model laid out for prediction.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Scorer {
    log_priors: Vec<f64>,
    terms: Vec<Term>,
    threshold: f64,
    /// The scores of a row of zeros, if each stored entry can safely correct them: that is, if they are finite and
    /// no Gaussian could make them huge.
    zero_row: Option<Vec<f64>>,
}

impl Scorer {
    pub(super) fn new(estimates: &Estimates<'_>, priors: &[f64]) -> Result<Self> {
        let terms = parallel::try_map(estimates.tally.columns.len(), |j| Term::new(estimates, j))?;
        let threshold = estimates.settings.threshold;
        let mut zeros = vec![0.0; priors.len()];
        terms.iter().for_each(|term| term.add(&[0.0], threshold, &mut zeros));
        let correctable = zeros.iter().all(|score| score.is_finite())
            && !terms.iter().any(|term| matches!(term, Term::Gaussian(_)));
        Ok(Self {
            log_priors: priors.iter().map(|p| p.ln()).collect(),
            terms,
            threshold,
            zero_row: correctable.then_some(zeros),
        })
    }

    /// A row of scores for each row of the aligned `x`.
    pub(super) fn scores(&self, x: &Features<'_>) -> Result<Matrix> {
        let k = self.log_priors.len();
        validate::matrix_size("the answer", x.n_rows(), k, "ask for fewer rows at a time")?;
        let mut scores = Matrix::zeros(x.n_rows(), k);
        let block = |(b, out): (usize, &mut [f64])| match x.sparse_rows().zip(self.zero_row.as_ref()) {
            Some((rows, zero_row)) => self.sparse_block(rows, zero_row, b * ROWS, out),
            None => self.dense_block(x, b * ROWS, out),
        };
        let faults: Vec<_> = scores.as_mut_slice().par_chunks_mut(ROWS * k).enumerate().map(block).collect();
        faults.into_iter().flatten().next().map_or(Ok(scores), |(i, j, value)| Err(unusable(x, i, j, value)))
    }

    /// Fills `out` for the rows from `first` on, or returns the row, column and value of a cell that cannot be used.
    fn dense_block(&self, x: &Features<'_>, first: usize, out: &mut [f64]) -> Option<(usize, usize, f64)> {
        let k = self.log_priors.len();
        let n = out.len() / k;
        let mut by_class = vec![0.0; n * k];
        let outcome = x.try_for_each_column(first..first + n, |j, values| {
            let term = &self.terms[j];
            let least = term.least();
            let is_bad = |value: f64| (value < least) | (value > f64::MAX);
            let any_bad = vectorize(
                #[inline(always)]
                || {
                    term.add(values, self.threshold, &mut by_class);
                    values.iter().fold(false, |any, &value| any | is_bad(value))
                },
            );
            let fault = if any_bad { values.iter().position(|&value| is_bad(value)) } else { None };
            fault.map_or(Ok(()), |r| Err((first + r, j, values[r])))
        });
        if let Err(fault) = outcome {
            return Some(fault);
        }
        for (r, row) in out.chunks_exact_mut(k).enumerate() {
            (0..k).for_each(|class| row[class] = self.log_priors[class] + by_class[class * n + r]);
        }
        None
    }

    /// As [`dense_block`](Self::dense_block), visiting only the stored entries.
    fn sparse_block(
        &self,
        rows: SparseRows<'_>,
        zero_row: &[f64],
        first: usize,
        out: &mut [f64],
    ) -> Option<(usize, usize, f64)> {
        let mut replaced = vec![0.0; zero_row.len()];
        for (i, scores) in (first..).zip(out.chunks_exact_mut(zero_row.len())) {
            let (columns, values) = rows.row(i);
            replaced.fill(0.0);
            for (&j, &value) in columns.iter().zip(values) {
                match &self.terms[j as usize] {
                    term if value < term.least() || value > f64::MAX => return Some((i, j as usize, value)),
                    Term::Multinomial(logs) if value > 0.0 => {
                        scores.iter_mut().zip(logs).for_each(|(score, log)| *score += value * log)
                    }
                    Term::Bernoulli(logs) if !value.is_nan() => {
                        let now = usize::from(value > self.threshold);
                        let zero = usize::from(0.0 > self.threshold);
                        scores
                            .iter_mut()
                            .zip(logs)
                            .for_each(|(score, logs)| *score += logs[now] - logs[zero]);
                    }
                    term => {
                        term.add(&[value], self.threshold, scores);
                        term.add(&[0.0], self.threshold, &mut replaced);
                    }
                }
            }
            (0..scores.len()).for_each(|class| {
                scores[class] += self.log_priors[class] + (zero_row[class] - replaced[class])
            });
        }
        None
    }
}
