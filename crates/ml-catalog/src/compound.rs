//! Settings that are more than one plain value: lists, nested specs and alternatives.

use ml_core::text::quoted;
use ml_core::{Error, Result};

use crate::AnyLearner;
use crate::spec::{bad_spec, split};
use crate::values::{Configured, FromSetting, Values};

fn unbracketed(text: &str) -> &str {
    text.strip_prefix('[').and_then(|inside| inside.strip_suffix(']')).unwrap_or(text).trim()
}

fn nested(key: &str, text: &str, step: bool) -> Result<AnyLearner> {
    let learner = AnyLearner::parse(unbracketed(text)).map_err(|e| e.at(format!("setting `{key}`")))?;
    if learner.is_step() != step {
        return Err(Error::setting(
            key,
            quoted(text),
            if step { "a step" } else { "a learner that predicts" },
        ));
    }
    Ok(learner)
}

/// The learner that `text`, all or part of the setting `key`, specifies.
pub(crate) fn nested_predictor(key: &str, text: &str) -> Result<AnyLearner> {
    nested(key, text, false)
}

/// Text, which brackets may protect.
impl FromSetting for String {
    fn from_setting(key: &str, text: &str) -> Result<Self> {
        match unbracketed(text) {
            "" => Err(Error::setting(key, "empty", "a name")),
            name => Ok(name.to_owned()),
        }
    }
}

impl Values {
    fn given(&self, key: &str) -> Option<&str> {
        self.text(key).filter(|&text| text != "none")
    }

    /// The items of `[A,B,...]`, unless the spec leaves `key` out or gives `none`.
    pub(crate) fn list(&self, key: &str) -> Result<Option<Vec<&str>>> {
        let Some(text) = self.given(key) else { return Ok(None) };
        let items = split(unbracketed(text), ',')?;
        if items.contains(&"") {
            return Err(Error::setting(key, quoted(text), "a list like [A,B], with no empty item"));
        }
        Ok(Some(items))
    }

    /// The spec that `key` gives, or else `default`. It must be a step if `step`, and otherwise predict.
    pub(crate) fn nested(&self, key: &str, default: &str, step: bool) -> Result<AnyLearner> {
        nested(key, self.text(key).unwrap_or(default), step)
    }

    /// Refuses a spec that gives more than one of `keys`.
    pub(crate) fn exclusive(&self, keys: &[&str]) -> Result<()> {
        let mut given = keys.iter().filter(|key| self.given(key).is_some());
        match (given.next(), given.next()) {
            (Some(a), Some(b)) => {
                Err(bad_spec(format!("settings `{a}` and `{b}` exclude each other; give one")))
            }
            _ => Ok(()),
        }
    }
}

impl<L> Configured<'_, L> {
    /// Calls `setter` if the spec gives `key` a value other than `none`.
    pub(crate) fn set_some<T: FromSetting>(self, key: &str, setter: impl FnOnce(L, T) -> L) -> Result<Self> {
        self.set(key, |settings, value| match value {
            Some(value) => setter(settings, value),
            None => settings,
        })
    }
}
