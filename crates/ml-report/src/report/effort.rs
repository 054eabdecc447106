//! How many rows a page can afford to explain.
//!
//! Work is reckoned from the size of the saved model and not from a clock, so that a page is the same on any machine. Its
//! unit is a byte of a tree that is explained for one row, which takes under a nanosecond.

use ml_catalog::ml_explain::{Legend, Method, Reference};
use ml_catalog::{AnyModel, AutoModel};
use ml_core::persist::Provenance;
use ml_core::{Persist, Predict, Result};

const ALLOWANCE: f64 = 1e10;
const MAX_ROWS: usize = 1000;
/// The most Shapley values to hold.
const MAX_VALUES: usize = 10_000_000;
/// A prediction reads a model without trees whole, at so many bytes a unit, and one of trees along a few paths.
const SCANNED_BYTES: f64 = 16.0;
const WALKED_BYTES: f64 = 200.0;
/// The work of making one cell of a row to predict.
const CELL_WORK: f64 = 20.0;
/// The sampled members of an ensemble share so many times the orders of one model.
const ENSEMBLE_ORDERS: f64 = 4.0;

/// The model that a page explains.
#[derive(Clone, Copy)]
pub(super) enum Model<'a> {
    Pipeline(&'a AnyModel),
    Ensemble(&'a AutoModel),
}

impl<'a> Model<'a> {
    pub(super) fn predictor(self) -> &'a dyn Predict {
        match self {
            Self::Pipeline(model) => model,
            Self::Ensemble(model) => model,
        }
    }

    pub(super) fn provenance(self) -> Option<&'a Provenance> {
        match self {
            Self::Pipeline(model) => model.provenance(),
            Self::Ensemble(model) => model.provenance(),
        }
    }
}

struct Part {
    bytes: f64,
    /// If it is sampled, its share of the orders.
    orders: Option<f64>,
}

pub(super) struct Effort {
    parts: Vec<Part>,
    n_columns: usize,
    n_scores: usize,
    /// The rows that each explained row is compared with.
    n_references: usize,
}

impl Effort {
    pub(super) fn of(model: Model, legend: &Legend) -> Result<Self> {
        let is_sampled = legend.method == Method::Sampled;
        let parts = match model {
            Model::Ensemble(ensemble) => members(ensemble, is_sampled)?,
            Model::Pipeline(pipeline) => match pipeline.downcast() {
                Some(ensemble) => members(ensemble, is_sampled)?,
                None => {
                    vec![Part { bytes: pipeline.to_bytes()?.len() as f64, orders: is_sampled.then_some(1.0) }]
                }
            },
        };
        let rows = legend.references.iter().map(|reference| match reference {
            Reference::Background(count) | Reference::OwnRows(count) => *count,
            _ => 1,
        });
        Ok(Self {
            parts,
            n_columns: model.predictor().schema().n_columns(),
            n_scores: legend.scores.count(),
            n_references: rows.max().unwrap_or(1),
        })
    }

    fn prediction(&self, part: &Part) -> f64 {
        part.bytes / if part.orders.is_some() { SCANNED_BYTES } else { WALKED_BYTES }
            + CELL_WORK * self.n_columns as f64
    }

    /// The rows that can be explained with so many `permutations`.
    pub(super) fn explained_rows(&self, permutations: usize) -> usize {
        let work = |part: &Part| match part.orders {
            Some(share) => {
                (share * permutations as f64).max(2.0) * self.n_columns as f64 * self.prediction(part)
            }
            None => part.bytes * self.n_references as f64,
        };
        let affordable = ALLOWANCE / self.parts.iter().map(work).sum::<f64>();
        (affordable as usize).min(MAX_VALUES / (self.n_columns * self.n_scores).max(1)).min(MAX_ROWS)
    }

    /// The rows that can be predicted so many `times` each.
    pub(super) fn predicted_rows(&self, times: usize) -> usize {
        (ALLOWANCE / (times as f64 * self.parts.iter().map(|part| self.prediction(part)).sum::<f64>()))
            as usize
    }
}

fn members(ensemble: &AutoModel, is_sampled: bool) -> Result<Vec<Part>> {
    let mut parts = Vec::new();
    for member in ensemble.members() {
        let share = ENSEMBLE_ORDERS * member.weight() / member.models().len() as f64;
        for model in member.models() {
            let is_opaque = is_sampled && model.structure().link().is_none();
            parts.push(Part { bytes: model.to_bytes()?.len() as f64, orders: is_opaque.then_some(share) });
        }
    }
    Ok(parts)
}
