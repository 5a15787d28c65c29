"""The solvers' threads, and compiling without a cache folder."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import get_ident

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from solvers_pkg import vi
from solvers_pkg.data.random_graphs import paper_graphs
from solvers_pkg.gw import ipg
from solvers_pkg.threads import RowPool
from solvers_pkg.vi.kernels.numba_threads import Team

GRAPHS = paper_graphs(300, noise=0.02)
GAME = vi.MatrixGame(np.random.default_rng(0).random((600, 600)))


def matching(_=None):
    return ipg(GRAPHS.C1, GRAPHS.C2).plan.argmax(axis=1).tolist()


def blas_threads():
    return {x["num_threads"] for x in threadpool_info() if x["user_api"] == "blas"}


@pytest.mark.parametrize(("work", "blocks"), [(1e3, 1), (2.5e7, 2), (1e12, 3)])
def test_each_row_is_done_once_and_only_large_work_is_shared(work, blocks):
    done, threads = np.zeros(10), []

    def rows(first, end):
        done[first:end] += 1
        threads.append(get_ident())

    with RowPool(3) as pool:
        pool.run(rows, 10, work)
    assert (done == 1).all() and len(threads) == blocks and get_ident() in threads


def test_blas_never_spins_during_a_solve_and_is_restored():
    during = set()
    with threadpool_limits(2):
        before = blas_threads()
        ipg(GRAPHS.C1, GRAPHS.C2, callback=lambda _: during.update(blas_threads()))
        with ThreadPoolExecutor(3) as pool:
            found = list(pool.map(matching, range(6)))
        assert during == {1} and blas_threads() == before
    assert found == [GRAPHS.truth["partner"].tolist()] * 6


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.parametrize("kind", ["matching", "strategies"])
def test_a_forked_child_solves_too(kind):
    with threadpool_limits(2):
        expected = (solve := globals()[kind])()
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert pool.apply_async(solve).get(60) == expected


def strategies(_=None, **options):
    return vi.solve(GAME, max_cycles=100, **options).point.tolist()


def test_vi_solves_leave_blas_alone_and_agree_in_threads():
    during = set()
    with threadpool_limits(2):
        before = blas_threads()
        expected = strategies(callback=lambda _: during.update(blas_threads()))
        with ThreadPoolExecutor(3) as pool:
            assert list(pool.map(strategies, range(6))) == [expected] * 6
        assert during == before == blas_threads()
    np.testing.assert_allclose(expected, strategies(backend="numpy"), atol=1e-12)


def test_a_team_does_each_job_once_and_passes_errors_on():
    done = np.zeros(3)

    def job(index):
        done[index] += 1

    with Team(3) as team:
        for _ in range(300):
            team.run(job, [(0,), (1,), (2,)])
        assert (done == 300).all()
        with pytest.raises(IndexError):
            team.run(job, [(0,), (7,)])


def test_kernels_compile_without_a_cache_folder(tmp_path):
    (tmp_path / "file").touch()
    program = """
import numba, numpy as np, pytest
from solvers_pkg.gw.kernels import numba_dense
with pytest.raises(RuntimeError, match="cannot cache"):
    numba.njit(cache=True)(numba_dense.asymmetry.py_func)
print(numba_dense.asymmetry(np.tri(3)))
"""
    # Unlike permissions, a folder beneath a file stops root too.
    nowhere = {
        "NUMBA_CACHE_DIR": str(tmp_path / "file/cache"),
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
    }
    command = [sys.executable, "-c", program]
    assert subprocess.check_output(command, env=os.environ | nowhere).strip() == b"1.0"
