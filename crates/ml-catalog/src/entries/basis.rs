//! Basis functions.

use ml_linear::{
    BumpModel, Centers, GaussianBasis, Interactions, Polynomial, PolynomialModel, RadialBasis,
    RadialBasisModel, SigmoidBasis,
};
use serde_json::{Value, json};

use super::steps::describe_step;
use crate::description::{Describe, Description};
use crate::entry::{Entry, Role, Setting};
use crate::erased::load_step;

const COUNT: Setting = Setting {
    key: "count",
    default: "10",
    invalid: "0",
    meaning: "the number of centres over each column's range",
};
const WIDTH: Setting = Setting {
    key: "width",
    default: "none",
    invalid: "0",
    meaning: "the width; none is the spacing of the centres",
};

pub(super) const ENTRIES: &[Entry] = &[
    Entry {
        name: "poly",
        summary: "Powers and products of the columns",
        role: Role::Step,
        settings: &[
            Setting { key: "degree", default: "2", invalid: "0", meaning: "the highest degree" },
            Setting {
                key: "interactions",
                default: "all",
                invalid: "some",
                meaning: "products of different columns: all, none, or only (no powers)",
            },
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
            Setting {
                key: "centers",
                default: "20",
                invalid: "0",
                meaning: "the number of centres, or of grid points per column",
            },
            Setting { key: "placement", default: "kmeans", invalid: "random", meaning: "kmeans or grid" },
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
