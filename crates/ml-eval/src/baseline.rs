//! The model to beat.

use ml_core::describe::{Describe, Description};
use ml_core::graph::{Answers, Values};
use ml_core::internal::text::{aligned, significant};
use ml_core::linalg::{Moments, argmax};
use ml_core::persist::{Node, require};
use ml_core::serde_json::json;
use ml_core::settings::Settings;
use ml_core::structure::{Link, PlainTree, Structure, Trees};
use ml_core::{
    Capabilities, Context, Dataset, Error, Features, Fit, Labels, Matrix, Output, Persist, Predict,
    Prediction, Probabilities, Result, Schema, Target, Task,
};
use serde::{Deserialize, Serialize};

/// Ignores the features: predicts the class of greatest weight (the first on a tie), or the weighted mean.
///
/// Its probabilities are the class frequencies.
///
/// ```
/// use ml_eval::{Baseline, prelude::*};
///
/// let x = Features::from_column(&[0.0, 1.0, 2.0]);
/// let model = Baseline::new().fit(&Dataset::new(x.clone(), &[1.0, 2.0, 6.0])?)?;
/// assert_eq!(model.predict(&x)?.values()?, [3.0; 3]);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
#[non_exhaustive]
pub struct Baseline {}

impl Baseline {
    /// The majority class or the mean, whichever the target calls for.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Fit for Baseline {
    type Model = BaselineModel;

    fn fit_with(&self, data: &Dataset<'_>, _context: &Context<'_>) -> Result<BaselineModel> {
        let data = data.admit("baseline", &self.capabilities())?;
        data.features().require_no_infinity()?;
        let answer: Vec<f64> = if let Target::Classes(labels) = data.target() {
            let totals = labels.class_totals(data.weights());
            let total: f64 = totals.iter().sum();
            totals.iter().map(|weight| weight / total).collect()
        } else {
            Moments::of_columns(&data.target().matrix()?.into(), data.weights())
                .iter()
                .map(Moments::mean)
                .collect()
        };
        if !answer.iter().all(|v| v.is_finite()) {
            return Err(Error::numerical("baseline overflowed on values this large; rescale the target"));
        }
        Ok(BaselineModel { schema: data.features().schema().clone(), output: data.output(), answer })
    }

    fn capabilities(&self) -> Capabilities {
        let tasks = Capabilities::new(&[Task::Classify, Task::Regress, Task::MultiOutput]);
        tasks.gaps(true).categories(true).text(true).sparse(true).weights(true).probabilities(true)
    }
}

/// A fitted [`Baseline`].
#[derive(Clone, Debug, PartialEq)]
pub struct BaselineModel {
    schema: Schema,
    output: Output,
    answer: Vec<f64>,
}

impl BaselineModel {
    /// The frequency of each class, or the mean of each output.
    pub fn answer(&self) -> &[f64] {
        &self.answer
    }

    fn answer_for(&self, x: &Features) -> Result<Matrix> {
        self.schema.align(x)?.require_no_infinity()?;
        Matrix::new(x.n_rows(), self.answer.len(), self.answer.repeat(x.n_rows()))
    }
}

impl Predict for BaselineModel {
    ml_core::accessors!(schema: schema, output: output);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        Ok(Answers::of_numbers(x.builder().constant(&self.answer), &self.output))
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        match self.output.classes() {
            Some(classes) => {
                self.schema.align(x)?.require_no_infinity()?;
                let codes = vec![argmax(&self.answer) as u32; x.n_rows()];
                Ok(Labels::from_codes(classes.clone(), codes)?.into())
            }
            None => Ok(self.answer_for(x)?.into()),
        }
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        let classes = self.output.classes().ok_or_else(|| {
            Error::unsupported("a regression gives no probabilities; ask for its predictions")
        })?;
        Probabilities::new(classes.clone(), self.answer_for(x)?)
    }

    /// A sum of no trees.
    fn structure(&self) -> Structure<'_> {
        let tree = Box::new(|_| PlainTree::default());
        Structure::Trees(Trees {
            baseline: self.answer.clone(),
            link: Link::Identity,
            count: 0,
            tree,
            has_weights: true,
        })
    }
}

#[derive(Serialize, Deserialize)]
struct Wire {
    schema: Schema,
    output: Output,
    answer: Vec<f64>,
}

impl Persist for BaselineModel {
    fn to_node(&self) -> Result<Node> {
        let Self { schema, output, answer } = self.clone();
        Node::new(Self::KIND, 1, &Wire { schema, output, answer })
    }

    fn from_node(node: Node) -> Result<Self> {
        let Wire { schema, output, answer } = node.decode(Self::KIND, 1)?;
        require(
            answer.len() == output.width() && answer.iter().all(|v| v.is_finite()),
            "the answer does not suit the target",
        )?;
        Ok(Self { schema, output, answer })
    }
}

impl Describe for BaselineModel {
    const KIND: &'static str = "baseline";

    fn describe(&self) -> Description {
        let shown = self.answer.iter().map(|&value| significant(value, 6));
        let Some(classes) = self.output.classes() else {
            return Description::new(
                format!("mean {}\n", shown.collect::<Vec<_>>().join(", ")),
                json!({ "mean": self.answer }),
            );
        };
        let mut lines = vec![vec!["class".to_owned(), "frequency".to_owned()]];
        lines.extend(classes.iter().zip(shown).map(|(class, frequency)| vec![class.to_string(), frequency]));
        Description::new(aligned(&lines, 1), json!({ "frequencies": self.answer }))
    }
}
