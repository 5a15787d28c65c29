"""Reading F one block at a time, while the point changes."""

from collections.abc import Callable
from typing import Any

from ..kernels.plain import Array


class Cursor:
    """The plain cursor, on functions that give one block of F and of the prox.

    A problem with many small blocks may offer a named tuple with `read`, `prox`
    and `move` instead, and its sweeps are then compiled.
    """

    def __init__(
        self, value: Array, block_value: Callable[..., Any], prox: Callable[..., Any]
    ) -> None:
        self._value, self._block_value, self._prox = value, block_value, prox

    def read(self, block: slice, u: Array, out: Array) -> None:
        """Write this block of F(u) to its place in `out`."""
        is_known = block.start == 0  # nothing has moved yet
        out[block] = self._value[block] if is_known else self._block_value(block, u)

    def descend(self, block: slice, point: Array, steps: Array, value: Array) -> None:
        point[block] -= steps[block] * value[block]

    def prox(self, block: slice, point: Array, steps: Array, out: Array) -> None:
        """Write this block of the prox to its place in `out`."""
        out[block] = self._prox(block, point, steps)

    def move(self, block: slice, u: Array, new: Array) -> None:
        """Set this block of u to that of `new`."""
        u[block] = new[block]


def sweep(visit: Callable[..., None], cursor: Any, *arguments: Any) -> None:
    """Call `visit(cursor, *arguments)`, compiled if the cursor can be."""
    if not isinstance(cursor, Cursor):
        from ..kernels.numba_cursor import compiled

        visit = compiled(visit)
    visit(cursor, *arguments)


def read_delayed(cursor: Any, starts: Array, u: Array, new: Array, out: Array) -> None:
    """Move u to `new`, and write to `out` each block of F just before it moves."""
    for i in range(len(starts) - 1):
        block = slice(starts[i], starts[i + 1])
        cursor.read(block, u, out)
        cursor.move(block, u, new)
