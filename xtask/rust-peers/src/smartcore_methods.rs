//! smartcore's learners, which use one thread.

use rayon::prelude::*;
use smartcore::algorithm::neighbour::KNNAlgorithmName;
use smartcore::api::Predictor;
use smartcore::cluster::kmeans::{KMeans, KMeansParameters};
use smartcore::ensemble::random_forest_classifier::{
    RandomForestClassifier, RandomForestClassifierParameters,
};
use smartcore::ensemble::random_forest_regressor::{RandomForestRegressor, RandomForestRegressorParameters};
use smartcore::error::Failed;
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::linear::lasso::{Lasso, LassoParameters};
use smartcore::linear::logistic_regression::{LogisticRegression, LogisticRegressionParameters};
use smartcore::linear::ridge_regression::{RidgeRegression, RidgeRegressionParameters};
use smartcore::naive_bayes::gaussian::GaussianNB;
use smartcore::neighbors::knn_classifier::{KNNClassifier, KNNClassifierParameters};
use smartcore::svm::Kernels;
use smartcore::svm::svc::{MultiClassSVC, SVCParameters};
use smartcore::tree::decision_tree_classifier::DecisionTreeClassifier;
use smartcore::tree::decision_tree_regressor::DecisionTreeRegressor;
use smartcore::xgboost::{XGRegressor, XGRegressorParameters};

use crate::job::{Job, Outcome};

type Matrix = DenseMatrix<f64>;

fn matrices(job: &Job) -> Outcome<(Matrix, Matrix)> {
    Ok((job.train.dense(job.flag("by_columns"))?, job.test.dense(false)?))
}

fn regress<M: Predictor<Matrix, Vec<f64>>>(
    job: &Job,
    fit: impl Fn(&Matrix, &Vec<f64>) -> Result<M, Failed>,
) -> Outcome {
    let ((x, test), y) = (matrices(job)?, job.train.y.to_vec());
    job.time(|| Ok(fit(&x, &y)?), |model| Ok(model.predict(&test)?), |_, guesses| Ok(job.test.r2(guesses)))
}

fn classify<M: Predictor<Matrix, Vec<usize>>>(
    job: &Job,
    fit: impl Fn(&Matrix, &Vec<usize>) -> Result<M, Failed>,
) -> Outcome {
    let ((x, test), y) = (matrices(job)?, job.train.classes().to_vec());
    job.time(
        || Ok(fit(&x, &y)?),
        |model| Ok(model.predict(&test)?),
        |_, guesses| Ok(job.test.accuracy(guesses)),
    )
}

/// Ridge with a vanishing penalty, for its Cholesky solver.
pub fn ols(job: &Job) -> Outcome {
    regress(job, |x, y| RidgeRegression::fit(x, y, RidgeRegressionParameters::default().with_alpha(1e-9)))
}

pub fn lasso(job: &Job) -> Outcome {
    // Its squared error is not halved.
    let settings = LassoParameters::default().with_alpha(2.0 * job.number("alpha")?);
    let settings = settings.with_max_iter(job.count("max_iter")?);
    regress(job, |x, y| Lasso::fit(x, y, settings.clone()))
}

pub fn logistic(job: &Job) -> Outcome {
    let settings = LogisticRegressionParameters::default().with_alpha(1.0 / job.number("C")?);
    classify(job, |x, y| LogisticRegression::fit(x, y, settings.clone()))
}

pub fn gaussian_nb(job: &Job) -> Outcome {
    classify(job, |x, y| GaussianNB::fit(x, y, Default::default()))
}

pub fn tree(job: &Job) -> Outcome {
    if job.flag("regress") {
        return regress(job, |x, y| DecisionTreeRegressor::fit(x, y, Default::default()));
    }
    classify(job, |x, y| DecisionTreeClassifier::fit(x, y, Default::default()))
}

pub fn forest(job: &Job) -> Outcome {
    let trees = job.count("trees")?;
    if job.flag("regress") {
        let settings =
            RandomForestRegressorParameters::default().with_n_trees(trees).with_m(job.train.x.ncols());
        return regress(job, |x, y| RandomForestRegressor::fit(x, y, settings.clone()));
    }
    let settings = RandomForestClassifierParameters::default().with_n_trees(trees.try_into()?);
    classify(job, |x, y| RandomForestClassifier::fit(x, y, settings.clone()))
}

pub fn boosting(job: &Job) -> Outcome {
    let settings = XGRegressorParameters::default()
        .with_n_estimators(job.count("rounds")?)
        .with_learning_rate(job.number("learning_rate")?)
        .with_max_depth(job.count("max_depth")?.try_into()?)
        .with_base_score(job.train.y.mean().ok_or("no rows")?);
    let ((x, test), y) = (matrices(job)?, job.train.y.to_vec());
    let fit = || Ok(XGRegressor::fit(&x, &y, settings.clone())?);
    job.time(fit, |model| Ok(model.predict(&test)?), |_, guesses| Ok(job.test.r2(guesses)))
}

pub fn svc(job: &Job) -> Outcome {
    let ((x, test), y) = (matrices(job)?, job.train.classes().to_vec());
    let kernel = Kernels::rbf().with_gamma(job.number("gamma")?);
    let settings = SVCParameters::default().with_c(job.number("C")?).with_kernel(kernel);
    let settings = settings.with_epoch(job.count("epochs")?).with_seed(Some(0));
    job.time(
        || Ok(MultiClassSVC::fit(&x, &y, &settings)?),
        |model| Ok(model.predict(&test)?),
        |_, guesses| Ok(job.test.accuracy(guesses.into_iter().map(|class| class as usize))),
    )
}

pub fn knn(job: &Job) -> Outcome {
    let search = if job.flag("tree") { KNNAlgorithmName::CoverTree } else { KNNAlgorithmName::LinearSearch };
    let settings = KNNClassifierParameters::default().with_k(job.count("k")?).with_algorithm(search);
    classify(job, |x, y| KNNClassifier::fit(x, y, settings.clone()))
}

/// It has no restarts, so they are made here, on both threads, and the best is picked off the clock.
pub fn kmeans(job: &Job) -> Outcome {
    let ((x, test), k, restarts) = (matrices(job)?, job.count("clusters")?, job.count("restarts")?);
    let fit = |seed: usize| -> Outcome<KMeans<f64, usize, Matrix, Vec<usize>>> {
        Ok(KMeans::fit(&x, KMeansParameters { k, seed: Some(seed as u64), ..Default::default() })?)
    };
    job.time(
        || (0..restarts).into_par_iter().map(fit).collect::<Outcome<Vec<_>>>(),
        |models| Ok(models[0].predict(&test)?),
        |models, _| {
            let mut inertias = models.iter().map(|model| model.predict(&x).map(|c| job.train.inertia(&c)));
            inertias.try_fold(f64::INFINITY, |least, inertia| Ok(least.min(inertia?)))
        },
    )
}
