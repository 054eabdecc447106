"""Support vector machines from LIBSVM and LIBLINEAR, and kernel ridge, through scikit-learn."""

from itertools import combinations
from typing import Any

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import laplacian_kernel, pairwise_kernels
from sklearn.svm import SVC, SVR, LinearSVC, OneClassSVM

from .bundled import cyclic_weights, load

FIXTURE = "crates/ml-kernel/tests/fixtures/kernel.json"
STEP = 25


def standardized(name: str) -> tuple[Any, Any]:
    x, y = load(name)
    return (x - x.mean(0)) / x.std(0), y


def quadratic(model: Any, vectors: Any, beta: Any) -> float:
    """Half of beta' K beta."""
    settings = dict(gamma=model._gamma, degree=model.degree, coef0=model.coef0)
    return float(beta @ pairwise_kernels(vectors, metric=model.kernel, filter_params=True, **settings) @ beta / 2)


def dual_objectives(model: Any) -> list[float]:
    """The dual objective of each pair of classes of a fitted SVC."""
    ends = np.cumsum(model.n_support_)
    own = [np.arange(end - count, end) for end, count in zip(ends, model.n_support_, strict=True)]
    duals = []
    for a, b in combinations(range(len(own)), 2):
        beta = np.concatenate([model.dual_coef_[b - 1, own[a]], model.dual_coef_[a, own[b]]])
        vectors = model.support_vectors_[np.concatenate([own[a], own[b]])]
        duals.append(float(np.abs(beta).sum()) - quadratic(model, vectors, beta))
    return duals


def svc(data: str, kernel: str, c: float, gamma: float | str, coef0: float = 0, weighted: bool = False) -> Any:
    x, y = standardized(data)
    # SVC's own "balanced" counts rows and not their weights.
    weights, classes = cyclic_weights(len(y)), np.unique(y)
    factors = {k: weights.sum() / len(classes) / weights[y == k].sum() for k in classes} if weighted else None
    learner = SVC(kernel=kernel, C=c, gamma=gamma, coef0=coef0, tol=1e-8, class_weight=factors)
    model = learner.fit(x, y, sample_weight=weights if weighted else None)
    case = dict(data=data, kernel=kernel, c=c, gamma=gamma, coef0=coef0, weighted=weighted)
    return case | {"duals": dual_objectives(model), "scores": model.decision_function(x[::STEP]).ravel().tolist()}


def svr(kernel: str, c: float, epsilon: float, weighted: bool) -> dict[str, Any]:
    x, y = standardized("diabetes")
    learner = SVR(kernel=kernel, C=c, epsilon=epsilon, gamma=0.1, tol=1e-8)
    model = learner.fit(x, y, sample_weight=cyclic_weights(len(y)) if weighted else None)
    beta = model.dual_coef_[0]
    dual = beta @ y[model.support_] - epsilon * np.abs(beta).sum() - quadratic(model, model.support_vectors_, beta)
    case = dict(kernel=kernel, c=c, epsilon=epsilon, weighted=weighted)
    return case | {"dual": float(dual), "scores": model.predict(x[::STEP]).tolist()}


def one_class(nu: float) -> dict[str, Any]:
    x, _ = standardized("breast_cancer")
    model = OneClassSVM(nu=nu, tol=1e-8).fit(x)
    dual = -quadratic(model, model.support_vectors_, model.dual_coef_[0])
    return {"nu": nu, "dual": dual, "scores": model.decision_function(x[::STEP]).tolist()}


def ridge(kernel: str) -> dict[str, Any]:
    x, y = standardized("diabetes")
    model = KernelRidge(alpha=0.5, kernel=kernel, gamma=0.1, coef0=1).fit(x, y, sample_weight=cyclic_weights(len(y)))
    return {"kernel": kernel, "scores": model.predict(x[::STEP]).tolist()}


def linear(loss: str, penalty: str) -> dict[str, Any]:
    """Without an intercept, since LIBLINEAR penalises it."""
    x, y = standardized("wine")
    learner = LinearSVC(loss=loss, penalty=penalty, C=0.1, fit_intercept=False, tol=1e-10, max_iter=10**6)
    model = learner.set_params(random_state=0).fit(x, y)
    return {"loss": loss, "penalty": penalty, "weights": model.coef_.ravel().tolist()}


def build() -> dict[str, Any]:
    x, y = standardized("breast_cancer")
    gram = laplacian_kernel(x, gamma=0.03)
    return {
        "svc": [
            svc("breast_cancer", "rbf", 1, "scale"),
            svc("breast_cancer", "rbf", 100, 0.01, weighted=True),
            svc("breast_cancer", "linear", 1, "scale"),
            svc("breast_cancer", "poly", 1, "auto", 1),
            svc("breast_cancer", "sigmoid", 1, 0.002, -0.5),
            svc("wine", "rbf", 1, "scale"),
            svc("iris", "poly", 1, 0.25, 1, weighted=True),
        ],
        "laplacian": SVC(kernel="precomputed", tol=1e-8).fit(gram, y).decision_function(gram[::STEP]).tolist(),
        "svr": [svr("rbf", 100, 5, False), svr("linear", 1, 20, True), svr("poly", 3, 0, True)],
        "one_class": [one_class(0.1), one_class(0.5)],
        "ridge": [ridge(kernel) for kernel in ("linear", "poly", "rbf", "laplacian")],
        "linear": [linear("hinge", "l2"), linear("squared_hinge", "l2"), linear("squared_hinge", "l1")],
    }
