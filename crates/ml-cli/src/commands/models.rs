//! `ml models`.

use clap::Args;
use ml_catalog::{AnyLearner, Entry};
use ml_core::text::aligned;
use ml_core::{Fit, Result, Task};
use serde_json::{Value, json};

use crate::output::{Format, cells};

#[derive(Args)]
#[command(after_help = "\
Examples:
  ml models
  ml models logistic")]
pub(crate) struct Models {
    /// The learner or step whose settings to show
    name: Option<String>,
}

impl Models {
    pub(super) fn run(&self, format: Format) -> Result<()> {
        let Some(name) = &self.name else { return list(format) };
        let entry = Entry::named(name)?;
        let mut lines = vec![cells([&"setting", &"default", &"meaning"])];
        lines.extend(entry.settings().iter().map(|s| cells([&s.key(), &s.default(), &s.meaning()])));
        let settings = if lines.len() > 1 { aligned(&lines, 3) } else { "It has no settings.\n".to_owned() };
        format.print(
            &format!("{name} ({}): {}\n\n{settings}", tasks(entry)?.join(", "), entry.summary()),
            &as_json(entry)?,
        )
    }
}

fn list(format: Format) -> Result<()> {
    let mut learners = vec![cells([&"learner (--model)", &"tasks", &""])];
    let mut steps = vec![cells([&"step (--prep)", &""])];
    for entry in Entry::all() {
        match entry.is_step() {
            true => steps.push(cells([&entry.name(), &entry.summary()])),
            false => learners.push(cells([&entry.name(), &tasks(entry)?.join(", "), &entry.summary()])),
        }
    }
    let text =
        format!("{}\n{}\n`ml models NAME` shows the settings.\n", aligned(&learners, 3), aligned(&steps, 2));
    format.print(&text, &json!({ "models": Entry::all().map(as_json).collect::<Result<Value>>()? }))
}

/// The tasks that the command line can pose.
fn tasks(entry: &Entry) -> Result<Vec<&'static str>> {
    if entry.is_step() {
        return Ok(vec!["prepare"]);
    }
    let capabilities = AnyLearner::parse(entry.name())?.capabilities();
    let named = [(Task::Classify, "classify"), (Task::Regress, "regress"), (Task::Unsupervised, "no target")];
    Ok(named.into_iter().filter_map(|(task, name)| capabilities.supports(task).then_some(name)).collect())
}

fn as_json(entry: &Entry) -> Result<Value> {
    let settings = entry
        .settings()
        .iter()
        .map(|s| json!({ "key": s.key(), "default": s.default(), "meaning": s.meaning() }));
    Ok(
        json!({ "name": entry.name(), "summary": entry.summary(), "tasks": tasks(entry)?, "settings": settings.collect::<Value>() }),
    )
}
