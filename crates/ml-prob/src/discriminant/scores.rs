//! From the log densities of the classes to probabilities.

use ml_core::graph::{Answers, Values};
use ml_core::linalg::softmax_in_place;
use ml_core::persist::require;
use ml_core::{Classes, Error, Features, Matrix, Probabilities, Result, Task, validate};
use rayon::prelude::*;

use super::covariance::BLOCK_ROWS;
use super::training::Summary;
use crate::distribution::normalized;

impl Summary {
    /// The classes, if all the parts agree. A model file's may not.
    pub(super) fn checked_classes(&self) -> Result<Classes> {
        require(self.output.task() == Task::Classify, "it has no classes")?;
        let classes = self.output.classes().ok_or_else(|| Error::damaged("it has no classes"))?;
        self.standardization.check(self.schema.n_columns())?;
        let counts = [self.priors.len(), self.means.n_rows(), self.shrinkages.len()];
        let shaped = counts == [classes.len(); 3] && self.means.n_columns() == self.schema.n_columns();
        require(shaped, "the means and priors do not fit the classes")?;
        let are_fractions = self.shrinkages.iter().all(|alpha| (0.0..=1.0).contains(alpha));
        require(self.means.is_finite() && are_fractions, "a mean or a shrinkage is out of range")?;
        normalized("priors", &self.priors).map_err(Error::damaged)?;
        Ok(classes.clone())
    }

    /// The answers for one row of a graph, given the `log_densities` of a standardised row.
    pub(super) fn graph<'g>(
        &self,
        x: Values<'g>,
        log_densities: impl FnOnce(Values<'g>) -> Values<'g>,
    ) -> Answers<'g> {
        let densities = log_densities((x - self.standardization.means()) * self.standardization.factors());
        densities.require_finite();
        Answers::of_log_odds(densities + Vec::from_iter(self.priors.iter().map(|prior| prior.ln())))
    }

    /// ln πₖ + ln p(x | k) for each row of `x` and each class, up to a term that the classes share.
    ///
    /// `log_densities` writes the second term for a block of standardised rows, over zeros.
    pub(super) fn scores(
        &self,
        who: &str,
        x: &Features<'_>,
        log_densities: impl Fn(&Matrix, &mut [f64]) + Sync,
    ) -> Result<Matrix> {
        let x = self.schema.align(x)?;
        let k = self.priors.len();
        validate::matrix_size("the scores", x.n_rows(), k, "predict fewer rows at a time")?;
        let log_priors: Vec<f64> = self.priors.iter().map(|prior| prior.ln()).collect();
        let mut scores = Matrix::zeros(x.n_rows(), k);
        let are_finite =
            scores.as_mut_slice().par_chunks_mut(BLOCK_ROWS * k).enumerate().all(|(block, out)| {
                let first = block * BLOCK_ROWS;
                log_densities(&self.standardization.read(&x, first..first + out.len() / k), out);
                let are_finite = out.iter().all(|score| score.is_finite());
                for row in out.chunks_exact_mut(k) {
                    row.iter_mut().zip(&log_priors).for_each(|(score, log_prior)| *score += log_prior);
                }
                are_finite
            });
        if are_finite { Ok(scores) } else { Err(x.non_finite_cause(who)) }
    }
}

pub(super) fn probabilities(classes: &Classes, mut scores: Matrix) -> Result<Probabilities> {
    scores.as_mut_slice().par_chunks_mut(classes.len()).with_min_len(1024).for_each(|row| {
        softmax_in_place(row);
    });
    Probabilities::new(classes.clone(), scores)
}

/// The log-odds of two classes, and otherwise the `scores` themselves.
pub(super) fn decision_scores(scores: Matrix) -> Matrix {
    if scores.n_columns() == 2 {
        Matrix::from_column(scores.rows().map(|row| row[1] - row[0]).collect())
    } else {
        scores
    }
}

/// The getters of a model with the fields `summary` and `classes`.
macro_rules! summary_getters {
    () => {
        /// The classes, in the order of every list here.
        pub fn classes(&self) -> &ml_core::Classes {
            &self.classes
        }

        /// The prior probability of each class; 0 for one with no training rows.
        pub fn priors(&self) -> &[f64] {
            &self.summary.priors
        }

        /// The mean of each class, one per row. A class with no training rows has the mean of all rows.
        pub fn means(&self) -> ml_core::Matrix {
            self.summary.standardization.restore(&self.summary.means)
        }

        /// The fraction by which each class's covariance was shrunk.
        pub fn shrinkages(&self) -> &[f64] {
            &self.summary.shrinkages
        }
    };
}
pub(super) use summary_getters;
