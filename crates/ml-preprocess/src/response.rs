//! A target as columns of numbers that can be averaged.

use ml_core::linalg::Moments;
use ml_core::{Capabilities, Dataset, Error, Output, Result, Task};
use serde::{Deserialize, Serialize};

/// What a step that averages the target can take.
pub(crate) fn any_labelled_table() -> Capabilities {
    crate::step::any_table().with_tasks(&[Task::Classify, Task::Regress])
}

/// The z-score of a real target, or an indicator for each of some classes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Response {
    Value {
        mean: f64,
        sd: f64,
    },
    /// `chosen` holds each class's code and its share of the weight.
    Classes {
        output: Output,
        chosen: Vec<(u32, f64)>,
    },
}

impl Response {
    /// Of two classes it takes the second, and of more the `max_classes` heaviest. The `weights` are positive.
    pub(crate) fn of(data: &Dataset, weights: &[f64], max_classes: usize) -> Result<Self> {
        let Ok(labels) = data.labels() else {
            let moments = Moments::of(data.values()?, Some(weights));
            if !(moments.mean().is_finite() && (moments.max() - moments.min()).is_finite()) {
                return Err(Error::numerical("the range of the target overflows; rescale it"));
            }
            let sd = if moments.is_constant() { 0.0 } else { moments.sd() };
            return Ok(Self::Value { mean: moments.mean(), sd });
        };
        let totals = labels.class_totals(Some(weights));
        let total: f64 = totals.iter().sum();
        let mut chosen: Vec<(u32, f64)> =
            (0..).zip(totals).filter(|&(_, own)| own > 0.0).map(|(code, own)| (code, own / total)).collect();
        if chosen.len() == 2 {
            chosen.remove(0);
        }
        chosen.sort_by(|a, b| b.1.total_cmp(&a.1));
        chosen.truncate(max_classes);
        chosen.sort_by_key(|&(code, _)| code);
        Ok(Self::Classes { output: data.output(), chosen })
    }

    /// The mean of each column over the training rows.
    pub(crate) fn priors(&self) -> Vec<f64> {
        match self {
            Self::Value { .. } => vec![0.0],
            Self::Classes { chosen, .. } => chosen.iter().map(|&(_, share)| share).collect(),
        }
    }

    /// The variance of each column over the training rows.
    pub(crate) fn variances(&self) -> Vec<f64> {
        match self {
            Self::Value { sd, .. } => vec![f64::from(*sd > 0.0)],
            Self::Classes { chosen, .. } => chosen.iter().map(|&(_, share)| share * (1.0 - share)).collect(),
        }
    }

    /// The columns for the rows of `data`.
    pub(crate) fn columns(&self, data: &Dataset) -> Result<Vec<Vec<f64>>> {
        match self {
            Self::Value { mean, sd } => {
                let z_score = |y: &f64| if *sd > 0.0 { (y - mean) / sd } else { 0.0 };
                Ok(vec![data.values()?.iter().map(z_score).collect()])
            }
            Self::Classes { output, chosen } => {
                let labels = data.labels()?;
                let labels = labels.recoded(output.classes().unwrap_or(labels.classes()))?;
                let indicator = |&(class, _): &(u32, f64)| {
                    labels.codes().iter().map(|&own| f64::from(own == class)).collect()
                };
                Ok(chosen.iter().map(indicator).collect())
            }
        }
    }

    /// The offset and factor that bring a mean of a column back to the target's units.
    pub(crate) fn units(&self) -> (f64, f64) {
        match self {
            Self::Value { mean, sd } => (*mean, *sd),
            Self::Classes { .. } => (0.0, 1.0),
        }
    }

    /// What to call the mean of each column; `None` if a loaded response is unsound.
    pub(crate) fn names(&self) -> Option<Vec<String>> {
        match self {
            Self::Value { mean, sd } => (mean.is_finite() && sd.is_finite()).then(|| vec!["mean".to_owned()]),
            Self::Classes { output, chosen } => {
                let classes = output.classes()?;
                let name = |&(code, share): &(u32, f64)| {
                    let class = classes.get(code as usize).filter(|_| (0.0..=1.0).contains(&share))?;
                    Some(if classes.len() <= 2 { "mean".to_owned() } else { format!("mean of {class}") })
                };
                chosen.iter().map(name).collect()
            }
        }
    }
}
