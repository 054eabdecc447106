//! linfa's classifiers and regressions.

use linfa_bayes::GaussianNb;
use linfa_elasticnet::ElasticNet;
use linfa_ensemble::EnsembleLearnerParams;
use linfa_linear::LinearRegression;
use linfa_logistic::{LogisticRegression, MultiLogisticRegression};
use linfa_svm::Svm;
use linfa_trees::DecisionTree;
use linfa08::prelude::{Dataset, Fit, PredictInplace};
use ndarray::{Array1, Array2, Axis, Ix1};
use rand::{SeedableRng, rngs::SmallRng};
use rayon::prelude::*;

use crate::data::winner;
use crate::job::{Job, Outcome};

fn predict<F, T>(model: &impl PredictInplace<Array2<F>, T>, x: &Array2<F>) -> T {
    let mut guesses = model.default_target(x);
    model.predict_inplace(x, &mut guesses);
    guesses
}

fn regress<M: PredictInplace<Array2<f64>, Array1<f64>>>(
    job: &Job,
    fit: impl Fn(&Dataset<f64, f64, Ix1>) -> Outcome<M>,
) -> Outcome {
    let data = Dataset::new(job.train.by_columns(), job.train.y.clone());
    job.time(|| fit(&data), |model| Ok(predict(model, &job.test.x)), |_, guesses| Ok(job.test.r2(guesses)))
}

fn classify<M: PredictInplace<Array2<f64>, Array1<usize>>>(
    job: &Job,
    fit: impl Fn(&Dataset<f64, usize, Ix1>) -> Outcome<M>,
) -> Outcome {
    let x = if job.flag("by_columns") { job.train.by_columns() } else { job.train.x.clone() };
    let data = Dataset::new(x, job.train.classes());
    job.time(
        || fit(&data),
        |model| Ok(predict(model, &job.test.x)),
        |_, guesses| Ok(job.test.accuracy(guesses)),
    )
}

pub fn ols(job: &Job) -> Outcome {
    regress(job, |data| Ok(LinearRegression::new().fit(data)?))
}

pub fn lasso(job: &Job) -> Outcome {
    let lasso = ElasticNet::lasso().penalty(job.number("alpha")?).tolerance(job.number("tol")?);
    let lasso = lasso.max_iterations(job.count("max_iter")?.try_into()?);
    regress(job, |data| Ok(lasso.fit(data)?))
}

pub fn logistic(job: &Job) -> Outcome {
    // linfa sums the loss over the rows, whereas `tol` bounds the gradient of its mean.
    let tol = job.number("tol")? * job.train.y.len() as f64;
    let (alpha, rounds) = (1.0 / job.number("C")?, job.count("max_iter")? as u64);
    if job.train.n_classes() == 2 {
        let learner = LogisticRegression::new().alpha(alpha).gradient_tolerance(tol).max_iterations(rounds);
        return classify(job, |data| Ok(learner.fit(data)?));
    }
    let learner = MultiLogisticRegression::new().alpha(alpha).gradient_tolerance(tol).max_iterations(rounds);
    classify(job, |data| Ok(learner.fit(data)?))
}

pub fn gaussian_nb(job: &Job) -> Outcome {
    classify(job, |data| Ok(GaussianNb::params().fit(data)?))
}

pub fn tree(job: &Job) -> Outcome {
    classify(job, |data| Ok(DecisionTree::params().fit(data)?))
}

pub fn forest(job: &Job) -> Outcome {
    let forest = EnsembleLearnerParams::new_fixed_rng(DecisionTree::params(), SmallRng::seed_from_u64(0))
        .ensemble_size(job.count("trees")?)
        .bootstrap_proportion(1.0)
        .feature_proportion(job.number("feature_share")?);
    classify(job, |data| Ok(forest.fit(data)?))
}

/// One machine for each pair of classes, on both threads: linfa's own one-against-all does far more work.
pub fn svc(job: &Job) -> Outcome {
    let (c, width) = (job.number("C")? as f32, 1.0 / job.number("gamma")? as f32);
    // Shrinking stays off, as by default: it panics on some data.
    let learner = Svm::<f32, bool>::params().pos_neg_weights(c, c).gaussian_kernel(width).eps(1e-3);
    let (x, y, test) = (job.train.by_rows::<f32>(), job.train.classes(), job.test.by_rows::<f32>());
    let n_classes = job.train.n_classes();
    let pairs: Vec<[usize; 2]> = (0..n_classes).flat_map(|b| (0..b).map(move |a| [a, b])).collect();
    let fit_pair = |pair: &[usize; 2]| {
        let rows: Vec<usize> = (0..y.len()).filter(|&row| pair.contains(&y[row])).collect();
        let is_second: Array1<bool> = rows.iter().map(|&row| y[row] == pair[1]).collect();
        Ok(learner.fit(&Dataset::new(x.select(Axis(0), &rows), is_second))?)
    };
    let vote = |machines: &[Svm<f32, bool>], row: usize| {
        let sides = machines.iter().map(|svm| svm.weighted_sum(&test.row(row)) >= svm.rho);
        winner(pairs.iter().zip(sides).map(|(pair, side)| pair[usize::from(side)]), n_classes)
    };
    job.time(
        || pairs.par_iter().map(fit_pair).collect::<Outcome<Vec<_>>>(),
        |machines| Ok((0..test.nrows()).into_par_iter().map(|row| vote(machines, row)).collect()),
        |_, guesses: Vec<usize>| Ok(job.test.accuracy(guesses)),
    )
}
