//! What each command prints. `INSTA_UPDATE=always cargo test -p ml-cli` writes the snapshots again.

use insta::assert_snapshot;
use tempfile::TempDir;

use crate::ml_in;

pub(crate) fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    folder
}

/// Each of `lines` with all that it printed. Seconds, the only numbers with three decimals at a line's end, are masked.
pub(crate) fn transcript(folder: &TempDir, lines: &[&str]) -> String {
    let masked = |line: &str| {
        let timed = line.starts_with("fitted")
            || line.starts_with(|c: char| c.is_ascii_digit()) && line.contains("  ");
        let cut = line
            .trim_end_matches(" s")
            .rsplit_once(' ')
            .filter(|(_, last)| timed && last.find('.').is_some_and(|k| last.len() == k + 4));
        cut.map_or(format!("{line}\n"), |(start, _)| format!("{} [seconds]\n", start.trim_end()))
    };
    let one = |line: &&str| {
        let run = ml_in(folder.path(), line);
        let status = if run.status == 0 { String::new() } else { format!("[exit {}]\n", run.status) };
        format!("$ ml {line}\n{}{}{status}\n", run.stderr, run.stdout.lines().map(masked).collect::<String>())
    };
    lines.iter().map(one).collect()
}

const NEW_PENGUINS: &str = "Island;Bill Length mm;bill_depth_mm;flipper_length_mm;body_mass_g;sex;year;tag\n\
                            Dream;39,5;18,1;181;3.750;MALE;2007;a\nAnvers;48,7;14,1;220;;female;2009;b\n";

#[test]
fn a_classification_from_start_to_end() {
    assert_snapshot!(transcript(
        &folder_with(&[("new.csv", NEW_PENGUINS)]),
        &[
            "describe {data}/penguins.csv",
            "fit {data}/penguins.csv --target species --model tree:max_depth=2 -o tree.model",
            "show tree.model",
            "predict tree.model new.csv",
            "score tree.model {data}/penguins.csv",
            "cv {data}/penguins.csv --target sex --model tree:max_depth=2 --folds 3",
            "compare {data}/iris.csv --target species --model logistic --model ols --model tree:max_depth=1",
        ]
    ));
}

#[test]
fn a_regression_from_start_to_end() {
    let folder = folder_with(&[("line.csv", "x,y\n0,1.5\n1,3\n2,5.5\n3,7\n4,\n")]);
    assert_snapshot!(transcript(
        &folder,
        &[
            "fit line.csv --target y --model ols --test line.csv",
            "fit line.csv --target y --model baseline -o mean.model",
            "predict mean.model line.csv",
            "predict mean.model line.csv --json",
            "models baseline",
        ]
    ));
}

#[test]
fn a_real_table_is_tidied_with_notes() {
    let row = |i: usize| format!("{i},name {i},{},{},{}\n", i % 7, i % 2 * 30, ["no", "yes"][i % 2]);
    let text = format!("id,name,age,refund,returned\n{}", (0..60).map(row).collect::<String>());
    let folder = folder_with(&[("orders.csv", &text), ("new.csv", "age,refund\n3,30\n")]);
    assert_snapshot!(transcript(
        &folder,
        &["fit orders.csv --target returned --model tree -o m", "predict m new.csv --proba"]
    ));
}

#[test]
fn every_command_has_examples_and_completions() {
    let completions = ml_in(".".as_ref(), "completions bash").stdout;
    for command in
        "describe fit predict score cv compare show plot sample convert models completions".split(' ')
    {
        let help = ml_in(".".as_ref(), &format!("{command} --help")).stdout;
        assert!(
            help.split_once("Examples:").is_some_and(|(_, rest)| rest.contains(&format!("ml {command}"))),
            "{help}"
        );
        assert!(completions.contains(&format!("ml,{command})")), "{command}");
    }
}
