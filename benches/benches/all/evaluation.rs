//! Measures, search, wrappers and preprocessing steps.

use criterion::Criterion;
use ml_core::generate;
use ml_core::prelude::*;
use ml_eval::{Calibrated, Conformal, MinimumRisk, Search, ThresholdRule, Thresholded, metrics, silhouette};
use ml_linear::{LogisticRegression, Ridge};
use ml_preprocess::{
    Bins, Clip, DropDuplicates, MinMax, Pca, RobustScale, SelectByInformation, SelectByVariance,
};

use crate::fit_and_predict;

fn fit_and_transform(
    criterion: &mut Criterion,
    name: &str,
    step: impl Fit<Model: Transform>,
    data: &Dataset,
) {
    criterion.bench_function(&format!("{name}/50k"), |b| {
        b.iter(|| step.fit_step(data, &Context::new()).unwrap().0.transform(data.features()).unwrap())
    });
}

pub(crate) fn run(criterion: &mut Criterion) {
    let many = generate::moons(1_000_000, 0.3, 0).unwrap();
    let truth: Vec<bool> = many.labels().unwrap().codes().iter().map(|&code| code == 1).collect();
    let scores = many.features().column(0);
    criterion.bench_function("auc/1m", |b| b.iter(|| metrics::roc_auc(&truth, &scores, None).unwrap()));

    let (data, logistic) = (generate::moons(20_000, 0.3, 0).unwrap(), LogisticRegression::new);
    let search = Search::new([logistic()]).vary([0.01, 0.1, 1.0, 10.0], LogisticRegression::c);
    fit_and_predict(criterion, "search/20k", &search, &data);
    fit_and_predict(criterion, "platt/20k", &Calibrated::new(logistic()), &data);
    fit_and_predict(criterion, "isotonic/20k", &Calibrated::isotonic(logistic()), &data);
    fit_and_predict(criterion, "minimum-risk/20k", &MinimumRisk::new(logistic()), &data);
    fit_and_predict(criterion, "threshold/20k", &Thresholded::new(logistic(), ThresholdRule::F1), &data);
    criterion
        .bench_function("silhouette/5k", |b| b.iter(|| silhouette(&data, 5000, &Context::new()).unwrap()));

    let data = generate::friedman(50_000, 40, 1.0, 0).unwrap();
    fit_and_predict(criterion, "conformal/50k", &Conformal::new(Ridge::new()), &data);
    fit_and_transform(criterion, "bins", Bins::equal_frequency(10), &data);
    fit_and_transform(criterion, "clip", Clip::fences(1.5), &data);
    fit_and_transform(criterion, "drop-duplicates", DropDuplicates::new(), &data);
    fit_and_transform(criterion, "min-max", MinMax::new(), &data);
    fit_and_transform(criterion, "robust-scale", RobustScale::new(), &data);
    fit_and_transform(criterion, "select-variance", SelectByVariance::new(), &data);
    fit_and_transform(criterion, "select-information", SelectByInformation::top(5), &data);
    fit_and_transform(criterion, "pca", Pca::new().components(10), &data);
}
