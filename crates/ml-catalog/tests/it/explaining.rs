//! Every entry's Shapley values sum to its real output, on the scale that is stated.

use ml_catalog::ml_explain::{Explainer, Explanation, Method, Reference, Scale};
use ml_catalog::{AnyLearner, AnyModel, prelude::*};
use ml_core::rand::RngExt;
use ml_core::read::Reader;
use ml_core::{Classes, Labels, Remedy};

/// Numbers, categories, dates and text, with missing values. New rows have an unseen category.
fn table(n_rows: usize, is_new: bool) -> Table {
    let mut rng = Context::new().rng(u64::from(is_new));
    let mut text = "size,price,shop,day,note,cost,age,rank\n".to_owned();
    for i in 0..n_rows {
        let [size, price, cost, age]: [u32; 4] = std::array::from_fn(|_| rng.random_range(1..60));
        let price = if i % 7 == 3 { String::new() } else { price.to_string() };
        let shop = if is_new && i == 1 { "new" } else { ["east", "north", "west", ""][i * 5 % 11 % 4] };
        let day = format!("{}-{:02}-{:02}", 2019 + i % 4, 1 + i % 11, 1 + i % 27);
        let note =
            format!("{} parcel {}", ["late", "quick", "torn"][size as usize / 20], ["again", "today"][i % 2]);
        let note = if i % 9 == 2 { "" } else { &note };
        text += &format!("{size},{price},{shop},{day},{note},{cost},{age},{}\n", i % 5);
    }
    Reader::new().text("note").read_bytes(text.as_bytes()).unwrap()
}

/// A value, two classes, four, two of three, and three of four.
fn targets(x: &Features) -> Vec<Target> {
    let values = Vec::from_iter(
        x.column(0).iter().zip(x.column(5).iter()).map(|(a, b)| 1.0 + a + (a * b).sqrt() / 2.0),
    );
    let classes = |count: i64, codes: &[u32]| {
        let code = |value: &f64| codes[((value / 75.0 * codes.len() as f64) as usize).min(codes.len() - 1)];
        Labels::from_codes(Classes::new(0..count), values.iter().map(code).collect()).unwrap().into()
    };
    vec![
        values.clone().into(),
        classes(2, &[0, 1]),
        classes(4, &[0, 1, 2, 3]),
        classes(3, &[0, 2]),
        classes(4, &[0, 2, 3]),
    ]
}

/// The learner for an entry, with a step in front of a tree, and little work for the slow ones.
fn spec_of(name: &str) -> String {
    match name {
        "auto" => "auto:effort=0.05".to_owned(),
        "symmetric-boosting" | "gradient-boosting" => format!("{name}:rounds=15"),
        "forest" | "extra-trees" => format!("{name}:trees=8"),
        "mlp" => "mlp:epochs=5".to_owned(),
        _ if AnyLearner::parse(name).unwrap().is_step() => format!("{name}+tree"),
        _ => name.to_owned(),
    }
}

fn learner(spec: &str) -> AnyLearner {
    AnyLearner::parse(spec).unwrap().with_automatic_preparation()
}

/// The model's own answer for each row and score, beside what the explanation makes of it.
fn assert_sums(model: &AnyModel, x: &Features, explanation: &Explanation, place: &str) {
    let scores = explanation.scores();
    let code =
        |k: usize| model.output().classes().unwrap().require(scores.class(k).unwrap()).unwrap() as usize;
    let predicted = model.predict(x).unwrap();
    let probabilities = model.predict_proba(x).map(|own| own.into_matrix());
    let margins = model.decision_scores(x);
    for i in 0..x.n_rows() {
        let outputs = Vec::from_iter((0..scores.count()).map(|k| explanation.output(k, i)));
        let mut softmax = outputs.clone();
        softmax.extend((outputs.len() == 1).then_some(0.0));
        ml_core::linalg::softmax_in_place(&mut softmax);
        for (k, &output) in outputs.iter().enumerate() {
            let (found, real) = match scores.scale() {
                Scale::Value => (output, predicted.matrix().unwrap()[(i, k)]),
                Scale::Log => (output.exp(), predicted.matrix().unwrap()[(i, k)]),
                Scale::Probability => (output, probabilities.as_ref().unwrap()[(i, code(k))]),
                Scale::LogOdds => (softmax[k], probabilities.as_ref().unwrap()[(i, code(k))]),
                Scale::Vote => {
                    (output, f64::from(predicted.labels().unwrap().codes()[i] as usize == code(k)))
                }
                _ => {
                    (output, margins.as_ref().map(|own| own[(i, code(k).min(own.n_columns() - 1))]).unwrap())
                }
            };
            // Symmetric boosting and the networks add in single precision.
            let is_single = ["symmetric", "auto", "mlp", "tabular"].iter().any(|name| place.contains(name));
            let tolerance = if is_single { 1e-5 } else { 1e-9 } * real.abs().max(1.0);
            assert!(
                (found - real).abs() < tolerance,
                "{place}, row {i}: {found}, not {real}; {}",
                explanation.legend()
            );
        }
    }
}

fn check(spec: &str, data: &Dataset, x: &Features) -> Option<Method> {
    let model = AnyModel::from_bytes(&learner(spec).fit(data).ok()?.to_bytes().unwrap()).unwrap();
    model.predict(x).ok()?;
    let place = format!("{spec} for {:?}", data.labels().ok().map(Labels::present_codes));
    let plain = Explainer::new(&model).permutations(4);
    let background = data.features().select_rows(&[3, 11, 20]).unwrap();
    let mut methods = Vec::new();
    for explainer in [plain.clone(), plain.clone().background(&background), plain.on_answers(true)] {
        let prepared = explainer.prepare(x).unwrap_or_else(|error| panic!("{place}: {error}"));
        let explanation = prepared.explain(x).unwrap_or_else(|error| panic!("{place}: {error}"));
        assert_sums(&model, x, &explanation, &place);
        let alone = prepared.explain(&x.select_rows(&[2]).unwrap()).unwrap();
        assert_eq!(alone.values(0).row(0), explanation.values(0).row(2), "{place}");
        assert_eq!(prepared.explain(&x.select_rows(&[]).unwrap()).unwrap().values(0).n_rows(), 0, "{place}");
        methods.push(explanation.legend().method);
    }
    Some(methods[0])
}

/// The methods for the awkward table, its plain numbers and their sparse form, with each target that `spec` takes.
fn check_all_data(spec: &str) -> Vec<Method> {
    let awkward = [table(90, false), table(6, true)].map(|table| table.features().clone());
    let plain = awkward.clone().map(|x| x.select_columns(&[0, 5, 6, 7]).unwrap());
    let sparse = plain.clone().map(|x| {
        let cells = x.to_matrix().into_vec();
        let columns = (0..cells.len()).map(|k| (k % 4 * 9 + k / 4 % 9) as u32).collect();
        Features::from_owned_csr((0..=x.n_rows()).map(|i| 4 * i).collect(), columns, cells, 36).unwrap()
    });
    let targets = targets(&awkward[0]);
    let mut methods = Vec::new();
    for ([training, new], n_targets) in [(&awkward, 5), (&plain, 2), (&sparse, 2)] {
        for target in &targets[..n_targets] {
            methods.extend(check(spec, &Dataset::new(training.clone(), target.clone()).unwrap(), new));
        }
    }
    assert!(!methods.is_empty(), "{spec} took none of the data");
    methods
}

#[test]
fn the_values_of_every_entry_sum_to_its_output() {
    let exact = "baseline ols ridge lasso elastic-net bayesian-linear logistic lda perceptron linear-svc tree forest \
        extra-trees gradient-boosting symmetric-boosting bagging one-hot ordinal target-encode count-encode tfidf \
        date-parts bins clip gaussian-basis select-variance drop-duplicates";
    for entry in crate::chosen_entries() {
        let methods = check_all_data(&spec_of(entry.name()));
        if exact.split_whitespace().any(|name| name == entry.name()) {
            assert!(methods.iter().all(|&method| method == Method::Exact), "{}: {methods:?}", entry.name());
        }
    }
}

#[test]
fn ensembles_combine_their_members() {
    for (spec, latest) in [
        ("voting:members=tree/[forest:trees=3]", Method::Exact),
        ("voting:members=logistic/[gradient-boosting:rounds=5]", Method::Rescaled),
        ("voting:members=tree/knn", Method::Sampled),
        ("bagging:base=[tree],max_features=0.5", Method::Exact),
        ("calibrated:base=[forest:trees=5],method=isotonic", Method::Rescaled),
        ("log-target:base=[gradient-boosting:rounds=5]", Method::Rescaled),
        ("gradient-boosting:rounds=5,loss=poisson", Method::Exact),
        ("tree:splits=multiway", Method::Exact),
        ("poly+ridge", Method::Shared),
        ("pca+tree", Method::Sampled),
    ] {
        assert_eq!(check_all_data(spec).into_iter().max(), Some(latest), "{spec}");
    }
}

#[test]
fn the_base_is_the_weighted_mean_output_of_the_training_rows() {
    let x = table(200, false).features().clone();
    let weights = Vec::from_iter((0..200).map(|i| 0.3 + f64::from(i % 4)));
    let unbagged = "forest:trees=3,bootstrap=false,min_samples_leaf=4";
    for (spec, target) in [
        ("ridge", 0),
        ("lasso", 0),
        ("logistic", 1),
        ("lda", 1),
        ("gradient-boosting:rounds=9", 0),
        (unbagged, 0),
    ] {
        for weights in [vec![1.0; 200], weights.clone()] {
            let data = Dataset::new(x.clone(), targets(&x)[target].clone()).unwrap();
            let model = learner(spec).fit(&data.with_weights(weights.clone()).unwrap()).unwrap();
            let explanation = Explainer::new(&model).explain(&x).unwrap();
            let total: f64 =
                weights.iter().enumerate().map(|(i, weight)| weight * explanation.output(0, i)).sum();
            let mean = total / weights.iter().sum::<f64>();
            assert_eq!(explanation.legend().references, [Reference::Training], "{spec}");
            assert!((explanation.base(0) - mean).abs() < 1e-7, "{spec}: {} for {mean}", explanation.base(0));
        }
    }
}

#[test]
fn a_linear_model_and_its_sampled_twin_agree() {
    let x = table(90, false).features().clone();
    let data = Dataset::new(x.clone(), targets(&x)[0].clone()).unwrap();
    let new = table(6, true);
    let model = learner("ridge").fit(&data).unwrap();
    /// The same answers without the structure.
    struct Opaque(AnyModel);
    impl Predict for Opaque {
        fn schema(&self) -> &ml_core::Schema {
            self.0.schema()
        }
        fn output(&self) -> &ml_core::Output {
            self.0.output()
        }
        fn predict(&self, x: &Features<'_>) -> ml_core::Result<Target> {
            self.0.predict(x)
        }
    }
    let values = |model: &dyn Predict| {
        Explainer::new(model).background(&x).explain(new.features()).unwrap().values(0).clone().into_vec()
    };
    assert!(values(&model).iter().zip(values(&Opaque(model))).all(|(a, b)| (a - b).abs() < 1e-9));
}

#[test]
fn trees_saved_without_weights_need_a_background() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let table = Table::read(folder.join("data/penguins.csv")).unwrap();
    let x = table.features();
    for name in ["forest", "gradient-boosting"] {
        let old = AnyModel::load(folder.join(format!("models/{name}.model"))).unwrap();
        let saved_again = AnyModel::from_bytes(&old.to_bytes().unwrap()).unwrap();
        let error = Explainer::new(&saved_again).explain(x).unwrap_err();
        assert!(error.message().remedies().eq([Remedy::Background]), "{error}");
        assert_sums(&old, x, &Explainer::new(&old).background(x).max_background(9).explain(x).unwrap(), name);
        let new = AnyModel::load(folder.join(format!("models/{name}-leaf-weights.model"))).unwrap();
        assert_sums(&new, x, &Explainer::new(&new).explain(x).unwrap(), name);
    }
}

#[test]
fn merged_forests_keep_their_weights() {
    let data = ml_core::datasets::iris();
    let forest = ml_ensemble::RandomForest::new().trees(3);
    let [a, b] = [0, 1].map(|seed| forest.fit_with(&data, &Context::new().with_seed(seed)).unwrap());
    let values = |model: &dyn Predict| {
        Explainer::new(model).explain(data.features()).unwrap().values(1).clone().into_vec()
    };
    let means = Vec::from_iter(values(&a).iter().zip(values(&b)).map(|(a, b)| (a + b) / 2.0));
    assert!(values(&a.merge(b).unwrap()).iter().zip(means).all(|(a, b)| (a - b).abs() < 1e-12));
}
