//! What an explanation's numbers mean.

use std::fmt;

use ml_core::internal::text::{counted, quoted};
use ml_core::structure::Link;
use ml_core::{Error, Label, Output, Result, Task};

/// The unit of the values and of their sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scale {
    /// That of the target.
    Value,
    /// The natural logarithm of the predicted value.
    Log,
    /// The probability of a class.
    Probability,
    /// The log-odds of one class against the other, or scores whose softmax is the probabilities.
    LogOdds,
    /// The decision score of a model without probabilities.
    Margin,
    /// 1 for the predicted class and 0 for the others.
    Vote,
    /// That of the link function with this name.
    Link(&'static str),
}

impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Value => "value",
            Self::Log => "log",
            Self::Probability => "probability",
            Self::LogOdds => "log-odds",
            Self::Margin => "margin",
            Self::Vote => "vote",
            Self::Link(name) => name,
        })
    }
}

/// How the values were found. Where the parts of a model differ, it is the latest of these that any needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Method {
    /// They are Shapley values, up to rounding.
    Exact,
    /// A column that was made from several inputs had its exact value shared equally among them.
    Shared,
    /// Exact values were carried through a function such as the sigmoid, by its mean slope from the base to the row.
    Rescaled,
    /// They are estimates from random orders of the columns, and have standard errors.
    Sampled,
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Exact => "exact",
            Self::Shared => "shared",
            Self::Rescaled => "rescaled",
            Self::Sampled => "sampled",
        })
    }
}

/// What stands in for a column that is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Reference {
    /// The training rows, as the weights of leaves or the means of columns.
    Training,
    /// A missing value, which the model's steps fill as they would any other.
    Missing,
    /// So many rows of the background.
    Background(usize),
    /// So many of the rows to be explained, since the model keeps no reference and refuses missing values.
    OwnRows(usize),
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Training => f.write_str("the training rows"),
            Self::Missing => f.write_str("a row of missing values as the model fills it"),
            Self::Background(count) => f.write_str(&counted(count, "background row")),
            Self::OwnRows(count) => write!(f, "{} of the data themselves", counted(count, "row")),
        }
    }
}

/// The numbers that are explained for each row: one for a regression or two classes, and otherwise one for each.
#[derive(Clone, Debug, PartialEq)]
pub struct Scores {
    pub(crate) scale: Scale,
    pub(crate) output: Output,
    /// The class or output of each score.
    pub(crate) codes: Vec<u32>,
    /// The class that one shared score speaks against.
    pub(crate) rival: Option<u32>,
}

impl Scores {
    /// The values, or the probabilities: of the second of two classes, or else of all.
    pub(crate) fn of_answers(output: &Output) -> Self {
        let scale = if output.classes().is_some() { Scale::Probability } else { Scale::Value };
        let is_binary = output.task() == Task::Classify && output.width() == 2;
        let codes = (u32::from(is_binary)..output.width() as u32).collect();
        Self { scale, output: output.clone(), codes, rival: is_binary.then_some(0) }
    }

    /// `None` for a link that is unknown or does not suit the `output`.
    pub(crate) fn of_link(link: &Link, output: &Output) -> Option<Self> {
        let answers = Self::of_answers(output);
        let (scale, present) = match link {
            Link::Identity => return Some(answers),
            Link::Log if output.classes().is_none() => return Some(answers.on(Scale::Log)),
            Link::Named(name) => return Some(answers.on(Scale::Link(name))),
            Link::Logit(present) => (Scale::LogOdds, present),
            Link::Margin(present) => (Scale::Margin, present),
            _ => return None,
        };
        let n_classes = output.classes()?.len();
        if present.is_empty() || present.iter().any(|&code| code as usize >= n_classes) {
            return None;
        }
        Some(match present[..] {
            [first, second] => Self { scale, codes: vec![second], rival: Some(first), ..answers },
            _ => Self { scale, codes: present.clone(), rival: None, ..answers },
        })
    }

    pub(crate) fn on(self, scale: Scale) -> Self {
        Self { scale, ..self }
    }

    /// The unit of the scores.
    pub fn scale(&self) -> Scale {
        self.scale
    }

    /// The number of scores. On the scale of log-odds or margins, a class that training lacked has none.
    pub fn count(&self) -> usize {
        self.codes.len()
    }

    /// Whether the model has more than two classes, several outputs or sets of labels, so that a score needs its name.
    pub fn need_names(&self) -> bool {
        self.output.width() > if self.output.task() == Task::Classify { 2 } else { 1 }
    }

    /// The class that `score` speaks for, if the model has classes.
    pub fn class(&self, score: usize) -> Option<&Label> {
        self.output.classes()?.get(self.codes[score] as usize)
    }

    /// The class of `score`, or the number of its output from 1.
    pub fn name(&self, score: usize) -> String {
        self.class(score).map_or_else(|| (self.codes[score] + 1).to_string(), Label::to_string)
    }

    /// The score with this [`name`](Self::name).
    pub fn index_of(&self, name: &str) -> Result<usize> {
        (0..self.count()).find(|&score| self.name(score) == name).ok_or_else(|| {
            let names = (0..self.count()).map(|score| self.name(score));
            let remedy = ml_core::internal::text::suggestion(name, names);
            Error::data(format!("no score is explained for {}; {remedy}", quoted(name)))
        })
    }

    /// What `score` is, in words: "log-odds of spam", "price".
    pub fn title(&self, score: usize) -> String {
        let subject = match self.class(score) {
            Some(class) => class.to_string(),
            None if self.need_names() => format!("output {}", self.name(score)),
            None => self.output.name().unwrap_or("prediction").to_owned(),
        };
        if self.scale == Scale::Value { subject } else { format!("{} of {subject}", self.scale) }
    }
}

/// What is explained, how, and against what. It displays as one sentence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Legend {
    /// What the values sum to.
    pub scores: Scores,
    /// How they were found.
    pub method: Method,
    /// What they are measured against. The members of an ensemble may differ.
    pub references: Vec<Reference>,
}

impl fmt::Display for Legend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { scores, method, references } = self;
        let subject = match scores.class(0) {
            None if scores.scale == Scale::Value => "predicted value".to_owned(),
            None => format!("{} of the predicted value", scores.scale),
            Some(_) if scores.need_names() => format!("{} of each class", scores.scale),
            Some(class) => format!("{} of {}", scores.scale, quoted(&class.to_string())),
        };
        let method = match method {
            Method::Exact => "are exact",
            Method::Shared => {
                "are exact, except that a column made from several is shared equally among them"
            }
            Method::Rescaled => "are rescaled from exact ones",
            Method::Sampled => "are estimated by sampling",
        };
        write!(f, "the values and the base sum to the {subject}")?;
        let references: Vec<String> = references.iter().map(Reference::to_string).collect();
        if !references.is_empty() {
            write!(f, ", against {}", references.join(" and "))?;
        }
        write!(f, "; they {method}")
    }
}
