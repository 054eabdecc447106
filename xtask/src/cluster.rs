//! `cargo xtask cluster`.

use clap::Args;

use crate::python;
use crate::shell::{self, Outcome};

#[derive(Args)]
pub(crate) struct Cluster {
    /// memory: fit Parquet that no worker could hold; speed: boosting beside its peers; spark: the manual's recipe
    #[arg(value_parser = ["memory", "speed", "spark"])]
    job: String,
    /// For memory, the specs to fit; for speed, the libraries to time
    names: Vec<String>,
}

impl Cluster {
    pub(crate) fn run(self) -> Outcome {
        let install = ["-m", "pip", "install", "--quiet", "--force-reinstall", "--no-deps"];
        shell::run(
            python::environment("cluster")?.args(install).arg(shell::root().join("crates/ml-python")),
        )?;
        shell::run(python::environment("cluster")?.args(["-m", "cluster"]).arg(self.job).args(self.names))
    }
}
