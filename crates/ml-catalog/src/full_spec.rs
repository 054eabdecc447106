//! A spec with every default written out, so that it means the same in a later release, and the reverse.

use ml_core::settings::syntax::{split, unbracketed};
use ml_core::settings::{Form, Setting};

use crate::AnyLearner;
use crate::spec::Part;

type Keys = Vec<(&'static str, String)>;

fn written(name: &str, keys: &Keys) -> String {
    let pairs = Vec::from_iter(keys.iter().map(|(key, value)| format!("{key}={value}")));
    if pairs.is_empty() { name.to_owned() } else { format!("{name}:{}", pairs.join(",")) }
}

/// The specs of `learners`, as the value of a setting.
pub(crate) fn nested(learners: &[AnyLearner], spell: fn(&AnyLearner) -> String) -> String {
    Vec::from_iter(learners.iter().map(|learner| format!("[{}]", spell(learner)))).join("/")
}

impl Part {
    fn setting(&self, key: &str) -> Option<&Setting> {
        self.entry.settings.iter().find(|setting| setting.key() == key)
    }

    /// `value`, with any specs that it holds as `spell` writes them.
    fn respelled(&self, key: &str, value: &str, spell: fn(&AnyLearner) -> String) -> String {
        let learners = || -> Option<Vec<AnyLearner>> {
            let value_type = self.setting(key)?.value_type();
            // A list has the form of text, whatever its items are.
            let is_list = key == "members";
            if !(is_list || value_type.form() == Form::Spec) || value_type.words().contains(&value) {
                return None;
            }
            let items = if is_list { split(value, '/').ok()? } else { vec![value] };
            items.into_iter().map(|item| self.registry.parse(unbracketed(item)).ok()).collect()
        };
        learners().map_or_else(|| value.to_owned(), |learners| nested(&learners, spell))
    }

    /// The defaults and then the given keys, since a later key may overrule an earlier one.
    fn full_keys(&self) -> Keys {
        let is_open = |setting: &&Setting| self.given().iter().all(|(key, _)| *key != setting.key());
        let full = |key: &'static str, value: &str| (key, self.respelled(key, value, AnyLearner::full_spec));
        let open = self.entry.settings.iter().filter(is_open);
        let defaults = Keys::from_iter(open.map(|setting| full(setting.key(), setting.value())));
        let given = Keys::from_iter(self.given().iter().map(|(key, value)| full(key, value)));
        let builds =
            |defaults: &[_]| (self.entry.build)(&self.registry, &[defaults, &given].concat()).is_ok();
        if builds(&defaults) {
            return [defaults, given].concat();
        }
        // Some keys exclude others, even at their defaults.
        let mut allowed = Keys::new();
        for default in defaults {
            allowed.push(default);
            if !builds(&allowed) {
                allowed.pop();
            }
        }
        [allowed, given].concat()
    }

    fn brief_keys(&self) -> Keys {
        let brief = |key: &str, value: &str| self.respelled(key, value, AnyLearner::brief_spec);
        let is_default =
            |key: &str, value: &str| self.setting(key).is_some_and(|own| brief(key, own.value()) == value);
        let keys = self.given().iter().map(|(key, value)| (*key, brief(key, value)));
        keys.filter(|(key, value)| !is_default(key, value)).collect()
    }
}

impl AnyLearner {
    /// The spec with every setting written out, at every depth. It makes the same learner even if defaults change.
    ///
    /// ```
    /// let learner = ml_catalog::AnyLearner::parse("pca:components=2")?;
    /// assert_eq!(learner.full_spec(), "pca:variance=none,whiten=false,components=2");
    /// # Ok::<(), ml_core::Error>(())
    /// ```
    pub fn full_spec(&self) -> String {
        self.full_spec_with(&[])
    }

    /// The [full spec](Self::full_spec), with these `values` as they are for keys of the last part.
    pub(crate) fn full_spec_with(&self, values: &[(&'static str, String)]) -> String {
        let mut keys = Vec::from_iter(self.parts().iter().map(Part::full_keys));
        for (key, value) in keys.last_mut().into_iter().flatten() {
            if let Some((_, replacement)) = values.iter().find(|(own, _)| own == key) {
                value.clone_from(replacement);
            }
        }
        Vec::from_iter(self.parts().iter().zip(&keys).map(|(part, keys)| written(part.entry.name, keys)))
            .join("+")
    }

    /// The spec without the settings that are at their defaults. A learner and its full spec have the same.
    pub(crate) fn brief_spec(&self) -> String {
        Vec::from_iter(self.parts().iter().map(|part| written(part.entry.name, &part.brief_keys()))).join("+")
    }
}
