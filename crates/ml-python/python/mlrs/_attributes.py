"""scikit-learn's fitted attributes, from the facts that a model gives of itself."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from sklearn.base import is_classifier

from ._arrays import Array

Facts = dict[str, Any]
Reading = Callable[[Facts, Any], Any]
Class = TypeVar("Class", bound=type)


def _floats(values: Any) -> Array:
    """JSON has null for NaN."""
    return np.array(values, dtype=np.float64)


def _array(key: str) -> Reading:
    return lambda facts, _: _floats(facts[key])


def _plain(key: str) -> Reading:
    return lambda facts, _: facts[key]


def _of_machines(facts: Facts, key: str) -> Array:
    machines = facts["machines"]
    if machines[0][key] is None:
        raise KeyError(key)
    # With several machines, scikit-learn's are positive for the first of their classes.
    return _floats([machine[key] for machine in machines]) * (1 if len(machines) == 1 else -1)


def _coefficients(facts: Facts, estimator: Any) -> Array:
    if "machines" in facts:
        return _of_machines(facts, "coefficients")
    values = _floats(facts["coefficients"])
    return np.atleast_2d(values) if is_classifier(estimator) or estimator._is_column else values


def _intercept(facts: Facts, estimator: Any) -> Any:
    if "machines" in facts:
        return _of_machines(facts, "intercept")
    values = _floats(facts["intercept"])
    return np.atleast_1d(values) if is_classifier(estimator) or estimator._is_column else values[()]


def _rows(_: Facts, estimator: Any) -> Any:
    return estimator._model.outline["rows"]


def _iterations(facts: Facts, _: Any) -> int:
    """A direct solution counts as one."""
    return int(facts.get("rounds") or facts.get("iterations") or 1)


def _out_of_bag(facts: Facts, estimator: Any) -> Array:
    predictions = _floats(facts["out_of_bag_predictions"])
    values = np.full((estimator._model.outline["rows"], predictions.shape[1]), np.nan)
    values[facts["out_of_bag_rows"]] = predictions
    return values if is_classifier(estimator) or values.shape[1] > 1 else values[:, 0]


def _likelihoods(key: str, change: Callable[[Array], Array] = lambda values: values) -> Reading:
    return lambda facts, _: change(_floats([column[key] for column in facts["likelihoods"]]).T)


def _layers(key: str) -> Reading:
    return lambda facts, _: [_floats(layer[key]).T for layer in facts["layers"]]


def _covariances(facts: Facts, estimator: Any) -> Array:
    full = _floats(facts["covariances"])
    diagonals = np.diagonal(full, axis1=1, axis2=2)
    shapes = {"tied": full[0], "diag": diagonals, "spherical": diagonals[:, 0]}
    return np.array(shapes.get(estimator.covariance_type, full))


def _range_scale(facts: Facts, estimator: Any) -> Array:
    low, high = estimator.feature_range
    return _floats((high - low) / _floats(facts["scales"]))


ATTRIBUTES: dict[str, Reading] = {
    "coef_": _coefficients,
    "intercept_": _intercept,
    "feature_importances_": _array("importances"),
    "n_iter_": _iterations,
    "n_iter_:array": lambda facts, own: np.array([_iterations(facts, own)]),
    "n_iter_:machines": lambda facts, own: np.full(len(facts["machines"]), _iterations(facts, own)),
    "n_estimators_": _plain("rounds"),
    "n_classes_": lambda _, estimator: len(estimator.classes_),
    "n_outputs_": lambda _, estimator: estimator._model.outline["width"] if not is_classifier(estimator) else 1,
    "rank_": _plain("rank"),
    "alpha_": _plain("alpha"),
    "alpha_:noise": _plain("noise_precision"),
    "lambda_": _plain("prior_precision"),
    "oob_prediction_": _out_of_bag,
    "oob_decision_function_": _out_of_bag,
    "train_score_": lambda facts, _: _floats(facts["loss_curve"])[-facts["rounds"] :],
    "estimator_errors_": _array("errors"),
    "support_": lambda facts, _: np.array(facts["support_rows"], dtype=np.int32),
    "dual_coef_": _array("dual_coefficients"),
    "dual_coef_:machine": lambda facts, _: _floats([facts["machines"][0]["dual_coefficients"]]),
    "offset_": lambda facts, own: -_intercept(facts, own),
    "n_samples_fit_": _plain("rows"),
    "coefs_": _layers("weights"),
    "intercepts_": _layers("biases"),
    "loss_curve_": _plain("loss_curve"),
    "loss_": lambda facts, _: facts["loss_curve"][-1],
    "n_layers_": lambda facts, _: len(facts["widths"]),
    "class_prior_": _array("priors"),
    "class_prior_:frequencies": _array("frequencies"),
    "class_log_prior_": lambda facts, _: np.log(facts["priors"]),
    "class_count_": _array("class_totals"),
    "feature_count_": lambda facts, _: _floats(facts["counts"]).T,
    "n_samples_": _rows,
    "n_samples_seen_": _rows,
    "theta_": _likelihoods("means"),
    "var_": _likelihoods("sds", np.square),
    "feature_log_prob_": _likelihoods("probabilities", np.log),
    "feature_log_prob_:codes": lambda facts, _: [np.log(column["probabilities"]) for column in facts["likelihoods"]],
    "n_categories_": lambda facts, _: np.array([len(column["values"]) for column in facts["likelihoods"]]),
    "priors_": _array("priors"),
    "means_": _array("means"),
    "covariance_": _array("covariances"),
    "weights_": _array("weights"),
    "covariances_": _covariances,
    "converged_": _plain("converged"),
    "cluster_centers_": _array("centers"),
    "inertia_": _plain("inertia"),
    "components_": _array("components"),
    "n_components_": lambda facts, _: len(facts["components"]),
    "explained_variance_": _array("variances"),
    "explained_variance_ratio_": _array("shares"),
    "singular_values_": lambda facts, own: np.sqrt(_floats(facts["variances"]) * (own._model.outline["rows"] - 1)),
    "mean_": _array("means"),
    "scale_": _array("scales"),
    "center_": _array("shifts"),
    "data_min_": _array("shifts"),
    "data_range_": _array("scales"),
    "data_max_": lambda facts, _: _floats(facts["shifts"]) + _floats(facts["scales"]),
    "scale_:range": _range_scale,
    "min_": lambda facts, own: own.feature_range[0] - _floats(facts["shifts"]) * _range_scale(facts, own),
    "variances_": _array("scores"),
    "members_": _plain("members"),
    "expected_": _plain("expected"),
}
"""How each is read. What follows a colon tells apart attributes of one name."""

GENERAL = ("coef_", "intercept_", "feature_importances_", "n_iter_")
"""Those of the classes without a twin, where the model has them."""


def attribute(key: str) -> tuple[str, property]:
    name = key.partition(":")[0]

    def read(estimator: Any) -> Any:
        facts = estimator._core().facts
        try:
            return ATTRIBUTES[key](facts, estimator)
        except KeyError:
            raise AttributeError(f"this {type(estimator).__name__} has no {name}, as it is set and fitted") from None

    return name, property(read)


def having(*keys: str) -> Callable[[Class], Class]:
    """Gives a class these attributes."""

    def decorate(cls: Class) -> Class:
        for key in keys:
            setattr(cls, *attribute(key))
        return cls

    return decorate
