//! The settings that give scikit-learn's estimators, each against its formula. The Python tests compare with that package.

use ml_catalog::ml_ensemble::{AdaBoostModel, RandomForestModel};
use ml_catalog::ml_prob::{GaussianMixtureModel, NaiveBayesModel};
use ml_catalog::{AnyLearner, AnyModel};
use ml_core::prelude::*;
use ml_core::{Result, datasets};

/// Through its file.
fn fitted(spec: &str, data: &Dataset) -> Result<AnyModel> {
    AnyModel::from_bytes(&AnyLearner::parse(spec)?.fit(data)?.to_bytes()?)
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-6, "{found} in place of {expected}");
}

/// The means are 1 and 7, the variances 1 and 4, and the variance of all 11.5.
fn two_classes() -> Result<Dataset<'static>> {
    Dataset::new(Features::from_column(&[0.0, 2.0, 5.0, 9.0]), &[0, 0, 1, 1])
}

/// Those of class 1 at x = 0, if the classes have these variances.
fn log_odds(first: f64, second: f64) -> f64 {
    0.5 * ((first / second).ln() + 1.0 / first - 49.0 / second)
}

fn score_at_zero(spec: &str) -> Result<f64> {
    Ok(fitted(spec, &two_classes()?)?.decision_scores(&Features::from_column(&[0.0]))?[(0, 0)])
}

#[test]
fn variances_are_smoothed_regularized_and_pooled_as_stated() -> Result<()> {
    assert_close(score_at_zero("gaussian-nb:variance_smoothing=2")?, log_odds(24.0, 27.0));
    assert_close(score_at_zero("qda:regularization=0.5")?, log_odds(1.0, 2.5));
    let priors = "lda:priors=[0=0.2,1=0.8]";
    assert_close(score_at_zero(priors)?, log_odds(3.4, 3.4) + 4f64.ln());
    assert_close(score_at_zero(&format!("{priors},pool_by_priors=false"))?, log_odds(2.5, 2.5) + 4f64.ln());
    assert!(AnyLearner::parse("lda:priors=balanced").is_err());
    Ok(())
}

#[test]
fn a_mixture_adds_to_its_variances() -> Result<()> {
    let data = Dataset::unlabelled(two_classes()?.features().clone());
    let model = fitted("gmm:components=1,added_variance=4.5", &data)?;
    let peak =
        model.downcast::<GaussianMixtureModel>().unwrap().log_densities(&Features::from_column(&[4.0]))?;
    assert_close(peak[0], -0.5 * (std::f64::consts::TAU * 16.0).ln());
    Ok(())
}

#[test]
fn naive_bayes_gives_its_counts() -> Result<()> {
    for (spec, expected) in [("multinomial-nb", [2.0, 14.0]), ("bernoulli-nb", [1.0, 2.0])] {
        let model = fitted(spec, &two_classes()?)?;
        assert_eq!(model.downcast::<NaiveBayesModel>().unwrap().counts(0).unwrap(), expected);
    }
    Ok(())
}

#[test]
fn a_gaussian_glm_in_the_columns_own_units_is_ridge_regression() -> Result<()> {
    let data = Dataset::new(Features::from_column(&[-10.0, 10.0]), &[-3.0, 3.0])?;
    let model = fitted("glm:alpha=50,standardize=false", &data)?;
    assert_close(model.predict(data.features())?.values()?[1], 10.0 * 30.0 / (100.0 + 50.0));
    Ok(())
}

#[test]
fn a_mixture_takes_its_first_step_from_the_given_parameters() -> Result<()> {
    let data = Dataset::unlabelled(Features::from_column(&[-10.0, 10.0]));
    let start = "start_means=[[10],[-10]],start_weights=0.25/0.75,start_covariances=[[100],[100]]";
    let model = fitted(&format!("gmm:max_iter=1,{start}"), &data)?;
    let model = GaussianMixtureModel::from_bytes(&model.to_bytes()?)?;
    // At two deviations the density is e⁻² of the peak. These are the first component's responsibilities.
    let far = (-2.0f64).exp();
    let of_left = far / (far + 3.0);
    let of_right = 1.0 / (1.0 + 3.0 * far);
    assert_close(model.weights()[0], (of_left + of_right) / 2.0);
    assert_close(model.means()[(0, 0)], 10.0 * (of_right - of_left) / (of_left + of_right));
    for (setting, words) in [
        ("start_means=[[1]]", "of length 2"),
        ("start_means=[[1,2],[3,4]]", "2 × 2"),
        ("start_weights=0.5/0.6", "sum to 1"),
        ("start_covariances=[[1]]", "2 × 1"),
        ("start_covariances=[[1],[-1]]", "singular in row 2"),
    ] {
        let message = fitted(&format!("gmm:{setting}"), &data).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    Ok(())
}

#[test]
fn a_scaled_intercept_is_the_weight_of_a_constant_column() -> Result<()> {
    let wider = Features::from_rows(&[[0.0, 3.0], [2.0, 3.0], [5.0, 3.0], [9.0, 3.0]]);
    let data = Dataset::new(wider.clone(), &[0, 0, 1, 1])?;
    for name in ["linear-svc", "logistic"] {
        let plain = fitted(&format!("{name}:intercept=false"), &data)?;
        assert_close(
            score_at_zero(&format!("{name}:intercept_scaling=3"))?,
            plain.decision_scores(&wider)?[(0, 0)],
        );
        let table = Table::new().with_numeric("age", [1.0, f64::NAN])?;
        let missing = Dataset::new(table.features().clone(), &[0, 1])?;
        let message = fitted(&format!("{name}:intercept_scaling=3"), &missing).unwrap_err().to_string();
        assert!(message.contains("column `age` is missing"), "{message}");
    }
    Ok(())
}

#[test]
fn without_weigh_rest_a_class_weight_moves_only_its_own_machine() -> Result<()> {
    let data = datasets::iris();
    let scores = |spec: &str| fitted(spec, &data)?.decision_scores(data.features());
    let plain = scores("linear-svc")?;
    let weighted = scores("linear-svc:class_weight=[virginica=9],weigh_rest=false")?;
    assert!(weighted.column(1) == plain.column(1) && weighted.column(2) != plain.column(2));
    Ok(())
}

#[test]
fn normalized_adaboost_changes_no_class() -> Result<()> {
    let data = datasets::iris();
    let normalized = fitted("adaboost:rounds=5,normalize=true", &data)?;
    assert_close(normalized.downcast::<AdaBoostModel<AnyModel>>().unwrap().weights().iter().sum(), 0.75);
    assert_eq!(
        normalized.predict(data.features())?,
        fitted("adaboost:rounds=5", &data)?.predict(data.features())?
    );
    Ok(())
}

#[test]
fn the_members_of_a_forest_merge_into_it() -> Result<()> {
    let data = datasets::iris();
    let model = fitted("forest:trees=2", &data)?;
    let member = |t| model.downcast::<RandomForestModel>().unwrap().member(t);
    let merged = member(0).unwrap().merge(member(1).unwrap())?;
    assert_eq!(merged.predict_proba(data.features())?, model.predict_proba(data.features())?);
    assert!(member(2).is_none());
    Ok(())
}
