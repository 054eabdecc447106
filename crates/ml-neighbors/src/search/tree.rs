//! A k-d tree with a tight box around every node, and leaves that are panels of the pairwise product.

use ml_core::linalg::{PANEL_ROWS, Pairing, Panels, RowStore};
use rayon::prelude::*;

use super::collector::Collector;
use super::proxy::Proxy;

const LEAF_ROWS: usize = PANEL_ROWS;
/// The column to split is the widest in a sample of this many of the node's rows.
const SAMPLED_ROWS: usize = 24;
const PARALLEL_ROWS: usize = 4096;

/// The node over leaves a..b splits at their middle m. Nodes are numbered in order: leaf l is 2l, that node 2m − 1.
#[derive(Debug)]
pub(super) struct Tree {
    proxy: Proxy,
    n_columns: usize,
    /// The rows, leaf after leaf.
    order: Vec<usize>,
    leaves: Vec<Panels<f64>>,
    /// The lowest and then the highest coordinates of each node.
    boxes: Vec<f64>,
    first_rows: Vec<usize>,
}

/// The leaves under a node.
#[derive(Clone, Copy)]
struct Span(usize, usize);

impl Span {
    #[inline(always)]
    fn halves(self) -> Option<[Self; 2]> {
        let middle = self.0.midpoint(self.1);
        (middle > self.0).then_some([Self(self.0, middle), Self(middle, self.1)])
    }

    #[inline(always)]
    fn node(self) -> usize {
        self.halves().map_or(2 * self.0, |[low, _]| 2 * low.1 - 1)
    }
}

/// Arranges `entries`, which pair scratch space with rows, so that each run of a leaf's length lies close together.
fn arrange(entries: &mut [(f64, usize)], points: &[f64], d: usize) {
    let Some([low_half, _]) = Span(0, entries.len().div_ceil(LEAF_ROWS)).halves() else { return };
    let (mut low, mut high) = (vec![f64::INFINITY; d], vec![f64::NEG_INFINITY; d]);
    for &(_, row) in entries.iter().step_by(entries.len() / SAMPLED_ROWS) {
        widen(&mut low, &mut high, &points[row * d..][..d], &points[row * d..][..d]);
    }
    high.iter_mut().zip(&low).for_each(|(high, low)| *high -= low);
    let column = ml_core::linalg::argmax(&high);
    entries.iter_mut().for_each(|(key, row)| *key = points[*row * d + column]);
    let (cut, parallel) = (low_half.1 * LEAF_ROWS, entries.len() >= PARALLEL_ROWS);
    entries.select_nth_unstable_by(cut, |a, b| a.0.total_cmp(&b.0));
    let (first, second) = entries.split_at_mut(cut);
    if parallel {
        rayon::join(|| arrange(first, points, d), || arrange(second, points, d));
    } else {
        arrange(first, points, d);
        arrange(second, points, d);
    }
}

#[inline]
fn widen(low: &mut [f64], high: &mut [f64], other_low: &[f64], other_high: &[f64]) {
    low.iter_mut().zip(other_low).for_each(|(low, &v)| *low = if v < *low { v } else { *low });
    high.iter_mut().zip(other_high).for_each(|(high, &v)| *high = if v > *high { v } else { *high });
}

impl Tree {
    /// A tree over the dense `rows`, of which there is at least one.
    pub(super) fn new(rows: &RowStore, proxy: Proxy) -> Self {
        let (n, d) = (rows.n_rows(), rows.n_columns());
        let mut points = vec![0.0; n * d];
        points
            .par_chunks_mut(d)
            .enumerate()
            .with_min_len(PARALLEL_ROWS)
            .for_each(|(i, out)| proxy.write_point(rows.row(i), out));
        let mut entries: Vec<(f64, usize)> = (0..n).map(|row| (0.0, row)).collect();
        arrange(&mut entries, &points, d);
        let order: Vec<usize> = entries.into_iter().map(|(_, row)| row).collect();

        let n_nodes = 2 * n.div_ceil(LEAF_ROWS) - 1;
        let mut boxes = [vec![f64::INFINITY; d], vec![f64::NEG_INFINITY; d]].concat().repeat(n_nodes);
        let leaf = |gathered: &mut Vec<f64>, (members, bounds): (&[usize], &mut [f64])| {
            let (low, high) = bounds[..2 * d].split_at_mut(d);
            gathered.clear();
            for point in members.iter().map(|&row| &points[row * d..][..d]) {
                widen(low, high, point, point);
                gathered.extend_from_slice(point);
            }
            Panels::new(gathered, d)
        };
        let leaves =
            order.par_chunks(LEAF_ROWS).zip(boxes.par_chunks_mut(4 * d)).map_init(Vec::new, leaf).collect();
        let mut tree = Self { proxy, n_columns: d, order, leaves, boxes, first_rows: vec![0; n_nodes] };
        tree.enclose(tree.root(), &mut Vec::new());
        tree
    }

    fn root(&self) -> Span {
        Span(0, self.leaves.len())
    }

    fn members(&self, leaf: usize) -> &[usize] {
        &self.order[leaf * LEAF_ROWS..][..self.leaves[leaf].n_rows()]
    }

    /// Fills in the boxes and first rows from the leaves up.
    fn enclose(&mut self, span: Span, scratch: &mut Vec<f64>) {
        let (d, node) = (self.n_columns, span.node());
        let Some(halves) = span.halves() else {
            self.first_rows[node] = self.members(span.0).iter().copied().min().unwrap_or(0);
            return;
        };
        for half in halves {
            self.enclose(half, scratch);
            scratch.clear();
            scratch.extend_from_slice(&self.boxes[half.node() * 2 * d..][..2 * d]);
            let (low, high) = self.boxes[node * 2 * d..][..2 * d].split_at_mut(d);
            widen(low, high, &scratch[..d], &scratch[d..]);
        }
        self.first_rows[node] = self.first_rows[halves[0].node()].min(self.first_rows[halves[1].node()]);
    }

    /// The pairing of `point` with the nearest corner or face of a node's box.
    #[inline(always)]
    fn gap(&self, span: Span, point: &[f64]) -> f64 {
        let (low, high) =
            self.boxes[span.node() * 2 * point.len()..][..2 * point.len()].split_at(point.len());
        let larger = |a: f64, b: f64| if a > b { a } else { b };
        let outside =
            point.iter().zip(low).zip(high).map(|((v, low), high)| larger(larger(low - v, v - high), 0.0));
        match self.proxy.pairing {
            Pairing::SquaredDifference => outside.map(|gap| gap * gap).sum(),
            Pairing::AbsoluteDifference => outside.sum(),
            _ => outside.fold(0.0, larger),
        }
    }

    pub(super) fn search(&self, collectors: &mut [Collector<'_>]) {
        let (mut point, mut stack) = (vec![0.0; self.n_columns], Vec::new());
        for collector in collectors {
            self.proxy.write_point(collector.query, &mut point);
            let mut limit = self.proxy.limit(collector.bound().distance);
            stack.push((0.0, self.root()));
            while let Some((gap, span)) = stack.pop() {
                // Among any number of exact copies of the query, only earlier rows can still win.
                let bound = collector.bound();
                if gap > limit || (bound.distance == 0.0 && self.first_rows[span.node()] > bound.row) {
                    continue;
                }
                if let Some(halves) = span.halves() {
                    let [low, high] = halves.map(|half| (self.gap(half, &point), half));
                    stack.extend(if low.0 <= high.0 { [high, low] } else { [low, high] });
                } else {
                    self.search_leaf(span.0, &point, &mut limit, collector);
                }
            }
        }
    }

    /// Offers the leaf's rows that are within `limit`, the most promising first.
    #[inline]
    fn search_leaf(&self, leaf: usize, point: &[f64], limit: &mut f64, collector: &mut Collector<'_>) {
        let (members, mut keys, mut within) = (self.members(leaf), [0.0; LEAF_ROWS], 0u32);
        self.leaves[leaf].pair(
            point,
            self.proxy.pairing,
            #[inline(always)]
            |_, _, values| {
                keys = *values;
                for (lane, value) in values.iter().enumerate() {
                    within |= u32::from(*value <= *limit) << lane;
                }
            },
        );
        collector.work += members.len();
        within &= u32::MAX >> (LEAF_ROWS - members.len());
        // Keys are not negative, so their bits sort as they do. The lane replaces the lowest.
        let (mut ranked, mut count) = ([0u64; LEAF_ROWS], 0);
        while within != 0 {
            let lane = within.trailing_zeros() as usize;
            ranked[count] = (keys[lane].to_bits() & !(LEAF_ROWS as u64 - 1)) | lane as u64;
            (within, count) = (within & (within - 1), count + 1);
        }
        ranked[..count].sort_unstable();
        for lane in ranked[..count].iter().map(|&rank| rank as usize % LEAF_ROWS) {
            if keys[lane] <= *limit && collector.offer(members[lane]) {
                *limit = self.proxy.limit(collector.bound().distance);
            }
        }
    }
}
