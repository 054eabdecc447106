//! Forests that search by bins, against those that try every threshold.

use ml_ensemble::ml_core::conformance::{Check, Subject};
use ml_ensemble::ml_core::rand::RngExt;
use ml_ensemble::ml_core::{Result, generate};
use ml_ensemble::prelude::*;
use ml_ensemble::{ClassWeight, MaxFeatures, RandomForest};
use ml_eval::metrics::r2;

use crate::tables::{answers, assert_all_close, assert_same_bytes_on_any_threads};

/// Column j has `levels[j % levels.len()]` values. The target is real for 0 `classes`.
fn table(shape: [usize; 2], levels: &[u32], missing_rate: f64, classes: u32) -> Result<Dataset<'static>> {
    let [n, d] = shape;
    let mut rng = Context::new().rng(0);
    let level = |j: usize| levels[j % levels.len()];
    let x = Matrix::from_fn(n, d, |_, j| f64::from(rng.random_range(0..level(j))) / f64::from(level(j)));
    let signal = |row: &[f64]| row[0] * row[1] + row[2] + row[d - 1] + row[d - 2] / 2.0;
    let y: Vec<f64> = x.rows().map(|row| signal(row) + rng.random::<f64>()).collect();
    let x = Matrix::from_fn(n, d, |i, j| if rng.random_bool(missing_rate) { f64::NAN } else { x[(i, j)] });
    let class = |y: &f64| (y / 4.5 * f64::from(classes)) as u32;
    let target: Target = if classes == 0 { y.into() } else { Vec::from_iter(y.iter().map(class)).into() };
    Dataset::new(Features::from(x), target)
}

fn assert_as_the_exact_forest(learner: &RandomForest, data: &Dataset) -> Result<()> {
    let binned = learner.fit(data)?;
    let exact = learner.clone().max_bins(None).fit(data)?;
    let x = data.features();
    assert_all_close(answers(&binned, x)?.as_slice(), answers(&exact, x)?.as_slice(), 1e-12);
    assert_all_close(&binned.importances(), &exact.importances(), 1e-4);
    // Gaps where there were none must go the same way too.
    let rows = x.to_matrix();
    let gappy =
        Matrix::from_fn(200, x.n_columns(), |i, j| if (i + j) % 3 == 0 { f64::NAN } else { rows[(i, j)] });
    let gappy = Features::from(gappy);
    assert_all_close(answers(&binned, &gappy)?.as_slice(), answers(&exact, &gappy)?.as_slice(), 1e-12);
    Ok(())
}

#[test]
fn both_growers_obey_a_fraction_of_the_weight_and_a_count_of_distinct_rows() -> Result<()> {
    let data = table([400, 5], &[7, 30], 0.0, 0)?;
    let forest = RandomForest::new().trees(3).max_features(MaxFeatures::All);
    assert_as_the_exact_forest(&forest.clone().min_weight_fraction_leaf(0.1), &data)?;
    let x = data.features().to_matrix();
    let smallest_leaf = |learner: RandomForest| -> Result<usize> {
        let mut leaves = Vec::new();
        for (t, tree) in learner.fit(&data)?.trees().iter().enumerate() {
            leaves.extend(x.rows().map(|row| (t, tree.leaf_of(row))));
        }
        leaves.sort_unstable();
        Ok(leaves.chunk_by(|a, b| a == b).map(<[_]>::len).min().unwrap())
    };
    assert!(
        (40..50).contains(&smallest_leaf(forest.clone().bootstrap(false).min_weight_fraction_leaf(0.1))?)
    );
    // One row that is drawn three times fills a leaf, unless rows are counted.
    assert!(smallest_leaf(forest.clone().min_samples_leaf(3))? < 3);
    assert_eq!(smallest_leaf(forest.min_samples_leaf(3).count_rows(true))?, 3);
    Ok(())
}

#[test]
fn bins_that_hold_one_value_each_give_the_exact_trees() -> Result<()> {
    let forest = RandomForest::new().trees(3).max_features(MaxFeatures::All).max_depth(3);
    for (d, missing_rate) in [(5, 0.0), (5, 0.1), (21, 0.0), (21, 0.1), (70, 0.0), (70, 0.1)] {
        for classes in [0, 2, 5] {
            let data = table([3000, d], &[2, 7, 30, 16], missing_rate, classes)?;
            assert_as_the_exact_forest(&forest, &data)?;
            assert_as_the_exact_forest(&forest.clone().min_samples_leaf(400), &data)?;
            assert_as_the_exact_forest(&forest.clone().min_samples_split(1000).bootstrap(false), &data)?;
            if classes > 0 {
                assert_as_the_exact_forest(&forest.clone().class_weight(ClassWeight::Balanced), &data)?;
            }
        }
    }
    Ok(())
}

#[test]
fn small_nodes_find_a_split_as_good_as_the_exact_one() -> Result<()> {
    let stump = RandomForest::new().trees(1).max_features(MaxFeatures::All).max_depth(1).bootstrap(false);
    // For class probabilities the squared error is the Gini impurity.
    let squares = |learner: &RandomForest, data: &Dataset| -> Result<f64> {
        Ok(answers(&learner.fit(data)?, data.features())?.as_slice().iter().map(|p| p * p).sum())
    };
    for n in 6..=32 {
        for (d, missing_rate, classes) in [(3, 0.0, 0), (11, 0.2, 0), (4, 0.2, 9), (90, 0.0, 9)] {
            let data = table([n, d], &[1000, 2, 5], missing_rate, classes)?;
            let exact = squares(&stump.clone().max_bins(None), &data)?;
            assert_all_close(&[squares(&stump.clone().max_bins(2), &data)?], &[exact], 1e-4);
        }
    }
    Ok(())
}

#[test]
fn trees_grow_to_purity_however_close_the_values_and_however_few_the_bins() -> Result<()> {
    for (n, origin, step) in
        [(700, 0.0, 1e-9), (700, 1e9, 1.0), (700, 1.0, f64::EPSILON), (70_000, 1e9, 1e-3)]
    {
        let x = Vec::from_iter((0..n).map(|i| origin + step * f64::from(i * 11 % n)));
        // A periodic target is peeled off a row at a time, in quadratic time, so the long case has a random one.
        let mut rng = Context::new().rng(0);
        let pattern = Vec::from_iter((0..n).map(|i| if n > 1000 { rng.random_range(0..39) } else { i }));
        let values = Vec::from_iter(pattern.iter().map(|i| f64::from(i % 13) * 1e-9));
        let labels = Vec::from_iter(pattern.iter().map(|i| i % 3));
        for (target, max_bins) in [(Target::from(values), 2), (Target::from(labels), 256)] {
            let data = Dataset::new(Features::from_column(&x), target)?;
            let forest = RandomForest::new().trees(1).bootstrap(false).max_bins(max_bins);
            assert_eq!(forest.fit(&data)?.predict(data.features())?, *data.target());
        }
    }
    Ok(())
}

#[test]
fn a_node_draws_on_until_a_column_varies_and_keeps_missing_values_apart() -> Result<()> {
    for (levels, d) in [(&[2, 3][..], 60), (&[3, 100], 12), (&[100], 90)] {
        let data = table([500, d], levels, 0.3, 0)?;
        let forest = RandomForest::new().trees(1).bootstrap(false).max_features(MaxFeatures::Count(1));
        assert_eq!(forest.fit(&data)?.predict(data.features())?, *data.target());
    }
    Ok(())
}

#[test]
fn continuous_columns_score_as_well_by_bins() -> Result<()> {
    let data = generate::friedman(3000, 8, 1.0, 0)?;
    let test = generate::friedman(3000, 8, 1.0, 1)?;
    let score = |learner: RandomForest| -> Result<f64> {
        let predicted = learner.trees(40).fit(&data)?.predict(test.features())?;
        Ok(r2(test.values()?, predicted.values()?, None)?.unwrap())
    };
    assert_all_close(&[score(RandomForest::new())?], &[score(RandomForest::new().max_bins(None))?], 0.004);
    Ok(())
}

#[test]
fn threads_change_no_byte() -> Result<()> {
    for classes in [0, 4] {
        let data = table([5000, 20], &[2, 100_000, 9], 0.05, classes)?;
        assert_same_bytes_on_any_threads(&RandomForest::new().trees(4).out_of_bag(true), &data);
    }
    Ok(())
}

#[test]
fn the_default_forest_conforms() {
    let learner = RandomForest::new().trees(20);
    Subject::predictor("forest", learner.clone())
        .bad_setting("max_bins", learner.clone().max_bins(1))
        .bad_setting("max_bins", learner.max_bins(257))
        .exempt(Check::Weights, "a bootstrap sample has as many draws as there are rows")
        .assert_conforms();
}
