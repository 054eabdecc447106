use std::path::Path;

use crate::json_in;

#[test]
#[ignore = "needs ML_DATA"]
fn every_file_is_read_as_it_is() {
    let (root, mut count) = (std::env::var("ML_DATA").unwrap(), 0);
    for folder in ["", "arff", "nist"].map(|name| Path::new(&root).join(name)) {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let is_arff = path.extension().is_some_and(|extension| extension == "arff");
            if !is_arff && path.extension().is_none_or(|extension| extension != "csv") {
                continue;
            }
            let text = std::fs::read_to_string(&path).unwrap();
            let lines =
                text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with(['%', '@'])).count();
            let described = json_in(&folder, &format!("describe {}", path.file_name().unwrap().display()));
            assert_eq!(described["rows"], lines - usize::from(!is_arff), "{path:?}");
            count += 1;
        }
    }
    assert!(count > 0);
}

#[test]
#[ignore = "needs ML_DATA"]
fn weka_s_soybeans_are_told_apart() {
    let scores = json_in(".".as_ref(), "cv {real}/arff/soybean.arff --target class --model logistic");
    assert!(scores["mean"]["accuracy"].as_f64() > Some(0.9), "{scores}");
}
