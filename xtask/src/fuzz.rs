//! `cargo xtask fuzz`.

use std::process::Command;

use clap::{Args, ValueEnum};

use crate::shell::{self, Outcome};

/// The coverage counters that libFuzzer reads. They need no nightly compiler, as a sanitiser would.
const INSTRUMENT: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    /// The CSV, ARFF, LIBSVM and JSON Lines readers and writers
    Read,
    /// The model loader, and the models that it accepts
    Load,
}

#[derive(Args)]
pub(crate) struct Fuzz {
    target: Target,
    /// How long to search
    #[arg(long, default_value_t = 300)]
    seconds: u32,
}

impl Fuzz {
    pub(crate) fn run(&self) -> Outcome {
        let (name, seeds, longest) = match self.target {
            Target::Read => ("read", "xtask/fuzz/seeds", 1 << 10),
            Target::Load => ("load", "crates/ml-catalog/tests/models", 1 << 16),
        };
        let (folder, host) = (shell::target().join("fuzz"), host()?);
        // The same versions as the workspace's.
        std::fs::copy(shell::root().join("Cargo.lock"), shell::root().join("xtask/fuzz/Cargo.lock"))
            .map_err(|cause| format!("cannot copy Cargo.lock: {cause}"))?;
        // Naming the target keeps the flags away from build scripts.
        let mut build = shell::cargo();
        build.args(["build", "--manifest-path", "xtask/fuzz/Cargo.toml", "--target", &host, "--target-dir"]);
        shell::run(build.arg(&folder).env("RUSTFLAGS", INSTRUMENT))?;
        let corpus = folder.join(name);
        std::fs::create_dir_all(&corpus).map_err(|cause| format!("{}: {cause}", corpus.display()))?;
        let mut search = Command::new(folder.join(host).join("debug").join(name));
        search.args([format!("-max_total_time={}", self.seconds), format!("-max_len={longest}")]);
        // Without `-len_control=0`, a short run never reaches the longest inputs.
        search.args(["-timeout=10", "-len_control=0"]).arg(corpus).arg(shell::root().join(seeds));
        shell::run(search.current_dir(&folder).env("RAYON_NUM_THREADS", "1"))
            .map_err(|failure| format!("{failure}; the input at fault is in {}", folder.display()))
    }
}

fn host() -> Outcome<String> {
    let asked = Command::new("rustc").args(["--print", "host-tuple"]).output();
    let answer = asked.map_err(|cause| format!("cannot start rustc: {cause}; is it installed?"))?;
    Ok(String::from_utf8_lossy(&answer.stdout).trim().to_owned())
}
