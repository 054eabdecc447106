"""scikit-learn's Gaussian mixtures of two components on the irises, run to convergence with no added variance."""

from typing import Any

import numpy as np
from sklearn.mixture import GaussianMixture

FIXTURE = "crates/ml-prob/tests/fixtures/mixture.json"


def build() -> dict[str, Any]:
    x = np.loadtxt("crates/ml-core/data/iris.csv", delimiter=",", skiprows=1, usecols=range(4))
    fits = {}
    for form in ("full", "diag", "tied", "spherical"):
        model = GaussianMixture(2, covariance_type=form, reg_covar=0, tol=1e-14, max_iter=1000, random_state=0).fit(x)
        order = np.argsort(-model.weights_)
        covariance = model.covariances_ if form == "tied" else model.covariances_[order[0]]
        fits[form] = {
            "weights": model.weights_[order].tolist(),
            "means": model.means_[order].tolist(),
            "first_covariance": (covariance if covariance.ndim == 2 else covariance * np.eye(4)).tolist(),
            "scores": [model.score(x) * len(x), model.aic(x), model.bic(x)],
        }
    return fits
