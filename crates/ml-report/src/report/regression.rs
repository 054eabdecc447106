//! The predictions and residuals of a regressor.

use maud::{Markup, html};
use ml_core::Result;

use super::evidence::Evidence;
use super::markup::{PANEL_SIZE, chart_figure};
use crate::svg::{Axis, Chart, Point};

pub(super) fn panels(evidence: &Evidence) -> Result<Markup> {
    let truth = evidence.data.values()?;
    let predicted = evidence.evaluation.predicted().values()?;
    let pairs: Vec<Point> = evidence.rows.iter().map(|&i| (predicted[i], truth[i])).collect();
    let all_values = || pairs.iter().flat_map(|&(predicted, truth)| [predicted, truth]);
    let low = all_values().fold(f64::MAX, f64::min);
    let high = all_values().fold(f64::MIN, f64::max);

    let x_axis = Axis::covering("predicted", [low, high]);
    let y_axis = Axis::covering("true", [low, high]);
    let mut fit_chart = Chart::new("Truth against prediction", x_axis, y_axis, PANEL_SIZE);
    fit_chart.dots(0, pairs.iter().copied());
    fit_chart.dashed_line([(low, low), (high, high)]);

    let residuals = pairs.iter().map(|&(predicted, truth)| (predicted, truth - predicted));
    let x_axis = Axis::covering("predicted", pairs.iter().map(|pair| pair.0));
    let y_axis =
        Axis::covering("true − predicted", residuals.clone().map(|(_, residual)| residual).chain([0.0]));
    let mut residual_chart = Chart::new("Residuals", x_axis, y_axis, PANEL_SIZE);
    residual_chart.dots(0, residuals);
    residual_chart.dashed_line([(low, 0.0), (high, 0.0)]);

    let fit_caption = "A dot for each row, or for a sample of many. The dashed line is a perfect prediction.";
    let residual_caption = "A bend suggests a missing term; a funnel, errors that grow with the target.";
    Ok(html! {
        (chart_figure(fit_chart.into_svg(), fit_caption))
        (chart_figure(residual_chart.into_svg(), residual_caption))
    })
}
