use ml_catalog::{AnyModel, prelude::*};

use super::test_score;
use crate::{json_in, ml_in};

#[test]
#[ignore = "needs ML_DATA"]
fn logistic_on_adult_scores_and_predicts_alike_everywhere() {
    let folder = tempfile::tempdir().unwrap();
    let fit = "fit {real}/adult.train.csv --target income --model logistic --test {real}/adult.test.csv -o adult.model";
    let accuracy = json_in(folder.path(), fit)["test"]["accuracy"].as_f64().unwrap();
    assert!(accuracy >= 0.850, "{accuracy}");

    let table = Table::read(format!("{}/adult.test.csv", std::env::var("ML_DATA").unwrap())).unwrap();
    let from_rust =
        AnyModel::load(folder.path().join("adult.model")).unwrap().predict(table.features()).unwrap();
    let from_command = ml_in(folder.path(), "predict adult.model {real}/adult.test.csv").stdout;
    assert!(from_command.lines().skip(1).eq(from_rust.labels().unwrap().iter().map(Label::to_string)));
}

#[test]
#[ignore = "needs ML_DATA"]
fn ols_on_california() {
    let r2 = test_score("california", "median_house_value", "ols", "r2");
    assert!(r2 >= 0.635, "{r2}");
}
