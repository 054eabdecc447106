"""The data sets of ml-core, read from the same files."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

DATA = Path(__file__).resolve().parents[3] / "crates/ml-core/data"


def load(name: str) -> tuple[Any, Any]:
    """The features and target of a set whose columns are numeric and whose target comes last."""
    frame = pd.read_csv(DATA / f"{name}.csv", float_precision="round_trip")
    return frame.iloc[:, :-1].to_numpy(float), frame.iloc[:, -1].to_numpy()


def cyclic_weights(n_rows: int) -> Any:
    """0.5, 1.5, 2.5, 0.5, ..."""
    return 0.5 + np.arange(n_rows) % 3
