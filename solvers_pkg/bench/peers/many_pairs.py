"""Peers that are made for many small pairs."""

from collections import defaultdict
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from solvers_pkg.bench.all_pairs import answer, entries, over_workers, pair, places
from solvers_pkg.bench.outcomes import Iterate, Skip
from solvers_pkg.bench.peers.gw_inputs import loss_scale
from solvers_pkg.bench.threads import thread_count
from solvers_pkg.data.instance import GWCollection, GWInstance
from solvers_pkg.gw.scoring import dense
from solvers_pkg.gw.tiles import Answer, assembled
from solvers_pkg.memory import require_memory

# Batches of about this many plan entries stay in the cache.
_BATCH_ENTRIES = 50_000
# What one entry of a dense plan takes on its way into the answer.
_BYTES_AN_ENTRY = 80
_MAX_ITER = 50  # POT's default


def pot_batch(collection: GWCollection, epsilon: float, inner: int) -> Iterate:
    """POT's proximal solver, on batches of pairs of equal sizes; padding gives it NaN.

    `epsilon` is in units of each pair's `loss_scale`, and `inner` limits the steps
    of each projection.
    """
    sizes, by_shape = collection.sizes, defaultdict(list)
    require_memory(_BYTES_AN_ENTRY * sum(sizes) ** 2 / 2, "a dense plan for each pair")
    for i, j in places(collection):
        by_shape[sizes[i], sizes[j]].append((i, j))
    batches = []
    for (n, m), alike in by_shape.items():
        length = max(_BATCH_ENTRIES // (n * m), 1)
        batches += [alike[k : k + length] for k in range(0, len(alike), length)]
    solved = Parallel(thread_count())(
        delayed(_batch)([pair(collection, *place) for place in batch], epsilon, inner)
        for batch in batches
    )
    ends = np.cumsum([0, *sizes])
    blocks = [
        (*entries(plan), ends[i], ends[j])
        for batch, (plans, _) in zip(batches, solved, strict=True)
        for (i, j), plan in zip(batch, plans, strict=True)
    ]
    converged = all(converged for _, converged in solved)
    return Iterate(assembled(blocks, (ends[-1], ends[-1])), converged=converged)


def _batch(
    pairs: list[GWInstance], epsilon: float, inner: int
) -> tuple[np.ndarray, bool]:
    """The plans, and whether they met POT's tolerance."""
    from ot import solve_gromov_batch

    C1, C2, M = zip(*map(_scaled, pairs), strict=True)
    fused = {} if M[0] is None else {"M": np.array(M), "alpha": pairs[0].alpha}
    result = solve_gromov_batch(
        np.array(C1),
        np.array(C2),
        epsilon,
        max_iter=_MAX_ITER,
        max_iter_inner=inner,
        grad="detach",
        **fused,
    )
    return result.plan, result.log["n_iter"] < _MAX_ITER - 1


def _scaled(x: GWInstance) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    scale = loss_scale(x.C1, x.C2, x.M, x.alpha)
    M = None if x.M is None else x.M / scale
    return dense(x.C1) / scale**0.5, dense(x.C2) / scale**0.5, M


def cajal(collection: GWCollection) -> Iterate:
    """CAJAL's compiled conditional gradient, called directly, which spares its pool's cost."""
    from cajal.gw_cython import GW_cell

    if collection.features is not None:
        raise Skip("has no fused form for given features")
    spaces = [np.ascontiguousarray(dense(C)) for C in collection.spaces]
    if not all(np.allclose(C, C.T) for C in spaces):
        raise Skip("needs symmetric matrices")
    cells = [GW_cell(C, np.full(len(C), 1 / len(C))) for C in spaces]
    members = [
        (c.dmat, c.distribution, c.dmat_dot_dist, c.cell_constant) for c in cells
    ]
    return over_workers(_cajal_pair, members, collection.sizes)


def _cajal_pair(first: tuple[Any, ...], second: tuple[Any, ...]) -> Answer:
    from cajal.gw_cython import gw_cython_core

    return answer(gw_cython_core(*first, *second)[0], converged=True)
