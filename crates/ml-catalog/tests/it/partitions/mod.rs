//! Fits on partitions, beside those of one process.

mod cluster;
mod columns;
mod failures;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use cluster::{Case, Cluster, rows};
use ml_catalog::ml_core::Result;
use ml_catalog::ml_ensemble::GradientBoostingModel;
use ml_catalog::ml_preprocess::ImputeModel;
use ml_catalog::partitioned::Workers;
use ml_catalog::prelude::*;
use ml_catalog::serde_json::Value;
use ml_catalog::{AnyLearner, AnyModel, Auto, Registry};

/// The models of one process and of the partitions.
fn both(case: Case, n_rows: usize) -> Result<[AnyModel; 2]> {
    let rows = rows(n_rows, 0);
    let spread = case.fit(&mut Cluster::new(case, &rows)).map_err(|error| error.at(case.0))?;
    Ok([case.learner()?.fit(&case.dataset(&rows)?)?, spread])
}

fn answers(model: &AnyModel, data: &Dataset) -> Result<Vec<f64>> {
    Ok(match model.output().task() {
        _ if model.is_step() => model.transform(data.features())?.to_matrix().into_vec(),
        Task::Classify => model.predict_proba(data.features())?.into_matrix().into_vec(),
        _ => model.predict(data.features())?.values()?.to_vec(),
    })
}

fn assert_same_answers(case: Case, models: &[AnyModel; 2]) -> Result<()> {
    assert_eq!(models[0].kinds()?, models[1].kinds()?, "{case:?}");
    assert_eq!(models[0].schema(), models[1].schema(), "{case:?}");
    let new = case.dataset(&rows(300, 1))?;
    let loaded = AnyModel::from_bytes(&models[1].to_bytes()?)?;
    for (one, spread) in answers(&models[0], &new)?.into_iter().zip(answers(&loaded, &new)?) {
        assert!((one - spread).abs() <= 1e-8 * one.abs().max(1.0), "{case:?}: {one} and {spread}");
    }
    Ok(())
}

fn assert_close(case: Case, key: &str, one: &Value, spread: &Value) {
    match (one, spread) {
        (Value::Array(one), Value::Array(spread)) if one.len() == spread.len() => {
            one.iter().zip(spread).for_each(|(one, spread)| assert_close(case, key, one, spread));
        }
        (Value::Number(_), Value::Number(_)) => {
            let [one, spread] = [one, spread].map(|number| number.as_f64().unwrap());
            assert!((one - spread).abs() <= 1e-8 * one.abs().max(1.0), "{case:?}, {key}: {one} and {spread}");
        }
        _ => assert_eq!(one, spread, "{case:?}, {key}"),
    }
}

#[test]
fn linear_models_and_naive_bayes_equal_those_of_one_process() -> Result<()> {
    let specs = [
        ("ols", "value"),
        ("ridge", "value"),
        ("ridge:alpha=cv", "value"),
        ("impute:strategy=mean,indicators=true+one-hot+pca:components=5+ridge", "value"),
        ("naive-bayes", "class"),
        ("categorical-nb", "top"),
        ("bernoulli-nb:threshold=0.2", "class"),
        ("pca:components=3", ""),
        ("pca", ""),
        ("logistic", "class"),
        ("logistic:class_weight=balanced", "top"),
        ("logistic:penalty=none", "top"),
        ("glm", "value"),
        ("glm:family=poisson", "count"),
        ("glm:family=binomial,alpha=0.01,l1_ratio=0.5", "top"),
        ("glm:family=negative-binomial", "count"),
        ("glm:family=tweedie", "count"),
    ];
    for (spec, target) in specs {
        for case in [Case(spec, target, false), Case(spec, target, true)] {
            let models = both(case, 1500)?;
            assert_same_answers(case, &models)?;
            let [one, spread] = models.map(|model| model.describe().facts().clone());
            for key in ["coefficients", "standard_errors", "deviance", "aic"] {
                assert_close(
                    case,
                    key,
                    one.get(key).unwrap_or(&Value::Null),
                    spread.get(key).unwrap_or(&Value::Null),
                );
            }
        }
    }
    Ok(())
}

#[test]
fn medians_are_exact_beyond_the_size_of_a_sketch() -> Result<()> {
    for case in [Case("impute", "", false), Case("impute", "", true)] {
        let [one, spread] =
            both(case, 80_001)?.map(|model| model.downcast::<ImputeModel>().unwrap().fills().to_vec());
        assert!(
            one.iter().zip(&spread).all(|(one, spread)| (one - spread).abs() <= 1e-15 * one.abs()),
            "{one:?} {spread:?}"
        );
    }
    Ok(())
}

#[test]
fn boosting_grows_the_same_trees() -> Result<()> {
    let cases = [
        Case("gradient-boosting:rounds=20", "value", false),
        Case("gradient-boosting:rounds=10,l2=1,max_depth=4", "class", true),
        Case("gradient-boosting:rounds=10,max_features=0.5,class_weight=balanced", "top", false),
        Case("gradient-boosting:rounds=10,loss=poisson,random_thresholds=true", "count", false),
        Case("gradient-boosting:learning_rate=0.5,early_stopping=true,patience=3", "value", true),
        Case("gradient-boosting:learning_rate=0.5,early_stopping=true,class_weight=balanced", "class", false),
    ];
    for case in cases {
        let models = both(case, 2000)?;
        let [one, spread] =
            [&models[0], &models[1]].map(|model| model.downcast::<GradientBoostingModel>().unwrap().trees());
        assert_eq!(one.len(), spread.len());
        assert!(one.len() < 100, "{case:?}");
        for (one, spread) in one.iter().zip(spread) {
            assert_eq!(one.n_nodes(), spread.n_nodes(), "{case:?}");
            assert!((0..one.n_nodes()).all(|node| one.test(node) == spread.test(node)), "{case:?}");
        }
        assert_same_answers(case, &models)?;
    }
    Ok(())
}

#[test]
fn a_tree_takes_far_fewer_rounds_than_it_has_leaves() -> Result<()> {
    let case = Case("gradient-boosting:rounds=10", "value", false);
    let mut cluster = Cluster::new(case, &rows(5000, 0));
    case.fit(&mut cluster)?;
    assert!(cluster.rounds < 10 * 13, "{}", cluster.rounds);
    Ok(())
}

#[test]
fn a_forest_whose_rows_fit_is_that_of_one_process() -> Result<()> {
    let cases = [
        Case("forest:trees=10", "value", false),
        Case("forest:trees=10,class_weight=balanced", "class", true),
        Case("extra-trees:trees=2", "top", false),
    ];
    cases.into_iter().try_for_each(|case| assert_same_answers(case, &both(case, 1500)?))
}

#[test]
fn a_forest_on_samples_and_boosting_on_sketched_bins_score_as_in_one_process() -> Result<()> {
    for (spec, n_rows) in
        [("forest:trees=30,min_samples_leaf=5", 20_000), ("gradient-boosting:rounds=30", 60_000)]
    {
        let case = Case(spec, "value", false);
        let new = case.dataset(&rows(4000, 1))?;
        let rows = rows(n_rows, 0);
        let one = case.learner()?.fit(&case.dataset(&rows)?)?;
        let mut cluster = Cluster::new(case, &rows);
        cluster.room = Some(0.8);
        let mut errors = Vec::new();
        for model in [one, case.fit(&mut cluster)?] {
            let squares =
                answers(&model, &new)?.into_iter().zip(new.values()?).map(|(own, y)| (own - y).powi(2));
            errors.push((squares.sum::<f64>() / 4000.0).sqrt());
        }
        // The standard error of either is 1.1% of it.
        assert!((errors[1] / errors[0] - 1.0).abs() < 0.022, "{spec}: {errors:?}");
    }
    Ok(())
}

#[test]
fn clusters_that_single_partitions_have_are_found() -> Result<()> {
    let mut rows = rows(2000, 0);
    for (i, row) in rows.iter_mut().enumerate() {
        let cluster = (i / 500) as f64;
        row.numbers =
            [row.numbers[0] + 20.0 * cluster, row.value + 40.0 * (cluster % 2.0), row.numbers[2], 0.0];
        row.numbers[2] += 30.0 * f64::from(cluster > 1.0);
    }
    let specs = [
        ("kmeans:clusters=4", "inertia"),
        ("gmm:components=4", "log_likelihood"),
        ("gmm:components=4,covariance=diagonal", "log_likelihood"),
    ];
    for (spec, key) in specs {
        for case in [Case(spec, "", false), Case(spec, "", true)] {
            let one = case.learner()?.fit(&case.dataset(&rows)?)?;
            let spread = case.fit(&mut Cluster::new(case, &rows))?;
            assert_close(case, key, &one.fit_figures()[key], &spread.fit_figures()[key]);
        }
    }
    Ok(())
}

#[test]
fn what_cannot_be_spread_is_refused() {
    let rows = rows(2000, 0);
    let refusal = |spec: &'static str| {
        let case = Case(spec, "value", false);
        let mut cluster = Cluster::new(case, &rows);
        cluster.room = None;
        case.fit(&mut cluster).unwrap_err().to_string()
    };
    let names = Registry::builtin().partitioned_names().join(", ");
    assert!(names.contains("ols, ridge, glm, logistic"));
    assert_eq!(refusal("knn"), format!("`knn` cannot be fitted on partitions; use one of {names}"));
    assert!(refusal("poly+ridge").starts_with("`poly` cannot"));
    assert!(refusal("gradient-boosting:loss=huber").contains("on partitions"));
    assert!(refusal("logistic").contains("the task is regression"));
    assert!(refusal("forest").ends_with("shuffle the rows first"));
}

#[test]
fn auto_finds_the_same_ensemble_on_workers_that_fail() -> Result<()> {
    let case = Case("auto", "class", true);
    let data = case.dataset(&rows(400, 0))?;
    let members =
        ["gradient-boosting:rounds=40,learning_rate=0.5", "logistic", "ridge"].map(AnyLearner::parse);
    let auto = Auto::new().members(members.into_iter().collect::<Result<Vec<_>>>()?);
    let mut cluster = Cluster::new(case, &rows(20, 0));
    cluster.loss_period = 3;
    let rounds = Arc::new(AtomicUsize::new(0));
    let seen = Arc::clone(&rounds);
    cluster.damage = Box::new(move |round, _| seen.store(round, Ordering::Relaxed));
    let spread = auto.clone().workers(Workers::new(cluster)).fit(&data)?;
    assert!(rounds.load(Ordering::Relaxed) > 5);
    assert_eq!(spread.predict_proba(data.features())?, auto.fit(&data)?.predict_proba(data.features())?);
    Ok(())
}
