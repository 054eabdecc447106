//! Every node of a grown tree against a search that tries every partition and scores it from scratch.

use ml_trees::ml_core::rand::RngExt;
use ml_trees::ml_core::{Column, Result, Schema};
use ml_trees::prelude::*;
use ml_trees::{Criterion, DecisionTree, Splits};
use proptest::prelude::*;

use crate::assert_close;

pub(crate) struct Problem {
    pub(crate) x: Matrix,
    schema: Schema,
    y: Vec<f64>,
    weights: Vec<f64>,
    criterion: Criterion,
}

impl Problem {
    /// Numeric columns of 2, 7 and 1000 values, and one with `categories`; each has missing values half of the time.
    pub(crate) fn new(
        seed: u64,
        n: usize,
        criterion: Criterion,
        classes: u32,
        categories: u32,
    ) -> Result<Self> {
        let mut rng = Context::new().with_seed(seed).rng(0);
        let missing_rates: [f64; 4] = std::array::from_fn(|_| if rng.random() { 0.2 } else { 0.0 });
        let x = Matrix::from_fn(n, 4, |_, j| {
            if rng.random_bool(missing_rates[j]) {
                f64::NAN
            } else if j == 3 {
                f64::from(rng.random_range(0..categories))
            } else {
                f64::from(rng.random_range(0..[2, 7, 1000][j])) * 0.1 - 0.3
            }
        });
        let mut columns = Vec::from(["a", "b", "c"].map(Column::numeric));
        columns.push(Column::categorical("d", (0..categories).map(|k| format!("k{k}"))));
        let y = (0..n).map(|_| f64::from(rng.random_range(0..classes))).collect();
        let weights = (0..n).map(|_| [1.0, 1.0, 0.25, 3.0, 0.5][rng.random_range(0..5)]).collect();
        Ok(Self { x, schema: Schema::new(columns)?, y, weights, criterion })
    }

    pub(crate) fn data(&self) -> Result<Dataset<'_>> {
        let target: Target = match self.criterion {
            Criterion::SquaredError | Criterion::AbsoluteError => self.y.clone().into(),
            _ => Vec::from_iter(self.y.iter().map(|&y| y as u32)).into(),
        };
        Dataset::new(Features::from(&self.x).with_schema(self.schema.clone())?, target)?
            .with_weights(&*self.weights)
    }

    fn sum(&self, rows: &[usize], term: impl Fn(f64) -> f64) -> f64 {
        rows.iter().map(|&i| self.weights[i] * term(self.y[i])).sum()
    }

    /// Weight times impurity. The targets are the whole numbers below 6.
    fn risk(&self, rows: &[usize]) -> f64 {
        let weight = self.sum(rows, |_| 1.0);
        let values = (0..6).map(f64::from);
        let counts: Vec<f64> = values.clone().map(|k| self.sum(rows, |y| f64::from(y == k))).collect();
        let mean = self.sum(rows, |y| y) / weight;
        match self.criterion {
            Criterion::Gini => weight * ml_trees::gini(&counts).unwrap(),
            Criterion::SquaredError => self.sum(rows, |y| (y - mean).powi(2)),
            Criterion::AbsoluteError => {
                values.map(|m| self.sum(rows, |y| (y - m).abs())).fold(f64::MAX, f64::min)
            }
            _ => weight * ml_trees::entropy(&counts).unwrap(),
        }
    }

    /// The least risk of any partition of `rows` that the settings admit.
    fn least_risk(&self, rows: &[usize], splits: Splits, admits: impl Fn(&[usize]) -> bool) -> Option<f64> {
        let mut risks = Vec::new();
        for j in 0..4 {
            let mut values: Vec<f64> = rows.iter().map(|&i| self.x[(i, j)]).filter(|v| !v.is_nan()).collect();
            values.sort_by(f64::total_cmp);
            values.dedup();
            let position = |v: f64| values.partition_point(|&known| known < v);
            let mut try_all = |branches: usize, branch: &dyn Fn(f64) -> usize| {
                for missing_branch in 0..branches {
                    let mut parts = vec![Vec::new(); branches];
                    for &i in rows {
                        parts[if self.x[(i, j)].is_nan() { missing_branch } else { branch(self.x[(i, j)]) }]
                            .push(i);
                    }
                    if parts.iter().all(|part| !part.is_empty() && admits(part)) {
                        risks.push(parts.iter().map(|part| self.risk(part)).sum());
                    }
                }
            };
            if j < 3 {
                values.iter().for_each(|&cut| try_all(2, &|v| usize::from(v > cut)));
            } else if splits == Splits::Multiway && values.len() > 1 {
                try_all(values.len(), &position);
            } else {
                (0..1usize << values.len()).for_each(|set| try_all(2, &|v| set >> position(v) & 1));
            }
        }
        risks.into_iter().reduce(f64::min)
    }

    fn check(&self, splits: Splits, min_leaf: usize, max_depth: usize) -> Result<()> {
        // Weights are quarters, so the limit rounded up to one is exact.
        let quarters = min_leaf * (4.0 * self.weights.iter().sum::<f64>()) as usize;
        let limit = if min_leaf > 1 { quarters.div_ceil(self.y.len()) as f64 / 4.0 } else { 0.0 };
        let learner = DecisionTree::new().min_samples_leaf(min_leaf).max_depth(max_depth);
        self.check_under(
            learner,
            splits,
            |_, depth| depth < max_depth,
            |rows| self.sum(rows, |_| 1.0) >= limit,
        )
    }

    /// `is_open` says which nodes the `learner` may split, and `admits` which branches it may make.
    fn check_under(
        &self,
        learner: DecisionTree,
        splits: Splits,
        is_open: impl Fn(&[usize], usize) -> bool,
        admits: impl Fn(&[usize]) -> bool,
    ) -> Result<()> {
        let model = learner.criterion(self.criterion).splits(splits).fit(&self.data()?)?;
        let leaves = model.apply(self.data()?.features())?;
        let mut stack = vec![(model.root(), Vec::from_iter(0..self.y.len()), 0)];
        while let Some((node, rows, depth)) = stack.pop() {
            assert_eq!(node.weight(), self.sum(&rows, |_| 1.0));
            assert_close(node.weight() * node.impurity(), self.risk(&rows), 1e-9);
            let may_split = is_open(&rows, depth) && self.risk(&rows) > 0.0;
            let Some(least) = may_split.then(|| self.least_risk(&rows, splits, &admits)).flatten() else {
                assert!(node.is_leaf() && rows.iter().all(|&i| leaves[i] == node.index()));
                continue;
            };
            let mut achieved = 0.0;
            for (condition, child) in node.branches() {
                let part = Vec::from_iter(
                    rows.iter().copied().filter(|&i| condition.holds(self.x[(i, condition.column())])),
                );
                achieved += self.risk(&part);
                assert!(admits(&part));
                stack.push((child, part, depth + 1));
            }
            assert!(!node.is_leaf());
            assert_close(achieved, least, 1e-9);
        }
        Ok(())
    }
}

const CRITERIA: [Criterion; 4] =
    [Criterion::Gini, Criterion::Entropy, Criterion::SquaredError, Criterion::AbsoluteError];

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_split_is_the_best_there_is(
        seed: u64, n in 1..70usize, criterion in 0..4usize, classes in 2..6u32, multiway: bool, min_leaf in 1..5usize,
    ) {
        let splits = if multiway { Splits::Multiway } else { Splits::Binary };
        Problem::new(seed, n, CRITERIA[criterion], classes, 5)?.check(splits, min_leaf, usize::MAX)?;
    }

    #[test]
    fn limits_on_rows_and_on_weight_hold_together(
        seed: u64, n in 1..70usize, criterion in 0..4usize, classes in 2..6u32, multiway: bool,
        min_leaf in 1..6usize, min_split in 2..14usize, sixteenths in 0..4u32,
    ) {
        let problem = Problem::new(seed, n, CRITERIA[criterion], classes, 5)?;
        let fraction = f64::from(sixteenths) / 16.0;
        let min_weight = fraction * problem.weights.iter().sum::<f64>();
        let learner = DecisionTree::new().count_rows(true).min_samples_leaf(min_leaf).min_samples_split(min_split);
        problem.check_under(
            learner.min_weight_fraction_leaf(fraction),
            if multiway { Splits::Multiway } else { Splits::Binary },
            |rows, _| rows.len() >= min_split,
            |rows| rows.len() >= min_leaf && problem.sum(rows, |_| 1.0) >= min_weight,
        )?;
    }
}

#[test]
fn ordering_many_categories_finds_the_best_subset() -> Result<()> {
    let cases = [(Criterion::Gini, 2), (Criterion::Entropy, 2), (Criterion::SquaredError, 6)];
    (0..).zip(cases).try_for_each(|(seed, (criterion, classes))| {
        Problem::new(seed, 60, criterion, classes, 11)?.check(Splits::Binary, 1, 2)
    })
}

#[test]
fn nodes_large_enough_for_radix_sorting_and_subtree_tasks_agree() -> Result<()> {
    Problem::new(1, 1300, Criterion::Gini, 6, 5)?.check(Splits::Multiway, 1, 3)?;
    Problem::new(2, 300, Criterion::AbsoluteError, 6, 5)?.check(Splits::Binary, 1, 2)
}

#[test]
fn a_column_too_long_to_keep_its_values_is_still_cut_half_way() -> Result<()> {
    let x = Vec::from_iter((0..70_000).map(|i| f64::from(i * 11 % 70_000)));
    let data = Dataset::new(
        Features::from_column(&x),
        Vec::from_iter(x.iter().map(|x| (9.0..66_000.0).contains(x))),
    )?;
    assert_eq!(DecisionTree::new().fit(&data)?.rules_for(true)?.to_string(), "8.5 < c1 <= 65999.5");
    Ok(())
}

#[test]
fn every_way_of_growing_sends_the_training_rows_where_it_counted_them() -> Result<()> {
    let learners = [
        DecisionTree::new(),
        DecisionTree::new().random_splits(true),
        DecisionTree::new().max_features(ml_trees::MaxFeatures::Count(1)).splits(Splits::Multiway),
        DecisionTree::new().max_leaves(usize::MAX),
    ];
    for (seed, learner) in (0..8).zip(learners.iter().cycle()) {
        // 90 categories do not fit in a mask, and 9000 rows are searched in parallel.
        let problem = Problem::new(seed, 9000, CRITERIA[seed as usize / 4 * 2], 3, 90)?;
        let model = learner.fit(&problem.data()?)?;
        let mut weights = vec![0.0; model.n_nodes()];
        model
            .apply(problem.data()?.features())?
            .iter()
            .zip(&problem.weights)
            .for_each(|(&leaf, w)| weights[leaf] += w);
        assert!(model.n_leaves() > 1000);
        assert!(
            crate::preorder(&model)
                .iter()
                .all(|node| !node.is_leaf() || weights[node.index()] == node.weight())
        );
        assert!(
            ml_trees::DecisionTreeModel::from_bytes(&model.to_bytes()?)?.to_bytes()? == model.to_bytes()?
        );
    }
    Ok(())
}
