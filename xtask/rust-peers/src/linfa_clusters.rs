//! linfa's k-means and Gaussian mixture.

use linfa::prelude::{DatasetBase, Fit, Predict};
use linfa_clustering::{GaussianMixtureModel, GmmError, GmmInitMethod, KMeans, KMeansAlgorithm};

use crate::job::{Job, Outcome};

pub fn kmeans(job: &Job) -> Outcome {
    let (data, test) = (DatasetBase::from(job.train.by_rows::<f32>()), job.test.by_rows::<f32>());
    // scikit-learn's test: the centres' squared movement against the columns' mean variance.
    let variance = job.train.x.var_axis(ndarray::Axis(0), 0.0).mean().ok_or("no columns")?;
    let learner = KMeans::params(job.count("clusters")?).n_runs(job.count("restarts")?);
    let learner = learner.algorithm(KMeansAlgorithm::Hamerly).tolerance((1e-4 * variance).sqrt() as f32);
    job.time(
        || Ok(learner.fit(&data)?),
        |model| Ok(model.predict(&test)),
        |model, _| Ok(job.train.inertia(&model.predict(data.records()).to_vec())),
    )
}

/// A fit that uses all its rounds ends in `NotConverged` and gives no model, so there is nothing to predict with.
pub fn gmm(job: &Job) -> Outcome {
    let (data, rounds) = (DatasetBase::from(job.train.by_rows::<f64>()), job.count("rounds")?);
    let learner = GaussianMixtureModel::params(job.count("components")?)
        .init_method(GmmInitMethod::Random)
        .tolerance(f64::MIN_POSITIVE)
        .max_n_iterations(rounds as u64);
    let fit = || match learner.fit(&data) {
        Err(GmmError::NotConverged(_)) => Ok(()),
        Err(error) => Err(error.into()),
        Ok(_) => Err(format!("stopped before {rounds} rounds").into()),
    };
    job.time(fit, |()| Ok(()), |(), ()| Ok(rounds as f64))
}
