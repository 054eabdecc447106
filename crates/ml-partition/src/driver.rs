//! The side of the driver: rounds of requests, and the log that rebuilds a lost partition.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ml_core::linalg::axpy;
use ml_core::{ClassWeight, Dataset, Error, Features, Labels, Result, Schema};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::sketch::Resolution;
use crate::wire::{Content, Envelope, Message, Outcome, decode, encode};
use crate::{Sketch, Summary, garbled, require};

/// What carries the requests of one fit to its partitions, which are numbered from 0.
pub trait Engine: Send {
    /// The number of partitions.
    fn n_partitions(&self) -> usize;

    /// Reads the rows of each of these partitions into a new replica, and returns their replies in that order.
    ///
    /// The engine may then hold the replicas. A partition must have the same rows each time.
    fn ask_afresh(&mut self, request: &[u8], numbers: &[usize]) -> Result<Vec<Vec<u8>>>;

    /// For each partition, the reply of the replica that is held; `None` if there is none, or if it was lost.
    fn ask_held(&mut self, _request: &[u8]) -> Result<Vec<Option<Vec<u8>>>> {
        Ok(vec![None; self.n_partitions()])
    }

    /// Replaces the partitions by `n_partitions` new ones, one for each tree of a forest; false if it cannot.
    ///
    /// It fills only as many as it has use for. Each of those has all the rows in their order if memory allows, and
    /// otherwise a random sample that is as large as can be.
    fn shuffle(&mut self, _n_partitions: usize) -> Result<bool> {
        Ok(false)
    }
}

struct Session<'e> {
    engine: &'e mut dyn Engine,
    log: Vec<Message>,
    /// How much of the log the last round carried.
    sent: usize,
    /// Until the rows change.
    summary: Option<Arc<Summary>>,
    /// The first error of a round whose caller could not return it.
    failure: Option<Error>,
}

impl Session<'_> {
    fn round(&mut self, question: &Message) -> Result<Vec<Content>> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let log = &self.log;
        let from =
            |first| Envelope { first, changes: log[first..].to_vec(), question: question.clone() }.to_bytes();
        let read =
            |number: usize, bytes: Vec<u8>| Outcome::read(bytes).map_err(|error| in_partition(error, number));
        let held = self.engine.ask_held(&from(self.sent)?)?;
        require(held.len() == self.engine.n_partitions(), "a partition is not accounted for")?;
        let held =
            held.into_iter().enumerate().map(|(k, bytes)| bytes.map_or(Ok(None), |bytes| read(k, bytes)));
        let mut contents = held.collect::<Result<Vec<Option<Content>>>>()?;
        let lacking = Vec::from_iter((0..contents.len()).filter(|&k| contents[k].is_none()));
        if !lacking.is_empty() {
            for (&k, bytes) in lacking.iter().zip(self.engine.ask_afresh(&from(0)?, &lacking)?) {
                contents[k] = read(k, bytes)?;
            }
        }
        self.sent = log.len();
        contents
            .into_iter()
            .map(|content| content.ok_or_else(|| garbled("a partition gave no answer")))
            .collect()
    }
}

fn in_partition(error: Error, number: usize) -> Error {
    error.at(format_args!("partition {number}"))
}

/// The rows of a fit, as its driver sees them. Each question is one round trip to every partition.
pub struct Partitions<'e> {
    session: Mutex<Session<'e>>,
    outline: Dataset<'static>,
}

impl<'e> Partitions<'e> {
    /// The partitions of `engine`, of whose columns nothing is known yet.
    pub fn new(engine: &'e mut dyn Engine) -> Self {
        let session = Session { engine, log: Vec::new(), sent: 0, summary: None, failure: None };
        Self { session: Mutex::new(session), outline: Dataset::unlabelled(ml_core::Matrix::zeros(1, 0)) }
    }

    fn session(&self) -> MutexGuard<'_, Session<'e>> {
        self.session.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// How many there are, the empty ones included.
    pub fn n_partitions(&self) -> usize {
        self.session().engine.n_partitions()
    }

    /// One made-up row with the columns, task and classes that every partition has.
    pub fn outline(&self) -> &Dataset<'static> {
        &self.outline
    }

    /// Says that the partitions now have the target of `outline`, which has one row, and the columns of `schema`.
    pub fn set_outline(&mut self, outline: &Dataset<'static>, schema: &Schema) -> Result<()> {
        let zeros = Features::from_columns(1, vec![vec![0.0]; schema.n_columns()])?;
        self.outline = outline.with_features(zeros.with_schema(schema.clone())?)?;
        self.session().summary = None;
        Ok(())
    }

    /// Logs a change for the partitions' [hosts](crate::Replica). It travels with the next question.
    pub fn tell_hosts(&self, order: &impl Serialize) -> Result<()> {
        self.session().log.push(Message::Host(encode(order)?));
        Ok(())
    }

    /// Logs a change for the learner. It travels with the next question.
    pub fn tell(&self, request: &impl Serialize) -> Result<()> {
        self.session().log.push(Message::Learner(encode(request)?));
        Ok(())
    }

    pub(crate) fn values<T: DeserializeOwned>(&self, question: &Message) -> Result<Vec<(usize, T)>> {
        let contents = self.session().round(question)?;
        let value = |(k, content): (usize, Content)| match content {
            Content::Nothing => None,
            Content::Value(bytes) => Some(decode(&bytes).map(|own| (k, own)).map_err(|e| in_partition(e, k))),
            Content::Integers(_) => Some(Err(in_partition(garbled("it holds integers"), k))),
        };
        contents.into_iter().enumerate().filter_map(value).collect()
    }

    fn unnumbered<T: DeserializeOwned>(&self, question: &Message) -> Result<Vec<T>> {
        Ok(self.values(question)?.into_iter().map(|(_, value)| value).collect())
    }

    /// What the hosts answer, each with the number of its partition.
    pub fn ask_hosts<T: DeserializeOwned>(&self, order: &impl Serialize) -> Result<Vec<(usize, T)>> {
        self.values(&Message::Host(encode(order)?))
    }

    /// The states of the partitions that have rows, in their order. The caller must check them before it indexes by them.
    pub fn ask<T: DeserializeOwned>(&self, request: &impl Serialize) -> Result<Vec<T>> {
        self.unnumbered(&Message::Learner(encode(request)?))
    }

    /// The sum of the partitions' vectors of `length` numbers.
    pub fn sum(&self, request: &impl Serialize, length: usize) -> Result<Vec<f64>> {
        let mut sums = vec![0.0; length];
        for own in self.ask::<Vec<f64>>(request)? {
            require(own.len() == length, "the sums have another length")?;
            axpy(1.0, &own, &mut sums);
        }
        Ok(sums)
    }

    /// The greatest of the partitions' values in each of `N` places.
    pub fn greatest<const N: usize>(&self, request: &impl Serialize) -> Result<[f64; N]> {
        let all = self.ask::<Vec<f64>>(request)?;
        require(all.iter().all(|own| own.len() == N), "the extremes have another length")?;
        Ok(std::array::from_fn(|k| all.iter().map(|own| own[k]).fold(f64::NEG_INFINITY, f64::max)))
    }

    /// The wrapping sum of the partitions' `length` [integers](crate::State::integers).
    pub fn count(&self, request: &impl Serialize, length: usize) -> Result<Vec<i64>> {
        let mut sums = vec![0i64; length];
        let contents = self.session().round(&Message::Learner(encode(request)?))?;
        for (k, content) in contents.into_iter().enumerate() {
            match content {
                Content::Nothing => {}
                Content::Integers(own) if own.len() == size_of_val(&*sums) => {
                    for (sum, &added) in sums.iter_mut().zip(own.as_chunks().0) {
                        *sum = sum.wrapping_add(i64::from_le_bytes(added));
                    }
                }
                _ => return Err(in_partition(garbled("the counts have another length"), k)),
            }
        }
        Ok(sums)
    }

    /// For a solver's objective, which cannot fail: an error is put aside, and ends every later round at once.
    ///
    /// The solver then runs out on `None` or its stand-in, and [`settle`](Self::settle) reports the error.
    pub fn defer<T>(&self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| _ = self.session().failure.get_or_insert(error)).ok()
    }

    /// As [`sum`](Self::sum), with NaN for an error that is [deferred](Self::defer).
    pub fn sum_or_nan(&self, request: &impl Serialize, length: usize) -> Vec<f64> {
        self.defer(self.sum(request, length)).unwrap_or_else(|| vec![f64::NAN; length])
    }

    /// Any error that was deferred, or else `outcome`.
    pub fn settle<T>(&self, outcome: Result<T>) -> Result<T> {
        self.session().failure.clone().map_or(outcome, Err)
    }

    /// The counts and moments of all the rows. It is an error if there are none.
    pub fn summary(&self) -> Result<Arc<Summary>> {
        let known = self.session().summary.clone();
        if let Some(summary) = known {
            return Ok(summary);
        }
        let summary = Arc::new(Summary::merged(&self.summaries()?)?);
        self.session().summary = Some(Arc::clone(&summary));
        Ok(summary)
    }

    /// The summary of each partition that has rows.
    pub fn summaries(&self) -> Result<Vec<Summary>> {
        let summaries: Vec<Summary> = self.unnumbered(&Message::Summarize)?;
        require(summaries.iter().all(|own| own.suits(&self.outline)), "a summary does not suit the columns")?;
        Ok(summaries)
    }

    /// A sketch of each of `columns`, of its values in a closed range.
    pub fn sketches(&self, columns: &[(usize, [f64; 2])]) -> Result<Vec<Sketch>> {
        let resolution = Resolution::of(self.n_partitions() * columns.len());
        let mut merged = vec![Sketch::default(); columns.len()];
        for own in self.unnumbered::<Vec<Sketch>>(&Message::Sketch(resolution, columns.to_vec()))? {
            require(own.len() == columns.len() && own.iter().all(Sketch::is_sound), "a sketch is unsound")?;
            merged.iter_mut().zip(own).for_each(|(merged, own)| merged.absorb(own));
        }
        merged.iter_mut().for_each(Sketch::sort);
        Ok(merged)
    }

    /// Multiplies the weights by `factors`: one for each class, or one for all the rows.
    pub fn reweigh(&self, factors: Vec<f64>) {
        self.change_rows(Message::Reweigh(factors));
    }

    pub(crate) fn change_rows(&self, change: Message) {
        let mut session = self.session();
        session.log.push(change);
        session.summary = None;
    }

    /// Applies `class_weight`, with the factors that it has for all the rows.
    pub fn weigh_classes(&self, class_weight: &ClassWeight) -> Result<()> {
        // A row for each class stands for all of its rows.
        let mut rows = self.outline.clone();
        if let Ok(labels) = self.outline.labels() {
            let classes = labels.classes().clone();
            let codes = Vec::from_iter(0..classes.len() as u32);
            rows =
                rows.select_rows(&vec![0; codes.len()])?.with_target(Labels::from_codes(classes, codes)?)?;
            rows = rows.with_weights(self.summary()?.class_weights.clone())?;
        }
        class_weight.factors(&rows)?.into_iter().for_each(|factors| self.reweigh(factors));
        Ok(())
    }

    /// See [`Engine::shuffle`].
    pub fn shuffle(&self, n_partitions: usize) -> Result<bool> {
        let mut session = self.session();
        session.summary = None;
        session.engine.shuffle(n_partitions)
    }
}
