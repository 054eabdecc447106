//! Linear models.

use ml_core::text::{aligned, significant};
use ml_core::{Matrix, Predict, Schema};
use ml_linear::{
    LogisticRegression, LogisticRegressionModel, Ols, OlsModel, PenalizedModel, Penalty, Ridge, Solver,
};
use serde_json::{Value, json};

use crate::description::{Describe, Description};
use crate::entry::{Entry, Role, Setting};
use crate::erased::load_predictor;

const INTERCEPT: Setting =
    Setting { key: "intercept", default: "true", invalid: "2", meaning: "whether to fit an intercept" };

pub(super) const ENTRIES: &[Entry] = &[
    Entry {
        name: "ols",
        summary: "Least squares",
        role: Role::Contender,
        settings: &[INTERCEPT],
        build: |values| values.on(Ols::new()).set("intercept", Ols::intercept)?.predictor(),
        loaders: &[("ols", load_predictor::<OlsModel>)],
    },
    Entry {
        name: "ridge",
        summary: "Least squares with an L2 penalty",
        role: Role::Contender,
        settings: &[
            Setting { key: "alpha", default: "1", invalid: "-1", meaning: "the strength of the penalty" },
            INTERCEPT,
        ],
        build: |values| {
            values
                .on(Ridge::new())
                .set("alpha", Ridge::alpha)?
                .set("intercept", Ridge::intercept)?
                .predictor()
        },
        loaders: &[("penalized-linear", load_predictor::<PenalizedModel>)],
    },
    Entry {
        name: "logistic",
        summary: "Logistic regression, binary or multinomial",
        role: Role::Contender,
        settings: &[
            Setting {
                key: "c",
                default: "1",
                invalid: "0",
                meaning: "the weight of the data against the penalty; smaller shrinks more",
            },
            Setting { key: "penalty", default: "l2", invalid: "l3", meaning: "l2 or none" },
            Setting { key: "solver", default: "auto", invalid: "magic", meaning: "auto, newton or lbfgs" },
            Setting {
                key: "tol",
                default: "1e-8",
                invalid: "-1",
                meaning: "the largest gradient component that counts as converged",
            },
            Setting { key: "max_iter", default: "1000", invalid: "0", meaning: "the most iterations" },
            INTERCEPT,
        ],
        build: |values| {
            let solvers = [("auto", Solver::Auto), ("newton", Solver::Newton), ("lbfgs", Solver::Lbfgs)];
            values
                .on(LogisticRegression::new())
                .set("c", LogisticRegression::c)?
                .choose(
                    "penalty",
                    &[("l2", Penalty::L2), ("none", Penalty::None)],
                    LogisticRegression::penalty,
                )?
                .choose("solver", &solvers, LogisticRegression::solver)?
                .set("tol", LogisticRegression::tol)?
                .set("max_iter", LogisticRegression::max_iter)?
                .set("intercept", LogisticRegression::intercept)?
                .predictor()
        },
        loaders: &[("logistic", load_predictor::<LogisticRegressionModel>)],
    },
];

/// A table with a column per output, and the same as JSON: a number and a list for one output, lists of them for more.
pub(super) fn coefficients(
    schema: &Schema,
    outputs: &[String],
    weights: &Matrix,
    intercepts: &[f64],
) -> (String, Value) {
    let line = |name: &str, values: &[f64]| {
        [name.to_owned()].into_iter().chain(values.iter().map(|&v| significant(v, 6))).collect()
    };
    let mut lines = vec![[&[String::new()], outputs].concat(), line("(intercept)", intercepts)];
    lines.extend(schema.names().enumerate().map(|(j, name)| line(&name, &weights.column(j))));
    let columns: Value = schema.names().collect();
    let facts = match intercepts {
        [intercept] => {
            json!({ "columns": columns, "intercept": intercept, "coefficients": weights.as_slice() })
        }
        _ => {
            json!({ "columns": columns, "intercept": intercepts, "coefficients": weights.rows().collect::<Value>() })
        }
    };
    (aligned(&lines, 1), facts)
}

fn output_names(count: usize) -> Vec<String> {
    (1..=count).map(|k| if count == 1 { "coefficient".to_owned() } else { format!("output {k}") }).collect()
}

impl Describe for OlsModel {
    fn describe(&self) -> Description {
        let outputs = output_names(self.intercepts().len());
        let (table, mut facts) =
            coefficients(self.schema(), &outputs, self.coefficient_matrix(), self.intercepts());
        facts["rank"] = self.rank().into();
        Description::new(
            format!("{table}\nrank {} of {} columns\n", self.rank(), self.schema().n_columns()),
            facts,
        )
    }
}

impl Describe for PenalizedModel {
    fn describe(&self) -> Description {
        let outputs = output_names(self.intercepts().len());
        let (table, mut facts) =
            coefficients(self.schema(), &outputs, self.coefficient_matrix(), self.intercepts());
        facts["alpha"] = self.alpha().into();
        Description::new(format!("{table}\nalpha {}\n", significant(self.alpha(), 6)), facts)
    }
}

impl Describe for LogisticRegressionModel {
    fn describe(&self) -> Description {
        let classes: Vec<String> = self.scored_classes().iter().map(ToString::to_string).collect();
        let (table, facts) =
            coefficients(self.schema(), &classes, self.coefficient_matrix(), self.intercepts());
        Description::new(table, facts)
    }
}
