//! Products of columns.

use ml_core::graph::Values;
use ml_core::internal::linalg::vectorize;
use ml_core::persist::{Node, require};
use ml_core::settings::{Choice, InRange, Settings};
use ml_core::{
    Capabilities, Column, Context, Dataset, Error, Features, Fit, OwnedFeatures, Persist, Result, Schema,
    Transform, parallel,
};
use serde::{Deserialize, Serialize};

use super::{check_size, reserve_output};
use crate::least_squares::double::Double;

pub(crate) const NAME: &str = "poly";
const MAX_DEGREE: usize = 100;
const REMEDY: &str = "lower `degree`, or use fewer columns";

/// Which products of different columns a [`Polynomial`] has.
// Model files store the position of a variant: add new ones at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Choice)]
#[non_exhaustive]
pub enum Interactions {
    /// Every monomial.
    All,
    /// Powers of single columns.
    None,
    /// Products of distinct columns, and no powers.
    Only,
}

/// Replaces the columns by their monomials of degree 1 to `degree`, in scikit-learn's order.
///
/// Each product is rounded once, not once per factor. High powers of columns far from 0 are nearly dependent, so
/// standardise first unless the coefficients themselves are wanted.
///
/// ```
/// use ml_linear::{Polynomial, prelude::*};
///
/// let x = Features::from_rows(&[[2.0, 3.0]]);
/// let model = Polynomial::new().degree(2).fit(&Dataset::unlabelled(x.clone()))?;
/// assert!(model.output_schema().names().eq(["c1", "c2", "c1^2", "c1*c2", "c2^2"]));
/// assert_eq!(model.transform(&x)?.to_matrix().row(0), [2.0, 3.0, 4.0, 6.0, 9.0]);
/// # Ok::<(), ml_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Settings)]
pub struct Polynomial {
    /// The highest degree.
    #[setting(default = 2, range = at_least(1).at_most(MAX_DEGREE as f64))]
    degree: usize,
    /// Which products of different columns to make: `all`, `none`, or `only` those and no powers.
    #[setting(default = Interactions::All)]
    interactions: Interactions,
    /// Whether a column of ones, `1`, comes first, for a learner without an intercept.
    #[setting(default = false)]
    constant: bool,
}

impl Polynomial {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of monomials in `d` columns, counted without making them.
    fn count(&self, d: usize) -> f64 {
        let d = d as f64;
        let mut of_degree = 1.0;
        let degrees = (1..=self.degree).map(|k| k as f64);
        let counts = degrees.map(|k| {
            of_degree = match self.interactions {
                Interactions::All => of_degree * (d + k - 1.0) / k,
                Interactions::None => d,
                Interactions::Only => of_degree * (d - k + 1.0).max(0.0) / k,
            };
            of_degree
        });
        counts.sum::<f64>() + f64::from(self.constant)
    }

    fn expand(&self, input: &Schema, n_rows: usize, context: &Context) -> Result<PolynomialModel> {
        let d = input.n_columns();
        let mut monomials = Vec::with_capacity(reserve_output(NAME, n_rows, self.count(d), REMEDY, context)?);
        monomials.extend((0..d).map(|j| vec![(j, 1)]));
        let mut start = 0;
        for _ in 1..self.degree {
            let end = monomials.len();
            for lower in start..end {
                let (last, _) = monomials[lower][monomials[lower].len() - 1];
                let factors = match self.interactions {
                    Interactions::All => last..d,
                    Interactions::None => last..last + 1,
                    Interactions::Only => last + 1..d,
                };
                for j in factors {
                    let mut monomial = monomials[lower].clone();
                    if j == last
                        && let Some((_, power)) = monomial.last_mut()
                    {
                        *power += 1;
                    } else {
                        monomial.push((j, 1));
                    }
                    monomials.push(monomial);
                }
            }
            start = end;
        }
        let factor = |&(j, power): &(usize, u32)| {
            if power == 1 { input.name(j).into_owned() } else { format!("{}^{power}", input.name(j)) }
        };
        if self.constant {
            monomials.insert(0, Vec::new());
        }
        let column = |monomial: &Vec<_>| match monomial[..] {
            [] => Column::numeric("1"),
            _ => Column::numeric(monomial.iter().map(factor).collect::<Vec<_>>().join("*")),
        };
        let output = Schema::derived(monomials.iter().map(column).collect())?;
        Ok(PolynomialModel { settings: self.clone(), input: input.clone(), output, monomials })
    }
}

impl Fit for Polynomial {
    type Model = PolynomialModel;

    fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<PolynomialModel> {
        self.check_ranges()?;
        let data = data.admit(NAME, &self.capabilities())?;
        data.features().require_finite(NAME)?;
        self.expand(data.features().schema(), data.n_rows(), context)
    }

    fn capabilities(&self) -> Capabilities {
        super::capabilities()
    }
}

/// A fitted [`Polynomial`].
#[derive(Clone, Debug, PartialEq)]
pub struct PolynomialModel {
    settings: Polynomial,
    input: Schema,
    output: Schema,
    /// The `(column, power)` pairs of each monomial, sorted by column.
    monomials: Vec<Vec<(usize, u32)>>,
}

impl Transform for PolynomialModel {
    ml_core::accessors!(input_schema: input, output_schema: output);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Values<'g>> {
        let constant = self.settings.constant;
        let products = super::monomial_graph::products(x, &self.monomials[usize::from(constant)..]);
        Ok(if constant { x.builder().constant(1.0).append(products) } else { products })
    }

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        let x = self.input.align(x)?;
        x.require_finite(NAME)?;
        check_size(NAME, x.n_rows(), self.monomials.len() as f64, "transform fewer rows at a time")?;
        let inputs = x.map_columns(|_, column| column.to_vec());
        let columns = parallel::try_map(self.monomials.len(), |k| {
            let mut high = vec![1.0; x.n_rows()];
            let mut low = vec![0.0; x.n_rows()];
            for j in self.monomials[k].iter().flat_map(|&(j, power)| std::iter::repeat_n(j, power as usize)) {
                vectorize(
                    #[inline(always)]
                    || {
                        for ((high, low), &factor) in high.iter_mut().zip(&mut low).zip(&inputs[j]) {
                            Double { high: *high, low: *low } =
                                Double { high: *high, low: *low } * factor.into();
                        }
                    },
                );
            }
            high.iter_mut().zip(low).for_each(|(high, low)| *high += low);
            match high.iter().position(|v| !v.is_finite()) {
                None => Ok(high),
                Some(i) => {
                    let row = x.source_row(i) + 1;
                    let name = ml_core::internal::text::quoted(&self.output.name(k));
                    Err(Error::numerical(format!(
                        "row {row}: {name} overflows; standardise first, or lower `degree`"
                    )))
                }
            }
        })?;
        Features::from_columns(x.n_rows(), columns)?.with_schema(self.output.clone())
    }

    fn sources(&self) -> Option<Vec<Vec<usize>>> {
        Some(self.monomials.iter().map(|factors| factors.iter().map(|&(j, _)| j).collect()).collect())
    }
}

#[derive(Serialize, Deserialize)]
struct Wire {
    input: Schema,
    degree: usize,
    interactions: Interactions,
    n_monomials: usize,
}

impl Persist for PolynomialModel {
    fn to_node(&self) -> Result<Node> {
        let Polynomial { degree, interactions, constant } = self.settings;
        let wire =
            Wire { input: self.input.clone(), degree, interactions, n_monomials: self.monomials.len() };
        Node::new(NAME, 2, &(wire, constant))
    }

    fn from_node(node: Node) -> Result<Self> {
        let (Wire { input, degree, interactions, n_monomials }, constant) = match node.version() {
            1 => (node.decode(NAME, 1)?, false),
            _ => node.decode(NAME, 2)?,
        };
        let settings = Polynomial { degree, interactions, constant };
        require(
            degree <= MAX_DEGREE && settings.count(input.n_columns()).round() == n_monomials as f64,
            "the monomials do not suit the degree",
        )?;
        settings.check_ranges().map_err(Error::damaged)?;
        settings.expand(&input, 0, &Context::new()).map_err(Error::damaged)
    }
}
