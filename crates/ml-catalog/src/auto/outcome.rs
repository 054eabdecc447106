//! From the fitted members to the model.

use ml_core::{Context, Dataset, Error, Features, Result};
use ml_eval::{Evaluation, Scoring};

use super::bounds::fit_bounds;
use super::combination::Combination;
use super::fold_model::weighted_mean;
use super::importance::importances;
use super::model::{AutoModel, Member};
use super::search::Search;
use crate::AnyLearner;
use crate::learner::BASELINE;

/// The fraction of the allowance for the importances, and the least work, in seconds.
const IMPORTANCE_SHARE: f64 = 0.012;
const MIN_IMPORTANCE_WORK: f64 = 0.01;
/// The least work of predicting a cell.
const CELL_WORK: f64 = 5e-9;

/// The result of [`Auto::run`](crate::Auto::run).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AutoOutcome<'a> {
    /// The ensemble.
    pub model: AutoModel,
    /// The rows that members were judged on. On a large table they are a sample.
    pub held_out: Dataset<'a>,
    /// Their answers, from models and weights that were fitted without them. The expected scores are read from this.
    pub evaluation: Evaluation,
    /// Whether those answers beat the baseline's by more than noise.
    pub beats_baseline: bool,
    /// The number of members that were fitted, whether or not they were chosen.
    pub n_fitted: usize,
    /// The number of rows that the allowance paid for.
    pub n_rows: usize,
    /// The members that failed and were left out.
    pub failures: Vec<(AnyLearner, Error)>,
    /// Whether the search was [interrupted](crate::Auto::interrupt).
    pub was_interrupted: bool,
}

/// The sorted columns that the first model of some member reads.
fn columns_read(members: &[Member], n_columns: usize) -> Vec<usize> {
    let mut is_read = vec![false; n_columns];
    for member in members.iter().filter(|member| member.spec != BASELINE) {
        match &member.models[0].columns {
            Some(columns) => columns.iter().for_each(|&j| is_read[j] = true),
            None => is_read.fill(true),
        }
    }
    (0..n_columns).filter(|&j| is_read[j]).collect()
}

impl<'a> AutoOutcome<'a> {
    pub(super) fn of(search: Search<'a, '_>, scoring: &Scoring, context: &Context) -> Result<Self> {
        search.report(true)?;
        let Search { folds, meter, candidates, held, failures, .. } = search;
        let (combination, assessment) =
            rayon::join(|| held.combine(scoring), || held.assess(scoring, context));
        let Combination { weights, finish } = combination?;
        let assessment = assessment?;
        let n_fitted = candidates.len() - 1;

        let x = folds.data.features();
        let mut members = Vec::new();
        let mut row_work = 0.0;
        for (m, candidate) in candidates.into_iter().enumerate().filter(|&(m, _)| weights[m] > 0.0) {
            let alone = Vec::from_iter((0..weights.len()).map(|other| f64::from(other == m)));
            let score = held.score(&alone, scoring)?;
            row_work += candidate.row_work + CELL_WORK * x.n_columns() as f64;
            members.push(Member {
                spec: candidate.spec,
                weight: weights[m],
                score,
                models: candidate.models,
            });
        }
        members.sort_by(|a, b| b.weight.total_cmp(&a.weight));

        let output = folds.data.output();
        // One fold's model stands for each member.
        let answer = |x: &Features| {
            weighted_mean(
                members
                    .iter()
                    .filter(|member| member.spec != BASELINE)
                    .map(|member| (&member.models[0], member.weight)),
                x,
                output.width(),
            )
        };
        let work = (IMPORTANCE_SHARE * meter.used_work()).max(MIN_IMPORTANCE_WORK);
        let importances = importances(
            answer,
            x,
            &columns_read(&members, x.n_columns()),
            (work / row_work) as usize,
            context,
        )?;
        let bounds = fit_bounds(&held.data, assessment.answers, &importances, meter.used_work(), context)?;
        let model = AutoModel {
            schema: x.schema().clone(),
            output,
            members,
            finish,
            metric: scoring.metrics()[0],
            expected: assessment.evaluation.scores(scoring)?,
            importances,
            failed: failures.iter().map(|(learner, _)| learner.brief_spec()).collect(),
            bounds: Some(bounds),
            provenance: None,
        };
        Ok(Self {
            model,
            held_out: held.data,
            evaluation: assessment.evaluation,
            beats_baseline: assessment.beats_baseline,
            n_fitted,
            n_rows: folds.data.n_rows(),
            failures,
            was_interrupted: meter.is_interrupted(),
        })
    }
}
