//! Fitting the folds of each member on workers, which each get all the rows. The search itself stays on the driver.

mod driver;
mod folds;

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub(super) use driver::Crew;
pub(crate) use folds::FoldFits;
use ml_core::{Classes, Dataset, Features, Labels, Result, Schema};
use ml_partition::{Engine, Partitions};
use serde::{Deserialize, Serialize};

use crate::partitioned::Order;

/// An [`Engine`] on which [`Auto`](crate::Auto) fits its folds. Its partitions have no rows, and one for each worker is enough.
///
/// The members and their weights are those of one process. Free text and sparse rows are fitted on the driver.
#[derive(Clone)]
pub struct Workers(Arc<Mutex<dyn Engine>>);

impl Workers {
    /// An `engine` serves one fit.
    pub fn new(engine: impl Engine + 'static) -> Self {
        Self(Arc::new(Mutex::new(engine)))
    }

    pub(super) fn engine(&self) -> MutexGuard<'_, dyn Engine + 'static> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Workers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Workers")
    }
}

/// A dense dataset with one target.
#[derive(Serialize, Deserialize)]
pub(crate) struct Rows {
    schema: Schema,
    columns: Vec<Vec<f64>>,
    target_name: Option<String>,
    classes: Option<Classes>,
    /// Values, or the codes of the classes.
    target: Vec<f64>,
    weights: Option<Vec<f64>>,
    groups: Option<Vec<i64>>,
    times: Option<Vec<f64>>,
}

impl Rows {
    fn into_dataset(self) -> Result<Dataset<'static>> {
        let x = Features::from_columns(self.target.len(), self.columns)?.with_schema(self.schema)?;
        let mut data = match self.classes {
            Some(classes) => Dataset::new(
                x,
                Labels::from_codes(classes, self.target.iter().map(|&k| k as u32).collect())?,
            )?,
            None => Dataset::new(x, self.target)?,
        };
        if let Some(name) = &self.target_name {
            data = data.with_target_name(name);
        }
        if let Some(weights) = self.weights {
            data = data.with_weights(weights)?;
        }
        if let Some(groups) = &self.groups {
            data = data.with_groups(groups)?;
        }
        if let Some(times) = self.times {
            data = data.with_times(times)?;
        }
        Ok(data)
    }
}

/// Gives the workers `data`; false if it cannot be sent.
pub(super) fn send(partitions: &Partitions, n_partitions: usize, data: &Dataset) -> Result<bool> {
    let x = data.features();
    if x.is_sparse() || x.schema().text_columns().next().is_some() {
        return Ok(false);
    }
    let target = match data.labels() {
        Ok(labels) => labels.codes().iter().map(|&code| f64::from(code)).collect(),
        Err(_) => data.values()?.to_vec(),
    };
    let rows = Rows {
        schema: x.schema().clone(),
        columns: x.map_columns(|_, column| column.to_vec()),
        target_name: data.output().name().map(str::to_owned),
        classes: data.output().classes().cloned(),
        target,
        weights: data.weights().map(<[f64]>::to_vec),
        groups: data.groups().map(|groups| groups.iter().map(|&group| i64::from(group)).collect()),
        times: data.times().map(<[f64]>::to_vec),
    };
    partitions.tell_hosts(&Order::Folds(FoldOrder::Rows(rows, n_partitions))).map(|()| true)
}

/// One member with its folds.
#[derive(Serialize, Deserialize)]
pub(crate) struct Member {
    spec: String,
    offsets: [Option<String>; 2],
    seed: u64,
    n_fits: usize,
    splits: Vec<[Vec<usize>; 2]>,
    screened: Option<Vec<Arc<[usize]>>>,
    time_limit: Option<Duration>,
}

/// The first two are told. The last says all that a new partition needs to catch up, so nothing else is logged.
#[derive(Serialize, Deserialize)]
pub(crate) enum FoldOrder {
    /// With the number of partitions, over which the fits are dealt in turn.
    Rows(Rows, usize),
    Member(Member),
    Reach {
        run: usize,
        kept: usize,
        finishes: bool,
    },
}

/// What became of one fit.
#[derive(Serialize, Deserialize)]
enum Standing {
    Staged {
        stages_left: usize,
        loss: Option<f64>,
    },
    Finished(Vec<u8>),
    OutOfTime,
    /// With whether a setting is at fault.
    Failed(String, bool),
}
