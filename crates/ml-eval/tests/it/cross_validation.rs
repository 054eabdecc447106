use std::ops::ControlFlow;

use ml_core::{ErrorKind, Progress};
use ml_eval::{Baseline, KFold, Metric, cross_validate, cross_validate_with, prelude::*};

fn data() -> Dataset<'static> {
    Dataset::new(Features::from_column(&[0.0; 4]), &[1.0, 3.0, 5.0, 11.0]).unwrap()
}

#[test]
fn each_fold_is_scored_by_a_model_that_never_saw_it() {
    // The other fold's mean is 8 for the first fold and 2 for the second.
    let scores = cross_validate(&Baseline::new(), &data(), KFold::new(2).unshuffled(), Metric::Mae).unwrap();
    assert_eq!(scores.scores(Metric::Mae), [Some(6.0), Some(6.0)]);
    let scores = cross_validate(&Baseline::new(), &data(), KFold::new(2).unshuffled(), Metric::Mse).unwrap();
    assert_eq!(scores.mean(Metric::Mse), Some(41.0));
    assert!((scores.sd(Metric::Mse).unwrap() - 32f64.sqrt()).abs() < 1e-14);
}

#[test]
fn an_undefined_fold_makes_the_mean_undefined() {
    assert_eq!(
        cross_validate(&Baseline::new(), &data(), KFold::new(4), Metric::R2).unwrap().mean(Metric::R2),
        None
    );
}

#[test]
fn the_observer_can_cancel() {
    let stop = |_: &Progress| ControlFlow::Break(());
    let context = Context::new().with_observer(&stop);
    let error =
        cross_validate_with(&Baseline::new(), &data(), KFold::new(2), Metric::Mse, &context).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Cancelled);
}
