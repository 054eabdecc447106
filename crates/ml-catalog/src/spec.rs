//! The grammar of specs: `NAME[:key=value,...]`, several joined by `+`. Square brackets protect a nested spec.

use std::fmt;
use std::sync::Arc;

use ml_core::internal::text::{quoted, suggestion};
use ml_core::settings::Setting;
use ml_core::settings::syntax::{split, unbracketed};
use ml_core::{Error, ErrorKind, Result};

use crate::entry::{Given, Role};
use crate::erased::Learner;
use crate::{AnyLearner, Entry, Registry};

/// One entry with its settings, and the learner that they make.
#[derive(Clone)]
pub(crate) struct Part {
    /// What nested specs are parsed with.
    pub(crate) registry: Registry,
    pub(crate) entry: Arc<Entry>,
    given: Vec<(&'static str, String)>,
    pub(crate) learner: Learner,
}

pub(crate) fn bad_spec(message: String) -> Error {
    Error::new(ErrorKind::Setting, message)
}

/// The text of each part of a pipeline. `++` at the end of a value, as in `start=kmeans++`, joins nothing.
pub(crate) fn split_parts(spec: &str) -> Result<Vec<String>> {
    let mut parts: Vec<String> = Vec::new();
    let mut pieces = split(spec, '+')?.into_iter();
    while let Some(piece) = pieces.next() {
        if piece.is_empty()
            && let Some(part) = parts.last_mut().filter(|part| part.contains('='))
            && let Some(rest) = pieces.next()
        {
            *part = format!("{part}++{rest}");
        } else {
            parts.push(piece.to_owned());
        }
    }
    Ok(parts)
}

impl Part {
    pub(crate) fn parse(registry: &Registry, text: &str) -> Result<Self> {
        let (name, settings) = text.split_once(':').unwrap_or((text, ""));
        let entry = registry.shared_entry(name.trim())?;
        let name = entry.name;
        let mut given = Vec::new();
        for setting in split(settings, ',')?.into_iter().filter(|setting| !setting.is_empty()) {
            let Some((key, value)) = setting.split_once('=') else {
                return Err(bad_spec(format!("{name}: write {} as `key=value`", quoted(setting))));
            };
            let key = known_setting(entry, key.trim())?.key();
            if given.iter().any(|&(earlier, _)| earlier == key) {
                return Err(bad_spec(format!("{name}: setting `{key}` is given twice; give it once")));
            }
            given.push((key, value.trim().to_owned()));
        }
        Self::build(registry, entry, given)
    }

    /// A typed `learner` under a `name`. It has no keys.
    pub(crate) fn typed(name: &'static str, role: Role, learner: Learner) -> Self {
        let built = learner.clone();
        let entry = Entry::new(name, "", role, |_| Ok(Vec::new()), move |_, _| Ok(built.clone()));
        Self { registry: Registry::builtin().clone(), entry: Arc::new(entry), given: Vec::new(), learner }
    }

    fn build(registry: &Registry, entry: &Arc<Entry>, given: Vec<(&'static str, String)>) -> Result<Self> {
        let learner = (entry.build)(registry, &given).map_err(|error| error.at(entry.name))?;
        Ok(Self { registry: registry.clone(), entry: Arc::clone(entry), given, learner })
    }

    /// Whether the value of any setting, at any depth, is or lists the name `column`.
    pub(crate) fn names_column(&self, column: &str) -> bool {
        let mut items = self.given.iter().flat_map(|(_, value)| value.split(['[', ']', ',', '=', '+']));
        // `terms` joins the two columns of an interaction by a colon.
        let is_in_pair =
            |item: &str| self.entry.name == "terms" && item.split(':').any(|own| own.trim() == column);
        items.any(|item| item.trim() == column || is_in_pair(item))
    }

    /// Whether this is a step that encodes as text the columns that it names, and no others.
    pub(crate) fn encodes_named_text(&self) -> bool {
        self.entry.is_step()
            && self.learner.capabilities.encodes_text
            && self.given.iter().any(|(key, value)| *key == "columns" && value != "auto")
    }

    pub(crate) fn with(&self, key: &str, value: &str) -> Result<Self> {
        let key = known_setting(&self.entry, key)?.key();
        let mut given = self.given.clone();
        given.retain(|&(earlier, _)| earlier != key);
        given.push((key, value.to_owned()));
        Self::build(&self.registry, &self.entry, given)
    }

    /// This classifier inside a calibration. Its name alone might not rebuild it, so it goes in as it is.
    pub(crate) fn calibrated(&self, base: AnyLearner) -> Result<Self> {
        let entry = Arc::clone(self.registry.shared_entry("calibrated")?);
        let given = vec![("base", format!("[{self}]"))];
        let learner = Learner::predictor(ml_eval::Calibrated::new(base));
        Ok(Self { registry: self.registry.clone(), entry, given, learner })
    }

    /// Sets `inner_key` in the spec that the setting `key` holds, or in each of a list of specs that has a part so named.
    pub(crate) fn with_nested(&self, key: &str, inner_key: &str, value: &str) -> Result<Self> {
        let setting = known_setting(&self.entry, key)?;
        let key = setting.key();
        let text = self.given.iter().find(|&&(own, _)| own == key).map_or(setting.value(), |(_, text)| text);
        let parse = |item: &str| self.registry.parse(unbracketed(item));
        let specs: Result<Vec<AnyLearner>> = split(text, '/')?.into_iter().map(parse).collect();
        let mut specs = specs.map_err(|_| {
            let name = self.entry.name;
            let text = quoted(text);
            bad_spec(format!(
                "setting `{key}` of {name} is {text}, which is no spec; give it one, as `{key}=NAME`"
            ))
        })?;
        let is_only = specs.len() == 1;
        let name = inner_key.split_once('.').map_or("", |(name, _)| name);
        if !is_only && !specs.iter().any(|spec| spec.has_part(name)) {
            return Err(bad_spec(format!(
                "setting `{key}` holds several specs; name one of them, as in `{key}.NAME.KEY`"
            )));
        }
        for spec in specs.iter_mut().filter(|spec| is_only || spec.has_part(name)) {
            *spec = spec.clone().set(inner_key, value)?;
        }
        let items: Vec<String> = specs.iter().map(|spec| format!("[{spec}]")).collect();
        self.with(key, &items.join("/"))
    }

    pub(crate) fn has_key(&self, key: &str) -> bool {
        self.entry.settings.iter().any(|setting| setting.key() == key)
    }

    /// The keys that the spec gives, with their values.
    pub(crate) fn given(&self) -> &Given {
        &self.given
    }
}

fn known_setting<'e>(entry: &'e Entry, key: &str) -> Result<&'e Setting> {
    entry.settings.iter().find(|setting| setting.key() == key).ok_or_else(|| {
        let remedy = suggestion(key, entry.settings.iter().map(Setting::key));
        bad_spec(format!("{} has no setting {}; {remedy}", entry.name, quoted(key)))
    })
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.entry.name)?;
        for (k, (key, value)) in self.given.iter().enumerate() {
            write!(f, "{}{key}={value}", if k == 0 { ':' } else { ',' })?;
        }
        Ok(())
    }
}
