"""Summaries from statsmodels, and ill-conditioned least squares solved in 100-digit arithmetic."""

from typing import Any

import mpmath as mp
import numpy as np
import statsmodels.api as sm

from .bundled import load

FIXTURE = "crates/ml-linear/tests/fixtures/inference.json"


def least_squares(intercept: bool) -> dict[str, Any]:
    x, y = load("diabetes")
    design = sm.add_constant(x) if intercept else x
    fit = sm.OLS(y.astype(float), design).fit()
    first = fit.get_prediction(design[:3])
    figures = {
        "values": fit.params,
        "standard_errors": fit.bse,
        "statistics": fit.tvalues,
        "p_values": fit.pvalues,
        "intervals": fit.conf_int(0.1),
        "fit": [
            fit.rsquared,
            fit.rsquared_adj,
            fit.fvalue,
            fit.f_pvalue,
            fit.llf,
            fit.aic,
            fit.bic,
            fit.ssr / fit.nobs,
        ],
        "condition_number": [fit.condition_number],
        "leverage": fit.get_influence().hat_matrix_diag[:3],
        "residuals": fit.resid[:3],
        "mean_intervals": first.conf_int(alpha=0.05),
        "observation_intervals": first.conf_int(obs=True, alpha=0.05),
    }
    return {"intercept": intercept} | {key: np.ravel(value).tolist() for key, value in figures.items()}


def logit(data: str, columns: int) -> dict[str, Any]:
    x, y = load(data)
    codes = np.unique(y, return_inverse=True)[1]
    fit = sm.MNLogit(codes, sm.add_constant(x[:, :columns])).fit(tol=1e-13, maxiter=200, disp=False)
    figures = {"values": fit.params, "standard_errors": fit.bse, "statistics": fit.tvalues, "p_values": fit.pvalues}
    return {"data": data, "columns": columns} | {key: value.T.ravel().tolist() for key, value in figures.items()}


def polynomial(low: float, high: float, degree: int, noise: float) -> dict[str, Any]:
    """The exact solution for the columns as they are after rounding to f64, so every digit can be asked for."""
    mp.mp.dps = 100
    rng, n = np.random.default_rng(degree), 40
    x = np.linspace(low, high, n).round(3)
    y = (np.polyval(rng.normal(size=degree + 1), x) + noise * rng.normal(size=n)).round(6)
    design = mp.matrix([[float(mp.mpf(v) ** k) for k in range(degree + 1)] for v in x])
    inverse = (design.T * design) ** -1
    estimates = inverse * (design.T * mp.matrix(y.tolist()))
    variance = mp.norm(mp.matrix(y.tolist()) - design * estimates) ** 2 / (n - degree - 1)
    errors = [float(mp.sqrt(variance * inverse[k, k])) for k in range(degree + 1)]
    return dict(
        degree=degree, x=x.tolist(), y=y.tolist(), estimates=[float(v) for v in estimates], standard_errors=errors
    )


def build() -> dict[str, Any]:
    # The last three have a residual that dwarfs the signal, on top of the condition number.
    cases = [
        (0, 20, 5, 1e-3),
        (-9, -3, 9, 1e-2),
        (1990, 2030, 3, 1.0),
        (0, 20, 6, 1e10),
        (1, 2, 8, 1e6),
        (-9, -3, 10, 1e12),
    ]
    return {
        "least_squares": [least_squares(True), least_squares(False)],
        "logit": [logit("breast_cancer", 4), logit("wine", 3)],
        "polynomials": [polynomial(*case) for case in cases],
    }
