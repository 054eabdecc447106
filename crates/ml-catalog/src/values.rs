//! Applying the text of a spec to typed settings.

use ml_core::text::quoted;
use ml_core::{ClassWeight, Error, Result};

/// The `key=value` pairs that a spec gives, each key once.
#[derive(Clone, Debug, Default)]
pub(crate) struct Values(pub(crate) Vec<(&'static str, String)>);

/// A type that a setting's text can be read as.
pub(crate) trait FromSetting: Sized {
    fn from_setting(key: &str, text: &str) -> Result<Self>;
}

macro_rules! parsed_settings {
    ($($type:ty => $expected:literal),*) => {$(
        impl FromSetting for $type {
            fn from_setting(key: &str, text: &str) -> Result<Self> {
                text.parse().map_err(|_| Error::setting(key, quoted(text), $expected))
            }
        }
    )*};
}
parsed_settings!(f64 => "a number", usize => "a whole number of 0 or more", bool => "`true` or `false`");

/// `none`, or a value.
impl<T: FromSetting> FromSetting for Option<T> {
    fn from_setting(key: &str, text: &str) -> Result<Self> {
        if text == "none" { Ok(None) } else { T::from_setting(key, text).map(Some) }
    }
}

impl FromSetting for ClassWeight {
    fn from_setting(key: &str, text: &str) -> Result<Self> {
        let list = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
        let factors = list.split(',').map(|item| {
            let (class, factor) = item.rsplit_once('=')?;
            Some((class.trim(), factor.trim().parse().ok()?))
        });
        match (text, factors.collect::<Option<Vec<(&str, f64)>>>()) {
            ("none", _) => Ok(Self::Uniform),
            ("balanced", _) => Ok(Self::Balanced),
            (_, Some(factors)) => Ok(Self::given(factors)),
            _ => Err(Error::setting(key, quoted(text), "none, balanced, or a list such as [yes=5,no=1]")),
        }
    }
}

impl Values {
    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|(given, _)| *given == key).map(|(_, text)| text.as_str())
    }

    /// The value of `key`, if the spec gives one.
    pub(crate) fn get<T: FromSetting>(&self, key: &str) -> Result<Option<T>> {
        self.text(key).map(|text| T::from_setting(key, text)).transpose()
    }

    /// The one of `options` that `key` names, if the spec gives it.
    pub(crate) fn choice<T: Clone>(&self, key: &str, options: &[(&str, T)]) -> Result<Option<T>> {
        let Some(text) = self.text(key) else { return Ok(None) };
        let chosen = options.iter().find(|(name, _)| *name == text).ok_or_else(|| {
            let names: Vec<&str> = options.iter().map(|(name, _)| *name).collect();
            Error::setting(key, quoted(text), format!("one of {}", names.join(", ")))
        })?;
        Ok(Some(chosen.1.clone()))
    }

    /// Starts from the typed defaults in `settings`.
    pub(crate) fn on<L>(&self, settings: L) -> Configured<'_, L> {
        Configured { values: self, settings }
    }
}

/// Typed settings with some of a spec's values applied.
pub(crate) struct Configured<'a, L> {
    values: &'a Values,
    pub(crate) settings: L,
}

impl<L> Configured<'_, L> {
    /// Calls `setter` if the spec gives `key`.
    pub(crate) fn set<T: FromSetting>(self, key: &str, setter: impl FnOnce(L, T) -> L) -> Result<Self> {
        let value = self.values.get(key)?;
        Ok(self.apply(value, setter))
    }

    /// As [`set`](Self::set), for a value that is one of `options`.
    pub(crate) fn choose<T: Clone>(
        self,
        key: &str,
        options: &[(&str, T)],
        setter: impl FnOnce(L, T) -> L,
    ) -> Result<Self> {
        let value = self.values.choice(key, options)?;
        Ok(self.apply(value, setter))
    }

    fn apply<T>(self, value: Option<T>, setter: impl FnOnce(L, T) -> L) -> Self {
        match value {
            Some(value) => Self { settings: setter(self.settings, value), ..self },
            None => self,
        }
    }
}
