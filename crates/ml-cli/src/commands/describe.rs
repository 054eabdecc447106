//! `ml describe`.

use std::time::Instant;

use clap::Args;
use ml_core::Result;
use ml_core::linalg::Moments;
use ml_core::text::{aligned, counted, significant};
use serde_json::{Value, json};

use crate::input::{Columns, Source};
use crate::output::{Format, cells};

#[derive(Args)]
pub(crate) struct Describe {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    columns: Columns,
}

impl Describe {
    pub(super) fn run(&self, format: Format) -> Result<()> {
        let start = Instant::now();
        let table = self.source.read(self.columns.reader())?;
        let (read_seconds, schema) = (start.elapsed().as_secs_f64(), table.schema());
        let columns = table.features().map_columns(|j, values| match schema.categories(j) {
            Some(categories) => categorical(&schema.name(j), values, categories),
            None => numeric(&schema.name(j), values),
        });

        let mut text =
            format!("{}, {}\n", counted(table.n_rows(), "row"), counted(table.n_columns(), "column"));
        let headers = [
            ("numeric", 1, cells([&"numeric", &"missing", &"mean", &"sd", &"min", &"max"])),
            ("categorical", 2, cells([&"categorical", &"most frequent", &"missing", &"distinct"])),
        ];
        for (kind, text_columns, header) in headers {
            let lines = columns.iter().filter(|(_, json)| json["kind"] == kind).map(|(line, _)| line.clone());
            let lines: Vec<Vec<String>> = [header].into_iter().chain(lines).collect();
            if lines.len() > 1 {
                text += &format!("\n{}", aligned(&lines, text_columns));
            }
        }
        let columns: Value = columns.into_iter().map(|(_, json)| json).collect();
        format.print(
            &text,
            &json!({ "rows": table.n_rows(), "read_seconds": read_seconds, "columns": columns }),
        )
    }
}

/// The deviation is the sample one, with n − 1.
fn numeric(name: &str, values: &[f64]) -> (Vec<String>, Value) {
    let moments = Moments::of(values, None);
    let (n, missing) = (moments.weight(), moments.n_gaps());
    let finite = |least: f64, value: f64| (n >= least && !moments.has_infinity()).then_some(value);
    let (mean, sd) = (finite(1.0, moments.mean()), finite(2.0, moments.sd() * (n / (n - 1.0)).sqrt()));
    let (min, max) = ((n > 0.0).then_some(moments.min()), (n > 0.0).then_some(moments.max()));
    let mut line = cells([&name, &missing]);
    line.extend(
        [mean, sd, min, max].map(|value| value.map_or("-".to_owned(), |value| significant(value, 5))),
    );
    (
        line,
        json!({ "name": name, "kind": "numeric", "missing": missing, "mean": mean, "sd": sd, "min": min, "max": max }),
    )
}

/// Categories come most frequent first, and on a tie in their own order.
fn categorical(name: &str, codes: &[f64], categories: &[String]) -> (Vec<String>, Value) {
    let mut counts: Vec<(&String, usize)> = categories.iter().map(|category| (category, 0)).collect();
    codes.iter().filter(|code| !code.is_nan()).for_each(|&code| counts[code as usize].1 += 1);
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let missing = codes.iter().filter(|code| code.is_nan()).count();
    let top = counts
        .iter()
        .take(3)
        .map(|(value, count)| format!("{} ({count})", value.chars().take(24).collect::<String>()));
    let line = cells([&name, &top.collect::<Vec<_>>().join(", "), &missing, &categories.len()]);
    let listed: Value =
        counts.iter().map(|(value, count)| json!({ "value": value, "count": count })).collect();
    (line, json!({ "name": name, "kind": "categorical", "missing": missing, "categories": listed }))
}
