//! A boosted model's description.

use ml_core::Predict;
use ml_core::describe::layouts::with_importances;
use ml_core::describe::{Describe, Description};
use ml_core::internal::text::{counted, significant};
use ml_core::serde_json::{Value, json};

use super::GradientBoostingModel;

impl Describe for GradientBoostingModel {
    const KIND: &'static str = "gradient-boosting";

    fn describe(&self) -> Description {
        let mut facts = self.fit_figures();
        facts["loss"] = self.loss().to_string().into();
        facts["baseline"] = self.baseline().into();
        facts["leaves"] = self.trees().iter().map(|tree| tree.leaves().count()).sum::<usize>().into();
        let rounds = counted(self.n_rounds(), "round");
        let last_loss = self.loss_curve().last().copied().unwrap_or(0.0);
        let text = format!("{rounds}, training {} {}", self.loss(), significant(last_loss, 6));
        with_importances(&text, facts, self.schema(), &self.importances())
    }

    fn fit_figures(&self) -> Value {
        json!({ "rounds": self.n_rounds(), "training_loss": self.loss_curve().last() })
    }
}
