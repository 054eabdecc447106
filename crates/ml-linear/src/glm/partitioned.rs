//! The passes of a fit, over rows that are spread over partitions.

use ml_core::linalg::Moments;
use ml_core::settings::Value;
use ml_core::{Context, Dataset, Error, Fit, Result};
use ml_partition::{FitPartitions, Local, Partitions, Request, State, Summary, require};
use serde::{Deserialize, Serialize};

use super::constant::{self, Constant, bare_design, typical_offset};
use super::design::Design;
use super::fit::{solve, targets};
use super::problem::{Hessian, Problem};
use super::{Glm, GlmModel, NAME, dispersion, evidence, separation};
use crate::family::Response;
use crate::inference::StandardErrors;

/// What every partition must know of all the rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Whole {
    pub(super) n_rows: usize,
    weight: f64,
    /// Of the numeric columns; `None` for an intercept alone.
    moments: Option<Vec<Moments>>,
    pub(super) target: Moments,
}

/// Each is the part of one function of a fit that reads the rows.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Pass {
    Evaluate(Option<Hessian>),
    LevelFractions,
    RowsOffBound(f64),
    Movements,
    VanishingMeans,
    DispersionSlope(f64),
    Pearson,
    /// With the number of rows.
    TypicalOffset,
    Saturated {
        variance: f64,
        frequency_weights: bool,
    },
}

/// The rows of a [`Problem`] whose own are only an outline.
pub(super) trait Remote: Sync {
    fn whole(&self) -> &Whole;

    /// NaN once a round has failed.
    fn sums(&self, response: Response, pass: Pass, point: &[f64], length: usize) -> Vec<f64>;

    fn greatest(&self, response: Response, pass: Pass, point: &[f64]) -> [f64; 2];

    fn best_constant(&self, response: Response) -> Result<Constant>;
}

/// One pass over the rows of a partition.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Question {
    whole: Whole,
    response: Response,
    pass: Pass,
    point: Vec<f64>,
}

struct Asker<'a, 'e, R> {
    partitions: &'a Partitions<'e>,
    whole: Whole,
    /// Makes a request of the learner that is being fitted.
    wrap: fn(Question) -> R,
}

impl<'a, 'e, R> Asker<'a, 'e, R> {
    fn new(
        partitions: &'a Partitions<'e>,
        all: &Summary,
        moments: Option<Vec<Moments>>,
        wrap: fn(Question) -> R,
    ) -> Self {
        Self {
            partitions,
            whole: Whole { n_rows: all.n_rows, weight: all.weight, moments, target: all.target },
            wrap,
        }
    }

    fn request(&self, response: Response, pass: Pass, point: &[f64]) -> R {
        (self.wrap)(Question { whole: self.whole.clone(), response, pass, point: point.to_vec() })
    }
}

impl<R: Serialize> Remote for Asker<'_, '_, R> {
    fn whole(&self) -> &Whole {
        &self.whole
    }

    fn sums(&self, response: Response, pass: Pass, point: &[f64], length: usize) -> Vec<f64> {
        self.partitions.sum_or_nan(&self.request(response, pass, point), length)
    }

    fn greatest(&self, response: Response, pass: Pass, point: &[f64]) -> [f64; 2] {
        let greatest = self.partitions.greatest(&self.request(response, pass, point));
        self.partitions.defer(greatest).unwrap_or([f64::NAN; 2])
    }

    fn best_constant(&self, response: Response) -> Result<Constant> {
        best_constant_of_partitions(self.partitions, response, self.wrap)
    }
}

/// [`best_constant`](constant::best_constant) of all the rows, with their offsets.
///
/// The learner's request is what `wrap` makes of a question, and its partitions call [`Question::answer_for_constant`].
pub fn best_constant_of_partitions<R: Serialize>(
    partitions: &Partitions<'_>,
    response: Response,
    wrap: fn(Question) -> R,
) -> Result<Constant> {
    if partitions.outline().labels().is_ok_and(|labels| labels.classes().len() != 2) {
        return Err(Error::unsupported("an offset needs values or two classes; leave it out"));
    }
    let all = partitions.summary()?;
    let remote = Asker::new(partitions, &all, None, wrap);
    let mut offset = 0.0;
    if partitions.outline().offsets().is_some() {
        let parts: Vec<Vec<f64>> = partitions.ask(&remote.request(response, Pass::TypicalOffset, &[]))?;
        require(parts.iter().all(|own| own.len() == 2), "the offsets have another length")?;
        let (offsets, counts): (Vec<f64>, Vec<f64>) = parts.iter().map(|own| (own[0], own[1])).unzip();
        offset = typical_offset(&offsets, Some(&counts), response.link);
    }
    let problem = Problem {
        design: &bare_design(1)?,
        response,
        y: &[all.target.mean()],
        weights: None,
        total_weight: all.weight,
        offsets: None,
        remote: Some(&remote),
    };
    partitions.settle(constant::minimize(problem, all.target.mean(), offset))
}

impl Glm {
    fn design_of_part<'a>(&self, rows: &Dataset<'a>, whole: &Whole, context: &Context) -> Result<Design<'a>> {
        let Some(moments) = &whole.moments else { return bare_design(rows.n_rows()) };
        let n_numeric = rows.n_columns() - rows.features().schema().categorical_columns().count();
        require(moments.len() == n_numeric, "the moments do not suit the columns")?;
        Design::of_part(rows.features(), moments, whole.n_rows, self.intercept, context)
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
        let remote = Asker::new(partitions, &summary, Some(moments), std::convert::identity);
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
        let question: Question = request.read()?;
        let rows = local.rows()?;
        question.answer(rows, &self.design_of_part(rows, &question.whole, &Context::new())?)
    }
}

impl Question {
    /// The answer of one partition's `rows` to [`best_constant_of_partitions`].
    pub fn answer_for_constant(self, rows: &Dataset<'_>) -> Result<State> {
        self.answer(rows, &bare_design(rows.n_rows())?)
    }

    fn answer(&self, rows: &Dataset, design: &Design) -> Result<State> {
        let &Self { ref whole, response, pass, ref point } = self;
        let problem = Problem {
            design,
            response,
            y: &targets(rows)?,
            weights: rows.weights(),
            total_weight: whole.weight,
            offsets: rows.offsets(),
            remote: None,
        };
        let needs_no_point =
            matches!(pass, Pass::LevelFractions | Pass::RowsOffBound(_) | Pass::TypicalOffset);
        require(needs_no_point || point.len() == problem.design.width(), "the point has another length")?;
        State::of(&match pass {
            Pass::Evaluate(hessian) => problem.sums(point, hessian),
            Pass::LevelFractions => problem.level_fractions(),
            Pass::RowsOffBound(bound) => separation::rows_off_bound(&problem, bound),
            Pass::Movements => separation::movements(&problem, point).to_vec(),
            Pass::VanishingMeans => {
                vec![f64::from(separation::reaches_bound(&problem, point, whole.target.mean()))]
            }
            Pass::DispersionSlope(alpha) => {
                vec![dispersion::total_slope(&problem, &dispersion::means(&problem, point), alpha)]
            }
            Pass::TypicalOffset => {
                let offsets = rows.offsets().unwrap_or(&[0.0]);
                vec![typical_offset(offsets, None, response.link), rows.n_rows() as f64]
            }
            Pass::Pearson => vec![evidence::pearson_sum(&problem, &problem.scores(point))],
            Pass::Saturated { variance, frequency_weights } => {
                vec![evidence::saturated_sum(&problem, variance, frequency_weights)]
            }
        })
    }
}
