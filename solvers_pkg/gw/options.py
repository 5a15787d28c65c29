"""The tuned solver's values. docs/ipg.md has the ablation that earned each choice."""

from dataclasses import astuple, dataclass, fields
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

    #: Up to this many points all is dense and in float64, and a plan is a list of entries.
    small_size: int = 64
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
    #: A spectrum is flat if the gradient's constant is under this share of n m.
    flat_spectrum: float = 0.1
    #: A plan stays a dense array while this share of its entries is positive.
    dense_support: float = 0.08
    #: The exact gradient is updated, not recomputed, if at most this share of rows moved.
    update_rows: float = 1 / 3
    #: The descent takes up momentum after this many moves in a row on which the loss is convex.
    convex_moves: int = 100

    # The first start. More noise would hide the faint signal that aligns large graphs.

    noise: float = 1e-3
    #: The first step, times the gradient's constant; no eigenvector of a flat spectrum
    #: can run away with a longer one.
    first_step: float = 3.0
    flat_first_step: float = 5.0
    #: The constant counts as at least this times √(nm), which random matrices reach.
    least_constant: float = 0.1
    #: On a flat spectrum: the weight of the convex relaxation, and its most iterations.
    #: Large graphs need fewer, so the first start takes `relaxed_points` / n.
    convexity: float = 0.5
    relaxed_iterations: int = 25
    relaxed_points: int = 2500

    # Further starts draw from these ranges.

    noise_range: tuple[float, float] = (0.01, 0.5)
    step_range: tuple[float, float] = (2.0, 8.0)
    diagonal_shift_range: tuple[float, float] = (0.7, 1.3)
    convexity_range: tuple[float, float] = (0.3, 0.9)
    #: The share of that noise that a flat spectrum gets.
    flat_noise: float = 0.3

    # The search ends at a share of its largest gap; later if its iterations are cheap.

    search_iterations: int = 150
    search_gap: float = 1e-2
    low_rank_search_gap: float = 1e-5
    #: In the descent, at most `corrections` times, low-rank terms carry the gradient on
    #: until the gap has fallen to this share.
    correction_gap: float = 1e-3
    corrections: int = 8

    # The step grows until an iteration changes this share of the plan. The dense first
    # iterations decide which optimum is found, so they are the more careful.

    dense_change: float = 0.25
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

    @cached_property
    def record(self) -> Any:
        """The same fields as an array of one record, which compiled code takes fastest."""
        values = astuple(self)
        dtype = [
            (field.name, np.asarray(value).dtype, np.shape(value))
            for field, value in zip(fields(self), values, strict=True)
        ]
        return np.array([values], dtype)


DEFAULTS = Options()
