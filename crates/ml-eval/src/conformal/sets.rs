//! The score of each class for a row. The model's first choice has the least, so no set is empty.

use ml_core::linalg::argmax;
use ml_core::settings::Choice;
use ml_core::{Features, Matrix, Predict, Result};
use serde::{Deserialize, Serialize};

use crate::evaluation::if_offered;
use crate::wrapper::by_class;

/// The score of a row's first choice, which is below any other.
const FIRST_CHOICE: f64 = -1.0;

/// How classes enter a set. Every set holds the most probable class.
///
/// Without probabilities, a class is scored by how far its decision score is below the best. Without those either, a set
/// is the predicted class or every class.
// Model files store the position of a variant: add new ones at the end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Choice, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SetScore {
    /// The classes whose probability reaches a threshold. These sets are the smallest on average.
    #[default]
    Lac,
    /// The most probable classes, until their probabilities add up to a threshold. Hard rows get larger sets.
    Aps,
}

impl SetScore {
    /// The score of each class, from the `probabilities` of each row.
    pub(super) fn of_probabilities(self, mut probabilities: Matrix) -> Matrix {
        let mut order = Vec::from_iter(0..probabilities.n_columns());
        for i in 0..probabilities.n_rows() {
            let row = probabilities.row_mut(i);
            let greatest = row[argmax(row)];
            if self == Self::Lac {
                // Not 1 − p, which would round small probabilities to the same score.
                row.iter_mut().for_each(|p| *p = if *p == greatest { FIRST_CHOICE } else { -*p });
                continue;
            }
            // Minus the probability of the classes that are no more probable, for the same reason.
            order.sort_unstable_by(|&a, &b| row[a].total_cmp(&row[b]));
            let sorted = Vec::from_iter(order.iter().map(|&k| (k, row[k])));
            let mut tail = 0.0;
            for ties in sorted.chunk_by(|a, b| a.1 == b.1) {
                tail += ties[0].1 * ties.len() as f64;
                ties.iter().for_each(|&(k, p)| row[k] = if p == greatest { FIRST_CHOICE } else { -tail });
            }
        }
        probabilities
    }

    /// The score of each class for each row of `x`, from the most that `model` offers.
    pub(super) fn of_model(self, model: &impl Predict, x: &Features) -> Result<Matrix> {
        if let Some(probabilities) = if_offered(model.predict_proba(x))? {
            return Ok(self.of_probabilities(probabilities.into_matrix()));
        }
        let n_classes = model.output().width();
        if let Some(mut scores) =
            if_offered(model.decision_scores(x))?.and_then(|own| by_class(own, n_classes))
        {
            for i in 0..scores.n_rows() {
                let row = scores.row_mut(i);
                let best = row[argmax(row)];
                // A class that the training rows lack may score −∞.
                row.iter_mut()
                    .for_each(|s| *s = if *s == best { FIRST_CHOICE } else { (best - *s).min(f64::MAX) });
            }
            return Ok(scores);
        }
        let predicted = model.predict(x)?;
        let codes = predicted.labels()?.codes();
        Ok(Matrix::from_fn(
            codes.len(),
            n_classes,
            |i, k| if codes[i] as usize == k { FIRST_CHOICE } else { 0.0 },
        ))
    }
}
