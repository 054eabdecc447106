"""Exports every entry of the registry, and compares onnxruntime's answers with those of `ml predict`.

Usage: python -m export.check ML [FILTER]
"""

import csv
import io
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime

from export import table

# One-hot columns make the covariances of `qda` singular.
REFUSED = {"knn", "qda", "random-guess", "tfidf"}
SINGLE_PRECISION = ["auto", "symmetric-boosting", "mlp", "tabular-net", "svc", "svr", "one-class-svm"]
QUICK = {"auto": ":effort=0.1", "mlp": ":epochs=5", "tabular-net": ":epochs=5", "symmetric-boosting": ":rounds=50"}
OTHER_SPECS = Path(__file__).parents[3] / "crates/ml-catalog/tests/it/graph_specs.txt"
NEW_ROWS = table.rows(400, is_new=True)


@dataclass(frozen=True)
class Case:
    name: str
    spec: str
    target: str
    options: tuple[str, ...] = ("--drop", "years")

    @property
    def tolerance(self) -> float:
        is_single = any(name in self.spec.replace("linear-svc", "") for name in SINGLE_PRECISION)
        return 1e-5 if is_single and "f64" not in self.spec else 1e-9


@dataclass
class Runner:
    ml: str
    folder: Path

    def run(self, *words: str) -> subprocess.CompletedProcess[str]:
        command = [self.ml, *words, "--threads", "1"]
        return subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8")

    def output(self, *words: str) -> str:
        done = self.run(*words)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def cases(self) -> list[Case]:
        """Each learner on every target that it takes; each step before a tree, and before a linear model."""
        entries = json.loads(self.output("models", "--json"))["models"]
        tasks = {entry["name"]: entry["tasks"] for entry in entries}
        specs = []
        for name in tasks:
            if "prepare" in tasks[name]:
                learners = [("tree", "three"), ("one-hot+logistic", "two")]
                specs += [Case(name, f"{name}+{last}", target) for last, target in learners]
            else:
                specs += [Case(name, name + QUICK.get(name, ""), target) for target in targets(tasks[name])]
        specs += [Case("glm", f"glm:family=binomial,link={link},alpha=0.01", "two") for link in ("probit", "cloglog")]
        specs += [Case("shrunk qda", "qda:shrinkage=0.01", target) for target in ("two", "three")]
        specs.append(Case("terms", "terms:log=[years]+ridge", "value", ()))
        for spec in ("glm:family=poisson", "gradient-boosting:loss=poisson,rounds=10"):
            specs += [Case(spec, spec, "value", (option, "years")) for option in ("--exposure", "--offset")]
        for spec in OTHER_SPECS.read_text().splitlines():
            if not spec.startswith("#"):
                last = re.sub(r"\[.*?\]", "", spec).split("+")[-1].split(":")[0]
                specs += [Case(spec, spec, target) for target in targets(tasks[last]) if suits(spec, target)]
        return specs

    def check(self, number: int, case: Case) -> bool:
        """Whether the case could be exported."""
        model = f"{number}.model"
        path = self.folder / f"{number}.onnx"
        shop = "--text" if case.name == "tfidf" else "--categorical"
        options = ["--target", case.target, "--gap", "-999", shop, "shop", *case.options]
        self.output("fit", f"{case.target}.csv", *options, "--model", case.spec, "-o", model)
        exported = self.run("export", model, "-o", path.name)
        if exported.returncode != 0:
            assert f"`{case.name}` has no exact form" in exported.stderr and not path.exists(), exported.stderr
            return False
        onnx.checker.check_model(path, full_check=True)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(path, options)
        predicted = self.run("predict", model, "new.csv", "--proba")
        has_probabilities = predicted.returncode == 0
        text = predicted.stdout if has_probabilities else self.output("predict", model, "new.csv")
        assert len(session.get_outputs()) == 1 + has_probabilities
        compare(session, list(csv.DictReader(io.StringIO(text))), case.tolerance)
        return True


def targets(tasks: list[str]) -> list[str]:
    found = ["value"] * ("regress" in tasks) + ["two", "three"] * ("classify" in tasks)
    return found or ["two"]


def suits(spec: str, target: str) -> bool:
    if "poisson" in spec or "tweedie" in spec:
        return target == "value"
    return target != "value" or not any(word in spec for word in ["logistic", "linear-svc", "accuracy"])


def assert_close(found: Any, expected: Any, tolerance: float) -> None:
    assert found.dtype == np.float64 and found.shape == np.shape(expected)
    error = np.abs(found - expected) / np.maximum(np.abs(expected), 1)
    assert np.all(error <= tolerance), f"row {np.argmax(error.max(axis=1)) + 1} is off by {error.max():.1e}"


def compare(session: Any, expected: list[dict[str, str]], tolerance: float) -> None:
    feed = {own.name: table.tensor(NEW_ROWS, own.name, own.type == "tensor(string)") for own in session.get_inputs()}
    names = [own.name for own in session.get_outputs()]
    found = dict(zip(names, session.run(None, feed), strict=True))
    classes = json.loads(session.get_modelmeta().custom_metadata_map.get("classes", "null"))
    if classes is None:
        assert_close(found["prediction"], [[float(row["prediction"])] for row in expected], tolerance)
    else:
        wrong = np.flatnonzero(found["prediction"] != [row["prediction"] for row in expected])
        assert wrong.size == 0, f"rows {wrong + 1} have another class"
    if "probabilities" in found:
        probabilities = [[float(row[f"p_{name}"]) for name in classes] for row in expected]
        assert_close(found["probabilities"], probabilities, tolerance)

    # A refused row spoils no other, and no rows are no error.
    feed = {name: values[:2].copy() for name, values in feed.items()}
    feed["count"][0] = np.inf
    refused, kept = session.run(["prediction"], feed)[0]
    if classes is None:
        assert np.isnan(refused).all()
        assert_close(kept[None], found["prediction"][1:2], 1e-9)
    else:
        assert (refused, kept) == ("", found["prediction"][1])
    assert len(session.run(None, {name: values[:0] for name, values in feed.items()})[0]) == 0


def main(ml: str, only: str = "") -> int:
    with tempfile.TemporaryDirectory() as folder:
        runner = Runner(ml, Path(folder))
        for target in table.TARGETS:
            table.write(runner.folder / f"{target}.csv", table.rows(300, is_new=False), target)
        table.write(runner.folder / "new.csv", NEW_ROWS, "")
        cases = [case for case in runner.cases() if only in case.spec]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            outcomes = [pool.submit(runner.check, number, case) for number, case in enumerate(cases)]
    faults = []
    for case, outcome in zip(cases, outcomes, strict=True):
        if error := outcome.exception():
            faults.append(f"{case.spec} on {case.target}: {error!r}")
        elif outcome.result() == (case.name in REFUSED):
            faults.append(f"{case.spec} is {'exported' if outcome.result() else 'refused'}, against the list REFUSED")
    print(*faults, f"{len(cases)} cases in onnxruntime {onnxruntime.__version__}, {len(faults)} faults", sep="\n")
    return 1 if faults or not cases else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
