//! Resuming, stopping, schedules and errors.

use std::ops::ControlFlow;

use ml_nn::ml_core::{ErrorKind, Progress, StopReason, generate};
use ml_nn::{Layer, Mlp, MlpModel, Optimizer, Precision, Schedule, prelude::*};

use crate::{OPTIMIZERS, assert_close, built, exact};

#[test]
fn five_epochs_and_five_more_after_loading_equal_ten() {
    let data = generate::moons(150, 0.5, 0).unwrap();
    let context = Context::new().with_seed(7);
    let base = Mlp::new().hidden([9, 5]).dropout(0.1);
    let mut all = OPTIMIZERS.map(|optimizer| base.clone().optimizer(optimizer)).to_vec();
    all.push(base.clone().precision(Precision::F64).schedule(Schedule::Cosine(7)));
    all.push(base.clone().schedule(Schedule::Adaptive).patience(2).tol(1.0));
    all.push(base.early_stopping(true).learning_rate(0.5));
    let mut went_back = false;
    for settings in all {
        let five = settings.clone().epochs(5);
        let ten = settings.epochs(10);
        let half =
            MlpModel::from_bytes(&five.fit_with(&data, &context).unwrap().to_bytes().unwrap()).unwrap();
        went_back |= half.best_epoch() < 5;
        let resumed = five.resume_with(&half, &data, &context).unwrap();
        assert_eq!(resumed.loss_curve().len(), 10);
        assert!(resumed.to_bytes() == ten.fit_with(&data, &context).unwrap().to_bytes(), "{ten:?}");
    }
    assert!(went_back);
}

#[test]
fn early_stopping_restores_the_weights_of_the_least_validation_loss() {
    let data = generate::moons(40, 0.6, 0).unwrap();
    let validation = generate::moons(300, 0.6, 1).unwrap();
    let settings = exact().learning_rate(0.02).patience(7);
    let context = Context::new().with_validation(validation.clone());
    let model = settings.clone().early_stopping(true).fit_with(&data, &context).unwrap();
    let curve = model.validation_curve();
    let best = model.best_epoch();
    assert_eq!((model.report().unwrap().stop_reason(), curve.len()), (StopReason::EarlyStopped, best + 7));
    assert!(curve.iter().all(|&loss| loss >= curve[best - 1]));
    assert_close(&[settings.loss_and_gradient(&model, &validation).unwrap().0], &[curve[best - 1]], 1e-14);
    assert_eq!(model.layers(), settings.epochs(best).fit(&data).unwrap().layers());
}

/// The rates of some epochs, read off a weight whose gradient stays 1.
fn rates(settings: Mlp) -> Vec<f64> {
    let data = Dataset::new(Matrix::zeros(1, 1), &[0.0]).unwrap();
    let settings = settings.optimizer(Optimizer::Sgd).learning_rate(1.0).l1(1.0).epochs(1);
    let mut model = built(&settings, &[Layer::new(Matrix::from_rows(&[[100.0]]), [0.0]).unwrap()], &data);
    let mut step = || {
        let before = model.layers()[0].weights()[(0, 0)];
        model = settings.resume(&model, &data).unwrap();
        before - model.layers()[0].weights()[(0, 0)]
    };
    (0..5).map(|_| step()).collect()
}

#[test]
fn schedules_give_their_rates() {
    for (schedule, expected) in [
        (Schedule::Constant, [1.0; 5]),
        (Schedule::InverseTime(1.0), [1.0, 0.5, 1.0 / 3.0, 0.25, 0.2]),
        (Schedule::Exponential(0.5), [1.0, 0.5, 0.25, 0.125, 0.0625]),
        (Schedule::Step { every: 2, factor: 0.1 }, [1.0, 1.0, 0.1, 0.1, 0.01]),
        (Schedule::Cosine(3), [1.0, 0.75, 0.25, 1.0, 0.75]),
        (Schedule::Adaptive, [1.0, 1.0, 1.0, 0.2, 0.2]),
    ] {
        assert_close(&rates(exact().schedule(schedule).tol(10.0).patience(2)), &expected, 1e-12);
    }
}

#[test]
fn a_level_loss_ends_training_unless_tol_is_zero() {
    let data = generate::blobs(200, 2, 2, 0.1, 0).unwrap();
    let report = |settings: Mlp| settings.fit(&data).unwrap().report().unwrap().clone();
    let levelled = report(Mlp::new());
    let whole = report(Mlp::new().tol(0.0));
    assert!(levelled.stop_reason() == StopReason::Plateau && levelled.iterations() < 100);
    assert_eq!((whole.stop_reason(), whole.iterations()), (StopReason::EpochLimit, 200));
}

#[test]
fn the_observer_can_cancel() {
    let observer = |progress: &Progress| {
        if progress.done == 3 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let result =
        Mlp::new().fit_with(&generate::moons(20, 0.1, 0).unwrap(), &Context::new().with_observer(&observer));
    assert_eq!(result.unwrap_err().to_string(), "cancelled at epoch 3");
}

#[test]
fn divergence_names_the_epoch_and_the_remedies() {
    let data = generate::linear(100, &[1.0, 2.0], 0.0, 0.1, 0).unwrap();
    for (precision, rate) in [(Precision::F32, 1e3), (Precision::F64, 1e3), (Precision::F64, 2.5)] {
        let settings =
            Mlp::new().hidden([]).precision(precision).optimizer(Optimizer::Sgd).learning_rate(rate);
        let error = settings.fit(&data).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Numerical);
        let message = error.to_string();
        assert!(
            ["in epoch", "`learning_rate`", "standardize"].iter().all(|word| message.contains(word)),
            "{message}"
        );
    }
}

#[test]
fn what_does_not_fit_together_is_refused() {
    let three = generate::blobs(30, 2, 3, 1.0, 0).unwrap();
    let once = Mlp::new().epochs(1);
    let real = three.clone().with_target(vec![1.0; 30]).unwrap();
    let lacking = once.fit(&three.select_rows(&[0, 1]).unwrap()).unwrap();
    let layer = |units, inputs| Layer::new(Matrix::zeros(units, inputs), vec![0.0; units]).unwrap();
    let assemble = |layers: &[Layer]| {
        MlpModel::from_layers(&once, layers, three.features().schema().clone(), three.output())
    };
    let varying = real.clone().with_target(three.features().column(0).to_vec()).unwrap();
    for (result, words) in [
        (once.resume(&lacking, &three), "without class"),
        (once.resume(&lacking, &real), "not of the model's kind"),
        (once.resume(&once.fit(&real).unwrap(), &varying), "varying target"),
        (assemble(&[layer(4, 2), layer(3, 5)]), "layer 2 has 5 columns"),
        (assemble(&[layer(4, 2)]), "needs 3"),
        (assemble(&[]), "needs 3"),
        (once.clone().optimizer(Optimizer::Rprop).batch(5).fit(&three), "`batch`"),
        (once.clone().optimizer(Optimizer::Lbfgs).dropout(0.1).fit(&three), "`dropout`"),
        (once.clone().hidden([usize::MAX]).fit(&three), "`hidden`"),
        (once.clone().early_stopping(true).fit(&three.select_rows(&[0]).unwrap()), "early stopping"),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    assert!(lacking.activations(three.features(), 1).is_err());
    assert!(Layer::new(Matrix::from_rows(&[[f64::NAN]]), [0.0]).is_err());
}

#[test]
fn by_default_many_rows_stop_early_and_few_run_until_the_loss_is_level() {
    let many = generate::moons(1000, 0.4, 0).unwrap();
    let model = Mlp::new().fit(&many).unwrap();
    assert!(!model.report().unwrap().fell_short() && !model.validation_curve().is_empty());
    assert!(Mlp::new().epochs(3).fit(&many).unwrap().validation_curve().is_empty());

    let corners = generate::xor(4, 0.0, 0).unwrap();
    let model = Mlp::new().fit(&corners).unwrap();
    assert_eq!(model.report().unwrap().stop_reason(), StopReason::Plateau);
    assert_eq!(model.predict(corners.features()).unwrap(), *corners.target());
}

#[test]
fn the_automatic_batch_leaves_alpha_as_strong_as_in_batches_of_200() {
    // With 200 rows, that is ridge regression on all of them: the slope is 200 / (200 + alpha).
    let x: Vec<f64> = (0..200).map(|i| if i % 2 == 0 { -1.0 } else { 1.0 }).collect();
    let data = Dataset::new(Features::from_column(&x), x.clone()).unwrap();
    let settings = Mlp::new().hidden([]).alpha(200.0).optimizer(Optimizer::Sgd).tol(0.0);
    assert_close(settings.fit(&data).unwrap().layers()[0].weights().as_slice(), &[0.5], 1e-2);
}
