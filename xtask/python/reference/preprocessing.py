"""Scalers, bins, summaries, mutual information and PCA from scikit-learn, NumPy and pandas."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.metrics import mutual_info_score
from sklearn.preprocessing import KBinsDiscretizer, MinMaxScaler, RobustScaler, StandardScaler

from .bundled import DATA, load

FIXTURE = "crates/ml-preprocess/tests/fixtures/preprocessing.json"
EVERY = 60


def pca(data: str, rows: int, keep: float, whiten: bool) -> dict[str, Any]:
    x = load(data)[0][:rows]
    model = PCA(keep, whiten=whiten, svd_solver="full").fit(x)
    scores = model.transform(x[::EVERY])
    arrays = {
        "components": model.components_,
        "variances": model.explained_variance_,
        "ratios": model.explained_variance_ratio_,
        "scores": scores,
        "restored": model.inverse_transform(scores),
    }
    return dict(data=data, rows=rows, keep=keep, whiten=whiten) | {k: v.ravel().tolist() for k, v in arrays.items()}


def build() -> dict[str, Any]:
    x, y = load("wine")
    scalers = {
        "standardize": StandardScaler(),
        "uncentred": StandardScaler(with_mean=False),
        "min_max": MinMaxScaler((-2, 3)),
        "robust": RobustScaler(),
        "robust_deciles": RobustScaler(quantile_range=(10, 90)),
    }
    # Eighths are exact in binary; with sixths, rounding moves an edge off the value that it should fall on.
    cut = {
        s: KBinsDiscretizer(8, encode="ordinal", strategy=s, quantile_method="linear") for s in ("uniform", "quantile")
    }
    binned = cut["quantile"].fit_transform(x)
    penguins = pd.read_csv(DATA / "penguins.csv").select_dtypes("number")
    return {
        "scalers": {name: scaler.fit_transform(x)[::EVERY].ravel().tolist() for name, scaler in scalers.items()},
        "edges": {name: [e[1:-1].tolist() for e in bins.fit(x).bin_edges_] for name, bins in cut.items()},
        "information": [mutual_info_score(y, column.astype(int)) / np.log(2) for column in binned.T],
        "summaries": {name: column.describe().tolist() for name, column in penguins.items()},
        "correlations": penguins.corr().to_dict(),
        "pca": [
            pca("iris", 150, 2, False),
            pca("wine", 178, 13, True),
            pca("wine", 8, 5, False),
            pca("diabetes", 442, 0.95, True),
        ],
    }
