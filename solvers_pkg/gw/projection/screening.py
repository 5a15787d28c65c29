"""The projection of a sparse plan, on the few entries that can turn positive."""

import math

from ..options import Options
from ..plan import Array, Arrays, Move, Plan
from .newton import newton

#: After this many cuts of the margin, too many candidates are nearly all positive.
MARGIN_CUTS = 2


def net_pull(pull: Array, potentials: Array) -> Array:
    """step·G + u ⊕ v; zero where that is rounding, which a huge G would make large."""
    net = pull + potentials
    return net * (abs(net) > 2e-15 * abs(pull))


def screen(
    arrays: Arrays,
    G: Array,
    step: float,
    plan: Plan,
    y: Array,
    margin: float,
    most: float,
) -> tuple[Plan, Array, float]:
    """The entries of T + step·G + u ⊕ v above -margin or in T; T on them; the margin.

    The margin is cut if it lets in over `most` entries, as it can when many are alike.
    """
    xp, (n, m) = arrays.xp, G.shape
    # In G's own precision: the margin is far wider than the rounding.
    levels = (y / step).astype(G.dtype)
    for cuts in range(MARGIN_CUTS + 1):
        near = G + levels[n:] > (-margin / step - levels[:n])[:, None]
        near[plan.rows, plan.indices] |= plan.data != 0
        flat = xp.flatnonzero(near)
        if len(flat) <= most or cuts == MARGIN_CUTS:
            break
        margin /= 4
    rows, cols = xp.divmod(flat, m)
    old = arrays.values_on(plan, flat, m)
    pull = step * G.ravel()[flat].astype(y.dtype)
    z = net_pull(pull, y[rows] + y[n:][cols]) + old
    return arrays.entries(z, rows, cols, n), old, margin


def next_margin(
    margin: float, support: int, found: int, n: int, m: int, wanted: float
) -> float:
    """Steer the margin towards `wanted` candidates outside the support."""
    factor = min(max((wanted / max(found - support, 1)) ** 0.5, 0.5), 2.0)
    return margin if found == n * m and factor > 1 else margin * factor


def wanted_candidates(support: int, lines: int, round: int, options: Options) -> float:
    """The count doubles with each further round, so in the end no entry is left out."""
    return (support + options.spare_entries * lines) * 2.0 ** max(round - 1, 0)


def project_sparse(
    arrays: Arrays,
    G: Array,
    step: float,
    plan: Plan,
    y: Array,
    r: Array,
    margin: float,
    tol: float,
    options: Options,
) -> Move:
    """Solve the dual, to a marginal error of `tol`, on the screened entries.

    While u ⊕ v rises by less than the margin, no other entry can have turned
    positive. Otherwise the entries are screened again. The last round only measures
    the error.

    Parameters
    ----------
    G : (n, m) array
    plan : sparse n x m plan T; under momentum it may have negative entries
    y, r : (n + m,) arrays; y is updated
    margin : entries of T + step·G + u ⊕ v above its negative are candidates
    """
    xp, (n, m), support = arrays.xp, G.shape, len(plan.data)
    for round in range(options.screening_rounds):
        wanted = wanted_candidates(support, n + m, round, options)
        most = options.most_candidates * wanted
        Z, old, margin = screen(arrays, G, step, plan, y, margin, most)
        enough = tol if round < options.screening_rounds - 1 else math.inf
        z, moved, error = newton(arrays, Z, r, enough, options)
        y += moved
        complete = len(z) == n * m or float(moved[:n].max() + moved[n:].max()) <= margin
        margin = next_margin(margin, support, len(z), n, m, wanted)
        if complete and error <= tol:
            break
    kept = xp.flatnonzero((z > 0) | (old != 0))
    z, old, rows, cols = z[kept], old[kept], Z.rows[kept], Z.indices[kept]
    new = xp.maximum(z, 0.0)
    D = new - old
    slope, along, change, size = arrays.floats(
        (z - old) @ D, G[rows, cols] @ D, D @ D, new @ new
    )
    plan = arrays.entries(new, rows, cols, n)
    return Move(plan, D, slope, along, change, size, len(new), error, margin)
