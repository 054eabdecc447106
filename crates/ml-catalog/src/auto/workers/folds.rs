//! The side of a worker.

use std::ops::ControlFlow;
use std::time::Instant;

use ml_core::split::Split;
use ml_core::{Context, Dataset, ErrorKind, Persist, Progress, Result, parallel};
use ml_linear::OffsetColumns;
use ml_partition::{State, garbled, require};
use rayon::prelude::*;

use super::{FoldOrder, Member, Standing};
use crate::AnyLearner;
use crate::auto::bagging::fold_rows;
use crate::pipeline::Started;

/// The fits that one worker has of the latest member.
#[derive(Default)]
pub(crate) struct FoldFits {
    data: Option<Dataset<'static>>,
    n_partitions: usize,
    member: Option<Member>,
    /// Once they are started, each with its number.
    fits: Option<Vec<(usize, Result<Started>)>>,
    run: usize,
}

impl FoldFits {
    pub(crate) fn obey(&mut self, order: FoldOrder, number: usize) -> Result<State> {
        match order {
            FoldOrder::Rows(rows, n_partitions) => {
                *self = Self { data: Some(rows.into_dataset()?), n_partitions, ..Self::default() }
            }
            FoldOrder::Member(member) => {
                self.member = Some(member);
                self.fits = None;
            }
            FoldOrder::Reach { run, kept, finishes } => {
                return State::of(&self.reach(run, kept, finishes, number)?);
            }
        }
        Ok(State::NOTHING)
    }

    fn start(&self, number: usize) -> Result<Vec<(usize, Result<Started>)>> {
        let (data, member) =
            self.data.as_ref().zip(self.member.as_ref()).ok_or_else(|| garbled("no member has begun"))?;
        require(
            member.screened.as_ref().is_none_or(|all| all.len() >= member.n_fits),
            "a fit has no columns",
        )?;
        let deadline = member.time_limit.and_then(|limit| Instant::now().checked_add(limit));
        let observer = |_: &Progress| match deadline {
            Some(deadline) if Instant::now() >= deadline => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        };
        let start = |k: usize| {
            let [exposure, offset] = member.offsets.each_ref().map(Option::as_deref);
            let learner = AnyLearner::parse(&member.spec)?.with_automatic_preparation();
            let split = member.splits.get(k).map(|[train, test]| Split::new(train.clone(), test.clone()));
            let (train, validation) =
                fold_rows(data, split.as_ref(), member.screened.as_ref().map(|all| &*all[k]))?;
            let context = Context::new().with_seed(member.seed).member(k).with_observer(&observer);
            learner
                .with_offsets(OffsetColumns::new(exposure, offset))
                .start(&train, &context.with_validation(validation))
        };
        let own = Vec::from_iter((number..member.n_fits).step_by(self.n_partitions.max(1)));
        parallel::try_map(own.len(), |i| Ok((own[i], start(own[i]))))
    }

    fn reach(
        &mut self,
        run: usize,
        kept: usize,
        finishes: bool,
        number: usize,
    ) -> Result<Vec<(usize, Standing)>> {
        if self.fits.is_none() {
            self.run = 0;
        }
        let mut fits = self.fits.take().map_or_else(|| self.start(number), Ok)?;
        let done = std::mem::replace(&mut self.run, run);
        let advance = |started: &mut Result<Started>| match started {
            Ok(Started::Staged(fit)) => {
                if kept >= done && kept > 0 {
                    fit.advance(kept - done)?;
                    fit.keep();
                }
                fit.advance(run.saturating_sub(kept.max(done)))?;
                let loss = if finishes { None } else { fit.validation_loss()? };
                Ok(Standing::Staged { stages_left: fit.stages_left(), loss })
            }
            Ok(Started::Finished(model)) => model.to_bytes().map(Standing::Finished),
            Err(error) => Err(error.clone()),
        };
        let mut standings: Vec<_> = fits.par_iter_mut().map(|(k, started)| (*k, advance(started))).collect();
        if finishes {
            for ((_, standing), (_, started)) in standings.iter_mut().zip(fits) {
                if let (true, Ok(Started::Staged(fit))) = (standing.is_ok(), started) {
                    *standing = fit.finish().and_then(|model| model.to_bytes()).map(Standing::Finished);
                }
            }
        } else {
            self.fits = Some(fits);
        }
        let of_error = |error: ml_core::Error| match error.kind() {
            ErrorKind::Cancelled => Standing::OutOfTime,
            kind => Standing::Failed(error.to_string(), kind == ErrorKind::Setting),
        };
        Ok(standings.into_iter().map(|(k, standing)| (k, standing.unwrap_or_else(of_error))).collect())
    }
}
