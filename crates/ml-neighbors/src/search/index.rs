//! The stored rows, and the choice of a method for them.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ml_core::internal::linalg::{Pairing, RowStore};
use ml_core::linalg::max_abs;
use ml_core::parallel::{self, blocks};
use ml_core::persist::{Node, Persist, require};
use ml_core::{Context, Error, Features, Result, Schema, validate};
use rayon::prelude::*;

use super::brute::TiledScan;
use super::collector::{Collector, Request};
use super::proxy::Proxy;
use super::sketch::{Sketcher, sample};
use super::sparse::SparseScan;
use super::tree::Tree;
use super::{Method, Neighbor};
use crate::Distance;
use crate::distance::DistanceWire;

pub(super) const NAME: &str = "neighbour search";
const KIND: &str = "neighbor-index";
/// Beyond this many columns a tree is not tried.
const MAX_TREE_COLUMNS: usize = 32;
/// Up to this many, a tree over many rows nearly always wins.
const SURE_TREE_COLUMNS: usize = 9;

#[derive(Debug)]
enum Engine {
    Scan,
    Tree(Tree),
    TiledScan(TiledScan),
    SparseScan(SparseScan),
}

/// Rows prepared for exact search, made by [`NeighborSearch::index`](crate::NeighborSearch::index). Cheap to clone.
///
/// Neighbours come nearest first, and equally near ones in row order. Queries run in parallel, in blocks, and only
/// the results are kept.
#[derive(Clone, Debug)]
pub struct Index {
    schema: Schema,
    rows: Arc<RowStore>,
    distance: Distance,
    requested: Method,
    engine: Arc<Engine>,
}

/// The largest magnitude in `rows`, which is not finite if any value is not.
pub(super) fn magnitude(rows: &RowStore) -> f64 {
    max_abs(&rows.values().par_chunks(1 << 16).map(max_abs).collect::<Vec<_>>())
}

/// How many rows a query may meet in a tree's leaves in the time of the tiled product over all `n_rows`.
///
/// Measured on normal clouds. A leaf's rows get costlier as the tree outgrows the caches.
fn tree_budget(n_rows: usize) -> usize {
    (16 * n_rows.isqrt()).max(n_rows / 64)
}

impl Engine {
    fn choose(rows: &RowStore, magnitude: f64, distance: &Distance, method: Method) -> Result<Self> {
        let Some(proxy) = Proxy::new(distance, rows.n_columns(), magnitude) else {
            return match method {
                Method::KdTree => Err(Error::setting(
                    "method",
                    "a k-d tree",
                    format!("brute force for the {distance} distance"),
                )),
                _ => Ok(Self::Scan),
            };
        };
        if rows.is_sparse() {
            let by_shared_entries = proxy.pairing != Pairing::LargestDifference;
            return Ok(if by_shared_entries {
                Self::SparseScan(SparseScan::new(rows, proxy))
            } else {
                Self::Scan
            });
        }
        if method == Method::KdTree
            || (method == Method::Auto && Self::tree_is_worth_trying(rows, proxy, distance))
        {
            let tree = Self::Tree(Tree::new(rows, proxy));
            if method == Method::KdTree || tree.trial_work(rows, distance) <= tree_budget(rows.n_rows()) {
                return Ok(tree);
            }
        }
        // A row that a projection fails to rule out is fetched from memory, at the cost of about fifty.
        let projecting =
            Sketcher::projecting(rows, proxy).map(|sketcher| Self::TiledScan(TiledScan::new(rows, sketcher)));
        if let Some(engine) = projecting
            && engine.trial_work(rows, distance) <= rows.n_rows() / 50
        {
            return Ok(engine);
        }
        Ok(Self::TiledScan(TiledScan::new(rows, Sketcher::new(rows, proxy))))
    }

    /// Building a tree that is then given up is costly, so where that is likely an eighth of the rows go first.
    fn tree_is_worth_trying(rows: &RowStore, proxy: Proxy, distance: &Distance) -> bool {
        let n = rows.n_rows();
        let d = rows.n_columns();
        if d > MAX_TREE_COLUMNS || d <= SURE_TREE_COLUMNS || n < 16_384 {
            return d <= MAX_TREE_COLUMNS;
        }
        // Near the budget, eight times the rows about double the work.
        let few = rows.select(&sample(n, n / 8));
        Self::Tree(Tree::new(&few, proxy)).trial_work(&few, distance) <= tree_budget(n) / 2
    }

    /// The mean work of finding five neighbours for a few of the rows themselves.
    fn trial_work(&self, rows: &RowStore, distance: &Distance) -> usize {
        let collector = |i: usize| Collector::new(rows, distance, rows.row(i), Some(i), Request::nearest(5));
        let mut collectors: Vec<Collector> = sample(rows.n_rows(), 24).into_iter().map(collector).collect();
        self.search(rows, &mut collectors);
        collectors.iter().map(|collector| collector.work).sum::<usize>() / collectors.len()
    }

    fn search(&self, rows: &RowStore, collectors: &mut [Collector<'_>]) {
        match self {
            Self::Tree(tree) => super::walk::search(tree, collectors),
            Self::TiledScan(screen) => screen.search(collectors),
            Self::SparseScan(screen) => screen.search(collectors),
            Self::Scan => {
                for run in blocks(0..rows.n_rows(), 64) {
                    collectors.iter_mut().for_each(|collector| collector.scan(run.clone()));
                }
            }
        }
    }
}

impl Index {
    pub(super) fn new(
        schema: Schema,
        rows: RowStore,
        magnitude: f64,
        distance: Distance,
        requested: Method,
    ) -> Result<Self> {
        let engine = Arc::new(Engine::choose(&rows, magnitude, &distance, requested)?);
        Ok(Self { schema, rows: Arc::new(rows), distance, requested, engine })
    }

    /// The columns that queries must have.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The number of stored rows.
    pub fn n_rows(&self) -> usize {
        self.rows.n_rows()
    }

    /// The distance.
    pub fn metric(&self) -> &Distance {
        &self.distance
    }

    /// The method in use, which is never [`Method::Auto`].
    pub fn method(&self) -> Method {
        if matches!(*self.engine, Engine::Tree(_)) { Method::KdTree } else { Method::Brute }
    }

    /// The `k` nearest stored rows of each row of `queries`.
    pub fn nearest(&self, queries: &Features<'_>, k: usize) -> Result<Vec<Vec<Neighbor>>> {
        self.check_count(k, queries.n_rows(), self.n_rows())?;
        self.answer(NAME, queries, Request::nearest(k), |neighbors, out| out.push(neighbors))
    }

    /// The stored rows at a distance of at most `radius` from each row of `queries`.
    pub fn within(&self, queries: &Features<'_>, radius: f64) -> Result<Vec<Vec<Neighbor>>> {
        validate::non_negative("radius", radius)?;
        self.answer(NAME, queries, Request { count: usize::MAX, radius }, |neighbors, out| {
            out.push(neighbors)
        })
    }

    /// The `k` nearest other rows of each stored row. A copy of a row is another row.
    pub fn nearest_others(&self, k: usize) -> Result<Vec<Vec<Neighbor>>> {
        self.check_count(k, self.n_rows(), self.n_rows() - 1)?;
        self.map_others(&Context::new(), k, |_, neighbors| neighbors)
    }

    fn check_count(&self, k: usize, n_queries: usize, available: usize) -> Result<()> {
        if !(1..=available).contains(&k) {
            return Err(Error::setting(
                "k",
                k,
                format!("at least 1 and at most {available}, the number of rows to choose from"),
            ));
        }
        validate::matrix_size("the neighbours", n_queries, 2 * k, "search for fewer rows at a time").map(drop)
    }

    /// How many queries are answered together, for `count` neighbours each. Only the time depends on it.
    fn block_length(&self, n_queries: usize, count: usize) -> usize {
        let max_length = match &*self.engine {
            Engine::Tree(_) => (120_000 / count).clamp(240, 24_000),
            // Only about a third of the queries meet each segment.
            Engine::TiledScan(scan) if scan.has_regions() => 720,
            _ => 240,
        };
        n_queries.div_ceil(4 * rayon::current_num_threads()).next_multiple_of(24).min(max_length)
    }

    /// All that `each` appends to its second argument, given the neighbours of each query in turn.
    pub(crate) fn answer<T: Send>(
        &self,
        who: &str,
        queries: &Features<'_>,
        wanted: Request,
        each: impl Fn(Vec<Neighbor>, &mut Vec<T>) + Sync,
    ) -> Result<Vec<T>> {
        let x = self.schema.align(queries)?;
        let runs: Vec<_> = blocks(0..x.n_rows(), self.block_length(x.n_rows(), wanted.count)).collect();
        let outputs = parallel::try_map(runs.len(), |r| {
            let block = self.rows.read(&x, runs[r].clone());
            if !max_abs(block.values()).is_finite() {
                return Err(x.non_finite_cause(who));
            }
            let collectors =
                block.rows().map(|query| Collector::new(&self.rows, &self.distance, query, None, wanted));
            let mut output = Vec::new();
            self.run(collectors.collect())?.into_iter().for_each(|neighbors| each(neighbors, &mut output));
            Ok(output)
        })?;
        Ok(outputs.into_iter().flatten().collect())
    }

    /// What `each` makes of every stored row and its nearest `count` others, in row order.
    pub(crate) fn map_others<T: Send + Default>(
        &self,
        context: &Context<'_>,
        count: usize,
        each: impl Fn(usize, Vec<Neighbor>) -> T + Sync,
    ) -> Result<Vec<T>> {
        let runs = self.over_others(context, count, |found| {
            Ok(Vec::from_iter(found.into_iter().map(|(row, neighbors)| (row, each(row, neighbors)))))
        })?;
        let mut answers: Vec<T> = std::iter::repeat_with(T::default).take(self.n_rows()).collect();
        runs.into_iter().flatten().for_each(|(row, answer)| answers[row] = answer);
        Ok(answers)
    }

    /// Runs `each` in parallel on groups of stored rows, each row with its nearest `count` others.
    ///
    /// The groups do not depend on the number of threads. A tree's follow its leaves, which then stay in cache.
    pub(crate) fn over_others<T: Send>(
        &self,
        context: &Context<'_>,
        count: usize,
        each: impl Fn(Vec<(usize, Vec<Neighbor>)>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let row_at = |place: usize| match &*self.engine {
            Engine::Tree(tree) => tree.order[place],
            _ => place,
        };
        let collector = |i: usize| {
            Collector::new(&self.rows, &self.distance, self.rows.row(i), Some(i), Request::nearest(count))
        };
        let runs: Vec<_> = blocks(0..self.n_rows(), 240).collect();
        let finished = AtomicUsize::new(0);
        parallel::try_map(runs.len(), |r| {
            let done = finished.fetch_add(runs[r].len(), Ordering::Relaxed);
            context.progress("row", done, self.n_rows(), None)?;
            let rows = runs[r].clone().map(row_at);
            each(rows.clone().zip(self.run(rows.map(collector).collect())?).collect())
        })
    }

    fn run(&self, mut collectors: Vec<Collector<'_>>) -> Result<Vec<Vec<Neighbor>>> {
        self.engine.search(&self.rows, &mut collectors);
        let finish = |collector: Collector<'_>| {
            let invalid = collector.invalid;
            let neighbors = collector.into_neighbors();
            let overflowed = neighbors.last().copied().filter(|farthest| farthest.distance.is_infinite());
            match invalid.or(overflowed) {
                None => Ok(neighbors),
                Some(Neighbor { row, distance }) => Err(Error::numerical(format!(
                    "the {} distance to stored row {} is {distance}, not a finite number of 0 or more; rescale the columns or correct the distance",
                    self.distance,
                    row + 1
                ))),
            }
        };
        collectors.into_iter().map(finish).collect()
    }
}

impl Persist for Index {
    fn to_node(&self) -> Result<Node> {
        Node::new(KIND, 1, &(self.distance.to_wire()?, self.requested, &self.schema, &*self.rows))
    }

    fn from_node(node: Node) -> Result<Self> {
        let (distance, requested, schema, rows): (DistanceWire, Method, Schema, RowStore) =
            node.decode(KIND, 1)?;
        require(
            rows.n_rows() > 0 && rows.n_columns() == schema.n_columns(),
            "the rows do not fit the columns",
        )?;
        let magnitude = magnitude(&rows);
        Self::new(schema, rows, magnitude, Distance::from_wire(distance)?, requested).map_err(Error::damaged)
    }
}
