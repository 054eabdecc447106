//! Fitting and scoring a learner on every split: what cross-validation, search and comparison all run.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use ml_core::split::Split;
use ml_core::{Context, Dataset, Error, ErrorKind, Fit, Predict, Progress, Result};

use crate::cross_validation::Fold;
use crate::folds::each_fold;
use crate::{CrossValidation, Evaluation, OutOfFold, Scoring};

/// The most numbers that the out-of-fold answers of all learners take up unasked: 256 MiB.
const MAX_KEPT_VALUES: usize = 1 << 25;
/// With more classes, and more scores in a fold than [`MAX_FOLD_SCORES`], only each row's losses are held.
const MANY_CLASSES: usize = 100;
const MAX_FOLD_SCORES: usize = 1 << 22;
/// The most scores that are held at once on the way to those losses.
const BLOCK_SCORES: usize = 1 << 19;

/// The rows, splits and metrics that every learner of one run shares.
#[derive(Clone, Copy)]
pub(crate) struct Runner<'a> {
    pub(crate) data: &'a Dataset<'a>,
    pub(crate) splits: &'a [Split],
    scoring: &'a Scoring,
    keeps_answers: bool,
    condenses: bool,
}

impl<'a> Runner<'a> {
    /// Unless `keep` says otherwise, out-of-fold answers are kept if those of `n_learners` are not too large.
    pub(crate) fn new(
        data: &'a Dataset<'a>,
        splits: &'a [Split],
        scoring: &'a Scoring,
        n_learners: usize,
        keep: Option<bool>,
    ) -> Self {
        let width = data.output().width();
        let tested = || splits.iter().map(|split| split.test().len());
        let condenses = keep != Some(true)
            && width > MANY_CLASSES
            && data.labels().is_ok()
            && tested().any(|rows| rows * width > MAX_FOLD_SCORES)
            && !scoring.required().iter().any(|metric| metric.is_ranking());
        // Beside its scores, a row has its prediction, truth, index and fold.
        let per_row = 4 + if condenses { 2 } else { width };
        let size = tested().sum::<usize>().saturating_mul(per_row).saturating_mul(n_learners);
        let keeps_answers = keep.unwrap_or(size <= MAX_KEPT_VALUES) && data.target().n_rows().is_some();
        Self { data, splits, scoring, keeps_answers, condenses }
    }

    /// The same work on other splits, only to time it.
    pub(crate) fn rehearsal(self, splits: &'a [Split]) -> Self {
        Self { splits, keeps_answers: false, ..self }
    }

    /// Cancels at the `deadline`, or as soon as the folds so far show that it will be missed.
    pub(crate) fn run<L: Fit<Model: Predict>>(
        &self,
        learner: &L,
        deadline: Option<Instant>,
        context: &Context,
    ) -> Result<CrossValidation> {
        if self.data.offsets().is_some() {
            return Err(Error::unsupported(
                "the test rows would be predicted without their offsets; keep those as a column, and wrap the learner in `Offset`",
            ));
        }
        let pace = deadline.map(|deadline| Pace::new(deadline, self.splits));
        let watch = |p: &Progress<'_>| match context.progress(p.stage, p.done, p.total, p.objective) {
            Ok(()) if !pace.as_ref().is_some_and(Pace::is_late) => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        };
        let outcomes = each_fold(self.splits, context, |split, context| {
            let mut context = context.clone();
            if let Some(pace) = &pace {
                pace.begin(split)?;
                context = context.with_observer(&watch);
            }
            let (train, test) = split.apply(self.data)?;
            let model = learner.fit_with(&train, &context)?;
            let answers = self.answers(&model, &test, pace.as_ref())?;
            let fold = Fold::of_answers(&answers, &model, &train, &test, self.scoring)?;
            Ok((fold, self.keeps_answers.then_some(answers)))
        })?;
        let (folds, answers): (Vec<Fold>, Vec<Option<Evaluation>>) = outcomes.into_iter().unzip();
        let answers: Option<Vec<Evaluation>> = answers.into_iter().collect();
        let out_of_fold = answers.map(|each| OutOfFold::new(self.data, self.splits, &each)).transpose()?;
        Ok(CrossValidation::new(self.scoring, folds).with_out_of_fold(out_of_fold))
    }

    /// Predicting reports no progress, so under a deadline it is done in blocks of rows.
    fn answers(&self, model: &impl Predict, test: &Dataset, pace: Option<&Pace>) -> Result<Evaluation> {
        let mut length = test.n_rows().max(1);
        if pace.is_some() {
            length = length.div_ceil(8).max(256);
        }
        if self.condenses {
            length = length.min((BLOCK_SCORES / self.data.output().width()).max(16));
        }
        let answer = |rows: &Dataset| {
            if pace.is_some_and(Pace::is_late) {
                return Err(out_of_time());
            }
            let answers = Evaluation::for_scoring(model, rows, self.scoring)?;
            if self.condenses { answers.condensed(self.scoring.metrics()) } else { Ok(answers) }
        };
        if length >= test.n_rows() {
            return answer(test);
        }
        let rows: Vec<usize> = (0..test.n_rows()).collect();
        let blocks = rows.chunks(length).map(|block| answer(&test.select_rows(block)?));
        Evaluation::pooled(&blocks.collect::<Result<Vec<_>>>()?, test)
    }
}

pub(crate) fn out_of_time() -> Error {
    Error::new(ErrorKind::Cancelled, "it would not end within the budget; raise the budget")
}

/// How fast the folds are going, by their training rows.
struct Pace {
    start: Instant,
    deadline: Instant,
    total_rows: usize,
    begun_rows: AtomicUsize,
}

impl Pace {
    fn new(deadline: Instant, splits: &[Split]) -> Self {
        let total_rows = splits.iter().map(|split| split.train().len()).sum();
        Self { start: Instant::now(), deadline, total_rows, begun_rows: 0.into() }
    }

    /// Whether the whole would miss the deadline, even were every fold that has begun finished by now.
    fn is_late(&self) -> bool {
        let mut least = self.start.elapsed().as_secs_f64();
        let allowed = self.deadline.saturating_duration_since(self.start).as_secs_f64();
        // At first some threads have yet to take a fold, and the pace says nothing.
        let begun_rows = self.begun_rows.load(Ordering::Relaxed);
        if least > allowed / 20.0 && begun_rows > 0 {
            least *= self.total_rows as f64 / begun_rows as f64;
        }
        least >= allowed
    }

    fn begin(&self, split: &Split) -> Result<()> {
        if self.is_late() {
            return Err(out_of_time());
        }
        self.begun_rows.fetch_add(split.train().len(), Ordering::Relaxed);
        Ok(())
    }
}
