use std::time::Duration;

use ml_catalog::ml_eval::StratifiedKFold;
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
