//! What in the data keeps coefficients from being estimated.

use std::fmt;

use ml_core::internal::text::quoted;
use serde::{Deserialize, Serialize};

const MAX_LISTED: usize = 8;

/// Why some coefficients of an unpenalised fit mean nothing. Each variant names the terms, and prints as one line.
// Model files store the position of a variant: add new ones at the end.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Caveat {
    /// These terms are linear combinations of others.
    Collinear(Vec<String>),
    /// The likelihood rises without end as the coefficients of these terms grow.
    Separated(Vec<String>),
    /// The target is 0, or the first class, in every row of these levels.
    OnlyZeros(Vec<String>),
    /// The target is 1, or the second class, in every row of these levels.
    OnlyOnes(Vec<String>),
}

impl Caveat {
    /// The terms that it is about.
    pub fn terms(&self) -> &[String] {
        match self {
            Self::Collinear(terms)
            | Self::Separated(terms)
            | Self::OnlyZeros(terms)
            | Self::OnlyOnes(terms) => terms,
        }
    }

    pub(crate) fn listed_terms(&self) -> String {
        let mut names = Vec::from_iter(self.terms().iter().take(MAX_LISTED).map(|name| quoted(name)));
        if self.terms().len() > MAX_LISTED {
            names.push(format!("{} more", self.terms().len() - MAX_LISTED));
        }
        names.join(", ")
    }
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let terms = self.listed_terms();
        match self {
            Self::Collinear(_) => {
                write!(
                    f,
                    "collinear with other columns, so without an estimate of its own: {terms}; drop one"
                )
            }
            Self::Separated(_) => write!(
                f,
                "separation, so no finite estimate for {terms}; drop or merge what gives the target away, or add a penalty"
            ),
            Self::OnlyZeros(_) => write!(f, "the target has only zeros where {terms}"),
            Self::OnlyOnes(_) => write!(f, "the target has only ones where {terms}"),
        }
    }
}
