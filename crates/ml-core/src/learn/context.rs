//! The seed, validation set and observer of a fit.

use std::fmt;
use std::ops::ControlFlow;

use rand::{Rng as _, SeedableRng};

use crate::{Dataset, Error, ErrorKind, Result};

/// The random generator of every crate.
pub type Rng = rand_chacha::ChaCha8Rng;

/// One step of a long computation.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// What is being counted, such as "fold" or "iteration".
    pub stage: &'a str,
    /// How many are finished.
    pub done: usize,
    /// How many there can be at most.
    pub total: usize,
    /// The objective so far, where there is one.
    pub objective: Option<f64>,
}

/// Watches a fit, possibly from several threads at once. Closures implement it.
pub trait Observer: Sync {
    /// Returning `Break` ends the fit with an error of kind [`ErrorKind::Cancelled`].
    fn observe(&self, progress: &Progress<'_>) -> ControlFlow<()>;
}

impl<F: Fn(&Progress<'_>) -> ControlFlow<()> + Sync> Observer for F {
    fn observe(&self, progress: &Progress<'_>) -> ControlFlow<()> {
        self(progress)
    }
}

/// What a fit needs beside the data. Combinators pass it on to their members.
#[derive(Clone, Default)]
pub struct Context<'a> {
    seed: u64,
    validation: Option<Dataset<'a>>,
    observer: Option<&'a dyn Observer>,
}

impl<'a> Context<'a> {
    /// Seed 0, no validation set and no observer.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the seed.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets or removes the rows for early stopping and pruning.
    #[must_use]
    pub fn with_validation(self, validation: impl Into<Option<Dataset<'a>>>) -> Self {
        Self { validation: validation.into(), ..self }
    }

    /// Sets the observer.
    #[must_use]
    pub fn with_observer(self, observer: &'a dyn Observer) -> Self {
        Self { observer: Some(observer), ..self }
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The rows for early stopping and pruning.
    pub fn validation(&self) -> Option<&Dataset<'a>> {
        self.validation.as_ref()
    }

    /// The seed's independent generator number `stream`. Give each parallel task its own.
    pub fn rng(&self, stream: u64) -> Rng {
        let mut rng = Rng::seed_from_u64(self.seed);
        rng.set_stream(stream);
        rng
    }

    /// The context for member `index` of a committee or search: the same, with a seed of its own.
    #[must_use]
    pub fn member(&self, index: usize) -> Self {
        // Streams counted down from the top do not meet those that the parent itself uses.
        self.clone().with_seed(self.rng(u64::MAX - index as u64).next_u64())
    }

    /// Tells the observer that `done` of at most `total` of `stage` are finished; fails if it cancels.
    pub fn progress(&self, stage: &str, done: usize, total: usize, objective: Option<f64>) -> Result<()> {
        match self.observer.map(|observer| observer.observe(&Progress { stage, done, total, objective })) {
            Some(ControlFlow::Break(())) => {
                Err(Error::new(ErrorKind::Cancelled, format!("cancelled at {stage} {done}")))
            }
            _ => Ok(()),
        }
    }
}

impl fmt::Debug for Context<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context")
            .field("seed", &self.seed)
            .field("validation", &self.validation)
            .finish_non_exhaustive()
    }
}
