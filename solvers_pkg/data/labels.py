"""Class labels, one in each line of a file."""

from pathlib import Path

import numpy as np

from solvers_pkg.data.table import is_number, read_table
from solvers_pkg.data.text import DataFileError, PathLike


def read_labels(path: PathLike, count: int) -> np.ndarray:
    """`count` labels in the order of their lines, under an optional header.

    They are text, in which neither letter case nor the spelling of a number counts.
    """
    labels = [label for _, label in _lines(path)]
    first, rest = labels[0], labels[1:]
    has_header = first not in rest and (
        len(rest) == count or (not is_number(first) and all(map(is_number, rest)))
    )
    if len(labels) - has_header != count:
        raise DataFileError(path, f"has {len(labels) - has_header} labels, not {count}")
    return np.array(labels[has_header:])


def read_labels_of(path: PathLike, files: list[Path]) -> np.ndarray:
    """The label of each file, from lines that hold its name, with or without the extension."""
    by_name = dict(_lines(path))
    labels = [by_name.get(file.name, by_name.get(file.stem)) for file in files]
    if None in labels:
        name = files[labels.index(None)].name
        raise DataFileError(
            path, f"has no line with the name {name} and then its label"
        )
    return np.array(labels)


def _lines(path: PathLike) -> list[tuple[str, str]]:
    """Each line's name, if it has one, and label."""
    table = read_table(path)
    rows = table.rows()
    if table.delimiter is not None:
        if max(map(len, rows)) > 2:
            raise DataFileError(path, "has more columns than a name and a label")
        if len({row[-1] for row in rows}) == len(rows) > len({row[0] for row in rows}):
            raise DataFileError(path, "has names in its second column, not labels")
        return [(row[0], _canonical(row[-1])) for row in rows]
    # White space parts a name from its label, but also the words of a label.
    named = min(map(len, rows)) > 1 and len({row[0] for row in rows}) == len(rows)
    return [(row[0], _canonical(" ".join(row[named:]))) for row in rows]


def _canonical(label: str) -> str:
    return (
        repr(float(label.replace(",", ".")))
        if is_number(label)
        else " ".join(label.casefold().split())
    )
