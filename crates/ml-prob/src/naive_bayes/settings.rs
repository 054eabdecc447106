//! What turns counts and moments into probabilities.

use ml_core::text::quoted;
use ml_core::{Error, Label, Result, validate};

use crate::distribution::{normalized, require_finite};

/// The distribution of a column within each class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColumnModel {
    /// A normal.
    Gaussian,
    /// A table over the categories, or over the distinct values of a numeric column.
    Categorical,
    /// Whether the value is above the threshold.
    Bernoulli,
    /// A count. All such columns together form one multinomial.
    Multinomial,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Priors {
    Observed,
    Uniform,
    Given(Vec<(Label, f64)>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Settings {
    pub(super) alpha: f64,
    pub(super) variance_floor: f64,
    pub(super) shared_variance: bool,
    pub(super) threshold: f64,
    pub(super) priors: Priors,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            alpha: 1.0,
            variance_floor: 1e-9,
            shared_variance: false,
            threshold: 0.0,
            priors: Priors::Observed,
        }
    }
}

impl Settings {
    pub(super) fn check(&self) -> Result<()> {
        validate::non_negative("alpha", self.alpha)?;
        validate::open_unit_interval("variance_floor", self.variance_floor)?;
        require_finite("threshold", self.threshold)?;
        let Priors::Given(given) = &self.priors else { return Ok(()) };
        if let Some(pair) = given.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(Error::setting(
                "priors",
                format!("a list with {} twice", quoted(&pair[0].0.to_string())),
                "one per class",
            ));
        }
        normalized("priors", &given.iter().map(|(_, p)| *p).collect::<Vec<_>>()).map(drop)
    }

    /// The prior of each of the `classes`, whose training rows have these `weights`. A class with no rows has none.
    pub(super) fn class_priors(&self, classes: &[Label], weights: &[f64]) -> Result<Vec<f64>> {
        let share = |(class, &weight): (&Label, &f64)| match &self.priors {
            _ if weight == 0.0 => Ok(0.0),
            Priors::Observed => Ok(weight),
            Priors::Uniform => Ok(1.0),
            Priors::Given(given) => {
                given.iter().find(|(label, _)| label == class).map(|(_, p)| *p).ok_or_else(|| {
                    Error::setting(
                        "priors",
                        format!("a list without class {}", quoted(&class.to_string())),
                        "one per class",
                    )
                })
            }
        };
        let shares = classes.iter().zip(weights).map(share).collect::<Result<Vec<f64>>>()?;
        let total: f64 = shares.iter().sum();
        if total > 0.0 && total.is_finite() {
            return Ok(shares.iter().map(|share| share / total).collect());
        }
        Err(Error::setting("priors", "0 for every class that has rows", "above 0 for at least one"))
    }
}
