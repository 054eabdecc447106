# Written by `cargo xtask python stubs`.
from typing import Any

from . import _classes, _kinds
from . import base as base
from . import calibration as calibration
from . import cluster as cluster
from . import compose as compose
from . import datasets as datasets
from . import decomposition as decomposition
from . import discriminant_analysis as discriminant_analysis
from . import dummy as dummy
from . import ensemble as ensemble
from . import exceptions as exceptions
from . import feature_selection as feature_selection
from . import impute as impute
from . import inspection as inspection
from . import kernel_ridge as kernel_ridge
from . import linear_model as linear_model
from . import metrics as metrics
from . import mixture as mixture
from . import model_selection as model_selection
from . import naive_bayes as naive_bayes
from . import neighbors as neighbors
from . import neural_network as neural_network
from . import pipeline as pipeline
from . import preprocessing as preprocessing
from . import svm as svm
from . import tree as tree
from . import utils as utils
from ._twins import choosing
from ._twins import encoder_methods
from ._twins import ensemble_methods
from ._twins import generative_methods
from ._twins import methods
from ._twins import step_methods
from ._twins import tree_methods
from ._native import __version__ as __version__
from ._results import Explanation as Explanation
from ._results import Report as Report
from ._spec import AutoClassifier as AutoClassifier
from ._spec import AutoRegressor as AutoRegressor
from ._spec import SpecClassifier as SpecClassifier
from ._spec import SpecClusterer as SpecClusterer
from ._spec import SpecRegressor as SpecRegressor
from ._spec import SpecTransformer as SpecTransformer
from ._spec import load as load
from ._warnings import DoubtWarning as DoubtWarning
from ._warnings import NoteWarning as NoteWarning

__all__: list[str]

class AdaBoostClassifier(_classes.TwinEstimator, ensemble_methods.AdaBoostClassifier):
    """AdaBoost over any learner: SAMME for classes, R2 for values."""
    estimator_errors_: Any
    n_classes_: Any
    def __init__(self, estimator: Any = None, *, n_estimators: int = 50, learning_rate: float = 1.0, random_state: Any = None) -> None: ...

class AdaBoostRegressor(_classes.TwinEstimator, ensemble_methods.AdaBoostRegressor):
    """AdaBoost over any learner: SAMME for classes, R2 for values."""
    estimator_errors_: Any
    def __init__(self, estimator: Any = None, *, n_estimators: int = 50, learning_rate: float = 1.0, loss: str = 'linear', random_state: Any = None) -> None: ...

class Arithmetic(_classes.OwnEstimator, _kinds.Transformer):
    """Adds the differences, sums, products and ratios that help."""
    def __init__(self, *, max_new: int = 16, top: int = 8, random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class BaggingClassifier(_classes.TwinEstimator, ensemble_methods.BaggingClassifier):
    """The average of one learner's fits on random samples."""
    oob_decision_function_: Any
    def __init__(self, estimator: Any = None, n_estimators: int = 10, *, max_samples: float | int | None = None, max_features: float | int = 1.0, bootstrap: bool = True, bootstrap_features: bool = False, oob_score: bool = False, warm_start: bool = False, n_jobs: int | None = None, random_state: Any = None, verbose: int = 0) -> None: ...

class BaggingRegressor(_classes.TwinEstimator, ensemble_methods.BaggingRegressor):
    """The average of one learner's fits on random samples."""
    oob_prediction_: Any
    def __init__(self, estimator: Any = None, n_estimators: int = 10, *, max_samples: float | int | None = None, max_features: float | int = 1.0, bootstrap: bool = True, bootstrap_features: bool = False, oob_score: bool = False, warm_start: bool = False, n_jobs: int | None = None, random_state: Any = None, verbose: int = 0) -> None: ...

class BayesianRidge(_classes.TwinEstimator, methods.BayesianRegressor):
    """Linear regression with a normal prior, tuned by the evidence."""
    coef_: Any
    intercept_: Any
    alpha_: Any
    lambda_: Any
    n_iter_: Any
    def __init__(self, *, max_iter: int = 300, tol: float = 0.001, alpha_1: float = 1e-06, alpha_2: float = 1e-06, lambda_1: float = 1e-06, lambda_2: float = 1e-06, alpha_init: float | None = None, lambda_init: float | None = None, compute_score: bool = False, fit_intercept: bool = True, copy_X: bool = True, verbose: int = False) -> None: ...

class BernoulliNB(_classes.TwinEstimator, generative_methods.NaiveBayes):
    """Naive Bayes for presence and absence."""
    class_count_: Any
    class_log_prior_: Any
    feature_count_: Any
    feature_log_prob_: Any
    def __init__(self, *, alpha: Any = 1.0, force_alpha: bool = True, binarize: float | None = 0.0, fit_prior: bool = True, class_prior: Any = None) -> None: ...

class Bins(_classes.OwnEstimator, _kinds.Transformer):
    """Cuts numeric columns into intervals, or smooths them by bin."""
    def __init__(self, *, bins: int = 5, equal: str = 'frequency', output: str = 'category', random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class CalibratedClassifierCV(_classes.TwinEstimator, _kinds.Classifier):
    """Any classifier, with calibrated probabilities."""
    def __init__(self, estimator: Any = None, *, method: str = 'sigmoid', cv: Any = None, n_jobs: int | None = None, ensemble: bool | str = 'auto') -> None: ...

class CategoricalNB(_classes.TwinEstimator, generative_methods.OfCodes):
    """Naive Bayes with a table over the values of every column."""
    class_count_: Any
    class_log_prior_: Any
    n_categories_: Any
    feature_log_prob_: Any
    def __init__(self, *, alpha: float = 1.0, force_alpha: bool = True, fit_prior: bool = True, class_prior: Any = None, min_categories: Any = None) -> None: ...

class Clip(_classes.OwnEstimator, _kinds.Transformer):
    """Pulls outliers in to limits."""
    def __init__(self, *, rule: str = 'fences', factor: float | None = None, tail: float | None = None, random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class ConformalClassifier(_classes.OwnEstimator, _kinds.Classifier):
    """Any learner, with prediction intervals or sets of classes."""
    def __init__(self, *, base: Any = 'gradient-boosting', method: str = 'cross', folds: int = 5, fraction: float = 0.25, adaptive: bool = True, difficulty: Any = '[gradient-boosting:rounds=40,learning_rate=0.15,max_leaves=12,min_samples_leaf=30,max_bins=64]', sets: str = 'lac', random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class ConformalRegressor(_classes.OwnEstimator, _kinds.Regressor):
    """Any learner, with prediction intervals or sets of classes."""
    def __init__(self, *, base: Any = 'gradient-boosting', method: str = 'cross', folds: int = 5, fraction: float = 0.25, adaptive: bool = True, difficulty: Any = '[gradient-boosting:rounds=40,learning_rate=0.15,max_leaves=12,min_samples_leaf=30,max_bins=64]', sets: str = 'lac', random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class CountEncode(_classes.OwnEstimator, _kinds.Transformer):
    """Each category's fraction of the rows."""
    def __init__(self, *, min_categories: int = 2, keep: bool = False, random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class Cross(_classes.OwnEstimator, _kinds.Transformer):
    """Adds the combinations of categories that interact."""
    def __init__(self, *, max_crosses: int = 8, order: int = 2, max_distinct: int = 10, min_count: int = 3, max_categories: int = 1000, random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class DateParts(_classes.OwnEstimator, _kinds.Transformer):
    """Adds the year, month, day, weekday and hour of each date."""
    def __init__(self, *, cyclic: bool = False, min_cycles: float = 0.0, select: bool = False, random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class DecisionTreeClassifier(_classes.TwinEstimator, tree_methods.TreeClassifier):
    """A classification or regression tree."""
    feature_importances_: Any
    n_outputs_: Any
    n_classes_: Any
    def __init__(self, *, criterion: Any = 'gini', splitter: str = 'best', max_depth: int | None = None, min_samples_split: float | int = 2, min_samples_leaf: float | int = 1, min_weight_fraction_leaf: float = 0.0, max_features: float | int | str | None = None, random_state: Any = None, max_leaf_nodes: int | None = None, min_impurity_decrease: float = 0.0, class_weight: Any = None, ccp_alpha: float = 0.0, monotonic_cst: Any = None) -> None: ...

class DecisionTreeRegressor(_classes.TwinEstimator, tree_methods.TreeRegressor):
    """A classification or regression tree."""
    feature_importances_: Any
    n_outputs_: Any
    def __init__(self, *, criterion: Any = 'squared_error', splitter: str = 'best', max_depth: int | None = None, min_samples_split: float | int = 2, min_samples_leaf: float | int = 1, min_weight_fraction_leaf: float = 0.0, max_features: float | int | str | None = None, random_state: Any = None, max_leaf_nodes: int | None = None, min_impurity_decrease: float = 0.0, ccp_alpha: float = 0.0, monotonic_cst: Any = None) -> None: ...

class DropDuplicates(_classes.OwnEstimator, _kinds.Transformer):
    """Trains on the first of equal rows only."""
    def __init__(self, *, random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class DummyClassifier(_classes.TwinEstimator, methods.Dummy):
    """The majority class or the mean, ignoring the features."""
    class_prior_: Any
    n_classes_: Any
    def __init__(self, *, strategy: str = 'prior', random_state: Any = None, constant: Any = None) -> None: ...

class DummyRegressor(_classes.TwinEstimator, _kinds.Regressor):
    """The majority class or the mean, ignoring the features."""
    def __init__(self, *, strategy: str = 'mean', constant: Any = None, quantile: float | None = None) -> None: ...

class EditedNeighbors(_classes.OwnEstimator, _kinds.Transformer):
    """Removes the training rows whose class their neighbours contradict."""
    def __init__(self, *, k: int = 3, agreement: str = 'majority', metric: str = 'minkowski', p: float = 2.0, method: str = 'auto', random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class ElasticNet(_classes.TwinEstimator, _kinds.Regressor):
    """Least squares with both penalties."""
    coef_: Any
    intercept_: Any
    n_iter_: Any
    def __init__(self, alpha: float = 1.0, *, l1_ratio: float = 0.5, fit_intercept: bool = True, precompute: Any = False, max_iter: int | None = 1000, copy_X: bool = True, tol: float = 0.0001, warm_start: bool = False, positive: bool = False, random_state: Any = None, selection: str = 'cyclic') -> None: ...

class ElasticNetCV(_classes.TwinEstimator, choosing.OneOutput):
    """Least squares with both penalties."""
    coef_: Any
    intercept_: Any
    n_iter_: Any
    def __init__(self, *, l1_ratio: Any = 0.5, eps: float = 0.001, alphas: Any = 100, fit_intercept: bool = True, precompute: Any = 'auto', max_iter: int = 1000, tol: float = 0.0001, cv: Any = None, copy_X: bool = True, verbose: int = 0, n_jobs: int | None = None, positive: bool = False, random_state: Any = None, selection: str = 'cyclic') -> None: ...

class ExpertsClassifier(_classes.OwnEstimator, _kinds.Classifier):
    """A mixture of linear or logistic experts under a softmax gate."""
    def __init__(self, *, experts: int = 3, alpha: float | str = 'auto', restarts: int = 4, max_iter: int = 200, tol: float = 0.0001, random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class ExpertsRegressor(_classes.OwnEstimator, _kinds.Regressor):
    """A mixture of linear or logistic experts under a softmax gate."""
    def __init__(self, *, experts: int = 3, alpha: float | str = 'auto', restarts: int = 4, max_iter: int = 200, tol: float = 0.0001, random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class ExtraTreesClassifier(_classes.TwinEstimator, ensemble_methods.ForestClassifier):
    """A forest whose splits are drawn at random."""
    feature_importances_: Any
    n_outputs_: Any
    n_classes_: Any
    oob_decision_function_: Any
    def __init__(self, n_estimators: int = 100, *, criterion: Any = 'gini', max_depth: int | None = None, min_samples_split: float | int = 2, min_samples_leaf: float | int = 1, min_weight_fraction_leaf: float = 0.0, max_features: float | int | str | None = 'sqrt', max_leaf_nodes: int | None = None, min_impurity_decrease: float = 0.0, bootstrap: bool = False, oob_score: Any = False, n_jobs: int | None = None, random_state: Any = None, verbose: int = 0, warm_start: bool = False, class_weight: Any = None, ccp_alpha: float = 0.0, max_samples: float | int | None = None, monotonic_cst: Any = None) -> None: ...

class ExtraTreesRegressor(_classes.TwinEstimator, ensemble_methods.ForestRegressor):
    """A forest whose splits are drawn at random."""
    feature_importances_: Any
    n_outputs_: Any
    oob_prediction_: Any
    def __init__(self, n_estimators: int = 100, *, criterion: Any = 'squared_error', max_depth: int | None = None, min_samples_split: float | int = 2, min_samples_leaf: float | int = 1, min_weight_fraction_leaf: float = 0.0, max_features: float | int | str | None = 1.0, max_leaf_nodes: int | None = None, min_impurity_decrease: float = 0.0, bootstrap: bool = False, oob_score: Any = False, n_jobs: int | None = None, random_state: Any = None, verbose: int = 0, warm_start: bool = False, ccp_alpha: float = 0.0, max_samples: float | int | None = None, monotonic_cst: Any = None) -> None: ...

class FilteringClassifier(_classes.OwnEstimator, _kinds.Classifier):
    """Boosting by filtering: three experts on fresh rows of a large set."""
    def __init__(self, *, base: Any = 'tree:max_depth=3', rows: int | None = None, depth: int = 1, tolerance: float | None = None, max_rows: int = 10000000, random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class FilteringRegressor(_classes.OwnEstimator, _kinds.Regressor):
    """Boosting by filtering: three experts on fresh rows of a large set."""
    def __init__(self, *, base: Any = 'tree:max_depth=3', rows: int | None = None, depth: int = 1, tolerance: float | None = None, max_rows: int = 10000000, random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class GammaRegressor(_classes.TwinEstimator, methods.Glm):
    """Generalised linear models for counts, costs, rates and proportions."""
    coef_: Any
    intercept_: Any
    n_iter_: Any
    def __init__(self, *, alpha: float = 1.0, fit_intercept: bool = True, solver: Any = 'lbfgs', max_iter: int = 100, tol: float = 0.0001, warm_start: bool = False, verbose: int = 0) -> None: ...

class GaussianBasis(_classes.OwnEstimator, _kinds.Transformer):
    """Gaussian bumps along each column."""
    def __init__(self, *, count: int = 10, width: float | None = None, random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class GaussianMixture(_classes.TwinEstimator, methods.Mixture):
    """A Gaussian mixture, fitted by EM."""
    weights_: Any
    means_: Any
    covariances_: Any
    converged_: Any
    n_iter_: Any
    def __init__(self, n_components: int = 1, *, covariance_type: str = 'full', tol: float = 0.001, reg_covar: float = 1e-06, max_iter: int = 100, n_init: int = 1, init_params: str = 'kmeans', weights_init: Any = None, means_init: Any = None, precisions_init: Any = None, random_state: Any = None, warm_start: bool = False, verbose: int = 0, verbose_interval: int = 10) -> None: ...

class GaussianNB(_classes.TwinEstimator, generative_methods.NaiveBayes):
    """Naive Bayes with a normal for every numeric column."""
    class_count_: Any
    class_prior_: Any
    theta_: Any
    var_: Any
    def __init__(self, *, priors: Any = None, var_smoothing: float = 1e-09) -> None: ...

class GlmRegressor(_classes.OwnEstimator, _kinds.Regressor):
    """Generalised linear models for counts, costs, rates and proportions."""
    def __init__(self, *, family: str = 'gaussian', link: str = 'auto', power: float | str = 'auto', dispersion: float | str = 'auto', alpha: float = 0.0, l1_ratio: float = 0.0, standardize: bool = True, intercept: bool = True, errors: str = 'classical', frequency_weights: bool = False, tol: float = 1e-08, max_iter: int | str = 'auto', random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class GradientBoostingClassifier(_classes.TwinEstimator, ensemble_methods.BoostingClassifier):
    """A sum of small trees, each correcting those before it."""
    feature_importances_: Any
    n_estimators_: Any
    train_score_: Any
    n_classes_: Any
    def __init__(self, *, loss: str = 'log_loss', learning_rate: float = 0.1, n_estimators: int = 100, subsample: float = 1.0, criterion: str = 'deprecated', min_samples_split: float | int = 2, min_samples_leaf: float | int = 1, min_weight_fraction_leaf: float = 0.0, max_depth: int | None = 3, min_impurity_decrease: float = 0.0, init: Any = None, random_state: Any = None, max_features: float | int | str | None = None, verbose: int = 0, max_leaf_nodes: int | None = None, warm_start: bool = False, validation_fraction: float = 0.1, n_iter_no_change: int | None = None, tol: float = 0.0001, ccp_alpha: float = 0.0) -> None: ...

class GradientBoostingRegressor(_classes.TwinEstimator, ensemble_methods.BoostingRegressor):
    """A sum of small trees, each correcting those before it."""
    feature_importances_: Any
    n_estimators_: Any
    train_score_: Any
    def __init__(self, *, loss: str = 'squared_error', learning_rate: float = 0.1, n_estimators: int = 100, subsample: float = 1.0, criterion: str = 'deprecated', min_samples_split: float | int = 2, min_samples_leaf: float | int = 1, min_weight_fraction_leaf: float = 0.0, max_depth: int | None = 3, min_impurity_decrease: float = 0.0, init: Any = None, random_state: Any = None, max_features: float | int | str | None = None, alpha: float = 0.9, verbose: int = 0, max_leaf_nodes: int | None = None, warm_start: bool = False, validation_fraction: float = 0.1, n_iter_no_change: int | None = None, tol: float = 0.0001, ccp_alpha: float = 0.0) -> None: ...

class HistGradientBoostingClassifier(_classes.TwinEstimator, ensemble_methods.HistogramClassifier):
    """A sum of small trees, each correcting those before it."""
    feature_importances_: Any
    n_iter_: Any
    def __init__(self, loss: Any = 'log_loss', *, learning_rate: float = 0.1, max_iter: int = 100, max_leaf_nodes: int | None = 31, max_depth: int | None = None, min_samples_leaf: int = 20, l2_regularization: float = 0.0, max_features: float = 1.0, max_bins: int = 255, categorical_features: Any = 'from_dtype', monotonic_cst: Any = None, interaction_cst: Any = None, warm_start: bool = False, early_stopping: bool | str = 'auto', scoring: Any = 'loss', validation_fraction: float | int | None = 0.1, n_iter_no_change: int = 10, tol: float = 1e-07, verbose: int = 0, random_state: Any = None, class_weight: Any = None) -> None: ...

class HistGradientBoostingRegressor(_classes.TwinEstimator, ensemble_methods.HistogramRegressor):
    """A sum of small trees, each correcting those before it."""
    feature_importances_: Any
    n_iter_: Any
    def __init__(self, loss: Any = 'squared_error', *, quantile: float | None = None, learning_rate: float = 0.1, max_iter: int = 100, max_leaf_nodes: int | None = 31, max_depth: int | None = None, min_samples_leaf: int = 20, l2_regularization: float = 0.0, max_features: float = 1.0, max_bins: int = 255, categorical_features: Any = 'from_dtype', monotonic_cst: Any = None, interaction_cst: Any = None, warm_start: bool = False, early_stopping: bool | str = 'auto', scoring: Any = 'loss', validation_fraction: float | int | None = 0.1, n_iter_no_change: int = 10, tol: float = 1e-07, verbose: int = 0, random_state: Any = None) -> None: ...

class KMeans(_classes.TwinEstimator, methods.KMeans):
    """k-means clustering."""
    cluster_centers_: Any
    inertia_: Any
    n_iter_: Any
    def __init__(self, n_clusters: int = 8, *, init: Any = 'k-means++', n_init: int | str = 'auto', max_iter: int = 300, tol: float = 0.0001, verbose: int = 0, random_state: Any = None, copy_x: bool = True, algorithm: str = 'lloyd') -> None: ...

class KNeighborsClassifier(_classes.TwinEstimator, methods.NeighborsClassifier):
    """The vote or mean of the k nearest training rows."""
    n_samples_fit_: Any
    def __init__(self, n_neighbors: int | None = 5, *, weights: Any = 'uniform', algorithm: str = 'auto', leaf_size: int = 30, p: float | None = 2, metric: Any = 'minkowski', metric_params: Any = None, n_jobs: int | None = None) -> None: ...

class KNeighborsRegressor(_classes.TwinEstimator, methods.NeighborsRegressor):
    """The vote or mean of the k nearest training rows."""
    n_samples_fit_: Any
    def __init__(self, n_neighbors: int | None = 5, *, weights: Any = 'uniform', algorithm: str = 'auto', leaf_size: int = 30, p: float | None = 2, metric: Any = 'minkowski', metric_params: Any = None, n_jobs: int | None = None) -> None: ...

class KernelRidge(_classes.TwinEstimator, methods.KernelRegressor):
    """Kernel ridge regression, for up to some thousands of rows."""
    dual_coef_: Any
    def __init__(self, alpha: Any = 1, *, kernel: Any = 'linear', gamma: float | None = None, degree: float = 3, coef0: float = 1, kernel_params: Any = None) -> None: ...

class Lasso(_classes.TwinEstimator, _kinds.Regressor):
    """Least squares with an L1 penalty, which drops columns."""
    coef_: Any
    intercept_: Any
    n_iter_: Any
    def __init__(self, alpha: float = 1.0, *, fit_intercept: bool = True, precompute: Any = False, copy_X: bool = True, max_iter: int | None = 1000, tol: float = 0.0001, warm_start: bool = False, positive: bool = False, random_state: Any = None, selection: str = 'cyclic') -> None: ...

class LassoCV(_classes.TwinEstimator, choosing.OneOutput):
    """Least squares with an L1 penalty, which drops columns."""
    coef_: Any
    intercept_: Any
    n_iter_: Any
    def __init__(self, *, eps: float = 0.001, alphas: Any = 100, fit_intercept: bool = True, precompute: Any = 'auto', max_iter: int = 1000, tol: float = 0.0001, copy_X: bool = True, cv: Any = None, verbose: int = False, n_jobs: int | None = None, positive: bool = False, random_state: Any = None, selection: str = 'cyclic') -> None: ...

class LearnedImpute(_classes.OwnEstimator, _kinds.Transformer):
    """Fills missing values with predictions from the other columns."""
    def __init__(self, *, regressor: Any = 'ridge', classifier: Any = 'logistic', all_columns: bool = False, indicators: bool = False, random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class LinearDiscriminantAnalysis(_classes.TwinEstimator, generative_methods.Discriminant):
    """Linear discriminant analysis: normal classes that share a covariance."""
    coef_: Any
    intercept_: Any
    priors_: Any
    means_: Any
    def __init__(self, solver: str = 'svd', shrinkage: float | str | None = None, priors: Any = None, n_components: int | None = None, store_covariance: bool = False, tol: float = 0.0001, covariance_estimator: Any = None) -> None: ...

class LinearRegression(_classes.TwinEstimator, _kinds.Regressor):
    """Least squares, with standard errors and tests."""
    coef_: Any
    intercept_: Any
    rank_: Any
    def __init__(self, *, fit_intercept: bool = True, copy_X: bool = True, tol: float = 1e-06, n_jobs: int | None = None, positive: bool = False) -> None: ...

class LinearSVC(_classes.TwinEstimator, _kinds.Classifier):
    """A linear support vector classifier, for many rows or sparse ones."""
    coef_: Any
    intercept_: Any
    n_iter_: Any
    def __init__(self, penalty: str = 'l2', loss: str = 'squared_hinge', *, dual: bool | str = 'auto', tol: float = 0.0001, C: float = 1.0, multi_class: str = 'ovr', fit_intercept: bool = True, intercept_scaling: float = 1, class_weight: Any = None, verbose: int = 0, random_state: Any = None, max_iter: int = 1000) -> None: ...

class LogTargetRegressor(_classes.OwnEstimator, _kinds.Regressor):
    """Any regressor, on the logarithm of the target."""
    def __init__(self, *, base: Any = 'gradient-boosting', correction: bool = True, random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class LogisticRegression(_classes.TwinEstimator, methods.Scoring):
    """Logistic regression, binary or multinomial."""
    coef_: Any
    intercept_: Any
    n_iter_: Any
    def __init__(self, penalty: str | None = 'deprecated', *, C: float = 1.0, l1_ratio: float | None = 0.0, dual: bool = False, tol: float = 0.0001, fit_intercept: bool = True, intercept_scaling: float = 1, class_weight: Any = None, random_state: Any = None, solver: str = 'lbfgs', max_iter: int = 100, verbose: int = 0, warm_start: bool = False, n_jobs: int | None = None) -> None: ...

class LogisticRegressionCV(_classes.TwinEstimator, methods.Scoring):
    """Logistic regression, binary or multinomial."""
    coef_: Any
    intercept_: Any
    n_iter_: Any
    def __init__(self, *, Cs: Any = 10, l1_ratios: Any = 'warn', fit_intercept: bool = True, cv: Any = None, dual: bool = False, penalty: str = 'deprecated', scoring: Any = 'warn', solver: str = 'lbfgs', tol: float = 0.0001, max_iter: int = 100, class_weight: Any = None, n_jobs: int | None = None, verbose: int = 0, refit: bool = True, intercept_scaling: float = 1.0, random_state: Any = None, use_legacy_attributes: bool | str = 'warn') -> None: ...

class MLPClassifier(_classes.TwinEstimator, _kinds.Classifier):
    """A multilayer network, trained by backpropagation."""
    coefs_: Any
    intercepts_: Any
    loss_: Any
    loss_curve_: Any
    n_iter_: Any
    n_layers_: Any
    def __init__(self, hidden_layer_sizes: Any = ..., activation: str = 'relu', *, solver: str = 'adam', alpha: float = 0.0001, batch_size: int | str = 'auto', learning_rate: str = 'constant', learning_rate_init: float = 0.001, power_t: float = 0.5, max_iter: int = 200, shuffle: bool = True, random_state: Any = None, tol: float = 0.0001, verbose: int = False, warm_start: bool = False, momentum: float = 0.9, nesterovs_momentum: bool = True, early_stopping: bool = False, validation_fraction: float = 0.1, beta_1: float = 0.9, beta_2: float = 0.999, epsilon: float = 1e-08, n_iter_no_change: float | int = 10, max_fun: int = 15000) -> None: ...

class MLPRegressor(_classes.TwinEstimator, _kinds.Regressor):
    """A multilayer network, trained by backpropagation."""
    coefs_: Any
    intercepts_: Any
    loss_: Any
    loss_curve_: Any
    n_iter_: Any
    n_layers_: Any
    def __init__(self, loss: str = 'squared_error', hidden_layer_sizes: Any = ..., activation: str = 'relu', *, solver: str = 'adam', alpha: float = 0.0001, batch_size: int | str = 'auto', learning_rate: str = 'constant', learning_rate_init: float = 0.001, power_t: float = 0.5, max_iter: int = 200, shuffle: bool = True, random_state: Any = None, tol: float = 0.0001, verbose: int = False, warm_start: bool = False, momentum: float = 0.9, nesterovs_momentum: bool = True, early_stopping: bool = False, validation_fraction: float = 0.1, beta_1: float = 0.9, beta_2: float = 0.999, epsilon: float = 1e-08, n_iter_no_change: float | int = 10, max_fun: int = 15000) -> None: ...

class MinMaxScaler(_classes.TwinEstimator, step_methods.Scaler):
    """Scales numeric columns to a range."""
    data_min_: Any
    data_max_: Any
    data_range_: Any
    scale_: Any
    min_: Any
    def __init__(self, feature_range: Any = ..., *, copy: bool = True, clip: bool = False) -> None: ...

class MinimumRiskClassifier(_classes.OwnEstimator, _kinds.Classifier):
    """The class of least expected cost, from any classifier's probabilities."""
    def __init__(self, *, base: Any = 'logistic', costs: Any = None, random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class MultinomialNB(_classes.TwinEstimator, generative_methods.OfCounts):
    """Naive Bayes for counts, such as those of words."""
    class_count_: Any
    class_log_prior_: Any
    feature_count_: Any
    feature_log_prob_: Any
    def __init__(self, *, alpha: Any = 1.0, force_alpha: bool = True, fit_prior: bool = True, class_prior: Any = None) -> None: ...

class NaiveBayesClassifier(_classes.OwnEstimator, _kinds.Classifier):
    """Naive Bayes with normals for numbers and tables for categories."""
    def __init__(self, *, alpha: float | str = 'auto', variance_floor: float = 1e-09, variance_smoothing: float = 0.0, shared_variance: bool = False, indicators: bool = True, priors: Any = 'observed', random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class OnColumns(_classes.OwnEstimator, _kinds.Transformer):
    """Applies a step to some columns only."""
    def __init__(self, *, columns: Any = 'numeric', step: Any = 'standardize', random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class OneClassSVM(_classes.TwinEstimator, methods.OneClass):
    """Novelty detection: predicts 1 among the training rows and -1 away from them."""
    coef_: Any
    intercept_: Any
    support_: Any
    n_iter_: Any
    dual_coef_: Any
    offset_: Any
    def __init__(self, *, kernel: Any = 'rbf', degree: int = 3, gamma: float | str = 'scale', coef0: float = 0.0, tol: float = 0.001, nu: float = 0.5, shrinking: bool = True, cache_size: float = 200, verbose: int = False, max_iter: int = -1) -> None: ...

class OneHotEncoder(_classes.TwinEstimator, encoder_methods.OneHot):
    """A 0/1 column for each category."""
    def __init__(self, *, categories: Any = 'auto', drop: Any = None, sparse_output: bool = True, dtype: Any = ..., handle_unknown: str = 'error', min_frequency: float | int | None = None, max_categories: int | None = None, feature_name_combiner: Any = 'concat') -> None: ...

class OrdinalEncoder(_classes.TwinEstimator, encoder_methods.Ordinal):
    """Each category's rank."""
    def __init__(self, *, categories: Any = 'auto', dtype: Any = ..., handle_unknown: str = 'error', unknown_value: Any = None, encoded_missing_value: Any = ..., min_frequency: float | int | None = None, max_categories: int | None = None) -> None: ...

class PCA(_classes.TwinEstimator, step_methods.Pca):
    """Projects on the directions of greatest variance."""
    components_: Any
    n_components_: Any
    explained_variance_: Any
    explained_variance_ratio_: Any
    singular_values_: Any
    mean_: Any
    n_samples_: Any
    def __init__(self, n_components: float | int | str | None = None, *, copy: bool = True, whiten: bool = False, svd_solver: str = 'auto', tol: float = 0.0, iterated_power: int | str = 'auto', n_oversamples: int = 10, power_iteration_normalizer: str = 'auto', random_state: Any = None) -> None: ...

class Perceptron(_classes.TwinEstimator, _kinds.Classifier):
    """Rosenblatt's perceptron, for classes that a hyperplane separates."""
    coef_: Any
    intercept_: Any
    n_iter_: Any
    def __init__(self, *, penalty: str | None = None, alpha: float = 0.0001, l1_ratio: float = 0.15, fit_intercept: bool = True, max_iter: int = 1000, tol: float | None = 0.001, shuffle: bool = True, verbose: int = 0, eta0: float = 1.0, n_jobs: int | None = None, random_state: Any = 0, early_stopping: bool = False, validation_fraction: float = 0.1, n_iter_no_change: int = 5, class_weight: Any = None, warm_start: bool = False) -> None: ...

class PocketClassifier(_classes.OwnEstimator, _kinds.Classifier):
    """The perceptron, keeping the best weights that it met."""
    def __init__(self, *, ratchet: bool = True, epochs: int | str = 'auto', shuffle: bool = True, intercept: bool = True, random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class PoissonRegressor(_classes.TwinEstimator, methods.Glm):
    """Generalised linear models for counts, costs, rates and proportions."""
    coef_: Any
    intercept_: Any
    n_iter_: Any
    def __init__(self, *, alpha: float = 1.0, fit_intercept: bool = True, solver: Any = 'lbfgs', max_iter: int = 100, tol: float = 0.0001, warm_start: bool = False, verbose: int = 0) -> None: ...

class PolynomialFeatures(_classes.TwinEstimator, step_methods.Polynomial):
    """Powers and products of the columns."""
    def __init__(self, degree: Any = 2, *, interaction_only: bool = False, include_bias: bool = True, order: str = 'C') -> None: ...

class QuadraticDiscriminantAnalysis(_classes.TwinEstimator, methods.Scoring):
    """Quadratic discriminant analysis: a normal with its own covariance for each class."""
    priors_: Any
    means_: Any
    covariance_: Any
    def __init__(self, *, solver: str = 'svd', shrinkage: float | str | None = None, priors: Any = None, reg_param: float = 0.0, store_covariance: bool = False, tol: float = 0.0001, covariance_estimator: Any = None) -> None: ...

class RandomForestClassifier(_classes.TwinEstimator, ensemble_methods.ForestClassifier):
    """A random forest: the mean of deep trees on bootstrap samples."""
    feature_importances_: Any
    n_outputs_: Any
    n_classes_: Any
    oob_decision_function_: Any
    def __init__(self, n_estimators: int = 100, *, criterion: Any = 'gini', max_depth: int | None = None, min_samples_split: float | int = 2, min_samples_leaf: float | int = 1, min_weight_fraction_leaf: float = 0.0, max_features: float | int | str | None = 'sqrt', max_leaf_nodes: int | None = None, min_impurity_decrease: float = 0.0, bootstrap: bool = True, oob_score: Any = False, n_jobs: int | None = None, random_state: Any = None, verbose: int = 0, warm_start: bool = False, class_weight: Any = None, ccp_alpha: float = 0.0, max_samples: float | int | None = None, monotonic_cst: Any = None) -> None: ...

class RandomForestRegressor(_classes.TwinEstimator, ensemble_methods.ForestRegressor):
    """A random forest: the mean of deep trees on bootstrap samples."""
    feature_importances_: Any
    n_outputs_: Any
    oob_prediction_: Any
    def __init__(self, n_estimators: int = 100, *, criterion: Any = 'squared_error', max_depth: int | None = None, min_samples_split: float | int = 2, min_samples_leaf: float | int = 1, min_weight_fraction_leaf: float = 0.0, max_features: float | int | str | None = 1.0, max_leaf_nodes: int | None = None, min_impurity_decrease: float = 0.0, bootstrap: bool = True, oob_score: Any = False, n_jobs: int | None = None, random_state: Any = None, verbose: int = 0, warm_start: bool = False, ccp_alpha: float = 0.0, max_samples: float | int | None = None, monotonic_cst: Any = None) -> None: ...

class RandomGuessClassifier(_classes.OwnEstimator, _kinds.Classifier):
    """A class drawn by its frequency, ignoring the features."""
    def __init__(self, *, random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class Rbf(_classes.OwnEstimator, _kinds.Transformer):
    """Closeness of each row to some centres; with a linear model, an RBF network."""
    def __init__(self, *, centers: int = 20, placement: str = 'kmeans', width: float | None = None, random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class Ridge(_classes.TwinEstimator, methods.Ridge):
    """Least squares with an L2 penalty."""
    coef_: Any
    intercept_: Any
    n_iter_: Any
    def __init__(self, alpha: Any = 1.0, *, fit_intercept: bool = True, copy_X: bool = True, max_iter: int | None = None, tol: float = 0.0001, solver: str = 'auto', positive: bool = False, random_state: Any = None) -> None: ...

class RidgeCV(_classes.TwinEstimator, methods.Ridge):
    """Least squares with an L2 penalty."""
    coef_: Any
    intercept_: Any
    def __init__(self, alphas: Any = ..., *, fit_intercept: bool = True, scoring: Any = None, cv: Any = None, gcv_mode: str | None = None, store_cv_results: bool = False, alpha_per_target: bool = False) -> None: ...

class RobustScaler(_classes.TwinEstimator, step_methods.Scaler):
    """Scales numeric columns by their median and interquartile range."""
    center_: Any
    scale_: Any
    def __init__(self, *, with_centering: bool = True, with_scaling: bool = True, quantile_range: Any = ..., copy: bool = True, unit_variance: bool = False) -> None: ...

class SVC(_classes.TwinEstimator, methods.Svc):
    """Support vector classification; c=inf is a hard margin."""
    coef_: Any
    intercept_: Any
    support_: Any
    n_iter_: Any
    def __init__(self, *, C: float = 1.0, kernel: Any = 'rbf', degree: int = 3, gamma: float | str = 'scale', coef0: float = 0.0, shrinking: bool = True, probability: bool | str = 'deprecated', tol: float = 0.001, cache_size: float = 200, class_weight: Any = None, verbose: int = False, max_iter: int = -1, decision_function_shape: str = 'ovr', break_ties: bool = False, random_state: Any = None) -> None: ...

class SVR(_classes.TwinEstimator, methods.Svr):
    """Support vector regression."""
    coef_: Any
    intercept_: Any
    support_: Any
    n_iter_: Any
    dual_coef_: Any
    def __init__(self, *, kernel: Any = 'rbf', degree: int = 3, gamma: float | str = 'scale', coef0: float = 0.0, tol: float = 0.001, C: float = 1.0, epsilon: float = 0.1, shrinking: bool = True, cache_size: float = 200, verbose: int = False, max_iter: int = -1) -> None: ...

class SelectInformation(_classes.OwnEstimator, _kinds.Transformer):
    """Keeps the columns of most mutual information with the target."""
    def __init__(self, *, k: int = 10, threshold: float | None = None, bins: int = 10, random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class SigmoidBasis(_classes.OwnEstimator, _kinds.Transformer):
    """Sigmoid steps along each column."""
    def __init__(self, *, count: int = 10, width: float | None = None, random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class SimpleImputer(_classes.TwinEstimator, step_methods.Imputer):
    """Fills missing values with a statistic of the column, or a constant."""
    def __init__(self, *, missing_values: Any = ..., strategy: Any = 'mean', fill_value: Any = None, copy: bool = True, add_indicator: bool = False, keep_empty_features: bool = False) -> None: ...

class StackingClassifier(_classes.TwinEstimator, ensemble_methods.NamedClassifiers):
    """A learner on top of the out-of-fold predictions of several others."""
    def __init__(self, estimators: Any, final_estimator: Any = None, *, cv: Any = None, stack_method: str = 'auto', n_jobs: int | None = None, passthrough: bool = False, verbose: int = 0) -> None: ...

class StackingRegressor(_classes.TwinEstimator, ensemble_methods.NamedRegressors):
    """A learner on top of the out-of-fold predictions of several others."""
    def __init__(self, estimators: Any, final_estimator: Any = None, *, cv: Any = None, n_jobs: int | None = None, passthrough: bool = False, verbose: int = 0) -> None: ...

class StandardScaler(_classes.TwinEstimator, step_methods.StandardScaler):
    """Scales numeric columns to mean 0 and standard deviation 1."""
    n_samples_seen_: Any
    def __init__(self, *, copy: bool = True, with_mean: bool = True, with_std: bool = True) -> None: ...

class SymmetricBoostingClassifier(_classes.OwnEstimator, _kinds.Classifier):
    """Gradient boosting whose trees apply one test to a whole level."""
    def __init__(self, *, rounds: int = 500, learning_rate: float = 0.05, depth: int = 6, l2: float = 3.0, max_bins: int = 128, subsample: float = 0.5, max_features: float | str = 'all', split_noise: float = 1.0, early_stopping: bool = False, patience: int = 50, validation_fraction: float = 0.1, random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class SymmetricBoostingRegressor(_classes.OwnEstimator, _kinds.Regressor):
    """Gradient boosting whose trees apply one test to a whole level."""
    def __init__(self, *, rounds: int = 500, learning_rate: float = 0.05, depth: int = 6, l2: float = 3.0, max_bins: int = 128, subsample: float = 0.5, max_features: float | str = 'all', split_noise: float = 1.0, early_stopping: bool = False, patience: int = 50, validation_fraction: float = 0.1, random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class TabularNetClassifier(_classes.OwnEstimator, _kinds.Classifier):
    """A network for raw tables, with embeddings of numbers and categories."""
    def __init__(self, *, hidden: Any = '128x128', epochs: int | str = 'auto', learning_rate: float | str = 'auto', batch_size: int | str = 'auto', dropout: float = 0.05, weight_decay: float = 0.015, frequencies: int = 8, frequency_scale: float | str = 'auto', embedding_size: int = 8, early_stopping: bool | str = 'auto', validation_fraction: float = 0.1, random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class TabularNetRegressor(_classes.OwnEstimator, _kinds.Regressor):
    """A network for raw tables, with embeddings of numbers and categories."""
    def __init__(self, *, hidden: Any = '128x128', epochs: int | str = 'auto', learning_rate: float | str = 'auto', batch_size: int | str = 'auto', dropout: float = 0.05, weight_decay: float = 0.015, frequencies: int = 8, frequency_scale: float | str = 'auto', embedding_size: int = 8, early_stopping: bool | str = 'auto', validation_fraction: float = 0.1, random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class TargetEncoder(_classes.TwinEstimator, encoder_methods.TargetEncoder):
    """Each category's mean target, cross-fitted."""
    def __init__(self, categories: Any = 'auto', target_type: str = 'auto', smooth: float | str = 'auto', cv: Any = 5, shuffle: bool | str = 'deprecated', random_state: Any = 'deprecated') -> None: ...

class Terms(_classes.OwnEstimator, _kinds.Transformer):
    """The logarithms, interactions and reference levels that you name."""
    def __init__(self, *, log: Any = None, interactions: Any = None, reference: Any = None, random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class Tfidf(_classes.OwnEstimator, _kinds.Transformer):
    """Free text as the TF-IDF of its words, phrases and fragments of words."""
    def __init__(self, *, columns: Any = 'auto', max_words: int = 2, min_chars: int = 3, max_chars: int = 5, min_rows: int = 2, max_terms: int = 20000, norm: float = 1.0, components: int | None = None, random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class ThresholdClassifier(_classes.OwnEstimator, _kinds.Classifier):
    """Any classifier, with a threshold chosen by F1, recall or cost."""
    def __init__(self, *, base: Any = 'logistic', folds: int = 5, positive: Any = None, recall: float | None = None, miss_cost: float | None = None, threshold: float | None = None, random_state: Any = 0, n_jobs: int | None = None) -> None: ...

class TweedieRegressor(_classes.TwinEstimator, methods.Glm):
    """Generalised linear models for counts, costs, rates and proportions."""
    coef_: Any
    intercept_: Any
    n_iter_: Any
    def __init__(self, *, power: float = 0.0, alpha: float = 1.0, fit_intercept: bool = True, link: str = 'auto', solver: Any = 'lbfgs', max_iter: int = 100, tol: float = 0.0001, warm_start: bool = False, verbose: int = 0) -> None: ...

class VarianceThreshold(_classes.TwinEstimator, step_methods.Selector):
    """Drops columns that hardly vary."""
    variances_: Any
    def __init__(self, threshold: float = 0.0) -> None: ...

class VotingClassifier(_classes.TwinEstimator, ensemble_methods.NamedClassifiers):
    """The average, vote or Bayesian average of several learners."""
    def __init__(self, estimators: Any, *, voting: str = 'hard', weights: Any = None, n_jobs: int | None = None, flatten_transform: bool = True, verbose: int = False) -> None: ...

class VotingRegressor(_classes.TwinEstimator, ensemble_methods.NamedRegressors):
    """The average, vote or Bayesian average of several learners."""
    def __init__(self, estimators: Any, *, weights: Any = None, n_jobs: int | None = None, verbose: int = False) -> None: ...
