//! Features with their target, weights, offsets, groups and times.

use std::sync::Arc;

use super::{Column, Features, Label, Labels, Output, Target};
use crate::task::task_remedy;
use crate::text::{exact, quoted};
use crate::{Capabilities, Error, Message, Result, Task};

/// What a learner is fitted on. Cheap to clone.
///
/// Weights multiply the loss, and are honoured or refused, never ignored. Weight 0 is no row. Sample sizes,
/// neighbours, leaf sizes and degrees of freedom count rows, so the scale of the weights does not change them;
/// `frequency_weights` says that they are counts. A penalty is set against the total weight, and its default takes
/// weights that average below 1 as averaging 1.
#[derive(Clone, Debug)]
pub struct Dataset<'a> {
    features: Features<'a>,
    target: Target,
    target_column: Option<Column>,
    weights: Option<Arc<Vec<f64>>>,
    groups: Option<Arc<Vec<u32>>>,
    times: Option<Arc<Vec<f64>>>,
    offsets: Option<Arc<Vec<f64>>>,
}

impl<'a> Dataset<'a> {
    /// Pairs `features` with a `target` of as many rows. Real targets must be finite.
    pub fn new(features: impl Into<Features<'a>>, target: impl Into<Target>) -> Result<Self> {
        Self::unlabelled(features).with_target(target)
    }

    /// Features with no target.
    pub fn unlabelled(features: impl Into<Features<'a>>) -> Self {
        Self {
            features: features.into(),
            target: Target::None,
            target_column: None,
            weights: None,
            groups: None,
            times: None,
            offsets: None,
        }
    }

    /// The same rows and weights with another target.
    pub fn with_target(self, target: impl Into<Target>) -> Result<Self> {
        let target = target.into();
        self.require_length("the target has", target.n_rows().unwrap_or(self.n_rows()))?;
        if let Target::Values(matrix) = &target {
            if matrix.n_columns() == 0 {
                return Err(Error::data("the target has no columns; give at least one"));
            }
            if let Some(at) = matrix.as_slice().iter().position(|v| !v.is_finite()) {
                let row = self.features.source_row(at / matrix.n_columns()) + 1;
                let value = matrix.as_slice()[at];
                return Err(Error::data(format!(
                    "the target of row {row} is {value}; correct it or leave the row out"
                )));
            }
        }
        Ok(Self { target, ..self })
    }

    /// Names the target, so that a saved model can find it in a test file.
    #[must_use]
    pub fn with_target_name(self, name: &str) -> Self {
        self.with_target_column(Column::numeric(name))
    }

    /// Says which column the target came from, so that a model knows how the file wrote it.
    pub(super) fn with_target_column(self, column: Column) -> Self {
        Self { target_column: Some(column), ..self }
    }

    /// The same rows with one finite, non-negative weight each.
    pub fn with_weights(self, weights: impl Into<Vec<f64>>) -> Result<Self> {
        let weights = weights.into();
        self.require_length("the weights have", weights.len())?;
        if let Some(i) = weights.iter().position(|w| !(w.is_finite() && *w >= 0.0)) {
            let row = self.features.source_row(i) + 1;
            let weight = exact(weights[i]);
            return Err(Error::data(format!(
                "the weight of row {row} is {weight}; it must be a finite number of 0 or more"
            )));
        }
        if !weights.iter().sum::<f64>().is_finite() {
            return Err(Error::data("the sum of the weights overflows; scale them down"));
        }
        Ok(Self { weights: Some(Arc::new(weights)), ..self })
    }

    /// The same rows, each with weight 1.
    #[must_use]
    pub fn without_weights(self) -> Self {
        Self { weights: None, ..self }
    }

    /// The same rows, each in a group, such as the patient that it describes.
    ///
    /// Every split then keeps each group on one side, also those that a learner makes for itself.
    pub fn with_groups<G: Into<Label> + Clone>(self, groups: &[G]) -> Result<Self> {
        self.require_length("the groups have", groups.len())?;
        Ok(Self { groups: Some(Arc::new(Labels::new(groups).codes().to_vec())), ..self })
    }

    /// The same rows, in no groups.
    #[must_use]
    pub fn without_groups(self) -> Self {
        Self { groups: None, ..self }
    }

    /// The same rows, each with a finite time in any unit. They need not be sorted.
    ///
    /// Every split then tests on later rows than it trains on, also those that a learner makes for itself.
    pub fn with_times(self, times: impl Into<Vec<f64>>) -> Result<Self> {
        let times = times.into();
        self.require_finite_values("time", &times)?;
        Ok(Self { times: Some(Arc::new(times)), ..self })
    }

    /// The same rows, without times.
    #[must_use]
    pub fn without_times(self) -> Self {
        Self { times: None, ..self }
    }

    /// The same rows, each with a finite number that a learner with a link adds to its score, such as the logarithm of
    /// an exposure. The model then predicts for an offset of 0.
    pub fn with_offsets(self, offsets: impl Into<Vec<f64>>) -> Result<Self> {
        let offsets = offsets.into();
        self.require_finite_values("offset", &offsets)?;
        Ok(Self { offsets: Some(Arc::new(offsets)), ..self })
    }

    /// The same rows, without offsets.
    #[must_use]
    pub fn without_offsets(self) -> Self {
        Self { offsets: None, ..self }
    }

    /// The same target, weights, offsets, groups and times with other features of as many rows.
    pub fn with_features<'b>(&self, features: Features<'b>) -> Result<Dataset<'b>> {
        self.require_length("the new features have", features.n_rows())?;
        let Self { target, target_column, weights, groups, times, offsets, .. } = self.clone();
        Ok(Dataset { features, target, target_column, weights, groups, times, offsets })
    }

    /// Requires a finite `noun` for each row.
    fn require_finite_values(&self, noun: &str, values: &[f64]) -> Result<()> {
        self.require_length(&format!("the {noun}s have"), values.len())?;
        let Some(i) = values.iter().position(|value| !value.is_finite()) else { return Ok(()) };
        let row = self.features.source_row(i) + 1;
        let fault = if values[i].is_nan() { "missing" } else { "infinite" };
        Err(Error::data(format!("the {noun} of row {row} is {fault}; correct it or leave the row out")))
    }

    fn require_length(&self, subject: &str, found: usize) -> Result<()> {
        if found == self.n_rows() {
            return Ok(());
        }
        Err(Error::data(format!(
            "{subject} {found} rows, but the features have {}; they must match",
            self.n_rows()
        )))
    }

    /// The inputs.
    pub fn features(&self) -> &Features<'a> {
        &self.features
    }

    /// The answers.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// The classes of a classification target.
    pub fn labels(&self) -> Result<&Labels> {
        self.target.labels()
    }

    /// The values of a regression target.
    pub fn values(&self) -> Result<&[f64]> {
        self.target.values()
    }

    /// The task that the target poses.
    pub fn task(&self) -> Task {
        self.target.task()
    }

    /// The description of the target, for a model to keep.
    pub fn output(&self) -> Output {
        Output::from_column(&self.target, self.target_column.as_ref())
    }

    /// The weights, if any were given.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref().map(Vec::as_slice)
    }

    /// A code for each row's group, if groups were given.
    pub fn groups(&self) -> Option<&[u32]> {
        self.groups.as_deref().map(Vec::as_slice)
    }

    /// The times, if any were given.
    pub fn times(&self) -> Option<&[f64]> {
        self.times.as_deref().map(Vec::as_slice)
    }

    /// The offsets, if any were given.
    pub fn offsets(&self) -> Option<&[f64]> {
        self.offsets.as_deref().map(Vec::as_slice)
    }

    /// The sum of the weights; without weights, the number of rows.
    pub fn total_weight(&self) -> f64 {
        self.weights().map_or(self.n_rows() as f64, |weights| weights.iter().sum())
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.features.n_rows()
    }

    /// The number of feature columns.
    pub fn n_columns(&self) -> usize {
        self.features.n_columns()
    }

    /// The given rows, which may repeat, with all that belongs to them. No feature is copied.
    pub fn select_rows(&self, rows: &[usize]) -> Result<Self> {
        Ok(Self {
            features: self.features.select_rows(rows)?,
            target: self.target.select_rows(rows)?,
            target_column: self.target_column.clone(),
            weights: self.weights().map(|weights| Arc::new(rows.iter().map(|&i| weights[i]).collect())),
            groups: self.groups().map(|groups| Arc::new(rows.iter().map(|&i| groups[i]).collect())),
            times: self.times().map(|times| Arc::new(rows.iter().map(|&i| times[i]).collect())),
            offsets: self.offsets().map(|offsets| Arc::new(rows.iter().map(|&i| offsets[i]).collect())),
        })
    }

    /// The given distinct feature columns.
    pub fn select_columns(&self, columns: &[usize]) -> Result<Self> {
        self.with_features(self.features.select_columns(columns)?)
    }

    /// The first step of every `fit`: refuses what the learner `who` cannot take, and drops rows of weight 0.
    ///
    /// The result has at least one row and column. Values are not looked at: follow with
    /// [`Features::require_finite`] or [`Features::require_no_infinity`].
    pub fn admit(&self, who: &str, capabilities: &Capabilities) -> Result<Self> {
        let refuse = |message: String| Err(Error::unsupported(message));
        if !capabilities.supports(self.task()) && !capabilities.supports(Task::Unsupervised) {
            let offered: Vec<String> = capabilities.tasks().map(|task| task.to_string()).collect();
            let offered = offered.join(" and ");
            let task = self.task();
            let other =
                [Task::Classify, Task::Regress].into_iter().find(|&other| capabilities.supports(other));
            let remedy = other.and_then(|other| task_remedy(task, other)).unwrap_or_else(|| "target".into());
            let fault = format!("{who} does {offered}, but the task is {task}; choose another learner or ");
            return Err(Error::unsupported(Message::from(fault).and(remedy)));
        }
        if self.n_rows() == 0 || self.n_columns() == 0 {
            let lacking = if self.n_rows() == 0 { "rows" } else { "feature columns" };
            return Err(Error::data(format!("the data have no {lacking}; {who} needs at least one")));
        }
        let schema = self.features.schema();
        if !capabilities.text
            && let Some(j) = schema.text_columns().next()
        {
            let name = quoted(&schema.name(j));
            return refuse(format!(
                "column {name} is free text, which {who} cannot take; add a `tfidf` step first"
            ));
        }
        if !capabilities.categories
            && let Some(j) = schema.categorical_columns().next()
        {
            let name = quoted(&schema.name(j));
            return refuse(format!(
                "column {name} is categorical, and {who} needs numbers; add a `one-hot` step first"
            ));
        }
        if self.features.is_sparse() && !capabilities.sparse {
            return refuse(format!("{who} cannot take sparse features; make them dense with `to_matrix`"));
        }
        if self.offsets.is_some() && !capabilities.offsets && !capabilities.supports(Task::Unsupervised) {
            return refuse(format!(
                "{who} cannot take an offset or exposure; use `glm` or `gradient-boosting`, which have a link"
            ));
        }
        let Some(weights) = self.weights() else { return Ok(self.clone()) };
        if !capabilities.weights {
            return refuse(format!(
                "{who} cannot take weights; repeat the rows instead, or leave the weights out"
            ));
        }
        let kept: Vec<usize> = (0..weights.len()).filter(|&i| weights[i] > 0.0).collect();
        match kept.len() {
            0 => Err(Error::data("every weight is 0; give at least one row a positive weight")),
            n if n == weights.len() => Ok(self.clone()),
            _ => self.select_rows(&kept),
        }
    }
}
