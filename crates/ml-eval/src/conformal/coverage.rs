//! How a model's intervals or sets do on rows with known answers.

use ml_core::{Dataset, Predict, Result, Task};

use crate::metrics::rows::Rows;

/// The weighted fraction of rows that their interval or set holds, and its mean size.
///
/// ```
/// use ml_eval::{Baseline, Conformal, Coverage, prelude::*};
///
/// let data = Dataset::new(Features::from_column(&[0.0; 20]), [0, 0, 0, 1].repeat(5))?;
/// let model = Conformal::new(Baseline::new()).fit(&data)?;
/// let half = Coverage::of(&model, &data, 0.5)?;
/// assert!((half.coverage - 0.75).abs() < 1e-12 && half.size == 1.0);
/// assert_eq!(Coverage::of(&model, &data, 0.9)?.size, 2.0);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Coverage {
    /// The level that was asked for.
    pub level: f64,
    /// The fraction of the rows whose truth is inside. A class that the model does not know never is.
    pub coverage: f64,
    /// The mean width of the intervals, or the mean number of classes in a set.
    pub size: f64,
}

impl Coverage {
    /// Measures the intervals or sets that `model` gives at this `level` for the rows of `data`.
    pub fn of(model: &impl Predict, data: &Dataset<'_>, level: f64) -> Result<Self> {
        let rows = Rows::new(data.n_rows(), data.n_rows(), data.weights())?;
        if data.task() == Task::Classify {
            let truth = data.labels()?;
            let sets = model.predict_set(data.features(), level)?;
            let coverage = rows.mean(|i| f64::from(sets.get(i).any(|class| class == truth.get(i))));
            return Ok(Self { level, coverage, size: rows.mean(|i| sets.get(i).count() as f64) });
        }
        let truth = data.values()?;
        let ends = model.predict_interval(data.features(), level)?;
        let coverage = rows.mean(|i| f64::from((ends[i].0..=ends[i].1).contains(&truth[i])));
        Ok(Self { level, coverage, size: rows.mean(|i| ends[i].1 - ends[i].0) })
    }
}
