//! Filling missing values with what the other columns suggest.

use std::sync::Arc;

use ml_core::describe::layouts::describe_step;
use ml_core::describe::{Describe, Description};
use ml_core::graph::Values;
use ml_core::internal::text::quoted;
use ml_core::persist::{Node, require};
use ml_core::serde_json::json;
use ml_core::settings::Settings;
use ml_core::{
    Capabilities, Classes, Context, Dataset, Error, Features, Fit, Labels, Matrix, OwnedFeatures, Persist,
    Predict, Result, Schema, Target, Transform, parallel,
};

use super::{Impute, ImputeModel};
use crate::step::{admit, any_table};

const KIND: &str = "learned-impute";

/// Fills each missing value with a prediction from the row's other columns: a regressor's for a numeric column, and a
/// classifier's most probable category for a categorical one.
///
/// Each column's model is fitted on the training rows that have it. Missing values in the other columns stand at their
/// median or most frequent category meanwhile, and so do the missing values of a column without a model. The target is
/// never used. The learners get the other columns as they are, so put any encoding or scaling that they need in front
/// of them.
///
/// ```
/// use ml_linear::{LogisticRegression, Ols};
/// use ml_preprocess::{LearnedImpute, prelude::*};
///
/// let x = Features::from_rows(&[[1.0, 10.0], [2.0, 20.0], [3.0, 30.0], [9.0, f64::NAN]]);
/// let model = LearnedImpute::new(Ols::new(), LogisticRegression::new()).fit(&Dataset::unlabelled(x.clone()))?;
/// assert!((model.transform(&x)?.column(1)[3] - 90.0).abs() < 1e-9);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct LearnedImpute<R, C> {
    /// The learner for numeric columns, as `[SPEC]`.
    #[setting(required)]
    regressor: R,
    /// The learner for categorical columns, as `[SPEC]`.
    #[setting(required)]
    classifier: C,
    /// Whether to also model the columns that have no missing values in the training rows.
    #[setting(default = false)]
    all_columns: bool,
    /// Whether to append a 0/1 column, `name_missing`, for each column that has missing values in the training rows.
    #[setting(default = false)]
    indicators: bool,
}

impl<R, C> LearnedImpute<R, C> {
    /// Uses `regressor` for numeric columns and `classifier` for categorical ones.
    pub fn new(regressor: R, classifier: C) -> Self {
        Self::with_defaults(regressor, classifier)
    }
}

/// Every one of the first `width` columns but `j`.
fn others(width: usize, j: usize) -> Vec<usize> {
    (0..width).filter(|&k| k != j).collect()
}

fn for_column(error: Error, schema: &Schema, j: usize) -> Error {
    error.at(format!("imputing column {}", quoted(&schema.name(j))))
}

impl<R: Fit<Model: Predict>, C: Fit<Model: Predict>> Fit for LearnedImpute<R, C> {
    type Model = LearnedImputeModel<R::Model, C::Model>;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<Self::Model> {
        let data = admit("impute", self, data)?;
        let x = data.features();
        let plain = Impute::median().indicators(self.indicators).fit_with(&data, context)?;
        let filled = data.with_features(plain.transform(x)?)?;
        let member = |j: usize| {
            let column = x.column(j);
            let categories = x.schema().categories(j);
            let known = |v: f64| v < categories.map_or(f64::INFINITY, |all| all.len() as f64);
            let rows: Vec<usize> = (0..column.len()).filter(|&i| known(column[i])).collect();
            let wanted = self.all_columns || rows.len() < column.len();
            if !wanted || x.n_columns() == 1 || rows.iter().all(|&i| column[i] == column[rows[0]]) {
                return Ok(None);
            }
            let inputs = filled.select_columns(&others(x.n_columns(), j))?.select_rows(&rows)?;
            let inputs = inputs.with_target_name(&x.schema().name(j));
            let values = rows.iter().map(|&i| column[i]);
            let context = context.member(j).with_validation(None);
            Ok(Some(match categories {
                None => {
                    let target = Matrix::from_column(values.collect());
                    Member::Numeric(self.regressor.fit_with(&inputs.with_target(target)?, &context)?)
                }
                Some(all) => {
                    let target =
                        Labels::from_codes(Classes::new(0..all.len()), values.map(|v| v as u32).collect())?;
                    Member::Categorical(self.classifier.fit_with(&inputs.with_target(target)?, &context)?)
                }
            }))
        };
        let members =
            parallel::try_map(x.n_columns(), |j| member(j).map_err(|e| for_column(e, x.schema(), j)))?;
        Ok(LearnedImputeModel { plain, members })
    }

    fn capabilities(&self) -> Capabilities {
        let weights = self.regressor.capabilities().weights && self.classifier.capabilities().weights;
        any_table().weights(weights).fills_gaps(true)
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Member<R, C> {
    Numeric(R),
    Categorical(C),
}

/// A fitted [`LearnedImpute`].
#[derive(Clone, Debug, PartialEq)]
pub struct LearnedImputeModel<R, C> {
    plain: ImputeModel,
    /// One for each input column.
    members: Vec<Option<Member<R, C>>>,
}

impl<R, C> LearnedImputeModel<R, C> {
    /// The indices of the columns that have a model.
    pub fn modelled_columns(&self) -> Vec<usize> {
        (0..self.members.len()).filter(|&j| self.members[j].is_some()).collect()
    }
}

impl<R: Predict, C: Predict> Transform for LearnedImputeModel<R, C> {
    fn input_schema(&self) -> &Schema {
        self.plain.input_schema()
    }

    fn graph<'g>(&self, x: Values<'g>) -> Result<Values<'g>> {
        let filled = self.plain.graph(x)?;
        let mut columns = filled;
        for (j, member) in self.members.iter().enumerate() {
            let model: &dyn Predict = match member {
                Some(Member::Numeric(model)) => model,
                Some(Member::Categorical(model)) => model,
                None => continue,
            };
            let inputs = others(x.width(), j);
            let schema = self.output_schema().select(&inputs)?;
            let predicted = filled.pick(inputs).answered(&schema, model)?.prediction;
            require(predicted.width() == 1, "a column's model has several outputs")?;
            columns = columns.replaced([j], x.at(j).is_missing().select(predicted, filled.at(j)));
        }
        Ok(columns)
    }

    fn output_schema(&self) -> &Schema {
        self.plain.output_schema()
    }

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        let x = self.input_schema().align(x)?;
        let filled = self.plain.transform(&x)?;
        let fill = |j: usize| {
            let mut column = filled.shared_column(j);
            let Some(Some(member)) = self.members.get(j) else { return Ok(column) };
            let missing_rows: Vec<usize> =
                x.column(j).iter().enumerate().filter(|(_, v)| v.is_nan()).map(|(i, _)| i).collect();
            if missing_rows.is_empty() {
                return Ok(column);
            }
            let inputs = filled.select_columns(&others(x.n_columns(), j))?.select_rows(&missing_rows)?;
            let predicted = match member {
                Member::Numeric(model) => model.predict(&inputs)?,
                Member::Categorical(model) => model.predict(&inputs)?,
            };
            let values = match &predicted {
                Target::Classes(labels) => labels.codes().iter().map(|&code| f64::from(code)).collect(),
                other => other.values()?.to_vec(),
            };
            let cells = Arc::make_mut(&mut column);
            missing_rows.into_iter().zip(values).for_each(|(i, value)| cells[i] = value);
            Ok(column)
        };
        let columns = parallel::try_map(filled.n_columns(), |j| {
            fill(j).map_err(|e| for_column(e, filled.schema(), j))
        })?;
        Features::from_columns(x.n_rows(), columns)?.with_schema(filled.schema().clone())
    }
}

impl<R: Persist, C: Persist> Persist for LearnedImputeModel<R, C> {
    fn to_node(&self) -> Result<Node> {
        let members = self.members.iter().flatten().map(|member| match member {
            Member::Numeric(model) => model.to_node(),
            Member::Categorical(model) => model.to_node(),
        });
        let children = [self.plain.to_node()].into_iter().chain(members).collect::<Result<_>>()?;
        Ok(Node::new(KIND, 1, &self.modelled_columns())?.with_children(children))
    }

    fn from_node(node: Node) -> Result<Self> {
        let columns: Vec<usize> = node.decode(KIND, 1)?;
        let mut children = node.into_children().into_iter();
        let plain =
            ImputeModel::from_node(children.next().ok_or_else(|| Error::damaged("the fills are absent"))?)?;
        let schema = plain.input_schema();
        require(
            children.len() == columns.len() && columns.iter().all(|&j| j < schema.n_columns()),
            "the models do not suit the columns",
        )?;
        let mut members: Vec<_> = (0..schema.n_columns()).map(|_| None).collect();
        for (j, child) in columns.into_iter().zip(children) {
            members[j] = Some(match schema.categories(j) {
                None => Member::Numeric(R::from_node(child)?),
                Some(_) => Member::Categorical(C::from_node(child)?),
            });
        }
        Ok(Self { plain, members })
    }
}

impl<R: Predict, C: Predict> Describe for LearnedImputeModel<R, C> {
    const KIND: &'static str = KIND;

    fn describe(&self) -> Description {
        describe_step(self, json!({ "modelled_columns": self.modelled_columns() }))
    }
}
