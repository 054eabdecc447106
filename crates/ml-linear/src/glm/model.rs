//! The fitted model: its answers, its inference and its file.

use ml_core::persist::{Node, require};
use ml_core::structure::{self, Structure};
use ml_core::{
    Features, FitReport, Matrix, Output, Persist, Predict, Prediction, Probabilities, Result, Schema, Task,
    Transform,
};
use serde::{Deserialize, Serialize};

use super::NAME;
use super::effects::{LevelEffects, Levels, level_name};
use super::evidence::Evidence;
use crate::family::{Family, Link, Response};
use crate::inference::{Caveat, CoefficientTable, Deviance, FitSummary, INTERCEPT};
use crate::linear_map::LinearMap;

/// A fitted [`Glm`](crate::Glm). It predicts the mean for an offset of 0; [`Offset`](crate::Offset) adds a column's.
///
/// Its [decision scores](Predict::decision_scores) are b + β·x, for a regression too.
#[derive(Clone, Debug, PartialEq)]
pub struct GlmModel {
    effects: LevelEffects,
    linear: LinearPart,
    has_intercept: bool,
    report: FitReport,
    pub(super) deviance: Deviance,
    evidence: Evidence,
    caveats: Vec<Caveat>,
}

/// The second half of a model, which reads the output of its [`LevelEffects`].
#[derive(Clone, Debug, PartialEq)]
struct LinearPart {
    map: LinearMap,
    output: Output,
    response: Response,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Wire {
    pub(super) schema: Schema,
    pub(super) output: Output,
    pub(super) response: Response,
    pub(super) has_intercept: bool,
    pub(super) centre: Vec<f64>,
    /// One row.
    pub(super) slopes: Matrix,
    pub(super) at_centre: f64,
    pub(super) levels: Vec<Levels>,
    pub(super) report: FitReport,
    pub(super) deviance: Deviance,
    pub(super) evidence: Evidence,
    pub(super) caveats: Vec<Caveat>,
}

impl GlmModel {
    pub(super) fn new(wire: Wire) -> Result<Self> {
        let Wire { schema, output, response, has_intercept, centre, slopes, at_centre, levels, .. } = wire;
        let d = schema.n_columns();
        let shapes_suit = d > 0 && centre.len() == d && slopes.n_columns() == d && slopes.n_rows() == 1;
        require(shapes_suit, "the coefficients do not suit the columns")?;
        let effects = LevelEffects::new(schema, levels)?;
        let map = LinearMap::new(effects.output_schema(), centre, slopes, vec![at_centre]);
        let Wire { report, deviance, evidence, caveats, .. } = wire;
        let linear = LinearPart { map, output, response };
        Ok(Self { effects, linear, has_intercept, report, deviance, evidence, caveats })
    }

    pub(super) fn is_finite(&self) -> bool {
        let mut effects = self.effects.levels.iter().flat_map(|own| &own.effects);
        self.linear.map.is_finite() && effects.all(|effect| effect.is_finite())
    }

    /// The family.
    pub fn family(&self) -> Family {
        self.linear.response.family
    }

    /// The link.
    pub fn link(&self) -> Link {
        self.linear.response.link
    }

    /// For the Tweedie family, its power.
    pub fn power(&self) -> Option<f64> {
        (self.family() == Family::Tweedie).then_some(self.linear.response.parameter)
    }

    /// For the negative binomial, the α of its variance μ + αμ², given or estimated.
    pub fn negative_binomial_dispersion(&self) -> Option<f64> {
        (self.family() == Family::NegativeBinomial).then_some(self.linear.response.parameter)
    }

    /// The score where every number is 0 and every category at its reference level.
    pub fn intercept(&self) -> f64 {
        self.linear.map.intercepts[0]
    }

    /// The name and coefficient of each numeric column, and of each level as `column=level`, in the order of the columns.
    ///
    /// Reference levels are not among them.
    pub fn terms(&self) -> Vec<(String, f64)> {
        let schema = self.schema();
        let mut terms = Vec::new();
        for (j, &slope) in self.linear.map.weights.row(0).iter().enumerate() {
            let Some(levels) = self.effects.levels_of(j) else {
                terms.push((schema.name(j).into_owned(), slope));
                continue;
            };
            let listed = levels.effects.iter().enumerate().filter(|&(k, _)| levels.is_term[k]);
            terms.extend(listed.map(|(k, &effect)| (level_name(schema, j, k), effect)));
        }
        terms
    }

    /// The coefficients of the [`terms`](Self::terms).
    #[doc(alias = "coef_")]
    pub fn coefficients(&self) -> Vec<f64> {
        self.terms().into_iter().map(|(_, value)| value).collect()
    }

    /// What each category adds to the score.
    pub fn level_effects(&self) -> &LevelEffects {
        &self.effects
    }

    /// The weighted deviance of the training rows.
    pub fn deviance(&self) -> f64 {
        self.deviance.residual
    }

    /// The terms of an unpenalised fit that are collinear, separated or levels with only zeros.
    pub fn caveats(&self) -> Vec<Caveat> {
        self.caveats.clone()
    }

    /// Standard errors, tests and measures of fit. A term that the [`caveats`](Self::caveats) leave without an estimate has
    /// no row.
    ///
    /// Refused, with the reason, for a fit that is penalised, did not converge or separates every row.
    pub fn summary(&self) -> Result<FitSummary> {
        let weighed = self.evidence.weighed()?;
        let intercept = self.has_intercept.then(|| (INTERCEPT.to_owned(), self.intercept()));
        let rows = intercept.into_iter().chain(self.terms()).zip(&weighed.errors);
        let ratio_name = match (self.link(), self.family()) {
            (Link::Logit, _) => Some("odds ratio"),
            (Link::Cloglog, _) => Some("hazard ratio"),
            (Link::Log, Family::Binomial) => Some("risk ratio"),
            (Link::Log, Family::Poisson | Family::NegativeBinomial) => Some("rate ratio"),
            (Link::Log, _) => Some("mean ratio"),
            _ => None,
        };
        let table = CoefficientTable::new(
            rows.map(|((name, value), &error)| (name, value, error)),
            None,
            weighed.kind,
        )?;
        Ok(FitSummary {
            tables: vec![table.with_ratios(ratio_name)],
            deviance: self.deviance,
            likelihood: weighed.likelihood,
        })
    }

    /// `answer` for the effects of `x`. An error names the row as `x` numbers it.
    fn through<T>(&self, x: &Features, answer: impl Fn(&LinearPart, &Features) -> Result<T>) -> Result<T> {
        let x = self.schema().align(x)?;
        answer(&self.linear, &self.effects.apply(&x)?)
            .map_err(|error| x.require_finite(NAME).err().unwrap_or(error))
    }
}

impl Predict for LinearPart {
    ml_core::accessors!(schema: map.schema, output: output);

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        if self.output.classes().is_some() {
            return Ok(self.predict_proba(x)?.most_probable().into());
        }
        self.response.link.means(self.decision_scores(x)?, NAME)
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        self.response.link.class_probabilities(&self.output, &self.decision_scores(x)?)
    }

    fn decision_scores(&self, x: &Features<'_>) -> Result<Matrix> {
        self.map.apply(x, NAME)
    }

    fn structure(&self) -> Structure<'_> {
        self.map.structure(match (self.response.link, self.output.task()) {
            (Link::Logit, Task::Classify) => structure::Link::Logit(vec![0, 1]),
            (Link::Identity, Task::Regress) => structure::Link::Identity,
            (Link::Log, Task::Regress) => structure::Link::Log,
            (link, _) => structure::Link::Named(link.name()),
        })
    }
}

impl Predict for GlmModel {
    ml_core::accessors!(output: linear.output, report: report);

    fn schema(&self) -> &Schema {
        self.effects.input_schema()
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        self.through(x, LinearPart::predict)
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        self.through(x, LinearPart::predict_proba)
    }

    fn decision_scores(&self, x: &Features<'_>) -> Result<Matrix> {
        self.through(x, LinearPart::decision_scores)
    }

    fn structure(&self) -> Structure<'_> {
        if self.effects.levels.is_empty() {
            return self.linear.structure();
        }
        Structure::Chain(vec![&self.effects], &self.linear)
    }
}

impl Persist for GlmModel {
    fn to_node(&self) -> Result<Node> {
        let Self { effects, linear, has_intercept, report, deviance, evidence, caveats } = self.clone();
        let LinearPart { map, output, response } = linear;
        let wire = Wire {
            schema: self.schema().clone(),
            output,
            response,
            has_intercept,
            centre: map.centre,
            slopes: map.weights,
            at_centre: map.at_centre[0],
            levels: effects.levels,
            report,
            deviance,
            evidence,
            caveats,
        };
        Node::new(NAME, 1, &wire)
    }

    fn from_node(node: Node) -> Result<Self> {
        let model = Self::new(node.decode(NAME, 1)?)?;
        let target_suits = match model.output().task() {
            Task::Classify => model.family() == Family::Binomial && model.output().width() == 2,
            task => task == Task::Regress,
        };
        require(
            target_suits && model.family().links().contains(&model.link()),
            "the family does not suit the target",
        )?;
        require(model.is_finite(), "a coefficient is not finite")?;
        if let Evidence::Weighed(weighed) = &model.evidence {
            let n_terms = model.terms().len() + usize::from(model.has_intercept);
            let are_finite = weighed.errors.iter().flatten().all(|error| error.is_finite());
            require(
                weighed.errors.len() == n_terms && are_finite,
                "the standard errors do not suit the terms",
            )?;
        }
        Ok(model)
    }
}
