//! The sections on all the learners and on the data.

use maud::{Markup, html};
use ml_catalog::workflow::{Ranking, format_score};
use ml_core::Features;

use super::markup::{PANEL_WIDTH, chart_figure, table};
use crate::summary::{TextTable, summarize, summary_tables};
use crate::svg::{Bar, BarStyle, bar_chart};

const MAX_SUMMARIZED_COLUMNS: usize = 100;
/// With fewer learners above the baseline, the chart shows it too.
const MIN_BARS: usize = 3;

pub(super) fn ranking_chart(ranking: &Ranking) -> Markup {
    let metric = ranking.metric();
    let mut scored = ranking.scored();
    let mut title = "Learners";
    // The baseline would squeeze the others into a corner, so it stays in the table, with any that do worse.
    if let Some(rank @ MIN_BARS..) = ranking.baseline_rank() {
        scored.truncate(rank);
        title = "Learners above the baseline";
    }
    let bars = scored.into_iter().map(|(trial, scores)| Bar {
        name: trial.learner.to_string(),
        value: trial.mean.unwrap_or(0.0),
        error: scores.sd(metric).unwrap_or(0.0),
        text: format_score(metric, trial.mean),
    });
    chart_figure(
        bar_chart(title, metric.name(), &bars.collect::<Vec<_>>(), BarStyle::Dot, PANEL_WIDTH),
        "Each bar is one standard deviation over the folds to either side. Where bars overlap, the order may be chance.",
    )
}

/// Without the times, which would make each page differ from the last.
pub(super) fn ranking_table(ranking: &Ranking) -> Markup {
    let metrics = ranking.scoring().metrics();
    let mut header = vec!["learner".to_owned()];
    header.extend(metrics.iter().map(ToString::to_string));
    let mut rows = vec![header];
    for (trial, scores) in ranking.scored() {
        let mut row = vec![trial.learner.to_string()];
        row.extend(metrics.iter().map(|&metric| match scores.estimate(metric) {
            None => "–".to_owned(),
            score => format_score(metric, score),
        }));
        rows.push(row);
    }
    table(&TextTable { rows, text_columns: 1 })
}

pub(super) fn data_section(x: &Features) -> Markup {
    let first: Vec<usize> = (0..x.n_columns().min(MAX_SUMMARIZED_COLUMNS)).collect();
    let tables = x.select_columns(&first).map(|x| summary_tables(&summarize(&x))).unwrap_or_default();
    html! {
        div.summary { @for content in &tables { (table(content)) } }
        @if x.n_columns() > MAX_SUMMARIZED_COLUMNS {
            p.quiet { "These are the first " (MAX_SUMMARIZED_COLUMNS) " columns." }
        }
    }
}
