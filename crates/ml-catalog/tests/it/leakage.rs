//! Steps inside cross-validation learn nothing from the test rows.

use ml_catalog::ml_eval::{Metric, StratifiedKFold, cross_validate};
use ml_catalog::{AnyLearner, prelude::*};
use ml_core::rand::RngExt;

#[test]
fn selecting_20_of_5000_noise_columns_inside_the_folds_scores_at_chance() {
    let mut rng = Context::new().rng(0);
    let noise = Matrix::from_fn(200, 5000, |_, _| rng.random());
    let data = Dataset::new(noise, (0..200).map(|i| i % 2).collect::<Vec<i32>>()).unwrap();
    let accuracy = |spec: &str, data: &Dataset| {
        let scores = cross_validate(
            &AnyLearner::parse(spec).unwrap(),
            data,
            StratifiedKFold::new(5),
            Metric::Accuracy,
        );
        scores.unwrap().mean(Metric::Accuracy).unwrap()
    };
    // The standard error of an accuracy on 200 rows is 0.035.
    let honest = accuracy("select-information:k=20,bins=2+logistic", &data);
    assert!((honest - 0.5).abs() < 0.08, "{honest}");

    // The same selection made beforehand, on all the rows, shows that this test would notice a leak.
    let selection = AnyLearner::parse("select-information:k=20,bins=2").unwrap().fit(&data).unwrap();
    let leaked =
        accuracy("logistic", &data.with_features(selection.transform(data.features()).unwrap()).unwrap());
    assert!(leaked > 0.7, "{leaked}");
}
