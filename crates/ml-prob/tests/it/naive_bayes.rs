use ml_core::conformance::{Check, Subject};
use ml_core::prelude::*;
use ml_core::{Result, datasets};
use ml_prob::naive_bayes::{ColumnModel, Likelihood};
use ml_prob::{BernoulliNb, CategoricalNb, GaussianNb, MultinomialNb, NaiveBayes, NaiveBayesModel};

use crate::{assert_close, assert_refused, fixture, numbers, rng};

fn probabilities(model: &NaiveBayesModel, x: &Features<'_>) -> Vec<f64> {
    model.predict_proba(x).unwrap().into_matrix().into_vec()
}

fn counts() -> Result<Dataset<'static>> {
    let reference = fixture(include_str!("../fixtures/naive_bayes.json"));
    let y: Vec<usize> = (0..45).map(|i| i % 3).collect();
    Dataset::new(Matrix::new(45, 5, numbers(&reference["x"]))?, y)?
        .with_weights(numbers(&reference["weights"]))
}

fn one_of_each() -> NaiveBayes {
    NaiveBayes::new()
        .column("c2", ColumnModel::Categorical)
        .column("c3", ColumnModel::Bernoulli)
        .column("c4", ColumnModel::Multinomial)
        .column("c5", ColumnModel::Multinomial)
}

#[test]
fn every_learner_conforms() {
    const PRIOR_AGAINST_WEIGHT: &str = "the pseudo-counts are set against the total weight";
    Subject::predictor("Gaussian", GaussianNb::new())
        .bad_setting("variance_floor", GaussianNb::new().variance_floor(0.0))
        .bad_setting("priors", GaussianNb::new().priors([(0, 0.5), (1, 0.5)]))
        .bad_setting("priors", GaussianNb::new().priors([(0, 0.5), (1, 0.5), (2, 0.5)]))
        .assert_conforms();
    Subject::predictor("shared", GaussianNb::new().shared_variance(true)).assert_conforms();
    Subject::predictor("categorical", CategoricalNb::new())
        .bad_setting("alpha", CategoricalNb::new().alpha(-1.0))
        .exempt(Check::WeightScale, PRIOR_AGAINST_WEIGHT)
        .assert_conforms();
    Subject::predictor("mixed", NaiveBayes::new()).assert_conforms();
    Subject::predictor("Bernoulli", BernoulliNb::new().threshold(4.0))
        .bad_setting("threshold", BernoulliNb::new().threshold(f64::NAN))
        .exempt(Check::Shift, "the threshold is in the units of the data")
        .exempt(Check::Scale, "the threshold is in the units of the data")
        .exempt(Check::WeightScale, PRIOR_AGAINST_WEIGHT)
        .assert_conforms();
    Subject::predictor("multinomial", MultinomialNb::new())
        .exempt(Check::Shift, "values are counts")
        .exempt(Check::Scale, "values are counts")
        .exempt(Check::WeightScale, PRIOR_AGAINST_WEIGHT)
        .assert_conforms();
}

#[test]
fn probabilities_match_scikit_learn() -> Result<()> {
    let reference = fixture(include_str!("../fixtures/naive_bayes.json"));
    let data = counts()?;
    let models = [
        ("gaussian", GaussianNb::new().fit(&data)?),
        ("priors", GaussianNb::new().priors([(2, 0.1), (0, 0.7), (1, 0.2)]).fit(&data)?),
        ("categorical", CategoricalNb::new().alpha(0.5).fit(&data)?),
        ("bernoulli", BernoulliNb::new().alpha(2.0).threshold(1.0).fit(&data)?),
        ("multinomial", MultinomialNb::new().fit(&data)?),
        ("uniform", MultinomialNb::new().alpha(0.1).uniform_priors().fit(&data)?),
    ];
    for (name, model) in models {
        assert_close(&probabilities(&model, data.features())[..18], &numbers(&reference[name]), 1e-13);
        assert_eq!(NaiveBayesModel::from_bytes(&model.to_bytes()?)?, model);
    }
    Ok(())
}

#[test]
fn mixed_columns_multiply_the_likelihoods_of_each_kind() -> Result<()> {
    let data = counts()?;
    let mixed = one_of_each().fit(&data)?;
    let parts: [(&dyn Fit<Model = NaiveBayesModel>, &[usize]); 4] = [
        (&GaussianNb::new(), &[0]),
        (&CategoricalNb::new(), &[1]),
        (&BernoulliNb::new(), &[2]),
        (&MultinomialNb::new(), &[3, 4]),
    ];
    let mut expected = Matrix::from_fn(45, 3, |_, k| -3.0 * mixed.priors()[k].ln());
    for (learner, columns) in parts {
        let part = data.select_columns(columns)?;
        ml_core::linalg::axpy(
            1.0,
            learner.fit(&part)?.log_joint(part.features())?.as_slice(),
            expected.as_mut_slice(),
        );
    }
    assert_close(mixed.log_joint(data.features())?.as_slice(), expected.as_slice(), 1e-13);
    assert_refused(
        NaiveBayes::new().column("island", ColumnModel::Gaussian).fit(&datasets::penguins()),
        "`island`",
    );
    assert_refused(
        NaiveBayes::new().column("iland", ColumnModel::Categorical).fit(&datasets::penguins()),
        "did you mean",
    );
    Ok(())
}

#[test]
fn merged_batches_equal_one_fit() -> Result<()> {
    // The penguins are sorted by species, so batches lack classes.
    for (learner, data) in
        [(one_of_each(), counts()?), (NaiveBayes::new().shared_variance(true), datasets::penguins())]
    {
        let rows: Vec<usize> = (0..data.n_rows()).collect();
        let batches = rows.chunks(11).map(|rows| data.select_rows(rows)).collect::<Result<Vec<_>>>()?;
        let first = learner.fit(&batches[0])?;
        let merged =
            batches[1..].iter().try_fold(first.clone(), |model, batch| learner.fit(batch)?.merge(&model))?;
        let updated = batches[1..].iter().try_fold(first, |model, batch| model.update(batch))?;
        let whole = probabilities(&learner.fit(&data)?, data.features());
        assert_close(&probabilities(&merged, data.features()), &whole, 1e-12);
        assert_close(&probabilities(&updated, data.features()), &whole, 1e-12);
    }
    let fit = |alpha| MultinomialNb::new().alpha(alpha).fit(&counts()?);
    assert_refused(fit(1.0)?.merge(&fit(2.0)?), "different settings");
    assert_refused(fit(1.0)?.merge(&BernoulliNb::new().fit(&counts()?)?), "`c1`");
    Ok(())
}

#[test]
fn batches_may_bring_their_own_categories_and_classes() -> Result<()> {
    let batch = |sizes: &[&str], classes: &[&str]| {
        Table::new()
            .with_categorical("size", sizes.iter().copied())?
            .with_categorical("class", classes.iter().copied())?
            .dataset("class")
    };
    let first = batch(&["large", "7", "7"], &["b", "b", "c"])?;
    let second = batch(&["2", "7"], &["a", "c"])?;
    let all = batch(&["large", "7", "7", "2", "7"], &["b", "b", "c", "a", "c"])?;
    let as_numbers = Table::new()
        .with_numeric("size", [2.0, 7.0])?
        .with_categorical("class", ["a", "c"])?
        .dataset("class")?;
    let fit = |data| CategoricalNb::new().fit(data);
    for model in [
        fit(&first)?.merge(&fit(&second)?)?,
        fit(&first)?.update(&second)?,
        fit(&first)?.update(&as_numbers)?,
    ] {
        assert_eq!(model.output(), &all.output());
        assert_close(
            &probabilities(&model, all.features()),
            &probabilities(&fit(&all)?, all.features()),
            1e-15,
        );
    }
    Ok(())
}

#[test]
fn a_shared_variance_makes_the_log_odds_linear() -> Result<()> {
    let data = datasets::breast_cancer();
    let x = data.features().to_matrix();
    let shared = GaussianNb::new().shared_variance(true).fit(&data)?;
    let mut slopes = Vec::new();
    let mut intercept = (shared.priors()[1] / shared.priors()[0]).ln();
    for likelihood in shared.likelihoods()? {
        let Likelihood::Gaussian { means, sds, .. } = likelihood else { panic!("a normal") };
        slopes.push((means[1] - means[0]) / sds[0].powi(2));
        intercept -= (means[1].powi(2) - means[0].powi(2)) / (2.0 * sds[0].powi(2));
    }
    let linear: Vec<f64> = x.rows().map(|row| intercept + ml_core::linalg::dot(row, &slopes)).collect();
    assert_close(shared.decision_scores(data.features())?.as_slice(), &linear, 1e-11);

    let line = Matrix::from_fn(3, 30, |i, j| x[(0, j)] + i as f64 * (x[(19, j)] - x[(0, j)]));
    let curved = GaussianNb::new().fit(&data)?.decision_scores(&line.into())?.into_vec();
    assert!((curved[0] - 2.0 * curved[1] + curved[2]).abs() > 1.0);
    Ok(())
}

#[test]
fn a_gap_is_the_column_left_out_and_an_unseen_category_is_a_gap() -> Result<()> {
    let data = counts()?;
    let nan = f64::NAN;
    let without = one_of_each().fit(&data)?;
    let only_first = GaussianNb::new().fit(&data.select_columns(&[0])?)?;
    let expected = probabilities(&only_first, &Features::from_column(&[2.0, 2.0]));
    assert_close(
        &probabilities(
            &without,
            &Features::from_rows(&[[2.0, nan, nan, nan, nan], [2.0, 9.0, nan, nan, nan]]),
        ),
        &expected,
        1e-14,
    );

    let values = [1.0, nan, 3.0, 10.0, 20.0, nan];
    let holed = Dataset::new(Features::from_column(&values), &[0, 0, 0, 1, 1, 2])?;
    let Likelihood::Gaussian { means, sds, .. } = &GaussianNb::new().fit(&holed)?.likelihoods()?[0] else {
        panic!("a normal")
    };
    assert_close(&[&means[..], sds].concat(), &[2.0, 15.0, 8.5, 1.0, 5.0, 55.25f64.sqrt()], 1e-15);
    Ok(())
}

#[test]
fn the_floor_follows_each_column_and_a_lone_row_is_predicted() -> Result<()> {
    for unit in [1.0, 1e-200, 1e200] {
        let rows = [[0.0, 5e9, 0.1], [unit, -5e9, 0.1], [2.0 * unit, 0.0, 0.1], [9.0 * unit, 0.0, 0.1]];
        let data = Dataset::new(Features::from_rows(&rows), &[0, 0, 0, 1])?;
        let model = GaussianNb::new().fit(&data)?;
        assert_eq!(model.predict(data.features())?, *data.target());
        let Likelihood::Gaussian { sds, .. } = &model.likelihoods()?[0] else { panic!("a normal") };
        assert_close(&[sds[0] / unit, sds[1] / unit], &[(2.0f64 / 3.0).sqrt(), 12.5e-9f64.sqrt()], 1e-15);
        assert_eq!(model.likelihoods()?[2], Likelihood::Constant(0.1));
    }
    Ok(())
}

#[test]
fn without_smoothing_zeros_are_exact_and_impossible_rows_are_errors() -> Result<()> {
    let x = Features::from_csr(&[0, 1, 2], &[0, 1], &[2.0, 3.0], 2)?;
    let data = Dataset::new(x.clone(), &["a", "b"])?;
    for model in [MultinomialNb::new().alpha(0.0).fit(&data)?, BernoulliNb::new().alpha(0.0).fit(&data)?] {
        assert_eq!(probabilities(&model, &x), [1.0, 0.0, 0.0, 1.0]);
        assert_refused(
            model.predict(&Features::from_rows(&[[1.0, 0.0], [1.0, 1.0]])),
            "row 2 has probability 0",
        );
    }
    let negative = Features::from_rows(&[[1.0, 0.0], [1.0, -1.0]]);
    assert_refused(MultinomialNb::new().fit(&data)?.predict(&negative), "row 2, column `c2` is -1");
    assert_refused(MultinomialNb::new().fit(&data.with_features(negative)?), "row 2, column `c2` is -1");
    Ok(())
}

#[test]
fn a_fit_to_samples_recovers_the_model() -> Result<()> {
    let data = counts()?;
    let learner = one_of_each().threshold(1.5);
    let model = learner.fit(&data)?;
    let again = learner.fit(&model.sample(60_000, &mut rng(1))?)?;
    assert_close(&probabilities(&again, data.features()), &probabilities(&model, data.features()), 0.03);
    let penguins = NaiveBayes::new().fit(&datasets::penguins())?;
    let drawn = penguins.sample(5, &mut rng(1))?;
    assert_eq!((drawn.features().schema(), &drawn.output()), (penguins.schema(), penguins.output()));
    Ok(())
}

#[test]
fn the_default_pseudo_count_does_not_swamp_light_weights() -> ml_core::Result<()> {
    let data = Dataset::new(Features::from_column(&[3.0, 1.0, 0.0, 0.0]), &["spam", "spam", "ham", "ham"])?;
    let light = data.with_weights([0.25; 4])?;
    let spam = |model: NaiveBayesModel| {
        let loaded = NaiveBayesModel::from_bytes(&model.to_bytes()?)?;
        Ok::<_, ml_core::Error>(loaded.predict_proba(&Features::from_column(&[0.0]))?.of("spam")?[0])
    };
    let learner = BernoulliNb::new();
    assert!((spam(learner.fit(&light)?)? - 0.25).abs() < 1e-15);
    let in_batches = learner.fit(&light.select_rows(&[0])?)?.update(&light.select_rows(&[1, 2, 3])?)?;
    assert!((spam(in_batches)? - 0.25).abs() < 1e-15);
    // A given alpha is in the units of the weights: 1 / 2.5 against 1.5 / 2.5.
    assert!((spam(learner.alpha(1.0).fit(&light)?)? - 0.4).abs() < 1e-15);
    Ok(())
}

#[test]
fn codes_that_training_lacks_get_the_pseudo_count() -> Result<()> {
    let data = Dataset::new(Features::from_column(&[0.0, 0.0, 0.0, 2.0]), &["a", "a", "a", "b"])?;
    let chance_of_a = |model: &NaiveBayesModel| probabilities(model, &Features::from_column(&[1.0]))[0];
    // Among J codes, 1 has the likelihoods 1 / (3 + J) and 1 / (1 + J).
    let posterior = |codes: f64| 3.0 / (3.0 + codes) / (3.0 / (3.0 + codes) + 1.0 / (1.0 + codes));
    for (min_codes, codes) in [(1, 3.0), (5, 5.0)] {
        let model = CategoricalNb::new().min_codes(min_codes).fit(&data)?;
        assert!((chance_of_a(&model) - posterior(codes)).abs() < 1e-15);
    }
    let first = CategoricalNb::new().min_codes(1).fit(&data.select_rows(&[0, 1, 2])?)?;
    let updated = NaiveBayesModel::from_bytes(&first.to_bytes()?)?.update(&data.select_rows(&[3])?)?;
    assert!((chance_of_a(&updated) - posterior(3.0)).abs() < 1e-15);
    for (value, words) in [(-0.5, "holds -0.5"), (-1.0, "holds -1"), (1e15, "number its codes from 0")] {
        let data = Dataset::new(Matrix::from_column(vec![0.0, value]), &["a", "b"])?;
        assert_refused(CategoricalNb::new().min_codes(1).fit(&data), words);
    }
    Ok(())
}

#[test]
fn a_number_stands_for_the_code_of_its_whole_part() -> Result<()> {
    let fit = |x: &[f64]| {
        CategoricalNb::new().min_codes(1).fit(&Dataset::new(Features::from_column(x), &["a", "a", "a", "b"])?)
    };
    let expected =
        probabilities(&fit(&[0.0, 0.0, 1.0, 2.0])?, &Features::from_column(&[0.0, 2.0, 3.0, -1.0]));
    let actual = probabilities(&fit(&[0.2, 0.9, 1.5, 2.7])?, &Features::from_column(&[0.5, 2.99, 3.0, -0.5]));
    assert_eq!(actual, expected);
    Ok(())
}

#[test]
fn deviations_are_exact_in_any_unit_and_after_an_outlier() -> Result<()> {
    // Each class alternates between ±unit about its centre, after one row at `first`.
    const N: usize = 20_002;
    for (centre, unit, first, first_weight) in [
        (0.0, 1.0, 0.0, 1.0),
        (1e12, 1.0, 0.0, 1.0),
        (0.0, 1e-170, 0.0, 1.0),
        (0.0, 1e170, 0.0, 1.0),
        (0.0, 1.0, 1e9, 1e-18),
        (0.0, 1.0, 1e20, 1e-40),
    ] {
        let value = |i: usize| centre + unit * if i < 2 { first } else { [-1.0, 1.0][i / 2 % 2] };
        let weights = Vec::from_iter((0..N).map(|i| if i < 2 { first_weight } else { 1.0 }));
        let x = Matrix::from_fn(N, 2, |i, j| if j == 0 { value(i) } else { (i % 7) as f64 });
        let data = Dataset::new(x, Vec::from_iter((0..N).map(|i| i % 2)))?.with_weights(weights)?;
        let Likelihood::Gaussian { sds, .. } = &GaussianNb::new().fit(&data)?.likelihoods()?[0] else {
            panic!()
        };
        let expected = ((10_000.0 + first_weight * first * first) / (10_000.0 + first_weight)).sqrt();
        assert!(sds.iter().all(|sd| (sd / unit - expected).abs() < 1e-12), "{sds:?} for {unit}");
    }
    Ok(())
}
