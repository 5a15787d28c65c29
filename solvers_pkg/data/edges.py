"""Edge lists, and the files that pair the nodes of two of them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from string import digits

import numpy as np
from scipy import sparse

from solvers_pkg import arguments
from solvers_pkg.data.matrices import read_square_matrix
from solvers_pkg.data.table import Table, is_number, read_table
from solvers_pkg.data.text import DataFileError, PathLike

# An integer as a program that holds it in a float writes it: 7.0, 7.000e+00.
_FLOAT_ID = re.compile(r"\d+\.0+|\d\.\d+e\+\d\d")
# What NetworkX writes after an edge: {} or {'weight': 2.5}.
_NETWORKX = re.compile(r"\{(?:'weight': ([^,}]+))?\}\s*$")
_COLUMN_NAME = re.compile(
    r"(source|target|src|dst|dest|destination|from|to|tail|head|start|end|left|right)"
    r"[ _]?(node)?[ _]?(id|name)?"
    r"|(node|vertex|id|name|gene|protein|user|graph|g|v)[ _]?[12ab]",
    re.IGNORECASE,
)


def read_edge_list(
    path: PathLike,
    directed: bool = False,
    weighted: bool = True,
    header: bool | None = None,
) -> tuple[list[str], sparse.csr_array]:
    """Node names, in order of appearance, and the weighted adjacency matrix.

    A line is `node node [weight]`, or the name of a node alone. A repeated edge counts
    once. With `weighted=False` further columns are ignored. `header=None` recognises
    a row of column names by itself.
    """
    arguments.choice(directed, "directed", (True, False))
    arguments.choice(weighted, "weighted", (True, False))
    arguments.choice(header, "header", (None, True, False))
    if ".mtx" in Path(path).suffixes:
        return _read_matrix_market(path, directed, weighted)
    table = read_table(path)
    if table.lines[-1].rstrip().endswith("}"):
        table = replace(table, lines=[_NETWORKX.sub(r"\1", s) for s in table.lines])
    table, rows = _records(table, header)
    position: dict[str, int] = {}
    spellings = dict.fromkeys(name for row in rows for name in row[:2])
    node = {s: position.setdefault(_canonical(s), len(position)) for s in spellings}
    edge_rows = [k for k, row in enumerate(rows) if len(row) > 1]
    if not edge_rows:
        raise table.error(0, "no edges; a line should name two nodes")
    tail = np.array([node[rows[k][0]] for k in edge_rows], dtype=np.int32)
    head = np.array([node[rows[k][1]] for k in edge_rows], dtype=np.int32)
    weight = _weights(table, rows, edge_rows) if weighted else np.ones(len(tail))
    if not directed:
        tail, head = np.minimum(tail, head), np.maximum(tail, head)

    n = len(position)
    keys = tail.astype(np.int64) * n + head
    _, first, copy_of = np.unique(keys, return_index=True, return_inverse=True)
    if (clashes := np.flatnonzero(weight != weight[first[copy_of]])).size:
        earlier = table.line_numbers[edge_rows[first[copy_of[clashes[0]]]]]
        fix = "weighted=False" if directed else "directed=True or weighted=False"
        cause = (
            f"this edge has another weight on line {earlier}; merge them, or set {fix}"
        )
        raise table.error(edge_rows[clashes[0]], cause)
    graph = sparse.csr_array((weight[first], (tail[first], head[first])), shape=(n, n))
    if not directed:
        graph = graph + sparse.triu(graph, 1).T
    graph.eliminate_zeros()
    return list(position), graph


def read_partners(
    path: PathLike, names1: Iterable[str], names2: Iterable[str]
) -> np.ndarray:
    """For each of `names1` the position of its partner in `names2`, or -1."""
    positions = [
        {name: k for k, name in enumerate(names)} for names in (names1, names2)
    ]
    table = read_table(path)
    top = next((k for k in range(len(table.lines)) if len(table.fields(k)) > 1), 0)
    first = table.fields(top)
    known = (name in position for name in first for position in positions)
    header = "" in first[:1] or not (any(map(is_number, first)) or any(known))
    table, rows = _records(table, header)
    partner = np.full(len(positions[0]), -1)
    for k, row in enumerate(rows):
        if len(row) != 2:
            raise table.error(k, f"expected the names of two nodes, found {len(row)}")
        names = [_canonical(name) for name in row]
        for name, position, side in zip(
            names, positions, ("first", "second"), strict=True
        ):
            if name not in position:
                raise table.error(k, f"the {side} space has no node {name!r}")
        i, j = positions[0][names[0]], positions[1][names[1]]
        if partner[i] not in (-1, j):
            raise table.error(k, f"node {names[0]!r} already has another partner")
        partner[i] = j
    return partner


def _records(table: Table, header: bool | None) -> tuple[Table, list[list[str]]]:
    """The rows under the header, cut down to the columns that it names."""
    rows = table.rows()
    # Lines of one field above a header are a title; above edges, they are nodes.
    top = next((k for k, row in enumerate(rows) if len(row) > 1), 0)
    if header or (header is None and _is_header(rows[top], rows[top + 1 :])):
        if header is None and _numbered_alike(rows[top][0], rows[top + 1 :]):
            cause = "may be an edge or column names; set header=True or False"
            raise table.error(top, cause)
        columns = _columns(rows[top])
        table, rows = table[top + 1 :], rows[top + 1 :]
        if columns:
            rows = [[row[k] for k in columns if k < len(row)] for row in rows]
    if not rows:
        raise DataFileError(table.path, "holds a header but no data")
    for k, row in enumerate(rows):
        if not row or "" in row[:2]:
            raise table.error(k, "a node name is missing")
    if header is None:
        _check_names_are_alike(table, rows)
        _check_no_counts(table, rows)
    return table, rows


def _is_header(first: list[str], rest: Sequence[list[str]]) -> bool:
    if len(first) > 2 and not first[0]:
        return True
    if not rest or len(first) < 2 or any(map(is_number, first[:2])):
        return False
    names = {name for row in rest for name in row[:2]}
    further = zip(first[2:], rest[0][2:], strict=False)
    return not names.intersection(first[:2]) and (
        all(map(is_number, names))
        or sum(bool(_COLUMN_NAME.fullmatch(name)) for name in first) >= 2
        or any(is_number(below) and not is_number(above) for above, below in further)
    )


def _numbered_alike(name: str, rest: Sequence[list[str]]) -> bool:
    """Whether a name such as node1 stands above ones such as node3."""
    stem = name.rstrip(digits)
    return stem != name and any(row[0].rstrip(digits) == stem for row in rest if row)


def _columns(header: list[str]) -> list[int]:
    """The places of the two nodes and the weight; empty if they come in order."""
    names = [name.lower() for name in header]
    # A data frame writes its row numbers first, under an empty name.
    columns = [k for k, name in enumerate(names) if k or name]
    ends = columns[:2]
    if {"source", "target"} <= set(names):
        ends = [names.index("source"), names.index("target")]
    others = [k for k in columns if k not in ends]
    if "weight" in names:
        return [*ends, names.index("weight")]
    return [] if ends == [0, 1] else ends + others


def _check_names_are_alike(table: Table, rows: Sequence[list[str]]) -> None:
    """A few words among numbered nodes are a title, a footer or a missing value."""
    names = {name for row in rows for name in row[:2]}
    words = {name for name in names if not is_number(name) or name.lower() == "nan"}
    odd = (
        [k for k, row in enumerate(rows) if not words.isdisjoint(row[:2])]
        if words
        else []
    )
    if 0 < len(odd) <= 3 and len(odd) < len(rows) / 2:
        word = next(name for name in rows[odd[0]] if name in words)
        cause = (
            f"{word[:40]!r} stands among numbered nodes; start the line with # if "
            "it is no edge, or set header=True or False to take names as they are"
        )
        raise table.error(odd[0], cause)


def _check_no_counts(table: Table, rows: Sequence[list[str]]) -> None:
    """Some formats open with their counts of nodes and edges: that is no edge."""
    first = rows[0]
    if len(first) > 1 and first[0].isdecimal() and first[-1] == str(len(rows) - 1):
        n_nodes = len({name for row in rows[1:] for name in row[:2]})
        if 3 < n_nodes <= int(first[0]) <= 2 * n_nodes:
            cause = "may be an edge or the graph's size; set header=True or False"
            raise table.error(0, cause)


def _canonical(name: str) -> str:
    if _FLOAT_ID.fullmatch(name) and (value := Decimal(name)) == int(value):
        return str(int(value))
    return name


def _weights(
    table: Table, rows: Sequence[list[str]], edge_rows: list[int]
) -> np.ndarray:
    width = len(rows[edge_rows[0]])
    for k in edge_rows:
        if len(rows[k]) != width or width > 3:
            expected = f"{width}" if width <= 3 else "node, node, weight"
            cause = f"{len(rows[k])} fields, expected {expected}"
            raise table.error(k, f"{cause}; weighted=False reads the first two")
    if width == 2:
        return np.ones(len(edge_rows))
    table.check_decimal_marks((k, rows[k][2]) for k in edge_rows)
    return np.array([table.number(k, rows[k][2]) for k in edge_rows])


def _read_matrix_market(
    path: PathLike, directed: bool, weighted: bool
) -> tuple[list[str], sparse.csr_array]:
    graph = sparse.csr_array(read_square_matrix(path))
    graph.eliminate_zeros()
    if not weighted:
        graph.data[:] = 1
    if not directed:
        one_way = graph - graph.multiply(graph.T != 0)
        graph = graph + one_way.T
        if (graph != graph.T).nnz:
            cause = "an edge has two weights; set directed=True or weighted=False"
            raise DataFileError(path, cause)
    return [str(k + 1) for k in range(graph.shape[0])], graph
