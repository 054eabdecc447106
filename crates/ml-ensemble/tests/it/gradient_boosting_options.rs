//! The L1 penalty, random thresholds, staged fits and ways of counting of gradient boosting.

use std::collections::{BTreeMap, BTreeSet};

use ml_ensemble::ml_core::rand::RngExt;
use ml_ensemble::ml_core::{Result, generate};
use ml_ensemble::{GradientBoosting, prelude::*};
use ml_eval::metrics::{log_loss, mse};

use crate::tables::{assert_all_close, assert_same_bytes_on_any_threads, mixed, walk};

fn stump() -> GradientBoosting {
    GradientBoosting::new().rounds(1).learning_rate(1.0).max_leaves(2).min_samples_leaf(1)
}

#[test]
fn l1_moves_each_sum_of_gradients_towards_zero() -> Result<()> {
    // The mean is 5, and the two leaves have G = ±8 and H = 2.
    let data = Dataset::new(Features::from_column(&[1.0, 1.0, 2.0, 2.0]), &[1.0, 1.0, 9.0, 9.0])?;
    for (l1, step) in [(0.0, 4.0), (3.0, 2.5), (8.0, 0.0), (20.0, 0.0)] {
        let predicted = stump().l1(l1).fit(&data)?.predict(&Features::from_column(&[1.0, 2.0]))?;
        assert_all_close(predicted.values()?, &[5.0 - step, 5.0 + step], 1e-9);
    }
    Ok(())
}

#[test]
fn l1_changes_which_split_gains_most() -> Result<()> {
    // With a mean of 0, the cut after one row has G = 6 and gains 36 · (1 + 1/7) = 41; that after four has G = 8 and
    // gains 64 / 2 = 32. With 5 taken off each G, they gain 1.1 and 4.5.
    let x: Vec<f64> = (0..8).map(f64::from).collect();
    let data = Dataset::new(Features::from_column(&x), &[6.0, -1.0, 1.0, 2.0, -2.0, -2.0, -2.0, -2.0])?;
    let n_left = |l1: f64| -> Result<usize> {
        let predicted = stump().l1(l1).fit(&data)?.predict(data.features())?;
        Ok(predicted.values()?.iter().filter(|&&value| value > 0.0).count())
    };
    assert_eq!((n_left(0.0)?, n_left(5.0)?), (1, 4));
    Ok(())
}

#[test]
fn random_thresholds_fall_anywhere_and_still_learn() -> Result<()> {
    let x: Vec<f64> = (0..6).map(f64::from).collect();
    let data = Dataset::new(Features::from_column(&x), x.clone())?;
    let mut cuts = BTreeSet::new();
    for seed in 0..60 {
        let model = stump().random_thresholds(true).fit_with(&data, &Context::new().with_seed(seed))?;
        cuts.insert(model.predict(data.features())?.values()?.iter().filter(|&&value| value < 2.5).count());
    }
    assert_eq!(Vec::from_iter(cuts), [1, 2, 3, 4, 5]);

    // On a smooth function they beat the best thresholds.
    let (train, test) = (generate::friedman(1000, 10, 1.0, 0)?, generate::friedman(1000, 10, 1.0, 1)?);
    let error = |random: bool| {
        let model = GradientBoosting::new().rounds(300).random_thresholds(random).fit(&train)?;
        mse(test.values()?, model.predict(test.features())?.values()?, None)
    };
    assert!(error(true)? < error(false)?);
    Ok(())
}

#[test]
fn a_staged_fit_equals_a_whole_one_and_knows_its_validation_loss() -> Result<()> {
    let penguins = ml_core::datasets::penguins();
    for data in [penguins, generate::friedman(400, 6, 1.0, 0)?] {
        let rows = |first: usize| data.select_rows(&Vec::from_iter((first..data.n_rows()).step_by(2)));
        let (train, validation) = (rows(0)?, rows(1)?);
        let learner = GradientBoosting::new().rounds(30).subsample(0.8).min_samples_leaf(5);
        let mut fit =
            learner.fit_in_stages(&train, &Context::new().with_validation(validation.clone()))?.unwrap();
        fit.advance(5)?;
        fit.advance(7)?;
        fit.keep();
        let loss = fit.validation_loss()?.unwrap();
        fit.advance(100)?;
        assert_eq!(fit.stages_left(), 0);

        let model = fit.finish()?;
        assert_eq!(model, learner.rounds(12).fit(&train)?);
        let expected = match validation.labels() {
            Ok(labels) => log_loss(labels, &model.predict_proba(validation.features())?, None)?,
            Err(_) => mse(validation.values()?, model.predict(validation.features())?.values()?, None)?,
        };
        assert_all_close(&[loss], &[expected], 1e-9);
    }
    Ok(())
}

#[test]
fn class_trees_grown_side_by_side_are_those_grown_in_turn() -> Result<()> {
    let learner = GradientBoosting::new().rounds(3).subsample(0.8).early_stopping(true);
    assert_same_bytes_on_any_threads(&learner, &mixed(3000, 0.1, 5, 0)?);
    assert_same_bytes_on_any_threads(&learner, &mixed(20_000, 0.1, 12, 0)?);
    Ok(())
}

#[test]
fn every_leaf_is_the_mean_residual_of_its_rows_however_they_are_counted() -> Result<()> {
    // Pairs of the first columns share a byte, and the others are enough for two tasks.
    let n = 17_000;
    let mut rng = Context::new().rng(0);
    let x = Matrix::from_fn(n, 32, |_, j| f64::from(rng.random_range(0..if j < 6 { 16 } else { 999 })));
    let y =
        Vec::from_iter(x.rows().map(|row| row[0] * row[1] + row[5] + row[31] / 9.0 + rng.random::<f64>()));
    let data = Dataset::new(Features::from(x.clone()), &y)?;
    for leaves in [31, 256, 300] {
        let model = GradientBoosting::new().rounds(2).learning_rate(0.5).max_leaves(leaves).fit(&data)?;
        let mut scores = vec![y.iter().sum::<f64>() / n as f64; n];
        for tree in model.trees() {
            let mut residuals = BTreeMap::<u64, Vec<f64>>::new();
            for ((row, y), score) in x.rows().zip(&y).zip(&mut scores) {
                let step = walk(tree, row);
                residuals.entry(step.to_bits()).or_default().push(y - *score);
                *score += step;
            }
            assert_eq!(residuals.len(), leaves);
            for (step, own) in residuals {
                let mean = own.iter().sum::<f64>() / own.len() as f64;
                assert_all_close(&[f64::from_bits(step)], &[0.5 * mean], 1e-7);
            }
        }
    }
    Ok(())
}

#[test]
fn a_node_of_too_few_rows_is_not_split() -> Result<()> {
    // A line is halved at every split, into nodes of 8, 4 and 2 rows.
    let x: Vec<f64> = (0..16).map(f64::from).collect();
    let data = Dataset::new(Features::from_column(&x), x.clone())?;
    for (min_split, n_leaves) in [(2, 16), (4, 8), (5, 4), (16, 2), (17, 1)] {
        let model = stump().max_leaves(None).min_samples_split(min_split).fit(&data)?;
        let predicted = model.predict(data.features())?;
        assert_eq!(predicted.values()?.chunk_by(|a, b| a == b).count(), n_leaves);
    }
    Ok(())
}
