"""Matrices and point sets in .npy, .npz, .mtx and delimited text files."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from solvers_pkg import arguments
from solvers_pkg.data.instance import Matrix
from solvers_pkg.data.table import Table, is_number, read_table
from solvers_pkg.data.text import (
    DAMAGED_STREAM,
    DataFileError,
    PathLike,
    existing_file,
)
from solvers_pkg.memory import TooLargeError, require_memory

_INDEX_NAMES = {"", "id", "index", "idx", "row", "name", "node", "unnamed: 0"}
_MISSING = {"", "na", "n/a", "#n/a", "null", "none", "?", "-"}


def read_matrix(
    path: PathLike,
    header: bool | None = None,
    index: bool | None = None,
    square: bool = False,
) -> Matrix:
    """A matrix of finite float64 values; a sparse file stays sparse.

    `header` and `index` say whether a text file's first row and first column are
    labels. With None they are recognised, and a doubtful case is an error.
    `square` settles such cases by the shape.
    """
    arguments.choice(header, "header", (None, True, False))
    arguments.choice(index, "index", (None, True, False))
    file = existing_file(path)
    suffixes = [suffix.lower() for suffix in file.suffixes]
    if ".mtx" in suffixes[-2:]:
        return _checked(file, _read_matrix_market(file))
    if suffixes[-1:] in ([".npy"], [".npz"]):
        return _checked(file, _read_numpy(file))
    return _read_text(read_table(file), header, index, square)


def read_square_matrix(
    path: PathLike, header: bool | None = None, index: bool | None = None
) -> Matrix:
    C = read_matrix(path, header, index, square=True)
    if C.shape[0] != C.shape[1]:
        cause = (
            f"a structure matrix must be square, not {C.shape[0]} x {C.shape[1]}; for "
            "labels set header=True or index=True, for coordinates kind='points'"
        )
        raise DataFileError(path, cause)
    return C


def read_dense(
    path: PathLike, header: bool | None = None, index: bool | None = None
) -> np.ndarray:
    values = read_matrix(path, header, index)
    if isinstance(values, np.ndarray):
        return values
    require_memory(8 * values.shape[0] * values.shape[1], f"{path} as a dense matrix")
    return values.toarray()


@contextmanager
def _blaming(file: Path) -> Iterator[None]:
    """Put the file's name on a library's complaint about its content."""
    try:
        yield
    except (TooLargeError, DataFileError):
        raise
    except MemoryError as error:
        raise TooLargeError(f"{file}: {error}") from None
    except (
        ValueError,
        KeyError,
        OverflowError,
        zipfile.BadZipFile,
        *DAMAGED_STREAM,
    ) as error:
        cause = str(error)
        if "pickle" in cause:
            cause = "holds no plain NumPy array, and Python objects are never loaded"
        raise DataFileError(file, cause) from None


def _read_matrix_market(file: Path) -> Any:
    from scipy import io

    with _blaming(file):
        rows, columns, entries, *_ = io.mminfo(file)
        require_memory(16 * entries, f"{file} ({rows:,} x {columns:,})")
        return io.mmread(file, spmatrix=False)


def _read_numpy(file: Path) -> Any:
    with _blaming(file), file.open("rb") as stream:
        content = np.load(stream, allow_pickle=False)
        if isinstance(content, np.ndarray):
            return content
        require_memory(sum(m.file_size for m in content.zip.infolist()), str(file))
        if {"format", "shape", "data"} <= set(content.files):
            return sparse.load_npz(file)
        if len(content.files) != 1:
            raise DataFileError(file, f"should hold one array, not {content.files}")
        return np.asarray(content[content.files[0]])


def _checked(file: Path, values: Any) -> Matrix:
    if values.dtype.kind not in "biuf":
        raise DataFileError(file, f"holds {values.dtype} values, not real numbers")
    if values.ndim == 1:
        values = values.reshape(-1, 1)
    if values.ndim != 2 or 0 in values.shape:
        raise DataFileError(file, f"holds no matrix: its shape is {values.shape}")
    if sparse.issparse(values):
        n, m = values.shape
        # Each row or column is a point, with a row or column of a dense plan.
        require_memory(8.0 * max(n, m) ** 2, f"a plan for {file} ({n:,} x {m:,})")
        with _blaming(file):
            values = sparse.csr_array(values, dtype=np.float64)
            values.check_format()
        entries = values.tocoo()
        bad = np.column_stack(entries.coords)[~np.isfinite(entries.data)]
    else:
        values = np.ascontiguousarray(values, dtype=np.float64)
        bad = np.argwhere(~np.isfinite(values))
    if len(bad):
        row, column = bad[0] + 1
        raise DataFileError(file, f"row {row}, column {column} is not a finite number")
    return values


def _is_label(field: str) -> bool:
    return not is_number(field) and field.lower() not in _MISSING


def _read_text(
    table: Table, header: bool | None, index: bool | None, square: bool
) -> np.ndarray:
    first, last = table.fields(0), table.fields(-1)
    # Titles above the table: words, in fewer fields than even R's header has.
    while len(first) < len(last) - 1 and not any(map(is_number, first)):
        table = table[1:]
        first = table.fields(0)
    named = _is_header(first, last) if header is None else header
    body = table[1:] if named else table
    if not body.lines:
        raise table.error(0, "no row of numbers follows")
    if named and table.delimiter and len(first) > len(body.fields(0)):
        raise body.error(0, f"fewer fields than the {len(first)} that the header names")
    labelled = index
    if index is None:
        # R writes no name above the row labels.
        unnamed = first[0].lower() in _INDEX_NAMES or len(first) == len(last) - 1
        words = _is_label(body.fields(0)[0]) and _is_label(last[0])
        labelled = words or (named and unnamed)
    values = body.numbers(skip_columns=int(bool(labelled)))
    if not values.size:
        raise body.error(0, "holds labels but no numbers")

    if square and named and labelled:
        _check_same_order(body, first[-values.shape[1] :])

    # What is left to doubt is a first row or column of consecutive numbers.
    n, m = values.shape
    row_counts = header is None and not named and n > 1 and _counts_up(values[0])
    column_counts = index is None and not labelled and _counts_up(values[:, 0])
    if square:
        return values[
            int(row_counts and n == m + 1) :, int(column_counts and m == n + 1) :
        ]
    if row_counts and values[0, 0] == 0:
        raise body.error(0, "may be data or column numbers; set header=True or False")
    if column_counts and n > 2 and m > 1:
        cause = "the first column may be data or row numbers; set index=True or False"
        raise body.error(0, cause)
    return values


def _check_same_order(body: Table, column_names: list[str]) -> None:
    row_names = [body.fields(row)[0] for row in range(len(body.lines))]
    if row_names != column_names and sorted(row_names) == sorted(column_names):
        row = int(np.argmax(np.array(row_names) != column_names))
        cause = f"row {row_names[row]!r} is not in the order of the columns"
        raise body.error(row, cause)


def _is_header(first: list[str], last: list[str]) -> bool:
    corner, *rest = first
    if not rest:
        return _is_label(corner)
    if first == [str(k) for k in range(len(last) - 1)]:
        return True
    if corner.lower() in _INDEX_NAMES:
        # Under an empty corner the column names may be numbers, but not fractions.
        return bool(corner) or all(f.isdigit() or _is_label(f) for f in rest)
    if _is_label(corner) and not _is_label(last[0]) and _is_label(rest[0]):
        return True
    return not is_number(corner) and all(map(_is_label, rest))


def _counts_up(line: np.ndarray) -> bool:
    return len(line) > 1 and line[0] in (0, 1) and bool(np.all(np.diff(line) == 1))
