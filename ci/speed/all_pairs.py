"""`pairwise` against POT's loop and CAJAL; and shuffled copies, whose loss is zero."""

from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from ci.speed.timing import Rows, once
from solvers_pkg.data.collection import named_collection, read_collection
from solvers_pkg.data.instance import reorder
from solvers_pkg.gw import ipg, pairwise

# The solvers take turns on blocks of this many spaces, so that a change of load hits all.
_BLOCK = 50
_ZERO = 1e-10


def _cg(pairs: list[tuple[Any, Any]]) -> list[float]:
    from ot.gromov import gromov_wasserstein2

    return [gromov_wasserstein2(*pair) for pair in pairs]


def _cajal(rows: list[Any], columns: list[Any] | None) -> list[float]:
    from cajal.gw_cython import GW_cell, gw_cython_core

    def prepared(C: np.ndarray) -> tuple[Any, ...]:
        cell = GW_cell(C, np.full(len(C), 1 / len(C)))
        return cell.dmat, cell.distribution, cell.dmat_dot_dist, cell.cell_constant

    sides = list(map(prepared, rows)), columns and list(map(prepared, columns))
    return [(2 * gw_cython_core(*a, *b)[1]) ** 2 for a, b in _pairs(*sides)]


def _ours(rows: list[Any], columns: list[Any] | None) -> np.ndarray:
    losses = pairwise(rows, columns, n_jobs=1, progress=False)
    return losses.ravel() if columns else losses[np.triu_indices(len(rows), 1)]


def _pairs(rows: list[Any], columns: list[Any] | None) -> list[tuple[Any, Any]]:
    return (
        [(a, b) for a in rows for b in columns]
        if columns
        else list(combinations(rows, 2))
    )


def _spaces(name: str) -> list[Any]:
    return read_collection(*named_collection(name), seed=1000).spaces


def collections() -> Rows:
    for name in "MUTAG", "neurons", "COX2", "BZR":
        spaces = _spaces(name)[: 100 if name == "BZR" else None]
        blocks = [spaces[k : k + _BLOCK] for k in range(0, len(spaces), _BLOCK)]
        seconds, losses = np.zeros(3), []
        _ours(spaces[:3], None)
        for sides in [(block, None) for block in blocks] + list(
            combinations(blocks, 2)
        ):
            calls: Any = (
                partial(_ours, *sides),
                partial(_cg, _pairs(*sides)),
                partial(_cajal, *sides),
            )
            with threadpool_limits(1):
                times, found = zip(*map(once, calls), strict=True)
            seconds += times
            losses.append(found)
        ours, cg, cajal = np.hstack(losses)
        yield {
            "collection (pairs)": f"{name} ({len(ours):,})",
            "ms a pair": " / ".join(f"{1e3 * t / len(ours):.2f}" for t in seconds),
            "time ratios": " / ".join(f"{seconds[0] / t:.2f}" for t in seconds[1:]),
            "mean loss": " / ".join(f"{x.mean():.4g}" for x in (ours, cg, cajal)),
            "20% over CG": f"{np.mean(ours > 1.2 * cg + _ZERO):.2%}",
        }


def _shape(kind: str, rng: np.random.Generator) -> np.ndarray:
    n = rng.integers(10, 200)
    X = rng.standard_normal((n, 3 if kind == "spheres" else 2))
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    if kind != "spheres":
        X = X * np.sqrt(rng.random((n, 1))) if kind == "discs" else rng.random((n, 2))
    return cdist(X, X)


def copies() -> Rows:
    rng = np.random.default_rng(1000)
    kinds = {
        k: [_shape(k, rng) for _ in range(125)] for k in ("squares", "discs", "spheres")
    }
    kinds["molecules"] = _spaces("MUTAG")[:60] + _spaces("COX2")[:65]
    for kind, spaces in kinds.items():
        pairs = [(C, reorder(C, rng.permutation(len(C)))) for C in spaces]
        ours = np.array([ipg(*pair).loss for pair in pairs]) < _ZERO
        cg = np.array(_cg(pairs)) < _ZERO
        yield {
            "copies": f"{kind} ({len(pairs)})",
            "loss 0": f"{ours.sum()} / {cg.sum()}",
            "by CG alone": int((cg & ~ours).sum()),
        }
