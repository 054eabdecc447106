//! Each row's answer from a model that was not fitted on it.

use ml_core::split::Splitter;
use ml_core::{
    Context, Dataset, Error, Features, Fit, LabelSets, Labels, Matrix, Predict, Prediction, Probabilities,
    Result, Target,
};

use crate::folds::each_fold;

/// The rows that `ask` returns for each test part, put back in the order of `data`.
pub(crate) fn gather<L: Fit>(
    learner: &L,
    data: &Dataset,
    splitter: impl Splitter,
    context: &Context,
    ask: impl Fn(&L::Model, &Features) -> Result<Matrix> + Sync,
) -> Result<Matrix> {
    let splits = splitter.splits(data)?;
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
    let parts = each_fold(&splits, context, |split, context| {
        let (train, test) = split.apply(data)?;
        ask(&learner.fit_with(&train, context)?, test.features())
    })?;
    let mut all = Matrix::zeros(data.n_rows(), parts[0].n_columns());
    for (split, part) in splits.iter().zip(&parts) {
        if (part.n_rows(), part.n_columns()) != (split.test().len(), all.n_columns()) {
            return Err(Error::data(
                "the folds gave answers of different shapes; put every class in each fold",
            ));
        }
        split.test().iter().zip(part.rows()).for_each(|(&i, row)| all.row_mut(i).copy_from_slice(row));
    }
    Ok(all)
}

/// Each row's prediction by the model of the fold that tests it. Every row must be tested exactly once.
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
