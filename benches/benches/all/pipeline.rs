//! Preparation and cross-validation.

use criterion::Criterion;
use ml_core::generate;
use ml_core::prelude::*;
use ml_eval::{Baseline, KFold, Metric, cross_validate};
use ml_linear::Ridge;
use ml_preprocess::{Impute, OneHot, Standardize};

use crate::fit_and_predict;

pub(crate) fn run(criterion: &mut Criterion) {
    let numbers = generate::friedman(50_000, 5, 1.0, 0).unwrap();
    let with_gaps =
        numbers.features().column(0).iter().map(|&v| if v < 0.1 { f64::NAN } else { v }).collect::<Vec<_>>();
    let table = Table::new()
        .with_numeric("x", with_gaps)
        .and_then(|table| {
            table.with_categorical("kind", ["a", "b", "c", "d", "e"].into_iter().cycle().take(50_000))
        })
        .and_then(|table| table.with_numeric("y", numbers.values()?));
    let data = table.unwrap().dataset("y").unwrap();
    let learner = Impute::median().then(Standardize::new()).then(OneHot::new()).then(Ridge::new());
    fit_and_predict(criterion, "baseline/50k", &Baseline::new(), &data);
    fit_and_predict(criterion, "pipeline/50k", &learner, &data);
    criterion.bench_function("pipeline/50k/cross-validate", |b| {
        b.iter(|| cross_validate(&learner, &data, KFold::new(5), Metric::R2).unwrap())
    });
}
