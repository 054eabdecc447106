"""Taking over the arrays that Rust made."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


class _Memory:
    """The base of an array. Rust's memory is freed with it."""

    __slots__ = ("__array_interface__", "owner")

    def __init__(self, owner: object, address: int, item: str, shape: list[int]) -> None:
        self.owner = owner
        self.__array_interface__ = {"data": (address, False), "typestr": item, "shape": tuple(shape), "version": 3}


def adopt(parts: tuple[object, int, str, list[int]]) -> Array:
    return np.asarray(_Memory(*parts))
