//! Stacked generalisation.
//!
//! Wolpert (1992), "Stacked generalization".

use ml_core::describe::layouts::{kind_of, member_table};
use ml_core::describe::{Describe, Description};
use ml_core::graph::{Answers, Values};
use ml_core::persist::{Node, require};
use ml_core::settings::{InRange, Settings};
use ml_core::{
    Capabilities, Column, Context, Dataset, Error, Features, Fit, Matrix, Output, OwnedFeatures, Persist,
    Predict, Prediction, Probabilities, Result, Schema, parallel, validate,
};

use super::panel::{self, Panel};

const NAME: &str = "stacking";
const MEMBERS: &str = "stacked-members";

/// Fits a combiner on the out-of-fold answers of several learners, which are then fitted again on all rows.
///
/// The combiner gets each member's values or probabilities, or its votes if it has no probabilities. Of two classes it
/// gets only the second.
///
/// ```
/// use ml_ensemble::{Stacking, ml_core::generate, prelude::*};
/// use ml_linear::Ols;
/// use ml_trees::DecisionTree;
///
/// let depths = [1, 6].map(|depth| DecisionTree::new().max_depth(depth));
/// let model = Stacking::new(depths, Ols::new()).fit(&generate::friedman(1000, 5, 0.1, 0)?)?;
/// assert!(model.combiner().coefficients()[1] > 0.8);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct Stacking<L, C> {
    /// The learners' specs joined by `/`, each in square brackets if it holds `,` or `+`. `auto` is a linear model and
    /// a tree.
    #[setting(required)]
    members: Vec<L>,
    /// The spec of the learner on top. `auto` is logistic for classes and ols for values.
    #[setting(required)]
    combiner: C,
    /// The number of shuffled folds, stratified for classes.
    #[setting(default = 5, range = at_least(2))]
    folds: usize,
}

impl<L: Fit<Model: Predict>, C: Fit<Model: Predict>> Stacking<L, C> {
    /// `combiner` on top of `learners`.
    pub fn new(learners: impl IntoIterator<Item = L>, combiner: C) -> Self {
        Self::with_defaults(learners.into_iter().collect(), combiner)
    }
}

impl<L: Fit<Model: Predict>, C: Fit<Model: Predict>> Fit for Stacking<L, C> {
    type Model = StackingModel<L::Model, C::Model>;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<Self::Model> {
        self.check_ranges()?;
        validate::at_least("members", self.members.len(), 1)?;
        let data = panel::admit(data, NAME, &self.capabilities())?;
        let (unseen, members) = panel::cross_fit(&self.members, &data, self.folds, context)?;
        StackingModel::on_answers(Panel::new(&data, members), &unseen, &self.combiner, &data, context)
    }

    fn capabilities(&self) -> Capabilities {
        let last = self.combiner.capabilities();
        let tasks = Vec::from_iter(panel::TASKS.into_iter().filter(|&task| last.supports(task)));
        let own = panel::common(&self.members, &tasks);
        own.weights(own.weights && last.weights).probabilities(own.probabilities && last.probabilities)
    }
}

/// The members' answers side by side.
fn stacked(answers: &[Matrix], output: &Output) -> Result<OwnedFeatures> {
    let skipped = usize::from(output.classes().is_some() && output.width() == 2);
    let places = || (0..answers.len()).flat_map(|m| (skipped..output.width()).map(move |k| (m, k)));
    let name = |(m, k): (usize, usize)| match output.classes() {
        Some(classes) => format!("member {}: {}", m + 1, classes[k]),
        None if output.width() == 1 => format!("member {}", m + 1),
        None => format!("member {}: output {}", m + 1, k + 1),
    };
    let schema = Schema::derived(places().map(|place| Column::numeric(name(place))).collect())?;
    Features::from_columns(answers[0].n_rows(), places().map(|(m, k)| answers[m].column(k)))?
        .with_schema(schema)
}

fn ask_all(panel: &Panel<impl Predict>, x: &Features) -> Result<Vec<Matrix>> {
    let x = panel.schema.align(x)?;
    parallel::try_map(panel.members.len(), |m| panel::answers(&panel.members[m], &x, &panel.output, true))
}

/// A fitted [`Stacking`], or a combiner on top of models that were fitted apart.
#[derive(Clone, Debug, PartialEq)]
pub struct StackingModel<M, C> {
    panel: Panel<M>,
    combiner: C,
}

impl<M: Predict, C: Predict> StackingModel<M, C> {
    /// Fits `combiner` on the answers of `models` for `held_out` rows, which they should not have been fitted on.
    pub fn from_fitted(
        models: impl IntoIterator<Item = M>,
        combiner: &impl Fit<Model = C>,
        held_out: &Dataset<'_>,
        context: &Context<'_>,
    ) -> Result<Self> {
        let panel = Panel::of_fitted(models.into_iter().collect())?;
        let answers = ask_all(&panel, held_out.features())?;
        Self::on_answers(panel, &answers, combiner, held_out, context)
    }

    fn on_answers(
        panel: Panel<M>,
        answers: &[Matrix],
        combiner: &impl Fit<Model = C>,
        data: &Dataset,
        context: &Context,
    ) -> Result<Self> {
        let lifted =
            |rows: &Dataset| rows.with_features(stacked(&ask_all(&panel, rows.features())?, &panel.output)?);
        let validation = context.validation().map(lifted).transpose().map_err(|e| e.at("validation rows"))?;
        let context = context.member(answers.len()).with_validation(validation);
        let combiner = combiner.fit_with(&data.with_features(stacked(answers, &panel.output)?)?, &context);
        Ok(Self { combiner: combiner.map_err(|e| e.at("the combiner"))?, panel })
    }

    /// The models of the first level.
    pub fn members(&self) -> &[M] {
        &self.panel.members
    }

    /// The model on top, whose columns are named after the members.
    pub fn combiner(&self) -> &C {
        &self.combiner
    }

    fn lifted(&self, x: &Features) -> Result<OwnedFeatures> {
        stacked(&ask_all(&self.panel, x)?, &self.panel.output)
    }
}

impl<M: Predict, C: Predict> Predict for StackingModel<M, C> {
    fn schema(&self) -> &Schema {
        &self.panel.schema
    }

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        let output = &self.panel.output;
        let skipped = usize::from(output.classes().is_some() && output.width() == 2);
        let ask = |m: usize| Ok(self.panel.ask_in(x, m, true)?.pick(skipped..output.width()));
        let answers = (0..self.members().len()).map(ask).collect::<Result<Vec<_>>>()?;
        x.builder().concat(answers).answered(self.combiner.schema(), &self.combiner)
    }

    fn output(&self) -> &Output {
        self.combiner.output()
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        self.combiner.predict(&self.lifted(x)?)
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        self.combiner.predict_proba(&self.lifted(x)?)
    }

    fn decision_scores(&self, x: &Features<'_>) -> Result<Matrix> {
        self.combiner.decision_scores(&self.lifted(x)?)
    }
}

impl<M: Predict + Persist, C: Predict + Persist> Persist for StackingModel<M, C> {
    fn to_node(&self) -> Result<Node> {
        Ok(Node::new(NAME, 1, &())?
            .with_children(vec![self.panel.to_node(MEMBERS, &())?, self.combiner.to_node()?]))
    }

    fn from_node(node: Node) -> Result<Self> {
        node.decode::<()>(NAME, 1)?;
        let [members, combiner] =
            <[Node; 2]>::try_from(node.into_children()).map_err(|_| Error::damaged("a level is missing"))?;
        let (panel, ()) = Panel::from_node(members, MEMBERS)?;
        let combiner = C::from_node(combiner)?;
        let no_answers = vec![Matrix::zeros(0, panel.output.width()); panel.members.len()];
        let given = no_answers.len().saturating_mul(panel.output.width() / 2);
        let suits = given <= combiner.schema().n_columns()
            && combiner.schema() == stacked(&no_answers, &panel.output)?.schema();
        require(suits, "the combiner does not suit the members")?;
        Ok(Self { panel, combiner })
    }
}

impl<M: Predict + Describe, C: Predict + Describe> Describe for StackingModel<M, C> {
    const KIND: &'static str = NAME;

    fn describe(&self) -> Description {
        let (table, mut facts) = member_table(self.members(), &[]);
        let combiner = self.combiner.describe();
        facts["combiner"] = combiner.facts().clone().into();
        let kind = kind_of(&self.combiner);
        Description::new(format!("{table}\ncombined by {kind}:\n{}", combiner.text()), facts)
    }
}
