//! The baseline.

use ml_core::Predict;
use ml_core::text::{aligned, significant};
use ml_eval::{Baseline, BaselineModel};
use serde_json::json;

use crate::description::{Describe, Description};
use crate::entry::{Entry, Role};
use crate::erased::load_predictor;

pub(super) const ENTRIES: &[Entry] = &[Entry {
    name: "baseline",
    summary: "The majority class or the mean, ignoring the features",
    role: Role::Contender,
    settings: &[],
    build: |values| values.on(Baseline::new()).predictor(),
    loaders: &[("baseline", load_predictor::<BaselineModel>)],
}];

impl Describe for BaselineModel {
    fn describe(&self) -> Description {
        let shown = self.answer().iter().map(|&value| significant(value, 6));
        let Some(classes) = self.output().classes() else {
            return Description::new(
                format!("mean {}\n", shown.collect::<Vec<_>>().join(", ")),
                json!({ "mean": self.answer() }),
            );
        };
        let mut lines = vec![vec!["class".to_owned(), "frequency".to_owned()]];
        lines.extend(classes.iter().zip(shown).map(|(class, frequency)| vec![class.to_string(), frequency]));
        Description::new(aligned(&lines, 1), json!({ "frequencies": self.answer() }))
    }
}
