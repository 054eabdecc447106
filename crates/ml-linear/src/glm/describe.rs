//! A generalised linear model's description.

use ml_core::Predict;
use ml_core::describe::layouts::line;
use ml_core::describe::{Describe, Description};
use ml_core::internal::text::{aligned, quoted, significant};
use ml_core::serde_json::{Map, Value, json};
use ml_core::settings::Value as _;

use super::effects::category;
use super::{GlmModel, NAME};
use crate::inference::{Caveat, FitSummary, INTERCEPT, add_facts};

impl GlmModel {
    fn heading(&self) -> String {
        let parameter = match (self.power(), self.negative_binomial_dispersion()) {
            (Some(power), _) => format!(" of power {}", significant(power, 6)),
            (_, Some(alpha)) => format!(" with variance μ + {} μ²", significant(alpha, 6)),
            _ => String::new(),
        };
        let class =
            self.output().classes().map(|classes| format!(", for {}", quoted(&classes[1].to_string())));
        format!(
            "{} family{parameter}, {} link{}",
            self.family().title(),
            self.link().name(),
            class.unwrap_or_default()
        )
    }

    /// The name of each column that has a reference level, and that level.
    fn reference_levels(&self) -> Vec<(String, &str)> {
        let schema = self.schema();
        let of_column = |j: usize| {
            let level = self.level_effects().levels_of(j)?.reference?;
            Some((schema.name(j).into_owned(), category(schema, j, level)))
        };
        schema.categorical_columns().filter_map(of_column).collect()
    }

    /// The names in the caveats that `is_wanted`.
    fn caveat_terms(&self, is_wanted: fn(&Caveat) -> bool) -> Vec<String> {
        self.caveats().into_iter().filter(is_wanted).flat_map(|own| own.terms().to_vec()).collect()
    }
}

impl Describe for GlmModel {
    const KIND: &'static str = NAME;

    fn describe(&self) -> Description {
        let (names, coefficients): (Vec<String>, Vec<f64>) = self.terms().into_iter().unzip();
        let summary = self.summary();
        let mut text = format!("{}\n\n", self.heading());
        match &summary {
            Ok(summary) => text += &summary.to_string(),
            Err(reason) => {
                let mut lines =
                    vec![vec![String::new(), "coefficient".to_owned()], line(INTERCEPT, &[self.intercept()])];
                lines.extend(names.iter().zip(&coefficients).map(|(name, &value)| line(name, &[value])));
                text += &format!(
                    "{}\n{}\nNo standard errors: {reason}.\n",
                    aligned(&lines, 1),
                    self.deviance.text()
                );
            }
        }
        let references = self.reference_levels();
        let against = |(name, level): &(String, &str)| {
            format!("{} is measured against {}\n", quoted(name), quoted(level))
        };
        let mut notes = String::from_iter(references.iter().map(against));
        notes.extend(self.caveats().iter().map(|caveat| format!("Warning: {caveat}.\n")));
        if !notes.is_empty() {
            text += &format!("\n{notes}");
        }

        let mut facts = json!({
            "family": self.family().text(),
            "link": self.link().name(),
            "power": self.power(),
            "negative_binomial_dispersion": self.negative_binomial_dispersion(),
            "columns": names,
            "intercept": self.intercept(),
            "coefficients": coefficients,
        });
        let summary = summary.as_ref().ok();
        add_facts(&mut facts, summary.map_or(&[], |own| &own.tables), Some(&self.deviance), summary);
        facts["overdispersion"] = summary.and_then(FitSummary::overdispersion).into();
        facts["reference_levels"] =
            Map::from_iter(references.into_iter().map(|(name, own)| (name, own.into()))).into();
        facts["collinear"] = self.caveat_terms(|own| matches!(own, Caveat::Collinear(_))).into();
        facts["separated"] = self.caveat_terms(|own| matches!(own, Caveat::Separated(_))).into();
        facts["only_zeros"] = self.caveat_terms(|own| matches!(own, Caveat::OnlyZeros(_))).into();
        facts["only_ones"] = self.caveat_terms(|own| matches!(own, Caveat::OnlyOnes(_))).into();
        Description::new(text, facts)
    }

    fn fit_figures(&self) -> Value {
        json!({ "deviance": self.deviance() })
    }
}
