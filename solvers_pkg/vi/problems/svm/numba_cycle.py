"""The kernels of `fused`.

`step` is the mode, the step, the old centre's weight in the new one, the correction's
weight, and the step of the prox. `vectors` are u, F(u), the centre and Λ⁻¹;
each holds x, then y.

A cycle steps x first. Then each block of rows steps its y and gives its new F_y, and
only the rows whose y moved add to the change of F_x.
"""

from typing import Any

import numpy as np

from ....jit import kernel
from ...kernels.numba_rows import block_products
from ...kernels.plain import Array

# What a cycle follows: F, the delayed F, or F block after block.
PLAIN, DELAYED, IN_TURN = range(3)


@kernel
def shrink(value: float, threshold: float) -> float:
    return value - min(max(value, -threshold), threshold)


@kernel
def step_x(
    step: Any,
    vectors: Any,
    delayed: Array,
    correction: Array,
    d: int,
    l1: float,
    l2: float,
) -> float:
    """Returns the squared norm of the change of x."""
    mode, a, beta, weight, prox_step = step
    (u, value, centre, inverse), moved = vectors, 0.0
    for j in range(d):
        point = (1 - beta) * u[j] + beta * centre[j]
        target = point - a * inverse[j] * (delayed[j] + weight * correction[j])
        centre[j] = target if mode == IN_TURN else point
        length = prox_step * inverse[j]
        new = shrink(target, l1 * length) / (1 + l2 * length)
        moved, u[j] = moved + (new - u[j]) ** 2 / inverse[j], new
        if mode == DELAYED:
            correction[j], delayed[j] = value[j] - delayed[j], value[j]
    return moved


@kernel
def step_y(
    rows: Any,
    span: Any,
    sums: Array,
    step: Any,
    vectors: Any,
    signs: Array,
    scale: float,
    height: int,
) -> None:
    """Sets `sums` to the change of F_x, then the squared changes of y and of F_y."""
    (mode, a, beta, _, _), (u, value, centre, inverse) = step, vectors
    d, in_turn = len(u) - len(signs), mode == IN_TURN
    x, weights, products = u[:d], np.empty(height), np.empty(height)
    moved = changed = 0.0
    for start in range(span[0], span[1], height):
        count = min(height, span[1] - start)
        part, b = slice(d + start, d + start + count), signs[start : start + count]
        y, F, v, steps = u[part], value[part], centre[part], inverse[part]
        # Only a step in turn waits for the new F_y; otherwise one visit does both products.
        for visit in range(2 if in_turn else 1):
            reads, moves = count * (visit == 0), count * (visit == 1 or not in_turn)
            for i in range(moves):
                point = (1 - beta) * y[i] + beta * v[i]
                target = point - a * steps[i] * F[i]
                v[i] = target if in_turn else point
                new = min(max(target, -1.0), 0.0)
                moved += (new - y[i]) ** 2 / steps[i]
                weights[i], y[i] = (new - y[i]) * b[i] * scale, new
            block_products(rows, start, x, weights[:moves], products[:reads], sums)
            for i in range(reads):
                fresh = (1.0 - b[i] * products[i]) * scale
                changed += (fresh - F[i]) ** 2 * steps[i]
                F[i] = fresh
    sums[d], sums[d + 1] = moved, changed


@kernel
def collect(
    mode: int, value: Array, inverse: Array, correction: Array, d: int, sums: Array
) -> tuple[float, float, float]:
    """Adds `sums` to F_x. Returns the squared norms of y's change, F's change and F - F̃."""
    lag = 0.0
    for j in range(d):
        value[j] += sums[j]
        lag += sums[j] ** 2 * inverse[j]
        if mode == IN_TURN:
            correction[j] = sums[j]
    return sums[d], lag + sums[d + 1], lag
