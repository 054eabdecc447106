//! What a model says about one row.

use ml_core::graph::Evaluation;
use ml_core::{Classes, Error, ErrorKind, Features, Label, Output, Predict, Result, Target};
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::Value;

/// The answer of a [`RowPredictor`](crate::RowPredictor).
///
/// It serialises as `{"prediction": …}`, with `"probabilities": {CLASS: …}` and `"unseen": [COLUMN, …]` if it has any.
#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    prediction: Prediction,
    probabilities: Vec<f64>,
    unseen: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
enum Prediction {
    Values(Vec<f64>),
    /// The code of one.
    Class(Classes, usize),
    /// A flag for each.
    Labels(Classes, Vec<bool>),
}

impl Answer {
    pub(super) fn of_evaluation(evaluation: Evaluation, output: &Output, unseen: Vec<String>) -> Self {
        let prediction = match output.classes() {
            Some(classes) => Prediction::Class(classes.clone(), evaluation.prediction[0] as usize),
            None => Prediction::Values(evaluation.prediction),
        };
        Self { prediction, probabilities: evaluation.probabilities, unseen }
    }

    /// `x` has one row.
    pub(super) fn of_table(model: &dyn Predict, x: &Features, unseen: Vec<String>) -> Result<Self> {
        let predicted = model.predict(x)?;
        if predicted.n_rows() != Some(1) {
            return Err(Error::data("the model does not give one answer a row; correct its `predict`"));
        }
        let prediction = match predicted {
            Target::Classes(labels) => {
                Prediction::Class(labels.classes().clone(), labels.codes()[0] as usize)
            }
            Target::LabelSets(sets) => Prediction::Labels(sets.classes().clone(), sets.flags(0).to_vec()),
            values => Prediction::Values(values.matrix()?.row(0).to_vec()),
        };
        let probabilities = match model.output().classes().map(|_| model.predict_proba(x)) {
            Some(Ok(probabilities)) => probabilities.into_matrix().into_vec(),
            Some(Err(error)) if error.kind() != ErrorKind::Unsupported => return Err(error),
            _ => Vec::new(),
        };
        Ok(Self { prediction, probabilities, unseen })
    }

    /// The class or cluster, if the model predicts one.
    pub fn class(&self) -> Option<&Label> {
        if let Prediction::Class(classes, code) = &self.prediction { classes.get(*code) } else { None }
    }

    /// The value, if the model predicts exactly one.
    pub fn value(&self) -> Option<f64> {
        if let [only] = self.values() { Some(*only) } else { None }
    }

    /// Every real output; none for a classifier.
    pub fn values(&self) -> &[f64] {
        if let Prediction::Values(values) = &self.prediction { values } else { &[] }
    }

    /// The labels that a model of label sets predicts.
    pub fn labels(&self) -> Vec<&Label> {
        let Prediction::Labels(labels, flags) = &self.prediction else { return Vec::new() };
        labels.iter().zip(flags).filter_map(|(label, flag)| flag.then_some(label)).collect()
    }

    /// Each class with its probability, in the model's order; none if the model gives no probabilities.
    pub fn probabilities(&self) -> impl Iterator<Item = (&Label, f64)> {
        self.classes().into_iter().flat_map(|classes| classes.iter()).zip(self.probabilities.iter().copied())
    }

    /// The probability of `class`, if the model has that class and gives probabilities.
    pub fn probability(&self, class: impl Into<Label>) -> Option<f64> {
        self.probabilities.get(self.classes()?.code(&class.into())? as usize).copied()
    }

    /// The columns in which the row had a category that the model never saw.
    pub fn unseen_columns(&self) -> &[String] {
        &self.unseen
    }

    fn classes(&self) -> Option<&Classes> {
        match &self.prediction {
            Prediction::Class(classes, _) | Prediction::Labels(classes, _) => Some(classes),
            Prediction::Values(_) => None,
        }
    }
}

fn label_json(label: &Label) -> Value {
    match label {
        Label::Boolean(truth) => (*truth).into(),
        Label::Integer(number) => (*number).into(),
        _ => label.to_string().into(),
    }
}

impl Serialize for Answer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let prediction = match &self.prediction {
            Prediction::Values(values) => self.value().map_or_else(|| values.clone().into(), Value::from),
            Prediction::Class(..) => self.class().map_or(Value::Null, label_json),
            Prediction::Labels(..) => self.labels().into_iter().map(label_json).collect(),
        };
        let n_entries =
            1 + usize::from(!self.probabilities.is_empty()) + usize::from(!self.unseen.is_empty());
        let mut map = serializer.serialize_map(Some(n_entries))?;
        map.serialize_entry("prediction", &prediction)?;
        if !self.probabilities.is_empty() {
            let by_class: Value = self.probabilities().map(|(class, own)| (class.to_string(), own)).collect();
            map.serialize_entry("probabilities", &by_class)?;
        }
        if !self.unseen.is_empty() {
            map.serialize_entry("unseen", &self.unseen)?;
        }
        map.end()
    }
}
