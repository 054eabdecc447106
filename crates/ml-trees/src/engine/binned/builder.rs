//! Growing one tree depth first.

use ml_core::internal::linalg::prefetch;

use super::BinnedGrower;
use super::impurity::Impurity;
use super::lanes::Lanes;
use super::partition::{Neighbour, partition};
use super::search::Searcher;
use super::table::{NO_CODE, Sample};
use crate::engine::limits::Limits;
use crate::engine::{LeafWeights, Tree, midpoint, normalized};

/// A node whose threshold has yet to be read.
struct Unread {
    node: usize,
    column: usize,
    neighbours: [Neighbour; 2],
}

/// Thresholds are read so many at a time, by when their values have been prefetched.
const UNREAD_BATCH: usize = 64;

/// Returns the tree, its importances and its leaves' weights. In the limits, the samples together count as `size` rows.
#[inline(always)]
pub(super) fn grow<I: Impurity>(
    simd: impl Lanes,
    grower: &BinnedGrower,
    impurity: &mut I,
    mut samples: Vec<Sample<I::Target>>,
    size: usize,
    seed: u64,
) -> (Tree, Vec<f64>, LeafWeights) {
    let settings = &grower.ranked.settings;
    let row_weight = samples.iter().map(|sample| impurity.weight_of(sample)).sum::<f64>() / size as f64;
    let limits = Limits::by_weight(settings, row_weight, size, 1e-6);
    let min_split = limits.split.weight;
    let max_depth = settings.max_depth.unwrap_or(usize::MAX);
    let mut searcher = Searcher::new(grower, limits.leaf.weight as f32, seed);
    // The nodes of odd depths have their rows here.
    let mut spare = samples.clone();
    let mut sides = Vec::new();
    let mut tree = Tree::new(0.0);
    let mut gains = vec![0.0; grower.table.fields.len()];
    let mut unread = Vec::with_capacity(UNREAD_BATCH);
    let mut leaves = Vec::new();
    let mut stack = vec![(0, 0..samples.len(), 0)];
    while let Some((node, range, depth)) = stack.pop() {
        let (own, out) = if depth % 2 == 0 { (&samples, &mut spare) } else { (&spare, &mut samples) };
        let own = &own[range.clone()];
        let may_split = impurity.load(own).is_some_and(|weight| weight >= min_split) && depth < max_depth;
        let Some(split) =
            (if may_split { searcher.search(simd, impurity, own, range.clone()) } else { None })
        else {
            tree.set_number(node, impurity.leaf(own));
            leaves.push((node, own.iter().map(|sample| impurity.weight_of(sample)).sum()));
            continue;
        };
        let field = split.field;
        let column = field.column as usize;
        let (n_left, [low, high]) =
            partition(&grower.table, &split, own, &mut out[range.clone()], &mut sides);
        let has_missing = field.missing != NO_CODE
            && own.iter().any(|sample| grower.table.code(sample.start, &field) == field.missing);
        let parts_missing = low[1] == field.missing || high[1] == field.missing;
        // If the node has no missing values, later ones follow the heavier side.
        let gaps_right =
            if has_missing { parts_missing || field.rotation == 0 } else { !split.left_is_heavier };
        let first = tree.split_by_threshold(node, column, f64::MAX, gaps_right);
        if !parts_missing {
            let neighbours = [[low[0], low[1] - field.rotation], [high[0], high[1] - field.rotation]];
            for [start, rank] in neighbours {
                if let Some(value) = grower.stored_value(column, start, rank) {
                    prefetch(value);
                }
            }
            unread.push(Unread { node, column, neighbours });
            if unread.len() == UNREAD_BATCH {
                read_thresholds(grower, &mut unread, &mut tree);
            }
        }
        gains[column] += split.gain;
        // Missing values that are cut off alone take branch 1, whichever end they were at.
        let swap = usize::from(low[1] == field.missing);
        let middle = range.start + n_left;
        stack.push((first + 1 - swap, middle..range.end, depth + 1));
        stack.push((first + swap, range.start..middle, depth + 1));
    }
    read_thresholds(grower, &mut unread, &mut tree);
    tree.nodes.shrink_to_fit();
    let leaf_weights = LeafWeights::new(&tree, leaves);
    (tree, normalized(gains), leaf_weights)
}

fn read_thresholds(grower: &BinnedGrower, unread: &mut Vec<Unread>, tree: &mut Tree) {
    for Unread { node, column, neighbours: [low, high] } in unread.drain(..) {
        let value = |[start, rank]: Neighbour| match grower.stored_value(column, start, rank) {
            Some(&value) => value + 0.0,
            None => grower.ranked.read(start as usize / grower.table.stride, column) + 0.0,
        };
        tree.set_number(node, midpoint(value(low), value(high)));
    }
}
