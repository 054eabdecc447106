//! Asking a model for the numbers that are explained.

use ml_core::{Error, ErrorKind, Features, Matrix, Predict, Result, Target};

use crate::part::Wanted;
use crate::{Scale, Scores};

/// A decision score of this size stands for a class that training lacked.
const ABSENT: f64 = 1e300;

pub(crate) struct Reading {
    pub(crate) scores: Scores,
    /// The column of each score in what the model returns.
    columns: Vec<usize>,
}

fn if_offered<T>(answer: Result<T>) -> Result<Option<T>> {
    match answer {
        Err(error) if error.kind() == ErrorKind::Unsupported => Ok(None),
        other => other.map(Some),
    }
}

fn ask(model: &dyn Predict, x: &Features, scale: Scale) -> Result<Matrix> {
    match scale {
        Scale::Probability => return Ok(model.predict_proba(x)?.into_matrix()),
        Scale::Margin => return model.decision_scores(x),
        _ => {}
    }
    let width = model.output().width();
    Ok(match model.predict(x)? {
        Target::Classes(labels) => {
            Matrix::from_fn(labels.n_rows(), width, |i, k| f64::from(labels.codes()[i] as usize == k))
        }
        Target::LabelSets(sets) => {
            Matrix::from_fn(sets.n_rows(), width, |i, k| f64::from(sets.flags(i).get(k) == Some(&true)))
        }
        values => values.matrix()?.clone(),
    })
}

impl Reading {
    /// The best that `model` offers of what is `wanted`, and its answers for `x`, which has a row.
    pub(crate) fn first(model: &dyn Predict, x: &Features, wanted: Wanted) -> Result<(Self, Matrix)> {
        let answers = Scores::of_answers(model.output());
        let (offers, last): (&[Scale], _) = match wanted {
            _ if answers.scale == Scale::Value => (&[], Scale::Value),
            Wanted::Any => (&[Scale::Probability, Scale::Margin], Scale::Vote),
            Wanted::Answers => (&[Scale::Probability], Scale::Vote),
            Wanted::Votes => (&[], Scale::Vote),
            Wanted::DecisionScores => (&[], Scale::Margin),
        };
        for &scale in offers {
            let Some(found) = if_offered(ask(model, x, scale))? else { continue };
            let reading = Self::new(answers.clone().on(scale), &found).without_absent_classes(&found);
            if let Some(reading) = reading {
                return reading.picked(&found, x).map(|picked| (reading, picked));
            }
        }
        let found = ask(model, x, last)?;
        let reading = Self::new(answers.on(last), &found);
        reading.picked(&found, x).map(|picked| (reading, picked))
    }

    fn new(scores: Scores, found: &Matrix) -> Self {
        let shares_a_score = scores.rival.is_some() && found.n_columns() == 1;
        let columns =
            scores.codes.iter().map(|&code| if shares_a_score { 0 } else { code as usize }).collect();
        Self { scores, columns }
    }

    /// `None` if `found` has the wrong shape, or no class is left.
    fn without_absent_classes(mut self, found: &Matrix) -> Option<Self> {
        let first_row = found.rows().next()?;
        let mut kept = Vec::new();
        for (&code, &column) in self.scores.codes.iter().zip(&self.columns) {
            if first_row.get(column)?.abs() < ABSENT {
                kept.push((code, column));
            }
        }
        (self.scores.codes, self.columns) = kept.into_iter().unzip();
        (!self.columns.is_empty()).then_some(self)
    }

    fn picked(&self, found: &Matrix, x: &Features) -> Result<Matrix> {
        if found.n_rows() != x.n_rows() || self.columns.iter().any(|&k| k >= found.n_columns()) {
            return Err(Error::data(
                "the model's answers do not have the shape of its output; correct its `predict`",
            ));
        }
        Ok(Matrix::from_fn(found.n_rows(), self.columns.len(), |i, k| found[(i, self.columns[k])]))
    }

    /// A row for each of `x`, and a column for each score.
    pub(crate) fn read(&self, model: &dyn Predict, x: &Features) -> Result<Matrix> {
        self.picked(&ask(model, x, self.scores.scale)?, x)
    }
}
