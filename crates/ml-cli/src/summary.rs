//! Each column's kind, gaps and statistics.

use ml_core::Features;
use ml_core::linalg::Moments;
use ml_core::text::significant;
use serde_json::{Value, json};

use crate::output::cells;

/// Each column as a line of cells and as JSON.
pub(crate) struct Summary(Vec<(Vec<String>, Value)>);

impl Summary {
    pub(crate) fn of(x: &Features) -> Self {
        Self(x.map_columns(|j, values| match x.schema().categories(j) {
            Some(categories) => categorical(&x.schema().name(j), values, categories),
            None => numeric(&x.schema().name(j), values, x.schema().holds_dates(j)),
        }))
    }

    /// A table for each kind of column that there is, with the number of its leading columns that hold text.
    pub(crate) fn tables(&self) -> Vec<(Vec<Vec<String>>, usize)> {
        let headers = [
            (cells([&"numeric", &"missing", &"mean", &"sd", &"min", &"max"]), 1),
            (cells([&"categorical", &"most frequent", &"missing", &"distinct"]), 2),
        ];
        let table = |(header, text_columns): (Vec<String>, usize)| {
            let lines =
                self.0.iter().filter(|(_, json)| json["kind"] == header[0]).map(|(line, _)| line.clone());
            let lines: Vec<Vec<String>> = [header.clone()].into_iter().chain(lines).collect();
            (lines.len() > 1).then_some((lines, text_columns))
        };
        headers.into_iter().filter_map(table).collect()
    }

    pub(crate) fn into_json(self) -> Value {
        self.0.into_iter().map(|(_, json)| json).collect()
    }
}

/// The deviation is the sample one, with n − 1.
fn numeric(name: &str, values: &[f64], dates: bool) -> (Vec<String>, Value) {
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
        json!({ "name": name, "kind": "numeric", "missing": missing, "mean": mean, "sd": sd, "min": min, "max": max, "dates": dates }),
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
