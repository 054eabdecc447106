//! The winner's importances and learning curve, always on rows that it was not fitted on.

use maud::Markup;
use ml_catalog::workflow::{Ranking, format_score};
use ml_core::linalg::Moments;
use ml_core::split::Split;
use ml_core::{Context, Error, Fit, Result};
use ml_eval::{CrossValidation, CurvePoint, Metric, permutation_importance};

use super::markup::{PANEL_SIZE, PANEL_WIDTH, chart_figure};
use crate::svg::{Axis, Bar, BarStyle, Chart, bar_chart};

const MAX_BARS: usize = 15;
/// The cells to predict for the importances. Each column is shuffled in turn, so wide tables get few rows.
const MAX_PREDICTED_CELLS: usize = 200_000_000;
const MAX_SHUFFLED_ROWS: usize = 2000;
const MIN_SHUFFLED_ROWS: usize = 50;
/// With more rows, one fold gives a steady picture.
const MANY_ROWS: usize = 5000;
const MAX_FOLDS: usize = 10;

/// The folds to fit again.
fn last_splits(ranking: &Ranking) -> &[Split] {
    let count = if ranking.data().n_rows() > MANY_ROWS { 1 } else { MAX_FOLDS };
    // Of splits in time, the last trains on the most rows.
    let splits = ranking.splits();
    &splits[splits.len().saturating_sub(count)..]
}

pub(super) fn importances(ranking: &Ranking, context: &Context) -> Result<Markup> {
    let metric = ranking.metric();
    let losses = permutation_losses(ranking, context)?;
    let names = ranking.data().features().schema().names();
    let bars = names.zip(&losses).map(|(name, losses)| {
        let moments = Moments::of(losses, None);
        let text = format_score(metric, Some(moments.mean()));
        Bar { name: name.into_owned(), value: moments.mean(), error: moments.sd(), text }
    });
    let mut bars: Vec<Bar> = bars.collect();
    bars.sort_by(|a, b| b.value.total_cmp(&a.value));
    bars.truncate(MAX_BARS);
    let measure = format!("{metric} lost when the column is shuffled");
    Ok(chart_figure(
        bar_chart("Importance of the columns", &measure, &bars, BarStyle::Filled, PANEL_WIDTH),
        "Columns that say the same thing cover for each other, so each may look unimportant.",
    ))
}

/// For each column, the score lost by each shuffle of it.
fn permutation_losses(ranking: &Ranking, context: &Context) -> Result<Vec<Vec<f64>>> {
    let n_columns = ranking.data().n_columns();
    let max_rows = (MAX_PREDICTED_CELLS / (3 * n_columns * n_columns).max(1)).min(MAX_SHUFFLED_ROWS);
    if max_rows < MIN_SHUFFLED_ROWS {
        return Err(Error::unsupported(format!("{n_columns} columns are too many to shuffle one by one")));
    }
    let scoring = ranking.scoring().clone().only(ranking.metric());
    let splits = last_splits(ranking);
    let repeats = if splits.len() > 1 { 2 } else { 3 };
    let mut losses = vec![Vec::new(); n_columns];
    for (k, split) in splits.iter().enumerate() {
        let stride = split.test().len().div_ceil(max_rows).max(1);
        let test_rows = split.test().iter().copied().step_by(stride).collect();
        let (train, test) = Split::new(split.train().to_vec(), test_rows).apply(ranking.data())?;
        let model = ranking.best().fit_with(&train, &context.member(k))?;
        for importance in permutation_importance(&model, &test, scoring.clone(), repeats, context)? {
            losses[test.features().schema().index_of(&importance.column)?].extend(importance.losses);
        }
    }
    Ok(losses)
}

/// A score over the folds at one size of the training set.
struct ScoreAtSize {
    rows: f64,
    mean: f64,
    sd: f64,
}

fn series(
    points: &[CurvePoint],
    metric: Metric,
    side: fn(&CurvePoint) -> &CrossValidation,
) -> Vec<ScoreAtSize> {
    let score = |point: &CurvePoint| {
        let scores = side(point);
        Some(ScoreAtSize {
            rows: point.rows,
            mean: scores.mean(metric)?,
            sd: scores.sd(metric).unwrap_or(0.0),
        })
    };
    points.iter().filter_map(score).collect()
}

pub(super) fn learning_curve(ranking: &Ranking, context: &Context) -> Result<Markup> {
    let metric = ranking.metric();
    let points_at = |fraction| {
        let scoring = ranking.scoring().clone().only(metric);
        let splits = last_splits(ranking).to_vec();
        ml_eval::learning_curve(ranking.best(), ranking.data(), &[fraction], splits, scoring, context)
    };
    // The smaller sizes may be too few rows for the learner, so their errors are dropped.
    let mut points: Vec<CurvePoint> =
        [0.1, 0.2, 0.4, 0.7].into_iter().flat_map(points_at).flatten().collect();
    points.extend(points_at(1.0)?);
    let curves = [
        ("held-out rows", series(&points, metric, |point| &point.test)),
        ("training rows", series(&points, metric, |point| &point.train)),
    ];

    let scores = curves.iter().flat_map(|(_, scores)| scores);
    let x_axis = Axis::covering("training rows", points.iter().map(|point| point.rows));
    let y_axis = Axis::covering(
        metric.name(),
        scores.flat_map(|score| [score.mean - score.sd, score.mean + score.sd]),
    );
    let mut chart = Chart::new("Learning curve", x_axis, y_axis, PANEL_SIZE);
    for (k, (name, scores)) in curves.iter().enumerate() {
        let shifted = |sds: f64| scores.iter().map(move |score| (score.rows, score.mean + sds * score.sd));
        chart.area(k, shifted(1.0).chain(shifted(-1.0).rev()));
        chart.line(k, shifted(0.0));
        chart.dots(k, shifted(0.0));
        chart.name_series(k, name);
    }
    Ok(chart_figure(
        chart.into_svg(),
        "If the held-out score is still improving, more rows will help. A wide gap means overfitting.",
    ))
}
