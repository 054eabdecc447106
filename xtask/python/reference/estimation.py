"""SciPy's maximum-likelihood estimates for the families that have no closed form."""

from typing import Any

import numpy as np
from scipy import optimize, stats

FIXTURE = "crates/ml-prob/tests/fixtures/estimation.json"


def simplex(cost: Any, start: Any, args: Any = (), disp: int = 0) -> Any:
    return optimize.fmin(cost, start, args, xtol=1e-11, ftol=1e-14, maxiter=20000, maxfun=20000, disp=disp)


def build() -> dict[str, Any]:
    rng = np.random.default_rng(0)
    gamma, beta = rng.gamma(2.5, 3, 40).round(3), rng.beta(0.7, 3, 40).round(6)
    t, f = (5 + 2 * rng.standard_t(3, 60)).round(3), rng.f(4, 7, 60).round(4)
    shape, _, scale = stats.gamma.fit(gamma, floc=0)
    fits = {
        "gamma": (gamma, [shape, 1 / scale]),
        "chi-squared": (gamma, stats.chi2.fit(gamma, floc=0, fscale=1, optimizer=simplex)[:1]),
        "beta": (beta, stats.beta.fit(beta, floc=0, fscale=1)[:2]),
        "t": (t, stats.t.fit(t, optimizer=simplex)),
        "f": (f, stats.f.fit(f, floc=0, fscale=1, optimizer=simplex)[:2]),
        "laplace": (t, stats.laplace.fit(t)),
    }
    return {name: {"x": x.tolist(), "fit": [float(p) for p in fit]} for name, (x, fit) in fits.items()}
