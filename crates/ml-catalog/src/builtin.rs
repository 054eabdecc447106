//! The learners and steps of the `ml` crates: a line for each.

use ml_core::{OneVsRestModel, Result};
use ml_ensemble::{Bagging, Filtering, GradientBoosting, MixtureOfExperts, RandomForest, SymmetricBoosting};
use ml_eval::internal::ThresholdSpec;
use ml_eval::{
    Baseline, BinaryRelevanceModel, Calibrated, Conformal, LabelPowersetModel, LogTarget, MinimumRisk,
    RandomGuess,
};
use ml_kernel::{KernelRidge, LinearSvc, OneClassSvm, Svc, Svr};
use ml_linear::internal::{PocketSpec, RadialBasisSpec};
use ml_linear::{
    BayesianLinear, ElasticNet, GaussianBasis, Lasso, LogisticRegression, Ols, Perceptron, Polynomial, Ridge,
    SigmoidBasis,
};
use ml_linear::{Glm, OffsetModel};
use ml_neighbors::{EditedNeighbors, Knn};
use ml_nn::{Mlp, TabularNet};
use ml_preprocess::internal::Checked;
use ml_preprocess::{
    Arithmetic, Bins, Clip, CountEncode, Cross, DateParts, DropDuplicates, Impute, LearnedImpute, MinMax,
    OnColumns, OneHot, Ordinal, Pca, RobustScale, SelectByInformation, SelectByVariance, Standardize,
    TargetEncode, Terms, Tfidf,
};
use ml_prob::{
    BernoulliNb, CategoricalNb, GaussianMixture, GaussianNb, KMeans, Lda, MultinomialNb, NaiveBayes, Qda,
};
use ml_trees::DecisionTree;

use crate::entry::{Placement, assigned};
use crate::erased::Loader;
use crate::{AnyLearner, AnyModel, Auto, Entry, Registry, by_task};

/// In the order that `ml models` lists them. A default spec may name only the entries above it.
#[rustfmt::skip]
pub(crate) fn entries() -> Vec<Entry> {
    vec![
        Entry::learner("auto", "An ensemble of many learners, chosen for the table", Auto::new()).on_request().prepared(Placement::Inside),
        Entry::learner("baseline", "The majority class or the mean, ignoring the features", Baseline::default()),
        Entry::learner("random-guess", "A class drawn by its frequency, ignoring the features", RandomGuess::default()).on_request(),
        Entry::partitioned("naive-bayes", "Naive Bayes with normals for numbers and tables for categories", NaiveBayes::new().indicators(true)),
        Entry::partitioned("gaussian-nb", "Naive Bayes with a normal for every numeric column", GaussianNb::new().indicators(true)),
        Entry::partitioned("categorical-nb", "Naive Bayes with a table over the values of every column", CategoricalNb::new()).on_request(),
        Entry::partitioned("multinomial-nb", "Naive Bayes for counts, such as those of words", MultinomialNb::new()).on_request(),
        Entry::partitioned("bernoulli-nb", "Naive Bayes for presence and absence", BernoulliNb::new()).on_request(),
        Entry::learner("lda", "Linear discriminant analysis: normal classes that share a covariance", Lda::new()),
        Entry::learner("qda", "Quadratic discriminant analysis: a normal with its own covariance for each class", Qda::new()),
        Entry::partitioned("gmm", "A Gaussian mixture, fitted by EM", GaussianMixture::new()).on_request(),
        Entry::partitioned("kmeans", "k-means clustering", KMeans::new()).on_request(),
        Entry::partitioned("ols", "Least squares, with standard errors and tests", Ols::new()),
        Entry::partitioned("ridge", "Least squares with an L2 penalty", Ridge::new()),
        Entry::learner("lasso", "Least squares with an L1 penalty, which drops columns", Lasso::new()),
        Entry::learner("elastic-net", "Least squares with both penalties", ElasticNet::new()),
        Entry::learner("bayesian-linear", "Linear regression with a normal prior, tuned by the evidence", BayesianLinear::new()),
        Entry::partitioned("glm", "Generalised linear models for counts, costs, rates and proportions", Glm::new()).on_request()
            .checking_rows(|given, data| assigned(Glm::new(), given)?.check(data)),
        Entry::partitioned("logistic", "Logistic regression, binary or multinomial", LogisticRegression::new()),
        Entry::learner("perceptron", "Rosenblatt's perceptron, for classes that a hyperplane separates", Perceptron::new()),
        Entry::learner("pocket", "The perceptron, keeping the best weights that it met", PocketSpec::default()),
        Entry::learner("tree", "A classification or regression tree", DecisionTree::new()),
        Entry::partitioned("forest", "A random forest: the mean of deep trees on bootstrap samples", RandomForest::new()),
        Entry::partitioned("extra-trees", "A forest whose splits are drawn at random", RandomForest::extra_trees()),
        Entry::partitioned("gradient-boosting", "A sum of small trees, each correcting those before it", GradientBoosting::new()),
        Entry::learner("symmetric-boosting", "Gradient boosting whose trees apply one test to a whole level", SymmetricBoosting::new()),
        Entry::learner_over("bagging", "The average of one learner's fits on random samples", |r| Ok(Bagging::new(r.parse("tree")?))).on_request(),
        Entry::by_task("adaboost", "AdaBoost over any learner: SAMME for classes, R2 for values", by_task::adaboost),
        Entry::learner_over("filtering", "Boosting by filtering: three experts on fresh rows of a large set", |r| Ok(Filtering::new(r.parse("tree:max_depth=3")?))).on_request(),
        Entry::by_task("voting", "The average, vote or Bayesian average of several learners", by_task::voting).on_request(),
        Entry::by_task("stacking", "A learner on top of the out-of-fold predictions of several others", by_task::stacking).on_request(),
        Entry::learner("experts", "A mixture of linear or logistic experts under a softmax gate", MixtureOfExperts::new()).on_request(),
        Entry::with_probability("svc", "Support vector classification; c=inf is a hard margin", Svc::new()),
        Entry::with_probability("linear-svc", "A linear support vector classifier, for many rows or sparse ones", LinearSvc::new()),
        Entry::learner("svr", "Support vector regression", Svr::new()),
        Entry::learner("one-class-svm", "Novelty detection: predicts 1 among the training rows and -1 away from them", OneClassSvm::new()).on_request(),
        Entry::learner("kernel-ridge", "Kernel ridge regression, for up to some thousands of rows", KernelRidge::new()).on_request(),
        Entry::learner("knn", "The vote or mean of the k nearest training rows", Knn::new()),
        Entry::step("edited-neighbors", "Removes the training rows whose class their neighbours contradict", EditedNeighbors::new()),
        Entry::learner("mlp", "A multilayer network, trained by backpropagation", Mlp::new()),
        Entry::learner("tabular-net", "A network for raw tables, with embeddings of numbers and categories", TabularNet::new()),
        Entry::learner_over("log-target", "Any regressor, on the logarithm of the target", |r| Ok(LogTarget::new(r.parse("gradient-boosting")?))).on_request(),
        Entry::learner_over("calibrated", "Any classifier, with calibrated probabilities", |r| Ok(Calibrated::new(r.parse("logistic")?))).on_request(),
        Entry::learner_over("minimum-risk", "The class of least expected cost, from any classifier's probabilities", |r| Ok(MinimumRisk::new(r.parse("logistic")?))).on_request(),
        Entry::learner_over("threshold", "Any classifier, with a threshold chosen by F1, recall or cost", |r| Ok(ThresholdSpec::new(r.parse("logistic")?))).on_request(),
        Entry::learner_over("conformal", "Any learner, with prediction intervals or sets of classes", |r| Ok(Conformal::new(r.parse("gradient-boosting")?).difficulty(difficulty(r)?))).on_request(),
        Entry::partitioned_step("impute", "Fills missing values with a statistic of the column, or a constant", Checked::new(Impute::default())),
        Entry::step_over("learned-impute", "Fills missing values with predictions from the other columns", learned_impute),
        Entry::step("clip", "Pulls outliers in to limits", Checked::new(Clip::default())),
        Entry::step("drop-duplicates", "Trains on the first of equal rows only", DropDuplicates::default()),
        Entry::partitioned_step("one-hot", "A 0/1 column for each category", OneHot::new()),
        Entry::step("ordinal", "Each category's rank", Ordinal::new()),
        Entry::step("target-encode", "Each category's mean target, cross-fitted", TargetEncode::new()),
        Entry::step("count-encode", "Each category's fraction of the rows", CountEncode::new()),
        Entry::step("cross", "Adds the combinations of categories that interact", Cross::new()),
        Entry::step("arithmetic", "Adds the differences, sums, products and ratios that help", Arithmetic::new()),
        Entry::step("terms", "The logarithms, interactions and reference levels that you name", Terms::new()).prepared(Placement::AfterOutput),
        Entry::step("tfidf", "Free text as the TF-IDF of its words, phrases and fragments of words", Tfidf::new()),
        Entry::partitioned_step("date-parts", "Adds the year, month, day, weekday and hour of each date", DateParts::new()).prepared(Placement::AfterDates),
        Entry::partitioned_step("standardize", "Scales numeric columns to mean 0 and standard deviation 1", Standardize::new()),
        Entry::step("min-max", "Scales numeric columns to a range", MinMax::new()),
        Entry::step("robust-scale", "Scales numeric columns by their median and interquartile range", RobustScale::new()),
        Entry::step("bins", "Cuts numeric columns into intervals, or smooths them by bin", Bins::default()),
        Entry::step_over("on-columns", "Applies a step to some columns only", |r| Ok(OnColumns::numeric(r.parse("standardize")?))),
        Entry::step("select-variance", "Drops columns that hardly vary", SelectByVariance::new()),
        Entry::step("select-information", "Keeps the columns of most mutual information with the target", Checked::new(SelectByInformation::default())),
        Entry::partitioned_step("pca", "Projects on the directions of greatest variance", Checked::new(Pca::new())),
        Entry::step("poly", "Powers and products of the columns", Polynomial::new()),
        Entry::step("gaussian-basis", "Gaussian bumps along each column", GaussianBasis::new()),
        Entry::step("sigmoid-basis", "Sigmoid steps along each column", SigmoidBasis::new()),
        Entry::step("rbf", "Closeness of each row to some centres; with a linear model, an RBF network", RadialBasisSpec::default()),
    ]
}

/// The kinds that no spec makes. They are fitted in Rust, and their files load like any other.
pub(crate) fn other_loaders() -> Vec<Loader> {
    vec![
        Loader::predictor::<OffsetModel<AnyModel>>(),
        Loader::predictor::<OneVsRestModel<AnyModel>>(),
        Loader::predictor::<BinaryRelevanceModel<AnyModel>>(),
        Loader::predictor::<LabelPowersetModel<AnyModel>>(),
    ]
}

/// The learner of the size of a model's errors. It is small, since errors are mostly noise.
pub(crate) fn difficulty(registry: &Registry) -> Result<AnyLearner> {
    let spec = "gradient-boosting:rounds=40,learning_rate=0.15,max_leaves=12,min_samples_leaf=30,max_bins=64";
    Ok(registry.parse(spec)?.with_automatic_preparation())
}

fn learned_impute(registry: &Registry) -> Result<LearnedImpute<AnyLearner, AnyLearner>> {
    let regressor = registry.parse("ridge")?.with_automatic_preparation();
    let classifier = registry.parse("logistic")?.with_automatic_preparation();
    Ok(LearnedImpute::new(regressor, classifier))
}
