//! What passes between a driver and its partitions. Both run one version, so none of it is a stored format.

use std::fmt::Display;

use ml_core::{Error, ErrorKind, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::hold_out::HeldOut;
use crate::sketch::Resolution;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const ENCODED: u8 = b'E';
const INTEGERS: u8 = b'I';
const ERROR_KINDS: [ErrorKind; 5] =
    [ErrorKind::Data, ErrorKind::Setting, ErrorKind::Unsupported, ErrorKind::Numerical, ErrorKind::Limit];

/// The error for bytes that are not what the protocol has at this point.
pub fn garbled(what: impl Display) -> Error {
    let remedy = "run the same version of the library on the driver and on every worker";
    Error::new(ErrorKind::Parse, format!("a message of the fit is garbled ({what}); {remedy}"))
}

/// [`garbled`] unless the condition `holds`.
pub fn require(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(garbled(otherwise)) }
}

pub(crate) fn encode<T: Serialize>(value: &T) -> Result<Vec<u8>> {
    ml_core::internal::encode(value)
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    ml_core::internal::decode(bytes).map_err(|_| garbled("it cannot be decoded"))
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Message {
    /// For whatever holds the partition and chooses its learner.
    Host(#[serde(with = "serde_bytes")] Vec<u8>),
    Learner(#[serde(with = "serde_bytes")] Vec<u8>),
    Summarize,
    /// Of these columns, each with the range of the values that count.
    Sketch(Resolution, Vec<(usize, [f64; 2])>),
    /// Factors on the weights: one for each class, or one for all rows.
    Reweigh(Vec<f64>),
    /// Asks for the code of each row's class, or else 0.
    Strata,
    HoldOut(HeldOut),
}

/// The end of the log, and a question.
#[derive(Serialize, Deserialize)]
pub(crate) struct Envelope {
    /// The place in the log of the first of the `changes`.
    pub(crate) first: usize,
    pub(crate) changes: Vec<Message>,
    pub(crate) question: Message,
}

impl Envelope {
    pub(crate) fn to_bytes(&self) -> Result<Vec<u8>> {
        encode(&(VERSION, self))
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (version, request): (String, Self) = decode(bytes)?;
        require(version == VERSION, "the driver has another version")?;
        Ok(request)
    }
}

/// What a driver asked or told, as yet in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a>(pub(crate) &'a [u8]);

impl Request<'_> {
    /// The value that the driver gave.
    pub fn read<T: DeserializeOwned>(self) -> Result<T> {
        decode(self.0)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Content {
    Nothing,
    Value(#[serde(with = "serde_bytes")] Vec<u8>),
    /// Eight bytes each, little-endian.
    Integers(#[serde(with = "serde_bytes")] Vec<u8>),
}

/// What a partition has to say about its rows.
#[derive(Debug, Serialize, Deserialize)]
pub struct State(pub(crate) Content);

impl State {
    /// The answer to what was told, and that of a partition without rows.
    pub const NOTHING: Self = Self(Content::Nothing);

    /// Any `value`, for [`Partitions::ask`](crate::Partitions::ask).
    pub fn of<T: Serialize>(value: &T) -> Result<Self> {
        encode(value).map(|bytes| Self(Content::Value(bytes)))
    }

    /// For [`Partitions::count`](crate::Partitions::count). They sum exactly, so each worker sends only their sum.
    ///
    /// Each is given by its [little-endian bytes](i64::to_le_bytes).
    pub fn integers(values: Vec<[u8; 8]>) -> Self {
        Self(Content::Integers(values.into_flattened()))
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Outcome {
    /// It lacks a part of the log that the request left out.
    Behind,
    Failed {
        kind: usize,
        message: String,
    },
    Answered(Content),
}

impl Outcome {
    pub(crate) fn failed(error: &Error) -> Self {
        let kind = ERROR_KINDS.iter().position(|&kind| kind == error.kind()).unwrap_or(ERROR_KINDS.len());
        Self::Failed { kind, message: error.to_string() }
    }

    /// The last byte tells whether the others are integers, which so are never copied.
    pub(crate) fn into_bytes(self) -> Result<Vec<u8>> {
        let (mut bytes, tag) = match self {
            Self::Answered(Content::Integers(bytes)) => (bytes, INTEGERS),
            other => (encode(&other)?, ENCODED),
        };
        bytes.reserve_exact(1);
        bytes.push(tag);
        Ok(bytes)
    }

    /// `None` if it is behind.
    pub(crate) fn read(mut bytes: Vec<u8>) -> Result<Option<Content>> {
        match bytes.pop() {
            Some(INTEGERS) if bytes.len().is_multiple_of(size_of::<i64>()) => {
                return Ok(Some(Content::Integers(bytes)));
            }
            tag => require(tag == Some(ENCODED), "it is cut short")?,
        }
        match decode(&bytes)? {
            Self::Behind => Ok(None),
            Self::Answered(content) => Ok(Some(content)),
            Self::Failed { kind, message } => {
                Err(Error::new(ERROR_KINDS.get(kind).copied().unwrap_or(ErrorKind::Parse), message))
            }
        }
    }
}

/// A partition's state or error, on its way to [`encode_replies`](crate::encode_replies).
#[derive(Debug)]
pub struct Reply(pub(crate) Outcome);

pub(crate) fn add_integers(sums: &mut [u8], added: &[u8]) {
    for (sum, &added) in sums.as_chunks_mut().0.iter_mut().zip(added.as_chunks().0) {
        *sum = i64::from_le_bytes(*sum).wrapping_add(i64::from_le_bytes(added)).to_le_bytes();
    }
}
