# Written by `cargo xtask python stubs`.
from . import LinearDiscriminantAnalysis as LinearDiscriminantAnalysis
from . import QuadraticDiscriminantAnalysis as QuadraticDiscriminantAnalysis
