//! Where a model came from, as a command and as JSON.

use ml_core::internal::text::counted;
use ml_core::persist::Provenance;
use serde_json::{Value, json};

/// `word` as a POSIX shell would pass it on unchanged.
fn shell_word(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-+=:,./".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// The command that fits the model again, with `DATA` for its table.
pub(crate) fn refit_command(provenance: &Provenance) -> String {
    let flag = |name: &str, value: &str| {
        let separator = if value.starts_with('-') { '=' } else { ' ' };
        format!(" {}{separator}{}", shell_word(&format!("--{name}")), shell_word(value))
    };
    let mut command = "ml fit DATA".to_owned();
    for (name, value) in &provenance.options {
        command += &flag(if name == "preparation" { "prep" } else { name }, value);
    }
    command + &flag("seed", &provenance.seed.to_string()) + &flag("model", &provenance.spec)
}

pub(crate) fn origin_text(provenance: &Provenance) -> String {
    let rows = counted(provenance.rows as usize, "row");
    format!(
        "made by version {} from {rows}; to fit it again:\n{}\n",
        provenance.version,
        refit_command(provenance)
    )
}

pub(crate) fn origin_json(provenance: &Provenance) -> Value {
    let Provenance { spec, seed, version, rows, options, .. } = provenance;
    let options: Value =
        options.iter().map(|(name, value)| json!({ "name": name, "value": value })).collect();
    json!({ "spec": spec, "seed": seed, "version": version, "rows": rows, "options": options })
}
