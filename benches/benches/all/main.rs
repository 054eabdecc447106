//! Every benchmark, in one binary with a module per crate. `cargo xtask bench FILTER` runs those that match.

mod committees;
mod core;
mod evaluation;
mod explanations;
mod kernel;
mod linear;
mod neighbors;
mod networks;
mod pipeline;
mod probability;
mod serving;
mod tree_committees;
mod trees;

use std::time::Duration;

use criterion::Criterion;
use ml_core::prelude::*;

/// Times `NAME/fit` and `NAME/predict` on `data`.
fn fit_and_predict<L: Fit<Model: Predict>>(
    criterion: &mut Criterion,
    name: &str,
    learner: &L,
    data: &Dataset,
) {
    criterion.bench_function(&format!("{name}/fit"), |b| b.iter(|| learner.fit(data).unwrap()));
    let model = std::cell::LazyCell::new(|| learner.fit(data).unwrap());
    criterion.bench_function(&format!("{name}/predict"), |b| {
        let model = &*model;
        b.iter(|| model.predict(data.features()).unwrap());
    });
}

fn main() {
    let quick = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300));
    let criterion = &mut quick.measurement_time(Duration::from_secs(2)).configure_from_args();
    core::run(criterion);
    evaluation::run(criterion);
    explanations::run(criterion);
    kernel::run(criterion);
    linear::run(criterion);
    neighbors::run(criterion);
    committees::run(criterion);
    networks::run(criterion);
    pipeline::run(criterion);
    probability::run(criterion);
    serving::run(criterion);
    trees::run(criterion);
    tree_committees::run(criterion);
    criterion.final_summary();
}
