//! The encodings of rows that are spread over partitions.

use ml_core::internal::group_effects::GroupSums;
use ml_core::linalg::{Moments, axpy, dot};
use ml_core::settings::InRange;
use ml_core::{Context, Dataset, Fit, Matrix, Result};
use ml_partition::{FitPartitions, Local, Partitions, Request, State, Summary, garbled, require};
use serde::{Deserialize, Serialize};

use super::encoding::Encoding;
use super::independence::{factors, gram_matrix, omit_by_gram};
use super::shrinkage::{SWEEPS, groups, set_heights};
use super::{OneHot, OneHotModel};

type Columns = Vec<Vec<f64>>;

/// A linear model of the target's z-scores, on those of some numeric columns and on the categorical ones.
#[derive(Clone, Serialize, Deserialize)]
struct Backfit {
    mean_weight: f64,
    target: Moments,
    numbers: Vec<(usize, Moments)>,
    slopes: Vec<f64>,
    effects: Vec<Vec<f64>>,
}

#[derive(Serialize, Deserialize)]
enum Pass {
    /// For each numeric and categorical column, the value of each category, if it has only one.
    Recodings,
    Gram {
        numbers: Vec<(usize, Moments)>,
        encodings: Vec<Encoding>,
        size: usize,
    },
    /// The products of each number with the residuals, and then with each number.
    Products(Backfit),
    /// The residuals by the categories of one factor, without its own effects.
    Groups(Backfit, usize),
}

type Recodings = Vec<Vec<Option<Vec<Option<f64>>>>>;

fn z_scores(column: &[f64], moments: &Moments) -> Vec<f64> {
    column
        .iter()
        .map(|value| if value.is_nan() { 0.0 } else { (value - moments.mean()) / moments.sd() })
        .collect()
}

fn z_columns(rows: &Dataset, numbers: &[(usize, Moments)]) -> Result<Vec<Vec<f64>>> {
    require(numbers.iter().all(|own| own.0 < rows.n_columns()), "there is no such column")?;
    Ok(numbers.iter().map(|(j, moments)| z_scores(&rows.features().column(*j), moments)).collect())
}

/// The numeric columns that vary.
fn varying(outline: &Dataset, summary: &Summary) -> Vec<(usize, Moments)> {
    let all = summary.columns.iter().copied().enumerate();
    all.filter(|(j, own)| outline.features().schema().categories(*j).is_none() && own.sd() > 0.0).collect()
}

impl Backfit {
    /// The z-scores of the numbers, the weights, and the residuals with the effects of the factor `spared` left in.
    fn residuals(&self, rows: &Dataset, spared: Option<usize>) -> Result<(Columns, [Vec<f64>; 2])> {
        let numbers = z_columns(rows, &self.numbers)?;
        let mut residuals = z_scores(rows.values()?, &self.target);
        numbers.iter().zip(&self.slopes).for_each(|(column, slope)| axpy(-slope, column, &mut residuals));
        let factors = rows.features().schema().categorical_columns().zip(&self.effects).enumerate();
        for (_, (j, effects)) in factors.filter(|own| Some(own.0) != spared) {
            let (groups, count) = groups(rows.features(), j);
            require(effects.len() == count, "the effects do not suit the categories")?;
            residuals.iter_mut().zip(groups).for_each(|(residual, group)| *residual -= effects[group]);
        }
        let weight = |i: usize| rows.weights().map_or(1.0, |all| all[i]) / self.mean_weight;
        Ok((numbers, [(0..rows.n_rows()).map(weight).collect(), residuals]))
    }
}

/// As `shrinkage::variance_ratios`. A sweep takes a round for all the numbers, and one for each factor.
fn variance_ratios(partitions: &Partitions, summary: &Summary) -> Result<Vec<f64>> {
    let outline = partitions.outline();
    if outline.values().is_err() || summary.target.sd() == 0.0 {
        return Ok(Vec::new());
    }
    let x = outline.features();
    let numbers = varying(outline, summary);
    let d = numbers.len();
    let effects = Vec::from_iter(x.schema().categorical_columns().map(|j| vec![0.0; groups(x, j).1]));
    let mut ratios = vec![0.0; effects.len()];
    let mut fit = Backfit {
        mean_weight: summary.mean_weight(),
        target: summary.target,
        numbers,
        slopes: vec![0.0; d],
        effects,
    };
    for _ in 0..SWEEPS {
        let mut sums = partitions.sum(&Pass::Products(fit.clone()), d * (d + 1))?;
        let (with_residuals, products) = sums.split_at_mut(d);
        for j in 0..d {
            let step = with_residuals[j] / summary.n_rows as f64;
            fit.slopes[j] += step;
            axpy(-step, &products[j * d..][..d], with_residuals);
        }
        for (k, ratio) in ratios.iter_mut().enumerate() {
            let parts: Vec<GroupSums> = partitions.ask(&Pass::Groups(fit.clone(), k))?;
            let sums = parts.iter().try_fold(GroupSums::new(fit.effects[k].len()), GroupSums::merge);
            let sums = sums.ok_or_else(|| garbled("the sums do not suit the categories"))?;
            *ratio = sums.variance_ratio();
            fit.effects[k] = sums.effects(*ratio);
        }
    }
    Ok(ratios)
}

fn omit_dependent(partitions: &Partitions, summary: &Summary, encodings: &mut [Encoding]) -> Result<()> {
    let parts: Vec<Recodings> = partitions.ask(&Pass::Recodings)?;
    let determines = |j: usize, k: usize| {
        let mut known = Vec::new();
        parts.iter().all(|part| {
            let Some(Some(values)) = part.get(j).and_then(|by_factor| by_factor.get(k)) else { return false };
            known.resize(known.len().max(values.len()), None);
            known
                .iter_mut()
                .zip(values)
                .all(|(known, value)| value.is_none_or(|own| *known.get_or_insert(own) == own))
        })
    };
    let mut numbers = varying(partitions.outline(), summary);
    numbers.retain(|(j, own)| own.is_finite() && (0..encodings.len()).any(|k| determines(*j, k)));
    omit_by_gram(numbers.len(), encodings, |encodings, size| {
        let request = Pass::Gram { numbers, encodings: encodings.to_vec(), size };
        Matrix::new(size, size, partitions.sum(&request, size * size)?)
    })
}

impl FitPartitions for OneHot {
    fn fit_partitions(&self, partitions: &Partitions<'_>, _context: &Context<'_>) -> Result<OneHotModel> {
        self.check_ranges()?;
        let input = partitions.outline().admit("one-hot", &self.capabilities())?.features().schema().clone();
        let summary = partitions.summary()?;
        let totals = Vec::from_iter(input.categorical_columns().map(|j| &summary.categories[j]));
        let mut encodings = Vec::from_iter(totals.iter().map(|own| self.encoding(&own.counts, &own.weights)));
        if let Some(limit) = self.shrink_above {
            set_heights(&mut encodings, limit, || variance_ratios(partitions, &summary))?;
        }
        let weights = Vec::from_iter(totals.iter().map(|own| own.weights.clone()));
        self.model(input, encodings, &weights, |encodings| omit_dependent(partitions, &summary, encodings))
    }

    fn answer(&self, request: Request<'_>, local: &mut Local) -> Result<State> {
        let rows = local.rows()?;
        let x = rows.features();
        match request.read()? {
            Pass::Recodings => {
                let factors = Vec::from_iter(x.schema().categorical_columns().map(|j| groups(x, j)));
                let recodings: Recodings = x.map_columns(|j, column| {
                    let numeric = factors.iter().filter(|_| x.schema().categories(j).is_none());
                    numeric.map(|(groups, count)| value_by_group(groups, *count, column)).collect()
                });
                State::of(&recodings)
            }
            Pass::Gram { numbers, encodings, size } => {
                let width = 1 + numbers.len() + encodings.iter().map(Encoding::width).sum::<usize>();
                require(size == width, "the encodings have another width")?;
                let factors = factors(x, &encodings);
                State::of(&gram_matrix(x.n_rows(), size, &z_columns(rows, &numbers)?, &factors).into_vec())
            }
            Pass::Products(fit) => {
                let (numbers, [weights, residuals]) = fit.residuals(rows, None)?;
                let mut sums = Vec::new();
                for column in std::iter::once(&residuals).chain(&numbers) {
                    let weighted =
                        Vec::from_iter(column.iter().zip(&weights).map(|(value, weight)| value * weight));
                    sums.extend(numbers.iter().map(|other| dot(&weighted, other)));
                }
                State::of(&sums)
            }
            Pass::Groups(fit, k) => {
                let j = x
                    .schema()
                    .categorical_columns()
                    .nth(k)
                    .ok_or_else(|| garbled("there is no such column"))?;
                let (_, [weights, residuals]) = fit.residuals(rows, Some(k))?;
                let (groups, count) = groups(x, j);
                let mut sums = GroupSums::new(count);
                groups.iter().enumerate().for_each(|(i, &group)| sums.add(group, residuals[i], weights[i]));
                State::of(&sums)
            }
        }
    }
}

/// The one value of each of `count` groups but the last, which is that of the missing categories.
fn value_by_group(groups: &[usize], count: usize, column: &[f64]) -> Option<Vec<Option<f64>>> {
    let mut values = vec![None; count];
    let mut rows = groups.iter().zip(column).filter(|(group, _)| **group + 1 < count);
    rows.all(|(&group, &value)| *values[group].get_or_insert(value) == value).then_some(values)
}
