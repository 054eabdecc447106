//! `cargo xtask onnx`.

use clap::Args;

use crate::python;
use crate::shell::{self, Outcome};

#[derive(Args)]
pub(crate) struct Onnx {
    /// Run only the cases whose spec contains this
    filter: Option<String>,
}

impl Onnx {
    pub(crate) fn run(self) -> Outcome {
        // An example turns on the features that tests have, so the libraries of `cargo test` are not built again.
        shell::run(shell::cargo().args(["build", "--workspace", "--bin", "ml", "--example", "own_learner"]))?;
        let ml = shell::target().join("debug").join(format!("ml{}", std::env::consts::EXE_SUFFIX));
        shell::run(python::environment("onnx")?.args(["-m", "export.check"]).arg(ml).args(self.filter))
    }
}
