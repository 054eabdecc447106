//! The elements and colours that charts share. All text goes in through [`label`] and [`document`], which escape it.

use crate::escape::escaped_flat;

/// The first seven are Okabe and Ito's, which the colour-blind can tell apart.
const COLOURS: [&str; 12] = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#c9b800", "#5d3a9b", "#8c564b",
    "#444444", "#86b300", "#e0245e",
];
pub(super) const GREY: &str = "#888888";
/// The space above the axes, for the title.
pub(super) const TOP_MARGIN: f64 = 34.0;
const CHARACTER_WIDTH: f64 = 7.0;

pub(super) fn colour(series: usize) -> &'static str {
    COLOURS[series % COLOURS.len()]
}

/// About the width of the longest of `texts`.
pub(super) fn text_width<'a>(texts: impl IntoIterator<Item = &'a String>) -> f64 {
    CHARACTER_WIDTH * texts.into_iter().map(|text| text.chars().count()).max().unwrap_or(0) as f64
}

/// `anchor` is "start", "middle" or "end".
pub(super) fn label(x: f64, y: f64, anchor: &str, text: &str) -> String {
    let text = escaped_flat(text).into_string();
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\">{text}</text>\n")
}

pub(super) fn segment((x1, y1): (f64, f64), (x2, y2): (f64, f64), colour: &str) -> String {
    format!("<path d=\"M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}\" stroke=\"{colour}\"/>\n")
}

pub(super) fn document(width: f64, height: f64, title: &str, body: &str) -> String {
    let title = escaped_flat(title).into_string();
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width:.0} {height:.0}\" width=\"{width:.0}\" \
         height=\"{height:.0}\" role=\"img\" aria-label=\"{title}\" font-family=\"system-ui, sans-serif\" font-size=\"12\" \
         fill=\"#222\">\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n\
         <text x=\"12\" y=\"20\" font-size=\"14\" font-weight=\"600\">{title}</text>\n{body}</svg>\n"
    )
}
