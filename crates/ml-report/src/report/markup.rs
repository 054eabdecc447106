//! The pieces of HTML that the sections of a report share.

use maud::{Markup, PreEscaped, html};
use ml_core::Dataset;
use ml_core::internal::text::counted;

use crate::escape::{escaped, shortened};
use crate::summary::TextTable;

/// The size of a chart that stands beside another.
pub(super) const PANEL_SIZE: (f64, f64) = (330.0, 250.0);
/// Its whole width, at which its text can still be read on a phone.
pub(super) const PANEL_WIDTH: f64 = 420.0;

/// One of the user's names in a sentence.
pub(super) fn name(text: &str) -> Markup {
    html! { code { (escaped(&shortened(text, 60))) } }
}

/// `fraction` to a tenth of a percent, or finer where that would round it to none or all.
pub(super) fn percent(fraction: f64) -> String {
    let from_end = 100.0 * fraction.min(1.0 - fraction);
    let decimals = if from_end > 1e-7 { (-from_end.log10()).ceil().max(1.0) as usize } else { 0 };
    format!("{:.decimals$}%", 100.0 * fraction)
}

/// The sentences on a search that predicted `n_rows` of `data`.
pub(super) fn held_out(data: &Dataset, n_rows: usize) -> String {
    let unseen = match (data.times(), data.groups()) {
        (Some(_), _) => "on earlier rows only",
        (None, Some(_)) => "without any row of its group",
        (None, None) => "without it",
    };
    format!(
        "It was measured on {}, each predicted by a copy that was fitted {unseen}. The scores allow for its having been \
         chosen, and hold for new rows that are like these.",
        counted(n_rows, "row")
    )
}

/// `svg` is one of this crate's charts, whose text is escaped already.
pub(super) fn chart_figure(svg: String, caption: &str) -> Markup {
    html! { figure { (PreEscaped(svg)) figcaption { (escaped(caption)) } } }
}

pub(super) fn table(content: &TextTable) -> Markup {
    let class = |j: usize| (j < content.text_columns).then_some("text");
    html! {
        div.scroll {
            table {
                @for (i, row) in content.rows.iter().enumerate() {
                    tr {
                        @for (j, cell) in row.iter().enumerate() {
                            @if i == 0 {
                                th class=[class(j)] { (escaped(cell)) }
                            } @else {
                                td class=[class(j)] { (escaped(cell)) }
                            }
                        }
                    }
                }
            }
        }
    }
}
