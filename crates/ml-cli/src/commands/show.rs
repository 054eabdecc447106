//! `ml show`.

use std::path::PathBuf;

use clap::Args;
use ml_catalog::AnyModel;
use ml_core::internal::text::{counted, quoted};
use ml_core::{Persist, Predict, Result, Transform};
use serde_json::{Value, json};

use crate::origin::{origin_json, origin_text};
use crate::output::{Format, usage};
use crate::predictions::label_json;

#[derive(Args)]
#[command(after_help = "\
Examples:
  ml show price.model
  ml show tree.model --dot | dot -Tsvg > tree.svg")]
pub(crate) struct Show {
    /// A saved model
    model: PathBuf,
    /// Print a tree as a Graphviz drawing
    #[arg(long)]
    dot: bool,
}

impl Show {
    pub(super) fn run(&self, format: Format) -> Result<()> {
        let model = AnyModel::load(&self.model)?;
        let description = model.describe();
        let kinds = model.kinds()?;
        let output = model.output();
        if self.dot {
            let dot = description
                .dot()
                .ok_or_else(|| usage("--dot draws trees, and this model is none; leave it out"))?;
            return format.print(dot, &json!({ "dot": dot }));
        }
        let target = output.name().map_or(String::new(), |name| format!(" of {}", quoted(name)));
        let inputs = counted(model.schema().n_columns(), "column");
        let job = if description.has_clusters() {
            "clusters".to_owned()
        } else if model.is_step() {
            counted(model.output_schema().n_columns(), "column")
        } else {
            format!("{}{target}", output.task())
        };
        let mut text = format!("{}: {job} from {inputs}\n\n{}", kinds.join(" + "), description.text());
        let mut json = json!({ "pipeline": kinds, "target": output.name() });
        if let Some(classes) = output.classes() {
            json["classes"] = classes.iter().map(label_json).collect::<Value>();
        }
        for (key, value) in description.facts() {
            json[key] = value.clone();
        }
        if let Some(provenance) = model.provenance() {
            text = format!("{}\n\n{}", text.trim_end(), origin_text(provenance));
            json["origin"] = origin_json(provenance);
        }
        format.print(&text, &json)
    }
}
