//! Intervals and sets, from `conformal`, `auto` and the linear models.

use ml_catalog::{AnyLearner, AnyModel, prelude::*};
use ml_core::rand::RngExt;
use ml_core::split::inner_hold_out;
use ml_core::{Result, datasets, generate};
use ml_eval::{Baseline, Conformal, ConformalMethod, Coverage};
use ml_linear::{BayesianLinearModel, IntervalKind, OlsModel};

/// The model as it is after saving and loading.
fn fitted(spec: &str, data: &Dataset) -> AnyModel {
    let model = AnyLearner::parse(spec).unwrap().with_automatic_preparation().fit(data).unwrap();
    AnyModel::from_bytes(&model.to_bytes().unwrap()).unwrap()
}

/// y follows the first column, and its noise is ten times as large where the second is above ½.
fn unevenly_noisy(n_rows: usize, seed: u64) -> Dataset<'static> {
    let mut rng = Context::new().with_seed(seed).rng(0);
    let x = Matrix::from_fn(n_rows, 2, |_, _| rng.random());
    let value = |row: &[f64]| {
        20.0 + 5.0 * row[0] + rng.random_range(-1.0..1.0) * if row[1] > 0.5 { 5.0 } else { 0.5 }
    };
    let y = Vec::from_iter(x.rows().map(value));
    Dataset::new(x, y).unwrap()
}

#[track_caller]
fn assert_covers(model: &AnyModel, test: &Dataset, level: f64, spec: &str) -> Coverage {
    let found = Coverage::of(model, test, level).unwrap();
    assert!((found.coverage - level).abs() < 0.04, "{spec}: {found:?}");
    found
}

#[test]
fn a_split_takes_the_textbook_score_at_every_level() -> Result<()> {
    let data = unevenly_noisy(160, 0);
    let model = Conformal::new(Baseline::new()).method(ConformalMethod::Split).fit(&data)?;
    let (training, held) = inner_hold_out(&data, 0.25, &Context::new())?.apply(&data)?;
    let mean = training.values()?.iter().sum::<f64>() / 120.0;
    let mut errors = Vec::from_iter(held.values()?.iter().map(|y| (y - mean).abs()));
    errors.sort_by(f64::total_cmp);
    for percent in 1..=97usize {
        let (lower, upper) = model.predict_interval(data.features(), percent as f64 / 100.0)?[0];
        let expected = errors[(41 * percent).div_ceil(100) - 1];
        assert!(
            (upper - mean - expected).abs() < 1e-12 && (mean - lower - expected).abs() < 1e-12,
            "{percent}"
        );
    }
    let refusal = model.predict_interval(data.features(), 0.98).unwrap_err().to_string();
    assert!(refusal.contains("needs 49 held-out rows") && refusal.contains("worth of 40"), "{refusal}");
    assert!(refusal.ends_with("at most 0.9756"), "{refusal}");
    for level in [0.0, 1.0, 90.0, f64::NAN] {
        assert!(model.predict_interval(data.features(), level).unwrap_err().to_string().contains("`level`"));
    }
    Ok(())
}

#[test]
fn many_scores_are_thinned_without_narrowing_an_interval() -> Result<()> {
    let data = unevenly_noisy(80_000, 0);
    let model = Conformal::new(Baseline::new()).method(ConformalMethod::Split).adaptive(false).fit(&data)?;
    assert!(model.to_bytes()?.len() < 16_000);
    let (_, held) = inner_hold_out(&data, 0.25, &Context::new())?.apply(&data)?;
    for level in [0.1, 0.5, 0.9, 0.99, 0.9999] {
        let excess = Coverage::of(&model, &held, level)?.coverage - level;
        assert!((0.0..=0.01 * (1.0 - level) + 1e-4).contains(&excess), "{level}: {excess}");
    }
    Ok(())
}

#[test]
fn intervals_cover_and_widen_where_the_noise_is() -> Result<()> {
    let training = unevenly_noisy(4000, 0);
    let test = unevenly_noisy(4000, 1);
    let one_width =
        assert_covers(&fitted("conformal:base=ridge,adaptive=false", &training), &test, 0.9, "plain");
    for spec in ["conformal", "conformal:base=ridge,method=split,fraction=0.5", "auto:members=ridge/tree"] {
        let model = fitted(spec, &training);
        assert_covers(&model, &test, 0.5, spec);
        assert!(assert_covers(&model, &test, 0.9, spec).size < 0.85 * one_width.size, "{spec}");
        let ends = model.predict_interval(&Features::from_rows(&[[0.5, 0.25], [0.5, 0.75]]), 0.9)?;
        assert!(ends[1].1 - ends[1].0 > 3.0 * (ends[0].1 - ends[0].0), "{spec}: {ends:?}");
        assert!(model.predict_set(test.features(), 0.9).unwrap_err().to_string().contains("intervals"));
    }
    assert_covers(&fitted("log-target:base=[conformal:base=ridge]", &training), &test, 0.9, "log-target");
    Ok(())
}

#[test]
fn the_predictions_are_those_of_the_base() -> Result<()> {
    let data = datasets::penguins();
    let [wrapped, bare] =
        ["conformal:base=[forest:trees=5]", "forest:trees=5"].map(|spec| fitted(spec, &data));
    assert_eq!(wrapped.predict_proba(data.features())?, bare.predict_proba(data.features())?);
    Ok(())
}

#[test]
fn sets_cover_and_hold_the_prediction() -> Result<()> {
    let training = generate::moons(3000, 0.6, 0)?;
    let test = generate::moons(3000, 0.6, 1)?;
    for spec in [
        "conformal:base=logistic",
        "conformal:base=logistic,sets=aps,method=split",
        "conformal:base=linear-svc",
        "threshold:base=[conformal:base=logistic]",
        "minimum-risk:base=[conformal:base=logistic]",
        "auto:members=logistic",
    ] {
        let model = fitted(spec, &training);
        assert!(assert_covers(&model, &test, 0.9, spec).size < 1.6, "{spec}");
        assert_eq!(Coverage::of(&model, &test, 0.1)?.size, 1.0, "{spec}");
    }
    Ok(())
}

#[test]
fn sets_of_many_classes_take_the_likeliest_first() -> Result<()> {
    let y =
        Vec::from_iter([(0, 50), (1, 30), (2, 15), (3, 5)].into_iter().flat_map(|(class, n)| vec![class; n]));
    let data = Dataset::new(Features::from_column(&[0.0; 100]), y)?;
    for spec in ["conformal:base=baseline", "conformal:base=baseline,sets=aps"] {
        let model = fitted(spec, &data);
        for (level, size) in [(0.4, 1), (0.7, 2), (0.9, 3), (0.97, 4)] {
            let sets = model.predict_set(data.features(), level)?;
            assert_eq!(sets.flags(0), [0, 1, 2, 3].map(|class| class < size), "{spec} at {level}");
        }
    }
    Ok(())
}

#[test]
fn weights_decide_which_rows_are_covered() -> Result<()> {
    let data = unevenly_noisy(4000, 0);
    let weights = Vec::from_iter(data.features().column(1).iter().map(|&x| if x > 0.5 { 1e-3 } else { 1.0 }));
    let weighted = data.with_weights(weights)?;
    let model = fitted("conformal:base=ridge,adaptive=false", &weighted);
    assert!(assert_covers(&model, &weighted, 0.9, "weighted").size < 1.0);
    Ok(())
}

#[test]
fn errors_are_measured_on_new_groups_and_later_rows() -> Result<()> {
    // Runs of ten rows share a value, so a row's neighbours give it away.
    let mut rng = Context::new().rng(0);
    let y = Vec::from_iter((0..60).flat_map(|_| [rng.random::<f64>(); 10]));
    let groups = Vec::from_iter((0..600).map(|i| i / 10));
    let times = Vec::from_iter(groups.iter().map(|&group| f64::from(group)));
    let data = Dataset::new(Matrix::from_column(times.clone()), y)?;
    for spec in ["conformal:base=[knn:k=1]", "conformal:base=[knn:k=1],method=split"] {
        let width = |data: &Dataset| Coverage::of(&fitted(spec, data), data, 0.8).unwrap().size;
        assert_eq!(width(&data), 0.0);
        assert!(width(&data.clone().with_groups(&groups)?) > 0.3, "{spec}");
        assert!(width(&data.clone().with_times(times.clone())?) > 0.3, "{spec}");
    }
    Ok(())
}

#[test]
fn linear_models_give_their_own_through_a_pipeline() -> Result<()> {
    let data = datasets::diabetes();
    let ols = fitted("standardize+ols", &data);
    let own = ols.downcast::<OlsModel>().unwrap();
    let expected = own.intervals(&ols.transform(data.features())?, IntervalKind::Observation, 0.8)?;
    assert_eq!(ols.predict_interval(data.features(), 0.8)?, expected);

    let bayesian = fitted("bayesian-linear", &data);
    let own = bayesian.downcast::<BayesianLinearModel>().unwrap();
    let sd = own.predictive_variance(&bayesian.transform(data.features())?)?[0].sqrt();
    let (lower, upper) = bayesian.predict_interval(data.features(), 0.95)?[0];
    assert!(((upper - lower) / sd - 2.0 * 1.959_963_984_540_054).abs() < 1e-9);
    assert_covers(&bayesian, &data, 0.9, "bayesian-linear");
    Ok(())
}

#[test]
fn an_ensemble_of_version_1_says_why_it_has_none() -> Result<()> {
    let model = AnyModel::load(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/models/auto.model"))?;
    let again = AnyModel::from_bytes(&model.to_bytes()?)?;
    let refusal = again.predict_set(datasets::penguins().features(), 0.9).unwrap_err();
    assert!(refusal.to_string().ends_with("fit it again"), "{refusal}");
    Ok(())
}
