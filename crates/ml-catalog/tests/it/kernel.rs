use ml_catalog::{AnyLearner, AnyModel, prelude::*};
use ml_core::datasets;

#[test]
fn an_svm_gives_probabilities_only_when_asked_and_they_agree_with_it() {
    let data = datasets::iris();
    for name in ["svc", "linear-svc"] {
        let fit = |settings: &str| {
            AnyLearner::parse(&format!("{name}:c=10{settings}")).unwrap().fit(&data).unwrap()
        };
        assert!(fit("").predict_proba(data.features()).is_err());
        let model = AnyModel::from_bytes(&fit(",probability=true").to_bytes().unwrap()).unwrap();
        assert_eq!(model.describe().facts()["base"].as_object(), Some(fit("").describe().facts()));
        let probabilities = model.predict_proba(data.features()).unwrap();
        assert_eq!(model.predict(data.features()).unwrap(), probabilities.most_probable().into());
        assert!(probabilities.of("setosa").unwrap()[0] > 0.7, "{name}");
    }
}

#[test]
fn class_weights_can_be_listed_in_a_spec() {
    let versicolors = |spec: &str| {
        let predicted = AnyLearner::parse(spec)
            .unwrap()
            .fit(&datasets::iris())
            .unwrap()
            .predict(datasets::iris().features());
        predicted.unwrap().labels().unwrap().class_totals(None)[1]
    };
    assert_eq!(versicolors("svc:class_weight=[virginica=100,versicolor=0.001]"), 0.0);
    assert!(versicolors("svc") > 40.0);
}
