//! The crates of a workspace, as Cargo sees them.

use std::path::{Path, PathBuf};

use semver::Version;
use serde_json::Value;
use toml_edit::DocumentMut;

use crate::shell::{self, Outcome};

pub(crate) struct Crate {
    pub(crate) name: String,
    pub(crate) version: Version,
    /// Relative to the root of the workspace.
    pub(crate) folder: PathBuf,
    pub(crate) is_library: bool,
    /// The workspace's crates that it needs to build.
    pub(crate) dependencies: Vec<String>,
    /// Those that its archive names for its tests.
    dev_dependencies: Vec<String>,
    /// Its entry in `cargo metadata`.
    pub(crate) metadata: Value,
}

pub(crate) struct Workspace {
    /// The crates that can be published, each after all that it depends on.
    pub(crate) crates: Vec<Crate>,
    /// The folders of all members, published or not.
    pub(crate) folders: Vec<PathBuf>,
    pub(crate) target: PathBuf,
}

impl Workspace {
    pub(crate) fn read(root: &Path) -> Outcome<Self> {
        let json =
            shell::output(shell::cargo_in(root).args(["metadata", "--no-deps", "--format-version=1"]))?;
        let metadata: Value =
            serde_json::from_str(&json).map_err(|cause| format!("cargo metadata: {cause}"))?;
        let root = Path::new(text(&metadata["workspace_root"]));
        let members: Vec<_> =
            list(&metadata["packages"]).map(|member| Crate::new(member, root)).collect::<Outcome<_>>()?;
        let folders = members.iter().map(|member| member.folder.clone()).collect();
        let published =
            members.into_iter().filter(|member| member.metadata["publish"] != Value::Array(vec![]));
        let target = text(&metadata["target_directory"]).into();
        Ok(Self { crates: in_dependency_order(published.collect())?, folders, target })
    }

    pub(crate) fn get(&self, name: &str) -> Outcome<&Crate> {
        self.crates.iter().find(|known| known.name == name).ok_or_else(|| {
            format!(
                "`{name}` is not a crate that this workspace publishes; choose from {}",
                names(&self.crates)
            )
        })
    }

    /// The crates `tops` and all that they need to build, or with `dev` also to test; in dependency order.
    pub(crate) fn below<'a>(&self, tops: impl Iterator<Item = &'a Crate>, dev: bool) -> Vec<&Crate> {
        let mut needed: Vec<_> = tops.map(|top| &top.name).collect();
        for one in self.crates.iter().rev() {
            if needed.contains(&&one.name) {
                needed.extend(one.dependencies.iter().chain(one.dev_dependencies.iter().filter(|_| dev)));
            }
        }
        self.crates.iter().filter(|one| needed.contains(&&one.name)).collect()
    }
}

impl Crate {
    fn new(metadata: &Value, root: &Path) -> Outcome<Self> {
        let manifest = Path::new(text(&metadata["manifest_path"]));
        // Packaging drops a dev-dependency that has no version.
        let local = |dev: bool| {
            list(&metadata["dependencies"])
                .filter(|needed| needed["path"].is_string() && (needed["kind"] == "dev") == dev)
                .filter(|needed| !dev || needed["req"] != "*")
                .map(|needed| text(&needed["name"]).to_owned())
                .collect()
        };
        Ok(Self {
            name: text(&metadata["name"]).to_owned(),
            version: text(&metadata["version"]).parse().map_err(shell::at(manifest))?,
            folder: manifest.with_file_name("").strip_prefix(root).map_err(shell::at(manifest))?.to_owned(),
            is_library: list(&metadata["targets"]).any(|target| target["kind"][0] == "lib"),
            dependencies: local(false),
            dev_dependencies: local(true),
            metadata: metadata.clone(),
        })
    }

    /// Whether its archive names the crate `name`, for its tests or otherwise.
    fn names(&self, name: &str) -> bool {
        self.dependencies.iter().chain(&self.dev_dependencies).any(|needed| needed == name)
    }
}

fn in_dependency_order(mut waiting: Vec<Crate>) -> Outcome<Vec<Crate>> {
    waiting.sort_by(|a, b| a.name.cmp(&b.name));
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let ready = waiting.iter().position(|one| !waiting.iter().any(|other| one.names(&other.name)));
        ordered.push(waiting.remove(ready.ok_or_else(|| {
            format!(
                "there is a cycle of dev-dependencies among {}, so none can be published first; \
                 move the test that closes it to the higher crate",
                names(&waiting)
            )
        })?));
    }
    Ok(ordered)
}

fn names(crates: &[Crate]) -> String {
    crates.iter().map(|one| one.name.as_str()).collect::<Vec<_>>().join(", ")
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub(crate) fn read_toml(path: &Path) -> Outcome<DocumentMut> {
    shell::read(path)?.parse().map_err(shell::at(path))
}
