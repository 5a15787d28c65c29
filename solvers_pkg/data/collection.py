"""Collections of spaces, all of whose pairs are to be compared."""

from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist, squareform

from solvers_pkg import arguments
from solvers_pkg.data.download import fetch
from solvers_pkg.data.instance import GWCollection, reorder, require_plan_memory
from solvers_pkg.data.labels import read_labels, read_labels_of
from solvers_pkg.data.matrices import read_dense, read_square_matrix
from solvers_pkg.data.structure import structure_matrix
from solvers_pkg.data.text import DataFileError, PathLike, existing_file
from solvers_pkg.data.tu import read_tu, tu_files, tu_folder

NAMES = ("MUTAG", "COX2", "BZR", "neurons")
KINDS = ("tu", "matrices", "points", "condensed")


def named_collection(name: str) -> tuple[Path, str]:
    """A named collection's path and kind."""
    if arguments.choice(name, "name", NAMES) == "neurons":
        return fetch("neurons/icdm_euclidean.csv"), "condensed"
    return tu_folder(name), "tu"


def collection_files(path: PathLike, kind: str) -> list[Path]:
    """The files that hold the spaces; of a folder of matrices or points, all visible ones."""
    arguments.choice(kind, "kind", KINDS)
    if kind == "condensed":
        return [existing_file(path)]
    if kind == "tu":
        return tu_files(path)
    return sorted(
        f for f in Path(path).expanduser().iterdir() if f.name[0] != "." and f.is_file()
    )


def labels_file(path: PathLike, kind: str, labels: PathLike | None) -> list[Path]:
    """The file that was named, or else a TU folder's own, if there is one."""
    if labels is not None:
        return [existing_file(labels)]
    return sorted(Path(path).expanduser().glob("[!.]*_graph_labels.txt*"))[
        : kind == "tu"
    ]


def read_collection(
    path: PathLike,
    kind: str,
    labels: PathLike | None = None,
    size: int | None = None,
    seed: int = 0,
    structure: str = "shortest_path",
    fused: bool = False,
    alpha: float = 0.5,
    header: bool | None = None,
) -> GWCollection:
    """Up to `size` spaces drawn by `seed`, each with its points shuffled; not rescaled."""
    arguments.choice(fused, "fused", (True, False))
    alpha = arguments.written_number(alpha, "alpha", 1)
    given = labels_file(path, kind, labels)
    files = [f for f in collection_files(path, kind) if not any(map(f.samefile, given))]
    features, metric = None, "euclidean"
    if kind == "tu":
        graphs = read_tu(path)
        adjacencies = (reorder(graphs.adjacency, nodes) for nodes in graphs.members)
        spaces = [structure_matrix(graph, structure) for graph in adjacencies]
        if fused and graphs.features is not None:
            features = [graphs.features[nodes] for nodes in graphs.members]
            metric = graphs.metric
    elif kind == "condensed":
        spaces = _condensed(files[0], header)
    else:
        spaces = [_space(file, kind, header) for file in files]
    if len(spaces) < 2:
        raise DataFileError(path, "holds fewer than two spaces, and so no pair")
    if fused and features is None:
        raise ValueError("fused=True takes TU graphs with node labels or attributes")
    size = len(spaces) if size is None else arguments.count(size, "size", 2)
    rng = np.random.default_rng(seed)
    drawn, truth = rng.permutation(len(spaces))[:size], {}
    if given and kind in ("tu", "condensed"):
        truth["labels"] = read_labels(given[0], len(spaces))[drawn]
    elif given:
        truth["labels"] = read_labels_of(given[0], files)[drawn]
    orders = [(k, rng.permutation(spaces[k].shape[0])) for k in drawn]
    return GWCollection(
        spaces=[reorder(spaces[k], order) for k, order in orders],
        features=features and [features[k][order] for k, order in orders],
        metric=metric,
        alpha=alpha,
        truth=truth,
    )


def _space(file: Path, kind: str, header: bool | None) -> np.ndarray:
    if kind == "matrices":
        return read_square_matrix(file, header)
    points = read_dense(file, header)
    require_plan_memory(len(points), 1)
    return cdist(points, points)


def _condensed(file: Path, header: bool | None) -> list[np.ndarray]:
    """CAJAL's table: in each row a name, then the upper triangle of a distance matrix."""
    rows = read_dense(file, header, index=True)
    n = round((2 * rows.shape[1]) ** 0.5 + 0.5)
    if n * (n - 1) != 2 * rows.shape[1]:
        cause = (
            f"{rows.shape[1]} numbers after each name are no upper triangle of a matrix"
        )
        raise DataFileError(file, cause)
    return list(map(squareform, rows))
