//! The side of the driver.

use std::sync::Arc;
use std::time::Instant;

use ml_core::split::Split;
use ml_core::{Error, ErrorKind, Persist, Result};
use ml_partition::{Partitions, garbled, require};

use super::{FoldOrder, Member, Standing};
use crate::auto::bagging::{Fits, Fitted, Stopping, Watch, advance_together, mixed_stages, pooled};
use crate::partitioned::Order;
use crate::{AnyLearner, AnyModel};

/// Workers that have the rows.
pub(in crate::auto) trait Crew: Sync {
    /// As `bagging::fit_all`. Each fit has a validation weight, and all but any refit have a split.
    fn fit_all(
        &self,
        learner: (&AnyLearner, Stopping),
        folds: FoldPlan,
        watch: &Watch,
        seed: u64,
    ) -> Result<Option<Fitted>>;
}

/// The splits, any columns of each fit, and the weight of each fit's validation rows.
type FoldPlan<'a> = (&'a [Split], Option<&'a [Arc<[usize]>]>, &'a [f64]);

struct RemoteFits<'a, 'e> {
    partitions: &'a Partitions<'e>,
    weights: &'a [f64],
    run: usize,
    kept: usize,
}

impl RemoteFits<'_, '_> {
    /// In the order of the fits.
    fn standings(&self, finishes: bool) -> Result<Vec<Standing>> {
        let order = Order::Folds(FoldOrder::Reach { run: self.run, kept: self.kept, finishes });
        let answers = self.partitions.ask_hosts::<Vec<(usize, Standing)>>(&order);
        // A failure of the engine ends the search, where one of a fit ends only its member.
        let answers = self
            .partitions
            .defer(answers)
            .ok_or_else(|| Error::new(ErrorKind::Cancelled, "the workers failed"))?;
        let mut standings = Vec::from_iter(answers.into_iter().flat_map(|(_, own)| own));
        standings.sort_by_key(|own| own.0);
        require(standings.iter().map(|own| own.0).eq(0..self.weights.len()), "a fold is not accounted for")?;
        let checked = |(_, standing)| match standing {
            Standing::Failed(message, true) => Err(Error::new(ErrorKind::Setting, message)),
            Standing::Failed(message, false) => Err(Error::data(message)),
            standing => Ok(standing),
        };
        standings.into_iter().map(checked).collect()
    }
}

impl Fits for RemoteFits<'_, '_> {
    fn pooled_loss_after(&mut self, stages: usize) -> Result<f64> {
        self.run += stages;
        let loss = |standing| match standing {
            Standing::Staged { loss, .. } => Ok(loss),
            _ => Err(Error::new(ErrorKind::Limit, "a lost fold could not be fitted again in time")),
        };
        pooled(self.standings(false)?.into_iter().map(loss), self.weights)
    }

    fn keep(&mut self) {
        self.kept = self.run;
    }
}

fn models(standings: Vec<Standing>) -> Result<Vec<AnyModel>> {
    let model = |standing| match standing {
        Standing::Finished(bytes) => AnyModel::from_bytes(&bytes),
        _ => Err(garbled("a fold has no model")),
    };
    standings.into_iter().map(model).collect()
}

impl Crew for Partitions<'_> {
    fn fit_all(
        &self,
        (learner, stopping): (&AnyLearner, Stopping),
        (splits, screened, weights): FoldPlan,
        watch: &Watch,
        seed: u64,
    ) -> Result<Option<Fitted>> {
        self.tell_hosts(&Order::Folds(FoldOrder::Member(Member {
            spec: learner.to_string(),
            offsets: [learner.offsets.exposure.clone(), learner.offsets.offset.clone()],
            seed,
            n_fits: weights.len(),
            splits: splits.iter().map(|split| [split.train().to_vec(), split.test().to_vec()]).collect(),
            screened: screened.map(<[_]>::to_vec),
            time_limit: watch.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())),
        })))?;
        let mut fits = RemoteFits { partitions: self, weights, run: 0, kept: 0 };
        let started = fits.standings(false)?;
        let mut stages_left = Vec::new();
        for standing in &started {
            match standing {
                Standing::OutOfTime => return Ok(None),
                Standing::Staged { stages_left: own, .. } => stages_left.push(*own),
                _ => {}
            }
        }
        let Some(&planned) = stages_left.iter().max() else { return Ok(Some((models(started)?, None))) };
        if stages_left.len() < started.len() {
            return Err(mixed_stages());
        }
        let Some(stages) = advance_together(&mut fits, planned, stopping, watch)? else { return Ok(None) };
        Ok(Some((models(fits.standings(true)?)?, Some(stages))))
    }
}
