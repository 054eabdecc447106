//! Lloyd's iteration on partitions. All the restarts share each pass.

use ml_core::linalg::axpy;
use ml_core::settings::InRange;
use ml_core::{Context, Fit, FitReport, Matrix, Result, StopReason};
use ml_partition::{FitPartitions, Local, Partitions, Request, State, require};
use serde::{Deserialize, Serialize};

use super::lloyd::{self, Assignment};
use super::{KMeans, KMeansModel, NAME, first_lowest};
use crate::partitioned::{Digest, Whole};
use crate::points::{Points, Scaling, squared_distance};

#[derive(Serialize, Deserialize)]
enum Pass {
    Digest(Digest),
    /// The rows to each of these sets of centres.
    Assign(Vec<Matrix>),
}

/// One restart.
struct Run {
    centers: Matrix,
    history: Vec<f64>,
    /// Once it is set, one more pass measures the final centres.
    stop: Option<StopReason>,
    /// Each cluster's fraction of the weight, after that pass.
    fractions: Option<Vec<f64>>,
}

/// The assignment of all the rows to each set of `centers`.
fn assign(partitions: &Partitions, whole: &Whole, centers: Vec<Matrix>) -> Result<Vec<Assignment>> {
    let empty = |own: &Matrix| Assignment {
        sums: vec![0.0; own.n_rows() * (own.n_columns() + 1)],
        objective: 0.0,
        farthest: (0.0, own.row(0).to_vec()),
    };
    let mut merged = Vec::from_iter(centers.iter().map(empty));
    for part in partitions.ask::<Vec<Assignment>>(&(whole, Pass::Assign(centers)))? {
        require(part.len() == merged.len(), "a restart has no sums")?;
        for (all, own) in merged.iter_mut().zip(part) {
            let suits = own.sums.len() == all.sums.len() && own.farthest.1.len() == all.farthest.1.len();
            require(suits && own.sums.iter().all(|sum| sum.is_finite()), "the sums do not suit the centres")?;
            axpy(1.0, &own.sums, &mut all.sums);
            all.objective += own.objective;
            if own.farthest.0 > all.farthest.0 {
                all.farthest = own.farthest;
            }
        }
    }
    Ok(merged)
}

impl KMeans {
    fn advance(&self, run: &mut Run, assignment: Assignment, digest: &Points) {
        let d = digest.n_columns;
        if run.stop.is_some() {
            run.history.push(assignment.objective);
            run.fractions = Some(assignment.sums.chunks_exact(d + 1).map(|sums| sums[d]).collect());
            return;
        }
        let (mut means, empty, between) = lloyd::means(&run.centers, &assignment.sums);
        // A pass finds one farthest row, so empty clusters are refilled one at a time.
        if let Some(&k) = empty.first() {
            means.row_mut(k).copy_from_slice(&assignment.farthest.1);
        }
        let moved: f64 =
            means.rows().zip(run.centers.rows()).map(|(new, old)| squared_distance(new, old)).sum();
        run.history.push((digest.variance - between).max(0.0));
        run.centers = means;
        if empty.is_empty() && moved <= self.tol * digest.variance / d as f64 {
            run.stop = Some(StopReason::Converged);
        } else if run.history.len() == self.max_iter {
            run.stop = Some(StopReason::IterationLimit);
        }
    }
}

impl FitPartitions for KMeans {
    fn fit_partitions(&self, partitions: &Partitions<'_>, context: &Context<'_>) -> Result<KMeansModel> {
        self.check_ranges()?;
        let outline = partitions.outline().admit(NAME, &self.capabilities())?;
        let whole = Whole::of(partitions, Scaling::Exact)?;
        let request = Pass::Digest(Digest { count: self.n_clusters(), seed: context.seed() });
        let digest = whole.merge(partitions.ask(&(&whole, request))?, NAME)?;
        let start = |restart: usize| {
            let mut centers = self.seeds(&digest, &mut context.rng(restart as u64))?;
            if self.centers.is_none() {
                centers =
                    lloyd::run(&digest, centers, self.max_iter, self.tol, 1.0, &Context::new())?.centers;
            }
            Ok(Run { centers, history: Vec::new(), stop: None, fractions: None })
        };
        let mut runs = (0..self.n_starts()).map(start).collect::<Result<Vec<Run>>>()?;
        for iteration in 0..=self.max_iter {
            let open = Vec::from_iter(runs.iter_mut().filter(|run| run.fractions.is_none()));
            if open.is_empty() {
                break;
            }
            let assignments =
                assign(partitions, &whole, open.iter().map(|run| run.centers.clone()).collect())?;
            open.into_iter()
                .zip(assignments)
                .for_each(|(run, assignment)| self.advance(run, assignment, &digest));
            context.progress("iteration", iteration, self.max_iter, None)?;
        }
        let best = runs.swap_remove(first_lowest(runs.iter().map(|run| run.history[run.history.len() - 1])));
        let (order, _) = self.numbered(&best.centers)?;
        let summary = partitions.summary()?;
        let counts_rows = summary.least_weight == 1.0 && summary.greatest_weight == 1.0;
        let size = |fraction: f64| {
            if counts_rows { (fraction * summary.weight).round() } else { fraction * summary.weight }
        };
        let sizes = best.fractions.iter().flat_map(|all| order.iter().map(|&k| size(all[k]))).collect();
        let report = FitReport::new(
            best.stop.unwrap_or(StopReason::IterationLimit),
            best.history.len() - 1,
            best.history,
        );
        Ok(self.model(&outline, digest, &best.centers, &report)?.with_sizes(sizes))
    }

    fn answer(&self, request: Request<'_>, local: &mut Local) -> Result<State> {
        match request.read::<(Whole, Pass)>()? {
            (whole, Pass::Digest(digest)) => whole.digest(&digest, local, NAME),
            (whole, Pass::Assign(all)) => {
                let points = whole.points(local.rows()?, NAME)?;
                let suits =
                    |centers: &Matrix| centers.n_rows() > 0 && centers.n_columns() == points.n_columns;
                require(all.iter().all(suits), "the centres do not suit the columns")?;
                State::of(&Vec::from_iter(all.into_iter().map(|centers| lloyd::assignment(&points, centers))))
            }
        }
    }
}
