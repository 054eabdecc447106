//! The values of settings as a spec writes them.

use std::fmt;

use super::syntax::{list, split, unbracketed};
use crate::text::{exact, quoted};
use crate::{Error, Matrix, Result};

/// The form of a setting's value, apart from any words that it may be instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form {
    /// `true` or `false`.
    Boolean,
    /// A whole number of 0 or more.
    Integer,
    /// Any number.
    Number,
    /// One of its words, and nothing else.
    Choice,
    /// The spec of a learner or step.
    Spec,
    /// A name, or a list or the like that the setting's meaning describes.
    Text,
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Boolean => "boolean",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::Choice => "choice",
            Self::Spec => "spec",
            Self::Text => "text",
        })
    }
}

/// What a spec may write for a setting: a value of some form, or one of some words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValueType {
    form: Form,
    words: Vec<&'static str>,
}

impl From<Form> for ValueType {
    fn from(form: Form) -> Self {
        Self { form, words: Vec::new() }
    }
}

impl ValueType {
    /// One of `words`.
    pub fn choice(words: &[&'static str]) -> Self {
        Self { form: Form::Choice, words: words.to_vec() }
    }

    /// The same, or `word`.
    #[must_use]
    pub fn or_word(mut self, word: &'static str) -> Self {
        self.words.push(word);
        self
    }

    /// The form.
    pub fn form(&self) -> Form {
        self.form
    }

    /// The words.
    pub fn words(&self) -> &[&'static str] {
        &self.words
    }

    /// The error for a setting `key` whose `text` is not of this type.
    pub fn refusal(&self, key: &str, text: &str) -> Error {
        let words = self.words.join(", ");
        let form = match self.form {
            Form::Choice => return Error::setting(key, quoted(text), format!("one of {words}")),
            Form::Boolean => "`true` or `false`",
            Form::Integer => "a whole number of 0 or more",
            Form::Number => "a number",
            Form::Spec => "a spec",
            Form::Text => "a name",
        };
        Error::setting(
            key,
            quoted(text),
            if words.is_empty() { form.to_owned() } else { format!("{form}, or {words}") },
        )
    }
}

/// The type of a setting. Enums of plain variants derive it as [`Choice`](super::Choice).
pub trait Value: Sized {
    /// What a spec may write.
    fn value_type() -> ValueType;

    /// The value that `text` spells for the setting `key`.
    fn parse(key: &str, text: &str) -> Result<Self>;

    /// The text that [`parse`](Self::parse) reads as this value.
    fn text(&self) -> String;

    /// The number that the setting's range applies to, if this value is one.
    fn number(&self) -> Option<f64> {
        None
    }

    /// As [`parse`](Self::parse), for a value to replace this one, which may know how to read it.
    fn reparse(&self, key: &str, text: &str) -> Result<Self> {
        Self::parse(key, text)
    }
}

/// `None` if `text` is the word `none`, and otherwise its value.
pub fn parse_optional<V: Value>(key: &str, text: &str, none: &'static str) -> Result<Option<V>> {
    if text == none {
        return Ok(None);
    }
    let own = V::value_type();
    V::parse(key, text).map(Some).map_err(|error| match own.form {
        Form::Spec | Form::Text => error,
        _ => own.or_word(none).refusal(key, text),
    })
}

fn from_str<V: Value + std::str::FromStr>(key: &str, text: &str) -> Result<V> {
    text.parse().map_err(|_| V::value_type().refusal(key, text))
}

impl Value for bool {
    fn value_type() -> ValueType {
        Form::Boolean.into()
    }

    fn parse(key: &str, text: &str) -> Result<Self> {
        from_str(key, text)
    }

    fn text(&self) -> String {
        self.to_string()
    }
}

impl Value for usize {
    fn value_type() -> ValueType {
        Form::Integer.into()
    }

    fn parse(key: &str, text: &str) -> Result<Self> {
        from_str(key, text)
    }

    fn text(&self) -> String {
        self.to_string()
    }

    fn number(&self) -> Option<f64> {
        Some(*self as f64)
    }
}

impl Value for f64 {
    fn value_type() -> ValueType {
        Form::Number.into()
    }

    fn parse(key: &str, text: &str) -> Result<Self> {
        from_str(key, text)
    }

    fn text(&self) -> String {
        exact(*self).to_string()
    }

    fn number(&self) -> Option<f64> {
        Some(*self)
    }
}

impl Value for String {
    fn value_type() -> ValueType {
        Form::Text.into()
    }

    fn parse(key: &str, text: &str) -> Result<Self> {
        match unbracketed(text) {
            "" => Err(Error::setting(key, "empty", "a name")),
            name => Ok(name.to_owned()),
        }
    }

    fn text(&self) -> String {
        if self.contains([',', '+']) { format!("[{self}]") } else { self.clone() }
    }
}

/// Items joined by `/`.
impl<V: Value> Value for Vec<V> {
    fn value_type() -> ValueType {
        Form::Text.into()
    }

    fn parse(key: &str, text: &str) -> Result<Self> {
        split(text, '/')?.into_iter().map(|item| V::parse(key, item)).collect()
    }

    fn text(&self) -> String {
        self.iter().map(V::text).collect::<Vec<_>>().join("/")
    }

    fn reparse(&self, key: &str, text: &str) -> Result<Self> {
        let Some(first) = self.first() else { return Self::parse(key, text) };
        split(text, '/')?.into_iter().map(|item| first.reparse(key, item)).collect()
    }
}

/// A list of rows, as `[[0,1],[5,0]]`.
impl Value for Matrix {
    fn value_type() -> ValueType {
        Form::Text.into()
    }

    fn parse(key: &str, text: &str) -> Result<Self> {
        let rows = list(key, text)?;
        let width = rows.first().map_or(0, |row| row.split(',').count());
        let mut values = Vec::new();
        for row in &rows {
            let cells = Vec::from_iter(row.trim_matches(['[', ']']).split(','));
            if cells.len() != width {
                let needed = "rows of one length, like [[0,1],[5,0]]";
                return Err(Error::setting(key, format!("uneven at {}", quoted(row)), needed));
            }
            for cell in cells {
                values.push(f64::parse(key, cell.trim())?);
            }
        }
        Self::new(rows.len(), width, values)
    }

    fn text(&self) -> String {
        let bracketed = |items: Vec<String>| format!("[{}]", items.join(","));
        bracketed(self.rows().map(|row| bracketed(row.iter().map(Value::text).collect())).collect())
    }
}
