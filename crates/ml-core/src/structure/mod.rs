//! A read-only view of how a model computes its answers, for explanation and export.
//!
//! A view's columns are those of the model's [schema](crate::Predict::schema), with categories as indices and missing
//! values as NaN.

mod ensemble;
mod sources;
mod trees;

pub use ensemble::{Ensemble, Finish, Member, Offset, SumMap, Summand};
pub use sources::{chained_sources, matched_columns, one_to_one, traced_sources};
pub use trees::{Branching, PlainTree, TreeNode, Trees};

use crate::{Matrix, Predict, Transform};

/// What [`Predict::structure`] shows.
#[non_exhaustive]
pub enum Structure<'a> {
    /// Nothing: the model is known by its answers alone.
    Opaque,
    /// Scores that are linear in the columns.
    Linear(Linear),
    /// Scores that are a sum over trees.
    Trees(Trees<'a>),
    /// Steps, in order, and the model that reads their output.
    Chain(Vec<&'a dyn Transform>, &'a dyn Predict),
    /// A weighted sum of other models, or a function of one.
    Ensemble(Ensemble<'a>),
    /// The values, probabilities and scores of another model. The class may be chosen by another rule.
    Wrapper(&'a dyn Predict),
    /// Another model, with a column added to its score.
    Offset(Offset<'a>),
}

impl Structure<'_> {
    /// How the scores become answers, if the model ends in scores.
    pub fn link(&self) -> Option<Link> {
        match self {
            Self::Linear(linear) => Some(linear.link.clone()),
            Self::Trees(trees) => Some(trees.link.clone()),
            Self::Chain(_, last) => last.structure().link(),
            Self::Offset(offset) => offset.base.structure().link(),
            Self::Opaque | Self::Ensemble(_) | Self::Wrapper(_) => None,
        }
    }
}

/// How a model's scores become its answers.
///
/// A list holds the sorted codes of the classes that training had. Two of them share one score, which is positive for
/// the second, and more have one each. A lone class has at most one score, which means nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Link {
    /// The scores are the values, or the probability of each class.
    Identity,
    /// The value is the exponential of the score.
    Log,
    /// The probabilities are the sigmoid of one score, or the softmax of several.
    Logit(Vec<u32>),
    /// The class is that of the greatest score. There are no probabilities.
    Margin(Vec<u32>),
    /// The value is the inverse of the link function with this name.
    Named(&'static str),
}

/// Score k is `at_centre[k]` + `weights.row(k)` · (x − `centre`), which loses no digits far from the origin.
#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::exhaustive_structs, reason = "models in other crates build it")]
pub struct Linear {
    /// A value for each column.
    pub centre: Vec<f64>,
    /// A row for each score.
    pub weights: Matrix,
    /// The scores at the centre.
    pub at_centre: Vec<f64>,
    /// How the scores become answers.
    pub link: Link,
}
