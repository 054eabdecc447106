//! Random forests and extra trees.

use std::ops::ControlFlow;

use ml_ensemble::ml_core::{ErrorKind, Progress, Result, generate};
use ml_ensemble::prelude::*;
use ml_ensemble::{GradientBoosting, MaxFeatures, RandomForest, RandomForestModel, Splits};
use ml_eval::metrics::{accuracy, r2};
use ml_trees::DecisionTree;
use ml_trees::engine::{RankedTrees, Test, Tree, map_blocks};

use crate::tables::{answers, assert_all_close, assert_same_bytes_on_any_threads, mixed, walk};

#[test]
fn batches_and_single_rows_equal_the_plain_walk() -> Result<()> {
    let learners =
        [RandomForest::new(), RandomForest::extra_trees(), RandomForest::new().splits(Splits::Multiway)];
    for (learner, missing_rate) in learners.iter().flat_map(|learner| [(learner, 0.0), (learner, 0.1)]) {
        for (columns, classes) in [(&[0, 1, 2, 3][..], 0), (&[0, 1, 2, 3, 4, 5], 0), (&[0, 2, 4], 3)] {
            let [old, new] = [0, 1].map(|seed| {
                mixed(400, missing_rate, classes, seed).unwrap().select_columns(columns).unwrap()
            });
            let model = RandomForestModel::from_bytes(&learner.clone().trees(11).fit(&old)?.to_bytes()?)?;
            let batch = answers(&model, new.features())?;
            for (row, expected) in new.features().to_matrix().rows().zip(batch.rows()) {
                let mut single = vec![9.0; expected.len()];
                model.predict_row(row, &mut single)?;
                assert_eq!(single, expected);
                if classes == 0 {
                    assert_eq!(
                        [model.trees().iter().map(|tree| walk(tree, row)).sum::<f64>() / 11.0],
                        expected
                    );
                }
            }
        }
    }
    Ok(())
}

/// Holds the ranked layout of `trees`, which must exist, to their own walk.
fn assert_ranks_find_the_same_leaves(trees: &[Tree], x: &Features) -> Result<()> {
    let ranked = RankedTrees::new(trees, x.n_columns()).unwrap();
    let leaves = map_blocks(x, x.schema(), trees.len(), 333, |block, out| {
        ranked.walk(block, |t, leaves| {
            out[t..].iter_mut().step_by(trees.len()).zip(leaves).for_each(|(out, &leaf)| *out = leaf.into());
        });
    })?;
    for (row, found) in x.to_matrix().rows().zip(leaves.rows()) {
        assert_eq!(found, Vec::from_iter(trees.iter().map(|tree| tree.leaf_of(row) as f64)));
    }
    Ok(())
}

#[test]
fn ranks_decide_as_numbers_categories_and_missing_values_do() -> Result<()> {
    for (columns, missing_rate) in [(4, 0.0), (4, 0.1), (6, 0.0), (6, 0.1)] {
        let columns = Vec::from_iter(0..columns);
        let [old, new] =
            [0, 1].map(|seed| mixed(1000, missing_rate, 0, seed).unwrap().select_columns(&columns).unwrap());
        assert_ranks_find_the_same_leaves(RandomForest::new().trees(30).fit(&old)?.trees(), new.features())?;
    }
    Ok(())
}

#[test]
fn ranks_decide_as_numbers_do_when_a_column_has_more_thresholds_than_two_bytes_count() -> Result<()> {
    let mut tree = Tree::new(0.0);
    let mut open = vec![(0, 0, 140_000)];
    while let Some((node, low, high)) = open.pop() {
        let middle = (low + high) / 2;
        if middle > low {
            let left =
                tree.split(node, 0, Test::Threshold { threshold: middle.into(), gaps_right: false }).start;
            open.extend([(left, low, middle), (left + 1, middle, high)]);
        }
    }
    let near = |centre: i32| (-8..8).map(move |k| f64::from(centre) + f64::from(k) / 2.0);
    let x = Vec::from_iter([0, 65_534, 131_068, 140_000].into_iter().flat_map(near));
    assert_ranks_find_the_same_leaves(&vec![tree; 4], &Features::from_column(&x))
}

#[test]
fn one_row_is_predicted_without_allocating() -> Result<()> {
    let data = mixed(400, 0.1, 3, 0)?;
    let forest = RandomForest::new().trees(9).fit(&data)?;
    let boosted = GradientBoosting::new().rounds(9).fit(&data)?;
    let x = data.features().to_matrix();
    let mut out = [0.0; 3];
    let counted = allocation_counter::measure(|| {
        for row in x.rows() {
            forest.predict_row(row, &mut out).unwrap();
            boosted.predict_row(row, &mut out).unwrap();
        }
    });
    assert_eq!(counted.count_total, 0);
    Ok(())
}

#[test]
fn without_randomness_a_forest_is_its_tree() -> Result<()> {
    let data = mixed(2000, 0.1, 3, 0)?;
    let forest = RandomForest::new()
        .trees(3)
        .bootstrap(false)
        .max_features(MaxFeatures::All)
        .max_depth(3)
        .fit(&data)?;
    let tree = DecisionTree::new().max_depth(3).fit(&data)?;
    assert_all_close(
        answers(&forest, data.features())?.as_slice(),
        answers(&tree, data.features())?.as_slice(),
        1e-15,
    );
    assert_all_close(&forest.importances(), &tree.importances(), 1e-12);
    Ok(())
}

#[test]
fn forests_beat_a_tree_and_the_out_of_bag_score_is_that_of_new_rows() -> Result<()> {
    let data = generate::friedman(1000, 8, 1.0, 0)?;
    let test = generate::friedman(3000, 8, 1.0, 1)?;
    let score = |model: &dyn Predict| {
        Ok(r2(test.values()?, model.predict(test.features())?.values()?, None)?.unwrap())
    };
    let forest = RandomForest::new().out_of_bag(true).fit(&data)?;
    let single: f64 = score(&DecisionTree::new().fit(&data)?)?;
    assert!(
        score(&forest)? > single + 0.15 && score(&RandomForest::extra_trees().fit(&data)?)? > single + 0.15
    );
    assert_all_close(&[forest.out_of_bag().unwrap().score().unwrap()], &[score(&forest)?], 0.025);
    // Random labels are fitted perfectly, and out of bag no better than by chance.
    let noise = data.with_target(Vec::from_iter((0..1000).map(|i| i % 2)))?;
    let forest = RandomForest::new().out_of_bag(true).fit(&noise)?;
    assert_eq!(accuracy(noise.labels()?, forest.predict(noise.features())?.labels()?, None)?, 1.0);
    assert_all_close(&[forest.out_of_bag().unwrap().score().unwrap()], &[0.5], 0.06);
    Ok(())
}

#[test]
fn out_of_bag_predictions_come_from_just_the_trees_that_lacked_the_row() -> Result<()> {
    // Every row has its own target, so a tree returns it if and only if it saw the row.
    let x: Vec<f64> = (0..50).map(f64::from).collect();
    let weights = Vec::from_iter((0..50).map(|i| f64::from(i != 7)));
    let data = Dataset::new(Features::from_column(&x), &x)?.with_weights(weights)?;
    let model = RandomForest::new().trees(4).out_of_bag(true).fit(&data)?;
    let mut rows = Vec::new();
    let mut expected = Vec::new();
    for i in (0..50).filter(|&i| i != 7) {
        let votes =
            Vec::from_iter(model.trees().iter().map(|tree| walk(tree, &[x[i]])).filter(|&vote| vote != x[i]));
        if !votes.is_empty() {
            rows.push(i);
            expected.push(votes.iter().sum::<f64>() / votes.len() as f64);
        }
    }
    let found = model.out_of_bag().unwrap();
    assert!((30..49).contains(&rows.len()));
    assert_eq!((found.rows(), found.predictions().as_slice()), (&*rows, &*expected));
    assert_eq!(RandomForestModel::from_bytes(&model.to_bytes()?)?.out_of_bag(), Some(found));
    Ok(())
}

#[test]
fn one_tree_predicts_a_constant_out_of_bag_or_not_at_all() -> Result<()> {
    for (n, value) in [(1, 100.0), (20, 100.0), (20, 1.7e308)] {
        let data = generate::friedman(n, 5, 0.0, 0)?.with_target(vec![value; n])?;
        let model = RandomForest::new().trees(1).out_of_bag(true).fit(&data)?;
        let found = model.out_of_bag().unwrap();
        assert!(found.rows().len() < n && (n == 1 || !found.rows().is_empty()) && found.score().is_none());
        assert!(found.predictions().as_slice().iter().all(|&prediction| prediction == value));
        assert_eq!(RandomForest::new().trees(2).fit(&data)?.predict(data.features())?, *data.target());
    }
    Ok(())
}

#[test]
fn eight_trees_have_eight_bootstraps_on_any_threads() -> Result<()> {
    let x: Vec<f64> = (0..50).map(f64::from).collect();
    let data = Dataset::new(Features::from_column(&x), &x)?;
    let learner = RandomForest::new().trees(8);
    let seen = |tree| Vec::from_iter(x.iter().map(|&x| walk(tree, &[x]) == x));
    let model = learner.fit(&data)?;
    assert_eq!(std::collections::BTreeSet::from_iter(model.trees().iter().map(seen)).len(), 8);
    assert!(
        learner.clone().max_samples(0.2).fit(&data)?.trees().iter().all(|tree| tree.leaves().count() <= 10)
    );
    assert_same_bytes_on_any_threads(&learner, &data);
    let y = Vec::from_iter((0..3000).map(|i| [1e16, 1.0, -1e16, 1.0][i % 4]));
    assert_same_bytes_on_any_threads(
        &learner.max_depth(8).out_of_bag(true),
        &mixed(3000, 0.1, 0, 0)?.with_target(y)?,
    );
    Ok(())
}

#[test]
fn a_merged_forest_is_the_mean_of_its_parts_by_their_sizes() -> Result<()> {
    let x = Features::from_column(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    let grow =
        |trees, labels: [&str; 6]| RandomForest::new().trees(trees).fit(&Dataset::new(x.clone(), &labels)?);
    let first = grow(10, ["a", "a", "a", "c", "c", "c"])?;
    let second = grow(30, ["b", "b", "c", "c", "c", "c"])?;
    let p = answers(&first, &x)?;
    let q = answers(&second, &x)?;
    let merged = RandomForestModel::from_bytes(&first.clone().merge(second)?.to_bytes()?)?;
    let expected = Matrix::from_fn(6, 3, |i, k| {
        [0.25 * p[(i, 0)], 0.75 * q[(i, 0)], 0.25 * p[(i, 1)] + 0.75 * q[(i, 1)]][k]
    });
    assert_all_close(answers(&merged, &x)?.as_slice(), expected.as_slice(), 1e-15);
    let regression = RandomForest::new().fit(&Dataset::new(x.clone(), &[1.0; 6])?)?;
    assert!(first.clone().merge(regression).unwrap_err().to_string().contains("one task"));
    let other_columns = RandomForest::new().trees(1).fit(&mixed(20, 0.0, 2, 0)?)?;
    assert!(first.merge(other_columns).unwrap_err().to_string().contains("column `c1`"));
    Ok(())
}

#[test]
fn an_observer_can_cancel() -> Result<()> {
    let observer = |progress: &Progress| {
        if progress.done == 3 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let data = mixed(100, 0.0, 2, 0)?;
    let context = Context::new().with_observer(&observer);
    assert_eq!(RandomForest::new().fit_with(&data, &context).unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(GradientBoosting::new().fit_with(&data, &context).unwrap_err().kind(), ErrorKind::Cancelled);
    Ok(())
}

#[test]
fn all_of_many_columns_are_searched_and_ties_are_shared() -> Result<()> {
    // Columns 0 and 299 are the target; of the others half are constant and half are noise.
    let value = |i: usize, j: usize| match j {
        0 | 299 => i as f64,
        _ if j.is_multiple_of(2) => 1.0,
        _ => ((i * 7919 + j * 104_729) as f64).sin(),
    };
    let x = ml_core::Matrix::from_fn(64, 300, value);
    let data = Dataset::new(&x, x.column(0))?;
    let forest = RandomForest::new().trees(40).bootstrap(false);
    for learner in [forest.clone(), RandomForest::extra_trees().trees(5)] {
        let fitted = learner.fit(&data)?.predict(data.features())?;
        assert!(fitted.values()?.iter().zip(data.values()?).all(|(a, b)| (a - b).abs() < 1e-9));
    }
    let model = forest.max_depth(3).fit(&data)?;
    let first = model.importances()[0];
    let last = model.importances()[299];
    assert!(first + last > 0.98 && first.min(last) > 0.25, "{first} {last}");
    Ok(())
}

#[test]
fn the_importances_of_the_trees_average_to_the_forests() -> Result<()> {
    let data = generate::friedman(200, 6, 1.0, 0)?;
    let merged =
        RandomForest::new().trees(2).fit(&data)?.merge(RandomForest::extra_trees().trees(2).fit(&data)?)?;
    let model = RandomForestModel::from_bytes(&merged.to_bytes()?)?;
    let of_trees = Vec::from_iter((0..4).map(|t| model.member(t).unwrap().importances()));
    let means = Vec::from_iter((0..6).map(|j| of_trees.iter().map(|own| own[j]).sum::<f64>() / 4.0));
    assert_all_close(&means, &model.importances(), 1e-12);
    assert_ne!(of_trees[0], of_trees[1]);
    Ok(())
}
