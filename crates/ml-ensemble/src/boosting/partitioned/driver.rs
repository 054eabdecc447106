//! The rounds of boosting, without any rows.

use std::sync::Arc;

use ml_core::internal::group_effects::GroupSums;
use ml_core::{Context, Dataset, Error, Result, Task};
use ml_linear::internal::family::best_constant_of_partitions;
use ml_partition::{Partitions, Summary, garbled};

use super::{Counter, Order, Whole};
use crate::boosting::bins::{BinnedColumn, Bins, Codes, MAX_CATEGORIES, edges, heaviest};
use crate::boosting::booster::check_targets;
use crate::boosting::bundles::Binned;
use crate::boosting::categories::Supports;
use crate::boosting::grower::Grower;
use crate::boosting::limits::Limits;
use crate::boosting::loss::Objective;
use crate::boosting::record::{Record, Rounds, finite};
use crate::boosting::{GradientBoosting, GradientBoostingModel, Loss, leaf_weights};

struct Driver<'a, 'e> {
    settings: &'a GradientBoosting,
    partitions: &'a Partitions<'e>,
    binned: Arc<Binned>,
    grower: Grower,
    objective: Objective,
    supports: Supports,
    limits: Limits,
    record: Record,
    is_weighted: bool,
    /// The weighted sum of the losses of the validation rows, and their weight.
    validation: [f64; 2],
}

fn choose_bins(settings: &GradientBoosting, partitions: &Partitions, summary: &Summary) -> Result<Vec<Bins>> {
    let schema = partitions.outline().features().schema();
    let numeric = (0..schema.n_columns()).filter(|&j| schema.categories(j).is_none());
    let wanted = Vec::from_iter(numeric.map(|j| (j, [f64::MIN, f64::MAX])));
    let mut sketches = partitions.sketches(&wanted)?.into_iter();
    let ignores_noise = summary.columns.iter().any(|own| !own.is_constant());
    let of_column = |j: usize| {
        if schema.categories(j).is_some() {
            let pairs =
                summary.categories[j].weights.iter().enumerate().map(|(code, &own)| [code as f64, own]);
            return Bins::Categories(heaviest(pairs.filter(|pair| pair[1] > 0.0).collect(), MAX_CATEGORIES));
        }
        let sketch = sketches.next().filter(|_| !(ignores_noise && summary.columns[j].is_constant()));
        let pairs = sketch.unwrap_or_default().pairs();
        let tally = (pairs.len(), pairs.iter().map(|pair| pair[1]).sum());
        Bins::Edges(edges(pairs.into_iter(), tally, settings.max_bins))
    };
    Ok((0..schema.n_columns()).map(of_column).collect())
}

fn objective(settings: &GradientBoosting, outline: &Dataset) -> Result<Objective> {
    let usual = if outline.task() == Task::Classify { Loss::LogLoss } else { Loss::SquaredError };
    let objective = Objective::new(settings.loss.unwrap_or(usual), settings.quantile, settings.power);
    if objective.searches_line() {
        let must_be = "squared-error, log-loss, poisson, gamma or tweedie on partitions";
        return Err(Error::setting("loss", objective.loss, must_be));
    }
    Ok(objective)
}

/// The best constant scores, from a row for each class or one for the mean.
fn baseline(objective: &Objective, summary: &Summary, present: &[u32]) -> Vec<f64> {
    if present.is_empty() {
        return objective.baseline(&[summary.target.mean()], &[1.0], 0);
    }
    let positions = Vec::from_iter((0..present.len()).map(|k| k as f64));
    let weights = present.iter().map(|&code| summary.class_weights[code as usize] / summary.mean_weight());
    objective.baseline(&positions, &Vec::from_iter(weights), present.len())
}

/// The variance ratio of the gradients in each of `columns`.
fn variance_ratios(
    partitions: &Partitions,
    binned: &Binned,
    score: usize,
    columns: Vec<usize>,
) -> Result<Vec<f64>> {
    if columns.is_empty() {
        return Ok(Vec::new());
    }
    let parts: Vec<Vec<GroupSums>> = partitions.ask(&Order::GroupSums { score, columns: columns.clone() })?;
    let ratio = |(k, &j): (usize, &usize)| {
        let empty = GroupSums::new(binned.spans[j].len());
        let sums = parts.iter().try_fold(empty, |sums, part| sums.merge(part.get(k)?));
        Ok(sums.ok_or_else(|| garbled("the sums do not suit the categories"))?.variance_ratio())
    };
    columns.iter().enumerate().map(ratio).collect()
}

pub(super) fn fit(
    settings: &GradientBoosting,
    partitions: &Partitions,
    context: &Context,
) -> Result<GradientBoostingModel> {
    let outline = settings.admit(partitions.outline())?;
    let objective = objective(settings, &outline)?;
    if settings.early_stopping {
        partitions.hold_out(settings.validation_fraction, context)?;
    }
    partitions.weigh_classes(&settings.class_weight)?;
    let summary = partitions.summary()?;
    let n = summary.n_rows;
    check_targets(objective.loss, summary.target.n_nonzero() == 0)?;
    let present = summary.present_codes();
    let mut baseline = baseline(&objective, &summary, &present);
    let limits = Limits::new(settings, &objective, &baseline, n, summary.mean_weight());
    if outline.offsets().is_some() {
        baseline =
            vec![best_constant_of_partitions(partitions, objective.response(), Order::Constant)?.score];
    }
    let is_weighted = summary.least_weight != summary.greatest_weight;
    let bins = choose_bins(settings, partitions, &summary)?;
    partitions.tell(&Order::Bin(Whole {
        bins: bins.clone(),
        loss: objective.loss,
        present: present.clone(),
        baseline: baseline.clone(),
        mean_weight: summary.mean_weight(),
        is_weighted,
        seed: context.seed(),
    }))?;

    let columns = bins.into_iter().map(|bins| BinnedColumn { codes: Codes::new(&bins, &[]), bins });
    let binned = Arc::new(Binned::new(columns.collect(), 0));
    let categorical = outline.features().schema().categorical_columns();
    let sizes_of = |j: usize| (j, summary.categories[j].counts.iter().map(|&count| count as usize).collect());
    let _memory = limits.reserve_histograms(settings, &binned, n, context)?;
    let draws = settings.max_features.of(outline.n_columns())?;
    let mut driver = Driver {
        settings,
        partitions,
        grower: Grower::without_rows(settings, &binned, draws, context.rng(0)),
        binned,
        supports: Supports::of_sizes(categorical.map(sizes_of)),
        limits,
        record: Record::new(settings, &outline, n, objective.loss, present, baseline),
        objective,
        is_weighted,
        validation: [0.0; 2],
    };
    driver.differentiate()?;
    let report = settings.boost(&mut driver, context)?;
    driver.record.into_model(report)
}

impl Driver<'_, '_> {
    fn differentiate(&mut self) -> Result<()> {
        let sums = self.partitions.sum(&Order::Sizes, 5)?;
        self.validation = [sums[3], sums[4]];
        self.record.note_derivatives([sums[0], sums[1], sums[2]])
    }
}

impl Rounds for Driver<'_, '_> {
    fn record(&mut self) -> &mut Record {
        &mut self.record
    }

    fn validation_loss(&mut self) -> Result<Option<f64>> {
        let [loss, weight] = self.validation;
        if !self.settings.early_stopping {
            Ok(None)
        } else if weight > 0.0 {
            finite(loss / weight, self.record.n_rounds()).map(Some)
        } else {
            Err(Error::data("no row that is held out has a class that training has; give more rows"))
        }
    }

    fn run_round(&mut self) -> Result<()> {
        let Self { settings, partitions, binned, supports, limits, record, .. } = self;
        let round = record.n_rounds() + 1;
        for score in 0..record.n_scores() {
            let ratios = variance_ratios(partitions, binned, score, supports.adaptive_columns().collect())?;
            let rules = limits.rules(settings, record.units, supports.given(binned, ratios, limits.min_rows));
            let (mut counter, root) = Counter::start(partitions, binned, score, record.units)?;
            let grown = self.grower.grow_remotely(root, &mut counter, &self.objective, &rules)?;
            let weights =
                leaf_weights::of_tree(&grown, self.is_weighted.then(|| counter.leaf_weights()).transpose()?);
            grown.steps.iter().try_for_each(|&step| finite(step, round).map(drop))?;
            counter.finish(&grown.steps)?;
            record.add(grown, weights);
        }
        limits.relax(settings, &record.learned.gains);
        self.differentiate()
    }
}
