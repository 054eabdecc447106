//! A model's record of its origin is enough to make it again.

use ml_catalog::workflow::Grid;
use ml_catalog::{AnyLearner, AnyModel, AutoModel, Workflow, prelude::*};
use ml_core::Result;
use ml_eval::Metric;

use crate::compatibility::training_data;
use crate::exemptions::VARIANTS;

const PENGUINS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/penguins.csv");

fn learner(spec: &str) -> AnyLearner {
    AnyLearner::parse(spec).unwrap()
}

#[test]
fn a_full_spec_gives_the_same_bytes() {
    let nested = [
        "adaboost:max_leaves=4",
        "adaboost:base=[tree:max_depth=2]",
        "auto:members=[calibrated:base=perceptron]/[logistic:c=1]",
        "clip:tail=0.1",
        "conformal:base=[pca:components=2+knn],method=split",
        "knn:p=3,metric=minkowski",
        "learned-impute:regressor=knn",
        "on-columns",
        "rbf:centers=3",
        "select-information:threshold=0.01",
        "svc:probability=true",
        "threshold:recall=0.9",
    ];
    for spec in VARIANTS.iter().chain(&nested) {
        let data = training_data(&learner(spec));
        let fit = |spec: &str| learner(spec).with_automatic_preparation().fit(&data)?.to_bytes();
        let text = |spec: &str| fit(spec).map_err(|error| error.to_string());
        assert!(text(spec) == text(&learner(spec).full_spec()), "{spec}");
    }
}

#[test]
fn a_full_spec_names_the_settings_of_members() {
    let full = learner("voting:members=knn/[bagging:base=logistic]").full_spec();
    assert!(
        full.contains("weights=uniform") && full.contains("base=[logistic:") && full.contains("max_iter="),
        "{full}"
    );
    assert_eq!(learner(&full).full_spec(), full);
}

#[test]
fn the_full_spec_of_every_entry_parses_as_itself() {
    for entry in crate::chosen_entries() {
        let full = learner(entry.name()).full_spec();
        assert_eq!(learner(&full).to_string(), full);
        assert!(
            entry.settings().iter().all(|setting| full.contains(&format!("{}=", setting.key()))),
            "{full}"
        );
    }
}

#[track_caller]
fn assert_refits(model: &impl Persist) {
    let bytes = model.to_bytes().unwrap();
    let loaded = AnyModel::from_bytes(&bytes).unwrap();
    let provenance = loaded.provenance().unwrap();
    let again = Workflow::new().refit_from(provenance, PENGUINS, &Context::new()).unwrap();
    assert_eq!(again.model().provenance(), Some(provenance));
    assert!(again.model().to_bytes().unwrap() == bytes, "{provenance:?}");
}

#[test]
fn every_job_of_a_workflow_can_be_refitted_from_its_model() -> Result<()> {
    let context = Context::new().with_seed(5);
    let sex = || Workflow::new().target("sex").weight("bill_depth_mm").group("island").drop("year");
    assert_refits(sex().fit(&learner("forest:trees=3"), PENGUINS, &context)?.model());
    assert_refits(
        Workflow::new().target("year").metric(Metric::F1).fit(&learner("tree"), PENGUINS, &context)?.model(),
    );
    assert_refits(
        Workflow::new().target("year").metric(Metric::Mae).fit(&learner("tree"), PENGUINS, &context)?.model(),
    );
    assert_refits(
        Workflow::new().categorical("year").fit(&learner("pca:components=2"), PENGUINS, &context)?.model(),
    );
    assert_refits(&sex().candidate(learner("linear-svc")).compare(PENGUINS, &context)?.fit_best(&context)?);

    let mass =
        Workflow::new().target("body_mass_g").time("year").folds(2).preparation("impute+one-hot".parse()?);
    let grid = Grid::new().vary("alpha", "1,10");
    assert_refits(&mass.tune(&learner("ridge"), &grid, PENGUINS, &context)?.fit_best(&context)?);
    let grid = Grid::new().vary("clusters", "2,3");
    assert_refits(&Workflow::new().tune_clusters(&learner("kmeans"), &grid, None, PENGUINS, &context)?.model);

    assert_refits(mass.candidate(learner("ridge:alpha=2")).auto(PENGUINS, &context)?.model());
    let found =
        sex().metric(Metric::F1).positive("male").candidate(learner("logistic")).auto(PENGUINS, &context)?;
    assert_refits(found.model());
    assert_eq!(AutoModel::from_bytes(&found.model().to_bytes()?)?.provenance(), found.model().provenance());
    Ok(())
}

#[test]
fn the_committed_file_of_format_3_keeps_its_origin() -> Result<()> {
    let bytes = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/models/conformal.model")).unwrap();
    assert_eq!(bytes[8..12], 3u32.to_le_bytes());
    let model = AnyModel::from_bytes(&bytes)?;
    let origin = model.provenance().unwrap();
    assert!(
        origin.spec.starts_with("conformal:base=[gradient-boosting:") && origin.spec.contains("rounds=100")
    );
    assert_eq!((origin.seed, origin.rows, origin.version.as_str()), (0, 57, "0.1.0"));
    assert!(origin.options.contains(&("target".to_owned(), "species".to_owned())));
    Ok(())
}
