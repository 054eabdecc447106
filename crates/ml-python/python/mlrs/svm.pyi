# Written by `cargo xtask python stubs`.
from . import LinearSVC as LinearSVC
from . import OneClassSVM as OneClassSVM
from . import SVC as SVC
from . import SVR as SVR
