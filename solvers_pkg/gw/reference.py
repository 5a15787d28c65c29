"""
(Fused) Gromov-Wasserstein solvers by inexact projected gradient (iPG).
"""

# License: MIT License

from __future__ import annotations

import itertools
import math
import warnings
from collections.abc import Callable, Iterator
from numbers import Real
from typing import Any, NamedTuple

from ot.backend import get_backend
from ot.gromov._utils import gwloss, init_matrix
from ot.utils import check_random_state

Array = Any
WARNINGS = {
    "max_iter": "iPG did not converge: the plan is a coupling, but may not be "
    "stationary. Increase max_iter or tol_rel.",
    "projection": "iPG did not converge: a projection could not reach its tolerance. "
    "The plan is a coupling, but may not be stationary.",
}


class Problem(NamedTuple):
    """Minimize (1 - alpha) <M, T> + alpha GW(T) over the couplings of p and q."""

    nx: Any
    M: Array  # (ns, nt)
    C1: Array  # (ns, ns)
    C2: Array  # (nt, nt)
    p: Array  # (ns,)
    q: Array  # (nt,)
    loss_fun: str
    symmetric: bool
    alpha: float
    rounding: float  # a bound on the relative error of a long sum in their type


class Objective(NamedTuple):
    """f, half of the loss. Its gradient is `linear` - sum of A T B over `terms`."""

    linear: Array  # (ns, nt)
    terms: list[tuple[Array, Array]]  # (ns, ns) and (nt, nt)
    constant: float  # the gradient's Lipschitz constant between couplings
    scale: float  # about how much f varies between couplings


class Iterate(NamedTuple):
    """A plan of the sequence, and how it was found."""

    T: Array  # (ns, nt), nonnegative and almost a coupling
    gradient: Array  # (ns, nt), of f at T
    duals: Array  # (ns + nt,), the projection's y divided by the step
    step: float = 0.0  # 1 / gamma
    change: float = 0.0  # |T_{k+1} - T_k| / |T_{k+1}|
    gap: float = math.inf  # a bound on the Frank-Wolfe gap, over the data's spread
    stop_reason: str = "max_iter"  # if the run ends here; or "converged", "projection"


def projected_step(
    problem: Problem, at: Iterate, step: float, k: int, projection: str, accuracy: float
) -> tuple[Array, Array] | None:
    """Iteration k of the paper: y and T(y), or None if its test cannot be met.

    A T = (T 1, T^T 1), r = (p, q) and (A* y)[i, j] = y[i] + y[ns + j]. Errors are
    measured at mass 1, and `accuracy` can only tighten the test.
    """
    nx, ns, mass = problem.nx, len(at.T), float(problem.nx.sum(problem.p))
    floor = least_error(problem)
    # 1. Z = T_k - grad f(T_k) / gamma, here shifted by the last y as a warm start.
    Z = at.T - step * (at.gradient - at.duals[:ns, None] - at.duals[ns:])
    # 2. Project Z through the dual...
    for moved, T, residual in PROJECTIONS[projection](problem, Z):
        # 3. ...until |A T(y) - r| <= eps_k / (1 + |y|), with eps_k = (1 + k)^-3.
        y = step * at.duals + moved
        allowed = mass * (1 + k) ** -3 / (1 + float(nx.norm(y)) / mass)
        if nx.norm(residual) <= max(min(allowed, accuracy), floor):
            return y, T
    return None


def accelerated_gradient(problem: Problem, Z: Array) -> Iterator[tuple[Array, ...]]:
    """Nesterov's method on the dual g(y) = |max(Z + A* y, 0)|^2 / 2 - <r, y>.

    From y = 0, it yields y, T(y) = max(Z + A* y, 0) and -grad g(y) = r - A T(y).
    The step is 1 / (ns + nt), and the momentum restarts when it points uphill.
    """
    nx, (ns, nt) = problem.nx, Z.shape
    y = previous = nx.zeros(ns + nt, type_as=Z)
    age = 0
    for _ in range(50000):
        T = nx.maximum(Z + y[:ns, None] + y[ns:], 0.0)
        residual = marginal_errors(problem, T)
        yield y, T, residual
        new = y + residual / (ns + nt)
        age = age + 1 if nx.dot(residual, new - previous) >= 0 else 0
        y, previous = new + age / (age + 3) * (new - previous), new


def semismooth_newton(problem: Problem, Z: Array) -> Iterator[tuple[Array, ...]]:
    """Damped Newton steps on g, which yield what `accelerated_gradient` does.

    The Hessian is [[diag(W 1), W], [W^T, diag(W^T 1)]], where W marks the positive
    entries of T(y). It is inverted roughly, by preconditioned conjugate gradients.
    """
    nx, (ns, nt) = problem.nx, Z.shape
    y, T = nx.zeros(ns + nt, type_as=Z), nx.maximum(Z, 0.0)
    residual = marginal_errors(problem, T)
    norm = nx.norm(problem.p) + nx.norm(problem.q)
    for _ in range(50):
        yield y, T, residual
        W, error = nx.sign(T), nx.norm(residual)
        damping = max(min(float(error / norm), 1.0), problem.rounding**0.5)
        diagonal = nx.concatenate([nx.sum(W, 1), nx.sum(W, 0)]) + damping
        direction, left, d = 0 * y, residual, residual / diagonal
        rho = nx.dot(left, d)
        for _ in range(200):
            image = diagonal * d + nx.concatenate([W @ d[ns:], d[:ns] @ W])
            length = rho / nx.dot(d, image)
            direction, left = direction + length * d, left - length * image
            if nx.norm(left) <= 0.1 * error:
                break
            previous, rho = rho, nx.dot(left, left / diagonal)
            d = left / diagonal + rho / previous * d
        # Shorten the step until the slope of g at its end is at most a little positive.
        for _ in range(30):
            shifted = Z + direction[:ns, None]
            shifted += direction[ns:]
            T = nx.maximum(shifted, 0.0)
            before, residual = residual, marginal_errors(problem, T)
            if nx.dot(residual + 0.5 * before, direction) >= 0:
                break
            direction, residual = direction / 2, before
        else:
            return
        Z, y = shifted, y + direction


PROJECTIONS = {"accelerated": accelerated_gradient, "newton": semismooth_newton}


def iterates(
    problem: Problem,
    T: Array,
    step_rule: str,
    step: float | None,
    projection: str,
    tol_rel: float,
    tol_abs: float = 0.0,
    after: Iterate | None = None,
) -> Iterator[Iterate]:
    """The sequence T_0 = T, T_1, ... It ends if it converges or a projection fails.

    `after` is the end of a run on a nearby problem, whose step and duals carry over.
    """
    nx, growing, floor = problem.nx, step_rule == "growing", least_error(problem)
    f = objective(problem, rough=growing)
    step = step or (4.0 if growing else 1 / 1.01) / f.constant
    # A long step needs a closer projection than the paper's first tolerances give.
    loose = 0.03 * float(nx.norm(problem.p)) if growing else math.inf
    at = Iterate(T, gradient_of(nx, f, T), nx.zeros(sum(T.shape), type_as=T))
    if after is not None:
        at, step = at._replace(duals=after.duals), after.step or step
    settled, before = False, 0.0
    values = [0.0]  # the last values of f, less the current one
    yield at
    for k in itertools.count():
        accuracy = 0.0 if settled else loose  # the answer must be a coupling
        start = at
        if not growing:
            # Its first tests are so loose that shifts of the gradient would act as noise.
            start = at._replace(duals=at.duals + _shifts(problem, at.gradient - before))
            before = at.gradient
        for _ in range(30 if growing else 1):
            found = projected_step(problem, start, step, k, projection, accuracy)
            if found is not None:
                y, T = found
                gradient, D = gradient_of(nx, f, T), T - at.T
                squared = _inner(nx, D, D)
                curvature = _inner(nx, gradient - at.gradient, D)
                # The guard: f, which falls by at least this, must beat a recent value.
                fall = (squared + floor**2) / step - curvature / 2
                if not growing or max(values) + fall >= 0.1 * squared / step:
                    break
            step /= 4
        else:
            yield at._replace(stop_reason="projection")
            return
        change = math.sqrt(squared / (_inner(nx, T, T) or 1.0))
        at = Iterate(T, gradient, y / step, step, change)
        gap, settled = stationarity(problem, f, at, tol_rel, tol_abs / 2)
        at = at._replace(gap=gap / f.scale)
        if settled and nx.norm(marginal_errors(problem, T)) <= floor:
            yield at._replace(stop_reason="converged")
            return
        yield at
        if growing and not settled:
            # Aim to change a third of the plan, but not to pass the minimum along D.
            values = [value + fall for value in values[-9:]] + [0.0]
            step *= min(max(0.33 / (change or 1e-300), 1.0), 10.0)
            step = min(step, squared / curvature) if curvature > 0 else step


def warmed_up(problem: Problem, T: Array, **settings: Any) -> Iterator[Iterate]:
    """`iterates`, after some on C1 and C2 with their diagonals set to their means.

    The zero diagonal of distances or adjacencies adds a term -|T|^2 to the loss, which
    drives the plan to a vertex before it has found the structure.
    """
    nx, peak = problem.nx, 0.0
    C1, C2 = (C + nx.diag(nx.mean(C) - nx.diag(C)) for C in (problem.C1, problem.C2))
    first = iterates(problem._replace(C1=C1, C2=C2), T, **settings)
    for k, at in enumerate(itertools.islice(first, 100)):
        yield at._replace(stop_reason="max_iter")
        peak = max(peak, at.gap if k else 0.0)
        if at.gap <= 0.01 * peak:
            break
    rest = iterates(problem, at.T, **settings, after=at)
    yield from itertools.islice(rest, 1, None)


def objective(problem: Problem, rough: bool) -> Objective:
    """f, with an exact constant or a rough one.

    Row and column shifts of a gradient move no projection. So minima and medians are
    taken out of the matrices: unlike means, they do not spread a few huge entries.
    """
    nx, M, _, _, p, q, _, _, alpha, _ = problem
    linear = (1 - alpha) / 2 * (M - nx.min(M, 1, keepdims=True))
    linear = linear - nx.min(linear, 0, keepdims=True)
    matrices, mass = sides(problem), float(nx.sum(p))
    weight, (_, hC1, hC2) = alpha / len(matrices), matrices[0]
    terms = [(weight * _centered(nx, A), _centered(nx, B).T) for _, A, B in matrices]
    spread = alpha * _deviation(nx, hC1, p, p) * _deviation(nx, hC2, q, q)
    spread = spread + _deviation(nx, linear, p, q) / mass or 1.0
    constant = sum(_norm(nx, A, rough) * _norm(nx, B, rough) for A, B in terms)
    # An almost linear f would otherwise get a step without bound.
    constant = max(constant, 0.1 * spread * math.sqrt(len(p) * len(q)))
    terms = [(_sparse(nx, A), _sparse(nx, B)) for A, B in terms]
    return Objective(linear, terms, constant, spread * mass**2)


def gradient_of(nx: Any, f: Objective, T: Array) -> Array:
    gradient, T = f.linear, _sparse(nx, T)
    for A, B in f.terms:
        gradient = gradient - A @ nx.todense(T @ B)
    return gradient


def stationarity(
    problem: Problem, f: Objective, at: Iterate, tol_rel: float, tol_abs: float
) -> tuple[float, bool]:
    """A dual bound on the Frank-Wolfe gap of f, and whether it is small enough."""
    nx, T, v = problem.nx, at.T, at.duals[len(at.T) :]
    v = v - nx.sort(v)[len(v) // 2]
    reduced = at.gradient - v
    gaps = nx.sum(T * (reduced - nx.min(reduced, 1, keepdims=True)), 1)
    if nx.sum(gaps) > max(max(tol_rel, problem.rounding) * f.scale, tol_abs):
        return float(nx.sum(gaps)), False
    if nx.min(at.gradient) >= 0 and not _inner(nx, at.gradient, T):
        return 0.0, True  # whatever noise v has
    sizes = nx.sum(T * (nx.abs(at.gradient) + nx.abs(v)), 1)
    noise = problem.rounding * nx.maximum(sizes, nx.sort(sizes)[len(T) // 2])
    gap = float(nx.sum(nx.maximum(gaps - noise, 0.0)))
    # Huge entries that T avoids inflate the scale, but not f above its lower bound.
    excess = loss_terms(problem, T)[1] / 2 + _inner(nx, f.linear, T)
    return gap, gap <= max(tol_rel * min(f.scale, excess), tol_abs)


def sides(problem: Problem) -> list[tuple[Array, Array, Array]]:
    """`init_matrix` of C1 and C2 and, unless they are symmetric, of their transposes."""
    nx, _, C1, C2, p, q, loss_fun, symmetric, _, _ = problem
    pairs = [(C1, C2)] if symmetric else [(C1, C2), (C1.T, C2.T)]
    return [init_matrix(A, B, p, q, loss_fun, nx) for A, B in pairs]


def loss_terms(problem: Problem, T: Array) -> tuple[float, float]:
    """The linear and the quadratic term of the loss of a coupling."""
    nx, M, C1, C2, _, _, loss_fun, _, alpha, _ = problem
    if nx.sum(T > 0) > 2 * sum(T.shape):
        const, hC1, hC2 = init_matrix(C1, C2, nx.sum(T, 1), nx.sum(T, 0), loss_fun, nx)
        gw = gwloss(const, hC1, hC2, T, nx)
        # Nothing is known of a difference that is under its own rounding.
        gw = gw * (gw > problem.rounding * abs(_inner(nx, const, T)))
    else:  # term by term, so that nothing cancels
        i, j = nx.where(T > 0)
        a, b = C1[i][:, i], C2[j][:, j]
        L = (a - b) ** 2
        if loss_fun == "kl_loss":
            L = a * nx.log((a + 1e-18) / (b + 1e-18)) - a + b
        gw = T[i, j] @ L @ T[i, j]
    return (1 - alpha) * _inner(nx, M, T), alpha * max(float(gw), 0.0)


def marginal_errors(problem: Problem, T: Array) -> Array:
    """r - A T: what the row sums lack, then the column sums; shape (ns + nt,)."""
    nx = problem.nx
    return nx.concatenate([problem.p - nx.sum(T, 1), problem.q - nx.sum(T, 0)])


def least_error(problem: Problem) -> float:
    """The norm of r - A T that rounding alone may leave."""
    norms = problem.nx.norm(problem.p) + problem.nx.norm(problem.q)
    return problem.rounding * float(norms) / 2


def coupling(problem: Problem, T: Array) -> Array:
    """T rounded to a coupling, as by Altschuler, Weed and Rigollet (2017).

    Rows and columns that hold too much are scaled down. The north-west corner rule then
    adds the missing mass, in fewer than ns + nt entries.
    """
    nx, ns, p, q = problem.nx, len(T), problem.p, problem.q
    if nx.norm(marginal_errors(problem, T)) <= least_error(problem):
        return T
    T = T * (p / nx.maximum(nx.maximum(nx.sum(T, 1), p), 1e-30))[:, None]
    T = T * (q / nx.maximum(nx.maximum(nx.sum(T, 0), q), 1e-30))
    missing = nx.maximum(marginal_errors(problem, T), 0.0)
    a, b = nx.cumsum(missing[:ns])[:, None], nx.cumsum(missing[ns:])
    overlap = nx.minimum(a, b) - nx.maximum(a - missing[:ns, None], b - missing[ns:])
    return T + nx.maximum(overlap, 0.0)


def linearized(problem: Problem, T: Array) -> Array:
    """The gradient of the loss at T, with its row and column shifts."""
    alpha, T = problem.alpha, _sparse(problem.nx, T)
    gw = [const - hC1 @ (T @ hC2.T) for const, hC1, hC2 in sides(problem)]
    return (1 - alpha) * problem.M + 2 * alpha / len(gw) * sum(gw)


def column_duals(problem: Problem, at: Iterate) -> Array:
    """The columns' duals of an iterate, for the gradient that `linearized` gives."""
    shifts = problem.nx.min(linearized(problem, at.T) - 2 * at.gradient, 0)
    return 2 * at.duals[len(at.T) :] + shifts


def dual_log(problem: Problem, T: Array, v: Array, stop_reason: str) -> dict[str, Any]:
    """What `ot.emd` would log for the problem linearized at the coupling T."""
    nx, p, q, D = problem.nx, problem.p, problem.q, linearized(problem, T)
    u = nx.min(D - v, 1)
    v = nx.min(D - u[:, None], 0)
    shift = (nx.dot(q, v) - nx.dot(p, u)) / (2 * nx.sum(p))
    return {
        "u": u + shift,
        "v": v - shift,
        "cost": _inner(nx, nx.where(T > 0, D, T), T),
        "warning": WARNINGS.get(stop_reason),
        "result_code": 1 if stop_reason == "converged" else 3,
    }


def differentiable_loss(inputs: Problem, T: Array, u: Array, v: Array) -> Array:
    """A zero whose gradients in `inputs` are those of the least loss.

    By the envelope theorem T may be held fixed, and the weights act through the duals.
    """
    nx, M, C1, C2, p, q, loss_fun, _, alpha, _ = inputs
    gw = gwloss(*init_matrix(C1, C2, nx.sum(T, 1), nx.sum(T, 0), loss_fun, nx), T, nx)
    loss = (1 - alpha) * nx.sum(nx.where(T > 0, M, T) * T) + alpha * gw
    loss = loss + nx.dot(u - nx.mean(u), p) + nx.dot(v - nx.mean(v), q)
    return nx.sum(loss - nx.detach(loss))


def as_problem(
    M: Array, C1: Array, C2: Array, p: Array, q: Array, loss_fun: str, alpha: Any
) -> Problem:
    """The caller's arrays in one floating-point type, with their defaults filled in."""
    given = [X for X in (M, C1, C2, p, q) if X is not None]
    nx, ns, nt = get_backend(*given), len(C1), len(C2)
    like = next(filter(nx.is_floating_point, [*given, C1[:1] * 1.0]))

    def cast(X: Array, name: str, shape: tuple[int, ...], default: float = 0) -> Array:
        X = nx.full(shape, default, type_as=like) if X is None else X
        if tuple(X.shape) != shape:
            raise ValueError(f"{name} must have shape {shape}, got {tuple(X.shape)}")
        same = X.dtype == like.dtype
        return X if same else nx.from_numpy(nx.to_numpy(X), type_as=like)

    C1, C2 = cast(C1, "C1", (ns, ns)), cast(C2, "C2", (nt, nt))
    p, q = cast(p, "p", (ns,), 1 / ns), cast(q, "q", (nt,), 1 / nt)
    M, rounding = cast(M, "M", (ns, nt)), 1e-13 if nx.bitsize(like) == 64 else 4e-6
    return Problem(nx, M, C1, C2, p, q, loss_fun, False, alpha, rounding)


def checked(inputs: Problem, symmetric: bool | None) -> Problem:
    """The problem without its autodiff history; it raises if it has no solution."""
    nx, loss_fun = inputs.nx, inputs.loss_fun
    M, C1, C2, p, q = nx.detach(*inputs[1:6])
    alpha = inputs.alpha
    alpha = float(alpha if isinstance(alpha, Real) else nx.sum(nx.detach(alpha)))
    if not 0 <= alpha <= 1:
        raise ValueError(f"alpha must lie between 0 and 1, got {alpha}")
    for name, X in {"M": M, "C1": C1, "C2": C2, "p": p, "q": q}.items():
        if not math.isfinite(nx.sum(X * X)):
            raise ValueError(f"{name} contains NaN, infinity or too large a value")
        if (X.ndim == 1 or (loss_fun == "kl_loss" and name != "M")) and nx.min(X) < 0:
            raise ValueError(f"{name} has negative entries")
    if not abs(nx.sum(p) - nx.sum(q)) < 1e-5 * nx.sum(p):
        raise ValueError("p and q must have the same sum, and a positive one")
    if symmetric is None:
        symmetric = all(
            nx.max(C - C.T) <= inputs.rounding * nx.max(nx.abs(C)) for C in (C1, C2)
        )
    q = q * (nx.sum(p) / nx.sum(q))
    return Problem(nx, M, C1, C2, p, q, loss_fun, symmetric, alpha, inputs.rounding)


def ipg_fused_gromov_wasserstein(
    M: Array,
    C1: Array,
    C2: Array,
    p: Array = None,
    q: Array = None,
    loss_fun: str = "square_loss",
    symmetric: bool | None = None,
    alpha: float | Array = 0.5,
    *,
    G0: Array = None,
    log: bool = False,
    max_iter: float = 1e4,
    tol_rel: float = 1e-9,
    tol_abs: float = 0.0,
    step_rule: str = "growing",
    step: float | None = None,
    projection: str = "newton",
    random_state: Any = 0,
    verbose: bool = False,
) -> Any:
    r"""Returns the Fused Gromov-Wasserstein transport between two spaces, by iPG.

    The function finds a stationary point of

    .. math::
        \min_\mathbf{T} \quad (1 - \alpha) \langle \mathbf{T}, \mathbf{M} \rangle_F +
        \alpha \sum_{i,j,k,l} L(\mathbf{C_1}_{i,k}, \mathbf{C_2}_{j,l})
        \mathbf{T}_{i,j} \mathbf{T}_{k,l}

        s.t. \ \mathbf{T} \mathbf{1} = \mathbf{p}, \quad
        \mathbf{T}^T \mathbf{1} = \mathbf{q}, \quad \mathbf{T} \geq 0

    by inexact projected gradient [93]. With :math:`f` half of this loss, and the
    equalities written as :math:`A \mathbf{T} = r`, iteration :math:`k` has three steps:

    1. :math:`Z = \mathbf{T}_k - \nabla f(\mathbf{T}_k) / \gamma`.
    2. Project :math:`Z` on the couplings through the dual, whose variable :math:`y`
       gives :math:`\mathbf{T}(y) = \max(Z + A^* y, 0)`.
    3. Take :math:`\mathbf{T}_{k+1} = \mathbf{T}(y)` as soon as
       :math:`\|A \mathbf{T}(y) - r\| \leq (1 + k)^{-3} / (1 + \|y\|)`.

    .. note:: This function is backend-compatible. It computes on the device and in the
        type of its first floating-point input.

    Parameters
    ----------
    M : array-like, shape (ns, nt)
        Cost between the features of the two spaces.
    C1 : array-like, shape (ns, ns)
        Structure matrix of the source space.
    C2 : array-like, shape (nt, nt)
        Structure matrix of the target space.
    p : array-like, shape (ns,), optional
        Distribution in the source space; uniform by default.
    q : array-like, shape (nt,), optional
        Distribution in the target space; uniform by default.
    loss_fun : str, optional
        The loss :math:`L`: 'square_loss' or 'kl_loss'.
    symmetric : bool, optional
        Whether to take `C1` and `C2` as symmetric. By default it is tested.
    alpha : float, optional
        Weight of the Gromov-Wasserstein term, between 0 and 1.
    G0 : array-like, shape (ns, nt), optional
        Initial plan; :math:`\mathbf{p} \mathbf{q}^T` by default.
    log : bool, optional
        Also return a log if True.
    max_iter : int, optional
        Limit on the iterations. A run that does not converge warns, and still returns
        a coupling.
    tol_rel : float, optional
        Stop once the Frank-Wolfe gap is under this share of both the loss and the
        spread of the data.
    tol_abs : float, optional
        Also stop once the Frank-Wolfe gap is under this value.
    step_rule : str, optional
        'fixed' is the method of [93], with :math:`\gamma` 1% over the Lipschitz
        constant of :math:`\nabla f` between couplings. 'growing' is much faster but
        outside its theorem: the step grows while the plan changes little, and is cut
        whenever :math:`f` would not fall below one of its last ten values. From
        :math:`\mathbf{p} \mathbf{q}^T`, its first iterations ignore the diagonals of
        `C1` and `C2`, which avoids many poor stationary points.
    step : float, optional
        :math:`1 / \gamma`, or its first value if it grows.
    projection : str, optional
        Solver of step 2: 'newton', or 'accelerated' for Nesterov's gradient method.
    random_state : int or RandomState instance, optional
        With 'growing', seeds the 0.1% of noise on `G0` that breaks symmetries.
    verbose : bool, optional
        Print a line per iteration.

    Returns
    -------
    T : array-like, shape (ns, nt)
        Coupling between the two spaces.
    log : dict
        If `log` is True. `fgw_dist` is the loss of `T`, and `lin_loss` and `quad_loss`
        are its terms; `loss` lists the first and the last loss; `err` lists each
        iteration's relative Frank-Wolfe gap; `u`, `v` and `cost` are the duals and the
        value of the problem linearized at `T`; `warning` is None and `result_code` is 1
        if the run converged.

    References
    ----------
    .. [93] Liang and Yang (2026). "A Provably Convergent and Practical Algorithm
        for Gromov-Wasserstein Optimal Transport". arXiv preprint 2605.04175.
    """
    if step_rule not in ("growing", "fixed"):
        raise ValueError(f"step_rule must be 'growing' or 'fixed', got {step_rule!r}")
    if projection not in PROJECTIONS:
        raise ValueError(f"projection must be one of {list(PROJECTIONS)}")
    if step is not None and not 0 < step < math.inf:
        raise ValueError(f"step must be positive, got {step}")
    problem = checked(as_problem(M, C1, C2, p, q, loss_fun, alpha), symmetric)
    nx, like = problem.nx, problem.C1
    T = nx.outer(problem.p, problem.q) / nx.sum(problem.p)
    if G0 is not None:
        if G0.shape != T.shape or not 0 <= nx.min(G0) <= nx.max(G0) < math.inf:
            raise ValueError("G0 must be a nonnegative and finite (ns, nt) array")
        T = nx.from_numpy(nx.to_numpy(G0), type_as=like)
    first = T
    sequence: Callable[..., Iterator[Iterate]] = iterates
    if step_rule == "growing":
        # A warm-up would forget a plan that the caller chose.
        if nx.allclose(T * nx.sum(problem.p), nx.outer(problem.p, problem.q), atol=0):
            sequence = warmed_up
        noise = check_random_state(random_state).uniform(0.999, 1.001, T.shape)
        T = T * nx.from_numpy(noise, type_as=like)
    err = []
    rules = {"step_rule": step_rule, "step": step, "projection": projection}
    for k, at in enumerate(
        sequence(problem, T, **rules, tol_rel=tol_rel, tol_abs=tol_abs)
    ):
        err.append(at.gap)
        if verbose:
            print(f"It. {k:5d} | change {at.change:e} | relative gap {at.gap:e}")
        if k >= max_iter:
            break
    if at.stop_reason != "converged":
        warnings.warn(WARNINGS[at.stop_reason], stacklevel=2)
    T = coupling(problem, at.T)
    if not log:
        return T
    linear, quadratic = loss_terms(problem, T)
    losses = {
        "fgw_dist": linear + quadratic,
        "lin_loss": linear,
        "quad_loss": quadratic,
    }
    return T, {
        **{key: nx.sum(nx.full((1,), x, type_as=like)) for key, x in losses.items()},
        **dual_log(problem, T, column_duals(problem, at), at.stop_reason),
        "loss": [sum(loss_terms(problem, first)), linear + quadratic],
        "err": err[1:],
    }


def ipg_fused_gromov_wasserstein2(
    M: Array,
    C1: Array,
    C2: Array,
    p: Array = None,
    q: Array = None,
    loss_fun: str = "square_loss",
    symmetric: bool | None = None,
    alpha: float | Array = 0.5,
    *,
    log: bool = False,
    **kwargs: Any,
) -> Any:
    """Returns the Fused Gromov-Wasserstein loss between two spaces, by iPG [93].

    The problem and the parameters are those of :func:`ipg_fused_gromov_wasserstein`,
    and the log also holds the plan `T`. The loss is differentiable in `M`, `C1`, `C2`,
    `alpha` and, for changes that keep their sums, `p` and `q`.
    """
    T, record = ipg_fused_gromov_wasserstein(
        M, C1, C2, p, q, loss_fun, symmetric, alpha, log=True, **kwargs
    )
    inputs = as_problem(M, C1, C2, p, q, loss_fun, alpha)
    loss = record["fgw_dist"] + differentiable_loss(inputs, T, record["u"], record["v"])
    return (loss, {**record, "T": T}) if log else loss


def ipg_gromov_wasserstein(
    C1: Array,
    C2: Array,
    p: Array = None,
    q: Array = None,
    loss_fun: str = "square_loss",
    symmetric: bool | None = None,
    log: bool = False,
    **kwargs: Any,
) -> Any:
    """Returns the Gromov-Wasserstein transport between two spaces, by iPG [93].

    It is :func:`ipg_fused_gromov_wasserstein` with `alpha` = 1, and takes its other
    parameters. The log calls the loss `gw_dist`.

    Examples
    --------
    >>> import numpy as np
    >>> C = np.array([[0.0, 1.0, 3.0], [1.0, 0.0, 2.0], [3.0, 2.0, 0.0]])
    >>> ipg_gromov_wasserstein(C, C[::-1, ::-1]).argmax(axis=1).tolist()
    [2, 1, 0]
    """
    answer = ipg_fused_gromov_wasserstein(
        None, C1, C2, p, q, loss_fun, symmetric, 1.0, log=log, **kwargs
    )
    return unfused(*answer) if log else answer


def ipg_gromov_wasserstein2(
    C1: Array,
    C2: Array,
    p: Array = None,
    q: Array = None,
    loss_fun: str = "square_loss",
    symmetric: bool | None = None,
    log: bool = False,
    **kwargs: Any,
) -> Any:
    """Returns the Gromov-Wasserstein loss between two spaces, by iPG [93].

    It is :func:`ipg_fused_gromov_wasserstein2` with `alpha` = 1, and takes its other
    parameters. The log calls the loss `gw_dist`.
    """
    answer = ipg_fused_gromov_wasserstein2(
        None, C1, C2, p, q, loss_fun, symmetric, 1.0, log=log, **kwargs
    )
    return unfused(*answer) if log else answer


def unfused(answer: Array, log: dict[str, Any]) -> tuple[Array, dict[str, Any]]:
    """The answer, and its log under the keys of plain Gromov-Wasserstein."""
    log["gw_dist"] = log.pop("quad_loss")
    del log["fgw_dist"], log["lin_loss"]
    return answer, log


def _inner(nx: Any, X: Array, Y: Array) -> float:
    return float(nx.dot(nx.reshape(X, (-1,)), nx.reshape(Y, (-1,))))


def _sparse(nx: Any, X: Array) -> Array:
    """X as a sparse matrix, if it is nearly all zeros and the backend has them."""
    return nx.tocsr(X) if nx.sum(X != 0) < 0.03 * X.shape[0] * X.shape[1] else X


def _centered(nx: Any, C: Array) -> Array:
    """C less the medians of its columns, taken over at most 60 rows."""
    rows = C[:: max(len(C) // 30, 1)]
    return C - nx.sort(rows, axis=0)[len(rows) // 2]


def _shifts(problem: Problem, X: Array) -> Array:
    """The y for which X - A* y has weighted row and column means of zero."""
    nx, p, q = problem.nx, problem.p, problem.q
    rows, columns = X @ q / nx.sum(q), p @ X / nx.sum(p)
    return nx.concatenate([rows - p @ rows / nx.sum(p), columns])


def _deviation(nx: Any, X: Array, a: Array, b: Array) -> float:
    """The standard deviation of the entries of X, with the weights a b^T."""
    a, b = a / nx.sum(a), b / nx.sum(b)
    return float(nx.dot(a, nx.dot((X - nx.dot(a, nx.dot(X, b))) ** 2, b))) ** 0.5


def _norm(nx: Any, C: Array, rough: bool) -> float:
    """The spectral norm of J C J, with J the centering matrix."""
    C = C - nx.mean(C, axis=0)
    C = C - nx.mean(C, axis=1)[:, None]
    if not rough:
        return float(nx.eigh(nx.dot(C.T, C))[0][-1]) ** 0.5
    x = C[nx.argmax(nx.sum(C * C, 1))]
    for _ in range(8):  # power iteration
        x = nx.dot(nx.dot(C, x / (float(nx.norm(x)) or 1.0)), C)
    return float(nx.norm(x)) ** 0.5
