//! Shapley values by each method.

use std::cell::LazyCell;

use criterion::Criterion;
use ml_catalog::AnyLearner;
use ml_catalog::ml_explain::{Explainer, sample_rows};
use ml_core::generate;
use ml_core::prelude::*;

pub(crate) fn run(criterion: &mut Criterion) {
    let data = generate::friedman(5000, 12, 1.0, 0).unwrap();
    for (name, spec, n_rows, has_background) in [
        ("boosting", "gradient-boosting", 5000, false),
        ("boosting-background", "gradient-boosting", 200, true),
        ("symmetric", "symmetric-boosting:rounds=200", 5000, false),
        ("forest", "forest:trees=20", 500, false),
        ("sampled", "knn", 20, false),
    ] {
        let model = LazyCell::new(|| {
            AnyLearner::parse(spec).unwrap().with_automatic_preparation().fit(&data).unwrap()
        });
        let x = sample_rows(data.features(), n_rows, 0).unwrap();
        criterion.bench_function(&format!("explain/{name}"), |b| {
            let explainer = Explainer::new(&*model);
            let explainer = if has_background { explainer.background(data.features()) } else { explainer };
            b.iter(|| explainer.explain(&x).unwrap());
        });
    }
}
