"""The methods of the twins of trees, and scikit-learn's functions that draw one."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.utils import Bunch

from .._arrays import Array
from .._estimator import Estimator
from .._kinds import Classifier, Regressor

EXPORTS = ("export_graphviz", "export_text", "plot_tree")
# scikit-learn's child of a leaf, and its column and threshold.
LEAF = (-1, -1, -2, -2)


class Leafy(Estimator):
    def apply(self, X: Any) -> Array:
        """The number of the leaf that each row reaches, in each tree if there are several."""
        return self._answer("leaves", self._rows(X))[0]


class _Tree(Leafy):
    def get_depth(self) -> int:
        """The most splits between the root and a leaf."""
        return int(self.facts_["depth"])

    def get_n_leaves(self) -> int:
        """The number of leaves."""
        return int(self.facts_["leaves"])

    def to_dot(self) -> str:
        """The tree for Graphviz."""
        return self._fitted().description[2] or ""

    @property
    def tree_(self) -> Any:
        """A copy of the nodes in scikit-learn's structure. `n_node_samples` is the rounded weight."""
        derived = self._fitted().derived
        if "tree" not in derived:
            try:
                derived["tree"] = self._structure(self._recall("nodes")[0])
            except ValueError as error:
                raise AttributeError(f"there is no tree_: {error}") from None
        return derived["tree"]

    def _structure(self, table: Array) -> Any:
        from sklearn.tree._tree import NODE_DTYPE, Tree

        nodes = np.zeros(len(table), NODE_DTYPE)
        for j, name in enumerate(("left_child", "right_child", "feature", "threshold")):
            nodes[name] = np.where(np.isnan(table[:, j]), LEAF[j], table[:, j])
        nodes["impurity"] = table[:, 4]
        nodes["weighted_n_node_samples"] = table[:, 5]
        nodes["n_node_samples"] = np.round(table[:, 5])
        values = np.ascontiguousarray(table[:, None, 6:])
        tree = Tree(self.n_features_in_, np.array([values.shape[2]], dtype=np.intp), 1)
        tree.__setstate__({"max_depth": self.get_depth(), "node_count": len(nodes), "nodes": nodes, "values": values})
        return tree

    def decision_path(self, X: Any) -> Any:
        """A sparse matrix with a 1 for each node that each row passes through."""
        tree = self.tree_
        splits = np.flatnonzero(tree.children_left >= 0)
        parents = np.full(tree.node_count, -1)
        parents[tree.children_left[splits]] = parents[tree.children_right[splits]] = splits
        leaves = self.apply(X)
        steps = [np.array([np.arange(len(leaves)), leaves])]
        while steps[-1].size:
            rows, nodes = steps[-1]
            steps.append(np.array([rows, parents[nodes]])[:, parents[nodes] >= 0])
        places = np.hstack(steps)
        return sparse.csr_matrix((np.ones(places.shape[1], np.intp), tuple(places)), (len(leaves), tree.node_count))

    def cost_complexity_pruning_path(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        """The `ccp_alphas` at which the unpruned tree of these rows loses a branch, and its `impurities` then."""
        alphas, impurities = clone(self).set_params(ccp_alpha=0.0).fit(X, y, sample_weight)._recall("pruning_path")
        return Bunch(ccp_alphas=alphas, impurities=impurities)


class TreeClassifier(_Tree, Classifier):
    pass


class TreeRegressor(_Tree, Regressor):
    pass


def exporter(name: str) -> Callable[..., Any]:
    """The function `name` of sklearn.tree, which checks that it is given a tree of scikit-learn's own."""
    import sklearn.tree

    def export(decision_tree: Any, *arguments: Any, **keywords: Any) -> Any:
        if isinstance(decision_tree, _Tree):
            twin: Any = decision_tree
            decision_tree = twin._original(**twin.get_params())
            for own in ("tree_", "n_features_in_", "n_outputs_", *(["classes_"] if is_classifier(twin) else [])):
                setattr(decision_tree, own, getattr(twin, own))
        elif isinstance(decision_tree, Estimator):
            raise ValueError(f"{name} needs the impurity of each node, which only a DecisionTree… estimator keeps")
        return getattr(sklearn.tree, name)(decision_tree, *arguments, **keywords)

    export.__name__ = name
    export.__doc__ = f"`sklearn.tree.{name}`, for the trees of mlrs too."
    return export
