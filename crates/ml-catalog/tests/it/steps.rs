//! Specs whose settings are lists, nested specs or alternatives.

use ml_catalog::{AnyLearner, AnyModel, prelude::*};
use ml_core::datasets::{iris, penguins};

fn fitted(spec: &str, data: &Dataset) -> AnyModel {
    AnyModel::from_bytes(&AnyLearner::parse(spec).unwrap().fit(data).unwrap().to_bytes().unwrap()).unwrap()
}

#[test]
fn columns_and_orders_are_named_in_a_spec() {
    let spec = "on-columns:columns=[island,sex],step=[impute+ordinal:order=[island=Torgersen<Dream<Biscoe]]";
    let (data, island) = (penguins(), penguins().features().schema().index_of("island").unwrap());
    let encoded = fitted(spec, &data).transform(data.features()).unwrap();
    assert_eq!((encoded.schema().categorical_columns().count(), encoded.column(island)[0]), (0, 0.0));
}

#[test]
fn costs_and_thresholds_change_the_decision() {
    for spec in [
        "minimum-risk:base=baseline,costs=[[0,1,1],[9,0,9],[1,1,0]]",
        "threshold:base=[baseline],positive=versicolor,threshold=0.3",
    ] {
        let predicted = fitted(spec, &iris()).predict(iris().features()).unwrap();
        assert!(predicted.labels().unwrap().iter().all(|label| label == "versicolor"), "{spec}");
    }
}

#[test]
fn settings_that_contradict_each_other_are_refused() {
    for spec in [
        "pca:components=2,variance=0.9",
        "impute:strategy=mean,value=1",
        "clip:tail=0.1,factor=2",
        "minimum-risk:costs=[[0,1],[1]]",
    ] {
        assert_eq!(AnyLearner::parse(spec).unwrap_err().kind(), ml_core::ErrorKind::Setting, "{spec}");
    }
}

#[test]
fn an_ensemble_takes_missing_categories_if_its_members_encode_them() -> ml_core::Result<()> {
    let shop = |i: usize| (i != 41).then_some(["a", "b", "c"][i % 3]);
    let table = Table::new().with_categorical("shop", Vec::from_iter((0..60).map(shop)))?;
    let data = Dataset::new(table.features().clone(), Vec::from_iter((0..60).map(|i| f64::from(i % 3))))?;
    let bagged = |steps: &str| AnyLearner::parse(&format!("bagging:base=[{steps}+ridge]"))?.fit(&data);
    for steps in ["ordinal:missing=-1", "target-encode"] {
        assert!(bagged(steps)?.predict(data.features())?.values()?[41].is_finite(), "{steps}");
    }
    for steps in ["ordinal", "one-hot"] {
        assert!(bagged(steps).unwrap_err().to_string().contains("row 42"), "{steps}");
    }
    Ok(())
}
