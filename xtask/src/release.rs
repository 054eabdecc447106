//! `cargo xtask release`: from a clean tree to a tagged commit. It never publishes or pushes.
//!
//! The work is done in a temporary checkout, so a failure or an interruption leaves the tree as it was.

mod edit;
mod plan;

use std::fs;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use tempfile::TempDir;

use crate::shell::{self, Outcome, git};
use crate::workspace::Workspace;
use plan::{Level, Step};

#[derive(Args)]
pub(crate) struct Release {
    /// The crate to release
    #[arg(value_name = "CRATE")]
    name: String,
    /// The part of its version to raise
    level: Level,
    /// Release another crate in the same commit; may be repeated
    #[arg(long, value_name = "CRATE=LEVEL", value_parser = request)]
    with: Vec<(String, Level)>,
    /// Keep the commit, the tags and the archives
    #[arg(long)]
    execute: bool,
}

fn request(text: &str) -> Outcome<(String, Level)> {
    let parsed = text
        .split_once('=')
        .and_then(|(name, level)| Some((name.into(), Level::from_str(level, false).ok()?)));
    parsed.ok_or("write CRATE=LEVEL, where LEVEL is first, patch, minor or major".into())
}

impl Release {
    pub(crate) fn run(&self) -> Outcome {
        let root = PathBuf::from(shell::output(git(Path::new(".")).args(["rev-parse", "--show-toplevel"]))?);
        let dirty = shell::output(git(&root).args(["status", "--porcelain", "--untracked-files=normal"]))?;
        if !dirty.is_empty() {
            return Err(format!("the tree has uncommitted changes; commit or stash them:\n{dirty}"));
        }
        let workspace = Workspace::read(&root)?;
        let requests = [&[(self.name.clone(), self.level)], self.with.as_slice()].concat();
        let steps = plan::steps(&root, &workspace, &requests)?;
        steps.iter().for_each(shell::say);

        let checkout = Checkout::new(&root)?;
        let tree = checkout.tree();
        edit::apply(&tree, &workspace, &steps)?;
        shell::run(checkout.cargo().args(["update", "--workspace", "--quiet"]))?;
        commit(&tree, &steps)?;
        steps.iter().try_for_each(|step| check_api(&checkout, step))?;
        package(&checkout, &workspace, &steps)?;
        if !self.execute {
            shell::say(
                "Dry run: every check passed and nothing was changed. Add --execute to commit and tag.",
            );
            return Ok(());
        }

        let archives = workspace.target.join("package");
        for step in &steps {
            let file = format!("{}-{}.crate", step.of.name, step.version);
            let made = checkout.target().join("package").join(&file);
            shell::write(&archives.join(file), fs::read(&made).map_err(shell::at(&made))?)?;
        }
        land(&root, &shell::output(git(&tree).args(["rev-parse", "HEAD"]))?, &steps)?;
        shell::say(format!("Tagged. The archives are in {}. Left for you to run:", archives.display()));
        shell::say("  git push --follow-tags");
        steps.iter().for_each(|step| shell::say(format!("  cargo publish --package {}", step.of.name)));
        Ok(())
    }
}

/// A temporary checkout of `HEAD`.
struct Checkout<'a> {
    root: &'a Path,
    folder: TempDir,
}

impl<'a> Checkout<'a> {
    fn new(root: &'a Path) -> Outcome<Self> {
        let folder =
            tempfile::tempdir().map_err(|cause| format!("cannot make a temporary folder: {cause}"))?;
        let checkout = Self { root, folder };
        shell::run(git(root).args(["worktree", "add", "--quiet", "--detach"]).arg(checkout.tree()))?;
        Ok(checkout)
    }

    fn tree(&self) -> PathBuf {
        self.folder.path().join("tree")
    }

    /// New each time: Cargo would take what an earlier dry run built for the same version to be current.
    fn target(&self) -> PathBuf {
        self.folder.path().join("target")
    }

    fn cargo(&self) -> std::process::Command {
        let mut command = shell::cargo_in(&self.tree());
        command.env("CARGO_TARGET_DIR", self.target());
        command
    }
}

impl Drop for Checkout<'_> {
    fn drop(&mut self) {
        let _ = git(self.root).args(["worktree", "remove", "--force"]).arg(self.tree()).output();
    }
}

/// Shows and commits the edits, if there are any: a first release may need none.
fn commit(tree: &Path, steps: &[Step]) -> Outcome {
    let diff = shell::output(git(tree).args(["diff", "--unified=1"]))?;
    if diff.is_empty() {
        return Ok(());
    }
    shell::say(diff);
    let lead = steps.iter().find(|step| step.is_requested).expect("a release has a request");
    let subject = format!("Release {} {}", lead.of.name, lead.version);
    let body = steps.iter().map(Step::to_string).collect::<Vec<_>>().join("\n");
    shell::run(git(tree).args(["commit", "--quiet", "--all", "-m", &subject, "-m", &body]))
}

fn check_api(checkout: &Checkout, step: &Step) -> Outcome {
    let name = &step.of.name;
    let skip = |reason| {
        shell::say(format!("{name}: no API check, as {reason}"));
        Ok(())
    };
    let baseline = match &step.last_tag {
        None => return skip("there is no earlier release"),
        Some(_) if !step.of.is_library => return skip("it has no library"),
        Some(_) if step.is_breaking() => return skip("the new version allows any change"),
        Some(tag) => tag,
    };
    if !checkout.cargo().args(["semver-checks", "--version"]).output().is_ok_and(|ran| ran.status.success()) {
        return Err(format!(
            "checking the API of {name} needs cargo-semver-checks; run `cargo install --locked cargo-semver-checks`"
        ));
    }
    shell::run(checkout.cargo().args(["semver-checks", "--package", name, "--baseline-rev", baseline])).map_err(|_| {
        format!(
            "cargo-semver-checks did not pass {name} {} against {baseline}; mend what it reports above, or choose a higher level",
            step.version
        )
    })
}

/// Packages and builds the released crates, and with them all that they name, lest a registry's namesake be used.
fn package(checkout: &Checkout, workspace: &Workspace, steps: &[Step]) -> Outcome {
    let needed = workspace.below(steps.iter().map(|step| step.of), true);
    let packages = needed.iter().map(|one| format!("--package={}", one.name));
    shell::run(checkout.cargo().args(["package", "--locked"]).args(packages))
        .map_err(|cause| format!("packaging failed ({cause}); mend what it reports above"))
}

/// Tags `commit` and moves the branch to it, or does neither.
fn land(root: &Path, commit: &str, steps: &[Step]) -> Outcome {
    let mut made = Vec::new();
    let mut attempt = || {
        for step in steps {
            let message = format!("{} {}", step.of.name, step.version);
            shell::run(git(root).args(["tag", "--annotate", "-m", &message, &step.tag(), commit]))?;
            made.push(step.tag());
        }
        shell::run(git(root).args(["merge", "--quiet", "--ff-only", commit]))
    };
    attempt().or_else(|cause| {
        shell::output(git(root).args(["tag", "--delete"]).args(&made))?;
        Err(format!("cannot tag the release and move the branch to it ({cause}), so nothing was kept; see above, and run it again"))
    })
}
