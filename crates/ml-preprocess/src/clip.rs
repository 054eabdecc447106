//! Pulling outliers in.

use ml_core::describe::layouts::describe_step;
use ml_core::describe::{Describe, Description};
use ml_core::graph::Values;
use ml_core::internal::rounding::is_constant;
use ml_core::linalg::Moments;
use ml_core::persist::{Node, require};
use ml_core::serde_json::json;
use ml_core::settings::{Choice, InRange, Settings, syntax};
use ml_core::{
    Capabilities, Context, Dataset, Features, Fit, OwnedFeatures, Persist, Result, Schema, Transform,
};

use crate::order::Tally;
use crate::spec::{CheckKeys, Tracked};
use crate::step::{admit, aligned, any_table, map_values};

const UNBOUNDED: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);

#[derive(Clone, Copy, Debug, PartialEq, Choice)]
enum Rule {
    Fences,
    Deviations,
}

/// Moves each value of a numeric column that lies beyond limits, learned from the training rows, onto them.
///
/// A column whose limits coincide, such as a rare indicator, is left alone: clipping would make it constant.
///
/// ```
/// use ml_preprocess::{Clip, prelude::*};
///
/// let x = Features::from_column(&[1.0, 2.0, 3.0, 4.0, 100.0]); // the quartiles are 2 and 4
/// let model = Clip::fences(1.5).fit(&Dataset::unlabelled(x.clone()))?;
/// assert_eq!(*model.transform(&x)?.column(0), [1.0, 2.0, 3.0, 4.0, 7.0]);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
#[settings(no_setters)]
pub struct Clip {
    /// Where the limits are measured from: `fences` (the quartiles, in interquartile ranges) or `deviations` (the mean).
    #[setting(default = Tracked::new(Rule::Fences))]
    rule: Tracked<Rule>,
    /// How far out the limits are. With `none`, 1.5 interquartile ranges or 3 standard deviations.
    #[setting(range = positive())]
    factor: Option<f64>,
    /// Clip this fraction of the rows at each end instead. With `none`, the rule decides.
    #[setting(range = non_negative().below(0.5))]
    tail: Option<f64>,
}

impl CheckKeys for Clip {
    fn check_keys(&self) -> Result<()> {
        let tail = ("tail", self.tail.is_some());
        syntax::exclusive(&[tail, ("factor", self.factor.is_some())])?;
        syntax::exclusive(&[tail, ("rule", self.rule.is_given)])
    }
}

impl Clip {
    /// Clips `factor` interquartile ranges outside the quartiles. A box plot uses 1.5.
    pub fn fences(factor: f64) -> Self {
        Self { rule: Tracked::new(Rule::Fences), factor: Some(factor), tail: None }
    }

    /// Clips `factor` population standard deviations from the mean.
    pub fn deviations(factor: f64) -> Self {
        Self { rule: Tracked::new(Rule::Deviations), factor: Some(factor), tail: None }
    }

    /// Clips at the quantiles `tail` and 1 − `tail`, which is winsorising.
    pub fn tails(tail: f64) -> Self {
        Self { tail: Some(tail), ..Self::default() }
    }

    fn limits(&self, column: &[f64], weights: Option<&[f64]>) -> Option<(f64, f64)> {
        if let Some(tail) = self.tail {
            return Tally::new(column, weights)
                .map(|tally| (tally.quantile(tail), tally.quantile(1.0 - tail)));
        }
        match self.rule.value {
            Rule::Fences => {
                Tally::new(column, weights).map(|tally| fences(&tally, self.factor.unwrap_or(1.5)))
            }
            Rule::Deviations => {
                let m = Moments::of(column, weights);
                let reach = self.factor.unwrap_or(3.0) * m.sd();
                Some((m.mean() - reach, m.mean() + reach))
            }
        }
    }
}

/// `factor` interquartile ranges outside the quartiles: Tukey (1977), *Exploratory Data Analysis*.
pub(crate) fn fences(tally: &Tally, factor: f64) -> (f64, f64) {
    let lower = tally.quantile(0.25);
    let upper = tally.quantile(0.75);
    (lower - factor * (upper - lower), upper + factor * (upper - lower))
}

impl Fit for Clip {
    type Model = ClipModel;

    fn fit_with(&self, data: &Dataset<'_>, _context: &Context<'_>) -> Result<ClipModel> {
        self.check_ranges()?;
        self.check_keys()?;
        let data = admit("clip", self, data)?;
        let schema = data.features().schema().clone();
        let limits = data.features().map_columns(|j, column| {
            let limits =
                schema.categories(j).is_none().then(|| self.limits(column, data.weights())).flatten();
            limits.filter(|&(low, high)| !is_constant(low, high)).unwrap_or(UNBOUNDED)
        });
        Ok(ClipModel { schema, limits })
    }

    fn capabilities(&self) -> Capabilities {
        any_table()
    }
}

/// A fitted [`Clip`].
#[derive(Clone, Debug, PartialEq)]
pub struct ClipModel {
    schema: Schema,
    limits: Vec<(f64, f64)>,
}

impl ClipModel {
    /// The lowest and highest value that each column lets through; infinite for a column that is left alone.
    pub fn limits(&self) -> &[(f64, f64)] {
        &self.limits
    }
}

impl Transform for ClipModel {
    ml_core::accessors!(input_schema: schema, output_schema: schema);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Values<'g>> {
        let (lows, highs): (Vec<f64>, Vec<f64>) = self.limits.iter().copied().unzip();
        Ok(x.clamp(lows, highs))
    }

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        map_values(&aligned(&self.schema, x)?, &self.schema, |j| {
            let (low, high) = self.limits[j];
            ((low, high) != UNBOUNDED).then_some(move |v: f64| v.clamp(low, high))
        })
    }

    fn sources(&self) -> Option<Vec<Vec<usize>>> {
        Some(ml_core::structure::one_to_one(self.input_schema()))
    }
}

impl Persist for ClipModel {
    fn to_node(&self) -> Result<Node> {
        Node::new(Self::KIND, 1, &(&self.schema, &self.limits))
    }

    fn from_node(node: Node) -> Result<Self> {
        let (schema, limits): (Schema, Vec<(f64, f64)>) = node.decode(Self::KIND, 1)?;
        require(
            limits.len() == schema.n_columns() && limits.iter().all(|(low, high)| low < high),
            "the limits do not suit the columns",
        )?;
        Ok(Self { schema, limits })
    }
}

impl Describe for ClipModel {
    const KIND: &'static str = "clip";

    fn describe(&self) -> Description {
        describe_step(self, json!({ "limits": self.limits }))
    }
}
