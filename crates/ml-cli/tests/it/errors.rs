//! Each common fault gives one line that names the place, and the right exit status.

use std::fs;

use crate::{json_in, ml_in};

#[test]
fn common_faults_give_one_clear_line() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("ragged.csv"), "a,b,y\n1,2,3\n4,5,6\n7,8\n1,2,3\n").unwrap();
    json_in(folder, "fit {data}/iris.csv --target species --model logistic -o good.model");
    let mut bytes = fs::read(folder.join("good.model")).unwrap();
    bytes[100] ^= 1;
    fs::write(folder.join("damaged.model"), bytes).unwrap();

    let cases: [(&str, i32, &[&str]); 6] = [
        ("describe absent.csv", 1, &["absent.csv", "no such file"]),
        (
            "fit {data}/iris.csv --target specie --model logistic",
            1,
            &["iris.csv", "`specie`", "did you mean `species`?"],
        ),
        ("fit ragged.csv --target y --model ols", 1, &["ragged.csv", "line 4", "2 cells"]),
        ("predict damaged.model {data}/iris.csv", 1, &["damaged.model", "checksum"]),
        ("predict good.model {data}/wine.csv", 1, &["wine.csv", "`sepal_length`"]),
        (
            "fit {data}/iris.csv --target species --task classify --model logistic:c=-1",
            2,
            &["`c`", "above 0"],
        ),
    ];
    for (line, status, words) in cases {
        let run = ml_in(folder, line);
        assert_eq!(
            (run.status, run.stdout.as_str(), run.stderr.lines().count()),
            (status, "", 1),
            "{line}: {}",
            run.stderr
        );
        assert!(words.iter().all(|word| run.stderr.contains(word)), "{line}: {}", run.stderr);
    }
}

#[test]
fn a_failed_command_leaves_the_earlier_output_whole() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    json_in(folder, "fit {data}/iris.csv --target species --model logistic -o kept.model");
    let earlier = fs::read(folder.join("kept.model")).unwrap();
    fs::write(folder.join("other.model"), &earlier).unwrap();
    for line in [
        "fit {data}/penguins.csv --target species --model logistic --prep none",
        "predict other.model {data}/wine.csv",
    ] {
        assert_eq!(ml_in(folder, &format!("{line} -o kept.model")).status, 1);
        assert!(
            fs::read(folder.join("kept.model")).unwrap() == earlier
                && fs::read_dir(folder).unwrap().count() == 2
        );
    }
}
