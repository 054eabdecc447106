//! Exposures, offsets and skewed targets in the workflow.

use ml_catalog::{AnyLearner, AnyModel, Auto, Workflow, learners_for, prelude::*};
use ml_core::rand::RngExt;
use ml_eval::Metric;
use ml_linear::OffsetColumns;

/// Claims in proportion to `years`, which the table then multiplies by `factor`.
fn policies(factor: f64) -> Table {
    let mut rng = Context::new().rng(0);
    let years = Vec::from_iter((0..400).map(|_| rng.random_range(0.2..8.0f64)));
    let claim =
        |(i, years): (usize, &f64)| (years * [0.3, 0.6, 1.5][i % 3] * rng.random_range(0.4..1.6)).round();
    let claims = Vec::from_iter(years.iter().enumerate().map(claim));
    let table = Table::new().with_categorical("area", (0..400).map(|i| ["a", "b", "c"][i % 3])).unwrap();
    let table = table.with_numeric("years", Vec::from_iter(years.iter().map(|own| factor * own))).unwrap();
    table.with_numeric("claims", claims).unwrap()
}

fn values(model: &impl Predict, table: &Table) -> Vec<f64> {
    model.predict(table.features()).unwrap().values().unwrap().to_vec()
}

#[track_caller]
fn assert_proportional(model: &impl Predict) {
    let pairs = values(model, &policies(1.0)).into_iter().zip(values(model, &policies(1e-4)));
    pairs.for_each(|(whole, part)| assert!((part / whole / 1e-4 - 1.0).abs() < 1e-9, "{whole}, {part}"));
}

#[test]
fn a_comparison_with_an_exposure_has_only_learners_that_honour_it() {
    let workflow = Workflow::new().target("claims").exposure("years");
    let ranking = workflow.compare(policies(1.0), &Context::new()).unwrap();
    assert_eq!((ranking.metric(), ranking.scored().len()), (Metric::PoissonDeviance, 3));
    assert_eq!(ranking.scored()[2].0.learner.to_string(), "baseline");
    for (trial, _) in ranking.scored() {
        let model = trial.learner.fit(ranking.data()).unwrap();
        assert_proportional(&AnyModel::from_bytes(&model.to_bytes().unwrap()).unwrap());
        let total: f64 = values(&model, &policies(1.0)).iter().sum();
        assert!(
            (total / ranking.data().values().unwrap().iter().sum::<f64>() - 1.0).abs() < 1e-3,
            "{}",
            trial.learner
        );
    }
}

#[test]
fn the_automatic_ensemble_stays_in_proportion_to_the_exposure() {
    let data = Roles::new().target("claims").task(Task::Regress).apply(&policies(1.0)).unwrap();
    let auto = Auto::new().effort(0.2).offsets(OffsetColumns::new(Some("years"), None));
    let outcome = auto.run(&data, &Context::new()).unwrap();
    assert!(outcome.failures.is_empty() && outcome.beats_baseline, "{:?}", outcome.failures);
    assert_proportional(&outcome.model);
    let workflow = Workflow::new().target("claims").exposure("years");
    let spec = AnyLearner::parse("auto:members=[glm:family=poisson]").unwrap();
    assert_proportional(workflow.fit(&spec, policies(1.0), &Context::new()).unwrap().model());
}

#[test]
fn an_offset_is_compared_on_the_scale_that_suits_it() {
    let table = policies(1.0);
    let years = table.features().column(1).into_owned();
    let with_offset = |offset: Vec<f64>| table.clone().with_numeric("offset", offset).unwrap();
    let logarithms = with_offset(years.iter().map(|own| own.ln()).collect());
    for (table, family) in [(logarithms, "poisson"), (with_offset(years), "gaussian")] {
        let workflow = Workflow::new().target("claims").task(Task::Regress).drop("years").offset("offset");
        let ranking = workflow.compare(table, &Context::new()).unwrap();
        let specs = Vec::from_iter(ranking.scored().iter().map(|(trial, _)| trial.learner.to_string()));
        assert!(
            specs.len() == 3 && specs.iter().any(|spec| spec.contains(&format!("family={family}"))),
            "{specs:?}"
        );
    }
}

#[test]
fn only_counts_and_skewed_amounts_bring_learners_with_a_log_link() {
    let added = |y: &dyn Fn(f64) -> f64| {
        let x = Vec::from_iter((0..200).map(|i| f64::from(i) / 200.0));
        let data = Dataset::new(Features::from_column(&x), Vec::from_iter(x.iter().map(|&x| y(x)))).unwrap();
        let specs = learners_for(&data).into_iter().map(|learner| learner.to_string());
        Vec::from_iter(specs.filter(|spec| spec.contains('='))).join(" ")
    };
    assert_eq!(
        added(&|x| (6.0 * x * x).floor()),
        "glm:family=poisson,alpha=5e-3 gradient-boosting:loss=poisson"
    );
    assert_eq!(added(&|x| (8.0 * x).exp()), "glm:family=gamma,alpha=5e-3 gradient-boosting:loss=gamma");
    assert!(added(&|x| if x < 0.8 { 0.0 } else { (900.0 * x).round() }).ends_with("loss=tweedie"));
    assert_eq!([added(&|x| 5.0 + x), added(&|x| (8.0 * x).exp() - 2.0)], ["", ""]);
}
