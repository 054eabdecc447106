//! Committees over any learner.

use ml_core::text::{aligned, counted, significant};
use ml_core::{Context, Dataset, Result, Task};
use ml_ensemble::{
    AdaBoost, AdaBoostLoss, AdaBoostModel, Bagging, BaggingModel, Filtering, FilteringModel, Stacking,
    StackingModel, Vote, Voting, VotingModel,
};
use serde_json::{Value, json};

use crate::compound::nested_predictor;
use crate::description::{Describe, Description};
use crate::entry::{Entry, Role, Setting, setting};
use crate::erased::{Learner, load_predictor};
use crate::values::{FromSetting, Values};
use crate::{AnyLearner, AnyModel, spec};

const MEMBERS: Setting = setting(
    "members",
    "auto",
    "impute",
    "specs joined by /, in [ ] if they hold , or +; auto is a linear model and a tree",
);
/// The learners that `auto` stands for, for classes and for values.
const DEFAULT_MEMBERS: [&str; 2] = ["logistic/tree:min_samples_leaf=5", "ridge/tree:min_samples_leaf=5"];

pub(super) const ENTRIES: &[Entry] = &[
    Entry {
        name: "bagging",
        summary: "The average of one learner's fits on random samples",
        role: Role::OnRequest,
        settings: &[
            setting("base", "tree", "impute", "the learner's spec, in [ ] if it holds , or +"),
            setting("trees", "50", "0", "the number of members, trees or not"),
            setting("max_samples", "1", "0", "the size of a sample as a share of the rows"),
            setting("bootstrap", "true", "2", "whether rows are drawn with replacement"),
            setting("max_features", "all", "0", "each member's columns: all, sqrt, log2, a count or a share"),
            setting("out_of_bag", "false", "2", "whether to score each row by the members that lacked it"),
        ],
        build: |values| {
            values
                .on(Bagging::new(values.nested("base", "tree", false)?))
                .set("trees", Bagging::trees)?
                .set("max_samples", Bagging::max_samples)?
                .set("bootstrap", Bagging::bootstrap)?
                .set::<ml_ensemble::MaxFeatures>("max_features", Bagging::max_features)?
                .set("out_of_bag", Bagging::out_of_bag)?
                .predictor()
        },
        loaders: &[("bagging", load_predictor::<BaggingModel<AnyModel>>)],
    },
    Entry {
        name: "adaboost",
        summary: "AdaBoost over any learner: SAMME for classes, R2 for values",
        role: Role::Contender,
        settings: &[
            setting(
                "base",
                "auto",
                "impute",
                "the learner's spec; auto is a stump for classes, and depth 3 for values",
            ),
            setting("rounds", "50", "0", "the most rounds"),
            setting("learning_rate", "1", "0", "the factor on each round's say"),
            setting(
                "max_leaves",
                "none",
                "1",
                "the size of the trees, in place of the base learner's default",
            ),
            setting(
                "resample",
                "false",
                "2",
                "whether to draw rows by their weights, and not pass the weights on",
            ),
            setting("loss", "linear", "cubic", "for values: linear, square or exponential"),
        ],
        build: |values| by_task(values, adaboost),
        loaders: &[("adaboost", load_predictor::<AdaBoostModel<AnyModel>>)],
    },
    Entry {
        name: "filtering",
        summary: "Boosting by filtering: three experts on fresh rows of a large set",
        role: Role::OnRequest,
        settings: &[
            setting("base", "tree:max_depth=3", "impute", "the learner's spec, in [ ] if it holds , or +"),
            setting("rows", "none", "0", "the rows of each expert; none finds a number that the data allow"),
            setting("depth", "1", "9", "the levels of committees within committees"),
            setting(
                "tolerance",
                "none",
                "-1",
                "for values: the error that is still right; none is a quartile",
            ),
            setting("max_rows", "10000000", "0", "the most rows to read"),
        ],
        build: |values| {
            values
                .on(Filtering::new(values.nested("base", "tree:max_depth=3", false)?))
                .set::<Option<usize>>("rows", Filtering::rows)?
                .set("depth", Filtering::depth)?
                .set::<Option<f64>>("tolerance", Filtering::tolerance)?
                .set("max_rows", Filtering::max_rows)?
                .predictor()
        },
        loaders: &[("filtering", load_predictor::<FilteringModel<AnyModel>>)],
    },
    Entry {
        name: "voting",
        summary: "The average, vote or Bayesian average of several learners",
        role: Role::OnRequest,
        settings: &[
            MEMBERS,
            setting("vote", "soft", "loud", "soft, hard or bayesian"),
            setting("weights", "none", "1/-1", "a weight or prior for each member, joined by /"),
            setting("folds", "5", "1", "the folds on which the bayesian vote judges the members"),
        ],
        build: |values| {
            by_task(values, |values, task| {
                let votes = [("soft", Vote::Soft), ("hard", Vote::Hard), ("bayesian", Vote::Bayesian)];
                let voting = Voting::new(members(values, task)?);
                let weights = values.text("weights").filter(|&text| text != "none");
                let number = |text: &str| f64::from_setting("weights", text.trim());
                let voting = match weights {
                    Some(text) => voting.weights(text.split('/').map(number).collect::<Result<Vec<_>>>()?),
                    None => voting,
                };
                values
                    .on(voting)
                    .choose("vote", &votes, Voting::vote)?
                    .set("folds", Voting::folds)?
                    .predictor()
            })
        },
        loaders: &[("voting", load_predictor::<VotingModel<AnyModel>>)],
    },
    Entry {
        name: "stacking",
        summary: "A learner on top of the out-of-fold answers of several others",
        role: Role::OnRequest,
        settings: &[
            MEMBERS,
            setting("combiner", "auto", "impute", "the spec of the learner on top; auto is logistic or ols"),
            setting("folds", "5", "1", "the number of folds"),
        ],
        build: |values| {
            by_task(values, |values, task| {
                let combiner =
                    nested_predictor("combiner", given_or(values, "combiner", ["logistic", "ols"], task))?;
                values
                    .on(Stacking::new(members(values, task)?, combiner))
                    .set("folds", Stacking::folds)?
                    .predictor()
            })
        },
        loaders: &[("stacking", load_predictor::<StackingModel<AnyModel, AnyModel>>)],
    },
];

fn given_or<'a>(values: &'a Values, key: &str, [classes, others]: [&'a str; 2], task: Task) -> &'a str {
    values.text(key).filter(|&text| text != "auto").unwrap_or(if task == Task::Classify {
        classes
    } else {
        others
    })
}

fn members(values: &Values, task: Task) -> Result<Vec<AnyLearner>> {
    let specs = spec::split(given_or(values, "members", DEFAULT_MEMBERS, task), '/')?;
    specs.into_iter().map(|text| nested_predictor("members", text)).collect()
}

/// One learner of two, for defaults that depend on whether the target has classes.
fn by_task(values: &Values, build: fn(&Values, Task) -> Result<Learner>) -> Result<Learner> {
    let (classes, others) = (build(values, Task::Classify)?, build(values, Task::Regress)?);
    let own = |learner: &Learner, wanted: bool| {
        learner.capabilities.tasks().filter(move |&task| (task == Task::Classify) == wanted)
    };
    let tasks = Vec::from_iter(own(&classes, true).chain(own(&others, false)));
    let capabilities =
        if tasks.contains(&Task::Classify) { &classes } else { &others }.capabilities.with_tasks(&tasks);
    let fit_step = move |data: &Dataset, context: &Context| {
        (if data.task() == Task::Classify { &classes } else { &others }.fit_step)(data, context)
    };
    Ok(Learner { capabilities, fit_step: std::sync::Arc::new(fit_step) })
}

fn adaboost(values: &Values, task: Task) -> Result<Learner> {
    let base = match values.get::<Option<usize>>("max_leaves")?.flatten() {
        Some(leaves) => nested_predictor("base", given_or(values, "base", ["tree"; 2], task))?
            .set("max_leaves", &leaves.to_string())?,
        None => nested_predictor(
            "base",
            given_or(values, "base", ["tree:max_depth=1", "tree:max_depth=3"], task),
        )?,
    };
    let losses = [
        ("linear", AdaBoostLoss::Linear),
        ("square", AdaBoostLoss::Square),
        ("exponential", AdaBoostLoss::Exponential),
    ];
    values
        .on(AdaBoost::new(base))
        .set("rounds", AdaBoost::rounds)?
        .set("learning_rate", AdaBoost::learning_rate)?
        .set("resample", AdaBoost::resample)?
        .choose("loss", &losses, AdaBoost::loss)?
        .predictor()
}

fn kind_of(model: &AnyModel) -> String {
    model.kinds().unwrap_or_default().join("+")
}

/// A line for each member with its figures, and the same as JSON.
pub(super) fn roster(members: &[AnyModel], figures: &[(&str, &[f64])]) -> (String, Value) {
    let mut lines = vec![Vec::from_iter(
        ["member", "kind"].into_iter().chain(figures.iter().map(|f| f.0)).map(String::from),
    )];
    for (m, member) in members.iter().enumerate() {
        let own = figures.iter().map(|(_, values)| significant(values[m], 5));
        lines.push([(m + 1).to_string(), kind_of(member)].into_iter().chain(own).collect());
    }
    let mut facts = json!({ "members": members.iter().map(kind_of).collect::<Value>() });
    figures.iter().for_each(|&(name, values)| facts[format!("{name}s")] = values.into());
    (aligned(&lines, 2), facts)
}

impl Describe for BaggingModel<AnyModel> {
    fn describe(&self) -> Description {
        let (count, kind, mut facts) =
            (self.members().len(), kind_of(&self.members()[0]), self.fit_figures());
        let mut text = format!("the average of {}: {kind}\n", counted(count, "member"));
        if let Some(score) = self.out_of_bag().and_then(|unseen| unseen.score()) {
            text += &format!("out-of-bag score {}\n", significant(score, 5));
        }
        facts["members"] = self.members().iter().map(kind_of).collect();
        facts["columns"] = self.columns().collect();
        Description::new(text, facts)
    }

    fn fit_figures(&self) -> Value {
        self.out_of_bag().map_or(Value::Null, |unseen| json!({ "out_of_bag_score": unseen.score() }))
    }
}

impl Describe for AdaBoostModel<AnyModel> {
    fn describe(&self) -> Description {
        let (text, facts) = roster(self.members(), &[("weight", self.weights()), ("error", self.errors())]);
        Description::new(text, facts)
    }

    fn fit_figures(&self) -> Value {
        json!({ "iterations": self.members().len() })
    }
}

impl Describe for FilteringModel<AnyModel> {
    fn describe(&self) -> Description {
        let (text, mut facts) = roster(self.members(), &[]);
        facts["rows_used"] = self.rows_used().into();
        Description::new(format!("{text}\nfiltered from {}\n", counted(self.rows_used(), "row")), facts)
    }
}

impl Describe for VotingModel<AnyModel> {
    fn describe(&self) -> Description {
        let (text, facts) = roster(self.members(), &[("weight", self.weights())]);
        Description::new(text, facts)
    }
}

impl Describe for StackingModel<AnyModel, AnyModel> {
    fn describe(&self) -> Description {
        let ((text, mut facts), top) = (roster(self.members(), &[]), self.combiner().describe());
        facts["combiner"] = top.facts().clone().into();
        Description::new(format!("{text}\ncombined by {}:\n{}", kind_of(self.combiner()), top.text()), facts)
    }
}
