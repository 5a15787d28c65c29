"""Which starts enter a race. docs/ipg.md has the ablation that earned each its place."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ... import arguments
from ..options import Options
from .starts import Start

_LEAST_RELAXED = 3
# The steps on the surrogate that a search takes, roughly.
_USUAL = 25
#: From this limit on the iterations up, the default rosters are not cut down.
UNHURRIED = 400


def _tilted(first: float, second: float, third: float) -> Start:
    tilts = {"tilt_1": first, "tilt_2": second, "tilt_3": third}
    return Start(**tilts, noise=0.3, step=6, change=0.5, iterations=math.inf)


def _relaxed(convexity: float, guidance: float, iterations: int) -> Start:
    # More noise would hide the faint signal that aligns large graphs.
    return Start(
        noise=1e-3,
        step=4,
        relaxed_iterations=iterations,
        convexity=convexity,
        guidance=guidance,
        iterations=math.inf,
    )


STARTS = {
    # It matches exact copies, however symmetric they are. Small pairs only.
    "greedy": Start(greedy=0.03, step=6),
    # The axes as the signatures orient them, then with the first or the second reversed.
    "oriented": _tilted(0.4, 0.4, 0.4),
    "mirrored": _tilted(-0.4, 0.0, 0.0),
    "turned": _tilted(0.4, -0.4, 0.0),
    # A few steps that let the data choose the orientation.
    "guided": _relaxed(0.7, 0.01, 6),
    # These two align random graphs, and real networks.
    "relaxed": _relaxed(0.6, 0.003, 100),
    "convex": _relaxed(1.0, 0.01, 25),
}


class Kind(NamedTuple):
    """All that the choice of starts depends on."""

    is_small: bool
    is_flat: bool  #: the axes hold little of the matrices' energy
    dear_size: int  #: the larger size if products are of full dense matrices, else 0
    jumps: bool  #: the simplex method finishes the search
    limit: int  #: on the iterations


class Roster(NamedTuple):
    """The starts of one race."""

    starts: list[Start]
    table: np.ndarray  #: the same, one in each row
    words: np.ndarray  #: at least n + m odd random integers, for the noise

    @classmethod
    def of(cls, starts: list[Start], words: np.ndarray) -> "Roster":
        return cls(starts, np.array(starts, dtype=np.float64), words)


@lru_cache
def roster(kind: Kind, lines: int, seed: int, index: int, options: Options) -> Roster:
    """The race with this index, for plans with at most `lines` rows and columns in all."""
    rng = np.random.default_rng([seed, index])
    # Every other race takes the starts of the other sort of spectrum.
    kind = kind._replace(is_flat=kind.is_flat != bool(index % 2))
    known = [
        name for name, start in STARTS.items() if kind.is_small or not start.greedy
    ]
    names = [arguments.choice(name, "a start", known) for name in _names(kind, options)]
    if not names:
        raise ValueError("a roster of the options names no start")
    # A short run must spend most of its iterations on the true loss.
    most_relaxed, most = (kind.limit + 1) // 3, options.search_iterations
    if kind.dear_size:
        affordable = int((options.dear_points / kind.dear_size) ** 3)
        most_relaxed = min(most_relaxed, max(affordable, _LEAST_RELAXED))
    if kind.jumps:
        most = 0 if kind.limit < options.short_run else most
        # Where the axes decide, a few steps show which start wins.
        most = most if kind.is_flat or index else min(most, options.small_search)
    starts = [_varied(STARTS[name], rng) if index else STARTS[name] for name in names]
    starts = [
        start._replace(
            relaxed_iterations=min(start.relaxed_iterations, most_relaxed),
            iterations=min(start.iterations, most),
        )
        for start in starts
    ]
    # The race may take about half of the iterations.
    ends = np.cumsum([s.relaxed_iterations + min(s.iterations, _USUAL) for s in starts])
    starts = starts[: max(int((ends <= kind.limit / 2).sum()), 1)]
    return Roster.of(starts, rng.bit_generator.random_raw(lines).astype(np.uint32) | 1)


def _names(kind: Kind, options: Options) -> tuple[str, ...]:
    if kind.limit < options.short_run:
        return ("relaxed" if kind.is_flat else "guided",)
    if kind.is_small and kind.jumps:
        return options.small_flat_roster if kind.is_flat else options.small_roster
    if not kind.dear_size:
        return options.flat_roster if kind.is_flat else options.roster
    names = options.dear_flat_roster if kind.is_flat else options.roster
    return names[: max(options.dear_points // kind.dear_size, 1)]


def _varied(start: Start, rng: np.random.Generator) -> Start:
    """A random start of the same sort, for a further race."""

    def around(value: float, factor: float) -> float:
        return value * factor ** rng.uniform(-1, 1)

    if start.greedy:
        return start._replace(greedy=around(start.greedy, 30))
    if start.relaxed_iterations:
        return start._replace(
            noise=around(0.03, 7),
            step=around(start.step, 2),
            convexity=rng.uniform(0.3, 0.9),
            guidance=around(start.guidance, 5),
        )
    tilted = _tilted(*rng.normal(0, 0.4, 3))
    return tilted._replace(noise=rng.uniform(0.3, 1), change=rng.uniform(0.25, 0.5))
