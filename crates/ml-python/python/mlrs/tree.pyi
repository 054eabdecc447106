# Written by `cargo xtask python stubs`.
from . import DecisionTreeClassifier as DecisionTreeClassifier
from . import DecisionTreeRegressor as DecisionTreeRegressor
from sklearn.tree import export_graphviz as export_graphviz
from sklearn.tree import export_text as export_text
from sklearn.tree import plot_tree as plot_tree
