"""The twins of probabilistic models, neighbours and clustering."""

import json
from typing import Any

import numpy as np
from sklearn.utils import check_array

from .._kinds import Regressor
from . import generative_methods, methods
from .linear import one_number
from .rules import Call, Lacking, Rule, Settings, Twin, cases, changed, choice, elsewhere, pick, routes

Rules = dict[str, Rule | str]


def _priors(priors: Any, call: Call) -> Settings:
    if priors is None or call.is_probe:
        return {}
    given = np.asarray(priors, dtype=np.float64)
    classes = None if call.data is None else call.data.answers.classes
    if classes is not None and len(given) != len(classes):
        raise ValueError("Number of priors must match number of classes.")
    if (given < 0).any():
        raise ValueError("Priors must be non-negative.")
    if not np.isclose(given.sum(), 1):
        raise ValueError("The sum of the priors should be 1.")
    if np.ptp(given) == 0:
        return {"priors": "uniform"}
    if classes is None:
        raise Lacking("unequal priors need the classes, which are not known inside another estimator or on partitions")
    return {"priors": dict(zip(classes, given / given.sum(), strict=True))}


def _least_alpha(is_forced: bool, call: Call) -> Settings:
    return {} if is_forced else {"alpha": max(call.estimator.alpha, 1e-10)}


def _smoothing(fraction: float, call: Call) -> Settings:
    # The library's largest variance weighs the rows, and scikit-learn's does not.
    if (data := call.weighted) is not None and isinstance(x := data.numbers(), np.ndarray):
        weights = data.answers.weights
        largest = np.average((x - np.average(x, 0, weights)) ** 2, 0, weights).max()
        fraction *= x.var(axis=0).max() / largest if 0 < largest < np.inf else 1
    return {"variance_smoothing": fraction}


def _pooling(solver: str, _: Call) -> Settings:
    return {"pool_by_priors": solver != "svd"}


def _start(init: Any, call: Call) -> Settings:
    if isinstance(init, str):
        return {"start": pick(init, {"k-means++": "kmeans++", "random": "random"})}
    if callable(init):
        raise Lacking("it takes 'k-means++', 'random' or an array of centres")
    centers = check_array(init, input_name="init")
    if len(centers) != (count := call.estimator.n_clusters):
        raise ValueError(f"`init` has {len(centers)} centres, but `n_clusters` is {count}")
    return {"centers": _bracketed(centers)}


def _bracketed(values: Any) -> str:
    return json.dumps(np.asarray(values, dtype=np.float64).tolist(), separators=(",", ":"))


def _first_means(means: Any) -> str | None:
    return None if means is None else _bracketed(check_array(means, input_name="means_init"))


def _first_weights(weights: Any) -> str | None:
    return None if weights is None else "/".join(map(str, np.asarray(weights, dtype=np.float64).tolist()))


def _first_covariances(precisions: Any, call: Call) -> Settings:
    if precisions is None:
        return {}
    form = call.estimator.covariance_type
    given = np.asarray(precisions, dtype=np.float64)
    is_matrix = form in ("full", "tied")
    if not ((np.linalg.eigvalsh(given) if is_matrix else given) > 0).all():
        raise ValueError("`precisions_init` must be positive definite")
    covariances = np.linalg.inv(given) if is_matrix else 1 / given
    return {"start_covariances": _bracketed(covariances.reshape(1 if form == "tied" else len(given), -1))}


def _restarts(count: Any, call: Call) -> Settings:
    if count == "auto":
        count = 10 if isinstance(call.estimator.init, str) and call.estimator.init == "random" else 1
    return {"restarts": count}


_PRIORS = Rule("priors", _priors, "The prior of each class, or None for the observed ones.")
_COUNTS: Rules = {
    "alpha": changed("alpha", one_number),
    "force_alpha": Rule(None, _least_alpha, "False raises `alpha` to at least 1e-10."),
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
        generative_methods.NaiveBayes,
        {"priors": _PRIORS, "var_smoothing": Rule("variance_smoothing", _smoothing)},
        "class_count_ class_prior_ theta_ var_",
        {"indicators": False, "variance_floor": 1e-100},
    ),
    Twin(
        "naive_bayes",
        "MultinomialNB",
        "multinomial-nb",
        generative_methods.OfCounts,
        _COUNTS,
        f"{_OF_COUNTS} feature_count_ feature_log_prob_",
    ),
    Twin(
        "naive_bayes",
        "BernoulliNB",
        "bernoulli-nb",
        generative_methods.NaiveBayes,
        _COUNTS | {"binarize": changed("threshold", lambda threshold: threshold or 0)},
        f"{_OF_COUNTS} feature_count_ feature_log_prob_",
    ),
    Twin(
        "naive_bayes",
        "CategoricalNB",
        "categorical-nb",
        generative_methods.OfCodes,
        _COUNTS
        | {
            "min_categories": changed(
                "min_codes", lambda least: one_number(least) or 1, "The fewest codes of a column."
            )
        },
        f"{_OF_COUNTS} n_categories_ feature_log_prob_:codes",
    ),
    Twin(
        "discriminant_analysis",
        "LinearDiscriminantAnalysis",
        "lda",
        generative_methods.Discriminant,
        {
            "solver": Rule(
                "pool_by_priors", _pooling, "'svd' pools the covariances by the rows, and the others by the priors."
            ),
            "shrinkage": "shrinkage",
            "priors": _PRIORS,
            "store_covariance": elsewhere("Whether to keep `covariance_`."),
            "n_components": elsewhere("The most columns that `transform` gives."),
        },
        "coef_ intercept_ priors_ means_",
    ),
    Twin(
        "discriminant_analysis",
        "QuadraticDiscriminantAnalysis",
        "qda",
        methods.Scoring,
        {
            "solver": routes("svd", "eigen"),
            "shrinkage": "shrinkage",
            "priors": _PRIORS,
            "reg_param": "regularization",
            "store_covariance": _KEPT_ALWAYS,
        },
        "priors_ means_ covariance_",
    ),
    Twin("neighbors", "KNeighborsClassifier", "knn", methods.NeighborsClassifier, _NEIGHBORS, "n_samples_fit_"),
    Twin("neighbors", "KNeighborsRegressor", "knn", methods.NeighborsRegressor, _NEIGHBORS, "n_samples_fit_"),
    Twin(
        "dummy",
        "DummyClassifier",
        "baseline",
        methods.Dummy,
        {"strategy": cases({"prior": {}, "most_frequent": {}}, "'prior' or 'most_frequent'.")},
        "class_prior_:frequencies n_classes_",
        whole=lambda spec, own: f"voting:members={spec},vote=hard" if own.strategy == "most_frequent" else spec,
    ),
    Twin("dummy", "DummyRegressor", "baseline", Regressor, {}),
    Twin(
        "cluster",
        "KMeans",
        "kmeans",
        methods.KMeans,
        {
            "n_clusters": "clusters",
            "init": Rule("centers", _start, "'k-means++', 'random', or an array of the first centres."),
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
            "reg_covar": "added_variance",
            "max_iter": "max_iter",
            "n_init": "restarts",
            "init_params": choice("start", kmeans="kmeans++", random_from_data="random"),
            "means_init": changed("start_means", _first_means, "The first means. The components keep their order."),
            "weights_init": changed("start_weights", _first_weights, "The first weights, which sum to 1."),
            "precisions_init": Rule("start_covariances", _first_covariances, "The inverses of the first covariances."),
        },
        "weights_ means_ covariances_ converged_ n_iter_",
        {"variance_floor": 1e-12},
    ),
]
