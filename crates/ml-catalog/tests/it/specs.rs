use ml_catalog::{AnyLearner, AnyModel, prelude::*};
use ml_core::persist::Node;
use ml_core::{ChainModel, ErrorKind, datasets};
use ml_linear::{LogisticRegression, LogisticRegressionModel};
use ml_preprocess::{Impute, ImputeModel, OneHot, OneHotModel};

#[test]
fn bad_specs_say_what_to_change() {
    let cases = [
        ("logistc", "there is no learner or step `logistc`; did you mean `logistic`?"),
        ("ridge:alfa=1", "ridge has no setting `alfa`; did you mean `alpha`?"),
        ("ridge:alpha", "ridge: write `alpha` as `key=value`"),
        ("ridge:alpha=big", "ridge: setting `alpha` is `big`, but must be a number, or auto, cv"),
        ("ridge:alpha=1,alpha=2", "ridge: setting `alpha` is given twice; give it once"),
        ("ols+impute", "`ols` predicts, so it can only stand last; put steps before it"),
        ("ridge:alpha=[1", "the brackets in `ridge:alpha=[1` must pair up, at most 8 deep"),
    ];
    for (spec, message) in cases {
        let error = AnyLearner::parse(spec).unwrap_err();
        assert_eq!((error.kind(), error.to_string().as_str()), (ErrorKind::Setting, message));
    }
}

#[test]
fn the_sign_of_an_exponent_does_not_join_steps() {
    assert_eq!(AnyLearner::parse("impute+ridge:alpha=1e+3").unwrap().to_string(), "impute+ridge:alpha=1e+3");
}

#[test]
fn typed_and_named_pipelines_write_and_read_the_same_file() {
    let data = datasets::penguins();
    let typed = Impute::median().then(OneHot::new()).then(LogisticRegression::new()).fit(&data).unwrap();
    let bytes = AnyLearner::parse("impute+one-hot+logistic").unwrap().fit(&data).unwrap().to_bytes().unwrap();
    assert!(typed.to_node().unwrap() == Node::from_bytes(&bytes).unwrap().with_provenance(None));
    assert_eq!(AnyModel::from_bytes(&bytes).unwrap().downcast(), Some(typed.last()));
    type NestedRight = ChainModel<ImputeModel, ChainModel<OneHotModel, LogisticRegressionModel>>;
    assert_eq!(NestedRight::from_bytes(&bytes).unwrap().last().last(), typed.last());
    assert_eq!(
        ChainModel::<AnyModel, LogisticRegressionModel>::from_bytes(&bytes).unwrap().last(),
        typed.last()
    );
    let message = LogisticRegressionModel::from_bytes(&bytes).unwrap_err().to_string();
    assert!(message.starts_with("the file holds `chain`, not `logistic`"), "{message}");
}

#[test]
fn automatic_preparation_adds_only_what_is_needed() {
    let kinds = |spec, data| {
        AnyLearner::parse(spec).unwrap().with_automatic_preparation().fit(&data).unwrap().kinds().unwrap()
    };
    assert_eq!(kinds("logistic", datasets::penguins()), ["impute", "standardize", "one-hot", "logistic"]);
    assert_eq!(kinds("ols", datasets::diabetes()), ["impute", "ols"]);
    assert_eq!(kinds("baseline", datasets::penguins()), ["baseline"]);
}

#[test]
fn keys_reach_into_nested_specs() {
    let set = |spec: &str, key| AnyLearner::parse(spec).unwrap().set(key, "3").map(|own| own.to_string());
    for (spec, key, expected) in [
        ("calibrated", "base.c", "calibrated:base=[logistic:c=3]"),
        ("pca+bagging:base=[svc:gamma=1]", "bagging.base.c", "pca+bagging:base=[svc:gamma=1,c=3]"),
        ("threshold:base=[calibrated]", "base.base.c", "threshold:base=[calibrated:base=[logistic:c=3]]"),
        ("calibrated:base=[pca+svc]", "base.pca.components", "calibrated:base=[pca:components=3+svc]"),
        ("voting:members=knn/svc", "members.svc.c", "voting:members=[knn]/[svc:c=3]"),
    ] {
        assert_eq!(set(spec, key).unwrap(), expected);
    }
    assert!(set("calibrated", "base.cc").unwrap_err().to_string().ends_with("did you mean `c`?"));
    assert!(set("calibrated", "folds.c").unwrap_err().to_string().contains("no spec"));
    assert!(set("voting:members=knn/svc", "members.c").unwrap_err().to_string().contains("several specs"));
}
