//! A fitted naive Bayes model.

use ml_core::graph::{Answers, Values};
use ml_core::linalg::softmax_in_place;
use ml_core::{
    Classes, Dataset, Error, Features, Labels, Matrix, Predict, Prediction, Probabilities, Result, Rng,
    validate,
};
use rayon::prelude::*;

use super::likelihood::Estimates;
use super::scores::Scorer;
use super::settings::ModelSettings;
use super::tally::{ColumnTally, Tally};
use super::{Likelihood, NAME};
use crate::distribution::Categorical;

/// What every naive Bayes learner returns. It keeps its sufficient statistics, so it can take in more data.
#[derive(Clone, Debug, PartialEq)]
pub struct NaiveBayesModel {
    pub(super) settings: ModelSettings,
    pub(super) tally: Tally,
    priors: Vec<f64>,
    scorer: Scorer,
}

impl NaiveBayesModel {
    pub(super) fn new(settings: ModelSettings, mut tally: Tally) -> Result<Self> {
        if let Some(min_codes) = settings.min_codes {
            tally.add_absent_codes(min_codes)?;
        }
        if !tally.class_weights.iter().sum::<f64>().is_finite() {
            return Err(super::tally::too_large());
        }
        let priors = settings.priors.of_classes(&tally.classes, &tally.class_weights)?;
        let scorer = Scorer::new(&Estimates::new(&settings, &tally)?, &priors)?;
        Ok(Self { settings, tally, priors, scorer })
    }

    /// The classes, in the order of every list here.
    pub fn classes(&self) -> &Classes {
        &self.tally.classes
    }

    /// The prior probability of each class.
    pub fn priors(&self) -> &[f64] {
        &self.priors
    }

    /// The total weight of the training rows of each class.
    pub fn class_totals(&self) -> &[f64] {
        &self.tally.class_weights
    }

    /// The distribution of each column in each class.
    pub fn likelihoods(&self) -> Result<Vec<Likelihood>> {
        let estimates = Estimates::new(&self.settings, &self.tally)?;
        (0..self.tally.columns.len()).map(|j| estimates.likelihood(j)).collect()
    }

    /// For each class, the weighted sum of column `j` if it is multinomial, or the weight of the rows that have it if it
    /// is Bernoulli.
    pub fn counts(&self, j: usize) -> Option<Vec<f64>> {
        match self.tally.columns.get(j)? {
            ColumnTally::Multinomial(sums) => Some(sums.clone()),
            ColumnTally::Bernoulli(classes) => Some(classes.iter().map(|class| class.counts()[1]).collect()),
            _ => None,
        }
    }

    /// The model that one fit on the rows of both would give. Settings and columns must agree; classes and
    /// categories need not.
    pub fn merge(&self, other: &Self) -> Result<Self> {
        if self.settings != other.settings {
            return Err(Error::data(
                "the models were fitted with different settings; fit both with one learner",
            ));
        }
        Self::new(self.settings.clone(), self.tally.merged(&other.tally)?)
    }

    /// The model that one fit on its rows and those of `batch` would give. Columns are matched by name, and the batch
    /// may bring new classes and categories.
    pub fn update(&self, batch: &Dataset<'_>) -> Result<Self> {
        let batch = batch.with_features(self.tally.align_keeping_categories(batch.features())?)?;
        if batch.total_weight() == 0.0 {
            return Ok(self.clone());
        }
        let models: Vec<_> = self.tally.columns.iter().map(ColumnTally::model).collect();
        let added = Tally::of(&batch.admit(NAME, &super::capabilities())?, &models, self.settings.threshold)?;
        Self::new(self.settings.clone(), self.tally.merged(&added)?)
    }

    /// ln p(class) + ln p(row | class), a column per class, without the multinomial coefficient. It is −∞ for a class
    /// that cannot have produced the row; a row that none can is an error.
    pub fn log_joint(&self, x: &Features<'_>) -> Result<Matrix> {
        let x = self.tally.schema.align(x)?;
        let scores = self.scorer.scores(&x)?;
        let unusable = |row: &[f64]| {
            row.iter().any(|score| score.is_nan()) || !row.iter().any(|score| score.is_finite())
        };
        let Some(i) = scores.rows().position(unusable) else { return Ok(scores) };
        let remedy = if self.settings.alpha == 0.0 {
            "raise `alpha` above 0"
        } else {
            "its values are too far out; check their units"
        };
        Err(Error::data(format!("row {} has probability 0 in every class; {remedy}", x.source_row(i) + 1)))
    }

    /// `n_rows` draws of a class and then its columns.
    ///
    /// A Bernoulli column takes the whole numbers on either side of the threshold. The total of the multinomial
    /// columns is Poisson, with the mean that it had in the class.
    pub fn sample(&self, n_rows: usize, rng: &mut Rng) -> Result<Dataset<'static>> {
        let choice = Categorical::new(&self.priors)?;
        let d = self.tally.columns.len();
        validate::matrix_size("the sample", n_rows, d, "draw fewer rows")?;
        let codes: Vec<u32> = (0..n_rows).map(|_| choice.sample_index(rng) as u32).collect();
        let estimates = Estimates::new(&self.settings, &self.tally)?;
        let columns = (0..d).map(|j| estimates.sample(j, &codes, rng)).collect::<Result<Vec<_>>>()?;
        let x = Features::from_columns(n_rows, columns)?.with_schema(self.tally.schema.clone())?;
        let data = Dataset::new(x, Labels::from_codes(self.classes().clone(), codes)?)?;
        Ok(if let Some(name) = self.tally.output.name() { data.with_target_name(name) } else { data })
    }
}

impl Predict for NaiveBayesModel {
    ml_core::accessors!(schema: tally.schema, output: tally.output);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        Ok(Answers::of_log_odds(self.scorer.graph(x, &self.tally.schema)))
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        Ok(self.predict_proba(x)?.most_probable().into())
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        let mut scores = self.log_joint(x)?;
        scores.as_mut_slice().par_chunks_mut(self.priors.len()).with_min_len(1024).for_each(|row| {
            softmax_in_place(row);
        });
        Probabilities::new(self.classes().clone(), scores)
    }

    /// The log-odds of two classes, and otherwise [`log_joint`](Self::log_joint). They keep the order of rows whose
    /// probabilities round to 0 or 1.
    fn decision_scores(&self, x: &Features<'_>) -> Result<Matrix> {
        let scores = self.log_joint(x)?;
        Ok(if self.priors.len() == 2 {
            Matrix::from_column(scores.rows().map(|row| row[1] - row[0]).collect())
        } else {
            scores
        })
    }
}
