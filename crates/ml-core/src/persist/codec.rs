//! The only module that knows about bincode: little-endian, fixed-width integers.

use bincode::config::{Config, legacy};
use bincode::error::DecodeError;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, ErrorKind, Result};

const SMALL_PAYLOAD_BYTES: usize = 1 << 28;
const MAX_PAYLOAD_BYTES: usize = if usize::BITS > 32 { (1u64 << 34) as usize } else { 1 << 30 };

/// The bytes of `value`.
pub fn encode<T: Serialize + ?Sized>(value: &T) -> Result<Vec<u8>> {
    let bytes = bincode::serde::encode_to_vec(value, legacy())
        .map_err(|cause| Error::new(ErrorKind::ModelFile, format!("the model cannot be saved: {cause}")))?;
    if bytes.len() > MAX_PAYLOAD_BYTES {
        return Err(Error::new(
            ErrorKind::Limit,
            format!("the model is over {} GiB; fit a smaller one", MAX_PAYLOAD_BYTES >> 30),
        ));
    }
    Ok(bytes)
}

/// The value that is all of `bytes`.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    // bincode allocates a string's claimed length before reading it, bounded only by a compile-time limit.
    if bytes.len() <= SMALL_PAYLOAD_BYTES {
        decode_with(bytes, legacy().with_limit::<SMALL_PAYLOAD_BYTES>())
    } else {
        decode_with(bytes, legacy().with_limit::<MAX_PAYLOAD_BYTES>())
    }
}

fn decode_with<T: DeserializeOwned>(bytes: &[u8], config: impl Config) -> Result<T> {
    match bincode::serde::decode_from_slice(bytes, config) {
        Ok((value, used)) if used == bytes.len() => Ok(value),
        Ok(_) => Err(Error::damaged("a part has bytes left over")),
        Err(DecodeError::OtherString(reason)) => Err(Error::damaged(crate::text::printable(&reason))),
        Err(_) => Err(Error::damaged("a part cannot be decoded")),
    }
}
