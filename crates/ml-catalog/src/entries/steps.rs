//! Imputation, encoding and scaling.

use ml_core::Transform;
use ml_core::text::counted;
use ml_preprocess::{Impute, ImputeModel, OneHot, OneHotModel, Standardize, StandardizeModel};
use serde_json::{Value, json};

use crate::description::{Describe, Description};
use crate::entry::{Entry, Role, Setting};
use crate::erased::load_step;

pub(super) const ENTRIES: &[Entry] = &[
    Entry {
        name: "impute",
        summary: "Fills gaps; a categorical column gets its most frequent category",
        role: Role::Step,
        settings: &[Setting {
            key: "strategy",
            default: "median",
            invalid: "max",
            meaning: "for numeric columns: mean, median or mode",
        }],
        build: |values| {
            let strategies =
                [("mean", Impute::mean()), ("median", Impute::median()), ("mode", Impute::mode())];
            values.on(Impute::median()).choose("strategy", &strategies, |_, chosen| chosen)?.step()
        },
        loaders: &[("impute", load_step::<ImputeModel>)],
    },
    Entry {
        name: "one-hot",
        summary: "A 0/1 column for each category",
        role: Role::Step,
        settings: &[],
        build: |values| values.on(OneHot::new()).step(),
        loaders: &[("one-hot", load_step::<OneHotModel>)],
    },
    Entry {
        name: "standardize",
        summary: "Scales numeric columns to mean 0 and standard deviation 1",
        role: Role::Step,
        settings: &[],
        build: |values| values.on(Standardize::new()).step(),
        loaders: &[("standardize", load_step::<StandardizeModel>)],
    },
];

/// The columns that go in and come out, with a step's own `facts`.
pub(super) fn describe_step(step: &dyn Transform, facts: Value) -> Description {
    let (before, after) =
        (counted(step.input_schema().n_columns(), "column"), step.output_schema().n_columns());
    Description::new(format!("turns {before} into {after}\n"), facts)
}

impl Describe for ImputeModel {
    fn describe(&self) -> Description {
        describe_step(self, json!({ "fills": self.fills() }))
    }
}

impl Describe for OneHotModel {
    fn describe(&self) -> Description {
        describe_step(self, json!({}))
    }
}

impl Describe for StandardizeModel {
    fn describe(&self) -> Description {
        describe_step(self, json!({ "means": self.means(), "scales": self.scales() }))
    }
}
