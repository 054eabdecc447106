//! `cargo xtask package`: each crate as its users get it.

mod archives;
mod users;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use clap::{Args, ValueEnum};

use crate::shell::{self, Outcome};
use crate::workspace::{self, Crate, Workspace};
use users::Route;

#[derive(Args)]
pub(crate) struct Package {
    /// The stages to run [default: all]
    stages: Vec<Stage>,
    /// Build, test and use only this crate; may be repeated
    #[arg(short, long = "package", value_name = "CRATE")]
    packages: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Stage {
    /// Package every crate and check what each archive holds
    Archives,
    /// Build each archive alone, where no dev-dependency can supply a missing feature
    Build,
    /// Run each archive's tests alone
    Test,
    /// Fit, save and load in projects that each depend on one archive
    UseArchives,
    /// The same, depending on a git URL
    UseGit,
    /// Install the command from its archive, then compare and predict
    InstallArchives,
    /// The same, from a git URL
    InstallGit,
}

impl Package {
    pub(crate) fn run(&self) -> Outcome {
        let workspace = Workspace::read(shell::root())?;
        let chosen = match self.packages.as_slice() {
            [] => workspace.crates.iter().collect(),
            names => names.iter().map(|name| workspace.get(name)).collect::<Outcome<Vec<_>>>()?,
        };
        let scratch = Scratch { folder: workspace.target.join("packaging"), workspace: &workspace };
        let mut unpacked = false;
        for stage in
            Stage::value_variants().iter().filter(|s| self.stages.is_empty() || self.stages.contains(s))
        {
            let start = Instant::now();
            let name = stage.to_possible_value().expect("no stage is hidden").get_name().to_owned();
            let failed = |cause| format!("{cause}\nTo repeat this stage: cargo xtask package {name}");
            if !unpacked && !matches!(stage, Stage::UseGit | Stage::InstallGit) {
                archives::unpack(&scratch).map_err(failed)?;
                unpacked = true;
            }
            match stage {
                Stage::Archives => workspace.crates.iter().try_for_each(|one| archives::check(&scratch, one)),
                Stage::Build => chosen.iter().try_for_each(|one| archives::alone(&scratch, one, "build", 0)),
                // Unoptimised, the conformance suite runs for longer than optimising takes.
                Stage::Test => chosen.iter().try_for_each(|one| archives::alone(&scratch, one, "test", 1)),
                Stage::UseArchives => users::depend(&scratch, Route::Archives, &chosen),
                Stage::UseGit => users::depend(&scratch, Route::Git, &chosen),
                Stage::InstallArchives => users::install(&scratch, Route::Archives),
                Stage::InstallGit => users::install(&scratch, Route::Git),
            }
            .map_err(failed)?;
            shell::say(format!("{name}: passed in {} s", start.elapsed().as_secs()));
        }
        Ok(())
    }
}

/// The folder where all stages work, with the one build folder that they share.
struct Scratch<'a> {
    folder: PathBuf,
    workspace: &'a Workspace,
}

impl Scratch<'_> {
    /// The workspace of unpacked archives.
    fn archives(&self) -> PathBuf {
        self.folder.join("archives")
    }

    /// The version in the name keeps a path such as `../ml-core` from working.
    fn unpacked(&self, one: &Crate) -> PathBuf {
        self.archives().join(format!("{}-{}", one.name, one.version))
    }

    /// `cargo VERB` in `folder`, with our crates at `opt_level` and other people's always at 1.
    fn cargo(&self, folder: &Path, verb: &str, opt_level: u8) -> Command {
        let mut command = shell::cargo_in(folder);
        command.args([verb, "--profile=packaging", "--target-dir"]).arg(self.folder.join("target"));
        // Not from `dev`: an install from git would bring the workspace's overrides, and compile everything again.
        let shared = ["inherits='release'", "opt-level=1", "debug-assertions=true", "overflow-checks=true"];
        let ours =
            self.workspace.crates.iter().map(|one| format!("package.{}.opt-level={opt_level}", one.name));
        for setting in shared.map(String::from).into_iter().chain(ours) {
            command.arg(format!("--config=profile.packaging.{setting}"));
        }
        command
    }

    /// Makes `folder` a workspace in which the archives of `patched` stand in for the registry. It is locked to our
    /// versions of other people's crates, and to no namesake of our own.
    fn make_workspace(&self, folder: &Path, members: &[String], patched: &[&Crate]) -> Outcome {
        let mut manifest =
            format!("[workspace]\nresolver = \"3\"\nmembers = {members:?}\n\n[patch.crates-io]\n");
        for one in patched {
            let path = toml_edit::Value::from(self.unpacked(one).display().to_string());
            manifest += &format!("{} = {{ path = {path} }}\n", one.name);
        }
        shell::write(&folder.join("Cargo.toml"), manifest)?;
        let lock = folder.join("Cargo.lock");
        shell::write(&lock, shell::read(&shell::root().join("Cargo.lock"))?)?;
        shell::run(shell::cargo_in(folder).args(["update", "--workspace", "--quiet"]))?;
        for entry in workspace::read_toml(&lock)?["package"].as_array_of_tables().into_iter().flatten() {
            let field = |key| entry.get(key).and_then(|item| item.as_str()).unwrap_or_default();
            let (name, source) = (field("name"), field("source"));
            if self.workspace.get(name).is_ok() && !source.is_empty() && !source.starts_with("git+file:") {
                return Err(format!(
                    "{name} would come from {source} and not from this workspace; \
                     depend on it with `{name}.workspace = true`"
                ));
            }
        }
        Ok(())
    }
}
