"""Where each run begins, and with which step."""

import math
from typing import NamedTuple

import numpy as np

from ..geometry.products import Gradient
from ..options import Options
from ..plan import Array, Plan
from .loop import Run
from .objective import Objective
from .surrogate import Surrogate


class Start(NamedTuple):
    """The first start barely leaves p qᵀ; the others are drawn at random."""

    is_first: bool
    noise: float
    #: Whether the noise lies along the leading eigenvectors, which flips orientations.
    shaped: bool
    step: float  #: times the gradient's constant
    diagonal_shift: float  #: 1 moves each diagonal to its matrix's mean
    convexity: float
    relaxed_iterations: int


def start_number(
    index: int, size: int, rng: np.random.Generator, options: Options
) -> Start:
    """The start with this index, for a problem whose larger side has `size` points."""
    if index == 0:
        relaxed = min(options.relaxed_points // size, options.relaxed_iterations)
        return Start(
            True,
            options.noise,
            False,
            options.first_step,
            1.0,
            options.convexity,
            relaxed,
        )
    return Start(
        is_first=False,
        noise=math.exp(rng.uniform(*np.log(options.noise_range))),
        shaped=index % 2 == 1,
        step=rng.uniform(*options.step_range),
        diagonal_shift=rng.uniform(*options.diagonal_shift_range),
        convexity=rng.uniform(*options.convexity_range),
        relaxed_iterations=options.relaxed_iterations,
    )


def begin(
    objective: Objective,
    surrogate: Surrogate,
    start: Start,
    init: Array,
    rng: np.random.Generator,
) -> Run:
    """A run at `init`, or else p qᵀ, times 1 + noise."""
    options, problem, gradient = (
        objective.options,
        objective.problem,
        surrogate.gradient,
    )
    dtype = gradient.dtype if init is None else np.float64
    T, size, multiple = _noise(objective, rng, dtype), 2 * start.noise, start.step
    if surrogate.choices.flat_spectrum:
        size *= 1 if start.is_first else options.flat_noise
        multiple = options.flat_first_step if start.is_first else multiple
    elif start.shaped:
        T = Gradient(gradient.kernels, gradient.terms, None)(Plan(T))
        size = 1 / (float(abs(T).max()) or 1.0)
    T *= size
    T += 1
    if init is None:
        T *= problem.p.astype(dtype)[:, None]
        T *= problem.q.astype(dtype)
    else:
        T *= init
    if problem.allowed is not None:
        T *= problem.allowed
    least = options.least_constant * math.sqrt(T.size)
    return Run(objective, Plan(T), multiple / max(surrogate.constant, least))


def _noise(objective: Objective, rng: np.random.Generator, dtype: type) -> Array:
    """An (n, m) array, uniform on ±1/2: the products of random integers, modulo 2³².

    Only n + m numbers are drawn, so a seed means the same on every back end.
    """
    n, m = objective.shape
    drawn = rng.bit_generator.random_raw(n + m).astype(np.uint32)
    words = objective.kernels.xp.asarray(drawn | 1)
    noise = (words[:n, None] * words[n:]).view(np.int32).astype(dtype)
    noise *= 2.0**-32
    return noise
