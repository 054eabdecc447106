//! `cargo xtask bench`.

use std::path::{PathBuf, absolute};

use clap::Args;

use crate::python;
use crate::shell::{self, Outcome};

#[derive(Args)]
pub(crate) struct Bench {
    /// Run only the benchmarks whose names match; with --peers, the workloads that start with one of these
    filter: Vec<String>,
    /// Time the release build beside scikit-learn and the other peers, and fail if a ratio falls short
    #[arg(long)]
    peers: bool,
    /// The folder of real data sets; workloads whose files are absent are skipped
    #[arg(long, value_name = "DIR", requires = "peers")]
    data: Option<PathBuf>,
}

impl Bench {
    pub(crate) fn run(&self) -> Outcome {
        if !self.peers {
            let pattern = (!self.filter.is_empty()).then(|| self.filter.join("|"));
            return shell::run(shell::cargo().args(["bench", "--package", "ml-benches", "--"]).args(pattern));
        }
        let build = "build --release --package ml-cli --bin ml --package ml-eval --example time_auc";
        shell::run(shell::cargo().args(build.split(' ')))?;
        let mut python = python::environment("peers")?;
        python.args(["-m", "peers"]).args(&self.filter);
        python
            .arg("--ml")
            .arg(shell::target().join("release/ml"))
            .arg("--cache")
            .arg(shell::target().join("peer-data"));
        if let Some(data) = &self.data {
            python.arg("--data").arg(absolute(data).map_err(|cause| format!("{}: {cause}", data.display()))?);
        }
        shell::run(&mut python)
    }
}
