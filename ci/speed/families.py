"""GW instances by family. All but the generated ones are read from $VIGW_DATA."""

import lzma
import os
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import trimesh
from scipy.spatial.distance import cdist

from solvers_pkg.data import alignment, meshes, qaplib, tu
from solvers_pkg.data.clouds import point_clouds
from solvers_pkg.data.collection import named_collection, read_collection
from solvers_pkg.data.instance import GWInstance, uniform_instance
from solvers_pkg.data.partition import partition
from solvers_pkg.data.random_graphs import paper_graphs, power_law_graphs
from solvers_pkg.data.single_cell import snare_seq

Instances = Iterator[GWInstance]
QAPLIB = "chr12a nug12 tai12b lipa20a bur26a kra30a ste36a tai50a lipa90a sko100a esc128 tai150b"


def _file(name: str) -> Path:
    return Path(os.environ["VIGW_DATA"], name)


def _thinned_networks(structure: str) -> Instances:
    """Each network against itself less 5% and 20% of its edges."""
    for name in "bio-celegans", "ca-netscience", "voles":
        for seed, share in enumerate([0.05, 0.05, 0.2, 0.2]):
            yield alignment.thinned_network(
                alignment.network_file(name), share, seed, structure
            )


def networks() -> Instances:
    yield from _thinned_networks("adjacency")
    yield from (alignment.yeast(noise) for noise in (5, 25))
    yield from (power_law_graphs(500, seed) for seed in range(3))


def koala(n: int, seed: int) -> GWInstance:
    """Euclidean distances in two independent samples of a scanned surface."""
    with lzma.open(_file("shapes/koala.obj.xz")) as file:
        vertices = np.asarray(trimesh.load_mesh(file, "obj").vertices)
    X, Y = np.random.default_rng(seed).choice(vertices, (2, n), replace=False)
    return uniform_instance(cdist(X, X), cdist(Y, Y))


def surfaces() -> Instances:
    for name in "human", "spot":
        for seed in range(2):
            yield meshes.mesh_pair(meshes.mesh_files(name), 800, seed)
    yield from (koala(n, n) for n in (500, 1000, 2000))


def molecules(fused: bool) -> Instances:
    for name in "COX2", "MUTAG", "BZR":
        collection = tu.read_tu(tu.tu_folder(name))
        yield from (tu.tu_pair(collection, seed, fused=fused) for seed in range(100))


def neurons() -> Instances:
    cells = np.array(read_collection(*named_collection("neurons")).spaces)
    for first, second in np.random.default_rng(0).choice(cells, (200, 2)):
        yield uniform_instance(first, second)


def qap() -> Instances:
    for seed in range(3):
        for problem, solution in map(qaplib.qaplib_files, QAPLIB.split()):
            yield qaplib.qap_instance(problem, solution, seed)


def kernels() -> Instances:
    """A Gaussian kernel against the distances of another cloud, and against its noisy copy."""
    for seed, (n, m) in enumerate([(3, 100), (20, 50), (50, 100), (100, 150)]):
        x, y = point_clouds(n, seed), point_clouds(m, seed + 10)
        yield uniform_instance(x.C1, np.exp(-20 * y.C1**2))
        yield uniform_instance(np.exp(-50 * y.C1**2), np.exp(-50 * y.C2**2))


def outliers() -> Instances:
    """Noisy clouds with a point far away, and with a third of the pairs made dear."""
    for seed, huge in enumerate([1e2, 1e4, 1e6, 1e9]):
        x = point_clouds(300, seed)
        wrong = np.arange(300) != x.truth["partner"][:, None]
        dear = wrong & (np.random.default_rng(seed).random(wrong.shape) < 1 / 3)
        yield uniform_instance(x.C1.copy(), x.C2.copy(), M=huge * dear)
        for C, i in (x.C1, 0), (x.C2, x.truth["partner"][0]):
            C[i] = C[:, i] = huge
            C[i, i] = 0
        yield x


FAMILIES: dict[str, Callable[[], Instances]] = {
    "random graphs": lambda: (
        paper_graphs(n, s) for n in (100, 300) for s in range(20)
    ),
    "networks": networks,
    "network paths": lambda: _thinned_networks("shortest_path"),
    "partitions": lambda: (
        partition(name, s) for name in ("planted", "email-Eu-core") for s in range(3)
    ),
    "clouds": lambda: (point_clouds(n, s) for n in (100, 300, 1000) for s in range(5)),
    "unrelated clouds": lambda: (
        uniform_instance(point_clouds(n, s).C1, point_clouds(n - 9, s + 50).C1)
        for n in (200, 400)
        for s in range(10)
    ),
    "surfaces": surfaces,
    "cells": lambda: map(snare_seq, range(3)),
    "molecules": lambda: molecules(fused=False),
    "fused molecules": lambda: molecules(fused=True),
    "neurons": neurons,
    "QAPLIB": qap,
    "kernels": kernels,
    "outliers": outliers,
}
