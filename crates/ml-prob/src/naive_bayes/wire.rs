//! Naive Bayes in a model file: the settings and the sufficient statistics.

use ml_core::describe::Describe;
use ml_core::persist::{Node, require};
use ml_core::{Error, Label, Output, Persist, Result, Schema, Task};
use serde::{Deserialize, Serialize};

use super::NaiveBayesModel;
use super::settings::ModelSettings;
use super::tally::{ColumnTally, Tally};
use crate::distribution::is_count;
use crate::estimate::{BernoulliStatistics, CategoricalStatistics, NormalStatistics};
use crate::priors::Priors;

#[derive(Serialize, Deserialize)]
struct Wire {
    schema: Schema,
    output: Output,
    alpha: f64,
    variance_floor: f64,
    shared_variance: bool,
    threshold: f64,
    /// `None` for the observed frequencies, and empty for equal ones.
    priors: Option<Vec<(Label, f64)>>,
    class_weights: Vec<f64>,
    columns: Vec<WireColumn>,
}

#[derive(Serialize, Deserialize)]
enum WireColumn {
    /// Weight, origin, offset and standard deviation.
    Gaussian(Vec<[f64; 4]>),
    Categorical(Vec<f64>, Vec<Vec<f64>>),
    /// The weights of zeros and of ones.
    Bernoulli(Vec<[f64; 2]>),
    Multinomial(Vec<f64>),
}

fn are_weights(values: &[f64]) -> bool {
    values.iter().all(|&value| value >= 0.0) && values.iter().sum::<f64>().is_finite()
}

impl WireColumn {
    fn new(column: &ColumnTally) -> Self {
        match column {
            ColumnTally::Gaussian(classes) => {
                Self::Gaussian(classes.iter().map(|c| [c.weight, c.origin, c.offset, c.sd]).collect())
            }
            ColumnTally::Categorical(values, classes) => {
                Self::Categorical(values.clone(), classes.iter().map(|c| c.counts().to_vec()).collect())
            }
            ColumnTally::Bernoulli(classes) => {
                Self::Bernoulli(classes.iter().map(BernoulliStatistics::counts).collect())
            }
            ColumnTally::Multinomial(sums) => Self::Multinomial(sums.clone()),
        }
    }

    fn is_valid(&self, n_classes: usize, categories: Option<&[String]>) -> bool {
        match self {
            Self::Categorical(values, classes) => {
                let possible =
                    |&v: &f64| categories.map_or(v.is_finite(), |all| is_count(v) && v < all.len() as f64);
                let shaped = classes.len() == n_classes
                    && classes.iter().all(|counts| counts.len() == values.len() && are_weights(counts));
                shaped && values.iter().all(possible) && values.is_sorted_by(|a, b| a < b)
            }
            _ if categories.is_some() => false,
            Self::Gaussian(classes) => {
                classes.len() == n_classes
                    && classes.iter().all(|&[weight, origin, offset, sd]| {
                        are_weights(&[weight]) && are_weights(&[sd]) && (origin + offset).is_finite()
                    })
            }
            Self::Bernoulli(classes) => classes.len() == n_classes && are_weights(classes.as_flattened()),
            Self::Multinomial(sums) => sums.len() == n_classes && are_weights(sums),
        }
    }

    fn into_tally(self) -> Result<ColumnTally> {
        Ok(match self {
            Self::Gaussian(classes) => ColumnTally::Gaussian(
                classes
                    .into_iter()
                    .map(|[weight, origin, offset, sd]| NormalStatistics { weight, origin, offset, sd })
                    .collect(),
            ),
            Self::Categorical(values, classes) => ColumnTally::Categorical(
                values,
                classes.into_iter().map(CategoricalStatistics::from_counts).collect(),
            ),
            Self::Bernoulli(classes) => ColumnTally::Bernoulli(
                classes.into_iter().map(BernoulliStatistics::from_counts).collect::<Result<_>>()?,
            ),
            Self::Multinomial(sums) => ColumnTally::Multinomial(sums),
        })
    }
}

impl Persist for NaiveBayesModel {
    fn to_node(&self) -> Result<Node> {
        let ModelSettings {
            alpha,
            variance_floor,
            variance_smoothing,
            shared_variance,
            threshold,
            min_codes,
            priors,
        } = self.settings.clone();
        let tally = &self.tally;
        let priors = match priors {
            Priors::Observed => None,
            Priors::Uniform => Some(Vec::new()),
            Priors::Given(given) => Some(given),
        };
        let schema = tally.schema.clone();
        let output = tally.output.clone();
        let class_weights = tally.class_weights.clone();
        let columns = tally.columns.iter().map(WireColumn::new).collect();
        Node::new(
            Self::KIND,
            4,
            &(
                Wire {
                    schema,
                    output,
                    alpha,
                    variance_floor,
                    shared_variance,
                    threshold,
                    priors,
                    class_weights,
                    columns,
                },
                tally.n_rows,
                variance_smoothing,
                min_codes,
            ),
        )
    }

    fn from_node(node: Node) -> Result<Self> {
        // Each version appends a field.
        let (wire, n_rows, variance_smoothing, min_codes) = match node.version() {
            1 => (node.decode(Self::KIND, 1)?, None, 0.0, None),
            2 => node.decode(Self::KIND, 2).map(|(wire, n_rows)| (wire, n_rows, 0.0, None))?,
            3 => {
                node.decode(Self::KIND, 3).map(|(wire, n_rows, smoothing)| (wire, n_rows, smoothing, None))?
            }
            _ => node.decode(Self::KIND, 4)?,
        };
        let Wire {
            schema,
            output,
            alpha,
            variance_floor,
            shared_variance,
            threshold,
            priors,
            class_weights,
            columns,
        } = wire;
        let priors = priors.map_or(Priors::Observed, |given| {
            if given.is_empty() { Priors::Uniform } else { Priors::Given(given) }
        });
        let settings = ModelSettings {
            alpha,
            variance_floor,
            variance_smoothing,
            shared_variance,
            threshold,
            min_codes,
            priors,
        };
        settings.check().map_err(Error::damaged)?;
        require(output.task() == Task::Classify, "it has no classes")?;
        let classes = output.classes().cloned().ok_or_else(|| Error::damaged("it has no classes"))?;
        require(
            class_weights.len() == classes.len() && are_weights(&class_weights),
            "the class weights do not fit the classes",
        )?;
        require(columns.len() == schema.n_columns(), "the statistics do not fit the columns")?;
        let valid = columns
            .iter()
            .enumerate()
            .all(|(j, column)| column.is_valid(classes.len(), schema.categories(j)));
        require(valid, "a column's statistics are out of range")?;
        let columns = columns.into_iter().map(WireColumn::into_tally).collect::<Result<_>>()?;
        let tally = Tally { schema, output, classes, class_weights, columns, n_rows };
        require(min_codes.is_none_or(|least| tally.has_every_code(least)), "a table lacks some codes")?;
        Self::new(settings, tally).map_err(Error::damaged)
    }
}
