//! Naive Bayes.

use ml_core::Predict;
use ml_core::text::{aligned, significant};
use ml_prob::naive_bayes::Likelihood;
use ml_prob::{BernoulliNb, CategoricalNb, GaussianNb, MultinomialNb, NaiveBayes, NaiveBayesModel};
use serde_json::{Value, json};

use crate::description::{Describe, Description};
use crate::entry::{Entry, Loader, Role, Setting, setting};
use crate::erased::load_predictor;

const ALPHA: Setting = setting("alpha", "1", "-1", "the pseudo-count added to every count");
const VARIANCE_FLOOR: Setting =
    setting("variance_floor", "1e-9", "0", "the least variance within a class, as a share of the column's");
const SHARED_VARIANCE: Setting = setting(
    "shared_variance",
    "false",
    "2",
    "whether the classes share each column's variance, which makes the boundary linear",
);
const PRIORS: Setting = setting("priors", "observed", "none", "the class priors: observed or uniform");
const LOADERS: &[Loader] = &[("naive-bayes", load_predictor::<NaiveBayesModel>)];

/// Builds `$learner` from its priors and the settings whose keys are the names of their setters.
macro_rules! build {
    ($learner:ident: $($key:ident),+) => {
        |values| {
            let priors = |learner: $learner, uniform| if uniform { learner.uniform_priors() } else { learner };
            values
                .on($learner::new())
                $(.set(stringify!($key), $learner::$key)?)+
                .choose("priors", &[("observed", false), ("uniform", true)], priors)?
                .predictor()
        }
    };
}

pub(super) const ENTRIES: &[Entry] = &[
    Entry {
        name: "naive-bayes",
        summary: "Naive Bayes with normals for numbers and tables for categories",
        role: Role::Contender,
        settings: &[ALPHA, VARIANCE_FLOOR, SHARED_VARIANCE, PRIORS],
        build: build!(NaiveBayes: alpha, variance_floor, shared_variance),
        loaders: LOADERS,
    },
    Entry {
        name: "gaussian-nb",
        summary: "Naive Bayes with a normal for every column",
        role: Role::Contender,
        settings: &[VARIANCE_FLOOR, SHARED_VARIANCE, PRIORS],
        build: build!(GaussianNb: variance_floor, shared_variance),
        loaders: LOADERS,
    },
    Entry {
        name: "categorical-nb",
        summary: "Naive Bayes with a table over the values of every column",
        role: Role::OnRequest,
        settings: &[ALPHA, PRIORS],
        build: build!(CategoricalNb: alpha),
        loaders: LOADERS,
    },
    Entry {
        name: "multinomial-nb",
        summary: "Naive Bayes for counts, such as those of words",
        role: Role::OnRequest,
        settings: &[ALPHA, PRIORS],
        build: build!(MultinomialNb: alpha),
        loaders: LOADERS,
    },
    Entry {
        name: "bernoulli-nb",
        summary: "Naive Bayes for presence and absence",
        role: Role::OnRequest,
        settings: &[ALPHA, setting("threshold", "0", "nan", "values above this count as present"), PRIORS],
        build: build!(BernoulliNb: alpha, threshold),
        loaders: LOADERS,
    },
];

/// A line of a table: its `name`, then `values`.
pub(super) fn line(name: impl Into<String>, values: &[f64]) -> Vec<String> {
    [name.into()].into_iter().chain(values.iter().map(|&value| significant(value, 6))).collect()
}

/// The lines and the JSON for the column `name`, with a figure per class.
fn column(name: &str, categories: Option<&[String]>, likelihood: Likelihood) -> (Vec<Vec<String>>, Value) {
    match likelihood {
        Likelihood::Gaussian { means, sds, .. } => (
            vec![line(format!("{name}: mean"), &means), line(format!("{name}: sd"), &sds)],
            json!({ "name": name, "kind": "gaussian", "means": means, "sds": sds }),
        ),
        Likelihood::Categorical { values, probabilities, .. } => {
            let text = |&value: &f64| {
                categories.map_or_else(|| value.to_string(), |all| all[value as usize].clone())
            };
            let values: Vec<String> = values.iter().map(text).collect();
            let lines = values
                .iter()
                .enumerate()
                .map(|(v, value)| line(format!("{name} = {value}"), &probabilities.column(v)));
            let by_class: Value = probabilities.rows().collect();
            (
                lines.collect(),
                json!({ "name": name, "kind": "categorical", "values": values, "probabilities": by_class }),
            )
        }
        Likelihood::Bernoulli(p) => (
            vec![line(format!("{name}: present"), &p)],
            json!({ "name": name, "kind": "bernoulli", "probabilities": p }),
        ),
        Likelihood::Multinomial(p) => (
            vec![line(format!("{name}: share"), &p)],
            json!({ "name": name, "kind": "multinomial", "probabilities": p }),
        ),
        _ => (vec![line(format!("{name}: constant"), &[])], json!({ "name": name, "kind": "constant" })),
    }
}

impl Describe for NaiveBayesModel {
    fn describe(&self) -> Description {
        let heading =
            [String::new()].into_iter().chain(self.classes().iter().map(ToString::to_string)).collect();
        let (mut lines, mut columns) = (vec![heading, line("(prior)", self.priors())], Vec::new());
        for (j, likelihood) in self.likelihoods().into_iter().flatten().enumerate() {
            let (own, facts) = column(&self.schema().name(j), self.schema().categories(j), likelihood);
            lines.extend(own);
            columns.push(facts);
        }
        Description::new(aligned(&lines, 1), json!({ "priors": self.priors(), "likelihoods": columns }))
    }
}
