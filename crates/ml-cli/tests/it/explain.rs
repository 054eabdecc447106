//! `ml explain`.

use serde_json::Value;
use tempfile::TempDir;

use crate::{json_in, ml_in};

const PENGUINS: &str = "{data}/penguins.csv";

fn fitted(data: &str, target: &str, spec: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    json_in(folder.path(), &format!("fit {data} --target {target} --model {spec} -o m.model"));
    folder
}

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

#[test]
fn the_table_and_the_json_sum_to_the_predictions() {
    let folder = fitted("{data}/diabetes.csv", "progression", "gradient-boosting:rounds=20");
    let predicted = numbers(&json_in(folder.path(), "predict m.model {data}/diabetes.csv")["predictions"]);
    let json = json_in(folder.path(), "explain m.model {data}/diabetes.csv");
    assert!(json["scale"] == "value" && json["method"] == "exact" && json["explain_seconds"].is_f64());
    let mean = predicted.iter().sum::<f64>() / predicted.len() as f64;
    assert!(numbers(&json["base"]).iter().all(|base| (base - mean).abs() < 1e-9));

    let run = ml_in(folder.path(), "explain m.model {data}/diabetes.csv");
    assert!(run.stderr.contains("sum to the predicted value, against the training rows"), "{}", run.stderr);
    let lines: Vec<&str> = run.stdout.lines().collect();
    assert!(lines[0].starts_with("base,age,") && lines[0].ends_with(",output"));
    assert_eq!(lines.len(), 1 + predicted.len());
    for (i, line) in lines[1..].iter().enumerate() {
        let cells: Vec<f64> = line.split(',').map(|cell| cell.parse().unwrap()).collect();
        assert_eq!(cells[1..11], numbers(&json["values"][i]));
        assert_eq!(cells[11], json["output"][i]);
        assert!((cells[..11].iter().sum::<f64>() - predicted[i]).abs() < 1e-9);
    }
}

#[test]
fn many_classes_get_a_line_each_behind_the_kept_columns() {
    let folder = fitted(PENGUINS, "species", "forest:trees=5");
    let run = ml_in(folder.path(), &format!("explain m.model {PENGUINS} --keep species"));
    let lines: Vec<&str> = run.stdout.lines().collect();
    assert_eq!(lines.len(), 1 + 3 * 344);
    assert!(lines[0].starts_with("species,class,base,island,"), "{}", lines[0]);
    assert!(lines[2].starts_with("Adelie,Chinstrap,"), "{}", lines[2]);
    let json = json_in(folder.path(), &format!("explain m.model {PENGUINS} --keep species"));
    assert!(json["class"][1] == "Chinstrap" && json["kept"]["species"][1] == "Adelie");
}

#[test]
fn columns_with_the_names_of_answers_are_renamed() {
    let folder = tempfile::tempdir().unwrap();
    let rows = (0..60).map(|i| format!("{},{},{},{},c{}\n", i % 3, i % 5, i % 7, i % 4, i % 3));
    let text = format!("base,output,class,base_input,y\n{}", String::from_iter(rows));
    std::fs::write(folder.path().join("a.csv"), text).unwrap();
    json_in(folder.path(), "fit a.csv --target y --model tree -o m.model");
    let run = ml_in(folder.path(), "explain m.model a.csv --keep output --keep base_input");
    let header =
        "output_kept,base_input_kept,class,base,base_input_input,output_input,class_input,base_input,output";
    assert_eq!(run.stdout.lines().next(), Some(header), "{}", run.stderr);
    assert!(run.stderr.contains("`base` is written as `base_input_input`"), "{}", run.stderr);
}

#[test]
fn an_old_forest_asks_for_a_background() {
    let old = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format-1");
    let folder = tempfile::tempdir().unwrap();
    for name in ["forest-values.model", "orders.csv"] {
        std::fs::copy(format!("{old}/{name}"), folder.path().join(name)).unwrap();
    }
    let run = ml_in(folder.path(), "explain forest-values.model orders.csv");
    assert!(
        run.status != 0 && run.stdout.is_empty() && run.stderr.contains("`--background`"),
        "{}",
        run.stderr
    );
    let json = json_in(folder.path(), "explain forest-values.model orders.csv --background orders.csv");
    let predicted = numbers(&json_in(folder.path(), "predict forest-values.model orders.csv")["predictions"]);
    let outputs = numbers(&json["output"]);
    assert_eq!(outputs.len(), predicted.len());
    assert!(outputs.iter().zip(predicted).all(|(a, b)| (a - b).abs() < 1e-9 * b.abs().max(1.0)));
}

#[test]
fn sampled_values_have_errors_and_follow_the_seed_alone() {
    let folder = fitted("{data}/diabetes.csv", "progression", "knn");
    let text =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/diabetes.csv")).unwrap();
    std::fs::write(folder.path().join("few.csv"), Vec::from_iter(text.lines().take(9)).join("\n")).unwrap();
    let table =
        |flags: &str| ml_in(folder.path(), &format!("explain m.model few.csv --errors {flags}")).stdout;
    assert!(table("").lines().next().unwrap().contains(",output,age_error,"));
    assert_eq!(table("--threads 1"), table("--threads 3"));
    assert_ne!(table(""), table("--seed 1"));
    let json = json_in(folder.path(), "explain m.model few.csv");
    assert!(
        json["method"] == "sampled" && numbers(&json["standard_errors"][0]).iter().any(|&error| error > 0.0)
    );
}

#[test]
fn every_view_is_a_table_or_a_picture() {
    let folder = fitted(PENGUINS, "species", "gradient-boosting:rounds=10");
    let view = |flags: &str| ml_in(folder.path(), &format!("explain m.model {PENGUINS} {flags}"));
    assert!(view("--summary").stdout.starts_with("column,mean_absolute\n"));
    assert!(
        view("--partial island --class Gentoo")
            .stdout
            .starts_with("island,mean probability of Gentoo\nBiscoe,")
    );
    for flags in
        ["--summary", "--partial sex", "--partial year", "--waterfall 4", "--beeswarm", "--dependence sex"]
    {
        let run = view(&format!("{flags} -o view.svg"));
        assert_eq!(run.status, 0, "{flags}: {}", run.stderr);
        let svg = std::fs::read_to_string(folder.path().join("view.svg")).unwrap();
        assert!(svg.starts_with("<svg") && !svg.contains("NaN"), "{flags}");
    }
    assert!(view("--waterfall 345").stderr.contains("has 344 rows"));
    assert!(view("--beeswarm --class Gento").stderr.contains("Gentoo"));
    assert!(view("--dependence iland").stderr.contains("island"));
    assert_ne!(view("--beeswarm --summary").status, 0);
}
