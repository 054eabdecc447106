//! The functions that graphs are composed of, against direct formulas.

use ml_core::graph::{Answers, Graph, TreeSum, Values};
use ml_core::rand::RngExt;
use ml_core::structure::{Branching, Link, PlainTree, TreeNode};
use ml_core::{Context, Features, Output, Predict, Prediction, Result, Schema, Target};

struct Formula<F> {
    formula: F,
    schema: Schema,
    output: Output,
}

impl<F: for<'g> Fn(Values<'g>) -> Values<'g> + Send + Sync> Predict for Formula<F> {
    ml_core::accessors!(schema: schema, output: output);

    fn predict(&self, _x: &Features<'_>) -> Result<Prediction> {
        Err(ml_core::Error::unsupported("it has only a graph"))
    }

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        Ok(Answers::of_values((self.formula)(x)))
    }
}

fn real_output() -> Output {
    Output::new(&Target::from(vec![0.0]), None)
}

fn graph_of(width: usize, formula: impl for<'g> Fn(Values<'g>) -> Values<'g> + Send + Sync) -> Graph {
    Graph::of(&Formula { formula, schema: Schema::anonymous(width), output: real_output() }).unwrap()
}

fn value(graph: &Graph, row: &[f64]) -> f64 {
    graph.evaluate(row).unwrap().prediction[0]
}

#[test]
fn named_links_keep_the_digits_of_their_tails() {
    type Inverse = fn(f64) -> f64;
    let links: [(&str, Inverse); 5] = [
        ("probit", |s| 0.5 * libm::erfc(-s / std::f64::consts::SQRT_2)),
        ("cloglog", |s| -(-s.exp()).exp_m1()),
        ("logit", |s| s.exp() / (1.0 + s.exp())),
        ("inverse", f64::recip),
        ("sqrt", |s| s * s),
    ];
    for (name, inverse) in links {
        let graph =
            graph_of(1, |s| Answers::of_link(s, &Link::Named(name), &real_output()).unwrap().prediction);
        for score in (-3000..3000).map(|k| f64::from(k) / 100.0 + 1e-9) {
            let ratio = value(&graph, &[score]) / inverse(score);
            assert!((ratio - 1.0).abs() < 1e-12, "{name} at {score}: {ratio}");
        }
    }
}

#[test]
fn a_value_on_an_edge_counts_it() {
    let edges = [-2.5, 0.0, 1e-300, 1.0, 7.0];
    let rank = graph_of(1, |x| x.rank(&edges));
    let position = graph_of(1, |x| x.position(&edges));
    for x in edges.iter().flat_map(|edge| [edge.next_down(), *edge, edge.next_up()]).chain([-0.0, f64::NAN]) {
        assert_eq!(value(&rank, &[x]), edges.partition_point(|&edge| edge <= x) as f64);
        assert_eq!(value(&position, &[x]), edges.iter().position(|&edge| edge == x).unwrap_or(5) as f64);
    }
}

#[test]
fn packed_trees_reach_the_leaves_of_plain_ones() {
    let mut rng = Context::new().rng(0);
    let numbers = [f64::MIN, -1.0, -0.0, 0.0, 0.5, 2.0, f64::MAX];
    let mut random_tree = |_| {
        let mut tree = PlainTree::default();
        let n_splits = rng.random_range(0..12);
        for k in 0..n_splits {
            let column = rng.random_range(0..2);
            let branching = match (column, rng.random_range(0..9)) {
                (0, 7) => Branching::Threshold(f64::NEG_INFINITY),
                (0, 8) => Branching::Threshold(f64::INFINITY),
                (0, at) => Branching::Threshold(numbers[at]),
                (_, size) => {
                    Branching::Subset((0..[0, 62, 63, 90][size % 4]).filter(|_| rng.random()).collect())
                }
            };
            tree.nodes.push(TreeNode::Split {
                column,
                branching,
                missing_right: rng.random(),
                left: 2 * k + 1,
            });
        }
        for _ in 0..=n_splits {
            let leaf = tree.new_leaf([(0, rng.random())], 0.0);
            tree.nodes.push(leaf);
        }
        tree
    };
    let trees: Vec<PlainTree> = (0..101).map(&mut random_tree).collect();
    let graph = graph_of(2, |x| x.through_trees(TreeSum::new(1, trees.clone())));
    for number in numbers.into_iter().chain([f64::NAN]) {
        for row in (0..92).map(f64::from).chain([f64::NAN]).map(|code| [number, code]) {
            assert_eq!(value(&graph, &row), trees.iter().map(|tree| tree.terms_for(&row)[0].1).sum::<f64>());
        }
    }
}

#[test]
fn an_empty_sum_is_zero() {
    assert_eq!(value(&graph_of(1, |x| x.pick([]).sum() + x), &[2.0]), 2.0);
}

#[test]
fn a_link_of_two_classes_gives_probabilities_and_keeps_its_score() {
    let classes = Output::from_classes(ml_core::Classes::new([false, true]));
    let graph = graph_of(1, |s| {
        let answers = Answers::of_link(s, &Link::Named("identity"), &classes).unwrap();
        answers.probabilities.unwrap().at(0) + answers.scores.unwrap() * 100.0
    });
    assert_eq!([0.25, 2.0, -1.0].map(|score| value(&graph, &[score])), [25.75, 200.0, -99.0]);
}

#[test]
fn repeated_and_unused_operations_leave_no_node() {
    let twice = graph_of(1, |x| {
        let _unused = x.sin();
        x.exp() * 1.0 + x.exp()
    });
    assert_eq!(twice.nodes().len(), graph_of(1, |x| x).nodes().len() + 2);
    assert_eq!(value(&twice, &[0.0]), 2.0);
    assert_eq!([twice.evaluate(&[1000.0]), twice.evaluate(&[])], [None, None]);
}
