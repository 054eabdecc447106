//! The descriptions of the fitted models.

use ml_core::describe::layouts::{coefficients, describe_step};
use ml_core::describe::{Describe, Description, Units};
use ml_core::internal::text::{aligned, significant};
use ml_core::serde_json::{Value, json};
use ml_core::{Matrix, Predict, Schema};

use crate::basis::{bumps, polynomial, radial};
use crate::inference::add_facts;
use crate::{
    BayesianLinearModel, BumpModel, Hyperplane, LogisticRegressionModel, OlsModel, PenalizedModel,
    PerceptronModel, PolynomialModel, RadialBasisModel, bayesian, logistic, ols, penalized, perceptron,
};

fn output_names(count: usize) -> Vec<String> {
    (1..=count).map(|k| if count == 1 { "coefficient".to_owned() } else { format!("output {k}") }).collect()
}

impl Describe for OlsModel {
    const KIND: &'static str = ols::NAME;

    fn describe(&self) -> Description {
        self.describe_in(&Units::default())
    }

    fn describe_in(&self, units: &Units) -> Description {
        let outputs = output_names(self.intercepts().len());
        let summary = self.summary();
        let single = if outputs.len() == 1 { summary.as_ref().ok() } else { None };
        // The standard errors are those of the coefficients as they were fitted.
        if single.is_some() && units.are_scaled() {
            return units.noted(self.describe());
        }
        let (table, mut facts) =
            coefficients(self.schema(), &outputs, self.coefficient_matrix(), self.intercepts(), units);
        facts["rank"] = self.rank().into();
        let fit = single.map(|own| &**own);
        let deviance = (outputs.len() == 1).then(|| ols::deviance(self, 0));
        add_facts(&mut facts, fit.map_or(&[], |own| &own.tables), deviance.as_ref(), fit);
        let figures = [
            ("residual_sd", single.map(|own| own.residual_sd())),
            ("r2", single.and_then(|own| own.r2())),
            ("adjusted_r2", single.and_then(|own| own.adjusted_r2())),
            ("f", single.and_then(|own| own.f_statistic())),
        ];
        figures.into_iter().for_each(|(key, value)| facts[key] = value.into());
        let text = match &summary {
            Err(reason) => format!("{table}\nNo standard errors: {reason}.\n"),
            Ok(_) => single.map_or(table, ToString::to_string),
        };
        Description::new(text, facts)
    }
}

/// A regression's coefficients, followed by some named `figures`.
fn with_figures(
    schema: &Schema,
    weights: &Matrix,
    intercepts: &[f64],
    figures: &[(&str, f64)],
    units: &Units,
) -> Description {
    let (table, mut facts) =
        coefficients(schema, &output_names(intercepts.len()), weights, intercepts, units);
    figures.iter().for_each(|&(key, value)| facts[key] = value.into());
    let lines: Vec<_> =
        figures.iter().map(|&(key, value)| vec![key.to_owned(), significant(value, 6)]).collect();
    Description::new(format!("{table}\n{}", aligned(&lines, 1)), facts)
}

impl Describe for PenalizedModel {
    const KIND: &'static str = penalized::KIND;

    fn describe(&self) -> Description {
        self.describe_in(&Units::default())
    }

    fn describe_in(&self, units: &Units) -> Description {
        with_figures(
            self.schema(),
            self.coefficient_matrix(),
            self.intercepts(),
            &[("alpha", self.alpha())],
            units,
        )
    }
}

impl Describe for BayesianLinearModel {
    const KIND: &'static str = bayesian::NAME;

    fn describe(&self) -> Description {
        self.describe_in(&Units::default())
    }

    fn describe_in(&self, units: &Units) -> Description {
        let figures = [
            ("prior_precision", self.prior_precision()),
            ("noise_precision", self.noise_precision()),
            ("effective_parameters", self.effective_parameters()),
            ("log_evidence", self.log_evidence()),
        ];
        with_figures(self.schema(), self.coefficient_matrix(), self.intercepts(), &figures, units)
    }
}

impl Describe for LogisticRegressionModel {
    const KIND: &'static str = logistic::NAME;

    fn describe(&self) -> Description {
        self.describe_in(&Units::default())
    }

    fn describe_in(&self, units: &Units) -> Description {
        let inference = self.inference();
        if inference.is_ok() && units.are_scaled() {
            return units.noted(self.describe());
        }
        let classes: Vec<String> = self.scored_classes().iter().map(ToString::to_string).collect();
        let (mut text, mut facts) =
            coefficients(self.schema(), &classes, self.coefficient_matrix(), self.intercepts(), units);
        let summary = self.summary().ok();
        let mut tables = Vec::new();
        match inference {
            Ok(by_class) => {
                tables.extend(by_class.into_iter().map(|(_, table)| table));
                let alone = || Vec::from_iter(tables.iter().map(ToString::to_string)).join("\n");
                text = summary.as_ref().map_or_else(alone, ToString::to_string);
            }
            Err(reason) => text += &format!("\nNo standard errors: {reason}.\n"),
        }
        text.extend(self.caveats().iter().map(|caveat| format!("Warning: {caveat}.\n")));
        add_facts(&mut facts, &tables, self.deviance.as_ref(), summary.as_ref());
        Description::new(text, facts)
    }
}

impl Describe for PerceptronModel {
    const KIND: &'static str = perceptron::NAME;

    fn describe(&self) -> Description {
        self.describe_in(&Units::default())
    }

    fn describe_in(&self, units: &Units) -> Description {
        let planes = self.hyperplanes();
        let classes = self.scored_classes().iter().map(ToString::to_string).collect::<Vec<_>>();
        let weights =
            Matrix::from_fn(planes.len(), self.schema().n_columns(), |k, j| planes[k].coefficients()[j]);
        let (mut text, mut facts) = coefficients(
            self.schema(),
            &classes,
            &weights,
            &planes.iter().map(Hyperplane::intercept).collect::<Vec<_>>(),
            units,
        );
        for (key, count) in [
            ("updates", Hyperplane::updates as fn(&Hyperplane) -> usize),
            ("training_errors", Hyperplane::training_errors),
        ] {
            facts[key] = planes.iter().map(count).collect();
            text += &format!(
                "\n{key}: {}",
                planes.iter().map(|plane| count(plane).to_string()).collect::<Vec<_>>().join(", ")
            );
        }
        Description::new(text + "\n", facts)
    }
}

impl Describe for PolynomialModel {
    const KIND: &'static str = polynomial::NAME;

    fn describe(&self) -> Description {
        describe_step(self, json!({}))
    }
}

impl Describe for BumpModel {
    const KIND: &'static str = bumps::KIND;

    fn describe(&self) -> Description {
        describe_step(
            self,
            json!({ "centers": self.centers().rows().collect::<Value>(), "widths": self.widths() }),
        )
    }
}

impl Describe for RadialBasisModel {
    const KIND: &'static str = radial::NAME;

    fn describe(&self) -> Description {
        describe_step(
            self,
            json!({ "centers": self.centers().rows().collect::<Value>(), "width": self.width() }),
        )
    }
}
