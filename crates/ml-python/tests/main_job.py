"""From a raw table to a saved model's answers. `cargo xtask python` runs it on each kind of install."""

import tempfile
from pathlib import Path

import mlrs
import numpy as np
import pandas as pd

rng = np.random.default_rng(0)
table = pd.DataFrame({"area": rng.uniform(30, 120, 120), "district": rng.choice(["north", "south"], 120)})
rent = 9 * table["area"] + 200 * (table["district"] == "south") + rng.normal(0, 20, 120)
table.loc[::30, "area"] = np.nan

model = mlrs.AutoRegressor(budget=5).fit(table[:100], rent[:100])
with tempfile.TemporaryDirectory() as folder:
    model.save(Path(folder) / "rent.model")
    loaded = mlrs.load(Path(folder) / "rent.model")
assert np.array_equal(loaded.predict(table), model.predict(table))
assert loaded.score(table[100:], rent[100:]) > 0.9
assert (Path(mlrs.__file__).parent / "__init__.pyi").exists()
print(f"mlrs {mlrs.__version__} works from {Path(mlrs.__file__).parent}")
