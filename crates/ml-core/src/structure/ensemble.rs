//! Models that are built on other models.

use super::Link;
use crate::Predict;

/// A weighted sum of what the members say, and a last step from that sum to the answers.
///
/// A wrapper that changes its base's answers is an ensemble of one.
#[non_exhaustive]
pub struct Ensemble<'a> {
    /// The models. Their weights are used as they are.
    pub members: Vec<Member<'a>>,
    /// What is summed.
    pub summand: Summand,
    /// How the sum becomes the answers.
    pub finish: Finish<'a>,
}

/// A model in an [`Ensemble`].
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Member<'a> {
    /// The model.
    pub model: &'a dyn Predict,
    /// Its factor in the sum.
    pub weight: f64,
    /// The ensemble's columns that it is given, if not all.
    pub columns: Option<&'a [usize]>,
}

/// What an [`Ensemble`] takes from each member.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Summand {
    /// Its values or probabilities, or its votes if it has neither.
    Answers,
    /// 1 for the class that it predicts and 0 for the others.
    Votes,
    /// Its decision scores, or its probabilities if it has none.
    Evidence,
}

/// A function of the index of a value or class, and of its sum.
pub type SumMap<'a> = Box<dyn Fn(usize, f64) -> f64 + Send + Sync + 'a>;

/// How the sums of an [`Ensemble`] become its answers.
#[non_exhaustive]
pub enum Finish<'a> {
    /// The sums are the answers.
    Identity,
    /// The sums are scores. Where two classes share one, it is the second's sum less the first's.
    Link(Link),
    /// Each sum is mapped by itself. Of two classes only the second is, to its probability; the results for more
    /// classes are then divided by their total.
    Map(SumMap<'a>),
}

impl<'a> Member<'a> {
    /// A member that is given every column.
    pub fn new(model: &'a dyn Predict, weight: f64) -> Self {
        Self { model, weight, columns: None }
    }

    /// The same member, given only these `columns` if there are any.
    #[must_use]
    pub fn reading(self, columns: Option<&'a [usize]>) -> Self {
        Self { columns, ..self }
    }
}

impl<'a> Ensemble<'a> {
    /// The sum of the `members` under their weights.
    pub fn sum(members: impl IntoIterator<Item = Member<'a>>, summand: Summand) -> Self {
        Self { members: members.into_iter().collect(), summand, finish: Finish::Identity }
    }

    /// The weighted mean of the `members`. Those of weight 0 are left out.
    pub fn mean(members: impl IntoIterator<Item = Member<'a>>, summand: Summand) -> Self {
        let mut mean = Self::sum(members.into_iter().filter(|member| member.weight > 0.0), summand);
        // Relative to the largest, so that the total cannot overflow.
        let largest = mean.members.iter().map(|member| member.weight).fold(0.0, f64::max);
        let total: f64 = mean.members.iter().map(|member| member.weight / largest).sum();
        mean.members.iter_mut().for_each(|member| member.weight = member.weight / largest / total);
        mean
    }

    /// The same sum with another last step.
    #[must_use]
    pub fn finished(self, finish: Finish<'a>) -> Self {
        Self { finish, ..self }
    }

    /// The same sum, followed by a [`Finish::Map`].
    #[must_use]
    pub fn mapped(self, map: impl Fn(usize, f64) -> f64 + Send + Sync + 'a) -> Self {
        self.finished(Finish::Map(Box::new(map)))
    }
}

/// A model whose one score is that of `base` plus an input column, or plus its logarithm.
#[derive(Clone, Copy)]
#[expect(clippy::exhaustive_structs, reason = "models in other crates build it")]
pub struct Offset<'a> {
    /// The model of the other columns, which it finds by name. Its link is that of the whole.
    pub base: &'a dyn Predict,
    /// The column that is added.
    pub column: usize,
    /// Whether its logarithm is added, as that of an exposure is.
    pub is_logged: bool,
}
