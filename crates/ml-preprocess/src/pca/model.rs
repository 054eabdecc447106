//! Projecting on principal components, and back.

use ml_core::describe::{Describe, Description};
use ml_core::faer::MatMut;
use ml_core::graph::Values;
use ml_core::internal::text::{aligned, significant};
use ml_core::linalg::{multiply, multiply_into};
use ml_core::persist::{Node, require};
use ml_core::serde_json::{Value, json};
use ml_core::{Features, Matrix, OwnedFeatures, Persist, Result, Schema, Transform, validate};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Wire {
    pub(super) input: Schema,
    pub(super) means: Vec<f64>,
    pub(super) components: Matrix,
    /// Kept in place of the variances, which could overflow.
    pub(super) deviations: Vec<f64>,
    pub(super) variance_ratios: Vec<f64>,
    pub(super) whiten: bool,
}

/// A fitted [`Pca`](super::Pca).
#[derive(Clone, Debug, PartialEq)]
pub struct PcaModel {
    learned: Wire,
    output: Schema,
}

impl PcaModel {
    pub(super) fn new(learned: Wire) -> Result<Self> {
        let Wire { input, means, components, deviations, variance_ratios, .. } = &learned;
        let count = components.n_rows();
        let width = input.n_columns();
        require(
            count.min(width) > 0
                && [means.len(), components.n_columns()] == [width; 2]
                && [deviations.len(), variance_ratios.len()] == [count; 2]
                && [means, components.as_slice(), deviations, variance_ratios]
                    .into_iter()
                    .flatten()
                    .all(|v| v.is_finite()),
            "the components do not suit the columns",
        )?;
        Ok(Self { output: Schema::numeric((1..=count).map(|k| format!("pc{k}")))?, learned })
    }

    /// The mean of each input column.
    pub fn means(&self) -> &[f64] {
        &self.learned.means
    }

    /// The directions, as orthonormal rows in order of decreasing variance.
    pub fn components(&self) -> &Matrix {
        &self.learned.components
    }

    /// The variance of the training rows along each direction.
    pub fn explained_variance(&self) -> Vec<f64> {
        self.learned.deviations.iter().map(|deviation| deviation * deviation).collect()
    }

    /// Each direction's fraction of the total variance.
    pub fn explained_variance_ratio(&self) -> &[f64] {
        &self.learned.variance_ratios
    }

    /// The rows, in the original columns, that have these component `scores`. What dropped components held is lost.
    pub fn inverse_transform(&self, scores: &Features<'_>) -> Result<OwnedFeatures> {
        let scores = self.output.align(scores)?;
        validate::matrix_size(
            "the restored rows",
            scores.n_rows(),
            self.means().len(),
            "restore fewer at a time",
        )?;
        let mut unwhitened = scores.to_matrix();
        if self.learned.whiten {
            let deviations = self.learned.deviations.iter().cycle();
            unwhitened.as_mut_slice().iter_mut().zip(deviations).for_each(|(v, deviation)| *v *= deviation);
        }
        let mut rows = multiply(unwhitened.view(), self.components().view());
        rows.as_mut_slice().iter_mut().zip(self.means().iter().cycle()).for_each(|(v, mean)| *v += mean);
        finished(rows, &scores, &self.learned.input)
    }
}

/// `rows` under `schema`, unless something in their `source` made them NaN or infinite.
fn finished(rows: Matrix, source: &Features, schema: &Schema) -> Result<OwnedFeatures> {
    if rows.is_finite() {
        Features::from(rows).with_schema(schema.clone())
    } else {
        Err(source.non_finite_cause("pca"))
    }
}

impl Transform for PcaModel {
    ml_core::accessors!(input_schema: learned.input, output_schema: output);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Values<'g>> {
        let mut scores = (x - self.means()).product(self.components().clone());
        if self.learned.whiten {
            let divisor = |&deviation: &f64| if deviation > 0.0 { deviation } else { f64::INFINITY };
            scores = scores / Vec::from_iter(self.learned.deviations.iter().map(divisor));
        }
        scores.require_finite();
        Ok(scores)
    }

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        const BLOCK: usize = 192;
        let x = self.learned.input.align(x)?;
        let count = self.components().n_rows();
        validate::matrix_size("the component scores", x.n_rows(), count, "keep fewer components")?;
        let mut scores = Matrix::zeros(x.n_rows(), count);
        scores.as_mut_slice().par_chunks_mut(BLOCK * count).enumerate().for_each(|(b, out)| {
            let n = out.len() / count;
            let mut block = Matrix::zeros(n, x.n_columns());
            x.read_rows(b * BLOCK..b * BLOCK + n, block.as_mut_slice());
            (0..n)
                .for_each(|i| block.row_mut(i).iter_mut().zip(self.means()).for_each(|(v, mean)| *v -= mean));
            let directions = self.components().view().transpose();
            multiply_into(MatMut::from_row_major_slice_mut(out, n, count), false, block.view(), directions);
            if self.learned.whiten {
                for (v, &deviation) in out.iter_mut().zip(self.learned.deviations.iter().cycle()) {
                    // Multiplying by 0 keeps the NaN of a missing value, which is how it is noticed.
                    *v = if deviation > 0.0 { *v / deviation } else { *v * 0.0 };
                }
            }
        });
        finished(scores, &x, &self.output)
    }
}

impl Persist for PcaModel {
    fn to_node(&self) -> Result<Node> {
        Node::new(Self::KIND, 1, &self.learned)
    }

    fn from_node(node: Node) -> Result<Self> {
        Self::new(node.decode(Self::KIND, 1)?)
    }
}

impl PcaModel {
    /// The first components, with a line for each input column. Of many columns, those that weigh most in them.
    fn loadings_text(&self) -> String {
        const MAX_COMPONENTS: usize = 8;
        const MAX_COLUMNS: usize = 100;
        let shown = Vec::from_iter(self.components().rows().take(MAX_COMPONENTS));
        let greatest = |j: usize| shown.iter().map(|component| component[j].abs()).fold(0.0, f64::max);
        let mut columns = Vec::from_iter(0..self.means().len());
        columns.sort_by(|&a, &b| greatest(b).total_cmp(&greatest(a)));
        columns.truncate(MAX_COLUMNS);
        columns.sort_unstable();

        let names = self.output.names().take(shown.len()).map(String::from);
        let mut lines = vec![Vec::from_iter(["loading".to_owned()].into_iter().chain(names))];
        for &j in &columns {
            let loadings = shown.iter().map(|component| format!("{:.4}", component[j]));
            lines.push([self.learned.input.name(j).into_owned()].into_iter().chain(loadings).collect());
        }
        let mut text = aligned(&lines, 1);
        if shown.len() * columns.len() < self.components().as_slice().len() {
            let all = format!("{} components in {} columns", self.components().n_rows(), self.means().len());
            text += &format!("these are the leading loadings of {all}\n");
        }
        text
    }
}

impl Describe for PcaModel {
    const KIND: &'static str = "pca";

    fn describe(&self) -> Description {
        let variances = self.explained_variance();
        let ratios = self.explained_variance_ratio();
        let mut lines = vec![["component", "variance", "share"].map(String::from).into()];
        for (k, name) in self.output.names().enumerate() {
            lines.push(vec![name.into_owned(), significant(variances[k], 6), format!("{:.4}", ratios[k])]);
        }
        let components: Value = self.components().rows().collect();
        let mut facts = json!({ "means": self.means(), "components": components, "variances": variances, "shares": ratios });
        facts["columns"] = self.learned.input.names().collect();
        Description::new(format!("{}\n{}", aligned(&lines, 1), self.loadings_text()), facts)
    }
}
