//! Many classes from a learner for two.

mod graph;

use super::{Context, Fit, FitReport, Predict};
use crate::describe::layouts::member_table;
use crate::describe::{Describe, Description};
use crate::graph::{Answers, Values};
use crate::linalg::argmax;
use crate::persist::{Node, Persist, require};
use crate::structure::{Linear, Link, Structure};
use crate::text::quoted;
use crate::{
    Capabilities, Classes, Dataset, Error, ErrorKind, Features, Labels, Matrix, Output, Prediction,
    Probabilities, Result, Schema, Task, parallel, validate,
};
use serde::{Deserialize, Serialize};

const KIND: &str = "one-vs-rest";

/// Fits a learner once per class, in parallel, to tell that class (`true`) from the rest. Two classes need one fit.
///
/// The class whose member is most confident wins, the first on a tie. Confidence is the member's probability if the
/// learner has any, then normalised over the classes; otherwise its decision score; otherwise its vote.
#[derive(Clone, Debug)]
pub struct OneVsRest<L> {
    learner: L,
}

impl<L> OneVsRest<L> {
    /// Wraps a classifier.
    pub fn new(learner: L) -> Self {
        Self { learner }
    }
}

/// The classes that get a member: the second of two, or else all.
fn with_members(present: &[u32]) -> &[u32] {
    if present.len() > 2 { present } else { &present[1..] }
}

impl<L: Fit<Model: Predict>> Fit for OneVsRest<L> {
    type Model = OneVsRestModel<L::Model>;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<Self::Model> {
        let data = data.admit(KIND, &self.capabilities())?;
        let classes = data.labels()?.classes();
        if let [only] = &classes[..] {
            let class = quoted(&only.to_string());
            return Err(Error::data(format!("every row has class {class}; at least two classes are needed")));
        }
        let mut present = data.labels()?.present_codes();
        // A fold of a small table can hold one class alone. It is set against a class without rows.
        if let [only] = present[..] {
            present = vec![0, only.max(1)];
        }
        let members = parallel::try_map(with_members(&present).len(), |index| {
            let class = &classes[with_members(&present)[index] as usize];
            let validation = context.validation().map(|rows| against_the_rest(rows, class)).transpose()?;
            self.learner.fit_with(
                &against_the_rest(&data, class)?,
                &context.member(index).with_validation(validation),
            )
        })?;
        let probabilistic = self.learner.capabilities().probabilities;
        Ok(OneVsRestModel { output: data.output(), present, probabilistic, members })
    }

    fn capabilities(&self) -> Capabilities {
        self.learner.capabilities().with_tasks(&[Task::Classify])
    }
}

fn against_the_rest<'a>(data: &Dataset<'a>, class: &crate::Label) -> Result<Dataset<'a>> {
    let own = data.labels()?.classes().code(class);
    let codes = data.labels()?.codes().iter().map(|&code| u32::from(Some(code) == own)).collect();
    data.clone().with_target(Labels::from_codes(Classes::new([false, true]), codes)?)
}

/// A fitted [`OneVsRest`]. A class that no training row had gets probability 0 and score −∞.
#[derive(Clone, Debug, PartialEq)]
pub struct OneVsRestModel<M> {
    output: Output,
    /// The sorted codes of the classes that the training rows had; at least two.
    present: Vec<u32>,
    probabilistic: bool,
    members: Vec<M>,
}

impl<M: Predict> OneVsRestModel<M> {
    /// The two-class models.
    pub fn members(&self) -> &[M] {
        &self.members
    }

    /// The class that each member calls `true`.
    pub fn scored_classes(&self) -> Vec<&crate::Label> {
        let classes = self.output.classes().map_or(&[][..], |classes| &classes[..]);
        with_members(&self.present).iter().map(|&code| &classes[code as usize]).collect()
    }

    /// A column per class of what `ask` gets from each member. `opposite` gives the first of two classes its column.
    fn by_class(
        &self,
        x: &Features,
        absent: f64,
        opposite: fn(f64) -> f64,
        ask: impl Fn(&M, &Features) -> Result<Vec<f64>> + Sync,
    ) -> Result<Matrix> {
        validate::matrix_size("the scores", x.n_rows(), self.output.width(), "predict fewer rows at a time")?;
        let x = self.schema().align(x)?;
        let mut columns = parallel::try_map(self.members.len(), |index| ask(&self.members[index], &x))?;
        if let [only] = &columns[..] {
            columns.insert(0, only.iter().copied().map(opposite).collect());
        }
        let mut all = Matrix::from_fn(x.n_rows(), self.output.width(), |_, _| absent);
        for (column, &code) in columns.iter().zip(&self.present) {
            column.iter().enumerate().for_each(|(i, &value)| all[(i, code as usize)] = value);
        }
        Ok(all)
    }

    fn class_scores(&self, x: &Features) -> Result<Matrix> {
        self.by_class(
            x,
            f64::NEG_INFINITY,
            |score| -score,
            |member, x| match member.decision_scores(x) {
                Ok(scores) => Ok(scores.rows().map(|row| row.last().copied().unwrap_or(0.0)).collect()),
                Err(error) if error.kind() == ErrorKind::Unsupported && self.probabilistic => {
                    Ok(member.predict_proba(x)?.of(true)?.iter().map(|p| 2.0 * p - 1.0).collect())
                }
                Err(error) if error.kind() == ErrorKind::Unsupported => Ok(member
                    .predict(x)?
                    .labels()?
                    .codes()
                    .iter()
                    .map(|&code| 2.0 * f64::from(code) - 1.0)
                    .collect()),
                Err(error) => Err(error),
            },
        )
    }

    /// The members as one linear model, if each is a hyperplane and the greatest score decides.
    fn stacked_hyperplanes(&self) -> Option<Linear> {
        let hyperplane = |member: &M| match member.structure() {
            Structure::Linear(linear) if !self.probabilistic && linear.at_centre.len() == 1 => Some(linear),
            _ => None,
        };
        let planes: Vec<Linear> = self.members.iter().map(hyperplane).collect::<Option<_>>()?;
        let centre = planes[0].centre.clone();
        if planes.iter().any(|plane| plane.centre != centre) {
            return None;
        }
        Some(Linear {
            weights: Matrix::from_fn(planes.len(), centre.len(), |k, j| planes[k].weights[(0, j)]),
            at_centre: planes.iter().map(|plane| plane.at_centre[0]).collect(),
            link: Link::Margin(self.present.clone()),
            centre,
        })
    }

    fn classes(&self) -> Result<Classes> {
        self.output.classes().cloned().ok_or_else(|| Error::damaged("a classifier has no classes"))
    }
}

impl<M: Predict> Predict for OneVsRestModel<M> {
    fn schema(&self) -> &Schema {
        self.members[0].schema()
    }

    fn output(&self) -> &Output {
        &self.output
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        if self.probabilistic {
            return Ok(self.predict_proba(x)?.most_probable().into());
        }
        Ok(Labels::from_codes(
            self.classes()?,
            self.class_scores(x)?.rows().map(|row| argmax(row) as u32).collect(),
        )?
        .into())
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        if !self.probabilistic {
            return Err(Error::unsupported(
                "this model gives no probabilities; use its decision scores, or calibrate it",
            ));
        }
        // The floor makes a row that every member rejects uniform over the classes that were present.
        let floored = |member: &M, x: &Features| {
            Ok(member.predict_proba(x)?.of(true)?.iter().map(|p| p.max(f64::MIN_POSITIVE)).collect())
        };
        let mut probabilities = self.by_class(x, 0.0, |p| 1.0 - p, floored)?;
        for i in 0..probabilities.n_rows() {
            let total: f64 = probabilities.row(i).iter().sum();
            probabilities.row_mut(i).iter_mut().for_each(|p| *p /= total);
        }
        Probabilities::new(self.classes()?, probabilities)
    }

    fn decision_scores(&self, x: &Features<'_>) -> Result<Matrix> {
        let scores = self.class_scores(x)?;
        Ok(if scores.n_columns() == 2 { Matrix::from_column(scores.column(1)) } else { scores })
    }

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        self.to_graph(x)
    }

    /// That of the first member that fell short, or else of the first that did not converge, or else of the one that took longest.
    fn report(&self) -> Option<&FitReport> {
        let reports = || self.members.iter().filter_map(Predict::report);
        reports()
            .find(|report| report.fell_short())
            .or_else(|| reports().find(|report| !report.converged()))
            .or_else(|| reports().max_by_key(|report| report.iterations()))
    }

    fn structure(&self) -> Structure<'_> {
        self.stacked_hyperplanes().map_or(Structure::Opaque, Structure::Linear)
    }
}

#[derive(Serialize, Deserialize)]
struct Wire {
    output: Output,
    present: Vec<u32>,
    probabilistic: bool,
}

impl<M: Persist> Persist for OneVsRestModel<M> {
    fn to_node(&self) -> Result<Node> {
        let wire = Wire {
            output: self.output.clone(),
            present: self.present.clone(),
            probabilistic: self.probabilistic,
        };
        Ok(Node::new(KIND, 1, &wire)?
            .with_children(self.members.iter().map(M::to_node).collect::<Result<_>>()?))
    }

    fn from_node(node: Node) -> Result<Self> {
        let Wire { output, present, probabilistic } = node.decode(KIND, 1)?;
        let members = node.into_children().into_iter().map(M::from_node).collect::<Result<Vec<M>>>()?;
        let in_range = present.is_sorted_by(|a, b| a < b)
            && present.iter().all(|&code| (code as usize) < output.width());
        require(
            output.task() == Task::Classify && present.len() >= 2 && in_range,
            "the classes do not suit the target",
        )?;
        require(members.len() == with_members(&present).len(), "the members do not suit the classes")?;
        Ok(Self { output, present, probabilistic, members })
    }
}

impl<M: Predict + Describe> Describe for OneVsRestModel<M> {
    const KIND: &'static str = KIND;

    fn describe(&self) -> Description {
        let (text, facts) = member_table(self.members(), &[]);
        Description::new(text, facts)
    }
}
