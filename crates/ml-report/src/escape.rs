//! Text from the data, made safe for HTML and SVG, and kept from reordering the text around it.

use maud::{Markup, html};
use ml_core::internal::text::printable;

/// Besides Latin letters, these stand between two of the user's texts in a label or a message.
const SEPARATORS: &str = "`'=:;()[]/";

/// `text` with escapes for controls, and for what overrides a direction or ends an isolate, and without what XML forbids.
fn visible(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in printable(text).chars() {
        match c {
            '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => out.extend(c.escape_unicode()),
            '\u{fffe}' | '\u{ffff}' => out.push('\u{fffd}'),
            _ => out.push(c),
        }
    }
    out
}

/// The right-to-left mark, and the blocks that Unicode keeps for right-to-left scripts.
fn is_right_to_left(c: char) -> bool {
    matches!(
        u32::from(c),
        0x200f | 0x590..=0x8ff | 0xfb1d..=0xfdff | 0xfe70..=0xfefe | 0x10800..=0x10fff | 0x1e800..=0x1efff
    )
}

/// `text` as pairs: what reads from the left, and then a phrase that reads from the right. Either may be empty.
fn phrases(mut text: &str) -> Vec<(&str, &str)> {
    let mut pairs = Vec::new();
    while !text.is_empty() {
        let (before, rest) = text.split_at(text.find(is_right_to_left).unwrap_or(text.len()));
        let reach =
            rest.find(|c: char| c.is_ascii_alphabetic() || SEPARATORS.contains(c)).unwrap_or(rest.len());
        let phrase = rest[..reach].trim_end_matches(|c| !is_right_to_left(c));
        pairs.push((before, phrase));
        text = &rest[phrase.len()..];
    }
    pairs
}

/// `text` for an HTML element. Elements isolate its right-to-left phrases, so a copy of it has no character added.
pub(crate) fn escaped(text: &str) -> Markup {
    let text = visible(text);
    html! {
        @for (before, phrase) in phrases(&text) { (before) @if !phrase.is_empty() { bdi dir="rtl" { (phrase) } } }
    }
}

/// `text` for SVG, a title or a double-quoted attribute, where characters have to do the isolating.
pub(crate) fn escaped_flat(text: &str) -> Markup {
    let text = visible(text);
    html! {
        @for (before, phrase) in phrases(&text) { (before) @if !phrase.is_empty() { "\u{2067}" (phrase) "\u{2069}" } }
    }
}

/// At most `length` characters of `text` as it will be shown.
pub(crate) fn shortened(text: &str, length: usize) -> String {
    let text = visible(text);
    if text.chars().count() <= length { text } else { text.chars().take(length - 1).chain(['…']).collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_right_to_left_phrase_is_isolated_whole() {
        assert_eq!(
            escaped("עיר = תל-אביב 5 <").into_string(),
            "<bdi dir=\"rtl\">עיר</bdi> = <bdi dir=\"rtl\">תל-אביב</bdi> 5 &lt;"
        );
        assert_eq!(
            escaped_flat("a\u{202e}\u{2069}ب: 1").into_string(),
            "a\\u{202e}\\u{2069}\u{2067}ب\u{2069}: 1"
        );
    }
}
