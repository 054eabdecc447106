//! Cutting a table of coefficients down to the terms of a text that matter most.

use std::collections::HashSet;

use ml_core::Transform;
use ml_core::describe::Description;
use ml_preprocess::TfidfModel;
use serde_json::Value;

const SHOWN: usize = 40;

/// The `description` of a linear model after `encoder`, whose text lists the other columns and
/// then only the terms with the largest coefficients. Its facts stay whole.
pub(crate) fn with_strongest_terms(description: Description, encoder: &TfidfModel) -> Description {
    match shortened(&description, encoder) {
        Some(text) => Description::new(text, description.facts().clone().into()),
        None => description,
    }
}

fn shortened(description: &Description, encoder: &TfidfModel) -> Option<String> {
    let columns = description.facts().get("columns")?.as_array()?;
    let names: HashSet<_> = encoder.term_columns().map(|j| encoder.output_schema().name(j)).collect();
    let (mut terms, others): (Vec<usize>, Vec<usize>) =
        (0..columns.len()).partition(|&j| columns[j].as_str().is_some_and(|name| names.contains(name)));
    let n_hidden = terms.len().checked_sub(SHOWN).filter(|&count| count > 0)?;
    let lines: Vec<&str> = description.text().lines().collect();
    let (before, rest) = lines.split_at(lines.iter().position(|line| line.starts_with("(intercept)"))? + 1);
    let (table, after) = rest.split_at_checked(columns.len())?;
    // A table of inference has no line for a term without an estimate.
    if table.contains(&"") {
        return None;
    }

    // The coefficients are a list for one output, and a list of lists for more.
    let coefficients = description.facts().get("coefficients")?;
    let outputs = match coefficients.as_array()? {
        lists if lists.first()?.is_array() => lists.as_slice(),
        _ => std::slice::from_ref(coefficients),
    };
    let size =
        |j: usize| outputs.iter().filter_map(|own| own.get(j).and_then(Value::as_f64)).map(f64::abs).sum();
    let sizes: Vec<f64> = (0..columns.len()).map(size).collect();
    terms.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));

    let shown: Vec<&str> = others.iter().chain(&terms[..SHOWN]).map(|&j| table[j]).collect();
    let omission = format!("(and {n_hidden} more with smaller coefficients)");
    Some([before, &shown, &[&omission], after, &[""]].concat().join("\n"))
}
