//! Pictures of explanations. Each is one `<svg>` element without ids, scripts or links, so that a page can hold many.
//!
//! `score` is the index of one of the explanation's [`Scores`], and `width` is in pixels.
//!
//! ```
//! use ml_catalog::{AnyLearner, ml_explain::Explainer, prelude::*};
//!
//! let data = ml_core::datasets::diabetes();
//! let model = AnyLearner::parse("ridge")?.fit(&data)?;
//! let explanation = Explainer::new(&model).explain(data.features())?;
//! let svg = ml_report::explanation::waterfall(&explanation, 0, 7, "Row 8", 640.0)?;
//! assert!(svg.contains("bmi = "));
//! # Ok::<(), ml_core::Error>(())
//! ```

use std::collections::BTreeMap;

use ml_catalog::ml_explain::{Explanation, MeanAbsolute, PartialDependence, Scores};
use ml_core::internal::text::{counted, date_text, quoted, significant};
use ml_core::{Error, Result, Schema};

use crate::escape::shortened;
use crate::svg::{Axis, Bar, BarStyle, Chart, Swarm, bar_chart, swarm_chart, waterfall_chart};

/// The most columns or categories in one picture, and the most dots for each column.
const MAX_NAMES: usize = 12;
const MAX_CATEGORIES: usize = 20;
const MAX_DOTS: usize = 1000;
/// Narrower pictures have no room for names, and wider ones no use.
const WIDTHS: (f64, f64) = (320.0, 4000.0);
/// What a chart takes beside its axes, and their height.
const CHART_MARGINS: f64 = 100.0;
const CHART_HEIGHT: f64 = 300.0;

fn usable(width: f64) -> f64 {
    if width.is_nan() { WIDTHS.0 } else { width.clamp(WIDTHS.0, WIDTHS.1) }
}

fn require_index(what: &str, index: usize, count: usize) -> Result<()> {
    if index < count {
        return Ok(());
    }
    Err(Error::data(format!(
        "there is no {what} of index {index} among {}; choose one below that",
        counted(count, what)
    )))
}

fn effect(scores: &Scores, score: usize) -> String {
    format!("effect on {}", scores.title(score))
}

pub(crate) fn cell_text(schema: &Schema, column: usize, cell: f64) -> String {
    match schema.dictionary(column) {
        _ if cell.is_nan() => "missing".to_owned(),
        Some(texts) => {
            texts.get(cell as usize).map_or_else(|| "unseen".to_owned(), |text| shortened(text, 40))
        }
        None if schema.holds_dates(column) => date_text(cell),
        None => significant(cell, 5),
    }
}

/// How the columns of one `row` lead from the base to its output, the greatest steps first.
pub fn waterfall(
    explanation: &Explanation,
    score: usize,
    row: usize,
    title: &str,
    width: f64,
) -> Result<String> {
    require_index("score", score, explanation.scores().count())?;
    require_index("row", row, explanation.rows().n_rows())?;
    let schema = explanation.schema();
    let values = explanation.values(score).row(row);
    let mut cells = vec![0.0; values.len()];
    explanation.rows().read_rows(row..row + 1, &mut cells);
    let mut order = Vec::from_iter(0..values.len());
    order.sort_by(|&a, &b| values[b].abs().total_cmp(&values[a].abs()));
    let (named, others) = order.split_at(if order.len() > MAX_NAMES { MAX_NAMES - 1 } else { order.len() });
    // The name and the cell share the room, so that a long one does not push the other out.
    let room = (usable(width) / 15.0) as usize;
    let step = |&j: &usize| {
        let name = schema.name(j);
        let cell = shortened(
            &cell_text(schema, j, cells[j]),
            room.saturating_sub(name.chars().count()).max(room / 2),
        );
        (format!("{} = {cell}", shortened(&name, room - cell.chars().count().min(room - 2))), values[j])
    };
    let mut steps: Vec<(String, f64)> = named.iter().map(step).collect();
    if !others.is_empty() {
        steps.push((counted(others.len(), "other column"), others.iter().map(|&j| values[j]).sum()));
    }
    Ok(waterfall_chart(
        title,
        &explanation.scores().title(score),
        explanation.base(score),
        &steps,
        usable(width),
    ))
}

/// The rows that get a dot.
fn shown_rows(explanation: &Explanation) -> impl Iterator<Item = usize> {
    let n_rows = explanation.rows().n_rows();
    (0..n_rows).step_by(n_rows.div_ceil(MAX_DOTS).max(1))
}

/// A dot for each row in each of the columns that matter most, shaded by the rank of its number there.
pub fn beeswarm(explanation: &Explanation, score: usize, width: f64) -> Result<String> {
    require_index("score", score, explanation.scores().count())?;
    let schema = explanation.schema();
    let values = explanation.values(score);
    let swarm = |(j, _): (usize, f64)| {
        let cells = explanation.rows().column(j);
        let is_number = |cell: f64| schema.dictionary(j).is_none() && !cell.is_nan();
        let mut sorted: Vec<f64> = cells.iter().copied().filter(|&cell| is_number(cell)).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        // Ranks among the distinct values, so that a rare 1 beside many 0s is as high as can be.
        sorted.dedup();
        let rank = |cell: f64| match sorted.len() {
            0 | 1 => 0.5,
            count => sorted.partition_point(|&other| other < cell) as f64 / (count - 1) as f64,
        };
        let dots =
            shown_rows(explanation).map(|i| (values[(i, j)], is_number(cells[i]).then(|| rank(cells[i]))));
        Swarm { name: schema.name(j).into_owned(), dots: dots.collect() }
    };
    let swarms = Vec::from_iter(
        explanation.mean_absolute().ranked(Some(score)).into_iter().take(MAX_NAMES).map(swarm),
    );
    Ok(swarm_chart(
        "Each column's effect, row by row",
        &effect(explanation.scores(), score),
        &swarms,
        usable(width),
    ))
}

/// Each row's Shapley value for `column` against its cell there. Rows without a number are left out of a numeric column.
pub fn dependence(explanation: &Explanation, score: usize, column: usize, width: f64) -> Result<String> {
    let schema = explanation.schema();
    require_index("score", score, explanation.scores().count())?;
    require_index("column", column, schema.n_columns())?;
    let name = schema.name(column);
    if schema.holds_text(column) {
        return Err(Error::data(format!(
            "column {} is free text; choose one of numbers or categories",
            quoted(&name)
        )));
    }
    let cells = explanation.rows().column(column);
    let points = || shown_rows(explanation).map(|i| (cells[i], explanation.values(score)[(i, column)]));
    let title = format!("The effect of {name}");
    let measure = effect(explanation.scores(), score);
    if schema.categories(column).is_none() {
        let x = Axis::covering(&name, points().map(|point| point.0)).dated(schema.holds_dates(column));
        let y = Axis::covering(&measure, points().map(|point| point.1).chain([0.0]));
        let mut chart = Chart::new(&title, x, y, (usable(width) - CHART_MARGINS, CHART_HEIGHT));
        chart.dashed_line([(f64::MIN, 0.0), (f64::MAX, 0.0)]);
        chart.dots(0, points());
        return Ok(chart.into_svg());
    }
    let mut by_category = BTreeMap::<String, Vec<(f64, Option<f64>)>>::new();
    for (cell, value) in points() {
        by_category.entry(cell_text(schema, column, cell)).or_default().push((value, None));
    }
    let mut swarms: Vec<Swarm> = by_category.into_iter().map(|(name, dots)| Swarm { name, dots }).collect();
    swarms.sort_by_key(|swarm| std::cmp::Reverse(swarm.dots.len()));
    swarms.truncate(MAX_CATEGORIES);
    let mean = |swarm: &Swarm| swarm.dots.iter().map(|dot| dot.0).sum::<f64>() / swarm.dots.len() as f64;
    swarms.sort_by(|a, b| mean(b).total_cmp(&mean(a)));
    Ok(swarm_chart(&title, &measure, &swarms, usable(width)))
}

/// Bars of the greatest mean absolute values: for one `score`, or with `None` averaged over them all.
pub fn mean_absolute(means: &MeanAbsolute, score: Option<usize>, width: f64) -> Result<String> {
    let scores = means.scores();
    require_index("score", score.unwrap_or(0), scores.count())?;
    let bar = |(j, value): (usize, f64)| Bar {
        name: means.schema().name(j).into_owned(),
        value,
        error: 0.0,
        text: significant(value, 3),
    };
    let bars = Vec::from_iter(means.ranked(score).into_iter().take(MAX_NAMES).map(bar));
    let measure = match score {
        None if scores.count() > 1 => format!("mean absolute effect on each {}", scores.scale()),
        _ => format!("mean absolute {}", effect(scores, score.unwrap_or(0))),
    };
    Ok(bar_chart("What moves the answers", &measure, &bars, BarStyle::Filled, usable(width)))
}

/// The mean answer against the value that a column is set to: a curve for numbers, and a dot for each category.
pub fn partial_dependence(dependence: &PartialDependence, score: usize, width: f64) -> Result<String> {
    let PartialDependence { column, grid, means, scores, .. } = dependence;
    require_index("score", score, scores.count())?;
    let points = || grid.iter().copied().zip(means.column(score));
    let title = format!("Partial dependence on {}", column.name());
    let measure = format!("mean {}", scores.title(score));
    if let Some(categories) = column.categories() {
        let bar = |(code, value): (f64, f64)| Bar {
            name: categories.get(code as usize).cloned().unwrap_or_default(),
            value,
            error: 0.0,
            text: significant(value, 4),
        };
        let mut bars = Vec::from_iter(points().map(bar));
        bars.sort_by(|a, b| b.value.total_cmp(&a.value));
        return Ok(bar_chart(&title, &measure, &bars, BarStyle::Dot, usable(width)));
    }
    let x = Axis::covering(column.name(), grid.iter().copied()).dated(column.holds_dates());
    let y = Axis::covering(&measure, means.column(score));
    let mut chart = Chart::new(&title, x, y, (usable(width) - CHART_MARGINS, CHART_HEIGHT));
    chart.line(0, points());
    chart.dots(0, points());
    Ok(chart.into_svg())
}
