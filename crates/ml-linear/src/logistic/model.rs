//! The fitted model.

use ml_core::internal::text::quoted;
use ml_core::linalg::softmax_in_place;
use ml_core::persist::{Node, require};
use ml_core::structure::{Link, Structure};
use ml_core::{
    Error, Features, FitReport, Label, Matrix, Output, Persist, Predict, Prediction, Probabilities, Result,
    Task, validate,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::NAME;
use super::diagnosis::Uncertainty;
use super::incremental::Stream;
use crate::inference::{
    Caveat, CoefficientTable, Deviance, FitSummary, INTERCEPT, Likelihood, StandardErrors,
};
use crate::linear_map::{LinearMap, coefficient_getters};

/// One class needs no score, and two share one.
pub(super) fn score_count(classes: usize) -> usize {
    if classes > 2 { classes } else { classes.saturating_sub(1) }
}

/// A fitted [`LogisticRegression`](crate::LogisticRegression).
///
/// A class that no training row had gets probability 0 and score −∞.
#[derive(Clone, Debug, PartialEq)]
pub struct LogisticRegressionModel {
    pub(super) map: LinearMap,
    pub(super) output: Output,
    /// The sorted codes of the classes that the training rows had.
    pub(super) present: Vec<u32>,
    pub(super) report: FitReport,
    pub(super) uncertainty: Uncertainty,
    pub(super) stream: Option<Stream>,
    pub(super) errors: StandardErrors,
    pub(crate) deviance: Option<Deviance>,
    pub(super) caveat: Option<Caveat>,
}

impl LogisticRegressionModel {
    coefficient_getters!(by_row);

    /// The class that each row of the coefficient matrix speaks for: the second of two, or else every one.
    pub fn scored_classes(&self) -> Vec<&Label> {
        let classes = self.output.classes().map_or(&[][..], |classes| &classes[..]);
        self.scored_codes().iter().map(|&code| &classes[code as usize]).collect()
    }

    /// Wald tests from the inverse Hessian: for each class after the first, a table of its coefficients against the
    /// first class's. Two classes give one table, of the model's own coefficients.
    ///
    /// Refused, with the reason, unless the fit is a converged maximum of the likelihood with independent columns.
    pub fn inference(&self) -> Result<Vec<(Label, CoefficientTable)>> {
        let errors = self.uncertainty.standard_errors()?;
        let LinearMap { schema, weights, intercepts, .. } = &self.map;
        let d = schema.n_columns();
        let shared = self.present.len() == 2;
        let table = |(index, errors): (usize, &[f64])| {
            let k = if shared { 0 } else { index + 1 };
            let contrast = |own: f64, first: f64| if shared { own } else { own - first };
            let intercept = errors
                .get(d)
                .map(|&error| (INTERCEPT.to_owned(), contrast(intercepts[k], intercepts[0]), Some(error)));
            let slopes = (0..d).map(|j| {
                (schema.name(j).into_owned(), contrast(weights[(k, j)], weights[(0, j)]), Some(errors[j]))
            });
            let class = self.scored_classes()[k].clone();
            let table = CoefficientTable::new(intercept.into_iter().chain(slopes), None, self.errors)?
                .with_ratios(Some("odds ratio"))
                .with_heading(format!("log odds of {} against the first class", quoted(&class.to_string())));
            Ok((class, table))
        };
        errors.rows().enumerate().map(table).collect()
    }

    /// The tables of [`inference`](Self::inference) with the measures of fit. Refused as that is.
    pub fn summary(&self) -> Result<FitSummary> {
        let tables = Vec::from_iter(self.inference()?.into_iter().map(|(_, table)| table));
        let Some(deviance) = self.deviance.filter(|_| !tables.is_empty()) else {
            return Err(Error::unsupported("the model was saved without its deviance; fit it again"));
        };
        let likelihood = Likelihood {
            log_likelihood: -deviance.residual / 2.0,
            parameters: tables.iter().map(|table| table.estimates().len()).sum::<usize>() as f64,
            dispersion: 1.0,
            overdispersion: None,
        };
        Ok(FitSummary { tables, deviance, likelihood })
    }

    /// The columns of an unpenalised fit that separate the classes or are collinear, if any are.
    pub fn caveats(&self) -> Vec<Caveat> {
        self.caveat.iter().cloned().collect()
    }

    fn scored_codes(&self) -> &[u32] {
        &self.present[self.present.len() - self.map.weights.n_rows()..]
    }

    /// A column per class of the target.
    fn class_scores(&self, x: &Features) -> Result<Matrix> {
        let scores = self.map.apply(x, NAME)?;
        let k = self.output.width();
        if scores.n_columns() == k {
            return Ok(scores);
        }
        validate::matrix_size("the probabilities", x.n_rows(), k, "predict fewer rows at a time")?;
        let mut all = Matrix::from_fn(x.n_rows(), k, |_, code| {
            if code == self.present[0] as usize { 0.0 } else { f64::NEG_INFINITY }
        });
        for (i, row) in scores.rows().enumerate() {
            row.iter().zip(self.scored_codes()).for_each(|(&score, &code)| all[(i, code as usize)] = score);
        }
        Ok(all)
    }
}

impl Predict for LogisticRegressionModel {
    ml_core::accessors!(schema: map.schema, output: output, report: report);

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        Ok(self.predict_proba(x)?.most_probable().into())
    }

    fn predict_proba(&self, x: &Features<'_>) -> Result<Probabilities> {
        let classes = self.output.classes().ok_or_else(|| Error::damaged("a classifier has no classes"))?;
        let mut scores = self.class_scores(x)?;
        scores
            .as_mut_slice()
            .par_chunks_mut(classes.len())
            .with_min_len(1024)
            .for_each(|row| _ = softmax_in_place(row));
        Probabilities::new(classes.clone(), scores)
    }

    fn decision_scores(&self, x: &Features<'_>) -> Result<Matrix> {
        let scores = self.class_scores(x)?;
        Ok(if scores.n_columns() == 2 {
            Matrix::from_column(scores.rows().map(|row| row[1] - row[0]).collect())
        } else {
            scores
        })
    }

    fn structure(&self) -> Structure<'_> {
        self.map.structure(Link::Logit(self.present.clone()))
    }
}

#[derive(Serialize, Deserialize)]
struct Wire {
    map: LinearMap,
    output: Output,
    present: Vec<u32>,
    report: FitReport,
    uncertainty: Uncertainty,
    stream: Option<Stream>,
    errors: StandardErrors,
    deviance: Option<Deviance>,
    caveat: Option<Caveat>,
}

/// Version 1 had only classical standard errors, and no measures of fit.
#[derive(Deserialize)]
struct WireV1 {
    map: LinearMap,
    output: Output,
    present: Vec<u32>,
    report: FitReport,
    uncertainty: Uncertainty,
    stream: Option<Stream>,
}

impl From<WireV1> for Wire {
    fn from(WireV1 { map, output, present, report, uncertainty, stream }: WireV1) -> Self {
        let errors = StandardErrors::Classical;
        Self { map, output, present, report, uncertainty, stream, errors, deviance: None, caveat: None }
    }
}

impl Persist for LogisticRegressionModel {
    fn to_node(&self) -> Result<Node> {
        let Self { map, output, present, report, uncertainty, stream, errors, deviance, caveat } =
            self.clone();
        Node::new(
            NAME,
            2,
            &Wire { map, output, present, report, uncertainty, stream, errors, deviance, caveat },
        )
    }

    fn from_node(node: Node) -> Result<Self> {
        let Wire { map, output, present, report, uncertainty, stream, errors, deviance, caveat } =
            match node.version() {
                1 => node.decode::<WireV1>(NAME, 1)?.into(),
                _ => node.decode(NAME, 2)?,
            };
        let in_range = present.is_sorted_by(|a, b| a < b)
            && present.last().is_some_and(|&code| (code as usize) < output.width());
        require(output.task() == Task::Classify && in_range, "the classes do not suit the target")?;
        let d = map.schema.n_columns();
        require(
            uncertainty.suits(present.len(), d) && stream.as_ref().is_none_or(|s| s.suits(d)),
            "the statistics do not suit the model",
        )?;
        Ok(Self {
            map: map.validated(score_count(present.len()))?,
            output,
            present,
            report,
            uncertainty,
            stream,
            errors,
            deviance,
            caveat,
        })
    }
}
