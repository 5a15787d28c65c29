"""iPG against FUGAL on real networks, with one thread each."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ci.speed.timing import Rows, once
from solvers_pkg.bench.peers.fugal import fugal
from solvers_pkg.data import alignment
from solvers_pkg.data.download import data_folder
from solvers_pkg.data.instance import GWInstance
from solvers_pkg.gw import ipg
from solvers_pkg.gw.quality import task_scores

_NAMED = "bio-celegans", "ca-netscience", "voles", "email-Eu-core", "yeast"
_REMOVED = 0.0, 0.05, 0.2
# FUGAL runs with the first μ, which is its best on average. On graphs of up to
# `_TUNED_NODES` it also tries the others off the clock, and keeps the fewest wrong edges.
_MUS, _TUNED_NODES = (0.5, 0.1, 1.0, 2.0), 500
_SEED = 1000


def _measure(x: GWInstance) -> list[float]:
    """Seconds, wrong edges and accuracy of iPG, then of FUGAL."""

    def scores(plan: Any) -> tuple[float, float]:
        found = task_scores(x.truth, plan.toarray())
        return found["wrong_edges"], found["accuracy"]

    with threadpool_limits(1):
        ours, result = once(partial(ipg, x.C1, x.C2))
        theirs, first = once(partial(fugal, x.C1, x.C2, _MUS[0]))
        others = [fugal(x.C1, x.C2, mu) for mu in _MUS[1:] if len(x.p) <= _TUNED_NODES]
    best = min((scores(r.point) for r in (first, *others)), key=lambda s: s[0])
    return [ours, *scores(result.plan), theirs, *best]


def _row(name: str, figures: list[list[float]]) -> dict[str, Any]:
    ours, theirs = np.array(figures).reshape(-1, 2, 3).transpose(1, 2, 0)
    return {
        "input (pairs)": f"{name} ({len(figures)})",
        "seconds": f"{ours[0].mean():.3g} / {theirs[0].mean():.3g}",
        "time ratio": np.exp(np.log(ours[0] / theirs[0]).mean()),
        "wrong edges": f"{ours[1].mean():.0f} / {theirs[1].mean():.0f}",
        "pairs no worse": int((ours[1] <= theirs[1]).sum()),
        "accuracy": f"{ours[2].mean():.3f} / {theirs[2].mean():.3f}",
    }


def _thinned(path: Any) -> Iterator[GWInstance]:
    return (alignment.thinned_network(path, share, _SEED) for share in _REMOVED)


def named() -> Rows:
    groups = {name: _thinned(alignment.network_file(name)) for name in _NAMED}
    groups["voles, 100 against 80"] = iter([alignment.voles(_SEED)])
    groups["yeast, 0 against 5 and 25"] = (alignment.yeast(k, _SEED) for k in (5, 25))
    everything = []
    for name, instances in groups.items():
        figures = list(map(_measure, instances))
        everything += figures
        yield _row(name, figures)
    yield _row("all", everything)


def further() -> Rows:
    """The edge lists that you put in graphs/more/ of the data folder."""
    paths = sorted(data_folder().glob("graphs/more/*"))
    if figures := [_measure(x) for path in paths for x in _thinned(path)]:
        yield _row(f"{len(paths)} further networks", figures)
