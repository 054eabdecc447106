//! What must not change a model: the number of threads, and the order of the rows.

use ml_catalog::{AnyLearner, prelude::*};
use ml_core::{Result, generate};

#[test]
fn targets_that_cancel_give_the_same_bytes_at_any_thread_count() -> Result<()> {
    let y = [1e16, 1.0, -1e16, 1.0].repeat(20_000);
    let data = generate::linear(y.len(), &[1.0, 1.0], 0.0, 0.0, 0)?.with_target(y)?;
    for spec in [
        "baseline",
        "ridge",
        "lasso",
        "elastic-net",
        "bayesian-linear",
        "bagging:base=ols,trees=3",
        "experts:max_iter=2,restarts=1",
        "mlp:hidden=8,epochs=1,batch=20000",
    ] {
        let learner = AnyLearner::parse(spec)?;
        let [one, two, seven] = [1, 2, 7].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| learner.fit(&data).unwrap().to_bytes().unwrap())
        });
        assert!(one == two && one == seven, "{spec}");
    }
    Ok(())
}

#[test]
fn reversed_rows_give_the_same_classes_and_probabilities() -> Result<()> {
    let data = Dataset::new(Features::from_column(&[1.0, 2.0, 3.0, 4.0, 5.0]), &["a", "a", "a", "b", "b"])?;
    let reversed =
        Dataset::new(Features::from_column(&[5.0, 4.0, 3.0, 2.0, 1.0]), &["b", "b", "a", "a", "a"])?;
    for spec in [
        "baseline",
        "gaussian-nb",
        "multinomial-nb",
        "bernoulli-nb",
        "knn:k=3",
        "adaboost",
        "gradient-boosting:min_samples_leaf=1,rounds=5",
    ] {
        let learner = AnyLearner::parse(spec)?;
        let first = learner.fit(&data)?.predict_proba(data.features())?;
        let second = learner.fit(&reversed)?.predict_proba(data.features())?;
        assert!(
            **first.classes() == ["a", "b"].map(Label::from) && first.classes() == second.classes(),
            "{spec}"
        );
        let mut pairs = first.matrix().as_slice().iter().zip(second.matrix().as_slice());
        assert!(pairs.all(|(a, b)| (a - b).abs() < 1e-12), "{spec}: {first:?}, {second:?}");
    }
    Ok(())
}
