//! `--interval`: intervals and sets as columns and as JSON.

use ml_core::{Column, Features, Label, LabelSets, Predict, Result, Table};
use serde_json::Value;

use crate::predictions::{label_json, predicted_values, value_json};

/// The parser of `--interval`.
pub(crate) fn level(text: &str) -> std::result::Result<f64, &'static str> {
    let level = text.parse().ok().filter(|level| 0.0 < *level && *level < 1.0);
    level.ok_or("give a probability between 0 and 1, such as 0.9")
}

/// The intervals or sets of one batch of rows.
pub(crate) enum Bounds {
    /// The lower and the upper ends, each with its column, which holds dates or times if the target did.
    Intervals([(Column, Vec<f64>); 2]),
    Sets(LabelSets),
}

impl Bounds {
    pub(crate) fn of(model: &impl Predict, x: &Features, level: f64) -> Result<Self> {
        let output = model.output();
        if output.classes().is_some() {
            return model.predict_set(x, level).map(Self::Sets);
        }
        let (lower, upper) = model.predict_interval(x, level)?.into_iter().unzip();
        Ok(Self::Intervals([(output.column("lower"), lower), (output.column("upper"), upper)]))
    }

    pub(crate) fn columns(&self) -> Result<Vec<(Column, Vec<f64>)>> {
        match self {
            Self::Intervals(ends) => {
                Ok(ends.iter().map(|(column, own)| predicted_values(column, own)).collect())
            }
            Self::Sets(sets) => {
                let joined = |i| Vec::from_iter(sets.get(i).map(Label::to_string)).join("|");
                let cells = Vec::from_iter((0..sets.n_rows()).map(joined));
                let table = Table::new().with_categorical("set", cells.iter().map(String::as_str))?;
                Ok(vec![(table.schema().column(0), table.features().column(0).into_owned())])
            }
        }
    }

    /// The keys of its lists in JSON.
    pub(crate) fn keys(&self) -> &'static [&'static str] {
        match self {
            Self::Intervals(_) => &["lower", "upper"],
            Self::Sets(_) => &["set"],
        }
    }

    /// The item of row `i` in each of those lists.
    pub(crate) fn row_json(&self, i: usize) -> Vec<Value> {
        match self {
            Self::Intervals(ends) => ends.iter().map(|(column, own)| value_json(column, own[i])).collect(),
            Self::Sets(sets) => vec![sets.get(i).map(label_json).collect()],
        }
    }
}
