//! Brute force over sparse rows, at the cost of the entries that they share with the query.

use ml_core::internal::linalg::{RowStore, SparsePanel};
use ml_core::parallel::blocks;
use rayon::prelude::*;

use super::collector::Collector;
use super::proxy::Proxy;

#[derive(Debug)]
pub(super) struct SparseScan {
    proxy: Proxy,
    blank: RowStore,
    segments: Vec<SparsePanel>,
}

impl SparseScan {
    const SEGMENT_ROWS: usize = 2048;

    pub(super) fn new(rows: &RowStore, proxy: Proxy) -> Self {
        let segment = |run: std::ops::Range<usize>| {
            let mut points = rows.blank();
            run.for_each(|i| points.push(proxy.point(rows.row(i))));
            SparsePanel::new(points, proxy.pairing)
        };
        let runs: Vec<_> = blocks(0..rows.n_rows(), Self::SEGMENT_ROWS).collect();
        Self { proxy, blank: rows.blank(), segments: runs.into_par_iter().map(segment).collect() }
    }

    pub(super) fn search(&self, collectors: &mut [Collector<'_>]) {
        let mut points = self.blank.clone();
        let mut values = vec![0.0; Self::SEGMENT_ROWS];
        collectors.iter().for_each(|collector| points.push(self.proxy.point(collector.query)));
        for (s, panel) in self.segments.iter().enumerate() {
            for (point, collector) in points.rows().zip(&mut *collectors) {
                panel.pair(point, &mut values);
                // The panel's own error is 10⁻⁹ per stored value, of which no row has more than there are columns.
                let allowance = 1.0 + 2e-9 * self.blank.n_columns() as f64;
                let mut limit = allowance * self.proxy.limit(collector.bound().distance);
                for (i, &value) in values[..panel.n_rows()].iter().enumerate() {
                    if value <= limit && collector.offer(s * Self::SEGMENT_ROWS + i) {
                        limit = allowance * self.proxy.limit(collector.bound().distance);
                    }
                }
            }
        }
    }
}
