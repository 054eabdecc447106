//! `ml export`.

use std::path::PathBuf;

use clap::Args;
use ml_catalog::AnyModel;
use ml_core::internal::text::counted;
use ml_core::{Persist, Predict, Result};
use serde_json::json;

use crate::file_format::FileFormat;
use crate::files;
use crate::output::Format;

#[derive(Args)]
#[command(after_help = "\
The file has an n × 1 input for each column, of doubles or strings, and the outputs `prediction` and `probabilities`.

Examples:
  ml export best.model -o best.onnx")]
pub(crate) struct Export {
    /// A saved model
    model: PathBuf,
    /// The ONNX file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Export {
    pub(super) fn run(&self, format: Format) -> Result<()> {
        files::check_side_outputs(&[(Some(&self.output), &[FileFormat::Onnx])], &[&self.model])?;
        let model = AnyModel::load(&self.model)?;
        let bytes = ml_onnx::to_bytes(&model)
            .map_err(|error| error.at(format!("cannot export {}", self.model.display())))?;
        files::write(Some(&self.output), |out| out.write_all(&bytes))?;
        let inputs = Vec::from_iter(model.schema().names());
        let text = format!(
            "wrote {}: {}, {}\n",
            self.output.display(),
            counted(inputs.len(), "input"),
            counted(bytes.len(), "byte")
        );
        format.print(&text, &json!({ "inputs": inputs, "bytes": bytes.len() }))
    }
}
