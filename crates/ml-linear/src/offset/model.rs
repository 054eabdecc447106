//! A model, and the columns that are added to its score.

use ml_core::describe::{Describe, Description};
use ml_core::graph::{Answers, Values, refusal};
use ml_core::internal::text::quoted;
use ml_core::linalg::axpy;
use ml_core::persist::{Node, require};
use ml_core::serde_json::Value;
use ml_core::settings::Value as _;
use ml_core::structure::Structure;
use ml_core::{
    Error, ErrorKind, Features, FitReport, Matrix, Output, Persist, Predict, Prediction, Probabilities,
    Result, Schema, Task, structure,
};
use serde::{Deserialize, Serialize};

use super::NAME;
use super::columns::Places;
use crate::Link;

/// A fitted [`Offset`](crate::Offset).
///
/// Its answer is the inverse [`link`](Self::link) of: the [`inner`](Self::inner) model's score, plus the logarithm of the
/// [exposure](Self::exposure_column), plus the [offset](Self::offset_column). Its decision scores are that sum.
#[derive(Clone, Debug, PartialEq)]
pub struct OffsetModel<M> {
    inner: M,
    schema: Schema,
    places: Places,
    link: Link,
}

/// All of a model that is known before the learner is fitted.
pub(super) struct Frame {
    pub(super) schema: Schema,
    pub(super) places: Places,
    pub(super) link: Option<Link>,
}

fn link_of(model: &impl Predict) -> Option<Link> {
    match model.structure().link()? {
        structure::Link::Identity if model.output().task() == Task::Regress => Some(Link::Identity),
        structure::Link::Log => Some(Link::Log),
        structure::Link::Logit(_) => Some(Link::Logit),
        structure::Link::Named(name) => Link::parse("link", name).ok(),
        _ => None,
    }
}

fn has_one_score(output: &Output) -> bool {
    output.task() == Task::Regress || (output.task() == Task::Classify && output.width() == 2)
}

impl Frame {
    pub(super) fn around<M: Predict>(self, inner: M) -> Result<OffsetModel<M>> {
        let Some(link) = self.link.or_else(|| link_of(&inner)).filter(|_| has_one_score(inner.output()))
        else {
            return Err(Error::unsupported(
                "an offset needs a model with one score and a link; use `glm` or `gradient-boosting` on values or two classes",
            ));
        };
        if self.places.exposure.is_some() && !matches!(link, Link::Log | Link::Cloglog) {
            return Err(Error::unsupported(format!(
                "an exposure multiplies the mean, so it needs a log link and not the {} link; \
                 choose one such as `glm:family=poisson` or `gradient-boosting:loss=poisson`",
                link.name()
            )));
        }
        Ok(OffsetModel { inner, schema: self.schema, places: self.places, link })
    }
}

impl<M> OffsetModel<M> {
    /// The model of the other columns, which predicts for an exposure of 1 and an offset of 0.
    pub fn inner(&self) -> &M {
        &self.inner
    }

    /// The scale on which the columns are added.
    pub fn link(&self) -> Link {
        self.link
    }

    /// The index in the [schema](Predict::schema) of the column whose logarithm is added.
    pub fn exposure_column(&self) -> Option<usize> {
        self.places.exposure
    }

    /// The index of the column that is added as it is.
    pub fn offset_column(&self) -> Option<usize> {
        self.places.offset
    }

    /// The indices of the columns that the inner model is given.
    pub fn feature_columns(&self) -> Vec<usize> {
        self.places.others(self.schema.n_columns())
    }
}

impl<M: Predict> OffsetModel<M> {
    /// What each row of `x` adds to the inner model's score.
    pub fn offsets(&self, x: &Features<'_>) -> Result<Vec<f64>> {
        self.places.read(&self.schema.align(x)?, None)
    }

    /// A model without decision scores shows them through its answers.
    fn inner_scores(&self, x: &Features) -> Result<Vec<f64>> {
        let means = match self.inner.decision_scores(x) {
            Err(error) if error.kind() == ErrorKind::Unsupported => match self.output().task() {
                Task::Classify => {
                    self.inner.predict_proba(x)?.matrix().rows().filter_map(<[f64]>::last).copied().collect()
                }
                _ => self.inner.predict(x)?.values()?.to_vec(),
            },
            scores => return Ok(scores?.into_vec()),
        };
        Ok(Vec::into_iter(means).map(|mean| self.link.score(mean)).collect())
    }
}

impl<M: Predict> Predict for OffsetModel<M> {
    ml_core::accessors!(schema: schema);

    fn output(&self) -> &Output {
        self.inner.output()
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        if self.output().classes().is_some() {
            return Ok(self.predict_proba(x)?.most_probable().into());
        }
        self.link.means(self.decision_scores(x)?, NAME)
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        self.link.class_probabilities(self.output(), &self.decision_scores(x)?)
    }

    fn decision_scores(&self, x: &Features<'_>) -> Result<Matrix> {
        let x = self.schema.align(x)?;
        let mut scores = self.places.read(&x, None)?;
        let inner = self.inner_scores(&x.select_columns(&self.feature_columns())?)?;
        require(inner.len() == scores.len(), "the model has more than one score")?;
        axpy(1.0, &inner, &mut scores);
        Ok(Matrix::from_column(scores))
    }

    fn report(&self) -> Option<&FitReport> {
        self.inner.report()
    }

    fn structure(&self) -> Structure<'_> {
        let base = &self.inner;
        match (self.places.exposure, self.places.offset) {
            _ if link_of(base) != Some(self.link) => Structure::Opaque,
            (Some(column), None) => Structure::Offset(structure::Offset { base, column, is_logged: true }),
            (None, Some(column)) => Structure::Offset(structure::Offset { base, column, is_logged: false }),
            _ => Structure::Opaque,
        }
    }

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        let columns = self.feature_columns();
        let inner = x.pick(columns.clone()).answered(&self.schema.select(&columns)?, &self.inner)?;
        let mut score = match (inner.scores, inner.probabilities, self.link) {
            (Some(score), ..) if link_of(&self.inner) == Some(self.link) => score,
            (_, None, Link::Identity) => inner.prediction,
            (_, None, Link::Log) => inner.prediction.ln(),
            (_, Some(probabilities), Link::Logit) => probabilities.at(1).ln() - probabilities.at(0).ln(),
            _ => return Err(refusal("an offset on a model without scores")),
        };
        if let Some(j) = self.places.exposure {
            score = score + x.at(j).ln();
        }
        if let Some(j) = self.places.offset {
            score = score + x.at(j);
        }
        score.require_finite();
        Answers::of_link(score, &structure::Link::Named(self.link.name()), self.output())
    }
}

#[derive(Serialize, Deserialize)]
struct Wire {
    schema: Schema,
    exposure: Option<usize>,
    offset: Option<usize>,
    link: Link,
}

impl<M: Predict + Persist> Persist for OffsetModel<M> {
    fn to_node(&self) -> Result<Node> {
        let Places { exposure, offset } = self.places;
        let wire = Wire { schema: self.schema.clone(), exposure, offset, link: self.link };
        Ok(Node::new(NAME, 1, &wire)?.with_children(vec![self.inner.to_node()?]))
    }

    fn from_node(node: Node) -> Result<Self> {
        let Wire { schema, exposure, offset, link } = node.decode(NAME, 1)?;
        let [child] =
            node.into_children().try_into().map_err(|_| Error::damaged("an offset needs one model"))?;
        let inner = M::from_node(child)?;
        let is_numeric = |&j: &usize| j < schema.n_columns() && schema.dictionary(j).is_none();
        require(exposure.iter().chain(&offset).all(is_numeric), "the offset is no numeric column")?;
        require(has_one_score(inner.output()), "the model has more than one score")?;
        Ok(Self { inner, schema, places: Places { exposure, offset }, link })
    }
}

impl<M: Describe> Describe for OffsetModel<M> {
    const KIND: &'static str = NAME;

    fn describe(&self) -> Description {
        let name = |place: Option<usize>| place.map(|j| self.schema.name(j).into_owned());
        let exposure = name(self.places.exposure);
        let offset = name(self.places.offset);
        let mut lines = Vec::new();
        lines.extend(
            exposure.iter().map(|name| {
                format!("The exposure is {}: its logarithm is added to the score.", quoted(name))
            }),
        );
        lines.extend(
            offset.iter().map(|name| format!("The offset is {}: it is added to the score.", quoted(name))),
        );
        self.inner
            .describe()
            .with_last_line(&lines.join("\n"))
            .with_fact("base_pipeline", self.inner.part_kinds().into())
            .with_fact("exposure", exposure.into())
            .with_fact("offset", offset.into())
    }

    fn fit_figures(&self) -> Value {
        self.inner.fit_figures()
    }
}
