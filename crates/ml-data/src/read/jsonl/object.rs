//! One line as its keys and the text of their values, so that a number keeps every digit.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::Result;
use crate::read::notes::malformed;

/// What Python's `json` writes although JSON lacks it, and what stands for it here.
const PYTHON_NUMBERS: [(&str, &str); 2] = [("NaN", "null"), ("Infinity", "1e999")];

pub(super) struct Object<'t> {
    /// Each value is valid JSON.
    pub(super) members: Vec<(Cow<'t, str>, Cow<'t, str>)>,
}

impl<'t> Object<'t> {
    pub(super) fn parse(line: &'t str) -> Result<Self> {
        serde_json::from_str(line).or_else(|_| {
            let strict = without_python_numbers(line);
            let object: Object = serde_json::from_str(&strict).map_err(|cause| {
                // Its own position counts this line as the first.
                let cause = cause.to_string().replace(" line 1 column ", " byte ");
                malformed(format!("this is no JSON object ({cause}); write a whole one on each line"))
            })?;
            let owned = |text: Cow<str>| Cow::Owned(text.into_owned());
            Ok(Self {
                members: object.members.into_iter().map(|(key, value)| (owned(key), owned(value))).collect(),
            })
        })
    }
}

fn without_python_numbers(mut rest: &str) -> String {
    let mut strict = String::with_capacity(rest.len());
    let mut in_string = false;
    let mut is_escaped = false;
    while let Some(c) = rest.chars().next() {
        if !in_string
            && let Some((word, value)) = PYTHON_NUMBERS.iter().find(|(word, _)| rest.starts_with(word))
        {
            strict.push_str(value);
            rest = &rest[word.len()..];
            continue;
        }
        in_string ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        strict.push(c);
        rest = &rest[c.len_utf8()..];
    }
    strict
}

/// Borrowed unless it has escapes.
#[derive(serde::Deserialize)]
struct Key<'t>(#[serde(borrow)] Cow<'t, str>);

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members)
    }
}

struct Members;

impl<'de> Visitor<'de> for Members {
    type Value = Object<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Object<'de>, A::Error> {
        let mut members = Vec::new();
        while let Some((Key(key), value)) = map.next_entry::<Key, &RawValue>()? {
            members.push((key, Cow::Borrowed(value.get())));
        }
        Ok(Object { members })
    }
}
