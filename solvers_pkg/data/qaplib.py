"""Quadratic assignment problems in the QAPLIB format, posed as GW."""

from pathlib import Path

import numpy as np

from solvers_pkg.data.download import check_name, fetch
from solvers_pkg.data.instance import GWInstance, reorder, uniform_instance
from solvers_pkg.data.structure import scale_to_unit
from solvers_pkg.data.text import (
    DataFileError,
    PathLike,
    content_lines,
    existing_file,
    finite_number,
)


def qaplib_files(name: str) -> list[Path]:
    check_name(name, "qaplib/")
    return [fetch(f"qaplib/{name}.{suffix}") for suffix in ("dat", "sln")]


def with_solution(path: PathLike) -> list[Path]:
    """A .dat file, and the .sln file beside it if there is one."""
    problem = existing_file(path)
    solution = problem.with_suffix(".sln")
    return [problem, solution] if solution.is_file() else [problem]


def read_qaplib(path: PathLike) -> tuple[np.ndarray, np.ndarray]:
    """A and B of: minimise the sum of A[i, j] B[p(i), p(j)] over permutations p."""
    lines = _read_numbers(path)
    (first_line, head), values = lines[0], np.concatenate([row for _, row in lines])
    n = int(head[0])
    if n < 1 or n != head[0]:
        raise DataFileError(
            path, f"the size must be a whole number >= 1, not {head[0]:g}", first_line
        )
    # Some copies give the best known value after the size.
    start = len(head) if len(head) <= 3 and len(values) != 1 + 2 * n * n else 1
    if len(values) - start != 2 * n * n:
        cause = f"size {n} takes {2 * n * n:,} entries, not {len(values) - start:,}"
        raise DataFileError(path, cause, first_line)
    A, B = values[start:].reshape(2, n, n)
    return A, B


def read_best_value(path: PathLike, A: np.ndarray, B: np.ndarray) -> float:
    """The value in a .sln file, checked against its permutation if it has one."""
    lines = _read_numbers(path)
    values = np.concatenate([row for _, row in lines])
    if len(values) < 2 or values[0] != len(A):
        raise DataFileError(
            path, f"expected the size, {len(A)}, and a value", lines[0][0]
        )
    if len(values) > 2:
        # Files number from 0 or 1, and list the permutation or its inverse.
        inverse = np.argsort(values[2:])
        reached = (np.vdot(A, reorder(B, p)) for p in (inverse, np.argsort(inverse)))
        if len(inverse) != len(A) or not np.isclose(list(reached), values[1]).any():
            cause = f"the permutation does not give the value {values[1]:.15g}"
            raise DataFileError(path, cause, lines[0][0])
    return float(values[1])


def _read_numbers(path: PathLike) -> list[tuple[int, list[float]]]:
    return [
        (number, [finite_number(field, path, number) for field in fields])
        for number, line in content_lines(path, "[#%]")
        if (fields := line.replace(",", " ").split() or [line])
    ]


def qap_instance(
    problem: PathLike, solution: PathLike | None = None, seed: int = 0
) -> GWInstance:
    """A against max(B) - B, both scaled to at most 1.

    Among permutations the GW loss then rises and falls with the assignment's cost.
    """
    A, B = read_qaplib(problem)
    best_value = None if solution is None else read_best_value(solution, A, B)
    rng = np.random.default_rng(seed)
    A, B = (reorder(C, rng.permutation(len(C))) for C in (A, B))
    C1, C2 = A.copy(), B.max() - B
    scale_to_unit(C1)
    scale_to_unit(C2)
    if best_value is None:
        return uniform_instance(C1, C2)
    # A permutation's loss is the sum of squares less twice <C1, C2 permuted>.
    scales = [max(C.max(), 0.0) or 1.0 for C in (A, B.max() - B)]
    inner = (B.max() * A.sum() - best_value) / (scales[0] * scales[1])
    best_loss = (np.vdot(C1, C1) + np.vdot(C2, C2) - 2 * inner) / A.size
    truth = {"flow": A, "distance": B, "best_value": best_value}
    return uniform_instance(C1, C2, truth=truth | {"best_loss": max(best_loss, 0.0)})
