//! The decision tree, and the settings and tables that committees of trees share with it.

use ml_core::text::{aligned, counted, quoted, significant};
use ml_core::{Error, Predict, Result, Schema};
use ml_trees::{Criterion, DecisionTree, DecisionTreeModel, MaxFeatures, Pruning, Splits};
use serde_json::{Value, json};

use crate::description::{Describe, Description};
use crate::entry::{Entry, Role, Setting, setting};
use crate::erased::load_predictor;
use crate::values::FromSetting;

pub(super) const CRITERION: Setting = setting(
    "criterion",
    "auto",
    "purity",
    "gini, entropy or gain-ratio; squared-error or absolute-error; auto takes the first that suits",
);
pub(super) const SPLITS: Setting =
    setting("splits", "binary", "3", "binary or multiway: how a categorical column is split");
pub(super) const MAX_DEPTH: Setting =
    setting("max_depth", "none", "0", "the most splits on the way to a leaf");
pub(super) const MAX_LEAVES: Setting =
    setting("max_leaves", "none", "1", "the most leaves, grown best first");
pub(super) const MIN_SAMPLES_LEAF: Setting =
    setting("min_samples_leaf", "1", "0", "the fewest rows in a leaf");
pub(super) const MIN_SAMPLES_SPLIT: Setting =
    setting("min_samples_split", "2", "1", "the fewest rows in a node that is split");
pub(super) const MIN_IMPURITY_DECREASE: Setting =
    setting("min_impurity_decrease", "0", "-1", "the least gain of a split, per training row");
pub(super) const CLASS_WEIGHT: Setting = setting(
    "class_weight",
    "none",
    "heavy",
    "factors by class: none, balanced, or a list such as [yes=5,no=1]",
);

pub(super) const CRITERIA: &[(&str, Option<Criterion>)] = &[
    ("auto", None),
    ("gini", Some(Criterion::Gini)),
    ("entropy", Some(Criterion::Entropy)),
    ("gain-ratio", Some(Criterion::GainRatio)),
    ("squared-error", Some(Criterion::SquaredError)),
    ("absolute-error", Some(Criterion::AbsoluteError)),
];
pub(super) const SPLIT_KINDS: &[(&str, Splits)] =
    &[("binary", Splits::Binary), ("multiway", Splits::Multiway)];
const PRUNINGS: &[(&str, Pruning)] = &[
    ("none", Pruning::None),
    ("reduced-error", Pruning::ReducedError),
    ("cross-validated", Pruning::CrossValidated),
    ("one-standard-error", Pruning::OneStandardError),
];

impl FromSetting for MaxFeatures {
    fn from_setting(key: &str, text: &str) -> Result<Self> {
        match text {
            "all" => Ok(Self::All),
            "sqrt" => Ok(Self::Sqrt),
            "log2" => Ok(Self::Log2),
            _ => (text.parse().map(Self::Count))
                .or_else(|_| text.parse().map(Self::Fraction))
                .map_err(|_| Error::setting(key, quoted(text), "all, sqrt, log2, a count or a share")),
        }
    }
}

pub(super) const ENTRIES: &[Entry] = &[Entry {
    name: "tree",
    summary: "A classification or regression tree",
    role: Role::Contender,
    settings: &[
        CRITERION,
        SPLITS,
        MAX_DEPTH,
        MAX_LEAVES,
        MIN_SAMPLES_LEAF,
        MIN_SAMPLES_SPLIT,
        MIN_IMPURITY_DECREASE,
        setting("significance", "none", "2", "the greatest p-value of a split in a chi-squared test"),
        setting("ccp_alpha", "0", "-1", "the price of a leaf in cost-complexity pruning"),
        setting("pruning", "none", "hard", "none, reduced-error, cross-validated or one-standard-error"),
        setting("folds", "5", "1", "the folds of cross-validated pruning"),
        setting("early_stopping", "false", "2", "whether to stop when the validation error rises"),
        setting("patience", "10", "0", "for how many splits that error must be above its least"),
        setting(
            "validation_fraction",
            "0.25",
            "1",
            "the rows held out for early stopping and reduced-error pruning",
        ),
        setting(
            "max_features",
            "none",
            "0",
            "the columns that each node draws: all, sqrt, log2, a count or a share",
        ),
        setting("random_splits", "false", "2", "whether to draw each column's split instead of searching"),
        CLASS_WEIGHT,
    ],
    build: |values| {
        values
            .on(DecisionTree::new())
            .choose("criterion", CRITERIA, DecisionTree::criterion)?
            .choose("splits", SPLIT_KINDS, DecisionTree::splits)?
            .set::<Option<usize>>("max_depth", DecisionTree::max_depth)?
            .set::<Option<usize>>("max_leaves", DecisionTree::max_leaves)?
            .set("min_samples_leaf", DecisionTree::min_samples_leaf)?
            .set("min_samples_split", DecisionTree::min_samples_split)?
            .set("min_impurity_decrease", DecisionTree::min_impurity_decrease)?
            .set::<Option<f64>>("significance", DecisionTree::significance)?
            .set("ccp_alpha", DecisionTree::ccp_alpha)?
            .choose("pruning", PRUNINGS, DecisionTree::pruning)?
            .set("folds", DecisionTree::folds)?
            .set("early_stopping", DecisionTree::early_stopping)?
            .set("patience", DecisionTree::patience)?
            .set("validation_fraction", DecisionTree::validation_fraction)?
            .set("max_features", |tree, rule: Option<MaxFeatures>| {
                rule.into_iter().fold(tree, DecisionTree::max_features)
            })?
            .set("random_splits", DecisionTree::random_splits)?
            .set("class_weight", DecisionTree::class_weight)?
            .predictor()
    },
    loaders: &[("tree", load_predictor::<DecisionTreeModel>)],
}];

/// `text` and `facts`, followed by the columns that were used, the most important first.
pub(super) fn with_importances(
    text: &str,
    mut facts: Value,
    schema: &Schema,
    importances: &[f64],
) -> Description {
    let mut used: Vec<_> = schema.names().zip(importances).filter(|(_, share)| **share > 0.0).collect();
    used.sort_by(|a, b| b.1.total_cmp(a.1));
    let mut lines = vec![vec!["column".to_owned(), "importance".to_owned()]];
    lines.extend(used.into_iter().map(|(name, &share)| vec![name.into_owned(), format!("{share:.4}")]));
    (facts["columns"], facts["importances"]) = (schema.names().collect(), importances.into());
    Description::new(format!("{text}\n\n{}", aligned(&lines, 1)), facts)
}

impl Describe for DecisionTreeModel {
    fn describe(&self) -> Description {
        let (root, leaves, mut facts) = (self.root(), self.n_leaves(), self.fit_figures());
        let conditions: Value = root.branches().iter().map(|(condition, _)| condition.to_string()).collect();
        let column = root.column().map(|j| self.schema().name(j));
        facts["root"] = json!({ "column": column, "threshold": root.threshold(), "branches": conditions });
        facts["ccp_alpha"] = self.ccp_alpha().into();
        let size = if leaves == 1 { counted(1, "leaf") } else { format!("{leaves} leaves") };
        let mut text = format!("{self}\n{size}, depth {}", self.depth());
        if self.ccp_alpha() > 0.0 {
            text += &format!(", pruned at ccp_alpha {}", significant(self.ccp_alpha(), 6));
        }
        with_importances(&text, facts, self.schema(), &self.importances()).with_dot(self.to_dot())
    }

    fn fit_figures(&self) -> Value {
        json!({ "leaves": self.n_leaves(), "depth": self.depth() })
    }
}
