//! How the threads share a round: each takes a run of the rows of every tree, or whole trees of its own.

use std::sync::{Arc, Mutex, PoisonError};

use ml_core::{Context, Reservation, parallel};
use rayon::prelude::*;

use super::bundles::Binned;
use super::grower::Grower;
use super::scored::{CHUNK, OneScore, Scored};
use super::shard::Shard;
use super::siblings::{Listed, TablePool};
use super::{GradientBoosting, few_rows};

/// The fewest rows that are worth a thread of their own.
const SHARD_ROWS: usize = 8 * CHUNK;
/// The growers beyond the first may take this much memory, or a tenth of what the rows take if that is more.
const SPARE_BYTES: f64 = (4 << 20) as f64;
/// With this many trees for each thread, few threads are idle at the end of a round.
const TREES_PER_THREAD: usize = 4;

/// What is known of a fit before its first round.
pub(super) struct Outline {
    pub(super) n_scores: usize,
    /// How many columns each node draws.
    pub(super) draws: usize,
    pub(super) row_bytes: f64,
    /// Those of one tree.
    pub(super) histogram_bytes: f64,
}

/// One grower with a shard for each thread, or several with one shard each. The trees are the same.
///
/// The reservation is for the growers beyond the first.
pub(super) fn growers(
    settings: &GradientBoosting,
    binned: &Arc<Binned>,
    outline: &Outline,
    context: &Context,
) -> (Vec<Grower>, Reservation) {
    let n = binned.n_rows;
    let threads = rayon::current_num_threads();
    let n_shards = (n / SHARD_ROWS).clamp(1, threads);
    let keeps_histograms = !few_rows::suit(binned);
    let grower_bytes = outline.histogram_bytes + Shard::bytes(binned);
    let spare = SPARE_BYTES.max(outline.row_bytes / 10.0) / grower_bytes;
    let abreast = threads.min(outline.n_scores).min(1 + spare as usize);
    // Where nodes draw, each tree continues the random stream of the one before it.
    let are_independent = outline.draws == binned.columns.len() && !settings.random_thresholds;
    let is_quicker =
        abreast > n_shards || (abreast == threads && outline.n_scores >= TREES_PER_THREAD * threads);
    let extra = if are_independent && keeps_histograms && is_quicker { abreast - 1 } else { 0 };
    let memory = context.reserve_up_to(extra * grower_bytes as usize);
    let n_growers = 1 + memory.bytes() / grower_bytes as usize;
    let n_shards = if n_growers > 1 { 1 } else { n_shards };
    let ranges = Vec::from_iter(parallel::blocks(0..n, n.div_ceil(n_shards).next_multiple_of(CHUNK)));
    let grower = |_| Grower {
        settings: settings.clone(),
        shards: ranges.par_iter().map(|rows| Shard::new(binned, rows.clone())).collect(),
        binned: Arc::clone(binned),
        draws: outline.draws,
        rng: context.rng(0),
        keeps_histograms,
        uses_threads: n_growers < threads,
        idle_histograms: Vec::new(),
        most_listed: binned.most_rows_by_column(n_shards),
        listed: Listed::default(),
        tables: TablePool::default(),
    };
    ((0..n_growers).map(grower).collect(), memory)
}

/// The tree that `grow` gives for each score, in their order.
pub(super) fn grow_each<T: Send>(
    growers: &mut [Grower],
    scored: &mut Scored,
    grow: impl Fn(&mut Grower, OneScore) -> T + Sync,
) -> Vec<T> {
    let waiting = Mutex::new(scored.each_score().enumerate());
    let next = || waiting.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = |grower: &mut Grower| {
        Vec::from_iter(std::iter::from_fn(next).map(|(k, rows)| (k, grow(grower, rows))))
    };
    let mut trees: Vec<(usize, T)> = growers.par_iter_mut().flat_map_iter(work).collect();
    trees.sort_unstable_by_key(|tree| tree.0);
    trees.into_iter().map(|tree| tree.1).collect()
}
