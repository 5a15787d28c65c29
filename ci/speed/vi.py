"""`solve` against the solvers that users would pick instead. Set-up is on the clock."""

from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np

from ci.speed.cycles import cycle_seconds
from ci.speed.load import under_load
from ci.speed.timing import Rows, in_turns, once, peak_bytes, timed
from solvers_pkg import vi
from solvers_pkg.bench.peers.games import highs_game
from solvers_pkg.bench.peers.svm import clarabel_svm, liblinear
from solvers_pkg.bench.peers.traffic import aequilibrae_bfw
from solvers_pkg.data import libsvm, operators, tntp
from solvers_pkg.data.classification import simulated_svm

TOL = 1e-6
PATIENCE = 10.0
_REPEATED = 4.0  # a longer solve is timed once
SVM_PIPELINE = "Prox-SDCA-ADUCA-Newton"
TUNED_GRAAL = partial(vi.graal, variant="tuned")


def _read(name: str) -> tuple[Any, Any]:
    return libsvm.read_libsvm(libsvm.libsvm_file(name))


def _ours(
    solvers: dict[str, Callable[..., vi.VIResult]],
    problem: Callable[[], vi.Problem],
    patience: float = PATIENCE,
) -> dict[str, str]:
    """Seconds to the tolerance, or the gap that is left after `patience` seconds."""

    def call(solve: Callable[..., vi.VIResult], deadline: float | None = None) -> Any:
        stop = deadline and (lambda _: perf_counter() > deadline)
        return solve(problem(), max_cycles=10**9, callback=stop)

    cells, quick = {}, {}
    for name, solve in solvers.items():
        call(partial(solve, tol=1e-2), perf_counter() + 1)  # compiles
        time, result = once(partial(call, solve, perf_counter() + patience))
        cells[name] = (
            f"{time:.3g}" if result.converged else f"gap {result.gap:.0e} at {time:.0f}"
        )
        if result.converged and time < _REPEATED:
            quick[name] = partial(call, solve)
    return cells | {name: f"{time:.3g}" for name, time in in_turns(quick).items()}


def _peer(
    solve: Callable[[float], Any],
    tolerances: list[float],
    error: Callable[[Any], float],
) -> str:
    """Seconds at the loosest of the peer's own tolerances that meets ours."""
    for tol in tolerances:
        time, result = timed(partial(solve, tol))
        if error(result.point) <= TOL:
            return f"{time:.3g}"
    return f"{error(result.point):.0e} at {time:.2g}"


def _gap(problem: vi.Problem, point: Any) -> float:
    return problem.scores(point)["gap"]


def _excess(problem: vi.Problem, optimum: float, point: Any) -> float:
    return 1 - optimum / problem.scores(point)["primal"]


def svm() -> Rows:
    for name in (
        "a9a",
        "phishing",
        "ijcnn1",
        "reuters",
        "a1a",
        "german.numer",
        "svmguide1",
    ):
        X, y = _read(name)
        problem = partial(vi.ElasticNetSVM, X, y)
        interior = partial(
            lambda X, y, tol: clarabel_svm(X, y, 1e-4, 1e-4, tol=tol), X, y
        )
        solvers: Any = {
            SVM_PIPELINE: vi.solve,
            "ADUCA-Newton": partial(vi.aduca, warm_start=False),
            "GRAAL-Newton": TUNED_GRAAL,
            "Prox-SDCA": vi.prox_sdca,
            "paper's ADUCA": partial(vi.aduca, variant="paper"),
        }
        clarabel = _peer(interior, [1e-6, 1e-7, 1e-8], partial(_gap, problem()))
        yield {"data": name, **_ours(solvers, problem), "Clarabel": clarabel}


def ridge_svm() -> Rows:
    for name in "a9a", "phishing", "ijcnn1", "reuters":
        X, y = _read(name)
        problem = partial(vi.ElasticNetSVM, X, y, l1=0.0)
        optimum = problem().scores(vi.solve(problem(), tol=1e-9).point)["lower_bound"]
        solve = partial(lambda X, y, tol: liblinear(X, y, 0.0, 1e-4, tol=tol), X, y)
        error = partial(_excess, problem(), optimum)
        yield {
            "data, l1 = 0": name,
            **_ours({SVM_PIPELINE: vi.solve}, problem),
            "LIBLINEAR": _peer(solve, list(np.logspace(-0.5, -5, 10)), error),
        }


def path() -> Rows:
    X, y = _read("a9a")

    def follow(values: np.ndarray, warm: bool) -> None:
        result = None
        for l2 in values:
            result = vi.solve(
                vi.ElasticNetSVM(X, y, l2=l2), start=result if warm else None
            )
            assert result.converged

    for first, last in (-1, -6), (-3, -5), (-2, -4):
        values = np.logspace(first, last, 11)
        cold, warm = in_turns(
            {str(w): partial(follow, values, w) for w in (False, True)}
        ).values()
        yield {
            "l2": f"1e{first} to 1e{last}",
            "cold": cold,
            "warm": warm,
            "ratio": warm / cold,
        }


def busy() -> Rows:
    problems = {
        "game, 500 x 500": vi.MatrixGame(operators.random_game(500, 500, 1000)),
        "game, 1,000 x 1,000": vi.MatrixGame(operators.random_game(1000, 1000, 1000)),
        "SVM, a9a": vi.ElasticNetSVM(*_read("a9a")),
    }
    for name, problem in problems.items():
        yield from (
            {"problem": name} | row for row in under_load(partial(vi.solve, problem))
        )


def cycle() -> Rows:
    for name in "a9a", "gisette", "susy":
        X, y = _read(name) if name == "a9a" else simulated_svm(name)
        products = partial(
            lambda A, B, x, y: (A @ x, B @ y),
            X,
            X.T,
            np.ones(X.shape[1]),
            np.ones(len(y)),
        )
        plain, ours = timed(products)[0], cycle_seconds(vi.ElasticNetSVM(X, y))
        yield {
            "shape": name,
            "cycle": ours,
            "two plain products": plain,
            "ratio": ours / plain,
        }


def large() -> Rows:
    for shape, tol, patience in ("susy", 1e-5, 60), ("gisette", TOL, 150):
        X, y = simulated_svm(shape)
        problem = partial(vi.ElasticNetSVM, X, y)
        row: dict[str, Any] = {"shape": shape, "tol": f"{tol:.0e}"}
        for name, solve in (SVM_PIPELINE, vi.solve), ("Prox-SDCA", vi.prox_sdca):
            row |= _ours({name: partial(solve, tol=tol)}, problem, patience)
        if shape == "susy":
            row["solve's peak with X, over X"] = (
                1 + peak_bytes(partial(vi.solve, problem(), tol=tol))[0] / X.nbytes
            )
        yield row


def traffic() -> Rows:
    for name in "SiouxFalls", "Anaheim", "Barcelona", "Chicago-Sketch":
        roads = tntp.read_tntp(*tntp.network_files(name)).arguments(
            *tntp.published_weights(name)
        )
        problem = partial(vi.TrafficEquilibrium, **roads)
        frank_wolfe = partial(
            lambda roads, tol: aequilibrae_bfw(**roads, tol=tol, max_iter=10**5), roads
        )
        frank_wolfe(0.1)
        yield {
            "network": name,
            **_ours({"GradientProjection": vi.solve, "ADUCA": vi.aduca}, problem),
            "AequilibraE": _peer(frank_wolfe, [TOL, TOL / 2], partial(_gap, problem())),
        }


def operators_table() -> Rows:
    A = operators.random_game(1000, 1000, 1000)
    problems: dict[str, Callable[[], vi.Problem]] = {
        "game, 1,000 x 1,000": partial(vi.MatrixGame, A),
        "Huber, 500 x 2,000": partial(
            vi.ConstrainedHuber, *operators.huber_constraints(500, 2000, 1000)
        ),
        "affine, 2,000 dense": partial(
            vi.AffineBox, *operators.monotone_affine(2000, 1000)
        ),
    }
    for name, problem in problems.items():
        solvers: Any = {
            "ADUCA": vi.aduca,
            "tuned GRAAL": TUNED_GRAAL,
            "Extragradient": vi.extragradient,
            "tuned": partial(vi.extragradient, variant="tuned"),
        }
        is_game = name.startswith("game")
        solvers |= {"PDHG": vi.pdhg} if is_game else {}
        row = {"problem": name, **_ours(solvers, problem)}
        if is_game:
            row["HiGHS"] = _peer(
                lambda _: highs_game(A), [TOL], partial(_gap, problem())
            )
        yield row
