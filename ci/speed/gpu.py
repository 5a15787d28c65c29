"""The CuPy back end against the CPU of the same machine. Transfers are on the clock.

`python -m ci.speed.gpu` needs only NumPy, SciPy and CuPy. It times the CPU with Numba,
and POT on CuPy, where those are installed.
"""

import argparse
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from time import perf_counter
from typing import Any

from ci.speed.cycles import cycle_seconds
from solvers_pkg import vi
from solvers_pkg.data.classification import simulated_svm
from solvers_pkg.data.random_graphs import paper_graphs
from solvers_pkg.devices import load_cupy
from solvers_pkg.gw import ipg, scoring
from solvers_pkg.gw.quality import task_scores

_ENTROPIC = ("PGD", 1e-3), ("PPA", 1e-3), ("PPA", 1e-2), ("BAPG", 0.1)
CPU = "numba" if find_spec("numba") and find_spec("threadpoolctl") else "numpy"


def _second_call(call: Callable[[], Any]) -> tuple[float, Any]:
    """Its seconds and its result; the first call compiles. Each ends on the host."""
    call()
    start = perf_counter()
    result = call()
    return perf_counter() - start, result


def gw(n: int, with_peers: bool) -> None:
    x = paper_graphs(n, 1000)
    solvers: dict[str, Callable[[], Any]] = {
        f"iPG, {backend}": partial(ipg, x.C1, x.C2, backend=backend)
        for backend in ["cupy", *[CPU] * with_peers]
    }
    if with_peers and CPU == "numba" and find_spec("ot"):
        from solvers_pkg.bench.peers.pot import entropic

        for method, epsilon in _ENTROPIC:
            solvers[f"POT {method}, ε = {epsilon}, cupy"] = partial(
                entropic,
                x.C1,
                x.C2,
                x.p,
                x.q,
                method=method,
                epsilon=epsilon,
                backend="cupy",
            )
    for name, solve in solvers.items():
        time, result = _second_call(solve)
        plan = scoring.dense(result.plan if name.startswith("iPG") else result.point)
        accuracy = task_scores(x.truth, plan)["accuracy"]
        print(f"n = {n:,}, {name}: {time:.3g} s, accuracy {accuracy:.3f}", flush=True)


def cycle(shape: str, rows: int | None) -> None:
    problem = vi.ElasticNetSVM(*simulated_svm(shape, rows))
    block = load_cupy().ones(problem.X.nbytes // 2)
    bandwidth = block.nbytes / _second_call(lambda: float(block @ block))[0]
    gpu, cpu = (cycle_seconds(problem, backend) for backend in ("cupy", CPU))
    # The plain kernels read the matrix twice a cycle.
    share = 2 * problem.X.nbytes / gpu / bandwidth
    print(
        f"{shape}'s shape, a cycle on cupy: {gpu:.3g} s, {share:.0%} of the bandwidth"
    )
    print(f"{shape}'s shape, a cycle on {CPU}: {cpu:.3g} s")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--points", type=int, default=5000, help="iPG also runs on 4 times as many"
    )
    parser.add_argument(
        "--rows", type=int, help="of the SVMs; by default those of the real sets"
    )
    args = parser.parse_args(arguments)
    gw(args.points, with_peers=True)
    gw(4 * args.points, with_peers=False)
    for shape in "susy", "gisette":
        cycle(shape, args.rows)


if __name__ == "__main__":
    main()
