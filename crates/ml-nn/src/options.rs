//! The choices that the settings offer.

// Model files store the position of a variant: add new ones at the end.

use ml_core::internal::text::quoted;
use ml_core::settings::ranges::positive;
use ml_core::settings::{Choice, Form, Value, ValueType};
use ml_core::{Error, Result};
use serde::{Deserialize, Serialize};

/// The units in each hidden layer. A spec joins them with `x`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct HiddenLayers(pub(crate) Vec<usize>);

impl Value for HiddenLayers {
    fn value_type() -> ValueType {
        ValueType::from(Form::Text).or_word("none")
    }

    fn parse(key: &str, text: &str) -> Result<Self> {
        let widths = if text == "none" { Ok(Vec::new()) } else { text.split('x').map(str::parse).collect() };
        widths
            .map(Self)
            .map_err(|_| Error::setting(key, quoted(text), "sizes such as `128` or `64x32`, or `none`"))
    }

    fn text(&self) -> String {
        if self.0.is_empty() {
            return "none".to_owned();
        }
        self.0.iter().map(usize::to_string).collect::<Vec<_>>().join("x")
    }
}

/// What a hidden unit applies to its weighted sum z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Choice)]
#[non_exhaustive]
pub enum Activation {
    /// max(0, z), whose slope at 0 is taken as 0.
    Relu,
    /// tanh z.
    Tanh,
    /// 1 / (1 + e⁻ᶻ).
    Sigmoid,
    /// z, which makes the whole network linear.
    Identity,
}

/// The loss of one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Choice)]
#[non_exhaustive]
pub enum Loss {
    /// Cross-entropy for classes and label sets, and squared error for real values.
    Auto,
    /// −ln p(y), from one sigmoid unit for two classes, a softmax for more, and a sigmoid unit for each label of a set.
    LogLoss,
    /// ½ Σₖ (oₖ − tₖ)². The outputs are linear for real values; otherwise they are sigmoid, with targets 0 and 1.
    SquaredError,
}

/// How a weight w moves, given its gradient g and the rate η.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Choice)]
#[non_exhaustive]
pub enum Optimizer {
    /// Gradient descent: w ← w − ηg.
    Sgd,
    /// v ← μv − ηg, then w ← w + v.
    Momentum,
    /// Nesterov's momentum: v ← μv − ηg, then w ← w + μv − ηg.
    Nesterov,
    /// Resilient propagation with backtracking, on the full batch. Each weight moves against the sign of g by a step of
    /// its own, at first η. While the sign holds the step grows by 1.2, up to 50. When it flips, the last move is undone
    /// and the step is halved, down to 10⁻⁶.
    Rprop,
    /// m ← β₁m + (1 − β₁)g and v ← β₂v + (1 − β₂)g², then w ← w − η · √(1 − β₂ᵗ) / (1 − β₁ᵗ) · m / (√v + 10⁻⁸) at step t.
    Adam,
    /// L-BFGS on the full batch, with a line search in place of η. An epoch is one step, and `tol` bounds the gradient.
    Lbfgs,
}

impl Optimizer {
    /// How many numbers it remembers for each weight.
    pub(crate) fn memories(self) -> usize {
        match self {
            Self::Sgd | Self::Lbfgs => 0,
            Self::Momentum | Self::Nesterov => 1,
            Self::Rprop | Self::Adam => 2,
        }
    }
}

/// The rows behind one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Batch {
    /// All rows for RPROP and L-BFGS; otherwise a thirty-second of them, but from 16 to 200.
    Auto,
    /// All rows.
    Full,
    /// At most this many: an epoch is cut into batches whose sizes differ by at most one.
    Rows(usize),
}

impl From<usize> for Batch {
    fn from(rows: usize) -> Self {
        Self::Rows(rows)
    }
}

impl Value for Batch {
    fn value_type() -> ValueType {
        ValueType::from(Form::Integer).or_word("auto").or_word("full")
    }

    fn parse(key: &str, text: &str) -> Result<Self> {
        match text {
            "auto" => Ok(Self::Auto),
            "full" => Ok(Self::Full),
            _ => text
                .parse()
                .map(Self::Rows)
                .map_err(|_| Error::setting(key, quoted(text), "a count, `full` or `auto`")),
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Auto => "auto".to_owned(),
            Self::Full => "full".to_owned(),
            Self::Rows(rows) => rows.to_string(),
        }
    }

    fn number(&self) -> Option<f64> {
        if let Self::Rows(rows) = self { rows.number() } else { None }
    }
}

/// A [`Schedule`] without its numbers, which a spec gives as `decay` and `period`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Choice)]
pub(crate) enum ScheduleKind {
    Constant,
    Inverse,
    Exponential,
    Step,
    Cosine,
    Adaptive,
}

/// The factor on the learning rate after `e` finished epochs.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Schedule {
    /// 1.
    Constant,
    /// 1 / (1 + e)ᵖ for this power p.
    InverseTime(f64),
    /// This factor to the power e.
    Exponential(f64),
    /// `factor` to the power ⌊e / `every`⌋.
    Step {
        /// The epochs between two cuts.
        every: usize,
        /// The size of a cut.
        factor: f64,
    },
    /// ½ (1 + cos(πe / n)) over this many epochs n, and then over again.
    Cosine(usize),
    /// Divided by 5 each time that the training loss has levelled off, as `tol` and `patience` define it. Training ends
    /// when that happens at a rate of 10⁻⁶ or less.
    Adaptive,
}

impl Schedule {
    /// A factor has a narrower range than a power, though both are the setting `decay`.
    pub(crate) fn check_factor(self) -> Result<()> {
        match self {
            Self::Exponential(factor) | Self::Step { factor, .. } => {
                positive().at_most(1).check("decay", &factor)
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn factor(self, epochs: usize, plateaus: usize) -> f64 {
        match self {
            Self::Constant => 1.0,
            Self::InverseTime(power) => (1.0 + epochs as f64).powf(-power),
            Self::Exponential(factor) => factor.powf(epochs as f64),
            Self::Step { every, factor } => factor.powf((epochs / every) as f64),
            Self::Cosine(n) => 0.5 + 0.5 * (std::f64::consts::PI * (epochs % n) as f64 / n as f64).cos(),
            Self::Adaptive => 0.2f64.powf(plateaus as f64),
        }
    }
}

/// The range ±r from which a layer's first weights are drawn uniformly. Its biases are drawn from ±min(r, 1/√inputs).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Choice)]
#[non_exhaustive]
pub enum Init {
    /// r = 1/√inputs.
    Uniform,
    /// r = √(6 / (inputs + units)).
    Glorot,
    /// r = √(6 / inputs), which keeps the variance through deep ReLU networks.
    He,
}

impl Init {
    pub(crate) fn range(self, inputs: usize, units: usize) -> f64 {
        match self {
            Self::Uniform => (1.0 / inputs as f64).sqrt(),
            Self::Glorot => (6.0 / (inputs + units) as f64).sqrt(),
            Self::He => (6.0 / inputs as f64).sqrt(),
        }
    }
}

/// The number type of the weights and of the arithmetic, in training and prediction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Choice)]
#[non_exhaustive]
pub enum Precision {
    /// About 7 digits.
    F32,
    /// About 16 digits, at half the speed.
    F64,
}
