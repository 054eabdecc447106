//! The perceptron and the pocket algorithm.

mod examples;
mod hyperplane;
mod pocket;
mod training;

use ml_core::persist::{Node, require};
use ml_core::settings::{InRange, Settings};
use ml_core::structure::Structure;
use ml_core::{
    Capabilities, Context, Dataset, Features, Fit, FitReport, Matrix, OneVsRest, OneVsRestModel, Output,
    Persist, Predict, Prediction, Result, Schema, Task, feature_bytes, matrix_bytes,
};

pub use hyperplane::Hyperplane;

pub(crate) const NAME: &str = "perceptron";

/// Which of the weights met in training become the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Keep {
    /// The last: the plain perceptron, which on inseparable data may end anywhere.
    Last,
    /// Those that got the longest run of rows right: the pocket algorithm.
    LongestRun,
    /// As `LongestRun`, but new weights enter the pocket only if they also make fewer training errors.
    Ratchet,
}

/// Rosenblatt's perceptron: from zero weights, each row with y(b + w·x) ≤ 0, for y = ±1, adds y·x to w and y to b.
///
/// It has converged when every row is right. On classes that do not separate, it ends when the updates in an epoch
/// have stopped falling. More than two classes go through [`OneVsRest`].
///
/// ```
/// use ml_linear::{Perceptron, prelude::*};
///
/// let x = Features::from_rows(&[[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]);
/// let data = Dataset::new(x, &[false, false, false, true])?;
/// let model = Perceptron::new().fit(&data)?;
/// assert_eq!(model.predict(data.features())?, *data.target());
/// let plane = &model.hyperplanes()[0];
/// assert!(plane.updates() as f64 <= plane.update_bound().unwrap());
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct Perceptron {
    /// Which weights become the model.
    #[setting(default = Keep::Last, no_key)]
    keep: Keep,
    /// The most passes over the rows; `auto` is 100 or more, until the updates level off.
    ///
    /// With `auto` it makes 100, or enough for 10,000 rows in all, and goes on for up to ten times as many while the
    /// updates in an epoch are still falling.
    #[setting(none = "auto", range = at_least(1))]
    epochs: Option<usize>,
    /// Whether each pass takes the rows in a new random order.
    ///
    /// The pocket algorithm draws them with replacement.
    #[setting(default = true)]
    shuffle: bool,
    /// Whether to fit an intercept.
    #[setting(default = true)]
    intercept: bool,
}

impl Perceptron {
    /// The plain perceptron.
    pub fn new() -> Self {
        Self::default()
    }

    /// The pocket algorithm with the ratchet, for classes that may not separate.
    pub fn pocket() -> Self {
        Self::new().keep(Keep::Ratchet)
    }
}

impl Fit for Perceptron {
    type Model = PerceptronModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<PerceptronModel> {
        self.check_ranges()?;
        let data = data.admit(NAME, &self.capabilities())?;
        data.features().require_finite(NAME)?;
        // Rows are read one by one, by every class's run: copy them once into row order.
        let x = data.features();
        let bytes = feature_bytes(x) + matrix_bytes(2 * data.output().width(), x.n_columns());
        let _memory =
            context.reserve("the rows and the weights", bytes, "use fewer rows, columns or classes")?;
        let rows = if x.is_sparse() { None } else { Some(examples::dense_rows(x)) };
        OneVsRest::new(training::TwoClasses { settings: self, rows: rows.as_ref() })
            .fit_with(&data, context)
            .map(PerceptronModel)
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::new(&[Task::Classify]).sparse(true).wants_scaling(true).suits_wide_sparse(true)
    }
}

/// A fitted [`Perceptron`]. Its report's history is the number of updates in each epoch.
#[derive(Clone, Debug, PartialEq)]
pub struct PerceptronModel(OneVsRestModel<Hyperplane>);

impl PerceptronModel {
    /// One hyperplane for two classes, and otherwise one per class.
    pub fn hyperplanes(&self) -> &[Hyperplane] {
        self.0.members()
    }

    /// The class on the positive side of each hyperplane.
    pub fn scored_classes(&self) -> Vec<&ml_core::Label> {
        self.0.scored_classes()
    }
}

impl Predict for PerceptronModel {
    fn schema(&self) -> &Schema {
        self.0.schema()
    }

    fn output(&self) -> &Output {
        self.0.output()
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        self.0.predict(x)
    }

    fn decision_scores(&self, x: &Features<'_>) -> Result<Matrix> {
        self.0.decision_scores(x)
    }

    fn report(&self) -> Option<&FitReport> {
        self.0.report()
    }

    fn structure(&self) -> Structure<'_> {
        self.0.structure()
    }
}

impl Persist for PerceptronModel {
    fn to_node(&self) -> Result<Node> {
        Ok(Node::new(NAME, 1, &())?.with_children(vec![self.0.to_node()?]))
    }

    fn from_node(node: Node) -> Result<Self> {
        node.decode::<()>(NAME, 1)?;
        let only = node
            .into_children()
            .pop()
            .ok_or_else(|| ml_core::Error::damaged("a perceptron has no hyperplanes"))?;
        let model = Self(Persist::from_node(only)?);
        require(
            model.hyperplanes().iter().all(|plane| plane.schema() == model.schema()),
            "the hyperplanes have different columns",
        )?;
        Ok(model)
    }
}
