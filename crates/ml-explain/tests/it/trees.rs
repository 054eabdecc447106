//! Random trees, with repeated columns, categories, missing values and leaves of weight 0.

use ml_core::rand::RngExt;
use ml_core::structure::{Branching, PlainTree, Structure, TreeNode};
use ml_core::{
    Column, Context, Features, Matrix, Output, OwnedFeatures, Predict, Prediction, Result, Rng, Schema,
    Transform,
};
use ml_explain::{Explainer, Method};

use crate::subsets::{Given, assert_close, interventional, shapley};

const COLUMNS: usize = 8;
const CATEGORIES: u32 = 70;

fn schema() -> Schema {
    let mut columns = vec![Column::categorical("kind", (0..CATEGORIES).map(|code| format!("k{code}")))];
    columns.extend((1..COLUMNS).map(|j| Column::numeric(format!("x{j}"))));
    Schema::new(columns).unwrap()
}

fn random_tree(max_depth: usize, rng: &mut Rng) -> PlainTree {
    let mut tree = PlainTree::default();
    let mut depths = vec![0];
    while let Some(&depth) = depths.get(tree.nodes.len()) {
        let node = if depth == max_depth || (depth > 1 && rng.random_bool(0.25)) {
            let weight = f64::from(rng.random_range(0..4));
            tree.new_leaf([(0, rng.random_range(-1.0..1.0))], weight)
        } else {
            let column = rng.random_range(0..COLUMNS);
            let branching = match column {
                0 => Branching::Subset((0..CATEGORIES).filter(|_| rng.random()).collect()),
                _ => Branching::Threshold(rng.random()),
            };
            depths.extend([depth + 1; 2]);
            TreeNode::Split { column, branching, missing_right: rng.random(), left: depths.len() - 2 }
        };
        tree.nodes.push(node);
    }
    tree
}

fn random_model(rng: &mut Rng) -> Given {
    let trees = [0, 1, 3, 9, 2, 7].map(|depth| random_tree(depth, rng)).to_vec();
    let own = trees.clone();
    Given { trees, ..Given::new(schema(), move |row| own.iter().map(|tree| tree.terms_for(row)[0].1).sum()) }
}

fn random_rows(count: usize, rng: &mut Rng) -> OwnedFeatures {
    let cell = |_, j| match j {
        _ if rng.random_bool(0.1) => f64::NAN,
        0 => f64::from(rng.random_range(0..=CATEGORIES)),
        _ => rng.random(),
    };
    Features::from(Matrix::from_fn(count, COLUMNS, cell)).with_schema(schema()).unwrap()
}

/// The weight of node `at`, and its mean value when the columns that are not `known` follow the weights.
fn expectation(tree: &PlainTree, at: usize, row: &[f64], known: &dyn Fn(usize) -> bool) -> (f64, f64) {
    match &tree.nodes[at] {
        TreeNode::Leaf { terms, weight } => (*weight, tree.terms[terms.start].1),
        TreeNode::Split { column, branching, missing_right, left } => {
            let [a, b] = [*left, left + 1].map(|child| expectation(tree, child, row, known));
            let cell = row[*column];
            let right = match a.0 + b.0 {
                _ if known(*column) => {
                    f64::from(if cell.is_nan() { *missing_right } else { branching.goes_right(cell) })
                }
                0.0 => 0.5,
                total => b.0 / total,
            };
            (a.0 + b.0, (1.0 - right) * a.1 + right * b.1)
        }
    }
}

fn path_dependent(trees: &[PlainTree], row: &[f64], player_of: [usize; COLUMNS]) -> Vec<f64> {
    shapley(COLUMNS, |joined| {
        trees.iter().map(|tree| expectation(tree, 0, row, &|j| joined >> player_of[j] & 1 == 1).1).sum()
    })
}

#[test]
fn values_from_the_weights_are_those_of_every_subset() {
    for seed in 0..3 {
        let rng = &mut Context::new().rng(seed);
        let model = random_model(rng);
        let x = random_rows(70, rng);
        let explanation = Explainer::new(&model).explain(&x).unwrap();
        assert_eq!(explanation.legend().method, Method::Exact);
        for (i, row) in x.to_matrix().rows().enumerate() {
            assert_close(
                explanation.values(0).row(i),
                &path_dependent(&model.trees, row, [0, 1, 2, 3, 4, 5, 6, 7]),
            );
            assert_close(&[explanation.output(0, i)], &[(model.answer)(row)]);
        }
    }
}

#[test]
fn values_against_a_background_are_those_of_every_subset() {
    let rng = &mut Context::new().rng(7);
    let model = random_model(rng);
    let x = random_rows(35, rng);
    for count in [1, 150] {
        let background = random_rows(count, rng);
        let explanation =
            Explainer::new(&model).background(&background).max_background(count).explain(&x).unwrap();
        for (i, row) in x.to_matrix().rows().enumerate() {
            assert_close(
                explanation.values(0).row(i),
                &interventional(row, &background.to_matrix(), &model.answer),
            );
            assert_close(&[explanation.output(0, i)], &[(model.answer)(row)]);
        }
    }
}

/// A model after a step that changes nothing, but says that each column comes from one of `origins`.
struct Grouped {
    model: Given,
    origins: [usize; COLUMNS],
}

impl Transform for Grouped {
    ml_core::accessors!(input_schema: model.schema, output_schema: model.schema);

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        Ok(x.to_owned_features())
    }

    fn sources(&self) -> Option<Vec<Vec<usize>>> {
        Some(self.origins.iter().map(|&j| vec![j]).collect())
    }
}

impl Predict for Grouped {
    fn schema(&self) -> &Schema {
        &self.model.schema
    }

    fn output(&self) -> &Output {
        &self.model.output
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        self.model.predict(x)
    }

    fn structure(&self) -> Structure<'_> {
        Structure::Chain(vec![self], &self.model)
    }
}

#[test]
fn the_columns_of_one_input_are_one_player() {
    let rng = &mut Context::new().rng(11);
    let grouped = Grouped { model: random_model(rng), origins: [0, 1, 1, 1, 4, 0, 6, 7] };
    let x = random_rows(20, rng);
    let explanation = Explainer::new(&grouped).explain(&x).unwrap();
    for (i, row) in x.to_matrix().rows().enumerate() {
        assert_close(
            explanation.values(0).row(i),
            &path_dependent(&grouped.model.trees, row, grouped.origins),
        );
    }
}
