//! Depending on one crate, and installing the command, as a user would.

use std::fs;
use std::process::Command;

use super::Scratch;
use crate::shell::{self, Outcome};
use crate::workspace::Crate;

#[derive(Clone, Copy)]
pub(super) enum Route {
    Archives,
    Git,
}

/// Each algorithm crate, with one of its classifiers and the model that it fits.
const CLASSIFIERS: [(&str, &str, &str); 7] = [
    ("ml-ensemble", "RandomForest", "RandomForestModel"),
    ("ml-kernel", "Svc", "SvcModel"),
    ("ml-linear", "LogisticRegression", "LogisticRegressionModel"),
    ("ml-neighbors", "Knn", "KnnModel"),
    ("ml-nn", "Mlp", "MlpModel"),
    ("ml-prob", "GaussianNb", "NaiveBayesModel"),
    ("ml-trees", "DecisionTree", "DecisionTreeModel"),
];

/// Follows a line that imports `Learner`, `Model`, `ml_core` and the prelude from the one dependency.
const PROGRAM: &str = r#"
fn main() -> ml_core::Result<()> {
    let data: Dataset = Table::read("iris.csv")?.dataset("species")?;
    let model: Model = Learner::new().fit(&data)?;
    model.save("iris.model")?;
    let predicted: ml_core::Prediction = Model::load("iris.model")?.predict(data.features())?;
    assert_eq!(predicted, model.predict(data.features())?);
    let right = predicted.labels()?.iter().zip(data.labels()?.iter()).filter(|(a, b)| a == b).count();
    assert!(right >= 135, "only {right} of 150 irises are right");
    Ok(())
}
"#;

/// Runs `PROGRAM` in a project for each algorithm crate among `chosen`.
pub(super) fn depend(scratch: &Scratch, route: Route, chosen: &[&Crate]) -> Outcome {
    let (folder, url) = match route {
        Route::Archives => (scratch.folder.join("use-archives"), None),
        Route::Git => (scratch.folder.join("use-git"), Some(repository(scratch)?)),
    };
    let (mut projects, mut used) = (Vec::new(), Vec::new());
    for (name, learner, model) in CLASSIFIERS {
        let Some(one) = chosen.iter().find(|one| one.name == name) else { continue };
        let project = format!("uses-{name}");
        let source =
            url.as_ref().map_or(format!("version = \"{}\"", one.version), |url| format!("git = {url:?}"));
        let manifest = format!(
            "[package]\nname = \"{project}\"\nedition = \"2024\"\n\n[dependencies]\n{name} = {{ {source} }}\n"
        );
        let library = name.replace('-', "_");
        let imports =
            format!("use {library}::{{{learner} as Learner, {model} as Model, ml_core, prelude::*}};\n");
        shell::write(&folder.join(&project).join("Cargo.toml"), manifest)?;
        shell::write(&folder.join(&project).join("src/main.rs"), imports + PROGRAM)?;
        projects.push(project);
        used.push(*one);
    }
    if projects.is_empty() {
        return Err("no algorithm crate is chosen; add one with --package, or name the stages to run".into());
    }
    let patched = if url.is_some() { vec![] } else { scratch.workspace.below(used.into_iter(), false) };
    scratch.make_workspace(&folder, &projects, &patched)?;
    shell::write(&folder.join("iris.csv"), bundled("iris.csv")?)?;
    projects.iter().try_for_each(|project| {
        shell::run(scratch.cargo(&folder, "run", 0).args(["--locked", "--package", project]))
            .map_err(|cause| format!("{}: {cause}", folder.join(project).display()))
    })
}

/// Installs `ml` in an empty folder, and has it compare learners and predict with the best.
pub(super) fn install(scratch: &Scratch, route: Route) -> Outcome {
    let home = tempfile::tempdir().map_err(|cause| format!("cannot make a temporary folder: {cause}"))?;
    let mut install = scratch.cargo(home.path(), "install", 0);
    match route {
        Route::Archives => install.arg("--path").arg(scratch.unpacked(scratch.workspace.get("ml-cli")?)),
        Route::Git => install.args(["--git", &repository(scratch)?, "ml-cli"]),
    };
    shell::run(install.args(["--locked", "--root"]).arg(home.path()))?;

    let table = bundled("penguins.csv")?;
    shell::write(&home.path().join("penguins.csv"), &table)?;
    let ml = |line: &str| {
        shell::output(Command::new(home.path().join("bin/ml")).args(line.split(' ')).current_dir(&home))
    };
    shell::say(ml("compare penguins.csv --target species -o best.model")?);
    let predictions = ml("predict best.model penguins.csv")?;
    let species = table.lines().skip(1).map(|row| row.split(',').next());
    let right =
        predictions.lines().skip(1).zip(species).filter(|(found, truth)| Some(*found) == *truth).count();
    if right < 335 {
        return Err(format!(
            "the installed `ml` names only {right} of 344 penguins rightly; run the tests of ml-cli"
        ));
    }
    Ok(())
}

fn bundled(file: &str) -> Outcome<String> {
    shell::read(&shell::root().join("crates/ml-core/data").join(file))
}

/// The URL of a repository whose head is the working tree, so that both routes check the same code.
fn repository(scratch: &Scratch) -> Outcome<String> {
    let folder = scratch.folder.join("ml.git");
    fs::create_dir_all(&folder).map_err(shell::at(&folder))?;
    shell::run(shell::git(&folder).args(["init", "--quiet", "--bare"]))?;
    let git = |arguments: &[&str]| {
        let mut command = shell::git(shell::root());
        command.env("GIT_DIR", &folder).env("GIT_WORK_TREE", shell::root());
        // With these fixed, the same files make the same commit, which Cargo has built already.
        for role in ["AUTHOR", "COMMITTER"] {
            for (key, value) in [("NAME", "xtask"), ("EMAIL", ""), ("DATE", "2000-01-01T00:00:00Z")] {
                command.env(format!("GIT_{role}_{key}"), value);
            }
        }
        shell::output(command.args(arguments))
    };
    git(&["add", "--all"])?;
    let commit = git(&["commit-tree", "-m", "Working tree", &git(&["write-tree"])?])?;
    git(&["update-ref", "HEAD", &commit])?;
    Ok(format!("file://{}", folder.display()))
}
