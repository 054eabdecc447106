//! The errors in each category or band of a column.

use std::cmp::Reverse;

use maud::{Markup, html};
use ml_core::internal::text::significant;
use ml_core::{Features, Schema};

use super::evidence::{Evidence, Mean};
use super::markup::name;
use crate::escape::{escaped, shortened};
use crate::explanation::cell_text;

const MAX_COLUMNS: usize = 4;
const BANDS: usize = 5;
/// The most categories, or distinct numbers, that get a line each.
const MAX_VALUES: usize = 8;
/// Chance passes this once in 1,000 times, and so on under 5% of pages with their 40 segments at most.
const MIN_Z_SCORE: f64 = 3.3;
/// With fewer rows inside or outside, a mean is too far from normal to be judged.
const MIN_JUDGED_ROWS: f64 = 30.0;

struct Segment {
    label: String,
    n_rows: usize,
    loss: f64,
    /// A guess's loss, or for values the mean of the prediction less the truth.
    aside: f64,
    /// Whether the loss is above that of the other rows, if it differs by more than noise.
    is_higher: Option<bool>,
}

pub(super) struct Segments {
    overall: Mean,
    columns: Vec<(String, Vec<Segment>)>,
}

/// The labelled groups of `rows` by their `cells` in column `j`.
fn groups(schema: &Schema, j: usize, cells: &[f64], rows: &[usize]) -> Vec<(String, Vec<usize>)> {
    let (missing, mut known): (Vec<usize>, Vec<usize>) = rows.iter().partition(|&&i| cells[i].is_nan());
    known.sort_by(|&a, &b| cells[a].total_cmp(&cells[b]));
    let text = |i: usize| cell_text(schema, j, cells[i]);
    let mut runs = Vec::from_iter(known.chunk_by(|&a, &b| cells[a] == cells[b]));
    let mut groups = Vec::new();
    if schema.categories(j).is_some() || runs.len() <= MAX_VALUES {
        if schema.categories(j).is_some() {
            runs.sort_by_key(|run| Reverse(run.len()));
        }
        let (named, others) =
            runs.split_at(if runs.len() > MAX_VALUES + 1 { MAX_VALUES } else { runs.len() });
        groups.extend(named.iter().map(|run| (text(run[0]), run.to_vec())));
        groups.push((format!("one of {} others", others.len()), others.concat()));
    } else {
        // A run of equal numbers goes whole to the band of its middle, so a frequent number gets a band of its own.
        let mut bands = vec![Vec::new(); BANDS];
        let mut before = 0;
        for run in runs {
            bands[(before + run.len() / 2) * BANDS / known.len()].extend_from_slice(run);
            before += run.len();
        }
        for band in bands.into_iter().filter(|band| !band.is_empty()) {
            let [low, high] = [band[0], band[band.len() - 1]].map(text);
            groups.push((if low == high { low } else { format!("{low} to {high}") }, band));
        }
    }
    groups.push(("missing".to_owned(), missing));
    groups.retain(|(_, rows)| !rows.is_empty());
    groups
}

fn judged(evidence: &Evidence, overall: Mean, label: String, rows: &[usize]) -> Segment {
    let mut is_inside = vec![false; evidence.losses.len()];
    rows.iter().for_each(|&i| is_inside[i] = true);
    let others = Vec::from_iter(evidence.rows.iter().copied().filter(|&i| !is_inside[i]));
    let [inside, outside] = [rows, &others[..]].map(|rows| evidence.mean_over(rows, |i| evidence.losses[i]));
    // A segment that happens to have no errors has no variance of its own, so that of all the rows is the least.
    let variance = |mean: Mean| mean.variance.max(overall.row_variance / mean.effective_rows);
    let gap = inside.value - outside.value;
    let is_beyond_noise = inside.effective_rows.min(outside.effective_rows).round() >= MIN_JUDGED_ROWS
        && gap.abs()
            > MIN_Z_SCORE * (variance(inside) + variance(outside)).sqrt() + 1e-9 * overall.value.abs();
    let aside = match (evidence.evaluation.predicted().values(), evidence.data.values()) {
        (Ok(predicted), Ok(truth)) => evidence.mean_over(rows, |i| predicted[i] - truth[i]),
        _ => evidence.mean_over(rows, |i| evidence.guess_losses[i]),
    };
    let is_higher = is_beyond_noise.then_some(gap > 0.0);
    Segment { label, n_rows: rows.len(), loss: inside.value, aside: aside.value, is_higher }
}

impl Segments {
    /// Of the first suitable `columns` of `x`, which holds the rows of `evidence`.
    pub(super) fn new(evidence: &Evidence, x: &Features, columns: impl Iterator<Item = usize>) -> Self {
        let schema = x.schema();
        let overall = evidence.mean(|i| evidence.losses[i]);
        let of_column = |j: usize| {
            let groups = groups(schema, j, &x.column(j), &evidence.rows);
            (groups.len() > 1).then(|| {
                let segments =
                    groups.into_iter().map(|(label, rows)| judged(evidence, overall, label, &rows));
                (schema.name(j).into_owned(), segments.collect())
            })
        };
        let tried = columns.filter(|&j| !schema.holds_text(j)).take(10 * MAX_COLUMNS);
        Self { overall, columns: tried.filter_map(of_column).take(MAX_COLUMNS).collect() }
    }

    /// The sentence on the worst segment that is beyond noise, if there is one.
    pub(super) fn sentence(&self, evidence: &Evidence) -> Markup {
        let all =
            self.columns.iter().flat_map(|(column, own)| own.iter().map(move |segment| (column, segment)));
        let worst =
            all.filter(|own| own.1.is_higher == Some(true)).max_by(|a, b| a.1.loss.total_cmp(&b.1.loss));
        html! {
            @if let Some((column, segment)) = worst {
                " It does worse where " (name(column)) " is " (name(&segment.label)) ": the " (evidence.loss_name())
                " there is " (evidence.loss_text(segment.loss)) ", against " (evidence.loss_text(self.overall.value))
                " overall."
            }
        }
    }

    pub(super) fn section(&self, evidence: &Evidence) -> Markup {
        if self.columns.is_empty() {
            return html! {};
        }
        let has_classes = evidence.has_classes();
        html! {
            h2 { "Errors by segment" }
            p {
                "Over all these rows the " (evidence.loss_name()) " is " (evidence.loss_text(self.overall.value))
                ". A segment is marked only if it has " (MIN_JUDGED_ROWS) " rows or more, and differs from the other rows "
                "by more than noise. "
                @if has_classes {
                    "For comparison, “guessing” is the " (evidence.loss_name()) " there of the best fixed answer for all rows."
                } @else {
                    "A positive bias means that the predictions there are too high on average."
                }
            }
            div.panels {
                @for (column, segments) in &self.columns {
                    div.scroll {
                        h3 { (escaped(&shortened(column, 60))) }
                        table.segments {
                            tr {
                                th.text { "segment" } th { "rows" } th { (if has_classes { "guessing" } else { "bias" }) }
                                th { (if has_classes { evidence.loss_name() } else { "off by" }) } th {}
                            }
                            @for segment in segments { (line(evidence, segment)) }
                        }
                    }
                }
            }
        }
    }
}

fn line(evidence: &Evidence, segment: &Segment) -> Markup {
    let mark = segment.is_higher.map(|is_higher| if is_higher { "worse" } else { "better" });
    let aside = if evidence.has_classes() {
        evidence.loss_text(segment.aside)
    } else {
        significant(segment.aside, 2)
    };
    html! {
        tr class=[mark] {
            td.text { (escaped(&segment.label)) }
            td { (segment.n_rows) }
            td { (aside) }
            td { (evidence.loss_text(segment.loss)) }
            td { (mark.unwrap_or_default()) }
        }
    }
}
