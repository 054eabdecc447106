//! The rounds of boosting, without any rows.

use std::sync::Arc;

use ml_core::internal::group_effects::GroupSums;
use ml_core::{Context, Dataset, Error, Result, Task};
use ml_partition::{Partitions, Summary, garbled};

use super::{Counter, Order, Whole};
use crate::boosting::bins::{BinnedColumn, Bins, Codes, MAX_CATEGORIES, edges, heaviest};
use crate::boosting::booster::{check_targets, finite};
use crate::boosting::bundles::Binned;
use crate::boosting::categories::Supports;
use crate::boosting::grower::Grower;
use crate::boosting::histogram::Units;
use crate::boosting::limits::Limits;
use crate::boosting::loss::Objective;
use crate::boosting::model::Learned;
use crate::boosting::{GradientBoosting, GradientBoostingModel, Loss, leaf_weights};
use crate::size;

/// With no more distinct values than this in any partition, a column has the bins that one process would give it.
const SKETCH_RUNS: usize = 4096;

fn choose_bins(settings: &GradientBoosting, partitions: &Partitions, summary: &Summary) -> Result<Vec<Bins>> {
    let schema = partitions.outline().features().schema();
    let numeric = (0..schema.n_columns()).filter(|&j| schema.categories(j).is_none());
    let wanted = Vec::from_iter(numeric.map(|j| (j, [f64::MIN, f64::MAX])));
    let mut sketches = partitions.sketches(SKETCH_RUNS, &wanted)?.into_iter();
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
    } else if settings.early_stopping {
        return Err(Error::setting("early_stopping", true, "false on partitions"));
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
    partitions.weigh_classes(&settings.class_weight)?;
    let summary = partitions.summary()?;
    let n = summary.n_rows;
    check_targets(objective.loss, summary.target.n_nonzero() == 0)?;
    let present = summary.present_codes();
    let baseline = baseline(&objective, &summary, &present);
    let is_weighted = summary.least_weight != summary.greatest_weight;
    let bins = choose_bins(settings, partitions, &summary)?;
    partitions.tell(&Order::Bin(Whole {
        bins: bins.clone(),
        loss: objective.loss,
        present: present.clone(),
        baseline: baseline.clone(),
        mean_weight: is_weighted.then(|| summary.mean_weight()),
        seed: context.seed(),
    }))?;

    let columns = bins.into_iter().map(|bins| BinnedColumn { codes: Codes::new(&bins, &[]), bins });
    let binned = Arc::new(Binned::new(columns.collect(), 0));
    let categorical = outline.features().schema().categorical_columns();
    let sizes_of = |j: usize| (j, summary.categories[j].counts.iter().map(|&count| count as usize).collect());
    let supports = Supports::of_sizes(categorical.map(sizes_of));
    let mut limits = Limits::new(settings, &objective, &baseline, n, summary.mean_weight());
    let _memory = limits.reserve_histograms(settings, &binned, n, context)?;
    let draws = settings.max_features.of(outline.n_columns())?;
    let mut grower = Grower::without_rows(settings, &binned, draws, context.rng(0));
    let rounds = if present.len() == 1 { 0 } else { settings.rounds };
    let mut learned = Learned {
        schema: outline.features().schema().clone(),
        output: outline.output(),
        loss: objective.loss,
        present,
        baseline,
        trees: Vec::new(),
        gains: vec![0.0; outline.n_columns()],
        training_loss: Vec::new(),
        report: None,
    };
    let mut all_weights = Vec::new();
    let mut tree_memory = None;
    for round in 0..=rounds {
        let sizes = partitions.sum(&Order::Sizes, 3)?;
        learned.training_loss.push(if rounds == 0 { 0.0 } else { finite(sizes[0], round)? / n as f64 });
        context.progress("round", round, rounds, learned.training_loss.last().copied())?;
        if round == rounds {
            break;
        }
        let units = Units::new(n).for_sums(finite(sizes[1], round)?, finite(sizes[2], round)?);
        for score in 0..learned.baseline.len() {
            let ratios = variance_ratios(partitions, &binned, score, supports.adaptive_columns().collect())?;
            let rules = limits.rules(settings, units, supports.given(&binned, ratios, limits.min_rows));
            let (mut counter, root) = Counter::start(partitions, &binned, score, units)?;
            let grown = grower.grow_remotely(root, &mut counter, &objective, &rules)?;
            all_weights.push(leaf_weights::of_tree(
                &grown,
                is_weighted.then(|| counter.leaf_weights()).transpose()?,
            ));
            grown.steps.iter().try_for_each(|&step| finite(step, round + 1).map(drop))?;
            counter.finish(&grown.steps)?;
            grown.divisions.iter().for_each(|division| learned.gains[division.column] += division.gain);
            learned.trees.push(grown.tree);
        }
        limits.relax(settings, &learned.gains);
        if tree_memory.is_none() {
            let bytes = learned.trees.iter().map(|tree| size::tree_bytes(tree.n_nodes())).sum();
            tree_memory = Some(size::reserve("rounds", rounds, bytes, context)?);
        }
    }
    Ok(GradientBoostingModel::new(learned, all_weights))
}
