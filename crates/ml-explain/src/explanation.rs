//! The values of some rows, and their mean size.

use ml_core::{Error, Matrix, OwnedFeatures, Result, Schema};

use crate::attribution::Attribution;
use crate::{Legend, Method, Scores};

/// Shapley values for each row and input column. Its methods take the index of one of its [`scores`](Self::scores),
/// which is 0 for a regression or two classes.
#[derive(Clone, Debug)]
pub struct Explanation {
    legend: Legend,
    rows: OwnedFeatures,
    base: Vec<f64>,
    values: Vec<Matrix>,
    errors: Option<Vec<Matrix>>,
}

impl Explanation {
    /// From the `blocks` of `rows` in order, of which there is at least one.
    pub(crate) fn new(legend: Legend, rows: OwnedFeatures, blocks: &[Attribution]) -> Result<Self> {
        let base = blocks[0].base.clone();
        let gather = |cell: fn(&Attribution, usize) -> f64| {
            let of_score = |score: usize| {
                let mut cells = Vec::with_capacity(rows.n_rows() * rows.n_columns());
                for block in blocks {
                    for i in 0..block.n_rows {
                        cells
                            .extend((0..block.n_inputs).map(|j| cell(block, block.span(score, j).start + i)));
                    }
                }
                Matrix::new(rows.n_rows(), rows.n_columns(), cells)
            };
            (0..base.len()).map(of_score).collect::<Result<Vec<_>>>()
        };
        // Adding 0 turns −0 into 0.
        let values = gather(|block, at| block.values[at] + 0.0)?;
        if !(values.iter().all(Matrix::is_finite) && base.iter().all(|base| base.is_finite())) {
            return Err(Error::numerical("a Shapley value is not finite; rescale the columns or the target"));
        }
        let error =
            |block: &Attribution, at: usize| block.variances.as_ref().map_or(0.0, |own| own[at].sqrt());
        let errors = (legend.method == Method::Sampled).then(|| gather(error)).transpose()?;
        Ok(Self { legend, rows, base, values, errors })
    }

    /// What is explained, how, and against what.
    pub fn legend(&self) -> &Legend {
        &self.legend
    }

    /// What the values sum to.
    pub fn scores(&self) -> &Scores {
        &self.legend.scores
    }

    /// The rows that are explained, in the model's input columns.
    pub fn rows(&self) -> &OwnedFeatures {
        &self.rows
    }

    /// The input columns.
    pub fn schema(&self) -> &Schema {
        self.rows.schema()
    }

    /// The score when no column is known.
    pub fn base(&self, score: usize) -> f64 {
        self.base[score]
    }

    /// What each input column adds to the score of each row.
    pub fn values(&self, score: usize) -> &Matrix {
        &self.values[score]
    }

    /// The standard errors of the values, if they were sampled.
    pub fn standard_errors(&self, score: usize) -> Option<&Matrix> {
        self.errors.as_ref().map(|errors| &errors[score])
    }

    /// The base plus the values of `row`, which is the model's score for it.
    pub fn output(&self, score: usize, row: usize) -> f64 {
        self.base[score] + self.values[score].row(row).iter().sum::<f64>()
    }

    /// The score that is greatest for `row`.
    pub fn leading_score(&self, row: usize) -> usize {
        ml_core::linalg::argmax(&Vec::from_iter((0..self.base.len()).map(|score| self.output(score, row))))
    }

    /// How much each column moves the scores of these rows.
    pub fn mean_absolute(&self) -> MeanAbsolute {
        let sums = Matrix::zeros(self.base.len(), self.rows.n_columns());
        let mut means =
            MeanAbsolute { schema: self.schema().clone(), scores: self.scores().clone(), sums, n_rows: 0 };
        means.add(self);
        means
    }
}

/// The mean absolute Shapley value of each input column, over any number of batches.
#[derive(Clone, Debug)]
pub struct MeanAbsolute {
    schema: Schema,
    scores: Scores,
    /// By score and column.
    sums: Matrix,
    n_rows: usize,
}

impl MeanAbsolute {
    /// Counts the rows of another `explanation` of the same model.
    pub fn add(&mut self, explanation: &Explanation) {
        for (score, values) in explanation.values.iter().enumerate().take(self.sums.n_rows()) {
            for row in values.rows() {
                self.sums.row_mut(score).iter_mut().zip(row).for_each(|(sum, value)| *sum += value.abs());
            }
        }
        self.n_rows += explanation.rows.n_rows();
    }

    /// The input columns.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// What the values sum to.
    pub fn scores(&self) -> &Scores {
        &self.scores
    }

    /// The number of rows so far.
    pub fn n_rows(&self) -> usize {
        self.n_rows
    }

    /// Each column's index and mean, the greatest first: for one `score`, or with `None` averaged over them all.
    pub fn ranked(&self, score: Option<usize>) -> Vec<(usize, f64)> {
        let scores = score.map_or(0..self.sums.n_rows(), |score| score..score + 1);
        let count = (self.n_rows * scores.len()).max(1) as f64;
        let mean = |j: usize| (j, scores.clone().map(|score| self.sums[(score, j)]).sum::<f64>() / count);
        let mut ranked: Vec<(usize, f64)> = (0..self.sums.n_columns()).map(mean).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
    }
}
