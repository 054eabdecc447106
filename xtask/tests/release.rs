//! `cargo xtask release` on a scratch repository, with a mock of cargo-semver-checks.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

const WORKSPACE: &str = r#"[workspace]
resolver = "3"
members = ["crates/*"]

[workspace.dependencies]
base = { path = "crates/base", version = "0.1.0" } # kept
"#;

/// `app` needs `middle`, which needs `base`; only the tests of `aside` need `base`.
const CRATES: [(&str, &str, &str, &str); 4] = [
    ("base", "0.1.0", "", "pub fn one() {}"),
    ("middle", "1.2.3", "[dependencies]\nbase.workspace = true", "pub use base;"),
    (
        "app",
        "0.3.0",
        "[dependencies.inner]\npackage = \"middle\"\npath = \"../middle\"\nversion = \"~1.2.3\"",
        "pub use inner;",
    ),
    ("aside", "0.1.0", "[dev-dependencies]\nbase = { path = \"../base\", version = \"0.1.0\" }", ""),
];

/// Holds the repository `repo`, and the only Cargo home and extra programs that the command sees.
struct Scratch(TempDir);

impl Scratch {
    fn unreleased() -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        scratch.write("Cargo.toml", WORKSPACE);
        scratch.write(".gitignore", "/target\n");
        scratch.write("../home/config.toml", "net.offline = true\n");
        for (name, version, dependencies, code) in CRATES {
            let manifest = format!(
                "[package]\nname = \"{name}\"\nversion = \"{version}\"\nedition = \"2024\"\n{dependencies}\n"
            );
            scratch.write(&format!("crates/{name}/Cargo.toml"), &manifest);
            scratch.write(&format!("crates/{name}/src/lib.rs"), code);
            scratch.write(
                &format!("crates/{name}/CHANGELOG.md"),
                &format!("# Changelog\n\n## {version}\n\nFirst.\n"),
            );
        }
        assert!(scratch.command(env!("CARGO")).arg("generate-lockfile").output().unwrap().status.success());
        for line in [
            "init",
            "config user.name test",
            "config user.email test@example.invalid",
            "add .",
            "commit -m Start",
        ] {
            scratch.git(line);
        }
        scratch
    }

    /// Every crate is tagged, and `base` has changed since.
    fn released() -> Self {
        let scratch = Self::unreleased();
        for (name, version, ..) in CRATES {
            scratch.git(&format!("tag {name}-v{version}"));
        }
        scratch.commit("crates/base/src/lib.rs", "pub fn one() {} pub fn two() {}");
        scratch
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join("repo").join(file)
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    fn write(&self, file: &str, text: &str) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
    }

    fn commit(&self, file: &str, text: &str) {
        self.write(file, text);
        self.git("commit --all -m Change");
    }

    /// The mock records its arguments and the version of `base` that it sees, then runs `script`.
    fn mock_semver_checks(&self, script: &str) {
        let (mock, log) = ("../home/bin/cargo-semver-checks", self.path("../calls"));
        let record = format!("echo \"$*\" $(grep ^version crates/base/Cargo.toml) >> {log:?}");
        self.write(mock, &format!("#!/bin/sh\n[ \"$2\" = --version ] && exit\n{record}\n{script}\n"));
        fs::set_permissions(self.path(mock), fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn command(&self, program: &str) -> Command {
        let inherited = std::env::var_os("PATH").unwrap();
        let others =
            std::env::split_paths(&inherited).filter(|folder| !folder.join("cargo-semver-checks").exists());
        let toolchain = Path::new(env!("CARGO")).with_file_name("");
        let mut command = Command::new(program);
        command.current_dir(self.path("")).env_clear().env("CARGO_HOME", self.0.path().join("home"));
        command.env("PATH", std::env::join_paths([toolchain].into_iter().chain(others)).unwrap());
        command
    }

    fn git(&self, line: &str) -> String {
        let output = self.command("git").args(line.split(' ')).output().unwrap();
        assert!(output.status.success(), "git {line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn state(&self) -> [String; 4] {
        ["show-ref --head", "status --porcelain --ignored", "diff", "worktree list"]
            .map(|line| self.git(line))
    }

    fn release(&self, line: &str) -> Result<String, String> {
        let output =
            self.command(env!("CARGO_BIN_EXE_xtask")).arg("release").args(line.split(' ')).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    }

    #[track_caller]
    fn assert_refuses(&self, line: &str, message: &str) {
        let before = self.state();
        let error = self.release(&format!("{line} --execute")).unwrap_err();
        assert!(error.contains(message), "{error}");
        assert_eq!(self.state(), before);
    }
}

#[test]
fn a_dry_run_checks_and_shows_everything_and_changes_nothing() {
    let scratch = Scratch::released();
    scratch.mock_semver_checks("");
    let before = scratch.state();
    let shown = scratch.release("base patch").unwrap();
    assert!(shown.contains("base 0.1.0 -> 0.1.1") && shown.contains("+## 0.1.1"), "{shown}");
    assert_eq!(
        scratch.read("../calls"),
        "semver-checks --package base --baseline-rev base-v0.1.0 version = \"0.1.1\"\n"
    );
    assert_eq!(scratch.state(), before);
}

#[test]
fn a_compatible_release_raises_requirements_and_tags_one_crate() {
    let scratch = Scratch::released();
    scratch.mock_semver_checks("");
    scratch.commit(
        "crates/base/CHANGELOG.md",
        "# Changelog\n\n## Unreleased\n\n- Add `two`.\n\n## 0.1.0\n\nFirst.\n",
    );
    scratch.release("base patch --execute").unwrap();
    assert_eq!(scratch.git("describe"), "base-v0.1.1\n");
    assert_eq!(scratch.git("tag --points-at HEAD"), "base-v0.1.1\n");
    assert_eq!(scratch.git("status --porcelain"), "");
    assert_eq!(scratch.read("Cargo.toml"), WORKSPACE.replace("0.1.0", "0.1.1"));
    assert!(scratch.read("crates/aside/Cargo.toml").contains("version = \"0.1.1\" }"));
    assert!(scratch.read("Cargo.lock").contains("name = \"base\"\nversion = \"0.1.1\""));
    assert_eq!(
        scratch.read("crates/base/CHANGELOG.md"),
        "# Changelog\n\n## 0.1.1\n\n- Add `two`.\n\n## 0.1.0\n\nFirst.\n"
    );
    assert!(scratch.path("target/package/base-0.1.1.crate").exists());
    scratch.assert_refuses("base patch", "base has not changed since its last release");
}

#[test]
fn a_breaking_release_spreads_to_dependants_but_not_through_tests() {
    let scratch = Scratch::released();
    let shown = scratch.release("base minor --with middle=patch --execute").unwrap();
    assert_eq!(scratch.git("tag --points-at HEAD"), "app-v0.4.0\nbase-v0.2.0\nmiddle-v2.0.0\n");
    assert!(
        shown
            .lines()
            .filter_map(|line| line.strip_prefix("  cargo publish --package "))
            .eq(["base", "middle", "app"])
    );
    assert!(scratch.read("crates/app/Cargo.toml").contains("version = \"~2.0.0\""));
    assert!(scratch.read("crates/aside/Cargo.toml").contains("version = \"0.2.0\" }"));
    assert!(scratch.read("crates/base/CHANGELOG.md").contains("## 0.2.0\n\n- Change\n\n## 0.1.0"));
    assert!(
        scratch
            .read("crates/middle/CHANGELOG.md")
            .contains("## 2.0.0\n\n- Breaking: requires `base` 0.2.0.\n")
    );
}

#[test]
fn a_first_release_takes_in_what_it_needs_and_has_no_api_to_keep() {
    let scratch = Scratch::unreleased();
    scratch.release("middle first --execute").unwrap();
    assert_eq!(scratch.git("tag --points-at HEAD"), "base-v0.1.0\nmiddle-v1.2.3\n");
    assert_eq!(scratch.git("log --format=%s"), "Start\n");
    scratch.assert_refuses("middle first", "middle was released as middle-v1.2.3");
    scratch.release("aside major --execute").unwrap();
    assert_eq!(scratch.git("tag --points-at HEAD"), "aside-v1.0.0\n");
}

#[test]
fn a_failure_half_way_leaves_no_trace() {
    let scratch = Scratch::released();
    scratch.assert_refuses("base patch", "run `cargo install --locked cargo-semver-checks`");
    scratch.mock_semver_checks("exit 1");
    scratch.assert_refuses("base patch", "did not pass base 0.1.1 against base-v0.1.0");
    scratch.commit("crates/middle/src/lib.rs", "pub use base::absent;");
    scratch.assert_refuses("base minor", "unresolved import `base::absent`");
}

#[test]
fn tags_are_taken_back_if_the_branch_has_moved_meanwhile() {
    let scratch = Scratch::released();
    scratch.mock_semver_checks(&format!("git -C {:?} commit --allow-empty -m Meanwhile", scratch.path("")));
    let error = scratch.release("base patch --execute").unwrap_err();
    assert!(error.contains("nothing was kept"), "{error}");
    assert_eq!(scratch.git("tag --list base-*"), "base-v0.1.0\n");
    assert_eq!(scratch.git("log -1 --format=%s"), "Meanwhile\n");
}

#[test]
fn a_release_that_would_be_wrong_is_refused() {
    let scratch = Scratch::released();
    scratch.assert_refuses("bass patch", "choose from base, aside, middle, app");
    scratch.assert_refuses("base patch --with base=minor", "asked for twice");
    scratch.assert_refuses("app patch", "changed since base-v0.1.0; add `--with base=LEVEL`");
    scratch.git(&format!("tag base-v0.1.1 {}", scratch.git("commit-tree -m Elsewhere HEAD^{tree}").trim()));
    scratch.assert_refuses("base patch", "base-v0.1.1 exists on another branch");
    scratch.git("tag base-v0.1.5");
    scratch.assert_refuses("base patch", "base is at 0.1.0 but its last tag is base-v0.1.5");
    scratch.commit(
        "crates/base/Cargo.toml",
        &(scratch.read("crates/base/Cargo.toml") + CRATES[2].2).replace("[dep", "[dev-dep"),
    );
    scratch.assert_refuses("base patch", "cycle of dev-dependencies");
    scratch.write("notes.txt", "");
    scratch.assert_refuses("base patch", "commit or stash them:\n?? notes.txt");
}
