//! Categories as means of the target and as frequencies.

use std::sync::Arc;

use ml_core::conformance::Check;
use ml_core::rand::seq::SliceRandom;
use ml_core::split::inner_folds;
use ml_core::{Capabilities, OwnedFeatures, Result};
use ml_ensemble::GradientBoosting;
use ml_preprocess::{CountEncode, TargetEncode, TargetEncodeModel, prelude::*};

use crate::assert_close;
use crate::samples::{assert_survives_saving, codes, labelled, names, subject, uniform, with_codes};

const N: usize = 120;

/// Seven cities with effects of their own.
fn cities() -> (Vec<usize>, Vec<f64>, Dataset<'static>) {
    let city = codes(N, 7, 1);
    let y = Vec::from_iter(city.iter().zip(uniform(N, 2)).map(|(&c, u)| 50.0 + c as f64 + 6.0 * u));
    let data = labelled(&with_codes(Table::new(), "city", &city), y.clone());
    (city, y, data)
}

/// (Σ w y + m prior) / (Σ w + m) over the rows of each row's city that it `may_see`.
fn by_formula(
    city: &[usize],
    y: &[f64],
    w: &[f64],
    m: f64,
    may_see: impl Fn(usize, usize) -> bool,
) -> Vec<f64> {
    let prior = (0..N).map(|k| w[k] * y[k]).sum::<f64>() / w.iter().sum::<f64>();
    let mean = |i: usize| {
        let rows = || (0..N).filter(|&k| city[k] == city[i] && may_see(i, k));
        (rows().map(|k| w[k] * y[k]).sum::<f64>() + m * prior) / (rows().map(|k| w[k]).sum::<f64>() + m)
    };
    (0..N).map(mean).collect()
}

fn training_column(step: &TargetEncode, data: &Dataset) -> Vec<f64> {
    step.fit_transform(data, &Context::new()).unwrap().1.column(0).into_owned()
}

#[test]
fn means_follow_the_formula_at_any_scale_of_the_weights() {
    let (city, y, data) = cities();
    let w = Vec::from_iter((0..N).map(|i| [0.5, 1.5][i % 2]));
    let data = data.with_weights(Vec::from_iter(w.iter().map(|w| w * 1e-3))).unwrap();
    for m in [0.0, 10.0] {
        let found = TargetEncode::new().smoothing(m).fit(&data).unwrap().transform(data.features()).unwrap();
        assert_close(&found.column(0), &by_formula(&city, &y, &w, m, |_, _| true), "means");
    }
}

#[test]
fn automatic_smoothing_is_the_ratio_of_the_variance_components() {
    let (city, y, data) = cities();
    let n = N as f64;
    let own = by_formula(&city, &y, &[1.0; N], 0.0, |_, _| true);
    let overall = y.iter().sum::<f64>() / n;
    let within = y.iter().zip(&own).map(|(y, own)| (y - own).powi(2)).sum::<f64>() / (n - 7.0);
    let between = own.iter().map(|own| (own - overall).powi(2)).sum::<f64>() / 6.0;
    let squared_sizes = city.iter().map(|c| city.iter().filter(|&k| k == c).count()).sum::<usize>() as f64;
    let m = within / ((between - within) / ((n - squared_sizes / n) / 6.0));
    let model = TargetEncode::new().fit(&data).unwrap();
    assert_close(model.smoothing(0), &[m], "smoothing");
    let found = model.transform(data.features()).unwrap();
    assert_close(&found.column(0), &by_formula(&city, &y, &[1.0; N], m, |_, _| true), "means");
    let rescaled = data.with_target(Vec::from_iter(y.iter().map(|y| (y - 1e3) * 1e100))).unwrap();
    assert_close(TargetEncode::new().fit(&rescaled).unwrap().smoothing(0), &[m], "other units");
}

#[test]
fn training_rows_see_only_other_folds_and_earlier_times() {
    let (city, y, plain) = cities();
    let groups = codes(N, 15, 3);
    let times = Vec::from_iter(codes(N, 30, 4).into_iter().map(|t| t as f64));
    let grouped = plain.clone().with_groups(&groups).unwrap();
    let timed = plain.clone().with_times(times.clone()).unwrap();
    let both = grouped.clone().with_times(times.clone()).unwrap();
    let step = TargetEncode::new().smoothing(3.0);
    for data in [&plain, &grouped, &timed, &both] {
        let splits = inner_folds(data, 5, &Context::new().member(0)).unwrap();
        let may_see =
            |i, k| splits.iter().any(|split| split.test().contains(&i) && split.train().contains(&k));
        assert_close(&training_column(&step, data), &by_formula(&city, &y, &[1.0; N], 3.0, may_see), "folds");
    }
    let ordered = step.clone().ordered(true);
    let earlier = by_formula(&city, &y, &[1.0; N], 3.0, |i, k| times[k] < times[i]);
    assert_close(&training_column(&ordered, &timed), &earlier, "ordered by time");
    assert_eq!(training_column(&ordered, &both), training_column(&step, &both));
}

#[test]
fn no_bit_of_a_row_depends_on_the_targets_of_its_group() {
    let (_, y, plain) = cities();
    let groups = codes(N, 15, 3);
    let grouped = plain.clone().with_groups(&groups).unwrap();
    for ordered in [false, true] {
        for (data, groups) in [(&plain, &Vec::from_iter(0..N)), (&grouped, &groups)] {
            let model = TargetEncode::new().ordered(ordered).fit(data).unwrap();
            let encoded =
                |data: &Dataset| model.transform_training(data, &Context::new()).unwrap().to_matrix();
            let before = encoded(data);
            for group in 0..15 {
                let changed = Vec::from_iter((0..N).map(|i| if groups[i] == group { 1e3 } else { y[i] }));
                let after = encoded(&data.clone().with_target(changed).unwrap());
                assert!((0..N).filter(|&i| groups[i] == group).all(|i| after.row(i) == before.row(i)));
            }
        }
    }
}

#[test]
fn rows_of_weight_zero_change_no_training_row() {
    let (_, _, data) = cities();
    let kept = Vec::from_iter((0..N).filter(|i| i % 4 != 0));
    let weighted = data.clone().with_weights(Vec::from_iter((0..N).map(|i| f64::from(i % 4 != 0)))).unwrap();
    for step in [TargetEncode::new(), TargetEncode::new().ordered(true)] {
        let all = training_column(&step, &weighted);
        let expected = training_column(&step, &data.select_rows(&kept).unwrap());
        assert_close(&Vec::from_iter(kept.iter().map(|&i| all[i])), &expected, "without them");
        assert_eq!(training_column(&step, &data.select_rows(&[1]).unwrap()), [data.values().unwrap()[1]]);
    }
}

#[test]
fn classes_gaps_and_few_valued_numbers() {
    let table = |sky: &[Option<&str>], doors: &[f64]| {
        Table::new()
            .with_categorical("sky", sky.to_vec())
            .unwrap()
            .with_numeric("doors", doors.to_vec())
            .unwrap()
    };
    let train = table(&[Some("sun"), Some("sun"), None, None, Some("fog")], &[2.0, 4.0, 4.0, 2.0, 2.0]);
    let new = table(&[Some("sun"), None, Some("hail")], &[4.0, 3.0, f64::NAN]);
    let step = TargetEncode::new().smoothing(0.0);
    let two = labelled(&train, vec!["no", "yes", "yes", "yes", "no"]);
    let model = step.clone().max_distinct(2).fit(&two).unwrap();
    assert_eq!(names(&model), ["sky (mean)", "doors", "doors (mean)"]);
    let found = model.transform(new.features()).unwrap();
    assert_close(&found.column(0), &[0.5, 1.0, 0.6], "sky");
    assert_close(&found.column(2), &[1.0, 0.6, 0.6], "doors");
    let three = labelled(&train, vec!["a", "b", "b", "c", "c"]);
    let model = step.max_classes(2).keep(true).fit(&three).unwrap();
    assert_eq!(names(&model), ["sky", "sky (mean of b)", "sky (mean of c)", "doors"]);
    assert_close(&model.transform(new.features()).unwrap().column(2), &[0.0, 0.5, 0.4], "class c");
}

#[test]
fn untouched_columns_are_shared() {
    let (_, _, data) = cities();
    let x = data.features();
    let idle = TargetEncode::new().min_categories(8).fit_transform(&data, &Context::new()).unwrap().1;
    assert_eq!(idle.schema(), x.schema());
    let kept = CountEncode::new().keep(true).fit(&data).unwrap().transform(x).unwrap();
    assert!([idle, kept].iter().all(|out| Arc::ptr_eq(&out.shared_column(0), &x.shared_column(0))));
}

#[test]
fn boosted_trees_learn_nothing_from_the_encoding_of_noise() {
    const ROWS: usize = 3000;
    let trees = GradientBoosting::new().rounds(30);
    let error = |model: &dyn Predict, x: &Features, y: &[f64]| {
        let predicted = model.predict(x).unwrap();
        // In units of the variance of a uniform variable.
        12.0 * predicted.values().unwrap().iter().zip(y).map(|(p, y)| (p - y).powi(2)).sum::<f64>()
            / ROWS as f64
    };
    let fixed = TargetEncode::new().smoothing(1.0);
    for count in [3, 50, 1000] {
        let [train, new] = [0, 2].map(|stream| {
            labelled(
                &with_codes(Table::new(), "code", &codes(ROWS, count, stream)),
                uniform(ROWS, stream + 1),
            )
        });
        let y = train.values().unwrap();
        let training_error =
            |x: &Features| error(&trees.fit(&train.with_features(x.clone()).unwrap()).unwrap(), x, y);
        for step in [TargetEncode::new(), fixed.clone(), fixed.clone().ordered(true)] {
            let mut column = training_column(&step, &train);
            let encoded = training_error(&Features::from_column(&column));
            column.shuffle(&mut Context::new().rng(9));
            let shuffled = training_error(&Features::from_column(&column));
            assert!(encoded > shuffled - 0.02, "{count} codes, {step:?}: {encoded} against {shuffled}");
            let model = step.clone().then(trees.clone()).fit(&train).unwrap();
            let on_new = error(&model, new.features(), new.values().unwrap());
            assert!((on_new - 1.0).abs() < 0.06, "{count} codes, {step:?}: {on_new} on new rows");
        }
        if count == 1000 {
            let leaky = fixed.fit(&train).unwrap().transform(train.features()).unwrap();
            assert!(training_error(&leaky) < 0.75);
        }
    }
}

/// Gives the training rows means that include their own targets.
struct Leaky(TargetEncode);

impl Fit for Leaky {
    type Model = TargetEncodeModel;

    fn fit_with(&self, data: &Dataset, context: &Context) -> Result<TargetEncodeModel> {
        self.0.fit_with(data, context)
    }

    fn fit_transform(&self, data: &Dataset, context: &Context) -> Result<(TargetEncodeModel, OwnedFeatures)> {
        let model = self.fit_with(data, context)?;
        let features = model.transform(data.features())?;
        Ok((model, features))
    }

    fn capabilities(&self) -> Capabilities {
        self.0.capabilities()
    }
}

#[test]
fn the_encoders_conform_and_a_leaky_one_does_not() {
    let fixed = TargetEncode::new().smoothing(1.0);
    subject("target-encode", TargetEncode::new())
        .bad_setting("folds", fixed.clone().folds(1))
        .assert_conforms();
    subject("fixed", fixed.clone()).assert_conforms();
    subject("ordered", fixed.clone().ordered(true).max_distinct(5).keep(true)).assert_conforms();
    subject("count-encode", CountEncode::new()).assert_conforms();
    let failed = Vec::from_iter(subject("leaky", Leaky(fixed)).failures().into_iter().map(|own| own.check));
    assert_eq!(failed, [Check::Leakage]);
    let (_, _, data) = cities();
    assert_survives_saving(&CountEncode::new().fit(&data).unwrap(), &data);
    assert_survives_saving(&TargetEncode::new().fit(&data).unwrap(), &data);
    let classes = data.with_target(codes(N, 3, 5)).unwrap();
    assert_survives_saving(&TargetEncode::new().smoothing(1.0).fit(&classes).unwrap(), &classes);
}

#[test]
fn a_category_of_one_row_or_group_is_as_an_unseen_one() {
    let table = |sky: &[Option<&str>]| Table::new().with_categorical("sky", sky.to_vec()).unwrap();
    let train = crate::unlabelled(&table(&[Some("sun"), Some("sun"), None, None, Some("fog")]));
    let train = train.with_weights([1.0, 2.0, 3.0, 3.0, 1.0]).unwrap();
    let new = table(&[Some("sun"), None, Some("fog"), Some("hail")]);
    let shares = |data: &Dataset| CountEncode::new().fit(data).unwrap().transform(new.features()).unwrap();
    assert_close(&shares(&train).column(0), &[0.3, 0.6, 0.0, 0.0], "rows");
    assert_close(
        &shares(&train.with_groups(&[1, 2, 3, 3, 1]).unwrap()).column(0),
        &[0.3, 0.0, 0.0, 0.0],
        "groups",
    );
}

#[test]
fn smoothing_by_category_is_its_variance_among_the_rows_that_may_be_seen() {
    let (city, y, data) = cities();
    let moments = |values: &[f64]| {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        (mean, values.iter().map(|v| (v - mean).powi(2)).sum::<f64>() / values.len() as f64)
    };
    let (prior, whole) = moments(&y);
    let shrunk = |i: usize, rows: &[usize]| {
        let own = Vec::from_iter(rows.iter().filter(|&&k| city[k] == city[i]).map(|&k| y[k]));
        let (mean, variance) = moments(&own);
        let kept = own.len() as f64 * whole / (own.len() as f64 * whole + variance);
        kept * mean + (1.0 - kept) * prior
    };
    let step = TargetEncode::new().by_category(true);
    let all = Vec::from_iter(0..N);
    let model = TargetEncodeModel::from_bytes(&step.fit(&data).unwrap().to_bytes().unwrap()).unwrap();
    let expected = Vec::from_iter((0..N).map(|i| shrunk(i, &all)));
    assert_close(&model.transform(data.features()).unwrap().column(0), &expected, "new rows");
    let mut expected = vec![0.0; N];
    for split in inner_folds(&data, 5, &Context::new().member(0)).unwrap() {
        split.test().iter().for_each(|&i| expected[i] = shrunk(i, split.train()));
    }
    assert_close(
        &model.transform_training(&data, &Context::new()).unwrap().column(0),
        &expected,
        "training rows",
    );
}
