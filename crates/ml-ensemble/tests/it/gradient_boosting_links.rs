//! The losses with a log link, and offsets.

use ml_core::structure::Link;
use ml_ensemble::{Bagging, GradientBoosting, Loss, prelude::*};
use ml_eval::{KFold, LogTarget, Metric, cross_validate};
use ml_linear::{Family, Glm, Offset};

/// Four groups and an exposure, with amounts in these `units`.
fn amounts(units: f64) -> Dataset<'static> {
    let years = |i: u32| 0.5 + f64::from(i % 7);
    let table =
        Table::new().with_categorical("group", (0..400).map(|i| ["a", "b", "c", "d"][i % 4])).unwrap();
    let table = table.with_numeric("years", Vec::from_iter((0..400).map(years))).unwrap();
    let y = (0..400).map(|i| units * years(i).sqrt() * f64::from((1 + i % 4) * (1 + i % 5)));
    Dataset::new(table.features().clone(), Vec::from_iter(y)).unwrap()
}

fn values(model: &impl Predict, data: &Dataset) -> Vec<f64> {
    model.predict(data.features()).unwrap().values().unwrap().to_vec()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    found.iter().zip(expected).for_each(|(a, b)| assert!((a / b - 1.0).abs() < 1e-5, "{a}, not {b}"));
}

fn boosting(loss: Loss) -> GradientBoosting {
    GradientBoosting::new().loss(loss).rounds(40).learning_rate(0.5)
}

#[test]
fn with_an_exposure_each_group_gets_the_rate_of_least_deviance_in_any_units() {
    for (loss, power) in [(Loss::Poisson, 1.0), (Loss::Tweedie, 1.3), (Loss::Gamma, 2.0)] {
        for data in [1.0, 1e9].map(amounts) {
            let years = data.features().column(1);
            let y = data.values().unwrap();
            let sum =
                |group: usize, term: &dyn Fn(usize) -> f64| (group..400).step_by(4).map(term).sum::<f64>();
            let rate = |group| {
                sum(group, &|i| y[i] * years[i].powf(1.0 - power))
                    / sum(group, &|i| years[i].powf(2.0 - power))
            };
            let model = Offset::exposure(boosting(loss).power(1.3), "years").fit(&data).unwrap();
            assert_close(&values(&model, &data), &Vec::from_iter((0..400).map(|i| years[i] * rate(i % 4))));
            assert_eq!(model.inner().structure().link(), Some(Link::Log));
        }
    }
}

#[test]
fn offsets_are_added_to_values_and_to_log_odds() {
    let data = amounts(1.0);
    let model = Offset::column(boosting(Loss::SquaredError), "years").fit(&data).unwrap();
    assert_close(
        &values(&model, &data),
        &values(&Offset::column(Glm::new(), "years").fit(&data).unwrap(), &data),
    );

    let classes = data.with_target(Vec::from_iter((0..400).map(|i| i % 5 <= i % 4))).unwrap();
    let chances = |model: &dyn Predict| model.predict_proba(classes.features()).unwrap().matrix().column(1);
    let linear = Offset::column(Glm::new().family(Family::Binomial), "years").fit(&classes).unwrap();
    assert_close(
        &chances(&Offset::column(boosting(Loss::LogLoss), "years").fit(&classes).unwrap()),
        &chances(&linear),
    );
}

#[test]
fn early_stopping_measures_with_the_offsets() {
    let data = amounts(1.0);
    let learner = Offset::exposure(boosting(Loss::Gamma).early_stopping(true), "years");
    let model = learner.fit_with(&data, &Context::new().with_validation(data.clone())).unwrap();
    assert_close(&model.report().unwrap().history()[..3], &model.inner().loss_curve()[..3]);
}

#[test]
fn a_zero_suits_the_tweedie_loss_but_not_the_gamma() {
    let data = Dataset::new(Features::from_column(&[1.0, 2.0]), &[3.0, 0.0]).unwrap();
    assert!(
        boosting(Loss::Gamma).fit(&data).unwrap_err().to_string().starts_with("the target of row 2 is 0")
    );
    assert!(values(&boosting(Loss::Tweedie).fit(&data).unwrap(), &data)[1] < 1e-3);
}

#[test]
fn what_would_predict_without_the_offsets_refuses_them() {
    let data = amounts(1.0).with_offsets(vec![1.0; 400]).unwrap();
    let base = || boosting(Loss::Poisson);
    let errors = [
        Bagging::new(base()).fit(&data).map(drop),
        LogTarget::new(base()).fit(&data).map(drop),
        cross_validate(&base(), &data, KFold::new(2), Metric::Rmse).map(drop),
    ];
    assert!(
        errors.iter().all(|own| own.as_ref().is_err_and(|error| error.to_string().contains("offset"))),
        "{errors:?}"
    );
}
