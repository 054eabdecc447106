//! Growing the trees of a forest, one task each.
//!
//! Breiman (2001), "Random forests"; Geurts, Ernst and Wehenkel (2006), "Extremely randomized trees".

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use ml_core::settings::InRange;
use ml_core::{Capabilities, Context, Dataset, Error, Fit, Result, Task};
use ml_trees::MaxFeatures;
use ml_trees::engine::{BinnedGrower, Grower, Member};
use rayon::prelude::*;

use super::bootstrap::Bootstrap;
use super::{OutOfBag, RandomForest, RandomForestModel};
use crate::size;

enum AnyGrower<'a> {
    Exact(Grower<'a>),
    Binned(BinnedGrower<'a>),
}

impl RandomForest {
    /// What is kept for a tree until the fit ends: its nodes, its importances and the rows that it lacked.
    fn member_bytes(&self, data: &Dataset, n_nodes: usize) -> usize {
        let unseen = if self.out_of_bag { data.n_rows() } else { 0 };
        size::tree_bytes(n_nodes) + data.n_columns() * size_of::<f64>() + unseen
    }

    fn check(&self, data: &Dataset, context: &Context) -> Result<()> {
        drop(size::reserve("trees", self.trees, self.member_bytes(data, 1), context)?);
        if !self.bootstrap && self.max_samples < 1.0 {
            return Err(Error::setting("max_samples", self.max_samples, "1 unless `bootstrap` is true"));
        }
        if !self.bootstrap && self.out_of_bag {
            return Err(Error::setting("out_of_bag", true, "false unless `bootstrap` is true"));
        }
        Ok(())
    }
}

impl Fit for RandomForest {
    type Model = RandomForestModel;

    fn capabilities(&self) -> Capabilities {
        self.tree.0.capabilities()
    }

    fn fit_with(&self, given: &Dataset<'_>, context: &Context<'_>) -> Result<RandomForestModel> {
        self.grow(given, 0..self.trees, context, |_| ())
    }
}

impl RandomForest {
    /// The forest of the trees with these `numbers`, which choose their random streams.
    pub(super) fn grow(
        &self,
        given: &Dataset,
        numbers: Range<usize>,
        context: &Context,
        inspect: impl FnMut(&Member),
    ) -> Result<RandomForestModel> {
        self.check_ranges()?;
        let capabilities = self.capabilities();
        let who =
            if capabilities.tasks().count() == 1 { "a forest with this `criterion`" } else { "a forest" };
        let data = given.admit(who, &capabilities)?;
        self.check(&data, context)?;
        let _working_memory = Grower::reserve(&data, context)?;
        let tree_memory = OnceLock::new();
        let usual = if data.task() == Task::Classify { MaxFeatures::Sqrt } else { MaxFeatures::All };
        let grower =
            Grower::new(&self.tree.0.clone().max_features(self.max_features.unwrap_or(usual)), &data)?;
        let counts_are_whole = self.bootstrap || data.weights().is_none();
        let grower = match self.max_bins {
            Some(max_bins) if counts_are_whole && BinnedGrower::suits(&grower) => {
                AnyGrower::Binned(BinnedGrower::new(grower, max_bins))
            }
            _ => AnyGrower::Exact(grower),
        };
        let bootstrap = self.bootstrap.then(|| Bootstrap::new(&data, self.max_samples));
        let sample_size = bootstrap.as_ref().map_or(data.n_rows(), |bootstrap| bootstrap.draws);
        let output = data.output();
        let done = AtomicUsize::new(0);
        let cancelled = OnceLock::new();
        let grow = |t: usize| {
            let mut rng = context.rng(t as u64);
            let counts = match &bootstrap {
                Some(bootstrap) => bootstrap.counts(&mut rng),
                None => data.weights().map_or_else(|| vec![1.0; data.n_rows()], <[f64]>::to_vec),
            };
            let member = match &grower {
                AnyGrower::Binned(grower) => grower.grow_member(&counts, sample_size, rng),
                AnyGrower::Exact(grower) => {
                    let n_classes = output.classes().map(|classes| classes.len());
                    Member::new(grower.grow_member(&counts, sample_size, rng), n_classes, data.n_columns())
                }
            };
            // Only a grown tree tells how large they are. The first stands for all, so the outcome is repeatable.
            if t == numbers.start {
                let bytes = self.member_bytes(&data, member.tree.n_nodes());
                match size::reserve("trees", self.trees, bytes, context) {
                    Ok(reservation) => _ = tree_memory.set(reservation),
                    Err(error) => _ = cancelled.set(error),
                }
            }
            let unseen: Vec<bool> =
                if self.out_of_bag { counts.iter().map(|&c| c == 0.0).collect() } else { Vec::new() };
            if let Err(error) =
                context.progress("tree", done.fetch_add(1, Ordering::Relaxed) + 1, self.trees, None)
            {
                cancelled.get_or_init(|| error);
            }
            (member, unseen)
        };
        let tasks = numbers.clone().into_par_iter().with_max_len(1);
        let (members, unseen): (Vec<_>, Vec<_>) =
            tasks.filter(|_| cancelled.get().is_none()).map(grow).unzip();
        cancelled.into_inner().map_or(Ok(()), Err)?;
        drop(grower);
        members.iter().for_each(inspect);
        let mut model = RandomForestModel::new(data.features().schema().clone(), output, members);
        if self.out_of_bag {
            model.out_of_bag = Some(OutOfBag::new(&model, given, &data, &unseen)?);
        }
        Ok(model)
    }
}
