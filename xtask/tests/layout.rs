//! Holds the workspace to the layout in docs/architecture.md.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

/// Each library and the workspace crates that it may depend on. `ml-catalog`, `ml-report` and `ml-cli` stand above them all.
const LIBRARIES: [(&str, &[&str]); 14] = [
    ("ml-data", &[]),
    ("ml-macros", &[]),
    ("ml-core", &["ml-data", "ml-macros"]),
    ("ml-prob", &["ml-core", "ml-partition"]),
    ("ml-linear", &["ml-core", "ml-partition", "ml-prob"]),
    ("ml-trees", &["ml-core"]),
    ("ml-kernel", &["ml-core"]),
    ("ml-nn", &["ml-core"]),
    ("ml-ensemble", &["ml-core", "ml-partition", "ml-trees", "ml-linear", "ml-eval"]),
    ("ml-eval", &["ml-core", "ml-prob"]),
    ("ml-preprocess", &["ml-core", "ml-partition"]),
    ("ml-neighbors", &["ml-core"]),
    ("ml-explain", &["ml-core"]),
    ("ml-partition", &["ml-core"]),
];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn cargo(arguments: &str) -> String {
    let output = Command::new(env!("CARGO")).args(arguments.split(' ')).current_dir(root()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn crates_depend_only_on_those_below_them() {
    let metadata: Value = serde_json::from_str(&cargo("metadata --no-deps --format-version 1")).unwrap();
    for package in
        metadata["packages"].as_array().unwrap().iter().filter(|package| package["publish"].is_null())
    {
        let name = package["name"].as_str().unwrap();
        let allowed: Vec<&str> = match name {
            "ml-catalog" => LIBRARIES.iter().map(|(name, _)| *name).collect(),
            "ml-onnx" => vec!["ml-core"],
            "ml-report" => vec!["ml-catalog", "ml-core", "ml-eval"],
            "ml-cli" => LIBRARIES
                .iter()
                .map(|(name, _)| *name)
                .chain(["ml-catalog", "ml-onnx", "ml-report"])
                .collect(),
            _ => LIBRARIES
                .iter()
                .find(|(known, _)| *known == name)
                .expect("every crate is in the table")
                .1
                .to_vec(),
        };
        for dependency in package["dependencies"].as_array().unwrap().iter().filter(|d| d["kind"] != "dev") {
            let needed = dependency["name"].as_str().unwrap();
            assert!(
                !needed.starts_with("ml-") || allowed.contains(&needed),
                "{name} may not depend on {needed}"
            );
        }
        for file in ["README.md", "CHANGELOG.md"] {
            assert!(root().join("crates").join(name).join(file).exists(), "{name} has no {file}");
        }
    }
}

#[test]
fn without_default_features_no_file_reader_is_compiled() {
    let tree = |flags: &str| cargo(&format!("tree --package ml-linear --edges normal --prefix none{flags}"));
    assert!(tree("").contains("fast-float2"));
    assert!(!tree(" --no-default-features").contains("fast-float2"));
}

#[test]
fn arrow_is_compiled_only_on_request_and_c_only_for_zstd() {
    let has = |flags: &str, name: &str| {
        let tree = cargo(&format!("tree --package ml-catalog --edges normal,build --prefix none{flags}"));
        tree.lines().any(|line| line.split(' ').next() == Some(name))
    };
    assert!(["arrow-array", "calamine", "cc"].iter().all(|name| !has("", name)));
    assert!(!has(" --features parquet,jsonl,xlsx", "cc"));
    assert!(has(" --features parquet,zstd", "cc"));
}

#[test]
fn every_page_is_in_the_readme_and_has_its_examples_tested() {
    let [readme, tested] =
        ["README.md", "xtask/src/manual.rs"].map(|path| fs::read_to_string(root().join(path)).unwrap());
    for page in fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path()) {
        if page.extension().is_some_and(|extension| extension == "md") {
            let path = format!("docs/{}", page.file_name().unwrap().display());
            assert!(readme.contains(&path), "the README does not link {path}");
            assert!(
                tested.contains(&path) || !fs::read_to_string(&page).unwrap().contains("```rust"),
                "{path} is not tested"
            );
        }
    }
}
