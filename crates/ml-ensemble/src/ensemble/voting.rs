//! Averaging, voting and Bayesian model averaging.

use ml_core::describe::layouts::member_table;
use ml_core::describe::{Describe, Description};
use ml_core::graph::{Answers, Values};
use ml_core::linalg::{norm, softmax_in_place};
use ml_core::persist::{Node, require};
use ml_core::settings::{Choice, InRange, Settings};
use ml_core::structure::{Ensemble, Member, Structure, Summand};
use ml_core::{
    Capabilities, Context, Dataset, Error, Features, Fit, Matrix, Persist, Predict, Prediction,
    Probabilities, Result, Target, parallel, validate,
};

use super::panel::{self, Panel};

const NAME: &str = "voting";
/// In cross-validation one confident mistake should cost a learner much, but not everything.
const MIN_PROBABILITY: f64 = 1e-15;

/// How a [`Voting`] ensemble combines its members. Values are averaged under each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Choice)]
#[non_exhaustive]
pub enum Vote {
    /// The mean of their probabilities. A member without any is taken to be certain.
    Soft,
    /// The fraction of them that predict each class.
    Hard,
    /// As `Soft`, weighted by the posterior: the given weights are the prior, and a learner's evidence is the likelihood
    /// of its out-of-fold answers, as in [`VotingModel::posterior`] but with no probability below 10⁻¹⁵.
    Bayesian,
}

/// Fits several learners on the same rows and takes the weighted mean of their answers. A tie goes to the first class.
///
/// Learners of different types can be mixed as `ml_catalog::AnyLearner`s.
///
/// ```
/// use ml_ensemble::{Vote, Voting, ml_core::generate, prelude::*};
/// use ml_trees::DecisionTree;
///
/// let depths = [1, 5].map(|depth| DecisionTree::new().max_depth(depth));
/// let model = Voting::new(depths).vote(Vote::Bayesian).fit(&generate::friedman(500, 5, 0.1, 0)?)?;
/// assert!(model.weights()[1] > 0.999); // the data speak against the stump
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct Voting<L> {
    /// The learners' specs joined by `/`, each in square brackets if it holds `,` or `+`. `auto` is a linear model and
    /// a tree.
    #[setting(required)]
    members: Vec<L>,
    /// How the members' answers are combined: soft, hard or bayesian.
    #[setting(default = Vote::Soft)]
    vote: Vote,
    /// A weight or prior of 0 or more for each member, joined by `/` in a spec. `none` makes them equal.
    #[setting(into)]
    weights: Option<Vec<f64>>,
    /// The folds on which the bayesian vote scores the members.
    #[setting(default = 5, range = at_least(2))]
    folds: usize,
}

impl<L: Fit<Model: Predict>> Voting<L> {
    /// An equal, soft vote of `learners`.
    pub fn new(learners: impl IntoIterator<Item = L>) -> Self {
        Self::with_defaults(learners.into_iter().collect())
    }
}

fn check_weights(weights: &[f64], count: usize) -> Result<()> {
    let total: f64 = weights.iter().sum();
    if weights.len() == count
        && weights.iter().all(|&weight| weight >= 0.0)
        && total > 0.0
        && total.is_finite()
    {
        return Ok(());
    }
    Err(Error::setting(
        "weights",
        format!("{weights:?}"),
        format!("{count} finite numbers of 0 or more, not all 0"),
    ))
}

impl<L: Fit<Model: Predict>> Fit for Voting<L> {
    type Model = VotingModel<L::Model>;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<Self::Model> {
        self.check_ranges()?;
        let count = self.members.len();
        let mut weights = self.weights.clone().unwrap_or_else(|| vec![1.0; count]);
        validate::at_least("members", count, 1)?;
        check_weights(&weights, count)?;
        let data = panel::admit(data, NAME, &self.capabilities())?;
        let members = if self.vote == Vote::Bayesian {
            let (unseen, members) = panel::cross_fit(&self.members, &data, self.folds, context)?;
            // The evidence is that of so many rows, whatever the scale of their weights.
            let rows = data.clone().with_weights(ml_core::internal::weights::relative(&data))?;
            let evidence = unseen.iter().map(|answers| log_likelihood(answers, &rows, MIN_PROBABILITY));
            weights = posterior(&weights, evidence.collect::<Result<_>>()?)?;
            members
        } else {
            panel::each_member(count, context, |m, context| self.members[m].fit_with(&data, context))?
        };
        Ok(VotingModel { panel: Panel::new(&data, members), weights, soft: self.vote != Vote::Hard })
    }

    fn capabilities(&self) -> Capabilities {
        panel::common(&self.members, &panel::TASKS)
    }
}

/// ln P(data | answers), up to a constant that all members share.
fn log_likelihood(answers: &Matrix, data: &Dataset, least: f64) -> Result<f64> {
    let weight = |i: usize| data.weights().map_or(1.0, |weights| weights[i]);
    if let Target::Classes(labels) = data.target() {
        let of_row = |(i, &code): (usize, &u32)| weight(i) * answers[(i, code as usize)].max(least).ln();
        return Ok(labels.codes().iter().enumerate().map(of_row).sum());
    }
    // Normal noise at its most likely variance gives −½ N ln(mean squared error).
    let truth = data.target().matrix()?;
    let total = data.total_weight();
    let of_output = |k: usize| {
        let half_error =
            |i: usize| (weight(i) / total).sqrt() * (truth[(i, k)] / 2.0 - answers[(i, k)] / 2.0);
        -total * norm(&Vec::from_iter((0..data.n_rows()).map(half_error))).max(f64::MIN_POSITIVE).ln()
    };
    Ok((0..truth.n_columns()).map(of_output).sum())
}

fn posterior(prior: &[f64], mut evidence: Vec<f64>) -> Result<Vec<f64>> {
    evidence.iter_mut().zip(prior).for_each(|(evidence, prior)| *evidence += prior.ln());
    if !softmax_in_place(&mut evidence).is_finite() {
        return Err(Error::data("every model gives these rows probability 0; add one that allows for noise"));
    }
    Ok(evidence)
}

/// A fitted [`Voting`], or an ensemble of models that were fitted apart.
#[derive(Clone, Debug, PartialEq)]
pub struct VotingModel<M> {
    panel: Panel<M>,
    weights: Vec<f64>,
    soft: bool,
}

impl<M: Predict> VotingModel<M> {
    /// The weighted mean of the values or probabilities of `models`, which may differ in their columns and classes.
    pub fn soft(models: impl IntoIterator<Item = M>, weights: impl Into<Vec<f64>>) -> Result<Self> {
        let panel = Panel::of_fitted(models.into_iter().collect())?;
        let weights = weights.into();
        check_weights(&weights, panel.members.len())?;
        Ok(Self { panel, weights, soft: true })
    }

    /// As [`soft`](Self::soft), counting each model's predicted class alone.
    pub fn hard(models: impl IntoIterator<Item = M>, weights: impl Into<Vec<f64>>) -> Result<Self> {
        Ok(Self { soft: false, ..Self::soft(models, weights)? })
    }

    /// The Bayes-optimal predictor over the members: each weight, as a prior, times the likelihood of `data`.
    ///
    /// The members should not have been fitted on `data`. For values the noise is normal, with each member's own
    /// mean squared error as its variance. In a hard vote one wrong class rules a member out.
    pub fn posterior(self, data: &Dataset<'_>) -> Result<Self> {
        let takes = Capabilities::new(&[self.output().task()]).categories(true).sparse(true).weights(true);
        let data = data.admit("this ensemble", &takes)?;
        let data = match self.output().classes() {
            Some(classes) => data.clone().with_target(data.labels()?.recoded(classes)?)?,
            None if data.output().width() == self.output().width() => data,
            None => {
                return Err(Error::data(format!("the target must have {} columns", self.output().width())));
            }
        };
        let x = self.panel.schema.align(data.features())?;
        let evidence =
            parallel::try_map(self.weights.len(), |m| log_likelihood(&self.ask(m, &x)?, &data, 0.0))?;
        Ok(Self { weights: posterior(&self.weights, evidence)?, ..self })
    }

    /// The models.
    pub fn members(&self) -> &[M] {
        &self.panel.members
    }

    /// Each member's weight: as given, or its posterior probability.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    fn ask(&self, m: usize, x: &Features) -> Result<Matrix> {
        panel::answers(&self.panel.members[m], x, &self.panel.output, self.soft)
    }

    fn mean(&self, x: &Features) -> Result<Matrix> {
        let x = self.panel.schema.align(x)?;
        self.panel.mean(x.n_rows(), &self.weights, |m| self.ask(m, &x))
    }
}

impl<M: Predict> Predict for VotingModel<M> {
    super::panel_accessors!();

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        self.panel.mean_in(x, &self.weights, |m| self.panel.ask_in(x, m, self.soft))
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        panel::decide(self.output(), self.mean(x)?)
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        panel::probabilities(self.output(), || self.mean(x))
    }

    fn structure(&self) -> Structure<'_> {
        let members =
            self.members().iter().zip(&self.weights).map(|(model, &weight)| Member::new(model, weight));
        let is_hard = !self.soft && self.output().classes().is_some();
        Structure::Ensemble(Ensemble::mean(members, if is_hard { Summand::Votes } else { Summand::Answers }))
    }
}

impl<M: Predict + Persist> Persist for VotingModel<M> {
    fn to_node(&self) -> Result<Node> {
        self.panel.to_node(NAME, &(&self.weights, self.soft))
    }

    fn from_node(node: Node) -> Result<Self> {
        let (panel, (weights, soft)) = Panel::from_node::<(Vec<f64>, bool)>(node, NAME)?;
        require(check_weights(&weights, panel.members.len()).is_ok(), "the weights do not suit the members")?;
        Ok(Self { panel, weights, soft })
    }
}

impl<M: Predict + Describe> Describe for VotingModel<M> {
    const KIND: &'static str = NAME;

    fn describe(&self) -> Description {
        let (text, facts) = member_table(self.members(), &[("weight", self.weights())]);
        Description::new(text, facts)
    }
}
