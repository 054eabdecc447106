//! What networks can learn, and what the regularisers do.

use ml_nn::ml_core::{Classes, LabelSets, generate};
use ml_nn::{Activation, Batch, Init, Layer, Loss, Mlp, MlpModel, Optimizer, prelude::*};

use crate::{OPTIMIZERS, assert_close, built, exact, flat};

fn r2(model: &MlpModel, data: &Dataset) -> f64 {
    let truth = data.values().unwrap();
    let predicted = model.predict(data.features()).unwrap();
    let mean = truth.iter().sum::<f64>() / truth.len() as f64;
    let error: f64 = truth.iter().zip(predicted.values().unwrap()).map(|(t, p)| (t - p).powi(2)).sum();
    1.0 - error / truth.iter().map(|t| (t - mean).powi(2)).sum::<f64>()
}

#[test]
fn every_optimiser_learns_xor_in_batch_and_row_by_row() {
    let xor = generate::xor(4, 0.0, 0).unwrap();
    for optimizer in OPTIMIZERS {
        for (batch, loss) in [(Batch::Full, Loss::LogLoss), (Batch::Rows(1), Loss::SquaredError)] {
            let batch = if optimizer == Optimizer::Rprop { Batch::Full } else { batch };
            let settings =
                Mlp::new().hidden([8]).activation(Activation::Tanh).optimizer(optimizer).loss(loss);
            let model = settings.batch(batch).learning_rate(0.1).epochs(1000).tol(0.0).fit(&xor).unwrap();
            assert_close(
                &model.predict_proba(xor.features()).unwrap().of(1).unwrap(),
                &[0.0, 1.0, 1.0, 0.0],
                0.1,
            );
        }
    }
}

#[test]
fn a_sine_is_learned_to_three_nines_on_new_points() {
    let sine = |offset: f64| {
        let x: Vec<f64> = (0..200).map(|i| (f64::from(i) + offset) * 0.03 - 3.0).collect();
        Dataset::new(Matrix::from_column(x.clone()), x.iter().map(|x| x.sin()).collect::<Vec<_>>()).unwrap()
    };
    let settings = Mlp::new().hidden([20]).activation(Activation::Tanh).epochs(1000).tol(0.0);
    for optimizer in [Optimizer::Adam, Optimizer::Rprop, Optimizer::Lbfgs] {
        let score = r2(&settings.clone().optimizer(optimizer).fit(&sine(0.0)).unwrap(), &sine(0.5));
        assert!(score >= 0.999, "{optimizer:?}: {score}");
    }
}

#[test]
fn lbfgs_without_hidden_units_reaches_the_ridge_solution() -> ml_nn::ml_core::Result<()> {
    let data = Dataset::new(Features::from_column(&[-10.0, 10.0]), &[-2.0, 4.0])?;
    let linear = Mlp::new().hidden([]).standardize_target(false).precision(ml_nn::Precision::F64);
    let model = linear.optimizer(Optimizer::Lbfgs).alpha(100.0).tol(1e-10).fit(&data)?;
    // The slope is Σxy / (Σx² + alpha) = 0.2, and the intercept the mean.
    assert_close(model.predict(data.features())?.values()?, &[-1.0, 3.0], 1e-8);
    // Each residual is 1, and the penalty ½ · 100 · 0.2² is shared by two rows.
    assert_close(&model.loss_curve()[model.best_epoch() - 1..], &[1.5], 1e-12);
    assert_eq!(MlpModel::from_bytes(&model.to_bytes()?)?, model);
    Ok(())
}

#[test]
fn the_units_of_the_target_do_not_matter() {
    let data = generate::friedman(1000, 5, 0.1, 0).unwrap();
    let score = |scale: f64, shift: f64| {
        let prices: Vec<f64> = data.values().unwrap().iter().map(|y| y * scale + shift).collect();
        let data = data.clone().with_target(prices).unwrap();
        r2(&Mlp::new().fit(&data).unwrap(), &data)
    };
    let plain = score(1.0, 0.0);
    assert!(plain > 0.95, "{plain}");
    assert_close(&[score(2e4, 3e5), score(1e-100, 0.0)], &[plain; 2], 1e-3);
}

#[test]
fn label_sets_are_learned_with_either_loss() {
    let x = generate::xor(200, 0.2, 0).unwrap().features().to_matrix();
    let flags = x.rows().flat_map(|row| [row[0] > 0.0, row[1] > 0.0, row[0] * row[1] > 0.0]).collect();
    let data =
        Dataset::new(&x, LabelSets::from_flags(Classes::new(["a", "b", "c"]), flags).unwrap()).unwrap();
    for loss in [Loss::LogLoss, Loss::SquaredError] {
        assert_eq!(
            Mlp::new().loss(loss).fit(&data).unwrap().predict(data.features()).unwrap(),
            *data.target()
        );
    }
}

#[test]
fn row_weights_set_the_odds_even_one_row_at_a_time() {
    let data = Dataset::new(Matrix::zeros(2, 1), &[0, 1]).unwrap().with_weights([1.0, 3.0]).unwrap();
    let model = exact().hidden([]).optimizer(Optimizer::Sgd).batch(1).epochs(4000).fit(&data).unwrap();
    assert_close(&model.predict_proba(data.features()).unwrap().of(1).unwrap(), &[0.75; 2], 0.01);
}

#[test]
fn the_penalties_reach_the_ridge_and_lasso_solutions() {
    // Orthogonal columns of mean square 1, and y of mean 0 and deviation 1: the least-squares weights are (0.96, 0.28).
    let x = generate::xor(4, 0.0, 0).unwrap().features().to_matrix();
    let data =
        Dataset::new(&x, x.rows().map(|row| 0.96 * row[0] + 0.28 * row[1]).collect::<Vec<_>>()).unwrap();
    let linear = exact().hidden([]).optimizer(Optimizer::Sgd).epochs(3000);
    assert_close(&flat(&linear.clone().alpha(4.0).fit(&data).unwrap().layers()), &[0.48, 0.14, 0.0], 1e-9);
    assert_close(&flat(&linear.l1(2.0).fit(&data).unwrap().layers()), &[0.46, 0.0, 0.0], 0.01);
}

#[test]
fn dropout_has_the_variance_of_independent_masks_and_is_off_in_prediction() {
    // The output is the mean of 50 units of value 1. With chance p it has variance p / (1 − p) / 50 around 1.
    let data = Dataset::new(Matrix::zeros(20_000, 1), vec![1.0; 20_000]).unwrap();
    let hidden = Layer::new(Matrix::zeros(50, 1), [1.0; 50]).unwrap();
    let mean = Layer::new(Matrix::from_rows(&[[0.02; 50]]), [0.0]).unwrap();
    let settings = exact().dropout(0.2).epochs(2).learning_rate(1e-100);
    let model = settings.resume(&built(&settings, &[hidden, mean], &data), &data).unwrap();
    assert_close(model.loss_curve(), &[0.5 * 0.25 / 50.0; 2], 1e-4);
    assert_ne!(model.loss_curve()[0], model.loss_curve()[1]);
    assert_close(model.predict(data.features()).unwrap().values().unwrap(), data.values().unwrap(), 1e-14);
}

#[test]
fn first_weights_fill_their_ranges() {
    let data = generate::blobs(10, 24, 2, 1.0, 0).unwrap();
    for (init, range) in [(Init::Uniform, 24f64.sqrt().recip()), (Init::Glorot, 0.2), (Init::He, 0.5)] {
        let model = exact().hidden([126]).init(init).epochs(1).learning_rate(1e-100).fit(&data).unwrap();
        let largest = model.layers()[0].weights().as_slice().iter().fold(0.0, |top: f64, w| top.max(w.abs()));
        assert!(largest <= range && largest > 0.99 * range, "{init:?}: {largest}");
    }
}
