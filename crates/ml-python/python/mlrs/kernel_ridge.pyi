# Written by `cargo xtask python stubs`.
from . import KernelRidge as KernelRidge
