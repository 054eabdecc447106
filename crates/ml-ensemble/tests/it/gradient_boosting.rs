//! Histogram gradient boosting.

use ml_ensemble::ml_core::{Column, ErrorKind, Result, Schema, StopReason, generate};
use ml_ensemble::prelude::*;
use ml_ensemble::{ClassWeight, GradientBoosting, GradientBoostingModel, Loss, MaxFeatures};
use ml_eval::metrics::{log_loss, mse};
use ml_trees::DecisionTree;
use serde_json::Value;

use crate::tables::{answers, assert_all_close, assert_same_bytes_on_any_threads, mixed, walk};

#[test]
fn answers_equal_scikit_learns() -> Result<()> {
    let fixture: Value = serde_json::from_str(include_str!("../fixtures/gradient_boosting.json")).unwrap();
    let numbers = |list: &Value| Vec::from_iter(list.as_array().unwrap().iter().filter_map(Value::as_f64));
    assert_eq!(fixture["cases"].as_array().unwrap().len(), 6);
    for case in fixture["cases"].as_array().unwrap() {
        let mut x = numbers(&fixture["x"]);
        let target = case["target"].as_str().unwrap();
        if case["gaps"] == true {
            numbers(&fixture["gaps"]).into_iter().for_each(|cell| x[cell as usize] = f64::NAN);
        }
        let (y, loss): (Target, _) = match (target, numbers(&fixture[target])) {
            ("real", y) => (y.into(), Loss::SquaredError),
            ("count", y) => (y.into(), Loss::Poisson),
            (_, y) => (Vec::from_iter(y.iter().map(|&y| y as u32)).into(), Loss::LogLoss),
        };
        let learner = GradientBoosting::new().loss(loss).rounds(15).learning_rate(0.3).max_leaves(6);
        let model = learner
            .l2(case["l2"].as_f64().unwrap())
            .fit(&Dataset::new(Features::from_row_major(&x, 4)?, y)?)?;
        // scikit-learn keeps its gradients in single precision.
        let found = answers(&model, &Features::from_row_major(&x[..160], 4)?)?;
        assert_all_close(found.as_slice(), &numbers(&case["answers"]), 1e-6);
    }
    Ok(())
}

fn quantile(mut values: Vec<f64>, level: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    let place = level * values.len() as f64;
    (values[place.ceil() as usize - 1] + values[place.floor() as usize]) / 2.0
}

/// Friedman's algorithm on exact regression trees.
fn slow_twin(data: &Dataset, loss: Loss, rounds: usize) -> Result<Vec<f64>> {
    let y = data.values()?;
    let level = if loss == Loss::Quantile { 0.75 } else { 0.5 };
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let mut scores =
        vec![if loss == Loss::SquaredError { mean(y) } else { quantile(y.to_vec(), level) }; y.len()];
    for _ in 0..rounds {
        let residuals = Vec::from_iter(y.iter().zip(&scores).map(|(y, f)| y - f));
        let delta = quantile(residuals.iter().map(|r| r.abs()).filter(|&r| r > 0.0).collect(), 0.75);
        let pull = |&r: &f64| match loss {
            Loss::SquaredError => r,
            Loss::Huber => r.clamp(-delta, delta),
            _ => level * f64::from(r > 0.0) - (1.0 - level) * f64::from(r < 0.0),
        };
        let pulls = data.clone().with_target(Vec::from_iter(residuals.iter().map(pull)))?;
        let leaves =
            DecisionTree::new().max_leaves(9).min_samples_leaf(20).fit(&pulls)?.apply(data.features())?;
        for leaf in std::collections::BTreeSet::from_iter(&leaves) {
            let rows = Vec::from_iter((0..y.len()).filter(|&i| leaves[i] == *leaf));
            let own = Vec::from_iter(rows.iter().map(|&i| residuals[i]));
            let middle = quantile(own.clone(), level);
            let step = match loss {
                Loss::SquaredError => mean(&own),
                Loss::Huber => {
                    middle + mean(&Vec::from_iter(own.iter().map(|r| (r - middle).clamp(-delta, delta))))
                }
                _ => middle,
            };
            rows.iter().for_each(|&i| scores[i] += 0.25 * step);
        }
    }
    Ok(scores)
}

#[test]
fn every_real_loss_equals_its_slow_twin() -> Result<()> {
    // With this many rows the three columns share a byte, and the rows are cut into shards.
    let data = mixed(70_000, 0.05, 0, 0)?.select_columns(&[0, 1, 2])?;
    for loss in [Loss::SquaredError, Loss::AbsoluteError, Loss::Huber, Loss::Quantile] {
        let model = GradientBoosting::new()
            .loss(loss)
            .quantile(0.75)
            .rounds(3)
            .learning_rate(0.25)
            .max_leaves(9)
            .fit(&data)?;
        assert_all_close(model.predict(data.features())?.values()?, &slow_twin(&data, loss, 3)?, 1e-9);
    }
    Ok(())
}

#[test]
fn tiles_walks_stages_and_single_rows_agree_to_the_bit() -> Result<()> {
    let usual = GradientBoosting::new().rounds(12).min_samples_leaf(2);
    // Trees of 300 leaves do not fit the tiles.
    for (learner, missing_rate, classes) in [
        (&usual, 0.0, 0),
        (&usual, 0.1, 0),
        (&usual, 0.1, 2),
        (&usual, 0.1, 4),
        (&usual.clone().max_leaves(300), 0.1, 0),
    ] {
        let data = mixed(3000, missing_rate, classes, 0)?;
        let new = mixed(601, 0.1, classes, 1)?;
        let model = GradientBoostingModel::from_bytes(&learner.fit(&data)?.to_bytes()?)?;
        let x = new.features();
        let batch = answers(&model, new.features())?;
        for (row, expected) in x.to_matrix().rows().zip(batch.rows()) {
            let mut single = vec![9.0; expected.len()];
            model.predict_row(row, &mut single)?;
            assert_eq!(single, expected);
            if classes == 0 {
                assert_eq!(
                    [model.trees().iter().fold(model.baseline()[0], |sum, tree| sum + walk(tree, row))],
                    expected
                );
            }
        }
        let stages = model.staged_predict(x)?.collect::<Result<Vec<_>>>()?;
        assert_eq!((stages.len(), &stages[11]), (12, &model.predict(x)?));
        assert_eq!(stages[4], learner.clone().rounds(5).fit(&data)?.predict(x)?);
        // The loss that training recorded from its bins is the loss of the finished trees.
        let loss = match classes {
            0 => mse(data.values()?, model.predict(data.features())?.values()?, None)? / 2.0,
            _ => log_loss(
                data.labels()?,
                &model.staged_predict_proba(data.features())?.last().unwrap()?,
                None,
            )?,
        };
        assert_all_close(&model.loss_curve()[12..], &[loss], 1e-12);
    }
    Ok(())
}

#[test]
fn categories_are_partitioned_as_sets() -> Result<()> {
    let cells = Vec::from_iter(
        (0..600).map(|i| [Some("a"), Some("b"), Some("c"), Some("d"), Some("e"), None][i % 6]),
    );
    let y = Vec::from_iter((0..600).map(|i| f64::from(i % 2) * 8.0));
    let data = Table::new().with_categorical("x", cells)?.with_numeric("y", y)?.dataset("y")?;
    let model = GradientBoosting::new().rounds(1).learning_rate(1.0).max_leaves(2).fit(&data)?;
    assert_eq!(model.predict(data.features())?, *data.target());
    Ok(())
}

#[test]
fn early_stopping_keeps_the_best_round_and_is_off_unless_asked_for() -> Result<()> {
    let data = generate::moons(400, 0.4, 0)?;
    let validation = generate::moons(400, 0.4, 1)?;
    let learner = GradientBoosting::new().rounds(150);
    let context = Context::new().with_validation(validation.clone());
    let whole = learner.fit_with(&data, &context)?;
    let stages = whole.staged_predict_proba(validation.features())?;
    let losses = stages.map(|p| log_loss(validation.labels()?, &p?, None)).collect::<Result<Vec<f64>>>()?;
    let best = (0..150).min_by(|&a, &b| losses[a].total_cmp(&losses[b])).unwrap() + 1;
    let stopped = learner.clone().early_stopping(true).fit_with(&data, &context)?;
    let report = stopped.report().unwrap();
    assert_eq!((report.stop_reason(), report.iterations()), (StopReason::EarlyStopped, best + 10));
    assert_all_close(&report.history()[1..], &losses[..best + 10], 1e-12);
    let refitted = learner.clone().rounds(best).fit(&data)?;
    assert!(stopped.trees() == refitted.trees() && stopped.importances() == refitted.importances());
    assert!(learner.early_stopping(true).fit(&data)?.n_rounds() < 100);
    Ok(())
}

#[test]
fn two_thousand_full_steps_stay_finite() -> Result<()> {
    let learner = GradientBoosting::new().rounds(2000).learning_rate(1.0).min_samples_leaf(1);
    for y in [[0, 0, 1, 1], [0, 1, 2, 2]] {
        let data = Dataset::new(Features::from_column(&[1.0, 2.0, 3.0, 4.0]), &y)?;
        let model = learner.fit(&data)?;
        assert!(model.decision_scores(data.features())?.is_finite());
        assert_eq!(model.predict(data.features())?, *data.target());
    }
    let counts = Dataset::new(Features::from_column(&[1.0, 2.0, 3.0, 4.0]), &[0.0, 0.0, 1e6, 3e6])?;
    let predicted = learner.clone().loss(Loss::Poisson).fit(&counts)?.predict(counts.features())?;
    assert_all_close(predicted.values()?, counts.values()?, 1e3);
    let error = learner.learning_rate(1e3).fit(&counts).unwrap_err();
    assert!(error.kind() == ErrorKind::Numerical && error.to_string().contains("learning_rate"));
    Ok(())
}

#[test]
fn the_units_of_the_target_do_not_matter() -> Result<()> {
    let data = mixed(500, 0.1, 0, 0)?;
    let y = Vec::from_iter(data.values()?.iter().map(|y| y + 1.0));
    for loss in [Loss::SquaredError, Loss::AbsoluteError, Loss::Huber, Loss::Quantile, Loss::Poisson] {
        let predictions = |factor: f64| -> Result<Vec<f64>> {
            let scaled = data.clone().with_target(Vec::from_iter(y.iter().map(|y| y * factor)))?;
            let model = GradientBoosting::new().loss(loss).rounds(10).fit(&scaled)?;
            Ok(model.predict(data.features())?.values()?.iter().map(|y| y / factor).collect())
        };
        for factor in [2f64.powi(-200), 2f64.powi(200)] {
            assert_all_close(&predictions(factor)?, &predictions(1.0)?, 1e-9);
        }
    }
    Ok(())
}

#[test]
fn weights_of_any_size_are_honoured() -> Result<()> {
    let data = mixed(300, 0.0, 0, 0)?.select_columns(&[0, 1, 2])?;
    let weighted =
        |unit: f64| data.clone().with_weights(Vec::from_iter((0..300).map(|i| unit * f64::from(1 + i % 3))));
    let learner = GradientBoosting::new().rounds(5);
    let expected = answers(&learner.fit(&weighted(1.0)?)?, data.features())?;
    for unit in [1e-300, 0.001, 0.7, 1e9, 1e300] {
        assert_all_close(
            answers(&learner.fit(&weighted(unit)?)?, data.features())?.as_slice(),
            expected.as_slice(),
            1e-7,
        );
    }
    let skewed = Dataset::new(Features::from_column(&[1.0; 4]), &["a", "a", "a", "b"])?;
    let balanced = GradientBoosting::new().class_weight(ClassWeight::Balanced).fit(&skewed)?;
    assert_all_close(answers(&balanced, skewed.features())?.as_slice(), &[0.5; 8], 1e-12);
    Ok(())
}

#[test]
fn the_poisson_loss_refuses_what_it_cannot_fit() -> Result<()> {
    for (y, words) in [([1.0, -1.0], "row 2"), ([0.0, 0.0], "every target is 0")] {
        let data = Dataset::new(Features::from_column(&[1.0, 2.0]), &y)?;
        assert!(
            GradientBoosting::new().loss(Loss::Poisson).fit(&data).unwrap_err().to_string().contains(words)
        );
    }
    Ok(())
}

#[test]
fn sampling_and_limits_shape_the_trees() -> Result<()> {
    let data = mixed(2000, 0.0, 0, 0)?;
    let learner = GradientBoosting::new().rounds(30).learning_rate(1e-6);
    let roots = |learner: GradientBoosting| {
        let model = learner.max_depth(1).fit(&data).unwrap();
        assert!(model.trees().iter().all(|tree| tree.depth() == 1));
        std::collections::BTreeSet::from_iter(model.trees().iter().map(|tree| tree.test(0).unwrap().0)).len()
    };
    assert_eq!([roots(learner.clone()), roots(learner.clone().max_features(1))], [1, 6]);
    // Of a tenth of the rows, at most 3 leaves can have 60 each.
    let model = learner.subsample(0.1).min_samples_leaf(60).fit(&data)?;
    assert!(model.trees().iter().all(|tree| (2..=3).contains(&tree.leaves().count())));
    Ok(())
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() -> Result<()> {
    let n = 60_000;
    let learner = GradientBoosting::new().rounds(2).subsample(0.7).max_features(MaxFeatures::Count(4));
    assert_same_bytes_on_any_threads(&learner, &mixed(n, 0.1, 3, 0)?);
    let data =
        mixed(n, 0.1, 0, 0)?.with_target(Vec::from_iter((0..n).map(|i| [1e16, 1.0, -1e16, 1.0][i % 4])))?;
    assert_same_bytes_on_any_threads(&learner, &data);
    assert_same_bytes_on_any_threads(&learner.loss(Loss::Huber), &data);
    Ok(())
}

#[test]
fn without_a_limit_on_leaves_the_depth_alone_counts() {
    let data = ml_core::generate::moons(2000, 0.5, 0).unwrap();
    let learner = GradientBoosting::new().rounds(2).min_samples_leaf(1).max_depth(7).max_features(1.0);
    let answers = |leaves: Option<usize>| {
        learner.clone().max_leaves(leaves).fit(&data).unwrap().predict_proba(data.features()).unwrap()
    };
    assert!(answers(None) == answers(Some(128)) && answers(None) != answers(Some(31)));
}

#[test]
fn few_rows_searched_without_histograms_give_the_same_trees() -> Result<()> {
    use ml_core::rand::RngExt;
    let mut rng = Context::new().rng(0);
    let mut table = ml_core::Table::new();
    for j in 0..70 {
        let value = |_| if rng.random_bool(0.1) { f64::NAN } else { f64::from(rng.random_range(0..60)) };
        table = table.with_numeric(&format!("x{j}"), Vec::from_iter((0..120).map(value)))?;
    }
    let kinds = Vec::from_iter((0..120).map(|_| ["a", "b", "c", "d"][rng.random_range(0..4)]));
    let signal = |i: usize| {
        let x = |j: usize| table.features().column(j)[i];
        f64::from(x(3) > 30.0)
            + 2.0 * f64::from(x(66).is_nan())
            + f64::from(kinds[i] == "b")
            + (i % 7) as f64 / 10.0
    };
    let y = Vec::from_iter((0..120).map(signal));
    let table = table.with_categorical("kind", kinds)?;
    // Constant columns add almost no bins, so with enough of them histograms are kept.
    let padded =
        (0..200).try_fold(table.clone(), |table, j| table.with_numeric(&format!("c{j}"), [1.0; 120]))?;
    let learner = GradientBoosting::new().rounds(15).min_samples_leaf(3).subsample(0.8);
    let [direct, stored] = [table, padded].map(|table| {
        let model = learner.fit(&Dataset::new(table.features().clone(), &y)?)?;
        model.predict(table.features())
    });
    assert_eq!(direct?, stored?);
    Ok(())
}

#[test]
fn more_categories_than_a_byte_can_number_each_have_a_bin() -> Result<()> {
    const COUNT: usize = 700;
    // Enough rows for two threads. The last category and the missing values differ from all the rest.
    let code = |i: usize| if i % (COUNT + 1) == COUNT { f64::NAN } else { (i % (COUNT + 1)) as f64 };
    let codes = Vec::from_iter((0..30 * (COUNT + 1)).map(code));
    let y =
        Vec::from_iter(codes.iter().map(|&code| if code.is_nan() { -5.0 } else { f64::from(code == 699.0) }));
    let schema = Schema::new(vec![Column::categorical("town", (0..COUNT).map(|k| format!("t{k}")))])?;
    let data = Dataset::new(Features::from_column(&codes).with_schema(schema)?, y.clone())?;
    let fit = |threads: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| GradientBoosting::new().rounds(1).learning_rate(1.0).fit(&data))
    };
    assert_all_close(answers(&fit(2)?, data.features())?.as_slice(), &y, 1e-9);
    assert_eq!(fit(2)?.to_bytes()?, fit(1)?.to_bytes()?);
    Ok(())
}

#[test]
fn tiles_agree_with_walks_where_tests_name_more_categories_than_a_byte_holds() -> Result<()> {
    const COUNT: usize = 700;
    let code = |i: usize| if i.is_multiple_of(97) { f64::NAN } else { (i % COUNT) as f64 };
    let x = Matrix::from_fn(30 * COUNT, 1, |i, _| code(i));
    let y = Vec::from_iter(x.rows().map(|row| if row[0].is_nan() { 3.0 } else { (row[0] * row[0]).sin() }));
    let schema = Schema::new(vec![Column::categorical("town", (0..COUNT).map(|k| format!("t{k}")))])?;
    let data = Dataset::new(Features::from(&x).with_schema(schema.clone())?, y)?;
    let model = GradientBoosting::new().rounds(3).fit(&data)?;
    let walked =
        |row: &[f64]| model.trees().iter().fold(model.baseline()[0], |sum, tree| sum + walk(tree, row));
    let expected = Vec::from_iter(x.rows().map(walked));
    assert_eq!(model.predict(data.features())?.values()?, expected);
    let by_column = Features::from_column(x.as_slice()).with_schema(schema)?;
    assert_eq!(model.predict(&by_column)?.values()?, expected);

    let tests = model.trees().iter().flat_map(|tree| (0..tree.n_nodes()).filter_map(|node| tree.test(node)));
    let named = tests.flat_map(|(_, test)| match test.into_owned() {
        ml_trees::Test::Subset { categories, .. } => categories,
        _ => Vec::new(),
    });
    assert!(std::collections::BTreeSet::from_iter(named).len() > 2 * 254);
    Ok(())
}

#[test]
fn the_last_digits_count_only_if_no_column_has_more() -> Result<()> {
    let learner = GradientBoosting::new().rounds(1).learning_rate(1.0).min_samples_leaf(1);
    let low = 1.0 + f64::EPSILON;
    let high = 1.0 + 2.0 * f64::EPSILON;
    for (other, expected) in [(0.0, [0.0, 1.0, 0.0]), (1.0, [0.5, 0.5, 0.0])] {
        let x = [[low, 0.0], [high, 0.0], [low, other]];
        let data = Dataset::new(Features::from_rows(&x), &[0.0, 1.0, 0.0])?;
        assert_all_close(answers(&learner.fit(&data)?, data.features())?.as_slice(), &expected, 1e-6);
    }
    Ok(())
}
