//! Making the archives, and building and testing each alone.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Scratch;
use crate::shell::{self, Outcome};
use crate::workspace::Crate;

/// Packages the working tree and unpacks the archives as a workspace of their own.
pub(super) fn unpack(scratch: &Scratch) -> Outcome {
    let (crates, target) = (&scratch.workspace.crates, scratch.folder.join("target"));
    // The `build` stage does the verifying, and reuses what is compiled.
    shell::run(
        shell::cargo()
            .args(["package", "--quiet", "--locked", "--allow-dirty", "--no-verify", "--target-dir"])
            .arg(&target)
            .args(crates.iter().map(|one| format!("--package={}", one.name))),
    )?;
    let fresh = tempfile::tempdir_in(&scratch.folder).map_err(shell::at(&scratch.folder))?;
    let members: Vec<_> = crates.iter().map(|one| format!("{}-{}", one.name, one.version)).collect();
    for (one, member) in crates.iter().zip(&members) {
        let archive = target.join(format!("package/{member}.crate"));
        shell::run(Command::new("tar").arg("-xzf").arg(archive).current_dir(&fresh))?;
        mirror(&fresh.path().join(member), &scratch.unpacked(one))?;
    }
    scratch.make_workspace(&scratch.archives(), &members, &Vec::from_iter(crates))
}

/// Copies what differs. Files in an archive all bear one date, so unpacking in place would hide changes from Cargo.
fn mirror(from: &Path, to: &Path) -> Outcome {
    let wanted = files(from)?;
    if to.exists() {
        for stale in files(to)?.difference(&wanted).map(|file| to.join(file)) {
            fs::remove_file(&stale).map_err(shell::at(&stale))?;
        }
    }
    wanted.iter().try_for_each(|file| {
        shell::write(&to.join(file), fs::read(from.join(file)).map_err(shell::at(file))?)
    })
}

/// The files at any depth in `folder`, relative to it.
fn files(folder: &Path) -> Outcome<BTreeSet<PathBuf>> {
    let mut found = BTreeSet::new();
    for entry in fs::read_dir(folder).map_err(shell::at(folder))? {
        let name = PathBuf::from(entry.map_err(shell::at(folder))?.file_name());
        if folder.join(&name).is_dir() {
            found.extend(files(&folder.join(&name))?.iter().map(|file| name.join(file)));
        } else {
            found.insert(name);
        }
    }
    Ok(found)
}

/// The archive has the licences, every file of the crate, and what a registry shows of it.
pub(super) fn check(scratch: &Scratch, one: &Crate) -> Outcome {
    let (name, unpacked) = (&one.name, scratch.unpacked(one));
    for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
        if shell::read(&unpacked.join(licence)).ok() != Some(shell::read(&shell::root().join(licence))?) {
            return Err(format!(
                "the archive of {name} lacks the text of {licence}; link to ../../{licence} in the crate"
            ));
        }
    }
    let source = shell::root().join(&one.folder);
    let tracked = shell::output(shell::git(&source).args(["ls-files", "-z"]))?;
    let deleted = |file: &str| source.join(file).symlink_metadata().is_err();
    if let Some(file) =
        tracked.split_terminator('\0').find(|file| !unpacked.join(file).exists() && !deleted(file))
    {
        return Err(format!(
            "the archive of {name} lacks {file}; see `include` and `exclude` in its manifest"
        ));
    }
    for key in ["description", "keywords", "categories", "license", "readme", "rust_version"] {
        if one.metadata[key].is_null() || one.metadata[key].as_array().is_some_and(Vec::is_empty) {
            return Err(format!("{name} has no `{}`; add it to its manifest", key.replace('_', "-")));
        }
    }
    let heading = format!("## {}", one.version);
    if !shell::read(&unpacked.join("CHANGELOG.md"))?.lines().any(|line| line == heading) {
        return Err(format!("the changelog of {name} has no `{heading}`; add that section"));
    }
    Ok(())
}

/// `cargo VERB` of one archive without default features, and with them too if they change its own code.
pub(super) fn alone(scratch: &Scratch, one: &Crate, verb: &str, opt_level: u8) -> Outcome {
    let run = |flag: Option<&str>| {
        let arguments: Vec<_> = ["--package", &one.name].into_iter().chain(flag).collect();
        shell::run(scratch.cargo(&scratch.archives(), verb, opt_level).arg("--locked").args(&arguments))
            .map_err(|cause| format!("`cargo {verb} {}` on its archive: {cause}", arguments.join(" ")))
    };
    run(Some("--no-default-features"))?;
    if has_feature_gate(&scratch.unpacked(one))? { run(None) } else { Ok(()) }
}

fn has_feature_gate(folder: &Path) -> Outcome<bool> {
    for file in files(folder)? {
        let mark = match file.extension().and_then(|extension| extension.to_str()) {
            Some("rs") => "feature = \"",
            Some("toml") => "required-features",
            _ => continue,
        };
        if shell::read(&folder.join(file))?.contains(mark) {
            return Ok(true);
        }
    }
    Ok(false)
}
