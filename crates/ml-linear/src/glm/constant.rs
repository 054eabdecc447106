//! The null model: an intercept alone, with any offsets.

use ml_core::internal::linalg::{exp, sum_by, vectorize};
use ml_core::linalg::Moments;
use ml_core::{Context, Error, Features, Result};

use super::NAME;
use super::design::Design;
use super::newton::Newton;
use super::problem::{Problem, Unknowns};
use crate::family::{Family, Link, Response};
use crate::linear_map::overflow;

/// The score that, added to every row's offset, has the least deviance.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Constant {
    /// That score.
    pub score: f64,
    /// Half the weighted mean of the deviance there.
    pub loss: f64,
}

/// Refuses targets whose `mean` is at a bound of the family.
fn require_variation(response: Response, mean: f64) -> Result<()> {
    if response.is_bounded_by_zero() && (mean == 0.0 || (response.family == Family::Binomial && mean == 1.0))
    {
        let title = response.family.title();
        return Err(Error::data(format!(
            "every target is {mean}; the {title} family needs at least one other"
        )));
    }
    Ok(())
}

/// For targets `y` that the family can have.
pub fn best_constant(
    response: Response,
    y: &[f64],
    weights: Option<&[f64]>,
    offsets: Option<&[f64]>,
) -> Result<Constant> {
    let total_weight = weights.map_or(y.len() as f64, |weights| weights.iter().sum());
    let design = &bare_design(y.len())?;
    let problem = Problem { design, response, y, weights, total_weight, offsets, remote: None };
    let typical = offsets.map_or(0.0, |offsets| typical_offset(offsets, None, response.link));
    minimize(problem, Moments::of(y, weights).mean(), typical)
}

/// An intercept alone.
pub(super) fn bare_design(n_rows: usize) -> Result<Design<'static>> {
    Design::new(&Features::from_columns(n_rows, Vec::<Vec<f64>>::new())?, None, true, &Context::new())
}

/// For a `problem` of the [`bare_design`], from its `mean` target and its [`typical_offset`].
pub(super) fn minimize(problem: Problem, mean: f64, offset: f64) -> Result<Constant> {
    let response = problem.response;
    require_variation(response, mean)?;
    let link = response.link;
    let start = vec![link.score(mean) - offset];
    let at = problem.evaluate(&start, Some(problem.solver_hessian()));
    if !at.is_finite() {
        if link == response.family.links()[0] {
            return Err(overflow(NAME));
        }
        let name = link.name();
        return Err(Error::data(format!(
            "under the {name} `link` the mean target and the offsets give no valid start; choose another"
        )));
    }
    let newton = Newton { problem, unknowns: &Unknowns::unpenalized(vec![0]), tol: 1e-7, max_iter: 1000 };
    let solution = newton.minimize(start, at, &Context::new())?;
    Ok(Constant { score: solution.point[0], loss: solution.loss })
}

/// Under a log link it is the logarithm of the mean exposure, which makes the start exact for the Poisson family.
///
/// With `counts`, each offset is the typical one of so many rows.
pub(super) fn typical_offset(offsets: &[f64], counts: Option<&[f64]>, link: Link) -> f64 {
    let moments = Moments::of(offsets, counts);
    match link {
        Link::Log => {
            let top = moments.max();
            let total = vectorize(
                #[inline(always)]
                || {
                    sum_by(
                        offsets,
                        counts.unwrap_or(offsets),
                        #[inline(always)]
                        |offset, count| exp(offset - top) * if counts.is_some() { count } else { 1.0 },
                    )
                },
            );
            top + (total / moments.weight()).ln()
        }
        _ if link.is_unitless() => moments.mean(),
        // No score then falls below that of the mean target, so a positive mean stays positive.
        _ => moments.min(),
    }
}
