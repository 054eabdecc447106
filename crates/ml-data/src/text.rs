//! Wording shared by messages and printed summaries.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

/// What the reader's note on a column's unseen categories says of it.
pub const HAS_UNSEEN: &str = "has values that the model never saw";

/// `text` with control characters written as escapes, so that it stays on one line and cannot drive a terminal.
pub fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() { out.extend(c.escape_default()) } else { out.push(c) }
    }
    out
}

/// A user's `text` for a message: printable, shortened and in backticks.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((cut, _)) => format!("`{}…`", printable(&text[..cut])),
        None => format!("`{}`", printable(text)),
    }
}

/// "1 row", "2 rows".
pub fn counted(count: usize, noun: &str) -> String {
    let ending = match (count, noun.ends_with('s')) {
        (1, _) => "",
        (_, true) => "es",
        (_, false) => "s",
    };
    format!("{count} {noun}{ending}")
}

/// The one of `known` that `name` is most likely a misspelling of.
pub fn nearest<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> Option<S> {
    let lower = name.to_lowercase();
    let distances = known.into_iter().map(|k| (strsim::osa_distance(&lower, &k.as_ref().to_lowercase()), k));
    let (distance, closest) = distances.min_by_key(|&(distance, _)| distance)?;
    (distance <= name.chars().count().div_ceil(3)).then_some(closest)
}

/// The remedy for an unknown `name`: the nearest of `known` if one is close, otherwise a list.
pub fn suggestion<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> String {
    const LISTED: usize = 12;
    let known: Vec<S> = known.into_iter().collect();
    match nearest(name, &known) {
        Some(closest) => format!("did you mean {}?", quoted(closest.as_ref())),
        None if known.is_empty() => "there are none to choose from".to_owned(),
        None => {
            let listed: Vec<String> = known.iter().take(LISTED).map(|k| quoted(k.as_ref())).collect();
            format!("choose from {}{}", listed.join(", "), if known.len() > LISTED { ", …" } else { "" })
        }
    }
}

/// The shortest text that reads back as `value`, with an exponent only when it is very large or small.
pub fn exact(value: f64) -> impl std::fmt::Display {
    let plain = value == 0.0 || (1e-5..1e16).contains(&value.abs());
    std::fmt::from_fn(move |f| if plain { write!(f, "{value}") } else { write!(f, "{value:e}") })
}

/// `value` to about `digits` significant digits, with an exponent only when it is very large or small.
pub fn significant(value: f64, digits: usize) -> String {
    if value == 0.0 || !value.is_finite() {
        return format!("{}", value + 0.0);
    }
    let magnitude = value.abs().log10().floor() as i32;
    if !(-4..10).contains(&magnitude) {
        return format!("{value:.*e}", digits.saturating_sub(1));
    }
    let fixed = format!("{value:.*}", (digits as i32 - 1 - magnitude).max(0) as usize);
    if fixed.contains('.') { fixed.trim_end_matches('0').trim_end_matches('.').to_owned() } else { fixed }
}

/// Lines of aligned cells: the first `text_columns` flush left, the others flush right.
///
/// Widths are those on a terminal, where a CJK character takes two places and a combining mark none.
pub fn aligned(rows: &[Vec<String>], text_columns: usize) -> String {
    let rows: Vec<Vec<String>> =
        rows.iter().map(|row| row.iter().map(|cell| printable(cell)).collect()).collect();
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in &rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.width().max(*width);
        }
    }
    let mut out = String::new();
    for row in &rows {
        let mut line = String::new();
        for (j, (cell, &width)) in row.iter().zip(&widths).enumerate() {
            let padding = " ".repeat(width - cell.width());
            let _ = if j < text_columns {
                write!(line, "{cell}{padding}  ")
            } else {
                write!(line, "{padding}{cell}  ")
            };
        }
        out += line.trim_end();
        out.push('\n');
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn near_names_are_suggested_and_far_ones_listed() {
        assert_eq!(suggestion("speces", ["island", "species"]), "did you mean `species`?");
        assert_eq!(suggestion("zzz", ["a", "b"]), "choose from `a`, `b`");
    }

    #[test]
    fn numbers_keep_their_significant_digits() {
        let shown = [1234.5678, 0.000123456, 100.0, -0.0, 1.5e-9].map(|v| significant(v, 4));
        assert_eq!(shown, ["1235", "0.0001235", "100", "0", "1.500e-9"]);
    }

    #[test]
    fn cells_are_aligned_by_their_width_on_a_terminal() {
        let rows = [["name", "n"], ["東京都", "一"], ["cafe\u{301}", "100"]]
            .map(|row| row.map(String::from).to_vec());
        assert_eq!(aligned(&rows, 1), "name      n\n東京都   一\ncafe\u{301}    100\n");
    }

    #[test]
    fn control_codes_are_escaped() {
        assert_eq!(quoted("a\n\u{1b}[2J"), "`a\\n\\u{1b}[2J`");
    }
}
