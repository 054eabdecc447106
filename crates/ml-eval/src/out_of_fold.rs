//! Each row's answer from a model that was not fitted on it.

use ml_core::split::{Split, Splitter, inner_folds};
use ml_core::{
    Context, Dataset, Error, ErrorKind, Features, Fit, LabelSets, Labels, Matrix, Predict, Prediction,
    Probabilities, Result, Target,
};

use crate::folds::each_fold;

/// The rows of `data` that [inner folds](inner_folds) test, and what `ask` returns for them.
///
/// No classifier can be fitted on a fold that trains on one class. The model fitted on all rows, `whole`, answers there.
pub(crate) fn inner_scores<'a, L: Fit>(
    learner: &L,
    data: &Dataset<'a>,
    folds: usize,
    context: &Context,
    ask: impl Fn(&L::Model, &Features) -> Result<Matrix> + Sync,
) -> Result<InnerScores<'a, L::Model>> {
    let tested_rows = |splits: &[Split]| splits.iter().flat_map(Split::test).copied().collect::<Vec<usize>>();
    let mut splits = inner_folds(data, folds, context)?;
    // A class that only the earliest rows have would seem never to occur.
    let tested = data.target().select_rows(&tested_rows(&splits))?;
    let present = |target: &Target| target.labels().ok().map(Labels::present_codes);
    if present(&tested) != present(data.target()) {
        splits.extend(splits_of_the_rest(data, &splits, context)?);
    }
    let of_fold = |split: &Split, context: &Context| {
        let (train, test) = split.apply(data)?;
        if present(train.target()).is_some_and(|codes| codes.len() < 2) {
            return Ok(None);
        }
        ask(&learner.fit_with(&train, context)?, test.features()).map(Some)
    };
    let fit_whole = || learner.fit_with(data, context);
    let fit_folds = || each_fold(&splits, context, of_fold);
    let (whole, fold_answers) = rayon::join(fit_whole, fit_folds);
    let whole = retry_if_refused(whole, fit_whole)?;
    let fold_answers = retry_if_refused(fold_answers, fit_folds)?;
    let filled = |(split, fold_answer): (&Split, Option<Matrix>)| {
        fold_answer.map_or_else(|| ask(&whole, &data.features().select_rows(split.test())?), Ok)
    };
    let fold_answers = splits.iter().zip(fold_answers).map(filled).collect::<Result<Vec<Matrix>>>()?;
    let mut rows = tested_rows(&splits);
    rows.sort_unstable();
    let scores = in_row_order(data.n_rows(), &splits, &fold_answers)?;
    let scores = Features::from(scores).select_rows(&rows)?.to_matrix();
    Ok(InnerScores { whole, tested: data.select_rows(&rows)?, scores })
}

/// Runs `task` again alone if it was refused, since the work beside it may have held the memory that it needed.
fn retry_if_refused<T>(outcome: Result<T>, task: impl FnOnce() -> Result<T>) -> Result<T> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::Limit => task(),
        other => other,
    }
}

/// The outcome of [`inner_scores`].
pub(crate) struct InnerScores<'a, M> {
    pub(crate) whole: M,
    pub(crate) tested: Dataset<'a>,
    pub(crate) scores: Matrix,
}

/// Splits that test the rows which splits in time leave untested, chiefly the earliest, on the other rows or groups.
fn splits_of_the_rest(data: &Dataset, splits: &[Split], context: &Context) -> Result<Vec<Split>> {
    let mut is_tested = vec![false; data.n_rows()];
    for &row in splits.iter().flat_map(Split::test) {
        is_tested.get_mut(row).into_iter().for_each(|tested| *tested = true);
    }
    let (tested, untested): (Vec<usize>, Vec<usize>) = (0..data.n_rows()).partition(|&i| is_tested[i]);
    let mut rest = vec![Split::new(tested, untested)];
    if data.groups().is_some() {
        let narrowed = |split: &Split| {
            Split::new(
                split.train().to_vec(),
                split.test().iter().copied().filter(|&i| !is_tested[i]).collect(),
            )
        };
        rest = inner_folds(&data.clone().without_times(), 5, context)?.iter().map(narrowed).collect();
    }
    rest.retain(|split| !split.test().is_empty());
    Ok(rest)
}

/// The rows that `ask` returns for each test set, put back in the order of `data`.
fn gather<L: Fit>(
    learner: &L,
    data: &Dataset,
    splitter: impl Splitter,
    context: &Context,
    ask: impl Fn(&L::Model, &Features) -> Result<Matrix> + Sync,
) -> Result<Matrix> {
    let mut splits = splitter.splits(data)?;
    if data.times().is_some() && !splits.is_empty() {
        splits.extend(splits_of_the_rest(data, &splits, context)?);
    }
    let mut tests = vec![0; data.n_rows()];
    for &row in splits.iter().flat_map(|split| split.test()) {
        tests.get_mut(row).into_iter().for_each(|count| *count += 1);
    }
    if let Some(i) = tests.iter().position(|&count| count != 1) {
        return Err(Error::data(format!(
            "row {} is tested {} times, but out-of-fold answers need each row tested once; use k folds",
            data.features().source_row(i) + 1,
            tests[i]
        )));
    }
    let fold_answers = each_fold(&splits, context, |split, context| {
        let (train, test) = split.apply(data)?;
        ask(&learner.fit_with(&train, context)?, test.features())
    })?;
    in_row_order(data.n_rows(), &splits, &fold_answers)
}

/// The rows of each of `fold_answers` at the test rows of its split, and 0 elsewhere.
fn in_row_order(n_rows: usize, splits: &[Split], fold_answers: &[Matrix]) -> Result<Matrix> {
    let mut all = Matrix::zeros(n_rows, fold_answers[0].n_columns());
    for (split, fold_answer) in splits.iter().zip(fold_answers) {
        if (fold_answer.n_rows(), fold_answer.n_columns()) != (split.test().len(), all.n_columns()) {
            return Err(Error::data(
                "the folds gave answers of different shapes; put every class in each fold",
            ));
        }
        split.test().iter().zip(fold_answer.rows()).for_each(|(&i, row)| all.row_mut(i).copy_from_slice(row));
    }
    Ok(all)
}

/// Each row's prediction by the model of the fold that tests it. Every row must be tested exactly once.
///
/// If the data have [times](Dataset::with_times), no fold tests the earliest rows, so a model of the later ones answers
/// for them. [`CrossValidation::out_of_fold`](crate::CrossValidation::out_of_fold) leaves them out instead.
///
/// ```
/// use ml_eval::{Baseline, KFold, out_of_fold_predictions, prelude::*};
///
/// let data = Dataset::new(Features::from_column(&[0.0; 4]), &[1.0, 3.0, 5.0, 11.0])?;
/// let predicted = out_of_fold_predictions(&Baseline::new(), &data, KFold::new(2).unshuffled(), &Context::new())?;
/// assert_eq!(predicted.values()?, [8.0, 8.0, 2.0, 2.0]);
/// # Ok::<(), ml_core::Error>(())
/// ```
pub fn out_of_fold_predictions<L: Fit<Model: Predict>>(
    learner: &L,
    data: &Dataset<'_>,
    splitter: impl Splitter,
    context: &Context<'_>,
) -> Result<Prediction> {
    if data.target().n_rows().is_none() {
        return Err(Error::unsupported("out-of-fold predictions need a target; give one"));
    }
    let numbers =
        gather(learner, data, splitter, context, |model, x| match (data.target(), model.predict(x)?) {
            (Target::Classes(truth), predicted) => {
                let labels = predicted.labels()?.recoded(truth.classes())?;
                Ok(Matrix::from_column(labels.codes().iter().map(|&code| f64::from(code)).collect()))
            }
            (Target::LabelSets(truth), predicted) => {
                let sets = predicted.label_sets()?;
                let codes: Vec<_> = truth.classes().iter().map(|label| sets.classes().code(label)).collect();
                let has = |i: usize, k: usize| codes[k].is_some_and(|code| sets.flags(i)[code as usize]);
                Ok(Matrix::from_fn(sets.n_rows(), codes.len(), |i, k| f64::from(has(i, k))))
            }
            (_, predicted) => predicted.matrix().cloned(),
        })?;
    let values = numbers.as_slice().iter();
    Ok(match data.target() {
        Target::Classes(truth) => {
            Labels::from_codes(truth.classes().clone(), values.map(|&code| code as u32).collect())?.into()
        }
        Target::LabelSets(truth) => {
            LabelSets::from_flags(truth.classes().clone(), values.map(|&flag| flag > 0.0).collect())?.into()
        }
        _ => numbers.into(),
    })
}

/// As [`out_of_fold_predictions`], for probabilities. There is a column for every class of `data`, which is 0 where a
/// fold's training rows lack the class.
pub fn out_of_fold_probabilities<L: Fit<Model: Predict>>(
    learner: &L,
    data: &Dataset<'_>,
    splitter: impl Splitter,
    context: &Context<'_>,
) -> Result<Probabilities> {
    let classes = data.labels()?.classes();
    let all = gather(learner, data, splitter, context, |model, x| {
        let own = model.predict_proba(x)?;
        let columns: Vec<Option<u32>> = classes.iter().map(|class| own.classes().code(class)).collect();
        let p = own.matrix();
        Ok(Matrix::from_fn(p.n_rows(), classes.len(), |i, k| columns[k].map_or(0.0, |k| p[(i, k as usize)])))
    })?;
    Probabilities::new(classes.clone(), all)
}

/// As [`out_of_fold_predictions`], for [decision scores](Predict::decision_scores).
pub fn out_of_fold_scores<L: Fit<Model: Predict>>(
    learner: &L,
    data: &Dataset<'_>,
    splitter: impl Splitter,
    context: &Context<'_>,
) -> Result<Matrix> {
    gather(learner, data, splitter, context, |model, x| model.decision_scores(x))
}
