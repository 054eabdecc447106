//! `cargo xtask bench`.

use std::path::{PathBuf, absolute};
use std::process::Command;

use clap::{ArgGroup, Args};

use crate::shell::{self, Outcome};
use crate::{python, python_package};

#[derive(Args)]
#[command(group = ArgGroup::new("real").args(["peers", "auto"]))]
pub(crate) struct Bench {
    /// Run only the benchmarks whose names match; with --peers, --auto or --scaling, those that start with one of these
    filter: Vec<String>,
    /// Time the release build beside scikit-learn and the other peers, and fail if a ratio falls short
    #[arg(long)]
    peers: bool,
    /// Compare the test losses of `ml auto`, AutoGluon, FLAML and CatBoost, and fail if a goal is missed
    #[arg(long)]
    auto: bool,
    /// Run every learner and step at ten times the rows and the columns, and fail if a cost outgrows its method
    #[arg(long, conflicts_with = "real")]
    scaling: bool,
    /// The folder of real data sets; workloads whose files are absent are skipped
    #[arg(long, value_name = "DIR", requires = "real")]
    data: Option<PathBuf>,
    /// Stop a fit or a prediction of linfa or smartcore after this long, unless it could still be the fastest
    #[arg(long, value_name = "SECONDS", requires = "peers", default_value_t = 15)]
    limit: u32,
    /// Keep our kernels to this instruction set; the peers choose for themselves
    #[arg(long, value_name = "SET", requires = "peers", value_parser = ["baseline", "avx2", "avx512"])]
    simd: Option<String>,
}

impl Bench {
    pub(crate) fn run(&self) -> Outcome {
        if self.peers {
            return self.beside_peers();
        }
        if self.auto {
            return self.run_on_data(self.script("automl")?, "automl-data");
        }
        if self.scaling {
            return self.at_scale();
        }
        let pattern = (!self.filter.is_empty()).then(|| self.filter.join("|"));
        shell::run(shell::cargo().args(["bench", "--package", "ml-benches", "--"]).args(pattern))
    }

    fn beside_peers(&self) -> Outcome {
        let mut python = self.script("peers")?;
        let (build, folder) = (
            "build --release --locked --manifest-path xtask/rust-peers/Cargo.toml",
            shell::target().join("rust-peers"),
        );
        shell::run(shell::cargo().args(build.split(' ')).arg("--target-dir").arg(&folder))?;
        python.arg("--rust-peers").arg(folder.join("release/rust-peers"));
        python.env("PYTHONPATH", python_package::staged("release")?);
        python.arg("--limit").arg(self.limit.to_string());
        python.envs(self.simd.iter().map(|set| ("ML_SIMD", set)));
        self.run_on_data(python, "peer-data")
    }

    /// Runs `python` with the folder of real data, and one called `cache` under the build folder.
    fn run_on_data(&self, mut python: Command, cache: &str) -> Outcome {
        python.arg("--cache").arg(shell::target().join(cache));
        if let Some(data) = &self.data {
            python.arg("--data").arg(absolute(data).map_err(|cause| format!("{}: {cause}", data.display()))?);
        }
        shell::run(&mut python)
    }

    fn at_scale(&self) -> Outcome {
        shell::run(self.script("scaling")?.arg("--scratch").arg(shell::target()))
    }

    /// Builds the `ml` command and the Python module, and gives the Python package `name` its path and the filter.
    fn script(&self, name: &str) -> Outcome<Command> {
        let build = "build --release --package ml-cli --bin ml --package ml-eval --example time_auc \
                     --package ml-python --lib";
        shell::run(shell::cargo().args(build.split_whitespace()))?;
        let mut python = python::environment(name)?;
        python.args(["-m", name]).args(&self.filter).arg("--ml").arg(shell::target().join("release/ml"));
        Ok(python)
    }
}
