//! Feature selection and principal components.

use ml_core::Transform;
use ml_core::text::{aligned, significant};
use ml_preprocess::{Pca, PcaModel, SelectByInformation, SelectByVariance, SelectionModel};
use serde_json::{Value, json};

use crate::description::{Describe, Description};
use crate::entry::{Entry, Role, setting};
use crate::erased::load_step;

pub(super) const ENTRIES: &[Entry] = &[
    Entry {
        name: "select-variance",
        summary: "Drops columns that hardly vary",
        role: Role::Step,
        settings: &[setting("threshold", "0", "-1", "keep the columns whose variance is above this")],
        build: |values| {
            values.on(SelectByVariance::new()).set("threshold", SelectByVariance::threshold)?.step()
        },
        loaders: &[("selection", load_step::<SelectionModel>)],
    },
    Entry {
        name: "select-information",
        summary: "Keeps the columns of most mutual information with the target",
        role: Role::Step,
        settings: &[
            setting("k", "10", "0", "how many to keep"),
            setting("threshold", "none", "-1", "keep those with more bits than this instead"),
            setting("bins", "10", "1", "the number of bins for numeric columns"),
        ],
        build: |values| {
            values.exclusive(&["k", "threshold"])?;
            values
                .on(SelectByInformation::top(values.get("k")?.unwrap_or(10)))
                .set_some("threshold", |_, bits| SelectByInformation::above(bits))?
                .set("bins", SelectByInformation::bins)?
                .step()
        },
        loaders: &[("selection", load_step::<SelectionModel>)],
    },
    Entry {
        name: "pca",
        summary: "Projects on the directions of greatest variance",
        role: Role::Step,
        settings: &[
            setting("components", "none", "0", "how many to keep; otherwise all"),
            setting("variance", "none", "1.5", "keep the fewest that explain this share instead"),
            setting("whiten", "false", "2", "scale each to variance 1"),
        ],
        build: |values| {
            values.exclusive(&["components", "variance"])?;
            values
                .on(Pca::new())
                .set_some("components", Pca::components)?
                .set_some("variance", Pca::variance)?
                .set("whiten", Pca::whiten)?
                .step()
        },
        loaders: &[("pca", load_step::<PcaModel>)],
    },
];

impl Describe for SelectionModel {
    fn describe(&self) -> Description {
        let mut lines = vec![vec!["kept".to_owned(), "score".to_owned()]];
        let line =
            |&j: &usize| vec![self.input_schema().name(j).into_owned(), significant(self.scores()[j], 4)];
        lines.extend(self.kept().iter().map(line));
        Description::new(aligned(&lines, 1), json!({ "scores": self.scores(), "kept": self.kept() }))
    }
}

impl Describe for PcaModel {
    fn describe(&self) -> Description {
        let (variances, shares) = (self.explained_variance(), self.explained_variance_ratio());
        let mut lines = vec![["component", "variance", "share"].map(String::from).into()];
        for (k, name) in self.output_schema().names().enumerate() {
            lines.push(vec![name.into_owned(), significant(variances[k], 6), format!("{:.4}", shares[k])]);
        }
        let components: Value = self.components().rows().collect();
        let facts = json!({ "means": self.means(), "components": components, "variances": variances, "shares": shares });
        Description::new(aligned(&lines, 1), facts)
    }
}
