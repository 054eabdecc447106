"""The twins of steps."""

import numbers
from typing import Any

import numpy as np

from .._data import positional_names
from .._tables import word
from . import encoder_methods, step_methods
from .rules import FOLDS, Call, Lacking, Rule, Settings, Twin, cases, changed, choice, elsewhere, routes


def _components(count: Any, _: Call) -> Settings:
    if isinstance(count, str):
        raise Lacking("it takes a number of components, or a fraction of the variance")
    return {"components": count} if count is None or isinstance(count, numbers.Integral) else {"variance": count}


def _tail(ends: Any) -> float:
    if not np.isclose(ends[0], 100 - ends[1]):
        raise Lacking("its range is symmetric about the median")
    return float(ends[0] / 100)


def _fill(value: Any, call: Call) -> Settings:
    if call.estimator.strategy != "constant":
        return {}
    if value is None or isinstance(value, str):
        return {"category": f"[{'missing_value' if value is None else value}]"}
    return {"value": value, "category": f"[{word(value)}]"}


def _min_count(size: Any, call: Call) -> Settings:
    if size is None:
        return {}
    return {"min_count": size if isinstance(size, numbers.Integral) else int(np.ceil(size * call.size(0)))}


def _degree(degree: Any) -> Any:
    if not isinstance(degree, numbers.Integral):
        raise Lacking("it takes the highest degree alone")
    return degree


def _orders(categories: Any, call: Call) -> Settings:
    if isinstance(categories, str) or call.is_probe:
        return {}
    if call.data is None:
        raise Lacking("it needs the names of the columns, which are not known inside another estimator")
    names = call.data.names or positional_names(call.data.n_columns or 0)
    if len(categories) != len(names):
        raise ValueError(f"`categories` has {len(categories)} lists for {len(names)} columns; give one for each")
    words = [[word(own) for own in listed if own == own] for listed in categories]
    if any(set(text) & set(",<=[]") or text != text.strip() for listed in (names, *words) for text in listed):
        raise Lacking("a name or a category may have none of , < = [ ] and no space at either end")
    return {"order": f"[{','.join(name + '=' + '<'.join(own) for name, own in zip(names, words, strict=True))}]"}


def _unknown(way: str, call: Call) -> Settings:
    own = call.estimator
    if way == "ignore" and (own.min_frequency is not None or own.max_categories is not None):
        raise Lacking("an unseen category joins the infrequent ones; say so with 'infrequent_if_exist'")
    return {}


def _unseen(value: Any, call: Call) -> Settings:
    if value is None:
        return {"unseen": encoder_methods.refused_rank(call.estimator)}
    return {"unseen": None if np.isnan(value) else value}


_DTYPE = elsewhere("The type of the output.")

TWINS = [
    Twin(
        "decomposition",
        "PCA",
        "pca",
        step_methods.Pca,
        {
            "n_components": Rule("components", _components, "A number of components, or a fraction of the variance."),
            "whiten": "whiten",
            "svd_solver": routes("auto", "full", "covariance_eigh", "arpack", "randomized"),
        },
        "components_ n_components_ explained_variance_ explained_variance_ratio_ singular_values_ mean_ n_samples_",
    ),
    Twin(
        "preprocessing",
        "StandardScaler",
        "standardize",
        step_methods.StandardScaler,
        {"with_mean": "center", "with_std": "scale"},
        "n_samples_seen_",
    ),
    Twin(
        "preprocessing",
        "MinMaxScaler",
        "min-max",
        step_methods.Scaler,
        {"feature_range": Rule(None, lambda ends, _: {"low": ends[0], "high": ends[1]}, "The least and most.")},
        "data_min_ data_max_ data_range_ scale_:range min_",
    ),
    Twin(
        "preprocessing",
        "RobustScaler",
        "robust-scale",
        step_methods.Scaler,
        {"quantile_range": changed("tail", _tail, "The percentiles whose distance is the scale.")},
        "center_ scale_",
    ),
    Twin(
        "preprocessing",
        "PolynomialFeatures",
        "poly",
        step_methods.Polynomial,
        {
            "degree": changed("degree", _degree),
            "interaction_only": changed("interactions", lambda only: "only" if only else "all", "No powers."),
            "include_bias": "constant",
        },
    ),
    Twin(
        "preprocessing",
        "OneHotEncoder",
        "one-hot",
        encoder_methods.OneHot,
        {
            "drop": cases(
                {None: {}, "first": {"drop_first": True}, "if_binary": {"drop_binary": True}},
                "None, 'first' or 'if_binary'.",
            ),
            "sparse_output": "sparse",
            "dtype": _DTYPE,
            "handle_unknown": Rule(None, _unknown, "'error', 'ignore', 'infrequent_if_exist' or 'warn'."),
            "min_frequency": Rule("min_count", _min_count),
            "max_categories": "max_categories",
        },
        # A missing value is a category.
        whole=lambda spec, _: f"impute:category=nan+{spec}",
    ),
    Twin(
        "preprocessing",
        "OrdinalEncoder",
        "ordinal",
        encoder_methods.Ordinal,
        {
            "categories": Rule("order", _orders, "'auto', or each column's categories from the lowest."),
            "dtype": _DTYPE,
            "handle_unknown": elsewhere("'error', or 'use_encoded_value' for `unknown_value`."),
            "unknown_value": Rule("unseen", _unseen, "What an unseen category becomes."),
            "encoded_missing_value": changed(
                "missing", lambda value: None if np.isnan(value) else value, "What a missing value becomes."
            ),
        },
    ),
    Twin(
        "preprocessing",
        "TargetEncoder",
        "target-encode",
        encoder_methods.TargetEncoder,
        {
            "smooth": Rule(
                "smoothing",
                lambda rows, _: {"by_category": True} if rows == "auto" else {"smoothing": rows},
                "How many rows of the overall mean join each category; 'auto' is its variance over that of all rows.",
            ),
            "cv": FOLDS,
            "target_type": elsewhere("'continuous', 'binary', 'multiclass', or 'auto' to tell from y."),
        },
        fixed={"max_classes": 1_000_000},
    ),
    Twin(
        "impute",
        "SimpleImputer",
        "impute",
        step_methods.Imputer,
        {
            "strategy": choice("strategy", "mean", "median", "constant", most_frequent="mode"),
            "fill_value": Rule("value", _fill, "For strategy='constant': a number, or a category."),
            "add_indicator": "indicators",
            "keep_empty_features": changed(
                "drop_empty", lambda keeps: not keeps, "Whether to fill a column without values, and not drop it."
            ),
        },
    ),
    Twin(
        "feature_selection",
        "VarianceThreshold",
        "select-variance",
        step_methods.Selector,
        {"threshold": "threshold"},
        "variances_",
    ),
]
