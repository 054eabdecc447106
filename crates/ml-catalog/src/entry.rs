//! What the catalogue knows about one learner or step.

use ml_core::persist::Node;
use ml_core::text::{quoted, suggestion};
use ml_core::{Error, ErrorKind, Result};

use crate::erased::{Fitted, Learner};
use crate::values::Values;

/// A kind in the model file, and the function that loads it.
pub(crate) type Loader = (&'static str, fn(Node) -> Result<Fitted>);

/// What an entry is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A preprocessing step.
    Step,
    /// A learner that `compare` tries wherever it suits the task.
    Contender,
    /// A learner that runs only when it is asked for.
    OnRequest,
}

/// A learner or preprocessing step that can be named in a spec.
#[derive(Debug)]
pub struct Entry {
    pub(crate) name: &'static str,
    pub(crate) summary: &'static str,
    pub(crate) role: Role,
    pub(crate) settings: &'static [Setting],
    pub(crate) build: fn(&Values) -> Result<Learner>,
    pub(crate) loaders: &'static [Loader],
}

impl Entry {
    /// Every entry.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        crate::entries::ALL.iter().copied().flatten()
    }

    /// The entry called `name`; the error suggests the nearest.
    pub fn named(name: &str) -> Result<&'static Self> {
        Self::all().find(|entry| entry.name == name).ok_or_else(|| {
            // `random-forest` is nearer to `random-guess` than to `forest`.
            let word = name.split(['-', '_']).rfind(|&word| Self::all().any(|entry| entry.name == word));
            let typo = Self::all().any(|entry| entry.name == name.replace('_', "-"));
            let remedy = suggestion(word.filter(|_| !typo).unwrap_or(name), Self::all().map(Self::name));
            Error::new(ErrorKind::Setting, format!("there is no learner or step {}; {remedy}", quoted(name)))
        })
    }

    /// The name in a spec.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it does, in one line.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// Whether it transforms features, and does not predict.
    pub fn is_step(&self) -> bool {
        self.role == Role::Step
    }

    /// Its settings.
    pub fn settings(&self) -> &'static [Setting] {
        self.settings
    }
}

/// One key of a spec.
#[derive(Debug)]
pub struct Setting {
    pub(crate) key: &'static str,
    pub(crate) default: &'static str,
    pub(crate) invalid: &'static str,
    pub(crate) meaning: &'static str,
}

pub(crate) const fn setting(
    key: &'static str,
    default: &'static str,
    invalid: &'static str,
    meaning: &'static str,
) -> Setting {
    Setting { key, default, invalid, meaning }
}

impl Setting {
    /// The key.
    pub fn key(&self) -> &'static str {
        self.key
    }

    /// The value that applies if none is given.
    pub fn default(&self) -> &'static str {
        self.default
    }

    /// A value that must be refused, for the conformance suite.
    #[doc(hidden)]
    pub fn invalid(&self) -> &'static str {
        self.invalid
    }

    /// What it means, in one line.
    pub fn meaning(&self) -> &'static str {
        self.meaning
    }
}
