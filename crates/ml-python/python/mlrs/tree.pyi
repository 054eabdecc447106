# Written by `cargo xtask python stubs`.
from . import DecisionTreeClassifier as DecisionTreeClassifier
from . import DecisionTreeRegressor as DecisionTreeRegressor
