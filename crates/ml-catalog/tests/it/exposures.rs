//! A model with an exposure or an offset, in each of its other uses.

use ml_catalog::ml_explain::{Explainer, Method};
use ml_catalog::{AnyLearner, RowPredictor, Workflow, prelude::*};
use ml_core::Result;
use ml_core::rand::RngExt;
use serde_json::json;

fn policies() -> Result<Table> {
    let mut rng = Context::new().rng(0);
    let years = Vec::from_iter((0..400).map(|_| rng.random_range(0.5..3.0)));
    let young = Vec::from_iter((0..400).map(|_| f64::from(rng.random_bool(0.2))));
    let regions = Vec::from_iter((0..400).map(|i| ["north", "south", "south", "west"][i % 4]));
    let claims =
        (0..400).map(|i| (years[i] * (1.0 + young[i] + (i % 4) as f64) * rng.random::<f64>()).round());
    Table::new()
        .with_numeric("claims", Vec::from_iter(claims))?
        .with_numeric("years", years)?
        .with_numeric("young", young)?
        .with_categorical("region", regions)
}

#[test]
fn it_is_served_and_refitted_with_the_column() -> Result<()> {
    let table = policies()?;
    let plain = Workflow::new().target("claims").task(Task::Regress);
    let row = Table::new().with_numeric("years", [2.5])?.with_numeric("young", [1.0])?;
    let row = row.with_categorical("region", ["west"])?;
    for workflow in [plain.clone().exposure("years"), plain.offset("years")] {
        for spec in ["glm:family=poisson", "gradient-boosting:loss=poisson,rounds=5", "baseline"] {
            let trained = workflow.fit(&AnyLearner::parse(spec)?, &table, &Context::new())?;
            let model = trained.model();
            let expected = model.predict(row.features())?.values()?[0];
            let graph = ml_core::graph::Graph::of(model)?;
            let found = graph.evaluate(model.schema().align(row.features())?.to_matrix().row(0)).unwrap();
            assert!((found.prediction[0] / expected - 1.0).abs() < 1e-12, "{spec}");
            let served = RowPredictor::new(model.clone())?;
            assert!(served.predict(&json!({ "young": 1, "region": "west" })).is_err());

            let again = Workflow::new().refit_from(model.provenance().unwrap(), &table, &Context::new())?;
            assert!(again.model().to_bytes()? == model.to_bytes()?, "{spec}");
        }
    }
    Ok(())
}

#[test]
fn a_glm_is_explained_from_its_training_means_and_an_exposure_of_one() -> Result<()> {
    let table = policies()?;
    let workflow = Workflow::new().target("claims").exposure("years");
    let trained = workflow.fit(&AnyLearner::parse("glm:family=poisson")?, &table, &Context::new())?;
    let x = trained.data().features();
    let explanation = Explainer::new(trained.model()).explain(x)?;
    assert_eq!(explanation.legend().method, Method::Exact);
    let values = explanation.values(0);
    let predicted = trained.model().predict(x)?;
    for ((row, years), mean) in values.rows().zip(x.column(0).iter()).zip(predicted.values()?) {
        assert!((row[0] - years.ln()).abs() < 1e-12);
        assert!((explanation.base(0) + row.iter().sum::<f64>() - mean.ln()).abs() < 1e-12);
    }
    for j in [1, 2] {
        assert!(values.column(j).iter().sum::<f64>().abs() < 1e-9, "column {j}");
    }
    Ok(())
}
