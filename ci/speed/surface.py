"""Start-up, the commands, and how the readers, data sets and scores grow."""

import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from sklearn.datasets import dump_svmlight_file

from ci.speed.timing import Rows, timed
from solvers_pkg.data import clouds, edges, libsvm, matrices, meshes, random_graphs
from solvers_pkg.data.classification import simulated_svm
from solvers_pkg.gw import scoring
from solvers_pkg.gw.quality import task_scores

_POINTS = "import numpy as np; X = np.random.default_rng(0).random((50, 3)); "
_PROGRAMS = {
    "import and solve a 50-point GW problem": _POINTS
    + "from solvers_pkg.gw import ipg; ipg(X @ X.T, X @ X.T)",
    "import and solve a 50 x 3 SVM": _POINTS
    + "from solvers_pkg import vi; vi.solve(vi.ElasticNetSVM(X, X[:, 0] > 0.5))",
    "`vigw --help`": "from solvers_pkg.cli import main; main(['--help'])",
}


def start() -> Rows:
    for name, program in _PROGRAMS.items():
        with TemporaryDirectory() as cache:
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            run = partial(
                subprocess.run,
                [sys.executable, "-c", program],
                env=environment,
                check=True,
                capture_output=True,
            )
            yield {
                "new process": name,
                "first ever": timed(run, 0)[0],
                "cache warm": timed(run, 2)[0],
            }


def _calls(folder: Path, k: int) -> dict[str, Callable[[], Any]]:
    """Each task at k times its smallest count of entries."""
    rng, n = np.random.default_rng(k), round(300 * k**0.5)
    dump_svmlight_file(
        *simulated_svm("sparse", 3000 * k), str(folder / "x.svm"), zero_based=False
    )
    np.savetxt(folder / "edges.txt", rng.integers(1000 * k, size=(10_000 * k, 2)), "%d")
    np.savetxt(folder / "C.csv", rng.random((n, n)), "%.6f", ",")
    x = random_graphs.paper_graphs(n)
    plan = np.eye(n) / n
    return {
        "read LIBSVM, 3,000 rows": partial(libsvm.read_libsvm, folder / "x.svm"),
        "read 10,000 edges": partial(edges.read_edge_list, folder / "edges.txt"),
        "read a 300 x 300 CSV": partial(matrices.read_square_matrix, folder / "C.csv"),
        "make the paper's graphs, n = 300": partial(random_graphs.paper_graphs, n),
        "make clouds, n = 300": partial(clouds.point_clouds, n),
        "make meshes, n = 300": partial(meshes.mesh_pair, [], n),
        "score the loss, n = 300": partial(scoring.loss, x.C1, x.C2, plan),
        "score the accuracy, n = 300": partial(task_scores, x.truth, plan),
    }


def growth() -> Rows:
    rows: dict[str, dict[str, Any]] = {}
    for k in 1, 10, 100:
        with TemporaryDirectory() as folder:
            for name, call in _calls(Path(folder), k).items():
                rows.setdefault(name, {"task": name})[f"{k}x the entries"] = timed(
                    call, 0.2
                )[0]
    yield from rows.values()
