//! Which crates a release takes in, and at which versions.

use std::fmt;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use semver::Version;

use crate::shell::{self, Outcome, git};
use crate::workspace::{Crate, Workspace};

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Level {
    /// None: tag a crate that was never released as it stands
    First,
    /// Fixes, and before 1.0 also additions
    Patch,
    /// Additions, and before 1.0 breaking changes
    Minor,
    /// Breaking changes
    Major,
}

/// The release of one crate.
pub(super) struct Step<'a> {
    pub(super) of: &'a Crate,
    pub(super) version: Version,
    pub(super) last_tag: Option<String>,
    pub(super) is_requested: bool,
    reason: String,
}

impl Step<'_> {
    pub(super) fn tag(&self) -> String {
        format!("{}-v{}", self.of.name, self.version)
    }

    pub(super) fn is_breaking(&self) -> bool {
        self.version >= next_breaking(&self.of.version)
    }
}

impl fmt::Display for Step<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let from =
            if self.version == self.of.version { String::new() } else { format!("{} -> ", self.of.version) };
        write!(f, "{} {from}{} ({})", self.of.name, self.version, self.reason)
    }
}

/// The first version that Cargo does not take for compatible with `version`.
fn next_breaking(version: &Version) -> Version {
    match (version.major, version.minor) {
        (0, 0) => Version::new(0, 0, version.patch + 1),
        (0, minor) => Version::new(0, minor + 1, 0),
        (major, _) => Version::new(major + 1, 0, 0),
    }
}

/// The crates asked for, the dependants that they break, and what these need but was never released; in dependency order.
pub(super) fn steps<'a>(
    root: &Path,
    workspace: &'a Workspace,
    requests: &[(String, Level)],
) -> Outcome<Vec<Step<'a>>> {
    for (k, (name, _)) in requests.iter().enumerate() {
        workspace.get(name)?;
        if requests[..k].iter().any(|(earlier, _)| earlier == name) {
            return Err(format!("{name} is asked for twice; give it one level"));
        }
    }
    let mut steps = raised(root, workspace, requests)?;
    let released: Vec<_> = steps.iter().map(|step| step.of).collect();
    let is_extra = |one: &&Crate| released.iter().all(|other| other.name != one.name);
    for one in workspace.below(released.iter().copied(), true).into_iter().filter(is_extra) {
        if last_tag(root, one)?.is_none() {
            let (version, reason) = (one.version.clone(), "needed, and never released".into());
            steps.push(Step { of: one, version, last_tag: None, is_requested: false, reason });
        }
    }
    // Users would get the tagged code of these, while the checks see the present code.
    for one in workspace.below(steps.iter().map(|step| step.of), false).into_iter().filter(is_extra) {
        let code = ["src", "build.rs", "Cargo.toml"].map(|part| one.folder.join(part));
        if let Some(tag) = last_tag(root, one)?
            && !subjects(root, Some(&tag), &code)?.is_empty()
        {
            let name = &one.name;
            return Err(format!(
                "the release needs {name}, which has changed since {tag}; add `--with {name}=LEVEL`"
            ));
        }
    }
    for tag in steps.iter().map(Step::tag) {
        if !shell::output(git(root).args(["tag", "--list", &tag]))?.is_empty() {
            return Err(format!(
                "the tag {tag} exists on another branch; merge that branch, or choose another level"
            ));
        }
    }
    steps.sort_by_key(|step| workspace.crates.iter().position(|one| one.name == step.of.name));
    Ok(steps)
}

/// The requests and the dependants that they break. Crates expose their dependencies' types, so a break spreads upwards.
fn raised<'a>(root: &Path, workspace: &'a Workspace, requests: &[(String, Level)]) -> Outcome<Vec<Step<'a>>> {
    let mut steps: Vec<Step> = Vec::new();
    for one in &workspace.crates {
        let level = requests.iter().find(|(name, _)| *name == one.name).map(|(_, level)| *level);
        let broken = steps.iter().find(|step| step.is_breaking() && one.dependencies.contains(&step.of.name));
        if level.is_none() && broken.is_none() {
            continue;
        }
        let last_tag = last_tag(root, one)?;
        let Version { major, minor, patch, .. } = one.version;
        let mut version = match (level, &last_tag) {
            (None, None) => continue,
            (Some(Level::First), Some(tag)) => {
                return Err(format!("{} was released as {tag}; choose patch, minor or major", one.name));
            }
            (None | Some(Level::First), _) => one.version.clone(),
            (Some(Level::Patch), _) => Version::new(major, minor, patch + 1),
            (Some(Level::Minor), _) => Version::new(major, minor + 1, 0),
            (Some(Level::Major), _) => Version::new(major + 1, 0, 0),
        };
        let mut reason = "as asked".to_owned();
        if let Some(broken) = broken.filter(|_| last_tag.is_some() && version < next_breaking(&one.version)) {
            version = next_breaking(&one.version);
            reason = format!("depends on {}, which breaks", broken.of.name);
        }
        steps.push(Step { of: one, version, last_tag, is_requested: level.is_some(), reason });
    }
    Ok(steps)
}

/// The tag of the crate's highest release in this branch's history.
fn last_tag(root: &Path, one: &Crate) -> Outcome<Option<String>> {
    let prefix = format!("{}-v", one.name);
    let tags = shell::output(git(root).args(["tag", "--merged", "HEAD"]))?;
    match tags.lines().filter_map(|tag| Version::parse(tag.strip_prefix(&prefix)?).ok()).max() {
        Some(last) if last != one.version => Err(format!(
            "{} is at {} but its last tag is {prefix}{last}; fetch the missing tags, or set the version back to {last}",
            one.name, one.version
        )),
        last => Ok(last.map(|last| format!("{prefix}{last}"))),
    }
}

/// The subjects of the commits after `tag` that touch `paths`, oldest first, without merges and releases.
pub(super) fn subjects(root: &Path, tag: Option<&str>, paths: &[PathBuf]) -> Outcome<Vec<String>> {
    let range = tag.map_or("HEAD".into(), |tag| format!("{tag}..HEAD"));
    let filter = ["--no-merges", "--invert-grep", "--extended-regexp", "--grep=^Release [^ ]+ [0-9.]+$"];
    let log = shell::output(
        git(root).args(["log", "--reverse", "--format=%s"]).args(filter).args([&range, "--"]).args(paths),
    )?;
    Ok(log.lines().map(String::from).collect())
}
