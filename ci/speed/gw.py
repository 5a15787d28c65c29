"""iPG against POT's CG and SciPy's FAQ."""

from collections.abc import Callable
from functools import partial
from itertools import product
from statistics import mean, median
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ci.speed.families import QAPLIB, koala
from ci.speed.load import under_load
from ci.speed.timing import Rows, in_turns, once, peak_bytes
from solvers_pkg.bench.peers.faq import faq
from solvers_pkg.bench.peers.pot import cg
from solvers_pkg.data import (
    alignment,
    clouds,
    meshes,
    partition,
    qaplib,
    single_cell,
    tu,
)
from solvers_pkg.data.instance import GWInstance
from solvers_pkg.data.random_graphs import paper_graphs, power_law_graphs
from solvers_pkg.gw import ipg, reference, scoring
from solvers_pkg.gw.quality import task_scores
from solvers_pkg.pot import ipg_gromov_wasserstein

Solver = Callable[..., Any]


def _ipg(x: GWInstance, **options: Any) -> Any:
    return ipg(x.C1, x.C2, x.p, x.q, M=x.M, alpha=x.alpha, **options).plan


def _cg(x: GWInstance, **options: Any) -> Any:
    return cg(x.C1, x.C2, x.p, x.q, x.M, x.alpha, **options).point


def _faq(x: GWInstance, **options: Any) -> Any:
    return faq(x.C1, x.C2, x.p, x.q, **options).point


def _compare(
    name: str,
    instances: list[GWInstance],
    score: str | None,
    solvers: dict[str, Solver] | None = None,
    average: Callable[[list[float]], float] = mean,
) -> dict[str, Any]:
    """Median time, and the average loss and score, of solvers that take turns on one thread."""
    solvers = solvers or {"iPG": _ipg, "CG": _cg}
    for solve in solvers.values():
        solve(paper_graphs(20))
    figures = np.zeros((len(instances), len(solvers), 3))
    with threadpool_limits(1):
        for (i, x), (k, solve) in product(
            enumerate(instances), enumerate(solvers.values())
        ):
            time, plan = once(partial(solve, x))
            found = task_scores(x.truth, scoring.dense(plan))[score] if score else 0
            figures[i, k] = time, scoring.loss(x.C1, x.C2, plan, x.M, x.alpha), found
    times, losses, scores = figures.T
    medians = np.median(times, axis=1)
    listed = " / ".join(f"{average(row):.3f}" for row in scores)
    return {
        "input (instances)": f"{name} ({len(instances)})",
        "solvers": " / ".join(solvers),
        "seconds": " / ".join(f"{time:.3g}" for time in medians),
        "time ratio": " / ".join(f"{medians[0] / other:.2g}" for other in medians[1:]),
        "loss": " / ".join(f"{average(row):.4g}" for row in losses),
        "score": f"{score} {listed}" if score else "",
    }


def graphs() -> Rows:
    with_faq: dict[str, Solver] = {"iPG": _ipg, "CG": _cg, "FAQ": _faq}
    for n in 100, 300, 500:
        instances = [paper_graphs(n, seed) for seed in range(1000, 1040)]
        four: dict[str, Solver] = {"4 starts": partial(_ipg, n_starts=4)}
        yield _compare(
            f"paper's graphs, n = {n}", instances, "accuracy", with_faq | four
        )
    instances = [power_law_graphs(500, seed) for seed in range(1000, 1005)]
    yield _compare("heavy-tailed graphs, n = 500", instances, "accuracy", with_faq)
    yield _compare(
        "yeast 0 against 5", [alignment.yeast(5, 1000)], "accuracy", with_faq
    )
    yield _compare("email-Eu-core", [partition.partition("email-Eu-core", 1000)], "ami")


def shapes() -> Rows:
    seeds = range(1000, 1003)
    yield _compare(
        "SNARE-seq",
        [single_cell.snare_seq(s) for s in seeds],
        "foscttm",
        average=median,
    )
    for n in 1000, 2000:
        instances = [clouds.point_clouds(n, s) for s in seeds]
        yield _compare(f"noisy clouds, n = {n}", instances, "accuracy", average=median)
        instances = [meshes.mesh_pair(meshes.mesh_files("human"), n, s) for s in seeds]
        yield _compare(f"human meshes, n = {n}", instances, "accuracy", average=median)
    yield _compare(
        "koala, n = 3,000", [koala(3000, s) for s in seeds], None, average=median
    )


def small() -> Rows:
    for name, fused in ("MUTAG", False), ("MUTAG", True), ("BZR", True):
        collection = tu.read_tu(tu.tu_folder(name))
        pairs = [
            tu.tu_pair(collection, seed, fused=fused) for seed in range(1000, 2000)
        ]
        yield _compare(f"{name} pairs{', fused' * fused}", pairs, None)
    instances = [
        qaplib.qap_instance(problem, solution, 1000)
        for problem, solution in map(qaplib.qaplib_files, QAPLIB.split())
    ]
    solvers: dict[str, Solver] = {"iPG": _ipg, "CG": _cg, "FAQ": _faq}
    eight: dict[str, Solver] = {
        name: partial(solve, n_starts=8) for name, solve in solvers.items()
    }
    yield _compare("QAPLIB, 8 starts", instances, "qap_gap", eight, median)


def large() -> Rows:
    instance = paper_graphs(5000, 1000)
    row = _compare("paper's graphs, n = 5,000", [instance], "accuracy")
    yield row | {
        "iPG's peak, n x m arrays": peak_bytes(partial(_ipg, instance))[0]
        / instance.C1.nbytes
    }


def wrapper() -> Rows:
    x = paper_graphs(500, 1000)
    calls = {
        "`ipg`": partial(ipg, x.C1, x.C2, x.p, x.q),
        "`ipg_gromov_wasserstein`": partial(
            ipg_gromov_wasserstein, x.C1, x.C2, x.p, x.q
        ),
        "the same, `log=True`": partial(
            ipg_gromov_wasserstein, x.C1, x.C2, x.p, x.q, log=True
        ),
        '`ipg(backend="numpy")`': partial(ipg, x.C1, x.C2, x.p, x.q, backend="numpy"),
    }
    times = in_turns(calls, 10)
    for name, time in times.items():
        yield {"call at n = 500": name, "seconds": time, "ratio": time / times["`ipg`"]}


def patched_pot() -> Rows:
    """The file that POT gets, on NumPy."""

    def solve(x: GWInstance) -> Any:
        C1, C2 = scoring.dense(x.C1), scoring.dense(x.C2)
        return reference.ipg_gromov_wasserstein(C1, C2, x.p, x.q)

    solvers: dict[str, Solver] = {"reference": solve, "CG": _cg}
    instances = [paper_graphs(500, seed) for seed in range(1000, 1040)]
    yield _compare("paper's graphs, n = 500", instances, "accuracy", solvers)
    instances = [alignment.yeast(25, seed) for seed in range(1000, 1003)]
    yield _compare("yeast 0 against 25", instances, "accuracy", solvers)
    instances = [clouds.point_clouds(1000, seed) for seed in range(1000, 1007)]
    yield _compare("noisy clouds, n = 1,000", instances, "accuracy", solvers, median)


def busy() -> Rows:
    return under_load(partial(_ipg, paper_graphs(500, 1000)))
