"""`solve`, and one function for each of the library's methods."""

from collections.abc import Callable
from contextlib import closing
from typing import Any

from .. import arguments
from ..devices import on_gpu, resolve_backend, to_host
from .errors import NotApplicableError
from .kernels import open_backend
from .kernels.plain import Backend
from .methods.aduca import Aduca
from .methods.base import Method
from .methods.coder import Coder
from .methods.extragradient import Extragradient
from .methods.generator import UserMethod
from .methods.graal import Graal
from .methods.pdhg import Pdhg
from .operators.base import Meter
from .options import Options
from .outer.driver import run_rounds, run_straight
from .outer.run import Run
from .problems.base import Problem
from .problems.svm.problem import ElasticNetSVM
from .problems.svm.working_sets import WorkingSets
from .problems.traffic.problem import TrafficEquilibrium
from .result import VIResult

_ALL_STAGES: dict[str, Any] = {"variant": "tuned", "warm_start": True, "finish": True}


def solve(
    problem: Problem,
    method: Callable[..., Any] | str | None = None,
    start: Any = None,
    tol: float = Options.tol,
    **options: Any,
) -> VIResult:
    """Solve a monotone variational inequality.

    Parameters
    ----------
    problem : Problem
        An `ElasticNetSVM`, `SaddleProblem`, `OperatorVI`, `TrafficEquilibrium`, ...
    method : generator function, solver or its name, optional
        By default the best pipeline that we have for this problem. Your own method is
        a generator of `(F, prox, u)`; a solver is a function such as `graal`.
    start : VIResult or array, optional
        An earlier result, its `point` or its `solution`. It is projected if infeasible.
    tol : float
        The run has converged once the problem's relative gap is at most this.
    variant : {"tuned", "paper"}
        "paper" runs the method straight through, and is the default for your own.
        "tuned" runs it in safeguarded rounds, with restarts and working sets.
    warm_start, finish : bool
        Whether rounds use the start and the finish that the problem offers. By
        default your own method gets neither.
    scale : bool
        Whether to use the diagonal metric Λ.
    max_cycles : int
        Limit on the cycles of all stages together.
    backend : {"auto", "numba", "numpy", "cupy"}
        "auto" is CuPy for its arrays, and otherwise Numba.
    callback : callable
        Called with a `Progress` after each cycle; a true result stops the run.
    """
    options |= {"start": start, "tol": tol}
    if method is None:
        return _run(problem, _checked(problem).default_method(), _ALL_STAGES | options)
    if isinstance(method, str):
        method = _SOLVERS[arguments.choice(method, "method", _SOLVERS)]
    if getattr(method, "func", method) in _SOLVERS.values():
        return method(problem, **options)
    if not callable(method):
        raise TypeError(f"method must be a generator function, got {method!r:.80}")
    name = getattr(method, "__name__", "function")
    return _run(problem, UserMethod(name, method), options)


def aduca(
    problem: Problem,
    *,
    beta: float = 0.8,
    gamma: float = 0.2,
    rho: float = 1.2,
    mu: float = 0.0,
    **options: Any,
) -> VIResult:
    """The adaptive delayed-update cyclic algorithm (Wei, Cai and Diakonikolas, 2026).

    It takes the options of `solve`, and by default is tuned, with start and finish.

    Parameters
    ----------
    beta, gamma, rho : float
        The paper's parameters.
    mu : float
        The modulus of strong convexity of g, in the norm of Λ.
    initial_step : float, optional
        a₀; found by backtracking by default.
    output : {"last", "average"}
        The last iterate or, with `variant="paper"`, the paper's weighted average.
    """
    return _run(problem, Aduca(beta, gamma, rho, mu), _ALL_STAGES | options)


def graal(
    problem: Problem, *, phi: float = 1.5, norm: str = "scaled", **options: Any
) -> VIResult:
    """The adaptive golden ratio algorithm (Malitsky, 2020); it takes `solve`'s options.

    Parameters
    ----------
    phi : float
        φ, above 1 and up to the golden ratio.
    norm : {"scaled", "euclidean"}
        That of the Lipschitz estimate. The ADUCA paper's runs use the second.
    """
    return _run(problem, Graal(phi, norm), {"finish": True} | options)


def extragradient(problem: Problem, **options: Any) -> VIResult:
    """Extragradient with backtracking; it takes `solve`'s options."""
    return _run(problem, Extragradient(), options)


def coder(problem: Problem, **options: Any) -> VIResult:
    """CODER, with the problem's global constant; it takes `solve`'s options."""
    return _run(problem, Coder("CODER"), options)


def coder_linesearch(problem: Problem, **options: Any) -> VIResult:
    """CODER, with its constant found by doubling; it takes `solve`'s options."""
    return _run(problem, Coder("CODER-LineSearch", line_search=True), options)


def pccm(problem: Problem, **options: Any) -> VIResult:
    """CODER without extrapolation; it takes `solve`'s options."""
    return _run(problem, Coder("PCCM", extrapolate=False), options)


def pdhg(problem: Problem, **options: Any) -> VIResult:
    """Restarted PDHG on the whole of a bilinear problem; it takes `solve`'s options."""
    return _run(problem, Pdhg(), {"variant": "tuned"} | options)


def gradient_projection(problem: Problem, **options: Any) -> VIResult:
    """Path-based gradient projection, for traffic; it takes `solve`'s options."""
    if not isinstance(_checked(problem), TrafficEquilibrium):
        raise NotApplicableError("gradient projection needs a traffic problem")
    return solve(problem, **options)


def prox_sdca(problem: Problem, **options: Any) -> VIResult:
    """Prox-SDCA with shrinking, for an SVM with l2 > 0. It goes on from a start's duals."""
    run = Run(given := Options(**options))
    with _backend(problem, given.backend) as backend:
        is_svm = isinstance(problem, ElasticNetSVM)
        rounds = is_svm and problem.restrictions(backend, run.meter, False, given.start)
        if not (isinstance(rounds, WorkingSets) and rounds.start):
            raise NotApplicableError("Prox-SDCA needs an SVM with l2 > 0, and Numba")
        run.enter("cycles", rounds.start.name)
        run.certify(rounds.begin(run))
        rounds.start.run(run.position, run, hand_over=False)
    return _result(problem, run, rounds.start.name)


def lipschitz_constant(problem: Problem, scale: bool = True) -> float:
    """The global constant that CODER and PCCM step by."""
    with _backend(problem, "auto") as kernels:
        operator = problem.restarts(kernels, Meter(), scale, None).operator
        return operator.cyclic_constant()


_SOLVERS: dict[str, Callable[..., Any]] = {
    solver.__name__: solver
    for solver in (aduca, graal, extragradient, coder, coder_linesearch, pccm, pdhg)
} | {"gradient_projection": gradient_projection, "prox_sdca": prox_sdca}


def _checked(problem: Problem) -> Problem:
    if not isinstance(problem, Problem):
        kind = type(problem).__name__
        raise TypeError(f"problem must be one of the library's problems, got {kind}")
    return problem


def _backend(problem: Problem, name: str) -> "closing[Backend]":
    return closing(open_backend(resolve_backend(name, *_checked(problem).arrays)))


def _result(problem: Problem, run: Run, pipeline: str) -> VIResult:
    point = run.position.point
    point = point if any(map(on_gpu, problem.arrays)) else to_host(point)
    return run.result(pipeline, point, problem.solution(point))


def _run(problem: Problem, method: Method, given: dict[str, Any]) -> VIResult:
    run = Run(options := Options(**given))
    tuned, average = options.variant == "tuned", options.output == "average"
    step = options.initial_step and float(options.initial_step)
    with _backend(problem, options.backend) as backend:
        scale = options.scale and method.uses_metric
        setting = backend, run.meter, scale, options.start
        if not (tuned or problem.needs_rounds):
            run_straight(run, problem.restarts(*setting), method, step, average)
            return _result(problem, run, method.name)
        if average:
            raise ValueError("output='average' needs variant='paper', and not traffic")
        build = problem.restrictions if method.restricts else problem.restarts
        rounds = build(*setting)
        rounds.start = rounds.start if options.warm_start else None
        rounds.finish = rounds.finish if options.finish else None
        run_rounds(run, rounds, method.in_rounds if tuned else lambda _: method, step)
    stages = rounds.start, method, rounds.finish
    return _result(problem, run, "-".join(stage.name for stage in stages if stage))
