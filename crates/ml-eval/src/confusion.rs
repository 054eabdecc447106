//! Counts of true against predicted classes.

use std::fmt;

use ml_core::text::{aligned, significant};
use ml_core::{Classes, Labels, Matrix, Result, validate};

use crate::metrics::weighted_rows;

/// The total weight of the rows with each true class (a row) and predicted class (a column).
///
/// ```
/// use ml_core::Labels;
/// use ml_eval::ConfusionMatrix;
///
/// let confusion = ConfusionMatrix::new(&Labels::new(&["a", "a", "b"]), &Labels::new(&["a", "b", "b"]), None)?;
/// assert_eq!(confusion.counts().as_slice(), [1.0, 1.0, 0.0, 1.0]);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ConfusionMatrix {
    classes: Classes,
    counts: Matrix,
}

impl ConfusionMatrix {
    /// Counts over the classes of both `truth` and `predicted`.
    pub fn new(truth: &Labels, predicted: &Labels, weights: Option<&[f64]>) -> Result<Self> {
        let rows = weighted_rows(truth.n_rows(), predicted.n_rows(), weights)?;
        let classes = predicted.classes().union(truth.classes());
        let (truth, predicted, k) = (truth.recoded(&classes)?, predicted.recoded(&classes)?, classes.len());
        validate::matrix_size(
            "the confusion matrix",
            k,
            k,
            "treat a target with this many values as regression",
        )?;
        let mut counts = Matrix::zeros(k, k);
        rows.into_iter()
            .for_each(|(i, w)| counts[(truth.codes()[i] as usize, predicted.codes()[i] as usize)] += w);
        Ok(Self { classes, counts })
    }

    /// The class of each row and column.
    pub fn classes(&self) -> &Classes {
        &self.classes
    }

    /// The counts.
    pub fn counts(&self) -> &Matrix {
        &self.counts
    }
}

impl fmt::Display for ConfusionMatrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header =
            ["true \\ predicted".to_owned()].into_iter().chain(self.classes.iter().map(ToString::to_string));
        let mut lines = vec![header.collect()];
        for (class, counts) in self.classes.iter().zip(self.counts.rows()) {
            lines.push(
                [class.to_string()]
                    .into_iter()
                    .chain(counts.iter().map(|&count| significant(count, 6)))
                    .collect(),
            );
        }
        f.write_str(&aligned(&lines, 1))
    }
}
