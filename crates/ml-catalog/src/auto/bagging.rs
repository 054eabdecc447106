//! Fitting one member on every fold.
//!
//! The folds of a learner with stages advance together, and stop where their pooled validation loss is least. If each
//! stopped on its own rows, its answers for those rows would flatter it, and the selection would add up that luck.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Instant;

use ml_core::split::Split;
use ml_core::{BoxedFit, Context, Dataset, Error, ErrorKind, Matrix, Progress, Result, parallel};
use rayon::prelude::*;

use super::fold_model::FoldModel;
use super::folds::Folds;
use super::workers::Crew;
use crate::pipeline::Started;
use crate::{AnyLearner, AnyModel};

/// A fall of the loss by less than this fraction does not renew the patience.
const TOLERANCE: f64 = 2e-4;
/// The patience grows by this fraction of the stages so far.
const PATIENCE_GROWTH: f64 = 0.1;

/// How the stages of a learner are run.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stopping {
    /// The stages between two looks at the validation loss.
    pub(super) stride: usize,
    pub(super) patience: Patience,
}

/// For how long the loss may fail to fall.
#[derive(Clone, Copy, Debug)]
pub(super) enum Patience {
    Stages(usize),
    /// Of all the stages.
    Fraction(f64),
}

/// What may end a fit before its time.
pub(super) struct Watch<'a> {
    pub(super) deadline: Option<Instant>,
    pub(super) is_interrupted: &'a (dyn Fn() -> bool + Sync),
    /// Tells the user's observer, which may cancel.
    pub(super) report: &'a (dyn Fn() -> Result<()> + Sync),
}

impl Watch<'_> {
    fn is_over(&self) -> bool {
        (self.is_interrupted)() || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

/// How far a fit in stages went.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stages {
    pub(super) planned: usize,
    pub(super) run: usize,
    pub(super) kept: usize,
}

pub(super) struct Bag {
    /// Their mean is the member's answer.
    pub(super) models: Vec<FoldModel>,
    /// For each held row, from the model that did not train on it.
    pub(super) answers: Matrix,
    pub(super) stages: Option<Stages>,
}

/// The training rows of a fit, and its validation rows unless it is the refit.
type Rows<'a> = (Dataset<'a>, Option<Dataset<'a>>);

/// The model of each fit, and how far they went.
pub(super) type Fitted = (Vec<AnyModel>, Option<Stages>);

/// The rows of the fit that has this `split`, or of the refit, with any chosen `columns`.
pub(super) fn fold_rows<'a>(
    data: &Dataset<'a>,
    split: Option<&Split>,
    columns: Option<&[usize]>,
) -> Result<Rows<'a>> {
    let data = columns.map_or_else(|| Ok(data.clone()), |own| data.select_columns(own))?;
    let Some(split) = split else { return Ok((data, None)) };
    split.apply(&data).map(|(train, test)| (train, Some(test)))
}

fn validation_weights(rows: &[Rows]) -> Vec<f64> {
    rows.iter().map(|(_, validation)| validation.as_ref().map_or(0.0, Dataset::total_weight)).collect()
}

pub(super) fn mixed_stages() -> Error {
    Error::unsupported("it fits only some folds in stages; choose another member")
}

/// Each fit gets its `screened` columns, or else all. `None` if `watch` ended it before there was a model.
pub(super) fn fit_bag(
    learner: &AnyLearner,
    stopping: Stopping,
    folds: &Folds,
    screened: Option<&[Arc<[usize]>]>,
    watch: &Watch,
    crew: Option<&dyn Crew>,
    context: &Context,
) -> Result<Option<Bag>> {
    let splits = folds.splits(context)?;
    let columns_of = |k: usize| screened.map(|all| Arc::clone(&all[k]));
    let rows: Vec<Rows> = parallel::try_map(folds.n_fits(), |k| {
        fold_rows(&folds.data, splits.get(k), columns_of(k).as_deref())
    })?;
    let fitted = match crew {
        Some(crew) => crew.fit_all(
            (learner, stopping),
            (&splits, screened, &validation_weights(&rows)),
            watch,
            context.seed(),
        ),
        None => fit_all(learner, stopping, &rows, watch, context),
    };
    let Some((models, stages)) = fitted? else { return Ok(None) };
    let with_columns = |(k, model)| FoldModel { model, columns: columns_of(k) };
    let mut models: Vec<FoldModel> = models.into_iter().enumerate().map(with_columns).collect();
    let answers = held_answers(&models, &splits, folds)?;
    if !answers.is_finite() {
        return Err(Error::numerical("its answers overflowed; rescale the target"));
    }
    if folds.refits() {
        models.drain(..splits.len());
    }
    Ok(Some(Bag { models, answers, stages }))
}

fn fit_all(
    learner: &AnyLearner,
    stopping: Stopping,
    rows: &[Rows],
    watch: &Watch,
    context: &Context,
) -> Result<Option<Fitted>> {
    let observer = |_: &Progress| {
        if watch.is_over() || (watch.report)().is_err() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let start = |k: usize| {
        let context = context.member(k).with_observer(&observer).with_validation(rows[k].1.clone());
        context.progress("fold", k, rows.len(), None)?;
        learner.start(&rows[k].0, &context)
    };
    let started = match parallel::try_map(rows.len(), start) {
        Err(error) if error.kind() == ErrorKind::Cancelled && watch.is_over() => return Ok(None),
        outcome => outcome?,
    };
    let mut fits = Vec::new();
    let mut models = Vec::new();
    for fold in started {
        match fold {
            Started::Staged(fit) => fits.push(fit),
            Started::Finished(model) => models.push(model),
        }
    }
    if fits.is_empty() {
        return Ok(Some((models, None)));
    }
    if !models.is_empty() {
        return Err(mixed_stages());
    }
    let planned = fits.iter().map(|fit| fit.stages_left()).max().unwrap_or(0);
    let mut local = LocalFits { fits: &mut fits, weights: validation_weights(rows) };
    let Some(stages) = advance_together(&mut local, planned, stopping, watch)? else { return Ok(None) };
    let models: Vec<Result<AnyModel>> = fits.into_par_iter().map(|fit| fit.finish()).collect();
    Ok(Some((models.into_iter().collect::<Result<_>>()?, Some(stages))))
}

/// The fits in stages of all the folds.
pub(super) trait Fits {
    /// Advances every fit by `stages`, and returns the weighted mean of their validation losses.
    fn pooled_loss_after(&mut self, stages: usize) -> Result<f64>;

    fn keep(&mut self);
}

struct LocalFits<'a> {
    fits: &'a mut [BoxedFit<AnyModel>],
    weights: Vec<f64>,
}

impl Fits for LocalFits<'_> {
    fn pooled_loss_after(&mut self, stages: usize) -> Result<f64> {
        let advance = |fit: &mut BoxedFit<AnyModel>| {
            fit.advance(stages)?;
            fit.validation_loss()
        };
        let losses: Vec<Result<Option<f64>>> =
            self.fits.par_iter_mut().with_max_len(1).map(advance).collect();
        pooled(losses.into_iter(), &self.weights)
    }

    fn keep(&mut self) {
        self.fits.iter_mut().for_each(|fit| fit.keep());
    }
}

pub(super) fn pooled(losses: impl Iterator<Item = Result<Option<f64>>>, weights: &[f64]) -> Result<f64> {
    let total: f64 = weights.iter().sum();
    let weighted = |(loss, weight): (Result<Option<f64>>, &f64)| Ok(loss?.unwrap_or(0.0) * (weight / total));
    losses.zip(weights).map(weighted).sum()
}

/// `None` if there was no time for any of the `planned` stages, which leaves the baseline at best.
pub(super) fn advance_together(
    fits: &mut dyn Fits,
    planned: usize,
    stopping: Stopping,
    watch: &Watch,
) -> Result<Option<Stages>> {
    let mut stages = Stages { planned, run: 0, kept: 0 };
    let patience = match stopping.patience {
        Patience::Stages(stages) => stages as f64,
        Patience::Fraction(fraction) => fraction * planned as f64,
    };
    let mut best_loss = fits.pooled_loss_after(0)?;
    // The latest stage at which the loss fell by more than the tolerance, and that loss.
    let mut renewed_at = 0;
    let mut renewed_loss = best_loss;
    while stages.run < planned && !watch.is_over() {
        (watch.report)()?;
        let stride = stopping.stride.min(planned - stages.run);
        let loss = fits.pooled_loss_after(stride)?;
        stages.run += stride;
        if loss < best_loss {
            best_loss = loss;
            stages.kept = stages.run;
            fits.keep();
        }
        if loss < renewed_loss * (1.0 - TOLERANCE) {
            renewed_at = stages.run;
            renewed_loss = loss;
        }
        if (stages.run - renewed_at) as f64 >= patience + PATIENCE_GROWTH * renewed_at as f64 {
            break;
        }
    }
    Ok((stages.run > 0 || planned == 0).then_some(stages))
}

fn held_answers(models: &[FoldModel], splits: &[Split], folds: &Folds) -> Result<Matrix> {
    let by_fold = parallel::try_map(splits.len(), |k| {
        models[k].answers(&folds.data.features().select_rows(splits[k].test())?)
    })?;
    let mut answers = Matrix::zeros(folds.held_rows.len(), folds.data.output().width());
    for (split, own) in splits.iter().zip(&by_fold) {
        if own.n_columns() != answers.n_columns() {
            return Err(Error::unsupported(
                "it predicts something other than the target; choose another member",
            ));
        }
        for (row, answer) in split.test().iter().zip(own.rows()) {
            answers.row_mut(folds.held_rows.partition_point(|held| held < row)).copy_from_slice(answer);
        }
    }
    Ok(answers)
}
