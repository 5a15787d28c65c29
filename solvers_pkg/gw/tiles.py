"""Sharing a table of pairs among joblib's workers, a tile at a time."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ..threads import blas_threads, serial_blas

# A tile has about this many points on each side: a tenth of a second on small pairs.
_TILE_POINTS = 600
_TILES_A_WORKER = 4


class Answer(NamedTuple):
    """What a solver says of one pair."""

    loss: float
    converged: bool
    #: The plan's masses, rows and columns, if it is wanted.
    entries: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None


class Table(NamedTuple):
    losses: np.ndarray  #: (N, K)
    unconverged: list[tuple[int, int]]
    plans: sparse.csr_array | None  #: each pair's plan as a block


class Group(NamedTuple):
    """The objects along one side of the table, and their numbers of points."""

    members: Sequence[Any]
    sizes: Sequence[int]


Solve = Callable[[Any, Any], Answer]


def worker_count(n_jobs: int | None) -> int:
    """For None: the enclosing `parallel_config`'s, a cluster's cores, or BLAS's threads."""
    from joblib.parallel import effective_n_jobs, get_active_backend

    if n_jobs is None:
        backend, n_jobs = get_active_backend()
        n_jobs = n_jobs or (-1 if backend.default_n_jobs == -1 else blas_threads())
    return effective_n_jobs(n_jobs)


def pair_count(rows: Group, columns: Group | None) -> int:
    n = len(rows.sizes)
    return n * (n - 1) // 2 if columns is None else n * len(columns.sizes)


def solve_table(
    solve: Solve,
    rows: Group,
    columns: Group | None,
    workers: int,
    prefer: str,
    progress: bool = False,
) -> Table:
    """Solve each pair; without `columns`, those above the diagonal, and mirror their losses.

    `prefer` is joblib's hint, "threads" or "processes".
    """
    from joblib import Parallel
    from tqdm.auto import tqdm

    shape = len(rows.sizes), len((columns or rows).sizes)
    losses, unconverged, blocks = np.zeros(shape), [], []
    tops, lefts = (np.cumsum([0, *side.sizes]) for side in (rows, columns or rows))
    parallel = Parallel(workers, prefer=prefer, return_as="generator_unordered")
    total = pair_count(rows, columns)
    # Even a disabled bar takes a lock between processes, which a killed one would leak.
    with (
        tqdm(total=total, unit=" pairs", delay=2) if progress else nullcontext() as bar
    ):
        for tile in parallel(_tasks(solve, rows, columns, workers) if total else ()):
            for i, j, (loss, converged, entries) in tile:
                losses[i, j] = loss
                if columns is None:
                    losses[j, i] = loss
                if not converged:
                    unconverged.append((i, j))
                if entries:
                    blocks.append((*entries, tops[i], lefts[j]))
            if bar is not None:
                bar.update(len(tile))
    plans = assembled(blocks, (tops[-1], lefts[-1])) if blocks else None
    return Table(losses, sorted(unconverged), plans)


def _tasks(
    solve: Solve, rows: Group, columns: Group | None, workers: int
) -> Iterator[Any]:
    from joblib import delayed

    firsts, seconds = rows.members, (columns or rows).members
    mean_size = np.mean([*rows.sizes, *(columns or rows).sizes])
    share = pair_count(rows, columns) / workers / _TILES_A_WORKER
    side = max(int(min(_TILE_POINTS / mean_size, share**0.5)), 1)
    for i, j in product(range(0, len(firsts), side), range(0, len(seconds), side)):
        if i <= j or columns:
            members = firsts[i : i + side], seconds[j : j + side]
            yield delayed(_tile)(solve, *members, i, j, columns is None)


def _tile(
    solve: Solve,
    firsts: Sequence[Any],
    seconds: Sequence[Any],
    top: int,
    left: int,
    above_diagonal: bool,
) -> list[tuple[int, int, Answer]]:
    with serial_blas():
        return [
            (i, j, solve(first, second))
            for i, first in enumerate(firsts, top)
            for j, second in enumerate(seconds, left)
            if i < j or not above_diagonal
        ]


def assembled(
    blocks: list[tuple[Any, ...]], shape: tuple[int, int]
) -> sparse.csr_array:
    """One array from blocks, each given as its entries and then its top row and left column."""
    data, rows, cols, tops, lefts = zip(*blocks, strict=True)
    counts = list(map(len, data))
    places = (
        np.concatenate(rows) + np.repeat(tops, counts),
        np.concatenate(cols) + np.repeat(lefts, counts),
    )
    plans = sparse.csr_array((np.concatenate(data), places), shape)
    plans.eliminate_zeros()
    return plans
