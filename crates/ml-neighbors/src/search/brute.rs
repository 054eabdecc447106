//! Brute force: a tiled single-precision product rules out nearly every row, tile by tile.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use ml_core::internal::linalg::{PANEL_ROWS, Pairing, Panels, RowStore, power_of_two_near};
use ml_core::linalg::{dot, max_abs};
use ml_core::parallel::blocks;
use rayon::prelude::*;

use super::collector::Collector;
use super::regions::{Head, Region, arrange, head_of};
use super::sketch::{Sketcher, sample};

const SEGMENT_ROWS: usize = 256;
const REGION_ROWS: usize = 128;
/// Squares of sketches up to this size stay finite in `f32`. A query beyond it is compared with every row.
const MAX_SKETCH: f64 = 1e15;
/// Covers what underflows in `f32`.
const UNDERFLOW: f64 = 1e-30;

#[derive(Debug)]
pub(super) struct TiledScan {
    sketcher: Sketcher,
    /// Sketches are multiplied by this power of two, which undoes the smallness of data far from the origin.
    scale: f64,
    n_rows: usize,
    segments: Vec<Segment>,
    /// With a projection, the box of each segment, and its rows' part of the rounding error of a distance from it.
    regions: Vec<(Region, f64)>,
}

/// Some rows. Between segments a query's bound may tighten.
#[derive(Debug)]
struct Segment {
    rows: Vec<usize>,
    sketches: Panels<f32>,
    /// NaN in the padding, so that it passes no comparison.
    own_terms: Vec<f32>,
}

impl Segment {
    fn new(rows: Vec<usize>, sketches: &[f32], mut own_terms: Vec<f32>) -> Self {
        own_terms.resize(rows.len().next_multiple_of(PANEL_ROWS), f32::NAN);
        Self { sketches: Panels::new(sketches, sketches.len() / rows.len()), rows, own_terms }
    }

    /// Adds to the `queries` at `places`, whose factors are the rows of `left`, their candidates among these rows.
    fn screen(&self, left: &[f32], pairing: Pairing, places: &[usize], queries: &mut [Candidates]) {
        let own_terms = self.own_terms.as_chunks::<PANEL_ROWS>().0;
        self.sketches.pair(
            left,
            pairing,
            #[inline(always)]
            |i, first, values| {
                let query = &mut queries[places[i]];
                let own_terms = &own_terms[first / PANEL_ROWS];
                let threshold = query.threshold;
                let mut within = 0u32;
                if !values
                    .iter()
                    .zip(own_terms)
                    .fold(false, |any, (value, own)| any | (value + own <= threshold))
                {
                    return;
                }
                for lane in 0..PANEL_ROWS {
                    within |= u32::from(values[lane] + own_terms[lane] <= threshold) << lane;
                }
                while within != 0 {
                    let lane = within.trailing_zeros() as usize;
                    query.pending.push((values[lane] + own_terms[lane], self.rows[first + lane]));
                    within &= within - 1;
                }
            },
        );
    }
}

/// The state of one query.
struct Candidates {
    own_term: f64,
    /// A row is a candidate if its tile value plus its own term is at most this.
    threshold: f32,
    pending: Vec<(f32, usize)>,
}

impl TiledScan {
    pub(super) fn new(rows: &RowStore, sketcher: Sketcher) -> Self {
        let n_rows = rows.n_rows();
        // Points are at most 2 from the origin, so even the largest scale keeps every row's sketch in range.
        let spread = max_abs(&sketcher.centred(sample(n_rows, 64).iter().map(|&i| rows.row(i))));
        let scale = 1.0 / power_of_two_near(spread.max(1e-10));
        let mut scan = Self { sketcher, scale, n_rows, segments: Vec::new(), regions: Vec::new() };
        if scan.sketcher.projects() {
            (scan.segments, scan.regions) = scan.by_region(rows);
        } else {
            scan.segments = scan.in_row_order(rows);
        }
        scan
    }

    /// The sketches and own terms of a `run` of rows.
    fn sketch(&self, rows: &RowStore, run: Range<usize>) -> (Vec<f32>, Vec<f32>) {
        let mut sketches = self.sketcher.sketches(run.map(|i| rows.row(i)));
        sketches.iter_mut().for_each(|v| *v *= self.scale);
        let own_terms = sketches.chunks(self.sketcher.width()).map(|s| self.sketcher.own_term(s) as f32);
        (sketches.iter().map(|&v| v as f32).collect(), own_terms.collect())
    }

    fn in_row_order(&self, rows: &RowStore) -> Vec<Segment> {
        // Until a query has a bound every row is a candidate, so the first segments are short.
        let [short, longer] = [PANEL_ROWS, 4 * PANEL_ROWS].map(|end| end.min(self.n_rows));
        let runs = blocks(0..short, short).chain(blocks(short..longer, longer));
        let runs: Vec<_> = runs.chain(blocks(longer..self.n_rows, SEGMENT_ROWS)).collect();
        let segment = |run: Range<usize>| {
            let (sketches, own_terms) = self.sketch(rows, run.clone());
            Segment::new(run.collect(), &sketches, own_terms)
        };
        runs.into_par_iter().map(segment).collect()
    }

    fn by_region(&self, rows: &RowStore) -> (Vec<Segment>, Vec<(Region, f64)>) {
        let width = self.sketcher.width();
        let runs = Vec::from_iter(blocks(0..self.n_rows, SEGMENT_ROWS));
        let sketched: Vec<_> = runs.into_par_iter().map(|run| self.sketch(rows, run)).collect();
        let sketch_of = |row: usize| &sketched[row / SEGMENT_ROWS].0[row % SEGMENT_ROWS * width..][..width];
        let own_term_of = |row: usize| sketched[row / SEGMENT_ROWS].1[row % SEGMENT_ROWS];
        let heads = Vec::from_iter((0..self.n_rows).map(|row| head_of(sketch_of(row))));
        let mut order = Vec::from_iter(0..self.n_rows);
        arrange(&mut order, &heads, REGION_ROWS);
        let cell = |members: &[usize]| {
            let sketches = Vec::from_iter(members.iter().map(|&row| sketch_of(row))).concat();
            let own_terms = Vec::from_iter(members.iter().map(|&row| own_term_of(row)));
            let error =
                self.sketcher.relative_error() * f64::from(own_terms.iter().copied().fold(0.0, f32::max));
            let region = Region::around(&Vec::from_iter(members.iter().map(|&row| heads[row])));
            (Segment::new(members.to_vec(), &sketches, own_terms), (region, error))
        };
        order.par_chunks(REGION_ROWS).map(cell).unzip()
    }

    pub(super) fn has_regions(&self) -> bool {
        !self.regions.is_empty()
    }

    fn threshold(&self, own_term: f64, collector: &Collector<'_>) -> f32 {
        let squared = self.sketcher.proxy.pairing == Pairing::SquaredDifference;
        let limit =
            self.sketcher.proxy.limit(collector.bound().distance) * self.scale.powi(1 + i32::from(squared));
        ((limit + UNDERFLOW - own_term) as f32).next_up()
    }

    pub(super) fn search(&self, collectors: &mut [Collector<'_>]) {
        let width = self.sketcher.width();
        let mut sketches = self.sketcher.sketches(collectors.iter().map(|collector| collector.query));
        let mut queries = Vec::with_capacity(collectors.len());
        for (sketch, collector) in sketches.chunks_mut(width).zip(&mut *collectors) {
            sketch.iter_mut().for_each(|v| *v *= self.scale);
            let own_term = self.sketcher.own_term(sketch);
            let mut threshold = f32::NAN;
            if max_abs(sketch) <= MAX_SKETCH {
                threshold = self.threshold(own_term, collector);
            } else {
                collector.scan(0..self.n_rows);
            }
            queries.push(Candidates { own_term, threshold, pending: Vec::new() });
        }
        if self.has_regions() {
            self.search_regions(&sketches, &mut queries, collectors);
        } else {
            self.search_all(&sketches, &mut queries, collectors);
        }
        self.measure_where(&mut queries, collectors, None);
    }

    fn search_all(&self, sketches: &[f64], queries: &mut [Candidates], collectors: &mut [Collector<'_>]) {
        const BATCH: usize = 16;
        let squared = self.sketcher.proxy.pairing == Pairing::SquaredDifference;
        let (pairing, factor) =
            if squared { (Pairing::Dot, -2.0) } else { (self.sketcher.proxy.pairing, 1.0) };
        let left: Vec<f32> = sketches.iter().map(|v| (factor * v) as f32).collect();
        let everyone = Vec::from_iter(0..queries.len());
        for segment in &self.segments {
            segment.screen(&left, pairing, &everyone, queries);
            self.measure_where(queries, collectors, Some(BATCH));
        }
    }

    /// Each query gets a bound from the segment nearest to it, and then meets only those whose boxes are within that.
    fn search_regions(&self, sketches: &[f64], queries: &mut [Candidates], collectors: &mut [Collector<'_>]) {
        // A projection's bound is loose, so it pays to gather candidates and measure the best of them first.
        const BATCH: usize = 256;
        let width = self.sketcher.width();
        let rounded: Vec<f32> = sketches.iter().map(|&v| v as f32).collect();
        let heads: Vec<Head> = rounded.chunks(width).map(head_of).collect();
        let squares: Vec<f64> = sketches.chunks(width).map(|sketch| dot(sketch, sketch)).collect();
        let nearest_region = |head: &Head| {
            let distances = self.regions.iter().map(|(region, _)| region.squared_distance_to_centre(head));
            distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(s, _)| s)
        };
        let homes: Vec<usize> = heads.iter().map(nearest_region).collect();
        let mut left = Vec::new();
        let mut screen = |segment: &Segment, places: Vec<usize>, queries: &mut [Candidates]| {
            left.clear();
            places.iter().for_each(|&i| left.extend(rounded[i * width..][..width].iter().map(|v| -2.0 * v)));
            segment.screen(&left, Pairing::Dot, &places, queries);
        };
        for (i, &home) in homes.iter().enumerate() {
            screen(&self.segments[home], vec![i], queries);
        }
        self.measure_where(queries, collectors, None);
        for (s, (segment, (region, error))) in self.segments.iter().zip(&self.regions).enumerate() {
            // The threshold plus the query's square is the limit plus the query's part of the rounding error.
            let reaches = |&i: &usize| {
                let limit = f64::from(queries[i].threshold) + squares[i] + error;
                homes[i] != s && f64::from(region.squared_distance(&heads[i])) <= limit
            };
            screen(segment, (0..queries.len()).filter(reaches).collect(), queries);
            self.measure_where(queries, collectors, Some(BATCH));
        }
    }

    /// Measures the candidates of each query that has a `batch` more than it keeps, or of every query.
    fn measure_where(
        &self,
        queries: &mut [Candidates],
        collectors: &mut [Collector<'_>],
        batch: Option<usize>,
    ) {
        for (query, collector) in queries.iter_mut().zip(collectors) {
            if batch.is_none_or(|batch| query.pending.len() >= batch + collector.count().min(4096)) {
                self.measure_pending(query, collector);
            }
        }
    }

    /// Measures pending candidates in the order of their bounds, until the rest are ruled out.
    fn measure_pending(&self, query: &mut Candidates, collector: &mut Collector<'_>) {
        let rank = |value: f32| value.to_bits() as i32 ^ ((value.to_bits() as i32 >> 31) & i32::MAX);
        let mut queue: BinaryHeap<_> = query
            .pending
            .iter()
            .enumerate()
            .map(|(at, &(value, _))| Reverse((rank(value), at as u32)))
            .collect();
        while let Some((value, row)) = queue.pop().map(|Reverse((_, at))| query.pending[at as usize]) {
            if value > query.threshold {
                break;
            } else if collector.offer(row) {
                query.threshold = self.threshold(query.own_term, collector);
            }
        }
        query.pending.clear();
    }
}
