# Written by `cargo xtask python stubs`.
from . import PCA as PCA
