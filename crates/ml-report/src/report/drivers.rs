//! What drives a model's answers, from the Shapley values of a sample of the rows.

use maud::{Markup, html};
use ml_catalog::ml_explain::{Explainer, Explanation, partial_dependence, sample_rows};
use ml_core::internal::text::counted;
use ml_core::{Dataset, Error, Features, Label, Predict, Remedy, Result};

use super::effort::{Effort, Model};
use super::markup::{PANEL_WIDTH, chart_figure, name, percent};
use crate::escape::escaped;
use crate::explanation as pictures;

/// The orders of the columns to try, each only if the one before affords too few rows.
const PERMUTATIONS: [usize; 3] = [Explainer::PERMUTATIONS, 8, 2];
const ENOUGH_ROWS: usize = 100;
const MIN_ROWS: usize = 5;
/// The columns that are named in the opening and get pictures of their own.
const LEADING_COLUMNS: usize = 3;
/// A column with a smaller fraction of the first one's effect is not named in the opening.
const MIN_NAMED_EFFECT: f64 = 0.1;
/// The most values that partial dependence sets a column to.
const GRID_POINTS: usize = 30;

pub(super) struct Drivers<'a> {
    model: &'a dyn Predict,
    explanation: Explanation,
    /// The columns that move the answers at all, the greatest mean absolute value first.
    ranked: Vec<(usize, f64)>,
    /// The rows for partial dependence.
    averaged: Features<'static>,
    /// Whether the allowance cut the rows to so few that the order of the columns is in doubt.
    is_rough: bool,
    seed: u64,
}

impl<'a> Drivers<'a> {
    pub(super) fn new(model: Model<'a>, data: &Dataset<'static>, seed: u64) -> Result<Self> {
        let predictor = model.predictor();
        let weighs = |&i: &usize| data.weights().is_none_or(|weights| weights[i] > 0.0);
        let x = data.features().select_rows(&Vec::from_iter((0..data.n_rows()).filter(weighs)))?;
        let first = sample_rows(&x, ENOUGH_ROWS, seed)?;
        let prepare = |permutations: usize| {
            // Each background row takes two orders.
            let explainer = Explainer::new(predictor)
                .seed(seed)
                .permutations(permutations)
                .max_background(permutations / 2);
            match explainer.prepare(&first) {
                Err(error) if error.message().remedies().any(|remedy| remedy == Remedy::Background) => {
                    explainer.background(&first).prepare(&first)
                }
                prepared => prepared,
            }
        };
        let mut prepared = prepare(PERMUTATIONS[0])?;
        let effort = Effort::of(model, prepared.legend())?;
        let mut n_rows = effort.explained_rows(PERMUTATIONS[0]);
        for &fewer in &PERMUTATIONS[1..] {
            if n_rows < ENOUGH_ROWS.min(x.n_rows()) && effort.explained_rows(fewer) > n_rows {
                prepared = prepare(fewer)?;
                n_rows = effort.explained_rows(fewer);
            }
        }
        if n_rows < MIN_ROWS {
            return Err(Error::unsupported(format!(
                "a model of this size with {} takes too long to explain here; explain a few rows on their own",
                counted(predictor.schema().n_columns(), "column")
            )));
        }
        let explanation = prepared.explain(&sample_rows(&x, n_rows, seed)?)?;
        let mut ranked = explanation.mean_absolute().ranked(None);
        ranked.retain(|&(_, mean)| mean > 0.0);
        let averaged =
            sample_rows(&x, effort.predicted_rows(LEADING_COLUMNS * GRID_POINTS).max(MIN_ROWS), seed)?;
        let is_rough = n_rows < ENOUGH_ROWS.min(x.n_rows());
        Ok(Self { model: predictor, explanation, ranked, averaged, is_rough, seed })
    }

    /// The model's columns that matter, the most important first.
    pub(super) fn columns(&self) -> impl Iterator<Item = usize> {
        self.ranked.iter().map(|&(j, _)| j)
    }

    pub(super) fn sentence(&self) -> Markup {
        let n_strong = self.ranked.partition_point(|own| own.1 >= MIN_NAMED_EFFECT * self.ranked[0].1);
        let leading = &self.ranked[..n_strong.min(LEADING_COLUMNS)];
        let sum = |columns: &[(usize, f64)]| columns.iter().map(|own| own.1).sum::<f64>();
        html! {
            @if leading.is_empty() {
                "No column moves its answers."
            } @else {
                "Its answers depend " @if leading.len() < self.ranked.len() { "most " } "on "
                @for (k, &(j, _)) in leading.iter().enumerate() {
                    @if k > 0 { (if k + 1 == leading.len() { " and " } else { ", " }) }
                    (name(&self.explanation.schema().name(j)))
                }
                @if leading.len() < self.ranked.len() {
                    ", which " (if leading.len() == 1 { "has " } else { "have " }) (percent(sum(leading) / sum(&self.ranked))) " of the effect of all "
                    (self.explanation.schema().n_columns()) " columns"
                }
                @if self.is_rough { ", judging by only " (self.explanation.rows().n_rows()) " rows" }
                "."
            }
        }
    }

    /// A row that is far from the base without being the oddest, with the score that speaks for its answer.
    fn telling_row(&self) -> (usize, usize) {
        let explanation = &self.explanation;
        let mut rows =
            Vec::from_iter((0..explanation.rows().n_rows()).map(|i| (explanation.leading_score(i), i)));
        let distance =
            |&(score, i): &(usize, usize)| (explanation.output(score, i) - explanation.base(score)).abs();
        rows.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        rows[rows.len() * 3 / 4]
    }

    /// Of many classes, the pictures of one are about `class`.
    pub(super) fn pictures(&self, class: Option<&Label>) -> Result<Markup> {
        if self.ranked.is_empty() {
            return Ok(html! { p.wide { (self.sentence()) } });
        }
        let explanation = &self.explanation;
        let scores = explanation.scores();
        let score = class.and_then(|class| scores.index_of(&class.to_string()).ok()).unwrap_or(0);
        let (row_score, row) = self.telling_row();
        let schema = explanation.schema();
        let leading = explanation.mean_absolute().ranked(Some(score)).into_iter();
        let leading = leading.filter(|&(j, mean)| mean > 0.0 && !schema.holds_text(j)).take(LEADING_COLUMNS);
        Ok(html! {
            p.wide {
                "An effect is what one column added to one answer: its Shapley value. Effects describe the model, and not "
                "what causes the target. " (counted(explanation.rows().n_rows(), "row")) " are explained, each counting once."
                @if scores.count() > 1 {
                    " The pictures of a single class are for " (name(&scores.name(score))) ", unless they name another."
                } @else if let Some(class) = class.filter(|&class| scores.class(0) != Some(class)) {
                    " The pictures are for " (name(&scores.name(0))) ": what raises it lowers " (name(&class.to_string())) "."
                }
                " " span.quiet { "Here " (escaped(&explanation.legend().to_string())) "." }
            }
            (chart_figure(
                pictures::mean_absolute(&explanation.mean_absolute(), None, PANEL_WIDTH)?,
                "How far each column moves an answer on average, up or down.",
            ))
            (chart_figure(
                pictures::beeswarm(explanation, score, PANEL_WIDTH)?,
                "A dot for each row. To the right of zero, the column raised that row's answer.",
            ))
            @for (j, _) in leading {
                (chart_figure(
                    pictures::dependence(explanation, score, j, PANEL_WIDTH)?,
                    "A dot for each row. Where rows with one value differ, other columns change its effect.",
                ))
                (self.partial(j, &scores.name(score))?)
            }
            (chart_figure(
                pictures::waterfall(explanation, row_score, row, "One row, step by step", PANEL_WIDTH)?,
                "An example: from the base, where no column is known, to the model's output for one row.",
            ))
        })
    }

    fn partial(&self, j: usize, score_name: &str) -> Result<Markup> {
        let x = self.model.schema().align(&self.averaged)?;
        let n_categories = x.schema().categories(j).map_or(f64::INFINITY, |all| all.len() as f64);
        if !x.column(j).iter().any(|&cell| cell.is_finite() && cell < n_categories) {
            return Ok(html! {});
        }
        let dependence = partial_dependence(self.model, &self.averaged, &x.schema().name(j), self.seed)?;
        let score = dependence.scores.index_of(score_name).unwrap_or(0);
        let caption = format!(
            "The mean answer for {}, if all had that value in this column.",
            counted(dependence.n_rows, "row")
        );
        Ok(chart_figure(pictures::partial_dependence(&dependence, score, PANEL_WIDTH)?, &caption))
    }
}
