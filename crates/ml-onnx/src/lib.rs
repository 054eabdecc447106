//! Writes a fitted pipeline as one ONNX file, from raw columns to the answer, in double precision.
//!
//! | name | tensor | holds |
//! |---|---|---|
//! | each column's name | input, n × 1, double | a number, days since 1970-01-01, or a fraction of a day; NaN is missing |
//! | each column's name | input, n × 1, string | a category; the empty string is missing |
//! | `prediction` | output, n, string | the class |
//! | `prediction` | output, n × outputs, double | the values of a regression |
//! | `probabilities` | output, n × classes, double | if the model gives them, in the order of the metadata `classes` |
//!
//! A row that the model would refuse, such as one with an infinite number, gets NaN and the empty string.
//!
//! Any model with a [`graph`](ml_core::Predict::graph) can be exported, and any other is refused by name.

mod interface;
mod messages;
mod oblivious;
mod operands;
mod translate;
mod trees;
mod writer;

use std::path::Path;

use ml_core::graph::Graph;
use ml_core::{Error, ErrorKind, Predict, Result};
use prost::Message;

/// No reader of protocol buffers takes a longer message.
const MAX_BYTES: usize = i32::MAX as usize;

/// The ONNX file of `model`. The same model always gives the same bytes.
pub fn to_bytes(model: &dyn Predict) -> Result<Vec<u8>> {
    let file = interface::model_file(&Graph::of(model)?, model.schema(), model.output())?;
    if file.encoded_len() > MAX_BYTES {
        return Err(Error::new(ErrorKind::Limit, "an ONNX file cannot exceed 2 GiB; fit a smaller model"));
    }
    Ok(file.encode_to_vec())
}

/// Writes the ONNX file of `model` to `path`. If anything fails, an earlier file there is left whole.
pub fn save(model: &dyn Predict, path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    let bytes = to_bytes(model)?;
    let fill = |out: &mut dyn std::io::Write| {
        out.write_all(&bytes).map_err(|cause| Error::io("write", path, &cause))
    };
    ml_core::internal::write_atomically_with(path, |_| {}, fill)
}
