"""scikit-learn's trees and pruning paths, on data where its random order of columns makes no difference."""

from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

FIXTURE = "crates/ml-trees/tests/fixtures/trees.json"
ROWS = 240
SEEDS = 30
# Target, whether the rows are weighted, whether the columns have gaps, and the settings.
CASES: list[tuple[str, bool, bool, dict[str, Any]]] = [
    ("two", False, False, {"criterion": "gini", "min_samples_leaf": 15}),
    ("three", False, False, {"criterion": "gini", "min_samples_leaf": 15}),
    ("three", False, False, {"criterion": "entropy", "min_samples_leaf": 15}),
    ("three", True, False, {"criterion": "gini", "max_depth": 3}),
    ("three", False, False, {"criterion": "entropy", "max_depth": 3, "class_weight": "balanced"}),
    ("two", False, True, {"criterion": "entropy", "min_samples_leaf": 15}),
    ("real", False, False, {"criterion": "squared_error", "min_samples_leaf": 8}),
    ("real", False, False, {"criterion": "squared_error", "min_samples_leaf": 8, "ccp_alpha": 0.05}),
    ("real", False, False, {"criterion": "squared_error", "min_impurity_decrease": 0.08}),
    ("real", True, False, {"criterion": "squared_error", "max_leaf_nodes": 11}),
    ("real", False, True, {"criterion": "squared_error", "min_samples_leaf": 12}),
    ("real", False, False, {"criterion": "absolute_error", "min_samples_leaf": 20}),
]


def preorder(tree: Any, node: int = 0) -> list[list[Any]]:
    """Column, threshold, weight and impurity of each node; a leaf has no column or threshold."""
    summary = [float(tree.weighted_n_node_samples[node]), float(tree.impurity[node])]
    if tree.children_left[node] < 0:
        return [[None, None, *summary]]
    own = [int(tree.feature[node]), min(float(tree.threshold[node]), float(np.finfo(float).max)), *summary]
    return [own, *preorder(tree, tree.children_left[node]), *preorder(tree, tree.children_right[node])]


def attempt(seed: int) -> dict[str, Any] | None:
    """The cases on the data of `seed`, unless a tree depends on scikit-learn's own seed."""
    rng = np.random.default_rng(seed)
    # Multiples of 1/16 are exact in f32. The last column has few values.
    x = np.round(rng.normal(size=(ROWS, 4)) * [64, 64, 16, 1.5]) / 16
    signal = np.sin(x[:, 0] / 2) * 2 + x[:, 1] * x[:, 2] / 4 + 6 * x[:, 3] + rng.normal(size=ROWS)
    targets = {"real": signal.round(4), "two": (signal > 0) * 1, "three": np.digitize(signal, [-1, 1.5])}
    weights = rng.uniform(0.2, 3, ROWS).round(3)
    gaps = np.flatnonzero(rng.random(x.size) < 0.1)
    holed = x.copy()
    holed.flat[gaps] = np.nan
    cases = []
    for target, weighted, has_gaps, settings in CASES:
        make = DecisionTreeRegressor if target == "real" else DecisionTreeClassifier
        data = (holed if has_gaps else x, targets[target], weights if weighted else None)
        models = [make(random_state=s, **settings).fit(*data) for s in range(SEEDS)]
        if len({str([node[:2] for node in preorder(model.tree_)]) for model in models}) > 1:
            return None
        case = {"target": target, "weighted": weighted, "gaps": has_gaps, "settings": settings}
        case |= {"nodes": preorder(models[0].tree_), "importances": models[0].feature_importances_.tolist()}
        case["first_predictions"] = models[0].predict(data[0][:20]).tolist()
        # scikit-learn computes no path where there are gaps, and ignores `ccp_alpha` for it.
        if not has_gaps and "ccp_alpha" not in settings:
            path = models[0].cost_complexity_pruning_path(*data)
            case |= {"alphas": path.ccp_alphas.tolist(), "impurities": path.impurities.tolist()}
        cases.append(case)
    columns = {"x": x.ravel(), "gaps": gaps, "weights": weights} | targets
    return {name: column.tolist() for name, column in columns.items()} | {"cases": cases}


def build() -> dict[str, Any]:
    return next(filter(None, map(attempt, range(200))))
