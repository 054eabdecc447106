//! The side of one partition.

use std::any::Any;

use ml_core::{Dataset, Result, feature_bytes, matrix_bytes};

use crate::hold_out::{HeldOut, strata};
use crate::wire::{Content, Envelope, Message, Outcome, add_integers};
use crate::{Reply, Request, Sketch, State, Summary, garbled, require};

/// The rows of one partition, or what a learner keeps in their place.
pub struct Local {
    number: usize,
    rows: Option<Dataset<'static>>,
    validation: Option<Dataset<'static>>,
    /// With its size in bytes.
    kept: Option<(Box<dyn Any + Send>, usize)>,
}

impl Local {
    /// Partition `number`, as yet without rows.
    pub fn new(number: usize) -> Self {
        Self { number, rows: None, validation: None, kept: None }
    }

    /// Its place among the partitions, from 0.
    pub fn number(&self) -> usize {
        self.number
    }

    /// Whether it has nothing to add to a fit.
    pub fn is_empty(&self) -> bool {
        self.rows.is_none() && self.validation.is_none() && self.kept.is_none()
    }

    /// The rows, whose weights are all positive.
    pub fn rows(&self) -> Result<&Dataset<'static>> {
        self.rows.as_ref().ok_or_else(|| garbled("the partition has no rows now"))
    }

    /// Any rows that are [held out](crate::Partitions::hold_out). A small partition may have no others.
    pub fn validation(&self) -> Option<&Dataset<'static>> {
        self.validation.as_ref()
    }

    /// Replaces the rows. There must be at least one.
    pub fn set_rows(&mut self, rows: Dataset<'static>) {
        self.rows = Some(rows);
    }

    /// Drops the rows, and keeps `state` of about so many `bytes` in their place.
    pub fn replace_rows(&mut self, state: impl Any + Send, bytes: usize) {
        self.rows = None;
        self.validation = None;
        self.kept = Some((Box::new(state), bytes));
    }

    /// What [`replace_rows`](Self::replace_rows) was given.
    pub fn kept<T: Any>(&mut self) -> Result<&mut T> {
        let kept = self.kept.as_mut().and_then(|(state, _)| state.downcast_mut());
        kept.ok_or_else(|| garbled("the partition keeps no such state"))
    }

    /// Whether rebuilding it would take more than reading its rows.
    pub fn keeps_state(&self) -> bool {
        self.kept.is_some()
    }

    /// About the memory that it holds.
    pub fn bytes(&self) -> usize {
        let of_rows = |rows: &Dataset| feature_bytes(rows.features()) + matrix_bytes(rows.n_rows(), 2);
        let rows: f64 = self.rows.iter().chain(&self.validation).map(of_rows).sum();
        rows as usize + self.kept.as_ref().map_or(0, |kept| kept.1)
    }

    fn reweigh(&mut self, factors: &[f64]) -> Result<State> {
        for rows in self.rows.iter_mut().chain(&mut self.validation) {
            let labels = rows.labels().ok().filter(|_| factors.len() != 1);
            require(factors.len() == labels.map_or(1, |own| own.classes().len()), "a class has no factor")?;
            let weight = |i: usize| {
                let factor = factors[labels.map_or(0, |own| own.codes()[i] as usize)];
                (factor * rows.weights().map_or(1.0, |all| all[i])).max(f64::MIN_POSITIVE)
            };
            *rows = rows.clone().with_weights(Vec::from_iter((0..rows.n_rows()).map(weight)))?;
        }
        Ok(State::NOTHING)
    }

    fn hold_out(&mut self, held: &HeldOut) -> Result<State> {
        let (training, validation) = held.split(self.number, self.rows()?)?.apply(self.rows()?)?;
        [self.rows, self.validation] = [training, validation].map(|own| (own.n_rows() > 0).then_some(own));
        Ok(State::NOTHING)
    }
}

/// What holds a partition: it reads the rows, prepares them, and knows the learner.
pub trait Replica {
    /// Its rows.
    fn local(&mut self) -> &mut Local;

    /// How much of the log it has applied; 0 at first.
    fn applied(&mut self) -> &mut usize;

    /// Carries out an `order` from [`tell_hosts`](crate::Partitions::tell_hosts) or [`ask_hosts`](crate::Partitions::ask_hosts).
    fn obey(&mut self, order: Request<'_>) -> Result<State>;

    /// Hands a `request` to the learner.
    fn consult_learner(&mut self, request: Request<'_>) -> Result<State>;

    /// Catches up with the log in a `request` from an [`Engine`](crate::Engine), and answers its question.
    ///
    /// Being sent a request twice does no harm.
    fn reply(&mut self, request: &[u8]) -> Reply {
        Reply(outcome(self, request).unwrap_or_else(|error| {
            // A change may be half made, so it is behind every later request.
            *self.applied() = usize::MAX;
            Outcome::failed(&error)
        }))
    }
}

fn outcome<R: Replica + ?Sized>(replica: &mut R, request: &[u8]) -> Result<Outcome> {
    let Envelope { first, changes, question } = Envelope::from_bytes(request)?;
    let Some(new) = replica.applied().checked_sub(first).and_then(|known| changes.get(known..)) else {
        return Ok(Outcome::Behind);
    };
    for change in new {
        handle(replica, change)?;
        *replica.applied() += 1;
    }
    Ok(Outcome::Answered(handle(replica, &question)?.0))
}

fn handle<R: Replica + ?Sized>(replica: &mut R, message: &Message) -> Result<State> {
    match message {
        Message::Host(order) => replica.obey(Request(order)),
        _ if replica.local().is_empty() => Ok(State::NOTHING),
        Message::Learner(request) => replica.consult_learner(Request(request)),
        Message::Reweigh(factors) => replica.local().reweigh(factors),
        _ if replica.local().rows.is_none() => Ok(State::NOTHING),
        Message::Summarize => State::of(&Summary::of(replica.local().number, replica.local().rows()?)),
        Message::Sketch(resolution, columns) => {
            State::of(&Sketch::of_columns(replica.local().rows()?, *resolution, columns)?)
        }
        Message::Strata => State::of(&strata(replica.local().rows()?)),
        Message::HoldOut(held) => replica.local().hold_out(held),
    }
}

/// The bytes of each of the `replies` that some partitions gave to one request. The engine must deliver all or none.
///
/// Integers are summed into the first reply that has any.
pub fn encode_replies(replies: impl IntoIterator<Item = Reply>) -> Result<Vec<Vec<u8>>> {
    let mut outcomes: Vec<Outcome> = Vec::new();
    let mut carrier: Option<usize> = None;
    for Reply(mut outcome) in replies {
        if let Outcome::Answered(Content::Integers(added)) = &outcome {
            match carrier.map(|k| &mut outcomes[k]) {
                Some(Outcome::Answered(Content::Integers(sums))) if sums.len() == added.len() => {
                    add_integers(sums, added);
                    outcome = Outcome::Answered(Content::Nothing);
                }
                _ => carrier = Some(outcomes.len()),
            }
        }
        outcomes.push(outcome);
    }
    outcomes.into_iter().map(Outcome::into_bytes).collect()
}
