//! The mean of one or more calibrated classifiers.

use ml_core::describe::{Describe, Description, Units};
use ml_core::graph::{Answers, Values};
use ml_core::linalg::axpy;
use ml_core::persist::{Node, require};
use ml_core::serde_json::json;
use ml_core::structure::{Ensemble, Member, Structure, Summand};
use ml_core::{
    Dataset, Error, Features, FitReport, Output, Persist, Predict, Prediction, Probabilities, Result, Schema,
};

use super::Calibration;
use super::evidence::Evidence;
use super::map::Map;
use super::mapped::Mapped;
use crate::wrapper::{classes_of, describe_wrapper};

const KIND: &str = "calibrated";

/// A fitted [`Calibrated`](super::Calibrated).
#[derive(Clone, Debug, PartialEq)]
pub struct CalibratedModel<M> {
    /// At least one, all with the same output.
    members: Vec<Mapped<M>>,
    /// That of all the rows, if the members were fitted on folds of them. A fold may lack some categories.
    schema: Option<Schema>,
    /// Whether the class is the one that the only member's classifier predicts.
    keeps_classes: bool,
}

impl<M: Predict> CalibratedModel<M> {
    /// Calibrates a `model` that is already fitted, on `held_out` rows that it has not seen.
    pub fn from_fitted(model: M, method: Calibration, held_out: &Dataset<'_>) -> Result<Self> {
        Mapped::fit(model, method, held_out).map(|member| Self::of_one(member, false))
    }

    pub(super) fn of_one(member: Mapped<M>, keeps_classes: bool) -> Self {
        Self { members: vec![member], schema: None, keeps_classes }
    }

    pub(super) fn of_folds(members: Vec<Mapped<M>>, schema: Schema) -> Result<Self> {
        if members.iter().any(|member| member.output() != members[0].output()) {
            return Err(Error::data("the folds' models have different classes; set `ensemble` to false"));
        }
        Ok(Self { members, schema: Some(schema), keeps_classes: false })
    }

    /// The classifier whose scores are mapped. Of an ensemble it is the first fold's.
    pub fn inner(&self) -> &M {
        &self.members[0].inner
    }

    /// The classifier of each fold of an ensemble, or else the only one.
    pub fn classifiers(&self) -> impl Iterator<Item = &M> {
        self.members.iter().map(|member| &member.inner)
    }
}

impl<M: Predict> Predict for CalibratedModel<M> {
    fn schema(&self) -> &Schema {
        self.schema.as_ref().unwrap_or_else(|| self.inner().schema())
    }

    fn output(&self) -> &Output {
        self.inner().output()
    }

    fn report(&self) -> Option<&FitReport> {
        let reports = || self.classifiers().filter_map(Predict::report);
        reports().find(|report| report.fell_short()).or_else(|| reports().next())
    }

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        let Some(schema) = &self.schema else {
            let answers = self.members[0].graph(x)?;
            return Ok(if self.keeps_classes {
                answers.with_prediction(self.inner().graph(x)?.prediction)
            } else {
                answers
            });
        };
        let mut sum = x.builder().constant(0.0);
        for member in &self.members {
            let probabilities = x.answered(schema, member)?.probabilities;
            sum = sum + probabilities.ok_or_else(|| Error::damaged("a member has no probabilities"))?;
        }
        Ok(Answers::of_probabilities(sum / self.members.len() as f64))
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        if self.keeps_classes {
            return self.inner().predict(x);
        }
        Ok(self.predict_proba(x)?.most_probable().into())
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        let Some(schema) = &self.schema else { return self.members[0].predict_proba(x) };
        let x = schema.align(x)?;
        let mut sums = self.members[0].predict_proba(&x)?.into_matrix();
        for member in &self.members[1..] {
            axpy(1.0, member.predict_proba(&x)?.matrix().as_slice(), sums.as_mut_slice());
        }
        sums.as_mut_slice().iter_mut().for_each(|sum| *sum /= self.members.len() as f64);
        Probabilities::new(classes_of(self)?.clone(), sums)
    }

    fn structure(&self) -> Structure<'_> {
        if self.schema.is_none() {
            return self.members[0].structure();
        }
        let members = self.members.iter().map(|member| Member::new(member, 1.0));
        Structure::Ensemble(Ensemble::mean(members, Summand::Answers))
    }
}

impl<M: Predict + Persist> Persist for CalibratedModel<M> {
    fn to_node(&self) -> Result<Node> {
        let maps = Vec::from_iter(self.members.iter().map(|member| (member.evidence, &member.maps)));
        let children = self.classifiers().map(Persist::to_node).collect::<Result<_>>()?;
        Ok(Node::new(KIND, 2, &(maps, &self.schema, self.keeps_classes))?.with_children(children))
    }

    fn from_node(node: Node) -> Result<Self> {
        let (maps, schema, keeps_classes): (Vec<(Evidence, Vec<Map>)>, _, _) = match node.version() {
            1 => (vec![(Evidence::Scores, node.decode(KIND, 1)?)], None, false),
            _ => node.decode(KIND, 2)?,
        };
        let children = node.into_children();
        require(!maps.is_empty() && maps.len() == children.len(), "the classifiers are miscounted")?;
        let load = |(child, (evidence, maps))| Mapped::loaded(M::from_node(child)?, evidence, maps);
        let members = children.into_iter().zip(maps).map(load).collect::<Result<Vec<_>>>()?;
        match schema {
            Some(schema) => Self::of_folds(members, schema).map_err(Error::damaged),
            None => require(members.len() == 1, "an ensemble has no columns").map(|()| Self {
                members,
                schema: None,
                keeps_classes,
            }),
        }
    }
}

impl<M: Describe> Describe for CalibratedModel<M> {
    const KIND: &'static str = KIND;

    fn describe(&self) -> Description {
        self.describe_in(&Units::default())
    }

    fn describe_in(&self, units: &Units) -> Description {
        let first = self.members[0].inner.describe_in(units);
        match self.members.len() {
            1 => describe_wrapper("calibrated probabilities", json!({}), &first),
            folds => {
                let heading = format!("the mean of {folds} folds' calibrated probabilities; the first");
                describe_wrapper(&heading, json!({ "folds": folds }), &first)
            }
        }
    }
}
