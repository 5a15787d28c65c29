"""What benchmark_vi's files share: the task, and calling the library's methods."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from solvers_pkg.bench.clock import Clock
from solvers_pkg.bench.digests import arrays_digest
from solvers_pkg.bench.outcomes import Iterate, Skip
from solvers_pkg.bench.recorder import UNLIMITED, Recorder
from solvers_pkg.bench.solver import BenchSolver
from solvers_pkg.vi import ElasticNetSVM, NotApplicableError, Problem, solve
from solvers_pkg.vi.kernels.plain import Backend

# The objective's own lower bound is this much tighter than the target.
_BOUND_SHARE = 0.01


@dataclass(frozen=True)
class VITask:
    """`problem(**arguments)` is the VI, to be solved to a gap of `tol`."""

    problem: type
    arguments: dict[str, Any]
    tol: float

    def require(self, problem: type) -> None:
        """Skip the run unless this is a problem of the given class."""
        if not issubclass(self.problem, problem):
            raise Skip(f"solves {problem.__name__} only")


class LibrarySolver(BenchSolver):
    """A method of `solvers_pkg.vi`, whose keyword arguments are `options()`."""

    method: ClassVar[Callable[..., Any]]
    unnamed: ClassVar[dict[str, Any]] = BenchSolver.unnamed | {"scale": True}

    def solve(self, record: Recorder) -> Iterate:
        def callback(progress: Any) -> bool:
            return record(
                lambda: Iterate(
                    progress.point(), progress.n_passes, details=progress.details
                )
            )

        try:
            result = type(self).method(
                self.task.problem(**self.task.arguments),
                tol=self.task.tol,
                max_cycles=UNLIMITED,
                callback=callback,
                **self.options(),
            )
        except NotApplicableError as error:
            raise Skip(str(error)) from error
        return Iterate(result.point, result.n_passes, result.converged)


class PipelineSolver(LibrarySolver):
    """A method in the SVM's rounds, with the stages that its name gives."""

    parameters: ClassVar[dict[str, Any]] = {"backend": ["auto"]}

    def check(self) -> None:
        self.task.require(ElasticNetSVM)

    def options(self) -> dict[str, Any]:
        return super().options() | {
            "variant": "tuned",
            "warm_start": False,
            "finish": True,
        }


def identify(problem: Problem, arguments: dict[str, Any]) -> dict[str, Any]:
    """The `instance` digest of a problem's data, the same in every process, and a
    `fingerprint`: the sum of its finite magnitudes, which rounding hardly moves.

    A function or a prox has no data to read, so it is known by what it does to a few
    fixed points.
    """
    values = [arguments[name] for name in sorted(arguments)]
    data = [value for value in values if _is_data(value)]
    if len(data) < len(values):
        operator, start = problem.operator(Backend()), problem.initial_point()
        steps = np.ones(len(start))
        for offset in np.random.default_rng(0).normal(size=(4, len(start))):
            # F may be defined only on the prox's range.
            near = operator.project(start + 1e-2 * offset)
            data += [
                operator.evaluate(near),
                operator.prox(start + 1e3 * offset, steps),
            ]
    entries = (np.asarray(x.data if sparse.issparse(x) else x) for x in data)
    sizes = (_magnitude(x.ravel()) for x in entries if x.dtype.kind in "iuf")
    return {"instance": arrays_digest(data), "fingerprint": sum(sizes)}


def _is_data(value: Any) -> bool:
    return value is None or sparse.issparse(value) or np.asarray(value).dtype != object


def _magnitude(entries: np.ndarray) -> float:
    """In parts, so that a large matrix is never copied whole."""
    parts = np.array_split(entries, len(entries) // 2**20 + 1)
    return sum(float(abs(x[np.isfinite(x)]).sum(dtype=float)) for x in parts)


def lower_bound(problem: Problem, tol: float, seconds: float) -> float:
    """A certified bound on an SVM's optimum, for solvers that give no dual point."""
    clock = Clock()
    with clock.ignoring_compilation():
        result = solve(
            problem, tol=_BOUND_SHARE * tol, callback=lambda _: clock.read() > seconds
        )
    return problem.scores(result.point)["lower_bound"]
