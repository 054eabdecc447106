"""Densities, tails and quantiles: SciPy at ordinary parameters, mpmath for far tails and huge parameters."""

from collections.abc import Callable
from typing import Any

import mpmath as mp
import numpy as np
from scipy import stats

FIXTURE = "crates/ml-prob/tests/fixtures/distributions.json"

LAWS: dict[str, Callable[..., Any]] = {
    "bernoulli": stats.bernoulli,
    "binomial": lambda n, p: stats.binom(int(n), p),
    "beta-binomial": lambda n, a, b: stats.betabinom(int(n), a, b),
    "categorical": lambda *p: stats.rv_discrete(values=(range(len(p)), p)),
    "poisson": stats.poisson,
    "geometric": stats.geom,
    "negative-binomial": lambda shape, rate: stats.nbinom(shape, rate / (1 + rate)),
    "uniform": lambda low, high: stats.uniform(low, high - low),
    "exponential": lambda rate: stats.expon(scale=1 / rate),
    "normal": stats.norm,
    "log-normal": lambda mean, sd: stats.lognorm(sd, scale=np.exp(mean)),
    "laplace": stats.laplace,
    "lomax": lambda shape, scale: stats.lomax(shape, scale=scale),
    "gamma": lambda shape, rate: stats.gamma(shape, scale=1 / rate),
    "inverse-gamma": lambda shape, scale: stats.invgamma(shape, scale=scale),
    "beta": stats.beta,
    "t": stats.t,
    "chi-squared": stats.chi2,
    "f": stats.f,
}

ORDINARY: list[tuple[str, list[float]]] = [
    ("bernoulli", [0.35]),
    ("binomial", [20, 0.3]),
    ("binomial", [1000, 0.99]),
    ("beta-binomial", [12, 2.5, 4]),
    ("categorical", [0.15, 0, 0.6, 0.25]),
    ("poisson", [0.7]),
    ("poisson", [250]),
    ("geometric", [0.2]),
    ("negative-binomial", [3.5, 0.4]),
    ("uniform", [-1, 3]),
    ("exponential", [2.5]),
    ("normal", [1, 2]),
    ("log-normal", [0.5, 0.8]),
    ("laplace", [-1, 0.5]),
    ("lomax", [4.5, 2]),
    ("gamma", [0.3, 2]),
    ("gamma", [40, 0.1]),
    ("inverse-gamma", [5, 3]),
    ("beta", [0.5, 0.8]),
    ("beta", [30, 4]),
    ("t", [3, 0, 1]),
    ("t", [25.5, 2, 3]),
    ("chi-squared", [1]),
    ("chi-squared", [17]),
    ("f", [1, 12]),
    ("f", [9, 40]),
]

EXTREME: list[tuple[str, list[float], list[float]]] = [
    ("normal", [0, 1], [-37, 1e-3, 30]),
    ("t", [1, 0, 1], [-1e200, 1e-3, 1e12]),
    ("t", [1e7, 0, 1], [-30, 0.5, 1.96]),
    ("t", [1e8, 0, 1], [-1.2, 1.96]),
    ("t", [1e15, 0, 1], [-1.96, 20]),
    ("chi-squared", [3], [1e-100, 1200]),
    ("chi-squared", [1e9], [1e9 - 1e6, 1e9, 1e9 + 1e5]),
    ("gamma", [1e-10, 1], [1e-5, 0.4, 30]),
    ("gamma", [4e-3, 1], [1e-50, 0.3]),
    ("gamma", [5e11, 1], [5e11 - 1e7, 5e11 - 10, 5e11 + 1e3]),
    ("gamma", [4e12, 1], [4e12 - 6e7, 4e12, 4e12 + 3e6]),
    ("beta", [1e-9, 3], [1e-8, 0.1, 0.9]),
    ("beta", [1e8, 3e8], [0.2495, 0.25, 0.25003]),
    ("beta", [2e12, 6e12], [0.249997, 0.2500001]),
    ("beta", [2, 1e12], [1e-20, 2e-12, 3e-10]),
    ("f", [5, 1e9], [1e-30, 1.1, 200]),
    ("f", [1e7, 1e8], [0.99, 1.0001]),
    ("poisson", [1e9], [1e9 - 9e5, 1e9, 1e9 + 5e4]),
    ("poisson", [1e-3], [0, 60]),
    ("binomial", [1e12, 0.3], [3e11 - 1e7, 3e11 + 1e5]),
    ("binomial", [1e10, 1e-9], [0, 10, 150]),
]


def ordinary(name: str, parameters: list[float]) -> dict[str, Any]:
    law = LAWS[name](*parameters)
    levels = [1e-6, 0.02, 0.3, 0.55, 0.9, 0.9999]
    log_density = law.logpmf if hasattr(law, "logpmf") else law.logpdf
    quantiles = [float(law.ppf(p)) for p in levels]
    return {
        "name": name,
        "parameters": parameters,
        "moments": [float(law.mean()), float(law.var())],
        "quantiles": list(zip(levels, quantiles, strict=True)),
        "points": [[x, float(log_density(x)), float(law.cdf(x)), float(law.sf(x))] for x in quantiles],
    }


def both_tails(log_density: Callable[[Any], Any], at: Any, mode: Any, width: Any) -> tuple[Any, Any]:
    """Integrates a log-concave density away from its mode, in panels that double in length."""
    side, top = (1 if at > mode else -1), log_density(at)
    step = min(width, 1) / (1 + abs(at - mode) / width)
    edges = [at]
    while log_density(edges[-1]) > top - 80:
        edges.append(at + side * step * 2 ** (len(edges) - 1))
    far = abs(mp.quad(lambda u: mp.exp(log_density(u) - top), edges, method="gauss-legendre")) * mp.exp(top)
    return (1 - far, far) if side > 0 else (far, 1 - far)


def gamma_point(a: Any, z: Any) -> tuple[Any, Any, Any]:
    """The log density of ln Z, and the tails."""
    constant = mp.loggamma(a)

    def log_density(u: Any) -> Any:
        return a * u - mp.exp(u) - constant

    return log_density(mp.log(z)), *both_tails(log_density, mp.log(z), mp.log(a), 1 / mp.sqrt(a))


def beta_point(a: Any, b: Any, odds: Any) -> tuple[Any, Any, Any]:
    """The log density of the log odds, and the tails."""
    constant = mp.loggamma(a) + mp.loggamma(b) - mp.loggamma(a + b)

    def log_density(u: Any) -> Any:
        return a * u - (a + b) * mp.log1p(mp.exp(u)) - constant

    tails = both_tails(log_density, mp.log(odds), mp.log(a / b), mp.sqrt(1 / a + 1 / b))
    return log_density(mp.log(odds)), *tails


def exact_point(name: str, p: list[Any], x: Any) -> tuple[Any, Any, Any]:
    if name == "normal":
        return mp.log(mp.npdf(x)), mp.ncdf(x), mp.ncdf(-x)
    if name == "t":
        kernel, _, outside = beta_point(mp.mpf(0.5), p[0] / 2, x * x / p[0])
        far = outside / 2
        return (kernel - mp.log(abs(x)), far, 1 - far) if x < 0 else (kernel - mp.log(x), 1 - far, far)
    if name == "poisson":
        _, lower, upper = gamma_point(x + 1, p[0])
        return x * mp.log(p[0]) - p[0] - mp.loggamma(x + 1), upper, lower
    if name == "binomial":
        _, lower, upper = beta_point(x + 1, p[0] - x, p[1] / (1 - p[1]))
        return mp.log(mp.binomial(p[0], x)) + x * mp.log(p[1]) + (p[0] - x) * mp.log1p(-p[1]), upper, lower
    if name == "beta":
        kernel, lower, upper = beta_point(p[0], p[1], x / (1 - x))
        return kernel - mp.log(x * (1 - x)), lower, upper
    if name == "f":
        kernel, lower, upper = beta_point(p[0] / 2, p[1] / 2, p[0] * x / p[1])
    else:
        kernel, lower, upper = gamma_point(p[0] / 2, x / 2) if name == "chi-squared" else gamma_point(p[0], x)
    return kernel - mp.log(x), lower, upper


def extreme(name: str, parameters: list[float], points: list[float]) -> dict[str, Any]:
    with mp.workdps(45):
        exact = [mp.mpf(p) for p in parameters]
        rows = [[x, *map(float, exact_point(name, exact, mp.mpf(x)))] for x in points]
    return {"name": name, "parameters": parameters, "points": rows}


def build() -> dict[str, Any]:
    mean, covariance, x = [1, -2, 0.5], [[2, 0.6, -0.3], [0.6, 1, 0.2], [-0.3, 0.2, 0.5]], [0.3, -1, 2]
    return {
        "scipy": [ordinary(*case) for case in ORDINARY],
        "mpmath": [extreme(*case) for case in EXTREME],
        "vectors": {
            "normal": float(stats.multivariate_normal(mean, covariance).logpdf(x)),
            "t": float(stats.multivariate_t(mean, covariance, df=7).logpdf(x)),
            "dirichlet": float(stats.dirichlet([0.5, 2, 7]).logpdf([0.1, 0.3, 0.6])),
            "multinomial": float(stats.multinomial(12, [0.2, 0.5, 0.3]).logpmf([0, 7, 5])),
        },
    }
