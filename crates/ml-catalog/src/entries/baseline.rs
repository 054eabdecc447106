//! The baselines.

use ml_core::Predict;
use ml_core::text::{aligned, significant};
use ml_eval::{Baseline, BaselineModel, RandomGuess, RandomGuessModel};
use serde_json::json;

use crate::description::{Describe, Description};
use crate::entry::{Entry, Role};
use crate::erased::load_predictor;

pub(super) const ENTRIES: &[Entry] = &[
    Entry {
        name: "baseline",
        summary: "The majority class or the mean, ignoring the features",
        role: Role::Contender,
        settings: &[],
        build: |values| values.on(Baseline::new()).predictor(),
        loaders: &[("baseline", load_predictor::<BaselineModel>)],
    },
    Entry {
        name: "random-guess",
        summary: "A class drawn by its frequency, ignoring the features",
        role: Role::OnRequest,
        settings: &[],
        build: |values| values.on(RandomGuess::new()).predictor(),
        loaders: &[("random-guess", load_predictor::<RandomGuessModel>)],
    },
];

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

impl Describe for RandomGuessModel {
    fn describe(&self) -> Description {
        let accuracy = self.expected_accuracy();
        Description::new(
            format!("guesses by class frequency, with an expected accuracy of {accuracy:.4}\n"),
            json!({ "frequencies": self.frequencies(), "expected_accuracy": accuracy }),
        )
    }
}
