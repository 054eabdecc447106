//! Growing the trees of a forest, one task each.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use ml_core::{Capabilities, Context, Dataset, Error, Fit, Result, Task, validate};
use ml_trees::MaxFeatures;
use ml_trees::engine::Grower;
use rayon::prelude::*;

use super::bootstrap::Bootstrap;
use super::{OutOfBag, RandomForest, RandomForestModel, model};

impl RandomForest {
    fn check(&self, n_rows: usize) -> Result<()> {
        validate::at_least("trees", self.trees, 1)?;
        validate::matrix_size("the samples of all `trees`", self.trees, n_rows.div_ceil(64), "grow fewer")?;
        if !(self.max_samples > 0.0 && self.max_samples <= 1.0) {
            return Err(Error::setting("max_samples", self.max_samples, "above 0 and at most 1"));
        }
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
        self.tree.capabilities()
    }

    fn fit_with(&self, given: &Dataset<'_>, context: &Context<'_>) -> Result<RandomForestModel> {
        let capabilities = self.capabilities();
        let who =
            if capabilities.tasks().count() == 1 { "a forest with this `criterion`" } else { "a forest" };
        let data = given.admit(who, &capabilities)?;
        self.check(data.n_rows())?;
        let usual = if data.task() == Task::Classify { MaxFeatures::Sqrt } else { MaxFeatures::All };
        let grower = Grower::new(&self.tree.clone().max_features(self.max_features.unwrap_or(usual)), &data)?;
        let bootstrap = self.bootstrap.then(|| Bootstrap::new(&data, self.max_samples));
        let (output, done, cancelled) = (data.output(), AtomicUsize::new(0), OnceLock::new());
        let grow = |t: usize| {
            let mut rng = context.rng(t as u64);
            let counts = match &bootstrap {
                Some(bootstrap) => bootstrap.counts(&mut rng),
                None => data.weights().map_or_else(|| vec![1.0; data.n_rows()], <[f64]>::to_vec),
            };
            let member = model::Member::new(grower.grow_member(&counts, rng), &output, data.n_columns());
            let unseen: Vec<bool> =
                if self.out_of_bag { counts.iter().map(|&c| c == 0.0).collect() } else { Vec::new() };
            if let Err(error) =
                context.progress("tree", done.fetch_add(1, Ordering::Relaxed) + 1, self.trees, None)
            {
                cancelled.get_or_init(|| error);
            }
            (member, unseen)
        };
        let tasks = (0..self.trees).into_par_iter().with_max_len(1);
        let (members, unseen): (Vec<_>, Vec<_>) =
            tasks.filter(|_| cancelled.get().is_none()).map(grow).unzip();
        cancelled.into_inner().map_or(Ok(()), Err)?;
        let mut model = RandomForestModel::new(data.features().schema().clone(), output, members);
        if self.out_of_bag {
            model.out_of_bag = Some(OutOfBag::new(&model, given, &data, &unseen)?);
        }
        Ok(model)
    }
}
