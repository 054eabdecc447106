"""Runs the manual's Spark recipe, as it is written there, on a local PySpark. It needs Java 17."""

import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import mlrs.partitions
import numpy as np
from pyspark.sql import SparkSession

from .common import rows

MANUAL = Path(__file__).parents[3] / "docs/clusters.md"


def run(_names: list[str]) -> None:
    recipe: dict[str, Any] = {"__name__": "__main__"}
    exec(MANUAL.read_text().split("## Spark")[1].split("```python")[1].split("```")[0], recipe)
    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    table = rows(0, 3000, 5).sort_values("y", ignore_index=True)
    table["x0"] = table["x0"].mask(table.index % 10 == 0)
    table["band"] = np.where(table["x3"] > 0.5, "high", "low")
    table["class"] = np.where(table["y"] > 15, "yes", "no")
    builder = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false")
    with (
        builder.config("spark.driver.host", "127.0.0.1").getOrCreate() as spark,
        tempfile.TemporaryDirectory() as folder,
    ):
        for k in range(2):
            table.iloc[1500 * k : 1500 * (k + 1)].to_parquet(f"{folder}/{k}.parquet", index=False)
        for estimator, target in [(mlrs.SpecRegressor("ridge"), "y"), (mlrs.SpecClassifier("naive-bayes"), "class")]:
            frame = spark.read.parquet(folder).drop("class" if target == "y" else "y")
            x = table.drop(columns=["y", "class"])
            model = mlrs.partitions.fit(estimator, recipe["SparkEngine"](frame), target)
            expected = estimator.fit(x, table[target])
            method = "predict" if target == "y" else "predict_proba"
            difference = np.abs(getattr(model, method)(x) - getattr(expected, method)(x)).max()
            scored = recipe["score"](model, frame, "double" if target == "y" else "string").toPandas()
            is_scored = len(scored) == len(table) and (scored["prediction"] == model.predict(scored[x.columns])).all()
            print(f"{estimator.spec}: {frame.rdd.getNumPartitions()} partitions, {difference:.1e} from one process")
            if not (difference < 1e-8 and is_scored):
                raise SystemExit(f"{estimator.spec}: Spark's answers differ")
