"""The twins of probabilistic models, neighbours, clustering and steps."""

import numbers
from typing import Any

import numpy as np

from .._kinds import Classifier, Regressor
from . import generative_methods, methods, step_methods
from .rules import FOLDS, Call, Lacking, Rule, Settings, Twin, cases, changed, choice, elsewhere, pick, routes

Rules = dict[str, Rule | str]


def _priors(priors: Any, _: Call) -> Settings:
    if priors is None:
        return {}
    if not np.allclose(priors, 1 / len(priors)):
        raise Lacking("its priors are the observed ones, or equal")
    return {"priors": "uniform"}


def _restarts(count: Any, call: Call) -> Settings:
    if count == "auto":
        count = 10 if isinstance(call.estimator.init, str) and call.estimator.init == "random" else 1
    return {"restarts": count}


def _components(count: Any, _: Call) -> Settings:
    if isinstance(count, str):
        raise Lacking("it takes a number of components, or a fraction of the variance")
    return {"components": count} if count is None or isinstance(count, numbers.Integral) else {"variance": count}


def _tail(ends: Any) -> float:
    if not np.isclose(ends[0], 100 - ends[1]):
        raise Lacking("its range is symmetric about the median")
    return float(ends[0] / 100)


def _fill(value: Any, call: Call) -> Settings:
    if value is None or call.estimator.strategy != "constant":
        return {}
    return {"category" if isinstance(value, str) else "value": value}


def _min_count(size: Any, call: Call) -> Settings:
    if size is None:
        return {}
    return {"min_count": size if isinstance(size, numbers.Integral) else int(np.ceil(size * call.size(0)))}


def _degree(degree: Any) -> Any:
    if not isinstance(degree, numbers.Integral):
        raise Lacking("it takes the highest degree alone")
    return degree


_PRIORS = Rule("priors", _priors, "None for the observed priors, or equal ones.")
_COUNTS: Rules = {
    "alpha": "alpha",
    "fit_prior": Rule("priors", lambda fit, _: {} if fit else {"priors": "uniform"}, "False makes the priors equal."),
    "class_prior": _PRIORS,
}
_NEIGHBORS: Rules = {
    "n_neighbors": "k",
    "weights": changed(
        "weights", lambda way: pick(way, {"uniform": "uniform", "distance": "distance", None: "uniform"})
    ),
    "algorithm": choice("method", "auto", "brute", "kd_tree", ball_tree="auto"),
    "leaf_size": elsewhere("Every search finds the same rows, and the library sizes its own leaves."),
    "p": Rule("p", lambda p, call: {"p": p} if call.estimator.metric == "minkowski" else {}),
    "metric": choice(
        "metric",
        *("minkowski", "euclidean", "manhattan", "chebyshev", "cosine", "hamming"),
        l1="manhattan",
        l2="euclidean",
        cityblock="manhattan",
    ),
}
_OF_COUNTS = "class_count_ class_log_prior_"
_KEPT_ALWAYS = elsewhere("The covariances are always kept.")

TWINS = [
    Twin(
        "naive_bayes",
        "GaussianNB",
        "gaussian-nb",
        generative_methods.WithPriors,
        {"priors": _PRIORS, "var_smoothing": "variance_floor"},
        "class_count_ class_prior_ theta_ var_",
        {"indicators": False},
    ),
    Twin(
        "naive_bayes",
        "MultinomialNB",
        "multinomial-nb",
        generative_methods.OfCounts,
        _COUNTS,
        f"{_OF_COUNTS} feature_log_prob_",
    ),
    Twin(
        "naive_bayes",
        "BernoulliNB",
        "bernoulli-nb",
        generative_methods.WithPriors,
        _COUNTS | {"binarize": changed("threshold", lambda threshold: threshold or 0)},
        f"{_OF_COUNTS} feature_log_prob_",
    ),
    Twin("naive_bayes", "CategoricalNB", "categorical-nb", generative_methods.WithPriors, _COUNTS, _OF_COUNTS),
    Twin(
        "discriminant_analysis",
        "LinearDiscriminantAnalysis",
        "lda",
        generative_methods.Discriminant,
        {
            "solver": routes("svd", "lsqr", "eigen"),
            "shrinkage": "shrinkage",
            "priors": _PRIORS,
            "n_components": elsewhere("The most columns that `transform` gives."),
        },
        "coef_ intercept_ priors_ means_",
    ),
    Twin(
        "discriminant_analysis",
        "QuadraticDiscriminantAnalysis",
        "qda",
        generative_methods.Quadratic,
        {
            "solver": routes("svd", "eigen"),
            "shrinkage": "shrinkage",
            "priors": _PRIORS,
            "store_covariance": _KEPT_ALWAYS,
        },
        "priors_ means_ covariance_",
    ),
    Twin("neighbors", "KNeighborsClassifier", "knn", methods.NeighborsClassifier, _NEIGHBORS, "n_samples_fit_"),
    Twin("neighbors", "KNeighborsRegressor", "knn", methods.NeighborsRegressor, _NEIGHBORS, "n_samples_fit_"),
    Twin("dummy", "DummyClassifier", "baseline", Classifier, {}, "class_prior_:frequencies n_classes_"),
    Twin("dummy", "DummyRegressor", "baseline", Regressor, {}),
    Twin(
        "cluster",
        "KMeans",
        "kmeans",
        methods.KMeans,
        {
            "n_clusters": "clusters",
            "init": choice("start", "random", **{"k-means++": "kmeans++"}),
            "n_init": Rule("restarts", _restarts),
            "max_iter": "max_iter",
            "tol": "tol",
            "algorithm": routes("lloyd", "elkan"),
        },
        "cluster_centers_ inertia_ n_iter_",
    ),
    Twin(
        "mixture",
        "GaussianMixture",
        "gmm",
        methods.Mixture,
        {
            "n_components": "components",
            "covariance_type": choice("covariance", "full", "tied", "spherical", diag="diagonal"),
            "tol": "tol",
            "max_iter": "max_iter",
            "n_init": "restarts",
            "init_params": choice("start", kmeans="kmeans++", random_from_data="random"),
        },
        "weights_ means_ covariances_ converged_ n_iter_",
    ),
    Twin(
        "decomposition",
        "PCA",
        "pca",
        step_methods.Pca,
        {
            "n_components": Rule("components", _components, "A number of components, or a fraction of the variance."),
            "whiten": "whiten",
            "svd_solver": routes("auto", "full", "covariance_eigh", "arpack", "randomized"),
        },
        "components_ n_components_ explained_variance_ explained_variance_ratio_ singular_values_ mean_",
    ),
    Twin(
        "preprocessing", "StandardScaler", "standardize", step_methods.Scaler, {"with_mean": "center"}, "mean_ scale_"
    ),
    Twin(
        "preprocessing",
        "MinMaxScaler",
        "min-max",
        step_methods.Scaler,
        {"feature_range": Rule(None, lambda ends, _: {"low": ends[0], "high": ends[1]}, "The least and most.")},
        "data_min_ data_max_ data_range_ scale_:range min_",
    ),
    Twin(
        "preprocessing",
        "RobustScaler",
        "robust-scale",
        step_methods.Scaler,
        {"quantile_range": changed("tail", _tail, "The percentiles whose distance is the scale.")},
        "center_ scale_",
    ),
    Twin(
        "preprocessing",
        "PolynomialFeatures",
        "poly",
        step_methods.Polynomial,
        {
            "degree": changed("degree", _degree),
            "interaction_only": changed("interactions", lambda only: "only" if only else "all", "No powers."),
            "include_bias": elsewhere("Whether a column of ones comes first. A model file does not hold it."),
        },
    ),
    Twin(
        "preprocessing",
        "OneHotEncoder",
        "one-hot",
        step_methods.OneHot,
        {
            "drop": cases({None: {}, "first": {"drop_first": True}}, "None or 'first'."),
            "sparse_output": "sparse",
            "handle_unknown": cases({"error": {}, "ignore": {}}, "'error', or 'ignore' for a row of zeros."),
            "min_frequency": Rule("min_count", _min_count),
            "max_categories": "max_categories",
        },
    ),
    Twin("preprocessing", "OrdinalEncoder", "ordinal", step_methods.Ordinal, {}),
    Twin(
        "preprocessing",
        "TargetEncoder",
        "target-encode",
        step_methods.TargetEncoder,
        {
            "smooth": "smoothing",
            "cv": FOLDS,
            "target_type": elsewhere("'continuous', 'binary', 'multiclass', or 'auto' to tell from y."),
        },
        fixed={"max_classes": 1_000_000},
    ),
    Twin(
        "impute",
        "SimpleImputer",
        "impute",
        step_methods.Imputer,
        {
            "strategy": choice("strategy", "mean", "median", "constant", most_frequent="mode"),
            "fill_value": Rule("value", _fill, "For strategy='constant': a number, or a category."),
            "add_indicator": "indicators",
        },
        "statistics_",
    ),
    Twin(
        "feature_selection",
        "VarianceThreshold",
        "select-variance",
        step_methods.Selector,
        {"threshold": "threshold"},
        "variances_",
    ),
]
