//! `ml export`. What the files compute is checked by `cargo xtask onnx`.

use std::fs;

use crate::{json_in, ml_in};

#[test]
fn it_writes_the_bytes_of_the_library() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    json_in(folder, "fit {data}/penguins.csv --target species --model logistic -o a.model");
    let report = json_in(folder, "export a.model -o a.onnx");
    let model = <ml_catalog::AnyModel as ml_core::Persist>::load(folder.join("a.model")).unwrap();
    ml_onnx::save(&model, folder.join("b.onnx")).unwrap();
    let bytes = fs::read(folder.join("a.onnx")).unwrap();
    assert_eq!(bytes, fs::read(folder.join("b.onnx")).unwrap());
    assert_eq!(report["bytes"], bytes.len());
    assert_eq!(report["inputs"][0], "island");
    assert!(String::from_utf8_lossy(&bytes).contains(r#"["Adelie","Chinstrap","Gentoo"]"#));
}

#[test]
fn a_refusal_names_its_cause_and_leaves_the_earlier_file() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("old.onnx"), "old").unwrap();
    fs::write(folder.join("clash.csv"), "prediction,y\n1,1.5\n2,2.5\n3,3.7\n").unwrap();
    json_in(folder, "fit {data}/iris.csv --target species --model knn -o knn.model");
    json_in(folder, "fit clash.csv --target y --model ridge -o clash.model");
    for (line, expected) in [
        ("export knn.model -o old.onnx", "cannot export knn.model: `knn` has no exact form"),
        ("export clash.model -o old.onnx", "column `prediction` has the name of an output"),
        ("export knn.model -o knn.model", "would hold ONNX"),
        ("export clash.csv -o old.onnx", "clash.csv"),
    ] {
        let run = ml_in(folder, line);
        assert!(run.status != 0 && run.stderr.contains(expected), "{line}: {}", run.stderr);
    }
    assert_eq!(fs::read(folder.join("old.onnx")).unwrap(), b"old");
}
