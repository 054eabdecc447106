use std::time::Duration;

use ml_catalog::ml_eval::{Metric, StratifiedKFold};
use ml_catalog::{AnyLearner, Comparison, compare_within, prelude::*};

fn compared(specs: &[&str], budget: Option<Duration>) -> Comparison {
    let learners: Vec<AnyLearner> = specs.iter().map(|spec| AnyLearner::parse(spec).unwrap()).collect();
    let x = Matrix::from_fn(2000, 2, |i, j| (i * (j + 3) % 101) as f64);
    let y: Vec<bool> = x.rows().map(|row| row[0] > 50.0).collect();
    let data = Dataset::new(&x, &y).unwrap();
    compare_within(&learners, &data, StratifiedKFold::new(3), budget, &Context::new()).unwrap()
}

#[test]
fn a_learner_that_fails_does_not_stop_the_others() {
    let comparison = compared(&["ols", "baseline", "tree"], None);
    assert_eq!((comparison.best().to_string(), comparison.ranking().len()), ("tree".to_owned(), 2));
    assert_eq!(comparison.failures()[0].0.to_string(), "ols");
}

#[test]
fn without_time_only_two_learners_run() {
    let specs = ["baseline", "logistic", "tree", "tree:max_depth=2"];
    let counts = |budget| {
        let comparison = compared(&specs, Some(budget));
        (comparison.ranking().len(), comparison.skipped().len())
    };
    assert_eq!((counts(Duration::ZERO), counts(Duration::MAX)), ((2, 2), (4, 0)));
}

#[test]
fn a_tie_goes_to_probabilities_and_another_metric_can_decide() {
    let x = Matrix::from_fn(30, 1, |i, _| (i % 2 * 100 + i) as f64 - 60.0);
    let data = Dataset::new(&x, Vec::from_iter((0..30).map(|i| i % 2))).unwrap();
    let learners = ["perceptron", "baseline", "tree"].map(|spec| AnyLearner::parse(spec).unwrap());
    let comparison =
        compare_within(&learners, &data, StratifiedKFold::new(3), None, &Context::new()).unwrap();
    let order = |by: &Comparison| Vec::from_iter(by.ranking().iter().map(|own| own.learner.to_string()));
    assert_eq!(order(&comparison), ["tree", "perceptron", "baseline"]);
    assert_eq!(
        order(&comparison.clone().ranked_by(Metric::LogLoss).unwrap()),
        ["tree", "baseline", "perceptron"]
    );
    assert!(comparison.ranked_by(Metric::R2).is_err());
}
