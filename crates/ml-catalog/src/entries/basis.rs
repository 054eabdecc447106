//! Basis functions.

use ml_linear::{
    BumpModel, Centers, GaussianBasis, Interactions, Polynomial, PolynomialModel, RadialBasis,
    RadialBasisModel, SigmoidBasis,
};
use serde_json::{Value, json};

use super::steps::describe_step;
use crate::description::{Describe, Description};
use crate::entry::{Entry, Role, Setting, setting};
use crate::erased::load_step;

const COUNT: Setting = setting("count", "10", "0", "the number of centres over each column's range");
const WIDTH: Setting = setting("width", "none", "0", "the width; none is the spacing of the centres");

pub(super) const ENTRIES: &[Entry] = &[
    Entry {
        name: "poly",
        summary: "Powers and products of the columns",
        role: Role::Step,
        settings: &[
            setting("degree", "2", "0", "the highest degree"),
            setting(
                "interactions",
                "all",
                "some",
                "products of different columns: all, none, or only (no powers)",
            ),
        ],
        build: |values| {
            let interactions =
                [("all", Interactions::All), ("none", Interactions::None), ("only", Interactions::Only)];
            values
                .on(Polynomial::new())
                .set("degree", Polynomial::degree)?
                .choose("interactions", &interactions, Polynomial::interactions)?
                .step()
        },
        loaders: &[("poly", load_step::<PolynomialModel>)],
    },
    Entry {
        name: "gaussian-basis",
        summary: "Gaussian bumps along each column",
        role: Role::Step,
        settings: &[COUNT, WIDTH],
        build: |values| {
            values
                .on(GaussianBasis::new())
                .set("count", GaussianBasis::count)?
                .set::<Option<f64>>("width", GaussianBasis::width)?
                .step()
        },
        loaders: &[("bumps", load_step::<BumpModel>)],
    },
    Entry {
        name: "sigmoid-basis",
        summary: "Sigmoid steps along each column",
        role: Role::Step,
        settings: &[COUNT, WIDTH],
        build: |values| {
            values
                .on(SigmoidBasis::new())
                .set("count", SigmoidBasis::count)?
                .set::<Option<f64>>("width", SigmoidBasis::width)?
                .step()
        },
        loaders: &[],
    },
    Entry {
        name: "rbf",
        summary: "Closeness of each row to some centres; with a linear model, an RBF network",
        role: Role::Step,
        settings: &[
            setting("centers", "20", "0", "the number of centres, or of grid points per column"),
            setting("placement", "kmeans", "random", "kmeans or grid"),
            WIDTH,
        ],
        build: |values| {
            let count = values.get("centers")?.unwrap_or(20);
            values
                .on(RadialBasis::new().centers(Centers::KMeans(count)))
                .choose(
                    "placement",
                    &[("kmeans", Centers::KMeans(count)), ("grid", Centers::Grid(count))],
                    RadialBasis::centers,
                )?
                .set::<Option<f64>>("width", RadialBasis::width)?
                .step()
        },
        loaders: &[("rbf", load_step::<RadialBasisModel>)],
    },
];

impl Describe for PolynomialModel {
    fn describe(&self) -> Description {
        describe_step(self, json!({}))
    }
}

impl Describe for BumpModel {
    fn describe(&self) -> Description {
        describe_step(
            self,
            json!({ "centers": self.centers().rows().collect::<Value>(), "widths": self.widths() }),
        )
    }
}

impl Describe for RadialBasisModel {
    fn describe(&self) -> Description {
        describe_step(
            self,
            json!({ "centers": self.centers().rows().collect::<Value>(), "width": self.width() }),
        )
    }
}
