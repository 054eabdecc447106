//! Differences, sums, products and ratios of numeric columns.

use ml_core::describe::{Describe, Description};
use ml_core::graph::Values;
use ml_core::internal::weights;
use ml_core::persist::Node;
use ml_core::settings::{InRange, Settings};
use ml_core::{
    Capabilities, Context, Dataset, Features, Fit, OwnedFeatures, Persist, Result, Schema, Transform,
    matrix_bytes,
};

use super::appended::Appended;
use super::cells::Cells;
use super::formula::{Formula, Operation};
use super::screen::{Screen, pairs};
use crate::response::any_labelled_table;
use crate::step::admit;

const SAMPLE_ROWS: usize = 4096;
/// Deviations are tried from the means by this many of the most important categorical columns.
const GROUPING_COLUMNS: usize = 4;

/// Adds the columns `a - b`, `a + b`, `a × b`, `a / b` and `a - mean(a | category)` that explain what an additive
/// model does not.
///
/// A division by 0 or an overflow gives a missing value, so a learner that takes none needs
/// [`Impute`](crate::Impute) after this step.
///
/// ```
/// use ml_preprocess::{Arithmetic, prelude::*};
///
/// let debt = Vec::from_iter((0..900).map(|i| f64::from(i % 30 + 1)));
/// let income = Vec::from_iter((0..900).map(|i| f64::from(i / 30 + 1)));
/// let fails = debt.iter().zip(&income).map(|(debt, income)| if debt / income > 0.5 { "yes" } else { "no" });
/// let table = Table::new().with_categorical("fails", fails)?.with_numeric("debt", debt)?.with_numeric("income", income)?;
/// let model = Arithmetic::new().max_new(1).fit(&table.dataset("fails")?)?;
/// assert!(model.output_schema().names().eq(["debt", "income", "debt / income"]));
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct Arithmetic {
    /// The most columns to add. Only those whose gain is beyond chance are added.
    #[setting(default = 16)]
    max_new: usize,
    /// How many of the most important numeric columns to combine. If there are at most twice as many, all are.
    #[setting(default = 8, range = at_least(1).at_most(48))]
    top: usize,
}

/// The positions of two terms of a [`Screen`], and their operation; `None` for a deviation, which has yet to be fitted.
type Candidate = ([usize; 2], Option<Operation>);

impl Arithmetic {
    /// Up to sixteen new columns.
    pub fn new() -> Self {
        Self::default()
    }

    fn candidates(&self, screen: &Screen, is_numeric: &[bool]) -> Vec<Candidate> {
        let mut numeric = screen.ranked(|j| is_numeric[j]);
        if numeric.len() > 2 * self.top {
            numeric.truncate(self.top);
        }
        numeric.sort_by_key(|&k| screen.terms[k].column);
        let not_positive: Vec<usize> =
            screen.terms.iter().map(|term| term.values.iter().filter(|&&v| v <= 0.0).count()).collect();
        let mut candidates = Vec::new();
        for [a, b] in pairs(&numeric) {
            let operations = [Operation::Difference, Operation::Sum, Operation::Product];
            candidates.extend(operations.map(|operation| ([a, b], Some(operation))));
            // A ratio and its inverse cut the rows alike, so only that with the safer divisor is tried.
            candidates.push((
                if not_positive[b] <= not_positive[a] { [a, b] } else { [b, a] },
                Some(Operation::Ratio),
            ));
        }
        for category in screen.ranked(|j| !is_numeric[j]).into_iter().take(GROUPING_COLUMNS) {
            candidates.extend(numeric.iter().map(|&a| ([a, category], None)));
        }
        candidates
    }

    fn formulas(&self, data: &Dataset, context: &Context) -> Result<Vec<Formula>> {
        let x = data.features();
        let is_numeric: Vec<bool> = (0..x.n_columns()).map(|j| x.schema().categories(j).is_none()).collect();
        if self.max_new == 0 || x.n_columns() < 2 || !is_numeric.contains(&true) {
            return Ok(Vec::new());
        }
        let n_categories = |j: usize| x.schema().categories(j).map_or(0, <[String]>::len);
        let mut screen = Screen::new(data, &is_numeric, SAMPLE_ROWS, context)?;
        let candidates = self.candidates(&screen, &is_numeric);
        let chosen = screen.choose(&candidates, self.max_new, |screen, (parts, operation)| {
            let [left, right] = parts.map(|k| &screen.terms[k]);
            let operation = operation.clone().unwrap_or_else(|| {
                Operation::deviation(&left.values, &right.values, n_categories(right.column), &screen.weights)
            });
            (Cells::of_numbers(&operation.apply(&left.values, &right.values)), parts.to_vec())
        })?;
        context.reserve_step_output(
            "the new columns",
            matrix_bytes(x.n_rows(), chosen.len()),
            "lower `max_new`",
        )?;
        let weights = weights::relative(data);
        let formula = |((parts, operation), _): (Candidate, f64)| {
            let [left, right] = parts.map(|k| screen.terms[k].column);
            let operation = operation.unwrap_or_else(|| {
                Operation::deviation(&x.column(left), &x.column(right), n_categories(right), &weights)
            });
            Formula { left, right, operation }
        };
        Ok(chosen.into_iter().map(formula).collect())
    }
}

impl Fit for Arithmetic {
    type Model = ArithmeticModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<ArithmeticModel> {
        self.check_ranges()?;
        let data = admit(ArithmeticModel::KIND, self, data)?;
        let formulas = self.formulas(&data, context)?;
        Ok(ArithmeticModel { columns: Appended::new(data.features().schema().clone(), formulas)? })
    }

    fn capabilities(&self) -> Capabilities {
        any_labelled_table()
    }
}

/// A fitted [`Arithmetic`].
#[derive(Clone, Debug, PartialEq)]
pub struct ArithmeticModel {
    columns: Appended<Formula>,
}

impl ArithmeticModel {
    /// For each new column, the indices of the input columns that it is made from.
    pub fn sources(&self) -> Vec<Vec<usize>> {
        self.columns.sources()
    }
}

impl Transform for ArithmeticModel {
    fn input_schema(&self) -> &Schema {
        &self.columns.input
    }

    fn graph<'g>(&self, x: Values<'g>) -> Result<Values<'g>> {
        self.columns.graph(x)
    }

    fn output_schema(&self) -> &Schema {
        &self.columns.output
    }

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        self.columns.transform(x)
    }

    fn sources(&self) -> Option<Vec<Vec<usize>>> {
        Some(self.columns.all_sources())
    }
}

impl Persist for ArithmeticModel {
    fn to_node(&self) -> Result<Node> {
        self.columns.to_node(Self::KIND)
    }

    fn from_node(node: Node) -> Result<Self> {
        Ok(Self { columns: Appended::from_node(&node, Self::KIND)? })
    }
}

impl Describe for ArithmeticModel {
    const KIND: &'static str = "arithmetic";

    fn describe(&self) -> Description {
        self.columns.describe()
    }
}
