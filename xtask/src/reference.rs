//! `cargo xtask reference`.

use clap::Args;

use crate::python;
use crate::shell::{self, Outcome};

#[derive(Args)]
pub(crate) struct Reference {
    /// Scripts in xtask/python/reference, without `.py` [default: all]
    topics: Vec<String>,
}

impl Reference {
    pub(crate) fn run(&self) -> Outcome {
        shell::run(python::environment("reference")?.args(["-m", "reference"]).args(&self.topics))
    }
}
