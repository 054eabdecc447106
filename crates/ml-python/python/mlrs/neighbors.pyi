# Written by `cargo xtask python stubs`.
from . import KNeighborsClassifier as KNeighborsClassifier
from . import KNeighborsRegressor as KNeighborsRegressor
