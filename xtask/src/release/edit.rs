//! A release's edits to manifests and changelogs.

use std::path::Path;
use std::slice;

use toml_edit::visit_mut::{self, VisitMut};
use toml_edit::{Item, KeyMut, Value};

use super::plan::{self, Step};
use crate::shell::{self, Outcome};
use crate::workspace::{self, Workspace};

pub(super) fn apply(tree: &Path, workspace: &Workspace, steps: &[Step]) -> Outcome {
    let raised: Vec<_> = steps.iter().filter(|step| step.version != step.of.version).collect();
    for folder in workspace.folders.iter().map(|folder| folder.as_path()).chain([Path::new("")]) {
        let path = tree.join(folder).join("Cargo.toml");
        let mut manifest = workspace::read_toml(&path)?;
        if let Some(step) = raised.iter().find(|step| step.of.folder == folder) {
            let own = manifest["package"]["version"].as_value_mut().filter(|version| version.is_str());
            let lacking = || format!("{} has no version of its own; write one in its manifest", step.of.name);
            replace(own.ok_or_else(lacking)?, step.version.to_string());
        }
        Requirements(&raised).visit_document_mut(&mut manifest);
        shell::write(&path, manifest.to_string())?;
    }
    steps.iter().try_for_each(|step| update_changelog(tree, step, &raised))
}

/// Keeps the spaces and comments around the value.
fn replace(value: &mut Value, text: String) {
    let decor = value.decor().clone();
    *value = text.into();
    *value.decor_mut() = decor;
}

/// Raises the requirements on these crates, in every kind of dependency table.
struct Requirements<'a>(&'a [&'a Step<'a>]);

impl VisitMut for Requirements<'_> {
    fn visit_table_like_kv_mut(&mut self, key: KeyMut, item: &mut Item) {
        let name = item.get("package").and_then(Item::as_str).unwrap_or(key.get());
        if let Some(step) = self.0.iter().find(|step| step.of.name == name)
            && let Some(dependency) = item.as_table_like_mut().filter(|table| table.contains_key("path"))
            && let Some(requirement) = dependency.get_mut("version").and_then(Item::as_value_mut)
        {
            let operator =
                requirement.as_str().unwrap_or_default().chars().take_while(|c| "=~^".contains(*c));
            replace(requirement, format!("{}{}", operator.collect::<String>(), step.version));
        }
        visit_mut::visit_table_like_kv_mut(self, key, item);
    }
}

/// Puts the version's section first. It holds what was written for it, or failing that the subjects of the commits.
fn update_changelog(tree: &Path, step: &Step, raised: &[&Step]) -> Outcome {
    let file = step.of.folder.join("CHANGELOG.md");
    let old = shell::read(&tree.join(&file))
        .map_err(|_| format!("cannot read {}; commit one that starts `# Changelog`", file.display()))?;
    let old = format!("\n{old}");
    let mut sections = old.split("\n## ");
    let title = sections.next().unwrap_or_default().trim();
    let version = step.version.to_string();
    let (mut notes, mut earlier) = (Vec::new(), Vec::new());
    for section in sections {
        let (heading, body) = section.split_once('\n').unwrap_or((section, ""));
        if heading.trim().eq_ignore_ascii_case("unreleased") || heading.trim() == version {
            notes.extend(body.trim().lines().map(String::from));
        } else {
            earlier.push(format!("## {}", section.trim()));
        }
    }
    if notes.is_empty() {
        let subjects = plan::subjects(tree, step.last_tag.as_deref(), slice::from_ref(&step.of.folder))?;
        notes.extend(subjects.iter().map(|subject| format!("- {subject}")));
    }
    for needed in raised.iter().filter(|other| step.of.dependencies.contains(&other.of.name)) {
        let mark = if needed.is_breaking() { "Breaking: requires" } else { "Requires" };
        notes.push(format!("- {mark} `{}` {}.", needed.of.name, needed.version));
    }
    if notes.is_empty() {
        return Err(format!(
            "{} has not changed since its last release; to release it anyway, say why under `## Unreleased` in {}",
            step.of.name,
            file.display()
        ));
    }
    let parts = [vec![title.to_owned(), format!("## {version}"), notes.join("\n")], earlier].concat();
    shell::write(&tree.join(file), parts.join("\n\n").trim_start().to_owned() + "\n")
}
