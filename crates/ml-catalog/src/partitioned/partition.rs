//! One partition, beside its rows.

use std::fmt;
use std::sync::Arc;

use ml_core::{Dataset, Persist, Result, Roles, Schema, Table, Task, Transform};
use ml_partition::{Local, Replica, Request, State, encode_replies, garbled};
use rayon::prelude::*;

use super::agreement::{Description, Survey};
use super::screening::Sample;
use super::{Columns, Order, Stage};
use crate::auto::FoldFits;
use crate::{AnyLearner, AnyModel};

/// The rows of one partition in one fit, and what the fit has made of them so far.
///
/// An engine may drop it at any time, and make another from the same table.
pub struct Partition(Host);

struct Host {
    /// Until the columns are agreed.
    table: Option<Table>,
    local: Local,
    stage: Option<Arc<dyn Stage>>,
    folds: FoldFits,
    applied: usize,
}

impl Partition {
    /// Partition `number`, counting from 0. Its `table` may be empty, and may have categories of its own.
    pub fn new(number: usize, table: Table) -> Self {
        Self(Host {
            table: Some(table),
            local: Local::new(number),
            stage: None,
            folds: FoldFits::default(),
            applied: 0,
        })
    }

    /// The reply to a `request`. An error in the rows is part of the reply, for the driver to raise.
    pub fn answer(&mut self, request: &[u8]) -> Result<Vec<u8>> {
        Ok(Self::answer_all([self], request)?.concat())
    }

    /// The reply of each of the `partitions` on one worker. Together they may be far shorter than their own would be,
    /// so the driver must get all of them or none.
    pub fn answer_all<'a>(
        partitions: impl IntoIterator<Item = &'a mut Self>,
        request: &[u8],
    ) -> Result<Vec<Vec<u8>>> {
        let mut waiting = Vec::from_iter(partitions);
        // A thread for each at a time, so that the states that await their sum are few.
        let batches = waiting.chunks_mut(rayon::current_num_threads());
        encode_replies(
            batches
                .flat_map(|batch| batch.par_iter_mut().map(|own| own.0.reply(request)).collect::<Vec<_>>()),
        )
    }

    /// About the memory that it holds.
    pub fn bytes(&self) -> usize {
        let of_table = self.0.table.as_ref().map_or(0.0, |table| ml_core::feature_bytes(table.features()));
        of_table as usize + self.0.local.bytes()
    }

    /// Whether making it again would take a replay of the fit so far, and not only reading its rows.
    pub fn is_costly(&self) -> bool {
        self.0.local.keeps_state()
    }
}

impl fmt::Debug for Partition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Partition").field(&self.0.local.number()).finish()
    }
}

fn stage_of(spec: &str) -> Result<Arc<dyn Stage>> {
    let learner = AnyLearner::parse(spec)?;
    learner.parts()[0].learner.stage.clone().ok_or_else(|| garbled("the learner has no side for partitions"))
}

/// The rows of `table` that count, if any do.
fn read(table: &Table, schema: &Schema, columns: &Columns) -> Result<Option<Dataset<'static>>> {
    if table.n_rows() == 0 {
        return Ok(None);
    }
    // Its own columns may look the same, and yet tell a model to skip one that is empty here.
    let table = Table::from(schema.align(table.features())?.with_schema(schema.clone())?);
    let mut roles = Roles::new();
    if let Some(target) = &columns.target {
        if table.features().column(schema.index_of(target)?).iter().all(|value| value.is_nan()) {
            return Ok(None);
        }
        roles = roles.target(target).task(if columns.has_classes { Task::Classify } else { Task::Regress });
    }
    if let Some(weight) = &columns.weight {
        roles = roles.weight(weight);
    }
    let mut data = roles.apply(&table)?;
    if !columns.offsets().is_empty() {
        data = columns.offsets().apply(&data)?;
    }
    if let Some(weights) = data.weights().filter(|weights| weights.contains(&0.0)) {
        data = data.select_rows(&Vec::from_iter((0..weights.len()).filter(|&i| weights[i] > 0.0)))?;
    }
    data.features().require_no_infinity()?;
    Ok((data.n_rows() > 0).then_some(data))
}

impl Replica for Host {
    fn local(&mut self) -> &mut Local {
        &mut self.local
    }

    fn applied(&mut self) -> &mut usize {
        &mut self.applied
    }

    fn obey(&mut self, order: Request<'_>) -> Result<State> {
        let table = self.table.as_ref().filter(|table| table.n_rows() > 0);
        match order.read()? {
            Order::Sample { columns, size } => {
                return table
                    .map_or(Ok(State::NOTHING), |table| State::of(&Sample::all(table, &columns, size)?));
            }
            Order::Drop(names) => {
                if let Some(table) = table {
                    let is_kept = |j: &usize| !names.iter().any(|name| *name == table.schema().name(*j));
                    let kept = Vec::from_iter((0..table.n_columns()).filter(is_kept));
                    self.table = Some(table.features().select_columns(&kept)?.into());
                }
            }
            Order::Describe => {
                return table.map_or(Ok(State::NOTHING), |table| State::of(&Description::of(table)?));
            }
            Order::Read { schema, columns, spec } => {
                let table = self.table.take().ok_or_else(|| garbled("the rows are read already"))?;
                if let Some(rows) = read(&table, &schema, &columns)? {
                    stage_of(&spec)?.check(&rows)?;
                    self.local.set_rows(rows);
                }
            }
            Order::Folds(order) => return self.folds.obey(order, self.local.number()),
            _ if self.local.is_empty() => {}
            Order::Survey => return State::of(&Survey::of(self.local.rows()?)),
            Order::Classes(classes) => {
                let rows = self.local.rows()?;
                self.local.set_rows(rows.clone().with_target(rows.labels()?.recoded(&classes)?)?);
            }
            Order::Begin(spec) => {
                let learner = AnyLearner::parse(&spec)?;
                if !learner.parts()[0].learner.capabilities.gaps {
                    self.local.rows()?.features().require_finite(learner.parts()[0].entry.name)?;
                }
                self.stage = Some(stage_of(&spec)?);
            }
            Order::Apply(step) => {
                let rows = self.local.rows()?;
                self.local
                    .set_rows(rows.with_features(AnyModel::from_bytes(&step)?.transform(rows.features())?)?);
            }
        }
        Ok(State::NOTHING)
    }

    fn consult_learner(&mut self, request: Request<'_>) -> Result<State> {
        self.stage.as_ref().ok_or_else(|| garbled("no learner has begun"))?.answer(request, &mut self.local)
    }
}
