"""The public solvers. All share the arguments that `aduca` documents."""

from collections.abc import Callable
from contextlib import nullcontext

from .. import arguments
from ..devices import on_gpu, resolve_backend
from ..threads import serial_blas
from .driver import run_rounds, run_straight
from .errors import NotApplicableError
from .kernels.plain import Backend, get_backend
from .methods import extragradient as _extragradient
from .methods import graal as _graal
from .methods import pdhg as _pdhg
from .methods.aduca import Aduca
from .methods.coder import Coder
from .methods.iterate import Method
from .operators import Meter
from .problem import Problem
from .problems.svm_sdca import Sdca
from .problems.traffic import TrafficEquilibrium
from .restrictions import Restarts
from .run import Callback, Run, VIResult

TOL = 1e-6
MAX_CYCLES = 200_000


def _backend(problem: Problem, name: str) -> Backend:
    if not isinstance(problem, Problem):
        raise TypeError(
            f"problem must be one of the library's problems, got {type(problem).__name__}"
        )
    return get_backend(resolve_backend(name, *problem.arrays))


def _solve(
    problem: Problem, run: Run, backend: str, drive: Callable[[Backend], None]
) -> VIResult:
    kernels = _backend(problem, backend)
    # Matrix problems get their threads from Numba; a user's F keeps those of BLAS.
    with serial_blas() if kernels.name == "numba" and problem.arrays else nullcontext():
        drive(kernels)
    return run.result(problem.solution, on_host=not any(map(on_gpu, problem.arrays)))


def _run_method(
    problem: Problem,
    method: Method,
    run: Run,
    backend: str,
    scale: bool,
    variant: str = "paper",
    step: float | None = None,
    average: bool = False,
    warm_start: bool = False,
) -> VIResult:
    tuned = arguments.choice(variant, "variant", "tuned", "paper") == "tuned"

    def drive(kernels: Backend) -> None:
        if not (tuned or problem.needs_rounds):
            operator, start = problem.prepare(kernels, run.meter, scale)
            run_straight(run, operator, start, method, step, average)
        elif average:
            raise ValueError("output='average' needs variant='paper', and not traffic")
        else:
            restrictions = problem.restrictions(kernels, run.meter, scale, warm_start)
            run_rounds(run, restrictions, method, step, bold=tuned)

    return _solve(problem, run, backend, drive)


def aduca(
    problem: Problem,
    *,
    variant: str = "tuned",
    tol: float = TOL,
    max_cycles: int = MAX_CYCLES,
    initial_step: float | None = None,
    beta: float = 0.8,
    gamma: float = 0.2,
    rho: float = 1.2,
    mu: float = 0.0,
    scale: bool = True,
    output: str = "last",
    warm_start: bool = True,
    backend: str = "auto",
    callback: Callback | None = None,
) -> VIResult:
    """Solve a monotone variational inequality by the adaptive delayed-update cyclic algorithm.

    Parameters
    ----------
    problem : an `ElasticNetSVM`, `TrafficEquilibrium`, `OperatorVI`, ...
    variant : "paper" for the algorithm of Wei, Cai and Diakonikolas (2026); "tuned" runs
        its cycle in safeguarded rounds, with restarts, working sets and a final solve
    tol : the run has converged once the problem's certificate is at most this
    max_cycles : limit on the cycles, over all rounds
    initial_step : a₀; found by backtracking by default
    beta, gamma, rho : the paper's parameters
    mu : the modulus of strong convexity of g, in the norm of Λ
    scale : whether to use the diagonal scaling Λ
    output : "last" iterate, or the paper's weighted "average"
    warm_start : whether a tuned SVM starts from a few epochs of Prox-SDCA
    backend : "numpy", "numba", "cupy", or "auto": CuPy for its arrays, else Numba
    callback : called with a `Progress` after each cycle; a true result stops the run
    """
    if initial_step is not None:
        initial_step = arguments.number(initial_step, "initial_step", strict=True)
    average = arguments.choice(output, "output", "last", "average") == "average"
    method, run = Aduca(beta, gamma, rho, mu), Run(tol, max_cycles, callback)
    return _run_method(
        problem, method, run, backend, scale, variant, initial_step, average, warm_start
    )


def graal(
    problem: Problem,
    *,
    variant: str = "paper",
    scale: bool = True,
    tol: float = TOL,
    max_cycles: int = MAX_CYCLES,
    backend: str = "auto",
    callback: Callback | None = None,
) -> VIResult:
    """The adaptive golden ratio algorithm; "tuned" runs it in ADUCA's rounds, from cold."""
    return _run_method(
        problem, _graal.graal, Run(tol, max_cycles, callback), backend, scale, variant
    )


def _published(method: Method, summary: str) -> Callable[..., VIResult]:
    def solver(
        problem: Problem,
        *,
        scale: bool = True,
        tol: float = TOL,
        max_cycles: int = MAX_CYCLES,
        backend: str = "auto",
        callback: Callback | None = None,
    ) -> VIResult:
        return _run_method(
            problem, method, Run(tol, max_cycles, callback), backend, scale
        )

    solver.__doc__ = summary
    return solver


coder = _published(
    Coder(line_search=False), "CODER, with the problem's global constant."
)
coder_linesearch = _published(
    Coder(line_search=True), "CODER, with its constant found by doubling."
)
pccm = _published(
    Coder(line_search=False, extrapolate=False), "CODER without extrapolation."
)
extragradient = _published(
    _extragradient.extragradient, "Extragradient with backtracking."
)


def pdhg(
    problem: Problem,
    *,
    tol: float = TOL,
    max_cycles: int = MAX_CYCLES,
    backend: str = "auto",
    callback: Callback | None = None,
) -> VIResult:
    """Restarted PDHG with an adaptive primal weight, for bilinear problems."""
    run = Run(tol, max_cycles, callback)

    def drive(kernels: Backend) -> None:
        restarts = Restarts(*problem.prepare(kernels, run.meter, scale=True))
        run_rounds(run, restarts, _pdhg.pdhg, None, bold=False)

    return _solve(problem, run, backend, drive)


def prox_sdca(
    problem: Problem,
    *,
    tol: float = TOL,
    max_cycles: int = MAX_CYCLES,
    backend: str = "auto",
    callback: Callback | None = None,
) -> VIResult:
    """Prox-SDCA with shrinking, for an SVM with l2 > 0."""
    run = Run(tol, max_cycles, callback)

    def drive(kernels: Backend) -> None:
        Sdca(problem.prepare(kernels, run.meter, scale=False)[0]).solve(run)

    return _solve(problem, run, backend, drive)


def gradient_projection(
    problem: Problem,
    *,
    tol: float = TOL,
    max_cycles: int = MAX_CYCLES,
    backend: str = "auto",
    callback: Callback | None = None,
) -> VIResult:
    """Path-based gradient projection, for traffic."""
    if not isinstance(problem, TrafficEquilibrium):
        raise NotApplicableError("gradient projection needs a traffic problem")
    from .problems.traffic_paths import gradient_projection as method

    return _run_method(
        problem, method, Run(tol, max_cycles, callback), backend, scale=False
    )


def lipschitz_constant(problem: Problem, scale: bool = True) -> float:
    """The global constant that CODER and PCCM step by."""
    return problem.prepare(_backend(problem, "auto"), Meter(), scale)[
        0
    ].cyclic_constant()
