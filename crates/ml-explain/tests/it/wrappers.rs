//! Models known by their answers alone, and offsets.

use ml_core::rand::RngExt;
use ml_core::structure::{Linear, Link, Offset, Structure};
use ml_core::{Context, Features, Matrix, Output, Predict, Prediction, Result, Schema};
use ml_explain::{Explainer, Method, Scale, partial_dependence};

use crate::subsets::{Given, assert_close, interventional};

fn random_rows(count: usize, n_columns: usize, stream: u64) -> Matrix {
    let mut rng = Context::new().rng(stream);
    Matrix::from_fn(count, n_columns, |_, _| rng.random_range(-1.0..1.0))
}

fn tangled(row: &[f64]) -> f64 {
    (row.iter().enumerate().map(|(j, cell)| cell / (1 + j % 3) as f64).sum::<f64>()).sin()
        + row[0] * row[1] * row[2]
}

#[test]
fn few_columns_are_enumerated() {
    let model = Given::new(Schema::anonymous(5), tangled);
    let x = random_rows(6, 5, 0);
    let background = random_rows(9, 5, 1);
    let explanation = Explainer::new(&model).background(&(&background).into()).explain(&(&x).into()).unwrap();
    assert_eq!(explanation.legend().method, Method::Exact);
    for (i, row) in x.rows().enumerate() {
        assert_close(explanation.values(0).row(i), &interventional(row, &background, tangled));
    }
}

#[test]
fn sampled_values_miss_by_their_standard_errors() {
    let model = Given::new(Schema::anonymous(11), tangled);
    let x = random_rows(1, 11, 2);
    let background = random_rows(1, 11, 3);
    let exact = interventional(x.row(0), &background, tangled);
    let explainer = Explainer::new(&model).background(&(&background).into()).permutations(64);
    let mut squared_misses = 0.0;
    let mut variances = 0.0;
    for seed in 0..200 {
        let explanation = explainer.clone().seed(seed).explain(&(&x).into()).unwrap();
        assert_close(&[explanation.output(0, 0)], &[tangled(x.row(0))]);
        squared_misses +=
            explanation.values(0).row(0).iter().zip(&exact).map(|(a, b)| (a - b).powi(2)).sum::<f64>();
        variances +=
            explanation.standard_errors(0).unwrap().row(0).iter().map(|error| error * error).sum::<f64>();
    }
    assert!((0.8..1.25).contains(&(squared_misses / variances)), "{squared_misses} against {variances}");
}

#[test]
fn partial_dependence_is_the_mean_with_one_column_set() {
    let model = Given::new(Schema::numeric(["a", "b"]).unwrap(), |row| row[0] * row[1]);
    let x = Features::from_rows(&[[0.0, 1.0], [3.0, 2.0], [f64::NAN, 6.0]]);
    let dependence = partial_dependence(&model, &x, "a", 0).unwrap();
    assert_eq!(dependence.grid, [0.0, 3.0]);
    assert_close(dependence.means.as_slice(), &[0.0, 9.0]);
}

/// The rate exp(1 + 2 (age − 3)), and if it has a `base`, that times the exposure.
struct Rate {
    given: Given,
    base: Option<Box<Rate>>,
}

impl Predict for Rate {
    fn schema(&self) -> &Schema {
        &self.given.schema
    }

    fn output(&self) -> &Output {
        &self.given.output
    }

    fn predict(&self, x: &Features<'_>) -> Result<Prediction> {
        self.given.predict(x)
    }

    fn structure(&self) -> Structure<'_> {
        let weights = Matrix::from_rows(&[[2.0]]);
        match &self.base {
            Some(base) => Structure::Offset(Offset { base: &**base, column: 0, is_logged: true }),
            None => Structure::Linear(Linear {
                centre: vec![3.0],
                weights,
                at_centre: vec![1.0],
                link: Link::Log,
            }),
        }
    }
}

#[test]
fn an_exposure_adds_its_logarithm() {
    let rate = |age: f64| (1.0 + 2.0 * (age - 3.0)).exp();
    let base =
        Rate { given: Given::new(Schema::numeric(["age"]).unwrap(), move |row| rate(row[0])), base: None };
    let given = Given::new(Schema::numeric(["years", "age"]).unwrap(), move |row| row[0] * rate(row[1]));
    let model = Rate { given, base: Some(Box::new(base)) };
    let x = Features::from_rows(&[[0.5, 4.0]]);
    let explanation = Explainer::new(&model).explain(&x).unwrap();
    assert_eq!(explanation.scores().scale(), Scale::Log);
    assert_close(explanation.values(0).row(0), &[0.5f64.ln(), 2.0]);
    let explanation = Explainer::new(&model).on_answers(true).explain(&x).unwrap();
    assert_close(&[explanation.output(0, 0)], &[0.5 * rate(4.0)]);
}
