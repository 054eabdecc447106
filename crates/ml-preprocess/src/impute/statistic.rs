//! Filling gaps with a statistic of the column, or a constant.

use std::sync::Arc;

use ml_core::linalg::Moments;
use ml_core::persist::{Node, require};
use ml_core::{
    Capabilities, Column, Context, Dataset, Error, Features, Fit, OwnedFeatures, Persist, Result, Schema,
    Transform, parallel,
};
use serde::{Deserialize, Serialize};

use crate::order::{self, Tally};
use crate::step::{admit, aligned, any_table, overflow};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Strategy {
    Mean,
    Median,
    Mode,
    Constant(f64),
}

/// Fills each gap with a weighted statistic of its column in the training rows, or with a constant.
///
/// A categorical column gets its most frequent category, the first on a tie, unless a
/// [`category`](Self::category) is named. A column with no values at all gets 0, or if categorical an unseen category.
///
/// ```
/// use ml_preprocess::{Impute, prelude::*};
///
/// let data = Dataset::unlabelled(Features::from_column(&[1.0, 2.0, f64::NAN, 9.0]));
/// assert_eq!(Impute::median().fit(&data)?.fills(), [2.0]);
/// let flagged = Impute::mean().indicators(true).fit(&data)?;
/// assert_eq!(flagged.transform(data.features())?.to_matrix().row(2), [4.0, 1.0]);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Impute {
    strategy: Strategy,
    category: Option<String>,
    indicators: bool,
}

impl Impute {
    fn by(strategy: Strategy) -> Self {
        Self { strategy, category: None, indicators: false }
    }

    /// Fills numeric columns with their mean.
    pub fn mean() -> Self {
        Self::by(Strategy::Mean)
    }

    /// Fills numeric columns with their median.
    pub fn median() -> Self {
        Self::by(Strategy::Median)
    }

    /// Fills numeric columns with their most frequent value, the smallest on a tie.
    pub fn mode() -> Self {
        Self::by(Strategy::Mode)
    }

    /// Fills numeric columns with `value`, and categorical ones with the category `missing`.
    pub fn constant(value: f64) -> Self {
        Self::by(Strategy::Constant(value)).category("missing")
    }

    /// Fills categorical columns with the category of this `name`, which is added to those that lack it.
    #[must_use]
    pub fn category(self, name: impl Into<String>) -> Self {
        Self { category: Some(name.into()), ..self }
    }

    ml_core::setters! {
        /// Appends a 0/1 column, `name_missing`, for each column that has a gap in the training rows (default false).
        indicators: bool;
    }
}

impl Fit for Impute {
    type Model = ImputeModel;

    fn fit_with(&self, data: &Dataset<'_>, _context: &Context<'_>) -> Result<ImputeModel> {
        if let Strategy::Constant(value) = self.strategy
            && !value.is_finite()
        {
            return Err(Error::setting("value", value, "a finite number"));
        }
        let data = admit("impute", self, data)?;
        let (x, weights) = (data.features(), data.weights());
        let of_column = |j: usize, column: &[f64]| {
            let mode = || Tally::new(column, weights).map(|tally| tally.mode());
            let fill = match (x.schema().categories(j), self.strategy) {
                (Some(known), _) => {
                    let named =
                        |name: &String| known.iter().position(|known| known == name).map(|k| k as f64);
                    self.category.as_ref().map_or_else(mode, named).unwrap_or(known.len() as f64)
                }
                (None, Strategy::Mean) => Moments::of(column, weights).mean(),
                (None, Strategy::Median) => order::median(column, weights).unwrap_or(0.0),
                (None, Strategy::Mode) => mode().unwrap_or(0.0),
                (None, Strategy::Constant(value)) => value,
            };
            (fill, self.indicators && column.iter().any(|v| v.is_nan()))
        };
        let (fills, flags): (Vec<f64>, Vec<bool>) = x.map_columns(of_column).into_iter().unzip();
        if !fills.iter().all(|fill| fill.is_finite()) {
            return Err(overflow("impute"));
        }
        let flagged = (0..flags.len()).filter(|&j| flags[j]).collect();
        ImputeModel::new(Wire { input: x.schema().clone(), fills, flagged, category: self.category.clone() })
    }

    fn capabilities(&self) -> Capabilities {
        any_table().fills_gaps(true)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Wire {
    input: Schema,
    fills: Vec<f64>,
    /// The columns that get an indicator.
    flagged: Vec<usize>,
    category: Option<String>,
}

/// A fitted [`Impute`].
#[derive(Clone, Debug, PartialEq)]
pub struct ImputeModel {
    learned: Wire,
    output: Schema,
}

impl ImputeModel {
    fn new(learned: Wire) -> Result<Self> {
        let Wire { input, flagged, category, .. } = &learned;
        if flagged.is_empty() && (category.is_none() || input.is_anonymous()) {
            return Ok(Self { output: input.clone(), learned });
        }
        let column = |j: usize| match input.categories(j).zip(category.as_ref()) {
            Some((known, added)) if !known.contains(added) => {
                Column::categorical(input.name(j), known.iter().chain([added]))
            }
            _ => input.column(j),
        };
        let indicators = flagged.iter().map(|&j| Column::numeric(format!("{}_missing", input.name(j))));
        Ok(Self {
            output: Schema::derived((0..input.n_columns()).map(column).chain(indicators).collect())?,
            learned,
        })
    }

    /// What goes into each column's gaps: a number, or the index of a category.
    pub fn fills(&self) -> &[f64] {
        &self.learned.fills
    }
}

impl Transform for ImputeModel {
    ml_core::accessors!(input_schema: learned.input, output_schema: output);

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        let x = aligned(&self.learned.input, x)?;
        let mut columns = parallel::try_map(x.n_columns(), |j| {
            let (mut column, fill) = (x.shared_column(j), self.fills()[j]);
            // An added category takes the index that stood for an unseen one, which moves up.
            if let Some((before, after)) = x.schema().categories(j).zip(self.output.categories(j))
                && after.len() > before.len()
            {
                Arc::make_mut(&mut column)
                    .iter_mut()
                    .for_each(|v| *v += f64::from(*v == before.len() as f64));
            }
            if column.iter().any(|v| v.is_nan()) {
                Arc::make_mut(&mut column).iter_mut().filter(|v| v.is_nan()).for_each(|v| *v = fill);
            }
            Ok(column)
        })?;
        for &j in &self.learned.flagged {
            columns.push(Arc::new(x.column(j).iter().map(|v| f64::from(v.is_nan())).collect()));
        }
        Features::from_columns(x.n_rows(), columns)?.with_schema(self.output.clone())
    }
}

impl Persist for ImputeModel {
    fn to_node(&self) -> Result<Node> {
        Node::new("impute", 1, &self.learned)
    }

    fn from_node(node: Node) -> Result<Self> {
        let wire: Wire = node.decode("impute", 1)?;
        let width = wire.input.n_columns();
        require(
            wire.fills.len() == width
                && wire.fills.iter().all(|v| v.is_finite())
                && wire.flagged.is_sorted_by(|a, b| a < b)
                && wire.flagged.iter().all(|&j| j < width),
            "the fills do not suit the columns",
        )?;
        Self::new(wire)
    }
}
