//! Gaussian bumps and sigmoid steps along each column.

use ml_core::graph::Values;
use ml_core::internal::linalg::{exp_in_place, sigmoid_in_place};
use ml_core::persist::{Node, require};
use ml_core::settings::{InRange, Settings};
use ml_core::{
    Capabilities, Column, Context, Dataset, Error, Features, Fit, Matrix, OwnedFeatures, Persist, Result,
    Schema, Transform, parallel, validate,
};
use serde::{Deserialize, Serialize};

use super::{check_size, grid, reserve_output, usable_width};
use crate::linear_map::{finite_moments, overflow};

pub(crate) const KIND: &str = "bumps";

// Model files store the position of a variant: add new ones at the end.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Gaussian,
    Sigmoid,
}

impl Shape {
    fn name(self) -> &'static str {
        if self == Self::Gaussian { "gaussian-basis" } else { "sigmoid-basis" }
    }
}

macro_rules! column_basis {
    ($(#[$doc:meta])* $name:ident, $shape:expr) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Settings)]
        pub struct $name {
            /// The number of centres, evenly spaced over each column's range.
            #[setting(default = 10, range = at_least(1), search = log(3, 30))]
            count: usize,
            #[setting(no_key, no_setter)]
            centers: Option<Vec<f64>>,
            /// The width; `none` is the mean spacing of the centres.
            #[setting(range = positive())]
            width: Option<f64>,
        }

        impl $name {
            /// The default settings.
            pub fn new() -> Self {
                Self::default()
            }

            /// Centres of your own, the same for every column.
            #[must_use]
            pub fn centers(self, centers: impl Into<Vec<f64>>) -> Self {
                Self { centers: Some(centers.into()), ..self }
            }
        }

        impl Fit for $name {
            type Model = BumpModel;

            fn fit_with(&self, data: &Dataset<'_>, context: &Context<'_>) -> Result<BumpModel> {
                self.check_ranges()?;
                fit($shape, self.count, self.centers.as_deref(), self.width, data, context)
            }

            fn capabilities(&self) -> Capabilities {
                super::capabilities().scales(true)
            }
        }
    };
}

column_basis! {
    /// Replaces each column x by exp(−(x − c)² / 2s²) for each centre c.
    ///
    /// ```
    /// use ml_linear::{GaussianBasis, prelude::*};
    ///
    /// let x = Features::from_column(&[0.0, 4.0]);
    /// let bumps = GaussianBasis::new().count(3).fit(&Dataset::unlabelled(x.clone()))?.transform(&x)?.to_matrix();
    /// assert!(bumps[(0, 0)] == 1.0 && (bumps[(0, 2)] - (-2f64).exp()).abs() < 1e-15);
    /// # Ok::<(), ml_core::Error>(())
    /// ```
    GaussianBasis, Shape::Gaussian
}

column_basis! {
    /// Replaces each column x by σ((x − c) / s) for each centre c.
    ///
    /// ```
    /// use ml_linear::{SigmoidBasis, prelude::*};
    ///
    /// let values = [1.0, 1.0 + 3f64.ln()];
    /// let x = Features::from_column(&values);
    /// let steps = SigmoidBasis::new().centers([1.0]).width(1.0).fit(&Dataset::unlabelled(x.clone()))?.transform(&x)?;
    /// assert!(steps.column(0)[0] == 0.5 && (steps.column(0)[1] - 0.75).abs() < 1e-15);
    /// # Ok::<(), ml_core::Error>(())
    /// ```
    SigmoidBasis, Shape::Sigmoid
}

fn fit(
    shape: Shape,
    count: usize,
    given: Option<&[f64]>,
    width: Option<f64>,
    data: &Dataset,
    context: &Context,
) -> Result<BumpModel> {
    if let Some(given) = given {
        validate::at_least("centers", given.len(), 1)?;
    }
    let count = given.map_or(count, <[f64]>::len);
    if let Some(center) = given.into_iter().flatten().find(|center| !center.is_finite()) {
        return Err(Error::setting("centers", center, "finite"));
    }
    let data = data.admit(shape.name(), &super::capabilities())?;
    reserve_output(
        shape.name(),
        data.n_rows(),
        count as f64 * data.n_columns() as f64,
        "use fewer centres or columns",
        context,
    )?;
    let mut centers = Vec::new();
    let mut widths = Vec::new();
    for moments in finite_moments(&data, shape.name())? {
        let span = given
            .filter(|given| given.len() > 1)
            .map_or(moments, |given| ml_core::linalg::Moments::of(given, None));
        let (points, spacing) = grid(&span, count);
        centers.extend(given.unwrap_or(&points));
        widths.push(width.unwrap_or(usable_width(spacing)));
    }
    let wire = Wire {
        shape,
        input: data.features().schema().clone(),
        centers: Matrix::new(widths.len(), count, centers)?,
        widths,
    };
    if wire.is_sound() { BumpModel::new(wire) } else { Err(overflow(shape.name())) }
}

/// A fitted [`GaussianBasis`] or [`SigmoidBasis`]. Its columns are `name:1`, `name:2`, … for each input column.
#[derive(Clone, Debug, PartialEq)]
pub struct BumpModel {
    shape: Shape,
    input: Schema,
    output: Schema,
    centers: Matrix,
    widths: Vec<f64>,
}

impl BumpModel {
    fn new(Wire { shape, input, centers, widths }: Wire) -> Result<Self> {
        let columns = input
            .names()
            .flat_map(|name| (1..=centers.n_columns()).map(move |k| Column::numeric(format!("{name}:{k}"))));
        Ok(Self { output: Schema::derived(columns.collect())?, shape, input, centers, widths })
    }

    /// The centres: a row per input column.
    pub fn centers(&self) -> &Matrix {
        &self.centers
    }

    /// The width for each input column.
    pub fn widths(&self) -> &[f64] {
        &self.widths
    }
}

impl Transform for BumpModel {
    ml_core::accessors!(input_schema: input, output_schema: output);

    fn graph<'g>(&self, x: Values<'g>) -> Result<Values<'g>> {
        x.require_finite();
        let sources = || (0..self.centers.as_slice().len()).map(|k| k / self.centers.n_columns());
        let z =
            (x.pick(sources()) - self.centers.as_slice()) / Vec::from_iter(sources().map(|j| self.widths[j]));
        Ok(if self.shape == Shape::Gaussian { (z * (z * -0.5)).exp() } else { z.sigmoid() })
    }

    fn transform(&self, x: &Features<'_>) -> Result<OwnedFeatures> {
        let x = self.input.align(x)?;
        x.require_finite(self.shape.name())?;
        check_size(
            self.shape.name(),
            x.n_rows(),
            self.output.n_columns() as f64,
            "transform fewer rows at a time",
        )?;
        let columns = parallel::try_map(self.output.n_columns(), |k| {
            let j = k / self.centers.n_columns();
            let center = self.centers.as_slice()[k];
            let mut values: Vec<f64> = x.column(j).iter().map(|v| (v - center) / self.widths[j]).collect();
            if self.shape == Shape::Gaussian {
                values.iter_mut().for_each(|z| *z *= -*z / 2.0);
                exp_in_place(&mut values);
            } else {
                sigmoid_in_place(&mut values);
            }
            Ok(values)
        })?;
        Features::from_columns(x.n_rows(), columns)?.with_schema(self.output.clone())
    }

    fn sources(&self) -> Option<Vec<Vec<usize>>> {
        Some((0..self.output.n_columns()).map(|k| vec![k / self.centers.n_columns()]).collect())
    }
}

#[derive(Serialize, Deserialize)]
struct Wire {
    shape: Shape,
    input: Schema,
    centers: Matrix,
    widths: Vec<f64>,
}

impl Wire {
    fn is_sound(&self) -> bool {
        let d = self.input.n_columns();
        d > 0
            && [self.centers.n_rows(), self.widths.len()] == [d; 2]
            && self.centers.is_finite()
            && self.widths.iter().all(|w| w.is_finite() && *w > 0.0)
    }
}

impl Persist for BumpModel {
    fn to_node(&self) -> Result<Node> {
        let Self { shape, input, centers, widths, .. } = self.clone();
        Node::new(KIND, 1, &Wire { shape, input, centers, widths })
    }

    fn from_node(node: Node) -> Result<Self> {
        let wire: Wire = node.decode(KIND, 1)?;
        require(wire.is_sound(), "the centres do not suit the columns")?;
        Self::new(wire)
    }
}
