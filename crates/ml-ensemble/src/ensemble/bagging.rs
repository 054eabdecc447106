//! Bagging, pasting and random subspaces.
//!
//! Breiman (1996), "Bagging predictors"; Ho (1998), "The random subspace method for constructing decision forests".

use ml_core::describe::layouts::kind_of;
use ml_core::describe::{Describe, Description};
use ml_core::graph::{Answers, Values};
use ml_core::internal::text::{counted, significant};
use ml_core::persist::{Node, require};
use ml_core::rand::seq::SliceRandom;
use ml_core::serde_json::{Value, json};
use ml_core::settings::{InRange, Settings};
use ml_core::structure::{Ensemble, Member, Structure, Summand};
use ml_core::{
    Capabilities, Context, Dataset, Error, Features, Fit, Matrix, Persist, Predict, Prediction,
    Probabilities, Result, Rng,
};
use ml_trees::MaxFeatures;

use super::panel::{self, Panel, Tally};
use super::sampling::repeated;
use crate::forest::bootstrap::Bootstrap;
use crate::{OutOfBag, size};

const NAME: &str = "bagging";

/// Fits one learner on many random samples of the rows and columns, and averages the models.
///
/// Values and probabilities are averaged; members without probabilities vote, and a tie goes to the first class. Rows are
/// drawn in proportion to their weights, as many times as there are rows, so the learner itself need not take weights.
///
/// ```
/// use ml_ensemble::{Bagging, ml_core::datasets, prelude::*};
/// use ml_trees::DecisionTree;
///
/// let model = Bagging::new(DecisionTree::new()).trees(30).out_of_bag(true).fit(&datasets::penguins())?;
/// assert!(model.out_of_bag().and_then(|unseen| unseen.score()) > Some(0.95));
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct Bagging<L> {
    /// The spec of the learner, in square brackets if it holds `,` or `+`.
    #[setting(required)]
    base: L,
    /// The number of members, whether or not they are trees.
    #[setting(default = 50, range = at_least(1))]
    trees: usize,
    /// The size of a sample as a fraction of the rows.
    #[setting(default = 1.0, range = positive().at_most(1), search = linear(0.3, 1))]
    max_samples: f64,
    /// Whether rows are drawn with replacement.
    ///
    /// Without replacement they keep their weights.
    #[setting(default = true)]
    bootstrap: bool,
    /// The columns that each member gets: all, sqrt, log2, a count or a fraction.
    #[setting(into, default = MaxFeatures::All, range = positive())]
    max_features: MaxFeatures,
    /// Whether to score each row by the members whose samples lacked it.
    #[setting(default = false)]
    out_of_bag: bool,
}

impl<L: Fit<Model: Predict>> Bagging<L> {
    /// The default settings over `learner`.
    pub fn new(learner: L) -> Self {
        Self::with_defaults(learner)
    }

    /// A member's rows, and how often each row of `data` is among them.
    fn sample<'a>(
        &self,
        data: &Dataset<'a>,
        sampler: &Bootstrap,
        rng: &mut Rng,
    ) -> Result<(Dataset<'a>, Vec<f64>)> {
        if self.bootstrap {
            let counts = sampler.counts(rng);
            return Ok((repeated(data, &counts, &self.base)?, counts));
        }
        let size = ((self.max_samples * data.n_rows() as f64).round() as usize).max(1);
        let rows = subset(data.n_rows(), size, rng);
        let mut counts = vec![0.0; data.n_rows()];
        rows.iter().for_each(|&i| counts[i] = 1.0);
        Ok((data.select_rows(&rows)?, counts))
    }
}

/// A sorted sample of `count` of `0..n`, without replacement.
fn subset(n: usize, count: usize, rng: &mut Rng) -> Vec<usize> {
    let mut chosen = (0..n).collect::<Vec<_>>().partial_shuffle(rng, count).0.to_vec();
    chosen.sort_unstable();
    chosen
}

impl<L: Fit<Model: Predict>> Fit for Bagging<L> {
    type Model = BaggingModel<L::Model>;

    fn fit_with(&self, given: &Dataset<'_>, context: &Context<'_>) -> Result<Self::Model> {
        self.check_ranges()?;
        let _memory = size::reserve("trees", self.trees, size::MEMBER_BYTES, context)?;
        if self.out_of_bag && !self.bootstrap && self.max_samples == 1.0 {
            return Err(Error::setting("out_of_bag", true, "false when every member gets every row"));
        }
        let data = panel::admit(given, NAME, &self.capabilities())?;
        let width = self.max_features.of(data.n_columns())?;
        let sampler = Bootstrap::new(&data, self.max_samples);
        let aligned = |rows: &Dataset<'_>| {
            rows.with_features(data.features().schema().align(rows.features())?.to_owned_features())
        };
        let validation =
            context.validation().map(aligned).transpose().map_err(|e| e.at("validation rows"))?;
        let fitted = panel::each_member(self.trees, context, |m, own| {
            let mut rng = context.rng(m as u64);
            let columns = (width < data.n_columns()).then(|| subset(data.n_columns(), width, &mut rng));
            let narrowed =
                |rows: &Dataset<'_>| Ok::<_, Error>(narrow(rows.features(), &columns)?.to_owned_features());
            let validation =
                validation.as_ref().map(|rows| rows.with_features(narrowed(rows)?)).transpose()?;
            let (sample, counts) = self.sample(&data, &sampler, &mut rng)?;
            let sample = sample.with_features(narrow(sample.features(), &columns)?)?;
            let model = self.base.fit_with(&sample, &own.clone().with_validation(validation))?;
            let unseen =
                if self.out_of_bag { counts.iter().map(|&count| count == 0.0).collect() } else { Vec::new() };
            Ok((model, (columns, unseen)))
        })?;
        let (members, (columns, unseen)): (_, (_, Vec<Vec<bool>>)) = fitted.into_iter().unzip();
        let mut model = BaggingModel { panel: Panel::new(&data, members), columns, out_of_bag: None };
        if self.out_of_bag {
            model.out_of_bag = Some(model.score_out_of_bag(given, &data, &unseen)?);
        }
        Ok(model)
    }

    fn capabilities(&self) -> Capabilities {
        let own = panel::common(std::slice::from_ref(&self.base), &panel::TASKS);
        own.weights(own.weights || self.bootstrap)
    }
}

fn narrow<'a>(x: &Features<'a>, columns: &Option<Vec<usize>>) -> Result<Features<'a>> {
    let Some(columns) = columns else { return Ok(x.clone()) };
    let chosen = x.select_columns(columns)?;
    if !x.schema().is_anonymous() {
        return Ok(chosen);
    }
    // Anonymous columns would be numbered anew, and a member's error would name the wrong one.
    chosen.with_schema(ml_core::Schema::numeric(columns.iter().map(|&j| x.schema().name(j)))?)
}

/// A fitted [`Bagging`].
#[derive(Clone, Debug, PartialEq)]
pub struct BaggingModel<M> {
    panel: Panel<M>,
    columns: Vec<Option<Vec<usize>>>,
    out_of_bag: Option<OutOfBag>,
}

impl<M: Predict> BaggingModel<M> {
    /// The models.
    pub fn members(&self) -> &[M] {
        &self.panel.members
    }

    /// For each member, the sorted indices of its columns, or `None` if it has them all.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = Option<&[usize]>> {
        self.columns.iter().map(Option::as_deref)
    }

    /// The out-of-bag predictions, if they were asked for.
    pub fn out_of_bag(&self) -> Option<&OutOfBag> {
        self.out_of_bag.as_ref()
    }

    fn ask(&self, m: usize, x: &Features) -> Result<Matrix> {
        panel::answers(&self.panel.members[m], &narrow(x, &self.columns[m])?, &self.panel.output, true)
    }

    fn mean(&self, x: &Features) -> Result<Matrix> {
        let x = self.panel.schema.align(x)?;
        x.require_no_infinity()?;
        self.panel.mean(x.n_rows(), &vec![1.0; self.columns.len()], |m| self.ask(m, &x))
    }

    fn score_out_of_bag(&self, given: &Dataset, data: &Dataset, unseen: &[Vec<bool>]) -> Result<OutOfBag> {
        let mut tally = Tally::new(data.n_rows(), &self.panel.output)?;
        let ask = |m: usize| {
            let rows = Vec::from_iter((0..data.n_rows()).filter(|&i| unseen[m][i]));
            Ok((self.ask(m, &data.features().select_rows(&rows)?)?, rows))
        };
        panel::in_turn(unseen.len(), ask, |_, (answers, rows)| tally.add(rows.into_iter(), &answers, 1.0))?;
        let rows = Vec::from_iter((0..data.n_rows()).filter(|&i| tally.weights[i] > 0.0));
        let means = tally.into_means();
        let predictions = Matrix::from_fn(rows.len(), means.n_columns(), |k, c| means[(rows[k], c)]);
        OutOfBag::scored(given, data, rows, predictions)
    }
}

impl<M: Predict> Predict for BaggingModel<M> {
    super::panel_accessors!();

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        self.panel.mean_in(x, &vec![1.0; self.columns.len()], |m| match &self.columns[m] {
            Some(own) => {
                self.panel.ask_with(x.pick(own.iter().copied()), &self.schema().select(own)?, m, true)
            }
            None => self.panel.ask_in(x, m, true),
        })
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        panel::decide(self.output(), self.mean(x)?)
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        panel::probabilities(self.output(), || self.mean(x))
    }

    fn structure(&self) -> Structure<'_> {
        let members = self.members().iter().zip(self.columns());
        let members = members.map(|(model, columns)| Member::new(model, 1.0).reading(columns));
        Structure::Ensemble(Ensemble::mean(members, Summand::Answers))
    }
}

impl<M: Predict + Persist> Persist for BaggingModel<M> {
    fn to_node(&self) -> Result<Node> {
        self.panel.to_node(NAME, &(&self.columns, &self.out_of_bag))
    }

    fn from_node(node: Node) -> Result<Self> {
        let (panel, (columns, out_of_bag)) = Panel::from_node(node, NAME)?;
        let model = Self { panel, columns, out_of_bag };
        let in_range =
            |own: &[usize]| own.is_sorted_by(|a, b| a < b) && own.last() < Some(&model.schema().n_columns());
        let whole = model.columns.len() == model.members().len() && model.columns().flatten().all(in_range);
        require(whole, "the members' columns are out of range")?;
        require(
            model.out_of_bag().is_none_or(|unseen| unseen.suits(model.output())),
            "the out-of-bag rows do not add up",
        )?;
        Ok(model)
    }
}

impl<M: Predict + Describe> Describe for BaggingModel<M> {
    const KIND: &'static str = NAME;

    fn describe(&self) -> Description {
        let members = self.members();
        let mut text =
            format!("the average of {}: {}\n", counted(members.len(), "member"), kind_of(&members[0]));
        if let Some(score) = self.out_of_bag().and_then(OutOfBag::score) {
            text += &format!("out-of-bag score {}\n", significant(score, 5));
        }
        let mut facts = self.fit_figures();
        facts["members"] = members.iter().map(kind_of).collect();
        facts["columns"] = self.columns().collect();
        Description::new(text, facts)
    }

    fn fit_figures(&self) -> Value {
        self.out_of_bag().map_or(Value::Null, |unseen| json!({ "out_of_bag_score": unseen.score() }))
    }
}
