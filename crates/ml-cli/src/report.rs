//! Writing the page of `ml report` and `--report`.

use std::mem::discriminant;
use std::path::Path;

use ml_catalog::workflow::Note;
use ml_core::{Context, Result};
use ml_report::Report;

use crate::files;
use crate::input::Source;
use crate::origin::refit_command;
use crate::output::{Level, abridged, say};
use crate::terminal::{error_text, level, note_text};

/// Writes the `report` that is made for the name of the data, with the `notes` as they were printed.
pub(crate) fn write<'a>(
    report: impl FnOnce(&str) -> Report<'a>,
    notes: &[Note],
    saved_note: Option<String>,
    source: &Source,
    path: &Path,
    context: &Context,
) -> Result<()> {
    // The page may be passed on, so it names the file without its folders.
    let full_name = source.name();
    let short_name = match source.path.file_name() {
        Some(name) if name != "-" => name.to_string_lossy().into_owned(),
        _ => full_name.clone(),
    };
    let without_folders = |line: &String| line.replace(&full_name, &short_name);
    let report = report(&short_name);
    let (losers, notes): (Vec<&Note>, Vec<&Note>) =
        notes.iter().partition(|note| report.is_about_loser(note));
    let lines =
        |notes: &[&Note], level| Vec::from_iter(printed_lines(notes, level).iter().map(without_folders));
    let page = report
        .notes(lines(&notes, Level::Note).into_iter().chain(saved_note).collect())
        .warnings(lines(&notes, Level::Warning))
        .losers([lines(&losers, Level::Warning), lines(&losers, Level::Note)].concat())
        .refit_command(refit_command)
        .error_text(error_text)
        .render(context);
    for (name, error) in &page.missing_panels {
        say(Level::Warning, format!("the report has no {name}: {}", error_text(error)));
    }
    files::write(Some(path), |out| out.write_all(page.html.as_bytes()))?;
    say(Level::Note, format!("wrote the report to {}", path.display()));
    Ok(())
}

/// The notes of the `wanted` level, with each kind abridged as on standard error.
fn printed_lines(notes: &[&Note], wanted: Level) -> Vec<String> {
    let notes: Vec<_> = notes.iter().copied().filter(|note| level(note) == wanted).collect();
    let kinds = notes.chunk_by(|a, b| discriminant(*a) == discriminant(*b));
    kinds.flat_map(|kind| abridged(kind.iter().copied().map(note_text))).collect()
}
