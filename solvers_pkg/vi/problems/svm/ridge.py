"""Solving (D + weight · BᵀB) z = g, for a positive diagonal D and some rows B of a matrix."""

from ...kernels.plain import Array, Matrix

_CG_TOLERANCE = 0.02
_MIN_CG_STEPS, _MAX_CG_STEPS = 20, 500
_SMALL_SYSTEM, MAX_DIRECT_SIZE = 256, 6000
# Work is counted in matrix entries of a product. In these units:
_DENSE_OPERATION = 1 / 40
_SPARSE_OUTER_ENTRY = 30  # an entry of B Bᵀ, for a sparse B
_CG_OVERHEAD = 50_000


def factorisation_passes(matrix: Matrix, m: int) -> float:
    """About the cost of forming and factorising the system of m of its rows."""
    n, d = matrix.shape
    size, entries = min(m, d), matrix.entries * m / n
    work = _DENSE_OPERATION * size**3 / 1.5
    if not matrix.is_sparse:
        work += _DENSE_OPERATION * entries * size
    else:
        work += _SPARSE_OUTER_ENTRY * m * m if m < d else entries**2 / (2 * m)
    return work / (2 * matrix.entries)


def solve_ridge(
    matrix: Matrix, chosen: Array, weight: float, diagonal: Array, g: Array
) -> tuple[Array, float]:
    """Returns z, and about its cost in passes over `matrix`.

    A large system moves to the rows, by Woodbury's identity. There conjugate gradients
    get as long as a factorisation would take.
    """
    xp, (n, d) = matrix.backend.xp, matrix.shape
    m = int(xp.count_nonzero(chosen))
    if m == 0:
        return g / diagonal, 0.0
    by_rows = m < d and d > _SMALL_SYSTEM
    size, passes = m if by_rows else d, factorisation_passes(matrix, m)
    can_factorise, entries = size <= MAX_DIRECT_SIZE, 2 * matrix.entries
    steps = min(int(passes * entries / (entries * m / n + _CG_OVERHEAD)), _MAX_CG_STEPS)
    iterates = steps >= _MIN_CG_STEPS or not can_factorise
    if iterates or by_rows:
        B, inverse = matrix.take(xp.flatnonzero(chosen)), 1 / diagonal
        right = B.times(inverse * g)
    if iterates:
        enough = _CG_TOLERANCE**2 * float(matrix.backend.dot(g, inverse * g)) / weight
        z, taken = _conjugate_gradients(B, inverse, 1 / weight, right, enough, steps)
        if taken < steps or not can_factorise:
            return inverse * (g - B.transposed_times(z)), taken * m / n
        passes += taken * m / n
    with matrix.backend.factorising(size * size * max(m, d)):
        system = B.outer(inverse) if by_rows else matrix.gram(1.0 * chosen)
        diagonals = xp.arange(size), xp.arange(size)
        system[diagonals] += (1 if by_rows else diagonal) / weight
        z = matrix.backend.factorise(system)(right if by_rows else g / weight)
    return inverse * (g - B.transposed_times(z)) if by_rows else z, passes


def _conjugate_gradients(
    B: Matrix, inverse: Array, shift: float, right: Array, enough: float, steps: int
) -> tuple[Array, int]:
    """On B diag(inverse) Bᵀ + shift · I, with Jacobi's preconditioner."""
    jacobi = 1 / (B.squares(inverse, right)[0] + shift)
    z, left, search = 0 * right, right.copy(), jacobi * right
    dot = B.backend.dot
    rho = dot(left, search)
    for k in range(steps):
        if dot(left, left) <= enough:
            return z, k
        image = B.times(inverse * B.transposed_times(search)) + shift * search
        length = rho / dot(search, image)
        z += length * search
        left -= length * image
        previous, rho = rho, dot(left, jacobi * left)
        search = jacobi * left + rho / previous * search
    return z, steps
