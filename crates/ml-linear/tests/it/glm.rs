//! Penalties, storage, units and offsets of generalised linear models.

use ml_core::structure::{self, Structure};
use ml_core::{Column, Schema};
use ml_linear::{Family, Glm, GlmModel, Link, Offset, OffsetModel, prelude::*};

use crate::*;

/// Two numeric columns, a categorical one for each of `sizes`, and counts that depend on them.
fn portfolio(n_rows: usize, sizes: &[usize]) -> Dataset<'static> {
    let mut rng = Context::new().rng(0);
    let mut columns = Vec::from_iter((0..2).map(|seed| random_matrix(n_rows, 1, 0.8, seed).into_vec()));
    let mut schema = vec![Column::numeric("a"), Column::numeric("b")];
    for (j, &size) in sizes.iter().enumerate() {
        columns.push((0..n_rows).map(|_| rng.random_range(0..size) as f64).collect());
        schema.push(Column::categorical(format!("f{j}"), (0..size).map(|level| format!("l{level}"))));
    }
    let mean = |i: usize| (0.7 * columns[0][i] + 0.4 * (columns[2][i] % 3.0)).exp();
    let y = Vec::from_iter((0..n_rows).map(|i| (2.0 * mean(i) * rng.random::<f64>()).round()));
    let x =
        Features::from_columns(n_rows, columns).unwrap().with_schema(Schema::new(schema).unwrap()).unwrap();
    weighted(Dataset::new(x, y).unwrap())
}

/// Checks the optimality conditions of a `model` with a log link and a variance of this `power`, by plain loops.
#[track_caller]
fn assert_optimal(model: &GlmModel, data: &Dataset, power: f64, l1: f64, l2: f64) {
    assert!(model.report().unwrap().converged(), "{:?}", model.report().unwrap().stop_reason());
    let x = data.features();
    let each = predictions(model, x).into_iter().zip(data.values().unwrap()).zip(data.weights().unwrap());
    let total = data.total_weight();
    let residuals =
        Vec::from_iter(each.map(|((mean, y), w)| w / total * (y - mean) * mean.powf(1.0 - power)));
    let mut pulls = Vec::new();
    let mut coefficients = Vec::new();
    let mut slopes = model.coefficients().into_iter();
    for j in 0..x.n_columns() {
        let column = x.column(j);
        let Some(levels) = x.schema().categories(j) else {
            let sd = ml_core::linalg::Moments::of(&column, data.weights()).sd();
            pulls.push(ml_core::linalg::dot(&column, &residuals) / if sd > 0.0 { sd } else { 1.0 });
            coefficients.push(slopes.next().unwrap() * sd);
            continue;
        };
        let mut sums = vec![None; levels.len()];
        column.iter().zip(&residuals).for_each(|(&code, own)| *sums[code as usize].get_or_insert(0.0) += own);
        for sum in sums.into_iter().flatten() {
            pulls.push(sum);
            coefficients.push(slopes.next().unwrap());
        }
    }
    pulls.push(residuals.iter().sum());
    assert_kkt(&pulls, &coefficients, l1, l2, 1e-7);
}

#[test]
fn penalised_fits_meet_the_optimality_conditions() {
    let narrow = portfolio(3000, &[3, 2, 40, 11]);
    let many_levels = portfolio(6000, &[70_000, 3]);
    let terms = random_matrix(400, 2200, 0.02, 0);
    let counts = Vec::from_iter(response(&terms).iter().map(|score| (1.0 + score).exp().floor()));
    let wide = weighted(Dataset::new(sparse(&terms), counts).unwrap());
    for (data, alphas) in [(&narrow, &[1e-6, 1e-3, 0.1][..]), (&many_levels, &[1e-3]), (&wide, &[0.05])] {
        for (family, power) in [(Family::Poisson, 1.0), (Family::Tweedie, 1.5)] {
            for (&alpha, ratio) in alphas.iter().flat_map(|alpha| [(alpha, 0.0), (alpha, 0.5), (alpha, 1.0)])
            {
                let model = Glm::new().family(family).alpha(alpha).l1_ratio(ratio).fit(data).unwrap();
                assert_optimal(&model, data, power, alpha * ratio, alpha * (1.0 - ratio));
                assert!(ratio < 1.0 || alpha < 0.01 || model.coefficients().contains(&0.0));
            }
        }
    }
}

#[test]
fn predictions_depend_on_neither_units_nor_storage() {
    let data = portfolio(700, &[3, 8]);
    let x = data.features();
    let with_schema =
        |x: OwnedFeatures| data.with_features(x.with_schema(data.features().schema().clone()).unwrap());
    let changed =
        |j: usize| Vec::from_iter(x.column(j).iter().map(|&v| [1e9 * v + 3e12, 1e-12 * v, v, v][j]));
    let rescaled = with_schema(Features::from_columns(700, (0..4).map(changed)).unwrap()).unwrap();
    let stored_sparse = with_schema(sparse(&x.to_matrix())).unwrap();
    for family in [Family::Gaussian, Family::Poisson, Family::Tweedie, Family::NegativeBinomial] {
        for (alpha, ratio) in [(0.0, 0.0), (0.05, 0.0), (0.01, 1.0)] {
            let glm = Glm::new().family(family).alpha(alpha).l1_ratio(ratio);
            let answers = |data: &Dataset| predictions(&glm.fit(data).unwrap(), data.features());
            assert_close(&answers(&rescaled), &answers(&data), 1e-7);
            assert_close(&answers(&stored_sparse), &answers(&data), 1e-7);
        }
    }
}

#[test]
fn categories_give_what_their_indicators_do_and_the_same_bytes_on_any_threads() {
    let data = portfolio(40_000, &[3, 30]);
    let x = data.features().to_matrix();
    let indicator = |i: usize, j: usize| match j {
        0 | 1 => x[(i, j)],
        2 | 3 => f64::from(x[(i, 2)] == (j - 1) as f64),
        _ => f64::from(x[(i, 3)] == (j - 3) as f64),
    };
    let expanded = data.with_features(Matrix::from_fn(40_000, 33, indicator).into()).unwrap();
    let glm = Glm::new().family(Family::Poisson).errors(ml_linear::StandardErrors::Hc3);
    let figures =
        |model: GlmModel| [model.coefficients(), model.summary().unwrap().coefficients().standard_errors()];
    assert_close(
        &figures(glm.fit(&data).unwrap()).concat(),
        &figures(glm.fit(&expanded).unwrap()).concat(),
        1e-9,
    );
    let bytes = |threads: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| glm.fit(&data).unwrap().to_bytes().unwrap())
    };
    assert!(bytes(1) == bytes(3));
}

#[test]
fn an_unseen_level_gets_the_mean_effect() {
    let table = Table::new().with_categorical("kind", ["a", "b", "b", "b"]).unwrap();
    let data = Dataset::new(table.features().clone(), &[1.0, 15.0, 16.0, 17.0]).unwrap();
    let model = Glm::new().family(Family::Gamma).fit(&data).unwrap();
    let new = Table::new().with_categorical("kind", ["z", "a"]).unwrap();
    assert_close(&predictions(&model, new.features()), &[8.0, 1.0], 1e-9);
}

#[test]
fn the_structure_gives_the_predictions() {
    let data = portfolio(300, &[3, 5]);
    let model = Glm::new().family(Family::Poisson).fit(&data).unwrap();
    let Structure::Chain(steps, last) = model.structure() else { panic!("no chain") };
    let Structure::Linear(linear) = last.structure() else { panic!("not linear") };
    assert_eq!(
        (steps[0].sources().unwrap(), &linear.link),
        (vec![vec![0], vec![1], vec![2], vec![3]], &structure::Link::Log)
    );
    let score =
        |row: &[f64]| (0..4).map(|j| linear.weights[(0, j)] * (row[j] - linear.centre[j])).sum::<f64>();
    let effects = steps[0].transform(data.features()).unwrap().to_matrix();
    let means = Vec::from_iter(effects.rows().map(|row| (linear.at_centre[0] + score(row)).exp()));
    assert_close(&means, &predictions(&model, data.features()), 1e-12);
}

#[test]
fn an_offset_is_added_on_the_scale_of_every_link() {
    let x = random_matrix(200, 3, 1.0, 0);
    let y = Vec::from_iter(
        response(&x).iter().enumerate().map(|(i, own)| 0.5 + 0.05 * own + 0.1 * (i % 2) as f64),
    );
    let shrunk = Matrix::from_fn(200, 3, |i, j| x[(i, j)] * if j == 2 { 0.05 } else { 1.0 });
    let data = Dataset::new(&shrunk, y).unwrap();
    let plain = data.select_columns(&[0, 1]).unwrap().with_offsets(shrunk.column(2)).unwrap();
    for family in [Family::Gaussian, Family::Binomial, Family::Gamma] {
        for &link in family.links() {
            let glm = Glm::new().family(family).link(link);
            let scores = glm.fit(&plain).unwrap().decision_scores(plain.features()).unwrap();
            let expected = Vec::from_iter((0..200).map(|i| link.mean(scores[(i, 0)] + shrunk[(i, 2)])));
            let bytes = Offset::column(glm, "c3").fit(&data).unwrap().to_bytes().unwrap();
            let model = OffsetModel::<GlmModel>::from_bytes(&bytes).unwrap();
            assert!(model.link() == link && model.report().unwrap().converged(), "{family:?}, {link:?}");
            assert_close(&predictions(&model, data.features()), &expected, 1e-12);
        }
    }
}

#[test]
fn two_classes_are_logistic_regression() {
    let data = datasets::breast_cancer().select_columns(&[0, 1, 4]).unwrap();
    let logistic =
        ml_linear::LogisticRegression::new().penalty(ml_linear::Penalty::None).tol(1e-12).fit(&data).unwrap();
    let model = Glm::new().family(Family::Binomial).link(Link::Logit).fit(&data).unwrap();
    let chances =
        |model: &dyn Predict| model.predict_proba(data.features()).unwrap().into_matrix().into_vec();
    assert_close(&chances(&model), &chances(&logistic), 1e-9);
    assert_close(&[model.summary().unwrap().aic()], &[logistic.summary().unwrap().aic()], 1e-10);
}

#[test]
fn counts_that_vary_less_than_the_poisson_have_no_dispersion() {
    let data = Dataset::new(Features::from_column(&[0.0, 0.0, 1.0, 1.0]), &[4.0, 5.0, 9.0, 10.0]).unwrap();
    let model = Glm::new().family(Family::NegativeBinomial).fit(&data).unwrap();
    assert_eq!(model.negative_binomial_dispersion(), Some(0.0));
    assert_close(&predictions(&model, data.features()), &[4.5, 4.5, 9.5, 9.5], 1e-9);
}

#[test]
fn least_squares_and_logistic_regression_take_an_offset_as_their_families_do() {
    let x = random_matrix(700, 3, 1.0, 0);
    let values = weighted(Dataset::new(&x, response(&x)).unwrap());
    let classes =
        Dataset::new(&x, Vec::from_iter((0..700).map(|i| x[(i, 0)] + 2.0 * x[(i / 2, 1)] > 0.5))).unwrap();
    let errors = ml_linear::StandardErrors::Hc3;
    let figures = |summary: &ml_linear::FitSummary, scores: Matrix| {
        let fit = vec![summary.deviance(), summary.null_deviance(), summary.aic()];
        [summary.coefficients().standard_errors(), fit, scores.into_vec()].concat()
    };
    let of_glm = |family: Family, data: &Dataset| {
        let model = Offset::column(Glm::new().family(family).errors(errors), "c3").fit(data).unwrap();
        figures(&model.inner().summary().unwrap(), model.decision_scores(data.features()).unwrap())
    };
    let ols = Offset::column(ml_linear::Ols::new().errors(errors), "c3").fit(&values).unwrap();
    let found = figures(&ols.inner().summary().unwrap(), ols.decision_scores(values.features()).unwrap());
    assert_close(&found, &of_glm(Family::Gaussian, &values), 1e-9);

    let logistic =
        ml_linear::LogisticRegression::new().penalty(ml_linear::Penalty::None).tol(1e-12).errors(errors);
    let model = Offset::column(logistic, "c3").fit(&classes).unwrap();
    let found =
        figures(&model.inner().summary().unwrap(), model.decision_scores(classes.features()).unwrap());
    assert_close(&found, &of_glm(Family::Binomial, &classes), 1e-9);
}
