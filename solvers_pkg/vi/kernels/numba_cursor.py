"""Compiled sweeps over blocks, on cursors that are named tuples with Numba methods."""

from functools import cache
from typing import Any, NamedTuple

from numba import types
from numba.extending import overload_method

from ...jit import INLINED, leaf_kernel
from .numba_rows import row_dot
from .plain import Array

#: Compiles a function that uses only a cursor's methods.
compiled = cache(leaf_kernel)
_OPTIONS = {"jit_options": INLINED, "strict": False}


@overload_method(types.BaseNamedTuple, "read", **_OPTIONS)
def _read(cursor: Any, block: slice, u: Array, out: Array) -> Any:
    return cursor.instance_class.read


@overload_method(types.BaseNamedTuple, "prox", **_OPTIONS)
def _prox(cursor: Any, block: slice, point: Array, steps: Array, out: Array) -> Any:
    return cursor.instance_class.prox


@overload_method(types.BaseNamedTuple, "move", **_OPTIONS)
def _move(cursor: Any, block: slice, u: Array, new: Array) -> Any:
    return cursor.instance_class.move


@overload_method(types.BaseNamedTuple, "descend", **_OPTIONS)
def _descend(
    cursor: Any, block: slice, point: Array, steps: Array, value: Array
) -> Any:
    def loop(
        cursor: Any, block: slice, point: Array, steps: Array, value: Array
    ) -> None:
        for j in range(block.start, block.stop):
            point[j] -= steps[j] * value[j]

    return loop


class AffineCursor(NamedTuple):
    """The `operators.cursor.Cursor` of F(u) = A u + b on a box."""

    rows: Any
    b: Array
    lower: Array
    upper: Array

    def read(self, block: slice, u: Array, out: Array) -> None:
        for i in range(block.start, block.stop):
            out[i] = row_dot(self.rows, i, u) + self.b[i]

    def prox(self, block: slice, point: Array, steps: Array, out: Array) -> None:
        for i in range(block.start, block.stop):
            out[i] = min(max(point[i], self.lower[i]), self.upper[i])

    def move(self, block: slice, u: Array, new: Array) -> None:
        for i in range(block.start, block.stop):
            u[i] = new[i]
