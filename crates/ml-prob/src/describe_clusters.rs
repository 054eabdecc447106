//! The clusters of a Gaussian mixture or of k-means, as a table and as JSON.

use ml_core::describe::layouts::line;
use ml_core::describe::{Describe, Description, Units};
use ml_core::internal::text::{aligned, significant};
use ml_core::serde_json::{Value, json};
use ml_core::{Matrix, Predict};

use crate::mixture::InformationCriterion;
use crate::{GaussianMixtureModel, KMeansModel};

fn heading(noun: &str, count: usize) -> Vec<String> {
    [String::new()].into_iter().chain((0..count).map(|k| format!("{noun} {k}"))).collect()
}

fn rows(matrix: &Matrix) -> Value {
    matrix.rows().collect()
}

impl Describe for GaussianMixtureModel {
    const KIND: &'static str = "gaussian-mixture";

    fn describe(&self) -> Description {
        self.describe_in(&Units::default())
    }

    fn describe_in(&self, units: &Units) -> Description {
        let weights = self.weights();
        let means = units.points(&self.means());
        // A slope of 1 in a scaled column is the inverse of its scale.
        let (_, slopes) = units.hyperplane(0.0, &vec![1.0; means.n_columns()]);
        let scaled_sds = self.sds();
        let sds = Matrix::from_fn(weights.len(), slopes.len(), |k, j| scaled_sds[(k, j)] / slopes[j].abs());
        let covariance = |scaled: &Matrix| {
            rows(&Matrix::from_fn(slopes.len(), slopes.len(), |i, j| scaled[(i, j)] / slopes[i] / slopes[j]))
        };
        let mut lines = vec![heading("component", weights.len()), line("(weight)", &weights)];
        lines.push(line("(size)", &self.sizes()));
        for (j, name) in self.schema().names().enumerate() {
            let centers = means.rows().map(|mean| units.text(j, mean[j]));
            lines.extend([
                [format!("{name}: mean")].into_iter().chain(centers).collect(),
                line(format!("{name}: sd"), &sds.column(j)),
            ]);
        }
        let mut text =
            format!("{}\nlog likelihood {}\n", aligned(&lines, 1), significant(self.log_likelihood(), 7));
        if !self.collapsed().is_empty() {
            text += &format!("components at the variance floor: {:?}\n", self.collapsed());
        }
        let mut facts = self.fit_figures();
        facts["columns"] = self.schema().names().collect();
        facts["weights"] = weights.into();
        facts["sizes"] = self.sizes().into();
        facts["means"] = rows(&means);
        facts["covariances"] = self.covariances().iter().map(covariance).collect();
        facts["collapsed"] = self.collapsed().into();
        Description::new(text, facts).of_clusters()
    }

    fn fit_figures(&self) -> Value {
        json!({
            "log_likelihood": self.log_likelihood(),
            "aic": self.criterion(InformationCriterion::Aic),
            "bic": self.criterion(InformationCriterion::Bic),
        })
    }
}

impl Describe for KMeansModel {
    const KIND: &'static str = "kmeans";

    fn describe(&self) -> Description {
        self.describe_in(&Units::default())
    }

    fn describe_in(&self, units: &Units) -> Description {
        let scaled = self.centers();
        let centers = units.points(&scaled);
        let mut lines = vec![heading("cluster", centers.n_rows())];
        lines.extend(self.sizes().map(|sizes| line("(size)", sizes)));
        for (j, name) in self.schema().names().enumerate() {
            let values = centers.rows().map(|center| units.text(j, center[j]));
            lines.push([name.into_owned()].into_iter().chain(values).collect());
        }
        let columns: Value = self.schema().names().collect();
        let mut facts = json!({ "columns": columns, "centers": rows(&centers), "inertia": self.inertia() });
        facts["sizes"] = self.sizes().into();
        if units.are_scaled() {
            facts["scaled_centers"] = rows(&scaled);
        }
        let text = format!("{}\ninertia {}\n", aligned(&lines, 1), significant(self.inertia(), 7));
        Description::new(text, facts).of_clusters()
    }

    fn fit_figures(&self) -> Value {
        json!({ "inertia": self.inertia() })
    }
}
