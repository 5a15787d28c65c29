"""Triangle meshes, compared by geodesic distances among a sample of their vertices."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from solvers_pkg import arguments
from solvers_pkg.data.download import fetch
from solvers_pkg.data.instance import GWInstance, require_plan_memory, uniform_instance
from solvers_pkg.data.structure import (
    bridge_components,
    scale_to_unit,
    undirected_graph,
)
from solvers_pkg.data.text import DataFileError, PathLike, existing_file

_NAMED = {
    "spot": ["spot_low_resolution"],
    "human": ["human_man", "human_woman"],
}
_FORMATS = (".obj", ".off", ".ply", ".stl", ".glb")
# Dijkstra's result has a column for every vertex, so few sources are run at a time.
_SOURCES_PER_SEARCH = 64


class Mesh(NamedTuple):
    vertices: np.ndarray
    faces: np.ndarray


def mesh_files(name: str) -> list[Path]:
    arguments.choice(name, "name", _NAMED)
    return [fetch(f"shapes/{stem}.obj") for stem in _NAMED[name]]


def read_mesh(path: PathLike) -> Mesh:
    """The vertices, in file order, and the triangles."""
    import trimesh

    file = existing_file(path)
    if file.suffix.lower() not in _FORMATS:
        raise DataFileError(file, f"a mesh should be one of {', '.join(_FORMATS)}")
    try:
        mesh = trimesh.load_mesh(
            file, process=False, maintain_order=True, skip_materials=True
        )
    # Its parsers let through whatever a malformed file makes NumPy raise.
    except Exception as error:
        raise DataFileError(file, f"is not a valid mesh ({error})") from None
    vertices, faces = np.asarray(mesh.vertices), np.asarray(mesh.faces)
    if not faces.size:
        raise DataFileError(file, "holds no faces")
    if faces.min() < 0 or faces.max() >= len(vertices):
        raise DataFileError(file, f"a face names none of the {len(vertices)} vertices")
    if vertices.shape[1] != 3 or not np.isfinite(vertices).all():
        raise DataFileError(file, "a vertex lacks three finite coordinates")
    return Mesh(vertices, faces)


def mesh_pair(
    paths: list[Path], n: int = 1000, seed: int = 0, noise: float = 0.1
) -> GWInstance:
    """Up to n vertices of each of two meshes; each matrix is scaled to diameter 1.

    One path gives that mesh against a copy jittered by `noise` mean edge lengths, and
    none a generated surface. With equal face lists, vertex i truly matches vertex i.
    """
    arguments.count(n, "n", 2)
    noise = arguments.written_number(noise, "noise")
    rng = np.random.default_rng(seed)
    meshes = [read_mesh(path) for path in paths] or [_blob(n, rng)]
    first, second = meshes[0], meshes[-1]
    samples = [_sample(mesh, n, rng) for mesh in (first, second)]
    require_plan_memory(*map(len, samples))
    truth = {}
    if np.array_equal(first.faces, second.faces):
        order = rng.permutation(len(samples[0]))
        samples[1] = samples[0][order]
        truth["partner"] = np.argsort(order)
    C1 = _geodesics(first, samples[0], 0.0, rng)
    C2 = _geodesics(second, samples[1], noise if len(meshes) == 1 else 0.0, rng)
    return uniform_instance(C1, C2, truth=truth and {**truth, "distances": C2})


def _blob(n: int, rng: np.random.Generator) -> Mesh:
    """A sphere of at least 2n vertices, with random bumps that break its symmetry."""
    import trimesh

    require_plan_memory(n, n)
    sphere = trimesh.creation.icosphere(max(2, int(np.ceil(np.log(n / 5) / np.log(4)))))
    peaks = rng.standard_normal((3, 6))
    closeness = sphere.vertices @ (peaks / np.linalg.norm(peaks, axis=0))
    radius = 1 + np.exp(12 * (closeness - 1)) @ rng.uniform(0.5, 2.0, 6)
    return Mesh(np.asarray(sphere.vertices * radius[:, None]), np.asarray(sphere.faces))


def _welded(mesh: Mesh) -> np.ndarray:
    """For each vertex, the first at its position: STL files and seams repeat them."""
    _, first, copy_of = np.unique(
        mesh.vertices, axis=0, return_index=True, return_inverse=True
    )
    return first[copy_of.ravel()]


def _sample(mesh: Mesh, n: int, rng: np.random.Generator) -> np.ndarray:
    return rng.permutation(np.unique(_welded(mesh)[mesh.faces]))[:n]


def _geodesics(
    mesh: Mesh, sample: np.ndarray, noise: float, rng: np.random.Generator
) -> np.ndarray:
    """Lengths of the shortest paths along edges."""
    welded = _welded(mesh)
    faces, sample = welded[mesh.faces], welded[sample]
    edges = undirected_graph(
        len(welded), faces.ravel(), np.roll(faces, 1, axis=1).ravel()
    )
    tail, head = edges.nonzero()
    sides = mesh.vertices[tail] - mesh.vertices[head]
    jitter = rng.normal(
        0, noise * np.linalg.norm(sides, axis=1).mean(), mesh.vertices.shape
    )
    lengths = np.linalg.norm(sides + jitter[tail] - jitter[head], axis=1)
    graph = sparse.csr_array((lengths, (tail, head)), shape=edges.shape)
    batches = np.array_split(sample, len(sample) // _SOURCES_PER_SEARCH + 1)
    C = np.vstack(
        [csgraph.dijkstra(graph, indices=batch)[:, sample] for batch in batches]
    )
    # Summed from either end, a path's length differs in the last bit.
    C = bridge_components(np.ascontiguousarray(np.minimum(C, C.T)), graph)
    scale_to_unit(C)
    return C
