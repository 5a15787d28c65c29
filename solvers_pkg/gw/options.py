"""The tuned solver's values. docs/ipg.md has the ablation that earned each choice."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Options:
    """Every tuning value of `variant="tuned"`.

    Steps are for a gradient whose entries have a spread of 1, and marginal errors are
    shares of the largest norm that a plan can have.
    """

    # Choices that depend on the input.

    #: Up to this many points all is dense and in float64, and the simplex method finishes.
    small_size: int = 128
    #: A matrix with at most this share of nonzeros is kept sparse.
    sparse_density: float = 0.06
    #: Entries this many times the usual ones are outliers, which the search clips.
    outlier_ratio: float = 30.0
    #: The search takes a matrix at this rank, if that holds `low_rank_energy` of it.
    rank: int = 32
    low_rank_energy: float = 0.85
    #: The search moves a diagonal to its matrix's mean, unless it holds this share of
    #: the matrix's energy, as the identity's does.
    diagonal_energy: float = 0.9
    #: A spectrum is flat if its three leading eigenvalues hold under this share of its energy.
    flat_spectrum: float = 0.7
    #: A plan stays a dense array while this share of its entries is positive.
    dense_support: float = 0.08
    #: The exact gradient is updated, not recomputed, if at most this share of rows moved.
    update_rows: float = 1 / 3
    #: The descent takes up momentum after this many moves in a row on which the loss is convex.
    convex_moves: int = 100

    # The race. rosters.py defines the starts.

    #: For small pairs and for larger ones; then the same where the spectrum is flat.
    small_roster: tuple[str, ...] = ("greedy", "oriented", "mirrored")
    roster: tuple[str, ...] = ("guided", "mirrored", "turned")
    small_flat_roster: tuple[str, ...] = ("relaxed", "guided", "greedy")
    flat_roster: tuple[str, ...] = ("convex", "guided")
    #: Products of full dense matrices are dear. Then `dear_points` / n of the starts enter,
    #: with (`dear_points` / n)³ relaxed iterations; large graphs need fewer.
    dear_flat_roster: tuple[str, ...] = ("relaxed",)
    dear_points: int = 800
    #: The steps on the surrogate before a jump, in the first race on a small pair that is not flat.
    small_search: int = 4
    #: A run with fewer iterations is short. It has one start and, if its plan has at most
    #: `jump_entries`, it jumps from vertex to vertex.
    short_run: int = 50
    jump_entries: int = 4_000_000
    #: A start is given up once it is behind the leader by this share of its gap.
    hope: float = 0.3
    #: The signatures' weight against M's, when they orient the axes.
    orientation_guidance: float = 0.1
    #: The noise on `init`, and the first step from it, times the gradient's constant.
    noise: float = 1e-3
    first_step: float = 3.0
    #: The constant counts as at least this times √(nm), which random matrices reach.
    least_constant: float = 0.1

    # The search ends at a share of its largest gap; later if its iterations are cheap.

    search_iterations: int = 150
    search_gap: float = 1e-2
    low_rank_search_gap: float = 1e-5
    #: In the descent, at most `corrections` times, low-rank terms carry the gradient on
    #: until the gap has fallen to this share.
    correction_gap: float = 1e-3
    corrections: int = 8

    # The step grows until an iteration changes this share of a sparse plan. Each start has
    # its own share for a dense one.

    sparse_change: float = 0.4
    #: The most growth in one iteration where the loss is concave, and where it is convex.
    growth: float = 3.0
    spectral_growth: float = 10.0
    #: A move must fall below the highest of `memory` losses by this share of its slope.
    sufficient_decrease: float = 0.1
    memory: int = 10
    #: Under momentum the step creeps up, and is cut when it passes 1 / curvature.
    momentum_growth: float = 1.02
    momentum_cut: float = 0.7
    #: A projection that fails is redone with the step times `backtrack`; after `backtracks`
    #: tries, `loose_error` will do. The step's ceiling recovers by `recovery` an iteration.
    backtracks: int = 2
    backtrack: float = 1 / 8
    recovery: float = 1.5

    # The projection.

    #: Its largest marginal error, which falls as (1 + k / `loose_iterations`)⁻³.
    loose_error: float = 0.03
    loose_iterations: int = 100
    max_sweeps: int = 8
    #: A sweep balances a line exactly if Newton's shift could add this times its mass.
    max_overshoot: float = 4.0
    screening_rounds: int = 5
    #: Candidates outside the support, for each row and each column.
    spare_entries: int = 3
    #: The margin is cut if it lets in this many times the candidates that are wanted.
    most_candidates: float = 6.0
    newton_steps: int = 20
    cg_steps: int = 200
    cg_tolerance: float = 0.05
    #: The Hessian is singular on each connected part of the support. It is damped by a
    #: share of the relative error, between these two, and by at least `least_damping`.
    most_caution: float = 0.02
    least_caution: float = 1e-4
    least_damping: float = 1e-9
    #: The line search ends at this share of its first slope.
    flat_slope: float = 0.2
    line_trials: int = 12
    max_length: float = 4.0

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        # Every small pair looks its starts up by these options.
        return hash(self.record.tobytes())

    @cached_property
    def record(self) -> Any:
        """The numbers as an array of one record, which compiled code takes fastest."""
        numbers = {k: v for k, v in asdict(self).items() if not isinstance(v, tuple)}
        dtype = [(name, type(getattr(Options, name))) for name in numbers]
        return np.array([tuple(numbers.values())], dtype)


DEFAULTS = Options()
