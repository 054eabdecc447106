//! Sets of outcomes.

use std::fmt;
use std::ops::{BitAnd, BitOr, Not};
use std::sync::Arc;

use ml_core::Result;

use super::Variable;
use super::variable::{evaluate, places, projection, sizes};

type Predicate = Arc<dyn Fn(&[f64]) -> bool + Send + Sync>;

/// A statement about named variables. Events combine with `&`, `|` and `!`.
///
/// ```
/// use ml_prob::finite::{Event, JointTable, Variable};
///
/// let dice = JointTable::uniform(&[&Variable::new("red", 1..=6)?, &Variable::new("blue", 1..=6)?])?;
/// let seven = Event::when(&["red", "blue"], |v| v[0] + v[1] == 7.0);
/// assert!((dice.probability(&(seven & !Event::is("red", 1)))? - 5.0 / 36.0).abs() < 1e-15);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Event {
    /// In postfix order, so that no depth of nesting needs recursion.
    steps: Vec<Step>,
}

#[derive(Clone)]
enum Step {
    OneOf(String, Vec<String>),
    When(Vec<String>, Predicate),
    Not,
    And,
    Or,
}

impl Event {
    /// `variable` is in this `state`.
    pub fn is(variable: &str, state: impl ToString) -> Self {
        Self::one_of(variable, [state])
    }

    /// `variable` is in any of these `states`.
    pub fn one_of<S: ToString>(variable: &str, states: impl IntoIterator<Item = S>) -> Self {
        Self {
            steps: vec![Step::OneOf(
                variable.to_owned(),
                states.into_iter().map(|s| s.to_string()).collect(),
            )],
        }
    }

    /// `holds` is true of the values of these numeric `variables`.
    pub fn when(variables: &[&str], holds: impl Fn(&[f64]) -> bool + Send + Sync + 'static) -> Self {
        Self {
            steps: vec![Step::When(variables.iter().map(|&name| name.to_owned()).collect(), Arc::new(holds))],
        }
    }

    fn then(mut self, steps: impl IntoIterator<Item = Step>) -> Self {
        self.steps.extend(steps);
        self
    }

    /// Whether it holds in each cell of a table over `variables`.
    pub(super) fn cells(&self, variables: &[Variable]) -> Result<Vec<bool>> {
        let mut stack: Vec<Vec<bool>> = Vec::new();
        for step in &self.steps {
            let mut operand = || stack.pop().unwrap_or_default().into_iter();
            let cells = match step {
                Step::OneOf(name, states) => {
                    let axis = places(variables, &[name])?;
                    let wanted = states
                        .iter()
                        .map(|state| variables[axis[0]].index_of(state))
                        .collect::<Result<Vec<_>>>()?;
                    projection(sizes(variables), &axis).map(|state| wanted.contains(&state)).collect()
                }
                Step::When(names, holds) => {
                    evaluate(variables, &names.iter().map(String::as_str).collect::<Vec<_>>(), &**holds)?
                }
                Step::Not => operand().map(|holds| !holds).collect(),
                Step::And => operand().zip(operand()).map(|(a, b)| a && b).collect(),
                Step::Or => operand().zip(operand()).map(|(a, b)| a || b).collect(),
            };
            stack.push(cells);
        }
        Ok(stack.pop().unwrap_or_default())
    }
}

impl Not for Event {
    type Output = Self;

    fn not(self) -> Self {
        self.then([Step::Not])
    }
}

impl BitAnd for Event {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.then(other.steps).then([Step::And])
    }
}

impl BitOr for Event {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.then(other.steps).then([Step::Or])
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = self.steps.iter().map(|step| match step {
            Step::OneOf(name, states) => format!("{name}∈{states:?}"),
            Step::When(names, _) => format!("when{names:?}"),
            Step::Not => "not".to_owned(),
            Step::And => "and".to_owned(),
            Step::Or => "or".to_owned(),
        });
        write!(f, "Event({})", words.collect::<Vec<_>>().join(" "))
    }
}
