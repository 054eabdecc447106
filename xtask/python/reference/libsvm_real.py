"""LIBSVM's dual objectives and test predictions on the real data sets in the folder ML_DATA."""

import json
import os
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from .kernel import dual_objectives

FIXTURE = "crates/ml-cli/tests/fixtures/libsvm.json"


def fit(folder: Path, name: str, target: str) -> dict[str, Any]:
    train, test = (pd.read_csv(folder / f"{name}.{part}.csv") for part in ("train", "test"))
    codes = pd.factorize(train.pop(target), sort=True)[0]
    model = make_pipeline(StandardScaler(), SVC(C=10)).fit(train, codes)
    # One letter per test row: `a` is the first class.
    predictions = "".join(chr(ord("a") + code) for code in model.predict(test.drop(columns=target)))
    duals = [float(f"{dual:.8g}") for dual in dual_objectives(model[-1])]
    return {"target": target, "duals": duals, "predictions": predictions}


def build() -> dict[str, Any]:
    """Without the data, the figures stay as they are."""
    if "ML_DATA" not in os.environ:
        return dict(json.loads((Path(__file__).resolve().parents[3] / FIXTURE).read_text()))
    targets = {"letter": "lettr", "satellite": "classes", "spam": "type"}
    return {name: fit(Path(os.environ["ML_DATA"]), name, target) for name, target in targets.items()}
