//! Every family of kernels, on each instruction set that the machine has.

use std::path::Path;
use std::process::Command;

use ml_core::Context;
use ml_core::rand::RngExt;

use crate::commands::folder_with;

/// The cell of a row and a column, given a uniform number.
type Cell = fn(usize, usize, f64) -> f64;

/// A table whose target `y` follows its first columns.
fn table(n_rows: usize, n_columns: usize, cell: Cell) -> String {
    let mut rng = Context::new().rng(0);
    let mut text: String = (0..n_columns).map(|j| format!("x{j},")).collect();
    text += "y\n";
    for i in 0..n_rows {
        let row = Vec::from_iter((0..n_columns).map(|j| cell(i, j, rng.random())));
        let signal = row[0] + 2.0 * row[1] * row[2] + 0.2 * rng.random::<f64>();
        text.extend(row.iter().map(|value| format!("{value:.4},")));
        text += &format!("{}\n", (2.0 * signal).floor().clamp(0.0, 2.0));
    }
    text
}

/// The numbers that `ml predict` writes for the model that `options` fit.
fn answers(folder: &Path, set: &str, options: &str) -> Vec<f64> {
    let run = |line: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ml"));
        let output = command.args(line.split(' ')).env("ML_SIMD", set).current_dir(folder).output().unwrap();
        assert!(output.status.success(), "{set}, {line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    run(&format!("fit t.csv {options} -o m"));
    run("predict m t.csv")
        .lines()
        .skip(1)
        .flat_map(|line| line.split(','))
        .map(|cell| cell.parse().unwrap())
        .collect()
}

/// Each of `cases` is the options of a fit, and how far its answers may differ.
fn assert_alike(table: &str, cases: &[(&str, f64)]) {
    let folder = folder_with(&[("t.csv", table)]);
    for (options, tolerance) in cases {
        let widest = answers(folder.path(), "avx512", options);
        assert!(widest.iter().any(|answer| *answer != widest[0]), "{options}");
        for set in ["avx2", "baseline"] {
            let narrower = answers(folder.path(), set, options);
            assert_eq!(narrower.len(), widest.len());
            let farthest = widest.iter().zip(narrower).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
            assert!(farthest <= *tolerance, "{options} differs by {farthest} under {set}");
        }
    }
}

#[test]
fn many_short_rows() {
    assert_alike(
        &table(1500, 12, |_, _, uniform| uniform),
        &[
            ("--target y --task regress --model ols", 1e-9),
            ("--target y --task regress --model lasso:alpha=0.01", 1e-9),
            ("--target y --task classify --model logistic", 1e-6),
            ("--target y --task classify --model gaussian-nb", 1e-9),
            ("--target y --task classify --model qda", 1e-9),
            ("--target y --task classify --model tree", 0.0),
            ("--target y --task classify --model forest:trees=3", 0.0),
            ("--target y --task regress --model forest:trees=3", 0.0),
            ("--target y --task classify --model gradient-boosting:rounds=5", 0.0),
            ("--target y --task regress --model gradient-boosting:rounds=5", 0.0),
            ("--target y --task classify --model symmetric-boosting:rounds=5", 0.0),
            ("--target y --task regress --model svr:tol=1e-9", 1e-6),
            ("--target y --task regress --model knn", 0.0),
            ("--target y --task regress --model mlp:epochs=2", 1e-4),
            ("--target y --task regress --model tabular-net:epochs=1", 1e-3),
            ("--drop y --model kmeans:clusters=7", 0.0),
            ("--drop y --model gmm:components=3,max_iter=5", 1e-6),
        ],
    );
}

#[test]
fn few_long_rows() {
    assert_alike(
        &table(90, 520, |i, _, uniform| uniform + (i % 3) as f64 / 4.0),
        &[
            ("--target y --task regress --model lasso:alpha=0.01,tol=1e-10", 1e-6),
            ("--target y --task regress --model gradient-boosting:rounds=3", 0.0),
            ("--target y --task regress --model svr", 5e-3),
            ("--target y --task regress --model knn", 0.0),
            ("--drop y --model kmeans:clusters=3", 0.0),
        ],
    );
}

#[test]
fn rows_of_indicators() {
    assert_alike(
        &table(400, 60, |_, j, uniform| if j < 3 { uniform } else { f64::from(uniform < 0.08) }),
        &[
            ("--target y --task regress --prep none --model svr", 5e-3),
            ("--target y --task regress --prep none --model svr:tol=1e-9", 1e-6),
            ("--target y --task classify --prep none --model logistic", 1e-6),
            ("--target y --task classify --model forest:trees=3", 0.0),
        ],
    );
}

#[test]
fn an_unknown_set_is_refused() {
    let output = Command::new(env!("CARGO_BIN_EXE_ml")).arg("models").env("ML_SIMD", "sse").output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("baseline, avx2 or avx512"));
}
