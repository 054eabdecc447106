//! The passes of a fit, over rows that are spread over partitions.

use ml_core::linalg::Moments;
use ml_core::settings::Value;
use ml_core::{Context, Dataset, Error, Fit, Result};
use ml_partition::{FitPartitions, Local, Partitions, Request, State, require};
use serde::{Deserialize, Serialize};

use super::constant::{Constant, require_variation};
use super::design::Design;
use super::fit::{solve, targets};
use super::problem::{Hessian, Problem};
use super::{Glm, GlmModel, NAME, dispersion, evidence, separation};
use crate::family::Response;
use crate::inference::StandardErrors;
use crate::linear_map::overflow;

/// What every partition must know of all the rows.
#[derive(Serialize, Deserialize)]
pub(super) struct Whole {
    pub(super) n_rows: usize,
    weight: f64,
    /// Of the numeric columns.
    moments: Vec<Moments>,
    pub(super) target: Moments,
}

/// Each is the part of one function of a fit that reads the rows.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Pass {
    Evaluate(Option<Hessian>),
    LevelFractions,
    RowsOffBound(f64),
    Movements,
    VanishingMeans,
    DispersionSlope(f64),
    Pearson,
    Saturated { variance: f64, frequency_weights: bool },
}

/// The rows of a [`Problem`] whose own are only an outline.
pub(super) trait Remote: Sync {
    fn whole(&self) -> &Whole;

    /// NaN once a round has failed.
    fn sums(&self, response: Response, pass: Pass, point: &[f64], length: usize) -> Vec<f64>;

    fn greatest(&self, response: Response, pass: Pass, point: &[f64]) -> [f64; 2];
}

impl Remote for (&Partitions<'_>, Whole) {
    fn whole(&self) -> &Whole {
        &self.1
    }

    fn sums(&self, response: Response, pass: Pass, point: &[f64], length: usize) -> Vec<f64> {
        self.0.sum_or_nan(&(&self.1, response, pass, point), length)
    }

    fn greatest(&self, response: Response, pass: Pass, point: &[f64]) -> [f64; 2] {
        self.0.defer(self.0.greatest(&(&self.1, response, pass, point))).unwrap_or([f64::NAN; 2])
    }
}

/// Without offsets, the best constant is the score of the mean target.
pub(super) fn null_model(problem: &Problem, whole: &Whole) -> Result<Constant> {
    require_variation(problem.response, whole.target.mean())?;
    let score = problem.response.link.score(whole.target.mean());
    let mut point = vec![0.0; problem.design.width()];
    point[problem.design.intercept()] = score;
    let at = problem.evaluate(&point, None);
    if at.is_finite() {
        Ok(Constant { score, loss: at.loss.max(0.0) })
    } else if problem.response.link == problem.response.family.links()[0] {
        Err(overflow(NAME))
    } else {
        Err(Error::data("under this `link` the mean target gives no valid start; choose another"))
    }
}

impl Glm {
    fn design_of_part<'a>(&self, rows: &Dataset<'a>, whole: &Whole, context: &Context) -> Result<Design<'a>> {
        let n_numeric = rows.n_columns() - rows.features().schema().categorical_columns().count();
        require(whole.moments.len() == n_numeric, "the moments do not suit the columns")?;
        Design::of_part(rows.features(), &whole.moments, whole.n_rows, self.intercept, context)
    }
}

impl FitPartitions for Glm {
    fn fit_partitions(&self, partitions: &Partitions<'_>, context: &Context<'_>) -> Result<GlmModel> {
        self.check(partitions.outline())?;
        if self.errors != StandardErrors::Classical {
            return Err(Error::setting("errors", self.errors.text(), "`classical` on partitions"));
        }
        let who = format!("{NAME} of the {} `family`", self.family.title());
        let outline = partitions.outline().admit(&who, &self.capabilities())?;
        let y = targets(&outline)?;
        let summary = partitions.summary()?;
        let numeric =
            (0..outline.n_columns()).filter(|&j| outline.features().schema().categories(j).is_none());
        let moments = numeric.map(|j| summary.columns[j]).collect();
        let remote = (
            partitions,
            Whole { n_rows: summary.n_rows, weight: summary.weight, moments, target: summary.target },
        );
        let problem = Problem {
            design: &self.design_of_part(&outline, remote.whole(), context)?,
            response: self.response(),
            y: &y,
            weights: None,
            total_weight: summary.weight,
            offsets: None,
            remote: Some(&remote),
        };
        partitions.settle(solve(self, &outline, problem, context))
    }

    fn check_partition(&self, rows: &Dataset<'_>) -> Result<()> {
        self.response().check_target(rows, "family")
    }

    fn answer(&self, request: Request<'_>, local: &mut Local) -> Result<State> {
        let (whole, response, pass, point): (Whole, Response, Pass, Vec<f64>) = request.read()?;
        let rows = local.rows()?;
        let problem = Problem {
            design: &self.design_of_part(rows, &whole, &Context::new())?,
            response,
            y: &targets(rows)?,
            weights: rows.weights(),
            total_weight: whole.weight,
            offsets: None,
            remote: None,
        };
        let needs_no_point = matches!(pass, Pass::LevelFractions | Pass::RowsOffBound(_));
        require(needs_no_point || point.len() == problem.design.width(), "the point has another length")?;
        State::of(&match pass {
            Pass::Evaluate(hessian) => problem.sums(&point, hessian),
            Pass::LevelFractions => problem.level_fractions(),
            Pass::RowsOffBound(bound) => separation::rows_off_bound(&problem, bound),
            Pass::Movements => separation::movements(&problem, &point).to_vec(),
            Pass::VanishingMeans => {
                vec![f64::from(separation::reaches_bound(&problem, &point, whole.target.mean()))]
            }
            Pass::DispersionSlope(alpha) => {
                vec![dispersion::total_slope(&problem, &dispersion::means(&problem, &point), alpha)]
            }
            Pass::Pearson => vec![evidence::pearson_sum(&problem, &problem.scores(&point))],
            Pass::Saturated { variance, frequency_weights } => {
                vec![evidence::saturated_sum(&problem, variance, frequency_weights)]
            }
        })
    }
}
