//! Weighting classes.

use crate::text::quoted;
use crate::{Dataset, Error, Label, Result};

/// Factors on the weights of each class's rows.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum ClassWeight {
    /// 1 for every class.
    #[default]
    Uniform,
    /// Such that the classes weigh the same, and together what they did before.
    Balanced,
    /// These positive factors, and 1 for the other classes.
    Given(Vec<(Label, f64)>),
}

impl ClassWeight {
    /// [`Given`](Self::Given) factors, by label.
    pub fn given<L: Into<Label>>(factors: impl IntoIterator<Item = (L, f64)>) -> Self {
        Self::Given(factors.into_iter().map(|(label, factor)| (label.into(), factor)).collect())
    }

    /// The factor for each class code of `data`; `None` if they are [`Uniform`](Self::Uniform).
    pub fn factors(&self, data: &Dataset<'_>) -> Result<Option<Vec<f64>>> {
        if *self == Self::Uniform {
            return Ok(None);
        }
        let labels =
            data.labels().map_err(|_| Error::setting("class_weight", "set", "left out in regression"))?;
        let totals = labels.class_totals(data.weights());
        let mut factors = vec![1.0; totals.len()];
        if let Self::Given(given) = self {
            for (label, factor) in given {
                if !(*factor > 0.0 && factor.is_finite()) {
                    let value = format!("{factor} for {}", quoted(&label.to_string()));
                    return Err(Error::setting("class_weight", value, "a finite number above 0"));
                }
                factors
                    [labels.classes().require(label).map_err(|e| e.at("setting `class_weight`"))? as usize] =
                    *factor;
            }
        } else {
            let each = data.total_weight() / totals.iter().filter(|&&total| total > 0.0).count() as f64;
            factors
                .iter_mut()
                .zip(&totals)
                .filter(|(_, total)| **total > 0.0)
                .for_each(|(f, total)| *f = each / total);
        }
        if !factors.iter().zip(totals).map(|(factor, total)| factor * total).sum::<f64>().is_finite() {
            return Err(Error::numerical("`class_weight` makes the weights overflow; scale them down"));
        }
        Ok(Some(factors))
    }
}
