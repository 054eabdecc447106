//! The one structure of every page.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use ml_catalog::reproduction;
use ml_core::internal::text::counted;
use ml_core::{Dataset, Error, Result};

use super::body::{Body, Panel};
use super::drivers::Drivers;
use super::effort::Model;
use super::evidence::Evidence;
use super::segments::Segments;
use super::{Page, Report, calibration, classification, decisions, opening, overview, regression};
use crate::escape::{escaped, escaped_flat};

/// The page of `body`, which explains `model` on the rows of `data`.
pub(super) fn page(
    report: &Report,
    body: Body,
    model: Result<Model>,
    data: &Dataset<'static>,
    seed: u64,
) -> Page {
    let evidence = body.evidence.as_ref().ok();
    let drivers = model.clone().and_then(|model| Drivers::new(model, data, seed));
    let segments =
        evidence.and_then(|evidence| segments(evidence, model.as_ref().ok(), drivers.as_ref().ok()));
    let class = evidence.and_then(|evidence| classification::leading_class(evidence).ok());
    let performance: [Panel; 1] = [(
        "predictions",
        body.evidence.as_ref().map_err(Error::clone).and_then(|own| performance(report, own)),
    )];
    let explanations: [Panel; 1] = [(
        "explanations",
        drivers.as_ref().map_err(Error::clone).and_then(|own| own.pictures(class.as_ref())),
    )];
    let mut doubts = [&report.warnings[..], &body.doubts].concat();
    doubts.extend(evidence.map(opening::scarcity).unwrap_or_default());

    let title =
        format!("Predicting {} in {}", data.output().name().unwrap_or("the target"), report.data_name);
    let html = html! {
        (DOCTYPE)
        html lang="en" {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            title { (escaped_flat(&title)) }
            style { (PreEscaped(include_str!("style.css"))) }
            h1 { (escaped(&title)) }
            header {
                @if let Some(verdict) = &body.verdict { p.warning { "On these rows, " (escaped(verdict)) "." } }
                @if let Some(evidence) = evidence { (or_reason(report, "summary", opening::quality(evidence))) }
                (body.basis)
                p {
                    @if let Ok(drivers) = &drivers { (drivers.sentence()) }
                    @if let Some((segments, evidence)) = segments.as_ref().zip(evidence) { (segments.sentence(evidence)) }
                }
                @for doubt in &doubts { p.warning { (escaped(doubt)) } }
                p.quiet {
                    @if doubts.is_empty() { "The automatic checks of the data raised no warning. " }
                    @if !report.notes.is_empty() { "See also the " (counted(report.notes.len(), "note")) " near the end." }
                }
            }
            h2 { "How well it predicts" }
            (grid(report, &performance))
            @if let Some(evidence) = evidence.filter(|evidence| evidence.has_classes()) { (acting(report, evidence)) }
            @if let Some((segments, evidence)) = segments.as_ref().zip(evidence) { (segments.section(evidence)) }
            h2 { "What drives it" }
            (grid(report, &explanations))
            (body.intervals)
            (body.choice)
            (grid(report, &body.choice_panels))
            h2 { "Data" }
            p { (counted(data.n_rows(), "row")) " and " (counted(data.n_columns(), "column")) ", beside the target." }
            (overview::data_section(data.features()))
            @if let Ok(model) = model { (origin(report, model, seed)) }
            @for (heading, lines) in [("Notes", &report.notes), ("Learners that lost", &report.losers)] {
                @if !lines.is_empty() {
                    h2 { (heading) }
                    @for line in lines { p.quiet { (escaped(line)) } }
                }
            }
        }
    };
    let panels = performance.into_iter().chain(explanations).chain(body.choice_panels);
    let missing_panels = panels.filter_map(|(name, panel)| Some((name, panel.err()?))).collect();
    Page { html: html.into_string() + "\n", missing_panels }
}

/// By the columns that drive the model, or without explanations by the first ones.
fn segments(evidence: &Evidence, model: Option<&Model>, drivers: Option<&Drivers>) -> Option<Segments> {
    let x = evidence.data.features();
    let x = model.map_or_else(|| Ok(x.clone()), |model| model.predictor().schema().align(x)).ok()?;
    Some(match drivers {
        Some(drivers) => Segments::new(evidence, &x, drivers.columns()),
        None => Segments::new(evidence, &x, 0..x.n_columns()),
    })
}

fn grid(report: &Report, panels: &[Panel]) -> Markup {
    html! {
        div.panels {
            @for (name, panel) in panels {
                @match panel {
                    Ok(markup) => (markup),
                    Err(error) => p.warning.wide { "No " (name) ": " (escaped(&(report.error_text)(error))) },
                }
            }
        }
    }
}

/// A part that some models or rows cannot have, such as a curve of one class, or a line on why not.
fn or_reason(report: &Report, name: &str, part: Result<Markup>) -> Markup {
    part.unwrap_or_else(
        |error| html! { p.quiet.wide { "No " (name) ": " (escaped(&(report.error_text)(&error))) } },
    )
}

fn performance(report: &Report, evidence: &Evidence) -> Result<Markup> {
    Ok(html! {
        (opening::score_table(evidence)?)
        (or_reason(report, "calibration", calibration::panel(evidence)))
        @if evidence.has_classes() {
            (or_reason(report, "curves", classification::curves(evidence)))
            (classification::confusion_panel(evidence)?)
        } @else {
            (regression::panels(evidence)?)
        }
    })
}

fn acting(report: &Report, evidence: &Evidence) -> Markup {
    html! {
        h2 { "Acting on its scores" }
        div.panels {
            (or_reason(report, "gain or lift", decisions::gain_and_lift(evidence)))
            (or_reason(report, "cost against threshold", decisions::threshold(evidence)))
        }
    }
}

fn origin(report: &Report, model: Model, seed: u64) -> Markup {
    // A full spec is long, and the command has it.
    let is_news = |row: &(&str, String)| row.0 != "spec" || report.refit_command.is_none();
    html! {
        h2 { "How to reproduce it" }
        @if let Some(provenance) = model.provenance() {
            @if let Some(command) = report.refit_command {
                p { "With the same training rows and version, this fits the same model:" }
                pre { (escaped(&command(provenance))) }
            }
            table.origin {
                @for (name, value) in reproduction(provenance).into_iter().filter(is_news) {
                    tr { th.text { (escaped(name)) } td.text { (escaped(&value)) } }
                }
            }
        } @else {
            p {
                "The model does not record how it was made."
                @if let Model::Pipeline(pipeline) = model {
                    " Its parts are " (escaped(&pipeline.kinds().unwrap_or_default().join(" + "))) "."
                }
            }
        }
        p.quiet { "This page was made by version " (env!("CARGO_PKG_VERSION")) " with the seed " (seed) "." }
    }
}
