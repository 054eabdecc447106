//! The graph of every entry gives the answers of `predict` and `transform`.

use ml_catalog::{AnyLearner, AnyModel, prelude::*};
use ml_core::graph::{Answers, Graph, Values};
use ml_core::rand::RngExt;
use ml_core::{Column, ErrorKind, Labels, OneVsRest, Output, OwnedFeatures, Prediction, Result, Schema};

pub(crate) const WITHOUT_GRAPH: [&str; 3] = ["random-guess", "knn", "tfidf"];
const SINGLE_PRECISION: [&str; 7] = ["auto", "symmetric", "mlp", "tabular-net", "svc", "svr", "one-class"];

/// Training values are on a grid. New rows also lie halfway, where thresholds are, and have unseen categories.
pub(crate) fn rows(n_rows: usize, are_new: bool) -> OwnedFeatures {
    let mut rng = Context::new().with_seed(are_new.into()).rng(0);
    let mut draw = |count: u32, is_numeric: bool, missing: f64| -> Vec<f64> {
        let cell = |_| match (are_new, is_numeric) {
            _ if rng.random_bool(if are_new { 0.1 } else { missing }) => f64::NAN,
            (true, true) => f64::from(rng.random_range(0..2 * count)) / 2.0,
            _ => rng.random_range(0..count + u32::from(are_new)).into(),
        };
        (0..n_rows).map(cell).collect()
    };
    let columns = [
        draw(20, true, 0.1),
        draw(30, true, 0.0).iter().map(|tenths| tenths * 0.1 + 1.0).collect(),
        draw(3, true, 0.05),
        draw(4, false, 0.1),
        draw(70, false, 0.0),
        draw(6000, true, 0.05).iter().map(|quarters| 18_000.0 + quarters / 4.0).collect(),
    ];
    let schema = Schema::new(vec![
        Column::numeric("count"),
        Column::numeric("size"),
        Column::numeric("level"),
        Column::categorical("colour", ["red", "green", "blue", "grey"]),
        Column::categorical("shop", (0..70).map(|k| format!("shop {k}"))),
        Column::dates("day"),
    ]);
    Features::from_columns(n_rows, columns).unwrap().with_schema(schema.unwrap()).unwrap()
}

/// Values, two classes, three classes, and two classes of a list of three.
pub(crate) fn datasets() -> Vec<Dataset<'static>> {
    let x = rows(300, false);
    let value = |row: &[f64]| {
        let [count, size, level, colour, shop, day] = [0, 1, 2, 3, 4, 5].map(|j| row[j].max(0.0));
        count * size / 10.0 + 3.0 * ((level + colour) % 2.0) + shop % 2.0 + (day.floor() % 7.0) / 3.0
    };
    let values: Vec<f64> = x.to_matrix().rows().map(value).collect();
    let classes = |cuts: &[f64], names: &[&str]| {
        let code = |value: &f64| cuts.partition_point(|cut| cut < value) as u32;
        Labels::from_codes(ml_core::Classes::new(names.to_vec()), values.iter().map(code).collect())
            .unwrap()
            .into()
    };
    let targets: [Target; 4] = [
        values.clone().into(),
        classes(&[5.0], &["a", "b"]),
        classes(&[4.0, 6.0], &["a", "b", "c"]),
        classes(&[5.0, 5.0], &["a", "b", "c"]),
    ];
    targets.map(|target| Dataset::new(x.clone(), target).unwrap()).into()
}

/// The spec of an entry, made quick where it is slow.
pub(crate) fn spec_of(entry: &ml_catalog::Entry) -> String {
    let rest = match entry.name() {
        _ if entry.is_step() => "+tree",
        "auto" => ":effort=0.1",
        "qda" => ":shrinkage=0.01",
        "mlp" | "tabular-net" => ":epochs=5",
        "symmetric-boosting" => ":rounds=50",
        _ => "",
    };
    format!("{}{rest}", entry.name())
}

/// The models of `spec` for each of the datasets that it takes.
pub(crate) fn models(spec: &str) -> impl Iterator<Item = AnyModel> {
    let learner = AnyLearner::parse(spec).unwrap().with_automatic_preparation();
    let takes = learner.capabilities();
    let suitable = datasets()
        .into_iter()
        .filter(move |data| takes.supports(data.task()) || takes.supports(Task::Unsupervised));
    suitable.map(move |data| learner.fit(&data).unwrap_or_else(|error| panic!("{spec}: {error}")))
}

pub(crate) fn tolerance_of(spec: &str) -> f64 {
    let is_single = SINGLE_PRECISION.iter().any(|name| spec.replace("linear-svc", "").contains(name));
    if is_single && !spec.contains("f64") { 1e-5 } else { 1e-9 }
}

pub(crate) fn are_close(found: &[f64], expected: &[f64], tolerance: f64) -> bool {
    let is_close = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance * b.abs().max(1.0);
    found.len() == expected.len() && found.iter().zip(expected).all(is_close)
}

/// The first row on which the graph of `model` is wrong.
fn disagreement(model: &dyn Predict, x: &Features, tolerance: f64) -> Option<String> {
    let graph = Graph::of(model).unwrap();
    let expected = match model.predict(x).unwrap() {
        Target::Classes(labels) => {
            Matrix::from_column(labels.codes().iter().map(|&code| code.into()).collect())
        }
        values => values.matrix().unwrap().clone(),
    };
    let probabilities = model.predict_proba(x).map_or(Matrix::zeros(x.n_rows(), 0), |own| own.into_matrix());
    model.schema().align(x).unwrap().to_matrix().rows().enumerate().find_map(|(i, row)| {
        let found = graph.evaluate(row);
        let agrees = found.as_ref().is_some_and(|found| {
            are_close(&found.prediction, expected.row(i), tolerance)
                && are_close(&found.probabilities, probabilities.row(i), tolerance)
        });
        (!agrees)
            .then(|| format!("{row:?} gives {found:?}, not {:?} {:?}", expected.row(i), probabilities.row(i)))
    })
}

fn assert_agreement(specs: impl Iterator<Item = String>) {
    let x = rows(400, true);
    let mut faults = Vec::new();
    for spec in specs {
        let found: Vec<_> =
            models(&spec).map(|model| disagreement(&model, &x, tolerance_of(&spec))).collect();
        assert!(!found.is_empty(), "{spec} takes none of the datasets");
        faults.extend(found.into_iter().flatten().map(|fault| format!("{spec}: {fault}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_learner_answers_as_it_predicts() {
    let learners = crate::chosen_entries().filter(|entry| !entry.is_step());
    assert_agreement(learners.filter(|entry| !WITHOUT_GRAPH.contains(&entry.name())).map(spec_of));
}

#[test]
fn so_do_other_settings_and_pipelines() {
    let lines = include_str!("graph_specs.txt").lines();
    assert_agreement(
        lines.filter(|line| !line.starts_with('#')).chain(["terms:log=[size]+tree"]).map(String::from),
    );
}

#[test]
fn so_do_the_links_of_two_classes() {
    for link in ["logit", "probit", "cloglog"] {
        let learner = AnyLearner::parse(&format!("glm:family=binomial,link={link},alpha=0.01")).unwrap();
        let model = learner.with_automatic_preparation().fit(&datasets()[1]).unwrap();
        assert_eq!(disagreement(&model, &rows(100, true), 1e-9), None, "{link}");
    }
}

#[test]
fn qda_on_singular_covariances_is_refused() {
    let error = Graph::of(&models("qda").next().unwrap()).unwrap_err();
    assert!(error.to_string().ends_with("fit it with `shrinkage`"), "{error}");
}

#[test]
fn so_does_one_vs_rest() {
    for base in ["logistic", "tree", "svc:kernel=linear"] {
        let learner = OneVsRest::new(AnyLearner::parse(base).unwrap().with_automatic_preparation());
        for data in &datasets()[1..] {
            assert_eq!(disagreement(&learner.fit(data).unwrap(), &rows(100, true), 1e-9), None, "{base}");
        }
    }
}

/// Steps as a model whose outputs are their columns.
struct Columns(AnyModel, Output);

const MISSING: f64 = -12_345.0;

impl Columns {
    fn new(steps: AnyModel) -> Self {
        let output = Output::new(&Matrix::zeros(0, steps.output_schema().n_columns()).into(), None);
        Self(steps, output)
    }
}

impl Predict for Columns {
    fn schema(&self) -> &Schema {
        self.0.input_schema()
    }

    fn output(&self) -> &Output {
        &self.1
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        let mut columns = self.0.transform(x)?.to_matrix();
        columns.as_mut_slice().iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = MISSING);
        Ok(columns.into())
    }

    fn graph<'g>(&self, x: Values<'g>) -> Result<Answers<'g>> {
        Ok(Answers::of_values(Transform::graph(&self.0, x)?.fill_missing(MISSING)))
    }
}

#[test]
fn every_step_rounds_as_it_transforms() {
    let steps =
        crate::chosen_entries().filter(|entry| entry.is_step() && !WITHOUT_GRAPH.contains(&entry.name()));
    let others =
        ["poly:degree=4", "date-parts:cyclic=true", "one-hot:independent=true", "bins:output=boundary"];
    for spec in steps.map(|entry| entry.name()).chain(others) {
        let needs_numbers = !AnyLearner::parse(spec).unwrap().capabilities().categories;
        let before = if needs_numbers { "impute+ordinal+standardize+" } else { "" };
        let model = AnyLearner::parse(&format!("{before}{spec}")).unwrap().fit(&datasets()[1]).unwrap();
        if ["cross", "arithmetic"].contains(&spec) {
            assert!(model.output_schema().n_columns() > 6, "{spec} adds nothing to compare");
        }
        // These have sums in no stated order, or an exponential of their own.
        let is_exact = !["pca", "gaussian-basis", "sigmoid-basis", "rbf", "learned-impute"].contains(&spec);
        let tolerance = if is_exact { 0.0 } else { 1e-12 };
        assert_eq!(disagreement(&Columns::new(model), &rows(400, true), tolerance), None, "{spec}");
    }
}

#[test]
fn the_calendar_is_right_from_year_0_to_9999() {
    let dates = |days: Vec<f64>| {
        let schema = Schema::new(vec![Column::dates("day")]).unwrap();
        Features::from(Matrix::from_column(days)).with_schema(schema).unwrap()
    };
    let training = dates((0..900).map(|k| f64::from(k) * 1.37).collect());
    let data = Dataset::new(training, vec![0.0; 900]).unwrap();
    let turns_of_years = (0..=10_000)
        .flat_map(|year| (-3..3).map(move |day| (f64::from(year) * 365.2425).floor() + f64::from(day)));
    let every_day = (0..2000).map(|day| 693_500.0 + f64::from(day) + 0.999_999);
    let days = turns_of_years.chain(every_day).map(|count| count - 719_528.0).chain([
        1e300,
        -1e300,
        -0.5 / 86_400.0,
    ]);
    let x = dates(days.collect());
    for spec in ["date-parts", "date-parts:cyclic=true"] {
        let model = AnyLearner::parse(spec).unwrap().fit(&data).unwrap();
        assert_eq!(disagreement(&Columns::new(model), &x, 0.0), None);
    }
}

#[test]
fn a_part_without_a_graph_is_refused_by_name() {
    let data = &datasets()[1];
    let with_text = data.with_features(data.features().with_text_columns(&[4]).unwrap()).unwrap();
    let cases =
        [("random-guess", data), ("knn", data), ("voting:members=tree/knn", data), ("logistic", &with_text)];
    for ((spec, data), name) in cases.into_iter().zip(["random-guess", "knn", "knn", "tfidf"]) {
        let model = AnyLearner::parse(spec).unwrap().with_automatic_preparation().fit(data).unwrap();
        let error = Graph::of(&model).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(error.to_string().starts_with(&format!("`{name}` has no")), "{error}");
    }
}

#[test]
fn a_row_that_predict_refuses_has_no_answer() {
    let data = datasets()[1].select_columns(&[1]).unwrap();
    for spec in ["logistic", "perceptron", "svc", "lda", "mlp:epochs=2", "kmeans", "multinomial-nb", "tree"] {
        let model = AnyLearner::parse(spec).unwrap().fit(&data).unwrap();
        let graph = Graph::of(&model).unwrap();
        for value in [f64::NAN, f64::INFINITY, -1.0] {
            let is_answered = model.predict(&Features::from_column(&[value])).is_ok();
            assert_eq!(graph.evaluate(&[value]).is_some(), is_answered, "{spec} at {value}");
        }
    }
}
