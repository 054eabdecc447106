//! Intervals, prepared columns, clusters and origins through the command.

use serde_json::{Value, json};

use crate::commands::folder_with;
use crate::{json_in, ml_in};

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|item| item.as_f64().unwrap()).collect()
}

#[test]
fn intervals_are_columns_and_are_scored() {
    let folder = folder_with(&[]);
    let folder = folder.path();
    let fit =
        "fit {data}/iris.csv --target petal_width --model conformal:base=ridge -o m --test {data}/iris.csv";
    let tested = json_in(folder, &format!("{fit} --interval 0.8"));
    let text = ml_in(folder, "predict m {data}/iris.csv --interval 0.8 --keep species").stdout;
    assert!(text.starts_with("species,prediction,lower,upper\nsetosa,"), "{text}");

    let answers = json_in(folder, "predict m {data}/iris.csv --interval 0.8");
    let widths = numbers(&answers["upper"]).into_iter().zip(numbers(&answers["lower"])).map(|(a, b)| a - b);
    let scored = &json_in(folder, "score m {data}/iris.csv --interval 0.8")["interval"];
    assert!((widths.sum::<f64>() / 150.0 - scored["width"].as_f64().unwrap()).abs() < 1e-12);
    assert!((0.75..0.9).contains(&scored["coverage"].as_f64().unwrap()) && *scored == tested["interval"]);

    for (level, status, words) in [("0.999", 1, "needs 999 held-out rows"), ("90", 2, "such as 0.9")] {
        let run = ml_in(folder, &format!("predict m {{data}}/iris.csv --interval {level}"));
        assert!(
            run.status == status && run.stdout.is_empty() && run.stderr.contains(words),
            "{}",
            run.stderr
        );
    }
    json_in(folder, "fit {data}/iris.csv --target petal_width --model ridge -o plain");
    assert!(ml_in(folder, "predict plain {data}/iris.csv --interval 0.9").stderr.contains("`conformal`"));
}

#[test]
fn sets_are_joined_by_bars() {
    let folder = folder_with(&[]);
    let folder = folder.path();
    json_in(folder, "fit {data}/iris.csv --target species --model conformal:base=logistic -o m");
    let text = ml_in(folder, "predict m {data}/iris.csv --interval 0.99 --proba").stdout;
    assert!(text.starts_with("prediction,set,p_setosa,") && text.contains("versicolor|virginica"), "{text}");
    assert_eq!(json_in(folder, "predict m {data}/iris.csv --interval 0.99")["set"][0], json!(["setosa"]));
    assert!(ml_in(folder, "score m {data}/iris.csv --interval 0.99").stdout.contains("mean size 1."));
}

#[test]
fn principal_components_are_saved_shown_and_written() {
    let folder = folder_with(&[]);
    let folder = folder.path();
    json_in(folder, "fit {data}/iris.csv --drop species --model pca:components=2 -o pca");
    let shown = json_in(folder, "show pca");
    let rows = json_in(folder, "transform pca {data}/iris.csv --keep species");
    assert_eq!(rows["columns"], json!(["species", "pc1", "pc2"]));
    let squares: f64 =
        rows["rows"].as_array().unwrap().iter().map(|row| row[1].as_f64().unwrap().powi(2)).sum();
    assert!((squares / 149.0 - shown["variances"][0].as_f64().unwrap()).abs() < 1e-9);
    assert!(ml_in(folder, "show pca").stdout.contains("\npetal_length "));
    assert!(ml_in(folder, "predict pca {data}/iris.csv").stderr.contains("`ml transform`"));

    json_in(folder, "fit {data}/iris.csv --target species --model pca:components=2+logistic -o both");
    let [alone, in_front] =
        ["pca", "both"].map(|m| ml_in(folder, &format!("transform {m} {{data}}/iris.csv")).stdout);
    assert!(alone == in_front && alone.lines().count() == 151);
    assert_eq!(json_in(folder, "show both")["pca"]["components"], shown["components"]);
}

#[test]
fn categories_are_written_as_text() {
    let folder = folder_with(&[
        ("train.csv", "colour,size\nred,1\nred,3\nblue,\n"),
        ("new.csv", "id,size,colour\n07,,blue\n"),
        ("unseen.csv", "colour,size\npink,1\n,1\ngrey,1\nmissing,1\npink,1\n"),
    ]);
    let folder = folder.path();
    json_in(folder, "fit train.csv --model impute -o m");
    assert_eq!(ml_in(folder, "transform m new.csv --keep id").stdout, "id,colour,size\n07,blue,2\n");
    assert_eq!(json_in(folder, "transform m new.csv --keep id")["rows"], json!([["07", "blue", 2.0]]));
    assert_eq!(ml_in(folder, "transform m new.csv --keep size").status, 2);
    let colours = |second: &str| format!("colour,size\npink,1\n{second},1\ngrey,1\nmissing,1\npink,1\n");
    assert_eq!(ml_in(folder, "transform m unseen.csv").stdout, colours("red"));
    json_in(folder, "fit train.csv --model impute:value=0 -o constant");
    assert_eq!(ml_in(folder, "transform constant unseen.csv").stdout, colours("missing"));
}

#[test]
fn clusters_are_chosen_without_a_target() {
    let rows = (0..90).map(|i| format!("{},{}\n", 100 * (i % 3) + i * 7 % 11, 50 * (i % 3 / 2) + i * 5 % 7));
    let folder = folder_with(&[("blobs.csv", &format!("x,y\n{}", String::from_iter(rows)))]);
    let folder = folder.path();
    let kmeans = json_in(folder, "tune blobs.csv --model kmeans --grid clusters=1,2,3,4,500 -o m");
    assert_eq!(
        (&kmeans["metric"], &kmeans["best"]["spec"]),
        (&json!("silhouette"), &json!("kmeans:clusters=3"))
    );
    assert!(
        kmeans["trials"][3]["scores"]["silhouette"].is_null() && kmeans["trials"][4]["error"].is_string()
    );
    let fitted = json_in(folder, "fit blobs.csv --model kmeans:clusters=3");
    assert_eq!(fitted["silhouette"], kmeans["best"]["scores"]["silhouette"]);
    let shown = json_in(folder, "show m");
    assert!(numbers(&shown["sizes"]) == [30.0; 3] && (numbers(&shown["centers"][2])[0] - 205.0).abs() < 1.0);

    let gmm =
        json_in(folder, "tune blobs.csv --model standardize+gmm:restarts=4 --grid components=1,2,3,4 -o g");
    assert!(gmm["metric"] == "bic" && gmm["best"]["spec"].as_str().unwrap().ends_with("components=3"));
    let means = json_in(folder, "show g")["means"].clone();
    assert!(means.as_array().unwrap().iter().any(|mean| (numbers(mean)[0] - 205.0).abs() < 1.0), "{means}");
    for flags in ["--metric bic", "--metric r2", "--nested"] {
        assert_eq!(
            ml_in(folder, &format!("tune blobs.csv --model kmeans --grid clusters=2 {flags}")).status,
            2
        );
    }
}

#[test]
fn the_command_that_show_prints_saves_the_same_bytes() {
    let folder = folder_with(&[]);
    let folder = folder.path();
    for job in
        ["fit --model bagging --group island --drop year", "auto --model ridge --model tree --metric mae"]
    {
        json_in(folder, &format!("{job} {{data}}/penguins.csv --target body_mass_g --seed 4 -o first"));
        let origin = &json_in(folder, "show first")["origin"];
        assert!(origin["seed"] == 4 && origin["rows"] == 342 && origin["version"].is_string(), "{origin}");
        let shown = ml_in(folder, "show first").stdout;
        let command = shown.lines().last().unwrap().strip_prefix("ml ").unwrap();
        json_in(
            folder,
            &format!("{} -o second", command.replace('\'', "").replace("DATA", "{data}/penguins.csv")),
        );
        assert!(
            std::fs::read(folder.join("first")).unwrap() == std::fs::read(folder.join("second")).unwrap(),
            "{job}"
        );
    }
}
