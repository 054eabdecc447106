"""One model file, and the same answers as the `ml` command."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import mlrs
import numpy as np
import onnxruntime
import pandas as pd
import pytest

Command = Callable[..., str]


def frame(text: str) -> Any:
    return pd.read_csv(io.StringIO(text), float_precision="round_trip")


@pytest.mark.parametrize("spec", ["logistic", "forest:trees=5", "conformal:base=naive-bayes"])
def test_either_side_fits_and_loads_the_same_model(
    spec: str, ml: Command, penguins: Any, penguins_file: Path, tmp_path: Path
) -> None:
    x, y = penguins
    ours = mlrs.SpecClassifier(spec).fit(x, y)
    ours.save(tmp_path / "python.model")
    ml("fit", penguins_file, "--target", "species", "--model", spec, "-o", tmp_path / "command.model")
    written = frame(ml("predict", tmp_path / "python.model", penguins_file, "--proba"))
    loaded = mlrs.load(tmp_path / "command.model")
    for model in (ours, loaded):
        assert list(model.predict(x)) == list(written.iloc[:, 0])
        np.testing.assert_array_equal(model.predict_proba(x), written.filter(like="p_"))
    np.testing.assert_array_equal(loaded.fit(x, y).predict_proba(x), written.filter(like="p_"))


def test_a_model_of_a_matrix_reads_a_file_by_position(ml: Command, tmp_path: Path) -> None:
    x = np.random.default_rng(0).normal(size=(30, 2))
    model = mlrs.Ridge().fit(x, x[:, 0])
    model.save(tmp_path / "m.model")
    pd.DataFrame(x, columns=["a", "b"]).to_csv(tmp_path / "x.csv", index=False)
    written = frame(ml("predict", tmp_path / "m.model", tmp_path / "x.csv"))
    np.testing.assert_allclose(written.iloc[:, 0], model.predict(x), rtol=1e-12)


@pytest.mark.parametrize(("made", "kind"), [("PCA", "SpecTransformer"), ("KMeans", "SpecClusterer")])
def test_load_gives_the_kind_of_the_model(made: str, kind: str, tmp_path: Path) -> None:
    x = np.random.default_rng(0).normal(size=(30, 2))
    model = getattr(mlrs, made)().fit(x)
    model.save(tmp_path / "m.model")
    loaded = mlrs.load(tmp_path / "m.model")
    method = "transform" if made == "PCA" else "predict"
    assert type(loaded).__name__ == kind
    np.testing.assert_array_equal(getattr(loaded, method)(x), getattr(model, method)(x))


def test_bad_files_are_refused(tmp_path: Path) -> None:
    with pytest.raises(OSError, match="no such file"):
        mlrs.load(tmp_path / "absent.model")
    (tmp_path / "text.model").write_text("no model")
    with pytest.raises(ValueError, match="text.model"):
        mlrs.load(tmp_path / "text.model")


def test_explanations_intervals_and_onnx(ml: Command, penguins_file: Path, tmp_path: Path) -> None:
    x = pd.read_csv(penguins_file).dropna()
    x.to_csv(tmp_path / "x.csv", index=False)
    y = x.pop(x.filter(like="mass").columns[0])
    model = mlrs.SpecRegressor("conformal:base=ridge").fit(x, y)
    files = tmp_path / "m.model", tmp_path / "x.csv"
    model.save(files[0])

    pd.testing.assert_frame_equal(model.explain(x).to_frame(), frame(ml("explain", *files)), check_dtype=False)
    np.testing.assert_allclose(model.explain(x, background=x[:20]).output, model.predict(x))
    bounds = frame(ml("predict", *files, "--interval", 0.8))[["lower", "upper"]]
    np.testing.assert_array_equal(model.predict_interval(x, 0.8), bounds)

    inputs = {name: x[[name]].to_numpy(float if x[name].dtype.kind in "fi" else object) for name in x}
    answers = onnxruntime.InferenceSession(model.to_onnx()).run(["prediction"], inputs)[0]
    np.testing.assert_allclose(answers.ravel(), model.predict(x))


def test_auto_shows_progress_and_a_report(penguins: Any, capsys: pytest.CaptureFixture[str]) -> None:
    x, y = penguins
    model = mlrs.AutoClassifier(members=["logistic", mlrs.DecisionTreeClassifier()], progress=True).fit(x, y)
    assert "100% best so far: log_loss" in capsys.readouterr().err
    assert model.expected_["accuracy"] > 0.95
    assert np.mean([label in own for label, own in zip(y, model.predict_interval(x, 0.9), strict=True)]) > 0.88
    assert model.explain(x[:2]).values.shape == (2, x.shape[1], 3)
    assert "Predicting species in penguins" in model.report(name="penguins")._repr_html_()
    assert "Predicting species" in model.report(x[::4], y[::4]).html


def test_notes_are_warnings_at_the_callers_line(penguins: Any) -> None:
    x, y = penguins
    with pytest.warns(mlrs.NoteWarning, match="left out column `id`") as caught:
        model = mlrs.SpecClassifier("tree").fit(x.assign(id=range(len(x))), y)
    assert caught[0].filename == __file__
    with pytest.warns(mlrs.NoteWarning, match="never saw, such as `Anvers`"):
        model.predict(x.assign(island="Anvers"))
    with pytest.warns(mlrs.DoubtWarning, match="gives the target away"):
        model.fit(x.assign(copy=y), y)


def test_an_exposure_scales_the_prediction() -> None:
    rng = np.random.default_rng(0)
    x = pd.DataFrame({"age": rng.normal(size=200), "years": rng.uniform(1, 3, 200)})
    model = mlrs.SpecRegressor("glm:family=poisson", exposure="years").fit(x, rng.poisson(x["years"]))
    np.testing.assert_allclose(model.predict(x.assign(years=2 * x["years"])), 2 * model.predict(x))
