"""scikit-learn's silhouettes of the irises: by species, and by labels that leave one row alone in its cluster."""

from typing import Any

import numpy as np
from sklearn.metrics import silhouette_score

FIXTURE = "crates/ml-eval/tests/fixtures/silhouette.json"


def build() -> dict[str, Any]:
    x = np.loadtxt("crates/ml-core/data/iris.csv", delimiter=",", skiprows=1, usecols=range(4))
    rows = np.arange(len(x))
    return {
        "species": float(silhouette_score(x, rows // 50)),
        "mixed": float(silhouette_score(x, np.where(rows == 0, 9, rows % 4))),
    }
