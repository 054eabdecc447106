use ml_core::conformance::{Check, Subject};
use ml_core::generate;
use ml_core::split::inner_folds;
use ml_eval::{Calibrated, CalibratedModel, Calibration, Evaluation, Metric, ReliabilityCurve, prelude::*};
use ml_prob::GaussianNb;

use crate::support::{CENTROIDS, Echo, assert_close, assert_refused, fixture, numbers};

#[test]
fn both_maps_equal_scikit_learn_in_any_unit() {
    let case = fixture("calibration");
    let truth: Vec<bool> = numbers(&case["truth"]).iter().map(|&y| y > 0.0).collect();
    for unit in [1.0, 2f64.powi(-40), 2f64.powi(600)] {
        let column = |key: &str| Matrix::from_column(numbers(&case[key]).iter().map(|v| v * unit).collect());
        let data =
            Dataset::new(column("scores"), &truth).unwrap().with_weights(numbers(&case["weights"])).unwrap();
        for (method, key) in [(Calibration::Platt, "platt"), (Calibration::Isotonic, "isotonic")] {
            let by_folds = Calibrated::new(Echo).method(method).fit(&data).unwrap();
            let afterwards = CalibratedModel::from_fitted(Echo.fit(&data).unwrap(), method, &data).unwrap();
            for model in [by_folds, afterwards] {
                let p = model.predict_proba(&column("queries").into()).unwrap();
                assert_close(&p.of(true).unwrap(), &numbers(&case[key]), key);
            }
        }
    }
}

#[test]
fn calibration_cures_overconfidence_on_new_rows() {
    let [train, test] = [0, 1].map(|seed| generate::moons(2000, 0.4, seed).unwrap());
    let stretched = |data: &Dataset| {
        let x = data.features().to_matrix();
        data.with_features(Matrix::from_fn(2000, 2, |i, j| 3.0 * x[(i, j)]).into()).unwrap()
    };
    let train = stretched(&train);
    let test = stretched(&test);
    let raw = Evaluation::new(&CENTROIDS.fit(&train).unwrap(), &test).unwrap();
    let cured = Evaluation::new(&Calibrated::isotonic(CENTROIDS).fit(&train).unwrap(), &test).unwrap();
    let error = |evaluation: &Evaluation| evaluation.reliability_curve(1, 10).unwrap().calibration_error();
    assert!(error(&raw) > 0.15 && error(&cured) < 0.04, "{} and {}", error(&raw), error(&cured));
    assert!(cured.score(Metric::Brier).unwrap() < raw.score(Metric::Brier).unwrap());
}

#[test]
fn separated_scores_give_platts_targets() {
    let data = Dataset::new(Features::from_column(&[-1.0, -1.0, 1.0, 1.0]), &[0, 0, 1, 1]).unwrap();
    let p = Calibrated::new(Echo).folds(2).fit(&data).unwrap().predict_proba(data.features()).unwrap();
    assert_close(&p.of(1).unwrap(), &[0.25, 0.25, 0.75, 0.75], "targets");
    assert_eq!(Calibrated::new(Echo).fit(&data).unwrap().predict_proba(data.features()).unwrap(), p);
}

#[test]
fn bins_of_equal_frequency_keep_ties_together() {
    let truth = [false, false, true, true, true, true];
    let p = [0.1, 0.2, 0.2, 0.2, 0.3, 0.9];
    let curve = ReliabilityCurve::equal_frequency(&truth, &p, 2, None).unwrap();
    let bins: Vec<_> = curve.bins().iter().map(|bin| (bin.weight, bin.observed)).collect();
    assert_eq!(bins, [(4.0, 0.5), (2.0, 1.0)]);
    assert_refused(ReliabilityCurve::equal_width(&[true], &[1.5], 2, None), "row 1 has probability 1.5");
}

#[test]
fn platt_calibration_conforms() {
    Subject::predictor("calibrated", Calibrated::new(CENTROIDS))
        .bad_setting("folds", Calibrated::new(CENTROIDS).folds(1))
        .exempt(Check::Weights, "the copies of a repeated row fall into different folds")
        .exempt(Check::Scale, "distances have units")
        .assert_conforms();
}

#[test]
fn platt_scaling_counts_rows_and_never_reverses_the_scores() {
    let scores = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
    let calibrated = |truth: [bool; 6], weight: f64| {
        let data = Dataset::new(Features::from_column(&scores), &truth).unwrap();
        let data = data.with_weights(vec![weight; 6]).unwrap();
        let model = Calibrated::new(Echo).fit(&data).unwrap();
        let p = model.predict_proba(data.features()).unwrap();
        p.matrix().rows().map(|row| row[1]).collect::<Vec<f64>>()
    };
    let increasing = [false, false, true, false, true, true];
    assert_eq!(calibrated(increasing, 1.0 / 1024.0), calibrated(increasing, 1.0));
    assert!(calibrated(increasing.map(|y| !y), 1.0).iter().all(|p| (p - 0.5).abs() < 1e-12));
}

#[test]
fn an_ensemble_is_the_mean_of_its_folds() {
    let data = generate::moons(90, 0.4, 0).unwrap();
    let mut mean = vec![0.0; 90];
    for split in inner_folds(&data, 3, &Context::new()).unwrap() {
        let (train, test) = split.apply(&data).unwrap();
        let own =
            CalibratedModel::from_fitted(CENTROIDS.fit(&train).unwrap(), Calibration::Platt, &test).unwrap();
        let p = own.predict_proba(data.features()).unwrap().of(1).unwrap();
        mean.iter_mut().zip(p).for_each(|(mean, p)| *mean += p / 3.0);
    }
    let learner = Calibrated::new(CENTROIDS).folds(3).ensemble(true);
    assert_close(
        &learner.fit(&data).unwrap().predict_proba(data.features()).unwrap().of(1).unwrap(),
        &mean,
        "mean",
    );
    assert_refused(learner.clone().keep_classes(true).fit(&data), "keep_classes");

    let with_a_lone_row =
        data.with_target(Vec::from_iter((0..90).map(|i| if i == 0 { 2 } else { i % 2 }))).unwrap();
    assert_eq!(learner.fit(&with_a_lone_row).unwrap().classifiers().count(), 1);
    Subject::predictor("calibrated folds", learner)
        .exempt(Check::Weights, "the copies of a repeated row fall into different folds")
        .exempt(Check::Scale, "distances have units")
        .assert_conforms();
}

#[test]
fn the_class_can_stay_the_classifiers() {
    // The scores are all positive, and the classes part at 3.5.
    let data =
        Dataset::new(Features::from_column(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]), &[0, 0, 0, 1, 1, 1]).unwrap();
    let codes = |keeps: bool| {
        let model = Calibrated::new(Echo).keep_classes(keeps).fit(&data).unwrap();
        model.predict(data.features()).unwrap().labels().unwrap().codes().to_vec()
    };
    assert_eq!([false, true].map(codes), [[0, 0, 0, 1, 1, 1], [1; 6]]);
}

#[test]
fn a_column_that_says_nothing_of_the_class_does_not_spoil_the_maps() -> ml_core::Result<()> {
    // Each row of noise is in every class, so it adds the same large, heavy-tailed term to all log-likelihoods.
    const NOISE_COLUMNS: usize = 300;
    let x = Matrix::from_fn(600, 1 + NOISE_COLUMNS, |i, j| {
        let k = (i / 3) as f64;
        if j == 0 { 4.0 * (i % 3) as f64 + k.sin() } else { (k * j as f64).sin() * (1.0 + k % 5.0) }
    });
    let data = Dataset::new(x, Vec::from_iter((0..600).map(|i| i % 3)))?;
    let data = data.with_groups(&Vec::from_iter((0..600).map(|i| i / 3)))?;
    for method in [Calibration::Platt, Calibration::Isotonic] {
        let model = Calibrated::new(GaussianNb::new()).method(method).fit(&data)?;
        let loss = Evaluation::new(&model, &data)?.score(Metric::LogLoss)?.unwrap();
        assert!(loss < 0.02, "{method:?}: {loss}");
    }
    Ok(())
}

#[test]
fn one_wild_score_does_not_flatten_the_sigmoid() -> ml_core::Result<()> {
    let value = |i: usize| 4.0 * (i % 2) as f64 + (i as f64).sin();
    let rows = |first: f64| {
        let x = Matrix::from_fn(400, 1, |i, _| if i == 0 { first } else { value(i) });
        Dataset::new(x, Vec::from_iter((0..400).map(|i| i % 2)))
    };
    let clean = rows(0.0)?;
    let model =
        CalibratedModel::from_fitted(GaussianNb::new().fit(&clean)?, Calibration::Platt, &rows(1e3)?)?;
    assert!(Evaluation::new(&model, &clean)?.score(Metric::LogLoss)?.unwrap() < 0.05);
    Ok(())
}

#[test]
fn the_order_survives_where_every_probability_rounds_to_the_same() -> ml_core::Result<()> {
    let rows = |shift: f64| {
        let x = Matrix::from_fn(400, 1, |i, _| shift + 4.0 * (i % 2) as f64 + (i as f64).sin());
        Dataset::new(x, Vec::from_iter((0..400).map(|i| i % 2)))
    };
    let shifted = rows(30.0)?;
    let model =
        CalibratedModel::from_fitted(GaussianNb::new().fit(&rows(0.0)?)?, Calibration::Platt, &shifted)?;
    assert_eq!(model.predict(shifted.features())?, *shifted.target());
    Ok(())
}
