//! The prior probabilities of the classes in a generative classifier.

use ml_core::internal::text::quoted;
use ml_core::settings::{Form, Settings, Value, ValueType};
use ml_core::{ClassWeight, Error, Label, Result};

use crate::distribution::normalized;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Priors {
    Observed,
    Uniform,
    Given(Vec<(Label, f64)>),
}

#[derive(Clone, Debug, PartialEq, Settings)]
#[settings(no_setters)]
pub(crate) struct ClassPriors {
    /// The class priors: `observed` in the training rows, `uniform`, or a list such as `[yes=0.1,no=0.9]`.
    #[setting(default = Priors::Observed)]
    pub(crate) priors: Priors,
}

/// A list is written as that of class weights is.
impl Value for Priors {
    fn value_type() -> ValueType {
        ValueType::from(Form::Text).or_word("observed").or_word("uniform")
    }

    fn parse(key: &str, text: &str) -> Result<Self> {
        match (text, ClassWeight::parse(key, text)) {
            ("observed", _) => Ok(Self::Observed),
            ("uniform", _) => Ok(Self::Uniform),
            (_, Ok(ClassWeight::Given(given))) => Ok(Self::given(given)),
            _ => Err(Error::setting(
                key,
                quoted(text),
                "observed, uniform, or a list such as [yes=0.1,no=0.9]",
            )),
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Observed => "observed".to_owned(),
            Self::Uniform => "uniform".to_owned(),
            Self::Given(given) => ClassWeight::Given(given.clone()).text(),
        }
    }
}

impl Priors {
    pub(crate) fn given<L: Into<Label>>(priors: impl IntoIterator<Item = (L, f64)>) -> Self {
        let mut given = Vec::from_iter(priors.into_iter().map(|(class, p)| (class.into(), p)));
        given.sort_by(|a, b| a.0.cmp(&b.0));
        Self::Given(given)
    }

    pub(crate) fn check(&self) -> Result<()> {
        let Self::Given(given) = self else { return Ok(()) };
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
    pub(crate) fn of_classes(&self, classes: &[Label], weights: &[f64]) -> Result<Vec<f64>> {
        let mass = |(class, &weight): (&Label, &f64)| match self {
            _ if weight == 0.0 => Ok(0.0),
            Self::Observed => Ok(weight),
            Self::Uniform => Ok(1.0),
            Self::Given(given) => {
                // A spec names a class of any type by its text.
                let by_text = || given.iter().find(|(label, _)| label.to_string() == class.to_string());
                given.iter().find(|(label, _)| label == class).or_else(by_text).map(|(_, p)| *p).ok_or_else(
                    || {
                        Error::setting(
                            "priors",
                            format!("a list without class {}", quoted(&class.to_string())),
                            "one per class",
                        )
                    },
                )
            }
        };
        let masses = classes.iter().zip(weights).map(mass).collect::<Result<Vec<f64>>>()?;
        let total: f64 = masses.iter().sum();
        if total > 0.0 && total.is_finite() {
            return Ok(masses.iter().map(|mass| mass / total).collect());
        }
        Err(Error::setting("priors", "0 for every class that has rows", "above 0 for at least one"))
    }
}

/// The setters of a learner whose `$field` is a [`ClassPriors`].
macro_rules! prior_setters {
    ($field:ident) => {
        /// The prior probability of each class, in place of its fraction of the rows. They must sum to 1. A class
        /// with no rows gets 0, and the others are scaled up.
        #[must_use]
        pub fn priors<L: Into<ml_core::Label>>(mut self, priors: impl IntoIterator<Item = (L, f64)>) -> Self {
            self.$field.priors = $crate::priors::Priors::given(priors);
            self
        }

        /// Gives every class that has rows the same prior probability.
        #[must_use]
        pub fn uniform_priors(mut self) -> Self {
            self.$field.priors = $crate::priors::Priors::Uniform;
            self
        }
    };
}
pub(crate) use prior_setters;
